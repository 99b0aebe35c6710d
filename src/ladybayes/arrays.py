"""Short names for the array types that pass between modules, and work on many small arrays."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.float64]
Codes = NDArray[np.int32]
Integers = NDArray[np.int64]
Mask = NDArray[np.bool_]

EXACT_IN_FLOAT = 2**53
"""Whole numbers below this lose nothing as floats."""


def map_stacked(work: Callable[[Array], Array], arrays: Sequence[Array]) -> list[Array]:
    """Call `work` once for each shape, on a new stack of those arrays, and keep their order."""
    alike = defaultdict(list)
    for at, array in enumerate(arrays):
        alike[array.shape].append(at)
    results: dict[int, Array] = {}
    for places in alike.values():
        results.update(zip(places, work(np.array([arrays[at] for at in places])), strict=True))
    return [results[at] for at in range(len(arrays))]
