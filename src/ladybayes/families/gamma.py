"""The gamma family: a skewed hump above 0."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ladybayes.arrays import Floats
from ladybayes.data.table import Names
from ladybayes.families.curves import FAR, CurveFamily
from ladybayes.scoring.forms import CONSTANT, LINEAR, LOG_LINEAR
from ladybayes.scoring.support import POSITIVE
from ladybayes.tallies.moments import Moments
from ladybayes.tallies.requests import Measure, Request

_LARGEST_SHAPE = 1e7  # beyond it, the evidence is a small difference of huge numbers


@dataclass(frozen=True)
class Gamma(CurveFamily, tag="gamma"):
    """For skewed amounts above 0. Shape and scale are those of maximum likelihood."""

    name = "gamma"
    support = POSITIVE

    def requests(self, columns: Names) -> Sequence[Request]:
        return [Measure(columns, POSITIVE, log, refuse_as=self.name) for log in (False, True)]

    def shape(self, moments: Sequence[Moments], coefficients: Floats, limits: Floats) -> None:
        from scipy.special import gammaln

        shape, scale = _fit(*moments)
        coefficients[..., CONSTANT] = -gammaln(shape) - shape * np.log(scale)
        coefficients[..., LINEAR] = -1 / scale
        coefficients[..., LOG_LINEAR] = shape - 1
        limits[:, 0], limits[:, 1] = 0.0, FAR * moments[0].mean.max(axis=1)

    def parameters(self, tallies: Sequence[Moments], class_counts: Floats) -> dict[str, Floats]:
        with np.errstate(all="ignore"):
            shape, scale = _fit(*(tally.filled() for tally in tallies))
        return {"shape": shape, "scale": scale}


def _fit(values: Moments, logs: Moments) -> tuple[Floats, Floats]:
    """Solve log(shape) - digamma(shape) = log(mean) - mean(log) by Newton's method."""
    from scipy.special import digamma, polygamma

    gap = np.log(values.mean) - logs.mean
    # Where the gap is so small, rounding spoils it, and the method of moments agrees with it.
    narrow = np.minimum((values.mean / values.deviation) ** 2, _LARGEST_SHAPE)
    is_narrow, gap = narrow > 1e5, np.maximum(gap, 1e-6)
    shape = (3 - gap + np.sqrt((gap - 3) ** 2 + 24 * gap)) / (12 * gap)
    for _ in range(4):
        shape -= (np.log(shape) - digamma(shape) - gap) / (1 / shape - polygamma(1, shape))
    shape = np.where(is_narrow, narrow, shape)
    return shape, values.mean / shape
