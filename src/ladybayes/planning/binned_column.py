"""A sample's column as a cell for each of its distinct values."""

from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain, pairwise

import numpy as np

from ladybayes.arrays import Codes, Floats, Mask
from ladybayes.data.schema import Kind
from ladybayes.data.table import Names, Table
from ladybayes.errors import DataError
from ladybayes.families.smoothed import are_rare
from ladybayes.planning.constants import TUNING
from ladybayes.scoring.axes import MISSING
from ladybayes.threads import BLOCK_CELLS, by_column, in_parallel, spans


@dataclass(frozen=True, eq=False)
class BinnedColumn:
    """As on an axis, the cells are the sorted values, then MISSING and UNSEEN (infinite)."""

    name: str
    kind: Kind
    cells: Codes
    values: Floats = field(default_factory=lambda: np.empty(0))  # of numbers and dates
    names: Names = ()  # of categories and texts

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

    def are_rare(self, weights: Floats | None) -> Mask:
        """Which categories may well be people's names, and so should be in no export."""
        return are_rare(self.counts(weights)[:, None], TUNING.fewest_named)


def binned_columns(table: Table, names: Names, out: Codes) -> list[BinnedColumn]:
    """Their cells are written to `out`, which is (columns, rows)."""
    kinds = by_column(partial(kind_of, table), names, len(table))
    numbers = [at for at, kind in enumerate(kinds) if kind in (Kind.NUMBER, Kind.DATE)]

    def rank(block: slice) -> list[Floats]:
        grid = table.grid(tuple([names[at] for at in numbers[block]]))
        out[numbers[block]], distinct = _ranks(grid.by_column(slice(None)))
        return distinct

    blocks = spans(len(numbers), 2 * BLOCK_CELLS // (len(table) + 1) + 1)
    found = in_parallel(rank, blocks, len(numbers) * len(table))
    values = dict(zip(numbers, chain(*found), strict=True))

    def column(at: int) -> BinnedColumn:
        if at in values:
            return BinnedColumn(names[at], kinds[at], out[at], values[at])
        return _of_names(table, names[at], kinds[at], out[at])

    return by_column(column, range(len(names)), len(table))


def kind_of(table: Table, name: str) -> Kind:
    try:
        if (kind := table.kind(name)) in (Kind.NUMBER, Kind.DATE):
            table.numbers(name)
    except DataError:  # numbers among words: an error only if the column is left to be automatic
        return Kind.CATEGORY
    return kind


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


def _of_names(table: Table, name: str, kind: Kind, out: Codes) -> BinnedColumn:
    # Matching the spellings of long texts would be slow.
    codes, names = table.categories(name, as_spelled=kind is Kind.TEXT)
    out[:] = np.where(codes < 0, len(names), codes)
    return BinnedColumn(name, kind, out, names=names)


def _ranks(floats: Floats) -> tuple[Codes, list[Floats]]:
    """The cells of (columns, rows), and each column's distinct finite values."""
    is_infinite = np.isinf(floats)
    floats[is_infinite | np.isnan(floats)] = np.inf  # NaN would put NumPy's sort on its slow path
    order = floats.argsort(axis=1)
    order += floats.shape[1] * np.arange(len(floats))[:, None]
    ordered, is_new = floats.take(order), np.ones(floats.shape, bool)
    np.not_equal(ordered[:, 1:], ordered[:, :-1], out=is_new[:, 1:])
    cells = np.empty(floats.shape, np.int32)
    cells.ravel()[order] = is_new.cumsum(axis=1, dtype=np.int32) - 1
    cells += is_infinite  # UNSEEN follows MISSING, which follows the values
    is_new &= ordered < np.inf
    values, stops = ordered[is_new], np.count_nonzero(is_new, axis=1).cumsum().tolist()
    return cells, [values[start:stop] for start, stop in pairwise([0, *stops])]
