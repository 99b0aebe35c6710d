"""The categorical family: a probability for each value."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ladybayes.arrays import Floats
from ladybayes.data.schema import Kind
from ladybayes.data.table import Names
from ladybayes.families.base import (
    Family,
    log_shares,
    pooled_where_empty,
    require_number,
)
from ladybayes.scoring.axes import MISSING, Levels, numerals, whole_numbers
from ladybayes.scoring.forms import Lookup
from ladybayes.tallies.counts import Counts
from ladybayes.tallies.requests import Count, Request

_MOST_NUMBERS = 10_000_000  # larger codes are identifiers, and the gaps between them mean nothing


@dataclass(frozen=True)
class CountingFamily(Family):
    """A family that gives each cell its smoothed share of a class's rows."""

    alpha: float | None = None

    def __post_init__(self) -> None:
        require_number("alpha", self.alpha)

    def filled(self, counts: Floats, class_counts: Floats) -> Floats:
        return pooled_where_empty(counts)

    def term(self, tallies: Sequence[Counts], class_counts: Floats) -> Lookup:
        return self.terms([tallies], class_counts)[0]

    def terms(self, parts: Sequence[Sequence[Counts]], class_counts: Floats) -> list[Lookup]:
        tallies = [self.modelled(own[0]) for own in parts]
        by_size = defaultdict(list)
        for at, tally in enumerate(tallies):
            by_size[len(tally.counts)].append(at)
        tables: dict[int, Floats] = {}
        for places in by_size.values():
            counts = np.array([tallies[at].counts for at in places]).swapaxes(0, 1)
            for at in np.flatnonzero(counts[:MISSING].sum(axis=0).min(axis=1) == 0).tolist():
                counts[:MISSING, at] = self.filled(counts[:MISSING, at], class_counts)
            counts[:MISSING], counts[MISSING:] = log_shares(counts[:MISSING], self.alpha), 0.0
            tables.update(zip(places, counts.swapaxes(0, 1), strict=True))
        return [Lookup(tally.axes, tables[at]) for at, tally in enumerate(tallies)]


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
