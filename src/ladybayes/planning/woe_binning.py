"""Cutting a column into a scorecard's bins: those that best tell two classes apart."""

import math
from dataclasses import replace

import numpy as np

from ladybayes.arrays import Floats, Integers
from ladybayes.compiling import kernel
from ladybayes.data.labels import find_class
from ladybayes.data.schema import Kind
from ladybayes.errors import SettingError
from ladybayes.families.base import Family
from ladybayes.families.woe import WoE, WoEGroups
from ladybayes.i18n import _
from ladybayes.planning.binned_column import BinnedColumn, known_range
from ladybayes.planning.constants import TUNING
from ladybayes.planning.sample import Sample
from ladybayes.scoring.axes import MISSING

# A further bin, or a change of direction, must gain so many nats, and this share of the most that
# the column could gain. The nats rule out luck, and the share rules out what is real but slight.
_BIN_NATS, _BIN_SHARE = 0.3, 0.005
_TURN_NATS, _TURN_SHARE = 6.0, 0.02
_RARE_SHARE, _RARE_ROWS = 0.01, 10  # a category with fewer has no rate of its own to go by
_FEWEST_NAMED = 5  # rows; a card is shared, and a rarer name may be one person's
_NEVER_RARE = 0.05  # of the rows, so that a small table has categories at all


def planned_woe(family: WoE, column: str, sample: Sample) -> Family:
    """The family with its bins or groups fixed."""
    if (n_classes := len(sample.class_counts)) > 2:
        raise SettingError(_("The family woe needs two classes, and there are {n:,}.", n=n_classes))
    direction = family.direction
    if direction and family.positive is not None and n_classes == 2:
        direction *= 1 if find_class(family.positive, sample.labels.classes) else -1
    family = replace(family, direction=direction, positive=None)
    if family.edges is not None:
        return family
    if sample.table.kind(column) in (Kind.NUMBER, Kind.DATE):
        return _binned(family, sample.binned[column], sample)
    if direction or family.special:
        raise SettingError(
            _("Column {name!r} holds categories, so it has no direction or codes.", name=column)
        )
    return _grouped(sample.binned[column], sample, family.min_share)


def _binned(family: WoE, column: BinnedColumn, sample: Sample) -> WoE:
    values, counts = column.values, _counts(column, sample)
    if not len(values):
        return replace(family, edges=())
    (binning,) = sample.binned.binnings([column], TUNING.most_bins)  # the pieces of the bins
    starts = np.append(0, values.searchsorted(binning.edges, side="right")).astype(np.int64)
    found = tuple(values[starts[binning.special]].tolist())
    codes = found if family.special is None else family.special
    counts[np.isin(values, codes)] = 0.0
    pieces = np.add.reduceat(counts, starts)
    cuts, direction = _best_cuts(pieces, sample, family.min_share, family.direction)
    edges = tuple([_round_edge(values[at - 1], values[at]) for at in starts[cuts].tolist()])
    return replace(
        family,
        edges=edges,
        direction=direction,
        special=codes,
        known=known_range(column, sample.labels.weights),
    )


def _grouped(column: BinnedColumn, sample: Sample, min_share: float) -> WoEGroups:
    """Pool the rare categories, put all in the order of their rates, and cut that into bins."""
    names, counts = column.names, _counts(column, sample)
    shares, rows = _shares(counts, sample), counts.sum(axis=1) + 1e-9
    is_common = (shares >= _RARE_SHARE) & (rows >= _RARE_ROWS) | (shares >= _NEVER_RARE)
    is_pooled = ~is_common & (rows >= _FEWEST_NAMED)
    members = [[names[at]] for at in np.flatnonzero(is_common)]
    members.append([names[at] for at in np.flatnonzero(is_pooled)])
    if not any(members):
        return WoEGroups()
    counts = np.vstack([counts[is_common], counts[is_pooled].sum(axis=0)])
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
    return WoEGroups(tuple([tuple(sorted(n for at in run for n in members[at])) for run in runs]))


def _counts(column: BinnedColumn, sample: Sample) -> Floats:
    """As (values, 2). A class that is yet to come has no rows."""
    labels, n_cells = sample.labels, column.n_values + 2
    counts = np.bincount(2 * column.cells + labels.codes, labels.weights, 2 * n_cells)
    return counts.reshape(n_cells, 2)[:MISSING].astype(np.float64)


def _shares(counts: Floats, sample: Sample) -> Floats:
    """The share of the input that these counts stand for. The sample favours a rare class."""
    sampled = sample.labels.counts
    each = sample.class_counts / sample.class_counts.sum() / np.where(sampled > 0, sampled, 1.0)
    shares: Floats = counts[..., : len(each)] @ each
    return shares


def _best_cuts(
    pieces: Floats, sample: Sample, min_share: float, direction: int | None
) -> tuple[list[int], int | None]:
    """Join runs of pieces into the bins of the greatest penalised likelihood.

    Give the pieces that start a further bin, and the rates' direction if they have just one.
    """
    size, gain = len(pieces) + 1, _gain(pieces)
    running = np.vstack([np.zeros(2), pieces.cumsum(axis=0)])
    runs = (running - running[:, None]).clip(min=0.0)  # (start, stop, class)
    rates = runs[..., 1] / (runs @ np.ones(2)).clip(min=1e-300)
    worth = _log_likelihood(runs) - max(_BIN_NATS, _BIN_SHARE * gain)
    worth[_shares(runs, sample) < max(min_share - 1e-12, 1e-300)] = -np.inf
    turn = np.inf if direction else max(_TURN_NATS, _TURN_SHARE * gain)

    signs = (-1, 1) if direction == -1 else (1, -1)
    best, before = np.full((2, size, size), -np.inf), np.zeros((2, size, size), np.int64)
    best[: 1 if direction else 2, 0] = worth[0]
    _extend_bins(worth, signs[0] * rates, turn, best, before)

    way, start = divmod(int(best[..., -1].argmax()), size)
    stop, cuts, ways = size - 1, [], set()
    while start:
        cuts.append(start)
        ways.add(signs[way])
        start, stop = int(before[way, start, stop]), start
        if best[1 - way, start, stop] - turn > best[way, start, stop]:
            way = 1 - way
    return cuts[::-1], ways.pop() if len(ways) == 1 else direction


@kernel
def _extend_bins(worth: Floats, rates: Floats, turn: float, best: Floats, before: Integers) -> None:
    """Dynamic programming over (whether the rate fell into the last bin, its start, its stop).

    `best` gets the greatest worth of all bins up to that stop, and `before` the previous start.
    """
    size = len(worth)
    for start in range(1, size):
        for stop in range(start + 1, size):
            for previous in range(start):
                step = rates[start, stop] - rates[previous, start]
                way = 1 if step < 0 else 0
                so_far = max(best[way, previous, start], best[1 - way, previous, start] - turn)
                if abs(step) > 1e-12 and so_far + worth[start, stop] > best[way, start, stop]:
                    best[way, start, stop] = so_far + worth[start, stop]
                    before[way, start, stop] = previous


def _log_likelihood(counts: Floats) -> Floats:
    """Of each bin's rows under its own rates: the sum of n log(n / total) over the classes."""
    rates = counts / (counts @ np.ones((2, 1))).clip(min=1e-300)
    total: Floats = (counts * np.log(rates.clip(min=1e-300))) @ np.ones(2)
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
