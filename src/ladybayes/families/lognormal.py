"""The log-normal family: a bell curve in the logarithm."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ladybayes.arrays import Floats
from ladybayes.families.curves import CurveFamily, spread_or_floor
from ladybayes.families.gaussian import shape_bell
from ladybayes.scoring.support import POSITIVE
from ladybayes.tallies.moments import Moments


@dataclass(frozen=True)
class LogNormal(CurveFamily, tag="lognormal"):
    """For amounts above 0 with a long tail, such as prices."""

    name = "lognormal"
    support = POSITIVE
    on_log = True

    def shape(self, moments: Sequence[Moments], coefficients: Floats, limits: Floats) -> None:
        logs = moments[0]
        shape_bell(logs.mean, spread_or_floor(logs.deviation, logs), coefficients, limits)
        np.exp(limits, out=limits)

    def parameters(self, tallies: Sequence[Moments], class_counts: Floats) -> dict[str, Floats]:
        logs = tallies[0].filled()
        return {"mean of log": logs.mean, "deviation of log": spread_or_floor(logs.deviation, logs)}
