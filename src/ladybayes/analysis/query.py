"""A question answered straight from a labelled table, with the working shown."""

import math
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Any, Literal

import numpy as np

from ladybayes.analysis.answer import Answer, Factor, Figure, Share, Working
from ladybayes.arrays import Floats
from ladybayes.data.class_spellings import without_slips
from ladybayes.data.frames import as_table
from ladybayes.data.labels import Labels, as_labels, refuse_continuous
from ladybayes.data.names import category_name
from ladybayes.data.schema import Kind
from ladybayes.data.table import FrameTable, Table, column_called
from ladybayes.data.words import split_words
from ladybayes.errors import DataError, SettingError, listing
from ladybayes.families import Categorical, Family, Gaussian, Multinomial, family_named
from ladybayes.families.base import pooled_where_empty, require_number
from ladybayes.families.curves import CurveFamily
from ladybayes.fitting.driver import fit
from ladybayes.i18n import _, in_language
from ladybayes.model.model import Model
from ladybayes.model.settings import Settings
from ladybayes.planning.assignment import holds_words
from ladybayes.scoring.axes import MISSING, Levels
from ladybayes.scoring.forms import Curve, Dot, Lookup
from ladybayes.scoring.scorer import evidence_at


def query(
    table: Any,
    target: str,
    given: Mapping[str, Any],
    *,
    positive: Any = None,
    threshold: float | None = None,
    alpha: float = 0.0,
    evidence: Literal["summed", "counted"] = "summed",
    families: Mapping[str, Any] | None = None,
    prior_alpha: float = 0.0,
    ddof: int = 0,
    lang: str | None = None,
) -> Answer:
    """Apply Bayes' rule to the given values, in exact fractions.

    Parameters
    ----------
    positive, threshold :
        The positive class is the answer from this probability up. With two classes they are by
        default the later class and 0.5.
    alpha : float
        Added to each count.
    evidence : "summed" or "counted"
        Divide by the sum of the products, or by the share of rows that have all the given values.
    families : dict, optional
        By default a number column is Gaussian, unless it holds only 0 and 1. "multinomial"
        counts the words of a text column.
    prior_alpha : float
        Added to each class's number of rows, for the prior.
    ddof : 0 or 1
        A Gaussian's variance is over n - ddof.
    lang : "en" or "zh", optional
        The language of the working, and of errors.

    Examples
    --------
    >>> table = {"sky": ["sun", "sun", "rain", "sun"], "walk": ["yes", "yes", "no", "no"]}
    >>> query(table, "walk", {"sky": "sun"}).probabilities
    {'no': Fraction(1, 3), 'yes': Fraction(2, 3)}
    """
    with in_language(lang):
        if evidence not in ("summed", "counted"):
            raise SettingError(
                _("evidence must be 'summed' or 'counted', not {value!r}.", value=evidence)
            )
        require_number("prior_alpha", prior_alpha)
        whole = as_table(table)
        target = column_called(target, whole.names)
        labels = as_labels(whole.raw(target), len(whole))
        refuse_continuous(labels.classes, labels.counts)
        labels = without_slips(labels)
        values = {column_called(name, whole.names): value for name, value in given.items()}
        if target in values:
            raise SettingError(
                _("{name!r} is the target, so its value cannot be given.", name=target)
            )

        named = {column_called(name, whole.names): each for name, each in (families or {}).items()}
        chosen = {name: _family(whole, name, named.get(name), ddof) for name in values}
        if positive is None and len(labels.classes) == 2:
            positive = labels.classes[-1]
        settings = Settings(chosen, None, alpha=alpha, positive=positive, threshold=threshold)
        model = fit(settings, whole.select(tuple(values)), labels).checked()
        priors = _shares(labels.counts[:, None], prior_alpha)
        model = model.deciding_by(replace(settings, priors=[float(p.value) for (p,) in priors]))
        question = model.read(FrameTable(tuple(values), [[each] for each in values.values()], 1))
        working = _working(model, question, whole, [share for (share,) in priors])
        matches = _matches(question, model.read(whole), labels)
        answer = _answer(model, question, working, matches, target, evidence == "counted")
        return replace(answer, lang=lang)


