"""A file as people save it reads as its clean twin does, or is refused with the cause."""

import csv
import datetime
import gzip
import io
import json
import subprocess
import sys
import unicodedata
import zipfile

import polars as pl
import pytest
import xlsxwriter
from polars.testing import assert_frame_equal

from ladybayes.data.schema import Kind
from ladybayes.errors import DataError, SettingError
from ladybayes.io import archives
from ladybayes.io.frames import read_table
from ladybayes.limits import MAX_CELL_BYTES, MAX_COLUMNS

TWIN = pl.DataFrame(
    {
        "name": ["Ann Lee", "Bo, Jr", "Zoé", "Di", "Ed", "Flo"],
        "amount": [1234.5, -20.25, None, 99.125, 7.5, 3.0],
        "count": [3, 12000, 7, 8, 9, 4],
        "day": [datetime.date(2024, 1, day) for day in (2, 15, 30, 6, 7, 8)],
        "code": ["001", "002", "010", "001", "002", "010"],
        "ok": ["yes", "no", "yes", "no", "yes", "yes"],
    }
)
CLEAN = TWIN.write_csv()
SEMICOLONS = TWIN.write_csv(separator=";", decimal_comma=True)
HEADER, *LINES = CLEAN.splitlines()
SCHEMA = {"amount": Kind.NUMBER, "day": Kind.DATE, "code": Kind.CATEGORY}


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, **options)

    return read


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


