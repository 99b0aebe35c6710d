"""`NaiveBayes`, the estimator for real tables."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn.base import TransformerMixin, clone

from ladybayes.analysis import features
from ladybayes.analysis.parameters import parameters_of
from ladybayes.analysis.summary import summarise
from ladybayes.arrays import Array, Floats
from ladybayes.data.class_spellings import without_misspellings
from ladybayes.data.frames import is_a
from ladybayes.data.labels import Labels, refuse_continuous
from ladybayes.data.schema import Kind
from ladybayes.data.table import Table, column_called
from ladybayes.data.texts import TEXT_COLUMN, are_texts, text_table
from ladybayes.drift.watch import DriftWatch
from ladybayes.errors import DataError, SettingError
from ladybayes.estimators.base import Estimator
from ladybayes.fitting.large import is_large
from ladybayes.fitting.learner import Learner
from ladybayes.i18n import _, in_language
from ladybayes.model.model import Model
from ladybayes.model.settings import PARAMETERS, Settings
from ladybayes.model.tallies import Tallies
from ladybayes.threads import limited_to

if TYPE_CHECKING:
    import polars as pl

    from ladybayes.analysis.explain import Explanation

_NEED_NO_REFIT = ("priors", "positive", "threshold", "costs", "min_confidence")


class NaiveBayes(TransformerMixin, Estimator):  # type: ignore[misc]
    """Naive Bayes with a family of distribution for each column.

    Parameters
    ----------
    families : str, Family or dict, default "auto"
        One family for all columns, or {column: family}. Columns that are not listed take the
        family under the key "*", or else stay automatic.
    weights : "auto", None or dict, default "auto"
        "auto" learns a weight for each term and an offset for each class. None is the textbook
        model. In {column: weight}, a column that is not listed has weight 1.
    pairs : "auto", int or list of (column, column), default 0
        Terms for columns that interact: those that help, at most so many, or these.
    interactions : "auto", optional
        Add the pairs, terms of three columns and joint Gaussians that clearly help.
    monotone : dict, optional
        {column: 1 or -1}: with two classes, the later one's odds only rise, or fall, with it.
    alpha : float, optional
        Additive smoothing. By default it is 1 for a named family, and chosen for an automatic one.
    priors : list, dict or "uniform", optional
        The classes' shares where the model will be used. By default, their shares in training.
    positive : label, optional
        The class that `threshold` is for. By default, the later of two.
    threshold : float, optional
        The positive class is predicted from this probability up.
    costs : matrix or dict, optional
        Predict the class with the least expected cost, by costs[true class, predicted class].
    min_confidence : float, optional
        Predict None where the chosen class's probability is lower.
    random_state : int, default 0
        Seeds the sample on which a large table is planned.
    n_jobs : int, optional
        How many threads to use. By default, one for each core that the process may use.

    Examples
    --------
    >>> X = [["sunny", 31.0], ["sunny", 28.0], ["rain", 14.0], ["rain", None]]
    >>> model = NaiveBayes({0: "categorical", 1: "gaussian"}, weights=None)
    >>> model.fit(X, ["out", "out", "in", "in"]).predict([["rain", None]]).tolist()
    ['in']
    """

    _watches_drift = True

    def __init__(
        self,
        families: Any = "auto",
        *,
        weights: Any = "auto",
        pairs: Any = 0,
        interactions: Any = None,
        monotone: Any = None,
        alpha: float | None = None,
        priors: Any = None,
        positive: Any = None,
        threshold: float | None = None,
        costs: Any = None,
        min_confidence: float | None = None,
        random_state: int | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.families = families
        self.weights = weights
        self.pairs = pairs
        self.interactions = interactions
        self.monotone = monotone
        self.alpha = alpha
        self.priors = priors
        self.positive = positive
        self.threshold = threshold
        self.costs = costs
        self.min_confidence = min_confidence
        self.random_state = random_state
        self.n_jobs = n_jobs

    @classmethod
    def of(cls, model: Model) -> Self:
        """The estimator around one of the engine's models."""
        estimator = cls(**{name: getattr(model.settings, name) for name in PARAMETERS})
        estimator._learner = Learner(model)
        return estimator

    def settings_for(self, table: Table) -> Settings:
        return Settings(**{name: getattr(self, name) for name in PARAMETERS})

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        if name in _NEED_NO_REFIT and self.__sklearn_is_fitted__():
            model = self.model_.deciding_by(replace(self.model_.settings, **{name: value}))
            self._learner = replace(self._learner, model=model)

    def fit(self, X: Any, y: Any, sample_weight: Any = None, *, groups: Any = None) -> Self:
        """Learn from these rows alone. A row with no label is left out.

        `groups` says which rows belong together, such as those of one customer: a column's name,
        or a value for each row. None looks for groups, and False says that there are none.
        """
        if are_texts(X) and not isinstance(y, str):  # files hold their own labels
            X = text_table(X)
        return self._fit(X, y, sample_weight, groups)

    def predict_frame(
        self,
        X: Any,
        *,
        top: int | None = None,
        reasons: int = 0,
        reasons_for: Any = None,
        lang: str | None = None,
    ) -> Any:
        """Each row's prediction and probabilities: a pandas frame for pandas, and else Polars.

        `top` gives only so many of the likeliest classes. `reasons` adds so many of the strongest
        reasons for the class `reasons_for`, by default each row's best guess.
        """
        import polars as pl

        from ladybayes.analysis.frames import as_users_frame
        from ladybayes.analysis.prediction_columns import PredictionColumns

        columns = PredictionColumns(self.model_, top, reasons, reasons_for, typed=True)
        table = self.model_.read(self._to_score(self._in_memory(X)))
        with in_language(lang), limited_to(self.n_jobs):
            watch = DriftWatch(self.model_, table)
            frame = pl.concat(columns.frames(table))
            watch.warn(stacklevel=2)
        return as_users_frame(frame, _index_of(X))

    def decide_one(
        self, row: Mapping[Any, Any], *, reasons: int = 3, reasons_for: Any = None
    ) -> dict[str, Any]:
        """One row's prediction, best_guess, probabilities and reasons, as plain values."""
        from ladybayes.analysis.reasons import decide_one

        return decide_one(self.model_, row, reasons, reasons_for)

    def decision_function(self, X: Any) -> Floats:
        """The log odds of the later of two classes. With more, each class's log probability."""
        return self._scored(features.log_odds, X)

    def transform(self, X: Any) -> Floats:
        """Each term's share of the log odds or, with more than two classes, of each one's score."""
        return self._scored(features.evidence_features, X)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The names of `transform`'s columns."""
        inputs = self.model_.inputs
        names = inputs.names if input_features is None else tuple(map(str, input_features))
        # These two are scikit-learn's own words, which its checks look for.
        if inputs.named and names != inputs.names:
            raise DataError("input_features is not equal to feature_names_in_.")
        if len(names) != len(inputs.names):
            raise DataError(f"input_features should have length equal to {len(inputs.names)}.")
        return np.array(features.feature_names(self.model_.scoring, names), object)

    @property
    def feature_importances_(self) -> Floats:
        """Each input column's share of the importance that `summary` gives the terms."""
        return features.column_importances(self.model_)

    def forget(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Take rows that were learned out of the tallies. Bin edges and weights stay."""
        model = self.model_
        with limited_to(self.n_jobs):
            tallies = Tallies.of(model.plan, *self._rows(self._data(X), y, sample_weight))
        self._learner = Learner(model.minus(tallies))
        return self

    def merge(self, other: "NaiveBayes") -> Self:
        """A new model with the rows of both. Their plans must be the same."""
        if not isinstance(other, Estimator):
            raise SettingError(_("Cannot merge a model with a {type}.", type=type(other).__name__))
        return self._around(self.model_.merged(other.model_))

    def empty_copy(self) -> Self:
        """The same plan with no rows: fill it with `partial_fit`, then `merge` it."""
        return self._around(self.model_.emptied())

    def summary(self, lang: str | None = None) -> "pl.DataFrame":
        """Each column's kind, family, weight and importance, and notes on how it was treated."""
        with in_language(lang):
            return summarise(self.model_)

    def parameters(self, column: str | int) -> dict[str, dict[Any, float]]:
        """A column's fitted parameters, such as its mean, each by class."""
        model = self.model_
        terms = {each.name: each for each in model.terms}
        name = str(column) if column in terms else column_called(column, model.inputs.names)
        found = parameters_of(terms[name], model.inputs.schema) if name in terms else {}
        labels = model.classes.tolist()
        return {name: dict(zip(labels, each.tolist(), strict=True)) for name, each in found.items()}

    def explain(self, X: Any, lang: str | None = None) -> "Explanation":
        """Each term's exact contribution to each row's scores."""
        from ladybayes.analysis.explain import explain

        with in_language(lang), limited_to(self.n_jobs):
            return explain(self.model_, self._to_score(self._in_memory(X)), _index_of(X))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to one file, for `ladybayes.load` or the command line."""
        from ladybayes.storage.file import save

        save(self.model_, path)

    def to_sql(self, dialect: str = "duckdb", table: str = "data", **options: Any) -> str:
        """One SELECT that gives the prediction and the probabilities for each row of `table`."""
        from ladybayes.export.sql import to_sql

        return to_sql(self.model_.scoring, dialect, table, **options)

    def to_javascript(self) -> str:
        """One ES module with no imports, whose `predict(row)` scores as this model does."""
        from ladybayes.export.javascript import to_javascript

        return to_javascript(self.model_.scoring)

    def to_onnx(self, path: str | os.PathLike[str]) -> None:
        """Write the model for ONNX Runtime. This needs the extra `ladybayes[onnx]`."""
        from ladybayes.export.onnx import write_onnx

        write_onnx(self.model_.scoring, path)

    def scorecard(
        self, points: float = 600, odds: float = 50, pdo: float = 20, lang: str | None = None
    ) -> "pl.DataFrame":
        """For two classes and the family "woe": the base points, then each bin with its points.

        A score of `points` means `odds` to 1 against the positive class. `pdo` more doubles them.
        """
        from ladybayes.analysis.frames import UncutFrame
        from ladybayes.export.scorecard import Scale, scorecard

        with in_language(lang):
            return UncutFrame(scorecard(self.model_, Scale(points, odds, pdo)))

    def to_scorecard(
        self,
        path: str | os.PathLike[str],
        points: float = 600,
        odds: float = 50,
        pdo: float = 20,
        lang: str | None = None,
        **sql: Any,
    ) -> None:
        """Write the scorecard as .xlsx or .csv, or as .sql with `dialect`, `table` and `keep`."""
        from ladybayes.export.scorecard import Scale, write_scorecard

        with in_language(lang):
            write_scorecard(self.model_, path, Scale(points, odds, pdo), **sql)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        if not self.__sklearn_is_fitted__():
            return dict(super()._repr_mimebundle_(**options))
        from ladybayes.analysis.summary import model_sheet

        return {"text/plain": repr(self), "text/html": model_sheet(self.model_).html()}

    def _data(self, X: Any) -> Any:
        """Strings are texts, if that is all that the model reads, unless they name files.

        A model that was fitted on bare texts never takes one for a file's name.
        """
        if not are_texts(X):
            return X
        if not self.__sklearn_is_fitted__():
            return X if is_large(X) else text_table(X)
        inputs = self.model_.inputs
        if inputs.names == (TEXT_COLUMN,) and not inputs.named:
            return text_table(X)
        reads_one_text = [*inputs.schema.values()] == [Kind.TEXT]
        return text_table(X, *inputs.schema) if reads_one_text and not is_large(X) else X

    def _in_memory(self, X: Any) -> Any:
        if is_large(X := self._data(X)):
            raise DataError(
                _(
                    "This method takes a table in memory. Read files with read_table(path, "
                    "like=model), or compute a lazy frame first."
                )
            )
        return X

    def _checked(self, labels: Labels) -> Labels:
        refuse_continuous(labels.classes, labels.counts)
        return without_misspellings(labels)

    def _around(self, model: Model) -> Self:
        estimator: Self = clone(self)
        estimator._learner = Learner(model)
        return estimator


def _index_of(X: Any) -> Any:
    return X.index if is_a(X, "pandas", "DataFrame") or is_a(X, "pandas", "Series") else None


def load(path: str | os.PathLike[str]) -> NaiveBayes:
    """Open a model that `NaiveBayes.save` or `ladybayes fit` wrote. No code in the file is run."""
    from ladybayes.storage import file

    return NaiveBayes.of(file.load(path))
