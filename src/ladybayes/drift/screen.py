"""A first test for drift, on columns that scoring has converted already, so that it is cheap.

It only spares rows a closer look. So rows that fail by chance, or because a pattern falls in step
with its evenly spaced sample, cost time and raise no alarm.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ladybayes.data.memory import Grid
from ladybayes.drift.baselines import Baseline, pools_of_bins
from ladybayes.drift.meter import PooledCells
from ladybayes.scoring.axes import Bins, Levels
from ladybayes.scoring.dot_scores import DotStack
from ladybayes.scoring.lookup_scores import LookupStack
from ladybayes.scoring.scorer import Scorer
from ladybayes.scoring.stack_reader import StackReader


class DriftScreen:
    """Uses 8 (1 - sum(sqrt(old new))), from the Bhattacharyya coefficient of two sets of shares.

    That is near the stability index for a moderate shift, and takes far fewer steps.
    """

    def __init__(self, baselines: Sequence[Baseline], places: list[int], least: float) -> None:
        self._places = np.array(places)
        self._cells = cells = PooledCells(
            [replace(b, pools=pools_of_bins(b.shares)) if b.by_mean else b for b in baselines]
        )
        self._roots = np.sqrt(cells.expected)
        # By chance, the index is about its degrees of freedom times 1/n + 1/m.
        self._freedom = np.bincount(cells.owners, cells.expected > 0) - 1
        self._allowed = least + self._freedom / [each.rows for each in baselines]

    @classmethod
    def of(
        cls, baselines: Sequence[Baseline], scorer: Scorer, least: float
    ) -> "DriftScreen | None":
        """It passes an index of up to `least`. None if a baseline is of a column in no grid."""
        in_grids = [
            axis if isinstance(axis, Levels) else column
            for stack in scorer.stacks
            if not isinstance(stack, DotStack)
            for column, axis in zip(
                stack.columns,
                stack.finder.axes if isinstance(stack, LookupStack) else stack.columns,
                strict=True,
            )
        ]
        places: dict[object, int] = {each: at for at, each in enumerate(in_grids)}
        wanted = [b.name if isinstance(b.cells, Bins) else b.cells for b in baselines]
        if not wanted or not all(map(places.__contains__, wanted)):
            return None
        return cls(baselines, [places[each] for each in wanted], least)

    def passes(self, readers: Sequence[StackReader], n_sampled: Callable[[int], int]) -> bool:
        """Whether evenly spaced rows of what the scorer's stacks have read look as in training."""
        grids, given, start = [], set(), 0
        for _add, grid, own_given in readers:
            if grid is not None:
                grids.append(grid)
                given.update([start + at for at in own_given])
                start += grid.width
        n_rows = n_sampled(grids[0].n_rows)
        if not n_rows:
            return True
        sample = Grid.side_by_side(grids, self._places).spaced(n_rows)
        given_here = [at for at, place in enumerate(self._places.tolist()) if place in given]
        pooled = self._cells.pooled_in(sample, given_here)
        overlap = np.bincount(self._cells.owners, np.sqrt(pooled) * self._roots)
        return not (8 - overlap * (8 / n_rows**0.5) > self._allowed + self._freedom / n_rows).any()
