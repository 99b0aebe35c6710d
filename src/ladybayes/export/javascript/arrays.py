"""Numbers and names, packed as arrays.js reads them."""

import base64
from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ladybayes.arrays import Floats


def packed(numbers: ArrayLike) -> dict[str, str]:
    """Half the size of decimal digits, quicker to load, and able to hold infinities."""
    return {"base64": base64.b64encode(np.asarray(numbers, "<f8").tobytes()).decode()}


def packed_table(table: Floats) -> dict[str, Any]:
    """In a text's table of many classes, most entries are their class's value for "never seen"."""
    usual = np.median(table, axis=0) if len(table) else np.zeros(table.shape[1])
    places = np.flatnonzero(table != usual)
    if 2 * len(places) >= table.size:
        return packed(table)
    exceptions = {"places": packed(places), "values": packed(table.ravel()[places])}
    return {"size": table.size, "usual": packed(usual), **exceptions}


def hashes_of(texts: Collection[str]) -> Floats:
    """A whole number of 53 bits for each text, by multiply and xorshift over its UTF-16 units."""
    encoded = [text.encode("utf-16-le", "surrogatepass") for text in texts]
    units = np.frombuffer(b"".join(encoded), "<u2")
    lengths = np.fromiter(map(len, encoded), np.int64, len(encoded)) // 2
    starts = np.cumsum(lengths) - lengths
    highs, lows = lengths.astype(np.uint32), lengths.astype(np.uint32)
    unfinished = np.arange(len(lengths))
    for at in range(lengths.max(initial=0)):
        unfinished = unfinished[lengths[unfinished] > at]
        high = (highs[unfinished] ^ units[starts[unfinished] + at]) * np.uint32(0x85EBCA6B)
        high ^= high >> 15
        low = (lows[unfinished] + high) * np.uint32(0xC2B2AE35)
        highs[unfinished], lows[unfinished] = high, low ^ (low >> 13)
    return np.asarray((highs >> 11) * 2.0**32 + lows)
