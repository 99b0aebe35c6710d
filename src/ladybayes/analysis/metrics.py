"""Scores of predictions, for many splits at once."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ladybayes.arrays import Array, Codes, Floats, Integers
from ladybayes.scoring.decision import ABSTAIN

_LEAST_PROBABILITY = float(np.finfo(np.float64).eps)


@dataclass(frozen=True, eq=False)
class Spread:
    """A score over splits. One where it is undefined holds NaN, and is left out."""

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
        return f"Spread(mean={self.mean:.4f}, std={self.std:.4f})"


class Trial(NamedTuple):
    """What a model made of its test rows. Classes are given by their places."""

    rows: Integers  # positions in the whole table
    truth: Codes
    weights: Floats
    probabilities: Floats
    predicted: Integers  # or ABSTAIN
    commonest: Integers  # in training, repeated for each row


def score(trials: Sequence[Trial], costs: Floats | None) -> tuple[dict[str, Floats], Array]:
    """Each score by trial, and the confusion matrix of all the trials together."""
    _, truth, weights, probabilities, predicted, commonest = map(_padded, zip(*trials, strict=True))
    n_classes = probabilities.shape[-1]
    answered = weights * (predicted != ABSTAIN)
    predicted = np.maximum(predicted, 0)
    right = predicted == truth

    def mean(values: Array, over: Floats = weights) -> Floats:
        return _ratio((values * over).sum(axis=1), over.sum(axis=1))

    def by_class(codes: Array, over: Floats) -> Array:
        cells = codes + n_classes * np.arange(len(trials))[:, None]
        return np.bincount(cells.ravel(), over.ravel(), len(trials) * n_classes).reshape(
            -1, n_classes
        )

    of_truth = np.take_along_axis(probabilities, truth[..., None], axis=2)[..., 0]
    squared_error = np.einsum("trc,trc->tr", probabilities, probabilities) - 2 * of_truth + 1
    ranked = [1] if n_classes == 2 else range(n_classes)
    areas = np.array([_area(probabilities[..., c], truth == c, weights) for c in ranked])
    hits = by_class(truth, answered * right)
    scores = {
        "accuracy": mean(right, answered),
        "error_rate": mean(~right, answered),
        "baseline": mean(commonest == truth, answered),
        "abstained": mean(answered == 0),
        "log_loss": mean(-np.log(np.maximum(of_truth, _LEAST_PROBABILITY))),
        "brier": mean(squared_error) / (2 if n_classes == 2 else 1),
        "auc": _ratio(np.nansum(areas, axis=0), (~np.isnan(areas)).sum(axis=0)),
        "precision": _ratio(hits, by_class(predicted, answered)),
        "recall": _ratio(hits, by_class(truth, answered)),
    }
    if costs is not None:
        scores["cost"] = mean(costs[truth, predicted], answered)
    pairs = truth.astype(np.int64) * n_classes + predicted
    confusion = np.bincount(pairs.ravel(), answered.ravel(), n_classes**2)
    return scores, confusion.reshape(n_classes, n_classes)


def _padded(arrays: Sequence[Array]) -> Array:
    """Stack trials' arrays. Rows that fill out a short trial have weight 0."""
    longest = max(map(len, arrays))
    stack = np.zeros((len(arrays), longest, *arrays[0].shape[1:]), arrays[0].dtype)
    for place, array in enumerate(arrays):
        stack[place, : len(array)] = array
    return stack


def _ratio(part: Array, whole: Array) -> Floats:
    ratio = np.full(whole.shape, np.nan)
    np.divide(part, whole, out=ratio, where=whole > 0)
    return ratio


def _area(scores: Floats, is_positive: Array, weights: Floats) -> Floats:
    """The chance that a positive row outscores a negative one, a tie counting half."""
    order = np.argsort(scores, axis=1) + scores.shape[1] * np.arange(len(scores))[:, None]
    scores, positive = scores.take(order), (weights * is_positive).take(order)
    negative = weights.take(order) - positive
    up_to = np.cumsum(negative, axis=1)
    starts_tie = np.diff(scores, axis=1, prepend=-1.0) > 0
    ends_tie = np.diff(scores, axis=1, append=2.0) > 0
    below = np.maximum.accumulate(np.where(starts_tie, up_to - negative, 0), axis=1)
    not_above = np.minimum.accumulate(np.where(ends_tie, up_to, np.inf)[:, ::-1], axis=1)[:, ::-1]
    wins = (positive * (below + not_above)).sum(axis=1) / 2
    return _ratio(wins, positive.sum(axis=1) * up_to[:, -1])
