"""Choosing how far a column's categories are shrunk toward no evidence."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ladybayes.families.smoothed import AutomaticFamily, ShrunkCategorical, are_rare, lift
from ladybayes.model.findings import Categories, CommonestOnly, Finding
from ladybayes.model.plan import Part
from ladybayes.planning.binned_column import BinnedColumn
from ladybayes.planning.constants import TUNING
from ladybayes.planning.folds import Folds
from ladybayes.planning.held_out import HeldOut, ValidationRows, cross_fit
from ladybayes.planning.sample import Sample
from ladybayes.scoring.axes import Levels


@dataclass(frozen=True)
class Choice:
    family: AutomaticFamily
    held_out: HeldOut
    cost: float  # the held-out loss, with its charges
    findings: tuple[Finding, ...]


def as_categories(
    columns: Sequence[BinnedColumn], sample: Sample, folds: Folds, validation: ValidationRows
) -> list[Choice]:
    """For columns that have equally many values."""
    n_values = columns[0].n_values
    if n_values * validation.n_classes * len(folds) > TUNING.most_counts:
        return [_fold_by_fold(column, sample, folds, validation) for column in columns]
    are_many = n_values > TUNING.many_categories
    cells = np.array([column.cells for column in columns])
    counts = folds.count(cells, n_values + 2)
    shrinkages = TUNING.shrinkages if are_many else TUNING.shrinkages[:1]
    candidates = [lift(counts.training, counts.class_counts, each) for each in shrinkages]
    losses, errors = np.stack([counts.score(lifts) for lifts in candidates], axis=1)
    costs = (losses + TUNING.standard_errors * errors).round(6)
    places = range(len(columns))
    best = costs.argmin(axis=0)
    lifts, loss, drops_rare = candidates[0], losses[best, places], np.zeros(len(columns), bool)
    if are_many:
        lifts = np.choose(best[:, None, None], candidates)
    if are_many or sample.labels.counts.sum() >= TUNING.small_table:
        # The rare ones may be people's names. They give no evidence, and so are in no export,
        # unless they are much of a column that clearly predicts the class.
        common = np.where(are_rare(counts.training, TUNING.fewest_named)[..., None], 1.0, lifts)
        common_loss, _ = counts.score(common)
        drops_rare = common_loss < loss + TUNING.chance_gain
        for at in np.flatnonzero(~drops_rare).tolist():
            drops_rare[at] = _rare_share(columns[at]) < TUNING.least_rare_share
        lifts[:, drops_rare], loss[drops_rare] = common[:, drops_rare], common_loss[drops_rare]
    held_out = validation.held_out(folds, cells, lifts, counts.strength(loss).tolist())
    return [
        Choice(
            ShrunkCategorical(shrinkages[best[at]], fewest=TUNING.fewest_named * drops),
            held_out[at],
            float(costs[best[at], at]),
            (Categories(n_values, sample.is_partial, bool(best[at])),),
        )
        for at, drops in enumerate(drops_rare.tolist())
    ]


def _rare_share(column: BinnedColumn) -> float:
    """The share of the rows that are in rare categories."""
    rows = column.counts()
    return float(rows[rows <= TUNING.fewest_named].sum() / len(column.cells))


def _fold_by_fold(
    column: BinnedColumn, sample: Sample, folds: Folds, validation: ValidationRows
) -> Choice:
    """Where the folds' tables would not fit in memory side by side."""
    family, most = ShrunkCategorical(), TUNING.most_counts // validation.n_classes
    found: list[Finding] = [Categories(column.n_values, sample.is_partial)]
    if column.n_values > most:
        levels, _ = sample.binned.cut(column.name, most)
        assert isinstance(levels, Levels)
        family = ShrunkCategorical(only=levels.names)
        found.append(CommonestOnly(most))
    (held_out,) = cross_fit([Part(family, (column.name,))], sample, folds, validation)
    return Choice(family, held_out, np.inf, tuple(found))
