"""The family of a pair of columns: what the two say together that they do not say apart."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ladybayes.arrays import Floats
from ladybayes.data.table import Names
from ladybayes.families.base import require_number
from ladybayes.families.smoothed import AutomaticFamily, lift, neighbours, scaled_up
from ladybayes.scoring.axes import UNSEEN, Axis, Bins, Levels
from ladybayes.scoring.forms import Lookup
from ladybayes.scoring.terms import INTERACTION
from ladybayes.tallies.counts import Counts
from ladybayes.tallies.requests import Count, Request


@dataclass(frozen=True)
class Pair(AutomaticFamily, tag="pair"):
    """A table over two columns, set against what its margins would predict.

    Each column has `edges` if it holds numbers, and else the `categories` that are counted.
    Bins are smoothed as in a histogram, by `bandwidth`.
    """

    name = "pair"
    edges: tuple[tuple[float, ...] | None, ...] = (None, None)
    categories: tuple[Names | None, ...] = (None, None)
    bandwidth: float = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        require_number("bandwidth", self.bandwidth)

    @property
    def role(self) -> str:
        return INTERACTION

    @classmethod
    def on(cls, axes: Sequence[Axis], bandwidth: float) -> "Pair":
        edges = tuple([axis.edges if isinstance(axis, Bins) else None for axis in axes])
        names = tuple([axis.names if isinstance(axis, Levels) else None for axis in axes])
        return cls(edges, names, bandwidth)

    def narrowed(self, axes: Sequence[Axis]) -> "Pair":
        return replace(self, categories=Pair.on(axes, self.bandwidth).categories)

    def requests(self, columns: Names) -> Sequence[Request]:
        axes = [
            Levels(column, names or (), closed=True) if edges is None else Bins(column, edges)
            for column, edges, names in zip(columns, self.edges, self.categories, strict=True)
        ]
        return [Count(tuple(axes))]

    def term(self, tallies: Sequence[Counts], class_counts: Floats) -> Lookup:
        counts, class_counts = tallies[0].counts / self.row_weight, class_counts / self.row_weight
        evidence, _ = self.evidence(counts, class_counts)
        return Lookup(tallies[0].axes, evidence)

    def evidence(
        self, counts: Floats, class_counts: Floats, left_out: float | Floats = 0.0
    ) -> tuple[Floats, Floats]:
        """Turn (cells, cells, classes) into evidence: of all rows, and with some left out."""
        down, across = (
            neighbours(n_cells, 0.0 if edges is None else self.bandwidth)
            for n_cells, edges in zip(counts.shape, self.edges, strict=False)
        )
        # NumPy is much faster along a long axis than along a few classes, so they go first here.
        by_class = down @ np.ascontiguousarray(counts.transpose(2, 0, 1))
        first, second = by_class.sum(axis=2).T, across @ counts.sum(axis=0)
        together = (by_class @ across).transpose(1, 2, 0)
        together[UNSEEN] = together[:, UNSEEN] = 0.0

        def apart(less: float | Floats) -> Floats:
            down_lift = lift(first[:, None], class_counts, 1.0, less)
            across_lift = lift(second, class_counts, 1.0, less)
            product: Floats = np.multiply(down_lift, across_lift, out=np.empty_like(together))
            return product

        expected = apart(0.0)
        overall = (expected * class_counts).sum(axis=2, keepdims=True) / (class_counts.sum() or 1)

        def beyond(expected: Floats, less: float | Floats) -> Floats:
            # The 1 is an imagined row in each cell, which the columns predict as if apart.
            ratio = 1.0 + scaled_up(together, class_counts, less) * overall / expected
            return np.ascontiguousarray(np.log(ratio))

        return beyond(expected, 0.0), beyond(apart(left_out), left_out)
