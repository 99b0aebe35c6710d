"""Learned corrections, interactions and monotone effects."""

import pickle

import duckdb
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit
from sklearn.metrics import log_loss

import ladybayes as lb
from ladybayes.scoring.forms import Curve
from ladybayes.scoring.terms import INTERACTION


def drawn(log_odds, size=3000, seed=0):
    """Independent columns, and a label with these log odds."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.normal(size=(size, 4)), columns=list("abcd"))
    X["shop"] = random.choice(["north", "south", "east"], size)
    return X, (random.random(size) < expit(log_odds(X))).astype(int)


def difference(size=3000, seed=0):
    """The label depends on b - a, and a says nothing alone."""
    X, y = drawn(lambda X: 3 * X["b"], size, seed)
    return X.assign(b=X["a"] + X["b"] / 2), y


def crossed(X):
    return X["a"] + 2 * np.sign(X["b"]) * np.where(X["shop"] == "north", 1, -1)


def three_way(X):
    return 3 * np.sign(X["a"] * X["b"] * X["c"])


def loss(model, X, y):
    return log_loss(y, model.predict_proba(X))


def interactions(model):
    return [term for term in model.model_.terms if len(term.columns) > 1]


def corrected(model):
    return [part.columns for part in model.model_.plan.parts if part.correction]


def effect(model, X, column, values):
    """The second class's log odds, as (rows, values), with the column set to each value."""
    repeated = X.loc[X.index.repeat(len(values))].assign(**{column: np.tile(values, len(X))})
    return np.diff(model.predict_log_proba(repeated)).reshape(len(X), -1)


def test_a_column_that_says_nothing_alone_is_corrected_for_the_others():
    model, (X, y) = lb.NaiveBayes().fit(*difference()), difference(seed=1)
    assert not interactions(model)
    assert loss(model, X, y) < 1.1 * log_loss(y, expit(6 * (X["b"] - X["a"])))
    steps = np.diff(effect(model, X[:1], "a", np.linspace(-1.5, 1.5, 200)))
    assert np.abs(steps).sum() < 1.15 * -steps.sum()  # it falls, with hardly a bump


@pytest.mark.parametrize("seed", range(3))
def test_nothing_is_added_where_the_textbook_model_is_true(seed):
    random = np.random.default_rng(seed)
    y = random.integers(2, size=4000)
    model = lb.NaiveBayes(interactions="auto").fit(random.normal(y[:, None] / 2, 1, (4000, 6)), y)
    assert all(isinstance(term.form, Curve) for term in model.model_.terms)


@pytest.mark.parametrize("options", [{"families": "gaussian"}, {"weights": None}])
def test_named_families_and_textbook_weights_get_no_correction(options):
    X, y = difference()
    assert not corrected(lb.NaiveBayes(**options).fit(X[[*"abcd"]], y))


@pytest.mark.parametrize(("log_odds", "columns"), [(crossed, {"b", "shop"}), (three_way, {*"abc"})])
def test_interactions_are_found(log_odds, columns):
    model, (X, y) = (
        lb.NaiveBayes(interactions="auto").fit(*drawn(log_odds)),
        drawn(log_odds, seed=1),
    )
    assert {*max(interactions(model), key=lambda term: term.importance).columns} == columns
    assert loss(model, X, y) < log_loss(y, expit(log_odds(X))) + 0.15


def test_classes_that_differ_in_correlation_get_a_joint_gaussian():
    random = np.random.default_rng(0)
    y = np.arange(400) % 2
    X = random.normal(size=(400, 8)) + y[:, None] * random.normal(size=(400, 1))
    X /= np.sqrt(1 + y[:, None])
    model = lb.NaiveBayes(interactions="auto").fit(X[:200], y[:200])
    assert "joint_gaussian" in [term.family for term in interactions(model)]
    assert loss(model, X[200:], y[200:]) < 0.6


def test_interactions_do_not_remember_the_rows_of_one_customer():
    X, y = drawn(lambda X: X["a"], size=300)
    rows = np.arange(300).repeat(6)
    model = lb.NaiveBayes(interactions="auto").fit(X.iloc[rows], y[rows], groups=rows)
    new = drawn(lambda X: X["a"], seed=1)
    assert loss(model, *new) < 1.02 * loss(lb.NaiveBayes().fit(X, y), *new)


def test_an_unknown_cell_drops_its_interactions_and_keeps_the_other_main_effects():
    X, y = drawn(lambda X: 2 * X["a"] + X["a"] * X["b"] ** 2 - 1)
    model = lb.NaiveBayes(interactions="auto").fit(X, y)
    assert interactions(model)
    assert model.predict_proba_one({})[1] == pytest.approx(y.mean())
    assert model.predict_proba_one({"a": 1.5})[1] > 0.85
    assert model.predict_proba_one({"a": -1.5})[1] < 0.1


@pytest.fixture(scope="module")
def blanks():
    X, y = drawn(lambda X: crossed(X) + three_way(X), size=1500)
    X = X.mask(np.random.default_rng(0).random(X.shape) < 0.05)
    model = lb.NaiveBayes(interactions="auto").fit(X, y)
    assert {len(term.columns) for term in interactions(model) if term.id.role == INTERACTION} == {
        2,
        3,
    }
    return model, X, y


def test_order_units_and_weights_change_nothing(blanks):
    model, X, y = blanks
    random, expected = np.random.default_rng(0), model.predict_proba(X)
    order, other = random.permutation(len(y)), X.assign(a=X["a"] * 2.54e50)[X.columns[::-1]]
    shuffled = lb.NaiveBayes(interactions="auto").fit(other.iloc[order], y[order])
    assert_allclose(shuffled.predict_proba(other), expected, atol=1e-6)

    weights = random.integers(1, 4, len(y))
    rows = np.arange(len(y)).repeat(weights)
    weighted = lb.NaiveBayes(interactions="auto").fit(X, y, weights)
    repeated = lb.NaiveBayes(interactions="auto").fit(X.iloc[rows], y[rows])
    assert_allclose(weighted.predict_proba(X), repeated.predict_proba(X), atol=1e-6)


