"""Average precision, KS, lift and gain, and what is printed of them."""

import numpy as np
import pytest
from pytest import approx
from scipy.stats import ks_2samp
from sklearn import metrics

import ladybayes as lb
from ladybayes.analysis.ranking import RocPoints
from ladybayes.display.decision import decision_sentences
from ladybayes.display.wording import paragraph


def rare(share=0.03, rows=3000):
    random = np.random.default_rng(0)
    is_fraud = random.random(rows) < share
    return random.normal(2.0 * is_fraud[:, None], 1, (rows, 1)), np.where(is_fraud, "fraud", "ok")


@pytest.mark.parametrize("n_classes", [2, 3])
def test_each_fold_agrees_with_scikit_learn_and_scipy(n_classes):
    random = np.random.default_rng(0)
    y, weights = random.integers(n_classes, size=403), random.uniform(0.5, 2, 403)
    X = random.poisson(2 + y[:, None], (403, 1))  # whole numbers make ties
    result = lb.evaluate(lb.GaussianNB(), X, y, folds=4, sample_weight=weights)
    plain = lb.evaluate(lb.GaussianNB(), X, y, folds=4)
    scored = [1] if n_classes == 2 else range(3)
    for fold, (train, test) in enumerate(result.splits):
        p = lb.GaussianNB().fit(X[train], y[train], weights[train]).predict_proba(X[test])
        precisions = [
            metrics.average_precision_score(y[test] == c, p[:, c], sample_weight=weights[test])
            for c in scored
        ]
        assert result.average_precision.values[fold] == approx(np.mean(precisions))
        p = lb.GaussianNB().fit(X[train], y[train]).predict_proba(X[test])
        gaps = [ks_2samp(p[y[test] == c, c], p[y[test] != c, c]).statistic for c in scored]
        assert plain.ks.values[fold] == approx(np.mean(gaps))


def test_gain_and_lift_by_tenths_share_a_tie_evenly():
    falling = np.array([np.linspace(1, 0, 20), np.full(20, 0.5), np.full(20, 0.5)])
    is_own = np.zeros((3, 20), bool)
    is_own[[0, 2], :] = np.isin(np.arange(20), [0, 1, 2, 19])
    scores = RocPoints.of(falling, is_own, np.ones((3, 20))).scores()
    assert scores["gain"][0] == approx([0.5, *[0.75] * 8, 1])
    assert scores["lift"][0, :2] == approx([5, 3.75])
    assert np.isnan(scores["lift"][1]).all()
    assert scores["lift"][2] == approx(np.ones(10))


def test_a_rare_class_leads_the_verdict_wherever_it_sorts():
    result = lb.evaluate(lb.NaiveBayes(), *rare())
    truth, chance = result.held_out.truth == 0, result.probability_of(0)
    assert result.average_precision.mean == approx(metrics.average_precision_score(truth, chance))
    assert result.to_dict()["positive"] == "fraud"
    text = str(result)
    assert text.index("Average precision is") < text.index("lift") < text.index("  accuracy")
    common = str(lb.evaluate(lb.NaiveBayes(), *rare(share=0.4)))
    assert common.index("  accuracy") < common.index("average precision")


def test_a_named_class_is_the_one_looked_for():
    result = lb.evaluate(lb.NaiveBayes(positive="ok"), *rare())
    assert (result.to_dict()["positive"], result.has_rare_class) == ("ok", False)


def test_an_abstention_is_a_row_not_found():
    X, y = rare(share=0.3)
    result = lb.evaluate(lb.NaiveBayes(min_confidence=0.9), X, y, shuffle=False)
    said = lb.NaiveBayes(min_confidence=0.9).fit(X[:2250], y[:2250]).predict(X[2250:])
    assert result.recall["fraud"].mean == approx(np.mean(said[y[2250:] == "fraud"] == "fraud"))
    assert paragraph(decision_sentences(result.decision, result.class_names)) in str(result)
    assert "(abstained)" in str(result)


def test_costs_are_stated_with_what_they_do_to_accuracy():
    X, y = rare(share=0.3)
    result = lb.evaluate(lb.NaiveBayes(costs={("fraud", "ok"): 9}), X, y)
    plain = lb.evaluate(lb.NaiveBayes(), X, y).accuracy.mean
    assert result.accuracy.mean < result.likeliest_accuracy.mean == plain
    assert paragraph(decision_sentences(result.decision, result.class_names)) in str(result)
    assert f"right {plain:.1%} of the time" in str(result)
    assert result.to_dict()["decision"]["costs"] == [[0, 9], [1, 0]]


def test_only_the_largest_of_very_many_classes_keep_their_probabilities():
    y = np.repeat(np.arange(1100), 4)
    X = np.random.default_rng(0).normal(y, 0.1)[:, None]
    result = lb.evaluate(lb.GaussianNB(), X, y, stratify=True)
    assert result.held_out.probabilities.shape == (1100, 256)
    assert result.auc.mean > 0.95
    assert result.confusion.trace() == approx(1100 * result.accuracy.mean)
    assert result.to_dict()["confusion"] is None
