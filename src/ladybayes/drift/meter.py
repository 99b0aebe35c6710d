"""Counting new rows against baselines, and measuring how far each column has moved."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from ladybayes.arrays import Floats, Integers, Mask
from ladybayes.data.memory import Grid
from ladybayes.data.table import Names, Table
from ladybayes.drift.baselines import Baseline
from ladybayes.model.findings import GroupedBy
from ladybayes.model.model import Model
from ladybayes.scoring.axes import MISSING, UNSEEN, Bins, Levels
from ladybayes.scoring.cell_finding import CellFinder
from ladybayes.scoring.forms import Curve, Dot, Lookup
from ladybayes.scoring.scorer import evidence_at, evidence_in

_Z_LIMIT = 4.0  # standard deviations of chance: one false alarm in 30,000 columns


@dataclass(frozen=True)
class Observed:
    """What some new rows hold. It adds, so that they can come in batches."""

    rows: int
    cells: Floats  # the rows in each cell, one baseline after another
    sums: Floats  # (baselines, 2): the values' sum and their number, where `by_mean`

    def __add__(self, other: "Observed") -> "Observed":
        return Observed(self.rows + other.rows, self.cells + other.cells, self.sums + other.sums)


class Stability(NamedTuple):
    """For each baseline: the population stability index, and what chance alone would give."""

    psi: Floats
    chance_mean: Floats
    chance_limit: Floats

    def exceeds(self, least: float) -> Mask:
        return (self.psi > least + self.chance_mean) & (self.psi > self.chance_limit)


class PooledCells:
    """The cells of several baselines end to end, and likewise the pools that they fall in."""

    def __init__(self, baselines: Sequence[Baseline]) -> None:
        self.starts = np.cumsum([0, *(len(each.shares) for each in baselines)])
        axes = {at: b.cells for at, b in enumerate(baselines) if not isinstance(b.cells, Dot)}
        self._finder = CellFinder(list(axes.values())) if axes else None
        self._axis_starts = self.starts[list(axes), None]
        first_pools = np.cumsum([0, *(each.pools.max() + 1 for each in baselines)])
        pools = [each.pools + first for each, first in zip(baselines, first_pools, strict=False)]
        self._pools: Integers = np.concatenate([np.empty(0, np.int64), *pools])
        self.owners = np.repeat(np.arange(len(baselines)), np.diff(first_pools))  # of each pool
        self.expected = self.pooled(np.concatenate([[], *(each.shares for each in baselines)]))
        of_names = [at for at, each in enumerate(baselines) if isinstance(each.cells, Levels)]
        self._rare = first_pools[of_names]
        self._unseen = self._pools[self.starts[1:][of_names] + UNSEEN]

    def expected_beside(self, new: Floats) -> Floats:
        """Fewer unseen categories than expected are no drift: those rows have rare ones instead."""
        expected = self.expected.copy()
        shortfall = (expected[self._unseen] - new[self._unseen]).clip(min=0)
        expected[self._unseen] -= shortfall
        expected[self._rare] += shortfall
        return expected

    def counted_in(self, table: Table) -> Floats:
        """The rows in each cell of the baselines that are on an axis, and 0 in the others'."""
        if self._finder is None:
            return np.zeros(self.starts[-1])
        found = self._finder.reader(table)(slice(None)) + self._axis_starts
        return np.bincount(found.ravel(), minlength=self.starts[-1]).astype(np.float64)

    def pooled(self, cells: Floats) -> Floats:
        return np.bincount(self._pools, cells, len(self.owners)).astype(np.float64, copy=False)

    def pooled_in(self, grid: Grid, given: Collection[int]) -> Integers:
        """The rows in each pool, from a grid as `CellFinder.step` takes it."""
        assert self._finder is not None
        found = np.empty((grid.width, grid.n_rows), np.int32)
        self._finder.step(grid, given, found)()
        pools = self._pools.take(found + self._axis_starts)
        return np.bincount(pools.ravel(), minlength=len(self.owners))


