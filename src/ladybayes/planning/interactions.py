"""Finding the pairs and triples of columns in whose cells the residuals are not noise."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

from ladybayes.data.table import Names
from ladybayes.errors import SettingError
from ladybayes.families import AUTO
from ladybayes.i18n import _
from ladybayes.model.settings import Settings
from ladybayes.planning.boosting import Booster
from ladybayes.planning.cut_columns import CutColumn
from ladybayes.planning.screening import Group, Screen, discoveries
from ladybayes.planning.settings_checks import learns_weights

_MOST_SCREENED = 200_000_000  # pairs x rows x classes
_WEAK_SCORE, _STRONG_SCORE = 1.0, 8.0  # standard errors above chance
_FEW = 4  # interactions, however narrow the table
_SEEDS = 10  # pairs that are tried with every third column
_USES = 3  # times its fair share of a round's groups, which one column may be in
_MOST_NUMBERS = 32_000  # cells x classes in one table
_MOST_VALUES = {2: 64, 3: 32}  # on one axis of a table
_ROUGH = 0.1  # a column is rough if it may be smoothed over less of its axis
_CELLS_A_ROW, _FEWEST_CELLS = 2.0, 400  # of one table; smoothing fills the empty ones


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

    def propose(
        self, booster: Booster, found: Sequence[Group], of_pairs: float, of_triples: float
    ) -> list[Group]:
        """New pairs and triples, up to these shares of all that may be added."""
        screen = Screen(booster, self._columns)
        # Where a few pairs stand out, a group must show more than its parts do, and more than luck.
        # Where none or many do, the columns act together broadly, and even weak groups help.
        net = screen.pairs(net=True)
        is_few = len({*found, *discoveries(net)}) <= max(_FEW, len(self._columns) / 2)
        is_sparse = is_few and (bool(found) or max(net.values()) > _STRONG_SCORE)
        accepted, pairs = discoveries if is_sparse else _above_chance, screen.pairs(is_sparse)
        if not self._with_triples:
            return self._best(accepted(pairs), pairs, found, of_pairs + of_triples)

        best = sorted(pairs, key=pairs.__getitem__, reverse=True)[:_SEEDS]
        seeds = dict.fromkeys([each for each in found if len(each) == 2][:_SEEDS] + best)
        triples = screen.triples(seeds, is_sparse)
        new = self._best(accepted(pairs), pairs, found, of_pairs)
        return new + self._best(accepted(triples), triples, found, of_triples)

    def cut(self, group: Group) -> list[CutColumn]:
        """The group's columns, with no more cells in their table than the rows can fill."""
        columns, size = [self._columns[at] for at in group], len(group)
        room = max(_CELLS_A_ROW * self._n_rows, _FEWEST_CELLS)
        # A column whose effect is rough gets so many times the usual bins.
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


def _above_chance(scores: Mapping[Group, float]) -> list[Group]:
    return [group for group, score in scores.items() if score > _WEAK_SCORE]
