"""The few machine instructions that kernels need and Numba does not offer."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

CACHE_LINE = 64  # bytes
LANES = 4

_VECTOR = ir.VectorType(ir.DoubleType(), LANES)


@intrinsic  # type: ignore[untyped-decorator]
def load(_: Any, address: Any, number_type: Any) -> Any:
    """The number of this type that lies at an address."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        number = context.get_data_type(signature.return_type)
        pointer = builder.inttoptr(arguments[0], number.as_pointer())
        return builder.load(pointer, typ=number, align=1)

    return number_type.instance_type(address, number_type), generate


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_: Any, array: Any, offset: Any) -> Any:
    """Start fetching the memory so many bytes into an array, or past an address.

    It is only a hint, so any offset is safe.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        start, word = arguments[0], ir.IntType(32)
        if isinstance(array, types.Array):
            data = context.make_array(array)(context, builder, start).data
            start = builder.ptrtoint(data, arguments[1].type)
        pointer = builder.inttoptr(builder.add(start, arguments[1]), cgutils.voidptr_t)
        shape = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        hint = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        builder.call(hint, [pointer, word(0), word(3), word(1)])  # to read, keep close, data

    return types.void(array, types.int64), generate


class _Vector(types.Type):  # type: ignore[misc]
    """LANES numbers in one SIMD register."""


_VECTOR_TYPE = _Vector("ladybayes.vector")
register_model(_Vector)(lambda manager, own: models.PrimitiveModel(manager, own, _VECTOR))


@intrinsic  # type: ignore[untyped-decorator]
def zero_vector(_: Any) -> Any:
    return _VECTOR_TYPE(), lambda *_: _VECTOR([0.0] * LANES)


@intrinsic  # type: ignore[untyped-decorator]
def lane_of(_: Any, sums: Any, lane: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.extract_element(*arguments)

    return types.float64(_VECTOR_TYPE, types.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def vector_at(_: Any, array: Any, start: Any) -> Any:
    """array.flat[start : start + LANES], of a contiguous float64 array."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_place(context, builder, array, *arguments), typ=_VECTOR, align=8)

    return _VECTOR_TYPE(array, types.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def store(_: Any, array: Any, start: Any, vector: Any) -> Any:
    """array.flat[start : start + LANES] = vector."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _place(context, builder, array, *arguments[:2]), align=8)

    return types.void(array, types.int64, _VECTOR_TYPE), generate


@intrinsic  # type: ignore[untyped-decorator]
def fused(_: Any, first: Any, second: Any, addend: Any) -> Any:
    """first * second + addend, each a vector or a float."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        a, b, c = (each if each.type == _VECTOR else _repeated(builder, each) for each in arguments)
        return builder.fadd(builder.fmul(a, b, flags=["contract"]), c, flags=["contract"])

    return _VECTOR_TYPE(first, second, addend), generate


def _place(context: Any, builder: Any, array_type: Any, array: Any, start: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [start]), _VECTOR.as_pointer())


def _repeated(builder: Any, number: Any) -> Any:
    vector = _VECTOR(None)
    for lane in range(LANES):
        vector = builder.insert_element(vector, number, ir.IntType(32)(lane))
    return vector
