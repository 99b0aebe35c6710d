"""The multinomial and complement families: a group of counts, such as the words of a document."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ladybayes.arrays import Floats
from ladybayes.data.labels import Labels
from ladybayes.data.table import Names, Table
from ladybayes.errors import SettingError
from ladybayes.families.base import Family, log_shares, require_number
from ladybayes.families.left_out import Entries, evidence_of, log_likelihoods
from ladybayes.i18n import _
from ladybayes.scoring.count_cells import AS_COUNTS
from ladybayes.scoring.forms import Dot
from ladybayes.tallies.requests import Request
from ladybayes.tallies.sums import Sums, sum_columns


@dataclass(frozen=True)
class DotFamily(Family):
    """A family whose term is a `Dot`."""

    @abstractmethod
    def left_out(self, columns: Names, table: Table, labels: Labels) -> Floats:
        """Each row's evidence from a tally of the other rows, as (classes, rows)."""


@dataclass(frozen=True)
class GroupFamily(DotFamily):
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

    def left_out(self, columns: Names, table: Table, labels: Labels) -> Floats:
        sums, entries = (
            self.tally(columns, table, labels),
            Entries.in_columns(columns, table, labels),
        )
        evidence = evidence_of(self.term([sums], labels.counts), table)
        own = log_likelihoods(entries, sums.totals, self.smoothing(len(columns)), labels.codes)
        evidence[labels.codes, np.arange(len(table))] = own
        return evidence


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
        logs = log_shares(_of_others(tallies[0]), self.smoothing(len(tallies[0].totals)))
        return Dot(self.name, tallies[0].features, np.divide(logs, self._scale(logs), out=logs))

    def left_out(self, columns: Names, table: Table, labels: Labels) -> Floats:
        sums, entries = (
            self.tally(columns, table, labels),
            Entries.in_columns(columns, table, labels),
        )
        others, smoothing = _of_others(sums), self.smoothing(len(columns))
        evidence = evidence_of(self.term([sums], labels.counts), table)
        # A row is in every complement but its own class's. It hardly moves their scales.
        for label, scale in enumerate(self._scale(log_shares(others, smoothing))):
            logs = log_likelihoods(entries, others[:, [label]], smoothing, 0 * labels.codes)
            np.divide(logs, scale, out=evidence[label], where=labels.codes != label)
        return evidence

    def _scale(self, logs: Floats) -> Floats:
        return logs.sum(axis=0) if self.norm and len(logs) > 1 else np.full(logs.shape[1], -1.0)


def _of_others(sums: Sums) -> Floats:
    everyone: Floats = sums.totals.sum(axis=1, keepdims=True)
    return everyone - sums.totals
