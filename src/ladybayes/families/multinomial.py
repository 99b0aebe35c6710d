"""The multinomial and complement families: a group of counts, such as the words of a document."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ladybayes.arrays import Floats
from ladybayes.data.labels import Labels
from ladybayes.data.table import Names, Table
from ladybayes.errors import SettingError
from ladybayes.families.base import Family, log_shares, require_number
from ladybayes.i18n import _
from ladybayes.scoring.count_cells import AS_COUNTS
from ladybayes.scoring.forms import Dot
from ladybayes.tallies.requests import Request
from ladybayes.tallies.sums import Sums, sum_columns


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
            raise SettingError(
                _(
                    "alpha has {numbers} numbers, but X has {width} columns.",
                    numbers=len(self.alpha),
                    width=width,
                )
            )
        return np.array(self.alpha)[:, None]

    def requests(self, columns: Names) -> Sequence[Request]:
        return [partial(self.tally, columns)]

    def tally(self, columns: Names, table: Table, labels: Labels) -> Sums:
        return sum_columns(columns, self.reading, self.name, table, labels)


@dataclass(frozen=True)
class Multinomial(GroupFamily, tag="multinomial"):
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
class Complement(GroupFamily, tag="complement"):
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
        logs = log_shares(totals.sum(axis=1, keepdims=True) - totals, self.smoothing(len(totals)))
        logs /= logs.sum(axis=0) if self.norm and len(logs) > 1 else -1.0
        return Dot(self.name, tallies[0].features, logs)
