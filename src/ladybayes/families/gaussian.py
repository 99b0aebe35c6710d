"""The Gaussian family: a bell curve."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ladybayes.arrays import Floats
from ladybayes.errors import SettingError
from ladybayes.families.base import require_number
from ladybayes.families.curves import FAR, BinnableFamily, spread_or_floor
from ladybayes.i18n import _
from ladybayes.scoring.forms import CENTRE, CONSTANT, SHARPNESS
from ladybayes.tallies.moments import Moments


@dataclass(frozen=True)
class Gaussian(BinnableFamily, tag="gaussian"):
    """A bell curve for each class.

    Parameters
    ----------
    bins : int, optional
        Take each row at the middle of one of so many bins, and divide the variance by n - 1.
    smoothing : float
        This share of the column's overall variance is added to each class's.
    ddof : 0 or 1
        The variance is over n - ddof. Many textbooks use n - 1.
    """

    name = "gaussian"
    smoothing: float = 0.0
    ddof: int = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        require_number(_("The variance smoothing"), self.smoothing)
        if self.ddof not in (0, 1):
            raise SettingError(_("ddof must be 0 or 1, not {value!r}.", value=self.ddof))

    def deviation(self, moments: Moments) -> Floats:
        deviation = moments.deviation
        if self.ddof or self.bins is not None:
            rows = np.maximum(moments.count, 2.0)
            deviation = deviation * np.sqrt(rows / (rows - 1))
        if self.smoothing:
            deviation = np.hypot(deviation, np.sqrt(self.smoothing) * moments.pooled().deviation)
        return spread_or_floor(deviation, moments)

    def shape(self, moments: Sequence[Moments], coefficients: Floats, limits: Floats) -> None:
        shape_bell(moments[0].mean, self.deviation(moments[0]), coefficients, limits)

    def parameters(self, tallies: Sequence[Moments], class_counts: Floats) -> dict[str, Floats]:
        moments = tallies[0].filled()
        return {"mean": moments.mean, "deviation": self.deviation(moments)}


def shape_bell(mean: Floats, deviation: Floats, coefficients: Floats, limits: Floats) -> None:
    """Write the log density of a normal distribution into a curve's arrays."""
    coefficients[..., CONSTANT] = -0.5 * np.log(2 * np.pi) - np.log(deviation)
    coefficients[..., CENTRE] = mean
    coefficients[..., SHARPNESS] = np.sqrt(0.5) / deviation
    margin = FAR * deviation
    limits[:, 0], limits[:, 1] = (mean - margin).min(axis=1), (mean + margin).max(axis=1)
