"""What must hold for every family, on seeded random tables."""

import pickle
from dataclasses import dataclass

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax

import ladybayes as lb

WORDS = np.array(["rain", "wind", "cold", "goal", "team", "late", "下雨", "比赛"])


def amounts(random, y):
    return random.gamma(2 + y, 1.5)


def counts(random, y):
    return random.poisson(1 + y).astype(float)


def names(random, y):
    return WORDS[random.binomial(7, 0.2 + 0.2 * y)].astype(object)


def texts(random, y):
    return np.array([" ".join(names(random, np.full(7, label))) for label in y], object)


@dataclass
class Case:
    families: str
    makers: tuple
    unit_free: bool = False
    planned: bool = False  # the plan depends on the rows
    weights: str | None = None
    pairs: object = 0

    def model(self, **options):
        return lb.NaiveBayes(self.families, weights=self.weights, pairs=self.pairs, **options)

    def rows(self, seed, size=90):
        random = np.random.default_rng(seed)
        y = random.permutation(size) % 3
        columns = {}
        for name, make in zip("abcd", self.makers, strict=False):
            values = make(random, y)
            values[random.random(size) < 0.1] = None
            columns[name] = values.tolist() if values.dtype == object else values
        return pl.DataFrame(columns), y


MIXED = (amounts, names, counts, amounts)
CASES = {
    **{
        family: Case(family, (amounts,) * 3, unit_free=True)
        for family in ("gaussian", "exponential", "lognormal", "gamma")
    },
    **{f: Case(f, (amounts,) * 3, unit_free=True, planned=True) for f in ("kde", "histogram")},
    **{f: Case(f, (counts,) * 3) for f in ("poisson", "bernoulli", "multinomial", "complement")},
    "categorical": Case("categorical", (names, counts, names)),
    "text": Case("text", (texts, texts)),
    "weighted": Case("gaussian", (amounts,) * 3, True, True, "auto"),
    "auto": Case("auto", (*MIXED[:3], texts), True, True, "auto"),
    "pairs": Case("auto", MIXED, True, True, "auto", [("a", "b"), ("c", "d")]),
}


def for_every(wanted=lambda case: True):
    chosen = {name: case for name, case in CASES.items() if wanted(case)}

    def decorate(test):
        seeded = settings(max_examples=4)(given(seed=st.integers(0, 2**31))(test))
        return pytest.mark.parametrize("case", chosen.values(), ids=chosen)(seeded)

    return decorate


def assert_agree(case, one, other):
    assert_allclose(one, other, rtol=0, atol=1e-6 if case.weights else 1e-9)


@for_every(lambda case: case.families != "text")
def test_probabilities_are_finite_and_sum_to_one(case, seed):
    X, y = case.rows(seed)
    wild = [0, 1e-320, 1e-9, 1e9, 1e155, 1.7e308, np.inf, -np.inf, np.nan]
    wild += [] if case.families in ("multinomial", "complement") else [-1, -1.7e308]
    random = np.random.default_rng(seed)
    numbers = [name for name, dtype in X.schema.items() if dtype.is_numeric()]
    query = X.with_columns(pl.Series(name, random.choice(wild, len(X))) for name in numbers)
    probabilities = case.model().fit(X, y).predict_proba(query)
    assert (probabilities >= 0).all()
    assert_allclose(probabilities.sum(axis=1), 1, rtol=1e-12)


@for_every()
def test_order_and_library_change_nothing(case, seed):
    X, y = case.rows(seed)
    expected = case.model().fit(X, y).predict_proba(X)
    order = np.random.default_rng(seed).permutation(len(y))
    assert_agree(case, case.model().fit(X[order], y[order]).predict_proba(X), expected)
    assert_agree(case, case.model().fit(X[X.columns[::-1]], y).predict_proba(X), expected)
    for other in X.to_pandas(), X.to_pandas().astype(object), X.to_arrow(), X.to_dicts():
        assert_agree(case, case.model().fit(other, y).predict_proba(other), expected)


