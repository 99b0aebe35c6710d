"""A date's position counts only within the training range, and its parts where they recur."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import log_loss

from ladybayes import NaiveBayes

pytestmark = pytest.mark.filterwarnings("ignore::ladybayes.DriftWarning")


def orders(first_year, years, effect, n=4000):
    rng = np.random.default_rng(first_year)
    minutes = pd.to_timedelta(rng.integers(0, years * 365 * 1440, n), "min")
    when, x = pd.Timestamp(first_year, 1, 1) + minutes, rng.normal(size=n)
    return pd.DataFrame({"when": when, "x": x}), rng.random(n) < expit(x - 2 + 2.5 * effect(when))


def december(when):
    return when.month == 12


def loss_against_no_date(model, X, y, later):
    plain = NaiveBayes().fit(X[["x"]], y)
    losses = [log_loss(later[1], each.predict_proba(later[0])) for each in (model, plain)]
    return losses[0] / losses[1]


@pytest.mark.parametrize("pairs", [0, [("when", "x")]], ids=["alone", "in a pair"])
def test_one_busy_december_is_not_passed_on_to_the_next_year(pairs):
    X, y = orders(2021, 1, december)
    model = NaiveBayes(pairs=pairs).fit(X, y)
    assert loss_against_no_date(model, X, y, orders(2022, 1, december)) < 1.01
    assert loss_against_no_date(model, X, y, orders(2021, 1, december, n=3000)) < 0.95


@pytest.mark.parametrize(
    ("part", "effect"),
    [("month", december), ("weekday", lambda t: t.day_of_week > 4), ("hour", lambda t: t.hour < 5)],
)
def test_the_part_that_recurs_becomes_a_term(part, effect):
    X, y = orders(2020, 2, effect)
    model = NaiveBayes().fit(X, y)
    assert {term.name for term in model.model_.terms} == {"x", "when", f"when ({part})"}
    assert loss_against_no_date(model, X, y, orders(2022, 1, effect)) < 0.95


def test_the_other_columns_are_fitted_to_do_without_the_date():
    """Within a day warmth lowers the odds, while across days it says nothing."""
    rng = np.random.default_rng(0)
    day = np.arange(200).repeat(50)
    level, warmth = rng.normal(0, 2, 200)[day], rng.normal(size=len(day))
    X = pd.DataFrame({"when": np.datetime64("2021-01-01") + day, "x": level + warmth})
    y = rng.random(len(day)) < expit(level / 2 - 2 * warmth)
    model = NaiveBayes().fit(X[:6000], y[:6000])
    assert loss_against_no_date(model, X[:6000], y[:6000], (X[6000:], y[6000:])) < 1.01


@pytest.mark.parametrize("pattern", ["%Y%m%d", "%Y%m"])
def test_dates_that_are_written_as_whole_numbers_end_too(pattern):
    (X, y), later = orders(2021, 1, december), orders(2022, 1, december)
    for table in X, later[0]:
        table["when"] = table["when"].dt.strftime(pattern).astype(int)
    model = NaiveBayes().fit(X, y)
    assert loss_against_no_date(model, X, y, later) < 1.01
    assert loss_against_no_date(model, X, y, (X, y)) < 0.95


def test_a_far_placeholder_does_not_stretch_the_training_range():
    X, y = orders(2021, 1, december)
    X.loc[:8, "when"] = pd.Timestamp(2099, 12, 31)
    assert loss_against_no_date(NaiveBayes().fit(X, y), X, y, orders(2022, 1, december)) < 1.01
