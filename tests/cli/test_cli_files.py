"""From a file to a saved model to a scored file."""

import datetime
import io
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import click.core
import numpy as np
import openpyxl
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import ladybayes as lb
from ladybayes import progress
from ladybayes.analysis import prediction_columns
from ladybayes.cli import app, main
from ladybayes.data.table import stacked
from ladybayes.io import xlsx_writer
from ladybayes.io.reader import TableReader
from ladybayes.pages.dataset import Dataset

ROWS = 300


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    y = random.integers(0, 2, ROWS)
    table = pl.DataFrame(
        {
            "id": [f"{number:04}" for number in range(ROWS)],
            "size": random.normal(2 * y, 1).round(2),
            "grade": (y + random.integers(0, 3, ROWS)) / 2,
            "region": np.array(["EU", "NA", "APAC"])[y + random.integers(0, 2, ROWS)],
            "paid": np.array(["No", "Yes"])[y],
        }
    )
    table.write_csv("train.csv")
    return table


@pytest.fixture
def run(cli):
    """Gives the CSV that a command printed, and its notes. A failure raises."""

    def run(line):
        ran = cli(*line.split())
        if ran.code:
            raise RuntimeError(ran.err)
        return pl.read_csv(ran.out.encode(), infer_schema=False) if ran.out else None, ran.err

    return run


@pytest.fixture
def model(run):
    run("fit train.csv --target PAID -o m.lbm")
    return lb.load("m.lbm")


def write(text):
    Path("new.csv").write_text(text, "utf-8")


def test_the_command_line_scores_as_python_does(run, model, table):
    scored, _ = run("predict m.lbm train.csv")
    assert scored.columns == ["prediction", "p_No", "p_Yes"]
    assert scored["prediction"].to_list() == model.predict(table).tolist()
    in_memory = lb.NaiveBayes().fit(table.drop("paid"), table["paid"])
    np.testing.assert_array_equal(scored[:, 1:].cast(float), in_memory.predict_proba(table))


def test_one_row_with_other_spellings_scores_as_in_the_table(run, model):
    write("note;REGION ;Grade;size\nx;NA;1,0;2\n")
    scored, _ = run("predict m.lbm new.csv")
    expected = model.predict_proba_one({"size": 2.0, "grade": 1, "region": "NA"})
    assert float(scored["p_Yes"].item()) == pytest.approx(expected["Yes"], abs=1e-12)


def test_missing_and_unseen_cells_are_counted(run, model):
    write("size,grade,region\n,1,EU\n?,1,Mars\n1,1,EU\n")
    _, told = run("predict m.lbm new.csv")
    assert told == "Scored 3 rows: 2 missing cells (2 in size), 1 unseen cell (1 in region).\n"


def test_kept_columns_are_untouched_but_never_formulas(run, model):
    write("ID,size,grade,region,note\n007,1.50,1,EU,=1+1\n")
    scored, _ = run("predict m.lbm new.csv --keep id --keep size --keep note --reasons 1")
    assert scored.columns[:7] == ["ID", "size", "note", "prediction", "p_No", "p_Yes", "reason_1"]
    assert scored.row(0)[:3] == ("007", "1.50", "'=1+1")
    assert scored["reason_1"].item().startswith("region = EU (+")


def test_parquet_output_and_abstentions(run, model, table):
    run("predict m.lbm train.csv -o out.parquet --min-confidence 0.9")
    unsure = model.predict_proba(table).max(axis=1) < 0.9
    assert unsure.any()
    assert pl.read_parquet("out.parquet")["prediction"].is_null().to_list() == unsure.tolist()


def test_no_rows_to_score(run, model):
    write("size,grade,region\n")
    assert run("predict m.lbm new.csv --reasons 2")[0].shape == (0, 11)


def test_standard_input(run, table, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(table.write_csv().encode())))
    assert "300 rows" in run("fit - --target paid -o m.lbm")[1]


def test_files_without_a_header_go_by_position(run, model, table):
    table.drop("paid").write_csv("new.csv", include_header=False)
    expected = run("predict m.lbm train.csv")[0]
    assert run("predict m.lbm new.csv --no-header")[0].equals(expected)