@for_every(lambda case: case.unit_free)
def test_units_change_nothing(case, seed):
    X, y = case.rows(seed)
    expected = case.model().fit(X, y).predict_proba(X)
    for unit in 1e-100, 2.54, 1e100:
        other = X.with_columns(pl.col("a") * unit)
        assert_agree(case, case.model().fit(other, y).predict_proba(other), expected)


@for_every()
def test_a_weight_is_repeated_rows(case, seed):
    X, y = case.rows(seed)
    weights = np.random.default_rng(seed).integers(4, size=len(y))
    repeated = np.repeat(np.arange(len(y)), weights)
    assert_agree(
        case,
        case.model().fit(X, y, weights).predict_proba(X),
        case.model().fit(X[repeated], y[repeated]).predict_proba(X),
    )


@for_every(lambda case: not case.planned)
def test_chunks_equal_the_batch(case, seed):
    X, y = case.rows(seed)
    random, streamed = np.random.default_rng(seed), case.model()
    for rows in np.split(
        random.permutation(len(y)), [1, 2, 3, 4, *sorted(random.integers(5, 90, 5))]
    ):
        streamed.partial_fit(X[rows], y[rows])
    assert_agree(case, streamed.predict_proba(X), case.model().fit(X, y).predict_proba(X))


@for_every()
def test_merge_and_forget(case, seed):
    X, y = case.rows(seed)
    whole = case.model().fit(X, y)
    first, second = (whole.empty_copy().partial_fit(X[r], y[r]) for r in (slice(60), slice(60, 90)))
    assert_allclose(first.merge(second).predict_proba(X), whole.predict_proba(X), atol=1e-9)
    whole.forget(X[60:], y[60:])
    assert_allclose(whole.predict_proba(X), first.predict_proba(X), atol=1e-9)


@for_every()
def test_every_way_of_scoring_agrees(tmp_path_factory, case, seed):
    X, y = case.rows(seed)
    model = case.model().fit(X, y)
    before = pickle.dumps(model)
    expected, why = model.predict_proba(X), model.explain(X)
    assert_allclose(np.exp(model.predict_log_proba(X)), expected, atol=1e-12)
    assert_allclose(softmax(model.predict_joint_log_proba(X), axis=1), expected, atol=1e-9)
    assert_allclose(softmax(why.base + why.contributions.sum(axis=1), axis=1), expected, atol=1e-9)
    assert_allclose(why.contributions.mean(axis=2), 0, atol=1e-9)
    assert_array_equal(model.predict(X), expected.argmax(axis=1))
    by_row = [list(model.predict_proba_one(row).values()) for row in X[:9].to_dicts()]
    assert_allclose(by_row, expected[:9], atol=1e-12)
    assert pickle.dumps(model) == before

    path = tmp_path_factory.mktemp("models") / "model.lbm"
    model.save(path)
    assert_array_equal(lb.load(path).predict_proba(X), expected)
    assert_array_equal(pickle.loads(before).predict_proba(X), expected)
    assert lb.load(path).summary().equals(model.summary())
    if "text" not in model.schema_.values():
        with duckdb.connect() as database:
            database.register("data", X.to_arrow())
            scored = pd.DataFrame(database.sql(model.to_sql()).fetchall())
        assert_allclose(scored.iloc[:, 1:], expected, atol=1e-9)


@pytest.mark.parametrize("name", ["gaussian", "categorical", "multinomial", "auto"])
def test_threads_change_nothing(name):
    X, y = CASES[name].rows(0, size=3000)
    rows = np.random.default_rng(0).integers(len(y), size=200_000)
    X, y = X[rows].with_columns(pl.selectors.float() * (1 + rows % 3)), y[rows]
    one, many = (CASES[name].model(n_jobs=n).fit(X, y).predict_proba(X) for n in (1, 5))
    assert_array_equal(one, many)
