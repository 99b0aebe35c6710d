"""The choices that are fixed before rows are tallied."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ladybayes.arrays import Floats
from ladybayes.data.table import Names
from ladybayes.families import Family
from ladybayes.model.corrections import Correction
from ladybayes.model.findings import Notes
from ladybayes.scoring.forms import Form
from ladybayes.scoring.inputs import Inputs
from ladybayes.scoring.terms import COLUMN, TermId, TermSet


@dataclass(frozen=True)
class Part:
    """A family and the columns that it models, with what planning learned of their terms.

    Classes are given by `class_name`, since more may arrive after the plan is made.
    """

    family: Family
    columns: Names
    weights: tuple[float, ...] | None = None  # one for each term; None is 1 for all
    offsets: Mapping[str, tuple[float, ...]] = field(default_factory=dict)  # one for each term
    correction: Correction | None = None  # only where the part is one term

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Part, (self.family, self.columns, self.weights, self.offsets, self.correction)

    @property
    def n_terms(self) -> int:
        return len(self.columns) if self.family.takes == "each" else 1

    @cached_property
    def term_ids(self) -> tuple[TermId, ...]:
        if self.family.takes == "each":
            return tuple([TermId(COLUMN, (name,)) for name in self.columns])
        return (TermId(self.family.role, self.columns),)

    @property
    def term_weights(self) -> Floats:
        return np.ones(self.n_terms) if self.weights is None else np.array(self.weights, np.float64)

    def final(self, fitted: Form, classes: Sequence[str]) -> Form:
        """The form that the family fitted, with the weights, offsets and correction in."""
        if self.weights is not None or self.offsets:
            none = (0.0,) * self.n_terms
            offsets = np.array([self.offsets.get(name, none) for name in classes])
            fitted = fitted.weighted(self.term_weights, offsets.reshape(-1, self.n_terms).T)
        return fitted if self.correction is None else self.correction.added_to(fitted, classes)


@dataclass(frozen=True)
class Plan:
    """Models with equal plans can be merged."""

    inputs: Inputs
    parts: tuple[Part, ...]
    intercept: Mapping[str, float] = field(default_factory=dict)  # by class; added to the log prior
    notes: Notes = field(default_factory=Notes, compare=False)
    rows_seen: float | None = field(default=None, compare=False)  # None if no choice needed rows
    minority_seen: float = field(default=0.0, compare=False)  # of those, outside the largest class

    @property
    def adds_up(self) -> bool:
        return all(part.family.adds_up for part in self.parts)

    def term_set(self, fitted: Sequence[Form], classes: Sequence[str]) -> TermSet:
        """The final terms, from the form that was fitted for each part."""
        pairs = zip(self.parts, fitted, strict=True)
        blocks = [(part.final(form, classes), part.term_ids) for part, form in pairs]
        return TermSet.of(blocks, np.array([self.intercept.get(name, 0.0) for name in classes]))
