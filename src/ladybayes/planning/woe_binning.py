"""Cutting a column into a scorecard's bins: those that best tell two classes apart."""

import math
from dataclasses import replace
from itertools import product, takewhile

import numpy as np

from ladybayes.arrays import Array, Floats, Integers, Mask
from ladybayes.data.labels import find_class
from ladybayes.data.schema import Kind
from ladybayes.errors import SettingError
from ladybayes.families.base import Family
from ladybayes.families.woe import WoE, WoEGroups
from ladybayes.i18n import _
from ladybayes.planning.sample import Sample

_MOST_PIECES = 40  # of about equal rows, which bins are then made of
# A further bin, or a change of direction, must gain so many nats, and this share of the most that
# the column could gain. The nats rule out luck, and the share rules out what is real but slight.
_BIN_NATS, _BIN_SHARE = 0.3, 0.005
_TURN_NATS, _TURN_SHARE = 4.0, 0.02
_RARE_SHARE, _RARE_ROWS = 0.01, 10  # a category with fewer has no rate of its own to go by
_MOST_CODES, _FEWEST_CODE_ROWS = 5, 5  # at each end of a column; of one code
_MANY_VALUES = 20


def planned_woe(family: WoE, column: str, sample: Sample) -> Family:
    """The family with its bins or groups fixed."""
    if (n_classes := len(sample.class_counts)) > 2:
        raise SettingError(_("The family woe needs two classes, and there are {n:,}.", n=n_classes))
    is_for_numbers = (family.edges, family.direction, family.special) != (None, None, None)
    if not is_for_numbers and sample.table.kind(column) in (Kind.CATEGORY, Kind.TEXT):
        return _grouped(column, sample, family.min_share)
    direction = family.direction
    if direction and family.positive is not None and n_classes == 2:
        direction *= 1 if find_class(family.positive, sample.labels.classes) else -1
    family = replace(family, direction=direction, positive=None)
    return family if family.edges is not None else _binned(family, column, sample)


def _binned(family: WoE, column: str, sample: Sample) -> WoE:
    cells = sample.table.floats(column)
    filled = np.isfinite(cells)
    values, places = np.unique(cells[filled], return_inverse=True)
    counts = _counts(places, filled, len(values), sample)
    codes = _special_codes(values, counts.sum(axis=1)) if family.special is None else family.special
    ordinary = ~np.isin(values, codes)
    values, counts = values[ordinary], counts[ordinary]

    starts = _piece_starts(_shares(counts, sample))
    pieces = np.add.reduceat(counts, starts) if len(starts) else counts
    cuts, direction = _best_cuts(pieces, sample, family.min_share, family.direction)
    edges = tuple([_round_edge(values[at - 1], values[at]) for at in starts[cuts]])
    return replace(family, edges=edges, direction=direction, special=codes)


def _grouped(column: str, sample: Sample, min_share: float) -> WoEGroups:
    """Pool the rare categories, put all in the order of their rates, and cut that into bins."""
    codes, names = sample.table.categories(column)
    counts = _counts(codes[codes >= 0], codes >= 0, len(names), sample)
    shares = _shares(counts, sample)
    is_common = (shares >= _RARE_SHARE) & (counts.sum(axis=1) >= _RARE_ROWS) | (shares >= 0.05)
    if not is_common.any():
        return WoEGroups()
    members = [(names[at],) for at in np.flatnonzero(is_common)] + [()]
    counts = np.vstack([counts[is_common], counts[~is_common].sum(axis=0)])
    whole = counts.sum(axis=0)
    order = np.argsort(
        (counts[:, 1] + whole[1] / whole.sum()) / (counts.sum(axis=1) + 1), kind="stable"
    )

    # Sorting finds a trend in noise too. So first a G-test: twice the gain is chi-squared.
    freedom = np.count_nonzero(counts.any(axis=1)) - 1
    cuts: list[int] = []
    if 2 * _gain(counts) > freedom + math.sqrt(2 * freedom):
        cuts = _best_cuts(counts[order], sample, min_share, 1)[0]
    runs = np.split(order, cuts)
    groups = tuple([tuple(sorted(name for at in run for name in members[at])) for run in runs])
    return WoEGroups(groups, next(at for at, run in enumerate(runs) if len(members) - 1 in run))


def _counts(places: Array, rows: Mask, n_places: int, sample: Sample) -> Floats:
    """These rows, by their places and by class. A class that is yet to come has none."""
    labels = sample.labels
    counts = np.bincount(2 * places + labels.codes[rows], labels.row_weights[rows], 2 * n_places)
    return counts.reshape(n_places, 2).astype(np.float64)


def _shares(counts: Floats, sample: Sample) -> Floats:
    """The share of the input that these counts stand for. The sample favours a rare class."""
    sampled = sample.labels.counts
    each = sample.class_counts / sample.class_counts.sum() / np.where(sampled > 0, sampled, 1.0)
    shares: Floats = counts[..., : len(each)] @ each
    return shares


