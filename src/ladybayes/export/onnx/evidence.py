"""Each form's evidence, as (rows, classes). The formulas are those of the forms' docstrings."""

import math
from collections.abc import Iterator

import numpy as np
from onnx import TensorProto

from ladybayes.export.onnx.cells import InputTensors
from ladybayes.export.onnx.graph import Tensor, integers
from ladybayes.i18n import _
from ladybayes.scoring.count_cells import LARGEST_COUNT
from ladybayes.scoring.forms import Curve, Dot, Form, Lookup
from ladybayes.scoring.quadratic import Quadratic
from ladybayes.threads import spans

_MOST_CURVES = 128  # columns times classes at once, which bounds the memory that a row takes


def evidence_of(form: Form, inputs: InputTensors) -> Iterator[Tensor]:
    """Parts that add up to the form's evidence."""
    if isinstance(form, Curve):
        for run in spans(len(form.columns), max(_MOST_CURVES // form.n_classes, 1)):
            yield _of_curves(form[run], inputs)
    elif isinstance(form, Lookup):
        yield _of_lookup(form, inputs)
    else:
        yield _of_dot(form, inputs) if isinstance(form, Dot) else _of_quadratic(form, inputs)


def _of_curves(curve: Curve, inputs: InputTensors) -> Tensor:
    """Worked out as (rows, columns, classes)."""
    # Far out, a curve that is the same in all classes would drown the others in rounding.
    coefficients = curve.coefficients * curve.tells_classes_apart[:, None, None]
    constant, linear, log_linear, centre, sharpness, if_missing, offset = coefficients.transpose(
        2, 0, 1
    )
    values = inputs.numbers(curve.columns).reshape(-1, len(curve.columns), 1)
    inside = (values >= curve.support.least) & (values < np.inf)
    if curve.support.whole:
        inside &= values.op("Floor") >= values
    x = values.clip(curve.limits[:, :1], curve.limits[:, 1:])

    distance = ((x.op("Log") if curve.on_log else x) - centre) * sharpness
    evidence = inputs.graph.op("Sub", constant, distance * distance)
    if linear.any():
        evidence += x * linear
    if log_linear.any():
        evidence += x.op("Log") * log_linear
    if np.isfinite(curve.floors).any():
        evidence = evidence.op("Max", evidence.max(2) - curve.floors[:, None])
    otherwise = values.op("IsNaN").as_double() * if_missing if if_missing.any() else 0
    return inside.choose(evidence + offset, otherwise).sum(1, keep=False)


def _of_lookup(lookup: Lookup, inputs: InputTensors) -> Tensor:
    place = inputs.places[lookup.axes[0]]
    for axis in lookup.axes[1:]:
        place = place * axis.n_cells + inputs.places[axis]
    return place.places_in(lookup.table.reshape(-1, lookup.n_classes))


def _of_dot(dot: Dot, inputs: InputTensors) -> Tensor:
    values = inputs.numbers(dot.columns)
    known = values.is_finite()
    if math.isnan(dot.threshold):
        counts = known.choose(values, 0).op("Min", LARGEST_COUNT)
        evidence = counts @ dot.table + _zero_or_error((counts < 0).any(), dot)
    else:
        evidence = (known & (values > dot.threshold)).as_double() @ dot.table
    if dot.absent is not None:
        evidence += known.as_double() @ dot.absent
    if dot.offset is not None:
        evidence += known.as_double().max(1) * dot.offset
    return evidence


def _zero_or_error(is_negative: Tensor, dot: Dot) -> Tensor:
    """ONNX has no assertion. An index out of bounds stops the run, and the error names its node."""
    name = _("A negative count among the columns from {name!r} on.", name=dot.columns[0])
    index = is_negative.op("Cast", to=TensorProto.INT64)
    return index.graph.op("Gather", np.zeros(1), index, name=name)


def _of_quadratic(form: Quadratic, inputs: InputTensors) -> Tensor:
    """Worked out as (classes, rows, columns)."""
    values, n_columns = inputs.numbers(form.columns), len(form.columns)
    known = values.is_finite()
    n_known = known.as_double().sum(1)
    is_apart = n_known < n_columns - 1
    x = values.clip(form.limits[:, 0], form.limits[:, 1])
    u = inputs.graph.op("Where", form.on_log, x.op("Log"), x)
    z = known.choose((u - form.centres[:, None]) * form.scales[:, None], 0)

    diagonals = np.diagonal(form.precisions, axis1=1, axis2=2)[:, None]
    slope = z @ form.precisions.transpose(0, 2, 1)
    together = known.choose(z * slope, slope * slope / -diagonals)
    distance = is_apart.choose(z * z, together).sum(2)
    height = known.choose(0, -np.log(diagonals) / 2).sum(2) + form.log_roots[:, None, None]
    height = is_apart.choose(0, height) + known.choose(np.log(form.scales)[:, None], 0).sum(2)
    if form.freedom is not None:
        distance = (n_known + form.freedom) * (distance / form.freedom + 1).op("Log")

    evidence = is_apart.choose(form.weight_apart, form.weight) * (height - distance / 2)
    evidence += n_known * (form.offsets / n_columns)[:, None, None]
    return evidence.op("Squeeze", integers([2])).op("Transpose")
