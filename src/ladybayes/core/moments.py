"""The tally of number columns: each class's count, mean and deviation."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce
from operator import add

import numpy as np

from ladybayes.arrays import Codes, Floats, Integers, Mask
from ladybayes.compiling import kernel
from ladybayes.core.support import REAL, Support
from ladybayes.core.tally import Tally, never_learned, places_of, rearranged, remainder
from ladybayes.errors import DataError
from ladybayes.intrinsics import CACHE_LINE, prefetch
from ladybayes.tables.labels import Labels
from ladybayes.tables.memory import Grid
from ladybayes.tables.table import Names
from ladybayes.threads import BLOCK_CELLS, in_parallel, shares, spans

_EPSILON = float(np.finfo(np.float64).eps)
_PANEL = 64  # columns read together where a row's cells are not neighbours in memory
_PIVOT, _COUNT, _SUM, _SQUARES = range(4)


@dataclass(frozen=True)
class Moments(Tally):
    """Arrays of (columns, classes). No square is kept, so that no unit overflows."""

    columns: Names
    count: Floats
    mean: Floats
    deviation: Floats  # over n
    residue: Floats  # what rounding took from the mean; with it, a large offset costs no precision
    doubt: Floats  # forgetting leaves an error; this is its size, as a root of a sum of squares

    @classmethod
    def around(
        cls, columns: Names, count: Floats, origin: Floats, shift: Floats, deviation: Floats
    ) -> "Moments":
        """Make moments whose mean is `origin + shift`."""
        mean = origin + shift
        return cls(columns, count, mean, deviation, origin - mean + shift, np.zeros(count.shape))

    def __add__(self, other: "Moments") -> "Moments":
        count = self.count + other.count
        total = np.where(count > 0, count, 1.0)
        mine, theirs = self.count / total, other.count / total
        gap = self._gap_to(other)
        within = np.hypot(np.sqrt(mine) * self.deviation, np.sqrt(theirs) * other.deviation)
        deviation = np.hypot(within, np.sqrt(mine * theirs) * gap)
        heavier = mine >= theirs
        origin = np.where(heavier, self.mean, other.mean)
        shift = np.where(heavier, self.residue + theirs * gap, other.residue - mine * gap)
        both = Moments.around(self.columns, count, origin, shift, deviation)
        return replace(both, doubt=np.hypot(self.doubt, other.doubt))

    def __sub__(self, other: "Moments") -> "Moments":
        count = remainder(self.count, other.count, "a number column")
        left = np.where(count > 0, count, 1.0)
        gap = np.where(other.count > 0, self._gap_to(other), 0.0)
        # Sums of squares, in a unit that keeps them near the counts.
        unit = np.maximum(np.maximum(self.deviation, other.deviation), np.abs(gap))
        unit[unit == 0] = 1.0
        before = self.count * (self.deviation / unit) ** 2
        squares = before - other.count * (other.deviation / unit) ** 2
        squares -= (gap / unit) ** 2 * other.count * self.count / left
        noise = 8 * _EPSILON * before * (other.count > 0) * self.count / left
        noise += (self.doubt / unit) ** 2
        self._refuse((count > 0) & (squares < -64 * noise), never_learned)

        constant = squares <= noise
        deviation = unit * np.sqrt(np.where(constant, 0.0, squares) / left)
        shift = self.residue - gap * other.count / left
        rest = Moments.around(self.columns, count, self.mean, shift, deviation)
        doubt = unit * np.sqrt(noise)
        # Values that now look all alike may have been: accept it if the doubt is small beside them.
        size = np.maximum(np.abs(rest.mean), np.minimum(rest.pooled().deviation, unit))
        size = np.where(np.abs(rest.mean) <= doubt * 1e-6, np.maximum(size, 1.0), size)
        lost = np.where(constant, doubt > 1e-4 * size * np.sqrt(left), noise > 1e-6 * squares)
        self._refuse((count > 0) & lost, _precision_lost)
        return replace(rest, doubt=doubt)._where(count > 0)

    def for_classes(self, sources: Integers) -> "Moments":
        return Moments(self.columns, *(rearranged(array, sources) for array in self._arrays()))

    def for_columns(self, columns: Names) -> "Moments":
        places = places_of(columns, self.columns)
        return Moments(columns, *(array[places] for array in self._arrays()))

    def __getitem__(self, columns: slice) -> "Moments":
        return Moments(self.columns[columns], *(array[columns] for array in self._arrays()))

    @classmethod
    def side_by_side(cls, panels: "list[Moments]") -> "Moments":
        if len(panels) == 1:
            return panels[0]
        arrays = zip(*(panel._arrays() for panel in panels), strict=True)
        columns = tuple(name for panel in panels for name in panel.columns)
        return cls(columns, *map(np.concatenate, arrays))

    def pooled(self) -> "Moments":
        """All classes as one."""
        count = self.count.sum(axis=1, keepdims=True)
        if not self.count.shape[1]:
            return Moments(self.columns, count, count, count, count, count)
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
        return self.count, self.mean, self.deviation, self.residue, self.doubt

    def _where(self, kept: Mask) -> "Moments":
        return Moments(self.columns, *(np.where(kept, array, 0.0) for array in self._arrays()))

    def _gap_to(self, other: "Moments") -> Floats:
        return (other.mean - self.mean) + (other.residue - self.residue)

    def _refuse(self, wrong: Mask, error: Callable[[str], DataError]) -> None:
        if wrong.any():
            raise error(f"column {self.columns[int(wrong.any(axis=1).argmax())]!r}")


def _precision_lost(what: str) -> DataError:
    return DataError(
        f"Cannot forget these rows: in {what} they are so far from the other rows that no "
        "precision would be left. Fit again without them."
    )


def measure(
    grid: Grid, columns: Names, labels: Labels, support: Support = REAL, log: bool = False
) -> tuple[Moments, bool]:
    """Tally columns, or their logarithms. Also say if a value was skipped as outside `support`."""
    reading = None if support is REAL else _Reading(support, log)
    moments, outside = _measure(grid, columns, labels, reading)
    size = np.maximum(np.abs(moments.mean), moments.deviation).max(axis=1, initial=0.0)
    if not log and not ((size < 1e120) & ((size > 1e-120) | (size == 0))).all():
        # There is an infinity, or squares overflowed or vanished. Measure in a better unit.
        unit = np.array([_unit(grid.panel(slice(at, at + 1)), labels) for at in range(grid.width)])
        small, outside = _measure(grid, columns, labels, _Reading(support, log, unit))
        moments = Moments(columns, small.count, *(a * unit[:, None] for a in small._arrays()[1:]))
    return moments, outside


@dataclass(frozen=True)
class _Reading:
    support: Support
    log: bool
    unit: Floats | None = None

    def __call__(self, block: Floats, columns: slice) -> tuple[Floats, bool]:
        """Turn cells into what is measured, and say if any was dropped as outside the support."""
        inside = self.support.holds(block)
        outside = not inside.all() and not (inside | np.isnan(block)).all()
        if outside:
            block = np.where(inside, block, np.nan)
        with np.errstate(all="ignore"):
            if self.log:
                block = np.log(block)
            elif self.unit is not None:
                block = block / self.unit[columns]
        block.flags.writeable = False
        return block, outside


def _unit(column: Grid, labels: Labels) -> float:
    values = column.by_column(slice(None))[0]
    largest = np.abs(values[np.isfinite(values) & (labels.row_weights > 0)]).max(initial=0.0)
    return float(np.ldexp(1.0, np.frexp(largest)[1] - 1))


def _measure(
    grid: Grid, columns: Names, labels: Labels, read: _Reading | None
) -> tuple[Moments, bool]:
    n_classes = len(labels.classes)
    width = grid.width if grid.matrix is not None else min(grid.width, _PANEL)
    panels = spans(grid.width, width)
    # Adding tallies takes many steps for each cell, hence the large allowance.
    row_shares = shares(grid.n_rows, width, 16 * width * n_classes)

    def tally(job: tuple[slice, slice]) -> tuple[Moments, bool]:
        panel, rows = job
        part = grid.panel(panel)
        sums = np.zeros((n_classes, 4, part.width))
        sums[:, _PIVOT] = np.nan
        unset = np.full(n_classes, part.width)
        in_place = part.matrix is not None and part.matrix.dtype == np.float64
        at_once = BLOCK_CELLS * (64 if in_place and read is None else 1) // part.width + 1
        outside = False
        for block in spans(rows.stop, at_once, rows.start):
            values = part.by_row(block)
            if read is not None:
                values, dropped = read(values, panel)
                outside |= dropped
            _add_rows(values, *labels.for_kernel(block), unset, sums)
        return _from_sums(columns[panel], sums), outside

    jobs = [(panel, rows) for panel in panels for rows in row_shares]
    results = in_parallel(tally, jobs, grid.n_rows * grid.width)
    if len(results) == 1:
        return results[0]
    tallies = [moments for moments, _ in results]
    with np.errstate(all="ignore"):
        totals = [reduce(add, tallies[run]) for run in spans(len(jobs), len(row_shares))]
    return Moments.side_by_side(totals), any(outside for _, outside in results)


def _from_sums(columns: Names, sums: Floats) -> Moments:
    arrays = np.zeros((5, sums.shape[2], len(sums)))
    _finish(sums, arrays)
    return Moments(columns, *arrays)


@kernel
def _finish(sums: Floats, moments: Floats) -> None:
    for label in range(len(sums)):
        for column in range(sums.shape[2]):
            count, pivot = sums[label, _COUNT, column], sums[label, _PIVOT, column]
            if count > 0:
                shift = sums[label, _SUM, column] / count
                variance = sums[label, _SQUARES, column] / count - shift * shift
                moments[0, column, label] = count
                moments[1, column, label] = pivot + shift
                moments[2, column, label] = 0.0 if variance < 0 else np.sqrt(variance)
                moments[3, column, label] = pivot - (pivot + shift) + shift


@kernel
def _add_rows(rows: Floats, codes: Codes, weights: Floats, unset: Integers, sums: Floats) -> None:
    """Sum each value's distance from a pivot, its class's first value: that keeps squares small."""
    width = rows.shape[1]
    for row in range(len(rows)):
        for offset in range(8 * row * width, 8 * (row + 1) * width, CACHE_LINE):
            prefetch(rows, offset + 2048)
        weight = weights[row] if len(weights) else 1.0
        if weight == 0:
            continue
        label = np.uint64(codes[row])
        if unset[label]:
            for column in range(width):
                if np.isnan(sums[label, _PIVOT, column]) and not np.isnan(rows[row, column]):
                    sums[label, _PIVOT, column] = rows[row, column]
                    unset[label] -= 1
        for column in range(width):
            present = not np.isnan(rows[row, column])
            distance = rows[row, column] - sums[label, _PIVOT, column]
            distance = distance if present else 0.0
            sums[label, _COUNT, column] += weight if present else 0.0
            sums[label, _SUM, column] += weight * distance
            sums[label, _SQUARES, column] += weight * distance * distance
