"""Output is whole or absent, and text stays text."""

import codecs
import csv
import datetime
import os
import stat

import duckdb
import openpyxl
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from ladybayes.errors import DataError, SettingError
from ladybayes.io import xlsx_writer
from ladybayes.io.atomic import whole_file
from ladybayes.io.frames import read_table
from ladybayes.io.writing import write_frames

FRAME = pl.DataFrame({"prediction": ["a", None, "=b"], "p_a": [0.1 + 0.2, 1e-300, 0.5]})


def written_cells(tmp_path, frame):
    write_frames([frame], tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(newline="", encoding="utf-8-sig") as file:
        return [row[0] for row in csv.reader(file)]


@pytest.mark.parametrize("dtype", [pl.String, pl.Categorical])
def test_formulas_stay_text(tmp_path, dtype):
    formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "\r=1", "-1+cmd|x", "＝1"]
    frame = pl.DataFrame({"=head": pl.Series(formulas, dtype=dtype)})
    assert written_cells(tmp_path, frame) == ["'" + cell for cell in ["=head", *formulas]]


def test_plain_labels_are_untouched(tmp_path):
    labels = ["+", "-", "--", "-1", "+1", "-1.5e-3", "-5%", "a=b", "<=50K", "是"]
    assert written_cells(tmp_path, pl.DataFrame({"x": labels})) == ["x", *labels]


@pytest.mark.parametrize("name", ["out.csv", "out.TSV", "out.csv.gz"])
def test_frames_make_one_exact_table(tmp_path, name):
    write_frames([FRAME[:1], FRAME[1:2]], tmp_path / name)
    assert_frame_equal(read_table(tmp_path / name), FRAME[:2], check_exact=True)


def test_parquet_needs_no_guard(tmp_path):
    write_frames([FRAME[:1], FRAME[1:]], tmp_path / "out.parquet")
    assert_frame_equal(pl.read_parquet(tmp_path / "out.parquet"), FRAME)


def test_standard_output(capfd):
    write_frames([FRAME[2:]])
    assert capfd.readouterr().out == "prediction,p_a\n'=b,0.5\n"


def test_a_format_that_is_not_written_is_refused(tmp_path):
    with pytest.raises(SettingError, match=r"not as \.xls"):
        write_frames([FRAME], tmp_path / "out.xls")


@pytest.mark.parametrize("name", ["out.csv", "out.parquet", "out.xlsx"])
def test_an_interrupted_run_leaves_the_old_file(tmp_path, name):
    def frames():
        yield FRAME
        raise KeyboardInterrupt

    (tmp_path / name).write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_frames(frames(), tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.skipif(os.name != "posix", reason="POSIX permissions and links")
def test_permissions_and_links_are_kept(tmp_path):
    plain, new, link = tmp_path / "plain", tmp_path / "new", tmp_path / "link"
    plain.touch()
    with whole_file(new) as file:
        file.write(b"first")
    assert new.stat().st_mode == plain.stat().st_mode

    new.chmod(0o640)
    link.symlink_to(new)
    with whole_file(link) as file:
        file.write(b"second")
    assert link.is_symlink()
    assert (new.read_bytes(), stat.S_IMODE(new.stat().st_mode)) == (b"second", 0o640)


@pytest.mark.skipif(os.name != "posix", reason="POSIX devices")
def test_a_device_is_written_in_place(capfd):
    with whole_file("/dev/stdout") as file:
        file.write(b"through")
    assert capfd.readouterr().out == "through"


def test_an_error_names_the_path_that_was_asked_for(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"out\.csv'"):
        write_frames([FRAME], tmp_path / "absent" / "out.csv")


@pytest.mark.parametrize("ascii_rows", [0, 3, 1_000_000])
def test_text_that_is_not_ascii_is_marked_for_excel(tmp_path, ascii_rows):
    path = tmp_path / "out.csv"
    whole = pl.DataFrame({"n": range(ascii_rows + 1), "t": ["a"] * ascii_rows + ["好瓜"]})
    write_frames([whole[:-1], whole[-1:]], path)
    assert path.read_bytes() == codecs.BOM_UTF8 + whole.write_csv().encode()
    for table in pd.read_csv(path), pl.read_csv(path), duckdb.read_csv(str(path)):
        assert list(table.columns) == ["n", "t"]


def test_ascii_files_and_standard_output_have_no_mark(tmp_path, capfd):
    write_frames([FRAME], tmp_path / "out.csv")
    write_frames([pl.DataFrame({"好": [1]})])
    assert (tmp_path / "out.csv").read_bytes().startswith(b"prediction")
    assert capfd.readouterr().out == "好\n1\n"


def test_a_workbook_keeps_types_and_text_stays_text(tmp_path):
    moment = datetime.datetime(2024, 1, 31, 8, 15)
    same = ["007", "=1+1", "{=A1}", "<r><t>x</t></r>", "<r>&</r>", 1.5, 12, True, moment]
    changed = {10**17 + 1: str(10**17 + 1), datetime.date(1850, 1, 2): "1850-01-02"}
    changed |= {float("inf"): "inf", float("nan"): None}
    frame = pl.DataFrame({f"={n}": [cell] for n, cell in enumerate([*same, *changed])})
    write_frames([frame, frame], tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert list(sheet.values) == [tuple(frame.columns), *[(*same, *changed.values())] * 2]
    assert {cell.data_type for row in sheet for cell in row} == set("snbd")
    assert sheet.freeze_panes == "A2"


def test_what_excel_cannot_hold_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(xlsx_writer, "MAX_ROWS", 5)
    for frames in [FRAME, FRAME], [pl.DataFrame({"t": ["🐞" * 20_000]})]:
        with pytest.raises(DataError, match=r"\.csv or \.parquet"):
            write_frames(frames, tmp_path / "out.xlsx")
    assert not any(tmp_path.iterdir())
