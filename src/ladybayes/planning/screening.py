"""Chi-squared tests of a booster's residuals, summed in the cells of coarse tables.

A group of columns' score is how many standard errors its statistic is above chance.
"""

import math
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from ladybayes.arrays import Codes, Floats
from ladybayes.compiling import summing_kernel
from ladybayes.intrinsics import LANES, fused, store, vector_at
from ladybayes.planning.boosting import Booster
from ladybayes.planning.cut_columns import CutColumn

Group = tuple[int, ...]
"""Some columns, by their places in rising order."""

_BINS, _CATEGORIES = 5, 6  # on each axis
_SIDE = 8  # has room for those, and for the blank and unseen cells
_THIN_CELL = 1.0  # squared residuals: a cell with less counts for less
_FALSE_DISCOVERIES = 0.2  # the share of the accepted groups that may be luck


class Screen:
    """With `net`, a group's score leaves out what its columns and pairs explain by themselves."""

    def __init__(self, booster: Booster, columns: Sequence[CutColumn]) -> None:
        self._residuals = residuals = booster.residuals()
        self._squares = np.einsum("rc,rc,r->r", residuals, residuals, booster.weights)
        residuals *= booster.weights[:, None]
        self._n_classes = booster.n_classes
        coarse = [each.coarsened(_BINS if each.is_ordered else _CATEGORIES) for each in columns]
        self._cells = cells = np.array([each.cells for each in coarse])

        self._excess, self._error = excess, error = np.zeros((2, len(cells), len(cells)))
        for at in range(len(cells)):
            excess[at, at:], error[at, at:] = self._crossed(cells[at], cells[at:])
        self._in_one = np.diagonal(excess).clip(min=0.0)  # a column crossed with itself
        self._in_two = np.triu(excess - self._in_one - self._in_one[:, None], 1)

    def pairs(self, net: bool) -> dict[Group, float]:
        places = firsts, seconds = np.triu_indices(len(self._cells), 1)
        scores = (self._in_two if net else self._excess)[places] / self._error[places]
        groups = zip(firsts.tolist(), seconds.tolist(), strict=True)
        return dict(zip(groups, scores.round(6).tolist(), strict=True))

    def triples(self, seeds: Iterable[Group], net: bool) -> dict[Group, float]:
        """Of each of these pairs with every third column."""
        cells, in_one = self._cells, self._in_one
        in_two = (self._in_two + self._in_two.T).clip(min=0.0)
        found: dict[Group, float] = {}
        for a, b in seeds:
            excess, error = self._crossed(cells[a] * _SIDE + cells[b], cells)
            if net:
                excess -= in_one[a] + in_one[b] + in_one + in_two[a, b] + in_two[a] + in_two[b]
            scores = enumerate((excess / error).round(6).tolist())
            found |= {tuple(sorted((a, b, c))): score for c, score in scores if c not in (a, b)}
        return found

    def _crossed(self, first: Codes, others: Codes) -> Floats:
        """The excess over chance, and its error, of the table of `first` by each of `others`."""
        out = chi_squared(first, others, self._residuals, self._squares, _THIN_CELL)
        out[1] *= math.sqrt(2 / (self._n_classes - 1))
        return out


def chi_squared(
    first: Codes, others: Codes, residuals: Floats, squares: Floats, thin_cell: float
) -> Floats:
    """Of `first` by each of `others`: chi-squared less its degrees of freedom, and their root.

    `residuals` has one column, or a multiple of LANES. `squares` has each row's sum of squares.
    """
    sums = np.empty(((first.max() + 1) * _SIDE, residuals.shape[1] + 1))
    out = np.empty((2, len(others)))
    _chi_squared(first, others, residuals, squares, thin_cell, sums, out)
    return out


def discoveries(scores: Mapping[Group, float]) -> list[Group]:
    """The groups that the Benjamini-Hochberg procedure accepts."""
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    chances = np.array([math.erfc(scores[group] / math.sqrt(2)) / 2 for group in ranked])
    passes = chances * len(ranked) <= _FALSE_DISCOVERIES * np.arange(1, len(ranked) + 1)
    return ranked[: np.flatnonzero(passes).max(initial=-1) + 1]


@summing_kernel
def _chi_squared(
    first: Codes,
    others: Codes,
    residuals: Floats,
    squares: Floats,
    thin_cell: float,
    sums: Floats,
    out: Floats,
) -> None:
    width = residuals.shape[1]
    for other in range(len(others)):
        for cell in range(len(sums)):
            for label in range(width + 1):
                sums[cell, label] = 0.0
        if width == 1:
            for row in range(len(squares)):
                place = np.uint32(first[row] * _SIDE + others[other, row])
                sums[place, 0] += residuals[row, 0]
                sums[place, 1] += squares[row]
        else:
            for row in range(len(squares)):
                place = np.uint32(first[row] * _SIDE + others[other, row])
                for label in range(0, width, LANES):
                    at, own = place * (width + 1) + label, vector_at(residuals, row * width + label)
                    store(sums, at, fused(1.0, own, vector_at(sums, at)))
                sums[place, np.uint32(width)] += squares[row]
        excess, freedom = 0.0, 1.0
        for cell in range(len(sums)):
            square, chance = 0.0, sums[cell, width]
            for label in range(width):
                square += sums[cell, label] ** 2
            excess += (square - chance) / (chance + thin_cell)
            freedom += (chance / (chance + thin_cell)) ** 2
        out[0, other], out[1, other] = excess, math.sqrt(freedom)
