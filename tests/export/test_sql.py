import datetime as dt

import numpy as np
import polars as pl
import pytest
import sqlglot
from sqlglot import exp

import ladybayes as lb
from ladybayes.errors import DataError, SettingError
from ladybayes.export.sql import query
from ladybayes.export.sql.dialects import DIALECTS

from .databases import opened

HOSTILE = [
    "it's",
    'say "hi"',
    "back\\slash\\",
    "\\'; DROP TABLE data; --",
    "tick`tock",
    "two\nlines",
    "100%s ? :name $1",
    "/* open",
    "冬眠",
]


def textbook(X, y, families, **settings):
    return lb.NaiveBayes(families=families, weights=None, **settings).fit(X, y)


def mixed(n_rows=900, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.integers(3, size=n_rows)

    def gapped(values, rate=0.1):
        return pl.Series(values).scatter(np.flatnonzero(rng.random(n_rows) < rate), None)

    side = rng.choice([-1, 1], n_rows)
    days = np.datetime64("2024-01-01") + (20 * y + rng.integers(60, size=n_rows)).astype("m8[D]")
    moments = np.datetime64("2024-01-01", "us") + (
        rng.normal(1e6 * y, 2e6).astype("m8[ms]").astype("m8[us]")
    )
    columns = {
        "height": gapped(rng.normal(y, 1.5), 0.05 + 0.2 * y),
        "income": gapped(rng.lognormal(y / 2, 1.5)),
        "narrow": rng.normal(y, 2).astype(np.float32),
        "visits": gapped(rng.poisson(1 + y)),
        "zone": gapped(rng.choice([10, 20, 30], n_rows) + 10 * (y == 1)),
        "colour": gapped(
            np.array(["red", "green", "blue", "Red"])[y + rng.integers(2, size=n_rows)]
        ),
        "member": gapped(rng.random(n_rows) < 0.2 + 0.3 * y),
        "day": gapped(days),
        "moment": gapped(moments),
        "zoned": gapped(moments).dt.replace_time_zone("UTC"),
        "side": np.where(side > 0, "left", "right"),
        "lean": side * (y - 1) + rng.normal(0, 0.5, n_rows),
    }
    return pl.DataFrame(columns), np.array(["a", "b", "c"])[y]


ODD_NUMBERS = [
    None,
    np.nan,
    np.inf,
    -np.inf,
    0.0,
    -0.0,
    -1.0,
    2.5,
    1e6,
    -1e9,
    1e300,
    1e-170,
    5e-324,
]


@pytest.mark.parametrize("settings", [{}, {"weights": None}, {"pairs": [("side", "lean")]}])
def test_automatic_models_of_every_kind_of_column(database, settings):
    model = lb.NaiveBayes(**settings).fit(*mixed())
    queries = mixed(200, seed=1)[0]
    odd = queries[: len(ODD_NUMBERS)].with_columns(
        **dict.fromkeys(["height", "income", "lean"], pl.Series(ODD_NUMBERS)),
        colour=pl.lit("unseen"),
        side=pl.lit("unseen"),
        zone=pl.lit(99, pl.Int64),
    )
    names = database.check(model, pl.concat([queries, odd, queries.clear(1)]))
    assert names == ["prediction", "p_a", "p_b", "p_c"]


@pytest.mark.parametrize(
    "family",
    [
        *["gaussian", "exponential", "lognormal", "gamma", "poisson"],
        *["kde", "histogram", "categorical", "bernoulli", "ignore"],
    ],
)
def test_each_family_on_odd_numbers(database, family):
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=300)
    X = pl.DataFrame({"x": 1.0 + rng.poisson(2 + 3 * y), "w": rng.normal(y)})
    model = textbook(X, y, {"x": family, "w": "gaussian"})
    values = pl.Series([*ODD_NUMBERS, np.finfo(float).max, *map(float, range(15))])
    database.check(model, pl.DataFrame({"x": values, "w": np.linspace(-1, 3, len(values))}))


@pytest.mark.parametrize(("scale", "offset"), [(1e100, 0), (1e-100, 0), (1, 1e9)])
def test_extreme_units(database, scale, offset):
    X = pl.DataFrame({"x": np.array([1.0, 3, 5, 7]) * scale + offset})
    database.check(textbook(X, list("aabb"), "gaussian"), X)


@pytest.mark.parametrize("family", ["multinomial", "complement"])
def test_groups_of_counts(database, family):
    rng = np.random.default_rng(0)
    X = pl.DataFrame({"u": rng.poisson(2, 50), "v": rng.random(50), "w": rng.random(50) < 0.5})
    model = textbook(X, rng.integers(3, size=50), family)
    counts = pl.Series([value for value in ODD_NUMBERS if value not in (-1, -1e9)])
    database.check(model, X[: len(counts)].with_columns(v=counts))
    assert database.score(model, X[:1].with_columns(v=-1.0))[1] == [(None,) * 4]


