"""Building an ONNX graph with arithmetic that reads like NumPy's."""

import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from ladybayes.arrays import Array

_OPSETS = {"": 20, "ai.onnx.ml": 4}  # the first with StringSplit, and with doubles as keys
_IR_VERSION = 9


@dataclass(frozen=True)
class Tensor:
    graph: "Graph"
    name: str

    def op(self, kind: str, *others: Any, **attributes: Any) -> "Tensor":
        """An operator, with this tensor as its first input."""
        return self.graph.op(kind, self, *others, **attributes)

    def __add__(self, other: Any) -> "Tensor":
        return self.op("Add", other)

    def __sub__(self, other: Any) -> "Tensor":
        return self.op("Sub", other)

    def __mul__(self, other: Any) -> "Tensor":
        return self.op("Mul", other)

    def __truediv__(self, other: Any) -> "Tensor":
        return self.op("Div", other)

    def __matmul__(self, other: Any) -> "Tensor":
        return self.op("MatMul", other)

    def __and__(self, other: Any) -> "Tensor":
        return self.op("And", other)

    def __lt__(self, other: Any) -> "Tensor":
        return self.op("Less", other)

    def __gt__(self, other: Any) -> "Tensor":
        return self.op("Greater", other)

    def __le__(self, other: Any) -> "Tensor":
        return self.op("LessOrEqual", other)

    def __ge__(self, other: Any) -> "Tensor":
        return self.op("GreaterOrEqual", other)

    def choose(self, if_true: Any, otherwise: Any) -> "Tensor":
        return self.op("Where", if_true, otherwise)

    def as_double(self) -> "Tensor":
        return self.op("Cast", to=TensorProto.DOUBLE)

    def is_finite(self) -> "Tensor":
        return self.op("Abs") < np.inf

    def clip(self, low: Any, high: Any) -> "Tensor":
        return self.op("Max", low).op("Min", high)

    def sum(self, axis: int, keep: bool = True) -> "Tensor":
        return self.op("ReduceSum", integers([axis]), keepdims=keep)

    def max(self, axis: int) -> "Tensor":
        return self.op("ReduceMax", integers([axis]))

    def any(self) -> "Tensor":
        return self.as_double().op("ReduceSum", keepdims=False) > 0

    def reshape(self, *shape: int) -> "Tensor":
        return self.op("Reshape", integers(shape))

    def take(self, places: Any, axis: int) -> "Tensor":
        return self.op("Gather", integers(places), axis=axis)

    def places_in(self, table: Any) -> "Tensor":
        """The table's entries at these places, which are whole numbers of any type."""
        return self.graph.op("Gather", table, self.op("Cast", to=TensorProto.INT64))


class Graph:
    """An operand that is no `Tensor` becomes a constant. Python's own numbers become doubles."""

    def __init__(self, reserved: Iterable[str]) -> None:
        taken = set(reserved)
        self._names = (name for n in itertools.count() if (name := f"t{n}") not in taken)
        self._nodes: list[onnx.NodeProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []
        self._outputs: list[onnx.ValueInfoProto] = []
        self._constants: list[TensorProto] = []

    def input(self, name: str, element: int) -> Tensor:
        self._inputs.append(helper.make_tensor_value_info(name, element, ["rows", 1]))
        return Tensor(self, name)

    def output(self, name: str, value: Tensor, element: int, shape: Sequence[str | int]) -> None:
        self._nodes.append(helper.make_node("Identity", [value.name], [name]))
        self._outputs.append(helper.make_tensor_value_info(name, element, shape))

    def op(self, kind: str, *operands: Any, n_outputs: int = 1, **attributes: Any) -> Tensor:
        """Add a node, and return its first output."""
        inputs = [*map(self._name_of, operands)]
        outputs = [next(self._names) for _ in range(n_outputs)]
        self._nodes.append(helper.make_node(kind, inputs, outputs, **attributes))
        return Tensor(self, outputs[0])

    def side_by_side(self, columns: Sequence[Tensor]) -> Tensor:
        return self.op("Concat", *columns, axis=1) if columns[1:] else columns[0]

    def repeat(
        self, change: Callable[[Tensor], Tensor], test: Callable[[Tensor], Tensor], texts: Tensor
    ) -> Tensor:
        """Change a vector of strings for as long as the test holds for any of them."""
        outer, self._nodes = self._nodes, []
        turn, going, current = (next(self._names) for _ in range(3))
        changed = change(Tensor(self, current))
        again, value = test(changed).any(), helper.make_tensor_value_info
        inputs = [value(turn, TensorProto.INT64, []), value(going, TensorProto.BOOL, [])]
        body = helper.make_graph(
            self._nodes,
            "repeat",
            [*inputs, value(current, TensorProto.STRING, [None])],
            [
                value(again.name, TensorProto.BOOL, []),
                value(changed.name, TensorProto.STRING, [None]),
            ],
        )
        self._nodes = outer
        return self.op("Loop", Tensor(self, ""), test(texts).any(), texts, body=body)

    def model(self) -> onnx.ModelProto:
        graph = helper.make_graph(
            self._nodes, "ladybayes", self._inputs, self._outputs, self._constants
        )
        opsets = [*itertools.starmap(helper.make_opsetid, _OPSETS.items())]
        return helper.make_model(
            graph, opset_imports=opsets, ir_version=_IR_VERSION, producer_name="ladybayes"
        )

    def _name_of(self, operand: Any) -> str:
        if isinstance(operand, Tensor):
            return operand.name
        if not isinstance(operand, np.ndarray):
            operand = np.array(operand, object if isinstance(operand, str) else np.float64)
        self._constants.append(numpy_helper.from_array(operand, next(self._names)))
        return self._constants[-1].name


def integers(values: Any) -> Array:
    return np.asarray(values, np.int64)


def total(addends: Iterable[Tensor]) -> Tensor:
    """One by one, so that each addend can be freed before the next is made."""
    return reduce(Tensor.__add__, addends)
