"""Why a model scored rows as it did."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ladybayes.analysis.cell_texts import cell_texts
from ladybayes.analysis.feature_evidence import FeatureEvidence
from ladybayes.analysis.features import feature_names, side_by_side
from ladybayes.arrays import Array, Floats, Integers
from ladybayes.data.labels import find_class
from ladybayes.data.table import Table
from ladybayes.display.decision import decision_sentences
from ladybayes.display.sheet import Displayed, Sheet
from ladybayes.display.wording import paragraph, short
from ladybayes.errors import DataError, not_found
from ladybayes.i18n import _, current_language, in_language
from ladybayes.model.model import Model
from ladybayes.scoring.decision import ABSTAIN
from ladybayes.scoring.forms import Dot
from ladybayes.scoring.softmax import normalise, overflow_error
from ladybayes.scoring.terms import Term

_MOST_CLASSES, _MOST_WORDS, _BAR_WIDTH = 5, 8, 12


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
    index: Any = field(default=None, repr=False)  # of a pandas input
    lang: str = field(default_factory=current_language, repr=False)

    def __len__(self) -> int:
        return len(self.table)

    def sheet(self, label: object = None) -> Sheet:
        with in_language(self.lang):
            return _sheet(self, label)

    @cached_property
    def probabilities(self) -> Floats:
        out = np.empty((len(self), len(self.classes)))
        normalise(self._evidence.T.copy(), self.base, out)
        return out

    def rivals(self, row: int, label: object = None) -> tuple[int, int]:
        """The places of a class, by default the row's best guess, and of its strongest rival."""
        chosen, rival = self.rivals_by_row([row], label)
        return int(chosen[0]), int(rival[0])

    def rivals_by_row(self, rows: Any, label: object = None) -> tuple[Integers, Integers]:
        chosen = self.model.scoring.decision.pick(self.probabilities[rows])
        if label is not None:
            chosen[:] = find_class(label, self.classes)
        scores = self._evidence[rows] + self.base
        scores[np.arange(len(chosen)), chosen] = -np.inf
        return chosen, scores.argmax(axis=1)

    def reasons(self, row: int, label: object = None) -> list[Reason]:
        """Each term's evidence for a class over its strongest rival, the largest first."""
        chosen, rival = self.rivals(row, label)
        evidence = self.contributions[row, :, chosen] - self.contributions[row, :, rival]
        one = self.table[row % len(self) : row % len(self) + 1]
        terms, first = self.model.scoring.terms, np.zeros(1, np.int64)
        with in_language(self.lang):
            cells = [cell_texts(term, one, first, short)[0] for term in terms]
        order = np.argsort(-np.abs(evidence), kind="stable")
        return [Reason(self.terms[at], cells[at], float(evidence[at])) for at in order]

    def to_frame(self, label: object = None) -> Any:
        """Each row's evidence by term: a pandas frame with the input's index, or else Polars.

        With two classes it is in log odds of `label`, by default the later. With more, it is the
        contributions to `label`, or else to each class, in columns called "term [class]".
        """
        import polars as pl

        from ladybayes.analysis.frames import as_users_frame

        values, names = side_by_side(self.contributions), feature_names(self.model.scoring)
        if label is not None and len(self.classes) == 2:
            values = values if find_class(label, self.classes) else -values
        elif label is not None:
            values, names = self.contributions[..., find_class(label, self.classes)], self.terms
        return as_users_frame(pl.DataFrame(values, schema=names, orient="row"), self.index)

    def words(self, row: int, term: str) -> dict[str, Floats]:
        """A text's contribution by token, or a group's by column. They sum to the term's."""
        if term not in self._terms:
            raise DataError(not_found(_("term"), term, self.terms))
        dot = self._terms[term].form
        if not isinstance(dot, Dot):
            raise DataError(_("The term {term!r} is not a text or a group of counts.", term=term))
        entries = FeatureEvidence(dot, self.table[np.array([row])], with_zeros=True)
        names = [entries.names[at] for at in entries.features.tolist()]
        evidence = entries.for_classes(np.arange(dot.n_classes)[:, None]).T
        evidence -= evidence.mean(axis=1, keepdims=True)
        order = np.argsort(-np.abs(evidence).max(axis=1), kind="stable")
        return {names[at]: evidence[at] for at in order if evidence[at].any()}

    @cached_property
    def _evidence(self) -> Floats:
        """Summed over the terms, as (rows, classes)."""
        totals: Floats = np.einsum("rtc->rc", self.contributions)  # `sum` is slow on this axis
        if not np.isfinite(totals).all():
            raise overflow_error()
        return totals

    @cached_property
    def _terms(self) -> dict[str, Term]:
        return {each.name: each for each in self.model.scoring.terms}


