"""partial_fit, merge and forget."""

import pickle

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import log_loss

import ladybayes as lb
from ladybayes.errors import StalePlanWarning
from ladybayes.families import Gaussian


def plain(family="gaussian"):
    return lb.NaiveBayes(family, weights=None)


def column(*values):
    return np.array(values)[:, None]


@pytest.mark.parametrize("batch", [7, 100])
def test_a_stream_that_starts_with_one_row_ends_like_a_fit(diabetes, batch):
    X, y = diabetes.drop("Outcome"), diabetes["Outcome"].to_numpy()
    streamed = lb.NaiveBayes().partial_fit(X[:1], y[:1])
    for start in range(1, 576, batch):
        rows = slice(start, min(start + batch, 576))
        streamed.partial_fit(X[rows], y[rows])
    whole = lb.NaiveBayes().fit(X[:576], y[:576])
    losses = [log_loss(y[576:], model.predict_proba(X[576:])) for model in (streamed, whole)]
    assert losses[0] == pytest.approx(losses[1], rel=0.03)
    assert streamed.class_count_.sum() == 576


def test_a_column_that_starts_empty_or_numeric_is_not_lost():
    model = lb.NaiveBayes().partial_fit([{"word": None, "code": 1}], [None])
    model.partial_fit([{"word": None, "code": 1}] * 2, ["a", "b"])
    model.partial_fit(
        [{"word": "u", "code": "p"}, {"word": "v", "code": "q"}] * 20, ["a", "b"] * 20
    )
    assert model.schema_ == {"word": "category", "code": "category"}


def test_kept_rows_are_copies_and_are_never_pickled():
    X, y = np.random.default_rng(0).normal(size=(5000, 3)), np.arange(5000) % 2
    X += y[:, None]
    buffer, model = X[:2000].copy(), lb.NaiveBayes()
    model.partial_fit(buffer, y[:2000])
    buffer[:] = 0
    model.partial_fit(X[2000:], y[2000:])
    assert_allclose(model.predict_proba(X), lb.NaiveBayes().fit(X, y).predict_proba(X))
    assert len(pickle.dumps(model)) < X.nbytes / 4


def test_a_loaded_model_says_when_it_has_outgrown_its_plan(diabetes, tmp_path):
    X, y = diabetes.drop("Outcome"), diabetes["Outcome"]
    lb.NaiveBayes().fit(X[:50], y[:50]).save(tmp_path / "m.lbm")
    model = lb.load(tmp_path / "m.lbm").partial_fit(X[50:100], y[50:100])
    with pytest.warns(StalePlanWarning, match="chosen on 50 rows"):
        model.partial_fit(X[100:], y[100:])
    assert model.class_count_.tolist() == [500, 268]


def test_chunks_keep_their_precision_at_a_large_offset():
    X, y = 1e12 + np.random.default_rng(0).normal(size=(400, 1)), np.arange(400) % 2
    streamed = plain()
    for row in range(400):
        streamed.partial_fit(X[[row]], y[[row]])
    assert_allclose(streamed.predict_proba(X), plain().fit(X, y).predict_proba(X), atol=1e-9)


@pytest.mark.parametrize("family", ["gaussian", "categorical", "multinomial"])
def test_merging_tables_whose_columns_are_in_other_orders(family):
    X, y = pl.DataFrame({"u": [1, 3, 5, 7, 2, 9], "v": [4, 1, 1, 3, 2, 2]}), list("aabbab")
    merged = plain(family).fit(X[:3], y[:3]).merge(plain(family).fit(X[3:]["v", "u"], y[3:]))
    assert_allclose(merged.predict_proba(X), plain(family).fit(X, y).predict_proba(X))


def test_different_plans_do_not_merge():
    X, y = {"wait": [1, 3, 5, 7]}, list("aabb")
    with pytest.raises(lb.SettingError, match="treat 'wait' differently"):
        plain().fit(X, y).merge(plain("gamma").fit(X, y))


def test_binned_moments_do_not_grow():
    model = plain(Gaussian(bins=3)).fit(column(1, 3, 5, 7), list("aabb"))
    for grow in model.partial_fit, model.forget, plain(Gaussian(bins=3)).partial_fit:
        with pytest.raises(lb.SettingError, match="whole range"):
            grow([[1]], ["a"])


@pytest.mark.parametrize(
    ("family", "value", "label", "message"),
    [
        ("gaussian", 1e9, "a", "precision"),
        ("gaussian", 1, "c", "never learned"),
        ("gaussian", 100, "b", "never learned"),
        ("categorical", 5, "a", "would go negative"),
        ("multinomial", 100, "b", "would go negative"),
    ],
)
def test_a_refused_forget_changes_nothing(family, value, label, message):
    model = plain(family).fit(column(1, 3, 1e9, 5, 7, 6), list("aaabbb"))
    before = pickle.dumps(model)
    with pytest.raises(lb.DataError, match=message):
        model.forget([[value]], [label])
    assert pickle.dumps(model) == before


def test_precision_that_is_lost_in_steps_is_noticed():
    model = plain().fit(column(1, 3, 1e3, 1e6, 1e9, 5, 7), list("aaaaabb"))
    with pytest.raises(lb.DataError, match="precision"):
        for value in 1e9, 1e6, 1e3:
            model.forget([[value]], ["a"])


@pytest.mark.parametrize("left", [(0, 0), (5, 5), (0.1,), (0.1, 0.3)])
def test_forgetting_down_to_a_constant(left):
    X, y = column(*left, 5, 7), ["a"] * len(left) + ["b", "b"]
    model = plain().fit([*X, [1.7]], [*y, "a"]).forget([[1.7]], ["a"])
    assert_allclose(model.predict_proba(X), plain().fit(X, y).predict_proba(X), atol=1e-9)


def test_forgotten_names_leave_the_model(tmp_path):
    model = plain("categorical").fit(column("p", "q", "secret"), ["a", "b", "hidden"])
    model.forget([["secret"]], ["hidden"]).save(tmp_path / "m.lbm")
    assert model.classes_.tolist() == ["a", "b"]
    assert b"secret" not in (tmp_path / "m.lbm").read_bytes()


def test_forgotten_names_leave_a_pair_too(tmp_path):
    X = pl.DataFrame({"c": [*"ab" * 50, "secret"], "d": [*"aabb" * 25, "a"]})
    model = lb.NaiveBayes(pairs=[("c", "d")]).fit(X, [0] * 50 + [1] * 51).forget(X[100:], [1])
    model.save(tmp_path / "m.lbm")
    assert b"secret" not in (tmp_path / "m.lbm").read_bytes()
    assert lb.load(tmp_path / "m.lbm").partial_fit(X[100:], [1]).class_count_.tolist() == [50, 51]


@pytest.mark.parametrize("priors", [[0.5, 0.5], {"a": 0.5, "b": 0.5}])
def test_a_class_with_no_prior_is_refused_as_it_arrives(priors):
    model = (
        lb.NaiveBayes("gaussian", priors=priors).partial_fit([[1]], ["a"]).partial_fit([[5]], ["b"])
    )
    with pytest.raises(lb.SettingError, match="prior"):
        model.partial_fit([[9]], ["c"])
    assert model.classes_.tolist() == ["a", "b"]
