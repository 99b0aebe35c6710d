"""Finding the pairs and triples of columns in whose cells the residuals are not noise."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from ladybayes.arrays import Codes, Floats
from ladybayes.compiling import summing_kernel
from ladybayes.data.table import Names
from ladybayes.errors import SettingError
from ladybayes.families import AUTO
from ladybayes.i18n import _
from ladybayes.intrinsics import LANES, fused, store, vector_at
from ladybayes.model.settings import Settings
from ladybayes.planning.boosting import Booster
from ladybayes.planning.cut_columns import CutColumn
from ladybayes.planning.settings_checks import learns_weights

Group = tuple[int, ...]
"""Some columns, by their places in rising order."""

_MOST_SCREENED = 200_000_000  # pairs x rows x classes
_ROUGH_BINS, _ROUGH_CATEGORIES = 5, 6  # on each axis when screening
_SIDE = 8  # has room for those, and for the blank and unseen cells
_FALSE_DISCOVERIES = 0.2  # the share of the proposed groups that may be luck
_WEAK_SCORE, _STRONG_SCORE = 1.0, 8.0  # standard errors above chance
_FEW = 4  # interactions, however narrow the table
_SEEDS = 10  # pairs that are tried with every third column
_USES = 3  # times its fair share of a round's groups, which one column may be in
_THIN_CELL = 1.0  # squared residuals: a cell with less counts for less
_MOST_NUMBERS = 32_000  # cells x classes in one table
_MOST_VALUES = {2: 64, 3: 32}  # on one axis of a table
_ROUGH = 0.1  # a column is rough if it may be smoothed over less of its axis
_CELLS_A_ROW, _FEWEST_CELLS = {2: 2.0, 3: 2.0}, 400


def wants_interactions(settings: Settings) -> bool:
    wanted = settings.interactions
    if wanted is None or wanted is False:
        return False
    if wanted is not True and not (isinstance(wanted, str) and wanted == AUTO):
        raise SettingError(_("interactions must be 'auto' or None, not {value!r}.", value=wanted))
    if not learns_weights(settings.weights):
        raise SettingError(
            _("Interactions are learned with the weights, so they need weights='auto'.")
        )
    return True


class InteractionSearch:
    """Proposes at most so many interactions among some columns, which come strongest first."""

    def __init__(
        self,
        columns: Sequence[CutColumn],
        taken: Sequence[Names],
        most: int,
        with_triples: bool,
        n_rows: float,
        n_classes: int,
    ) -> None:
        """`taken` are the columns of the pairs that the model has already."""
        width = n_classes if n_classes > 2 else 1
        affordable = int(math.sqrt(2 * _MOST_SCREENED / (n_rows * width + 1000)))
        self._columns = columns = columns[: max(affordable, 8)]
        places = {column.axis.column: at for at, column in enumerate(columns)}
        self._taken = {tuple(sorted(places.get(name, -1) for name in own)) for own in taken}
        self._with_triples = with_triples
        self._most, self._n_rows, self._n_classes = most, n_rows, n_classes
        rough = [c.coarsened(_ROUGH_BINS if c.is_ordered else _ROUGH_CATEGORIES) for c in columns]
        self._rough = np.array([column.cells for column in rough])

    def propose(
        self, booster: Booster, found: Sequence[Group], of_pairs: float, of_triples: float
    ) -> list[Group]:
        """New pairs and triples, up to these shares of all that may be added."""
        screen, rough = _Screen(booster), self._rough
        excess, error = np.zeros((2, len(rough), len(rough)))
        for at in range(len(rough)):
            excess[at, at:], error[at, at:] = screen(rough[at], rough[at:])
        in_one = np.diagonal(excess).clip(min=0.0)  # a column crossed with itself
        beyond = np.triu(excess - in_one - in_one[:, None], 1)
        pairs = _scores_of_pairs(beyond, error)
        standing_out = _discoveries(pairs)
        # Where a few pairs stand out, a group must show more than its parts do, and more than luck.
        # Where none or many do, the columns act together broadly, and even weak groups help.
        is_few = len({*found, *standing_out}) <= max(_FEW, len(rough) / 2)
        is_sparse = is_few and (bool(found) or max(pairs.values()) > _STRONG_SCORE)
        if not is_sparse:
            pairs = _scores_of_pairs(excess, error)

        able = _discoveries if is_sparse else _above_chance
        if not self._with_triples:
            return self._best(able(pairs), pairs, found, of_pairs + of_triples)

        in_two = (beyond + beyond.T).clip(min=0.0)
        best = sorted(pairs, key=pairs.__getitem__, reverse=True)[:_SEEDS]
        triples: dict[Group, float] = {}
        for a, b in dict.fromkeys([each for each in found if len(each) == 2][:_SEEDS] + best):
            own, own_error = screen(rough[a] * _SIDE + rough[b], rough)
            in_parts = in_one[a] + in_one[b] + in_one + in_two[a, b] + in_two[a] + in_two[b]
            scores = enumerate(((own - is_sparse * in_parts) / own_error).round(6).tolist())
            triples |= {tuple(sorted((a, b, c))): score for c, score in scores if c not in (a, b)}

        new = self._best(able(pairs), pairs, found, of_pairs)
        return new + self._best(able(triples), triples, found, of_triples)

    def cut(self, group: Group) -> list[CutColumn]:
        """The group's columns, with no more cells in their table than the rows can fill."""
        columns, size = [self._columns[at] for at in group], len(group)
        room = max(_CELLS_A_ROW[size] * self._n_rows, _FEWEST_CELLS)
        # A column whose effect is rough, such as a date's, gets so many times the usual bins.
        detail = {column: max(_ROUGH / column.widest, 1.0) for column in columns}
        room, sides = min(room, _MOST_NUMBERS / self._n_classes) / math.prod(detail.values()), {}
        for done, column in enumerate(sorted(columns, key=lambda c: c.n_values / detail[c])):
            fair = min(room ** (1 / (size - done)), _MOST_VALUES[size] + 2) * detail[column]
            sides[column] = min(column.n_values, max(int(fair + 1e-6) - 2, 2))
            room /= (sides[column] + 2) / detail[column]
        return [column.coarsened(sides[column]) for column in columns]

    def _best(
        self, able: list[Group], scores: Mapping[Group, float], found: Sequence[Group], share: float
    ) -> list[Group]:
        """There is a limit on each column, since its groups tend to explain the same residuals."""
        most = int(share * self._most)
        chosen: list[Group] = []
        uses: Counter[int] = Counter()
        for group in sorted({*able}.difference(found, self._taken), key=lambda g: (-scores[g], g)):
            limit = max(_USES * most * len(group) / len(self._columns), _USES)
            if len(chosen) < most and all(uses[at] < limit for at in group):
                chosen.append(group)
                uses.update(group)
        return chosen


