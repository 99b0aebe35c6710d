"""Why a model scored rows as it did."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ladybayes.arrays import Array, Floats, Integers
from ladybayes.data.labels import find_class
from ladybayes.data.table import Table
from ladybayes.display.sheet import Displayed, Sheet
from ladybayes.errors import DataError, not_found
from ladybayes.model.model import Model
from ladybayes.scoring.decision import ABSTAIN
from ladybayes.scoring.forms import Dot
from ladybayes.scoring.softmax import normalise
from ladybayes.scoring.terms import Term

_MOST_CELLS_SHOWN, _MOST_WORDS, _BAR = 3, 8, 12


class Reason(NamedTuple):
    """What one term said about one row."""

    term: str
    value: str  # the row's cell or cells, as text; "" if missing
    evidence: float  # in nats: above 0 for the class, below 0 against it


@dataclass(frozen=True, eq=False)
class Explanation(Displayed):
    """softmax(base + contributions summed over terms) is each row's probabilities.

    A term's contributions have a mean of zero over the classes, so each reads as evidence for or
    against a class, and all are zero for a cell that gave no evidence.
    """

    classes: Array
    terms: list[str]
    base: Floats  # (classes,)
    contributions: Floats = field(repr=False)  # (rows, terms, classes)
    model: Model = field(repr=False)
    table: Table = field(repr=False)

    def __len__(self) -> int:
        return len(self.table)

    def sheet(self, label: object = None) -> Sheet:
        return _sheet(self, label)

    @cached_property
    def probabilities(self) -> Floats:
        out = np.empty((len(self), len(self.classes)))
        normalise(np.ascontiguousarray(self.contributions.sum(axis=1).T), self.base, out)
        return out

    def rivals(self, row: int, label: object = None) -> tuple[int, int]:
        """The places of a class, by default the row's prediction, and of its strongest rival."""
        probabilities = self.probabilities[[row]]
        chosen = self.model.scoring.decision.pick(probabilities)
        if label is not None:
            chosen[0] = find_class(label, self.classes)
        return int(chosen[0]), int(self._rivals_of(chosen, [row])[0])

    def reasons(self, row: int, label: object = None) -> list[Reason]:
        """Each term's evidence for a class over its strongest rival, the largest first."""
        chosen, rival = self.rivals(row, label)
        evidence = self.contributions[row, :, chosen] - self.contributions[row, :, rival]
        one = self.table[row % len(self) : row % len(self) + 1]
        return [
            Reason(self.terms[at], self._cells(at, one)[0], float(evidence[at]))
            for at in np.argsort(-np.abs(evidence), kind="stable")
        ]

    def top_reasons(self, most: int) -> list[list[str | None]]:
        """For each rank, every row's reason for its prediction as 'term = value (+evidence)'."""
        rows = np.arange(len(self))
        chosen = self.model.scoring.decision.pick(self.probabilities)
        rival = self._rivals_of(chosen, rows)
        evidence = self.contributions[rows, :, chosen] - self.contributions[rows, :, rival]
        ranked = np.argsort(-evidence, axis=1, kind="stable")[:, :most]
        texts = np.full((most, len(self)), None, object)
        for at in np.unique(ranked):
            own, rank = np.nonzero((ranked == at) & (evidence[:, [at]] > 1e-12))
            cells = zip(self._cells(at, self.table[own]), evidence[own, at].tolist(), strict=True)
            name = self.terms[at]
            texts[rank, own] = [f"{name} = {cell or 'missing'} ({x:+.2f})" for cell, x in cells]
        reasons: list[list[str | None]] = texts.tolist()
        return reasons

    def words(self, row: int, term: str) -> dict[str, Floats]:
        """A text's contribution by token, or a group's by column. They sum to the term's."""
        if term not in self._terms:
            raise DataError(not_found("term", term, self.terms))
        dot = self._terms[term].form
        if not isinstance(dot, Dot):
            raise DataError(f"The term {term!r} is not a text or a group of counts.")
        names, evidence = dot.by_feature(self.table[np.array([row])])
        evidence -= evidence.mean(axis=1, keepdims=True)
        order = np.argsort(-np.abs(evidence).max(axis=1), kind="stable")
        return {names[at]: evidence[at] for at in order if evidence[at].any()}

    @cached_property
    def _terms(self) -> dict[str, Term]:
        return {each.name: each for each in self.model.scoring.terms}

    def _rivals_of(self, chosen: Integers, rows: Any) -> Integers:
        scores = self.contributions[rows].sum(axis=1) + self.base
        scores[np.arange(len(chosen)), chosen] = -np.inf
        rivals: Integers = scores.argmax(axis=1)
        return rivals

    def _cells(self, term: int, table: Table) -> list[str]:
        columns = self._terms[self.terms[term]].id.columns
        if len(columns) > _MOST_CELLS_SHOWN:
            return [f"{len(columns):,} columns"] * len(table)
        cells = [table.texts(name) for name in columns]
        if len(cells) == 1:
            return [_shortened(cell) for cell in cells[0]]
        rows = zip(*cells, strict=True)
        return [", ".join(_shortened(cell) or "missing" for cell in row) for row in rows]


