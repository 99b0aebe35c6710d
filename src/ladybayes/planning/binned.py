"""The binned sample, which every choice reads: a cell for each distinct value of each column.

Coarser bins are a lookup away. No cell depends on a column's units or on the order of the rows.
"""

import copy
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ladybayes.arrays import Codes, Floats, Integers, Mask
from ladybayes.data.labels import Labels
from ladybayes.data.schema import Kind
from ladybayes.data.table import Names, SparseTable, Table
from ladybayes.errors import DataError
from ladybayes.families.histogram import between, equal_count_ends
from ladybayes.planning.constants import TUNING
from ladybayes.scoring.axes import MISSING, UNSEEN, Axis, Bins, Levels
from ladybayes.threads import BLOCK_CELLS, in_parallel, spans


class Binning(NamedTuple):
    """Bins of a number column."""

    edges: Floats
    means: Floats
    cells: Codes  # of the rows, laid out as on a `Bins` axis
    special: Integers  # the bins that each hold a code, such as -9999
    known: tuple[float, float] | None  # as in `Bins`


@dataclass(frozen=True, eq=False)
class BinnedColumn:
    """As on an axis, the cells are the sorted values, then MISSING and UNSEEN (infinite)."""

    name: str
    kind: Kind
    cells: Codes
    values: Floats = field(default_factory=lambda: np.empty(0))  # of numbers and dates
    names: Names = ()  # of categories and texts

    @classmethod
    def of_names(cls, table: Table, name: str, kind: Kind) -> "BinnedColumn":
        if kind is Kind.TEXT:  # matching the spellings of long texts would be slow
            codes, spellings = table.column(name).spelled
            names = tuple(sorted(set(spellings) - {""}))
            places = Levels(name, names).places
            codes = np.array([places[each] for each in spellings], np.int32).take(codes)
        else:
            codes, names = table.categories(name)
        return cls(name, kind, np.where(codes < 0, np.int32(len(names)), codes), names=names)

    @property
    def n_values(self) -> int:
        return len(self.values) or len(self.names)

    @property
    def is_filled(self) -> Mask:
        return self.cells < self.n_values

    @property
    def is_binary(self) -> bool:
        return len(self.values) == 2 and self.values.tolist() == [0, 1]

    @cached_property
    def is_whole(self) -> bool:
        """Whether it holds whole numbers."""
        values = self.values
        is_likely = self.kind is Kind.NUMBER and len(values) and values[-1].is_integer()
        return bool(is_likely and (values == np.floor(values)).all())

    @cached_property
    def is_time(self) -> bool:
        """Whether it holds dates, or whole numbers that all read as such: 20240131, or 202401."""
        values = self.values
        if self.kind is Kind.DATE or len(values) < 6 or values[0] < 190_001 or not self.is_whole:
            return self.kind is Kind.DATE
        months, days = np.divmod(values, 100) if values[0] > 10**7 else (values, np.ones(1))
        is_month = (
            (months >= 190_001)
            & ((months <= 210_012) | (values == 99_991_231))
            & ((months - 1) % 100 < 12)
        )
        return bool(is_month.all() and 1 <= days.min() <= days.max() <= 31)

    def counts(self, weights: Floats | None = None) -> Floats:
        """The weight of each value."""
        return np.bincount(self.cells, weights, self.n_values + 2)[:MISSING].astype(np.float64)


