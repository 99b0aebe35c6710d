"""Telling a gain from luck, where only groups of rows are independent."""

import numpy as np

from ladybayes.analysis.evaluation import Evaluation
from ladybayes.arrays import Floats, Integers
from ladybayes.scoring.decision import ABSTAIN

SIGNIFICANT = 2.0  # standard errors

_Z_95 = 1.96


def z_score(result: Evaluation, gains: Floats, rows: Integers) -> float:
    """How many cluster-robust standard errors the mean of these rows' gains lies above zero."""
    totals = _totals_by_group(result, gains, rows)
    return float(totals.sum() / (np.sqrt(totals @ totals) or 1.0))


def beats_prior(result: Evaluation) -> bool:
    """Whether its probabilities beat the classes' plain shares, by the log loss."""
    tested = result.held_out
    shares: Floats = np.bincount(tested.truth)[tested.truth] / len(tested.truth)
    return z_score(result, np.log(tested.p_truth.clip(1e-6) / shares), tested.rows) >= SIGNIFICANT


def rank_sum_z(result: Evaluation, label: int) -> float:
    """Wilcoxon's test that a class's own rows get its higher probabilities."""
    chances, is_own = result.probability_of(label), result.held_out.truth == label
    ordered = np.sort(chances)
    ranks = (ordered.searchsorted(chances) + ordered.searchsorted(chances, "right")) / 2
    return z_score(result, (is_own - is_own.mean()) * (ranks - ranks.mean()), result.held_out.rows)


def accuracy_interval(result: Evaluation) -> tuple[float, float]:
    """Wilson's 95% interval, for as many independent rows as would vary as the groups do."""
    tested = result.held_out.where(result.held_out.predicted != ABSTAIN)
    if not len(tested.rows):
        return 0.0, 1.0
    is_right = tested.predicted == tested.truth
    p = is_right.mean()
    residuals = _totals_by_group(result, is_right - p, tested.rows)
    variance = residuals @ residuals / len(is_right) ** 2
    n = p * (1 - p) / variance if variance else len(residuals)
    middle = (p * n + _Z_95**2 / 2) / (n + _Z_95**2)
    margin = _Z_95 * np.sqrt(n * p * (1 - p) + _Z_95**2 / 4) / (n + _Z_95**2)
    return max(middle - margin, 0.0), min(middle + margin, 1.0)


def _totals_by_group(result: Evaluation, values: Floats, rows: Integers) -> Floats:
    groups = result.validation.groups
    if groups is None or result.validation.method == "test":  # the groups are of another table
        return values
    return np.bincount(np.unique(groups[rows], return_inverse=True)[1], values).astype(float)
