"""The bell curves that automatic choices use, guarded so that one odd cell cannot outvote a row."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ladybayes.arrays import Floats
from ladybayes.data.table import Names
from ladybayes.families.curves import CurveFamily
from ladybayes.families.gaussian import shape_bell
from ladybayes.families.smoothed import AutomaticFamily, lift
from ladybayes.scoring.forms import CONSTANT, IF_MISSING, Curve
from ladybayes.scoring.support import POSITIVE
from ladybayes.tallies.moments import Moments
from ladybayes.tallies.requests import Measure, Request

FLOOR = 6.0
"""No class's evidence is further below the best class's: odds of about 400 to 1."""

REACH = 4.0
"""A value counts as no further than this many deviations beyond the outermost class's mean."""

_BORROWED_ROWS = 20.0  # a class's own variance is mixed with so many rows of the common one


class Bells(NamedTuple):
    """Each class's moments, as (columns, classes), in standard units of the whole column."""

    rows: Floats
    mean: Floats
    squares: Floats
    common_variance: Floats  # within classes; this and the rest are (columns, 1)
    origin: Floats
    unit: Floats

    @classmethod
    def of(cls, moments: Moments) -> "Bells":
        whole = moments.pooled()
        unit = np.where(whole.deviation > 0, whole.deviation, np.nan)
        mean = np.where(moments.count > 0, moments.mean - whole.mean, 0.0) / unit
        squares = moments.count * (moments.deviation / unit) ** 2
        freedom = np.maximum(moments.count - 1, 0).sum(axis=1, keepdims=True)
        # Half an imagined row of the whole column's variance keeps constant classes finite.
        common = (squares.sum(axis=1, keepdims=True) + 0.5) / (freedom + 0.5)
        return cls(moments.count, mean, squares, common, whole.mean, unit)

    def variance(self, shared: bool) -> Floats:
        if shared:
            variance = self.common_variance
        else:
            borrowed = _BORROWED_ROWS * self.common_variance
            variance = (self.squares + borrowed) / (np.maximum(self.rows - 1, 0) + _BORROWED_ROWS)
        return np.where(self.rows > 0, variance, 1.0)


@dataclass(frozen=True)
class GuardedGaussian(CurveFamily, AutomaticFamily, tag="auto-gaussian"):
    """A bell curve for each class. With `shared`, they are all equally wide."""

    name = "gaussian"
    floor = FLOOR
    shared: bool = False

    def requests(self, columns: Names) -> Sequence[Request]:
        return [Measure(columns, self.support, self.on_log)]

    def term(self, tallies: Sequence[Moments], class_counts: Floats) -> Curve:
        curve, present = self.curve(tallies), tallies[0].count
        present_or_not = np.array([present, np.maximum(class_counts - present, 0.0)])
        evidence = np.log(lift(present_or_not, class_counts, self.row_weight)) * (class_counts > 0)
        curve.coefficients[..., CONSTANT] += evidence[0]
        curve.coefficients[..., IF_MISSING] = evidence[1]
        return curve

    def shape(self, moments: Sequence[Moments], coefficients: Floats, limits: Floats) -> None:
        mean, deviation = self._mean_and_deviation(moments[0])
        shape_bell(mean, deviation, coefficients, limits)
        limits[:, 0] = (mean - REACH * deviation).min(axis=1)
        limits[:, 1] = (mean + REACH * deviation).max(axis=1)
        if self.on_log:
            np.exp(limits, out=limits)

    def parameters(self, tallies: Sequence[Moments], class_counts: Floats) -> dict[str, Floats]:
        mean, deviation = self._mean_and_deviation(tallies[0])
        of = " of log" if self.on_log else ""
        return {f"mean{of}": mean, f"deviation{of}": deviation}

    def _mean_and_deviation(self, moments: Moments) -> tuple[Floats, Floats]:
        bells = Bells.of(replace(moments, count=moments.count / self.row_weight))
        mean = np.where(moments.count > 0, moments.mean, bells.origin)
        return mean, bells.unit * np.sqrt(bells.variance(self.shared))


@dataclass(frozen=True)
class GuardedLogNormal(GuardedGaussian, tag="auto-lognormal"):
    """The same, in the logarithm."""

    name = "lognormal"
    support = POSITIVE
    on_log = True
