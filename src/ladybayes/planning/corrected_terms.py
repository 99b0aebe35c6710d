"""Turning boosted tables into the corrections of a plan's parts."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ladybayes.arrays import Floats
from ladybayes.data.table import Names
from ladybayes.model.corrections import Correction, curve_near
from ladybayes.model.plan import Part
from ladybayes.planning.cut_columns import CutColumn
from ladybayes.planning.monotone import isotonic_change
from ladybayes.scoring.axes import MISSING, UNSEEN, Bins
from ladybayes.scoring.forms import Curve
from ladybayes.scoring.terms import TermId

_EVEN_BINS = 64  # added to a curve's bins of equal mass, so that its tails keep their shape
_MARGIN = 0.3183  # of a column's range; no simple fraction, so that no edge falls on a value
_CLEAR = 0.4  # of an even step: a nearer edge of the curve's own makes an even one needless
_BACKFITS = 4


class WeightedValues:
    """A number column's distinct values, in order, with the share of the rows that has each."""

    def __init__(self, values: Floats, mass: Floats) -> None:
        self._values = values
        self._shares = np.append(mass / (mass.sum() or 1.0), 0.0)  # an empty last bin starts here
        self._products = np.append(values, 0.0) * self._shares

    def shares_in(self, bins: Bins) -> Floats:
        return self._sums(bins, self._shares)

    def means_in(self, bins: Bins) -> Floats:
        """An empty bin has its middle."""
        sums, shares = self._sums(bins, self._products), self.shares_in(bins)
        means: Floats = np.divide(sums, shares, out=bins.middles, where=shares > 0)
        return means

    def _sums(self, bins: Bins, amounts: Floats) -> Floats:
        bounds = self._values.searchsorted([-np.inf, *bins.edges, np.inf], side="right")
        sums: Floats = np.add.reduceat(amounts, bounds[:-1]) * (bounds[1:] > bounds[:-1])
        return sums


def purified(
    values: Floats, counts: Floats, movable: Sequence[bool]
) -> tuple[Floats, dict[int, Floats]]:
    """Split an interaction into what is left of it and each column's main effect, by backfitting.

    So a column's own term shows its whole average effect, and an unknown cell loses no other's.
    """
    values, axes, letters = values.copy(), range(counts.ndim), "abc"[: counts.ndim]
    effects = {at: np.zeros((counts.shape[at], values.shape[-1])) for at in axes if movable[at]}
    for axis in [*effects] * _BACKFITS:
        others = tuple([at for at in axes if at != axis])
        sums = np.einsum(f"{letters}k,{letters}->{letters[axis]}k", values, counts)
        mean = sums / (counts.sum(axis=others)[:, None] + 1e-9)
        values -= np.expand_dims(mean, others)
        effects[axis] += mean
    return values, effects


def centred(tables: Sequence[Floats], columns: Sequence[CutColumn]) -> list[Floats]:
    """Share out the constant in one-column tables by how much each varies. Their sum is the same.

    Else two could have opposite constants, and one would be left where the other is unknown.
    """
    shares = [column.mass / column.mass.sum() for column in columns]
    means = [share @ table for share, table in zip(shares, tables, strict=True)]
    sizes = [
        (s @ (t - m) ** 2).sum() + 1e-12 for s, t, m in zip(shares, tables, means, strict=True)
    ]
    constant = sum(means) / (sum(sizes) or 1.0)
    return [t - m + size * constant for t, m, size in zip(tables, means, sizes, strict=True)]


def as_correction(values: Floats, columns: Sequence[CutColumn], classes: Names) -> Correction:
    """An unseen value gets no correction, and nor does a blank if training had none."""
    table = values.copy()
    for axis, column in enumerate(columns):
        table.swapaxes(0, axis)[UNSEEN if column.mass[MISSING] else MISSING :] = 0.0
    directions = tuple([column.direction for column in columns])
    axes = tuple([column.axis for column in columns])
    return Correction(classes, axes, table, directions if any(directions) else ())


def on_fine_bins(correction: Correction, curve: Curve, values: WeightedValues) -> Correction:
    """A curve's correction, interpolated between its bins' means."""
    (bins,) = correction.axes
    assert isinstance(bins, Bins)
    knots = values.means_in(bins)
    fine = replace(bins, edges=_fine_edges(bins, curve, knots))
    points = values.means_in(fine)
    table = np.array([np.interp(points, knots, own) for own in correction.table[:MISSING].T]).T
    at_points, at_middles = np.split(curve_near(curve, np.append(points, fine.middles)), 2)
    table += at_points
    for direction in correction.directions:
        in_bins = values.shares_in(fine)
        table[:, 1] += isotonic_change(table[:, 1] - table[:, 0], in_bins, direction)
    # The curve will be read at each bin's middle, which need not be where the bin's rows are.
    table = np.vstack([table - at_middles, correction.table[MISSING:]])
    return replace(correction, axes=(fine,), table=table)


def _fine_edges(bins: Bins, curve: Curve, knots: Floats) -> tuple[float, ...]:
    """The bins' own edges and, where those are far apart, even steps to a little past the knots."""
    ends = np.array([*curve.limits[0], knots[0], knots[-1]]).clip(min=curve.support.least)
    scale, unscale = (np.log, np.exp) if curve.on_log else (np.positive, np.positive)
    low, high, first, last = scale(ends)
    margin, own = (last - first) * _MARGIN, np.array(bins.edges)
    start, stop = max(low, first - margin), min(high, last + margin)
    even, step = np.linspace(start, stop, _EVEN_BINS, retstep=True)
    below, above = (own.searchsorted(unscale(even + each * step)) for each in (-_CLEAR, _CLEAR))
    return tuple(np.union1d(own, unscale(even[below == above])).tolist())


def with_corrections(parts: Sequence[Part], found: Mapping[TermId, Correction]) -> Iterator[Part]:
    """A corrected term becomes a part of its own, if it was one of several."""
    for part in parts:
        ids = part.term_ids
        if rest := [at for at, term in enumerate(ids) if term not in found]:
            yield _some_terms(part, rest)
        for at, term in enumerate(ids):
            if term in found:
                yield replace(_some_terms(part, [at]), correction=found[term])


def _some_terms(part: Part, places: list[int]) -> Part:
    if len(places) == part.n_terms:
        return part
    weights = part.weights and tuple([part.weights[at] for at in places])
    offsets = {name: tuple([own[at] for at in places]) for name, own in part.offsets.items()}
    return Part(part.family, tuple([part.columns[at] for at in places]), weights, offsets)
