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
_ROUGH_BINS = {2: 5, 3: 4}  # on each axis when screening, by a group's size
_SIDE = 8  # has room for those, one more category, and the blank and unseen cells
_LEAST_SCORE = {2: 1.0, 3: 1.5}  # standard errors above chance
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
        n_rows: float,
        n_classes: int,
    ) -> None:
        """`taken` are the columns of the pairs that the model has already."""
        width = n_classes if n_classes > 2 else 1
        affordable = int(math.sqrt(2 * _MOST_SCREENED / (n_rows * width + 1000)))
        self._columns = columns = columns[: max(affordable, 8)]
        places = {column.axis.column: at for at, column in enumerate(columns)}
        self._taken = {tuple(sorted(places.get(name, -1) for name in own)) for own in taken}
        self._most, self._n_rows, self._n_classes = most, n_rows, n_classes
        self._rough = {
            size: np.array([c.coarsened(bins + (not c.is_ordered)).cells for c in columns])
            for size, bins in _ROUGH_BINS.items()
        }

    def propose(
        self, booster: Booster, found: Sequence[Group], of_pairs: float, of_triples: float
    ) -> list[Group]:
        """New pairs and triples, up to these shares of all that may be added."""
        screen, rough = _Screen(booster), self._rough[2]
        pairs: dict[Group, float] = {
            (first, second): score
            for first in range(len(rough) - 1)
            for second, score in enumerate(screen(rough[first], rough[first + 1 :]), first + 1)
        }
        best = sorted(pairs, key=pairs.__getitem__, reverse=True)[:_SEEDS]
        seeds = dict.fromkeys([each for each in found if len(each) == 2][:_SEEDS] + best)
        rough = self._rough[3]
        triples = {
            tuple(sorted((first, second, third))): score
            for first, second in seeds
            for third, score in enumerate(screen(rough[first] * _SIDE + rough[second], rough))
            if third not in (first, second)
        }
        return self._best(pairs, found, of_pairs) + self._best(triples, found, of_triples)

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
        self, scores: Mapping[Group, float], found: Sequence[Group], share: float
    ) -> list[Group]:
        """There is a limit on each column, since its groups tend to explain the same residuals."""
        able = {group for group, score in scores.items() if score > _LEAST_SCORE[len(group)]}
        most = int(share * self._most)
        chosen: list[Group] = []
        uses: Counter[int] = Counter()
        for group in sorted(able.difference(found, self._taken), key=lambda g: (-scores[g], g)):
            limit = max(_USES * most * len(group) / len(self._columns), _USES)
            if len(chosen) < most and all(uses[at] < limit for at in group):
                chosen.append(group)
                uses.update(group)
        return chosen


class _Screen:
    """Chi-squared tests of a booster's residuals, summed in the cells of rough tables."""

    def __init__(self, booster: Booster) -> None:
        self._residuals = residuals = booster.residuals()
        self._squares = np.einsum("rc,rc,r->r", residuals, residuals, booster.weights)
        residuals *= booster.weights[:, None]
        self._error = math.sqrt(2 / (booster.n_classes - 1))

    def __call__(self, first: Codes, others: Codes) -> list[float]:
        """How many standard errors above chance the table of `first` by each of `others` is."""
        sums = np.empty(((first.max() + 1) * _SIDE, self._residuals.shape[1] + 1))
        scores = np.empty(len(others))
        _chi_squared(first, others, self._residuals, self._squares, sums, scores)
        rounded: list[float] = (scores / self._error).round(6).tolist()
        return rounded


@summing_kernel
def _chi_squared(
    first: Codes, others: Codes, residuals: Floats, squares: Floats, sums: Floats, out: Floats
) -> None:
    """For each table: (chi-squared - its degrees of freedom) / the root of those degrees."""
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
        out[other] = excess / math.sqrt(freedom)
