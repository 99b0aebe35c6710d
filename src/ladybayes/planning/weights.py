"""Learning a weight for each term and an offset for each class, on held-out evidence.

The log loss is convex in them, so Newton's method finds its least in a few steps.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from ladybayes.arrays import Codes, Floats, Integers, Mask
from ladybayes.compiling import summing_kernel
from ladybayes.planning.held_out import HeldOut, Jury
from ladybayes.threads import in_parallel, spans

# Each penalty is half of this number times a squared distance, in nats.
_TO_THE_MEAN = 6.0  # of a column's weight from the columns' mean weight
_CROWDED_TO_THE_MEAN = 10.0  # more, where there are so many columns that some look good by luck
_TO_ONE = 1.0  # of that mean, and of a group's weight: too few rows give the textbook model
PAIR_TO_ZERO = 30.0
_OFFSET_TO_ZERO = 4.0

_MOST_WEIGHTS, _SHARED_WEIGHTS = 128, 16  # past the first, the weaker columns share the second
_MOST_OFFSETS = 256
_LAST_NATS, _LAST_SHARE = 0.05, 1e-3  # a step that promises less of the loss is the last one
_NEGLIGIBLE = 2e-3  # of its prior: a class this unlikely is left out of a row's curvature
_EVIDENCE_AT_ONCE = 1 << 19


@dataclass(frozen=True)
class Weighing:
    columns: Floats
    pairs: Floats
    offsets: Floats
    loss: float
    probabilities: Floats  # of the jury's rows, as (rows, classes)


class Scales:
    """Weighs the same columns again and again, beside different pairs."""

    def __init__(self, columns: Sequence[HeldOut], jury: Jury) -> None:
        self._jury = jury
        self._owners = _weight_owners([np.inf if c.is_group else c.strength for c in columns])
        self._sizes = np.bincount(self._owners).astype(np.float64)
        teams: list[list[HeldOut]] = [[] for _ in self._sizes]
        for column, owner in zip(columns, self._owners, strict=True):
            teams[owner].append(column)
        self._columns = [_summed(team, jury) for team in teams]

    def weigh(self, pairs: Sequence[HeldOut] = (), start: Weighing | None = None) -> Weighing:
        """`start` may have fewer pairs: they are the first ones."""
        jury, n_columns = self._jury, len(self._columns)
        n_terms = n_columns + len(pairs)
        n_offsets = jury.n_classes if jury.n_classes <= _MOST_OFFSETS else 0
        point = np.zeros(n_terms + n_offsets)
        if start is None:
            point[:n_columns] = len(self._owners) ** -0.5
        else:
            point[self._owners] = start.columns
            point[n_columns : n_columns + len(start.pairs)] = start.pairs
            point[n_terms:] = start.offsets[:n_offsets]

        loss = _Loss([*self._columns, *pairs], jury, *self._penalty(len(pairs), n_offsets))
        point, near = _minimise(loss, point, np.arange(len(point)) < n_terms)
        offsets = point[n_terms:] if n_offsets else np.zeros(jury.n_classes)
        weights = point[self._owners], point[n_columns:n_terms]
        return Weighing(*weights, offsets, near.loss, near.probabilities)

    def _penalty(self, n_pairs: int, n_offsets: int) -> tuple[Floats, Floats]:
        """The penalty's curvature, and the point where it is least."""
        jury, sizes, n_columns = self._jury, self._sizes, len(self._sizes)
        # A thinned jury knows too little of each class to move its offset far.
        offsets = np.full(n_offsets, _OFFSET_TO_ZERO / jury.share)
        crowded = _CROWDED_TO_THE_MEAN * np.sqrt(jury.crowding) / jury.share
        to_the_mean = np.hypot(_TO_THE_MEAN, crowded)
        is_group = np.array([column.is_group for column in self._columns])
        columns = np.where(is_group, _TO_ONE, to_the_mean * sizes)
        curvature = np.diag(np.concatenate([columns, [PAIR_TO_ZERO] * n_pairs, offsets]))
        n_alike = sizes @ ~is_group
        shares, on_mean = sizes * ~is_group / max(n_alike, 1), _TO_ONE - to_the_mean * n_alike
        curvature[:n_columns, :n_columns] += on_mean * np.outer(shares, shares)
        return curvature, (np.arange(len(curvature)) < n_columns).astype(np.float64)


