"""Model options, and the commands that look into a model."""

from signal import SIGINT, raise_signal

import pytest

import ladybayes as lb
from ladybayes.families import Exponential, Gaussian


@pytest.fixture
def fit(cli, diabetes_csv, tmp_path):
    def run(*options):
        ran = cli("fit", diabetes_csv, "--target", "outcome", "-o", tmp_path / "m.lbm", *options)
        assert ran.code == 0, ran.err
        return tmp_path / "m.lbm"

    return run


@pytest.mark.parametrize(
    ("options", "parameters"),
    [
        ("", {}),
        ("--family kde --weights none", {"families": "kde", "weights": None}),
        (
            "--family gaussian --family AGE=exponential --moment-bins 5",
            {"families": {"Age": Exponential(5), "*": Gaussian(5)}},
        ),
        ("--weights bmi=0.5 --alpha 2", {"weights": {"BMI": 0.5}, "alpha": 2}),
        (
            "--pairs age,bmi --prior 0=0.9 --prior 1=0.1",
            {"pairs": [("Age", "BMI")], "priors": [0.9, 0.1]},
        ),
        ("--pairs auto --cost 1:0=5", {"pairs": "auto", "costs": [[0, 1], [5, 0]]}),
        ("--positive 0 --threshold 0.3", {"positive": 0, "threshold": 0.3}),
        ("--min-confidence 0.8", {"min_confidence": 0.8}),
    ],
)
def test_options_are_the_parameters(fit, diabetes, options, parameters):
    X, y = diabetes.drop("Outcome"), diabetes["Outcome"]
    saved, expected = lb.load(fit(*options.split())), lb.NaiveBayes(**parameters).fit(X, y)
    assert saved.predict_proba(X) == pytest.approx(expected.predict_proba(X), abs=1e-12)
    assert saved.predict(X).tolist() == expected.predict(X).tolist()


def test_show_explain_and_export(cli, fit, diabetes, diabetes_csv):
    path = fit("--threshold", 0.3)
    shown = cli("show", path, "--verbose").out
    assert all(text in shown for text in ("768 rows", "374", "is 30% or more"))

    explained = cli("explain", path, diabetes_csv, "--row", 3).out
    assert f"{lb.load(path).predict_proba(diabetes[2:3])[0, 1]:.4f}" in explained
    assert any(
        line.split()[:2] == ["Glucose", "183"] and "█" in line for line in explained.split("\n")
    )
    assert "769" in cli("explain", path, diabetes_csv, "--row", 769).err

    assert cli("export", path, "--sql", "sqlite").out.strip() == lb.load(path).to_sql("sqlite")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--target Outcom", "Did you mean 'Outcome'"),
        ("--target BMI", "looks continuous"),
        ("--target Outcome --family Glucos=gaussian", "Did you mean 'Glucose'"),
        ("--target Outcome --family gauss", "Did you mean 'gaussian'"),
        ("--target Outcome --family Insulin=lognormal", "'Insulin' holds 0"),
        ("--target Outcome --moment-bins 10", "needs a --family"),
        ("--target Outcome --group outcome", "'Outcome' is the target"),
        ("--target Outcome --plot absent/scores.png", "no folder 'absent'"),
        ("--target Outcome --weights some", "--weights takes"),
        ("--target Outcome --cost 1=5", "two names"),
        ("--target Outcome --pick-threshold", "needs the costs"),
        ("--target Outcome --train-fraction 75", "between 0 and 1"),
    ],
)
def test_one_clear_message(cli, diabetes_csv, options, message):
    ran = cli("evaluate", diabetes_csv, *options.split())
    assert (ran.code, ran.out) == (1, "")
    assert message in ran.err


def test_files_that_are_not_there_or_not_models(cli, diabetes_csv, tmp_path):
    assert "absent.lbm" in cli("show", tmp_path / "absent.lbm").err
    assert "not a ladybayes model" in cli("show", diabetes_csv).err


def test_no_command_writes_over_its_input(cli, fit, diabetes, tmp_path):
    model, data = fit(), tmp_path / "rows.html"
    diabetes.write_csv(data)
    before = model.read_bytes(), data.read_bytes()
    for command in (
        ["export", model, "--sql", "duckdb", "-o", model],
        ["report", data, "-t", "Outcome", "-o", data],
        ["fit", tmp_path / "rows.*", "-t", "Outcome", "-o", data],
    ):
        assert "is an input" in cli(*command).err
    assert (model.read_bytes(), data.read_bytes()) == before


def test_explain_reads_a_file_as_predict_does(cli, tmp_path):
    (tmp_path / "train.csv").write_text("a,1,7\na,3,8\nb,5,7\nb,7,9\n")
    (tmp_path / "new.csv").write_text("6,9\n2,7\n")
    model, new = tmp_path / "m.lbm", [tmp_path / "new.csv", "--no-header"]
    cli("fit", tmp_path / "train.csv", "--no-header", "-t", "column_1", "-o", model)
    chance = float(cli("predict", model, *new).out.splitlines()[2].split(",")[1])
    assert f"{chance:.4f}" in cli("explain", model, *new, "--row", 2).out


def test_an_interrupted_run_ends_quietly(cli, monkeypatch):
    monkeypatch.setattr("ladybayes.storage.file.load", lambda path: raise_signal(SIGINT))
    assert cli("show", "m.lbm").code == 128 + SIGINT
