"""Small inputs that break naive Bayes libraries."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import sparse

import ladybayes as lb

G, GY, P_G = np.array([[1.0], [3], [5], [7]]), list("aabb"), 0.982014
C, CY = [[0], [0], [1], [1]], list("aaab")
M, MY = np.array([[3, 1], [1, 3]]), list("ab")


def plain(family, **options):
    return lb.NaiveBayes(family, weights=None, **options)


def chances(model, *row):
    """One row's probabilities, which every way of asking must agree on."""
    probabilities = model.predict_proba([list(row), list(row)])[0]
    assert model.predict_proba(np.array([row]))[0] == approx(probabilities)
    assert list(model.predict_proba_one(dict(enumerate(row))).values()) == approx(probabilities)
    return approx(probabilities, abs=1e-6)


def test_fixtures():
    assert chances(plain("gaussian").fit(G, GY), 3) == [P_G, 1 - P_G]
    assert chances(plain("categorical").fit(C, CY), 1) == [9 / 14, 5 / 14]
    assert chances(plain("multinomial").fit(M, MY), 2, 0) == [0.8, 0.2]


@pytest.mark.parametrize("unseen", [2, -1, 0.5, 1e300, np.inf, np.nan, "z"])
def test_unseen_category(unseen):
    assert chances(plain("categorical").fit(C, CY), unseen) == [0.75, 0.25]


@pytest.mark.parametrize("gap", [np.nan, None, np.inf, -np.inf, "NA", ""])
def test_missing_cell(gap):
    assert chances(plain("gaussian").fit(np.hstack([G, G]), GY), 3, gap) == [P_G, 1 - P_G]


@pytest.mark.parametrize("query", [5, 6, 1e200])
@pytest.mark.parametrize("family", ["auto", "gaussian", "gamma", "lognormal", "poisson", "kde"])
def test_constant_column(family, query):
    assert chances(plain(family).fit([[5]] * 4, list("abbb")), query) == [0.25, 0.75]


def test_constant_in_one_class():
    near = lb.NaiveBayes().fit([[2], [2], [1], [5]], GY).predict_proba([[2], [2.001]])[:, 0]
    assert near[1] == approx(near[0], abs=0.05)


@pytest.mark.parametrize("query", [1e6, 1e18, -1e300])
def test_a_useless_column_never_drowns_another(query):
    X = np.hstack([G, [[0], [2e6], [0], [2e6]]])
    assert chances(plain("gaussian").fit(X, GY), 3, query) == [P_G, 1 - P_G]


@pytest.mark.parametrize(
    ("scale", "offset"), [(1e100, 0), (1e300, 0), (1e-300, 0), (1e-160, 0), (1, 1e9), (1, 1e15)]
)
def test_extreme_units(scale, offset):
    for model in plain("gaussian"), lb.GaussianNB():
        assert chances(model.fit(G * scale + offset, GY), 3 * scale + offset) == [P_G, 1 - P_G]


@pytest.mark.parametrize("far", [1e6, 1e20, 1e308])
def test_a_far_query_goes_to_the_nearer_class(far):
    model = plain("gaussian").fit(G, GY)
    assert (chances(model, far), chances(model, -far)) == ([0, 1], [1, 0])


def test_a_distant_class_does_not_blur_the_near_ones():
    streamed = plain("gaussian").fit(G, GY).partial_fit([[-1e6], [1e6]], ["c", "c"])
    whole = plain("gaussian").fit([*G, [-1e6], [1e6]], [*GY, "c", "c"])
    assert streamed.predict_proba([[3]]) == approx(whole.predict_proba([[3]]), abs=1e-12)
    a, b, _ = whole.predict_proba([[3]])[0]
    assert a / (a + b) == approx(P_G, abs=1e-6)


def test_declared_class_with_no_rows():
    model = plain("gaussian")
    for row, label in zip(G, GY, strict=True):
        model.partial_fit([row], [label], classes=list("abc"))
    assert chances(model, 3) == [P_G, 0.017986, 0]


def test_class_arrives_late():
    for model in plain("multinomial"), lb.MultinomialNB():
        model.partial_fit([[4, 0], [0, 4]], MY).partial_fit([[3, 3]], ["c"])
        assert model.predict_proba([[2, 2]])[0, 2] == approx(0.618321, abs=1e-6)


