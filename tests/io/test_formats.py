"""Formats that store types, and folders. A stored value is never guessed at."""

import datetime
import decimal
import json
import pickle
import tarfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
import xlsxwriter
from pyarrow import parquet
from sklearn.datasets import dump_svmlight_file

import ladybayes as lb
from ladybayes.errors import DataError
from ladybayes.io.frames import read_table, whole_table
from ladybayes.io.reader import TableReader


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def file(tmp_path):
    def write(content, name="t"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return write


def workbook(rows, change=lambda sheet: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save("t.xlsx")
    return "t.xlsx"


@pytest.mark.parametrize("form", ["xlsx", "lines", "array"])
def test_a_stored_number_is_not_read_by_a_decimal_comma(file, form):
    rows = [["a", "b", "c"], [1.234, "1,5", 1.234], [2.345, "2,25", "NA"], [1e20, "0,5", "2,5"]]
    records = [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]
    text = json.dumps(records) if form == "array" else "\n".join(map(json.dumps, records))
    table = read_table(workbook(rows) if form == "xlsx" else file(text))
    assert table.rows() == [(1.234, 1.5, 1.234), (2.345, 2.25, None), (1e20, 0.5, 2.5)]


@pytest.mark.parametrize("date_1904", [False, True])
def test_times_durations_and_dates_in_a_workbook(date_1904):
    day = datetime.date(2024, 1, 2)
    with xlsxwriter.Workbook("t.xlsx", {"date_1904": date_1904}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["took", "at", "day"])
        columns = {"[h]:mm": [0.5, 2.25], "hh:mm": [0.25, 0], "dd/mm/yy": [day, day]}
        for column, (code, cells) in enumerate(columns.items()):
            sheet.write_column(1, column, cells, book.add_format({"num_format": code}))
    assert read_table("t.xlsx").rows() == [(0.5, 0.25, day), (2.25, 0, day)]


def test_midnight_among_other_moments_in_a_workbook():
    moments = [datetime.datetime(2024, 1, 2, hour) for hour in (0, 13)]
    table = read_table(workbook([["at", "y"], *([moment, "a"] for moment in moments)]))
    assert table["at"].to_list() == moments


def test_errors_are_missing_and_merged_labels_are_repeated():
    def change(sheet):
        sheet["A3"].data_type = "e"
        sheet.merge_cells("B2:B4")

    rows = [["x", "y"], [1, "a"], ["#SPILL!"], [3], [4, "b"], [5]]
    expected = [(1, "a"), (None, "a"), (3, "a"), (4, "b"), (5, None)]
    assert read_table(workbook(rows, change)).rows() == expected


def test_a_hidden_sheet_is_passed_over_and_the_chosen_one_named(caplog):
    def change(sheet):
        for title in ("Now", "Later"):
            sheet.parent.copy_worksheet(sheet).title = title
        sheet["A1"], sheet.sheet_state, sheet.parent.active = "old", "hidden", 1

    path = workbook([["x", "y"], *[[n, "a"] for n in range(6)]], change)
    assert read_table(path).columns == ["x", "y"]
    assert "sheet 'Now'" in caplog.text
    assert read_table(path, sheet=1).columns == ["old", "y"]


def test_formulas_with_no_stored_value():
    path = workbook([["x", "twice", "y"], [1, 2, "a"], [2, "=2*A3", "b"]])
    with pytest.raises(DataError, match=r"'twice' has a formula with no stored value at line 3"):
        read_table(path)
    assert len(whole_table(TableReader(path, like={"x": "number"}))) == 2


def test_any_text_can_be_a_key_in_json(file):
    for record in {"*": 1, "^a$": "x"}, {"a\0": 2.5}:
        assert read_table(file(json.dumps(record))).rows(named=True) == [record]


def test_a_sheet_s_title_totals_and_repeated_header(caplog):
    header, rows = ["size", "kind"], [[1.5, "a"], [2.5, "b"], [3.5, "a"]]
    path = workbook([["Sales"], [], header, *rows, [], header, *rows, [], ["Total", 15]])
    reader = pickle.loads(pickle.dumps(TableReader(path)))
    assert whole_table(reader).rows() == list(map(tuple, rows * 2))
    assert reader.row_numbers(6).tolist() == [1, 2, 3, 5, 6, 7]
    assert caplog.text.count("'Total'") == 1


def test_parquet_types_that_polars_lacks():
    last = datetime.datetime(9999, 12, 31)
    parquet.write_table(pa.table({"t": [last]}), "a", use_deprecated_int96_timestamps=True)
    assert read_table("a").item() == last
    columns = {
        "zoned": pa.array([0], pa.timestamp("us", "+05:30")),
        "wide": pa.array([decimal.Decimal("1.25")], pa.decimal256(50, 2)),
    }
    parquet.write_table(pa.table(columns), "b")
    assert read_table("b").row(0) == (datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC), 1.25)


@pytest.mark.parametrize("source", ["out", "out/*/*/*.parquet"])
def test_a_partitioned_folder_is_the_table_that_pandas_reads(file, source):
    frame = pd.DataFrame({"x": [1.5, 2.5, 3.5], "city": ["a/b", "é", "é"], "year": [1, 1, 2]})
    frame.rename_axis("__null_dask_index__").to_parquet(
        "out", partition_cols=["city", "year"], index=True
    )
    file("", "out/_SUCCESS")
    file("x", "out/.part-0.crc")
    expected = pd.read_parquet("out").astype({"year": str})
    assert read_table(source).rows(named=True) == expected.to_dict("records")


def test_a_folder_of_texts_for_each_class(file):
    file("About this corpus", "mail/README")
    file("Win, now\nor never", "mail/spam/1")
    file("明天下午开会，请准时参加".encode("gbk"), "mail/ham/1.txt")
    assert read_table("mail").rows(named=True) == [
        {"text": "明天下午开会，请准时参加", "label": "ham"},
        {"text": "Win, now\nor never", "label": "spam"},
    ]
    with pytest.raises(DataError, match=r"too deep.* such as .*mail"):
        read_table(".")


def test_json_columns_are_in_the_files_order(file):
    names = [f"key {n * 37 % 100}" for n in range(100)]
    records = [dict.fromkeys(names[:60], 1), dict.fromkeys(names[30:], 2)]
    assert read_table(file(json.dumps(records))).columns == names


def test_arff(file):
    text = """% A comment
@RELATION my table
@attribute 'sepal length'\tREAL
@attribute n integer
@attribute day date "yyyy-MM-dd"
@attribute note string
@attribute class{1, 'a b'}
@data
1.234, 2.5, 2024-01-02, 'it\\'s, so', 'a b'
% another
?,3,?,"x",1
{0 2, 2 ?, 3 y}
"""
    table = read_table(file(text))
    assert table.columns == ["sepal length", "n", "day", "note", "class"]
    assert table.rows() == [
        (1.234, 2.5, datetime.date(2024, 1, 2), "it's, so", "a b"),
        (None, 3, None, "x", "1"),
        (2, 0, None, "y", "1"),
    ]
    with pytest.raises(DataError, match=r"Line 11 .* ARFF"):
        read_table(file(text.replace("?,3,", "?,three,")))


@pytest.mark.parametrize("gap", ["", " ", " \t"])
@pytest.mark.parametrize("quote", "'\"")
def test_arff_cells_in_either_quotes(file, gap, quote):
    cells = ["a, b", "it's", 'a "b"', "50% {x}", "a\\b", "a\nb", "?", "好"]
    escapes = str.maketrans({"\\": r"\\", "\n": r"\n", quote: "\\" + quote})
    rows = [f"{n},{gap}{quote}{cell.translate(escapes)}{quote}" for n, cell in enumerate(cells)]
    header = ["@relation r", "@attribute n numeric", "@attribute s string", "@data"]
    table = read_table(file("\r\n".join([*header, *rows, f"?,{gap}?"])))
    assert table.rows() == [*enumerate(cells), (None, None)]


@pytest.mark.parametrize(
    ("row", "cell"),
    [
        ("1,a % it's a guess", "a"),
        ("1,'5 % off'% a guess", "5 % off"),
        ("{0 1, 1 a}% a guess", "a"),
        ("1,a5%", "a5%"),
        (r"1,'\u597d\101\ud83d\ude00'", "好A😀"),
    ],
)
def test_arff_comments_and_escapes(file, row, cell):
    header = "@relation r\n@attribute n real\n@attribute s string\n@data\n"
    assert read_table(file(header + row)).rows() == [(1, cell)]


@pytest.mark.parametrize("row", ["1", "1,a,b", "x,a", "{2 1}", "{0}", "{0 1, 1 a", "1,'a b"])
def test_a_bad_arff_row_is_refused_with_its_line(file, row):
    text = "@relation r\n@attribute n real\n@attribute c {a}\n@data\n" + "1,a\n\n% c\n" * 30_000
    with pytest.raises(DataError, match=r"Line 90,005 .* ARFF"):
        read_table(file(text + row))


def test_libsvm_with_comments_query_ids_and_a_late_index(file):
    table = read_table(file("1 qid:3 1:4 # a\n\n-1\n" * 40_000 + "+1 1:.5\t7:-2e1 "))
    assert table.columns == ["label", "x1", "x7"]
    assert table.tail(3).rows() == [(1, 4, 0), (-1, 0, 0), (1, 0.5, -20)]


def test_libsvm(file):
    X, y = np.array([[0, 0, 0], [5.1, 0, -2e-7], [0, 3, 1]]), [1, -1, 1]
    dump_svmlight_file(X, y, "t", zero_based=False, comment="made up")
    table = read_table("t")
    assert table.columns == ["label", "x1", "x2", "x3"]
    np.testing.assert_array_equal(table, np.column_stack([y, X]))
    like = dict.fromkeys(["x1", "x3"], "number")
    assert read_table(file("1 1:4\n"), like=like).select(*like).row(0) == (4, 0)
    with pytest.raises(DataError, match=r"Line 2 .* libsvm"):
        read_table(file("1 1:4\n1 2:x\n"))
    with pytest.raises(DataError, match=r"Line 2 .* libsvm"):
        read_table(file("1 1:4\na\vb 2:1\n"))


def test_other_formats_are_named(file):
    with tarfile.open("t.tar.gz", "w:gz") as archive:
        archive.add(file("a,b\n1,2\n"))
    pd.DataFrame({"a": [1]}).to_stata("t.dta")
    lb.NaiveBayes().fit([[1.0], [2.0]], ["a", "b"]).save("t.lbm")
    for name, message in {"t.tar.gz": "tar archive", "t.dta": "Stata", "t.lbm": "model"}.items():
        with pytest.raises(DataError, match=message):
            read_table(name)


@pytest.mark.parametrize(
    ("text", "encoding", "euro"),
    [
        ("城市,评价,价格\n北京,价格便宜,5€\n上海,不太新鲜,很贵\n", "gbk", b"\x80"),
        ("城市,評價,價格\n台北,價格便宜,5€\n高雄,不太新鮮,很貴\n", "big5", b"\xa3\xe1"),
        ("ville,avis,prix\nOrléans,très bon marché,5€\nNîmes,déjà vu,élevé\n", "cp1252", b"\x80"),
    ],
)
def test_a_euro_sign_changes_no_encoding(file, text, encoding, euro):
    content = text.replace("€", "@").encode(encoding).replace(b"@", euro)
    assert read_table(file(content)).write_csv() == text


def test_quotes_as_spark_escapes_them(file):
    cells = ['she said "no, thanks" twice', 'ends "so"', 'a\\b, "c', "plain, too"]
    escaped = [cell.replace("\\", "\\\\").replace('"', '\\"') for cell in cells]
    for some in (slice(None), slice(1, 2)):
        text = "said,n\n" + "".join(f'"{cell}",1\n' for cell in escaped[some])
        assert read_table(file(text))["said"].to_list() == cells[some]
    paths = 'path,note\n"C:\\dir\\","x"\n"D:\\",5" pipe\n'
    assert read_table(file(paths)).rows() == [("C:\\dir\\", "x"), ("D:\\", '5" pipe')]


def test_a_workbook_s_times_read_as_categories_are_named_by_the_clock(tmp_path):
    book = openpyxl.Workbook()
    for row in ["shift", "n"], [datetime.time(8), 1], [None, 2], [datetime.time(15, 30), 3]:
        book.active.append(row)
    book.save(path := tmp_path / "shifts.xlsx")
    assert read_table(path, categories=["shift"])["shift"].to_list() == [
        "08:00:00",
        None,
        "15:30:00",
    ]
    assert read_table(path, categories=["n"], missing=["2"])["n"].to_list() == ["1", None, "3"]


def test_each_batch_of_a_short_wide_file_tells_its_own_share(tmp_path, monkeypatch):
    """A fit judges by this share whether the whole file would fit in memory."""
    monkeypatch.setattr("ladybayes.io.fragments.BATCH_CELLS", 100)
    (path := tmp_path / "rows.jsonl").write_text('{"a": 1}\n' * 400)
    shares = []
    lb.read_table(path, progress=shares.append)
    assert shares == pytest.approx([0.25, 0.5, 0.75, 1.0])
