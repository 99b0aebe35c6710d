"""The numbers and the lists of names that a model file's sections share."""

import math
from collections.abc import Sequence

import numpy as np

from ladybayes.arrays import Array, Floats
from ladybayes.data.table import Names
from ladybayes.storage.schema import ArrayRef, NamesRef


class PoolWriter:
    def __init__(self) -> None:
        self.name_lists: dict[Names, NamesRef] = {}
        self._references: dict[bytes, ArrayRef] = {}
        self._size = 0

    def names(self, names: Sequence[str]) -> NamesRef:
        return self.name_lists.setdefault(tuple(names), len(self.name_lists))

    def array(self, values: Array | Sequence[object]) -> ArrayRef:
        content = np.asarray(values, np.float64).tobytes()
        reference = self._references.get(content)
        if reference is None:
            reference = self._references[content] = self._size, len(content) // 8
            self._size += reference[1]
        return reference

    def optional(self, values: Array | Sequence[object] | None) -> ArrayRef | None:
        return None if values is None else self.array(values)

    def numbers(self) -> Floats:
        return np.frombuffer(bytearray().join(self._references))


class PoolReader:
    """Kernels trust shapes, so an array comes out in the shape that is asked for, or not at all."""

    def __init__(self, numbers: Floats, name_lists: Sequence[Names]) -> None:
        require(all(len(set(own)) == len(own) for own in name_lists), "a name is listed twice")
        self._numbers, self._name_lists = numbers, name_lists

    def names(self, reference: NamesRef) -> Names:
        return self._name_lists[reference]

    def any_array(self, reference: ArrayRef, *shape: int) -> Floats:
        start, size = reference
        require(size == math.prod(shape), "an array has the wrong size")
        return self._numbers[start : start + size].reshape(shape)

    def array(self, reference: ArrayRef, *shape: int) -> Floats:
        array = self.any_array(reference, *shape)
        require(np.isfinite(array).all(), "a number is not finite")
        return array

    def optional(self, reference: ArrayRef | None, *shape: int) -> Floats | None:
        return None if reference is None else self.array(reference, *shape)

    def counts(self, reference: ArrayRef, *shape: int) -> Floats:
        array = self.array(reference, *shape)
        require(array.min(initial=0.0) >= 0, "a count is negative")
        return array


def require(holds: object, problem: str) -> None:
    if not holds:
        raise ValueError(problem)
