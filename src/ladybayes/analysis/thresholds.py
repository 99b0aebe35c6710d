"""Picking the threshold that costs least."""

from dataclasses import dataclass, replace

import numpy as np

from ladybayes.analysis.classifiers import Classifier, OwnClassifier, TestedSplits
from ladybayes.analysis.labelled_rows import LabelledRows
from ladybayes.analysis.predictions import Predictions
from ladybayes.analysis.splits import Splitting
from ladybayes.analysis.validation import Validation
from ladybayes.arrays import Floats, Integers
from ladybayes.scoring.decision import Decision

_FOLDS = 5


@dataclass(frozen=True)
class ThresholdPicker(Classifier):
    """A classifier that picks its threshold from its training rows' out-of-fold probabilities."""

    inner: OwnClassifier
    folds: Validation

    @classmethod
    def around(cls, inner: OwnClassifier, outer: Validation) -> "ThresholdPicker":
        splitting = Splitting(folds=_FOLDS, stratify=True, seed=outer.splitting.seed)
        folds = Validation("random", splitting, outer.groups)
        return cls(inner.rows, inner.ranked, inner.decision, inner, folds)

    def test(self, train: Integers, other: LabelledRows, test: Integers) -> TestedSplits:
        return replace(self.inner, decision=self.decision_from(train)).test(train, other, test)

    def decision_from(self, rows: Integers) -> Decision:
        positive, costs = self.decision.positive, self.decision.costs
        assert costs is not None
        never_positive = replace(self.inner, decision=Decision(positive, threshold=np.inf))
        splits = self.folds.splits(rows, self.rows.labels.codes)
        tested = Predictions.joined(each.predictions for each in never_positive.test_splits(splits))
        chance = tested.probabilities[:, self.ranked.column_of(positive)]
        return replace(self.decision, threshold=_cheapest(tested, chance, positive, costs))


def _cheapest(tested: Predictions, chance: Floats, positive: int, costs: Floats) -> float:
    """The threshold on `chance`, the positive class's probability, that would have cost least.

    `tested` predicts for each row the likeliest class other than the positive one.
    """
    truth = tested.truth
    saving = tested.weights * (costs[truth, tested.predicted] - costs[truth, positive])
    levels, places = np.unique(chance, return_inverse=True)
    # The saving from calling positive every row at or above each level, and then no row.
    savings = np.append(np.cumsum(np.bincount(places, saving)[::-1])[::-1], 0.0)
    thresholds = np.concatenate([[0.0], (levels[:-1] + levels[1:]) / 2, [1.0]])
    if levels[-1] == 1:  # no threshold excludes a certain row
        savings[-1] = -np.inf
    best = np.flatnonzero(savings >= savings.max() - 1e-9 * np.abs(saving).max())
    return float(thresholds[best[len(best) // 2]])
