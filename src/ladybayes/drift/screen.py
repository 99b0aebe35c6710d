"""A first test for drift, on columns that scoring has converted already, so that it is cheap.

It only spares rows a closer look. So rows that fail by chance, or because a pattern falls in step
with its evenly spaced sample, cost time and raise no alarm. A shift that is confined to rows in
step with the sample's gaps, such as every third row, can pass unseen.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ladybayes.arrays import Floats, Integers, Mask
from ladybayes.data.memory import Grid
from ladybayes.data.table import SparseRows
from ladybayes.data.tokens import Tokens
from ladybayes.drift.baselines import N_FEATURE_POOLS, Baseline, pools_of_bins
from ladybayes.drift.meter import PooledCells
from ladybayes.scoring.axes import Levels
from ladybayes.scoring.count_cells import LARGEST_COUNT
from ladybayes.scoring.dot_scores import DotStack
from ladybayes.scoring.forms import Dot
from ladybayes.scoring.lookup_scores import LookupStack
from ladybayes.scoring.scorer import Scorer
from ladybayes.scoring.stack_reader import StackReader

_SUSPECT_SHIFT = 0.2  # as a stability index; under the warning's, since it is only estimated here
_N_SAMPLED = 128  # rows, or entries of a sparse matrix


class _WatchedDot(NamedTuple):
    stack: int  # its place among the scorer's
    dot: Dot
    pools: Integers  # of its features
    is_own: Mask  # among all the baselines' pools


class DriftScreen:
    """Uses 8 (1 - sum(sqrt(old new))), from the Bhattacharyya coefficient of two sets of shares.

    That is near the stability index for a moderate shift, and takes far fewer steps.
    """

    def __init__(self, baselines: Sequence[Baseline], scorer: Scorer) -> None:
        self._cells = cells = PooledCells(
            [replace(b, pools=pools_of_bins(b.shares)) if b.by_mean else b for b in baselines]
        )
        self._roots = np.sqrt(cells.expected)
        # By chance, the index is about its degrees of freedom times 1/n + 1/m.
        self._freedom = np.bincount(cells.owners, cells.expected > 0) - 1
        self._allowed = _SUSPECT_SHIFT + self._freedom / [each.rows for each in baselines]

        places = _places_in_grids(scorer)
        on_axes = [b for b in baselines if not isinstance(b.cells, Dot)]
        self._places = [
            places.get(b.cells if isinstance(b.cells, Levels) else b.name) for b in on_axes
        ]
        stacks = {s.dot: at for at, s in enumerate(scorer.stacks) if isinstance(s, DotStack)}
        self._dots = [
            _WatchedDot(
                stacks[b.term.form], b.term.form, b.cells.table.argmax(axis=1), cells.owners == at
            )
            for at, b in enumerate(baselines)
            if isinstance(b.cells, Dot) and b.term and isinstance(b.term.form, Dot)
        ]

    def passes(self, readers: Sequence[StackReader], n_rows: int) -> bool:
        """Whether a sample of the rows that the scorer's stacks have read looks as in training."""
        if None in self._places or any(readers[each.stack].features is None for each in self._dots):
            return False
        step = _step(n_rows, _N_SAMPLED)
        n = len(range(0, n_rows, step))
        shares = self._in_grids(readers, step) / n if self._places else np.zeros(len(self._roots))
        for stack, dot, pools, is_own in self._dots:
            features = readers[stack].features
            assert features is not None
            shares[is_own] = _shares_of_features(features, dot, pools)
        overlap = np.bincount(self._cells.owners, np.sqrt(shares) * self._roots)
        return bool((8 - 8 * overlap <= self._allowed + self._freedom / n).all())

    def _in_grids(self, readers: Sequence[StackReader], step: int) -> Integers:
        grids, given, start = [], set(), 0
        for reader in readers:
            if reader.grid is not None:
                grids.append(reader.grid)
                given.update([start + at for at in reader.given])
                start += reader.grid.width
        sample = Grid.side_by_side(grids, np.array(self._places)).every(step)
        return self._cells.pooled_in(
            sample, [at for at, p in enumerate(self._places) if p in given]
        )


def _step(size: int, wanted: int) -> int:
    """For about so many from first to last. It is odd, since rows may alternate in their source."""
    return round(size / wanted) | 1


def _places_in_grids(scorer: Scorer) -> dict[object, int]:
    """Among all the stacks' grids: the cells of each `Levels`, and each column's values by name."""
    keys: list[object] = []
    for stack in scorer.stacks:
        if isinstance(stack, LookupStack):
            keys += [a if isinstance(a, Levels) else a.column for a in stack.finder.axes]
        elif not isinstance(stack, DotStack):
            keys += stack.columns
    return {key: place for place, key in enumerate(keys)}


def _shares_of_features(features: Tokens | SparseRows, dot: Dot, pools: Integers) -> Floats:
    """The share of each pool of features, and then that of blank texts."""
    step = _step(len(features.indices), 2 * _N_SAMPLED)
    places, values, blank = features.indices[::step], features.values[::step], 0.0
    if isinstance(features, Tokens):
        words, known = features.vocabulary, dot.token_places.get
        places = np.array([known(words[at], -1) for at in places.tolist()], np.int32)
        blank = float(np.mean(features.indptr[1:] == features.indptr[:-1]))
    if not np.isnan(dot.threshold):
        values = values > dot.threshold
    counts = np.fmin(np.fmax(values, 0.0, dtype=np.float64), LARGEST_COUNT)
    totals = np.bincount(pools[places] * (places >= 0), counts, N_FEATURE_POOLS)  # unknown is rare
    return np.append(totals * ((1 - blank) / (totals.sum() or 1.0)), blank)
