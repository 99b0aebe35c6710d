"""The evaluation's figures, each with what it means."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ladybayes import plots
from ladybayes.analysis.evaluation import Evaluation
from ladybayes.display.wording import percent, quoted, short_names
from ladybayes.i18n import N_, _
from ladybayes.pages.decision import rules_and_effect
from ladybayes.pages.rendering import Picture, embedded
from ladybayes.pages.significance import by_group
from ladybayes.plots.terms import largest_classes
from ladybayes.scoring.decision import ABSTAIN

_Z, _MOST_LISTED = 1.96, 100


Plot = Callable[..., object]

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
    rows: float
    recall: float
    precision: float
    mistaken_for: str


class ConfusionRow(NamedTuple):
    scores: ClassScores
    answers: list[float]  # rows predicted as each class
    abstained: float


def evaluation_section(result: Evaluation) -> dict[str, Any]:
    """All that evaluation.html shows."""
    names = short_names(result.class_names)
    return {
        "n_classes": len(names),
        "sentences": [_method(result)],
        "deciding": rules_and_effect(result),
        "tiles": _tiles(result, names),
        "by_class": _by_class(result, names),
        "confusion": _confusion(result, names),
        "curves": _curves(result, names),
    }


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


def _tiles(result: Evaluation, names: list[str]) -> list[Tile]:
    """Over all the test rows at once, as the curves are. For a rare class, ranking comes first."""
    found = []
    shares = result.class_rows[result.class_rows > 0] / result.class_rows.sum()

    def add(key: str, name: str, meaning: str, form: str = "{:.3f}") -> None:
        own, later = (
            np.ravel(each.pooled[key])[0] if each else np.nan for each in (result, result.forward)
        )
        if not np.isnan(own):
            found.append(
                Tile(name, form.format(own), meaning, "" if np.isnan(later) else form.format(later))
            )

    add("accuracy", _("Accuracy"), _expected_accuracy(result), "{:.1%}")
    add(
        "auc",
        "AUC",
        _("How well it sorts rows by their chances: 0.5 is guessing, and 1 is perfect."),
    )
    add(
        "log_loss",
        _("Log loss"),
        _(
            "How far off its chances are: 0 is perfect, and guessing gets {guess:.3f}.",
            guess=-shares @ np.log(shares),
        ),
    )
    if result.pooled["abstained"]:
        add("abstained", _("No answer"), _("Rows on which it was too unsure to say."), "{:.1%}")
    general = len(found)
    if result.focus is not None:
        label = quoted(names[result.focus])
        share = result.class_rows[result.focus] / result.class_rows.sum()
        add(
            "lift",
            _("Lift"),
            _(
                "How many times commoner {label} is in the tenth of rows that it rates likeliest.",
                label=label,
            ),
            "{:.1f}",
        )
        add(
            "average_precision",
            _("Average precision"),
            _(
                "How well it puts the {label} rows first: 1 is perfect, and guessing gets "
                "{guess:.3f}.",
                label=label,
                guess=share,
            ),
        )
        add(
            "ks",
            "KS",
            _(
                "How cleanly one cut can part {label} from the rest: 0 is not at all, and 1 is "
                "fully.",
                label=label,
            ),
        )
    return found[general:] + found[:general] if result.has_rare_class else found


def _expected_accuracy(result: Evaluation) -> str:
    """Wilson's interval, for as many independent rows as would vary as the groups do."""
    tested = result.held_out
    tested = tested.where(tested.predicted != ABSTAIN)
    if not len(tested.rows):
        return ""
    is_right = (tested.predicted == tested.truth).astype(float)
    share, errors = is_right.mean(), by_group(result, is_right - is_right.mean(), tested.rows)
    rows = (
        share * (1 - share) * len(is_right) ** 2 / (errors @ errors)
        if errors.any()
        else len(errors)
    )
    middle = (share * rows + _Z**2 / 2) / (rows + _Z**2)
    margin = _Z * np.sqrt(rows * share * (1 - share) + _Z**2 / 4) / (rows + _Z**2)
    low, high = (
        percent(end, int(margin < 0.02))
        for end in np.clip([middle - margin, middle + margin], 0, 1)
    )
    return _(
        "The share of right answers. On new rows like these, expect {low} to {high}.",
        low=low,
        high=high,
    )


def _by_class(result: Evaluation, names: list[str], most: int = _MOST_LISTED) -> list[ClassScores]:
    """Of the largest classes. A row with no answer counts as not found."""
    tested, found = result.held_out, []
    for label in largest_classes(result.class_rows, most):
        answers = tested.predicted[tested.truth == label]
        wrong = answers[(answers != label) & (answers != ABSTAIN)]
        right, called = (
            np.count_nonzero(answers == label),
            np.count_nonzero(tested.predicted == label),
        )
        rival = names[np.bincount(wrong).argmax()] if len(wrong) else ""
        recall, precision = (right / rows if rows else np.nan for rows in (len(answers), called))
        found.append(ClassScores(names[label], len(answers), recall, precision, rival))
    return found


def _confusion(result: Evaluation, names: list[str]) -> list[ConfusionRow]:
    shown, tested = largest_classes(result.class_rows), result.held_out
    abstained = np.bincount(tested.truth, tested.predicted == ABSTAIN, len(result.classes))[shown]
    counts = result.confusion_among(shown).tolist()
    return list(map(ConfusionRow, _by_class(result, names, len(shown)), counts, abstained))


def _curves(result: Evaluation, names: list[str]) -> list[Picture]:
    """For a rare class, those of ranking come first."""
    shown = list(_CURVES.items())
    if result.focus is not None:
        ranking = list(_RANKING_CURVES.items())
        shown = ranking + shown if result.has_rare_class else shown + ranking
    label, pictures = quoted(names[result.focus or 0]), []
    for plot, message in shown:
        caption = _(message, label=label)
        pictures.append(Picture(caption, embedded(partial(plot, result), (3.8, 3.3)), caption))
    return pictures
