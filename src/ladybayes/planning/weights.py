"""Learning a weight for each term and an offset for each class, on held-out evidence.

The log loss is convex in them, so Newton's method finds its least in a few steps.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial, reduce
from operator import iadd
from typing import NamedTuple

import numpy as np

from ladybayes.arrays import Codes, Floats, Integers, Mask
from ladybayes.compiling import summing_kernel
from ladybayes.planning.constants import TUNING
from ladybayes.planning.held_out import HeldOut, ValidationRows
from ladybayes.threads import in_parallel, spans

_LAST_NATS, _LAST_SHARE = 0.05, 1e-3  # a step that promises less of the loss is the last one
_NEGLIGIBLE = 2e-3  # of its prior: a class this unlikely is left out of a row's Hessian
_EVIDENCE_AT_ONCE, _MANY_ROWS = 1 << 19, 20_000


@dataclass(frozen=True)
class FittedWeights:
    columns: Floats
    extra: Floats
    offsets: Floats
    loss: float
    probabilities: Floats  # of the validation rows, as (rows, classes)


class WeightFitter:
    """Fits the same columns' weights again and again, beside different extra terms."""

    def __init__(self, columns: Sequence[HeldOut], validation: ValidationRows) -> None:
        self._validation = validation
        self._owners = _weight_owners([np.inf if c.is_sum else c.strength for c in columns])
        self._sizes = np.bincount(self._owners).astype(np.float64)
        sharing: list[list[HeldOut]] = [[] for _ in self._sizes]
        for column, owner in zip(columns, self._owners, strict=True):
            sharing[owner].append(column)
        self._columns = [*map(_summed, sharing)]

    def fit(
        self, extra: Sequence[HeldOut] = (), start: FittedWeights | None = None
    ) -> FittedWeights:
        """Extra terms, such as pairs, are pulled toward 0. `start` may lack the last of them."""
        validation, n_columns = self._validation, len(self._columns)
        n_terms, n_classes = n_columns + len(extra), validation.n_classes
        n_offsets = n_classes if n_classes <= TUNING.most_offsets else 0
        point = np.zeros(n_terms + n_offsets)
        if start is None:
            point[:n_columns] = len(self._owners) ** -0.5
        else:
            point[self._owners] = start.columns
            point[n_columns : n_columns + len(start.extra)] = start.extra
            point[n_terms:] = start.offsets[:n_offsets]

        loss = _Loss([*self._columns, *extra], validation, *self._penalty(len(extra), n_offsets))
        point, near = _minimise(loss, point, np.arange(len(point)) < n_terms)
        offsets = point[n_terms:] if n_offsets else np.zeros(n_classes)
        weights = point[self._owners], point[n_columns:n_terms]
        return FittedWeights(*weights, offsets, near.loss, near.probabilities)

    def _penalty(self, n_extra: int, n_offsets: int) -> tuple[Floats, Floats]:
        """The penalty's Hessian, and the point where it is least."""
        validation, sizes, n_columns = self._validation, self._sizes, len(self._sizes)
        # Scale the ridges by 1 / (share of rows validated), since the loss sees only that share.
        offsets = np.full(n_offsets, TUNING.offset_ridge / validation.share)
        crowded = TUNING.crowded_ridge * np.sqrt(validation.terms_per_row) / validation.share
        to_mean, to_one = np.hypot(TUNING.ridge_to_mean, crowded), TUNING.ridge_to_one
        is_sum = np.array([column.is_sum for column in self._columns])
        columns = np.where(is_sum, to_one, to_mean * sizes)
        hessian = np.diag(np.concatenate([columns, [TUNING.extra_ridge] * n_extra, offsets]))
        n_alike = sizes @ ~is_sum
        shares = sizes * ~is_sum / max(n_alike, 1)
        hessian[:n_columns, :n_columns] += (to_one - to_mean * n_alike) * np.outer(shares, shares)
        return hessian, (np.arange(len(hessian)) < n_columns).astype(np.float64)


