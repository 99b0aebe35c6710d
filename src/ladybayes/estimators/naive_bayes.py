"""`NaiveBayes`, the estimator for real tables."""

import os
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

from sklearn.base import clone

from ladybayes.analysis.summary import parameters_of, summarise
from ladybayes.data.class_spellings import without_slips
from ladybayes.data.labels import Labels, refuse_continuous
from ladybayes.data.table import Table, column_called
from ladybayes.errors import SettingError
from ladybayes.estimators.base import Estimator
from ladybayes.fitting.learner import Learner
from ladybayes.model.model import Model
from ladybayes.model.settings import PARAMETERS, Settings
from ladybayes.model.tallies import Tallies
from ladybayes.threads import limited_to

if TYPE_CHECKING:
    import polars as pl

    from ladybayes.analysis.explain import Explanation

_NEED_NO_REFIT = ("priors", "positive", "threshold", "costs", "min_confidence")


class NaiveBayes(Estimator):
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
        return self._fit(X, y, sample_weight, groups)

    def forget(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Take rows that were learned out of the tallies. Bin edges and weights stay."""
        model = self.model_
        with limited_to(self.n_jobs):
            tallies = Tallies.of(model.plan, *self._rows(X, y, sample_weight))
        self._learner = Learner(model.minus(tallies))
        return self

    def merge(self, other: "NaiveBayes") -> Self:
        """A new model with the rows of both. Their plans must be the same."""
        if not isinstance(other, Estimator):
            raise SettingError(f"Cannot merge a model with a {type(other).__name__}.")
        return self._around(self.model_.merged(other.model_))

    def empty_copy(self) -> Self:
        """The same plan with no rows: fill it with `partial_fit`, then `merge` it."""
        return self._around(self.model_.emptied())

    def summary(self) -> "pl.DataFrame":
        """Each column's kind, family, weight and importance, and notes on how it was treated."""
        return summarise(self.model_)

    def parameters(self, column: str | int) -> dict[str, dict[Any, float]]:
        """A column's fitted parameters, such as its mean, each by class."""
        model = self.model_
        terms = {each.name: each for each in model.terms}
        name = str(column) if column in terms else column_called(column, model.inputs.names)
        found = parameters_of(terms[name]) if name in terms else {}
        labels = model.classes.tolist()
        return {name: dict(zip(labels, each.tolist(), strict=True)) for name, each in found.items()}

    def explain(self, X: Any) -> "Explanation":
        """Each term's exact contribution to each row's scores."""
        from ladybayes.analysis.explain import explain

        with limited_to(self.n_jobs):
            return explain(self.model_, self._to_score(X))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to one file, for `ladybayes.load` or the command line."""
        from ladybayes.storage.file import save

        save(self.model_, path)

    def to_sql(self, dialect: str = "duckdb", table: str = "data", **options: Any) -> str:
        """One SELECT that gives the prediction and the probabilities for each row of `table`."""
        from ladybayes.export.sql import to_sql

        return to_sql(self.model_.scoring, dialect, table, **options)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        if not self.__sklearn_is_fitted__():
            return dict(super()._repr_mimebundle_(**options))
        from ladybayes.analysis.summary import model_sheet

        return {"text/plain": repr(self), "text/html": model_sheet(self.model_).html()}

    def _checked(self, labels: Labels) -> Labels:
        refuse_continuous(labels.classes, labels.counts)
        return without_slips(labels)

    def _around(self, model: Model) -> Self:
        estimator: Self = clone(self)
        estimator._learner = Learner(model)
        return estimator


def load(path: str | os.PathLike[str]) -> NaiveBayes:
    """Open a model that `NaiveBayes.save` or `ladybayes fit` wrote. No code in the file is run."""
    from ladybayes.storage import file

    return NaiveBayes.of(file.load(path))
