"""The automatic choice of families, and what the summary says about it."""

import numpy as np
import pandas as pd
import pytest
from faraway.datasets import pima
from sklearn.metrics import log_loss

from ladybayes import NaiveBayes, evaluate
from ladybayes.model.findings import Giveaway


def described(model, column):
    return next(row for row in model.summary().iter_rows(named=True) if row["column"] == column)


def loss_on_second_half(X, y, **settings):
    half = len(y) // 2
    model = NaiveBayes(**settings).fit(X[:half], y[:half])
    return log_loss(y[half:], model.predict_proba(X[half:]))


def test_each_shape_gets_its_family(rng):
    n = 4000
    y = rng.integers(0, 2, n)
    effects = rng.normal(size=200) * 2
    codes = rng.choice(200, (n, 4))
    X = pd.DataFrame(
        {
            "height": rng.normal(170 + 8 * y, 7),
            "error": rng.normal(0, 1 + y),
            "price": rng.lognormal(y, 1),
            "two humps": rng.normal(np.where(y, rng.choice([-2, 2, 6], n), rng.choice([0, 4], n))),
            "colour": np.where(rng.random(n) < 0.3 + 0.4 * y, "red", "blue"),
            "postcode": codes[np.arange(n), (effects[codes] * (2 * y[:, None] - 1)).argmax(axis=1)],
        }
    )
    model = NaiveBayes().fit(X, y)
    assert {name: described(model, name)["family"] for name in X} == {
        "height": "gaussian",
        "error": "gaussian",
        "price": "lognormal",
        "two humps": "histogram",
        "colour": "categorical",
        "postcode": "categorical",
    }
    assert "own width" in described(model, "error")["notes"]
    assert "codes" in described(model, "postcode")["notes"]


def test_equal_rows_of_unequal_weight_give_one_model_in_any_order(rng):
    y, weights, order = rng.integers(2, size=400), rng.random(400), rng.permutation(400)
    X = rng.poisson(2 + y[:, None], (400, 2))
    first, second = NaiveBayes().fit(X, y, weights), NaiveBayes()
    second.fit(X[order], y[order], weights[order])
    assert first.predict_proba(X) == pytest.approx(second.predict_proba(X), abs=1e-9)


def test_values_far_from_zero_give_one_model_in_any_order_of_the_rows(rng):
    y, order = rng.integers(2, size=700), rng.permutation(700)
    X = 1e15 + rng.normal(2 * y[:, None], 4, (700, 3)).round()
    first, second = NaiveBayes().fit(X, y), NaiveBayes().fit(X[order], y[order])
    assert first.predict_proba(X) == pytest.approx(second.predict_proba(X), abs=1e-9)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("unit", [5e-324, 8e306])
def test_numbers_at_either_end_of_the_floats_get_a_histogram(rng, unit):
    y = rng.integers(2, size=300)
    X = unit * (np.where(y, 20, -20) + rng.integers(-2, 3, 300))[:, None]
    model = NaiveBayes().fit(X, y)
    assert described(model, "x0")["family"] == "histogram"
    assert model.score(X, y) == 1


def test_a_spike_is_told_from_its_neighbours(rng):
    y = rng.integers(0, 2, 3000)
    amount = np.where(rng.random(3000) < 0.1 + 0.7 * y, 50.0, rng.uniform(0, 100, 3000))
    model = NaiveBayes().fit(amount[:, None], y)
    at_spike, beside = model.predict_proba([[50.0], [53.0]])[:, 1]
    assert at_spike == pytest.approx(8 / 9, abs=0.03)
    assert beside < 0.35


