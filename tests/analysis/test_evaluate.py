import json

import numpy as np
import pytest
from pytest import approx
from sklearn import metrics

import ladybayes as lb
from ladybayes.analysis.splits import Splitting
from ladybayes.families import Gaussian


def table(n_classes, rows=400):
    random = np.random.default_rng(0)
    y = random.choice(n_classes, rows, p=np.arange(1, n_classes + 1) / sum(range(n_classes + 1)))
    return random.poisson(2 + y[:, None], (rows, 2)), y  # whole numbers make ties


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("weighted", [False, True])
def test_scores_are_scikit_learns(n_classes, weighted):
    X, y = table(n_classes)
    weights = np.random.default_rng(1).uniform(0.5, 2, len(y)) if weighted else np.ones(len(y))
    result = lb.evaluate(lb.GaussianNB(), X, y, folds=3, seed=5, sample_weight=weights)
    confusion = 0
    for fold, (train, test) in enumerate(Splitting(folds=3, seed=5).random(y)):
        p = lb.GaussianNB().fit(X[train], y[train], weights[train]).predict_proba(X[test])
        truth, guess, w = y[test], p.argmax(axis=1), {"sample_weight": weights[test]}
        ranked = p[:, 1] if n_classes == 2 else p
        commonest = np.bincount(y[train], weights[train]).argmax()
        expected = {
            "accuracy": metrics.accuracy_score(truth, guess, **w),
            "error_rate": metrics.zero_one_loss(truth, guess, **w),
            "log_loss": metrics.log_loss(truth, p, **w),
            "brier": metrics.brier_score_loss(truth, ranked, **w),
            "auc": metrics.roc_auc_score(truth, ranked, multi_class="ovr", **w),
            "likeliest_accuracy": metrics.accuracy_score(truth, guess, **w),
            "baseline": np.average(truth == commonest, weights=weights[test]),
        }
        assert {name: getattr(result, name).values[fold] for name in expected} == approx(expected)
        for name, score in ("precision", metrics.precision_score), ("recall", metrics.recall_score):
            by_class = [each.values[fold] for each in getattr(result, name).values()]
            wanted = score(truth, guess, average=None, zero_division=np.nan, **w)
            assert by_class == approx(wanted, nan_ok=True)
        confusion += metrics.confusion_matrix(truth, guess, **w)
    assert result.confusion == approx(confusion)
    assert sorted(result.held_out.rows) == list(range(len(y)))


@pytest.mark.parametrize("folds", [None, 4])
def test_stratified_splits_keep_the_shares(folds):
    y = np.repeat([0, 1, 2], [80, 16, 4])
    for train, test in Splitting(repeats=5, folds=folds, stratify=True).random(y):
        assert np.bincount(y[test]).tolist() == [20, 4, 1]
        assert sorted([*train, *test]) == list(range(100))


def test_the_seed_sets_the_splits():
    X, y = table(2)
    runs = [lb.evaluate(lb.GaussianNB(), X, y, repeats=5, seed=s).to_dict() for s in (1, 1, 2)]
    assert runs[0] == runs[1] != runs[2]


@pytest.mark.parametrize("family", ["auto", "histogram", "kde", "categorical"])
def test_nothing_learned_sees_the_test_rows(family):
    X, y = table(2)
    X = np.where(np.arange(len(y))[:, None] < 300, X, X + np.array([0, 1000]))
    model = lb.NaiveBayes(family)
    held_out = lb.evaluate(model, X, y, shuffle=False).held_out
    assert not hasattr(model, "classes_")
    assert (held_out.probabilities == model.fit(X[:300], y[:300]).predict_proba(X[300:])).all()


def test_a_class_that_training_lacks_and_rows_with_no_label():
    X, y = [[1], [2], [3], [8], [9], [7], [5], [4]], ["a", "a", None, "b", "b", "b", "a", "c"]
    result = lb.evaluate(lb.NaiveBayes(), X, y, shuffle=False)
    assert (result.unlabelled, result.recall["c"].mean) == (1, 0)
    assert (
        json.loads(json.dumps(result.to_dict(), allow_nan=False))["precision"]["c"]["mean"] is None
    )


@pytest.mark.parametrize(
    "options",
    [
        {"repeats": 0},
        {"train_fraction": 75},
        {"folds": 3, "train_fraction": 0.5},
        {"folds": 1},
        {"folds": 999},
        {"seed": -1},
    ],
)
def test_bad_options(options):
    with pytest.raises(lb.SettingError):
        lb.evaluate(lb.GaussianNB(), *table(2), **options)


def test_results_stay_text_in_a_notebook_and_a_terminal():
    X, y = {"<i>\x1b[2J": [1, 2, 8, 9] * 5}, ["<b>", "<b>", "z", "z"] * 5
    model = lb.NaiveBayes().fit(X, y)
    pages = [
        lb.evaluate(model, X, y)._repr_html_(),
        model.explain(X)._repr_html_(),
        model._repr_mimebundle_()["text/html"],
    ]
    assert all("&lt;b&gt;" in page and "<b>" not in page and "<i>" not in page for page in pages)
    assert "<i>\\x1b[2J" in str(model.explain(X))


def test_splits_fitted_side_by_side_equal_single_fits():
    X, y = table(3)
    X = np.hstack([X + 1.0, X]).astype(float)
    X[::7, 0] = np.nan
    families = ["gamma", Gaussian(bins=4), "poisson", "exponential"]
    model = lb.NaiveBayes(families, weights={1: 0.5}, priors=[0.2, 0.2, 0.6])
    result = lb.evaluate(model, X, y, folds=7, repeats=2, groups=False)
    for loss, (train, test) in zip(
        result.log_loss.values, Splitting(2, folds=7).random(y), strict=True
    ):
        probabilities = model.fit(X[train], y[train]).predict_proba(X[test])
        assert loss == approx(metrics.log_loss(y[test], probabilities), rel=1e-9)


@pytest.mark.parametrize("row", [3, 250])
def test_an_error_names_the_row_of_the_whole_table(row):
    X, y = table(2)
    X[row, 1] = -5
    with pytest.raises(lb.DataError, match=f"'x1' holds -5 at row {row + 1},"):
        lb.evaluate(lb.NaiveBayes("exponential", weights=None), X, y, folds=4, shuffle=False)


def test_splits_side_by_side_each_smooth_by_their_own_variances():
    X, y = table(3)
    X, model = X * [1.0, 5.0], lb.GaussianNB(var_smoothing=0.1)
    result = lb.evaluate(model, X, y, repeats=20)
    for loss, (train, test) in zip(result.log_loss.values, Splitting(20).random(y), strict=True):
        probabilities = model.fit(X[train], y[train]).predict_proba(X[test])
        assert loss == approx(metrics.log_loss(y[test], probabilities), rel=1e-9)


def test_a_column_that_restates_the_label_is_named():
    X, y = table(2)
    result = lb.evaluate(lb.NaiveBayes(), {"x": X[:, 0], "outcome": np.where(y, "in", "out")}, y)
    assert "“outcome” alone gives the label away" in str(result)
    assert "“outcome” alone" in result.to_dict()["notes"][0]


def test_the_result_keeps_its_language():
    result = lb.evaluate(lb.GaussianNB(), *table(2), lang="zh")
    assert "准确率" in str(result)
    assert result.to_dict() == lb.evaluate(lb.GaussianNB(), *table(2)).to_dict()
