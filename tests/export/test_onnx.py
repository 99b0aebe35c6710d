import json
import sys

import onnx
import polars as pl
import pytest
from numpy.testing import assert_allclose

import ladybayes as lb
from ladybayes.errors import DataError, SettingError

from .onnx_runtime import run_onnx, session_of
from .tables import HOSTILE, mixed, textbook


def run(model, frame, folder):
    frame = frame.with_columns(pl.selectors.datetime().dt.replace_time_zone(None))
    return run_onnx(model.model_.scoring, frame.to_dict(as_series=False), folder)


@pytest.mark.parametrize("settings", [{}, {"pairs": "auto", "threshold": 0.2, "positive": "b"}])
@pytest.mark.parametrize("n_rows", [0, 1, 200])
def test_automatic_models_of_every_kind_of_column(settings, n_rows, tmp_path):
    model, queries = lb.NaiveBayes(**settings).fit(*mixed()), mixed(200, seed=1)[0]
    labels, probabilities = run(model, queries[:n_rows], tmp_path)
    assert_allclose(probabilities, model.predict_proba(queries)[:n_rows], rtol=0, atol=1e-9)
    assert labels.tolist() == model.predict(queries)[:n_rows].tolist()


def test_inputs_outputs_and_operators(tmp_path):
    X, y = mixed()
    model = textbook(X.select("height", "colour", "day"), y, "auto")
    session = session_of(model.model_.scoring, tmp_path)
    assert {each.name: (each.type, each.shape) for each in session.get_inputs()} == {
        "height": ("tensor(double)", ["rows", 1]),
        "colour": ("tensor(string)", ["rows", 1]),
        "day": ("tensor(double)", ["rows", 1]),
    }
    outputs = [(each.name, each.shape) for each in session.get_outputs()]
    assert outputs == [("label", ["rows"]), ("probabilities", ["rows", 3])]
    assert json.loads(session.get_modelmeta().custom_metadata_map["classes"]) == ["a", "b", "c"]
    domains = {node.domain for node in onnx.load(tmp_path / "model.onnx").graph.node}
    assert domains == {"", "ai.onnx.ml"}


@pytest.mark.parametrize("labels", [["a", "b"], [-1, 1], [False, True], [1.0, 2.0]])
def test_ties_and_types_of_label(labels, tmp_path):
    model = textbook(pl.DataFrame({"x": ["u", "v"]}), labels, "categorical")
    found, _ = run(model, pl.DataFrame({"x": ["u", "v", "unseen"]}), tmp_path)
    assert [*map(repr, found.tolist())] == [*map(repr, [*labels, labels[0]])]


def test_a_model_that_may_abstain_has_labels_of_text(tmp_path):
    model = textbook(pl.DataFrame({"x": ["u", "v"]}), [0, 1], "categorical", min_confidence=0.6)
    found, _ = run(model, pl.DataFrame({"x": ["u", "v", "unseen"]}), tmp_path)
    assert found.tolist() == ["0", "1", ""]


def test_any_name_serves_but_an_outputs(tmp_path):
    X = pl.DataFrame(dict.fromkeys([*HOSTILE, "t0", "t7"], HOSTILE))
    assert run(textbook(X, HOSTILE, "categorical"), X, tmp_path)[0].tolist() == HOSTILE
    with pytest.raises(DataError, match="cannot be called 'label'"):
        run(textbook(X.rename({"t0": "label"}), HOSTILE, "categorical"), X, tmp_path)


def test_a_model_that_reads_no_column(tmp_path):
    X = pl.DataFrame({"x": [1.0, 2.0, 3.0, 4.0]})
    _, probabilities = run(textbook(X, [0, 1, 1, 1], "ignore"), X, tmp_path)
    assert_allclose(probabilities, [[0.25, 0.75]] * 4)


def test_a_negative_count_stops_the_run(tmp_path):
    X = pl.DataFrame({"u": [3.0, 1.0], "v": [0.0, 2.0]})
    with pytest.raises(Exception, match="negative count"):
        run(textbook(X, [0, 1], "multinomial"), X.with_columns(v=-1.0), tmp_path)


def test_without_the_extra(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "onnx", None)
    with pytest.raises(SettingError, match=r"ladybayes\[onnx\]"):
        textbook([[1.0], [2.0]], [0, 1], "gaussian").to_onnx(tmp_path / "x")
