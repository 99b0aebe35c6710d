"""Automatic text columns: the correction for each token, and categories that are phrases."""

from itertools import product

import numpy as np
import polars as pl
import pytest
from scipy import sparse
from sklearn.metrics import log_loss
from sklearn.svm import LinearSVC

import ladybayes as lb
from ladybayes.data.labels import as_labels
from ladybayes.data.table import SparseRows
from ladybayes.planning import corpus, token_svm

FILLERS = ["".join(letters) for letters in product("bdfgk", "aeiou", "lmnrs")]


def reviews(n_rows, seed):
    """A stock phrase of many words says little, and one word says much."""
    rng = np.random.default_rng(seed)
    y = rng.integers(2, size=n_rows)
    verdicts = np.where(y ^ (rng.random(n_rows) < 0.05), "good", "poor")
    stock = ["sent from my old telephone while on the bus", "kind regards and with all best wishes"]
    phrases = np.take(stock, y ^ (rng.random(n_rows) < 0.35))
    texts = [
        " ".join([*rng.choice(FILLERS, 3), verdict, *rng.choice(FILLERS, 3), phrase])
        for verdict, phrase in zip(verdicts, phrases, strict=True)
    ]
    return pl.DataFrame({"review": texts}), y


@pytest.mark.parametrize("n_classes", [2, 4])
def test_the_machine_converges_to_liblinear_s(n_classes, monkeypatch):
    monkeypatch.setattr(token_svm, "_PASSES", 100)
    rng = np.random.default_rng(0)
    present, y = rng.random((80, 30)) < 0.2, rng.integers(n_classes, size=80)
    X = sparse.csr_matrix(present / np.sqrt(present.sum(axis=1, keepdims=True).clip(min=1)))
    variances, weights = rng.uniform(0.5, 2, 30), rng.uniform(0.5, 2, 80)
    texts = SparseRows(X.indptr.astype(np.int64), X.indices, X.data)
    ours = token_svm.fit_svm(texts, as_labels(y, 80, weights), np.arange(80), variances)
    theirs = LinearSVC(C=token_svm._COST, fit_intercept=False, tol=1e-8, dual=False)
    expected = theirs.fit(X.toarray() * variances**0.5, y, weights).coef_ * variances**0.5
    np.testing.assert_allclose(ours.T[-len(expected) :], expected, atol=1e-4)


@pytest.mark.parametrize("most_corrected", [40, 10**6])
def test_words_that_go_together_are_not_counted_many_times(most_corrected, monkeypatch):
    monkeypatch.setattr(corpus, "_MOST_TOKENS", most_corrected)
    (X, y), (queries, truth) = reviews(600, 0), reviews(2000, 1)
    model = lb.NaiveBayes().fit(X, y)
    default = log_loss(truth, model.predict_proba(queries))
    assert default < 0.85 * log_loss(truth, lb.NaiveBayes("text").fit(X, y).predict_proba(queries))
    assert default < 0.27  # the verdict alone allows 0.2
    assert len(model.model_.terms) == 1


def test_a_text_of_unknown_words_gets_the_training_share():
    X, y = reviews(900, 0)
    kept = (y == 1) | (np.arange(900) % 2 == 0)
    model = lb.NaiveBayes().fit(X.filter(kept), y[kept])
    unknown = pl.DataFrame({"review": ["zzz qqq", "", None]})
    assert model.predict_proba(unknown)[:, 1] == pytest.approx(y[kept].mean())


@pytest.mark.parametrize("copies", [1, 3])
def test_texts_of_noise_are_not_remembered(copies):
    (X, _), (queries, _) = reviews(500, 0), reviews(500, 1)
    y, rows = np.random.default_rng(9).integers(2, size=500), np.arange(500).repeat(copies)
    chances = lb.NaiveBayes().fit(X[rows], y[rows]).predict_proba(queries)[:, 1]
    assert np.abs(chances - y.mean()).mean() < 0.03


def test_a_corrected_text_is_saved_and_goes_on_learning(tmp_path):
    (X, y), novel = reviews(400, 0), pl.DataFrame({"review": ["superb"]})
    model = lb.NaiveBayes().fit(X, y)
    model.save(tmp_path / "reviews.lbm")
    loaded = lb.load(tmp_path / "reviews.lbm")
    np.testing.assert_array_equal(loaded.predict_proba(X), model.predict_proba(X))
    loaded.partial_fit(novel[[0] * 20], [1] * 20)
    assert loaded.predict_proba(novel)[0, 1] > y.mean() + 0.05
    loaded.forget(novel[[0] * 20], [1] * 20)
    np.testing.assert_allclose(loaded.predict_proba(X), model.predict_proba(X), atol=1e-9)


ENGLISH = (
    ["Senior ", "Junior ", "Lead ", "Chief "],
    ["Legal ", "Sales ", "Finance ", "Data "],
    ["Analyst", "Officer", "Manager", "Partner", "Clerk"],
)
CHINESE = (
    ["高级", "初级", "首席", "资深"],
    ["法务", "销售", "财务", "数据"],
    ["分析师", "专员", "经理", "顾问"],
)


@pytest.mark.parametrize("n_rows", [400, 5000])
@pytest.mark.parametrize(
    ("words", "new"), [(ENGLISH, "Deputy Legal Manager"), (CHINESE, "副法务总监")]
)
def test_a_new_job_title_is_judged_by_its_words(words, new, n_rows):
    rng = np.random.default_rng(0)
    ranks, teams, roles = (rng.choice(own, n_rows) for own in words)
    titles = pl.DataFrame({"title": list(map("".join, zip(ranks, teams, roles, strict=True)))})
    model = lb.NaiveBayes().fit(titles, teams)
    assert model.predict_proba_one({"title": new})[words[1][0]] > 0.6


def test_phrases_whose_words_say_nothing_stay_categories():
    rng = np.random.default_rng(0)
    titles = np.array(list(map("".join, product(*ENGLISH))))
    picks = rng.integers(len(titles), size=2000)
    model = lb.NaiveBayes().fit(
        pl.DataFrame({"title": titles[picks]}), rng.integers(3, size=80)[picks]
    )
    assert model.summary()["family"].to_list() == ["categorical"]
