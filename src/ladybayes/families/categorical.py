"""The categorical family: a probability for each value."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ladybayes.arrays import Floats
from ladybayes.data.schema import Kind
from ladybayes.data.table import Names
from ladybayes.families.base import (
    TableFamily,
    log_shares,
    pooled_where_empty,
    require_number,
)
from ladybayes.scoring.axes import MISSING, Levels, numerals, whole_numbers
from ladybayes.tallies.counts import Counts
from ladybayes.tallies.requests import Count, Request

_MOST_NUMBERS = 10_000_000  # larger codes are identifiers, and the gaps between them mean nothing


@dataclass(frozen=True)
class CountingFamily(TableFamily):
    """A family that gives each cell its smoothed share of a class's rows."""

    alpha: float | None = None

    def __post_init__(self) -> None:
        require_number("alpha", self.alpha)

    def filled(self, counts: Floats, class_counts: Floats) -> Floats:
        return pooled_where_empty(counts)

    def evidence(self, counts: Floats, class_counts: Floats) -> Floats:
        values = counts[:, :MISSING].swapaxes(0, 1)
        for at in np.flatnonzero(np.einsum("vtc->tc", values).min(axis=1) == 0).tolist():
            values[:, at] = self.filled(values[:, at], class_counts)
        values[:], counts[:, MISSING:] = log_shares(values, self.alpha), 0.0
        return counts


@dataclass(frozen=True)
class Categorical(CountingFamily, tag="categorical"):
    """For names and codes.

    Parameters
    ----------
    alpha : float, optional
        Added to each count. By default it is the model's.
    """

    name = "categorical"
    kind = Kind.CATEGORY

    def requests(self, columns: Names) -> Sequence[Request]:
        return [Count((Levels(columns[0]),))]


@dataclass(frozen=True)
class Numbered(Categorical, tag="categorical-numbered"):
    """Categories numbered from 0, as scikit-learn counts them: a skipped number is one too."""

    at_least: int = 0

    def modelled(self, tally: Counts) -> Counts:
        """The tally with every number up to the largest, in order."""
        (levels,) = tally.axes
        assert isinstance(levels, Levels)
        if len(levels.names) >= self.at_least and _count_up(levels.names):
            return tally
        codes = whole_numbers(levels.names)
        if codes is None or (len(codes) and not 0 <= codes.min() <= codes.max() < _MOST_NUMBERS):
            return tally
        size = max(int(codes.max(initial=-1)) + 1, self.at_least)
        counts = np.zeros((size + 2, tally.counts.shape[1]))
        counts[codes], counts[MISSING:] = tally.counts[:MISSING], tally.counts[MISSING:]
        return Counts((Levels(levels.column, numerals(size)),), counts)

    def filled(self, counts: Floats, class_counts: Floats) -> Floats:
        return np.where(class_counts > 0, pooled_where_empty(counts), 0.0)


def _count_up(names: Names) -> bool:
    return names[-1:] == (str(len(names) - 1),) and names == numerals(len(names))
