"""One set of test vectors, against every scorer."""

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose

from ladybayes.export.javascript import to_javascript
from ladybayes.export.onnx import write_onnx
from ladybayes.export.sql import to_sql

from .databases import DATABASES
from .onnx_runtime import run_onnx
from .vectors import NAMES, vector_named


@pytest.fixture(params=NAMES)
def vector(request):
    return vector_named(request.param)


def assert_answers(vector, probabilities, predictions, rows=slice(None)):
    expected = vector.probabilities[rows]
    assert_allclose(probabilities, expected, rtol=0, atol=1e-9)
    # Between classes that tie, the last digit decides.
    highest = np.sort(expected)[:, -2:]
    is_clear = highest[:, 1] - highest[:, 0] > 1e-9
    wanted = np.array(vector.predictions, object)[rows]
    assert np.array(predictions, object)[is_clear].tolist() == wanted[is_clear].tolist()


def test_kernels(vector):
    model, columns = vector.model, vector.columns
    assert_answers(vector, model.probabilities(columns), model.predictions(columns))


def test_javascript(node, vector):
    rows = [
        dict(zip(vector.columns, row, strict=True))
        for row in zip(*vector.columns.values(), strict=True)
    ]
    answers = node.predict(to_javascript(vector.model), rows)
    classes = vector.model.class_names
    probabilities = [[answer["probabilities"][name] for name in classes] for answer in answers]
    assert_answers(vector, probabilities, [answer["prediction"] for answer in answers])


def test_onnx(vector, tmp_path):
    if vector.has_text:
        with pytest.raises(ValueError, match="text column"):
            write_onnx(vector.model, tmp_path / "model.onnx")
        return
    labels, probabilities = run_onnx(vector.model, vector.columns, tmp_path)
    assert_answers(
        vector, probabilities, [None if each == "" else each for each in labels.tolist()]
    )


@pytest.mark.parametrize("database", DATABASES, indirect=True)
def test_sql(database, vector):
    if vector.has_text:
        with pytest.raises(ValueError, match="text column"):
            database.score(vector.model, pl.DataFrame({"x": [1]}))
        return
    frame = pl.DataFrame(vector.columns, strict=False)
    held = database.holds(frame)
    _, rows = database.score(vector.model, frame.filter(held))
    assert_answers(vector, [row[1:] for row in rows], [row[0] for row in rows], held)


def test_a_category_that_gives_no_evidence_is_not_named(tmp_path):
    model = vector_named("silent-categories").model
    write_onnx(model, tmp_path / "model.onnx")
    for content in (tmp_path / "model.onnx").read_bytes(), to_sql(model).encode():
        assert b"north" in content
        assert b"quillon" not in content.lower()