def explain(model: Model, data: Any, index: Any = None) -> Explanation:
    table, scoring = model.read(data), model.scoring
    contributions = scoring.scorer.contributions(table).transpose(2, 0, 1)
    terms = [term.name for term in scoring.terms]
    return Explanation(
        model.classes, terms, scoring.base.copy(), contributions, model, table, index
    )


def _sheet(why: Explanation, label: object = None) -> Sheet:
    """The first row's explanation."""
    sheet = Sheet()
    if not len(why):
        return sheet.say(_("An explanation of no rows."))
    if len(why) > 1:
        sheet.say(_("An explanation of {n:,} rows. The first:", n=len(why)))
    names, probabilities = why.model.class_names, why.probabilities[0]
    decision = why.model.scoring.decision
    best_guess = names[why.rivals(0)[0]]
    if decision.choose(why.probabilities[:1])[0] == ABSTAIN:
        sheet.say(_("The model abstains. Its best guess is {label}.", label=best_guess))
    else:
        sheet.say(_("Prediction: {label}", label=best_guess))
    sheet.say(paragraph(decision_sentences(decision, names)))
    likeliest = np.argsort(-probabilities, kind="stable")[:_MOST_CLASSES]
    sheet.table(
        [_("class"), _("probability")],
        [(names[at], f"{probabilities[at]:.4f}") for at in likeliest],
    )
    chosen, rival = why.rivals(0, label)
    if chosen != rival and np.isfinite(why.base[[chosen, rival]]).all():
        _show_evidence(sheet, why, label)
    return sheet


def _show_evidence(sheet: Sheet, why: Explanation, label: object) -> None:
    names, (chosen, rival) = why.model.class_names, why.rivals(0, label)
    reasons = [Reason(_("(base)"), "", why.base[chosen] - why.base[rival])]
    total = reasons[0].evidence
    groups = {each.name for each in why.model.scoring.terms if isinstance(each.form, Dot)}
    for reason in why.reasons(0, label):
        reasons.append(reason._replace(value=reason.value or _("(missing)")))
        total += reason.evidence
        words = why.words(0, reason.term) if reason.term in groups else {}
        own = [Reason("", word, each[chosen] - each[rival]) for word, each in words.items()]
        reasons += sorted(own, key=lambda word: -abs(word.evidence))[:_MOST_WORDS]
    scale = max(abs(reason.evidence) for reason in reasons) or 1.0
    sheet.say(
        _(
            "Evidence for {label} (+) or for {rival} (-), in log odds:",
            label=names[chosen],
            rival=names[rival],
        )
    )
    rows = [(term, value, f"{x:+.3f}", _bar(x / scale)) for term, value, x in reasons]
    sheet.table(
        [_("term"), _("value"), _("evidence"), ""], [*rows, (_("(total)"), "", f"{total:+.3f}", "")]
    )


def _bar(share: float) -> str:
    blocks = "█" * round(abs(share) * _BAR_WIDTH)
    return f"{blocks:>{_BAR_WIDTH}}│" if share < 0 else f"{'':>{_BAR_WIDTH}}│{blocks}"
