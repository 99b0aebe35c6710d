"""What has been seen of a column, in bounded memory."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ladybayes.arrays import Floats
from ladybayes.data.strings import as_text, codes_of, from_mask, matches, tidy_words, without

MOST_EVIDENCE = 50_000


class Evidence(NamedTuple):
    """Distinct cells of a column, and how often each occurs."""

    cells: pa.Array
    counts: Floats

    @classmethod
    def of(cls, column: pa.Array, missing: Sequence[str]) -> "Evidence":
        return cls._summed(without(tidy_words(as_text(column)), missing), None)

    def joined(self, other: "Evidence") -> "Evidence":
        """Add more evidence, thinning it once it outgrows its bound."""
        cells, counts = self._summed(
            pa.concat_arrays([self.cells, other.cells]), np.concatenate([self.counts, other.counts])
        )
        if len(cells) <= MOST_EVIDENCE:
            return Evidence(cells, counts)
        # One odd cell can change a reading, so only the plainest numbers are thinned at first.
        plain = matches(cells, r"^-?(0|[1-9]\d{0,14})(\.\d+)?$")
        keep = np.zeros(len(cells), np.bool_)
        for group in (plain, ~plain):
            positions = np.flatnonzero(group)
            step = 1 + 4 * len(positions) // MOST_EVIDENCE
            keep[positions[::step]] = True
            counts[positions] *= step
        return Evidence(cells.filter(from_mask(keep)), counts[keep])

    @classmethod
    def _summed(cls, cells: pa.Array, counts: Floats | None) -> "Evidence":
        coded = pc.dictionary_encode(cells.drop_null())
        return cls(coded.dictionary, np.bincount(codes_of(coded), counts).astype(np.float64))
