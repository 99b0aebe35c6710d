"""The multinomial and complement families: a group of counts, such as the words of a document."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ladybayes.arrays import Floats
from ladybayes.core.requests import Request
from ladybayes.core.sums import AS_COUNTS, Sums, sum_columns
from ladybayes.core.terms import Dot
from ladybayes.errors import SettingError
from ladybayes.families.base import Family, log_shares, require_number
from ladybayes.tables.table import Names


@dataclass(frozen=True)
class GroupFamily(Family):
    """A family that makes one term of many columns. `alpha` may have a number for each."""

    takes = "group"
    alpha: float | tuple[float, ...] | None = None

    def __post_init__(self) -> None:
        require_number("alpha", min(self.alpha) if isinstance(self.alpha, tuple) else self.alpha)

    @property
    def reading(self) -> float:
        """The threshold by which cells are read."""
        return AS_COUNTS

    def smoothing(self, width: int) -> float | Floats:
        if not isinstance(self.alpha, tuple):
            return 1.0 if self.alpha is None else self.alpha
        if len(self.alpha) != width:
            raise SettingError(f"alpha has {len(self.alpha)} numbers, but X has {width} columns.")
        return np.array(self.alpha)[:, None]

    def requests(self, columns: Names) -> Sequence[Request]:
        return [partial(sum_columns, columns, self.reading, self.name)]


@dataclass(frozen=True)
class Multinomial(GroupFamily):
    """Each class deals its counts among the columns in its own proportions.

    Parameters
    ----------
    alpha : float, optional
        Added to each column's total. By default it is the model's.
    """

    name = "multinomial"

    def term(self, tallies: Sequence[Sums], class_counts: Floats) -> Dot:
        totals = tallies[0].totals
        return Dot(self.name, tallies[0].features, log_shares(totals, self.smoothing(len(totals))))


@dataclass(frozen=True)
class Complement(GroupFamily):
    """Judges a class by how badly all the other classes fit, which suits unequal classes.

    Parameters
    ----------
    alpha : float, optional
        Added to each column's total. By default it is the model's.
    norm : bool
        Scale each class's evidence to sum to 1 over the columns.
    """

    name = "complement"
    norm: bool = False

    def term(self, tallies: Sequence[Sums], class_counts: Floats) -> Dot:
        totals = tallies[0].totals
        others = totals.sum(axis=1, keepdims=True) - totals
        logs = log_shares(others, self.smoothing(len(totals)))
        scale = logs.sum(axis=0) if self.norm and len(totals) > 1 else -1.0
        return Dot(self.name, tallies[0].features, np.divide(logs, scale, out=logs))
