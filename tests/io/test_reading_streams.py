"""Files of many batches: what a late cell shows holds for the whole input."""

import csv
import datetime
import random

import polars as pl
import pytest

from ladybayes.data.schema import Kind
from ladybayes.errors import DataError
from ladybayes.io import fragments, text, value_counts
from ladybayes.io.frames import read_table, whole_table
from ladybayes.io.options import ReadOptions
from ladybayes.io.reader import TableReader

ROWS = 3000


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(text, "CHUNK_BYTES", 4096)
    monkeypatch.setattr(value_counts, "MOST_VALUES", 500)


@pytest.fixture
def column(tmp_path):
    def read(cells, separator=";", **options):
        path = tmp_path / "long.csv"
        path.write_text(f"x{separator}y\n" + "".join(f"{cell}{separator}row\n" for cell in cells))
        return read_table(path, **options)["x"]

    return read


@pytest.mark.parametrize("separator", ",;")
@pytest.mark.parametrize(
    ("early", "late", "first", "last"),
    [
        (range(ROWS), ["1.5"], 0.0, 1.5),
        (range(100, ROWS), ["007"], "100", "007"),
        ([0, 1, 2] * ROWS, ["3+"] * 500, "0", "3+"),
        ([""] * ROWS, ["2.5"], None, 2.5),
        ([""] * ROWS, ["word"], None, "word"),
        (["NA"] * ROWS, range(100), None, 99),
        (
            ["01/02/2024"] * ROWS,
            ["02/13/2024"],
            *(datetime.date(2024, *d) for d in [(1, 2), (2, 13)]),
        ),
        (["1.234"] * ROWS, ['"1,5"'], 1234.0, 1.5),
        (["T", "F"] * ROWS, ["t"], "T", "T"),
        (["Yes"] * ROWS, ["no", "NO", "YES"], "Yes", "Yes"),
    ],
)
def test_late_surprises(column, separator, early, late, first, last):
    cells = column([*early, *late], separator)
    assert len(cells) == len(early) + len(late)
    assert [(cell, type(cell)) for cell in (cells[0], cells[-1])] == [
        (cell, type(cell)) for cell in (first, last)
    ]