def test_a_group_of_presences(database):
    rng = np.random.default_rng(0)
    X = pl.DataFrame(rng.normal(size=(60, 4)))
    model = textbook(X, rng.integers(3, size=60), lb.families.bernoulli.Presence())
    database.check(model, X[: len(ODD_NUMBERS)].with_columns(column_0=pl.Series(ODD_NUMBERS)))


@pytest.mark.parametrize(
    "cells",
    [
        [
            "1",
            "1.0",
            " 1.00\t",
            "001",
            "01.0",
            "0.50",
            "-2.0",
            "1e-07",
            "1e+999",
            "1.",
            "2",
            "-0.0",
        ],
        ["TRUE", "True", "false", "Yes", "NO", "a", "A", "\u3000a\xa0", "", " ", None, "NA"],
        [1, 2, -2, 0, 3, 9007199254740993, 9007199254740992, None],
        [1.0, 0.5, 1 / 3, 0.333333333333333, 1e-7, 1e15, -0.0, np.inf, -np.inf, np.nan, None],
        [True, False, None],
        [dt.date(2024, 1, 31), dt.date(2024, 2, 1)],
        [dt.datetime(2024, 1, 31), dt.datetime(2024, 1, 31, 10, 30)],
    ],
)
def test_category_identity(database, cells):
    names = ["001", "0.5", "-2", "1e-07", "true", "false", "yes", "no", "a", "NA"]
    names += [str(1 / 3), str(10**15), "9007199254740993", "2024-01-31", "2024-01-31 10:30:00"]
    if not isinstance(cells[0], bool):
        names += ["1", "0"]
    if isinstance(cells[0], float):
        names += ["inf"]
    rows = [name for times, name in enumerate(names, start=1) for _ in range(times)]
    model = textbook(
        pl.DataFrame({"x": rows + names}), [0] * len(rows) + [1] * len(names), "categorical"
    )
    database.check(model, pl.DataFrame({"x": cells}))


def test_numbers_and_dates_stored_as_text(database):
    X, y = mixed()
    model = textbook(X.select("height", "moment"), y, "gaussian")
    moments = ["2024-01-01", "2024-01-01 00:20:00.25", "2024-01-01T02:10:00+02:00", None]
    database.check(model, pl.DataFrame({"height": ["1.5", " 2", "-1e-1", None], "moment": moments}))


def test_sqlite_does_not_read_a_blank_as_zero():
    X, y = mixed()
    with opened("sqlite") as database:
        queries = pl.DataFrame({"height": ["", "NA", "0"]})
        database.check(textbook(X.select("height"), y, "gaussian"), queries)


@pytest.mark.parametrize(
    "settings",
    [
        {"threshold": 0.2, "positive": "a"},
        {"threshold": 0.2, "positive": "b", "min_confidence": 0.4},
        {"costs": [[0, 1, 9], [2, 0, 1], [5, 1, 0]]},
        {"costs": {("a", "b"): 7}, "min_confidence": 0.5},
        {"min_confidence": 0.6},
        {"priors": [0.5, 0, 0.5]},
    ],
)
def test_decisions(database, settings):
    X, y = mixed(200)
    X = X.select("height", "narrow")
    model = textbook(X, y, "gaussian", **settings)
    assert (model.predict(X) != textbook(X, y, "gaussian").predict(X)).any()
    database.check(model, X)


@pytest.mark.parametrize("settings", [{}, {"threshold": 0.5}, {"min_confidence": 0.5}])
@pytest.mark.parametrize("labels", [["a", "b"], [-1, 1], [False, True], [1.0, 2.0]])
def test_ties_and_types_of_label(database, labels, settings):
    model = textbook(pl.DataFrame({"x": ["u", "v"]}), labels, "categorical", **settings)
    database.check(model, pl.DataFrame({"x": ["u", "v", "unseen"]}))


def test_one_class(database):
    X = pl.DataFrame({"x": [1.0, 2.0]})
    database.check(textbook(X, ["a", "a"], "gaussian"), X)


def test_impossible_in_every_class(database):
    X = pl.DataFrame({"u": [0, 0, 0, 1], "v": [0, 0, 0, 1]})
    model = textbook(X, list("aaab"), "categorical", alpha=0)
    _, rows = database.score(model, pl.DataFrame({"u": [0, 1], "v": [1, 1]}))
    np.testing.assert_allclose([row[1:] for row in rows], [[0.5, 0.5], [0, 1]], atol=1e-9)


def hostile():
    X = pl.DataFrame(dict.fromkeys([*HOSTILE, "source", "score_1", "select"], HOSTILE))
    return textbook(X, HOSTILE, "categorical"), X


def test_names_and_values_stay_text(database):
    names = database.check(*hostile(), table='my "odd" table\'s; --')
    assert names == ["prediction", *(f"p_{label}" for label in sorted(HOSTILE))]


