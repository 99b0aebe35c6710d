"""Cutting number columns into bins of about equal counts, many columns at a time."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ladybayes.arrays import Codes, Floats, Integers, Mask
from ladybayes.data.labels import Labels
from ladybayes.families.histogram import between, equal_count_ends
from ladybayes.planning.binned_column import BinnedColumn, known_range
from ladybayes.planning.constants import TUNING
from ladybayes.scoring.axes import MISSING

_NONE = np.empty(0, np.int64)


class Binning(NamedTuple):
    """Bins of a number column."""

    edges: Floats
    means: Floats
    cells: Codes  # of the rows, laid out as on a `Bins` axis
    special: Integers  # the bins that each hold a code, such as -9999
    known: tuple[float, float] | None  # as in `Bins`


def bin_columns(
    columns: Sequence[BinnedColumn], labels: Labels, most: int, set_apart: bool
) -> Iterator[Binning]:
    """About `most` bins for each. With `set_apart`, spikes and codes get further bins.

    The arrays here are (columns, cells), padded to the column with the most values.
    """
    n_values = np.array([[column.n_values] for column in columns])
    ranks = np.arange(n_values.max() + 2)
    is_value, rows = ranks < n_values, np.arange(len(columns))[:, None]
    places = np.array([column.cells for column in columns]) + len(ranks) * rows
    values = np.zeros(is_value.shape)
    values[is_value] = np.concatenate([column.values for column in columns])

    def totals(weights: Floats | None) -> Floats:
        repeated = None if weights is None else np.tile(weights, len(columns))
        sums = np.bincount(places.ravel(), repeated, values.size).reshape(values.shape)
        return np.asarray(sums * is_value)

    # Under these weights, a rare class's own range gets bins too.
    mass = totals(labels.row_weights / np.sqrt(labels.counts.clip(min=1e-300))[labels.codes])
    capped = _capped(mass, most, n_values > most)
    is_start = (is_value & (n_values <= most)) | (ranks == n_values) | (ranks == n_values + 1)
    is_start[:, 0] = True
    is_start[rows, np.minimum(equal_count_ends(capped, most) + 1, n_values - 1).clip(min=0)] = True
    special = [_NONE] * len(columns)
    if set_apart:
        is_repeated = totals(labels.weights) >= TUNING.fewest_special - 1e-6
        special = [*map(_special_places, columns, is_repeated)]
        is_alone = is_repeated & (mass > capped)
        for own, codes in zip(is_alone, special, strict=True):
            own[codes] = True
        is_start |= is_alone
        is_start[:, 1:] |= is_alone[:, :-1]

    bins = is_start.cumsum(axis=1, dtype=np.int32) - (n_values > 0)  # an empty column has a bin too
    starts, shares = np.flatnonzero(is_start), mass / mass.sum(axis=1)[:, None].clip(min=1e-300)
    before, lowest = values.take(starts - 1), values.take(starts)
    edges, cells = between(before, lowest), bins.take(places)
    sums, sizes = (np.add.reduceat(each.ravel(), starts) for each in (values * shares, shares))
    # Rounding must not take a mean out of its bin, nor move that of a single value at all.
    means = (sums / sizes.clip(min=1e-300)).clip(lowest, np.roll(before, -1))
    firsts = starts.searchsorted(len(ranks) * np.arange(len(columns) + 1)).tolist()
    for at, (first, stop) in enumerate(pairwise(firsts)):
        own, known = slice(first, stop + MISSING), known_range(columns[at], labels.weights)
        yield Binning(edges[own][1:], means[own], cells[at], bins[at].take(special[at]), known)


def _capped(mass: Floats, bins: int, is_crowded: Mask) -> Floats:
    """Cap each value's mass at one bin's, which leaves the other bins to the other values."""
    for _ in range(8):
        fair = mass.sum(axis=1, keepdims=True) / bins
        is_over = is_crowded & (mass.max(axis=1, keepdims=True) >= 1.05 * fair)
        if not is_over.any():
            break
        mass = np.minimum(mass, np.where(is_over, fair, np.inf))
    return mass


def _special_places(column: BinnedColumn, is_repeated: Mask) -> Integers:
    """Repeated values at either end that a gap parts from the measurements."""
    values, most = column.values, TUNING.most_special
    last = len(values) - 1
    if last <= 2 * most or not (is_repeated[0] or is_repeated[last]) or column.is_time:
        return _NONE
    found = []
    for places in np.arange(2 * most + 1), last - np.arange(2 * most + 1):
        steps = np.abs(np.diff(values[places] / 2)).tolist()
        for count in range([*is_repeated[places[:most]], False].index(False), 0, -1):
            usual = sum(steps[count : count + most]) / most
            if steps[count - 1] / TUNING.special_gap > 1.000_001 * usual:
                found += places[:count].tolist()
                break
    return np.array(sorted(found), np.int64)