def test_rows_that_are_left_out_are_counted(run, table, caplog):
    write(table.write_csv() + "1,2\n0999,1,1,EU,\n0998,1,1,EU,YES\n")
    _, told = run("fit new.csv --target paid -o m.lbm --skip-bad-rows")
    assert "1 row with too few" in told + caplog.text
    assert "1 row with no label" in told
    assert "301 rows, 2 classes" in told


@pytest.mark.parametrize(
    ("old", "new"), [(["No", "Yes"], ["NO", "yes"]), ([0, 1], ["0.0", "1"]), ([False, True],) * 2]
)
def test_update_equals_one_fit(run, table, old, new):
    X, y = table.select("size", "region"), (table["paid"] == "Yes").cast(int)
    settings = {"families": {"size": "gaussian", "region": "categorical"}, "weights": None}
    lb.NaiveBayes(**settings).fit(X[:100], pl.Series(old)[y][:100]).save("m.lbm")
    X.with_columns(paid=pl.Series(new)[y])[100:].write_csv("new.csv")
    assert "300 rows (200 new)" in run("fit new.csv --target paid --update m.lbm")[1]
    updated, whole = lb.load("m.lbm"), lb.NaiveBayes(**settings).fit(X, pl.Series(old)[y])
    assert repr(updated.classes_.tolist()) == repr(old)
    np.testing.assert_allclose(updated.predict_proba(X), whole.predict_proba(X), atol=1e-9)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fit train.csv --target payd -o m.lbm", "Did you mean 'paid'"),
        ("fit train.csv --target size -o m.lbm", "continuous"),
        ("fit train.csv --target paid", "-o MODEL"),
        ("fit train.csv --target paid -o train.csv", "is an input"),
        ("fit train.csv --target paid --update m.lbm --alpha 2", "no model option"),
        ("fit train.csv --target region --update m.lbm", "predicts 'paid'"),
        ("fit new.csv --target paid --update m.lbm", "'big' at line 3"),
        ("predict m.lbm new.csv -o out.csv", "'big' at line 3"),
        ("predict m.lbm train.csv --keep idd", "Did you mean 'id'"),
        ("predict m.lbm train.csv -o train.csv", "is an input"),
    ],
)
def test_a_refusal_changes_no_file(run, model, tmp_path, line, message):
    write("size,grade,region,paid\n1,1,EU,No\nbig,1,EU,No\n")
    (tmp_path / "out.csv").write_text("old")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(RuntimeError, match=message):
        run(line)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("is_terminal", [True, False])
def test_a_long_run_shows_a_bar_on_a_terminal_only(run, monkeypatch, is_terminal):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    monkeypatch.setattr(progress, "_PATIENCE", -1)
    monkeypatch.setenv("TERM", "xterm")
    assert ("Reading" in run("fit train.csv -t paid -o m.lbm")[1]) is is_terminal


@pytest.mark.parametrize(
    ("separator", "low", "high", "new"),
    [
        (";", ["1,5", "2,5", "3,25"], ["1.300,5", "1.400,5", "1.380"], "1.350"),
        (",", ["02/01/2024", "13/01/2024"], ["25/05/2024", "08/06/2024"], "01/06/2024"),
        (",", ["23.01.05", "23.02.25"], ["24.05.01", "24.06.30"], "24.06.01"),
        (",", ["1.5 kg", "2.5 kg"], ["80.5 kg", "90.5 kg"], "85"),
        (",", ["10%", "20%"], ["80%", "90%"], "0.85"),
    ],
)
def test_one_row_is_read_as_the_training_file_was(run, separator, low, high, new):
    rows = [("x", "y"), *((cell, "a") for cell in low), *((cell, "b") for cell in high)]
    write("\n".join(map(separator.join, rows)))
    run("fit new.csv -t y -o m.lbm --family gaussian")
    write(f"x\n{new}\n")
    assert run("predict m.lbm new.csv")[0]["prediction"].item() == "b"
    model = lb.load("m.lbm")
    assert model.predict(lb.read_table("new.csv", like=model)) == ["b"]


