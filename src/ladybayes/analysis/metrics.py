"""Scores of predictions, for many splits at once."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ladybayes.analysis.predictions import Predictions
from ladybayes.analysis.ranking import RankedClasses, RocPoints
from ladybayes.arrays import Array, Floats, Integers
from ladybayes.scoring.decision import ABSTAIN


@dataclass(frozen=True, eq=False)
class Score:
    """A score's value in each split. One where it is undefined holds NaN, and is left out."""

    values: Floats = field(repr=False)

    @property
    def mean(self) -> float:
        return float(self._defined.mean()) if len(self._defined) else np.nan

    @property
    def std(self) -> float:
        """The deviation between splits, over n - 1. It is 0 for one split."""
        return float(self._defined.std(ddof=1)) if len(self._defined) > 1 else 0 * self.mean

    @property
    def _defined(self) -> Floats:
        return self.values[~np.isnan(self.values)]

    def __repr__(self) -> str:
        return f"Score(mean={self.mean:.4f}, std={self.std:.4f})"


class Confusion(NamedTuple):
    """The cells of a confusion matrix that hold rows. A cell may be listed more than once."""

    truth: Integers
    predicted: Integers  # or ABSTAIN
    rows: Floats

    @classmethod
    def of(cls, tested: Predictions, n_classes: int) -> "Confusion":
        cells = tested.truth * np.int64(n_classes + 1) + (tested.predicted - ABSTAIN)
        if n_classes**2 <= len(cells):  # counting is quicker than sorting, where there is room
            distinct = np.arange(cells.max() + 1)
        else:
            distinct, cells = np.unique(cells, return_inverse=True)
        truth, predicted = np.divmod(distinct, n_classes + 1)
        return cls(truth, predicted + ABSTAIN, np.bincount(cells, tested.weights).astype(float))

    def among(self, places: Integers, n_classes: int) -> Floats:
        """The matrix of some classes, as [true, predicted]."""
        slots = np.full(n_classes + 1, len(places))  # other classes and abstentions share the last
        slots[places] = np.arange(len(places))
        matrix = np.zeros((len(places) + 1,) * 2)
        np.add.at(matrix, (slots[self.truth], slots[self.predicted]), self.rows)
        return matrix[:-1, :-1]


def scores_by_split(
    tested: Predictions,
    sizes: Sequence[int],
    n_classes: int,
    ranked: RankedClasses,
    costs: Floats | None,
) -> dict[str, Floats]:
    """`tested` holds splits of these sizes end to end. Each result's first axis is the split."""
    truth, weights, starts = tested.truth, tested.weights, np.cumsum(sizes) - sizes
    answered, predicted = weights * (tested.predicted != ABSTAIN), np.maximum(tested.predicted, 0)
    right, first_cells = predicted == truth, np.repeat(n_classes * np.arange(len(sizes)), sizes)

    def mean(values: Array, over: Floats = weights) -> Floats:
        return _ratio(np.add.reduceat(values * over, starts), np.add.reduceat(over, starts))

    def by_class(codes: Array, over: Floats) -> Array:
        return np.bincount(first_cells + codes, over, len(sizes) * n_classes).reshape(-1, n_classes)

    hits = by_class(truth, answered * right)
    scores = {
        "accuracy": mean(right, answered),
        "error_rate": mean(~right, answered),
        "baseline": mean(tested.commonest == truth, answered),
        "likeliest_accuracy": mean(tested.likeliest == truth),
        "abstained": mean(answered == 0),
        "log_loss": mean(tested.log_losses),
        "brier": mean(tested.squared_error) / (2 if n_classes == 2 else 1),
        "precision": _ratio(hits, by_class(predicted, answered)),
        "recall": _ratio(hits, by_class(truth, weights)),
    }
    if costs is not None:
        # A class that the model never saw is like any mistake that the costs do not list.
        costs = np.pad(costs, (0, n_classes - len(costs)), constant_values=1.0)
        scores["cost"] = mean(costs[truth, predicted], answered)
    return scores | _ranking_scores(tested, starts, np.array(sizes), ranked)


def _ranking_scores(
    tested: Predictions, starts: Integers, sizes: Integers, ranked: RankedClasses
) -> dict[str, Floats]:
    """Of the class in focus, or else the mean of each against the rest, as AUC always is."""
    # A short split is filled out with weightless copies of its last row.
    steps = np.arange(sizes.max())
    rows = starts[:, None] + np.minimum(steps, sizes[:, None] - 1)
    truth, weights = tested.truth.take(rows), tested.weights.take(rows) * (steps < sizes[:, None])

    def of_class(place: int) -> dict[str, Floats]:
        probabilities = tested.probabilities[:, ranked.column_of(place)].take(rows)
        return RocPoints.of(probabilities, truth == place, weights).scores()

    if len(ranked.places) == 2 and ranked.focus is not None:
        return of_class(ranked.focus)
    each = list(map(of_class, ranked.places))
    stacked = {name: np.array([own[name] for own in each]) for name in each[0]}
    means = {
        name: _ratio(np.nansum(values, axis=0), (~np.isnan(values)).sum(axis=0))
        for name, values in stacked.items()
    }
    if ranked.focus is None:
        return means
    return each[ranked.column_of(ranked.focus)] | {"auc": means["auc"]}


def _ratio(part: Array, whole: Array) -> Floats:
    ratio = np.full(whole.shape, np.nan)
    np.divide(part, whole, out=ratio, where=whole > 0)
    return ratio
