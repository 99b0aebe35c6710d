"""The tally of how number columns vary together within each class."""

from dataclasses import dataclass
from functools import reduce
from operator import add

import numpy as np

from ladybayes.arrays import Floats, Integers, Mask
from ladybayes.data.labels import Labels
from ladybayes.data.table import Names, Table
from ladybayes.errors import listing
from ladybayes.tallies.tally import Tally, places_of, rearranged, remainder
from ladybayes.threads import spans

LARGEST_CELL = 1e140
"""A cell counts as no larger than this, so that sums of squares stay finite."""

_CELLS_AT_ONCE = 1 << 20


@dataclass(frozen=True)
class Comoments(Tally):
    """Arrays of (columns, columns, classes). Entry [i, j] is of the rows that have both cells.

    Tallies combine by the pairwise update of Chan, Golub and LeVeque.
    """

    columns: Names
    count: Floats
    mean: Floats  # of column i
    products: Floats  # the sum of (x[i] - its mean) * (x[j] - its mean)

    def __add__(self, other: "Comoments") -> "Comoments":
        count = self.count + other.count
        gap, share = other.mean - self.mean, _ratio(other.count, count)
        products = self.products + other.products + _crossed(gap) * self.count * share
        return Comoments(self.columns, count, self.mean + gap * share, products)

    def __sub__(self, other: "Comoments") -> "Comoments":
        count = remainder(self.count, other.count, listing(self.columns))
        gap, share = other.mean - self.mean, _ratio(other.count, count)
        products = self.products - other.products - _crossed(gap) * self.count * share
        left = count > 0
        return Comoments(self.columns, count, (self.mean - gap * share) * left, products * left)

    def for_classes(self, sources: Integers) -> "Comoments":
        return Comoments(self.columns, *(rearranged(each, sources) for each in self._arrays))

    def for_columns(self, columns: Names) -> "Comoments":
        places = places_of(columns, self.columns)
        return Comoments(columns, *(each[places][:, places] for each in self._arrays))

    @property
    def _arrays(self) -> tuple[Floats, Floats, Floats]:
        return self.count, self.mean, self.products


def comoments(
    columns: Names, limits: Floats, on_log: Mask, table: Table, labels: Labels
) -> Comoments:
    """Tally the finite cells, clipped to `limits`, or the logarithms of those where `on_log`."""
    grid, shape = table.grid(columns), (3, len(columns), len(columns), len(labels.classes))

    def of_rows(rows: slice) -> Comoments:
        cells, own, arrays = grid.by_column(rows), labels[rows], np.zeros(shape)
        values = np.where(np.isfinite(cells), cells.clip(limits[:, :1], limits[:, 1:]), np.nan)
        values[on_log] = np.log(values[on_log])
        for label in np.flatnonzero(own.counts):
            members = np.flatnonzero((own.codes == label) & (own.row_weights > 0))
            arrays[..., label] = _of_class(values.take(members, axis=1), own.row_weights[members])
        return Comoments(columns, *arrays)

    blocks = spans(len(table), _CELLS_AT_ONCE // len(columns) + 1)
    return reduce(add, map(of_rows, blocks)) if blocks else Comoments(columns, *np.zeros(shape))


def _of_class(values: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
    known = ~np.isnan(values)
    # Sums are taken about a value of the column, so that a large mean costs no precision.
    origin = np.nan_to_num(values[np.arange(len(values)), known.argmax(axis=1), None])
    gaps = np.where(known, values - origin, 0.0)
    weighted = gaps * weights
    if known.all():
        ones = np.ones((len(values), len(values)))
        count, sums = weights.sum() * ones, weighted.sum(axis=1, keepdims=True) * ones
    else:
        present = known.T.astype(np.float64)
        count, sums = (known * weights) @ present, weighted @ present
    shift = _ratio(sums, count)
    return count, (origin + shift) * (count > 0), weighted @ gaps.T - shift * sums.T


def _crossed(gaps: Floats) -> Floats:
    return gaps * gaps.swapaxes(0, 1)


def _ratio(part: Floats, whole: Floats) -> Floats:
    return np.divide(part, whole, out=np.zeros_like(part), where=whole > 0)
