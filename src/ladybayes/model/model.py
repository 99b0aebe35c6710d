"""A fitted model: a plan and its tallies, and all that follows from them."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ladybayes.arrays import Array, Floats, Integers
from ladybayes.data.frames import as_table
from ladybayes.data.names import class_name
from ladybayes.data.schema import Kind, Schema
from ladybayes.data.table import FrameTable, Table, column_called
from ladybayes.errors import DataError, SettingError
from ladybayes.families import Family
from ladybayes.model.merging import under_plan
from ladybayes.model.plan import Plan
from ladybayes.model.settings import Settings
from ladybayes.model.spellings import named_by_values
from ladybayes.model.tallies import Tallies
from ladybayes.scoring.decision import Decision
from ladybayes.scoring.lookup_scores import LookupStack
from ladybayes.scoring.priors import class_priors, log_of
from ladybayes.scoring.scorer import Scorer
from ladybayes.scoring.terms import Curve, Term
from ladybayes.tallies.counts import Counts
from ladybayes.tallies.moments import Moments
from ladybayes.tallies.tally import Tally


class WeightedTerm(NamedTuple):
    """One term of a model: a column's, a pair's or a group's."""

    name: str
    term: Term  # a Curve here has one column
    weight: float
    family: Family
    tallies: tuple[Any, ...]  # of this term's columns alone


