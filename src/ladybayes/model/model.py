"""A fitted model: a plan and its tallies, and all that follows from them."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from ladybayes.arrays import Array, Floats
from ladybayes.data.labels import all_classes
from ladybayes.data.names import class_name
from ladybayes.data.schema import Schema
from ladybayes.data.table import Table
from ladybayes.errors import DataError, SettingError
from ladybayes.i18n import _
from ladybayes.model.description import (
    DescribedTerm,
    Description,
    Fitted,
    describe,
    described_terms,
)
from ladybayes.model.findings import Notes
from ladybayes.model.giveaways import with_giveaways
from ladybayes.model.merging import under_plan
from ladybayes.model.plan import Plan
from ladybayes.model.reference import Reference
from ladybayes.model.settings import Settings
from ladybayes.model.spellings import named_by_values
from ladybayes.model.tallies import Tallies
from ladybayes.scoring.axes import Levels
from ladybayes.scoring.forms import Form
from ladybayes.scoring.inputs import Inputs
from ladybayes.scoring.model import ScoringModel
from ladybayes.scoring.priors import class_priors
from ladybayes.scoring.terms import TermSet
from ladybayes.tallies.counts import Counts
from ladybayes.tallies.vocabulary import Vocabulary


class Training(NamedTuple):
    """The rows that a model has learned."""

    classes: Array
    class_counts: Floats
    unlabelled: int  # rows left out for having no label


class Model:
    """A model never changes: learning makes a new one.

    Only learning reads `plan` and `tallies`. All else reads what is derived from them here, which
    a model from a file has ready.
    """

    def __init__(
        self, settings: Settings, plan: Plan, tallies: Tallies, reference: Reference | None = None
    ) -> None:
        self.settings, self.plan, self.tallies = settings, plan, tallies
        self.reference = reference  # it describes the rows of one fit, so learning more drops it
        self.inputs: Inputs = plan.inputs
        self.training = Training(tallies.classes, tallies.counts, tallies.unlabelled)

    def __reduce__(self) -> str | tuple[Any, ...]:
        return Model, (self.settings, self.plan, self.tallies, self.reference)

    @property
    def classes(self) -> Array:
        return self.training.classes

    @property
    def class_counts(self) -> Floats:
        return self.training.class_counts

    @property
    def class_names(self) -> list[str]:
        return [class_name(label) for label in self.classes]

    @property
    def schema_(self) -> Schema:
        """The columns that the model needs, as `read_table(like=model)` asks for them."""
        return self.inputs.schema

    @property
    def spellings(self) -> Mapping[str, Mapping[str, str]]:
        """How a file is to be read for this model, where the file itself cannot tell."""
        own = self.inputs.spellings
        binary = {name: {**own.get(name, {}), "binary": "yes"} for name in self.inputs.binary}
        return {**own, **binary, **named_by_values(self.term_set.forms)}

    @cached_property
    def notes(self) -> Notes:
        plan = self.plan
        return plan.notes if plan.notes.learned_weights else with_giveaways(plan, self.tallies)

    @cached_property
    def term_set(self) -> TermSet:
        return self.plan.term_set(self._forms, self.class_names)

    @cached_property
    def scoring(self) -> ScoringModel:
        """Raises an error while there are no rows, or the settings name a class yet to come."""
        if not self.class_counts.any():
            raise DataError(
                _("The model has no rows to go by: none had a label and a weight above zero.")
            )
        priors = class_priors(self.settings.priors, self.classes, self.class_counts)
        decision = self.settings.decision(self.classes)
        return ScoringModel(self.inputs, self.classes, self.term_set, priors, decision)

    @cached_property
    def terms(self) -> list[DescribedTerm]:
        """In the order of `scoring.terms`."""
        return described_terms(self.term_set.listed(self.inputs.names), self.descriptions)

    @cached_property
    def descriptions(self) -> list[Description]:
        """In the order of `term_set.forms`."""
        parts, counts = self.plan.parts, self.class_counts
        fitted = [
            Fitted(form, part.family.modelled(own[0]), part.family.parameters(own, counts))
            for part, form, own in zip(parts, self._forms, self.tallies.parts, strict=True)
        ]
        return describe(self.term_set, parts, fitted, counts)

    def read(self, data: Any) -> Table:
        """Any table, with its columns matched to the model's."""
        return self.inputs.read(data)

    def checked(self) -> Self:
        """Raise now whatever would be wrong at the first prediction."""
        _unused = self.scoring
        return self

    def deciding_by(self, settings: Settings) -> Self:
        """The same terms, with the priors and the decision of other settings."""
        model = object.__new__(type(self))
        vars(model).update(vars(self), settings=settings)
        vars(model).pop("scoring", None)
        return model

    def with_spellings(self, spellings: Mapping[str, Mapping[str, str]]) -> "Model":
        plan = replace(self.plan, inputs=replace(self.inputs, spellings=spellings))
        return Model(self.settings, plan, self.tallies, self.reference)

    def with_classes(self, declared: Array) -> "Model":
        tallies = self.tallies.among(all_classes(self.classes, declared))
        return Model(self.settings, self.plan, tallies, self.reference)

    def plus(self, tallies: Tallies) -> "Model":
        """This model with more rows, tallied under its plan."""
        self.require_additive()
        return Model(self.settings, self.plan, self.tallies + tallies)

    def minus(self, tallies: Tallies) -> "Model":
        """This model without some rows. A class that has none left goes too."""
        self.require_additive()
        left = self.tallies - tallies
        kept = (left.counts > 0) | (self.tallies.counts == 0)
        if not kept.all() and not self.settings.name_classes:
            left = left.only(np.flatnonzero(kept))
        return Model(self.settings, *_without_unused_names(self.plan, left))

    def merged(self, other: "Model") -> "Model":
        return self.plus(under_plan(self.plan, other.plan, other.tallies))

    def emptied(self) -> "Model":
        self.require_additive()
        return Model(self.settings, self.plan, self.tallies - self.tallies)

    def require_additive(self) -> None:
        if not self.plan.adds_up:
            raise SettingError(
                _(
                    "Moments from bins need each class's whole range, so this model cannot add, "
                    "merge or forget rows. Leave out `bins`, or fit all the rows at once."
                )
            )

    @cached_property
    def _forms(self) -> list[Form]:
        return self.tallies.forms(self.plan)


def _without_unused_names(plan: Plan, tallies: Tallies) -> tuple[Plan, Tallies]:
    """Some categories and words are in the plan too, and forgotten ones must not stay there."""
    parts, kept = list(plan.parts), list(tallies.parts)
    for at, (part, (first, *rest)) in enumerate(zip(plan.parts, tallies.parts, strict=True)):
        if isinstance(first, Counts):
            trimmed = first.trimmed(even_closed=True)
            family, correction = part.family.narrowed(trimmed.axes), part.correction
            correction = correction and correction.narrowed(trimmed.axes)
            parts[at] = replace(part, family=family, correction=correction)
            kept[at] = trimmed, *rest
        elif isinstance(first, Vocabulary) and part.correction:
            tokens = Levels(part.columns[0], first.features)
            parts[at] = replace(part, correction=part.correction.narrowed([tokens]))
    return replace(plan, parts=tuple(parts)), replace(tallies, parts=tuple(kept))
