"""Fitting and testing a classifier: one of ours, or any that follows scikit-learn's rules."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from ladybayes.analysis.batched_splits import score_batch, splits_in_batch
from ladybayes.analysis.labelled_rows import LabelledRows
from ladybayes.analysis.predictions import Predictions
from ladybayes.analysis.ranking import RankedClasses
from ladybayes.analysis.splits import Split
from ladybayes.arrays import Floats, Integers
from ladybayes.data.labels import as_labels, places_among
from ladybayes.data.table import Names
from ladybayes.errors import DataError, SettingError
from ladybayes.fitting.driver import fit
from ladybayes.i18n import _
from ladybayes.model.model import Model
from ladybayes.model.settings import Settings
from ladybayes.planning.groups import GroupSetting
from ladybayes.scoring.decision import ABSTAIN, Decision
from ladybayes.threads import spans

_MOST_PROBABILITIES = 1 << 22  # at a time


class TestedSplits(NamedTuple):
    predictions: Predictions  # of the splits' test rows, end to end
    sizes: list[int]  # how many each split has
    model: Model | None = None  # of a single split, if the classifier is ours


@dataclass(frozen=True)
class Classifier(ABC):
    rows: LabelledRows  # that it learns from
    ranked: RankedClasses
    decision: Decision

    @abstractmethod
    def test(self, train: Integers, other: LabelledRows, test: Integers) -> TestedSplits:
        """Fit afresh on the rows `train`, and predict the rows `test` of `other`."""

    def test_splits(self, splits: Iterator[Split]) -> Iterator[TestedSplits]:
        for train, test in splits:
            yield self.test(train, self.rows, test)


@dataclass(frozen=True)
class OwnClassifier(Classifier):
    settings: Settings

    def test(self, train: Integers, other: LabelledRows, test: Integers) -> TestedSplits:
        model = fit(self.settings, self.rows.table[train], self.rows.labels[train])
        commonest, table = int(model.class_counts.argmax()), model.read(other.table)
        blocks = [test[own] for own in spans(len(test), _MOST_PROBABILITIES // len(model.classes))]
        predictions = Predictions.joined(
            self._decided(other, rows, model.scoring.probabilities(table[rows]), commonest)
            for rows in blocks
        )
        return TestedSplits(predictions, [len(test)], model)

    def test_splits(self, splits: Iterator[Split]) -> Iterator[TestedSplits]:
        """The first split's model shows whether the others can be taken in batches."""
        yield (first := next(super().test_splits(splits)))
        assert first.model is not None
        at_once = splits_in_batch(first.model, self.rows.table)
        while at_once and (batch := list(islice(splits, at_once))):
            try:
                yield self._test_together(batch, first.model)
            except DataError:  # one at a time, the error names the right column
                yield from super().test_splits(iter(batch))
        yield from super().test_splits(splits)

    def _test_together(self, splits: list[Split], first: Model) -> TestedSplits:
        probabilities, counts = score_batch(first, self.rows.table, self.rows.labels, splits)
        tests, sizes = [test for _train, test in splits], [len(test) for _train, test in splits]
        rows, commonest = np.concatenate(tests), counts.argmax(axis=1).repeat(sizes)
        return TestedSplits(self._decided(self.rows, rows, probabilities, commonest), sizes)

    def _decided(
        self, other: LabelledRows, rows: Integers, probabilities: Floats, commonest: Integers | int
    ) -> Predictions:
        predicted, labels = self.decision.choose(probabilities), other.labels[rows]
        return Predictions.of(rows, labels, probabilities, predicted, commonest, self.ranked.places)


@dataclass(frozen=True)
class OtherClassifier(Classifier):
    """It gets the user's own frame, and its own `predict` decides."""

    estimator: Any
    columns: Names  # all but those of the labels, the weights and the groups

    def test(self, train: Integers, other: LabelledRows, test: Integers) -> TestedSplits:
        from sklearn.base import clone

        labels = self.rows.labels[train]
        weights = {_weight_keyword(self.estimator): labels.weights} if self.rows.is_weighted else {}
        estimator = clone(self.estimator)
        X = self.rows.own_frame(train, self.columns)
        estimator.fit(X, labels.classes[labels.codes], **weights)

        X = other.own_frame(test, self.columns)
        predicted, scores = self._places(estimator.predict(X)), self._scores(estimator, X)
        if scores is None:
            scores = (predicted[:, None] == np.arange(len(labels.classes))).astype(np.float64)
        commonest = int(labels.counts.argmax())
        found = Predictions.of(
            test, other.labels[test], scores, predicted, commonest, self.ranked.places
        )
        found = found if hasattr(estimator, "predict_proba") else found.without_probabilities()
        return TestedSplits(found, [len(test)])

    def _places(self, predicted: Any) -> Integers:
        answers = as_labels(predicted, len(predicted))
        places = np.append(places_among(answers.classes, self.rows.labels.classes), ABSTAIN)
        return np.where(answers.row_weights > 0, places[answers.codes], ABSTAIN)

    def _scores(self, estimator: Any, X: Any) -> Floats | None:
        """Probabilities or else margins, with a column also for a class that training lacked."""
        if hasattr(estimator, "predict_proba"):
            own, least = np.asarray(estimator.predict_proba(X)), 0.0
        elif hasattr(estimator, "decision_function"):
            own = np.asarray(estimator.decision_function(X))
            own, least = np.column_stack([-own, own]) if own.ndim == 1 else own, own.min()
        else:
            return None
        classes = self.rows.labels.classes
        scores = np.full((len(own), len(classes)), least, np.float64)
        scores[:, places_among(estimator.classes_, classes)] = own
        return scores


def classifier_for(
    model: Any, rows: LabelledRows, groups: GroupSetting, pick_threshold: bool
) -> Classifier:
    classes, counts = rows.labels.classes, rows.labels.counts
    settings = model.settings_for(rows.table) if hasattr(model, "settings_for") else model
    if pick_threshold and not (isinstance(settings, Settings) and settings.costs is not None):
        raise SettingError(_("Picking a threshold needs the costs of the mistakes."))
    if isinstance(settings, Settings):
        settings = replace(settings, groups=groups)
        deciding = replace(settings, threshold=0.5) if pick_threshold else settings
        decision = deciding.decision(classes)
        return OwnClassifier(rows, ranked_classes(counts, settings, decision), decision, settings)

    from sklearn.base import is_classifier

    if (
        isinstance(model, type)
        or not hasattr(model, "__sklearn_tags__")
        or not is_classifier(model)
    ):
        raise SettingError(
            _("evaluate takes a classifier, not a {type}.", type=type(model).__name__)
        )
    columns = tuple(name for name in rows.table.names if name != groups)
    return OtherClassifier(
        rows, RankedClasses.of(counts), Decision(len(classes) - 1), model, columns
    )


def ranked_classes(counts: Floats, settings: Settings, decision: Decision) -> RankedClasses:
    """The positive class is looked for if the user named it, or a threshold acts on it."""
    is_chosen = settings.positive is not None or decision.threshold is not None
    return RankedClasses.of(counts, decision.positive if is_chosen else None)


def _weight_keyword(estimator: Any) -> str:
    """A pipeline's weights are for its last step, unless scikit-learn routes them itself."""
    from sklearn import get_config

    if hasattr(estimator, "steps") and not get_config()["enable_metadata_routing"]:
        name, last = estimator.steps[-1]
        return f"{name}__{_weight_keyword(last)}"
    return "sample_weight"