class BinnedSample:
    """`cells` has a row for each of `columns`. A sparse matrix's columns are binned on demand."""

    def __init__(self, table: Table, labels: Labels) -> None:
        self._table, self._labels = table, labels
        self._binnings: dict[tuple[str, int, bool], Binning] = {}
        names = () if isinstance(table, SparseTable) else table.names
        self.cells = np.empty((len(names), len(table)), np.int32)
        blocks = spans(len(names), 2 * BLOCK_CELLS // (len(table) + 1) + 1)
        found = in_parallel(
            lambda b: _binned(table, names[b], self.cells[b]), blocks, self.cells.size
        )
        self.columns = {column.name: column for block in found for column in block}

    def __getitem__(self, name: str) -> BinnedColumn:
        if name in self.columns:
            return self.columns[name]
        return _binned(self._table, (name,), np.empty((1, len(self._table)), np.int32))[0]

    def reweighted(self, labels: Labels) -> "BinnedSample":
        """The same cells, for rows whose weights were all rescaled alike."""
        other = copy.copy(self)
        other._labels, other._binnings = labels, {}
        return other

    def cut(self, name: str, most: int) -> tuple[Axis, Codes]:
        """An axis of at most so many bins or commonest categories, and the rows' cells on it."""
        column = self[name]
        if column.kind is not Kind.CATEGORY:
            binning = self.binning(column, most, set_apart=False)
            return Bins(name, tuple(binning.edges.tolist()), known=binning.known), binning.cells
        rows = column.counts(self._labels.weights).round(6)
        if rows.sum() >= TUNING.small_table:  # the rare ones may be people's names
            most = min(most, int((rows >= TUNING.fewest_named).sum()))
        kept = np.sort(np.argsort(-rows, kind="stable")[:most])
        recoding = np.full(column.n_values + 2, len(kept) + 1, np.int32)
        recoding[kept], recoding[MISSING] = np.arange(len(kept)), len(kept)
        levels = Levels(name, tuple([column.names[at] for at in kept]), closed=True)
        return levels, recoding.take(column.cells)

    def binning(self, column: BinnedColumn, most: int, set_apart: bool = True) -> Binning:
        """Bins of about equal counts. With `set_apart`, spikes and codes get further bins."""
        can_repeat = column.n_values < len(column.cells) or self._labels.weights is not None
        key = column.name, most, set_apart and can_repeat
        if key not in self._binnings:
            self._binnings[key] = self._binning(column, *key[1:])
        return self._binnings[key]

    def _binning(self, column: BinnedColumn, most: int, set_apart: bool) -> Binning:
        values, mass = column.values, column.counts(self._rare_class_weights)
        special = spikes = np.arange(0)
        if set_apart:
            is_repeated = column.counts(self._labels.weights) >= TUNING.fewest_special - 1e-6
            special, spikes = _special_places(column, is_repeated), is_repeated.nonzero()[0]
        starts, means = np.arange(max(len(values), 1)), values
        if len(values) > most:
            capped = _capped(mass, most)
            ends = equal_count_ends(capped, most)
            if len(alone := np.concatenate([special, spikes[mass[spikes] > capped[spikes]]])):
                ends = np.unique(np.concatenate([ends, alone, alone - 1]).clip(0, len(values) - 2))
            starts, mass = np.concatenate([[0], ends + 1]), mass / mass.sum()
            means = np.add.reduceat(values * mass, starts) / np.add.reduceat(mass, starts)
        sizes = np.diff(np.concatenate([starts, len(values) + np.arange(3)]))
        cells = np.arange(len(sizes), dtype=np.int32).repeat(sizes).take(column.cells)
        edges = between(values[starts[1:] - 1], values[starts[1:]])
        known = known_range(column, self._labels.weights)
        return Binning(edges, means, cells, starts.searchsorted(special), known)

    @cached_property
    def _rare_class_weights(self) -> Floats:
        """Under these, a rare class's own range gets bins too."""
        labels = self._labels
        boost = 1 / np.sqrt(np.where(labels.counts > 0, labels.counts, 1.0))
        return labels.row_weights * boost[labels.codes]


def known_range(column: BinnedColumn, weights: Floats | None) -> tuple[float, float] | None:
    """A date outside it says nothing by its position. A stray such as 2099-12-31 is outside."""
    values = column.values
    if not column.is_time or not len(values):
        return None
    totals, margin = column.counts(weights).cumsum(), TUNING.stray_dates
    low, high = totals.searchsorted([margin * totals[-1], (1 - margin) * totals[-1]])
    gaps = np.flatnonzero(np.diff(values) > max(values[high] - values[low], 365) / 2)
    first = gaps[gaps < low].max(initial=-1) + 1
    last = gaps[gaps >= high].min(initial=len(values) - 1)
    return float(values[first]), float(values[last])


def _binned(table: Table, names: Names, out: Codes) -> list[BinnedColumn]:
    kinds = {name: kind_of(table, name) for name in names}
    numbers = tuple([name for name in names if kinds[name] in (Kind.NUMBER, Kind.DATE)])
    block = table.grid(numbers).by_column(slice(None)) if numbers else np.empty((0, len(table)))
    floats, columns = dict(zip(numbers, block, strict=True)), []
    for name, cells in zip(names, out, strict=True):
        if name in floats:
            columns.append(BinnedColumn(name, kinds[name], cells, _rank(floats[name], cells)))
        else:
            named = BinnedColumn.of_names(table, name, kinds[name])
            cells[:] = named.cells
            columns.append(BinnedColumn(name, named.kind, cells, names=named.names))
    return columns


def kind_of(table: Table, name: str) -> Kind:
    try:
        if (kind := table.kind(name)) in (Kind.NUMBER, Kind.DATE):
            table.numbers(name)
    except DataError:  # numbers among words: an error only if the column is left to be automatic
        return Kind.CATEGORY
    return kind


def _rank(floats: Floats, cells: Codes) -> Floats:
    """Fill in the cells, and return the distinct finite values."""
    is_finite = np.isfinite(floats)
    if is_finite.all():
        order = floats.argsort()
    else:  # NaN would also put NumPy's sort on its slow path
        order = is_finite.nonzero()[0]
        order = order[floats[order].argsort()]
    ordered, is_new = floats.take(order), np.ones(len(order), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=is_new[1:])
    values = ordered[is_new]
    if len(order) < len(floats):
        cells[:] = len(values) + 2 + np.where(np.isnan(floats), MISSING, UNSEEN)
    cells[order] = is_new.cumsum(dtype=np.int32) - 1
    return values


def _capped(mass: Floats, bins: int) -> Floats:
    """Cap each value's mass at one bin's, which leaves the other bins to the other values."""
    capped = mass
    for _ in range(8):
        fair = capped.sum() / bins
        if capped.max() < 1.05 * fair:
            break
        capped = np.minimum(capped, fair)
    return capped


def _special_places(column: BinnedColumn, is_repeated: Mask) -> Integers:
    """Repeated values at either end that a gap parts from the measurements."""
    values, most = column.values, TUNING.most_special
    n_values, none = len(values), np.empty(0, np.int64)
    if column.is_time or n_values < 2 * most + 2:
        return none
    found = [none]
    for places in np.arange(2 * most + 1), n_values - 1 - np.arange(2 * most + 1):
        n_repeated = int(np.cumprod(is_repeated[places[:most]]).sum())
        steps = np.abs(np.diff(values[places] / 2)) if n_repeated else none
        for last in range(n_repeated, 0, -1):
            if steps[last - 1] / TUNING.special_gap > 1.000_001 * steps[last : last + most].mean():
                found.append(places[:last])
                break
    return np.sort(np.concatenate(found))
