"""Short names for the array types that pass between modules, and small helpers for arrays."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.float64]
Codes = NDArray[np.int32]
Integers = NDArray[np.int64]
Mask = NDArray[np.bool_]
Key = TypeVar("Key")

EXACT_IN_FLOAT = 2**53
"""Whole numbers below this lose nothing as floats."""


def rows_of(indptr: Integers) -> Integers:
    """The row of each entry of a CSR matrix."""
    return np.repeat(np.arange(len(indptr) - 1), np.diff(indptr))


def positions_of(keys: Iterable[Key]) -> dict[Key, list[int]]:
    found: dict[Key, list[int]] = {}
    for position, key in enumerate(keys):
        found.setdefault(key, []).append(position)
    return found


def map_stacked(work: Callable[[Array], Array], arrays: Sequence[Array]) -> list[Array]:
    """Call `work` once for each shape, on a new stack of those arrays, and keep their order."""
    results: dict[int, Array] = {}
    for places in positions_of(array.shape for array in arrays).values():
        results.update(zip(places, work(np.array([arrays[at] for at in places])), strict=True))
    return [results[at] for at in range(len(arrays))]
