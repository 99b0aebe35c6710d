"""The Poisson family: how many times something happened."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ladybayes.arrays import Floats
from ladybayes.families.curves import FAR, CurveFamily, mean_or_floor
from ladybayes.scoring.forms import CONSTANT, LINEAR
from ladybayes.scoring.support import COUNTS
from ladybayes.tallies.moments import Moments


@dataclass(frozen=True)
class Poisson(CurveFamily, tag="poisson"):
    """For whole numbers from 0 up."""

    name = "poisson"
    support = COUNTS

    def shape(self, moments: Sequence[Moments], coefficients: Floats, limits: Floats) -> None:
        rate = mean_or_floor(moments[0])
        coefficients[..., CONSTANT] = -rate
        coefficients[..., LINEAR] = np.log(rate)
        limits[:, 0], limits[:, 1] = 0.0, FAR * np.maximum(rate.max(axis=1), 1.0)

    def parameters(self, tallies: Sequence[Moments], class_counts: Floats) -> dict[str, Floats]:
        return {"rate": mean_or_floor(tallies[0].filled())}