def _weight_owners(strengths: list[float]) -> Integers:
    """Which weight each column takes. In a wide table, weak columns of like strength share one."""
    if len(strengths) <= _MOST_WEIGHTS + _SHARED_WEIGHTS:
        return np.arange(len(strengths))
    ranks = np.argsort(np.argsort(-np.round(strengths, 9), kind="stable"))
    shared = (ranks - _MOST_WEIGHTS) * _SHARED_WEIGHTS // (len(ranks) - _MOST_WEIGHTS)
    return np.where(ranks < _MOST_WEIGHTS, ranks, _MOST_WEIGHTS + shared)


def _summed(terms: list[HeldOut], jury: Jury) -> HeldOut:
    if len(terms) == 1:
        return terms[0]
    return HeldOut.by_row(sum((term.evidence(jury) for term in terms[1:]), terms[0].evidence(jury)))


class _Slope(NamedTuple):
    loss: float
    gradient: Floats
    curvature: Floats
    probabilities: Floats


class _Loss:
    """The penalised log loss of a point: the terms' weights, then any offsets."""

    def __init__(self, terms: list[HeldOut], jury: Jury, penalty: Floats, centre: Floats) -> None:
        self._jury, self._penalty, self._centre = jury, penalty, centre
        self._negligible = _NEGLIGIBLE * np.exp(jury.log_prior)
        starts = np.cumsum([0, *(len(term.own) for term in terms[:-1])], dtype=np.int32)
        self._cells = np.ascontiguousarray(np.array([term.cells for term in terms]).T + starts)
        self._others = np.concatenate([term.others for term in terms])
        # A row's own class reads one number of each table, so those are looked up once.
        own = np.concatenate([term.own for term in terms])
        self._own = own.take(self._cells * np.int64(jury.n_classes) + jury.codes[:, None])

    def __call__(self, point: Floats) -> _Slope:
        jury, (n_rows, n_terms) = self._jury, self._cells.shape
        weights, offsets = point[:n_terms], point[n_terms:]
        base = jury.log_prior + offsets if len(offsets) else jury.log_prior
        probabilities = np.empty((n_rows, jury.n_classes))
        blocks = spans(n_rows, _EVIDENCE_AT_ONCE // (n_terms * jury.n_classes) + 1)
        add_up = partial(self._add_up, weights, base, probabilities)
        sums = in_parallel(add_up, blocks, probabilities.size * n_terms)

        gradient, curvature = self._penalty @ (point - self._centre), self._penalty.copy()
        loss = float(gradient @ (point - self._centre) / 2)
        for block in sums:
            loss += block.loss
            gradient += block.gradient
            curvature += block.curvature
        curvature.flat[:: len(point) + 1] *= 1 + 1e-9  # under huge row weights the penalty vanishes
        return _Slope(loss, gradient, curvature, probabilities)

    def _add_up(self, weights: Floats, base: Floats, probabilities: Floats, rows: slice) -> _Slope:
        """What a block of rows adds to the loss and its derivatives."""
        codes, row_weights = self._jury.codes[rows], self._jury.weights[rows]
        n_terms, n_classes, chances = len(weights), len(base), probabilities[rows]
        gradient, curvature = np.zeros(len(self._centre)), np.zeros(self._penalty.shape)
        by_class, spread = np.zeros((n_classes, n_terms)), np.empty((chances.size, n_terms))
        evidence = self._cells[rows], self._others, self._own[rows]
        work, results = np.empty((n_classes + 1, n_terms)), (chances, gradient, by_class, spread)
        loss, filled = _differentiate(
            *evidence, codes, row_weights, weights, base, self._negligible, work, *results
        )
        curvature[:n_terms, :n_terms] = spread[:filled].T @ spread[:filled]
        if len(gradient) > n_terms:
            by_class -= by_class.mean(axis=0)  # an offset for all classes alike does nothing
            together = (chances.T * row_weights) @ chances
            expected = together.sum(axis=0)
            gradient[n_terms:] = expected - np.bincount(codes, row_weights, n_classes)
            curvature[n_terms:, n_terms:] = np.diag(expected) - together
            curvature[n_terms:, :n_terms], curvature[:n_terms, n_terms:] = by_class, by_class.T
        return _Slope(loss, gradient, curvature, chances)


def _minimise(loss: _Loss, point: Floats, bounded: Mask) -> tuple[Floats, _Slope]:
    """The best point that is not negative where `bounded`, and the loss very near it."""
    here = loss(point)
    for _ in range(50):
        step = _newton_step(point, here, bounded)
        if -here.gradient @ step < max(_LAST_NATS, _LAST_SHARE * here.loss):
            return point + step, here
        for _ in range(30):
            there = loss(point + step)
            if there.loss < here.loss:
                break
            step /= 3
        else:
            break
        point, here = point + step, there
    return point, here


def _newton_step(point: Floats, here: _Slope, bounded: Mask) -> Floats:
    """Go toward the least of the local quadratic, pinning each weight that reaches 0 on the way."""
    free = ~(bounded & (point <= 0) & (here.gradient > 0))
    step = np.zeros(len(point))
    while True:
        move, slope = np.zeros(len(point)), here.gradient + here.curvature @ step
        move[free] = np.linalg.solve(here.curvature[free][:, free], -slope[free])
        blocked = np.flatnonzero(bounded & (point + (step + move) < 0))
        if not len(blocked):
            return step + move
        room = (point + step)[blocked] / -move[blocked]
        step += room.min() * move
        pinned = blocked[room <= room.min() + 1e-9]
        step[pinned], free[pinned] = -point[pinned], False


@summing_kernel
def _differentiate(
    cells: Codes,
    others: Floats,
    own: Floats,
    codes: Codes,
    row_weights: Floats,
    weights: Floats,
    base: Floats,
    negligible: Floats,
    work: Floats,
    probabilities: Floats,
    gradient: Floats,
    by_class: Floats,
    spread: Floats,
) -> tuple[float, int]:
    """Add the rows to the weights' `gradient`, and to their curvature with the offsets, `by_class`.

    Their curvature with each other is `spread` times itself. Return the loss and the rows filled.
    """
    n_terms, n_classes = cells.shape[1], len(base)
    evidence, mean = work, work[n_classes]
    loss, filled = 0.0, 0
    for row in range(len(codes)):
        truth, row_weight, chances = codes[row], row_weights[row], probabilities[row]
        best = -np.inf
        for label in range(n_classes):
            score = base[label]
            for term in range(n_terms):
                value = (
                    own[row, term] if label == truth else others[np.uint32(cells[row, term]), label]
                )
                evidence[label, term] = value
                score += weights[term] * value
            chances[label] = score
            best = score if score > best else best

        shortfall, total = best - chances[truth], 0.0
        for label in range(n_classes):
            chances[label] = np.exp(chances[label] - best)
            total += chances[label]
        loss += row_weight * (shortfall + np.log(total))

        for term in range(n_terms):
            mean[term] = 0.0
        for label in range(n_classes):
            chances[label] = chance = chances[label] / total
            for term in range(n_terms):
                mean[term] += chance * evidence[label, term]
        for term in range(n_terms):
            gradient[term] += row_weight * (mean[term] - own[row, term])

        for label in range(n_classes):
            if chances[label] > negligible[label]:
                root = np.sqrt(row_weight * chances[label])
                for term in range(n_terms):
                    gap = root * (evidence[label, term] - mean[term])
                    spread[filled, term] = gap
                    by_class[label, term] += root * gap
                filled += 1
    return loss, filled
