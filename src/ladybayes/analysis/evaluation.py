"""The scores of a classifier on rows that it has not seen."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ladybayes.analysis.classifiers import TestedSplits
from ladybayes.analysis.metrics import Confusion, Score, scores_by_split
from ladybayes.analysis.predictions import Predictions
from ladybayes.analysis.ranking import RankedClasses, RocPoints
from ladybayes.analysis.splits import Split, Splitting
from ladybayes.analysis.validation import Validation
from ladybayes.arrays import Array, Floats, Integers
from ladybayes.data.labels import Labels
from ladybayes.data.names import class_name
from ladybayes.data.table import Table
from ladybayes.display.sheet import Displayed, Sheet
from ladybayes.errors import SettingError
from ladybayes.fitting.driver import fit
from ladybayes.i18n import _, current_language, in_language
from ladybayes.model.model import Model
from ladybayes.scoring.decision import ABSTAIN, Decision

_CELLS_SCORED_TOGETHER = 1 << 14  # few enough for the allocator to reuse the working arrays
_MOST_MODELS = 5  # that are kept, to explain their mistakes


@dataclass(frozen=True, eq=False)
class Evaluation(Displayed):
    """Scores over splits, each with a `mean`, a `std` and its `values`.

    Accuracy, its baseline, precision and cost are over the rows that were answered. For recall, an
    abstention is a row not found.
    """

    classes: Array
    accuracy: Score
    error_rate: Score
    log_loss: Score  # in nats
    brier: Score
    auc: Score  # with more than two classes, the mean of each against the rest
    average_precision: Score  # this, `ks`, `lift` and `gain` are of the class `focus`, or the mean
    ks: Score
    baseline: Score  # the accuracy of always guessing the training rows' commonest class
    likeliest_accuracy: Score  # of always answering with the likeliest class
    abstained: Score
    lift: list[Score] = field(repr=False)  # of the top tenth of the rows, the top two tenths...
    gain: list[Score] = field(repr=False)
    precision: dict[Any, Score] = field(repr=False)
    recall: dict[Any, Score] = field(repr=False)
    confusion_cells: Confusion = field(repr=False)
    held_out: Predictions = field(repr=False)  # of the first split; with folds, every row once
    ranked: RankedClasses = field(repr=False)
    decision: Decision = field(repr=False)
    validation: Validation = field(repr=False)
    n_rows: int = field(repr=False)  # that have a label
    unlabelled: int = field(repr=False)
    models: dict[int, Model] = field(repr=False)  # of a few first splits, if the classifier is ours
    table: Table | None = field(default=None, repr=False)  # that `held_out` is of
    labels: Labels | None = field(default=None, repr=False)
    splits: list[Split] = field(default_factory=list, repr=False)  # that `held_out` is of
    cost: Score | None = None  # for each row, if there are costs
    threshold: float | None = None  # if one was to be picked
    forward: "Evaluation | None" = None  # a split in time, if nobody asked and it is clearly worse
    lang: str = field(default_factory=current_language, repr=False)

    @classmethod
    def of(
        cls,
        tested: Iterable[TestedSplits],
        classes: Array,
        ranked: RankedClasses,
        decision: Decision,
        validation: Validation,
        **facts: Any,
    ) -> "Evaluation":
        """Score each split. Only the first round's predictions are kept."""
        kept, batches, cells, to_keep = [], [], [], validation.splits_in_round
        models: dict[int, Model] = {}
        for predictions, sizes in _in_batches(_keeping(models, min(to_keep, _MOST_MODELS), tested)):
            if to_keep > 0:
                kept.append(predictions.where(slice(sum(sizes[:to_keep]))))
            to_keep -= len(sizes)
            batches.append(
                scores_by_split(predictions, sizes, len(classes), ranked, decision.costs)
            )
            cells.append(Confusion.of(predictions, len(classes)))
        scores: dict[str, Any] = {}
        for name in batches[0]:
            values = np.concatenate([batch[name] for batch in batches])
            scores[name] = Score(values) if values.ndim == 1 else list(map(Score, values.T))
        for name in ("precision", "recall"):
            scores[name] = dict(zip(classes.tolist(), scores[name], strict=True))
        return cls(
            classes,
            confusion_cells=Confusion(*map(np.concatenate, zip(*cells, strict=True))),
            held_out=Predictions.joined(kept),
            ranked=ranked,
            decision=decision,
            validation=validation,
            models=models,
            **scores,
            **facts,
        )

    @property
    def model(self) -> Model | None:
        """Of the first split, if the classifier is ours."""
        return self.models.get(0)

    @property
    def splitting(self) -> Splitting:
        return self.validation.splitting

    @property
    def class_names(self) -> list[str]:
        return [class_name(label) for label in self.classes]

    @property
    def focus(self) -> int | None:
        """The place of the class that is looked for, if one is."""
        return self.ranked.focus

    @property
    def has_rare_class(self) -> bool:
        return self.ranked.focus_is_rare

    @cached_property
    def confusion(self) -> Floats:
        """[true, predicted], summed over the splits."""
        return self.confusion_among(np.arange(len(self.classes)))

    def confusion_among(self, places: Integers) -> Floats:
        return self.confusion_cells.among(places, len(self.classes))

    @cached_property
    def class_rows(self) -> Floats:
        """Each class's test rows, answered or not, summed over the splits."""
        cells = self.confusion_cells
        return np.bincount(cells.truth, cells.rows, len(self.classes)).astype(np.float64)

    @cached_property
    def pooled(self) -> dict[str, Any]:
        """The scores of all of `held_out` at once, as plain figures."""
        sizes, costs = [len(self.held_out.rows)], self.decision.costs
        scores = scores_by_split(self.held_out, sizes, len(self.classes), self.ranked, costs)
        return {name: values[0] for name, values in scores.items()}

    def probability_of(self, place: int) -> Floats:
        """A class's probability in each row of `held_out`."""
        if place not in self.ranked.places:
            label = self.class_names[place]
            raise SettingError(
                _(
                    "The probabilities of {label!r} were not kept. Name it as the positive class.",
                    label=label,
                )
            )
        return self.held_out.probabilities[:, self.ranked.column_of(place)]

    def curve(self, place: int) -> tuple[Floats, Floats]:
        """The held-out rows of a class, and the others, at or above each of its probabilities."""
        is_own, weights = self.held_out.truth == place, self.held_out.weights
        return RocPoints.of(self.probability_of(place)[None], is_own[None], weights[None])[1:]

    def mistakes(self) -> Integers:
        """The places in `held_out` of the wrong predictions, the most confident first."""
        tested = self.held_out
        wrong = np.flatnonzero((tested.predicted != tested.truth) & (tested.predicted != ABSTAIN))
        return wrong[np.argsort(tested.p_truth[wrong], kind="stable")]

    def model_that_tested(self, row: int) -> Model:
        """The model that predicted this row of the table. One that was not kept is fitted again."""
        assert self.model and self.table and self.labels
        for at, (train, test) in enumerate(self.splits):
            if row in test:
                settings = self.model.settings
                return self.models.get(at) or fit(settings, self.table[train], self.labels[train])
        return self.model

    def sheet(self, verbose: bool = False) -> Sheet:
        from ladybayes.analysis.evaluation_sheet import evaluation_sheet

        with in_language(self.lang):
            return evaluation_sheet(self, verbose)

    def to_dict(self) -> dict[str, Any]:
        """The scores as plain values, ready for JSON. An undefined score is None."""
        from ladybayes.analysis.evaluation_dict import evaluation_dict

        with in_language(self.lang):
            return evaluation_dict(self)


def _keeping(
    models: dict[int, Model], most: int, tested: Iterable[TestedSplits]
) -> Iterator[TestedSplits]:
    """Pass the splits on, and put the models of the first `most` in `models`, by their place."""
    place = 0
    for each in tested:
        if each.model and place < most:
            models[place] = each.model
        place += len(each.sizes)
        yield each


def _in_batches(tested: Iterable[TestedSplits]) -> Iterator[tuple[Predictions, list[int]]]:
    """Join small splits, which cost more in calls than in arithmetic to score."""
    parts, sizes, n_cells = [], [], 0
    for predictions, own_sizes, _model in tested:
        parts.append(predictions)
        sizes += own_sizes
        if (n_cells := n_cells + predictions.probabilities.size) >= _CELLS_SCORED_TOGETHER:
            yield Predictions.joined(parts), sizes
            parts, sizes, n_cells = [], [], 0
    if parts:
        yield Predictions.joined(parts), sizes
