"""A question answered straight from a labelled table, with the working shown."""

import math
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any, Literal

import numpy as np

from ladybayes.analysis.answer import Answer, Figure, Share, Working
from ladybayes.analysis.working import exact_shares, working_of
from ladybayes.data.class_spellings import without_misspellings
from ladybayes.data.frames import as_table
from ladybayes.data.labels import Labels, as_labels, refuse_continuous
from ladybayes.data.schema import Kind
from ladybayes.data.table import FrameTable, Table, column_called
from ladybayes.errors import DataError, SettingError
from ladybayes.families import Categorical, Family, Gaussian, Multinomial, family_named
from ladybayes.families.base import require_number
from ladybayes.families.curves import CurveFamily
from ladybayes.fitting.driver import fit
from ladybayes.i18n import _, in_language
from ladybayes.model.model import Model
from ladybayes.model.settings import Settings
from ladybayes.planning.assignment import holds_words
from ladybayes.scoring.axes import Levels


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
        labels = without_misspellings(labels)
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
        priors = exact_shares(labels.counts[:, None], prior_alpha)
        model = model.deciding_by(replace(settings, priors=[float(p.value) for (p,) in priors]))
        question = model.read(FrameTable(tuple(values), [[each] for each in values.values()], 1))
        working = working_of(model, question, whole, [share for (share,) in priors])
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