class DriftMeter:
    def __init__(self, baselines: Sequence[Baseline], model: Model) -> None:
        self.baselines, self._cells = baselines, PooledCells(baselines)
        self._class_shares = model.class_counts / model.class_counts.sum()
        self._by_mean = [at for at, each in enumerate(baselines) if each.by_mean]
        self._rows = np.array([each.rows for each in baselines])
        # Rows that belong together vary as one, so chance moves a column further.
        grouped = [f for f in model.notes.about_rows if isinstance(f, GroupedBy) and f.groups]
        self._rows_a_group = max((each.rows / each.groups for each in grouped), default=1.0)

    @cached_property
    def columns(self) -> Names:
        """Those that `observe` reads."""
        own = (b.cells.columns if isinstance(b.cells, Dot) else [b.name] for b in self.baselines)
        return tuple(dict.fromkeys(chain.from_iterable(own)))

    def observe(self, table: Table) -> Observed:
        cells, sums = self._cells.counted_in(table), np.zeros((len(self.baselines), 2))
        for at, baseline in enumerate(self.baselines):
            if isinstance(baseline.cells, Dot):
                self.cells_of(at, cells)[:] = _rows_by_feature(baseline.cells, table)
            elif baseline.by_mean:
                sums[at] = _standard_sum(baseline, table)
        return Observed(len(table), cells, sums)

    def cells_of(self, at: int, cells: Floats) -> Floats:
        return cells[self._cells.starts[at] : self._cells.starts[at + 1]]

    def stability(self, observed: Observed) -> Stability:
        cells, n_rows = self._cells, max(observed.rows, 1)
        new, fewer_rows = cells.pooled(observed.cells) / n_rows, np.minimum(self._rows, n_rows)
        psi, n_pools = stability_index(cells.expected_beside(new), new, fewer_rows, cells.owners)
        # Between normal distributions of one width, the index is the squared shift.
        total, n_values = observed.sums.T
        psi += np.minimum(np.abs(total) / n_values.clip(min=1), 1e3) ** 2
        n_pools[self._by_mean] += 1
        # By chance, the index is chi-squared times 1/n + 1/m. Its tail is Wilson and Hilferty's.
        freedom = np.maximum(n_pools - 1, 1)
        scale = self._rows_a_group * (1 / self._rows + 1 / n_rows)
        limit = (1 - 2 / (9 * freedom) + _Z_LIMIT * np.sqrt(2 / (9 * freedom))) ** 3
        return Stability(psi, freedom * scale, freedom * scale * limit)

    def impact(self, at: int, observed: Observed) -> float:
        """How far the column's change moves a row's probabilities, on average, from 0 to 1.

        For its own term it is the Wasserstein distance between the probabilities that the term
        gives in training and now. For others it is their importance times the share that moved.
        """
        baseline = self.baselines[at]
        change = self.cells_of(at, observed.cells) / max(observed.rows, 1) - baseline.shares
        moved = np.abs(np.bincount(baseline.pools, change)).sum() / 2
        evidence = _evidence_by_cell(baseline)
        if evidence is None or baseline.term is None:
            return float(min(moved * baseline.importance, 1.0))
        odds = self._class_shares * np.exp(evidence - evidence.max(axis=1, keepdims=True))
        chances = odds / odds.sum(axis=1, keepdims=True).clip(min=1e-300)
        order = chances.argsort(axis=0)
        steps = np.diff(np.take_along_axis(chances, order, axis=0), axis=0)
        own = (np.abs(change[order].cumsum(axis=0)[:-1]) * steps).sum() / 2
        return float(min(own + moved * (baseline.importance - baseline.term.importance), 1.0))


def stability_index(
    old: Floats, new: Floats, rows: Floats, owners: Integers
) -> tuple[Floats, Floats]:
    """sum((new - old) log(new / old)) over each owner's shares, and how many of them are not 0.

    Both sides are given one of `rows` from their mixture, so that an empty bin counts finitely.
    """
    mixture = (old + new) / (2 * rows[owners].clip(min=1))
    terms = (new - old) * np.log((new + mixture + 1e-300) / (old + mixture + 1e-300))
    psi, n_filled = (np.bincount(owners, each, len(rows)) for each in (terms, mixture > 0))
    return psi.astype(np.float64), n_filled.astype(np.float64)


def _rows_by_feature(adder: Dot, table: Table) -> Floats:
    """The rows, shared among the cells as their features are."""
    amounts, cells = evidence_in(adder, table), np.zeros(adder.n_classes + 2)
    cells[:MISSING] = amounts.sum(axis=0)
    if adder.vocabulary is not None:
        tokens = table.tokens(adder.columns[0], adder.tokenizer)
        has_words, has_known = np.diff(tokens.indptr) > 0, amounts.any(axis=1)
        cells[0] += tokens.values[np.repeat(has_known, np.diff(tokens.indptr))].sum() - cells.sum()
        cells[MISSING], cells[UNSEEN] = (~has_words).sum(), (has_words & ~has_known).sum()
    rest = len(table) - cells[MISSING:].sum()
    cells[:MISSING] = cells[:MISSING].clip(min=0) * rest / (cells[:MISSING].sum() or 1.0)
    return cells


def _standard_sum(baseline: Baseline, table: Table) -> tuple[float, int]:
    """The sum of the values in the training rows' standard units, and how many there are."""
    term = baseline.term
    assert term is not None and isinstance(term.density, Curve)
    values = table.floats(baseline.name)
    values = values[term.density.support.holds(values)].clip(-1e150, 1e150)
    gaps = (np.log(values) if term.density.on_log else values) - term.mean
    return float(gaps.sum()) / term.deviation if term.deviation > 1e-100 else 0.0, len(values)


def _evidence_by_cell(baseline: Baseline) -> Floats | None:
    form, cells = baseline.term and baseline.term.form, baseline.cells
    if isinstance(form, Lookup) and form.axes[0] is cells:
        return form.table
    if isinstance(form, Curve | Lookup) and isinstance(cells, Bins):
        return evidence_at(form, np.append(cells.middles, [np.nan, np.inf]))
    return None
