"""The worst mistakes, each explained by the model that made it."""

from typing import NamedTuple

import numpy as np

from ladybayes.analysis.explain import explain
from ladybayes.arrays import Floats
from ladybayes.data.table import Table
from ladybayes.display.terms import is_text, title_of
from ladybayes.display.wording import short
from ladybayes.i18n import _, ngettext
from ladybayes.model.model import Model
from ladybayes.pages.report.study import Study
from ladybayes.plots.phrases import by_clause
from ladybayes.scoring.forms import Dot

_MOST_MISTAKES, _MOST_TEXTS, _MOST_CELLS = 6, 2, 3
_FEWEST_OPEN, _MOST_OPEN, _MOST_LISTED = 5, 12, 60
_NEGLIGIBLE = 0.005


class Reason(NamedTuple):
    name: str
    value: str
    log_odds: float  # for the card's right side over its left


class Mistake(NamedTuple):
    row: int  # in the evaluation's table
    name: str  # by its number in the file
    truth: str
    predicted: str
    chances: list[float]  # of the truth, and of the prediction
    sides: list[str]  # as in the form: two classes in their order, or else the prediction right
    reasons: list[Reason]  # with `weaker`, they sum to the log odds
    weaker: list[Reason]
    texts: list[str]


def worst_mistakes(study: Study) -> list[Mistake]:
    result = study.evaluation
    wrong = result.mistakes()
    wrong = wrong[result.held_out.truth[wrong] < len(study.model.classes)]  # not of a new class
    if result.validation.method != "test":  # one person's rows would all tell the same story
        rows = result.held_out.rows[wrong]
        wrong = wrong[np.isin(rows, study.disclosure.one_each(rows))]
    return [_explained(study, at) for at in wrong[:_MOST_MISTAKES]]


def _explained(study: Study, at: int) -> Mistake:
    tested, names = study.evaluation.held_out, study.class_names
    row, truth, predicted = int(tested.rows[at]), tested.truth[at], tested.predicted[at]
    left, right = (0, 1) if len(study.model.classes) == 2 else (truth, predicted)
    model = study.evaluation.model_that_tested(row)
    cells = model.read(study.tested[np.array([row])])
    parts, texts = _evidence(study, model, cells)
    reasons = _ranked([Reason(name, value, own[right] - own[left]) for name, value, own in parts])
    n_open, base = _how_many_open(reasons), model.scoring.base[right] - model.scoring.base[left]
    start = [Reason(_("Before any evidence"), "", base)] if np.isfinite(base) else []
    return Mistake(
        row=row,
        name=_name_of(study, row),
        truth=names[truth],
        predicted=names[predicted],
        chances=[tested.p_truth[at], tested.p_predicted[at]],
        sides=[names[left], names[right]],
        reasons=start + reasons[:n_open],
        weaker=reasons[n_open:],
        texts=texts,
    )


def _ranked(reasons: list[Reason]) -> list[Reason]:
    """The strongest first. Those that are not worth listing are summed as one."""
    reasons = sorted(reasons, key=lambda reason: -abs(reason.log_odds))
    listed = [reason for reason in reasons[:_MOST_LISTED] if abs(reason.log_odds) >= _NEGLIGIBLE]
    others = [reason.log_odds for reason in reasons[len(listed) :]]
    name = ngettext("{n:,} other term", "{n:,} other terms", len(others))
    return [*listed, Reason(name, "", sum(others))] if abs(sum(others)) >= _NEGLIGIBLE else listed


def _how_many_open(reasons: list[Reason]) -> int:
    """The weaker reasons are folded away only if they are several, and their sum does not lead."""
    sizes = [reason.log_odds for reason in reasons]
    longest = max(map(abs, sizes), default=0)
    enough = (n for n in range(_FEWEST_OPEN, _MOST_OPEN) if abs(sum(sizes[n:])) <= longest)
    n_open = next(enough, _MOST_OPEN)
    return n_open if len(reasons) > n_open + 1 else len(reasons)


def _name_of(study: Study, row: int) -> str:
    number = int(study.tested.source_rows[row]) + 1
    is_apart = study.evaluation.validation.method == "test"
    return _("Test row {n}", n=number) if is_apart else _("Row {n}", n=number)


def _evidence(
    study: Study, model: Model, row: Table
) -> tuple[list[tuple[str, str, Floats]], list[str]]:
    """Each term's or word's name, value and evidence, and the row's texts."""
    why, parts, texts = explain(model, row), [], []
    evidence = dict(zip(why.terms, why.contributions[0], strict=True))
    for term in (term for term in model.scoring.terms if evidence[term.name].any()):
        name, columns = short(title_of(term)), term.id.columns
        if study.disclosure.withheld & set(columns):
            parts.append((name, _("(withheld)"), evidence[term.name]))
        elif isinstance(term.form, Dot):
            words = why.words(0, term.name)
            if is_text(term) and (text := row.texts(columns[0])[0]):
                texts.append(short(text, 240))
                words = by_clause(words, text)
            name = name if len(why.terms) > 1 else ""
            parts += [(name, short(word), own) for word, own in words.items()]
        else:
            listed = columns if len(columns) <= _MOST_CELLS else ()
            cells = [short(row.texts(column)[0], 30) or _("(missing)") for column in listed]
            parts.append((name, ", ".join(cells), evidence[term.name]))
    return parts, texts[:_MOST_TEXTS]
