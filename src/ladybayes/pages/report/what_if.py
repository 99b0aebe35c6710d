"""A model as the data that the what-if form scores with. `pages/scoring.js` reads it.

A column that can be changed brings all its terms. Texts, and the weakest columns once the page is
full, are held fixed: their evidence is worked out here, for each row that the form starts from.
"""

from collections import defaultdict
from typing import Any

import numpy as np
from jinja2.utils import htmlsafe_json_dumps

from ladybayes.analysis.explain import explain
from ladybayes.arrays import Floats
from ladybayes.data.schema import Kind
from ladybayes.data.table import FrameTable, Table
from ladybayes.display.wording import counted, in_words, percent, quoted, short
from ladybayes.model.description import DescribedTerm
from ladybayes.model.model import Model
from ladybayes.pages.report.fields import Field, field_for
from ladybayes.pages.report.study import Study
from ladybayes.scoring.axes import UNSEEN, Bins
from ladybayes.scoring.forms import Curve, Dot, Lookup
from ladybayes.scoring.quadratic import Quadratic

Json = dict[str, Any]

_MOST_FIELDS, _MOST_BYTES, _MOST_HELD_NUMBERS = 60, 1_200_000, 20_000
_DECIMALS = 10


def form_data(study: Study, rows: list[int]) -> Json:
    """The form starts from a typical row, which is made up, or from one of these."""
    model, schema = study.model, study.model.inputs.schema
    rows = rows[: _MOST_HELD_NUMBERS // (2 * len(model.classes))]
    shown = _without(study.withheld, study.table[np.array(rows, np.int64)], model)
    fields = {name: field_for(name, study.table, shown, study.fewest) for name in schema}
    free, terms = _what_fits(study, fields)
    listed = list(dict.fromkeys([*free, *(name for term in terms for name in term["fields"])]))
    counts = {term["fields"][0] for term in terms if term.get("threshold", 0) is None}

    cells = [fields[name].typical if name in fields else [None] for name in model.inputs.names]
    starts, held_names = [], []
    for table, names in (
        (model.read(FrameTable(model.inputs.names, cells, 1)), ["a typical row"]),
        (shown, [f"row {row + 1:,}" for row in rows]),
    ):
        values = [fields[name].values_in(table) for name in listed]
        for at, name in enumerate(names):
            held = _held(study, table[at : at + 1], set(free))
            held_names = list(held)
            own = {"values": [each[at] for each in values], "held": list(held.values())}
            starts.append({"name": name, **own})
    return {
        "classes": [short(name) for name in model.class_names],
        "base": [score if np.isfinite(score) else None for score in model.scoring.base.tolist()],
        "decision": _decision(model, study.data.target),
        "fields": [
            fields[name].control
            | {"name": short(name, 60), "isFixed": name not in free, "isCount": name in counts}
            for name in listed
        ],
        "terms": [term | {"fields": list(map(listed.index, term["fields"]))} for term in terms],
        "held": held_names,
        "starts": starts,
    }


def _without(withheld: set[str], rows: Table, model: Model) -> Table:
    """These rows with the withheld cells missing. A text's cells never reach the form."""
    schema = model.inputs.schema
    blank = {name for name in withheld if schema[name] is not Kind.TEXT}
    cells = [np.full(len(rows), np.nan) if name in blank else rows.column(name) for name in schema]
    return model.read(FrameTable(tuple(schema), cells, len(rows)))


def _what_fits(study: Study, fields: dict[str, Field]) -> tuple[list[str], list[Json]]:
    """The columns that can be changed, the strongest first, and their terms."""
    by_column = defaultdict(list)
    for term in study.drivers:
        for name in term.columns:
            by_column[name].append(term)
    free: list[str] = []
    terms: list[Json] = []
    room = _MOST_BYTES
    columns = [name for name in by_column if study.model.inputs.schema[name] is not Kind.TEXT]
    for name in columns[:_MOST_FIELDS]:
        new = [
            _packed(term, name, fields)
            for term in by_column[name]
            if isinstance(term.form, Dot) or not set(free) & set(term.columns)
        ]
        controls = [fields[each].control for term in new for each in term["fields"]]
        if (size := len(htmlsafe_json_dumps([new, controls]))) <= room:
            free.append(name)
            terms += new
            room -= size
    return free, terms


def _packed(term: DescribedTerm, column: str, fields: dict[str, Field]) -> Json:
    """A term or, of a group, one column's part."""
    form = term.form
    common = {"name": short(term.name, 80), "fields": [column]}
    if isinstance(form, Curve):
        return common | {
            "form": "curve",
            "coefficients": form.coefficients[0].tolist(),
            "limits": form.limits[0].tolist(),
            "least": form.support.least,
            "whole": form.support.whole,
            "onLog": form.on_log,
            "floor": form.floors[0] if np.isfinite(form.floors[0]) else None,
        }
    if isinstance(form, Lookup):
        return common | _packed_lookup(form, fields)
    if isinstance(form, Quadratic):
        raise NotImplementedError
    at = form.columns.index(column)
    return common | {
        "form": "dot",
        "table": form.table[at].tolist(),
        "absent": (0 * form.table[at] if form.absent is None else form.absent[at]).tolist(),
        "threshold": None if np.isnan(form.threshold) else form.threshold,
    }


def _packed_lookup(lookup: Lookup, fields: dict[str, Field]) -> Json:
    """Only the cells that the form can reach are kept."""
    axes: list[Json] = []
    kept = []
    for axis in lookup.axes:
        if isinstance(axis, Bins):
            axes.append({"edges": axis.edges})
            kept.append(np.arange(axis.n_cells))
        else:
            names = [*(fields[axis.column].categories or ()), ""]
            reached = [*map(axis.cell_of, names), axis.n_cells + UNSEEN]
            cells, places = np.unique(reached, return_inverse=True)
            axes.append({"cells": places.tolist()})
            kept.append(cells)
    table = _rounded(lookup.table[np.ix_(*kept)])
    return {"form": "lookup", "fields": list(lookup.columns), "axes": axes, "table": table}


def _held(study: Study, row: Table, free: set[str]) -> dict[str, Any]:
    """One row's evidence from its texts, and from the other columns that cannot be changed."""
    why, schema = explain(study.model, row), study.model.inputs.schema
    evidence = dict(zip(why.terms, why.contributions[0], strict=True))
    texts: dict[str, Floats] = {}
    others: dict[str, Floats] = {}
    for term in study.drivers:
        form = term.form
        if schema[term.columns[0]] is Kind.TEXT:
            texts[term.name] = evidence[term.name]
        elif isinstance(form, Dot):
            parts = zip(*form.by_feature(row), strict=True)
            others |= {name: own for name, own in parts if name not in free}
        elif free.isdisjoint(term.columns):
            others[term.name] = evidence[term.name]
    groups = {
        f"Text: {short(in_words(list(texts)), 60)}": texts,
        counted(len(others), "weaker term"): others,
    }
    return {name: _rounded(np.sum([*own.values()], axis=0)) for name, own in groups.items() if own}


def _decision(model: Model, target: str) -> Json:
    decision, rule = model.scoring.decision, f"Predicted {short(target)}"
    costs = np.zeros((0, 0)) if decision.costs is None else decision.costs
    extra = costs - 1 + np.eye(len(costs))  # over a cost of 1 for each mistake
    if decision.threshold is not None:
        positive = quoted(model.class_names[decision.positive])
        rule += f" ({positive} from {percent(decision.threshold, 1)} up)"
    elif decision.costs is not None:
        rule += " (by the least expected cost)"
    return {
        "rule": rule,
        "positive": decision.positive,
        "threshold": None if decision.threshold is None else float(decision.threshold),
        "extraCosts": [[i, j, extra[i, j].item()] for i, j in np.argwhere(extra).tolist()],
        "leastConfidence": float(decision.min_confidence or 0),
    }


def _rounded(evidence: Floats) -> Any:
    return (evidence - evidence.max(axis=-1, keepdims=True)).round(_DECIMALS).tolist()
