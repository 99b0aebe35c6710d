"""What a report is about: a table, its model, and that model's evaluation."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ladybayes.analysis.evaluate import evaluate
from ladybayes.analysis.evaluation import Evaluation
from ladybayes.data.table import Table
from ladybayes.display.terms import strongest_terms
from ladybayes.display.wording import short_names
from ladybayes.errors import DataError, SettingError, listing
from ladybayes.fitting.driver import fit, seed_of
from ladybayes.i18n import _
from ladybayes.model.description import DescribedTerm
from ladybayes.model.model import Model
from ladybayes.model.settings import Settings
from ladybayes.pages.dataset import Dataset
from ladybayes.pages.disclosure import Disclosure
from ladybayes.plots.profiles import Profile, as_rules, profile_of

_FOLDS = 5
_ROWS_FOR_ONE_SPLIT = 200_000  # a quarter of so many rows is test enough


@dataclass(frozen=True)
class Study:
    data: Dataset
    model: Model
    evaluation: Evaluation

    @classmethod
    def of(cls, data: Dataset, given: Any, time: Any = None, test: Any = None) -> "Study":
        """A fitted model is taken as it is. Its settings are fitted afresh to evaluate it."""
        if len(data.labels.classes) < 2:
            raise DataError(
                _(
                    "Every row of {target!r} is {label}, so there is nothing to predict.",
                    target=data.target,
                    label=listing(data.class_names),
                )
            )
        model = _model_for(data, given)
        X = _columns_for(model, data.X, time)
        options: dict[str, Any] = {"test": test, "time": time}
        if test is None and time is None:
            n_rows = int(data.labels.counts.sum())
            folds = min(_FOLDS, n_rows) if n_rows < _ROWS_FOR_ONE_SPLIT else None
            options = {"folds": folds, "stratify": True, "seed": seed_of(model.settings) or 0}
        return cls(data, model, evaluate(model.settings, X, data.labels, **options))

    @cached_property
    def table(self) -> Table:
        """The columns as the model reads them."""
        return self.model.read(self.data.X)

    @property
    def tested(self) -> Table:
        """The table of the evaluation's rows, which is another one if the user gave it."""
        assert self.evaluation.table is not None
        table: Table = self.evaluation.table
        return table

    @cached_property
    def class_names(self) -> list[str]:
        return short_names(self.evaluation.class_names)

    @cached_property
    def drivers(self) -> list[DescribedTerm]:
        return strongest_terms(self.model)

    @cached_property
    def active_columns(self) -> list[str]:
        return list(dict.fromkeys(name for term in self.drivers for name in term.columns))

    @cached_property
    def disclosure(self) -> Disclosure:
        return Disclosure.of(self.model, self.table, self.data.labels)

    def profile(self, term: DescribedTerm) -> Profile:
        return profile_of(self.model, as_rules(term), self.table, self.disclosure.nameable)


def _columns_for(model: Model, X: Table, time: Any) -> Table:
    """The columns that the model was given, so that fitting it afresh learns from no others."""
    named = X if X.places.keys() >= model.inputs.schema.keys() else model.read(X)
    wanted = {*model.inputs.names, model.settings.groups, time if isinstance(time, str) else None}
    if wanted >= set(named.names):
        return named
    chosen = named.select(tuple(name for name in named.names if name in wanted))
    chosen.source_rows = X.source_rows
    return chosen


def _model_for(data: Dataset, given: Any) -> Model:
    if hasattr(given, "settings_for"):
        given = given.model_ if given.__sklearn_is_fitted__() else given.settings_for(data.X)
    if given is None or isinstance(given, Settings):
        return fit(data.grouped(given or Settings()), data.X, data.labels).checked()
    if not isinstance(given, Model):
        name = type(given).__name__
        raise SettingError(_("report takes a ladybayes estimator, not a {type}.", type=name))
    if given.class_names != data.class_names:
        raise DataError(
            _(
                "The model's classes are {own}, but the table's are {found}.",
                own=listing(given.class_names),
                found=listing(data.class_names),
            )
        )
    return given.deciding_by(data.grouped(given.settings))
