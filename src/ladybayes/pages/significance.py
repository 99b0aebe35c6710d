"""Telling a gain from luck, where only groups of rows are independent."""

import numpy as np

from ladybayes.analysis.evaluation import Evaluation
from ladybayes.arrays import Floats, Integers

SURE = 2.0  # standard errors


def by_group(result: Evaluation, values: Floats, rows: Integers) -> Floats:
    """Add up the values of the tested rows that belong together."""
    groups = result.validation.groups
    if groups is None or result.validation.method == "test":  # the groups are of another table
        return values
    return np.bincount(np.unique(groups[rows], return_inverse=True)[1], values).astype(float)


def z_score(result: Evaluation, gains: Floats, rows: Integers) -> float:
    """How many cluster-robust standard errors the mean of these rows' gains lies above zero."""
    totals = by_group(result, gains, rows)
    return float(totals.sum() / (np.sqrt(totals @ totals) or 1.0))


def beats_shares(result: Evaluation) -> bool:
    """Whether its probabilities beat the classes' plain shares, by the log loss."""
    tested = result.held_out
    shares: Floats = np.bincount(tested.truth)[tested.truth] / len(tested.truth)
    return z_score(result, np.log(tested.p_truth.clip(1e-6) / shares), tested.rows) >= SURE
