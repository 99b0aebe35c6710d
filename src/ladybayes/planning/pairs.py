"""Finding the pairs of columns that explain what the model so far gets wrong."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import filterfalse, islice

import numpy as np

from ladybayes.arrays import Codes, Floats
from ladybayes.compiling import summing_kernel
from ladybayes.data.table import Names
from ladybayes.errors import SettingError
from ladybayes.families.pair import Pair
from ladybayes.i18n import _
from ladybayes.intrinsics import LANES
from ladybayes.planning.constants import TUNING
from ladybayes.planning.folds import Folds
from ladybayes.planning.held_out import HeldOut, ValidationRows
from ladybayes.planning.sample import Sample
from ladybayes.planning.screening import chi_squared
from ladybayes.planning.weights import FittedWeights, WeightFitter
from ladybayes.scoring.axes import Axis, Bins
from ladybayes.threads import in_parallel

_ROUNDS, _FEWEST_A_ROUND = 5, 16
_USES_A_ROUND = 3  # of one column, since its pairs tend to explain the same residuals
_SHORTLIST = 2  # times as many as a round may add
_LEAST_GAIN = 0.5  # nats, times the log of the number of pairs that could be lucky
_THIN_CELL = 4.0  # squared residuals: a cell with fewer counts for less when screening
_BANDWIDTHS = (0.5, 1.5, 4.0)
_MOST_CELLS, _ROUGH_CELLS = 32, 5  # on one axis: of a pair's table, and when screening
_MOST_COUNTS = 32_000  # in a pair's table
_MOST_SCREENED = 200_000_000  # pairs x rows x classes


@dataclass(frozen=True)
class Candidate:
    columns: Names
    family: Pair
    held_out: HeldOut


class PairSearch:
    """Makes tables for pairs among some columns, which are in a fixed order, strongest first."""

    def __init__(
        self, columns: list[str], sample: Sample, folds: Folds, validation: ValidationRows
    ) -> None:
        self._columns, self._sample, self._validation = columns, sample, validation
        self._folds = folds
        self._n_cells = int(np.clip(np.sqrt(_MOST_COUNTS / validation.n_classes), 4, _MOST_CELLS))
        self._axes: dict[str, tuple[Axis, Codes]] = {}
        self._tried: dict[Names, list[Candidate]] = {}

    def listed(self, pairs: Sequence[Names], so_far: FittedWeights) -> list[Candidate]:
        """Tables for these pairs, whatever they gain."""
        if unfit := [name for pair in pairs for name in pair if name not in self._columns]:
            raise SettingError(
                _(
                    "Column {name!r} cannot be in a pair, as it is text, ignored, or one of a "
                    "group of counts.",
                    name=unfit[0],
                )
            )
        return [self._best(pair, so_far)[1] for pair in pairs]

    def best(
        self, most: int, fitter: WeightFitter, so_far: FittedWeights
    ) -> tuple[list[Candidate], FittedWeights]:
        """Add a few pairs at a time, and weigh everything again after each round."""
        validation = self._validation
        if len(self._columns) < 2:
            return [], so_far
        affordable = int(
            np.sqrt(2 * _MOST_SCREENED / (len(validation.rows) * validation.n_classes + 1000))
        )
        columns = self._columns[: max(affordable, 8)]
        rough = [self._cut(name, _ROUGH_CELLS) for name in columns]
        rough_cells = np.array([validation.among(cells) for _, cells in rough])
        a_round = max(-(-most // _ROUNDS), _FEWEST_A_ROUND)

        found: list[Candidate] = []
        taken: set[Names] = set()
        for _round in range(_ROUNDS):
            ranked = self._screen(columns, rough_cells, so_far)
            shortlist = list(islice(filterfalse(taken.__contains__, ranked), _SHORTLIST * a_round))
            new = self._pick(shortlist, min(a_round, most - len(found)), so_far)
            if not new:
                break
            taken.update(each.columns for each in new)
            found += new
            so_far = fitter.fit([each.held_out for each in found], so_far)
            found = [each for each, weight in zip(found, so_far.extra, strict=True) if weight > 0]
            so_far = replace(so_far, extra=so_far.extra[so_far.extra > 0])
            if len(found) == most:
                break
        return found, so_far

    def _screen(self, columns: list[str], cells: Codes, so_far: FittedWeights) -> Iterator[Names]:
        """Rank pairs by how much the residuals gather in the cells of a rough table."""
        validation = self._validation
        residuals = -so_far.probabilities
        residuals[np.arange(len(residuals)), validation.codes] += 1.0
        # What a row adds to its cell's square by itself is no sign of a pattern.
        squares = (residuals**2).sum(axis=1) * validation.weights**2
        residuals *= validation.weights[:, None]
        firsts, seconds = np.triu_indices(len(columns), 1)
        residuals = np.pad(residuals, [(0, 0), (0, -validation.n_classes % LANES)])

        def screen(first: int) -> Floats:
            later = cells[first + 1 :]
            return np.asarray(chi_squared(cells[first], later, residuals, squares, _THIN_CELL)[0])

        scores = np.concatenate(
            in_parallel(screen, range(len(cells)), len(firsts) * residuals.size)
        )
        best = np.argsort(-scores.round(6), kind="stable")
        place_of = self._sample.table.places.__getitem__
        for first, second in zip(firsts[best], seconds[best], strict=True):
            yield tuple(sorted([columns[first], columns[second]], key=place_of))

    def _pick(self, shortlist: list[Names], most: int, so_far: FittedWeights) -> list[Candidate]:
        least = max(_LEAST_GAIN * np.log(len(self._columns) ** 2 / 2), 1.0)
        picked: list[Candidate] = []
        uses: Counter[str] = Counter()
        work = len(shortlist) * so_far.probabilities.size
        gains = in_parallel(lambda pair: self._best(pair, so_far), shortlist, work)
        for gain, candidate in sorted(gains, key=lambda each: -each[0]):
            is_fresh = all(uses[name] < _USES_A_ROUND for name in candidate.columns)
            if gain > least and is_fresh and len(picked) < most:
                picked.append(candidate)
                uses.update(candidate.columns)
        return picked

    def _best(self, columns: Names, so_far: FittedWeights) -> tuple[float, Candidate]:
        """The smoothing of a pair that would gain most from one Newton step, and that gain."""
        if columns not in self._tried:
            self._tried[columns] = self._candidates(columns)

        def gain(candidate: Candidate) -> float:
            term, validation = candidate.held_out, self._validation
            slope, hessian = _newton_terms(
                term.cells, term.table, validation.codes, validation.weights, so_far.probabilities
            )
            return round(slope * abs(slope) / (hessian + TUNING.extra_ridge) / 2, 6)

        return max(((gain(each), each) for each in self._tried[columns]), key=lambda pair: pair[0])

    def _candidates(self, columns: Names) -> list[Candidate]:
        for name in columns:
            if name not in self._axes:
                self._axes[name] = self._cut(name, self._n_cells)
        (first, down), (second, across) = (self._axes[name] for name in columns)
        cells = (down * second.n_cells + across)[None]
        counts = self._folds.count(cells, first.n_cells * second.n_cells)
        n_folds, n_classes = len(counts.training), self._validation.n_classes
        training = counts.training.reshape(n_folds, first.n_cells, second.n_cells, n_classes)

        def candidate(bandwidth: float) -> Candidate:
            family = Pair.on((first, second), bandwidth)
            lifts = family.lifts(training, counts.class_counts).reshape(n_folds, 1, -1, n_classes)
            return Candidate(columns, family, *self._validation.held_out(self._folds, cells, lifts))

        has_bins = isinstance(first, Bins) or isinstance(second, Bins)
        return [candidate(bandwidth) for bandwidth in (_BANDWIDTHS if has_bins else [0.0])]

    def _cut(self, column: str, most: int) -> tuple[Axis, Codes]:
        return self._sample.binned.cut(column, most)


def disjoint(pairs: list[Candidate]) -> list[Candidate]:
    """The first pairs that share no column. Only such pairs can all count in full."""
    kept: list[Candidate] = []
    for pair in pairs:
        if all(set(pair.columns).isdisjoint(other.columns) for other in kept):
            kept.append(pair)
    return kept


@summing_kernel
def _newton_terms(
    cells: Codes, table: Floats, codes: Codes, weights: Floats, probabilities: Floats
) -> tuple[float, float]:
    """How fast the loss falls, and its second derivative, as a new term's weight rises from 0."""
    slope, hessian = 0.0, 0.0
    for row in range(len(codes)):
        cell, mean, square = np.uint32(cells[row]), 0.0, 0.0
        for label in range(probabilities.shape[1]):
            mean += probabilities[row, label] * table[cell, label]
            square += probabilities[row, label] * table[cell, label] ** 2
        slope += weights[row] * (table[cell, np.uint32(codes[row])] - mean)
        hessian += weights[row] * (square - mean * mean)
    return slope, hessian
