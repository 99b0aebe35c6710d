import datetime
import sqlite3

import duckdb
import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy.special import expit

import ladybayes as lb
from ladybayes.export.scorecard import Scale, scorecard, write_scorecard

NAMES = ["own", "rent", "=1+1", "it's\n*/ --", "父母"]


@pytest.fixture(scope="module")
def loans():
    rng = np.random.default_rng(0)
    age, home, day = (
        rng.integers(18, 80, 4000),
        rng.integers(6, size=4000),
        rng.integers(365, size=4000),
    )
    debt = rng.choice([-999, np.nan, *np.arange(40) / 10], 4000)
    risk = (40 - age) / 20 + home / 3 + np.nan_to_num(debt.clip(-1), nan=3) / 2 + day / 300 - 4
    X = pl.DataFrame(
        {
            "id": [f"n{row}" for row in range(4000)],
            "age": age,
            "home": [[*NAMES, None][at] for at in home],
            "debt": pl.Series(debt, nan_to_null=True),
            "opened": np.datetime64("2024-01-01") + day,
        }
    )
    return X, np.where(rng.random(4000) < expit(risk), "bad", "good")


@pytest.fixture(scope="module")
def model(loans):
    return lb.NaiveBayes("woe", positive="bad").fit(*loans)


def exact_scores(model, X, points=600, odds=50, pdo=20):
    bad, good = model.predict_proba(X).T
    return points + pdo * np.log2(good / bad / odds)


def holds(text, value):
    """Read a card's range as a person would."""
    if value is None or text == "(blank)":
        return value is None and text == "(blank)"
    if isinstance(value, str):
        return value in text.split(" | ")
    if "," not in text:
        return value == float(text)
    read = datetime.date.fromisoformat if isinstance(value, datetime.date) else float
    low, high = text[1:-1].split(", ")
    return (low == "-inf" or value > read(low) or f"[{value}" in text) and (
        high == "inf" or value <= read(high)
    )


def test_points_read_off_the_card_add_up_to_the_score(model, loans):
    X = loans[0][:300]
    base, *bins = scorecard(model.model_, Scale(500, 20, 40)).rows(named=True)
    for row, exact in zip(X.rows(named=True), exact_scores(model, X, 500, 20, 40), strict=True):
        # A code comes after the range that surrounds it, and overrules it.
        points = {b["column"]: b["points"] for b in bins if holds(b["range"], row[b["column"]])}
        assert len(points) == 4
        assert base["points"] + sum(points.values()) == pytest.approx(exact, abs=2.5)


def test_each_bin_s_figures_follow_from_its_counts(model, loans):
    card = scorecard(model.model_, Scale())
    assert set(card.group_by("column").agg(pl.sum("rows"))["rows"]) == {4000}
    bins = card.filter(pl.col("column") == "age")
    bad, good = bins["events"].to_numpy(), (bins["rows"] - bins["events"]).to_numpy()
    assert bad.sum() == (loans[1] == "bad").sum()
    evidence = np.log(good / good.sum() / (bad / bad.sum()))
    np.testing.assert_allclose(bins["event_rate"], bad / (bad + good))
    np.testing.assert_allclose(bins["weight_of_evidence"], evidence, atol=1e-9)
    information = (good / good.sum() - bad / bad.sum()) * evidence
    np.testing.assert_allclose(bins["information_value"], information, atol=1e-9)


@pytest.mark.parametrize("dialect", ["duckdb", "sqlite"])
def test_the_sql_gives_the_score(model, loans, dialect, tmp_path):
    odd = loans[0][:2].with_columns(home=pl.Series(["boat", " RENT"]), debt=pl.Series([np.inf, -5]))
    odd = odd.with_columns(opened=datetime.date(2030, 1, 1))
    X = pl.concat([loans[0][2:300], odd])
    write_scorecard(model.model_, tmp_path / "card.sql", Scale(), dialect, "loans", ["id", "age"])
    sql = (tmp_path / "card.sql").read_text("utf-8")
    if dialect == "duckdb":
        database = duckdb.connect()
        database.register("loans", X)
    else:
        database = sqlite3.connect(":memory:")
        X.with_columns(pl.col("opened").cast(str)).to_pandas().to_sql("loans", database)
    ids, ages, scores, *_ = zip(*database.execute(sql).fetchall(), strict=True)
    database.close()
    assert (ids, ages) == (tuple(X["id"]), tuple(X["age"]))
    np.testing.assert_allclose(scores, exact_scores(model, X), atol=2.5)
    assert 'WHEN "debt" = -999' in sql
    assert 'WHEN "home" IN (' in sql


@pytest.mark.parametrize("name", ["card.csv", "card.xlsx"])
def test_a_loaded_model_writes_the_same_card(model, name, tmp_path):
    model.save(tmp_path / "card.lbm")
    loaded, card = lb.load(tmp_path / "card.lbm").model_, scorecard(model.model_, Scale())
    assert_frame_equal(scorecard(loaded, Scale()), card)
    write_scorecard(loaded, tmp_path / name, Scale())
    assert lb.read_table(tmp_path / name)["points"].to_list() == card["points"].to_list()


def test_one_kept_column_needs_no_list(model, tmp_path):
    for name, keep in ("one.sql", "id"), ("listed.sql", ["id"]):
        model.to_scorecard(tmp_path / name, keep=keep)
    assert (tmp_path / "one.sql").read_bytes() == (tmp_path / "listed.sql").read_bytes()


def test_what_has_no_card(loans):
    X, y = loans[0].select("age"), loans[1]
    with pytest.raises(lb.SettingError, match=r"'age'.*family woe"):
        scorecard(lb.NaiveBayes("gaussian").fit(X, y).model_, Scale())
    with pytest.raises(lb.SettingError, match="two classes"):
        scorecard(lb.NaiveBayes("histogram").fit(X, np.arange(4000) % 3).model_, Scale())
    with pytest.raises(lb.SettingError, match="above 0"):
        Scale(odds=0)
