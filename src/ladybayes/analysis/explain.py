"""Why a model scored rows as it did."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ladybayes.analysis.display import Displayed
from ladybayes.arrays import Array, Floats, Integers
from ladybayes.data.labels import find_class
from ladybayes.data.table import Table
from ladybayes.errors import DataError, not_found
from ladybayes.model.model import Model, WeightedTerm
from ladybayes.scoring.softmax import normalise
from ladybayes.scoring.terms import Dot

_MOST_CELLS_SHOWN = 3


class Reason(NamedTuple):
    """What one term said about one row."""

    term: str
    value: str  # the row's cell or cells, as text; "" if missing
    evidence: float  # in nats: above 0 for the class, below 0 against it


@dataclass(frozen=True, eq=False)
class Explanation(Displayed):
    """softmax(base + contributions summed over terms) is each row's probabilities.

    A term's contributions have a mean of zero over the classes, so each reads as evidence for or
    against a class, and all are zero for a cell that gave no evidence.
    """

    classes: Array
    terms: list[str]
    base: Floats  # (classes,)
    contributions: Floats = field(repr=False)  # (rows, terms, classes)
    model: Model = field(repr=False)
    table: Table = field(repr=False)

    def __len__(self) -> int:
        return len(self.table)

    @cached_property
    def probabilities(self) -> Floats:
        out = np.empty((len(self), len(self.classes)))
        normalise(np.ascontiguousarray(self.contributions.sum(axis=1).T), self.base, out)
        return out

    def rivals(self, row: int, label: object = None) -> tuple[int, int]:
        """The places of a class, by default the row's prediction, and of its strongest rival."""
        probabilities = self.probabilities[[row]]
        chosen = self.model.decision.pick(probabilities)
        if label is not None:
            chosen[0] = find_class(label, self.classes)
        return int(chosen[0]), int(self._rivals_of(chosen, [row])[0])

    def reasons(self, row: int, label: object = None) -> list[Reason]:
        """Each term's evidence for a class over its strongest rival, the largest first."""
        chosen, rival = self.rivals(row, label)
        evidence = self.contributions[row, :, chosen] - self.contributions[row, :, rival]
        one = self.table[row % len(self) : row % len(self) + 1]
        return [
            Reason(self.terms[at], self._cells(at, one)[0], float(evidence[at]))
            for at in np.argsort(-np.abs(evidence), kind="stable")
        ]

    def top_reasons(self, most: int) -> list[list[str | None]]:
        """For each rank, every row's reason for its prediction as 'term = value (+evidence)'."""
        rows = np.arange(len(self))
        chosen = self.model.decision.pick(self.probabilities)
        rival = self._rivals_of(chosen, rows)
        evidence = self.contributions[rows, :, chosen] - self.contributions[rows, :, rival]
        ranked = np.argsort(-evidence, axis=1, kind="stable")[:, :most]
        texts = np.full((most, len(self)), None, object)
        for at in np.unique(ranked):
            own, rank = np.nonzero((ranked == at) & (evidence[:, [at]] > 1e-12))
            cells = zip(self._cells(at, self.table[own]), evidence[own, at].tolist(), strict=True)
            name = self.terms[at]
            texts[rank, own] = [f"{name} = {cell or 'missing'} ({x:+.2f})" for cell, x in cells]
        reasons: list[list[str | None]] = texts.tolist()
        return reasons

    def words(self, row: int, term: str) -> dict[str, Floats]:
        """A text's contribution by token, or a group's by column. They sum to the term's."""
        if term not in self._terms:
            raise DataError(not_found("term", term, self.terms))
        dot, weight = self._terms[term].term, self._terms[term].weight
        if not isinstance(dot, Dot):
            raise DataError(f"The term {term!r} is not a text or a group of counts.")
        one = self.table[np.array([row])]
        if dot.vocabulary is None:
            names, evidence = list(dot.columns), dot.by_column(one)
        else:
            tokens = one.tokens(dot.columns[0])
            names = [tokens.vocabulary[at] for at in tokens.indices]
            evidence = tokens.values[:, None] * dot.table_for(names)
        evidence = weight * (evidence - evidence.mean(axis=1, keepdims=True))
        order = np.argsort(-np.abs(evidence).max(axis=1), kind="stable")
        return {names[at]: evidence[at] for at in order if evidence[at].any()}

    @cached_property
    def _terms(self) -> dict[str, WeightedTerm]:
        return {each.name: each for each in self.model.weighted_terms()}

    def _rivals_of(self, chosen: Integers, rows: Any) -> Integers:
        scores = self.contributions[rows].sum(axis=1) + self.base
        scores[np.arange(len(chosen)), chosen] = -np.inf
        rivals: Integers = scores.argmax(axis=1)
        return rivals

    def _cells(self, term: int, table: Table) -> list[str]:
        columns = self._terms[self.terms[term]].term.columns
        if len(columns) > _MOST_CELLS_SHOWN:
            return [f"{len(columns):,} columns"] * len(table)
        cells = [table.texts(name) for name in columns]
        if len(cells) == 1:
            return [_shortened(cell) for cell in cells[0]]
        rows = zip(*cells, strict=True)
        return [", ".join(_shortened(cell) or "missing" for cell in row) for row in rows]


def explain(model: Model, data: Any) -> Explanation:
    table = model.read(data)
    contributions = model.scorer.contributions(table).transpose(2, 0, 1)
    terms = list(model.scorer.names)
    return Explanation(model.classes, terms, model.base.copy(), contributions, model, table)


def _shortened(cell: str) -> str:
    return cell if len(cell) <= 40 else cell[:39] + "…"
