"""The tally of number columns: each class's count, mean and deviation."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ladybayes.arrays import Floats, Integers, Mask
from ladybayes.compiling import kernel
from ladybayes.data.table import Names
from ladybayes.errors import DataError
from ladybayes.i18n import _
from ladybayes.tallies.tally import Tally, never_learned, places_of, rearranged, remainder

COUNT, MEAN, DEVIATION, RESIDUE, ERROR = range(5)  # `Moments` as one array, for kernels
_EPSILON = float(np.finfo(np.float64).eps)
_LARGEST_MEAN = 2.0**1022  # beyond this, the gap between two means may overflow


@dataclass(frozen=True)
class Moments(Tally):
    """Arrays of (columns, classes). No square is kept, so that no unit overflows."""

    columns: Names
    count: Floats
    mean: Floats
    deviation: Floats  # the standard deviation, with divisor n
    residue: Floats  # the exact mean less `mean`, so that values far from 0 lose no precision
    error: Floats  # the root of the error that subtraction has left in the sum of squares

    @classmethod
    def around(
        cls, columns: Names, count: Floats, origin: Floats, shift: Floats, deviation: Floats
    ) -> "Moments":
        """Make moments whose mean is `origin + shift`."""
        mean = origin + shift
        return cls(columns, count, mean, deviation, origin - mean + shift, np.zeros(count.shape))

    def __add__(self, other: "Moments") -> "Moments":
        mine, theirs = (np.array(each._arrays(), np.float64, order="C") for each in (self, other))
        if mine.shape != theirs.shape:
            raise AssertionError("moments of other shapes would be read past their end")
        _add_to(mine.reshape(5, -1), theirs.reshape(5, -1))
        return Moments(self.columns, *mine)

    def __sub__(self, other: "Moments") -> "Moments":
        count = remainder(self.count, other.count, _("a number column"))
        left = np.where(count > 0, count, 1.0)
        gap = np.where(other.count > 0, self._gap_to(other), 0.0)
        # Sums of squares, in a unit that keeps them near the counts.
        unit = np.maximum(np.maximum(self.deviation, other.deviation), np.abs(gap))
        unit[unit == 0] = 1.0
        before = self.count * (self.deviation / unit) ** 2
        squares = before - other.count * (other.deviation / unit) ** 2
        squares -= (gap / unit) ** 2 * other.count * self.count / left
        noise = 8 * _EPSILON * before * (other.count > 0) * self.count / left
        noise += (self.error / unit) ** 2
        self._refuse((count > 0) & (squares < -64 * noise), never_learned)

        constant = squares <= noise
        deviation = unit * np.sqrt(np.where(constant, 0.0, squares) / left)
        shift = self.residue - gap * other.count / left
        rest = Moments.around(self.columns, count, self.mean, shift, deviation)
        error = unit * np.sqrt(noise)
        # A variance within rounding of 0 is taken as 0, if that error is small beside the values.
        size = np.maximum(np.abs(rest.mean), np.minimum(rest.pooled().deviation, unit))
        size = np.where(np.abs(rest.mean) <= error * 1e-6, np.maximum(size, 1.0), size)
        lost = np.where(constant, error > 1e-4 * size * np.sqrt(left), noise > 1e-6 * squares)
        self._refuse((count > 0) & lost, _precision_lost)
        return replace(rest, error=error)._where(count > 0)

    def for_classes(self, sources: Integers) -> "Moments":
        return Moments(self.columns, *(rearranged(array, sources) for array in self._arrays()))

    def for_columns(self, columns: Names) -> "Moments":
        return self.at(places_of(columns, self.columns))

    def at(self, places: list[int]) -> "Moments":
        """Of the columns at these places."""
        columns = tuple([self.columns[at] for at in places])
        return Moments(columns, *(array.take(places, axis=0) for array in self._arrays()))

    @classmethod
    def side_by_side(cls, panels: "list[Moments]") -> "Moments":
        if len(panels) == 1:
            return panels[0]
        arrays = zip(*(panel._arrays() for panel in panels), strict=True)
        columns = tuple(name for panel in panels for name in panel.columns)
        return cls(columns, *map(np.concatenate, arrays))

    def times(self, unit: Floats) -> "Moments":
        """The moments of the values multiplied by a positive unit."""
        return Moments(self.columns, self.count, *(array * unit for array in self._arrays()[1:]))

    def pooled(self) -> "Moments":
        """All classes as one."""
        count = self.count.sum(axis=1, keepdims=True)
        if not self.count.shape[1]:
            return Moments(self.columns, count, count, count, count, count)
        if (is_huge := np.abs(self.mean) > _LARGEST_MEAN).any():
            unit = np.where(is_huge.any(axis=1, keepdims=True), 4.0, 1.0)
            return self.times(1 / unit).pooled().times(unit)
        share = self.count / np.where(count > 0, count, 1.0)
        origin = self.mean[np.arange(len(count)), share.argmax(axis=1), None]
        gaps = self.mean - origin
        shift = (share * gaps).sum(axis=1, keepdims=True)
        apart = np.sqrt(share) * np.hypot(self.deviation, gaps - shift)
        deviation = np.hypot.reduce(apart, axis=1, keepdims=True)
        return Moments.around(self.columns, count, origin, shift, deviation)

    def filled(self) -> "Moments":
        """Give a class that has no value in a column the column's pooled moments."""
        if self.count.all():
            return self
        pairs = zip(self._arrays(), self.pooled()._arrays(), strict=True)
        return Moments(self.columns, *(np.where(self.count > 0, *pair) for pair in pairs))

    def _arrays(self) -> tuple[Floats, ...]:
        return self.count, self.mean, self.deviation, self.residue, self.error

    def _where(self, kept: Mask) -> "Moments":
        return Moments(self.columns, *(np.where(kept, array, 0.0) for array in self._arrays()))

    def _gap_to(self, other: "Moments") -> Floats:
        return (other.mean - self.mean) + (other.residue - self.residue)

    def _refuse(self, wrong: Mask, refusal: Callable[[str], DataError]) -> None:
        if wrong.any():
            raise refusal(_("column {name}", name=repr(self.columns[wrong.any(axis=1).argmax()])))


@kernel
def _add_to(mine: Floats, theirs: Floats) -> None:
    """Chan's update, with shares p and q: var = p var1 + q var2 + p q (mean2 - mean1)^2."""
    for at in range(mine.shape[1]):
        count = mine[COUNT, at] + theirs[COUNT, at]
        total = count if count > 0 else 1.0
        p, q = mine[COUNT, at] / total, theirs[COUNT, at] / total
        gap = (theirs[MEAN, at] - mine[MEAN, at]) + (theirs[RESIDUE, at] - mine[RESIDUE, at])
        within = math.hypot(np.sqrt(p) * mine[DEVIATION, at], np.sqrt(q) * theirs[DEVIATION, at])
        origin = mine[MEAN, at] if p >= q else theirs[MEAN, at]
        shift = mine[RESIDUE, at] + q * gap if p >= q else theirs[RESIDUE, at] - p * gap
        mine[COUNT, at], mine[MEAN, at] = count, origin + shift
        mine[DEVIATION, at] = math.hypot(within, np.sqrt(p * q) * gap)
        mine[RESIDUE, at] = origin - mine[MEAN, at] + shift
        mine[ERROR, at] = math.hypot(mine[ERROR, at], theirs[ERROR, at])


def _precision_lost(what: str) -> DataError:
    return DataError(
        _(
            "Cannot forget these rows: in {what} they are so far from the other rows that no "
            "precision would be left. Fit again without them.",
            what=what,
        )
    )
