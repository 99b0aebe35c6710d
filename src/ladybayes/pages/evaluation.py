"""The evaluation's figures, each with what it means."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from ladybayes import plots
from ladybayes.analysis.evaluation import Evaluation
from ladybayes.display.decision import decision_sentences
from ladybayes.display.terms import largest_classes
from ladybayes.display.wording import percent, quoted, short_names
from ladybayes.i18n import N_, _
from ladybayes.pages.rendering import Picture, embedded
from ladybayes.pages.significance import accuracy_interval
from ladybayes.scoring.decision import ABSTAIN

Plot = Callable[..., object]
Key = TypeVar("Key")
Value = TypeVar("Value")

_MOST_LISTED = 100

# By each score's key: its name, its format and its meaning.
_SCORES = {
    "accuracy": (
        N_("Accuracy"),
        ".1%",
        N_("The share of right answers. On new rows like these, expect {low} to {high}."),
    ),
    "auc": (
        "AUC",
        ".3f",
        N_("How well it sorts rows by their chances: 0.5 is guessing, and 1 is perfect."),
    ),
    "log_loss": (
        N_("Log loss"),
        ".3f",
        N_("How far off its chances are: 0 is perfect, and guessing gets {guess:.3f}."),
    ),
    "abstained": (N_("No answer"), ".1%", N_("Rows on which it was too unsure to say.")),
}
_RANKING_SCORES = {
    "lift": (
        N_("Lift"),
        ".1f",
        N_("How many times commoner {label} is in the tenth of rows that it rates likeliest."),
    ),
    "average_precision": (
        N_("Average precision"),
        ".3f",
        N_("How well it puts the {label} rows first: 1 is perfect, and guessing gets {share:.3f}."),
    ),
    "ks": (
        "KS",
        ".3f",
        N_("How cleanly one cut can part {label} from the rest: 0 is not at all, and 1 is fully."),
    ),
}
_CURVES: dict[Plot, str] = {
    plots.roc: N_(
        "Finding more of a class means more false alarms. The nearer the line comes to the top "
        "left corner, the better. The dotted line is guessing."
    ),
    plots.precision_recall: N_(
        "How many of its picks are right, as it is made to find more of a class. Higher is better."
    ),
    plots.calibration: N_(
        "Near the dotted line, its chances mean what they say: of every ten rows given a chance "
        "of a half, five come true."
    ),
}
_RANKING_CURVES: dict[Plot, str] = {
    plots.gain: N_(
        "Check first the rows that it rates likeliest, and you find this much of {label}."
    ),
    plots.lift: N_("How many times commoner {label} is among those rows than in the whole table."),
    plots.ks: N_("The wider the gap between the lines, the better it parts {label} from the rest."),
}


class Tile(NamedTuple):
    name: str
    figure: str
    meaning: str
    on_later_rows: str


class ClassScores(NamedTuple):
    name: str
    recall: float
    precision: float
    mistaken_for: str


class ConfusionRow(NamedTuple):
    name: str
    rows: float
    answers: list[float]  # rows predicted as each class
    abstained: float


class EvaluationSection(NamedTuple):
    """All that evaluation.html shows."""

    n_classes: int
    method: str
    decision: list[str]
    tiles: list[Tile]
    by_class: list[ClassScores]
    confusion: list[ConfusionRow]
    curves: list[Picture]

    @classmethod
    def of(cls, result: Evaluation) -> "EvaluationSection":
        names = short_names(result.class_names)
        return cls(
            len(names),
            _method(result),
            _decision_and_its_effect(result),
            _tiles(result, names),
            _by_class(result, names),
            _confusion(result, names),
            _curves(result, names),
        )


def _method(result: Evaluation) -> str:
    validation = result.validation
    if validation.method == "fitted":
        return _("The saved model predicted each of these rows, and was compared with its label.")
    if validation.method == "test":
        return _("It learned from the whole table, and was tested on other rows.")
    if validation.time is not None:
        return _(
            "It learned from the earlier rows by {column}, and was tested on the later ones.",
            column=quoted(validation.time),
        )
    if folds := validation.splitting.folds:
        return _(
            "The rows were dealt into {n} parts, and each part was predicted by a model that "
            "learned from the others alone.",
            n=folds,
        )
    return _("It learned from three quarters of the rows, and was tested on the rest.")


def _decision_and_its_effect(result: Evaluation) -> list[str]:
    rules = decision_sentences(result.decision, result.class_names)
    if not rules or np.isnan(result.pooled["accuracy"]):  # it has none if it never answers
        return rules
    effect = _(
        "Deciding so, {right} of its answers are right. If it always gave the likeliest answer, "
        "{plain} would be.",
        right=percent(result.pooled["accuracy"], 1),
        plain=percent(result.pooled["likeliest_accuracy"], 1),
    )
    return [*rules, effect]


def _in_order(
    result: Evaluation, general: dict[Key, Value], of_ranking: dict[Key, Value]
) -> dict[Key, Value]:
    """Ranking needs a class that is looked for, and comes first if that is rare."""
    if result.focus is None:
        return general
    return of_ranking | general if result.has_rare_class else general | of_ranking


def _tiles(result: Evaluation, names: list[str]) -> list[Tile]:
    """Over all the test rows at once, as the curves are."""
    shares, focus = result.class_rows / result.class_rows.sum(), result.focus or 0
    low, high = accuracy_interval(result)
    decimals = int(high - low < 0.04)
    fields = {
        "low": percent(low, decimals),
        "high": percent(high, decimals),
        "guess": -shares[shares > 0] @ np.log(shares[shares > 0]),
        "label": quoted(names[focus]),
        "share": shares[focus],
    }
    return [
        Tile(_(name), figure, _(meaning, **fields), _figure(result.forward, key, spec))
        for key, (name, spec, meaning) in _in_order(result, _SCORES, _RANKING_SCORES).items()
        if (figure := _figure(result, key, spec)) and (key != "abstained" or result.pooled[key])
    ]


def _figure(result: Evaluation | None, key: str, spec: str) -> str:
    """Of a score for each tenth of the rows, the top tenth's. Empty where there is none."""
    value = np.ravel(result.pooled[key])[0] if result else np.nan
    return "" if np.isnan(value) else format(value, spec)


