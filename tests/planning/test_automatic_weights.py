"""Learned weights, offsets and pairs."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit, log_softmax, logit
from sklearn.metrics import log_loss
from threadpoolctl import threadpool_info

from ladybayes import NaiveBayes, load
from ladybayes.errors import DataError, SettingError
from ladybayes.planning.constants import TUNING
from ladybayes.planning.held_out import HeldOut, ValidationRows
from ladybayes.planning.weights import WeightFitter


@pytest.fixture
def mixed(rng):
    """Three classes, with skew, gaps, categories and an interaction."""
    n = 600
    u, v = rng.normal(size=(2, n))
    y = np.digitize(u * v + 0.5 * u + rng.normal(0, 0.3, n), [-0.3, 0.5])
    X = pd.DataFrame({"u": u, "v": v, "skewed": rng.lognormal(y / 2), "count": rng.poisson(1 + y)})
    X["gappy"] = np.where(rng.random(n) < 0.2, np.nan, rng.normal(y, 2))
    X["name"] = np.array(list("abcde"))[y + rng.integers(0, 3, n)]
    return X, y


def weights_of(model):
    return {term.name: term.weight for term in model.model_.terms}


def pairs_of(model):
    return [name for name in weights_of(model) if " × " in name]


def xor(rng, n, width):
    X = rng.normal(size=(n, width))
    return X, (X[:, 2] > 0) ^ (X[:, 5] > 0)


def test_the_weights_are_those_that_a_general_optimiser_finds(rng):
    y = rng.integers(0, 3, 200)
    evidence = rng.normal(size=(4, 200, 3)) + np.multiply.outer([1, 0.5, 0, -1], np.eye(3)[y])
    log_prior = np.log(np.bincount(y) / 200)
    rows = ValidationRows(
        np.arange(200), y.astype(np.int32), np.ones(200), 0 * y, log_prior, 1, 0, y[:0]
    )
    found = WeightFitter([HeldOut.by_row(each) for each in evidence], rows).fit()

    def loss(point):
        weights, offsets = point[:4], point[4:]
        scores = log_prior + offsets + np.tensordot(weights, evidence, 1)
        penalty = TUNING.ridge_to_mean * ((weights - weights.mean()) ** 2).sum()
        penalty += TUNING.ridge_to_one * (weights.mean() - 1) ** 2
        penalty += TUNING.offset_ridge * offsets @ offsets
        return penalty / 2 - log_softmax(scores, axis=1)[np.arange(200), y].sum()

    best = minimize(loss, np.zeros(7), bounds=[(0, None)] * 4 + [(None, None)] * 3).x
    np.testing.assert_allclose([*found.columns, *found.offsets], best, atol=2e-3)
    assert found.columns[3] == 0


@pytest.mark.parametrize("families", ["auto", "categorical", "bernoulli", "gaussian", "kde"])
def test_a_copied_column_counts_once(rng, families):
    y = np.arange(2000) % 2
    column = np.where(np.arange(2000) < 1500, y, 1 - y)
    model = NaiveBayes(families).fit(np.tile(column[:, None], 10), y)
    assert model.predict_proba([[1] * 10])[0, 1] == pytest.approx(0.75, abs=0.01)


@pytest.mark.parametrize("families", ["auto", "complement", "bernoulli"])
def test_sparse_counts_are_calibrated(rng, families):
    y = rng.integers(0, 2, 1200)
    X = sparse.csr_array(np.tile(rng.poisson(rng.gamma(20, 0.02, (2, 60))[y]), 5))
    learned, textbook = (
        log_loss(y[600:], model.fit(X[:600], y[:600]).predict_proba(X[600:]))
        for model in (NaiveBayes(families), NaiveBayes(families, weights=None))
    )
    assert learned < 0.7 * textbook


def test_a_long_and_wide_sparse_matrix_is_never_made_dense(rng):
    y = rng.integers(0, 2, 50_000)
    words = 2 * rng.integers(0, 20, len(y)) + np.where(rng.random(len(y)) < 0.8, y, 1 - y)
    X = sparse.csr_array((np.ones(len(y)), words, np.arange(len(y) + 1)), (len(y), 50_000))
    chances = NaiveBayes().fit(X, y).predict_proba(X)[:, 1]
    np.testing.assert_allclose(chances, np.where(words % 2, 0.8, 0.2), atol=0.05)


def test_a_named_column_that_only_memorises_gets_no_say(rng):
    y = rng.integers(0, 2, 400)
    X = pd.DataFrame({"x": rng.normal(y), "key": [f"k{n}" for n in range(400)]})
    model = NaiveBayes({"key": "categorical"}).fit(X, y)
    assert weights_of(model)["x"] == pytest.approx(1, abs=0.15)
    alone = NaiveBayes().fit(X[["x"]], y).predict_proba(X[["x"]])
    np.testing.assert_allclose(model.predict_proba(X.assign(key="new")), alone, atol=0.02)
    assert weights_of(model)["key"] == 0


def test_many_more_columns_than_rows_do_not_make_it_overconfident(rng):
    y = rng.integers(0, 2, 500)
    X = rng.normal(size=(500, 1000))
    assert log_loss(y[100:], NaiveBayes().fit(X[:100], y[:100]).predict_proba(X[100:])) < 0.8
    X[:, :5] += 1.5 * y[:, None]
    assert log_loss(y[100:], NaiveBayes().fit(X[:100], y[:100]).predict_proba(X[100:])) < 0.3


def test_perfect_separation_gives_finite_weights(rng):
    y = rng.integers(0, 2, 5000)
    model = NaiveBayes().fit(rng.normal(100 * y[:, None], 1, (5000, 3)), y)
    assert all(0 < weight < 10 for weight in weights_of(model).values())


def test_a_rare_class_is_calibrated_although_the_sample_favours_it(rng):
    y = rng.random(200_000) < 0.003
    X = np.tile(rng.normal(1.5 * y)[:, None], 3)
    chances = NaiveBayes().fit(X, y).predict_proba(X)[:, 1]
    assert chances.mean() == pytest.approx(y.mean(), rel=0.05)
    truth = expit(logit(0.003) + 1.5 * X[:, 0] - 1.5**2 / 2)
    assert chances[truth > 0.03].mean() == pytest.approx(truth[truth > 0.03].mean(), rel=0.1)


def test_priors_shift_the_odds_by_their_ratio(mixed):
    X, y = mixed
    shifted = NaiveBayes().fit(X, y).predict_proba(X) * [0.7, 0.2, 0.1] / np.bincount(y)
    given = NaiveBayes(priors=[0.7, 0.2, 0.1]).fit(X, y).predict_proba(X)
    np.testing.assert_allclose(given, shifted / shifted.sum(axis=1, keepdims=True))


def test_given_weights_are_used_and_leave_the_prior_alone(mixed):
    X, y = mixed
    model = NaiveBayes(weights={"u": 0.5, 5: 2}, pairs=[("u", "v")]).fit(X, y)
    assert weights_of(model) == dict.fromkeys([*X, "u × v"], 1.0) | {"u": 0.5, "name": 2.0}
    np.testing.assert_allclose(np.exp(model.model_.scoring.base), np.bincount(y) / len(y))


@pytest.mark.parametrize("pairs", ["auto", 1, [(2, 5)]], ids=str)
def test_a_pair_finds_what_neither_column_shows(rng, pairs):
    model = NaiveBayes(pairs=pairs).fit(*xor(rng, 800, 12))
    assert pairs_of(model)[0] == "x2 × x5"
    assert model.score(*xor(rng, 800, 12)) > 0.95


def test_a_count_of_pairs_is_a_limit(mixed):
    X, y = mixed
    X = X.assign(u2=X["u"] + X["gappy"].fillna(0) / 9, v2=X["v"] + X["count"] / 9)
    assert len(pairs_of(NaiveBayes(pairs="auto").fit(X, y))) > 2
    assert len(pairs_of(NaiveBayes(pairs=2).fit(X, y))) == 2
    unweighted = " × ".join(pairs_of(NaiveBayes(pairs="auto", weights=None).fit(X, y))).split(" × ")
    assert len(set(unweighted)) == len(unweighted) > 1


def test_a_pair_gives_no_evidence_for_an_unseen_or_newly_missing_cell(rng):
    X = pd.DataFrame(rng.choice(["p", "q"], (200, 2)), columns=["a", "b"])
    model = NaiveBayes(pairs=[("a", "b")]).fit(X, X["a"] == X["b"])
    why = model.explain(pd.DataFrame({"a": ["p", "p", "p"], "b": ["p", "new", None]}))
    sizes = np.abs(why.contributions[:, list(why.terms).index("a × b")]).max(axis=1)
    assert sizes[0] > 1
    assert sizes[1:].tolist() == [0, 0]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"weights": "yes"}, "weights must be"),
        ({"weights": [1, 2]}, "weights must be"),
        ({"weights": {"u": -1}}, "at least 0"),
        ({"weights": {"skewd": 1}}, "skewed"),
        ({"weights": {"count": 2}, "families": {"count": "multinomial"}}, "one term"),
        ({"pairs": -1}, "pairs must be"),
        ({"pairs": "all"}, "pairs must be"),
        ({"pairs": ("u", "v")}, "pairs must be"),
        ({"pairs": [("u", "u")]}, "two different"),
        ({"pairs": [("u", "nam")]}, "name"),
        ({"pairs": [("u", "v")], "families": {"v": "ignore"}}, "cannot be in a pair"),
    ],
    ids=str,
)
def test_a_bad_setting_is_named(mixed, settings, message):
    with pytest.raises((SettingError, DataError), match=message):
        NaiveBayes(**settings).fit(*mixed)


@pytest.mark.parametrize(
    "settings",
    [{}, {"pairs": "auto"}, {"families": {"u": "gaussian", "v": "kde", "name": "categorical"}}],
    ids=["default", "pairs", "named"],
)
class TestWhatChangesNothing:
    def check(self, settings, mixed, X, y, query=None, sample_weight=None, atol=1e-8):
        expected = NaiveBayes(**settings).fit(*mixed).predict_proba(mixed[0])
        model = NaiveBayes(**settings).fit(X, y, sample_weight=sample_weight)
        got = model.predict_proba(mixed[0] if query is None else query)
        np.testing.assert_allclose(got, expected, atol=atol, rtol=0)

    def test_the_order_of_rows_and_columns(self, settings, mixed, rng):
        X, y = mixed
        order = rng.permutation(len(y))
        self.check(settings, mixed, X.iloc[order, ::-1], y[order])

    def test_weights_for_repeated_rows(self, settings, mixed, rng):
        X, y = mixed
        times = rng.choice([0, 1, 1, 1, 1, 1, 1, 2], len(y))
        repeated = X.loc[X.index.repeat(times)], y.repeat(times)
        self.check(settings, repeated, X, y, sample_weight=times)

    @pytest.mark.parametrize(
        "change", [lambda x: x * 1e100, lambda x: x * 1e-200, lambda x: x + 1e9]
    )
    def test_units(self, settings, mixed, change):
        X, y = mixed
        X = X.assign(**{name: change(X[name]) for name in ("u", "v", "gappy", "count")})
        self.check(settings, mixed, X, y, query=X, atol=1e-5)


def test_threads_change_nothing_and_blas_is_left_as_it_was(rng):
    X, y = xor(rng, 30_000, 12)
    before = [pool["num_threads"] for pool in threadpool_info()]
    one, three = (NaiveBayes(pairs=2, n_jobs=n).fit(X, y).model_.plan for n in (1, 3))
    assert one == three
    assert [pool["num_threads"] for pool in threadpool_info()][: len(before)] == before


@pytest.mark.parametrize("weight", [1e-3, 0.3, 250.5])
def test_the_scale_of_weights_that_are_not_counts_changes_nothing(mixed, weight):
    X, y = mixed
    expected = NaiveBayes(pairs="auto").fit(X, y).predict_proba(X)
    model = NaiveBayes(pairs="auto").fit(X, y, sample_weight=np.full(len(y), weight))
    np.testing.assert_allclose(model.predict_proba(X), expected, atol=1e-8)


def test_weights_that_balance_the_classes_act_as_equal_priors(rng):
    y = (rng.random(2000) < 0.04).astype(int)
    X = rng.normal(0.7 * y[:, None], 1, (2000, 6))
    balanced = NaiveBayes().fit(X, y, sample_weight=1000 / np.bincount(y)[y])
    uniform = NaiveBayes(priors="uniform").fit(X, y)
    assert np.abs(balanced.predict_proba(X) - uniform.predict_proba(X)).mean() < 0.04


def test_every_automatic_family_is_saved_and_adds_up(mixed, tmp_path):
    X, y = mixed
    model = NaiveBayes(pairs=[("u", "v"), ("name", "gappy")]).fit(X, y)
    model.save(tmp_path / "m.lbm")
    loaded = load(tmp_path / "m.lbm")
    halves = [loaded.empty_copy().partial_fit(X[rows], y[rows]) for rows in (y == 0, y > 0)]
    merged = halves[0].merge(halves[1])
    assert merged.model_.plan == model.model_.plan
    np.testing.assert_allclose(merged.predict_proba(X), model.predict_proba(X), atol=1e-9)