def _family(table: Table, name: str, named: Any, ddof: int) -> Family:
    if named is None:
        is_number = table.kind(name) in (Kind.NUMBER, Kind.DATE)
        is_flag = is_number and not np.setdiff1d(np.nan_to_num(table.floats(name)), (0, 1)).size
        named = "gaussian" if is_number and not is_flag else "categorical"
    family = family_named(named)
    if isinstance(family, Gaussian) and ddof:
        return replace(family, ddof=ddof)
    if isinstance(family, CurveFamily | Categorical) or (
        isinstance(family, Multinomial) and holds_words(table, name)
    ):
        return family
    raise SettingError(
        _(
            "A query shows its working only for categorical, for formulas, and for multinomial on "
            "a text column."
        )
    )


def _working(model: Model, question: Table, table: Table, priors: list[Share]) -> Working:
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
            (shares,) = _shares(pooled_where_empty(term.counts[:MISSING]), alphas[name], [cell])
            working.factors.append(Factor(name, value, shares))
            continue
        assert isinstance(term.form, Dot)
        words, places = split_words(question.column(name).strings()), term.form.token_places
        powers = Counter(words.spellings[code] for code in words.codes)
        known = {word: places[word] for word in powers if word in places}
        by_word = _shares(pooled_where_empty(term.counts), alphas[name], list(known.values()))
        for word, shares in zip(known, by_word, strict=True):
            working.factors.append(Factor(name, word, shares, powers[word]))
        working.unseen_words.extend(word for word in powers if word not in known)
    return working


def _shares(counts: Floats, alpha: float, cells: list[int] | None = None) -> list[list[Share]]:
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


def _matches(question: Table, table: Table, labels: Labels) -> list[int]:
    """How many rows of each class have all the given values."""
    matching = labels.row_weights > 0
    for name in question.names:
        if table.kind(name) in (Kind.CATEGORY, Kind.TEXT):
            matching &= Levels(name, question.category_names(name)).cells_in(table) == 0
        else:
            matching &= table.floats(name) == question.floats(name)[0]
    counts: list[int] = np.bincount(labels.codes[matching], minlength=len(labels.classes)).tolist()
    return counts


def _answer(
    model: Model, question: Table, working: Working, matches: list[int], target: str, counted: bool
) -> Answer:
    classes, decision = model.classes.tolist(), model.scoring.decision
    priors = [share.value for share in working.priors]
    conditionals: dict[str, list[Figure]] = {n: [Fraction(1)] * len(priors) for n in question.names}
    for factor in working.factors:
        so_far = enumerate(conditionals[factor.column])
        conditionals[factor.column] = [each * factor.of_class(place) for place, each in so_far]
    products: list[Figure] = [
        math.prod(each) for each in zip(priors, *conditionals.values(), strict=True)
    ]
    evidence: Figure = sum(products, Fraction(0))
    if counted:
        evidence = _counted_evidence(model, working.priors, matches)
    probabilities: list[Figure] = model.scoring.probabilities(question)[0].tolist()
    if isinstance(evidence, Fraction) and evidence:
        probabilities = [product / evidence for product in products]

    def by_class(figures: Any) -> dict[Any, Any]:
        return dict(zip(classes, figures, strict=True))

    return Answer(
        classes[decision.pick(np.array([probabilities], np.float64))[0]],
        by_class(probabilities),
        target,
        {name: question.texts(name)[0] for name in question.names},
        by_class(priors),
        {name: by_class(figures) for name, figures in conditionals.items()},
        by_class(products),
        evidence,
        counted,
        by_class(matches),
        by_class(share.counted for share in working.priors),
        classes[decision.positive],
        decision.threshold,
        working,
    )


def _counted_evidence(model: Model, priors: list[Share], matches: list[int]) -> Fraction:
    """The sum over the classes of the prior times the share of its rows that match."""
    if any(kind is not Kind.CATEGORY for kind in model.inputs.schema.values()):
        raise SettingError(
            _(
                "Counted evidence needs categories: a density, or a share of words, is not a share "
                "of rows."
            )
        )
    if not any(matches):
        raise DataError(
            _(
                "No row matches all the given values, so the counted evidence is 0 and nothing "
                "can be divided by it. The summed evidence, which is the default, needs no match."
            )
        )
    pairs = zip(priors, matches, strict=True)
    return sum((prior.value * Fraction(n, prior.counted) for prior, n in pairs if n), Fraction(0))
