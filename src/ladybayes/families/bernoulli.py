"""The Bernoulli family: whether something is there."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ladybayes.arrays import Floats
from ladybayes.data.labels import Labels
from ladybayes.data.schema import Kind
from ladybayes.data.table import Names, Table
from ladybayes.errors import DataError, listing
from ladybayes.families.base import Family, log_or_zero
from ladybayes.families.categorical import Categorical, CountingFamily
from ladybayes.families.multinomial import GroupFamily
from ladybayes.i18n import _
from ladybayes.scoring.axes import Bins, Levels
from ladybayes.scoring.count_cells import AS_COUNTS
from ladybayes.scoring.forms import Dot
from ladybayes.tallies.counts import Counts
from ladybayes.tallies.requests import Count, Request
from ladybayes.tallies.sums import Sums


@dataclass(frozen=True)
class Bernoulli(CountingFamily, tag="bernoulli"):
    """For a column of two values: numbers above `threshold` or not, or two names.

    Parameters
    ----------
    alpha : float, optional
        Added to both counts. By default it is the model's.
    threshold : float
        A number above it is present.
    """

    name = "bernoulli"
    threshold: float = 0.0

    @property
    def needs_planning(self) -> bool:
        return True

    def planned(self, column: str, sample: Table, labels: Labels) -> Family:
        return self if sample.kind(column) is Kind.NUMBER else TwoNames(self.alpha)

    def requests(self, columns: Names) -> Sequence[Request]:
        return [Count((Bins(columns[0], (self.threshold,)),), refuse_as=self.name)]


@dataclass(frozen=True)
class TwoNames(Categorical, tag="bernoulli-names"):
    """Bernoulli for a column of names, such as yes and no."""

    name = "bernoulli"

    def modelled(self, tally: Counts) -> Counts:
        (levels,) = tally.axes
        if isinstance(levels, Levels) and len(levels.names) > 2:
            raise DataError(
                _(
                    "Column {name!r} holds {values}, but the family bernoulli takes only two "
                    "values. A family that fits is categorical.",
                    name=levels.column,
                    values=listing(levels.names),
                )
            )
        return tally


@dataclass(frozen=True)
class Presence(GroupFamily, tag="bernoulli-group"):
    """Bernoulli for a whole group of columns as one term, which suits a sparse matrix."""

    name = "bernoulli"
    threshold: float | None = 0.0  # None takes the cells as they are, for values from 0 to 1

    @property
    def reading(self) -> float:
        return AS_COUNTS if self.threshold is None else float(self.threshold)

    def term(self, tallies: Sequence[Sums], class_counts: Floats) -> Dot:
        present, absent = self.log_chances(tallies[0], class_counts)
        present -= absent
        return Dot(self.name, tallies[0].features, present, threshold=self.reading, absent=absent)

    def log_chances(self, sums: Sums, class_counts: Floats) -> tuple[Floats, Floats]:
        """The log chance that each column is present, and that it is absent."""
        present, known = sums.totals, class_counts - (0.0 if sums.gaps is None else sums.gaps)
        if sums.gaps is not None:
            empty = (known <= 0) & (class_counts > 0)
            present = np.where(empty, present.sum(axis=1, keepdims=True), present)
            known = np.where(empty, known.sum(axis=1, keepdims=True), known)
        if (present > known * (1 + 1e-9)).any():
            raise DataError(
                _("With no threshold, the family bernoulli takes only numbers from 0 to 1.")
            )
        alpha = self.smoothing(len(present))
        absent = known - present
        total = log_or_zero(known + 2 * alpha, np.log(2))
        return log_or_zero(present + alpha) - total, log_or_zero(absent + alpha) - total
