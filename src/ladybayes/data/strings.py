"""Arrow string arrays, searched and turned into NumPy without importing pandas.

PyArrow's own `to_numpy`, and any Python scalar handed to a compute function, would import it.
"""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ladybayes.arrays import Array, Floats, Mask

_OFFSET_TYPES = {pa.string(): np.int32, pa.large_string(): np.int64}
_TEXT_IDS = {each.id for each in (pa.string(), pa.large_string(), pa.string_view(), pa.null())}

CODED = pa.dictionary(pa.int32(), pa.string())


def is_text(column: pa.Array) -> bool:
    """Tell whether a column holds strings, coded or not, or has no type at all."""
    stored = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
    return stored.id in _TEXT_IDS


def as_text(column: pa.Array) -> pa.Array:
    return column if pa.types.is_string(column.type) else pc.cast(column, pa.string())


def as_mask(flags: pa.Array) -> Mask:
    """Return Arrow booleans as NumPy ones, with null as False."""
    if flags.null_count:
        flags = pc.and_kleene(flags, pc.is_valid(flags))
    return np.from_dlpack(pc.cast(flags, pa.uint8())).view(np.bool_)


def as_floats(values: pa.Array) -> Floats:
    """Cast to float64, with null as NaN. Raises ArrowInvalid if a cell is no plain number."""
    if not pa.types.is_float64(values.type):
        values = pc.cast(values, pa.float64())
    if not len(values):
        return np.empty(0)
    floats = np.frombuffer(values.buffers()[1], np.float64, len(values), 8 * values.offset)
    return np.where(as_mask(pc.is_null(values)), np.nan, floats) if values.null_count else floats


def from_floats(values: Floats) -> pa.Array:
    """Return float64 values as an Arrow array, with NaN as null."""
    valid = pa.py_buffer(np.packbits(values == values, bitorder="little"))
    data = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.float64(), len(values), [valid, data])


def from_microseconds(moments: Floats) -> pa.Array:
    return from_floats(moments).cast(pa.int64(), safe=False).cast(pa.timestamp("us"))


def from_mask(mask: Mask) -> pa.Array:
    bits = pa.py_buffer(np.packbits(mask, bitorder="little"))
    return pa.Array.from_buffers(pa.bool_(), len(mask), [None, bits])


def arrow_numbers(values: Array) -> pa.Array:
    """View numbers as an Arrow array. `pa.array` would import pandas."""
    values = np.ascontiguousarray(values, values.dtype.newbyteorder("="))
    if values.dtype.kind == "f" and values.itemsize not in (4, 8):
        values = values.astype(np.float64)
    buffers = [None, pa.py_buffer(values)]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def one_piece(values: pa.Array | pa.ChunkedArray) -> pa.Array:
    if not isinstance(values, pa.ChunkedArray):
        return values
    if values.num_chunks == 0:
        return pa.nulls(0, values.type)
    return values.chunk(0) if values.num_chunks == 1 else values.combine_chunks()


def codes_of(coded: pa.DictionaryArray) -> Array:
    """Return the indices of a dictionary array that has no null among them."""
    return np.from_dlpack(coded.indices) if len(coded) else np.empty(0, np.int32)


def arrow_strings(texts: Sequence[str | None]) -> pa.Array:
    encoded = [(text or "").encode(errors="replace") for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    valid = np.packbits(np.array([text is not None for text in texts], bool), bitorder="little")
    buffers = [pa.py_buffer(part) for part in (valid, offsets, b"".join(encoded))]
    return pa.Array.from_buffers(pa.large_string(), len(texts), buffers)


def octets_of(cells: pa.Array) -> tuple[Array, Array]:
    """The UTF-8 of all cells end to end, and where each starts in it, with the end of the last.

    Arrow compiles a pattern at each call, so a look at these is much quicker on a short column.
    """
    if not len(cells) or cells.type not in _OFFSET_TYPES:
        cells = cells.cast(pa.large_string()) if len(cells) else arrow_strings([])
    _valid, offsets, data = cells.buffers()
    starts = np.frombuffer(offsets, _OFFSET_TYPES[cells.type], len(cells) + 1 + cells.offset)
    starts = starts[cells.offset :]
    return np.frombuffer(data or b"", np.uint8)[starts[0] : starts[-1]], starts - starts[0]


def matches(cells: pa.Array, pattern: str) -> Mask:
    """Tell which cells hold the pattern."""
    return as_mask(pc.match_substring_regex(cells, pattern))


def only_matching(cells: pa.Array, pattern: str) -> pa.Array:
    """Make null every cell that does not hold the pattern."""
    return pc.if_else(pc.match_substring_regex(cells, pattern), cells, pa.nulls(1, cells.type)[0])


def without(cells: pa.Array, unwanted: Sequence[str]) -> pa.Array:
    """Make null every cell that is empty or unwanted."""
    found = pc.is_in(cells, options=_lookup(tuple(unwanted), cells.type))
    return pc.if_else(found, pa.nulls(1, cells.type)[0], cells) if found.true_count else cells


@lru_cache(maxsize=16)
def _lookup(unwanted: tuple[str, ...], stored: pa.DataType) -> pc.SetLookupOptions:
    return pc.SetLookupOptions(arrow_strings(["", *unwanted]).cast(stored))


def tidy_words(cells: pa.Array) -> pa.Array:
    """Remove differences that cannot be seen: outer and no-break spaces, and split accents."""
    if not (octets_of(cells)[0].view(np.int8) <= ord(" ")).any():  # ASCII, with no space
        return cells
    if pc.all(pc.string_is_ascii(cells)).as_py() is False:
        if matches(cells, r"[\p{Mn}\x{1160}-\x{11ff}]").any():
            # Arrow's utf8_normalize does not compose.
            texts = [text and unicodedata.normalize("NFC", text) for text in cells.to_pylist()]
            cells = arrow_strings(texts).cast(cells.type)
        cells = pc.replace_substring(cells, "\xa0", " ")
    return pc.utf8_trim_whitespace(cells)


def plain_forms(cells: pa.Array) -> pa.Array:
    """Trim cells, and replace full-width digits, no-break spaces and the like by plain ones."""
    if pc.all(pc.string_is_ascii(cells)).as_py() is False:
        cells = pc.utf8_normalize(cells, "NFKC")
        cells = pc.replace_substring_regex(cells, "[−–—]", "-")
    return pc.utf8_trim_whitespace(cells)
