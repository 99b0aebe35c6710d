"""The exponential family: a density that falls steadily from 0."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ladybayes.arrays import Floats
from ladybayes.families.curves import FAR, BinnableFamily, mean_or_floor
from ladybayes.scoring.forms import CONSTANT, LINEAR
from ladybayes.scoring.support import NON_NEGATIVE
from ladybayes.tallies.moments import Moments


@dataclass(frozen=True)
class Exponential(BinnableFamily, tag="exponential"):
    """For amounts from 0 up of which small ones are the most common, such as waiting times.

    Parameters
    ----------
    bins : int, optional
        Take each row at the middle of one of so many bins.
    """

    name = "exponential"
    support = NON_NEGATIVE

    def shape(self, moments: Sequence[Moments], coefficients: Floats, limits: Floats) -> None:
        mean = mean_or_floor(moments[0])
        coefficients[..., CONSTANT] = -np.log(mean)
        coefficients[..., LINEAR] = -1 / mean
        limits[:, 0], limits[:, 1] = 0.0, FAR * mean.max(axis=1)

    def parameters(self, tallies: Sequence[Moments], class_counts: Floats) -> dict[str, Floats]:
        return {"mean": mean_or_floor(tallies[0].filled())}