def _weight_owners(strengths: list[float]) -> Integers:
    """Which weight each column takes. In a wide table, weak columns of like strength share one."""
    own, n_shared = TUNING.own_weights, TUNING.shared_weights
    if len(strengths) <= own + n_shared:
        return np.arange(len(strengths))
    ranks = np.argsort(np.argsort(-np.round(strengths, 9), kind="stable"))
    return np.where(ranks < own, ranks, own + (ranks - own) * n_shared // (len(ranks) - own))


def _summed(terms: list[HeldOut]) -> HeldOut:
    if len(terms) == 1:
        return terms[0]
    return HeldOut.by_row(reduce(iadd, (term.evidence for term in terms)))


class _Derivatives(NamedTuple):
    loss: float
    gradient: Floats
    hessian: Floats
    probabilities: Floats


class _Loss:
    """The penalised log loss of a point: the terms' weights, then any offsets."""

    def __init__(
        self, terms: list[HeldOut], validation: ValidationRows, penalty: Floats, centre: Floats
    ) -> None:
        self._validation, self._penalty, self._centre = validation, penalty, centre
        self._negligible = _NEGLIGIBLE * np.exp(validation.log_prior)
        # One fold of a large sample gives a Hessian that is good enough to steer by.
        self._hessian_weights = weights = validation.weights
        if len(weights) >= _MANY_ROWS and (is_first := validation.folds == 0).any():
            self._hessian_weights = weights * is_first / is_first.mean()
        starts = np.cumsum([0, *(len(term.table) for term in terms[:-1])], dtype=np.int32)
        self._cells = np.ascontiguousarray(np.array([term.cells for term in terms]).T + starts)
        self._table = np.concatenate([term.table for term in terms], dtype=np.float64)

    def __call__(self, point: Floats) -> _Derivatives:
        validation, (n_rows, n_terms) = self._validation, self._cells.shape
        weights, offsets = point[:n_terms], point[n_terms:]
        base = validation.log_prior + offsets if len(offsets) else validation.log_prior
        probabilities = np.empty((n_rows, validation.n_classes))
        blocks = spans(n_rows, _EVIDENCE_AT_ONCE // (n_terms * validation.n_classes) + 1)
        add_up = partial(self._add_up, weights, base, probabilities)
        sums = in_parallel(add_up, blocks, probabilities.size * n_terms)

        gradient, hessian = self._penalty @ (point - self._centre), self._penalty.copy()
        loss = float(gradient @ (point - self._centre) / 2)
        for block in sums:
            loss += block.loss
            gradient += block.gradient
            hessian += block.hessian
        hessian.flat[:: len(point) + 1] *= 1 + 1e-9  # under huge row weights the penalty vanishes
        return _Derivatives(loss, gradient, hessian, probabilities)

    def _add_up(
        self, weights: Floats, base: Floats, probabilities: Floats, rows: slice
    ) -> _Derivatives:
        """What a block of rows adds to the loss and its derivatives."""
        codes, row_weights = self._validation.codes[rows], self._validation.weights[rows]
        hessian_weights = self._hessian_weights[rows]
        n_terms, n_classes, chances = len(weights), len(base), probabilities[rows]
        gradient, hessian = np.zeros(len(self._centre)), np.zeros(self._penalty.shape)
        by_class, centred = np.zeros((n_classes, n_terms)), np.empty((chances.size, n_terms))
        evidence = self._cells[rows], self._table
        work, results = np.empty((n_classes + 1, n_terms)), (chances, gradient, by_class, centred)
        inputs = *evidence, codes, row_weights, hessian_weights, weights, base, self._negligible
        loss, filled = _differentiate(*inputs, work, *results)
        hessian[:n_terms, :n_terms] = centred[:filled].T @ centred[:filled]
        if len(gradient) > n_terms:
            by_class -= by_class.mean(axis=0)  # an offset for all classes alike does nothing
            together = (chances.T * hessian_weights) @ chances
            gradient[n_terms:] = row_weights @ chances - np.bincount(codes, row_weights, n_classes)
            hessian[n_terms:, n_terms:] = np.diag(together.sum(axis=0)) - together
            hessian[n_terms:, :n_terms], hessian[:n_terms, n_terms:] = by_class, by_class.T
        return _Derivatives(loss, gradient, hessian, chances)


def _minimise(loss: _Loss, point: Floats, bounded: Mask) -> tuple[Floats, _Derivatives]:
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


def _newton_step(point: Floats, here: _Derivatives, bounded: Mask) -> Floats:
    """Go toward the least of the local quadratic, pinning each weight that reaches 0 on the way."""
    free = ~(bounded & (point <= 0) & (here.gradient > 0))
    step = np.zeros(len(point))
    while True:
        move, slope = np.zeros(len(point)), here.gradient + here.hessian @ step
        move[free] = np.linalg.solve(here.hessian[free][:, free], -slope[free])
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
    table: Floats,
    codes: Codes,
    row_weights: Floats,
    hessian_weights: Floats,
    weights: Floats,
    base: Floats,
    negligible: Floats,
    work: Floats,
    probabilities: Floats,
    gradient: Floats,
    by_class: Floats,
    centred: Floats,
) -> tuple[float, int]:
    """Add the rows to the weights' `gradient`, and to their Hessian with the offsets, `by_class`.

    Their own Hessian is `centred`.T @ `centred`. Return the loss, and the rows of that filled.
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
                value = table[np.uint32(cells[row, term]), label]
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
            gradient[term] += row_weight * (mean[term] - evidence[truth, term])

        for label in range(n_classes if hessian_weights[row] else 0):
            if chances[label] > negligible[label]:
                root = np.sqrt(hessian_weights[row] * chances[label])
                for term in range(n_terms):
                    gap = root * (evidence[label, term] - mean[term])
                    centred[filled, term] = gap
                    by_class[label, term] += root * gap
                filled += 1
    return loss, filled
