"""A question answered straight from a labelled table, with the working shown."""

import math
from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Any, Literal

import numpy as np

from ladybayes.analysis.answer import Answer, Figure
from ladybayes.arrays import Floats
from ladybayes.data.frames import as_table
from ladybayes.data.labels import Labels, as_labels, refuse_continuous
from ladybayes.data.names import category_name
from ladybayes.data.schema import Kind
from ladybayes.data.table import FrameTable, Table, column_called
from ladybayes.errors import DataError, SettingError, listing
from ladybayes.families import family_named
from ladybayes.families.base import pooled_where_empty
from ladybayes.families.curves import CurveFamily
from ladybayes.fitting.driver import fit
from ladybayes.model.description import DescribedTerm
from ladybayes.model.model import Model
from ladybayes.model.settings import Settings
from ladybayes.scoring.axes import MISSING, Levels
from ladybayes.scoring.forms import Curve, Lookup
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
        By default a number column is Gaussian, unless it holds only 0 and 1.

    Examples
    --------
    >>> table = {"sky": ["sun", "sun", "rain", "sun"], "walk": ["yes", "yes", "no", "no"]}
    >>> query(table, "walk", {"sky": "sun"}).probabilities
    {'no': Fraction(1, 3), 'yes': Fraction(2, 3)}
    """
    if evidence not in ("summed", "counted"):
        raise SettingError(f"evidence must be 'summed' or 'counted', not {evidence!r}.")
    whole = as_table(table)
    target = column_called(target, whole.names)
    labels = as_labels(whole.raw(target), len(whole))
    refuse_continuous(labels.classes, labels.counts)
    values = {column_called(name, whole.names): value for name, value in given.items()}
    if target in values:
        raise SettingError(f"{target!r} is the target, so its value cannot be given.")

    named = {column_called(name, whole.names): each for name, each in (families or {}).items()}
    chosen = {name: _family(whole, name, named.get(name)) for name in values}
    if positive is None and len(labels.classes) == 2:
        positive = labels.classes[-1]
    settings = Settings(chosen, weights=None, alpha=alpha, positive=positive, threshold=threshold)
    model = fit(settings, whole.select(tuple(values)), labels).checked()
    question = model.read(FrameTable(tuple(values), [[each] for each in values.values()], 1))
    return _work_out(model, question, model.read(whole), labels, target, evidence == "counted")


def _family(table: Table, name: str, named: Any) -> Any:
    if named is not None:
        family = family_named(named)
        if not isinstance(family, CurveFamily) and getattr(family, "name", "") != "categorical":
            raise SettingError("A query shows its working for categorical and for formulas only.")
        return family
    is_number = table.kind(name) in (Kind.NUMBER, Kind.DATE)
    is_flag = is_number and not np.setdiff1d(np.nan_to_num(table.floats(name)), (0, 1)).size
    return "gaussian" if is_number and not is_flag else "categorical"


def _work_out(
    model: Model, question: Table, table: Table, labels: Labels, target: str, counted: bool
) -> Answer:
    rows = [int(count) for count in labels.counts]
    priors = [Fraction(count, sum(rows)) for count in rows]
    terms = {term.name: term for term in model.terms}
    alphas = {part.columns[0]: getattr(part.family, "alpha", 0) for part in model.plan.parts}
    conditionals = {
        name: _conditionals(terms[name], alphas.get(name, 0), question) for name in question.names
    }
    products: list[Figure] = [
        math.prod(each) for each in zip(priors, *conditionals.values(), strict=True)
    ]
    matches = _matches(question, table, labels)

    evidence: Figure = sum(products, Fraction(0))
    if counted:
        if not isinstance(evidence, Fraction):
            raise SettingError(
                "Counted evidence needs categories: a density is not a share of rows."
            )
        if not any(matches):
            raise DataError(
                "No row matches all the given values, so the counted evidence is 0 and nothing "
                "can be divided by it. The summed evidence, which is the default, needs no match."
            )
        evidence = Fraction(sum(matches), sum(rows))
    probabilities: list[Figure] = model.scoring.probabilities(question)[0].tolist()
    if isinstance(evidence, Fraction) and evidence:
        probabilities = [product / evidence for product in products]

    classes, decision = model.classes.tolist(), model.scoring.decision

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
        by_class(rows),
        classes[decision.positive],
        decision.threshold,
    )


def _conditionals(weighted: DescribedTerm, smoothing: float, question: Table) -> list[Figure]:
    name, term = weighted.name, weighted.form
    if isinstance(term, Curve):
        value = np.full(1, np.nan)
        with suppress(DataError):
            value = question.floats(name)
        if not term.support.holds(value).all():
            wanted = "dates" if question.kind(name) is Kind.DATE else term.support.wording
            raise DataError(f"Column {name!r} takes {wanted}, not {question.texts(name)[0]!r}.")
        if not term.coefficients.any():
            raise DataError(f"Column {name!r} never varies, so it has no density.")
        densities: Floats = np.exp(evidence_at(term, value)[0] + term.log_base_measure(value))
        return list(densities.tolist())
    assert (
        isinstance(term, Lookup)
        and isinstance(term.axes[0], Levels)
        and weighted.counts is not None
    )
    levels, cell = term.axes[0], question.texts(name)[0]
    if category_name(cell) not in levels.names:
        known = listing(levels.names, 30) or "no values"
        raise DataError(f"Column {name!r} never holds {cell!r}. It has {known}.")
    counts = pooled_where_empty(weighted.counts[:MISSING])
    alpha = Fraction(str(smoothing))
    pairs = zip(counts[levels.cell_of(cell)], counts.sum(axis=0), strict=True)
    return [(int(count) + alpha) / (int(total) + alpha * len(counts)) for count, total in pairs]


def _matches(question: Table, table: Table, labels: Labels) -> list[int]:
    matching = labels.row_weights > 0
    for name in question.names:
        if table.kind(name) is Kind.CATEGORY:
            matching &= Levels(name, question.category_names(name)).cells_in(table) == 0
        else:
            matching &= table.floats(name) == question.floats(name)[0]
    counts: list[int] = np.bincount(labels.codes[matching], minlength=len(labels.classes)).tolist()
    return counts