@pytest.mark.parametrize("early", [range(ROWS), [0.5, 1.5, 2.5] * (ROWS // 3)])
def test_a_late_word_is_refused_with_its_line(column, early):
    with pytest.raises(DataError, match="'oops' at line 3,002"):
        column([*early, "oops"])
    with pytest.raises(DataError, match="'oops' at line 3,002"):
        column([*early, "oops"], like={"x": Kind.NUMBER})


def test_a_late_bad_row_is_refused_with_its_line(column):
    with pytest.raises(DataError, match="Line 3,002 "):
        column([*range(ROWS), "1;2"])


def test_a_late_byte_of_another_encoding_is_refused_with_its_line(tmp_path):
    (tmp_path / "t.csv").write_bytes(b"a,b\n" + b"x,y\n" * ROWS + b"\xe9,y\n")
    with pytest.raises(DataError, match=r"Line 3,002 .*--encoding"):
        read_table(tmp_path / "t.csv", encoding="utf-8")


def test_a_late_key_in_json_lines(tmp_path):
    (tmp_path / "t.jsonl").write_text('{"a": 1}\n' * ROWS + '{"b": {"c": 1}, "a": 2.5}\n')
    assert read_table(tmp_path / "t.jsonl").row(-1) == (2.5, '{"c": 1}')


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "gbk"])
def test_quotes_and_characters_across_batches(tmp_path, encoding):
    choose = random.Random(0).choices
    rows = [
        tuple("a" + "".join(choose('温度 ,"\n\r;', k=9)) + "z" for _ in range(3))
        for _ in range(ROWS)
    ]
    with (tmp_path / "t.csv").open("w", newline="", encoding=encoding) as file:
        csv.writer(file).writerows([("p", "q", "r"), *rows])
    assert read_table(tmp_path / "t.csv", encoding=encoding).rows() == rows


def test_batches_are_bounded_repeatable_and_shared_out(tmp_path):
    pl.DataFrame({"x": range(10 * ROWS), "y": "row"}).write_csv(tmp_path / "t.csv")
    reader = TableReader(tmp_path / "t.csv")
    shares = []

    def length(batch):
        return len(batch.columns["x"])

    lengths = list(reader.map(length, shares.append))
    assert sum(lengths) == 10 * ROWS
    assert max(lengths) < 1000
    assert lengths == list(reader.map(length))
    assert shares == sorted(shares)
    assert shares[0] < 0.1 < shares[-1] == 1
    assert sum(sum(reader.map(length, share=(n, 3))) for n in range(3)) == 10 * ROWS


def test_a_wide_file_keeps_its_rows_and_line_numbers(tmp_path):
    rows = [[f"{row}.5"] * 1200 for row in range(60)]
    path = tmp_path / "wide.csv"

    def write():
        path.write_text("\n".join(map(",".join, [[f"c{n}" for n in range(1200)], *rows])))

    write()
    assert read_table(path)["c1199"].to_list() == [row + 0.5 for row in range(60)]
    rows[50][7] = "oops"
    write()
    with pytest.raises(DataError, match="'c7' holds 'oops' at line 52 "):
        read_table(path)


def test_one_odd_column_leaves_its_bare_neighbours_as_they_are(tmp_path):
    rows = [f"{n},{n},{n}.5,{n}.5" for n in range(ROWS)]
    (tmp_path / "t.csv").write_text("\n".join(["a,b,c,d", *rows, '7,007,NA,"1,234.5"']))
    assert read_table(tmp_path / "t.csv").tail(2).rows() == [
        (ROWS - 1, str(ROWS - 1), ROWS - 0.5, ROWS - 0.5),
        (7, "007", None, 1234.5),
    ]


def test_a_late_open_quote_is_named_as_the_cause(column, monkeypatch):
    monkeypatch.setattr(fragments, "MAX_CELL_BYTES", 5000)
    with pytest.raises(DataError, match=r"line 3,002 .* quote left open"):
        column([*range(ROWS), '"5', *range(ROWS)])


def test_all_stray_words_are_listed_at_once_and_can_be_named_missing(column):
    cells = ["tbd", *range(ROWS), "待定", *range(ROWS), "ask Bo"]
    with pytest.raises(DataError, match=r"line 2 .*All such cells: 'tbd', '待定', 'ask Bo'"):
        column(cells)
    assert column(cells, missing=["tbd", "待定", "ask Bo"]).null_count() == 3


def test_rows_keep_their_own_numbers_when_others_are_left_out(tmp_path):
    lines = [f"{n},row" for n in range(1, ROWS)]
    lines[5], lines[6], lines[1500], lines[2000] = "ragged", ",", "a,b,c", "\n  \nown,kind\n,"
    (tmp_path / "t.csv").write_text("\n".join(["own,kind", *lines]))
    reader = TableReader(tmp_path / "t.csv", ReadOptions(skip_bad_rows=True))
    table = whole_table(reader)
    assert reader.row_numbers(ROWS - 5).tolist() == table["own"].to_list()


def test_json_lines_of_many_keys_come_in_batches_of_few_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(fragments, "BATCH_CELLS", 1000)
    (tmp_path / "t.jsonl").write_text("".join(f'{{"k{n % 50}": {n}}}\n' for n in range(500)))
    assert max(TableReader(tmp_path / "t.jsonl").map(lambda batch: batch.n_rows)) == 20
    assert read_table(tmp_path / "t.jsonl").sum_horizontal().to_list() == list(range(500))


def test_a_json_batch_with_nan_has_the_whole_files_types(tmp_path):
    first = '{"n": NaN, "x": NaN, "code": 5}\n' * 300
    (tmp_path / "t").write_text(first + '{"n": 7, "x": Infinity, "code": "a"}\n' * 300)
    table = read_table(tmp_path / "t")
    assert table.dtypes == [pl.Int64, pl.Float64, pl.String]
    assert table.rows()[299:301] == [(None, None, "5"), (7, float("inf"), "a")]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("header", "row"),
    [
        (["x"], "1"),
        (["% a remark", "@relation r", "@attribute x real", "@data"], "1"),
        ([], '{"x":1}'),
        (["# a remark"], "1 1:1"),
    ],
)
def test_line_ends_wherever_a_batch_is_cut(tmp_path, header, row, end):
    (tmp_path / "short").write_bytes(end.join([*header, row, row]).encode())
    assert TableReader(tmp_path / "short").is_one_batch  # though its last line has no end
    (tmp_path / "long").write_bytes(end.join([*header, *[row] * 9000]).encode())
    assert read_table(tmp_path / "long")[:, -1].to_list() == [1] * 9000
