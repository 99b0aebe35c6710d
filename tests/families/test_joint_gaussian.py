"""The joint Gaussian, against SciPy and as a tally that adds."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax
from scipy.stats import multivariate_normal

import ladybayes as lb
from ladybayes.families import JointGaussian


def rows(size=300, blank=0.0, seed=0):
    random = np.random.default_rng(seed)
    y = np.arange(size) % 3
    mixing = random.normal(size=(3, 4, 4))
    cells = np.einsum("rij,rj->ri", mixing[y], random.normal(size=(size, 4))) + y[:, None] / 2
    cells[random.random(cells.shape) < blank] = np.nan
    return pd.DataFrame(cells, columns=list("abcd")), y


def textbook(family="joint_gaussian"):
    return lb.NaiveBayes(family, weights=None)


def test_without_shrinkage_it_is_quadratic_discriminant_analysis():
    X, y = rows()
    densities = [
        multivariate_normal(X[y == k].mean(), np.cov(X[y == k].T, bias=True)).logpdf(X)
        for k in range(3)
    ]
    found = textbook(JointGaussian(shrinkage=0)).fit(X, y).predict_proba(X)
    assert_allclose(found, softmax(densities, axis=0).T, atol=1e-8)


def test_one_blank_cell_gives_the_model_of_the_other_columns():
    X, y = rows()
    whole, rest = (textbook(JointGaussian(0)).fit(each, y) for each in (X, X[["a", "c", "d"]]))
    expected = rest.predict_proba(X[["a", "c", "d"]])
    assert_allclose(whole.predict_proba(X.assign(b=np.nan)), expected, atol=1e-8)


def test_with_nothing_known_the_answer_is_the_prior():
    X, y = rows(200)
    found = textbook().fit(X, y).predict_proba_one({})
    assert_allclose(list(found.values()), np.bincount(y) / len(y))


def test_batches_merges_and_forgetting_agree_with_one_fit():
    X, y = rows(blank=0.15)
    X["a"] += 1e6
    whole, streamed = textbook().fit(X, y), textbook()
    for batch in np.split(np.arange(len(y)), [1, 2, 50]):
        streamed.partial_fit(X.iloc[batch], y[batch])
    first, second = textbook().fit(X[:120], y[:120]), textbook().fit(X[120:][[*"dcba"]], y[120:])
    for other in streamed, first.merge(second):
        assert_allclose(other.predict_proba(X), whole.predict_proba(X), atol=1e-7)
    whole.forget(X[120:], y[120:])
    expected = textbook().fit(X[:120], y[:120]).predict_proba(X)
    assert_allclose(whole.predict_proba(X), expected, atol=1e-7)


@pytest.mark.parametrize("unit", [1e-100, 2.54, 1e100])
def test_units_change_nothing(unit):
    X, y = rows(blank=0.1)
    other = X.assign(a=X["a"] * unit)
    expected = textbook().fit(X, y).predict_proba(X)
    assert_allclose(textbook().fit(other, y).predict_proba(other), expected, atol=1e-9)


def test_constant_copied_and_empty_columns_and_wild_cells_give_probabilities():
    X, y = rows(12)
    X = X.assign(copy=X["a"], constant=3.0, empty=np.nan, label=y * 1.0)
    model = textbook().fit(X, y)
    assert_array_equal(model.predict(X), y)
    wild = np.random.default_rng(0).choice([0, 1.7e308, -1.7e308, np.inf, np.nan, 1], X.shape)
    assert_allclose(model.predict_proba(pd.DataFrame(wild, columns=X.columns)).sum(axis=1), 1)


def test_it_is_saved_explained_and_scored_row_by_row(tmp_path):
    X, y = rows(blank=0.1)
    model = lb.NaiveBayes({"a": "gaussian", "*": "joint_gaussian"}).fit(X, y)
    expected, why = model.predict_proba(X), model.explain(X)
    assert list(why.terms) == ["a", "joint_gaussian"]
    assert_allclose(softmax(why.base + why.contributions.sum(axis=1), axis=1), expected, atol=1e-9)
    assert_allclose([*model.predict_proba_one(X.iloc[0].to_dict()).values()], expected[0])
    model.save(tmp_path / "model.lbm")
    loaded = lb.load(tmp_path / "model.lbm")
    assert_array_equal(loaded.predict_proba(X), expected)
    assert loaded.summary().equals(model.summary())
    for each in loaded, model:
        each.forget(X[:50], y[:50])
    assert_allclose(loaded.predict_proba(X), model.predict_proba(X))
