"""The evaluation's figures, each with what it means."""

from typing import NamedTuple

import numpy as np

from ladybayes.analysis.evaluation import Evaluation
from ladybayes.analysis.metrics import score
from ladybayes.display.wording import percent
from ladybayes.plots.profiles import largest_classes

_Z = 1.96


class Tile(NamedTuple):
    name: str
    figure: str
    meaning: str


class ClassScores(NamedTuple):
    name: str
    predicted: list[tuple[float, float]]  # as each class: rows, and their share of this one
    recall: float
    precision: float


class Scores(NamedTuple):
    method: str
    tiles: list[Tile]
    classes: list[ClassScores]


def scores_of(result: Evaluation) -> Scores:
    method = "It learned from three quarters of the rows, and was tested on the rest."
    if folds := result.splitting.folds:
        method = (
            f"The rows were dealt into {folds} parts, and each part was predicted by a model that "
            "learned from the others alone."
        )
    confusion, shown = result.confusion, largest_classes(result.confusion.sum(axis=1))
    with np.errstate(invalid="ignore"):
        shares = confusion[shown] / confusion[shown].sum(axis=1, keepdims=True)
        precision = confusion.diagonal() / confusion.sum(axis=0)
    classes = [
        ClassScores(
            result.model.class_names[at],
            list(zip(confusion[at, shown], np.nan_to_num(own[shown]), strict=True)),
            own[at],
            precision[at],
        )
        for at, own in zip(shown, shares, strict=True)
    ]
    return Scores(method, _tiles(result), classes)


def _tiles(result: Evaluation) -> list[Tile]:
    right, answered = result.confusion.trace(), result.confusion.sum()
    shares = np.unique(result.held_out.truth, return_counts=True)[1] / len(result.held_out.truth)
    # Over all the test rows at once, as the curves are, and not fold by fold.
    pooled = {name: own[0] for name, own in score([result.held_out], None)[0].items()}
    tiles = []
    if answered:
        ends = _wilson_interval(right, answered)
        low, high = (percent(end, int(ends[1] - ends[0] < 0.04)) for end in ends)
        likely = f"On new rows like these, expect {low} to {high}."
        tiles.append(Tile("Accuracy", percent(right / answered, 1), likely))
    if not np.isnan(pooled["auc"]):
        meaning = "How well it ranks the rows: 0.5 is chance, and 1 is perfect."
        tiles.append(Tile("AUC", f"{pooled['auc']:.3f}", meaning))
    meaning = f"Lower is better. The classes' shares alone give {-shares @ np.log(shares):.3f}."
    tiles.append(Tile("Log loss", f"{pooled['log_loss']:.3f}", meaning))
    if pooled["abstained"]:
        meaning = "Rows on which it was too unsure to say."
        tiles.append(Tile("Abstained", percent(pooled["abstained"], 1), meaning))
    return tiles


def _wilson_interval(right: float, rows: float) -> tuple[float, float]:
    middle = (right + _Z**2 / 2) / (rows + _Z**2)
    reach = _Z * np.sqrt(right * (rows - right) / rows + _Z**2 / 4) / (rows + _Z**2)
    return max(middle - reach, 0.0), min(middle + reach, 1.0)
