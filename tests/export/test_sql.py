import datetime as dt
import uuid

import numpy as np
import polars as pl
import pytest
import sqlglot
from sqlglot import exp

import ladybayes as lb
from ladybayes.errors import DataError, SettingError
from ladybayes.export.sql import query, to_sql
from ladybayes.export.sql.dialects import DIALECTS

from .databases import opened
from .tables import HOSTILE, mixed, textbook
from .vectors import vector_named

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


@pytest.mark.parametrize(
    "cells",
    [["Yes", "no", " TRUE", "f", "是", "否", "1", "0.5", "", None], [True, False], [0, 1, 2]],
)
def test_a_column_of_0_and_1_takes_no_and_yes(database, cells):
    model = lb.NaiveBayes().fit({"x": [0, 0, 1, 1, 1] * 20}, [0, 0, 0, 1, 1] * 20)
    database.check(model, pl.DataFrame({"x": cells}))


def test_no_and_yes_as_an_enum_of_duckdb():
    model = lb.NaiveBayes().fit({"x": [0, 1] * 20}, [0, 1] * 20)
    with opened("duckdb") as database:
        database.run("CREATE TABLE data AS SELECT CAST('yes' AS ENUM('no', 'yes')) AS x")
        assert database.run(model.to_sql())[1][0][0] == 1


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

    for name in "month", "joint-student", "codes":
        sqlglot.parse_one(to_sql(vector_named(name).model, dialect, reasons=1), dialect=dialect)
    sql = to_sql(vector_named("abstaining").model, dialect)
    assert sqlglot.parse_one(sql, dialect=dialect).named_selects == [
        "prediction",
        "p_low",
        "p_mid",
        "p_高",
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
    with pytest.raises(SettingError, match="reasons must be a whole number"):
        model.to_sql(reasons=-1)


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


@pytest.mark.parametrize("settings", [{}, {"costs": {("a", "b"): 7}, "min_confidence": 0.7}])
def test_reasons_are_those_of_an_explanation(database, settings):
    X, y = mixed()
    model = lb.NaiveBayes(pairs=[("side", "lean"), ("day", "zone")], **settings).fit(X, y)
    queries = pl.concat([mixed(60, seed=1)[0], X.clear(1)])
    names, rows = database.score(model, queries, reasons=4)
    assert names[4:7] == ["reason_1_column", "reason_1_value", "reason_1_evidence"]
    np.testing.assert_allclose([row[1:4] for row in rows], model.predict_proba(queries), atol=1e-9)
    why, shown = model.explain(queries), set()
    for at, row in enumerate(rows):
        expected = [each for each in why.reasons(at) if each.evidence > 1e-12][:4]
        gaps = [None] * (4 - len(expected))
        assert [*row[4::3]] == [each.term for each in expected] + gaps
        assert [*row[6::3]] == pytest.approx([each.evidence for each in expected] + gaps)
        for each, value in zip(expected, row[5::3], strict=False):
            if each.term in ("colour", "visits"):
                assert value == (each.value or None)
            if each.term == "side × lean":
                assert value.startswith(f"{queries['side'][at] or 'missing'}, ")
            shown.add(each.term)
    assert shown >= {"colour", "side × lean"}


def test_reasons_that_tie_go_to_the_earlier_term(database):
    X = pl.DataFrame({"u": ["p", "q"], "v": ["p", "q"]})
    _, (first, _) = database.score(textbook(X, [0, 1], "categorical"), X, reasons=9)
    assert first[3:] == pytest.approx(("u", "p", np.log(2), "v", "p", np.log(2)))
    _, (alone, _) = database.score(textbook(X, [0, 0], "categorical"), X, reasons=1)
    assert alone == (0, 1.0, None, None, None)


def test_yes_and_no_loaded_as_booleans(database):
    X = pl.DataFrame({"paperless": ["Yes", "No", "Yes", None], "code": ["01", "02", "02", "10"]})
    model = textbook(X, [0, 1, 1, 0], "categorical")
    _, rows = database.score(
        model, X.select(pl.col("paperless") == "Yes", pl.col("code").cast(int))
    )
    np.testing.assert_allclose([row[1:] for row in rows], model.predict_proba(X), atol=1e-9)


ODD_SPELLINGS = ["New\xa0York", "cafe\u0301", "Lyon\u2003", "à", "\u3000北京", "\x1cÅ\x85"]


def test_nothing_that_training_saw_is_unseen(database):
    X = pl.DataFrame({"town": ODD_SPELLINGS})
    _, rows = database.score(textbook(X, range(len(X)), "categorical"), X)
    assert [row[0] for row in rows] == [*range(len(X))]


@pytest.mark.parametrize(
    ("encoding", "towns"),
    [
        ("LATIN1", ["New\xa0York", "café\xa0", "à", " Å\t"]),
        ("SQL_ASCII", ["New\xa0York", "café\u2003", "à", *map("{}号店".format, "甲乙丙丁")]),
    ],
)
def test_postgres_in_other_encodings(encoding, towns):
    X = pl.DataFrame({"town": [f"{n or ''}{town}" for town in towns for n in range(30)]})
    model = textbook(X, np.arange(len(X)) % 3, "categorical")
    of_flags = lb.NaiveBayes().fit({"x": [0, 1] * 20}, [0, 1] * 20)
    name = f"ladybayes_{uuid.uuid4().hex}"
    with opened("postgres") as server:
        server.connection.execute(
            f"CREATE DATABASE {name} TEMPLATE template0 LOCALE 'C' ENCODING '{encoding}'"
        )
        try:
            with opened("postgres", dbname=name, client_encoding="UTF8") as database:
                database.check(model, X)
                database.check(of_flags, pl.DataFrame({"x": ["yes", "No"]}))
        finally:
            server.connection.execute(f"DROP DATABASE {name}")


def test_the_most_reasons(database):
    X = pl.DataFrame({f"x{n}": [0.0, 1.0, n + 2.0, n + 3.0] for n in range(25)})
    _, rows = database.score(textbook(X, [0, 0, 1, 1], "gaussian"), X[:1], reasons=20)
    assert [*rows[0][3::3]] == [f"x{n}" for n in range(24, 4, -1)]