@pytest.mark.parametrize(("unit", "new"), [(" kg", "1500 g"), ("%", "15"), (" kg", "$3")])
def test_another_unit_than_in_training_is_refused(run, unit, new):
    write("x,y\n" + "".join(f"{x}.5{unit},{x > 5}\n" for x in (1, 2, 8, 9)))
    run("fit new.csv -t y -o m.lbm --family gaussian")
    write(f"x\n{new}\n")
    with pytest.raises(RuntimeError, match=f"line 2 .* is in {unit.strip()}"):
        run("predict m.lbm new.csv")


@pytest.mark.parametrize(
    "labels",
    [
        ["01", "1", "1.50"],
        ["1.1", "1.10"],
        ["(1)", "(2)"],
        ["10%", "20%"],
        ["1", "2", "none"],
        ["2024/1/5", "2024/2/5"],
    ],
)
def test_labels_stay_as_they_are_typed(run, labels):
    write("x,y\n" + "".join(f"{x},{label}\n" * 1500 for x, label in enumerate(labels)))
    assert lb.NaiveBayes().fit("new.csv", "y").classes_.tolist() == labels
    assert list(lb.explore("new.csv", "y").class_counts) == labels


@pytest.mark.parametrize("labels", [["no", "yes"], [0, 1]])
def test_a_question_mark_is_no_label(labels):
    write("x,y\n" + "".join(f"{x},{y}\n" for x, y in enumerate([*labels, *labels, "?", "NA"])))
    model = lb.NaiveBayes().fit("new.csv", "y")
    assert (model.classes_.tolist(), model.n_unlabelled_) == (labels, 2)


@pytest.mark.parametrize("cells", [("5%", "10%"), ("2024/1/5", "2024/2/5")])
def test_categories_that_were_read_as_values_are_found_in_a_file(cells):
    write("c,y\n" + f"{cells[0]},a\n{cells[1]},b\n" * 5)
    table = lb.read_table("new.csv")
    model = lb.NaiveBayes({"c": "categorical"}).fit(table.drop("y"), table["y"])
    for source in "new.csv", lb.read_table("new.csv", like=model):
        assert model.predict(source).tolist() == table["y"].to_list()


def test_a_model_remembers_which_cells_are_missing(run):
    write("x,y\n1,a\n2,a\n3,a\n-999,b\n5,b\n6,b\n7,b\n")
    run("fit new.csv -t y -o m.lbm --family gaussian --missing -999")
    run("fit new.csv -t y --update m.lbm")
    write("x\n-999\n6\n")
    scores, said = run("predict m.lbm new.csv --reasons 9")
    assert "1 missing cell" in said
    assert scores["prediction"][1] == "b"
    assert scores.columns[-1] == "reason_1_evidence"


def test_a_row_that_looks_like_totals_is_scored_too(run, caplog):
    write("x,y\n1,a\n2,a\n5,b\n6,b\n")
    run("fit new.csv -t y -o m.lbm")
    write("id,x\nAl,1\nBo,2\nCy,3\nTotal,6\n")
    assert run("predict m.lbm new.csv --keep id")[0]["id"].to_list() == ["Al", "Bo", "Cy", "Total"]
    assert "Left out" not in caplog.text


def test_a_model_replaces_only_a_model(run, model):
    write("x,y\n1,a\n")
    with pytest.raises(RuntimeError, match=r"new\.csv .* no model"):
        run("fit train.csv -t paid -o new.csv")
    assert lb.read_table("new.csv").rows() == [(1, "a")]


@pytest.mark.skipif(os.name != "posix", reason="POSIX signals")
def test_a_terminated_run_leaves_no_draft(model, table, tmp_path):
    pl.concat([table] * 3000).write_csv("new.csv")
    before = set(tmp_path.iterdir())
    command = "-m ladybayes predict m.lbm new.csv --reasons 3 -o out.csv.gz"
    with subprocess.Popen([sys.executable, *command.split()]) as process:
        while process.poll() is None and not any(tmp_path.glob(".*.part")):
            time.sleep(0.005)
        process.terminate()
    assert (process.returncode, set(tmp_path.iterdir())) == (143, before)


