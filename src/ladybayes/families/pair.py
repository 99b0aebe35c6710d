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
    known: tuple[tuple[float, float] | None, ...] = (None, None)  # as in `Bins`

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
        known = tuple([axis.known if isinstance(axis, Bins) else None for axis in axes])
        return cls(edges, names, bandwidth, known)

    def narrowed(self, axes: Sequence[Axis]) -> "Pair":
        return replace(self, categories=Pair.on(axes, self.bandwidth).categories)

    def requests(self, columns: Names) -> Sequence[Request]:
        axes = [
            Levels(column, names or (), closed=True)
            if edges is None
            else Bins(column, edges, known=known)
            for column, edges, names, known in zip(
                columns, self.edges, self.categories, self.known, strict=True
            )
        ]
        return [Count(tuple(axes))]

    def modelled(self, tally: Counts) -> Counts:
        """A category that no row has is unseen, so it gets no correction either."""
        return tally.trimmed(even_closed=True)

    def term(self, tallies: Sequence[Counts], class_counts: Floats) -> Lookup:
        tally = self.modelled(tallies[0])
        counts, class_counts = tally.counts / self.row_weight, class_counts / self.row_weight
        return Lookup(tally.axes, np.log(self.lifts(counts, class_counts), order="C"))

    def lifts(self, counts: Floats, class_counts: Floats) -> Floats:
        """Turn (..., cells, cells, classes) into likelihood ratios."""
        down, across = (
            neighbours(n_cells, 0.0 if edges is None else self.bandwidth)
            for n_cells, edges in zip(counts.shape[-3:], self.edges, strict=False)
        )
        # NumPy is much faster along a long axis than along a few classes, so they go first here.
        by_class = np.ascontiguousarray(np.moveaxis(counts, -1, 0))
        first = down @ by_class.sum(axis=-1, keepdims=True)
        second = by_class.sum(axis=-2, keepdims=True) @ across
        first, second, together = (
            np.moveaxis(each, 0, -1) for each in (first, second, down @ by_class @ across)
        )
        together[..., UNSEEN, :, :] = together[..., UNSEEN, :] = 0.0

        apart = lift(first, class_counts, 1.0), lift(second, class_counts, 1.0)
        expected = np.multiply(*apart, out=np.empty_like(together))
        rows = class_counts.sum(axis=-1, keepdims=True)
        overall = (expected * class_counts).sum(axis=-1, keepdims=True) / np.maximum(rows, 1e-300)
        # The 1 is an imagined row in each cell, which the columns predict as if apart.
        return np.asarray(1.0 + scaled_up(together, class_counts) * overall / expected)
