"""The histogram family: a probability for each range of values."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ladybayes.arrays import Floats, Integers
from ladybayes.data.labels import Labels
from ladybayes.data.table import Names, Table
from ladybayes.families.base import require_number
from ladybayes.families.categorical import CountingFamily
from ladybayes.scoring.axes import Bins
from ladybayes.tallies.requests import Count, Request


@dataclass(frozen=True)
class Histogram(CountingFamily, tag="histogram"):
    """For numbers of any shape.

    Parameters
    ----------
    alpha : float, optional
        Added to each bin's count. By default it is the model's.
    bins : int, optional
        How many bins of about equal counts. By default, twice the cube root of the rows.
    edges : tuple of float, optional
        The edges between bins, if they are not to come from the rows.
    """

    name = "histogram"
    bins: int | None = None
    edges: tuple[float, ...] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require_number("bins", self.bins, least=1, whole=True)
        if self.edges is not None:
            object.__setattr__(self, "edges", tuple(sorted(set(map(float, self.edges)))))

    @property
    def needs_planning(self) -> bool:
        return self.edges is None

    def planned(self, column: str, sample: Table, labels: Labels) -> "Histogram":
        values, weights = distinct_values(sample.floats(column), labels)
        bins = self.bins or int(np.clip(2 * np.cbrt(weights.sum()) + 0.5, 2, 256))
        return replace(self, edges=tuple(equal_count_edges(values, weights, bins).tolist()))

    def requests(self, columns: Names) -> Sequence[Request]:
        return [Count((Bins(columns[0], self.edges or ()),), refuse_as=self.name)]


def distinct_values(values: Floats, labels: Labels) -> tuple[Floats, Floats]:
    """The sorted finite values that occur, and the weight of each."""
    weights = labels.row_weights
    counted = np.isfinite(values) & (weights > 0)
    if not counted.all():
        values, weights = values[counted], weights[counted]
    order = values.argsort()
    values = values[order]
    is_new = np.ones(len(values), bool)
    is_new[1:] = values[1:] != values[:-1]
    starts = is_new.nonzero()[0]
    return values[starts], np.add.reduceat(weights[order], starts)


def equal_count_edges(values: Floats, weights: Floats, bins: int) -> Floats:
    """Edges, midway between distinct values, that share the weight about equally."""
    last = np.arange(len(values) - 1)
    if len(values) > bins:
        last = np.unique(equal_count_ends(weights[None], bins).clip(max=last[-1]))
    return between(values[last], values[last + 1])


def equal_count_ends(weights: Floats, bins: int) -> Integers:
    """For (columns, values): the place of the value that fills each bin but the last."""
    totals = weights.cumsum(axis=1)
    full = (np.arange(1, bins) / bins - 1e-12) * totals[:, -1:]
    return np.array([*map(np.ndarray.searchsorted, totals, full)])


def between(lower: Floats, upper: Floats) -> Floats:
    """Edges that part each lower value from its upper one.

    They lie a little off the middle, where a round number would fall either way by its units.
    """
    edges = lower + (upper / 2 - lower / 2) * 1.000_037
    return np.where(edges < upper, edges, lower)
