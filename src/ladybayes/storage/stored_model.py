"""A model that was read from a file."""

from functools import cached_property
from typing import Any

import numpy as np

from ladybayes.arrays import Floats
from ladybayes.errors import ModelFileError
from ladybayes.i18n import _
from ladybayes.model.model import Model, Training
from ladybayes.model.plan import Plan
from ladybayes.model.settings import Settings
from ladybayes.model.tallies import Tallies
from ladybayes.scoring.model import ScoringModel
from ladybayes.storage import schema
from ladybayes.storage.pool import require
from ladybayes.storage.reading import Reader
from ladybayes.storage.values import restored_value


class StoredModel(Model):
    """It scores and shows what the file holds. Its state is read only when it is to learn more."""

    def __init__(self, document: schema.Document, numbers: Floats) -> None:
        scoring, metadata = document.scoring, document.metadata
        classes = restored_value(scoring.classes)
        require(classes.ndim == 1 and len(set(classes)) == len(classes), "a class is listed twice")
        reader = Reader(numbers, document.names, len(classes))
        self._state, self._reader = document.state, reader

        self.settings = Settings(**{k: restored_value(v) for k, v in metadata.settings.items()})
        self.notes, self.reference = metadata.notes, metadata.reference
        class_counts = reader.counts(metadata.class_counts, len(classes))
        self.training = Training(classes, class_counts, metadata.unlabelled)
        self.inputs, self.term_set = reader.inputs(scoring.inputs), reader.term_set(scoring)
        used = {column for each in self.term_set.ids for column in each.columns}
        require(used <= self.inputs.schema.keys(), "a term reads a column that has no kind")
        described = zip(metadata.terms, self.term_set.forms, strict=True)
        self.descriptions = [reader.description(*pair) for pair in described]
        if scoring.decision is not None:
            rule = reader.decision(scoring.decision)
            self.scoring = ScoringModel(self.inputs, classes, self.term_set, *rule)

    def __reduce__(self) -> str | tuple[Any, ...]:
        state = {name: own for name, own in vars(self).items() if name != "_learned"}
        return object.__new__, (StoredModel,), state

    @property
    def plan(self) -> Plan:  # type: ignore[override]
        return self._learned[0]

    @property
    def tallies(self) -> Tallies:  # type: ignore[override]
        return self._learned[1]

    @cached_property
    def _learned(self) -> tuple[Plan, Tallies]:
        """The state is sound if the families can derive these terms from it, so that is tried."""
        state, (classes, class_counts, unlabelled) = self._state, self.training
        try:
            parts, seen = self._reader.parts(state), (state.rows_seen, state.minority_seen)
            plan = Plan(self.inputs, parts, state.intercept, self.notes, *seen)
            tallies = Tallies(classes, class_counts, self._reader.tallies(state), unlabelled)
            require(tallies.are_of(plan), "its tallies are not those that its plan makes")
            derived = Model(self.settings, plan, tallies)
            with np.errstate(all="ignore"):
                _unused = derived.descriptions
            require(derived.term_set.ids == self.term_set.ids, "its plan makes other terms")
        except Exception as error:  # a forged file can be wrong in any way at all
            message = _(
                "This model can score, but cannot learn more or be saved: {cause}.", cause=error
            )
            raise ModelFileError(message) from error
        return plan, tallies
