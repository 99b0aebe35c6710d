"""What all six estimators share: scikit-learn's methods, over one engine."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import DataConversionWarning, NotFittedError

from ladybayes.arrays import Array, Floats, Mask
from ladybayes.data.frames import as_table, is_a
from ladybayes.data.groups import split_groups, with_groups
from ladybayes.data.labels import Labels, all_classes, as_labels, labelled
from ladybayes.data.records import are_records, as_record
from ladybayes.data.schema import Schema
from ladybayes.data.table import Table, column_called
from ladybayes.drift.watch import DriftWatch
from ladybayes.errors import DataError
from ladybayes.fitting.driver import fit_source
from ladybayes.fitting.large import add_large, is_large, large_source, score_large
from ladybayes.fitting.learner import Learner
from ladybayes.fitting.sources import MemorySource
from ladybayes.garbage import collection_paused
from ladybayes.i18n import _
from ladybayes.model.model import Model
from ladybayes.model.settings import Settings
from ladybayes.scoring.model import ScoringModel
from ladybayes.scoring.priors import require_enough_priors
from ladybayes.threads import limited_to


class Estimator(ClassifierMixin, BaseEstimator, ABC):  # type: ignore[misc]
    """All that is learned lies in one immutable object, so a failed call changes nothing."""

    _learner: Learner
    _watches_drift: ClassVar[bool] = False
    n_jobs: int | None = None

    @abstractmethod
    def settings_for(self, table: Table) -> Settings:
        """The parameters, as the engine takes them."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from these rows alone. A row with no label is left out."""
        return self._fit(X, y, sample_weight)

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Add rows to what is learned. New classes may arrive at any time, or be declared."""
        X = self._data(X)
        declared = None if classes is None else as_labels(classes, len(classes)).classes
        so_far = self._resumed() if self.__sklearn_is_fitted__() else None
        with limited_to(self.n_jobs):
            if is_large(X):
                learner = add_large(so_far, self.settings_for, X, y, sample_weight)
                if declared is not None:
                    learner = replace(learner, model=learner.model.with_classes(declared))
            else:
                table, labels = self._rows(X, y, sample_weight)
                if declared is not None:
                    labels = labels.among(all_classes(declared, labels.classes))
                if so_far:
                    learner = so_far.plus(self._matched(table), labels)
                else:
                    source = MemorySource(table, labels, _name_of(y))
                    learner = Learner.start(self.settings_for(table), source, self._watches_drift)
                    learner.model.require_additive()
        require_enough_priors(learner.model.settings.priors, learner.model.classes)
        self._learner = learner
        return self

    def predict(self, X: Any) -> Array:
        """Each row's class."""
        scoring = self.model_.scoring
        if (row := scoring.one_row.of_table(X)) is not None:
            return scoring.decision.labels(scoring.decision.choose(row), scoring.classes)
        return self._scored(ScoringModel.predictions, X)

    def predict_proba(self, X: Any) -> Floats:
        """Each row's probabilities, in the order of `classes_`."""
        if (row := self.model_.scoring.one_row.of_table(X)) is not None:
            return row
        return self._scored(ScoringModel.probabilities, X)

    def predict_log_proba(self, X: Any) -> Floats:
        """The logarithms of `predict_proba`, exact also where it rounds to 0."""
        return self._scored(partial(ScoringModel.probabilities, log=True), X)

    def predict_joint_log_proba(self, X: Any) -> Floats:
        """Each class's score before the scores are normalised."""
        return self._scored(ScoringModel.joint_log_likelihoods, X)

    def predict_proba_one(self, row: Mapping[Any, Any]) -> dict[Any, float]:
        """One row's probabilities by class. An absent key is unknown, and says nothing."""
        return self.model_.scoring.probabilities_by_class(as_record(row))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of labelled rows that are predicted right. An abstention is not right."""
        X = self._data(X)
        if (is_large(X) and isinstance(y, str)) or is_a(X, "dask.dataframe", "DataFrame"):
            source = large_source(X, y, sample_weight, model=self.model_)
            with limited_to(self.n_jobs):
                right, rows = np.sum(list(source.map(partial(_hits, self.model_.scoring))), axis=0)
            return float(right / rows)
        predicted = self.predict(X)
        by_name = isinstance(y, str) or isinstance(sample_weight, str)
        labels = (
            self._rows(X, y, sample_weight)[1]
            if by_name
            else as_labels(y, len(predicted), sample_weight)
        )
        return float(np.average(_are_right(predicted, labels), weights=labels.weights))

    @property
    def model_(self) -> Model:
        """The engine's own model."""
        try:
            return self._learner.model
        except AttributeError:
            name = type(self).__name__
            raise NotFittedError(f"This {name} is not fitted yet. Call fit first.") from None

    @property
    def classes_(self) -> Array:
        return self.model_.classes

    @property
    def class_count_(self) -> Floats:
        return self.model_.class_counts.copy()

    @property
    def n_unlabelled_(self) -> int:
        """How many rows were left out for having no label."""
        return self.model_.training.unlabelled

    @property
    def n_features_in_(self) -> int:
        return len(self.model_.inputs.names)

    @property
    def feature_names_in_(self) -> Array:
        if not self.model_.inputs.named:
            raise AttributeError("The model was fitted on columns without names.")
        return np.array(self.model_.inputs.names, object)

    @property
    def schema_(self) -> Schema:
        """The columns that the model uses, and their kinds."""
        return self.model_.inputs.schema

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_learner")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.string = True
        return tags

    def _resumed(self) -> Learner:
        """What `partial_fit` adds to."""
        return self._learner

    def _fit(self, X: Any, y: Any, sample_weight: Any, groups: Any = None) -> Self:
        """`groups` is a column's name, False, None, or a value for each row."""
        X = self._data(X)
        named, by_row = split_groups(groups)
        with limited_to(self.n_jobs):
            if is_large(X):
                source = large_source(X, y, sample_weight, by_row)
            else:
                table, labels = self._rows(X, y, sample_weight)
                labels = self._checked(labels if by_row is None else with_groups(labels, by_row))
                source = MemorySource(table, labels, _name_of(y))
            settings = self.settings_for(header := source.header())
            if named is not None:
                settings = replace(
                    settings, groups=named is not False and column_called(named, header.names)
                )
            if isinstance(source, MemorySource):
                with collection_paused():
                    learner = Learner.start(settings, source, self._watches_drift)
                    learner.model.checked()
            else:
                learner = Learner(fit_source(settings, source, self._watches_drift).checked())
        self._learner = learner
        return self

    def _data(self, X: Any) -> Any:
        """X as the engine takes it."""
        return X

    def _checked(self, labels: Labels) -> Labels:
        """A whole target as this estimator takes it, or else an error."""
        return labels

    def _rows(self, X: Any, y: Any, sample_weight: Any) -> tuple[Table, Labels]:
        if isinstance(y, np.ndarray) and y.shape[1:] == (1,):
            message = "A column-vector y was passed when a 1d array was expected."
            warnings.warn(message, DataConversionWarning, stacklevel=3)
        return labelled(X, y, sample_weight)

    def _scored(self, score: Callable[[ScoringModel, Any], Array], X: Any) -> Array:
        X = self._data(X)
        model = self.model_.checked()
        with limited_to(self.n_jobs):
            if is_large(X):
                watch = DriftWatch(model) if self._watches_drift else None
                scores = score_large(model, score, X, watch.look_at if watch else None)
            else:
                table = model.read(self._to_score(X))
                watch = DriftWatch(model, table) if self._watches_drift else None
                scores = score(model.scoring, table)
        if watch:
            watch.warn(stacklevel=3)
        return scores

    def _to_score(self, X: Any) -> Any:
        return X if are_records(X) else self._matched(as_table(X))

    def _matched(self, table: Table) -> Table:
        expected = self.n_features_in_
        if not table.named and len(table.names) != expected:  # in scikit-learn's own words
            raise DataError(
                _(
                    "X has {n} features, but {model} is expecting {expected} features as input. "
                    "Columns without names are matched by position.",
                    n=len(table.names),
                    model=type(self).__name__,
                    expected=expected,
                )
            )
        return table


def _name_of(y: Any) -> str | None:
    name = y if isinstance(y, str) else getattr(y, "name", None)
    return name if name and isinstance(name, str) else None


def _are_right(predicted: Array, labels: Labels) -> Mask:
    return np.asarray(labels.classes.astype(object)[labels.codes] == predicted.astype(object))


def _hits(model: ScoringModel, table: Table, labels: Labels) -> tuple[float, float]:
    """The weight of a batch's rows that are predicted right, and of all that have a label."""
    if not labels.counts.any():
        return 0.0, 0.0
    return float(
        _are_right(model.predictions(table), labels) @ labels.row_weights
    ), labels.counts.sum()
