"""The worst mistakes, each explained by the model that made it."""

from typing import NamedTuple

import numpy as np

from ladybayes.analysis.explain import Reason, explain
from ladybayes.data.schema import Kind
from ladybayes.display.wording import short
from ladybayes.fitting.driver import fit
from ladybayes.model.model import Model
from ladybayes.pages.report.study import Study
from ladybayes.plots.colours import sides
from ladybayes.scoring.forms import Dot

_MOST_MISTAKES, _MOST_REASONS, _MOST_TEXTS = 6, 5, 2


class Mistake(NamedTuple):
    row: int
    truth: str
    predicted: str
    chances: list[float]  # of the truth, and of the prediction
    reasons: list[Reason]  # for the prediction over the truth; they sum to its log odds
    texts: list[str]
    colours: tuple[str, str]


def worst_mistakes(study: Study) -> list[Mistake]:
    result, labels = study.evaluation, study.data.labels
    worst = result.mistakes()[:_MOST_MISTAKES].tolist()
    rows = np.flatnonzero(labels.row_weights)
    found: dict[int, Mistake] = {}
    for number, (train, test) in enumerate(result.splitting.of(labels.codes[rows])):
        if own := [at for at in worst if result.held_out.rows[at] in rows[test]]:
            model = result.model  # the evaluation keeps only its first
            if number:
                model = fit(model.settings, result.table[rows[train]], labels[rows[train]])
            found |= {at: _explained(study, model, at) for at in own}
    return [found[at] for at in worst]


def _explained(study: Study, model: Model, at: int) -> Mistake:
    trial, names = study.evaluation.held_out, model.class_names
    row, truth, predicted = trial.rows[at], trial.truth[at], trial.predicted[at]
    why = explain(model, study.evaluation.table[np.array([row])])
    values = {reason.term: reason.value for reason in why.reasons(0)}
    evidence = dict(zip(why.terms, why.contributions[0], strict=True))
    parts, texts = [], []
    for term in model.terms:
        # On fewer rows, a column may have passed for useful that the whole table shows to be an id.
        if not term.weight or not study.model.inputs.schema.keys() >= set(term.columns):
            continue
        if study.withheld & set(term.columns):
            parts.append((term.name, "(withheld)", evidence[term.name]))
            continue
        if isinstance(term.form, Dot):
            parts += [
                (term.name, short(word), own) for word, own in why.words(0, term.name).items()
            ]
        else:
            parts.append(
                (term.name, short(values[term.name], 50) or "missing", evidence[term.name])
            )
        if model.inputs.schema[column := term.columns[0]] is Kind.TEXT:
            texts += [short(text, 240) for text in why.table.texts(column) if text]

    reasons = [Reason(name, value, own[predicted] - own[truth]) for name, value, own in parts]
    reasons = sorted(reasons, key=lambda reason: -abs(reason.evidence))[:_MOST_REASONS]
    reasons = [reason for reason in reasons if abs(reason.evidence) >= 0.005]
    total = why.contributions[0].sum(axis=0)
    rest = total[predicted] - total[truth] - sum(reason.evidence for reason in reasons)
    reasons += [Reason("All the rest", "", rest)] * bool(abs(rest) >= 0.005 or not reasons)
    if np.isfinite(base := why.base[predicted] - why.base[truth]):
        reasons.append(Reason("Before any evidence", "", base))
    chances = trial.probabilities[at, [truth, predicted]].tolist()
    colours = sides(predicted, len(names))
    return Mistake(
        row, names[truth], names[predicted], chances, reasons, texts[:_MOST_TEXTS], colours
    )
