"""What the families with a formula share."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np

from ladybayes.arrays import Floats
from ladybayes.data.labels import Labels
from ladybayes.data.memory import Grid
from ladybayes.data.table import Names, Table
from ladybayes.families.base import Family, require_number
from ladybayes.scoring.forms import LARGEST, N_COEFFICIENTS, Curve
from ladybayes.scoring.support import REAL, Support
from ladybayes.tallies.measuring import measure
from ladybayes.tallies.moments import Moments
from ladybayes.tallies.requests import Measure, Request

FAR = 1e12
"""So many deviations out, the classes' order is settled, and further out rounding would blur it."""


@dataclass(frozen=True)
class CurveFamily(Family):
    """A family whose parameters come from each class's moments."""

    takes = "each"
    support: ClassVar[Support] = REAL
    on_log: ClassVar[bool] = False
    floor: ClassVar[float] = np.inf

    def requests(self, columns: Names) -> Sequence[Request]:
        return [Measure(columns, self.support, self.on_log, refuse_as=self.name)]

    def term(self, tallies: Sequence[Moments], class_counts: Floats) -> Curve:
        return self.curve([tally.filled() for tally in tallies])

    def curve(self, moments: Sequence[Moments]) -> Curve:
        coefficients = np.zeros((*moments[0].count.shape, N_COEFFICIENTS))
        limits = np.empty((len(coefficients), 2))
        with np.errstate(all="ignore"):
            self.shape(moments, coefficients, limits)
            limits.clip(max(self.support.least, -LARGEST), LARGEST, out=limits)
        if not np.isfinite(coefficients).all():  # a column that is constant, or empty
            unusable = ~np.isfinite(coefficients).all(axis=(1, 2))
            coefficients[unusable], limits[unusable] = 0.0, 1.0
        floors = np.full(len(limits), self.floor)
        return Curve(moments[0].columns, coefficients, limits, floors, self.support, self.on_log)

    @abstractmethod
    def shape(self, moments: Sequence[Moments], coefficients: Floats, limits: Floats) -> None:
        """Fill in a `Curve`'s arrays. A column with a coefficient that is not finite is dropped."""


@dataclass(frozen=True)
class BinnableFamily(CurveFamily):
    """With `bins`, moments are read off a histogram of each class, as is often taught."""

    bins: int | None = None

    def __post_init__(self) -> None:
        require_number("bins", self.bins, least=1, whole=True)

    @property
    def adds_up(self) -> bool:
        return self.bins is None

    def requests(self, columns: Names) -> Sequence[Request]:
        if self.bins is None:
            return super().requests(columns)
        return [partial(self._measure_midpoints, columns, self.bins)]

    def _measure_midpoints(
        self, columns: Names, bins: int, table: Table, labels: Labels
    ) -> Moments:
        self.support.require(table, columns, self.name, labels.weights)
        midpoints = [_midpoints(table.floats(name), bins, labels) for name in columns]
        return measure(Grid.of_columns(midpoints, len(table)), columns, labels)[0]


def _midpoints(values: Floats, bins: int, labels: Labels) -> Floats:
    """Move each value to the middle of its bin, among equal bins over its own class's range."""
    values = np.where(labels.row_weights > 0, values, np.nan)
    lows, highs = np.full((2, len(labels.classes)), np.nan)
    np.fmin.at(lows, labels.codes, values)
    np.fmax.at(highs, labels.codes, values)
    low, width = lows[labels.codes], ((highs - lows) / bins)[labels.codes]
    widths_up = np.divide(values - low, width, out=values * 0, where=width > 0)
    # Bins are closed on the right, and rounding must not push a value on an edge over it.
    midpoints: Floats = low + width * (np.ceil(widths_up - 1e-9).clip(1, bins) - 0.5)
    return midpoints


def spread_or_floor(deviation: Floats, moments: Moments) -> Floats:
    """Give a class whose values are all alike a sliver of its column's own spread."""
    alike = deviation <= 4e-16 * np.abs(moments.mean) + 1e-100 * deviation.max(
        axis=1, keepdims=True
    )
    if not alike.any():
        return deviation
    return np.where(alike, np.sqrt(1e-9) * moments.pooled().deviation, deviation)


def mean_or_floor(moments: Moments) -> Floats:
    """Give a class whose values are all 0 a sliver of its column's own mean."""
    if moments.mean.all():
        return moments.mean
    return np.where(moments.mean > 0, moments.mean, 1e-9 * moments.pooled().mean)
