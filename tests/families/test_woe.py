from itertools import combinations, pairwise

import numpy as np
import polars as pl
import pytest
from scipy.special import expit

import ladybayes as lb
from ladybayes.data.frames import as_table
from ladybayes.data.labels import as_labels
from ladybayes.export.scorecard import Scale, scorecard
from ladybayes.families import WoE
from ladybayes.planning import woe_binning
from ladybayes.planning.sample import Sample


def drawn(chances, seed=1):
    return (np.random.default_rng(seed).random(len(chances)) < chances).astype(int)


def bins_of(x, y, family="woe", **settings):
    model = lb.NaiveBayes(family, weights=None, **settings).fit(pl.DataFrame({"x": x}), y)
    return scorecard(model.model_, Scale())[1:]


def normal(n_rows, seed=0):
    return np.random.default_rng(seed).normal(size=n_rows).round(2)


@pytest.mark.parametrize("seed", range(5))
def test_a_trend_gets_a_few_monotone_bins_of_the_least_share(seed):
    x = normal(2000, seed)
    bins = bins_of(x, drawn(expit(x - 1)), WoE(min_share=0.08))
    assert 3 <= len(bins) <= 10
    assert bins["event_rate"].is_sorted()
    assert bins["rows"].min() >= 160


def test_a_clear_valley_is_kept_unless_a_direction_is_given():
    x = normal(5000)
    y = drawn(expit(x * x + 0.3 * x - 2))
    rates = bins_of(x, y)["event_rate"]
    assert min(rates[0], rates[-1]) > 3 * rates.min()
    for held in bins_of(x, y, WoE(direction=1)), bins_of(x, y, monotone={"x": 1}):
        assert len(held) > 2
        assert held["event_rate"].is_sorted()


def test_a_direction_is_of_the_positive_class():
    x = normal(2000)
    bins = bins_of(x, drawn(expit(x)), WoE(direction=-1), positive=0)
    assert len(bins) > 2
    assert bins["event_rate"].is_sorted(descending=True)


def test_given_edges_stay_and_a_direction_pools_those_that_break_it():
    x, y = np.repeat([1, 2, 3], 10), np.tile(np.arange(10), 3) < np.repeat([4, 2, 8], 10)
    bins = bins_of(x, y, WoE(edges=[2, 1]))
    assert bins["range"].to_list() == ["(-inf, 1]", "(1, 2]", "(2, inf)"]
    assert bins["weight_of_evidence"][0] == pytest.approx(np.log((6 / 16) / (4 / 14)))
    assert bins_of(x, y, WoE(edges=[1, 2], direction=1))["event_rate"].to_list() == [0.3, 0.8]


@pytest.mark.parametrize("monotone", [None, {"x": -1}])
def test_codes_and_blanks_get_their_own_rates(monotone):
    x = np.random.default_rng(0).integers(300, 851, 20_000).astype(float)
    chances = expit((500 - x) / 100)
    for at, (code, rate) in enumerate([(-9999, 0.05), (-8888, 0.9), (9999, 0.5), (np.nan, 0.7)]):
        x[at::100], chances[at::100] = code, rate
    bins = bins_of(x, drawn(chances), monotone=monotone)[-4:]
    assert bins["range"].to_list() == ["-9999", "-8888", "9999", "(blank)"]
    assert bins["event_rate"].to_list() == pytest.approx([0.05, 0.9, 0.5, 0.7], abs=0.08)
    assert bins["points"].arg_sort().to_list() == [1, 3, 2, 0]


def test_a_given_code_inside_a_range_leaves_that_range_whole():
    x = np.tile([-2, -1, 0, 1, 2], 40)
    bins = bins_of(x, drawn(np.where(x == 0, 0.9, 0.3)), WoE(edges=[1], special=[0]))
    assert dict(bins["range", "rows"].rows()) == {"(-inf, 1]": 120, "(1, inf)": 40, "0": 40}


def test_a_tail_below_zero_is_no_code():
    x = np.random.default_rng(0).normal(14, 5, 20_000).round().clip(-2)
    assert bins_of(x, drawn(expit(x / 5 - 3)))["range"].str.starts_with("(").all()


