"""The family of a pair of columns: what the two say together that they do not say apart."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ladybayes.arrays import Floats
from ladybayes.core.axes import UNSEEN, Axis, Bins, Levels
from ladybayes.core.counts import Counts
from ladybayes.core.requests import Count, Request
from ladybayes.core.terms import Lookup
from ladybayes.families.base import Family, require_number
from ladybayes.families.smoothed import lift, neighbours, scaled_up
from ladybayes.tables.table import Names


@dataclass(frozen=True)
class Pair(Family):
    """A table over two columns, set against what its margins would predict.

    Each column has `edges` if it holds numbers, and else the `categories` that are counted.
    Bins are smoothed as in a histogram, by `reach`.
    """

    name = "pair"
    edges: tuple[tuple[float, ...] | None, ...] = (None, None)
    categories: tuple[Names | None, ...] = (None, None)
    reach: float = 0.0

    def __post_init__(self) -> None:
        require_number("reach", self.reach)

    @classmethod
    def on(cls, axes: Sequence[Axis], reach: float) -> "Pair":
        edges = tuple([axis.edges if isinstance(axis, Bins) else None for axis in axes])
        names = tuple([axis.names if isinstance(axis, Levels) else None for axis in axes])
        return cls(edges, names, reach)

    def requests(self, columns: Names) -> Sequence[Request]:
        axes = [
            Levels(column, names or (), closed=True) if edges is None else Bins(column, edges)
            for column, edges, names in zip(columns, self.edges, self.categories, strict=True)
        ]
        return [Count(tuple(axes))]

    def term(self, tallies: Sequence[Counts], class_counts: Floats) -> Lookup:
        (evidence,) = self.evidence(tallies[0].counts, class_counts, [0.0])
        return Lookup(tallies[0].axes, evidence)

    def evidence(
        self, counts: Floats, class_counts: Floats, left_out: Sequence[float | Floats]
    ) -> list[Floats]:
        """Turn (cells, cells, classes) into evidence, once for each amount that is left out."""
        down, across = (
            neighbours(n_cells, 0.0 if edges is None else self.reach)
            for n_cells, edges in zip(counts.shape, self.edges, strict=False)
        )
        first = down @ counts.sum(axis=1)
        second = across @ counts.sum(axis=0)
        together = across @ (down @ counts.reshape(len(down), -1)).reshape(counts.shape)
        together[UNSEEN] = together[:, UNSEEN] = 0.0

        def apart(less: float | Floats) -> Floats:
            return lift(first[:, None], class_counts, 1.0, less) * lift(
                second, class_counts, 1.0, less
            )

        overall = apart(0.0) @ class_counts[:, None] / (class_counts.sum() or 1.0)
        # The 1 is an imagined row in each cell, which the columns predict as if apart.
        return [
            np.log(1.0 + scaled_up(together, class_counts, less) * overall / apart(less))
            for less in left_out
        ]
