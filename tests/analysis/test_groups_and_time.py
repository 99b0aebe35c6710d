"""Rows that belong together are held out together, and rows in time are tested forward."""

import json

import numpy as np
import polars as pl
import pytest
from pytest import approx
from sklearn.neighbors import KNeighborsClassifier

import ladybayes as lb
from ladybayes.analysis.splits import Splitting


def dated(drifts, rows=2000):
    """If it drifts, x points the other way in the last third."""
    random = np.random.default_rng(0)
    y, day = random.integers(2, size=rows), random.integers(300, size=rows)
    x = random.normal(np.where(drifts & (day > 200), -2.0, 2.0) * y)
    return pl.DataFrame({"day": np.datetime64("2024-01-01") + day, "x": x, "y": y})


@pytest.mark.parametrize("options", [{}, {"folds": 4}, {"stratify": True}, {"shuffle": False}])
def test_no_group_is_on_both_sides(options):
    table, who = dated(False, 400).drop("day"), np.random.default_rng(1).integers(60, size=400)
    result = lb.evaluate(lb.GaussianNB(), table, "y", groups=who, **options)
    for train, test in result.splits:
        assert not set(who[train]) & set(who[test])
        assert len(train) + len(test) == 400
    assert result.to_dict()["groups"] == {"column": None, "count": 60, "held_out_whole": True}


def customers(n, rows_each, seed):
    random = np.random.default_rng(seed)
    y = random.integers(2, size=n)
    return pl.DataFrame(
        {
            "customer": np.char.add(f"C{seed}-", np.arange(n).astype(str)).repeat(rows_each),
            "x": random.normal(y.repeat(rows_each)),
            "y": y.repeat(rows_each),
        }
    )


def test_customers_are_found_and_scored_as_new_ones_would_be():
    old, new = customers(800, 3, seed=0), customers(2000, 3, seed=1)
    result = lb.evaluate(lb.NaiveBayes(), old, "y", folds=4)
    on_new = lb.evaluate(lb.NaiveBayes(), old, "y", test=(new, "y"))
    assert result.log_loss.mean == approx(on_new.log_loss.mean, rel=0.08)
    assert result.to_dict()["groups"]["column"] == "customer"
    assert "'customer'" in str(result)
    assert "--group none" in str(result)
    assert "groups" not in lb.evaluate(lb.NaiveBayes(), old, "y", groups=False).to_dict()


def test_a_challenger_cannot_gain_by_remembering_copies():
    random = np.random.default_rng(0)
    X, y = np.tile(random.normal(size=(500, 4)), (2, 1)), np.tile(random.integers(2, size=500), 2)
    honest, fooled = (lb.evaluate(KNeighborsClassifier(1), X, y, groups=g) for g in (None, False))
    assert honest.accuracy.mean < 0.6 < 0.8 < fooled.accuracy.mean
    assert "copies" in str(honest)
    assert "--group none" in str(honest)


@pytest.mark.parametrize("model", [lb.GaussianNB(), lb.NaiveBayes(), lb.NaiveBayes("kde")])
def test_a_named_group_column_is_no_predictor(model):
    result = lb.evaluate(model, customers(100, 3, seed=0), "y", groups="customer", repeats=6)
    assert list(result.model.inputs.schema) == ["x"]


def test_stratified_groups_spread_a_rare_class():
    groups, codes = np.arange(200) // 2, np.isin(np.arange(200), [1, 21, 41, 61]).astype(np.int32)
    for _, test in Splitting(repeats=5, folds=4, stratify=True).random(codes, groups):
        assert codes[test].sum() == 1


@pytest.mark.parametrize("folds", [None, 3])
def test_time_trains_on_earlier_days_alone(folds):
    table = dated(False).with_columns(day=pl.when(pl.int_range(2000) >= 7).then("day"))
    result = lb.evaluate(lb.NaiveBayes(), table, "y", time="day", folds=folds)
    assert len(result.splits) == (folds or 1)
    for train, test in result.splits:
        assert table["day"][train].max() < table["day"][test].min()
        assert len(test) == approx(500, abs=15)
    assert len(train) + len(test) == 1993
    assert "having no time: 7" in str(result)
    assert result.to_dict()["time"] == "day"


def test_time_with_groups_tests_new_groups_on_later_rows():
    table, who, year = dated(False, 400).drop("day"), np.arange(400) // 4, np.arange(400) % 4
    ((train, test),) = lb.evaluate(lb.GaussianNB(), table, "y", time=year, groups=who).splits
    assert (set(year[train]), set(year[test])) == ({0, 1, 2}, {3})
    assert (len(set(who[train])), len(set(who[test]) - set(who[train]))) == (75, 25)


@pytest.mark.parametrize(
    ("time", "message"),
    [(["a", "b"] * 50, "neither dates"), ([1] * 100, "1 different"), ([1], "each of 100")],
)
def test_times_that_give_no_order(time, message):
    with pytest.raises(lb.DataError, match=message):
        lb.evaluate(lb.NaiveBayes(), dated(False, 100), "y", time=time)


def test_a_clearly_worse_forward_split_is_given_unasked():
    result = lb.evaluate(lb.NaiveBayes(), dated(True), "y")
    asked = lb.evaluate(lb.NaiveBayes(), dated(True), "y", time="day")
    assert result.to_dict()["forward"] == asked.to_dict()
    assert asked.log_loss.mean > 1.5 * result.log_loss.mean
    assert all(f"{each.log_loss.mean:.4f}" in str(result) for each in (result, asked))
    assert "forward" not in lb.evaluate(lb.NaiveBayes(), dated(False), "y").to_dict()


def test_the_command_takes_group_time_and_test(cli, tmp_path):
    table = dated(True, 600).with_columns(who=pl.int_range(600) // 3)
    old, new = tmp_path / "old.csv", tmp_path / "new.csv"
    table[:450].write_csv(old)
    table[450:].write_csv(new)
    for option, keywords in [
        (["--group", "WHO"], {"groups": "who"}),
        (["--time", "Day"], {"time": "day"}),
        (["--test", new], {"test": (table[450:], "y")}),
    ]:
        found = json.loads(cli("evaluate", old, "-t", "y", "--json", *option).out)
        wanted = lb.evaluate(lb.NaiveBayes(), table[:450], "y", **keywords)
        assert found["log_loss"]["mean"] == approx(wanted.log_loss.mean)
