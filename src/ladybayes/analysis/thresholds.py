"""Picking the threshold that costs least."""

import numpy as np

from ladybayes.analysis.metrics import Trial
from ladybayes.arrays import Floats
from ladybayes.scoring.decision import Decision


def cheapest_threshold(trial: Trial, positive: int, costs: Floats) -> float:
    """The threshold for the positive class at which these predictions would have cost least."""
    chance = trial.probabilities[:, positive]
    otherwise = Decision(positive, threshold=np.inf).pick(trial.probabilities)
    saving = trial.weights * (costs[trial.truth, otherwise] - costs[trial.truth, positive])
    levels, places = np.unique(chance, return_inverse=True)
    # The saving from calling positive every row at or above each level, and then no row.
    savings = np.append(np.cumsum(np.bincount(places, saving)[::-1])[::-1], 0.0)
    thresholds = np.concatenate([[0.0], (levels[:-1] + levels[1:]) / 2, [1.0]])
    if levels[-1] == 1:  # no threshold excludes a certain row
        savings[-1] = -np.inf
    best = np.flatnonzero(savings >= savings.max() - 1e-9 * np.abs(saving).max())
    return float(thresholds[best[len(best) // 2]])