@dataclass(frozen=True, eq=False)
class Model:
    """A model never changes: learning makes a new one."""

    settings: Settings
    plan: Plan
    tallies: Tallies

    def __getstate__(self) -> dict[str, Any]:
        return {"settings": self.settings, "plan": self.plan, "tallies": self.tallies}

    @property
    def classes(self) -> Array:
        return self.tallies.classes

    @property
    def class_names(self) -> list[str]:
        return [class_name(label) for label in self.classes]

    @property
    def schema_(self) -> Schema:
        """The columns that the model needs, as `read_table(like=model)` asks for them."""
        return self.plan.schema

    @property
    def spellings(self) -> Mapping[str, Mapping[str, str]]:
        """How a file is to be read for this model, where the file itself cannot tell."""
        return {**self.plan.spellings, **named_by_values(self.terms)}

    @cached_property
    def priors(self) -> Floats:
        if not self.tallies.counts.any():
            raise DataError(
                "The model has no rows to go by: none had a label and a weight above zero."
            )
        return class_priors(self.settings.priors, self.classes, self.tallies.counts)

    @cached_property
    def base(self) -> Floats:
        """Each class's score before any evidence: its log prior and its learned offset."""
        base = log_of(self.priors)
        if self.plan.offsets:
            base += [self.plan.offsets.get(name, 0.0) for name in self.class_names]
        return base

    @cached_property
    def terms(self) -> list[Term]:
        """What each part of the plan makes of its tallies."""
        return self.tallies.terms(self.plan)

    @cached_property
    def decision(self) -> Decision:
        return Decision.of(self.settings, self.classes)

    @cached_property
    def scorer(self) -> Scorer:
        base, parts = self.base, zip(self.plan.parts, self.terms, strict=True)
        return Scorer(
            base, self.terms, [part.term_weights * _telling(term) for part, term in parts]
        )

    def checked(self) -> "Model":
        """Raise now whatever would be wrong at the first prediction."""
        _ = self.base, self.terms, self.decision
        return self

    def weighted_terms(self) -> Iterator[WeightedTerm]:
        """Every term on its own, for showing and exporting."""
        for part, term, tallies in zip(
            self.plan.parts, self.terms, self.tallies.parts, strict=True
        ):
            for at, (name, weight) in enumerate(zip(term.names, part.term_weights, strict=True)):
                if isinstance(term, Curve):
                    own = tuple(_column_of(tally, at) for tally in tallies)
                    yield WeightedTerm(name, term[at], float(weight), part.family, own)
                else:
                    yield WeightedTerm(name, term, float(weight), part.family, tallies)

    def read(self, data: Any) -> Table:
        """Any table, with its columns matched to the model's."""
        return self.plan.read(as_table(data))

    def probabilities(self, data: Any, log: bool = False) -> Floats:
        return self.scorer.probabilities(self.read(data), log)

    def joint_log_likelihoods(self, data: Any) -> Floats:
        weights = [part.term_weights for part in self.plan.parts]
        return Scorer(self.base, self.terms, weights).scores(self.read(data))

    def predictions(self, data: Any) -> Array:
        table, decision = self.read(data), self.decision
        if decision.is_plain:
            return decision.labels(self.scorer.likeliest(table), self.classes)
        return decision.labels(self.scorer.chosen(table, decision.choose), self.classes)

    def probabilities_of_row(self, data: Any) -> Floats | None:
        """A short cut for one row of plain numbers in an array. None if the data is not that."""
        is_row = type(data) is np.ndarray and data.shape == (1, len(self.plan.names))
        if not is_row or data.dtype.kind not in "fi" or self._row_positions is None:
            return None
        row = data[0].astype(np.float64, copy=False)
        return self.scorer.of_row([row[positions] for positions in self._row_positions])

    def probabilities_of_record(self, record: Mapping[Any, Any]) -> dict[Any, float]:
        """Score one row given by name. An absent key is a missing cell."""
        if not self._known_names.issuperset(record):
            record = {column_called(key, self.plan.names): value for key, value in record.items()}
        probabilities = None
        if self._has_plain_cells and np.timedelta64 not in map(type, record.values()):
            # A cell that is not a plain number, such as "NA", takes the long way.
            with suppress(TypeError, ValueError):
                probabilities = self.scorer.of_record(record)
        if probabilities is None:
            cells = [[record.get(name)] for name in self.plan.names]
            probabilities = self.probabilities(FrameTable(self.plan.names, cells, 1))
        return dict(zip(self._labels, probabilities[0].tolist(), strict=True))

    def plus(self, tallies: Tallies) -> "Model":
        """This model with more rows, tallied under its plan."""
        self.require_additive()
        return Model(self.settings, self.plan, self.tallies + tallies)

    def minus(self, tallies: Tallies) -> "Model":
        """This model without some rows. A class that has none left goes too."""
        self.require_additive()
        left = self.tallies - tallies
        kept = (left.counts > 0) | (self.tallies.counts == 0)
        if not kept.all() and not self._settings_name_classes():
            left = left.only(np.flatnonzero(kept))
        return Model(self.settings, *_without_unused_names(self.plan, left))

    def merged(self, other: "Model") -> "Model":
        return self.plus(under_plan(self.plan, other.plan, other.tallies))

    def emptied(self) -> "Model":
        self.require_additive()
        return replace(self, tallies=self.tallies - self.tallies)

    def require_additive(self) -> None:
        if not self.plan.adds_up:
            raise SettingError(
                "Moments from bins need each class's whole range, so this model cannot add, merge "
                "or forget rows. Leave out `bins`, or fit all the rows at once."
            )

    def _settings_name_classes(self) -> bool:
        settings = self.settings
        return any(
            each is not None for each in (settings.priors, settings.costs, settings.positive)
        )

    @cached_property
    def _labels(self) -> list[Any]:
        return list(self.classes) if self.classes.dtype.kind == "M" else self.classes.tolist()

    @cached_property
    def _known_names(self) -> frozenset[str]:
        return frozenset(self.plan.names)

    @cached_property
    def _has_plain_cells(self) -> bool:
        return set(self.plan.schema.values()) <= {Kind.NUMBER, Kind.CATEGORY}

    @cached_property
    def _row_positions(self) -> list[Integers] | None:
        stacks = self.scorer.stacks
        spelled = any(isinstance(s, LookupStack) and not s.finder.reads_numbers for s in stacks)
        if spelled or not self._has_plain_cells:
            return None
        places = {name: place for place, name in enumerate(self.plan.names)}
        return [np.array([places[name] for name in stack.columns]) for stack in stacks]


def _without_unused_names(plan: Plan, tallies: Tallies) -> tuple[Plan, Tallies]:
    """A pair's categories are listed in the plan too, and forgotten ones must not stay there."""
    parts, kept = list(plan.parts), list(tallies.parts)
    for at, (part, (first, *rest)) in enumerate(zip(plan.parts, tallies.parts, strict=True)):
        if isinstance(first, Counts):
            trimmed = first.trimmed(even_closed=True)
            parts[at] = replace(part, family=part.family.narrowed(trimmed.axes))
            kept[at] = trimmed, *rest
    return replace(plan, parts=tuple(parts)), replace(tallies, parts=tuple(kept))


def _column_of(tally: Tally, at: int) -> Tally:
    return tally[at : at + 1] if isinstance(tally, Moments) else tally


def _telling(term: Term) -> Array | float:
    """0 for a curve that is the same in all classes. Far out, its size would drown the others."""
    if not isinstance(term, Curve):
        return 1.0
    differs: Array = (term.coefficients != term.coefficients[:, :1]).any(axis=(1, 2))
    return differs
