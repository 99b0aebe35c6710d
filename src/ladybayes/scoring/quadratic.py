"""The form of evidence that reads several number columns together: a multivariate bell curve."""

from dataclasses import dataclass, replace
from functools import cached_property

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
       pull = P z, and sums over that one cell, if there is one:
           distance = z . pull - sum(pull[i]^2 / P[i, i])
           height = log_roots - sum(log P[i, i]) / 2
       With more cells not known, the rest are taken as uncorrelated, `weight` gives way to
       `weight_apart`, distance = z . z, and height = 0;
    5. fall = (freedom + n) * log(1 + distance / freedom) / 2, or distance / 2 if `freedom` is None;
    6. the evidence is weight * (height + sum of the known log scales[i] - fall) + offsets * n / d.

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

    @cached_property
    def _diagonals(self) -> Floats:
        return np.diagonal(self.precisions, axis1=1, axis2=2)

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

    def evidence(self, cells: Floats) -> Floats:
        """From cells of shape (columns, rows), as (classes, rows)."""
        known = np.isfinite(cells)
        n_known = known.sum(axis=0)
        values = cells.clip(self.limits[:, :1], self.limits[:, 1:])
        values[self.on_log] = np.log(values[self.on_log])
        short = np.flatnonzero(n_known == len(cells) - 1)
        absent = known[:, short].argmin(axis=0)
        is_apart = n_known < len(cells) - 1

        distances = np.empty((self.n_classes, cells.shape[1]))
        for label, distance in enumerate(distances):
            z = (values - self.centres[label, :, None]) * self.scales[label, :, None]
            np.copyto(z, 0.0, where=~known)
            pull = self.precisions[label] @ z
            np.copyto(pull, z, where=is_apart)
            np.einsum("ir,ir->r", z, pull, out=distance)
            distance[short] -= pull[absent, short] ** 2 / self._diagonals[label, absent]

        heights = np.log(self.scales) @ known + self.log_roots[:, None] * ~is_apart
        heights[:, short] -= np.log(self._diagonals)[:, absent] / 2
        if self.freedom is None:
            falls = distances / 2
        else:
            falls = (self.freedom + n_known) * np.log1p(distances / self.freedom) / 2
        weights = np.where(is_apart, self.weight_apart, self.weight)
        evidence: Floats = weights * (heights - falls)
        evidence += self.offsets[:, None] * (n_known / len(cells))
        return evidence
