"""The categorical family: a probability for each value."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ladybayes.arrays import Floats
from ladybayes.core.axes import MISSING, UNSEEN, Levels
from ladybayes.core.counts import Counts
from ladybayes.core.requests import Count, Request
from ladybayes.core.terms import Lookup
from ladybayes.families.base import (
    Family,
    log_shares,
    pooled_where_empty,
    require_number,
    with_special_cells,
)
from ladybayes.tables.schema import Kind
from ladybayes.tables.table import Names

_MOST_NUMBERS = 10_000_000  # larger codes are identifiers, and the gaps between them mean nothing


@dataclass(frozen=True)
class CountingFamily(Family):
    """A family that gives each cell its smoothed share of a class's rows."""

    alpha: float | None = None

    def __post_init__(self) -> None:
        require_number("alpha", self.alpha)

    def term(self, tallies: Sequence[Counts], class_counts: Floats) -> Lookup:
        counts = pooled_where_empty(tallies[0].counts[:MISSING])
        return Lookup(tallies[0].axes, with_special_cells(log_shares(counts, self.alpha)))


@dataclass(frozen=True)
class Categorical(CountingFamily):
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
class Numbered(Categorical):
    """Categories numbered from 0, as scikit-learn counts them: a skipped number is one too."""

    at_least: int = 0

    def completed(self, tally: Counts) -> Counts:
        """The tally with every number up to the largest, in order."""
        (levels,) = tally.axes
        assert isinstance(levels, Levels)
        if not all(name.isdecimal() and name == str(int(name)) for name in levels.names):
            return tally
        codes = [int(name) for name in levels.names]
        size = max(max(codes, default=-1) + 1, self.at_least)
        if size > _MOST_NUMBERS:
            return tally
        counts = np.zeros((size + 2, tally.counts.shape[1]))
        counts[[*codes, MISSING, UNSEEN]] = tally.counts
        return Counts((Levels(levels.column, tuple(map(str, range(size)))),), counts)

    def term(self, tallies: Sequence[Counts], class_counts: Floats) -> Lookup:
        tally = self.completed(tallies[0])
        counts = tally.counts[:MISSING]
        counts = np.where(class_counts > 0, pooled_where_empty(counts), 0.0)
        return Lookup(tally.axes, with_special_cells(log_shares(counts, self.alpha)))