def _special_codes(values: Floats, rows: Floats) -> tuple[float, ...]:
    """A few whole numbers that recur, at either end, and that stand apart from the other values."""
    may_be_code = (rows >= _FEWEST_CODE_ROWS) & (values == values.round())
    most = (sum(takewhile(bool, end[:_MOST_CODES])) for end in (may_be_code, may_be_code[::-1]))
    for n_low, n_high in product(*(range(n, -1, -1) for n in most)):
        low, rest, high = np.split(values, [n_low, max(len(values) - n_high, n_low)])
        if len(rest) < max(n_low + n_high + 1, 3):
            continue
        span = rest[-1] - rest[0]
        if n_high and high[0] - rest[-1] <= span:
            continue
        if not n_low or rest[0] - low[-1] > span:
            return (*low.tolist(), *high.tolist())
        # Such as -1 for "never" among counts. A tail that runs below 0 would be thinner.
        is_below_zero = low[-1] < 0 <= rest[0] and len(rest) >= _MANY_VALUES
        if is_below_zero and rows[:n_low].mean() > 2 * np.median(rows):
            return (*low.tolist(), *high.tolist())
    return ()


def _piece_starts(shares: Floats) -> Integers:
    """Where each run of values starts, among runs of about equal shares."""
    if len(shares) <= _MOST_PIECES:
        return np.arange(len(shares))
    for _pass in range(4):  # a spike takes up one piece, which leaves the rest to other values
        shares = np.minimum(shares, shares.sum() / _MOST_PIECES)
    middles = (shares.cumsum() - shares / 2) / shares.sum()
    return np.flatnonzero(np.diff(np.floor(middles * _MOST_PIECES + 1e-9), prepend=-1))


def _best_cuts(
    pieces: Floats, sample: Sample, min_share: float, direction: int | None
) -> tuple[list[int], int | None]:
    """Join runs of pieces into the bins of the greatest penalised likelihood.

    It is exact, by dynamic programming over the last bin and the direction in which it was entered.
    Give the pieces that start a further bin, and the rates' direction if they have just one.
    """
    size, gain = len(pieces) + 1, _gain(pieces)
    running = np.vstack([np.zeros(2), pieces.cumsum(axis=0)])
    runs = (running - running[:, None]).clip(min=0.0)  # (start, stop, class)
    rates = runs[..., 1] / runs.sum(axis=2).clip(min=1e-300)
    worth = _log_likelihood(runs) - max(_BIN_NATS, _BIN_SHARE * gain)
    worth[_shares(runs, sample) < max(min_share - 1e-12, 1e-300)] = -np.inf
    turn = np.inf if direction else max(_TURN_NATS, _TURN_SHARE * gain)

    signs = np.array([1, -1] if direction != -1 else [-1, 1])
    best = np.full((2, size, size), -np.inf)  # (direction, the last bin's start, its stop)
    best[: 1 if direction else 2, 0] = worth[0]
    before = np.zeros((2, size, size), np.int64)  # the start of the bin before the last
    for start in range(1, size - 1):
        so_far = np.maximum(best[:, :start, start], best[::-1, :start, start] - turn)
        steps = signs[:, None, None] * (rates[start] - rates[:start, start, None])
        options = np.where(steps > 1e-12, so_far[..., None], -np.inf)
        before[:, start], best[:, start] = (
            options.argmax(axis=1),
            options.max(axis=1) + worth[start],
        )

    way, start = divmod(int(best[..., -1].argmax()), size)
    stop, cuts, ways = size - 1, [], set()
    while start:
        cuts.append(start)
        ways.add(int(signs[way]))
        start, stop = int(before[way, start, stop]), start
        if best[1 - way, start, stop] - turn > best[way, start, stop]:
            way = 1 - way
    return cuts[::-1], ways.pop() if len(ways) == 1 else direction


def _log_likelihood(counts: Floats) -> Floats:
    """Of each bin's rows under its own rates: the sum of n log(n / total) over the classes."""
    rates = counts / counts.sum(axis=-1, keepdims=True).clip(min=1e-300)
    total: Floats = (counts * np.log(rates.clip(min=1e-300))).sum(axis=-1)
    return total


def _gain(counts: Floats) -> float:
    """The nats that these bins gain over one bin of all their rows."""
    return float(_log_likelihood(counts).sum() - _log_likelihood(counts.sum(axis=0)))


def _round_edge(lower: float, upper: float) -> float:
    """The number of fewest digits from `lower` up to halfway to `upper`."""
    lower, middle = float(lower), float(lower / 2 + upper / 2)
    for digits in range(17):
        for near in (lower, lower / 2 + middle / 2, middle):
            if lower <= (edge := float(f"{near:.{digits}e}")) <= middle and edge < upper:
                return edge
    return lower
