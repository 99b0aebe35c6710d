"""The strongest reasons for a class, in many rows at once."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ladybayes.analysis.cell_texts import cell_texts
from ladybayes.analysis.explain import Explanation, explain
from ladybayes.analysis.feature_evidence import FeatureEvidence
from ladybayes.arrays import Array, Floats, Integers
from ladybayes.data.names import class_name
from ladybayes.data.records import as_record
from ladybayes.data.table import Table
from ladybayes.errors import SettingError
from ladybayes.i18n import _
from ladybayes.model.model import Model
from ladybayes.scoring.decision import ABSTAIN
from ladybayes.scoring.forms import Dot, Form

LEAST_EVIDENCE = 1e-12  # less is rounding
_MOST_REASONS = 100


class Reasons(NamedTuple):
    """Each is (rows, ranks). Where a row has no more reasons, they hold None, None and NaN."""

    columns: Array  # the term's name
    values: Array  # the cell or the word, as text; None if it is blank
    evidence: Floats


def reason_names(count: int) -> list[str]:
    """The output columns that hold so many reasons."""
    fields = "column", "value", "evidence"
    return [f"reason_{rank}_{field}" for rank in range(1, count + 1) for field in fields]


def require_few_reasons(count: object, most: int = _MOST_REASONS) -> None:
    if not (isinstance(count, int | np.integer) and 0 <= count <= most):
        message = _(
            "reasons must be a whole number from 0 to {most}, not {given!r}.",
            most=most,
            given=count,
        )
        raise SettingError(message)


def has_features(form: Form) -> bool:
    """Whether each word of a text, or each column of a group of counts, is a reason of its own."""
    return isinstance(form, Dot) and form.absent is None


def strongest_reasons(why: Explanation, most: int, label: object = None) -> Reasons:
    """What speaks most for a class, by default each row's best guess, over its strongest rival."""
    rows, terms = np.arange(len(why)), why.model.scoring.terms
    chosen, rival = why.rivals_by_row(slice(None), label)
    whole = why.contributions[rows, :, chosen] - why.contributions[rows, :, rival]
    of_features = []
    for at, term in enumerate(terms):
        if isinstance(term.form, Dot) and has_features(term.form):
            of_features.append(
                _strongest_features(term.name, term.form, why.table, chosen, rival, most)
            )
            whole[:, at] = 0.0

    reasons = _no_reasons(len(why), most)
    ranked = np.argsort(-whole, axis=1, kind="stable")[:, :most]
    evidence = np.take_along_axis(whole, ranked, axis=1)
    for at in np.unique(ranked[evidence > LEAST_EVIDENCE]):
        own = np.nonzero((ranked == at) & (evidence > LEAST_EVIDENCE))
        cells = np.array(cell_texts(terms[at], why.table, own[0]), object)
        reasons.values[own] = np.where(cells == "", np.array(None), cells)
        reasons.columns[own], reasons.evidence[own] = terms[at].name, evidence[own]
    if not of_features:
        return reasons
    every = Reasons(*map(np.hstack, zip(reasons, *of_features, strict=True)))
    ranked = np.argsort(-every.evidence, axis=1, kind="stable")[:, :most]
    return Reasons(*(np.take_along_axis(each, ranked, axis=1) for each in every))


def decide_one(
    model: Model, row: Mapping[Any, Any], most: int, label: object = None
) -> dict[str, Any]:
    require_few_reasons(most)
    why, scoring = explain(model, [as_record(row)]), model.scoring
    (chosen,) = scoring.decision.choose(why.probabilities)
    (best_guess,) = scoring.decision.pick(why.probabilities)
    reasons = zip(*(each[0].tolist() for each in strongest_reasons(why, most, label)), strict=True)
    return {
        "prediction": None if chosen == ABSTAIN else scoring.labels[chosen],
        "best_guess": scoring.labels[best_guess],
        "probabilities": dict(zip(scoring.labels, why.probabilities[0].tolist(), strict=True)),
        "reasons": [
            {"column": column, "value": value, "evidence": evidence}
            for column, value, evidence in reasons
            if column is not None
        ],
    }


def _no_reasons(n_rows: int, most: int) -> Reasons:
    shape = n_rows, most
    return Reasons(np.full(shape, None), np.full(shape, None), np.full(shape, np.nan))


def _strongest_features(
    name: str, dot: Dot, table: Table, chosen: Integers, rival: Integers, most: int
) -> Reasons:
    entries = FeatureEvidence(dot, table)
    rows = entries.rows
    evidence = entries.for_classes(chosen[rows]) - entries.for_classes(rival[rows])
    kept = np.flatnonzero(evidence > LEAST_EVIDENCE)
    kept = kept[np.lexsort((-evidence[kept], rows[kept]))]
    ranks = np.arange(len(kept)) - rows[kept].searchsorted(rows[kept])
    kept, ranks = kept[ranks < most], ranks[ranks < most]
    reasons, own = _no_reasons(len(table), most), (rows[kept], ranks)
    reasons.evidence[own] = evidence[kept]
    names = np.array(entries.names, object)[entries.features[kept]]
    if dot.vocabulary is None:
        reasons.columns[own] = names
        reasons.values[own] = list(map(class_name, entries.cells[kept].tolist()))
    else:
        reasons.columns[own], reasons.values[own] = name, names
    return reasons