def _scores_of_pairs(excess: Floats, error: Floats) -> dict[Group, float]:
    firsts, seconds = np.triu_indices(len(excess), 1)
    scores = (excess[firsts, seconds] / error[firsts, seconds]).round(6).tolist()
    return dict(zip(zip(firsts.tolist(), seconds.tolist(), strict=True), scores, strict=True))


def _above_chance(scores: Mapping[Group, float]) -> list[Group]:
    return [group for group, score in scores.items() if score > _WEAK_SCORE]


def _discoveries(scores: Mapping[Group, float]) -> list[Group]:
    """The groups that the Benjamini-Hochberg procedure accepts, from their normal scores."""
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    chances = np.array([math.erfc(scores[group] / math.sqrt(2)) / 2 for group in ranked])
    passes = chances * len(ranked) <= _FALSE_DISCOVERIES * np.arange(1, len(ranked) + 1)
    return ranked[: np.flatnonzero(passes).max(initial=-1) + 1]


class _Screen:
    """Chi-squared tests of a booster's residuals, summed in the cells of rough tables."""

    def __init__(self, booster: Booster) -> None:
        self._residuals = residuals = booster.residuals()
        self._squares = np.einsum("rc,rc,r->r", residuals, residuals, booster.weights)
        residuals *= booster.weights[:, None]
        self._error = math.sqrt(2 / (booster.n_classes - 1))

    def __call__(self, first: Codes, others: Codes) -> Floats:
        """Cross `first` with each of `others`. Give the excess over chance, and its error."""
        sums = np.empty(((first.max() + 1) * _SIDE, self._residuals.shape[1] + 1))
        out = np.empty((2, len(others)))
        _chi_squared(first, others, self._residuals, self._squares, sums, out)
        out[1] *= self._error
        return out


@summing_kernel
def _chi_squared(
    first: Codes, others: Codes, residuals: Floats, squares: Floats, sums: Floats, out: Floats
) -> None:
    """For each table: chi-squared less its degrees of freedom, and the root of those degrees."""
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
            excess += (square - chance) / (chance + _THIN_CELL)
            freedom += (chance / (chance + _THIN_CELL)) ** 2
        out[0, other], out[1, other] = excess, math.sqrt(freedom)
