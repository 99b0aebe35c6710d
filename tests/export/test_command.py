import onnx
import polars as pl
import pytest

import ladybayes as lb

from .tables import textbook


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    textbook(pl.DataFrame({"温度": ["冷", "热"]}), ["睡", "醒"], "categorical").save("model.lbm")
    return tmp_path / "model.lbm"


def test_several_formats_at_once(cli, node, saved):
    formats = ["--javascript", "m.mjs", "--onnx", "m.onnx", "--sql", "sqlite", "--reasons", 1]
    ran = cli("export", saved, *formats)
    assert (ran.code, ran.err) == (0, "")
    assert '"reason_1_column"' in ran.out
    assert [each.name for each in onnx.load("m.onnx").graph.input] == ["温度"]
    (answer,) = node.predict(saved.with_name("m.mjs").read_text(), [{"温度": "热"}])
    assert answer["prediction"] == "醒"


def test_a_scorecard_takes_its_scale_and_dialect(cli, diabetes, tmp_path):
    model = lb.NaiveBayes("woe").fit(diabetes.drop("Outcome"), diabetes["Outcome"])
    model.save(saved := tmp_path / "card.lbm")
    cli("export", saved, "--scorecard", tmp_path / "card.csv", "--pdo", 40, "--points", 500)
    expected = model.scorecard(points=500, pdo=40)["points"]
    assert pl.read_csv(tmp_path / "card.csv")["points"].to_list() == list(expected)
    ran = cli("export", saved, "--scorecard", tmp_path / "c.sql", "--sql", "mysql", "--table", "t")
    assert (ran.code, ran.out) == (0, "")
    assert "`t`" in (tmp_path / "c.sql").read_text("utf-8")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "Name a format"),
        (["--onnx", "m.onnx", "--keep", "id"], "go with --sql"),
        (["--onnx", "both", "--javascript", "./both"], "a file of its own"),
        (["--onnx", "m.onnx", "--pdo", 30], "go with --scorecard"),
        (["--scorecard", "card.sql", "--reasons", 2], "neither --reasons"),
        (["--javascript", "model.lbm"], "is an input"),
    ],
)
def test_refusals_write_nothing(cli, saved, options, message):
    before = saved.read_bytes()
    ran = cli("export", saved, *options)
    assert ran.code
    assert message in ran.err
    assert {path: path.read_bytes() for path in saved.parent.iterdir()} == {saved: before}
