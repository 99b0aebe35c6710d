"""The factors of a query, read from a model of the table."""

from collections import Counter
from contextlib import suppress
from fractions import Fraction

import numpy as np

from ladybayes.analysis.answer import Factor, Share, Working
from ladybayes.arrays import Floats
from ladybayes.data.names import category_name
from ladybayes.data.schema import Kind
from ladybayes.data.table import Table
from ladybayes.data.words import split_words
from ladybayes.errors import DataError, listing
from ladybayes.families import Gaussian
from ladybayes.families.base import pooled_where_empty
from ladybayes.i18n import _
from ladybayes.model.model import Model
from ladybayes.planning.assignment import holds_words
from ladybayes.scoring.axes import MISSING, Levels
from ladybayes.scoring.forms import Curve, Dot, Lookup
from ladybayes.scoring.scorer import evidence_at


def working_of(model: Model, question: Table, table: Table, priors: list[Share]) -> Working:
    terms = {term.name: term for term in model.terms}
    alphas = {part.columns[0]: getattr(part.family, "alpha", 0) for part in model.plan.parts}
    working = Working(priors, [], {}, [])
    for name in question.names:
        term, value = terms[name], question.texts(name)[0]
        if isinstance(term.form, Curve):
            working.factors.append(Factor(name, value, _densities(term.form, question)))
            if term.family == Gaussian.name:
                means, deviations = term.parameters["mean"], term.parameters["deviation"]
                working.bell_curves[name] = means.tolist(), deviations.tolist()
            continue
        assert term.counts is not None
        if isinstance(term.form, Lookup):
            cell = _known_cell(term.form, value, table)
            (shares,) = exact_shares(
                pooled_where_empty(term.counts[:MISSING]), alphas[name], [cell]
            )
            working.factors.append(Factor(name, value, shares))
            continue
        assert isinstance(term.form, Dot)
        words, places = split_words(question.column(name).strings()), term.form.token_places
        powers = Counter(words.spellings[code] for code in words.codes)
        known = {word: places[word] for word in powers if word in places}
        by_word = exact_shares(pooled_where_empty(term.counts), alphas[name], list(known.values()))
        for word, shares in zip(known, by_word, strict=True):
            working.factors.append(Factor(name, word, shares, powers[word]))
        working.unseen_words.extend(word for word in powers if word not in known)
    return working


def exact_shares(counts: Floats, alpha: float, cells: list[int] | None = None) -> list[list[Share]]:
    """For each of these cells, or for all, its share of each class, from (cells, classes)."""
    exact, totals = Fraction(str(alpha)), counts.sum(axis=0)
    return [
        [
            Share(int(n), int(total), exact, len(counts))
            for n, total in zip(row, totals, strict=True)
        ]
        for row in (counts if cells is None else counts[cells])
    ]


def _densities(curve: Curve, question: Table) -> list[float]:
    (name,), value = curve.columns, np.full(1, np.nan)
    with suppress(DataError):
        value = question.floats(name)
    if not curve.support.holds(value).all():
        raise DataError(
            _(
                "Column {name!r} takes {wanted}, not {value!r}.",
                name=name,
                wanted=_("dates") if question.kind(name) is Kind.DATE else _(curve.support.wording),
                value=question.texts(name)[0],
            )
        )
    if not curve.coefficients.any():
        raise DataError(_("Column {name!r} never varies, so it has no density.", name=name))
    densities: Floats = np.exp(evidence_at(curve, value)[0] + curve.log_base_measure(value))
    return list(densities.tolist())


def _known_cell(lookup: Lookup, value: str, table: Table) -> int:
    (levels,) = lookup.axes
    assert isinstance(levels, Levels)
    if category_name(value) in levels.names:
        return levels.cell_of(value)
    fields = {"name": levels.column, "value": value}
    if not levels.names:
        raise DataError(_("Column {name!r} never holds {value!r}. It has no values.", **fields))
    if holds_words(table, levels.column) and table.kind(levels.column) is Kind.TEXT:
        raise DataError(
            _(
                "Column {name!r} never holds {value!r}. To count its words, give it the family "
                "multinomial.",
                **fields,
            )
        )
    known = listing(levels.names, 30)
    raise DataError(
        _("Column {name!r} never holds {value!r}. It has {known}.", known=known, **fields)
    )
