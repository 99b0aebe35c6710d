"""A model as the file's document."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np

import ladybayes
from ladybayes.arrays import Floats
from ladybayes.errors import LadybayesError
from ladybayes.model.description import Description
from ladybayes.model.model import Model
from ladybayes.model.plan import Part, Plan
from ladybayes.model.tallies import Tallies
from ladybayes.scoring.axes import Axis, Bins
from ladybayes.scoring.forms import Curve, Dot, Form, Lookup
from ladybayes.scoring.quadratic import Quadratic
from ladybayes.scoring.support import SUPPORTS
from ladybayes.scoring.terms import TermSet
from ladybayes.storage import schema
from ladybayes.storage.pool import PoolWriter
from ladybayes.storage.values import stored_array, stored_family, stored_value
from ladybayes.tallies.comoments import Comoments
from ladybayes.tallies.counts import Counts
from ladybayes.tallies.moments import Moments
from ladybayes.tallies.sums import Sums
from ladybayes.tallies.tally import Tally
from ladybayes.tallies.vocabulary import Vocabulary

_SUPPORT_NAMES = {support: name for name, support in SUPPORTS.items()}


def document_of(model: Model) -> tuple[schema.Document, Floats]:
    """The document, and the numbers that it refers to."""
    pool = PoolWriter()
    sections = (
        _scoring(model, pool),
        state_of(model.plan, model.tallies, pool),
        _metadata(model, pool),
    )
    return schema.Document(ladybayes.__version__, list(pool.name_lists), *sections), pool.numbers()


def _scoring(model: Model, pool: PoolWriter) -> schema.Scoring:
    inputs = model.inputs
    return schema.Scoring(
        schema.Inputs(
            pool.names(inputs.names),
            inputs.named,
            pool.names([*inputs.schema]),
            [*inputs.schema.values()],
            {name: dict(own) for name, own in inputs.spellings.items()},
            sorted(inputs.binary),
        ),
        stored_array(model.classes),
        _terms(model.term_set, pool),
        pool.array(model.term_set.intercept),
        _decision(model, pool),
    )


def _terms(term_set: TermSet, pool: PoolWriter) -> list[schema.Terms]:
    stored, first = [], 0
    for form in term_set.forms:
        stored.append(schema.Terms(term_set.ids[first].role, _form(form, pool)))
        first += len(form.columns) if isinstance(form, Curve) else 1
    return stored


def _decision(model: Model, pool: PoolWriter) -> schema.Decision | None:
    try:
        priors, decision = model.scoring.priors, model.scoring.decision
    except LadybayesError:
        return None
    threshold, least = (
        None if share is None else float(share)
        for share in (decision.threshold, decision.min_confidence)
    )
    costs = pool.optional(decision.costs)
    return schema.Decision(pool.array(priors), decision.positive, threshold, costs, least)


def _form(form: Form, pool: PoolWriter) -> schema.Form:
    if isinstance(form, Lookup):
        return schema.Lookup(_axes(form.axes, pool), pool.array(form.table))
    if isinstance(form, Curve):
        return _curve(form, pool)
    return _dot(form, pool) if isinstance(form, Dot) else _quadratic(form, pool)


def _curve(form: Curve, pool: PoolWriter) -> schema.Curve:
    return schema.Curve(
        pool.names(form.columns),
        pool.array(form.coefficients),
        pool.array(form.limits),
        _SUPPORT_NAMES[form.support],
        form.on_log,
        None if np.isinf(form.floors).all() else pool.array(form.floors),
    )


def _dot(dot: Dot, pool: PoolWriter) -> schema.Dot:
    return schema.Dot(
        dot.family,
        pool.names(dot.columns),
        pool.array(dot.table),
        pool.array([dot.threshold]),
        None
        if dot.vocabulary is None
        else schema.Tokens(pool.names(dot.vocabulary), dot.tokenizer),
        pool.optional(dot.absent),
        pool.optional(dot.offset),
    )


def _quadratic(form: Quadratic, pool: PoolWriter) -> schema.Quadratic:
    return schema.Quadratic(
        pool.names(form.columns),
        pool.array(form.limits),
        tuple(form.on_log.tolist()),
        pool.array(form.centres),
        pool.array(form.scales),
        pool.array(form.precisions),
        pool.array(form.log_roots),
        pool.array(form.offsets),
        form.freedom,
        form.weight,
        form.weight_apart,
    )


def _axes(axes: Sequence[Axis], pool: PoolWriter) -> schema.Axes:
    return tuple(
        [
            schema.Bins(axis.column, pool.array(axis.edges), axis.part, axis.known)
            if isinstance(axis, Bins)
            else schema.Levels(axis.column, pool.names(axis.names), axis.closed)
            for axis in axes
        ]
    )


def state_of(plan: Plan, tallies: Tallies, pool: PoolWriter) -> schema.State:
    runs = groupby(zip(plan.parts, tallies.parts, strict=True), lambda pair: pair[0].family)
    parts = [(stored_family(family), [_part(*pair, pool) for pair in run]) for family, run in runs]
    return schema.State(parts, dict(plan.intercept), plan.rows_seen, plan.minority_seen)


def _part(part: Part, tallies: Sequence[Tally], pool: PoolWriter) -> schema.Part:
    offsets, fix = part.offsets, part.correction
    return schema.Part(
        pool.names(part.columns),
        [_tally(tally, pool) for tally in tallies],
        pool.optional(part.weights),
        (pool.names([*offsets]), pool.array([*offsets.values()])) if offsets else None,
        None
        if fix is None
        else schema.Correction(
            pool.names(fix.classes), _axes(fix.axes, pool), pool.array(fix.table), fix.directions
        ),
    )


def _tally(tally: Tally, pool: PoolWriter) -> schema.Tally:
    match tally:
        case Counts(axes, counts):
            return schema.Counts(_axes(axes, pool), pool.array(counts))
        case Moments(columns, count, mean, deviation, residue, error):
            arrays = map(pool.array, (count, mean, deviation, residue, error))
            return schema.Moments(pool.names(columns), *arrays)
        case Comoments(columns, count, mean, products):
            return schema.Comoments(pool.names(columns), *map(pool.array, (count, mean, products)))
        case Sums(columns, totals, gaps):
            return schema.Sums(pool.names(columns), pool.array(totals), pool.optional(gaps))
        case Vocabulary(column, tokens, totals, overall, complete):
            references = pool.names(tokens), pool.array(totals), pool.array(overall)
            return schema.Vocabulary(column, *references, complete)
    raise TypeError(f"The model file has no place for a {type(tally).__name__}.")


def _metadata(model: Model, pool: PoolWriter) -> schema.Metadata:
    return schema.Metadata(
        {name: stored_value(value) for name, value in vars(model.settings).items()},
        pool.array(model.class_counts),
        model.training.unlabelled,
        model.notes,
        [_description(each, pool) for each in model.descriptions],
        model.reference,
    )


def _description(description: Description, pool: PoolWriter) -> schema.Description:
    density = description.density
    table = density.table if isinstance(density, Lookup) else None
    figures: Any = description.figures
    return schema.Description(
        description.family,
        figures,
        {name: pool.array(values) for name, values in description.parameters.items()},
        _curve(density, pool) if isinstance(density, Curve) else pool.optional(table),
        pool.optional(description.counts),
    )
