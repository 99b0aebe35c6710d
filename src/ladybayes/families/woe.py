"""The weight-of-evidence family, of which scorecards are made: a few bins, cut by the class."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from ladybayes.arrays import Floats, Integers
from ladybayes.data.schema import Kind
from ladybayes.data.table import Names
from ladybayes.errors import SettingError
from ladybayes.families.base import Family
from ladybayes.i18n import _
from ladybayes.scoring.axes import MISSING, UNSEEN, Axis, Bins, Levels
from ladybayes.scoring.forms import Lookup
from ladybayes.scoring.special_codes import just_below
from ladybayes.tallies.counts import Counts
from ladybayes.tallies.requests import Count, Request


@dataclass(frozen=True)
class WoE(Family, tag="woe"):
    """For two classes: a number in a few bins, or categories in a few groups, and a bin for blanks.

    Parameters
    ----------
    edges : tuple of float, optional
        The edges between bins, if they are not to come from the rows. An edge is in the lower bin.
    direction : 1 or -1, optional
        Hold the positive class's rate rising, or falling, with the number.
    special : tuple of float, optional
        Codes, such as -9999, that each get a bin. Unless `edges` are given, they are looked for.
    min_share : float
        The least share of the rows in a bin, other than that of blanks or of a code.
    positive : str, optional
        The class whose rate `direction` is of. By default it is the model's positive class.
    """

    name = "woe"
    edges: tuple[float, ...] | None = None
    direction: int | None = None
    special: tuple[float, ...] | None = None
    min_share: float = 0.03
    positive: str | None = None  # planning leaves None, and a direction of the later class
    known: tuple[float, float] | None = None  # set by planning: the range of the training dates

    def __post_init__(self) -> None:
        for setting in ("edges", "special"):
            if (numbers := getattr(self, setting)) is not None:
                object.__setattr__(self, setting, _sorted_numbers(setting, numbers))
        if self.direction not in (None, 1, -1):
            raise SettingError(_("direction must be 1 or -1, not {value!r}.", value=self.direction))
        if not (isinstance(self.min_share, int | float) and 0 <= self.min_share <= 0.5):
            raise SettingError(
                _("min_share must be from 0 to 0.5, not {value!r}.", value=self.min_share)
            )

    @property
    def needs_planning(self) -> bool:
        return self.edges is None or self.direction is not None

    def requests(self, columns: Names) -> Sequence[Request]:
        codes = self.special or ()
        edges = sorted({*(self.edges or ()), *codes, *map(just_below, codes)})
        return [Count((Bins(columns[0], tuple(edges), known=self.known),), refuse_as=self.name)]

    def term(self, tallies: Sequence[Counts], class_counts: Floats) -> Lookup:
        (tally,) = tallies
        (axis,) = tally.axes
        assert isinstance(axis, Bins)
        bins, n_ranges = self.bins_of(np.append(axis.edges, np.inf)), len(self.edges or ()) + 1
        if self.direction and len(class_counts) == 2:  # more rows may have upset the planned order
            ranges = _summed_by(bins, tally.counts[:MISSING], n_ranges)[:n_ranges]
            pools = _monotone_pools(ranges[:, :: self.direction])
            bins = np.where(bins < n_ranges, pools.take(bins, mode="clip"), bins)
        return _evidence(tally, bins)

    def bins_of(self, values: Floats) -> Integers:
        """The ranges are numbered first, and then the codes."""
        edges, codes = self.edges or (), self.special or ()
        own = len(edges) + 1 + np.searchsorted(codes, values)
        return np.where(np.isin(values, codes), own, np.searchsorted(edges, values))


@dataclass(frozen=True)
class WoEGroups(Family, tag="woe-groups"):
    """What `WoE` becomes on a column of categories. One that is in no group gives no evidence."""

    name = "woe"
    kind = Kind.CATEGORY
    groups: tuple[Names, ...] = ()

    def narrowed(self, axes: Sequence[Axis]) -> "WoEGroups":
        (levels,) = axes
        assert isinstance(levels, Levels)
        return WoEGroups(
            tuple([tuple([n for n in own if n in levels.places]) for own in self.groups])
        )

    def requests(self, columns: Names) -> Sequence[Request]:
        return [Count((Levels(columns[0], tuple(chain(*self.groups)), closed=True),))]

    def term(self, tallies: Sequence[Counts], class_counts: Floats) -> Lookup:
        (levels,) = tallies[0].axes
        assert isinstance(levels, Levels)
        lookup = _evidence(tallies[0], self.bins_of(levels.names))
        lookup.table[~tallies[0].counts.any(axis=1)] = 0.0  # as if the name had been forgotten
        return lookup

    def bins_of(self, names: Names) -> Integers:
        places = {name: place for place, group in enumerate(self.groups) for name in group}
        return np.array([places.get(name, UNSEEN) for name in names], np.int64)


def bin_lifts(counts: Floats, class_counts: Floats) -> Floats:
    """P(bin | class) / P(bin), from (..., bins, classes). A bin or class with no rows has 1."""
    prior = class_counts / class_counts.sum(axis=-1, keepdims=True).clip(min=1e-300)
    # A bin that lacks a class gets one more row, shared as all rows are, to keep it finite.
    smoothed = counts + prior * ((counts == 0) & (prior > 0)).any(axis=-1, keepdims=True)
    expected = smoothed.sum(axis=-1, keepdims=True) * prior
    lifts: Floats = np.divide(smoothed, expected, out=np.ones(counts.shape), where=expected > 0)
    return lifts


def _summed_by(bins: Integers, counts: Floats, n_bins: int) -> Floats:
    """Add up the rows of (cells, classes) that share a bin."""
    return np.stack([np.bincount(bins, own, n_bins) for own in counts.T], axis=1, dtype=np.float64)


def _evidence(tally: Counts, bins: Integers) -> Lookup:
    """Each of the axis's own cells gets the evidence of its bin. Blanks are a bin too."""
    table, bins = np.zeros(tally.counts.shape), np.append(bins, bins.max(initial=-1) + 1)
    lifts = bin_lifts(_summed_by(bins, tally.counts[:UNSEEN], 0), tally.counts.sum(axis=0))
    table[:UNSEEN] = np.log(lifts).round(12)[bins]  # so that a bin of all rows is exactly 0
    return Lookup(tally.axes, table)


def _monotone_pools(counts: Floats) -> Integers:
    """Pool adjacent violators: each bin's pool, so that the second class's rate never falls."""
    starts: list[int] = []
    pools: list[Floats] = []
    for start, pool in enumerate(counts):
        while pools and (pool[1] * pools[-1][0] < pool[0] * pools[-1][1] or not pool.any()):
            start, pool = starts.pop(), pool + pools.pop()
        starts.append(start)
        pools.append(pool)
    return np.searchsorted(starts, np.arange(len(counts)), side="right") - 1


def _sorted_numbers(setting: str, values: object) -> tuple[float, ...]:
    try:
        numbers = np.unique(np.asarray_chkfinite(values, np.float64))
    except (TypeError, ValueError):
        raise SettingError(
            _("{name} must be a list of finite numbers, not {value!r}.", name=setting, value=values)
        ) from None
    return tuple(numbers.tolist())
