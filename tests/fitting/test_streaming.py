"""Fitting and scoring from files and lazy frames gives what memory gives."""

import numpy as np
import polars as pl
import pytest

import ladybayes as lb
from ladybayes.errors import DataError
from ladybayes.families import Gaussian
from ladybayes.io import fragments, spill_file, text
from ladybayes.planning import sample as sampling

ROWS = 6000
TEXTBOOK = {"families": {"kind": "categorical", "*": "gaussian"}, "weights": None}


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(text, "CHUNK_BYTES", 16_000)
    monkeypatch.setattr(fragments, "BATCH_CELLS", 2000)
    monkeypatch.setattr(sampling, "MOST_ROWS", 1000)


@pytest.fixture
def table():
    """Sorted by class, with gaps, and with a class and a category that come only at the end."""
    random = np.random.default_rng(0)
    y = np.sort(random.choice(3, ROWS, p=[0.6, 0.39, 0.01]))
    return pl.DataFrame(
        {
            "size": np.where(random.random(ROWS) < 0.1, np.nan, random.normal(y, 1).round(3)),
            "visits": random.poisson(3 + y),
            "kind": np.array(list("abcde"))[y + random.integers(0, 3, ROWS)],
            "y": y,
        },
        nan_to_null=True,
    )


@pytest.fixture
def path(table, tmp_path):
    table.write_csv(tmp_path / "rows.csv")
    return tmp_path / "rows.csv"


def assert_same(model, table, **settings):
    expected = lb.NaiveBayes(**settings).fit(table.drop("y"), table["y"])
    assert model.classes_.tolist() == expected.classes_.tolist()
    assert model.classes_.dtype == expected.classes_.dtype
    np.testing.assert_allclose(model.predict_proba(table), expected.predict_proba(table), atol=1e-9)


@pytest.mark.parametrize(
    "settings",
    [{}, {"pairs": "auto"}, TEXTBOOK, {"families": {"size": Gaussian(bins=10)}, "weights": None}],
)
def test_a_file_sorted_by_class_fits_as_in_memory(table, path, settings):
    assert_same(lb.NaiveBayes(**settings).fit(path, "y"), table, **settings)


def test_with_no_room_on_disk_the_file_is_read_again(table, path, monkeypatch):
    monkeypatch.setattr(spill_file, "MOST_BYTES", 50_000)
    assert_same(lb.NaiveBayes().fit(path, "y"), table)


def test_globs_of_mixed_formats(table, tmp_path):
    table[:1000].write_csv(tmp_path / "part1.csv")
    table[1000:1000].write_csv(tmp_path / "part2.csv")
    table[1000:4000].write_parquet(tmp_path / "part3.parquet")
    table[4000:].write_ndjson(tmp_path / "part4.jsonl")
    assert_same(lb.NaiveBayes().fit(str(tmp_path / "part*"), "Y"), table)


@pytest.mark.parametrize("labels", ["y", lambda t: t["y"], lambda t: t.lazy().select("y")])
def test_lazy_frames(table, labels):
    X, y = (table, labels) if labels == "y" else (table.drop("y"), labels(table))
    assert_same(lb.NaiveBayes().fit(X.lazy(), y), table)


def test_labels_of_another_length_are_refused(table):
    with pytest.raises(DataError):
        lb.NaiveBayes().fit(table.drop("y").lazy(), table["y"][:-1])


def test_weights_by_name(table):
    weights = np.arange(ROWS) % 3
    model = lb.NaiveBayes(**TEXTBOOK).fit(table.with_columns(w=weights).lazy(), "y", "w")
    assert_same(model, table[np.repeat(np.arange(ROWS), weights)], **TEXTBOOK)


def test_scoring_files_and_lazy_frames(table, path):
    model = lb.NaiveBayes().fit(path, "y")
    for source in (path, [path], table.lazy()):
        np.testing.assert_array_equal(model.predict_proba(source), model.predict_proba(table))
        np.testing.assert_array_equal(model.predict(source), model.predict(table))


def test_rows_with_no_label_are_left_out_and_counted(table, path):
    table.with_columns(y=pl.when(pl.int_range(ROWS) >= 2000).then("y")).write_csv(path)
    model = lb.NaiveBayes(**TEXTBOOK).fit(path, "y")
    assert_same(model, table[2000:], **TEXTBOOK)
    assert model.n_unlabelled_ == lb.NaiveBayes().fit(path, "y").n_unlabelled_ == 2000


def test_a_late_cell_changes_a_kind_for_all_rows(table, path):
    table = table.with_columns(code=pl.Series([*["10", "11"] * (ROWS // 2 - 1), "12", "007"]))
    table.write_csv(path)
    model = lb.NaiveBayes({"code": "auto"}, weights=None).fit(path, "y")
    assert model.summary().filter(column="code")["kind"].item() == "category"


def test_a_value_outside_the_support_is_refused_with_its_line(table, path):
    table[5000, "visits"] = -1
    table.write_csv(path)
    for weights in (None, "auto"):
        with pytest.raises(DataError, match="-1 at line 5,002"):
            lb.NaiveBayes({"visits": "poisson"}, weights=weights).fit(path, "y")


def test_a_continuous_target_is_refused(path):
    with pytest.raises(DataError, match="continuous"):
        lb.NaiveBayes().fit(path, "size")


def test_partial_fit_adds_files(table, tmp_path):
    model = lb.NaiveBayes(**TEXTBOOK)
    for number, part in enumerate(table.iter_slices(2500)):
        part.write_csv(tmp_path / f"{number}.csv")
        model.partial_fit(tmp_path / f"{number}.csv", "y")
    assert_same(model, table, **TEXTBOOK)


def test_a_tiny_first_file_fixes_no_plan(table, path, tmp_path):
    table[:3].write_csv(tmp_path / "tiny.csv")
    model = lb.NaiveBayes().partial_fit(tmp_path / "tiny.csv", "y").partial_fit(path, "y")
    assert set(model.schema_) == {"size", "visits", "kind"}
    assert model.class_count_.sum() == ROWS + 3