def _by_class(result: Evaluation, names: list[str]) -> list[ClassScores]:
    """Of the largest classes. A row with no answer counts as not found."""
    tested, found = result.held_out, []
    for label in largest_classes(result.class_rows, _MOST_LISTED):
        answers = tested.predicted[tested.truth == label]
        wrong = answers[(answers != label) & (answers != ABSTAIN)]
        right, n_called = (answers == label).sum(), (tested.predicted == label).sum()
        recall, precision = (right / n if n else np.nan for n in (len(answers), n_called))
        rival = names[np.bincount(wrong).argmax()] if len(wrong) else ""
        found.append(ClassScores(names[label], recall, precision, rival))
    return found


def _confusion(result: Evaluation, names: list[str]) -> list[ConfusionRow]:
    shown, tested = largest_classes(result.class_rows), result.held_out
    abstained = np.bincount(tested.truth, tested.predicted == ABSTAIN, len(names))
    return [
        ConfusionRow(names[label], result.class_rows[label], answers, abstained[label])
        for label, answers in zip(shown, result.confusion_among(shown).tolist(), strict=True)
    ]


def _curves(result: Evaluation, names: list[str]) -> list[Picture]:
    label, pictures = quoted(names[result.focus or 0]), []
    for plot, message in _in_order(result, _CURVES, _RANKING_CURVES).items():
        caption = _(message, label=label)
        pictures.append(Picture(caption, embedded(partial(plot, result), (3.8, 3.3)), caption))
    return pictures
