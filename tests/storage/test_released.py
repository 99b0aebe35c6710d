"""Models that a release saved score as they did then, and go on learning."""

import gzip
import json
import runpy
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import ladybayes as lb

RELEASED = Path(__file__).parents[1] / "released"
LABELS = runpy.run_path(str(RELEASED / "make_format_1.py"))["LABELS"]


@pytest.fixture(params=sorted(RELEASED.glob("format-1/*.lbm")), ids=lambda path: path.stem)
def released(request):
    """A model's path, and the record of what the release made of it."""
    record = json.loads(gzip.decompress(request.param.with_suffix(".json.gz").read_bytes()))
    for key in {"rows", "more_rows"} & record.keys() if record["is_sparse"] else ():
        record[key] = sparse.csr_array(np.array([*record[key].values()], float).T)
    return request.param, record


def assert_as_released(model, record):
    assert_allclose(model.predict_proba(record["rows"]), record["probabilities"], rtol=0, atol=1e-9)
    assert model.predict(record["rows"]).tolist() == record["predictions"]
    for row, expected in zip(model.summary().to_dicts(), record["summary"], strict=True):
        assert row == pytest.approx(expected, abs=1e-9)


def test_a_released_model_scores_as_it_did_and_again_once_saved_anew(released, tmp_path):
    path, record = released
    assert_as_released(lb.load(path), record)
    lb.load(path).save(tmp_path / "again.lbm")
    assert_as_released(lb.load(tmp_path / "again.lbm"), record)


def test_a_released_model_goes_on_learning(released, tmp_path):
    path, record = released
    lb.load(path).save(tmp_path / "again.lbm")
    for model in lb.load(path), lb.load(tmp_path / "again.lbm"):
        if "more_rows" not in record:
            with pytest.raises(lb.SettingError, match="Moments from bins"):
                model.empty_copy()
            continue
        model.partial_fit(record["more_rows"], record["more_labels"])
        after = model.predict_proba(record["rows"])
        assert_allclose(after, record["probabilities_after"], rtol=0, atol=1e-9)


@pytest.mark.parametrize("name", LABELS)
def test_labels_keep_their_type(name, tmp_path):
    model = lb.load(RELEASED / "format-1" / "labels" / f"{name}.lbm")
    model.save(tmp_path / "again.lbm")
    expected = lb.NaiveBayes().fit([[1], [5]], LABELS[name]).classes_
    for each in model, lb.load(tmp_path / "again.lbm"):
        assert each.classes_.dtype == expected.dtype
        assert [*map(repr, each.classes_)] == [*map(repr, expected)]
        assert each.positive == LABELS[name][0]
        assert [*each.predict([[1.5], [5.5]])] == [*expected]