def test_a_few_rows_of_digits_stay_categories_if_the_whole_file_says_so():
    write("x,y\n" + "1,a\n2,b\n3+,b\n" * 5)
    table = TableReader("new.csv").first().table(without=["y"])
    assert (table.names, stacked([table[:2], table[3:5]]).kind("x")) == (("x",), "category")


def test_stored_numbers_can_be_named_as_categories(run, table):
    table.with_columns(shop=(pl.col("size") * 20).cast(int)).write_parquet("t.parquet")
    run("fit t.parquet -t paid -o m.lbm --categories shop --weights none")
    assert lb.load("m.lbm").schema_["shop"] == "category"


def test_a_csv_goes_back_into_excel_with_its_types(run, model):
    write(
        "zip;card;size;grade;region;day;note;price\n"
        "12345;110105199001011234;1,5;1;EU;31.01.2024;=1+1;5 kg\n"
        "00501;110105199001011235;NA;1;NA;01.02.2024;12;6,5 kg\n"
    )
    run("predict m.lbm new.csv --keep-all -o out.xlsx")
    header, *rows = openpyxl.load_workbook("out.xlsx").active.values
    first, second = datetime.datetime(2024, 1, 31), datetime.datetime(2024, 2, 1)
    assert header[7:] == ("price", "prediction", "p_No", "p_Yes")
    assert [row[:8] for row in rows] == [
        ("12345", "110105199001011234", 1.5, 1, "EU", first, "=1+1", "5 kg"),
        ("00501", "110105199001011235", "NA", 1, "NA", second, "12", "6,5 kg"),
    ]
    expected = run("predict m.lbm new.csv")[0]["p_Yes"].cast(float).to_list()
    assert [row[-1] for row in rows] == pytest.approx(expected, rel=1e-14)


def test_a_workbook_goes_back_into_excel_as_it_was(run, model):
    rows = [
        ("id", "size", "grade", "region", "ok", "at", "mixed"),
        ("123", 1.234, 1, "EU", True, datetime.time(8, 15), datetime.datetime(2024, 1, 2, 3)),
        ("124", "NA", 0.5, "NA", False, datetime.timedelta(hours=30), 7),
    ]
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save("new.xlsx")
    run("predict m.lbm new.xlsx --keep-all -o out.xlsx")
    assert [row[:7] for row in openpyxl.load_workbook("out.xlsx").active.values] == rows


def test_too_many_rows_for_excel_are_refused_before_scoring(run, model, monkeypatch):
    monkeypatch.setattr(xlsx_writer, "MAX_ROWS", ROWS - 1)
    monkeypatch.delattr(xlsx_writer, "write_xlsx")
    with pytest.raises(RuntimeError, match="at most 299 rows"):
        run("predict m.lbm train.csv -o out.xlsx")


def test_escape_codes_do_not_reach_the_terminal(run, monkeypatch):
    write("\x1b[2Jx,y\n1,a\n2,a\n,b\n6,b\n7,b\n")
    run("fit new.csv -t y -o m.lbm --family gaussian")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    scored, told = run("predict m.lbm new.csv --keep-all")
    assert (scored.columns[0], "(1 in  [2Jx)" in told) == (" [2Jx", True)


