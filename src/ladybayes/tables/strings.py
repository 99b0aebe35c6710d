"""Arrow string arrays, searched and turned into NumPy without importing pandas.

PyArrow's own `to_numpy`, and any Python scalar handed to a compute function, would import it.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]


def as_mask(flags: pa.Array) -> Mask:
    """Return Arrow booleans as NumPy ones, with null as False."""
    if flags.null_count:
        flags = pc.and_kleene(flags, pc.is_valid(flags))
    return np.from_dlpack(pc.cast(flags, pa.uint8())).view(np.bool_)


def as_floats(values: pa.Array) -> Floats:
    """Cast to float64, with null as NaN. Raises ArrowInvalid if a cell is no plain number."""
    values = pc.cast(values, pa.float64())
    if not len(values):
        return np.empty(0)
    floats = np.frombuffer(values.buffers()[1], np.float64, len(values), 8 * values.offset)
    return np.where(as_mask(pc.is_null(values)), np.nan, floats) if values.null_count else floats


def matches(cells: pa.Array, pattern: str) -> Mask:
    """Tell which cells hold the pattern."""
    return as_mask(pc.match_substring_regex(cells, pattern))


def only_matching(cells: pa.Array, pattern: str) -> pa.Array:
    """Make null every cell that does not hold the pattern."""
    return pc.if_else(pc.match_substring_regex(cells, pattern), cells, pa.nulls(1, cells.type)[0])


def plain_forms(cells: pa.Array) -> pa.Array:
    """Trim cells, and replace full-width digits, no-break spaces and the like by plain ones."""
    if pc.all(pc.string_is_ascii(cells)).as_py() is False:
        cells = pc.utf8_normalize(cells, "NFKC")
        cells = pc.replace_substring_regex(cells, "[−–—]", "-")
    return pc.utf8_trim_whitespace(cells)
