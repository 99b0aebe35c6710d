"""The scoring model: plain data, and all that prediction needs."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

from ladybayes.arrays import Array, Floats
from ladybayes.data.names import class_name
from ladybayes.scoring.decision import Decision
from ladybayes.scoring.inputs import Inputs
from ladybayes.scoring.one_row import RowScorer
from ladybayes.scoring.priors import log_of
from ladybayes.scoring.scorer import Scorer
from ladybayes.scoring.terms import Term, TermSet


@dataclass(frozen=True, eq=False)
class ScoringModel:
    """probabilities = softmax(base + the sum of the terms), and the decision picks from those."""

    inputs: Inputs
    classes: Array
    term_set: TermSet
    priors: Floats
    decision: Decision

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @property
    def class_names(self) -> list[str]:
        return [class_name(label) for label in self.classes]

    @cached_property
    def base(self) -> Floats:
        """Each class's score before any evidence."""
        return log_of(self.priors) + self.term_set.intercept

    @cached_property
    def terms(self) -> list[Term]:
        """In the order of `scorer.contributions`."""
        return self.term_set.listed(self.inputs.names)

    @cached_property
    def scorer(self) -> Scorer:
        return Scorer(self.base, self.term_set.forms)

    @cached_property
    def one_row(self) -> RowScorer:
        return RowScorer(self.inputs, self.scorer)

    def probabilities(self, data: Any, log: bool = False) -> Floats:
        return self.scorer.probabilities(self.inputs.read(data), log)

    def joint_log_likelihoods(self, data: Any) -> Floats:
        scorer = Scorer(self.base, self.term_set.forms, keep_constants=True)
        return scorer.scores(self.inputs.read(data))

    def predictions(self, data: Any) -> Array:
        table, decision = self.inputs.read(data), self.decision
        if decision.is_plain:
            return decision.labels(self.scorer.likeliest(table), self.classes)
        return decision.labels(self.scorer.chosen(table, decision.choose), self.classes)

    def probabilities_by_class(self, record: Mapping[Any, Any]) -> dict[Any, float]:
        """Score one row given by name."""
        return dict(zip(self.labels, self.one_row.of_record(record)[0].tolist(), strict=True))

    @cached_property
    def labels(self) -> list[Any]:
        """The classes as Python values."""
        return list(self.classes) if self.classes.dtype.kind == "M" else self.classes.tolist()
