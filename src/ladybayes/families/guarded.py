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

_MOST_DEVIATIONS = 4.0  # a value counts as no further beyond the outermost class's mean
_BORROWED_ROWS = 20.0  # a class's own variance is mixed with so many rows of the common one


class ClassMoments(NamedTuple):
    """Each class's moments, as (..., columns, classes), in standard units of the whole column."""

    rows: Floats
    mean: Floats
    squares: Floats
    origin: Floats  # this and the unit are (columns, 1)
    unit: Floats

    @classmethod
    def of(cls, moments: Moments) -> "ClassMoments":
        whole = moments.pooled()
        unit = np.where(whole.deviation > 0, whole.deviation, np.nan)
        mean = np.where(moments.count > 0, moments.mean - whole.mean, 0.0) / unit
        squares = moments.count * (moments.deviation / unit) ** 2
        return cls(moments.count, mean, squares, whole.mean, unit)

    def variance(self, shared: bool) -> Floats:
        freedom = np.maximum(self.rows - 1, 0)
        # Half an imagined row of the whole column's variance keeps constant classes finite.
        variance = self.squares.sum(axis=-1, keepdims=True) + 0.5
        variance /= freedom.sum(axis=-1, keepdims=True) + 0.5
        if not shared:
            variance = (self.squares + _BORROWED_ROWS * variance) / (freedom + _BORROWED_ROWS)
        return np.where(self.rows > 0, variance, 1.0)

    def likelihoods(self, points: Floats, shared: bool) -> Floats:
        """At (columns, points), over the best class's, as (..., columns, points, classes)."""
        deviation = np.sqrt(self.variance(shared))
        low, high = _limits(self.mean, deviation)
        points = ((points - self.origin) / self.unit).clip(low[..., None], high[..., None])
        mean, deviation = (np.moveaxis(each, -1, 0)[..., None] for each in (self.mean, deviation))
        logs = np.subtract(points, mean, order="C") / deviation
        logs = -0.5 * logs**2 - np.log(deviation)
        logs -= logs.max(axis=0)
        return np.moveaxis(np.asarray(np.exp(logs.clip(min=-FLOOR))), 0, -1)


def _limits(mean: Floats, deviation: Floats) -> tuple[Floats, Floats]:
    margin = _MOST_DEVIATIONS * deviation
    return (mean - margin).min(axis=-1), (mean + margin).max(axis=-1)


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
        limits[:, 0], limits[:, 1] = _limits(mean, deviation)
        if self.on_log:
            np.exp(limits, out=limits)

    def parameters(self, tallies: Sequence[Moments], class_counts: Floats) -> dict[str, Floats]:
        mean, deviation = self._mean_and_deviation(tallies[0])
        of = " of log" if self.on_log else ""
        return {f"mean{of}": mean, f"deviation{of}": deviation}

    def _mean_and_deviation(self, moments: Moments) -> tuple[Floats, Floats]:
        standard = ClassMoments.of(replace(moments, count=moments.count / self.row_weight))
        mean = np.where(moments.count > 0, moments.mean, standard.origin)
        return mean, standard.unit * np.sqrt(standard.variance(self.shared))


@dataclass(frozen=True)
class GuardedLogNormal(GuardedGaussian, tag="auto-lognormal"):
    """The same, in the logarithm."""

    name = "lognormal"
    support = POSITIVE
    on_log = True