def explain(model: Model, data: Any) -> Explanation:
    table = model.read(data)
    contributions = model.scoring.scorer.contributions(table).transpose(2, 0, 1)
    terms = [term.name for term in model.scoring.terms]
    return Explanation(model.classes, terms, model.scoring.base.copy(), contributions, model, table)


def _shortened(cell: str) -> str:
    return cell if len(cell) <= 40 else cell[:39] + "…"


def _sheet(why: Explanation, label: object = None) -> Sheet:
    """The first row's explanation."""
    sheet = Sheet()
    if len(why) != 1:
        sheet.say(f"An explanation of {len(why):,} rows." + " The first:" * bool(len(why)))
    if not len(why):
        return sheet
    names, probabilities = why.model.class_names, why.probabilities[0]
    predicted = why.model.scoring.decision.choose(why.probabilities[:1])[0]
    sheet.say("The model abstains." if predicted == ABSTAIN else f"Prediction: {names[predicted]}")
    likeliest = np.argsort(-probabilities, kind="stable")[:5]
    sheet.table(
        ["class", "probability"], [(names[at], f"{probabilities[at]:.4f}") for at in likeliest]
    )
    chosen, rival = why.rivals(0, label)
    if chosen == rival or not np.isfinite(why.base[[chosen, rival]]).all():
        return sheet

    reasons = [Reason("(base)", "", why.base[chosen] - why.base[rival])]
    total = reasons[0].evidence
    groups = {each.name for each in why.model.scoring.terms if isinstance(each.form, Dot)}
    for reason in why.reasons(0, label):
        reasons.append(reason._replace(value=reason.value or "(missing)"))
        total += reason.evidence
        words = why.words(0, reason.term) if reason.term in groups else {}
        own = [Reason("", word, each[chosen] - each[rival]) for word, each in words.items()]
        reasons += sorted(own, key=lambda word: -abs(word.evidence))[:_MOST_WORDS]
    scale = max(abs(reason.evidence) for reason in reasons) or 1.0
    sheet.say(f"Evidence for {names[chosen]} (+) or for {names[rival]} (-), in log odds:")
    rows = [(term, value, f"{x:+.3f}", _bar(x / scale)) for term, value, x in reasons]
    return sheet.table(
        ["term", "value", "evidence", ""], [*rows, ("(total)", "", f"{total:+.3f}", "")]
    )


def _bar(share: float) -> str:
    blocks = "█" * round(abs(share) * _BAR)
    return f"{blocks:>{_BAR}}│" if share < 0 else f"{'':>{_BAR}}│{blocks}"
