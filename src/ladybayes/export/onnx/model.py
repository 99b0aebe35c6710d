"""The whole graph: from the inputs to the probabilities, and from those to a label."""

import json

import numpy as np
import onnx
from onnx import TensorProto, helper

from ladybayes.arrays import Array
from ladybayes.errors import DataError, listing
from ladybayes.export.labels import plain_labels
from ladybayes.export.onnx.cells import InputTensors
from ladybayes.export.onnx.evidence import evidence_of
from ladybayes.export.onnx.graph import Graph, Tensor, total
from ladybayes.export.refusals import refuse_text
from ladybayes.i18n import _
from ladybayes.scoring.decision import Decision
from ladybayes.scoring.forms import Lookup
from ladybayes.scoring.model import ScoringModel

_LABEL, _PROBABILITIES = "label", "probabilities"
_LABEL_TYPES = {bool: np.bool_, int: np.int64, float: np.float64, str: np.object_}


def onnx_model(model: ScoringModel) -> onnx.ModelProto:
    refuse_text(model, "ONNX")
    schema = model.inputs.schema
    if clashing := [name for name in schema if name in (_LABEL, _PROBABILITIES, "")]:
        raise DataError(
            _(
                "An ONNX input cannot be called {names}. Rename the column, and fit again.",
                names=listing(clashing),
            )
        )
    graph = Graph(reserved=model.inputs.names)
    forms = [
        form for form in model.term_set.forms if not isinstance(form, Lookup) or form.table.any()
    ]
    inputs = InputTensors(graph, schema, forms)
    parts = [part for form in forms for part in evidence_of(form, inputs)]
    scores = total(parts) + model.base if parts else _for_each_row(model, inputs)
    probabilities = scores.op("Softmax", axis=1)

    _add_label(model, probabilities)
    graph.output(_PROBABILITIES, probabilities, TensorProto.DOUBLE, ["rows", len(model.classes)])
    written = graph.model()
    helper.set_model_props(written, {"classes": json.dumps(model.class_names, ensure_ascii=False)})
    return written


def _for_each_row(model: ScoringModel, inputs: InputTensors) -> Tensor:
    """The base scores of a model with no evidence. If it reads no column, one gives the rows."""
    columns = [*inputs.columns.values()]
    column = (
        columns[0] if columns else inputs.graph.input(model.inputs.names[0], TensorProto.DOUBLE)
    )
    return inputs.graph.op("Expand", model.base, column.op("Shape"))


def _add_label(model: ScoringModel, probabilities: Tensor) -> None:
    """A model that may abstain has labels of text, so that "" can stand for none."""
    graph, least = probabilities.graph, model.decision.min_confidence
    labels = plain_labels(model.classes, 2**63 - 1) if least is None else model.class_names
    table: Array = np.array(labels, _LABEL_TYPES[type(labels[0])])
    picked = _merits(model.decision, probabilities, len(labels)).op("ArgMax", axis=1)
    label = picked.places_in(table)
    if least is not None:
        label = (probabilities.op("GatherElements", picked, axis=1) < least).choose("", label)
    graph.output(_LABEL, label.reshape(-1), helper.np_dtype_to_tensor_dtype(table.dtype), ["rows"])


def _merits(decision: Decision, probabilities: Tensor, n_classes: int) -> Tensor:
    """As in `Decision.pick`."""
    if decision.threshold is not None:
        is_positive = np.arange(n_classes) == decision.positive
        first_or_last = (probabilities >= decision.threshold).choose(2, -1)
        return probabilities.graph.op("Where", is_positive, first_or_last, probabilities)
    return probabilities if decision.costs is None else probabilities @ -decision.costs
