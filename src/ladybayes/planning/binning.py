"""Cutting a column into cells: bins for numbers, the commonest names for categories."""

from dataclasses import dataclass

import numpy as np

from ladybayes.arrays import Floats, Integers
from ladybayes.data.labels import Labels
from ladybayes.data.table import Table
from ladybayes.families.histogram import between, distinct_values
from ladybayes.scoring.axes import Bins, Levels


@dataclass(frozen=True)
class Spread:
    """A number column's distinct finite values, in order, and how much each matters."""

    column: str
    values: Floats
    mass: Floats

    @classmethod
    def of(cls, column: str, table: Table, labels: Labels) -> "Spread":
        return cls(column, *distinct_values(table.floats(column), labels))

    @property
    def is_whole(self) -> bool:
        return bool(self.values[0].is_integer() and (self.values == np.floor(self.values)).all())

    def binned(self, most: int) -> tuple[Bins, Floats]:
        """Cut into bins of about equal mass, and also give each bin's mean."""
        if len(self.values) <= most:
            edges, means = between(self.values[:-1], self.values[1:]), self.values
        else:
            starts = self._starts(most)
            edges = between(self.values[starts[1:] - 1], self.values[starts[1:]])
            shares = self.mass / self.mass.sum()
            means = np.add.reduceat(self.values * shares, starts) / np.add.reduceat(shares, starts)
        return Bins(self.column, tuple(edges.tolist())), means

    def _starts(self, most: int) -> Integers:
        # A spike takes up no more than a bin, which leaves the other bins to the other values.
        mass = self.mass
        for _ in range(8):
            fair = mass.sum() / most
            if mass.max() < 1.05 * fair:
                break
            mass = np.minimum(mass, fair)
        ends = mass.cumsum()
        bins = ((ends - mass / 2) * (most / ends[-1]) + 1e-7).astype(np.int64)
        return np.concatenate([[0], 1 + (bins[1:] != bins[:-1]).nonzero()[0]])


def favouring_rare_classes(labels: Labels) -> Labels:
    """Weights for cutting bins, under which a rare class's own range gets bins too."""
    boost = 1 / np.sqrt(np.where(labels.counts > 0, labels.counts, 1.0))
    return Labels(labels.classes, labels.codes, labels.row_weights * boost[labels.codes])


def commonest(column: str, table: Table, labels: Labels, most: int) -> Levels:
    """The closed axis of a column's commonest categories."""
    codes, names = table.categories(column)
    rows = np.bincount(codes + 1, labels.weights, len(names) + 1)[1:]
    kept = np.sort(np.argsort(-rows.round(6), kind="stable")[:most])
    return Levels(column, tuple([names[at] for at in kept]), closed=True)
