"""One row gets the same answer alone as among others, however it is given."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import ladybayes as lb

FAMILIES = {
    "amount": "lognormal",
    "day": "gaussian",
    "town": "categorical",
    "code": "categorical",
    "grade": "categorical",
    "note": "text",
}


@pytest.fixture(scope="module")
def rows():
    random = np.random.default_rng(0)
    y = random.integers(3, size=300)
    towns = np.array(["Leeds", "York", "北京", "Hull", None])
    notes = np.array(["cold rain", "a late goal", "下雨了", "rain, then a goal", None])
    X = pd.DataFrame(
        {
            "amount": random.gamma(2 + y),
            "day": pd.Timestamp("2024-03-01") + pd.to_timedelta(random.poisson(90 + 9 * y), "h"),
            "town": towns[y + random.integers(3, size=300)],
            "code": random.poisson(1 + y),
            "grade": (random.poisson(1 + y) / 10).astype(np.float32),
            "note": notes[y + random.integers(3, size=300)],
        }
    )
    return X, y


@pytest.fixture(scope="module")
def model(rows):
    return lb.NaiveBayes(FAMILIES).fit(*rows)


@pytest.mark.parametrize("library", [pd.DataFrame, pl.from_pandas])
@pytest.mark.parametrize("columns", [list(FAMILIES), ["amount", "code", "grade"], ["day"]])
def test_a_frame_of_one_row(rows, library, columns):
    X, y = library(rows[0][columns]), rows[1]
    model = lb.NaiveBayes({name: FAMILIES[name] for name in columns}).fit(X, y)
    alone = np.vstack([model.predict_proba(X[at : at + 1]) for at in range(40)])
    assert_allclose(alone, model.predict_proba(X[:40]), atol=1e-12)
    with pytest.raises(lb.DataError, match=f"no column '{columns[0]}'"):
        model.predict_proba(library(rows[0].drop(columns=columns[0]))[:1])


CELLS = {
    "day": [
        date(2024, 3, 5),
        datetime(2024, 3, 5, 13, 30),
        datetime(2024, 3, 5, 13, tzinfo=timezone(timedelta(hours=8))),
        pd.Timestamp("2024-03-05 13:00", tz=UTC),
        np.datetime64("2024-03-05T13:00:00", "ns"),
        *["2024-03-05", "2024-03-05T13:00:00", "2024-03-05T13:00:00+08:00", "2024/03/05", ""],
        *[None, np.nan, pd.NaT, np.datetime64("NaT", "s")],
    ],
    "amount": [3, "2.5", Decimal("2.5"), None, pd.NA, "NA", -1.0, np.inf, np.timedelta64(2, "D")],
    "town": ["York", " york", "Paris", "", None, np.nan, pd.NA, 7],
    "code": [1, 1.0, "1", True, np.int8(2), 2.5, 10**30, None],
    "note": ["Cold rain!", "下雨", "nothing known", "", None, np.nan, 12],
}


@pytest.mark.parametrize(("name", "cell"), [(n, c) for n, cells in CELLS.items() for c in cells])
def test_a_dict(model, name, cell):
    record = {name: cell}
    expected = model.predict_proba([record, record])[0]
    assert_allclose(list(model.predict_proba_one(record).values()), expected, atol=1e-12)
    assert_allclose(model.predict_proba([record])[0], expected, atol=1e-12)


def test_a_refused_row_leaves_no_trace(model):
    before = model.predict_proba_one({"amount": 2})
    for wrong in {"day": "2024-02-31", "town": "York"}, {"amount": "many"}, {"day": 20240305}:
        with pytest.raises(lb.DataError):
            model.predict_proba_one(wrong)
    assert model.predict_proba_one({"amount": 2}) == before


def test_threads_do_not_share_a_row(model, rows):
    records = rows[0].to_dict("records") * 10
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(model.predict_proba_one, records)) == [
            model.predict_proba_one(record) for record in records
        ]


def test_an_answer_is_not_overwritten_by_the_next():
    X = np.array([[1.0], [3], [5], [7]])
    model = lb.GaussianNB().fit(X, list("aabb"))
    alone = [model.predict_proba(X[at : at + 1]) for at in range(4)]
    assert_array_equal(np.vstack(alone), model.predict_proba(X))
