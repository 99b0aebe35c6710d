"""The joint Gaussian family: one bell over a group of columns, with their correlations."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ladybayes.arrays import Floats, Mask
from ladybayes.data.table import Names
from ladybayes.errors import SettingError
from ladybayes.families.base import Family, require_number
from ladybayes.families.smoothed import AutomaticFamily
from ladybayes.i18n import _
from ladybayes.scoring.quadratic import Quadratic
from ladybayes.tallies.comoments import LARGEST_CELL, Comoments, comoments
from ladybayes.tallies.requests import Request

_MOST_COLUMNS = 1_000
_MOST_LISTED = 16  # columns whose correlations are shown
_LEAST_VARIANCE = 1e-9  # within a class, as a share of the column's
_LEAST_EIGENVALUE = 1e-6  # of a correlation matrix, which columns that are copies make singular
_FAR = 1e6  # deviations from a column's mean, beyond which a cell is clipped


@dataclass(frozen=True)
class JointGaussian(Family, tag="joint_gaussian"):
    """A multivariate normal distribution for each class, as in quadratic discriminant analysis.

    Parameters
    ----------
    shrinkage : float
        Each class's covariance borrows so many rows for each column from the classes' common one.
        With 0, it is the class's own.
    """

    name = "joint_gaussian"
    takes = "group"
    shrinkage: float = 0.5

    def __post_init__(self) -> None:
        require_number("shrinkage", self.shrinkage)

    def requests(self, columns: Names) -> Sequence[Request]:
        if len(columns) > _MOST_COLUMNS:
            message = _(
                "joint_gaussian takes at most {most:,} columns, not {n:,}.",
                most=_MOST_COLUMNS,
                n=len(columns),
            )
            raise SettingError(message)
        return [partial(comoments, columns, *self._reading(len(columns)))]

    def term(self, tallies: Sequence[Comoments], class_counts: Floats) -> Quadratic:
        tally = tallies[0]
        counts, means = np.diagonal(tally.count), np.diagonal(tally.mean)  # (classes, columns)
        origin, unit = _overall(counts, means, np.diagonal(tally.products))
        covariances = self._covariances(tally, unit)
        variances = np.diagonal(covariances, axis1=1, axis2=2).clip(min=_LEAST_VARIANCE)
        precisions, log_roots = _inverted(_as_correlations(covariances, variances))
        limits = origin[:, None] + _FAR * unit[:, None] * [-1.0, 1.0]
        centres, scales = np.where(counts > 0, means, origin), variances**-0.5 / unit
        arrays = centres, scales, precisions, log_roots, np.zeros(len(class_counts))
        return Quadratic(tally.columns, limits, np.zeros(len(limits), bool), *arrays)

    def parameters(self, tallies: Sequence[Comoments], class_counts: Floats) -> dict[str, Floats]:
        term = self.term(tallies, class_counts)
        found: dict[str, Floats] = {}
        names = [
            f"log {name}" if log else name
            for name, log in zip(term.columns, term.on_log, strict=True)
        ]
        for at, name in enumerate(names):
            found[f"mean of {name}"] = term.centres[None, :, at]
            found[f"deviation of {name}"] = 1 / term.scales[None, :, at]
        if len(names) <= _MOST_LISTED:
            correlations = np.linalg.inv(term.precisions).astype(np.float64)
            for a, b in itertools.combinations(range(len(names)), 2):
                found[f"correlation of {names[a]} and {names[b]}"] = correlations[None, :, a, b]
        return found

    def _reading(self, n_columns: int) -> tuple[Floats, Mask]:
        """The limits to which the cells are clipped, and whose logarithms are taken."""
        return np.tile([-LARGEST_CELL, LARGEST_CELL], (n_columns, 1)), np.zeros(n_columns, bool)

    def _covariances(self, tally: Comoments, unit: Floats) -> Floats:
        """As (classes, columns, columns), in the columns' `unit`s."""
        count = tally.count.transpose(2, 0, 1)
        products = tally.products.transpose(2, 0, 1) / unit / unit[:, None]
        borrowed = self.shrinkage * len(unit) + 1e-12
        # The common covariance is itself shrunk, toward no correlation.
        uncorrelated = 2 * borrowed * (1 - np.eye(len(unit))) + 1e-12
        common = products.sum(axis=0) / (count.sum(axis=0) + uncorrelated)
        covariances: Floats = (products + borrowed * common) / (count + borrowed)
        return covariances


@dataclass(frozen=True)
class JointStudent(JointGaussian, AutomaticFamily, tag="joint_student"):
    """The automatic choice: clipped cells and heavy tails, so that odd rows give mild evidence."""

    limits: tuple[tuple[float, float], ...] = ()
    on_log: tuple[bool, ...] = ()
    freedom: float = 8.0

    def __post_init__(self) -> None:
        JointGaussian.__post_init__(self)
        AutomaticFamily.__post_init__(self)

    def _reading(self, n_columns: int) -> tuple[Floats, Mask]:
        return np.array(self.limits), np.array(self.on_log)

    def term(self, tallies: Sequence[Comoments], class_counts: Floats) -> Quadratic:
        term = JointGaussian(self.shrinkage * self.row_weight).term(tallies, class_counts)
        limits, on_log = self._reading(len(term.columns))
        # Taken as uncorrelated, each column is counted once for each that it goes with.
        squares = np.linalg.inv(term.precisions) ** 2
        apart = float(1 / np.average(squares.sum(axis=2).mean(axis=1), weights=class_counts + 1e-9))
        return replace(term, limits=limits, on_log=on_log, freedom=self.freedom, weight_apart=apart)


def _overall(counts: Floats, means: Floats, squares: Floats) -> tuple[Floats, Floats]:
    """Each column's mean and standard deviation over all classes. A constant column gets 1."""
    rows = counts.sum(axis=0).clip(min=1e-300)
    mean = (counts / rows * means).sum(axis=0)
    deviation = np.sqrt((squares.clip(min=0) + counts * (means - mean) ** 2).sum(axis=0) / rows)
    return mean, np.where(deviation > 1e-14 * np.abs(mean), deviation, np.abs(mean) + 1.0)


def _as_correlations(covariances: Floats, variances: Floats) -> Floats:
    scales, diagonal = variances**-0.5, np.eye(variances.shape[1], dtype=bool)
    return np.where(diagonal, 1.0, covariances * scales[:, None] * scales[..., None])


def _inverted(correlations: Floats) -> tuple[Floats, Floats]:
    """The inverses, and half their log determinants.

    Correlations that were measured on different rows may contradict each other, which shows as a
    negative eigenvalue. They are then shrunk toward 0, until it is as far above 0 as it was below.
    """
    least = np.linalg.eigvalsh(correlations)[:, :1, None]
    ridge = np.maximum(np.abs(least), _LEAST_EIGENVALUE) - least
    repaired = (correlations + ridge * np.eye(correlations.shape[1])) / (1 + ridge)
    return np.linalg.inv(repaired), -np.linalg.slogdet(repaired)[1] / 2