@pytest.mark.parametrize("wild", [1e6, np.inf, 1e300])
def test_weight_zero(wild):
    model = plain("gaussian").fit([[wild], *G], ["a", *GY], sample_weight=[0, 1, 1, 1, 1])
    assert chances(model, 3) == [P_G, 1 - P_G]


@pytest.mark.parametrize("form", [np.array, sparse.csr_array, sparse.coo_matrix])
def test_no_smoothing(form):
    for model in plain("multinomial", alpha=0), lb.MultinomialNB(alpha=0):
        model.fit(form([[3, 0], [0, 3]]), MY)
        assert model.predict_proba(form([[0, 2]])).tolist() == [[0, 1]]


def test_impossible_in_every_class():
    model = plain("categorical", alpha=0).fit([[0, 0]] * 3 + [[1, 1]], CY)
    assert chances(model, 0, 1) == [0.5, 0.5]


def test_complement_honours_its_prior():
    assert chances(lb.ComplementNB(class_prior=[0.9, 0.1]).fit(M, MY), 1, 1) == [0.9, 0.1]


def test_negative_count():
    model = plain("multinomial").fit(pd.DataFrame(M, columns=["u", "v"]), MY)
    for ask in (
        lambda: model.predict_proba([[-2, 0]]),
        lambda: model.predict_proba(np.array([[-2, 0]])),
        lambda: model.predict_proba(sparse.csr_array([[-2, 0]])),
        lambda: model.predict_proba_one({"u": -2}),
    ):
        with pytest.raises(lb.DataError, match="'u' holds -2"):
            ask()


@pytest.mark.parametrize("family", ["exponential", "lognormal", "gamma", "poisson"])
def test_outside_the_support(family):
    with pytest.raises(lb.DataError, match=r"'wait' holds -1 at row 2.*gaussian"):
        plain(family).fit({"wait": [1, -1, 5, 7]}, GY)
    assert chances(plain(family).fit(G, CY), -1) == [0.75, 0.25]


@pytest.mark.parametrize("family", ["gaussian", "histogram", "kde", "multinomial"])
def test_infinity_is_refused_in_training(family):
    with pytest.raises(lb.DataError, match="'x' holds inf at row 3"):
        plain(family).fit({"x": [1, 3, np.inf, 7]}, GY)


def test_column_order(frame):
    model = plain("multinomial").fit(frame({"u": [3, 1], "v": [1, 3]}), MY)
    assert model.predict_proba(frame({"v": [0], "other": ["x"], "u": [2]}))[0, 0] == approx(0.8)
    with pytest.raises(lb.DataError, match="no column 'u'"):
        model.predict(frame({"v": [0], "w": [2]}))


def test_priors_that_round():
    model = plain("gaussian", priors=[0.7, 0.2, 0.1]).fit(G, list("abcc"))
    assert chances(model, np.nan) == [0.7, 0.2, 0.1]


def test_one_class():
    for model in plain("multinomial"), plain("complement"), lb.NaiveBayes():
        assert chances(model.fit(M, ["a", "a"]), 2, 0) == [1.0]


@pytest.mark.parametrize("code", [2_000_000, 2**62 + 1])
def test_huge_category_code(code):
    small, huge = (plain("categorical").fit(np.array(C) * top, CY) for top in (1, code))
    assert chances(huge, code) == [9 / 14, 5 / 14]
    assert chances(huge, code - 1) == [0.75, 0.25]
    assert len(pickle.dumps(huge)) < len(pickle.dumps(small)) + 100


def test_a_rare_large_code_among_small_ones():
    X = np.tile([0, 1], 5000)[:, None]
    X[5001], y = 77, np.arange(10_000) % 2
    assert plain("categorical").fit(X, y).predict_proba([[77]])[0, 1] == approx(2 / 3)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_fractional_categories(dtype):
    X = np.array([[0.2], [0.2], [0.8], [0.8]], dtype)
    for model in plain("categorical"), lb.CategoricalNB():
        assert chances(model.fit(X, CY), 0.8) == [9 / 14, 5 / 14]


