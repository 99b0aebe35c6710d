"""The choices that are fixed before rows are tallied."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from ladybayes.arrays import Floats
from ladybayes.data.schema import Schema
from ladybayes.data.table import Names, Table
from ladybayes.families import Family


@dataclass(frozen=True)
class Part:
    """A family and the columns that it models."""

    family: Family
    columns: Names
    weights: tuple[float, ...] | None = None  # one for each term; None is 1 for all

    @property
    def n_terms(self) -> int:
        return len(self.columns) if self.family.takes == "each" else 1

    @property
    def term_names(self) -> Names:
        if self.family.takes == "each":
            return self.columns
        return (self.family.name if self.family.takes == "group" else " × ".join(self.columns),)

    @property
    def term_weights(self) -> Floats:
        return np.ones(self.n_terms) if self.weights is None else np.array(self.weights, np.float64)


@dataclass(frozen=True)
class Plan:
    """Models with equal plans can be merged."""

    names: Names  # every column that the model was fitted on
    named: bool  # whether the names are the user's own, and not x0, x1...
    schema: Schema  # the columns that it uses, and how they are read
    parts: tuple[Part, ...]
    offsets: Mapping[str, float] = field(default_factory=dict)  # by `class_name`; added to the base
    # How columns were treated and why, by column or term, and the ignored columns' kinds.
    notes: Mapping[str, tuple[str, ...]] = field(default_factory=dict, compare=False)
    ignored: Schema = field(default_factory=dict, compare=False)
    rows_seen: float | None = field(default=None, compare=False)  # None if no choice needed rows
    # How the training file wrote each column, such as its decimal mark, for reading new files.
    spellings: Mapping[str, Mapping[str, str]] = field(default_factory=dict, compare=False)

    @property
    def adds_up(self) -> bool:
        return all(part.family.adds_up for part in self.parts)

    def read(self, table: Table) -> Table:
        """The table with its columns matched to the plan's, and read by their kinds."""
        return table.read_as(self.schema, self.names, self.named)
