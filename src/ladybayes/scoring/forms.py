"""The forms that evidence takes. Scoring, explaining and exporting know these, and no family.

Evidence is a log likelihood for each class, up to what is the same for all classes. No evidence is
zero for all.
"""

import itertools
import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ladybayes.arrays import Floats, Mask
from ladybayes.data.table import Names
from ladybayes.data.tokens import Tokenizer
from ladybayes.scoring.axes import Axis
from ladybayes.scoring.count_cells import AS_COUNTS
from ladybayes.scoring.quadratic import Quadratic
from ladybayes.scoring.support import REAL, Support

LOG_ZERO = -1e4
"""Stands for log 0. Its exponential is 0, yet classes that are all impossible still compare."""

LARGEST = 1e307
"""A curve's limits lie within this, so that the difference of two values is finite."""

# Where each coefficient lies in `Curve.coefficients`.
CONSTANT, LINEAR, LOG_LINEAR, CENTRE, SHARPNESS, IF_MISSING, OFFSET = range(N_COEFFICIENTS := 7)


@dataclass(frozen=True, eq=False)
class Curve:
    """One term for each of several number columns. For a cell:

    1. if it is blank, the evidence is IF_MISSING; if it is outside `support`, there is none;
    2. x is the cell, clipped to `limits`, and u is log x if `on_log`, and else x;
    3. the evidence is CONSTANT + LINEAR x + LOG_LINEAR log x - (SHARPNESS (u - CENTRE))^2;
    4. no class's evidence is left more than the column's floor below the best class's;
    5. OFFSET is added.

    LOG_LINEAR is 0, and log x is not taken, unless the support is positive.
    """

    columns: Names
    coefficients: Floats  # (columns, classes, N_COEFFICIENTS)
    limits: Floats  # (columns, 2), finite
    floors: Floats  # (columns,), infinite where there is none
    support: Support = REAL
    on_log: bool = False

    @property
    def n_classes(self) -> int:
        return int(self.coefficients.shape[1])

    @property
    def tells_classes_apart(self) -> Mask:
        """Which columns' evidence differs between the classes."""
        return np.asarray((self.coefficients != self.coefficients[:, :1]).any(axis=(1, 2)))

    def __getitem__(self, columns: slice) -> "Curve":
        arrays = self.coefficients[columns], self.limits[columns], self.floors[columns]
        return Curve(self.columns[columns], *arrays, self.support, self.on_log)

    def weighted(self, weights: Floats, offsets: Floats) -> "Curve":
        """Multiply each term by its weight, and add its offsets wherever it gives evidence."""
        factors = np.repeat(weights[:, None, None], N_COEFFICIENTS, axis=2)
        factors[..., CENTRE], factors[..., SHARPNESS] = 1.0, np.sqrt(weights[:, None])
        coefficients = self.coefficients * factors
        coefficients[..., OFFSET] += offsets
        if_missing = coefficients[..., IF_MISSING]
        if_missing += offsets * if_missing.any(axis=1, keepdims=True)
        floors = self.floors * np.where(weights > 0, weights, 1.0)
        return replace(self, coefficients=coefficients, floors=floors)

    def log_base_measure(self, values: Floats) -> Floats:
        """What the evidence leaves out of the log density, as it is the same for every class."""
        if self.support.whole:
            return -np.array([math.lgamma(value + 1) for value in values])
        return -np.log(values) if self.on_log else np.zeros_like(values)


@dataclass(frozen=True, eq=False)
class Lookup:
    """A table of evidence by the cells of any number of columns.

    It has a dimension for each axis, with cells for MISSING and UNSEEN, and then the classes.
    """

    axes: tuple[Axis, ...]
    table: Floats

    @property
    def columns(self) -> Names:
        return tuple([axis.column for axis in self.axes])

    @property
    def n_classes(self) -> int:
        return int(self.table.shape[-1])

    def weighted(self, weights: Floats, offsets: Floats) -> "Lookup":
        gives_evidence = self.table.any(axis=-1, keepdims=True)
        return Lookup(self.axes, weights[0] * self.table + offsets[0] * gives_evidence)


@dataclass(frozen=True, eq=False)
class Dot:
    """A row's features times a table of (features, classes).

    The features are the tokens of a text column if there is a `vocabulary`, and else the columns.
    A column counts as its value or, with a `threshold`, as 1 above it and 0 otherwise. A blank or
    infinite cell counts as 0, and a negative count is an error. With `absent`, each finite cell
    adds its row of that table too. `offset` is added if any cell is finite, or if any token has
    a row that is not all zeros.
    """

    family: str  # named when a negative count is refused
    columns: Names
    table: Floats
    vocabulary: Names | None = None
    threshold: float = AS_COUNTS
    absent: Floats | None = None
    offset: Floats | None = None  # (classes,)
    tokenizer: Tokenizer = Tokenizer.WORDS_AND_PAIRS  # where there is a vocabulary

    @property
    def n_classes(self) -> int:
        return int(self.table.shape[-1])

    @cached_property
    def token_places(self) -> dict[str, int]:
        vocabulary = self.vocabulary or ()
        return dict(zip(vocabulary, range(len(vocabulary)), strict=True))

    def weighted(self, weights: Floats, offsets: Floats) -> "Dot":
        absent = None if self.absent is None else weights[0] * self.absent
        offset = offsets[0] if offsets.any() else None
        return replace(self, table=weights[0] * self.table, absent=absent, offset=offset)

    def table_for(self, tokens: list[str]) -> Floats:
        """The table's rows for these tokens, with zeros for an unknown one."""
        known = self.token_places.get
        places = np.fromiter(map(known, tokens, itertools.repeat(-1)), np.int64, len(tokens))
        rows = np.zeros((len(tokens), self.table.shape[1]))
        rows[places >= 0] = self.table[places[places >= 0]]
        return rows


Form = Curve | Lookup | Dot | Quadratic