def test_a_star_is_kept_as_typed(monkeypatch):
    write("x,y\n1,a\n2,a\n3,a\n*,b\n5,b\n6,b\n7,b\n")
    monkeypatch.setattr(
        sys, "argv", ["ladybayes", "fit", "new.csv", "-t", "y", "-o", "m.lbm", "--missing", "*"]
    )
    monkeypatch.setattr(app, "_prepare_process", lambda: None)
    monkeypatch.setattr(click.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    with pytest.raises(SystemExit, match=r"^0$"):
        main()
    assert lb.read_table("new.csv", like=lb.load("m.lbm"))["x"].null_count() == 1


def test_top_classes_and_reasons_for_one_are_python_s(run, model, table, monkeypatch):
    monkeypatch.setattr(prediction_columns, "_MOST_CELLS", 500)  # so that kept cells are cut too
    run("predict m.lbm train.csv --keep id --top 1 --reasons 2 --reasons-for yes -o out.parquet")
    expected = model.predict_frame(table, top=1, reasons=2, reasons_for="Yes")
    assert_frame_equal(pl.read_parquet("out.parquet"), table.select("id").hstack(expected))


def test_the_rules_that_act_are_stated(run, model):
    scored, told = run("predict m.lbm train.csv --min-confidence 0.9")
    assert "no answer unless it is at least 90% sure" in told
    assert scored["best_guess"].null_count() == 0 < scored["prediction"].null_count()


def test_a_test_file_is_read_as_the_training_file_was(tmp_path):
    write("code;x;note;y\n007;1,5;a;01\n12;1.300,5;b;2\n")
    (tmp_path / "test.csv").write_text("Y;X;code\n2;1.350;12\n")
    X, labels = Dataset.of("new.csv", "y").other_rows("test.csv")
    assert (X.floats("x"), X.texts("code"), labels.classes.tolist()) == ([1350], ["12"], ["2"])


def test_explain_numbers_rows_as_the_file_does(cli, tmp_path):
    (tmp_path / "t.csv").write_text("x,y\n1.5,a\n2.5,a,odd\n3.5,a\n7.5,b\n8.5,b\n9.5,b\n")
    cli("fit", "t.csv", "-t", "y", "--family", "gaussian", "--skip-bad-rows", "-o", "m.lbm")
    explain = "explain", "m.lbm", "t.csv", "--skip-bad-rows", "--row"
    assert "3.5" in cli(*explain, 3).out
    assert "9.5" in cli(*explain, 6).out
    assert "Row 2 has too few or too many cells" in cli(*explain, 2).err


def test_new_texts_need_no_subfolders(cli, tmp_path):
    texts = {f"old/spam/{n}": f"win a prize, now {n}" for n in range(20)}
    texts |= {f"old/ham/{n}": f"see you at lunch {n}" for n in range(20)}
    for name, text in (texts | {"new/1.txt": "a prize, win", "new/2.txt": "lunch, you"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    cli("fit", "old", "-t", "label", "--family", "text", "-o", "m.lbm")
    rows = cli("predict", "m.lbm", "new").out.splitlines()
    assert [row.split(",")[0] for row in rows] == ["prediction", "spam", "ham"]


def test_booleans_of_json_stay_booleans_in_a_workbook(cli, tmp_path):
    rows = [{"x": 1, "on": True, "y": "a"}, {"x": 2, "y": "b"}, {"x": 3, "on": False, "y": "b"}]
    (tmp_path / "t.json").write_text(json.dumps(rows))
    cli("fit", "t.json", "-t", "y", "-o", "m.lbm")
    cli("predict", "m.lbm", "t.json", "--keep", "on", "-o", "out.xlsx")
    cells = openpyxl.load_workbook("out.xlsx").active["A"]
    assert [cell.value for cell in cells] == ["on", True, None, False]


def test_a_test_file_may_lack_a_column_that_is_read_as_categories(cli, table):
    table.drop("id").write_csv("new.csv")
    line = "evaluate train.csv -t paid --test new.csv --categories id --json"
    assert json.loads(cli(*line.split()).out)["accuracy"]["mean"] > 0.8


@pytest.mark.parametrize("command", ["evaluate", "report"])
def test_a_column_that_the_model_ignores_may_order_the_rows(cli, table, command):
    days = [f"{1 + row % 28}/{1 + row // 28}/2024" for row in range(ROWS)]
    table.with_columns(day=pl.Series(days)).write_csv("new.csv")
    ran = cli(command, "new.csv", "-t", "paid", "--time", "DAY", "--family", "day=ignore")
    assert (ran.code, ran.err) == (0, "")
