"""The five classes against scikit-learn's own, and all six against its conventions."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn import naive_bayes
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_digits
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import ladybayes as lb
from ladybayes.analysis.summary import treatments

NAMES = ["GaussianNB", "MultinomialNB", "ComplementNB", "BernoulliNB", "CategoricalNB"]
PRIORS = [0.5, 0.3, 0.2]
VARIANTS = [
    *((name, {}) for name in NAMES),
    ("GaussianNB", {"var_smoothing": 0}),
    ("GaussianNB", {"var_smoothing": 0.1, "priors": PRIORS}),
    *((name, {"alpha": 0.3, "fit_prior": False}) for name in NAMES[1:]),
    *((name, {"class_prior": [5, 3, 2]}) for name in ("MultinomialNB", "CategoricalNB")),
    ("MultinomialNB", {"alpha": np.arange(1, 7) / 3}),
    ("ComplementNB", {"norm": True}),
    ("BernoulliNB", {"binarize": 2.0, "class_prior": PRIORS}),
    ("CategoricalNB", {"min_categories": 30}),
    ("CategoricalNB", {"min_categories": [30, 2, 25, 2, 2, 2]}),
]


def counts(rows=300):
    random = np.random.default_rng(0)
    y = random.integers(3, size=rows)
    X = random.poisson(1 + y[:, None] * np.arange(6) / 4)
    X[:, 0] *= 2  # so that some category numbers are skipped
    return X, np.array(["x", "y", "z"])[y], random.uniform(0.1, 2, rows)


def assert_same(ours, theirs, X):
    for method in "predict_proba", "predict_log_proba":
        assert_allclose(getattr(ours, method)(X), getattr(theirs, method)(X), atol=1e-9, rtol=0)
    assert_allclose(ours.predict_joint_log_proba(X), theirs.predict_joint_log_proba(X), rtol=1e-12)
    assert (ours.predict(X) == theirs.predict(X)).all()
    assert ours.classes_.dtype == theirs.classes_.dtype
    for name, value in vars(theirs).items():
        if name.endswith("_") and name != "classes_":
            mine = getattr(ours, name)
            for one, other in (
                zip(mine, value, strict=True) if type(value) is list else [(mine, value)]
            ):
                assert_allclose(one, other, rtol=1e-10, err_msg=name)


@pytest.mark.parametrize(("name", "options"), VARIANTS)
@pytest.mark.parametrize("weighted", [False, True])
def test_parity(name, options, weighted):
    X, y, weights = counts()
    weights = weights if weighted else None
    ours, theirs = (getattr(home, name)(**options) for home in (lb, naive_bayes))
    assert_same(ours.fit(X, y, weights), theirs.fit(X, y, weights), X)


@pytest.mark.parametrize("name", NAMES[1:4])
@pytest.mark.parametrize("dtype", [np.int64, np.float64, np.int32])
def test_sparse_parity(name, dtype):
    X, y, weights = counts()
    X = sparse.csr_array(X.astype(dtype))
    ours, theirs = (getattr(home, name)().fit(X, y, weights) for home in (lb, naive_bayes))
    assert_same(ours, theirs, X)
    assert_same(ours, theirs, X.toarray())


@pytest.mark.parametrize(("name", "options"), VARIANTS[:5])
def test_parity_in_batches(name, options):
    X, y, _ = counts()
    ours, theirs = (getattr(home, name)(**options) for home in (lb, naive_bayes))
    for rows in np.array_split(np.arange(len(y)), 4):
        ours.partial_fit(X[rows], y[rows], classes=list("xyz"))
    assert_same(ours, theirs.fit(X, y), X)


@pytest.mark.parametrize(("name", "options"), VARIANTS[:5])
def test_parity_over_many_blocks(name, options):
    X, y, _ = counts(200_000)
    X = sparse.csr_array(X) if name in NAMES[1:3] else X
    ours, theirs = (getattr(home, name)(**options).fit(X, y) for home in (lb, naive_bayes))
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-9, rtol=0)


def test_parity_where_a_class_is_constant_in_a_column():
    X, y = load_digits(return_X_y=True)
    ours, theirs = (home.GaussianNB().fit(X[:900], y[:900]) for home in (lb, naive_bayes))
    assert_allclose(ours.predict_proba(X[900:]), theirs.predict_proba(X[900:]), atol=1e-6)
    assert ours.epsilon_ == pytest.approx(theirs.epsilon_)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, pd.DataFrame])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_threshold_has_the_precision_of_the_cells(form, dtype):
    X, y, _ = counts()
    X = form((X / 10).astype(np.float32).astype(dtype))
    ours, theirs = (home.BernoulliNB(binarize=0.1).fit(X, y) for home in (lb, naive_bayes))
    for rows in X, X[:1]:
        assert_allclose(ours.predict_proba(rows), theirs.predict_proba(rows))


@pytest.mark.parametrize("form", [np.asarray, pd.DataFrame])
@pytest.mark.parametrize("least", [None, 3])
def test_a_boolean_column_that_is_always_true(form, least):
    X, y, _ = counts()
    trained, asked = (
        form(np.column_stack([X > 1, y != ""])),
        form(np.column_stack([X > 1, y == "x"])),
    )
    ours, theirs = (
        h.CategoricalNB(min_categories=least).fit(trained, y) for h in (lb, naive_bayes)
    )
    assert_same(ours, theirs, asked)


def test_repeated_sparse_entries_are_one_cell():
    X = sparse.csr_array(([0.5, 1, 0.5, 1, 1, 1], [1, 0, 1, 0, 0, 0], [0, 3, 6, 6]), (3, 2))
    ours = lb.BernoulliNB(binarize=0.7).fit(X, [0, 1, 1])
    assert ours.feature_count_.tolist() == [[1, 1], [1, 0]]
    assert_allclose(ours.predict_proba(X), ours.predict_proba(X.toarray()))
    assert X.nnz == 6


@pytest.mark.parametrize("name", NAMES)
def test_same_parameters(name):
    assert getattr(lb, name)().get_params() == getattr(naive_bayes, name)().get_params()


def test_smoothing_changed_between_batches():
    X, y, _ = counts()
    ours, theirs = lb.MultinomialNB().fit(X, y), naive_bayes.MultinomialNB().fit(X, y)
    for model in ours, theirs:
        model.set_params(alpha=5.0, fit_prior=False).partial_fit(X, y)
    assert_same(ours, theirs, X)


def test_unforced_alpha():
    with pytest.warns(UserWarning, match="alpha too small"):
        model = lb.MultinomialNB(alpha=0, force_alpha=False).fit([[3, 0], [0, 3]], [0, 1])
    assert_allclose(np.exp(model.feature_log_prob_[0, 1]), 1e-10 / 3)


@parametrize_with_checks(
    [lb.NaiveBayes(), lb.NaiveBayes(pairs="auto"), *(getattr(lb, name)() for name in NAMES)]
)
def test_estimator_checks(estimator, check):
    check(estimator)


def test_search_in_a_pipeline():
    texts, labels = (
        ["cold rain", "rain and wind", "late goal", "a goal, a win"] * 5,
        [0, 0, 1, 1] * 5,
    )
    pipeline = make_pipeline(CountVectorizer(), lb.NaiveBayes())
    search = GridSearchCV(pipeline, {"naivebayes__alpha": [0.1, 1]}, scoring="neg_log_loss", cv=2)
    assert search.fit(texts, labels).predict(["rain", "goal"]).tolist() == [0, 1]


def test_inside_a_meta_estimator():
    X, y, _ = counts()
    frame = pd.DataFrame(X, columns=list("abcdef"))
    assert CalibratedClassifierCV(lb.NaiveBayes()).fit(frame, y).score(frame, y) > 0.55


def test_importance_with_skipped_codes():
    model = lb.CategoricalNB(alpha=1e-9).fit([[0], [3], [10], [8]], list("aabb")).model_
    assert treatments(model)[0].importance == pytest.approx(0.5)
