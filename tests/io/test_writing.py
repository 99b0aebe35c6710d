"""Output is whole or absent, and text stays text."""

import csv
import os
import stat

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from ladybayes.errors import SettingError
from ladybayes.io.atomic import whole_file
from ladybayes.io.frames import read_table
from ladybayes.io.writing import write_frames

FRAME = pl.DataFrame({"prediction": ["a", None, "=b"], "p_a": [0.1 + 0.2, 1e-300, 0.5]})


def written_cells(tmp_path, frame):
    write_frames([frame], tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(newline="", encoding="utf-8") as file:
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
    with pytest.raises(SettingError, match="xlsx"):
        write_frames([FRAME], tmp_path / "out.xlsx")


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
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
