"""The distinct cells of a column, counted in bounded memory."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ladybayes.arrays import Floats
from ladybayes.data.strings import (
    CODED,
    as_mask,
    as_text,
    codes_of,
    from_mask,
    matches,
    tidy_words,
    without,
)

MOST_VALUES = 50_000


class ValueCounts(NamedTuple):
    """Distinct cells of a column, and how often each occurs."""

    cells: pa.Array
    counts: Floats

    @classmethod
    def of(cls, column: pa.Array, missing: Sequence[str]) -> "ValueCounts":
        cells, counts = cls._summed(column if column.type == CODED else as_text(column), None)
        tidy = without(tidy_words(cells), missing)
        if tidy is cells:
            return cls(cells, counts)
        return cls._summed(tidy, counts[as_mask(tidy.is_valid())])

    @property
    def is_repetitive(self) -> bool:
        return bool(8 * len(self.cells) <= self.counts.sum())

    def joined(self, other: "ValueCounts") -> "ValueCounts":
        """Add more counts, and keep a systematic sample of the cells once they are too many."""
        cells, counts = self._summed(
            pa.concat_arrays([self.cells, other.cells]), np.concatenate([self.counts, other.counts])
        )
        if len(cells) <= MOST_VALUES:
            return ValueCounts(cells, counts)
        # One odd cell can change the parser, so integers, decimals and the rest are thinned apart.
        integer = r"^-?(0|[1-9]\d{0,14})"
        whole, decimal = matches(cells, integer + "$"), matches(cells, integer + r"\.\d+$")
        keep = np.zeros(len(cells), np.bool_)
        for group in (whole, decimal, ~(whole | decimal)):
            positions = np.flatnonzero(group)
            step = 1 + 4 * len(positions) // MOST_VALUES
            keep[positions[::step]] = True
            counts[positions] *= step
        return ValueCounts(cells.filter(from_mask(keep)), counts[keep])

    @classmethod
    def _summed(cls, cells: pa.Array, counts: Floats | None) -> "ValueCounts":
        coded = cells.drop_null() if cells.null_count else cells
        coded = coded if coded.type == CODED else coded.dictionary_encode()
        cells = coded.dictionary
        counts = np.bincount(codes_of(coded), counts, minlength=len(cells)).astype(np.float64)
        if counts.all():
            return cls(cells, counts)
        return cls(cells.filter(from_mask(counts > 0)), counts[counts > 0])  # a slice lacks some