@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_dialect_reads_back_as_one_select_with_its_text_intact(dialect):
    (select,) = sqlglot.parse(hostile()[0].to_sql(dialect, "clinic.patients"), dialect=dialect)
    assert isinstance(select, exp.Select)
    assert {literal.this for literal in select.find_all(exp.Literal)} >= set(HOSTILE)
    assert {column.name for column in select.find_all(exp.Column)} >= set(HOSTILE)
    assert [(table.db, table.name) for table in select.find_all(exp.Table)] == [
        ("clinic", "patients")
    ]

    sql = lb.NaiveBayes(min_confidence=0.5).fit(*mixed()).to_sql(dialect)
    assert sqlglot.parse_one(sql, dialect=dialect).named_selects == [
        "prediction",
        "p_a",
        "p_b",
        "p_c",
    ]


def test_spark_expands_no_variable():
    X = pl.DataFrame({"x": ["${env:HOME}", "b"]})
    assert "${" not in textbook(X, [0, 1], "categorical").to_sql("spark")
    with pytest.raises(DataError, match="variable"):
        textbook(X.rename({"x": "${x}"}), [0, 1], "categorical").to_sql("spark")


def test_long_names_stay_distinct(database):
    X = pl.DataFrame({"很长" * 20: ["u", "v"]})
    labels = ["很长" * 20 + "甲", "很长" * 20 + "乙"]
    assert len(set(database.check(textbook(X, labels, "categorical"), X))) == 3


def test_kept_columns_come_first(database):
    X = pl.DataFrame({"x": ["u", "v"], "id": [7, 8]})
    model = textbook(X.select("x"), ["a", "b"], "categorical")
    names, rows = database.score(model, X, keep=["id", "x"])
    assert names == ["id", "x", "prediction", "p_a", "p_b"]
    assert [row[:3] for row in rows] == [(7, "u", "a"), (8, "v", "b")]


def test_an_absent_column_is_an_error(database):
    model = textbook(pl.DataFrame({"colour": ["u", "v"]}), [0, 1], "categorical")
    with pytest.raises(Exception, match="colour"):
        database.score(model, pl.DataFrame({"other": ["u"]}))


def test_a_thousand_columns(database):
    rng = np.random.default_rng(0)
    X = pl.DataFrame(rng.normal(size=(400, 1010)))
    database.check(textbook(X, rng.integers(2, size=400), "gaussian"), X[:3] / 2)


def test_steps_are_written_out_where_columns_run_short(database, monkeypatch):
    monkeypatch.setattr(query, "_MOST_COLUMNS", 0)
    model = lb.NaiveBayes(pairs=[("side", "lean")]).fit(*mixed())
    database.check(model, mixed(50, seed=1)[0])


def test_more_classes_than_a_function_takes_arguments(database):
    X = pl.DataFrame({"x": np.random.default_rng(0).normal(np.arange(600) // 4, 2)})
    database.check(textbook(X, np.arange(600) // 4, "gaussian"), X[::40])


@pytest.mark.parametrize("spell", [float, "店😀{}号".format])
def test_thousands_of_categories(database, spell):
    rng = np.random.default_rng(0)
    X = pl.DataFrame({"code": map(spell, rng.integers(3000, size=6000))})
    model = textbook(X, rng.random(6000) < 0.3, "categorical", costs=[[0, 1], [3, 0]])
    database.check(model, pl.DataFrame({"code": [*map(spell, range(-1, 3001)), None]}))


def test_refusals():
    X = pl.DataFrame({"note": ["cheap pills", "lunch\0at noon"]})
    with pytest.raises(SettingError, match=r"text column.*'note'"):
        textbook(X, [0, 1], "text").to_sql()
    with pytest.raises(DataError, match="NUL"):
        textbook(X, [0, 1], "categorical").to_sql()
    model = textbook(X[:1], [0], "categorical")
    with pytest.raises(SettingError, match="Did you mean 'sqlite'"):
        model.to_sql("sqlight")
    with pytest.raises(SettingError, match="table's name"):
        model.to_sql(table="a..b")
    with pytest.raises(SettingError, match="Cannot keep 'prediction'"):
        model.to_sql(keep="prediction")


def test_more_columns_than_a_database_takes_are_refused():
    X = pl.DataFrame({"x": np.arange(2100.0)})
    with pytest.raises(SettingError, match="2,101 columns at once, and sqlite takes 2,000"):
        textbook(X, np.arange(2100), "gaussian").to_sql("sqlite")
    wide = pl.DataFrame(np.random.default_rng(0).normal(size=(4, 1700)))
    with pytest.raises(SettingError, match="1,700 columns at once, and postgres takes 1,664"):
        textbook(wide, [0, 0, 1, 1], "gaussian").to_sql("postgres")


def test_bigquery_casts_no_cell_straight_to_a_float():
    model = textbook(pl.DataFrame({"member": [True, False, True]}), [0, 1, 1], "gaussian")
    casts = sqlglot.parse_one(model.to_sql("bigquery"), dialect="bigquery").find_all(exp.Cast)
    of_cells = [cast for cast in casts if cast.this.sql() == 'source."member"']
    assert {cast.to.sql("bigquery") for cast in of_cells} == {"STRING"}
