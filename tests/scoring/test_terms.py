"""Terms: their identities, their inputs, and what they make of an unknown cell."""

import datetime
import itertools

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import ladybayes as lb
from ladybayes.data.frames import as_table
from ladybayes.data.labels import as_labels
from ladybayes.scoring.axes import Bins, Levels
from ladybayes.scoring.cell_finding import cells_of
from ladybayes.scoring.forms import Lookup
from ladybayes.scoring.scorer import evidence_in
from ladybayes.tallies.counts import count


def test_a_column_may_have_a_pair_s_name():
    random = np.random.default_rng(0)
    y = random.integers(2, size=600)
    a = random.integers(2, size=600)
    X = {"a": a, "b": a ^ y, "a × b": random.normal(y, 1)}
    model = lb.NaiveBayes(pairs=[("a", "b")], weights={"a × b": 0.5, "a × b (2)": 0.25}).fit(X, y)
    rows = model.summary().select("column", "kind", "weight").rows()
    assert rows[2:] == [("a × b", "number", 0.5), ("a × b (2)", "pair", 0.25)]
    assert sorted(model.explain(X).terms) == ["a", "a × b", "a × b (2)", "b"]


def test_a_table_is_counted_and_read_on_any_number_of_axes():
    random = np.random.default_rng(0)
    cells = random.integers([[3], [2], [4], [2]], size=(4, 500))
    table, y = as_table(dict(zip("abcd", cells, strict=True))), random.integers(2, size=500)
    axes = (
        Bins("a", (0.5, 1.5)),
        Levels("b", ("0", "1"), True),
        Bins("c", (0.5, 1.5, 2.5)),
        Bins("d", (0.5,)),
    )
    tallies = count([axes[:size] for size in (3, 1, 4)], table, as_labels(y, 500))
    for tally in tallies:
        own, expected = tuple(cells[: len(tally.axes)]), np.zeros(tally.counts.shape)
        np.add.at(expected, (*own, y), 1)
        assert_array_equal(tally.counts, expected)
        assert_array_equal(evidence_in(Lookup(tally.axes, expected), table), expected[own])


def test_the_parts_of_a_date():
    start, random = datetime.datetime(1970, 1, 1), np.random.default_rng(0)
    moments = [start + datetime.timedelta(hours=int(h)) for h in random.integers(-3e6, 3e6, 3000)]
    axes = [
        Bins("at", tuple(np.arange(size - 1) + least + 0.5), part)
        for part, least, size in (("weekday", 0, 7), ("hour", 0, 24), ("month", 1, 12))
    ]
    expected = [(each.weekday(), each.hour, each.month - 1) for each in moments]
    assert_array_equal(cells_of(axes, as_table({"at": moments})).T, expected)


def test_a_value_outside_the_known_range_is_unseen():
    bins = Bins("x", (5.0,), known=(0.0, 10.0))
    found = cells_of([bins], as_table({"x": [-0.1, 0, 10, 10.1, None]}))
    assert found.tolist() == [[3, 0, 1, 3, 2]]


@pytest.fixture(scope="module")
def model():
    """Every column is blank more often in the second class."""
    random = np.random.default_rng(0)
    y = (random.random(3000) < 0.3).astype(int)
    table = pl.DataFrame(
        {
            "size": random.normal(y, 1),
            "hump": random.normal(3 * y * random.choice([-1, 1], 3000), 1),
            "kind": np.where(random.random(3000) < 0.3 + 0.3 * y, "p", "q"),
            "day": (19_000 + random.integers(50, size=3000)).astype("datetime64[D]"),
        }
    )
    kept = (
        pl.when(pl.Series(random.random(3000) > 0.05 + 0.3 * y)).then(name)
        for name in table.columns
    )
    return lb.NaiveBayes().fit(table.select(kept), y)


def test_an_absent_key_is_unknown_and_none_is_blank(model):
    row = {"size": 0.3, "hump": 2.0, "kind": "p", "day": datetime.date(2022, 1, 20)}
    for keys in itertools.chain(*(itertools.combinations(row, size) for size in range(5))):
        known = {key: row[key] for key in keys}
        why = model.explain([known, row])
        silent = [
            name for name, own in zip(why.terms, why.contributions[0], strict=True) if not own.any()
        ]
        assert {name for name in row if name in silent} == row.keys() - known.keys()
        assert_allclose([*model.predict_proba_one(known).values()], why.probabilities[0])
        assert_allclose(model.predict_proba([known]), why.probabilities[:1])
    assert model.predict_proba_one(dict.fromkeys(row))[1] > 0.95


def test_an_extra_key_is_left_alone_unless_it_may_be_a_misspelling(model):
    row = {"size": 0.3, "hump": 2.0, "kind": "p", "day": None}
    for score in model.predict_proba_one, lambda row: model.predict_proba([row]).tolist():
        assert score(row | {"id": 7}) == score(row)
        with pytest.raises(lb.DataError, match="Did you mean 'size'"):
            score({"Size": 0.3})