def test_category_identity():
    model = plain("categorical").fit([["001"], ["001"], [1], [1.0]], CY)
    for spelling in 1, 1.0, "1", "1.0", " 1":
        assert chances(model, spelling) == [9 / 14, 5 / 14]
    flags = plain("categorical").fit([[False], [False], [True], [True]], CY)
    assert chances(flags, "TRUE") == [9 / 14, 5 / 14]


@pytest.mark.parametrize("family", ["gaussian", "categorical", "bernoulli", "histogram"])
def test_a_class_with_no_value_takes_the_pooled_distribution(family):
    X = [[0], [0], [0], [1], [None], [None]]
    assert chances(plain(family).fit(X, list("aaaabb")), 1) == [4 / 6, 2 / 6]


def test_a_very_wide_table():
    X = np.random.default_rng(0).normal(size=(20, 30_000))
    probabilities = plain("gaussian").fit(X, np.arange(20) % 2).predict_proba(X * 1e5)
    assert probabilities.sum(axis=1) == approx(1)


def test_float32_is_summed_in_float64():
    X = (1e4 + np.random.default_rng(0).normal(size=(400_000, 2))).astype(np.float32)
    model = lb.GaussianNB(var_smoothing=0).fit(X, np.zeros(len(X)))
    assert model.var_[0] == approx(X.astype(np.float64).var(axis=0), rel=1e-10)


@pytest.mark.parametrize("order", ["C", "F"])
def test_memory_is_the_output_and_a_block(order):
    X = np.random.default_rng(0).normal(size=(200_000, 50)).astype(np.float64, order=order)
    y = np.arange(len(X)) % 5
    model = plain("gaussian", n_jobs=2).fit(X, y)
    model.predict_proba(X[:9])

    def peak(work):
        tracemalloc.start()
        try:
            work()
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(lambda: model.fit(X, y)) < 0.1 * X.nbytes
    assert peak(lambda: model.predict_proba(X)) < len(X) * 5 * 8 + 6e6


@pytest.mark.parametrize("family", ["gaussian", "lognormal", "gamma"])
@pytest.mark.parametrize("rare_rows", [1, 2, 3, 4, 5])
def test_a_tiny_class_does_not_cost_the_columns_their_weights(family, rare_rows):
    y = np.arange(2000) % 2
    X = np.exp(np.random.default_rng(0).normal(1.5 * y[:, None], size=(2000, 3)) / 4)
    y[:rare_rows] = 2
    assert lb.NaiveBayes(family).fit(X, y).score(X, y) > plain(family).fit(X, y).score(X, y) - 0.01
    assert lb.NaiveBayes(family).fit(G, GY).predict_proba([[2]])[0, 0] > 0.95


def test_a_class_that_is_constant_but_for_one_row():
    y = np.arange(200) % 2
    X = np.where(y, np.random.default_rng(0).normal(3, 1, 200), 0.0)[:, None]
    X[0] = 1
    assert lb.NaiveBayes("gaussian").fit(X, y).score(X, y) > 0.95


@pytest.mark.parametrize("family", ["auto", "bernoulli", "categorical"])
def test_booleans_and_zeros_and_ones_are_alike(family):
    flags = np.arange(120) % 3 > 0
    for trained in flags, flags.astype(int):
        model = lb.NaiveBayes(family).fit({"d": trained}, flags)
        expected = model.predict_proba({"d": [False, True]})
        assert expected[1, 1] > 0.9 > 0.1 > expected[0, 1]
        assert model.predict_proba(np.array([[0.0], [1.0]])) == approx(expected)


@pytest.mark.filterwarnings("error")
def test_classes_too_far_apart_for_a_float_are_summarised_and_saved(tmp_path):
    X = np.c_[np.repeat([-1.6e308, 1.6e308], 12) * np.linspace(0.9, 1, 24), np.arange(24.0)]
    y = np.repeat(["a", "b"], 12)
    plain("gaussian").fit(X, y).save(tmp_path / "model.lbm")
    model = lb.load(tmp_path / "model.lbm")
    assert len(model.summary()) == 2
    assert model.score(X, y) == 1
