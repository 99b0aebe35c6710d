"""What a report is about: a table, its model, and that model's evaluation."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ladybayes.analysis.evaluate import evaluate
from ladybayes.analysis.evaluation import Evaluation
from ladybayes.data.table import Table
from ladybayes.errors import DataError, SettingError, listing
from ladybayes.fitting.driver import fit, seed_of
from ladybayes.model.description import DescribedTerm
from ladybayes.model.model import Model
from ladybayes.model.settings import Settings
from ladybayes.pages.dataset import Dataset
from ladybayes.pages.report.identifiers import likely_identifiers
from ladybayes.plots.profiles import strongest_terms

_FOLDS = 5
_ROWS_FOR_ONE_SPLIT = 200_000  # a quarter of so many rows is test enough


@dataclass(frozen=True)
class Study:
    data: Dataset
    model: Model
    evaluation: Evaluation
    shows_rows: bool

    @classmethod
    def of(cls, data: Dataset, given: Any, shows_rows: bool) -> "Study":
        """A fitted model is taken as it is. Its settings are fitted afresh to evaluate it."""
        if len(data.labels.classes) < 2:
            raise DataError(
                f"Every row of {data.target!r} is {listing(data.class_names)}, so there is nothing "
                "to predict."
            )
        model, X = _model_for(data, given), data.X
        if X.names != model.inputs.names:
            X = model.read(X)
            X = X.select(tuple(name for name in model.inputs.names if name in X.places))
        n_rows = int(data.labels.counts.sum())
        folds = min(_FOLDS, n_rows) if n_rows < _ROWS_FOR_ONE_SPLIT else None
        seed = seed_of(model.settings)
        result = evaluate(
            model.settings, X, data.labels, folds=folds, stratify=True, seed=seed or 0
        )
        return cls(data, model, result, shows_rows)

    @cached_property
    def table(self) -> Table:
        """The columns as the model reads them."""
        return self.model.read(self.data.X)

    @cached_property
    def drivers(self) -> list[DescribedTerm]:
        """The terms that move the predictions, the most important first."""
        return [term for term in strongest_terms(self.model) if term.weight or term.importance]

    @cached_property
    def withheld(self) -> set[str]:
        """Columns that the model uses, but whose cells the page must not show."""
        return likely_identifiers(self.data, self.table, self.evaluation)

    @property
    def fewest(self) -> int:
        """A category must occur in so many rows to be named. One row's own may identify it."""
        return 1 if self.shows_rows and not self.withheld else 2


def _model_for(data: Dataset, given: Any) -> Model:
    if hasattr(given, "settings_for"):
        given = given.model_ if given.__sklearn_is_fitted__() else given.settings_for(data.X)
    if given is None or isinstance(given, Settings):
        return fit(given or Settings(), data.X, data.labels).checked()
    if not isinstance(given, Model):
        raise SettingError(f"report takes a ladybayes estimator, not a {type(given).__name__}.")
    if given.class_names != data.class_names:
        raise DataError(
            f"The model's classes are {listing(given.class_names)}, but the table's are "
            f"{listing(data.class_names)}."
        )
    return given