def test_like_and_rare_categories_are_merged_and_the_rarest_are_not_named():
    rare, people = [f"rare {n}" for n in range(8)], [f"person {n}" for n in range(10)]
    names = [*np.repeat(["a", "b", "c", "d"], 100), *np.repeat(rare, 5), *people]
    y = np.tile(np.arange(10), 45) < np.repeat([1, 6, 1, 6, 9], [100, 100, 100, 100, 50])
    bins = bins_of(names, y)
    assert bins["range"].to_list() == [" | ".join(rare), "b | d", "a | c", "(other)"]
    assert bins["rows", "points"].row(-1) == (10, 0)


def test_a_date_past_the_training_range_gives_no_evidence():
    days = np.arange(3000) % 300
    X = pl.DataFrame({"day": np.datetime64("2024-01-01") + days})
    y = drawn(np.where(days > 270, 0.9, 0.2))
    model = lb.NaiveBayes("woe").fit(X, y)
    assert model.predict_proba_one({"day": "2024-10-20"})[1] > 0.8
    assert model.predict_proba_one({"day": "2025-03-01"})[1] == pytest.approx(y.mean())
    assert model.scorecard()["range"][-1].endswith(", 2024-10-26]")


@pytest.mark.parametrize("weights", [None, "auto"])
def test_copies_and_large_weights_add_no_bins(weights):
    X = np.random.default_rng(0).normal(size=(400, 4))
    y, model = drawn(expit(X[:, 0])), lb.NaiveBayes("woe", weights=weights)
    once = model.fit(X, y).scorecard()["range"].to_list()
    assert model.fit(X.repeat(3, axis=0), y.repeat(3)).scorecard()["range"].to_list() == once
    assert model.fit(X, y, np.full(400, 500)).scorecard()["range"].to_list() == once


@pytest.mark.parametrize("n_names", [40, 10**9])
def test_categories_of_noise_get_no_points(n_names):
    names = [f"n{each}" for each in np.random.default_rng(0).integers(n_names, size=3000)]
    assert bins_of(names, drawn(np.full(3000, 0.3)))["points"].abs().max() <= 1


@pytest.mark.parametrize("seed", range(20))
def test_the_cuts_are_the_best_of_all(seed):
    pieces = np.random.default_rng(seed).integers(1, 60, (7, 2)).astype(float)
    labels = as_labels([0, 1], 2, pieces.sum(axis=0))
    sample, gain = Sample(as_table([[0], [1]]), labels, labels.counts), woe_binning._gain(pieces)

    def worth(cuts):
        bins = np.add.reduceat(pieces, [0, *cuts])
        ways = np.sign(np.diff(bins[:, 1] / bins.sum(axis=1)))
        cost = len(cuts) * max(woe_binning._BIN_NATS, woe_binning._BIN_SHARE * gain)
        turn = max(woe_binning._TURN_NATS, woe_binning._TURN_SHARE * gain)
        cost += turn * sum(a != b for a, b in pairwise(ways))
        return (
            woe_binning._gain(bins) - cost if bins.sum(axis=1).min() >= 0.1 * pieces.sum() else -1
        )

    best = max(worth(cuts) for size in range(7) for cuts in combinations(range(1, 7), size))
    assert worth(woe_binning._best_cuts(pieces, sample, 0.1, None)[0]) == pytest.approx(best)


def test_shards_merge_into_one_fit_and_it_is_saved(tmp_path):
    x = normal(900)
    X, y = pl.DataFrame({"x": x, "sign": np.where(x > 0, "up", "down")}), drawn(expit(x))
    model = lb.NaiveBayes("woe").fit(X, y)
    model.save(tmp_path / "card.lbm")
    shards = [
        lb.load(tmp_path / "card.lbm").empty_copy().partial_fit(X[rows], y[rows])
        for rows in (slice(300), slice(300, None))
    ]
    np.testing.assert_allclose(shards[0].merge(shards[1]).predict_proba(X), model.predict_proba(X))


@pytest.mark.parametrize("x", [[None] * 6, [1.5] * 6, ["a"] * 6])
def test_a_column_that_never_varies_gets_no_points(x):
    assert not bins_of(x, [0, 1, 0, 0, 1, 0])["points"].to_numpy().any()


def test_what_is_refused():
    with pytest.raises(lb.SettingError, match="two classes, and there are 3"):
        bins_of([1, 2, 3], list("abc"))
    for wrong in {"edges": [np.inf]}, {"special": "x"}, {"direction": "up"}, {"min_share": 5}:
        with pytest.raises(lb.SettingError, match=next(iter(wrong))):
            WoE(**wrong)
