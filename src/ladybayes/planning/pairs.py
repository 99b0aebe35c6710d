"""Finding the pairs of columns that explain what the model so far gets wrong."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import filterfalse, islice

import numpy as np

from ladybayes.arrays import Codes, Floats
from ladybayes.compiling import summing_kernel
from ladybayes.data.schema import Kind, Schema
from ladybayes.data.table import Names
from ladybayes.errors import SettingError
from ladybayes.families.pair import Pair
from ladybayes.planning.binning import Spread, commonest, favouring_rare_classes
from ladybayes.planning.held_out import CellCounts, HeldOut, Jury
from ladybayes.planning.sample import Sample
from ladybayes.planning.weights import PAIR_TO_ZERO, Scales, Weighing
from ladybayes.scoring.axes import Axis, Bins
from ladybayes.scoring.cell_finding import cells_of
from ladybayes.threads import in_parallel

_ROUNDS, _FEWEST_A_ROUND = 5, 16
_USES_A_ROUND = 3  # of one column, since its pairs tend to explain the same mistakes
_SHORTLIST = 2  # times as many as a round may add
_LEAST_GAIN = 0.2  # nats, times the log of the number of pairs that could be lucky
_THIN_CELL = 4.0  # squared mistakes: a cell with fewer counts for less when screening
_REACHES = (0.5, 1.5, 4.0)
_MOST_CELLS, _ROUGH_CELLS = 32, 5  # on one axis: of a pair's table, and when screening
_MOST_COUNTS = 32_000  # in a pair's table
_MOST_SCREENED = 200_000_000  # pairs x rows x classes


@dataclass(frozen=True)
class Candidate:
    columns: Names
    family: Pair
    held_out: HeldOut


class Pairing:
    """Makes tables for pairs among some columns, which are in a fixed order, strongest first."""

    def __init__(self, columns: Schema, sample: Sample, jury: Jury) -> None:
        self._kinds, self._sample, self._jury = columns, sample, jury
        self._labels = favouring_rare_classes(sample.labels)
        self._n_cells = int(np.clip(np.sqrt(_MOST_COUNTS / jury.n_classes), 4, _MOST_CELLS))
        self._axes: dict[str, tuple[Axis, Codes]] = {}
        self._tried: dict[Names, list[Candidate]] = {}

    def listed(self, pairs: Sequence[Names], so_far: Weighing) -> list[Candidate]:
        """Tables for these pairs, whatever they gain."""
        if unfit := [name for pair in pairs for name in pair if name not in self._kinds]:
            raise SettingError(
                f"Column {unfit[0]!r} cannot be in a pair, as it is text, ignored, or one of a "
                "group of counts."
            )
        return [self._best(pair, so_far)[1] for pair in pairs]

    def search(
        self, most: int, scales: Scales, so_far: Weighing
    ) -> tuple[list[Candidate], Weighing]:
        """Add a few pairs at a time, and weigh everything again after each round."""
        jury = self._jury
        if len(self._kinds) < 2:
            return [], so_far
        affordable = int(np.sqrt(2 * _MOST_SCREENED / (len(jury.rows) * jury.n_classes + 1000)))
        columns = list(self._kinds)[: max(affordable, 8)]
        rough = [self._cut(name, _ROUGH_CELLS) for name in columns]
        rough_cells = np.array([jury.among(cells) for _, cells in rough])
        a_round = max(-(-most // _ROUNDS), _FEWEST_A_ROUND)

        found: list[Candidate] = []
        taken: set[Names] = set()
        for _ in range(_ROUNDS):
            ranked = self._screen(columns, rough_cells, so_far)
            shortlist = list(islice(filterfalse(taken.__contains__, ranked), _SHORTLIST * a_round))
            new = self._pick(shortlist, min(a_round, most - len(found)), so_far)
            if not new:
                break
            taken.update(each.columns for each in new)
            found += new
            so_far = scales.weigh([each.held_out for each in found], so_far)
            found = [each for each, weight in zip(found, so_far.pairs, strict=True) if weight > 0]
            so_far = replace(so_far, pairs=so_far.pairs[so_far.pairs > 0])
            if len(found) == most:
                break
        return found, so_far

    def _screen(self, columns: list[str], cells: Codes, so_far: Weighing) -> Iterator[Names]:
        """Rank pairs by how much the mistakes pile up in the cells of a rough table."""
        jury = self._jury
        mistakes = -so_far.probabilities
        mistakes[np.arange(len(mistakes)), jury.codes] += 1.0
        # What a row adds to its cell's square by itself is no sign of a pattern.
        alone = (mistakes**2).sum(axis=1) * jury.weights * jury.singles
        mistakes *= jury.weights[:, None]
        firsts, seconds = np.triu_indices(len(columns), 1)
        side = _ROUGH_CELLS + 2

        def screen(first: int) -> Floats:
            scores, sums = np.empty(len(cells)), np.empty((side * side, jury.n_classes + 1))
            _pile_up(cells, first, side, mistakes, alone, sums, scores)
            return scores[first + 1 :]

        scores = np.concatenate(in_parallel(screen, range(len(cells)), len(firsts) * mistakes.size))
        best = np.argsort(-scores.round(6), kind="stable")
        place_of = self._sample.table.places.__getitem__
        for first, second in zip(firsts[best], seconds[best], strict=True):
            yield tuple(sorted([columns[first], columns[second]], key=place_of))

    def _pick(self, shortlist: list[Names], most: int, so_far: Weighing) -> list[Candidate]:
        least = max(_LEAST_GAIN * np.log(len(self._kinds) ** 2 / 2), 1.0)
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

    def _best(self, columns: Names, so_far: Weighing) -> tuple[float, Candidate]:
        """The smoothing of a pair that would gain most from one Newton step, and that gain."""
        if columns not in self._tried:
            self._tried[columns] = self._candidates(columns)

        def gain(candidate: Candidate) -> float:
            term, jury = candidate.held_out, self._jury
            slope, curvature = _pull(
                term.cells, term.others, term.own, jury.codes, jury.weights, so_far.probabilities
            )
            return round(slope * abs(slope) / (curvature + PAIR_TO_ZERO) / 2, 6)

        return max(((gain(each), each) for each in self._tried[columns]), key=lambda pair: pair[0])

    def _candidates(self, columns: Names) -> list[Candidate]:
        for name in columns:
            if name not in self._axes:
                self._axes[name] = self._cut(name, self._n_cells)
        (first, down), (second, across) = (self._axes[name] for name in columns)
        cells = down * second.n_cells + across
        tally = CellCounts.of(cells, [first.n_cells, second.n_cells], self._sample.labels)
        cells = self._jury.among(cells)

        def candidate(reach: float) -> Candidate:
            family = Pair.on((first, second), reach)
            tables = family.evidence(tally.counts, tally.class_counts, tally.left_out)
            others, own = (each.reshape(-1, self._jury.n_classes) for each in tables)
            return Candidate(columns, family, HeldOut(cells, others, own))

        has_bins = isinstance(first, Bins) or isinstance(second, Bins)
        return [candidate(reach) for reach in (_REACHES if has_bins else [0.0])]

    def _cut(self, column: str, most: int) -> tuple[Axis, Codes]:
        table = self._sample.table
        axis: Axis
        if self._kinds[column] is Kind.CATEGORY:
            axis = commonest(column, table, self._sample.labels, most)
        else:
            axis, _ = Spread.of(column, table, self._labels).binned(most)
        return axis, cells_of([axis], table)[0]


def disjoint(pairs: list[Candidate]) -> list[Candidate]:
    """The first pairs that share no column. Only such pairs can all count in full."""
    kept: list[Candidate] = []
    for pair in pairs:
        if all(set(pair.columns).isdisjoint(other.columns) for other in kept):
            kept.append(pair)
    return kept


@summing_kernel
def _pile_up(
    cells: Codes, first: int, side: int, mistakes: Floats, alone: Floats, sums: Floats, out: Floats
) -> None:
    """Score the pairs of one column with each later one, as in a chi-squared test."""
    n_classes = mistakes.shape[1]
    for second in range(first + 1, len(cells)):
        for cell in range(len(sums)):
            for label in range(n_classes + 1):
                sums[cell, label] = 0.0
        for row in range(len(alone)):
            place = np.uint32(cells[first, row] * side + cells[second, row])
            for label in range(n_classes):
                sums[place, label] += mistakes[row, label]
            sums[place, np.uint32(n_classes)] += alone[row]
        score = 0.0
        for cell in range(len(sums)):
            square, chance = 0.0, sums[cell, n_classes]
            for label in range(n_classes):
                square += sums[cell, label] ** 2
            score += (square - chance) / (chance + _THIN_CELL)
        out[second] = score


@summing_kernel
def _pull(
    cells: Codes, others: Floats, own: Floats, codes: Codes, weights: Floats, probabilities: Floats
) -> tuple[float, float]:
    """How fast the loss falls, and its curvature, as a new term's weight rises from 0."""
    slope, curvature = 0.0, 0.0
    for row in range(len(codes)):
        cell, truth = np.uint32(cells[row]), np.uint32(codes[row])
        mean, square = 0.0, 0.0
        for label in range(probabilities.shape[1]):
            mean += probabilities[row, label] * others[cell, label]
            square += probabilities[row, label] * others[cell, label] ** 2
        seen, unseen, chance = others[cell, truth], own[cell, truth], probabilities[row, truth]
        mean += chance * (unseen - seen)
        square += chance * (unseen * unseen - seen * seen)
        slope += weights[row] * (unseen - mean)
        curvature += weights[row] * (square - mean * mean)
    return slope, curvature
