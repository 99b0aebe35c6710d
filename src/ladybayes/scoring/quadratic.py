"""The form of evidence that reads several number columns together: a multivariate bell curve."""

from dataclasses import dataclass, replace

import numpy as np

from ladybayes.arrays import Floats, Mask
from ladybayes.data.table import Names


@dataclass(frozen=True, eq=False)
class Quadratic:
    """A multivariate normal or Student density for each class. For a row and a class:

    1. a cell is known if it is a finite number, and n of the d cells are;
    2. u[i] is the cell, clipped to `limits`, or the log of that where `on_log`;
    3. z[i] = (u[i] - centres[i]) * scales[i] for a known cell, and 0 for any other;
    4. with at most one cell not known, the density of the rest is exact. With P for `precisions`,
       slope = P z, and sums over that one cell, if there is one:
           distance = z . slope - sum(slope[i]^2 / P[i, i])
           height = log_roots - sum(log P[i, i]) / 2
       With more cells not known, the rest are taken as uncorrelated, `weight` gives way to
       `weight_apart`, distance = z . z, and height = 0;
    5. exponent = (freedom + n) * log(1 + distance / freedom) / 2, or with no `freedom`,
       distance / 2;
    6. evidence = weight * (height + sum of the known log scales[i] - exponent) + offsets * n / d.

    So a row with no known cell gives no evidence.
    """

    columns: Names
    limits: Floats  # (columns, 2), finite, and positive where `on_log`
    on_log: Mask  # (columns,)
    centres: Floats  # (classes, columns)
    scales: Floats  # (classes, columns): one over the standard deviations
    precisions: Floats  # (classes, columns, columns): the inverses of the correlation matrices
    log_roots: Floats  # (classes,): half the log determinant of each
    offsets: Floats  # (classes,)
    freedom: float | None = None  # Student's degrees of freedom; None is the normal density
    weight: float = 1.0
    weight_apart: float = 1.0

    @property
    def n_classes(self) -> int:
        return len(self.centres)

    def weighted(self, weights: Floats, offsets: Floats) -> "Quadratic":
        weight = float(weights[0])
        return replace(
            self,
            offsets=weight * self.offsets + offsets[0],
            weight=weight * self.weight,
            weight_apart=weight * self.weight_apart,
        )

    def typical_cells(self) -> Floats:
        """Points that have each class's mean and covariance, as (columns, classes, points)."""
        values, vectors = np.linalg.eigh(self.precisions)
        roots = (vectors * np.sqrt(len(self.columns) / values[:, None])) @ vectors.swapaxes(1, 2)
        steps = np.concatenate([roots, -roots], axis=2) / self.scales[..., None]
        cells: Floats = (self.centres[..., None] + steps).swapaxes(0, 1)
        cells[self.on_log] = np.exp(cells[self.on_log].clip(max=700))
        return cells
