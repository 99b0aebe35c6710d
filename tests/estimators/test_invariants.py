"""What must hold for every family, on tables that Hypothesis makes."""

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

WORDS = ["rain", "wind", "cold", "goal", "team", "late", "下雨", "比赛"]


def amounts(label):
    return st.integers(1, 4000).map(lambda hundredths: hundredths / 100 + 8 * label)


def counts(label):
    return st.integers(0, 2 + 2 * label).map(float)


def names(label):
    return st.sampled_from(WORDS[label : label + 5])


def texts(label):
    return st.lists(names(label), min_size=5, max_size=8).map(" ".join)


@dataclass
class Case:
    families: str | dict
    cells: tuple  # for each column, a function from a row's label to the strategy for its cell
    unit_free: bool = False
    planned: bool = False  # the plan depends on the rows
    weights: str | None = None
    pairs: object = 0
    most_classes: int = 4

    def model(self, **options):
        return lb.NaiveBayes(self.families, weights=self.weights, pairs=self.pairs, **options)


@st.composite
def tables(draw, case):
    """A frame and its labels. Classes may be tiny, and columns constant or mostly blank."""
    n_classes = draw(st.integers(2, case.most_classes))
    y = [*range(n_classes), *draw(exactly(draw(st.integers(8, 60)), st.integers(0, n_classes - 1)))]
    columns = {}
    for name, cells in zip("abcd", case.cells, strict=False):
        blank = draw(st.sets(st.integers(1, len(y) - 1)))
        columns[name] = [None if at in blank else draw(cells(y[at])) for at in range(len(y))]
    return pl.DataFrame(columns), np.array(y)


def exactly(size, elements):
    return st.lists(elements, min_size=size, max_size=size)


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
    "word counts": Case("multinomial", (texts, texts), planned=True),
    "woe": Case("woe", MIXED, planned=True, most_classes=2),
    "weighted": Case("gaussian", (amounts,) * 3, True, True, "auto"),
    "auto": Case({"d": "text"}, (*MIXED[:3], texts), True, True, "auto"),
    "pairs": Case("auto", MIXED, True, True, "auto", [("a", "b"), ("c", "d")]),
}


def for_every(wanted=lambda case: True):
    chosen = {name: case for name, case in CASES.items() if wanted(case)}

    def decorate(test):
        generated = settings(max_examples=8)(given(data=st.data())(test))
        return pytest.mark.parametrize("case", chosen.values(), ids=chosen)(generated)

    return decorate


def assert_agree(case, one, other):
    assert_allclose(one, other, rtol=0, atol=1e-6 if case.weights else 1e-9)


@for_every(lambda case: texts not in case.cells[:1])
def test_probabilities_are_finite_and_sum_to_one(case, data):
    X, y = data.draw(tables(case))
    wild = [0, 1e-320, 1e-9, 1e9, 1e155, 1.7e308, np.inf, -np.inf, np.nan]
    wild += [] if case.families in ("multinomial", "complement") else [-1, -1.7e308]
    numbers = [name for name, dtype in X.schema.items() if dtype.is_numeric()]
    cells = exactly(len(X), st.sampled_from(wild))
    query = X.with_columns([pl.Series(name, data.draw(cells), float) for name in numbers])
    probabilities = case.model().fit(X, y).predict_proba(query)
    assert (probabilities >= 0).all()
    assert_allclose(probabilities.sum(axis=1), 1, rtol=1e-12)


@for_every()
def test_order_and_library_change_nothing(case, data):
    X, y = data.draw(tables(case))
    expected = case.model().fit(X, y).predict_proba(X)
    order = data.draw(st.permutations(range(len(y))))
    assert_agree(case, case.model().fit(X[order], y[order]).predict_proba(X), expected)
    assert_agree(case, case.model().fit(X[X.columns[::-1]], y).predict_proba(X), expected)
    for other in X.to_pandas(), X.to_pandas().astype(object), X.to_arrow(), X.to_dicts():
        assert_agree(case, case.model().fit(other, y).predict_proba(other), expected)


@for_every(lambda case: case.unit_free)
def test_units_change_nothing(case, data):
    X, y = data.draw(tables(case))
    expected = case.model().fit(X, y).predict_proba(X)
    for unit in 1e-100, 2.54, 1e100:
        other = X.with_columns(pl.col("a") * unit)
        assert_agree(case, case.model().fit(other, y).predict_proba(other), expected)


@for_every()
def test_a_weight_is_repeated_rows(case, data):
    X, y = data.draw(tables(case))
    weights = [1] * 4 + data.draw(exactly(len(y) - 4, st.integers(0, 3)))
    repeated = np.repeat(np.arange(len(y)), weights)
    assert_agree(
        case,
        case.model().fit(X, y, weights).predict_proba(X),
        case.model().fit(X[repeated], y[repeated]).predict_proba(X),
    )


@for_every(lambda case: not case.planned)
def test_chunks_equal_the_batch(case, data):
    X, y = data.draw(tables(case))
    order, streamed = data.draw(st.permutations(range(len(y)))), case.model()
    for rows in np.split(order, sorted({1, 2, *data.draw(st.sets(st.integers(1, len(y) - 1)))})):
        streamed.partial_fit(X[rows], y[rows])
    assert_agree(case, streamed.predict_proba(X), case.model().fit(X, y).predict_proba(X))


@for_every()
def test_merge_and_forget(case, data):
    X, y = data.draw(tables(case))
    whole, cut = case.model().fit(X, y), data.draw(st.integers(4, len(y) - 1))
    first, second = (whole.empty_copy().partial_fit(X[r], y[r]) for r in np.s_[:cut, cut:])
    assert_allclose(first.merge(second).predict_proba(X), whole.predict_proba(X), atol=1e-9)
    whole.forget(X[cut:], y[cut:])
    assert_allclose(whole.predict_proba(X), first.predict_proba(X), atol=1e-9)


@for_every()
def test_every_way_of_scoring_agrees(tmp_path_factory, case, data):
    X, y = data.draw(tables(case))
    model = case.model().fit(X, y)
    before = pickle.dumps(model)
    expected, why = model.predict_proba(X), model.explain(X)
    assert_allclose(np.exp(model.predict_log_proba(X)), expected, atol=1e-12)
    assert_allclose(softmax(model.predict_joint_log_proba(X), axis=1), expected, atol=1e-9)
    assert_allclose(softmax(why.base + why.contributions.sum(axis=1), axis=1), expected, atol=1e-9)
    assert_allclose(
        why.contributions.mean(axis=2), 0, atol=1e-14 * abs(why.contributions).max() + 1e-9
    )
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
@settings(max_examples=2)
@given(data=st.data())
def test_threads_change_nothing(name, data):
    X, y = data.draw(tables(CASES[name]))
    rows, scales = np.random.default_rng(0).integers([len(y), 900], size=(200_000, 2)).T
    X, y = X[rows].with_columns(pl.selectors.float() * (1 + scales / 7)), y[rows]
    one, many = (CASES[name].model(n_jobs=n).fit(X, y).predict_proba(X) for n in (1, 5))
    assert_array_equal(one, many)