SAVED = {
    "clean": CLEAN,
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "cp1252": CLEAN.encode("cp1252"),
    "split accents": unicodedata.normalize("NFD", CLEAN),
    "gzip": gzip.compress(CLEAN.encode()),
    "tabs": TWIN.write_csv(separator="\t"),
    "bars": TWIN.write_csv(separator="|"),
    "all quoted": TWIN.write_csv(quote_style="always"),
    "decimal commas": SEMICOLONS,
    "thousands points": SEMICOLONS.replace("1234,5", "1.234,5").replace("12000", "12.000"),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"').replace("12000", '"12,000"'),
    "declared separator": "sep=;\n" + SEMICOLONS,
    "title": "Sales, by day\n\n" + CLEAN,
    "padded title": "Sales,,,,,\n,,,,,\n" + CLEAN,
    "export details": "Exported,2024-02-01\nBy,Ann\nRows,6\n" + CLEAN,
    "group names": "Who,,What,,,\n" + CLEAN,
    "blank rows": CLEAN.replace("\nDi", "\n\n  \n,,,,,\nDi") + ",,,,,\n\n",
    "files joined end to end": CLEAN.replace("\nDi", f"\n{HEADER}\nDi"),
    "totals": CLEAN + "Total,1323.875,12031,,,\n",
    "notes below": CLEAN + "Average,264.775,2005,,,\n,,,,,\nSource: the shop,,,,,\n",
    "spaces": "\n".join(f" {line} " for line in TWIN.write_csv(separator="|").splitlines())
    .replace("Bo, Jr", '"Bo, Jr"')
    .replace("|", " , "),
    "separator after each line": CLEAN.replace("\n", ",\n"),
    "separator after each row": "\n".join([HEADER, *(line + "," for line in LINES)]),
    "separator after the header": CLEAN.replace("\n", ",\n", 1),
    "question mark": CLEAN.replace("Zoé,", "Zoé,?"),
    "NA": CLEAN.replace("Zoé,", "Zoé,NA"),
    "day first": TWIN.write_csv(date_format="%d/%m/%Y"),
    "month first": TWIN.write_csv(date_format="%m/%d/%y"),
    "letter case": CLEAN.replace("yes", "YES", 1).replace("002,yes", "002,Yes"),
    "json lines": TWIN.write_ndjson(),
    "json array": json.dumps(json.loads(TWIN.write_json()), indent=2),
    "single spaces": TWIN.write_csv(separator=" ", null_value="NA"),
    "single spaces and empty cells": TWIN.write_csv(separator=" "),
    "aligned columns": "\n".join(
        "".join(f"{cell or '?':>12}" for cell in row) for row in csv.reader(CLEAN.splitlines())
    ),
    "zip": zipped({"data/t.csv": CLEAN, "__MACOSX/data/._t.csv": "x", "README.txt": "Hello"}),
    "chinese blank": CLEAN.replace("Zoé,", "Zoé,暂无"),
    "ten thousands": CLEAN.replace("12000", "1.2万"),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_saved_file_equals_its_clean_twin(read, form):
    assert_frame_equal(read(SAVED[form]), TWIN)


@pytest.mark.parametrize("form", [form for form in SAVED if form != "blank rows"])
def test_a_saved_file_reads_the_same_for_a_model(read, form):
    assert_frame_equal(read(SAVED[form], like=SCHEMA).select(*SCHEMA), TWIN.select(*SCHEMA))


def test_json_lines_as_python_writes_them(read):
    table = read('{"a": NaN}\n{"a": 1.5}\n{"a": -Infinity}\n')
    assert table["a"].to_list() == [None, 1.5, float("-inf")]


def test_gbk(read):
    text = "色泽,密度,好瓜\n青绿,0.697,是\n乌黑,0.774,是\n浅白,0.245,否\n"
    assert_frame_equal(read(text.encode("gbk")), read(text))


def test_parquet_and_lazy_frames(tmp_path):
    TWIN.write_parquet(tmp_path / "t.parquet")
    assert_frame_equal(read_table(tmp_path / "t.parquet"), TWIN)
    assert_frame_equal(read_table(TWIN.lazy()), TWIN)
    assert read_table(TWIN.lazy(), missing=[7])["count"].null_count() == 1
    assert read_table(TWIN.clear().lazy(), like=SCHEMA).is_empty()


def test_workbook(tmp_path):
    path = tmp_path / "book.xlsx"
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("Cover").write(0, 0, "Read me")
        sheet = book.add_worksheet("Data")
        sheet.write(0, 1, "Sales")
        TWIN.write_excel(book, sheet, position="B3")
        pl.DataFrame({"x": [1.23456789012e-9, 2.5]}).write_excel(book, "Small")
        late = book.add_worksheet("Late")
        late.write_column(0, 0, ["x", *range(2000), "oops"])
    assert_frame_equal(read_table(path), TWIN)
    assert read_table(path, sheet="small")["x"].to_list() == [1.23456789012e-9, 2.5]
    with pytest.raises(DataError, match="'oops' at line 2,002"):
        read_table(path, sheet=4)
    with pytest.raises(DataError, match=r"Did you mean .*'Data'"):
        read_table(path, sheet="Date")


def test_standard_input_and_no_pandas():
    script = (
        "import sys; from ladybayes.io.frames import read_table;"
        "print(read_table('-').shape, 'pandas' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], input=SAVED["gzip"], capture_output=True)
    assert done.stdout.strip() == b"(6, 6) False"


def test_globs_and_lists_match_columns_by_name(tmp_path):
    TWIN[:3].write_csv(tmp_path / "a.csv")
    TWIN[3:].select(reversed(TWIN.columns)).rename(str.upper).write_csv(tmp_path / "b.csv")
    assert_frame_equal(read_table(tmp_path / "*.csv"), TWIN)
    TWIN[3:].write_parquet(tmp_path / "b [1].parquet")
    assert_frame_equal(read_table([tmp_path / "a.csv", tmp_path / "b [1].parquet"]), TWIN)
    TWIN.drop("ok").write_csv(tmp_path / "c.csv")
    for order in ("ac", "ca"):
        with pytest.raises(DataError, match=r"c\.csv: There is no column 'ok'"):
            read_table([tmp_path / f"{name}.csv" for name in order])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("Di,", ""), "Line 5 .* 5 cells.* 6.*--skip-bad-rows"),
        (CLEAN.replace("Di,", "Di,,"), "Line 5 .* 7 cells"),
        (CLEAN.replace("Ann Lee,", ""), "Line 2 .* 5 cells"),
        (CLEAN.replace("Ann Lee", '"Ann\nLee"').replace("Di,", ""), "Line 6 "),
        (CLEAN.replace("name,", ""), "Line 2 .* 6 cells"),
        ("Title\n\n" + CLEAN.replace("\nEd,7.5", "\n\nEd,lots"), "'amount' holds 'lots' at line 9"),
        ("x,y\nabout,a\n1.5,b\n2.5,c\n3.5,d\n", "'about' at line 2"),
        (CLEAN.replace("Ed", '"Ed'), "line 6 .* never closes"),
        ("\n".join(LINES), "--no-header"),
        ("a,x,p\nb,x,q\na,y,p\nb,y,q\na,x,q\n", "--no-header"),
        (CLEAN.replace("\n", "\n,kg,pieces,,,\n", 1), "Line 2 .* units"),
        (CLEAN.replace("count", "amount"), "more than one column named 'amount'"),
        ("a;b\n1.234;x\n950;y\n", "'1.234' at line 2 .*--decimal"),
        ("a,b\n01/02/2024,x\n", "--date-order"),
        ("id,,,y\np,q,r,s\nt,u,v,w\nt,u,v,w\n", "Line 1 .* may be the header.*--header-row"),
        ("a,b\n13/01/2024,x\n14/01/2024,x\n01/15/2024,y\n", "'01/15/2024' at line 4"),
        ("", "is empty"),
        (HEADER, "no rows"),
        (SAVED["gzip"][:-20], "damaged gzip"),
        (zipped({"a.csv": CLEAN, "b.csv": CLEAN}), "2 files.*'a.csv', 'b.csv'. Unpack"),
        (b"$FL2@(#) SPSS DATA FILE", "SPSS"),
        (b"<stata_dta><header>", "Stata"),
        (bytes(12) + b"\xc2\xea\x81\x60\xb3", "SAS"),
        (b"PAR1\x15 and no more", "damaged Parquet"),
        (b"PK\x03\x04 and no more", "not a workbook"),
        ('{"a": 1}\n{"a": \n', "Line 2 .* not a JSON object"),
        ('[{"a": 1},\n{"a": 2}', "not valid JSON"),
        ('// exported\n{"a": 1}', "Line 1 .* not a JSON object"),
        ('{"a": [\n1, 2]}', "Line 1 .* not a JSON object"),
        ('{"a": 1.5}\n{"a": 2.5}\n\n{"a": 3.5}\n{"a": "x"}\n', "'x' at line 5"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_refusals_name_the_cause(read, content, message):
    with pytest.raises(DataError, match=message):
        read(content)


def test_limits(read):
    with pytest.raises(DataError, match="columns; the limit is"):
        read(",".join(f"c{n}" for n in range(MAX_COLUMNS + 1)))
    for size in (MAX_CELL_BYTES + 1, 2 * MAX_CELL_BYTES):
        with pytest.raises(DataError, match="longer than the limit"):
            read(CLEAN + "x" * size + ",1,1,2024-01-01,001,no\n")


@pytest.mark.parametrize("pack", [gzip.compress, lambda text: zipped({"t.csv": text})])
def test_a_file_that_expands_past_the_limit_is_refused(read, monkeypatch, pack):
    monkeypatch.setattr(archives, "MAX_BYTES_AT_ANY_EXPANSION", 100_000)
    assert len(read(pack(b"a,b\n" + b"1,x\n" * 20_000))) == 20_000
    with pytest.raises(DataError, match="limit of 200 times"):
        read(pack(b"a,b\n" + b"1,x\n" * 1_000_000))


def test_only_local_files_that_exist(tmp_path):
    with pytest.raises(DataError, match="Only local files"):
        read_table("file://" + str(tmp_path))
    with pytest.raises(DataError, match="There is no file"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(DataError, match="has no file"):
        read_table(tmp_path)


def test_options_settle_what_is_open(read, caplog):
    assert read("a;b\n1.234;x\n", decimal=",")["a"].item() == 1234
    assert read("a,b\n01/02/2024,x\n", date_order="mdy")["a"].item() == datetime.date(2024, 1, 2)
    assert read("a,b\n24-01-15,x\n", date_order="ymd")["a"].item() == datetime.date(2024, 1, 15)
    assert read("\n".join(LINES), no_header=True).columns[::5] == ["column_1", "column_6"]
    assert read("5,3\n1,2\n3,4\n", header_row=1).columns == ["5", "3"]
    assert read("a b\n1 2\n", separator=" ").rows() == [(1, 2)]
    assert read("a,b\n¤,1\n".encode("latin-1"), encoding="iso-8859-15")["a"].item() == "€"
    absent = read("a,b\n-9.0,tbd\ntbd,x\n2,y\n", missing=["tbd", -9])
    assert absent.rows() == [(None, None), (None, "x"), (2, "y")]
    assert read("a,b\n1.50,x\n", categories=["A"])["a"].item() == "1.50"
    assert len(read(CLEAN.replace("Di,", ""), skip_bad_rows=True)) == 5
    assert "Left out 1 row with" in caplog.text


@pytest.mark.parametrize(
    "options", [{"decimal": ";"}, {"encoding": "x"}, {"separator": "ab"}, {"noheader": True}]
)
def test_bad_options(read, options):
    with pytest.raises(SettingError):
        read(CLEAN, **options)


@pytest.mark.parametrize("header", ["0,1,2", "2019,2020,kind", ",a,kind"])
def test_unusual_headers_are_headers(read, header):
    assert len(read(header + "\n" + "7,1.5,x\n8,2.5,y\n" * 3)) == 6


@pytest.mark.parametrize(
    "top",
    [
        "Title\n",
        "# one, two, three\n#\n",
        "By,Ann\nOn,2024-01-02\n\n",
        "Report,2024\n",
        "# by x, y\n",
    ],
)
def test_lines_above_a_narrow_table(read, top, caplog):
    assert read(top + "a,b\n1,x\n2,y\n").rows(named=True)[0] == {"a": 1, "b": "x"}
    assert "as the header" in caplog.text


def test_commas_in_the_names_of_a_semicolon_file(read):
    table = read("w, kg;h, cm\n1,5;2,5\n3,5;4,5\n")
    assert (table.columns, table.rows()) == (["w, kg", "h, cm"], [(1.5, 2.5), (3.5, 4.5)])


def test_one_column_of_sentences(read):
    lines = ["hello, you", "bye", "well, so", "ok, then"]
    assert read("\n".join(["text", *lines]))["text"].to_list() == lines


def test_ticked_boxes_are_no_decimals_unless_another_column_has_decimal_commas(read):
    assert read('v,w\n"1,2",1\n"1,3",2\n2,3\n')["v"].to_list() == ["1,2", "1,3", "2"]
    assert read('v,w\n"1,2","0,25"\n"1,3",2\n2,3\n')["v"].to_list() == [1.2, 1.3, 2]


def test_clock_times_are_shares_of_a_day_in_text_and_in_workbooks(read, tmp_path):
    times = pl.DataFrame({"at": [datetime.time(6), datetime.time(8, 15)], "y": ["a", "b"]})
    times.write_excel(tmp_path / "times.xlsx")
    for table in read(times.write_csv()), read_table(tmp_path / "times.xlsx"):
        assert table["at"].to_list() == [0.25, 0.34375]


def test_a_title_as_wide_as_a_table_of_words(read):
    table = read("Sales,Q1,2024\nregion,size,y\n" + "EU,big,u\nUS,small,v\n" * 5)
    assert table.columns == ["region", "size", "y"]


def test_a_note_under_numbers_is_left_out(read, caplog):
    assert read("a,b\n1,u\n2,v\n3,u\nSource: x,\n")["a"].to_list() == [1, 2, 3]
    assert "'Source: x'" in caplog.text
    assert len(read("a,b\np,u\nq,v\nr,u\ns,\n")) == 4


def test_each_file_has_the_decimal_mark_of_its_separator(tmp_path):
    (tmp_path / "a.csv").write_text("a,y\n1.5,u\n2.5,v\n")
    (tmp_path / "b.csv").write_text("a;y\n1,234;u\n2,5;v\n")
    assert read_table(tmp_path / "*.csv")["a"].to_list() == [1.5, 2.5, 1.234, 2.5]
    (tmp_path / "b.csv").write_text("a;y\n1,234;u\n2,345;v\n")
    with pytest.raises(DataError, match="--decimal"):
        read_table(tmp_path / "*.csv")


def test_parquet_keeps_its_categories_and_drops_row_labels(tmp_path):
    table = pl.DataFrame({"c": pl.Series(["1", "2", "3"], dtype=pl.Categorical)})
    table.to_pandas().set_axis([5, 9, 2]).to_parquet(tmp_path / "t.parquet")
    assert_frame_equal(read_table(tmp_path / "t.parquet"), table)


def test_a_stray_quote_swallows_no_rows_between_tabs(read):
    texts = ['"Great film', "bad one", 'so he said"', "fine"]
    assert read("text\ty\n" + "".join(f"{text}\tp\n" for text in texts))["text"].to_list() == texts


def test_a_cell_of_two_lines_sets_off_no_header(read):
    assert read('a\ty\n"+08:00"\t"u"\n"x\ny"\t"v"\n"x\nz"\t"w"\n"+08:00"\t"u"\n').shape == (4, 2)


def test_a_row_may_equal_a_header_of_numbers(read):
    assert len(read("0,1\n5,3\n0,1\n")) == 2


def test_a_row_with_gaps_is_no_title(read):
    assert len(read("a,b,c,d\nx,,,\ny,p,q,r\nz,p,q,r\n")) == 3


def test_a_quote_inside_a_cell_is_kept(read):
    table = read('size\tsaid\n5" pipe\t"Hi" she said\n"a ""b"""\tx\n')
    assert table.rows() == [('5" pipe', '"Hi" she said'), ('a "b"', "x")]


def test_line_breaks_in_quoted_cells(read):
    rows = [("long\nname", "b"), ("x\n" * 100 + "y", "p"), ("z", 'q,"\r\nr')]
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    table = read(text.getvalue())
    assert (table.columns, table.rows()) == (["long name", "b"], rows[1:])


class TestLikeAModel:
    def test_one_row_is_read_by_the_models_kinds(self, read):
        table = read("CODE , Amount,day,x,x,note\n10,,2024-01-02,a,b, 007 \n", like=SCHEMA)
        assert table.rows(named=True) == [
            {"code": "10", "amount": None, "day": datetime.date(2024, 1, 2), "note": " 007 "}
        ]
        assert table["amount"].dtype == pl.Float64

    def test_an_absent_column_is_named(self, read):
        with pytest.raises(DataError, match=r"no column 'amount'\. Did you mean 'amounts'"):
            read(CLEAN.replace("amount", "amounts"), like=SCHEMA)

    def test_a_word_is_refused_even_alone(self, read):
        with pytest.raises(DataError, match="'high' at line 2"):
            read("x\nhigh\n", like={"x": Kind.NUMBER})

    def test_rows_of_missing_cells_keep_their_places(self, read):
        numbers = dict.fromkeys("ab", Kind.NUMBER)
        assert read("a,b\n,\n1,2\n\n,\n", like=numbers)["a"].to_list() == [None, 1, None]
        assert read("a\n1,5\n\n2\n\n", like={"a": Kind.NUMBER})["a"].to_list() == [1.5, None, 2]

    def test_no_rows(self, read):
        assert read(HEADER, like=SCHEMA).shape == (0, 6)
