"""A model on new rows: what `check` finds, and when scoring warns."""

import json
import warnings
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy import sparse

import ladybayes as lb
from ladybayes.drift.watch import DriftWatch

RELEASED = Path(__file__).parents[1] / "released" / "format-1"
WORDS = np.array(
    ["rain", "wind", "cold", "goal", "team", "late", "card", "fee", "bank", "open", "shut", "blue"]
)


def customers(size, seed):
    random = np.random.default_rng(seed)
    left = random.random(size) < 0.3
    days = random.integers(0, 700, size) + 19_000
    return pl.DataFrame(
        {
            "glucose": random.normal(100 + 30 * left, 20),
            "tenure": random.exponential(np.where(left, 10, 40)).round(),
            "noise": random.lognormal(0, 2, size),
            "plan": np.where(random.random(size) < 0.3 + 0.4 * left, "monthly", "yearly"),
            "shop": [f"s{code}" for code in random.integers(size // 3, size=size) % 600],
            "note": [" ".join(WORDS[random.binomial(11, 0.4 + 0.1 * each, 6)]) for each in left],
            "joined": days.astype("datetime64[D]"),
            "left": np.where(left, "yes", "no"),
        }
    )


@pytest.fixture(scope="module")
def model():
    return lb.NaiveBayes().fit(customers(2000, 0), "left")


@pytest.fixture(scope="module")
def new():
    return customers(2000, 1)


def figures(found, column):
    return found.columns.row(by_predicate=pl.col("column") == column, named=True)


@pytest.mark.parametrize("size", [60, 300, 3000])
@pytest.mark.parametrize("seed", range(3))
def test_rows_like_the_training_rows_have_not_drifted(size, seed):
    old, new = customers(2 * size, seed).iter_slices(size)
    model = lb.NaiveBayes().fit(old, "left")
    assert lb.check(model, new).drifted == []
    with warnings.catch_warnings(action="error"):
        model.predict(new)


@pytest.mark.parametrize(
    "change",
    [
        pl.col("glucose") / 18,
        pl.col("tenure") * 30,
        pl.col("plan").replace({"monthly": "M2M"}),
        pl.when(pl.col("noise") > 1).then("glucose"),
        pl.col("note").str.reverse(),
    ],
    ids=["smaller units", "larger units", "renamed", "blank", "another language"],
)
def test_a_column_that_has_moved_is_named(model, new, change):
    moved, name = new.with_columns(change), new.select(change).columns[0]
    found = lb.check(model, moved)
    assert found.drifted == [name] == found.columns["column"][:1].to_list()
    for rows in moved, moved.to_pandas(), moved.to_arrow(), moved.lazy(), moved[:200].to_dicts():
        with pytest.warns(lb.DriftWarning, match=f"column '{name}'"):
            model.predict_proba(rows)


@pytest.fixture
def looks(monkeypatch):
    """An entry for each batch that has had a closer look."""
    made, look_at = [], DriftWatch.look_at
    monkeypatch.setattr(DriftWatch, "look_at", lambda *given: made.append(look_at(*given)))
    return made


@pytest.mark.parametrize("method", ["predict", "predict_joint_log_proba", "predict_frame"])
def test_only_rows_that_fail_the_screen_get_a_closer_look(model, new, method, looks):
    getattr(model, method)(new)
    assert not looks
    for name, change in (
        ("glucose", pl.col("glucose") / 18),
        ("plan", pl.lit("M2M")),
        ("note", pl.lit("")),
    ):
        with pytest.warns(lb.DriftWarning, match=f"column '{name}'"):
            getattr(model, method)(new.with_columns(change.alias(name)))


@pytest.mark.parametrize("layout", [sparse.csr_array, np.asarray])
@pytest.mark.parametrize("family", ["multinomial", "bernoulli"])
def test_counts_in_other_columns_have_drifted(family, layout, looks):
    y, rates = np.arange(1000) % 2, 3 / np.arange(1, 41) ** 2
    X = np.random.default_rng(0).poisson(np.where(y[:, None], rates, np.roll(rates, 1)))
    model = lb.NaiveBayes(family).fit(sparse.csr_array(X), y)
    model.predict(sparse.csr_array(X))
    assert not looks
    with pytest.warns(lb.DriftWarning, match=family):
        model.predict(layout(X[:, ::-1]))


def test_a_shift_in_the_later_rows_of_a_long_frame_is_named(new):
    model = lb.NaiveBayes().fit(customers(2000, 0).drop("note"), "left")
    rows = pl.concat([new] * 100 + [new.with_columns(pl.col("glucose") / 18)] * 100)
    with pytest.warns(lb.DriftWarning, match="column 'glucose'"):
        model.predict(rows)


@pytest.mark.parametrize(
    ("size", "shifted"), [(250, slice(130, None)), (1024, slice(1, None, 2))], ids=["last", "odd"]
)
def test_a_shift_in_half_of_the_rows_is_named(model, size, shifted):
    rows, unit = customers(size, 5), np.ones(size)
    unit[shifted] = 18
    with pytest.warns(lb.DriftWarning, match="column 'glucose'"):
        model.predict(rows.with_columns(pl.col("glucose") / unit))


def test_a_pattern_in_the_rows_and_infinite_cells_as_in_training_are_no_drift():
    random, y = np.random.default_rng(0), np.arange(1024) % 8
    X = {"x": random.normal(y), "z": np.where(random.random(1024) < 0.4, np.inf, random.normal(y))}
    model = lb.NaiveBayes().fit(X, y)
    assert not lb.check(model, X).drifted
    with warnings.catch_warnings(action="error"):
        model.predict(X)


def test_a_column_that_does_not_matter_is_listed_but_raises_no_warning(new):
    model = lb.NaiveBayes(weights={"noise": 0}).fit(customers(2000, 0), "left")
    moved = new.with_columns(pl.col("noise") * 1000, pl.col("glucose") + 10)
    found = lb.check(model, moved)
    assert found.drifted == ["glucose", "noise"]
    assert figures(found, "noise")["stability_index"] > figures(found, "glucose")["stability_index"]
    with warnings.catch_warnings(action="error"):
        model.predict(new.with_columns(pl.col("noise") * 1000))


def test_rare_categories_that_are_all_new_have_drifted(model, new):
    assert lb.check(model, new.with_columns(shop="x" + pl.col("shop"))).drifted == ["shop"]


def test_the_training_rows_have_not_drifted_though_many_categories_are_rare():
    random = np.random.default_rng(0)
    X = {"shop": [f"s{code}" for code in random.integers(900, size=1500)], "x": random.random(1500)}
    model = lb.NaiveBayes({"shop": "categorical"}).fit(X, X["x"] > 0.5)
    assert figures(lb.check(model, X), "shop")["stability_index"] < 0.01


def test_labels_are_matched_as_categories_are(model, new):
    accuracy = lb.check(model, new).scores.accuracy.mean
    for labels in new["left"] == "yes", (new["left"] == "yes").cast(int):
        assert lb.check(model, new, labels).scores.accuracy.mean == accuracy


def test_the_scores_are_of_the_model_s_own_priors(new):
    model = lb.NaiveBayes(priors=[0.1, 0.9]).fit(customers(500, 0), "left")
    assert lb.check(model, new).scores.accuracy.mean == pytest.approx(model.score(new, "left"))


def test_the_figures_of_a_column():
    model = lb.NaiveBayes("categorical").fit({"x": ["a"] * 5000 + ["b"] * 5000}, [0, 1] * 5000)
    found = lb.check(model, {"x": ["a"] * 8000 + ["b"] * 2000})
    expected = 0.3 * np.log(0.8 / 0.5) - 0.3 * np.log(0.2 / 0.5)
    assert figures(found, "x")["stability_index"] == pytest.approx(expected, abs=1e-3)
    odd = figures(lb.check(model, {"x": ["a"] * 5 + [None] * 2 + ["c"] * 3}), "x")
    assert (odd["blank"], odd["unseen"], odd["out_of_range"]) == (0.2, 0.3, None)

    model = lb.NaiveBayes("lognormal").fit({"x": np.linspace(1, 9, 100)}, [0, 1] * 50)
    odd = figures(lb.check(model, {"x": [1, 9, 5, 5, 5, 5, None, 10, 11, -1]}), "x")
    assert (odd["blank"], odd["unseen"], odd["out_of_range"]) == (0.1, 0.1, 0.3)


def test_the_scores_shift_and_labels_are_found_by_the_target_s_name(model, new):
    found = lb.check(model, new)
    assert found.scores.accuracy.mean == pytest.approx(model.score(new, "left"))
    assert lb.check(model, new.drop("left")).scores is None
    slipped = lb.check(model, new, new["left"].clone().scatter([0, 1], new["left"][:2] + "."))
    assert slipped.scores.accuracy.mean == found.scores.accuracy.mean
    numbers = lb.NaiveBayes().fit(customers(2000, 0).drop("note"), "left")
    same, higher = (
        lb.check(numbers, new.with_columns(pl.col("glucose") + more)).to_dict()["score_shift"]
        for more in (0, 40)
    )
    assert same["stability_index"] < 0.05 < 0.25 < higher["stability_index"]
    assert same["mean_probability"]["yes"] == pytest.approx(0.3, abs=0.03)
    assert higher["mean_probability"]["yes"] > 0.45


def test_a_model_that_has_learned_more_goes_by_its_tallies(model, new):
    grown = model.merge(model.empty_copy().partial_fit(customers(1000, 2), "left"))
    assert lb.check(grown, new).drifted == []
    assert lb.check(grown, new.with_columns(pl.col("glucose") / 18)).drifted == ["glucose"]


def test_a_released_model_is_checked_by_its_tallies():
    model, random = lb.load(RELEASED / "threshold.lbm"), np.random.default_rng(0)
    y = random.random(500) < 1 / 3
    colours = np.array(["rain", "wind", "cold", "goal", "team", "late", "下雨", "比赛"])
    rows = pl.DataFrame(
        {"bell": random.normal(y, 1), "colour": colours[random.binomial(7, 0.2 + 0.2 * y)]}
    )
    rows = rows.select(
        pl.when(pl.Series(random.random(500) > 0.08)).then(name) for name in rows.columns
    )
    assert lb.check(model, rows).drifted == []
    with pytest.warns(lb.DriftWarning, match="'bell'"):
        model.predict(rows.with_columns(pl.col("bell") + 3))


def test_the_command(model, new, cli, tmp_path):
    model.save(saved := tmp_path / "m.lbm")
    new.write_csv(same := tmp_path / "same.csv")
    new.with_columns(pl.col("tenure") * 30).drop("left").write_csv(moved := tmp_path / "moved.csv")

    ran = cli("check", saved, same, "--json", "--strict")
    found = json.loads(ran.out)
    assert (ran.code, found["drifted"]) == (0, [])
    assert found["accuracy"]["mean"] == pytest.approx(model.score(new, "left"))
    for column, expected in zip(
        found["columns"], lb.check(model, new).columns.to_dicts(), strict=True
    ):
        assert column == pytest.approx(expected)

    ran = cli("check", saved, moved, "--strict", "-o", tmp_path / "page.html")
    assert ran.code == 3
    assert "1 column has drifted: 'tenure'" in ran.out
    assert "tenure" in (tmp_path / "page.html").read_text(encoding="utf-8")
    assert cli("check", saved, moved).code == 0
    assert "漂移" in cli("check", saved, moved, "--lang", "zh").out
    assert "'tenure'" in cli("predict", saved, moved).err
    assert "differs" not in cli("predict", saved, same).err


def test_words_too_rare_to_keep_are_no_drift(tmp_path):
    rows = customers(3000, 0)
    texts, y = rows.select("note"), rows["plan"]
    lb.NaiveBayes(lb.families.Text(most_tokens=8)).fit(texts, y).save(tmp_path / "m.lbm")
    assert not lb.check(lb.load(tmp_path / "m.lbm"), texts).drifted


def test_other_customers_of_the_same_sort_have_not_drifted():
    def visits(seed):
        return (
            customers(100, seed).drop("note").with_row_index("customer_id")[np.arange(2000) % 100]
        )

    old, new = visits(0), visits(1)
    X, y = old.drop("plan").with_columns(visit=np.arange(2000) // 100), old["plan"]
    model = lb.NaiveBayes().fit(X, y)
    new = new.with_columns(visit=X["visit"])
    assert not lb.check(model, new).drifted
    assert "glucose" in lb.check(model, new.with_columns(pl.col("glucose") / 18)).drifted
