"""All that a model has counted."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce
from itertools import groupby, islice
from operator import add, sub
from typing import Any

import numpy as np

from ladybayes.arrays import Array, Floats, Integers
from ladybayes.data.class_spellings import Respelling, recoded
from ladybayes.data.labels import Labels, all_classes, places_among
from ladybayes.data.table import MatrixTable, Table
from ladybayes.errors import listing
from ladybayes.i18n import _
from ladybayes.model.plan import Plan
from ladybayes.scoring.axes import Levels
from ladybayes.scoring.forms import Form
from ladybayes.tallies.comoments import Comoments
from ladybayes.tallies.counts import Counts
from ladybayes.tallies.moments import Moments
from ladybayes.tallies.requests import fill
from ladybayes.tallies.sums import Sums
from ladybayes.tallies.tally import Tally, never_learned, rearranged, remainder
from ladybayes.tallies.vocabulary import Vocabulary


@dataclass(frozen=True, eq=False)
class Tallies:
    """The weight of each class, and for each part of a plan, the tallies that it requested."""

    classes: Array
    counts: Floats
    parts: tuple[tuple[Tally, ...], ...]
    unlabelled: int = 0  # rows left out for having no label

    @classmethod
    def of(cls, plan: Plan, table: Table, labels: Labels) -> "Tallies":
        """Tally rows under a plan."""
        requests = [part.family.requests(part.columns) for part in plan.parts]
        flat = iter(
            fill([each for own in requests for each in own], plan.inputs.read(table), labels)
        )
        parts = tuple([tuple(islice(flat, len(own))) for own in requests])
        return cls(labels.classes, labels.counts, parts, labels.unlabelled)

    def are_of(self, plan: Plan) -> bool:
        """Whether these are the sorts of tally, on the same columns, that the plan asks for."""
        names = plan.inputs.names
        no_rows = (
            MatrixTable(names, np.empty((0, len(names)))),
            Labels(self.classes, np.empty(0, np.int32)),
        )
        expected = Tallies.of(plan, *no_rows).parts
        return [[*map(_outline, own)] for own in self.parts] == [
            [*map(_outline, own)] for own in expected
        ]

    def forms(self, plan: Plan) -> list[Form]:
        """What each part of the plan makes of its tallies."""
        parts = zip(plan.parts, self.parts, strict=True)
        return [
            term
            for family, run in groupby(parts, lambda pair: pair[0].family)
            for term in family.terms([own for _part, own in run], self.counts)
        ]

    def __add__(self, other: "Tallies") -> "Tallies":
        classes = all_classes(self.classes, other.classes)
        mine, theirs = self.among(classes), other.among(classes)
        parts = mine._combine(add, theirs)
        return Tallies(
            classes, mine.counts + theirs.counts, parts, self.unlabelled + other.unlabelled
        )

    def __sub__(self, other: "Tallies") -> "Tallies":
        if unknown := set(other.classes) - set(self.classes):
            raise never_learned(_("class {names}", names=listing(unknown)))
        theirs = other.among(self.classes)
        counts = remainder(self.counts, theirs.counts, _("a class"))
        unlabelled = max(self.unlabelled - other.unlabelled, 0)
        return Tallies(self.classes, counts, self._combine(sub, theirs), unlabelled)

    def among(self, classes: Array) -> "Tallies":
        """The same counts, for a larger set of classes."""
        if len(classes) == len(self.classes):
            return self
        sources = np.full(len(classes), -1)
        sources[places_among(self.classes, classes)] = np.arange(len(self.classes))
        return self._rearranged(classes, sources)

    def respelled(self, respelling: Respelling) -> "Tallies":
        """With each of these labels' tallies added to those of the class that it stands for."""
        if not respelling:
            return self
        classes, places = recoded(self.classes, respelling)
        layers = []
        while (places >= 0).any():  # each layer takes one spelling of each class
            sources = np.full(len(classes), -1)
            sources[places[places >= 0]] = np.flatnonzero(places >= 0)
            places[sources[sources >= 0]] = -1
            layers.append(self._rearranged(classes, sources))
        return replace(reduce(add, layers), unlabelled=self.unlabelled)

    def only(self, kept: Integers) -> "Tallies":
        """The classes at these places alone."""
        return self._rearranged(self.classes[kept], kept)

    def _rearranged(self, classes: Array, sources: Integers) -> "Tallies":
        parts = tuple(tuple(tally.for_classes(sources) for tally in own) for own in self.parts)
        return Tallies(classes, rearranged(self.counts, sources), parts, self.unlabelled)

    def _combine(
        self, operation: Callable[[Any, Any], Tally], other: "Tallies"
    ) -> tuple[tuple[Tally, ...], ...]:
        pairs = zip(self.parts, other.parts, strict=True)
        return tuple(tuple(map(operation, mine, theirs)) for mine, theirs in pairs)


def _outline(tally: Tally) -> object:
    """What a tally is of, whatever rows it holds."""
    match tally:
        case Counts(axes):
            return [a.column if isinstance(a, Levels) and not a.closed else a for a in axes]
        case Moments(columns) | Comoments(columns) | Sums(columns) | Vocabulary(columns):
            return type(tally), columns
    return type(tally)
