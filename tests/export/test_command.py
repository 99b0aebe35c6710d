import onnx
import polars as pl
import pytest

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


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "Name a format"),
        (["--onnx", "m.onnx", "--keep", "id"], "go with --sql"),
        (["--onnx", "both", "--javascript", "./both"], "a file of its own"),
        (["--javascript", "model.lbm"], "is an input"),
    ],
)
def test_refusals_write_nothing(cli, saved, options, message):
    before = saved.read_bytes()
    ran = cli("export", saved, *options)
    assert ran.code
    assert message in ran.err
    assert {path: path.read_bytes() for path in saved.parent.iterdir()} == {saved: before}
