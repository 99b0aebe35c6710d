"""The three forms that evidence takes. Scoring, explaining and SQL know these, and no family.

Evidence is a log likelihood for each class, up to what is the same for all classes. No evidence is
zero for all.
"""

import itertools
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ladybayes.arrays import Array, Floats
from ladybayes.data.table import Names, Table
from ladybayes.scoring.axes import Axis
from ladybayes.scoring.count_cells import AS_COUNTS
from ladybayes.scoring.support import REAL, Support

LOG_ZERO = -1e4
"""Stands for log 0. Its exponential is 0, yet classes that are all impossible still compare."""

# Where each coefficient lies in `Curve.coefficients`.
CONSTANT, LINEAR, LOG_LINEAR, CENTRE, SHARPNESS, IF_MISSING = range(6)


@dataclass(frozen=True)
class Curve:
    """One term for each of several number columns. For a cell:

    1. if it is missing, the evidence is IF_MISSING; if it is outside `support`, there is none;
    2. x is the cell, clipped to `limits`, and u is log x if `on_log`, and else x;
    3. the evidence is CONSTANT + LINEAR x + LOG_LINEAR log x - (SHARPNESS (u - CENTRE))^2;
    4. no class's evidence is left more than `floor` below the best class's.

    LOG_LINEAR is 0, and log x is not taken, unless the support is positive.
    """

    columns: Names
    coefficients: Floats  # (columns, classes, 6)
    limits: Floats  # (columns, 2), finite
    support: Support = REAL
    on_log: bool = False
    floor: float = np.inf

    @property
    def names(self) -> Names:
        return self.columns

    @property
    def n_classes(self) -> int:
        return int(self.coefficients.shape[1])

    def __getitem__(self, column: int) -> "Curve":
        """One column's term."""
        one = slice(column, column + 1)
        return replace(
            self,
            columns=self.columns[one],
            coefficients=self.coefficients[one],
            limits=self.limits[one],
        )


@dataclass(frozen=True)
class Lookup:
    """A table of evidence by the cell of one column, or the cells of a pair.

    It has a dimension for each axis, with cells for MISSING and UNSEEN, and then the classes.
    """

    axes: tuple[Axis, ...]
    table: Floats

    @property
    def columns(self) -> Names:
        return tuple([axis.column for axis in self.axes])

    @property
    def names(self) -> Names:
        return (" × ".join(self.columns),)

    @property
    def n_classes(self) -> int:
        return int(self.table.shape[-1])


@dataclass(frozen=True)
class Dot:
    """A row's features times a table of (features, classes).

    The features are the tokens of a text column if there is a `vocabulary`, and else the columns.
    A column counts as its value or, with a `threshold`, as 1 above it and 0 otherwise. A missing or
    infinite cell counts as 0, and a negative count is an error. With `absent`, each cell that is
    not missing adds its row of that table too.
    """

    name: str
    columns: Names
    table: Floats
    vocabulary: Names | None = None
    threshold: float = AS_COUNTS
    absent: Floats | None = None

    @property
    def names(self) -> Names:
        return (self.name,)

    @property
    def n_classes(self) -> int:
        return int(self.table.shape[-1])

    @cached_property
    def token_places(self) -> dict[str, int]:
        vocabulary = self.vocabulary or ()
        return dict(zip(vocabulary, range(len(vocabulary)), strict=True))

    def table_for(self, tokens: list[str]) -> Floats:
        """The table's rows for these tokens, with zeros for an unknown one."""
        known = self.token_places.get
        places = np.fromiter(map(known, tokens, itertools.repeat(-1)), np.int64, len(tokens))
        rows = np.zeros((len(tokens), self.table.shape[1]))
        rows[places >= 0] = self.table[places[places >= 0]]
        return rows

    def by_column(self, row: Table) -> Floats:
        """One row's evidence from each column, as (columns, classes)."""
        sparse = row.sparse_rows(self.columns)
        if sparse is None:
            cells: Array = row.grid(self.columns).by_column(slice(0, 1))
        else:
            cells = np.bincount(sparse.indices, sparse.values, len(self.columns))[:, None]
        counts = cells if np.isnan(self.threshold) else cells > self.threshold
        evidence = np.where(np.isfinite(cells), counts, 0.0) * self.table
        return evidence if self.absent is None else evidence + np.isfinite(cells) * self.absent


Term = Curve | Lookup | Dot
