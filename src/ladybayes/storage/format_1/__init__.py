"""Reading format 1, which held a plan and tallies under the names of that release's classes."""

import re
from collections.abc import Mapping
from typing import Any

import msgspec
import numpy as np

from ladybayes.arrays import Array, Floats
from ladybayes.data.schema import Kind
from ladybayes.families.base import FAMILIES
from ladybayes.model.description import describe
from ladybayes.model.findings import Finding, Giveaway, Notes, Remark, UnmeasuredZeros
from ladybayes.model.model import Model
from ladybayes.model.plan import Part, Plan
from ladybayes.model.settings import Settings
from ladybayes.model.tallies import Tallies
from ladybayes.scoring.axes import Bins, Levels
from ladybayes.scoring.inputs import Inputs
from ladybayes.storage.format_1.formulas import fitted
from ladybayes.storage.pool import PoolWriter, require
from ladybayes.storage.reading import Reader
from ladybayes.storage.values import SPELLED
from ladybayes.storage.writing import state_of
from ladybayes.tallies.counts import Counts
from ladybayes.tallies.moments import Moments
from ladybayes.tallies.sums import Sums
from ladybayes.tallies.vocabulary import Vocabulary

_FAMILY_TAGS = {
    "Bernoulli": "bernoulli",
    "Categorical": "categorical",
    "Complement": "complement",
    "Exponential": "exponential",
    "Gamma": "gamma",
    "Gaussian": "gaussian",
    "GuardedGaussian": "auto-gaussian",
    "GuardedLogNormal": "auto-lognormal",
    "Histogram": "histogram",
    "KDE": "kde",
    "LogNormal": "lognormal",
    "Multinomial": "multinomial",
    "Pair": "pair",
    "Poisson": "poisson",
    "Presence": "bernoulli-group",
    "ShrunkCategorical": "auto-categorical",
    "SmoothedHistogram": "auto-histogram",
    "Text": "text",
    "TwoNames": "bernoulli-names",
}
# Each class, and the stored fields that are its arguments, in order.
_STRUCTURES: dict[str, tuple[Any, str]] = {
    "Bins": (Bins, "column edges"),
    "Levels": (Levels, "column names closed"),
    "Moments": (Moments, "columns count mean deviation residue doubt"),
    "Counts": (Counts, "axes counts"),
    "Sums": (Sums, "features totals gaps"),
    "Vocabulary": (Vocabulary, "column features totals overall complete"),
    "Tallies": (Tallies, "classes counts parts unlabelled"),
    "Part": (Part, "family columns weights"),
}
_ZEROS = re.compile(r"(about )?([\d,]+) zeros stand apart")
_NO_WEIGHT = "weight 0: it adds nothing to the other columns"


def model_of(description: Any, arrays: Mapping[str, Array]) -> Model:
    """The model, with the terms that its own release derived from its tallies."""
    content = _decoded(description, arrays)
    settings = Settings(**content["settings"])
    plan, tallies = _validated(
        _plan(content["plan"], settings, content["tallies"].counts), content["tallies"]
    )
    with np.errstate(all="ignore"):
        parts = [
            fitted(part.family, own, tallies.counts)
            for part, own in zip(plan.parts, tallies.parts, strict=True)
        ]
    model = Model(settings, plan, tallies)
    model.term_set = plan.term_set([part.form for part in parts], model.class_names)
    model.descriptions = describe(model.term_set, plan.parts, parts, tallies.counts)
    return model


def _plan(old: dict[str, Any], settings: Settings, class_counts: Floats) -> Plan:
    inputs = Inputs(old["names"], old["named"], old["schema"], old.get("spellings", {}))
    findings = {
        name: tuple([_finding(note) for note in notes if note != _NO_WEIGHT])
        for name, notes in old["notes"].items()
        if name in inputs.names  # a pair's notes follow from its term
    }
    notes = Notes(findings, old["ignored"], learned_weights=settings.weights == "auto")
    # It did not record the classes of the rows that it planned on. An emptied model has no rows.
    minority = (
        class_counts.sum() - class_counts.max() if class_counts.any() else old["rows_seen"] or 0
    )
    return Plan(inputs, old["parts"], old["offsets"], notes, old["rows_seen"], float(minority))


def _finding(note: str) -> Finding:
    if zeros := _ZEROS.match(note):
        return UnmeasuredZeros(float(zeros[2].replace(",", "")), estimated=bool(zeros[1]))
    return Giveaway() if note.startswith("it alone gives the label away") else Remark(note)


def _validated(plan: Plan, tallies: Tallies) -> tuple[Plan, Tallies]:
    """Pass the tallies through format 2, whose reader checks shapes before a kernel can run."""
    pool = PoolWriter()
    state, class_counts = state_of(plan, tallies, pool), pool.array(tallies.counts)
    reader = Reader(pool.numbers(), list(pool.name_lists), len(tallies.classes))
    counts = reader.counts(class_counts, len(tallies.classes))
    tallies = Tallies(tallies.classes, counts, reader.tallies(state), tallies.unlabelled)
    require(tallies.are_of(plan), "its tallies are not those that its plan makes")
    return plan, tallies


def _decoded(value: Any, arrays: Mapping[str, Array]) -> Any:
    """A plain value is itself, a JSON list is a tuple, and anything else is {tag: content}."""
    if isinstance(value, list):
        return tuple([each if type(each) is str else _decoded(each, arrays) for each in value])
    if not isinstance(value, dict):
        return value
    ((tag, content),) = value.items()
    match tag:
        case "kind":
            return Kind(content)
        case "list" | "dict":
            return (list if tag == "list" else dict)(_decoded(content, arrays))
        case "array" | "transposed":
            array = np.array(arrays[content], np.float64)
            return array if tag == "array" else array.T
        case "items":
            dtype, shape, items = _decoded(content, arrays)
            unpadded = kind if (kind := np.dtype(dtype).kind) in "USV" else dtype
            return np.fromiter(items, object, len(items)).reshape(shape).astype(unpadded)
    if tag in SPELLED:
        return SPELLED[tag][1](content)
    fields = {name: _decoded(each, arrays) for name, each in content.items()}
    if tag in _STRUCTURES:
        structure, names = _STRUCTURES[tag]
        return structure(*map(fields.__getitem__, names.split()))
    if tag in ("Settings", "Plan"):
        return fields
    require(tag in _FAMILY_TAGS, f"it names {tag!r}, which this version of ladybayes does not have")
    if "reach" in fields:
        fields["bandwidth"] = fields.pop("reach")
    return msgspec.convert(fields, FAMILIES[_FAMILY_TAGS[tag]])
