"""The scores of a model on rows that it has not seen, and how they are shown."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ladybayes.analysis.metrics import Spread, Trial
from ladybayes.analysis.splits import Splitting
from ladybayes.analysis.summary import list_parameters
from ladybayes.arrays import Array, Floats, Integers
from ladybayes.data.names import class_name
from ladybayes.data.table import Table
from ladybayes.display.sheet import Displayed, Sheet
from ladybayes.display.wording import rows_text
from ladybayes.model.model import Model

_MOST_CLASSES, _MOST_CELLS, _MOST_MISTAKES = 30, 12, 200
_SCORES = ("accuracy", "error_rate", "log_loss", "brier", "auc", "baseline", "abstained", "cost")


@dataclass(frozen=True, eq=False)
class Evaluation(Displayed):
    """Scores over splits, each with a `mean`, a `std` and its `values`.

    Where the model abstains, the scores of predictions are over the rows that it answered.
    """

    splitting: Splitting
    classes: Array
    accuracy: Spread
    error_rate: Spread
    log_loss: Spread  # in nats
    brier: Spread
    auc: Spread  # with more than two classes, the mean of each against the rest
    baseline: Spread  # the accuracy of always guessing the training rows' commonest class
    abstained: Spread
    precision: dict[Any, Spread] = field(repr=False)
    recall: dict[Any, Spread] = field(repr=False)
    confusion: Floats = field(repr=False)  # [true, predicted], summed over the splits
    unlabelled: int = field(repr=False)
    held_out: Trial = field(repr=False)  # the first split's test rows; with folds, every row once
    model: Model = field(repr=False)  # of the first split
    table: Table = field(repr=False)
    cost: Spread | None = None  # for each row, if there are costs
    threshold: float | None = None  # if one was to be picked

    def sheet(self, verbose: bool = False) -> Sheet:
        return _sheet(self, verbose)

    def mistakes(self) -> Integers:
        """The places in `held_out` of the wrong predictions, the most confident first."""
        trial = self.held_out
        wrong = np.flatnonzero((trial.predicted != trial.truth) & (trial.predicted >= 0))
        return wrong[np.argsort(trial.probabilities[wrong, trial.truth[wrong]], kind="stable")]

    def to_dict(self) -> dict[str, Any]:
        """The scores as plain values, ready for JSON. An undefined score is None."""

        def plain(spread: Spread) -> dict[str, float | None]:
            figures = {"mean": spread.mean, "std": spread.std}
            return {name: None if math.isnan(x) else x for name, x in figures.items()}

        names = [class_name(label) for label in self.classes]
        scores = {name: getattr(self, name) for name in _SCORES}
        return {
            **{name: plain(spread) for name, spread in scores.items() if spread is not None},
            "precision": dict(zip(names, map(plain, self.precision.values()), strict=True)),
            "recall": dict(zip(names, map(plain, self.recall.values()), strict=True)),
            "classes": names,
            "confusion": self.confusion.tolist(),
            "splits": len(self.splitting),
            "rows": len(self.table) - self.unlabelled,
            "unlabelled": self.unlabelled,
            **({} if self.threshold is None else {"threshold": self.threshold}),
        }


def _sheet(result: Evaluation, verbose: bool = False) -> Sheet:
    def figure(spread: Spread) -> str:
        if np.isnan(spread.mean):
            return "-"
        return f"{spread.mean:.4f}" + f" ± {spread.std:.4f}" * (len(result.splitting) > 1)

    names = result.model.class_names
    sheet = Sheet().say(f"{len(result.table) - result.unlabelled:,} rows, {result.splitting}.")
    if result.unlabelled:
        sheet.say(f"Rows left out for having no label: {result.unlabelled:,}.")
    if verbose:
        _show_first_split(sheet, result)
    scores = {
        "accuracy": result.accuracy,
        "error rate": result.error_rate,
        "baseline (always the commonest class)": result.baseline,
        "log loss": result.log_loss,
        "Brier score": result.brier,
        "AUC": result.auc,
        "abstained": result.abstained if result.abstained.mean else None,
        "cost of a row": result.cost,
    }
    sheet.table(["score", ""], [(name, figure(x)) for name, x in scores.items() if x is not None])
    by_class = zip(names, result.precision.values(), result.recall.values(), strict=True)
    sheet.table(
        ["class", "precision", "recall"], [(c, figure(p), figure(r)) for c, p, r in by_class]
    )
    if len(names) <= _MOST_CLASSES:
        rows = [
            (name, *map(rows_text, row)) for name, row in zip(names, result.confusion, strict=True)
        ]
        sheet.table(["true \\ predicted", *names], rows)
    sheet.say(
        f"{rows_text(np.trace(result.confusion))} right out of {rows_text(result.confusion.sum())}."
    )
    if result.threshold is not None:
        sheet.say(
            f"The cheapest threshold for {names[result.model.scoring.decision.positive]} is "
            f"{result.threshold:.4g}. The scores are of rows that had no say in their threshold."
        )
    return sheet


def _show_first_split(sheet: Sheet, result: Evaluation) -> None:
    model, trial, names = result.model, result.held_out, result.model.class_names
    if len(result.splitting) > 1:
        sheet.say("The first split:")
    tested = np.bincount(trial.truth, trial.weights, len(names)).astype(np.float64)
    if result.splitting.folds:
        tested -= model.class_counts
    sizes = zip(names, model.class_counts, tested, model.scoring.priors, strict=True)
    sheet.table(
        ["class", "training rows", "test rows", "prior"],
        [(name, rows_text(train), rows_text(test), f"{p:.4f}") for name, train, test, p in sizes],
    )
    list_parameters(sheet, model)
    wrong = result.mistakes()
    cut = f"; here are the first {_MOST_MISTAKES}" * (len(wrong) > _MOST_MISTAKES)
    sheet.say(f"It got {len(wrong):,} rows wrong, the most confident first{cut}.")
    wrong, columns = wrong[:_MOST_MISTAKES], list(model.inputs.schema)[:_MOST_CELLS]
    table = model.read(result.table[trial.rows[wrong]])
    cells = [[cell[:30] for cell in table.texts(name)] for name in columns]
    rows = [
        (
            trial.rows[at] + 1,
            names[trial.truth[at]],
            names[trial.predicted[at]],
            f"{trial.probabilities[at, trial.predicted[at]]:.3f}",
            *own,
        )
        for at, *own in zip(wrong, *cells, strict=True)
    ]
    sheet.table(["row", "true", "predicted", "probability", *columns], rows)
