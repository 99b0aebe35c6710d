"""The tables that automatic choices use: shrunk toward no evidence, and smoothed across bins.

Unlike the textbook's tables, they take evidence from a missing cell.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from ladybayes.arrays import Floats, Mask
from ladybayes.data.schema import Kind
from ladybayes.data.table import Names
from ladybayes.families.base import Family, TableFamily, require_number
from ladybayes.scoring.axes import MISSING, UNSEEN, Axis, Bins, Levels
from ladybayes.scoring.calendar import CalendarPart
from ladybayes.scoring.terms import COLUMN
from ladybayes.tallies.requests import Count, Request


@dataclass(frozen=True)
class AutomaticFamily(Family):
    """A family that is steadied by imagined rows, each of which weighs `row_weight`."""

    row_weight: float = field(default=1.0, kw_only=True)

    def __post_init__(self) -> None:
        require_number("row_weight", self.row_weight, least=1e-300)


@dataclass(frozen=True)
class ShrunkFamily(AutomaticFamily, TableFamily):
    """Each cell is given `shrinkage` imagined rows, which are of all classes in their shares."""

    shrinkage: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        require_number("shrinkage", self.shrinkage, least=1e-12)

    def smoothed(self, counts: Floats) -> Floats:
        return counts

    def evidence(self, counts: Floats, class_counts: Floats) -> Floats:
        counts, class_counts = counts / self.row_weight, class_counts / self.row_weight
        evidence = np.log(lift(self.smoothed(counts), class_counts, self.shrinkage))
        evidence *= class_counts > 0
        # With each cell's share of all rows, the evidence reads as a log probability.
        rows = counts[:, :MISSING].sum(axis=2, keepdims=True) + self.shrinkage
        evidence[:, :MISSING] += np.log(rows / rows.sum(axis=1, keepdims=True))
        evidence[:, UNSEEN] = 0.0
        return np.asarray(evidence)


@dataclass(frozen=True)
class ShrunkCategorical(ShrunkFamily, tag="auto-categorical"):
    """With `only`, the other categories give no evidence. Nor do those of under `fewest` rows."""

    name = "categorical"
    kind = Kind.CATEGORY
    only: Names | None = None
    fewest: float = 0.0

    def evidence(self, counts: Floats, class_counts: Floats) -> Floats:
        evidence = super().evidence(counts, class_counts)
        evidence[are_rare(counts / self.row_weight, self.fewest)] = 0.0
        return evidence

    def narrowed(self, axes: Sequence[Axis]) -> "ShrunkCategorical":
        (levels,) = axes
        return (
            replace(self, only=levels.names)
            if isinstance(levels, Levels) and levels.closed
            else self
        )

    def requests(self, columns: Names) -> Sequence[Request]:
        return [Count((Levels(columns[0], self.only or (), closed=self.only is not None),))]


@dataclass(frozen=True)
class SmoothedHistogram(ShrunkFamily, tag="auto-histogram"):
    """Each bin also counts its neighbours' rows, out to about `bandwidth` bins away.

    The `special` bins hold codes such as -9999, and have no neighbours. `known` and `part` are
    those of `Bins`.
    """

    name = "histogram"
    edges: tuple[float, ...] = ()
    bandwidth: float = 0.0
    special: tuple[int, ...] = ()
    known: tuple[float, float] | None = None
    part: CalendarPart | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require_number("bandwidth", self.bandwidth)

    @property
    def role(self) -> str:
        return self.part or COLUMN

    def requests(self, columns: Names) -> Sequence[Request]:
        return [Count((Bins(columns[0], self.edges, self.part, self.known),))]

    def smoothed(self, counts: Floats) -> Floats:
        is_special = np.zeros(counts.shape[-2], bool)
        is_special[[*self.special]] = True
        if self.part:
            counts[:, MISSING] = 0.0  # a blank date is the evidence of the date's own term
        return smoothed(counts, self.bandwidth, is_special)


def smoothed(counts: Floats, bandwidth: float, is_special: Mask) -> Floats:
    """Smooth (..., cells, classes) along the cells, but for the special ones, (..., cells)."""
    if not bandwidth:
        return counts
    if is_special.any():
        rest = smoothed(counts * ~is_special[..., None], bandwidth, np.zeros(1, bool))
        np.copyto(rest, counts, where=is_special[..., None])
        return rest
    by_class = np.moveaxis(counts, -1, 0)
    flat = by_class.reshape(-1, by_class.shape[-1]) @ neighbours(by_class.shape[-1], bandwidth)
    return np.moveaxis(flat.reshape(by_class.shape), 0, -1)


def are_rare(counts: Floats, fewest: float) -> Mask:
    return np.asarray(counts.sum(axis=-1) < fewest - 1e-6)


@lru_cache(maxsize=512)
def neighbours(n_cells: int, bandwidth: float) -> Floats:
    """How much each cell counts toward each other one: a quarter, `bandwidth` bins away."""
    shares = np.eye(n_cells)
    if bandwidth:
        bins = np.arange(n_cells + MISSING)
        shares[:MISSING, :MISSING] = 0.25 ** (np.abs(bins[:, None] - bins) / bandwidth)
    shares.flags.writeable = False
    return shares


def lift(counts: Floats, class_counts: Floats, shrinkage: float) -> Floats:
    """How many times likelier each cell is in each class than in all rows. Classes come last."""
    lifts = scaled_up(counts, class_counts)
    lifts += shrinkage
    lifts /= counts.sum(axis=-1, keepdims=True) + shrinkage
    return lifts


def scaled_up(counts: Floats, class_counts: Floats) -> Floats:
    """The counts that each class would have if it had all the rows."""
    rows = class_counts.sum(axis=-1, keepdims=True)
    scale = rows / np.maximum(class_counts, 1e-9 * rows + 1e-300)
    return np.asarray(np.multiply(counts, scale, out=np.empty_like(counts)))
