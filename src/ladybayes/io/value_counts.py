"""The distinct cells of a column, counted in bounded memory."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ladybayes.arrays import Floats
from ladybayes.data.strings import as_text, codes_of, from_mask, matches, tidy_words, without

MOST_VALUES = 50_000


class ValueCounts(NamedTuple):
    """Distinct cells of a column, and how often each occurs."""

    cells: pa.Array
    counts: Floats

    @classmethod
    def of(cls, column: pa.Array, missing: Sequence[str]) -> "ValueCounts":
        return cls._summed(without(tidy_words(as_text(column)), missing), None)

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
        # One odd cell can change the parser, so plain numbers and other cells are thinned apart.
        plain = matches(cells, r"^-?(0|[1-9]\d{0,14})(\.\d+)?$")
        keep = np.zeros(len(cells), np.bool_)
        for group in (plain, ~plain):
            positions = np.flatnonzero(group)
            step = 1 + 4 * len(positions) // MOST_VALUES
            keep[positions[::step]] = True
            counts[positions] *= step
        return ValueCounts(cells.filter(from_mask(keep)), counts[keep])

    @classmethod
    def _summed(cls, cells: pa.Array, counts: Floats | None) -> "ValueCounts":
        coded = pc.dictionary_encode(cells.drop_null())
        return cls(coded.dictionary, np.bincount(codes_of(coded), counts).astype(np.float64))
