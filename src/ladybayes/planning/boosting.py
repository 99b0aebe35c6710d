"""Cyclic gradient boosting of tables, with a kernel smoother in the place of a tree."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ladybayes.arrays import Codes, Floats, Integers
from ladybayes.intrinsics import LANES
from ladybayes.planning.boosting_step import take_step
from ladybayes.planning.cut_columns import CutColumn
from ladybayes.planning.monotone import monotone_change

MOST_CELLS = 1 << 16
"""Of a table, so that a row's cell fits in 16 bits."""

_LEAST_PROBABILITY = 1e-9
_NARROWEST = 0.07  # of the first bandwidth


class Schedule(NamedTuple):
    """How a table learns. The bandwidth narrows with each step, so stopping early is smoothing."""

    rate: float  # the share of the Newton step that is taken
    momentum: float  # the share of the last step that is taken again
    ridge: float
    noise_shrinkage: float  # a step that gains this many times what noise would is halved
    bandwidth: float  # of the first step, as a share of an axis's bins
    narrowing: float


class BoostedTable:
    """What is to be learned: a table over one to three columns."""

    def __init__(
        self, columns: Sequence[CutColumn], schedule: Schedule, base: Floats | float = 0.0
    ) -> None:
        """Where a column has a direction, the table plus the log odds in `base` follows it."""
        self.columns, self.schedule, self.base = tuple(columns), schedule, base
        self.shape = tuple([column.axis.n_cells for column in columns])
        cells = columns[0].cells
        for column in columns[1:]:
            cells = cells * column.axis.n_cells + column.cells
        self.cells = cells.astype(np.uint16)
        self.sides = np.array(
            [(c.axis.n_cells, c.smoothed.start, len(c.smoothed)) for c in columns]
        )
        self.bandwidths = np.array(
            [c.n_values * min(schedule.bandwidth, c.widest) for c in columns]
        )
        self.is_monotone = any(column.direction for column in columns)


@dataclass
class _Progress:
    """What a table has learned so far, flat, with the classes last."""

    table: BoostedTable
    factors: Floats  # the exponentials of its values
    last_step: Floats
    narrowed: float = 1.0  # the share of its first bandwidths that it has now


class Booster:
    """Adds tables to some scores, and trains them on the rows that have weight."""

    def __init__(self, scores: Floats, codes: Codes, weights: Floats) -> None:
        self.codes, self.weights, self.n_classes = codes, weights, scores.shape[1]
        odds = np.array(scores.T, order="C")  # NumPy is slow along a short last axis
        odds = np.exp(odds - odds.max(axis=0)) + _LEAST_PROBABILITY
        odds /= odds.sum(axis=0)
        if self.n_classes == 2:  # the second's probability says it all
            self._probabilities = odds[1].reshape(-1, 1)
        else:  # impossible classes fill the last vector
            self._probabilities = np.zeros((len(codes), -(-self.n_classes // LANES) * LANES))
            self._probabilities[:, : self.n_classes] = odds.T
        self._progress: list[_Progress] = []
        self._work = np.empty((2, 0))

    @property
    def tables(self) -> list[BoostedTable]:
        return [each.table for each in self._progress]

    def add(self, tables: Sequence[BoostedTable]) -> None:
        for table in tables:
            size = math.prod(table.shape) * self._probabilities.shape[1]
            progress = _Progress(table, np.ones(size), np.zeros(size))
            self._progress.append(progress)
            if 2 * size > self._work.shape[1]:
                self._work = np.empty((2, 2 * size))
            if table.is_monotone:
                self._hold_monotone(progress)

    def sweep(self) -> None:
        """Take one step on each table in turn."""
        rows = self.codes, self.weights, self._probabilities
        for each in self._progress:
            table = each.table
            rate, momentum, ridge, noise_shrinkage, _, narrowing = table.schedule
            settings = rate, momentum, ridge, noise_shrinkage, each.narrowed
            take_step(
                table.cells,
                table.sides,
                table.bandwidths,
                *rows,
                *settings,
                each.factors,
                each.last_step,
                self._work,
            )
            each.narrowed = max(each.narrowed * narrowing, _NARROWEST)
            if table.is_monotone:
                self._hold_monotone(each)

    def values(self) -> list[Floats]:
        """Each table as (cells..., classes), with a mean of zero over the classes."""
        found = []
        for each in self._progress:
            logs = np.log(each.factors).reshape(*each.table.shape, -1)[..., : self.n_classes]
            is_binary = self.n_classes == 2
            found.append(logs * [-0.5, 0.5] if is_binary else logs - logs.mean(-1, keepdims=True))
        return found

    def losses(self, rows: Integers) -> Floats:
        """The log loss of each of these rows."""
        codes = self.codes[rows]
        if self.n_classes == 2:
            own = np.abs(self._probabilities[rows, 0] + (codes - 1))
        else:
            own = self._probabilities[rows, codes]
        losses: Floats = -np.log(own + _LEAST_PROBABILITY)
        return losses

    def residuals(self) -> Floats:
        """Each row's class, as a one-hot vector, less its probabilities."""
        residuals: Floats = -self._probabilities
        if self.n_classes == 2:
            residuals[:, 0] += self.codes
        else:
            residuals[np.arange(len(residuals)), self.codes] += 1.0
        return residuals

    def _hold_monotone(self, progress: _Progress) -> None:
        table, chances = progress.table, self._probabilities[:, 0]
        log_odds = np.log(progress.factors).reshape(table.shape) + table.base
        change = np.exp(monotone_change(log_odds, table.columns).clip(-30, 30)).ravel()
        progress.factors *= change
        raised = chances * change[table.cells]
        chances[:] = raised / (raised + (1 - chances))
