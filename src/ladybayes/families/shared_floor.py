"""scikit-learn's Gaussian, in which every column's variance has the same floor."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ladybayes.arrays import Floats
from ladybayes.data.table import Names
from ladybayes.families.base import require_number
from ladybayes.families.curves import CurveFamily, spread_or_floor
from ladybayes.families.gaussian import shape_bell
from ladybayes.tallies.moments import Moments
from ladybayes.tallies.requests import Measure, Request


@dataclass(frozen=True)
class SharedFloorGaussian(CurveFamily, tag="shared-floor-gaussian"):
    """Each variance gains epsilon = `smoothing` * the largest unweighted variance of any column.

    With `copies`, each column is repeated so many times, once for each of several separate models.
    """

    name = "gaussian"
    smoothing: float = 1e-9
    copies: int = 1

    def __post_init__(self) -> None:
        require_number("var_smoothing", self.smoothing)

    def requests(self, columns: Names) -> Sequence[Request]:
        return [Measure(columns, refuse_as=self.name, weighted=each) for each in (True, False)]

    def root_epsilon(self, unweighted: Moments) -> Floats:
        """The square root, which cannot overflow, for each of the copies."""
        widest: Floats = unweighted.pooled().deviation.reshape(-1, self.copies).max(axis=0)
        return widest * float(np.sqrt(self.smoothing))

    def deviation(self, moments: Moments, unweighted: Moments) -> Floats:
        floor = np.tile(self.root_epsilon(unweighted), len(moments.columns) // self.copies)
        return spread_or_floor(np.hypot(moments.deviation, floor[:, None]), moments)

    def shape(self, moments: Sequence[Moments], coefficients: Floats, limits: Floats) -> None:
        shape_bell(moments[0].mean, self.deviation(*moments), coefficients, limits)

    def parameters(self, tallies: Sequence[Moments], class_counts: Floats) -> dict[str, Floats]:
        moments = tallies[0].filled()
        return {"mean": moments.mean, "deviation": self.deviation(moments, tallies[1])}
