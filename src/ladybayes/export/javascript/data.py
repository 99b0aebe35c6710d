"""A scoring model as the data that the script reads. Words and categories go in as hashes alone."""

import math
import sys
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np

from ladybayes.data import words
from ladybayes.data.names import SHORT_TRUTH_PAIRS, TRUTH_PAIRS, class_name
from ladybayes.data.numerals import BLANKS
from ladybayes.data.schema import Kind
from ladybayes.export.javascript.arrays import hashes_of, packed, packed_table
from ladybayes.export.labels import plain_labels
from ladybayes.i18n import _
from ladybayes.scoring.axes import Axis, Bins
from ladybayes.scoring.forms import Curve, Dot, Form, Lookup
from ladybayes.scoring.model import ScoringModel
from ladybayes.scoring.quadratic import Quadratic
from ladybayes.scoring.terms import Term

Json = dict[str, Any]

_COEFFICIENTS = ["constant", "linear", "logLinear", "centre", "sharpness", "ifMissing", "offset"]
_LARGEST_EXACT = 2**53


def script_data(model: ScoringModel, terms: Sequence[Term] | None = None) -> Json:
    """What `loadModel` takes: the whole model, or only these terms of it."""
    terms = model.terms if terms is None else terms
    axes: dict[Axis, int] = {}
    described = [
        {"name": term.name, "columns": term.form.columns, **_form(term.form, axes)}
        for term in terms
    ]
    decision = model.decision
    return {
        "classes": model.class_names,
        "labels": plain_labels(model.classes, _LARGEST_EXACT),
        "names": model.inputs.names,
        "columns": _columns(model, terms),
        "base": packed(model.base),
        "axes": [*map(_axis, axes)],
        "terms": described,
        "decision": {
            "positive": int(decision.positive),
            "threshold": None if decision.threshold is None else float(decision.threshold),
            "costs": None if decision.costs is None else packed(decision.costs),
            "minConfidence": float(decision.min_confidence or 0),
        },
        "letters": _letters() if any("hashes" in term for term in described) else None,
        "binary": sorted(model.inputs.binary & model.inputs.schema.keys()),
        "truths": [*zip(*TRUTH_PAIRS, *SHORT_TRUTH_PAIRS, strict=True)],  # the noes, then the yeses
        "blanks": sorted({"", *map(str.lower, BLANKS)}),
        "messages": _messages(len(model.inputs.names)),
    }


def _columns(model: ScoringModel, terms: Iterable[Term]) -> list[tuple[str, str]]:
    """Each column and its kind, which is "count" for a number that must not be negative."""
    counts = {
        column
        for term in terms
        if isinstance(term.form, Dot) and math.isnan(term.form.threshold)
        for column in term.form.columns
    }
    return [
        (name, "count" if name in counts and kind is Kind.NUMBER else kind.value)
        for name, kind in model.inputs.schema.items()
    ]


def _form(form: Form, axes: dict[Axis, int]) -> Json:
    """A lookup's axes are added to `axes`, so that each is written once."""
    if isinstance(form, Lookup):
        numbers = [axes.setdefault(axis, len(axes)) for axis in form.axes]
        return {"form": "lookup", "axes": numbers, "table": packed(form.table)}
    if isinstance(form, Curve):
        return _curve(form)
    return _dot(form) if isinstance(form, Dot) else _quadratic(form)


def _curve(curve: Curve) -> Json:
    (low, high), floor = curve.limits[0].tolist(), float(curve.floors[0])
    # Far out, a curve that is the same in all classes would drown the others in rounding.
    coefficients = curve.coefficients[0].T * curve.tells_classes_apart[0]
    return {
        "form": "curve",
        **dict(zip(_COEFFICIENTS, coefficients.tolist(), strict=True)),
        "low": low,
        "high": high,
        "floor": floor if floor < math.inf else None,
        "least": curve.support.least,
        "whole": curve.support.whole,
        "onLog": curve.on_log,
    }


def _dot(dot: Dot) -> Json:
    offset = np.zeros(dot.n_classes) if dot.offset is None else dot.offset
    common = {"form": "dot", "offset": packed(offset)}
    if dot.vocabulary is None:
        return common | {
            "table": packed(dot.table),
            "absent": None if dot.absent is None else packed(dot.absent),
            "threshold": None if math.isnan(dot.threshold) else float(dot.threshold),
        }
    hashes = hashes_of(dot.vocabulary)
    order = hashes.argsort()
    order = order[dot.table[order].any(axis=1)]  # a row of zeros is an unknown token's
    return common | {
        "tokenizer": int(dot.tokenizer),
        "hashes": packed(hashes[order]),
        "table": packed_table(dot.table[order]),
    }


def _quadratic(form: Quadratic) -> Json:
    return {
        "form": "quadratic",
        "limits": packed(form.limits),
        "onLog": form.on_log.tolist(),
        "centres": packed(form.centres),
        "scales": packed(form.scales),
        "precisions": packed(form.precisions),
        "logRoots": packed(form.log_roots),
        "offsets": packed(form.offsets),
        "freedom": form.freedom,
        "weight": form.weight,
        "weightApart": form.weight_apart,
    }


def _axis(axis: Axis) -> Json:
    if isinstance(axis, Bins):
        known = axis.known or (-sys.float_info.max, sys.float_info.max)
        return {
            "size": axis.n_cells,
            "edges": packed(axis.edges),
            "part": axis.part,
            "known": packed(known),
        }
    return {
        "size": axis.n_cells,
        "places": _hashed(axis.places),
        "folded": _hashed(axis.folded),
        "byValue": _hashed({class_name(number): cell for number, cell in axis.by_value.items()}),
    }


def _hashed(cells: Mapping[str, int]) -> Json:
    hashes = hashes_of(cells)
    order = hashes.argsort()
    return {"hashes": packed(hashes[order]), "cells": np.array([*cells.values()])[order].tolist()}


@cache
def _letters() -> Json:
    """Each run of characters with one role, and where case folding is not just lower case."""
    roles = words.character_roles()
    ends = np.append(np.flatnonzero(np.diff(roles)), len(roles) - 1)
    letters = map(chr, np.flatnonzero(roles[:0x1F000]).tolist())
    return {
        "roleEnds": ends.tolist(),
        "roles": roles[ends].tolist(),
        "folds": {each: each.casefold() for each in letters if each.casefold() != each.lower()},
        "longest": words.LONGEST_WORD,
    }


def _messages(n_columns: int) -> dict[str, str]:
    """The script fills in the column and the cell."""
    fields = {"column": "{column}", "cell": "{cell}"}
    return {
        "number": _("Column {column} holds {cell}, which is not a plain number.", **fields),
        "count": _("Column {column} holds {cell}, which is not a count from 0 up.", **fields),
        "date": _("Column {column} holds {cell}, which is not a date like 2024-01-31.", **fields),
        "key": _("The model has no column {column}.", **fields),
        "length": _(
            "A row is an object with the columns' names as keys, or an array of length {n:,}.",
            n=n_columns,
        ),
    }