@pytest.mark.parametrize("values", [np.linspace(-2, 2, 50), ["a", "b"], [7.0]], ids=len)
def test_a_missing_cell_carries_what_it_says(rng, values):
    y = rng.integers(0, 2, 2000)
    column = pd.Series(rng.choice(values, 2000)).mask(rng.random(2000) < 0.1 + 0.5 * y)
    model = NaiveBayes().fit(pd.DataFrame({"x": column}), y)
    assert model.predict_proba_one({"x": None})[1] == pytest.approx(6 / 7, abs=0.04)
    present = model.predict_proba_one({"x": values[len(values) // 2]})[1]
    assert present == pytest.approx(4 / 13, abs=0.04)


def test_cells_unlike_any_in_training_give_no_evidence(rng):
    y = rng.integers(0, 3, 300)
    X = pd.DataFrame({"x": rng.normal(y), "n": y + rng.integers(0, 2, 300), "c": y.astype(str)})
    X["c"] = "c" + X["c"]
    model = NaiveBayes().fit(X, y)
    odd = pd.DataFrame({"x": [np.nan, np.inf], "n": [-np.inf, np.nan], "c": [None, "new"]})
    assert np.abs(model.explain(odd).contributions).max() < 1e-12


def test_one_wild_cell_cannot_outvote_the_row(rng):
    y = rng.integers(0, 2, 1000)
    model = NaiveBayes().fit(rng.normal(2 * y[:, None], 1, (1000, 6)), y)
    assert model.predict([[0, 0, 0, 0, 0, 1e9]]).tolist() == [0]


def test_thousands_of_useless_categories_do_no_harm(rng):
    y = rng.integers(0, 2, 12_000)
    X = pd.DataFrame({"x": rng.normal(y), "shop": [f"s{n}" for n in rng.integers(0, 3000, len(y))]})
    assert loss_on_second_half(X, y) < loss_on_second_half(X[["x"]], y) + 0.002


@pytest.mark.parametrize(
    ("column", "reason"),
    [
        (np.arange(1, 201), "row number"),
        (np.arange(0, 600, 3) + 10**6, "row number"),
        ([f"P{n:04}" for n in range(200)], "identifier"),
        ([5] * 200, "one value"),
        (["same"] * 200, "one value"),
        ([np.nan] * 200, "empty"),
        ([None] * 200, "empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_columns_that_say_nothing_are_ignored(rng, column, reason):
    y = np.repeat([0, 1], 100)
    X = pd.DataFrame({"x": rng.normal(y), "other": column})
    model = NaiveBayes().fit(X, y)
    assert described(model, "other")["family"] == "ignore"
    assert reason in described(model, "other")["notes"]
    alone = NaiveBayes().fit(X[["x"]], y).predict_proba(X[["x"]])
    np.testing.assert_allclose(model.predict_proba(X), alone, atol=1e-4)


def test_distinct_measurements_and_daily_dates_are_not_row_numbers(rng):
    y = np.repeat([0, 1], 50)
    X = pd.DataFrame({"salary": rng.choice(10**5, 100, replace=False) + y * 10**5})
    X["day"] = pd.date_range("2020-01-01", periods=100)
    assert "ignore" not in NaiveBayes().fit(X, y).summary()["family"]


def test_a_constant_column_gives_the_prior():
    model = NaiveBayes().fit([[5]] * 4, list("abbb"))
    np.testing.assert_allclose(model.predict_proba([[5], [9]]), [[0.25, 0.75]] * 2)


def test_a_column_that_is_constant_in_one_class_has_no_cliff():
    model = NaiveBayes().fit([[2], [2], [1], [5]], list("aabb"))
    at, beside = model.predict_proba([[2], [2.001]])[:, 0]
    assert abs(at - beside) < 0.05


def test_alpha_makes_a_category_column_the_textbook_one():
    model = NaiveBayes(weights=None, alpha=1).fit([["u"], ["u"], ["v"], ["v"]], list("aaab"))
    assert model.predict_proba([["v"]])[0, 0] == pytest.approx(9 / 14)


@pytest.mark.parametrize("n", [2, 3, 4, 6, 10, 20])
@pytest.mark.parametrize("spell", [float, lambda x: "high" if x > 3 else "low"])
def test_tiny_tables_learn_what_they_show(n, spell):
    y = np.arange(n) % 2
    X = [[spell(5 * label + 0.1 * row)] for row, label in enumerate(y)]
    right = NaiveBayes().fit(X, y).predict_proba(X)[np.arange(n), y]
    assert ((right > 0.55) & (right < 1)).all()


def test_the_summary_points_out_a_giveaway(rng):
    y = rng.integers(0, 2, 200)
    X = pd.DataFrame({"fair": rng.normal(y), "refund": y * rng.uniform(5, 50, 200)})
    model = NaiveBayes().fit(X, y)
    assert "gives the label away" in described(model, "refund")["notes"]
    assert "gives the label away" not in described(model, "fair")["notes"]


def test_the_summary_points_out_unmeasured_zeros(rng):
    table = pima.load()
    X = table.drop(columns="test")
    X["visits"] = rng.geometric(0.1, len(X)) - 1
    X["spent"] = rng.exponential(30, len(X)) * (rng.random(len(X)) < 0.6)
    model = NaiveBayes().fit(X, table["test"])
    flagged = {name for name in X if "not measured" in described(model, name)["notes"]}
    assert flagged == {"glucose", "diastolic", "triceps", "insulin", "bmi"}
    assert "374 zeros" in described(model, "insulin")["notes"]


@pytest.mark.parametrize("slip", [np.nan, 1])
def test_a_row_number_with_a_slip_is_still_ignored(slip):
    model = NaiveBayes().fit({"id": np.r_[slip, 1:600]}, np.arange(600) // 200)
    assert model.summary()["family"].to_list() == ["ignore"]


def test_long_numbers_are_ignored_unless_they_predict():
    random, y = np.random.default_rng(0), np.arange(600) % 2
    X = {
        "phone": random.integers(10**9, 10**10, 600),
        "price": random.integers(10**8, size=600) + 10**7 + 4 * 10**7 * y,
    }
    assert list(NaiveBayes().fit(X, y).schema_) == ["price"]


def test_whole_survey_weights_are_not_taken_for_copies(diabetes):
    weights = np.random.default_rng(0).integers(500, 3000, len(diabetes))
    losses = [
        evaluate(NaiveBayes(), diabetes, "Outcome", folds=4, sample_weight=each).log_loss.mean
        for each in (weights, None)
    ]
    assert losses[0] < 1.1 * losses[1]


def test_names_and_addresses_that_do_not_predict_are_ignored(rng):
    words = ["".join(rng.choice(list("aeioulmnrst"), 6)) for _ in range(80)]
    names, y = [" ".join(rng.choice(words, 2)) for _ in range(300)], rng.integers(2, size=300)
    X = {
        "name": names,
        "mail": [f"u{row % 280}@example.org" for row in range(300)],
        "titled": [f"{['Mr', 'Ms'][label]} {name}" for label, name in zip(y, names, strict=True)],
    }
    assert list(NaiveBayes().fit(X, y).schema_) == ["titled"]


def test_with_nothing_known_the_answer_is_the_prior(rng):
    y = rng.random(2000) < 0.3
    X = pd.DataFrame(rng.normal(y[:, None], 1, (2000, 1)) + rng.normal(0, 0.3, (2000, 4)))
    X["plan"] = np.where(rng.random(2000) < 0.3 + 0.5 * y, "monthly", "yearly")
    X["note"] = [
        " ".join(rng.choice(["very", "so", "not", ["calm", "cross"][k]], 7)) for k in y * 1
    ]
    model = NaiveBayes({"note": "text"}).fit(X, y)
    for row in {}, {"plan": "weekly"}, {"note": "unheard of"}:
        assert model.predict_proba_one(row)[True] == pytest.approx(y.mean())
    assert model.predict_proba_one({"plan": "monthly"})[True] > y.mean() + 0.1


def test_special_codes_each_have_their_own_rate(rng):
    score = rng.integers(300, 851, 10_000)
    chance = (900 - score) / 700
    codes = {-9999: 0.05, -8888: 0.9, -7777: 0.1, 999: 0.7}
    for rows, (code, rate) in zip(np.arange(400).reshape(4, -1), codes.items(), strict=True):
        score[rows], chance[rows] = code, rate
    y = rng.random(len(score)) < chance
    model = NaiveBayes().fit(score[:, None], y)
    rates = [y[score == code].mean() for code in codes]
    np.testing.assert_allclose(model.predict_proba([[c] for c in codes])[:, 1], rates, atol=0.03)
    assert "-9999, -8888, -7777, 999" in described(model, "x0")["notes"]


@pytest.mark.parametrize("n_classes", [20, 254])
def test_many_narrow_classes_are_told_apart(rng, n_classes):
    y = np.arange(n_classes).repeat(30)
    X, new = rng.normal(y, 0.1, (2, len(y)))[..., None]
    assert NaiveBayes().fit(X, y).score(new, y) > 0.99


@pytest.mark.parametrize("n_classes", [2, 3])
def test_a_class_of_one_row_keeps_its_share_among_noise(rng, n_classes):
    y = np.r_[0, rng.integers(1, n_classes, 2999)]
    model = NaiveBayes().fit(rng.normal(size=(3000, 10)), y)
    assert 0.5 < 3000 * model.predict_proba(rng.normal(size=(10_000, 10)))[:, 0].mean() < 2


@pytest.mark.parametrize("weights", ["auto", None])
@pytest.mark.parametrize("families", ["auto", {"status": "categorical", "note": "text"}], ids=str)
def test_any_column_that_restates_the_label_is_pointed_out(rng, families, weights):
    y = rng.integers(0, 2, 300)
    notes = [f"the customer has {['stayed', 'left'][k]} as of call {n}" for n, k in enumerate(y)]
    X = {"fair": rng.normal(y), "status": np.where(y, "closed", "open"), "note": notes}
    model = NaiveBayes(families, weights=weights).fit(X, y)
    assert set(model.model_.notes.columns_with(Giveaway)) == {"status", "note"}


@pytest.mark.parametrize("n", [12, 80])
def test_a_rare_name_gives_no_evidence(rng, n):
    y = rng.integers(0, 2, 800)
    area = np.where(rng.random(800) < 0.3 + 0.4 * y, "north", "south").astype(object)
    area[:n] = [f"person{row}" for row in range(n)]
    model = NaiveBayes().fit({"area": area}, y)
    assert model.predict_proba_one({"area": "person7"}) == model.predict_proba_one({"area": "new"})
    assert model.predict_proba_one({"area": "north"})[1] > 0.6


def test_an_ignored_column_may_mix_numbers_and_words(rng):
    y = np.arange(200) % 2
    X = {"x": rng.normal(y), "odd": [*map(str, range(199)), "some"]}
    assert list(NaiveBayes({"odd": "ignore"}).fit(X, y).schema_) == ["x"]
