"""The kernel density family: a smoothed histogram on a fine grid."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ladybayes.arrays import Floats
from ladybayes.data.labels import Labels
from ladybayes.data.table import Names, Table
from ladybayes.families.base import Family, pooled_where_empty, require_number, with_special_cells
from ladybayes.families.histogram import distinct_values
from ladybayes.scoring.axes import MISSING, Bins
from ladybayes.scoring.forms import Lookup
from ladybayes.tallies.counts import Counts
from ladybayes.tallies.requests import Count, Request

_EVEN_POINTS, _QUANTILE_POINTS = 384, 128
_BACKGROUND = 1e-3  # of a row, spread over the grid, so that no value is impossible


@dataclass(frozen=True)
class KDE(Family, tag="kde"):
    """For numbers of any smooth shape: a Gaussian bump at each row, which is moved to a grid.

    Parameters
    ----------
    bandwidth : float, optional
        The bumps' deviation, in the column's units. By default each class has its own, by
        Scott's rule.
    grid : tuple of float, optional
        The points at which the density is kept, if they are not to come from the rows.
    """

    name = "kde"
    bandwidth: float | None = None
    grid: tuple[float, ...] | None = None

    def __post_init__(self) -> None:
        require_number("bandwidth", self.bandwidth)
        if self.grid is not None:
            object.__setattr__(self, "grid", tuple(sorted(set(map(float, self.grid)))))

    @property
    def needs_planning(self) -> bool:
        return self.grid is None

    def planned(self, column: str, sample: Table, labels: Labels) -> "KDE":
        values, weights = distinct_values(sample.floats(column), labels)
        if len(values) < 2:
            return replace(self, grid=(0.0,))
        # Even points reach into the tails; quantiles keep detail if an outlier stretches them.
        low, span = values[0], values[-1] - values[0]
        even = low + span * np.linspace(-0.2501, 1.2503, _EVEN_POINTS)
        shares = (np.cumsum(weights) - weights / 2) / weights.sum()
        dense = np.interp((np.arange(_QUANTILE_POINTS) + 0.47) / _QUANTILE_POINTS, shares, values)
        return replace(self, grid=tuple(np.concatenate([even, dense]).tolist()))

    def requests(self, columns: Names) -> Sequence[Request]:
        points = np.array(self.grid or ())
        edges = tuple(np.unique(points[:-1] + np.diff(points) / 2).tolist())
        return [Count((Bins(columns[0], edges),), refuse_as=self.name)]

    def term(self, tallies: Sequence[Counts], class_counts: Floats) -> Lookup:
        counts = pooled_where_empty(tallies[0].counts[:MISSING])
        evidence = np.zeros(counts.shape)
        if len(counts) > 1 and counts.any():
            points, span = self._unit_grid(len(counts))
            gaps = (points[:, None] - points) ** 2
            for label, width in enumerate(self._bandwidths(counts)):
                own, width = counts[:, label], width / span
                bumps = np.exp(gaps[:, own > 0] * (-0.5 / width**2)) / (width * np.sqrt(2 * np.pi))
                density = (bumps * own[own > 0]).sum(axis=1) / own.sum()
                evidence[:, label] = np.log(density + _BACKGROUND / counts.sum()) - np.log(span)
        return Lookup(tallies[0].axes, with_special_cells(evidence))

    def parameters(self, tallies: Sequence[Counts], class_counts: Floats) -> dict[str, Floats]:
        counts = pooled_where_empty(tallies[0].counts[:MISSING])
        usable = len(counts) > 1 and counts.any()
        return {"bandwidth": self._bandwidths(counts)[None]} if usable else {}

    def _unit_grid(self, size: int) -> tuple[Floats, float]:
        points = np.array(self.grid)[:size]
        span = float(points[-1] - points[0])
        return (points - points[0]) / span, span

    def _bandwidths(self, counts: Floats) -> Floats:
        if self.bandwidth:
            return np.full(counts.shape[1], self.bandwidth)
        points, span = self._unit_grid(len(counts))
        rows = counts.sum(axis=0)
        gaps = points[:, None] - (points[:, None] * counts).sum(axis=0) / rows
        deviation = np.sqrt((counts * gaps**2).sum(axis=0) / np.maximum(rows - 1, 1))
        # A class of one value gets a bump as wide as a step of the grid.
        return span * np.where(deviation > 1e-12, deviation * rows**-0.2, 1 / _EVEN_POINTS)