def test_interactions_are_saved_merged_and_run_in_sql(blanks, tmp_path):
    model, X, y = blanks
    expected = model.predict_proba(X)
    model.save(tmp_path / "model.lbm")
    loaded = lb.load(tmp_path / "model.lbm")
    assert_array_equal(loaded.predict_proba(X), expected)
    halves = [loaded.empty_copy().partial_fit(X[at::2], y[at::2]) for at in (0, 1)]
    assert_allclose(halves[0].merge(halves[1]).predict_proba(X), expected, atol=1e-9)
    with duckdb.connect() as database:
        database.register("data", X)
        scored = pd.DataFrame(database.sql(model.to_sql()).fetchall())
    assert_allclose(scored.iloc[:, 1:], expected, atol=1e-9)


def test_forgotten_categories_and_words_leave_the_corrections():
    X, y = drawn(crossed)
    words = np.random.default_rng(0).choice(["late", "fast", "kind", "rude", "calm"], (len(y), 6))
    words[:, 0] = np.where((y == 1) & (words[:, 0] != "calm"), "good", words[:, 0])
    X["note"] = [" ".join([*row, shop]) for row, shop in zip(words, X["shop"], strict=True)]
    model = lb.NaiveBayes(interactions="auto").fit(X, y)
    assert {("shop",), ("note",)} <= {*corrected(model)}
    model.forget(X[X["shop"] == "east"], y[X["shop"] == "east"])
    assert b"east" not in pickle.dumps(model.model_.plan.parts)


def wavy(X):
    return X["a"] + np.sin(4 * X["a"]) + X["a"] * X["b"] + X["c"] * X["d"]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"weights": None},
        {"pairs": [("a", "b")]},
        {"pairs": "auto"},
        {"interactions": "auto"},
        {"families": {"a": "kde"}},
        {"families": {"a": "gaussian"}, "weights": None},
    ],
    ids=str,
)
def test_a_monotone_effect_holds_for_every_row_and_after_more_rows(options, tmp_path):
    X, y = drawn(wavy)
    model, values = lb.NaiveBayes(monotone={"a": 1}, **options).fit(X, y), np.linspace(-6, 6, 150)
    rising = effect(model, X[:40], "a", values)
    assert np.diff(rising).min() > -1e-9
    assert (rising[:, -1] - rising[:, 0]).mean() > 2
    model.save(tmp_path / "model.lbm")
    contrary = lb.load(tmp_path / "model.lbm").partial_fit(*drawn(lambda X: -3 * X["a"], 9000))
    assert np.diff(effect(contrary, X[:40], "a", values)).min() > -1e-9


def test_the_direction_is_that_of_the_positive_class():
    X, y = drawn(wavy)
    model = lb.NaiveBayes(monotone={"a": -1}, positive=0).fit(X, y)
    assert np.diff(effect(model, X[:1], "a", [-2, 2])) > 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"monotone": {"shop": 1}}, "'shop' cannot be monotone"),
        ({"monotone": {"a": "up"}}, r"1 \(rising\)"),
        ({"monotone": {"e": 1}}, "no column"),
        ({"interactions": 3}, "'auto' or None"),
        ({"interactions": "auto", "weights": None}, "need weights='auto'"),
    ],
)
def test_bad_settings_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        lb.NaiveBayes(**options).fit(*drawn(wavy, size=50))


def test_monotone_needs_two_classes():
    X, _ = drawn(wavy, size=60)
    with pytest.raises(ValueError, match="two classes"):
        lb.NaiveBayes(monotone={"a": 1}).fit(X, np.arange(60) % 3)


def test_a_column_with_codes_stays_out_of_the_joint_gaussian():
    X, y = drawn(lambda X: 2 * X["a"] * X["b"])
    X.loc[::30, "c"] = -9999
    terms = interactions(lb.NaiveBayes(interactions="auto").fit(X, y))
    assert [term.columns for term in terms if term.family == "joint_gaussian"] == [("a", "b", "d")]


def test_a_true_pair_brings_no_columns_of_noise():
    X, y = drawn(lambda X: 2 * crossed(X))
    model = lb.NaiveBayes(interactions="auto").fit(X, y)
    used = {name for term in interactions(model) for name in term.columns}
    assert {"b", "shop"} <= used <= {"a", "b", "shop"}


def test_a_code_takes_no_correction_from_its_neighbours():
    X, y = difference(20_000)
    random = np.random.default_rng(1)
    X["score"] = np.where(y, 400, 600) + random.integers(-250, 250, len(y))
    is_coded = random.random(len(y)) < np.where(y, 0.004, 0.04)
    X.loc[is_coded, "score"] = -9999
    model = lb.NaiveBayes().fit(X, y)
    assert ("score",) in corrected(model)
    expected = model.predict_proba(X[is_coded])[:, 1].mean()
    assert expected == pytest.approx(y[is_coded].mean(), abs=0.01)


def test_forgetting_a_category_equals_never_having_learned_it():
    X, y = drawn(crossed)
    whole, is_north = lb.NaiveBayes(interactions="auto").fit(X, y), X["shop"] == "north"
    rest = whole.empty_copy().partial_fit(X[~is_north], y[~is_north])
    whole.forget(X[is_north], y[is_north])
    assert_allclose(whole.predict_proba(X), rest.predict_proba(X), atol=1e-9)
