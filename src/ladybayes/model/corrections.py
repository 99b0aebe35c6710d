"""What planning learned to add to a term, beyond what its counts say."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ladybayes.arrays import Floats, Integers
from ladybayes.data.table import Names
from ladybayes.scoring.axes import MISSING, UNSEEN, Axis, Bins, Levels
from ladybayes.scoring.forms import Curve, Dot, Form, Lookup
from ladybayes.scoring.scorer import evidence_at
from ladybayes.tallies.tally import rearranged


@dataclass(frozen=True, eq=False)
class Correction:
    """A table laid out as a `Lookup`'s. For a text, its one axis lists tokens.

    Along an axis with a direction of 1 or -1, the corrected term's log odds of the second class
    only rise or only fall, whatever the counts beneath it come to say.
    """

    classes: Names
    axes: tuple[Axis, ...]
    table: Floats
    directions: tuple[int, ...] = ()  # one for each axis, or none

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Correction)
            and (self.classes, self.axes) == (other.classes, other.axes)
            and self.directions == other.directions
            and np.array_equal(self.table, other.table)
        )

    def __hash__(self) -> int:
        return hash((self.classes, self.axes))

    def narrowed(self, axes: Sequence[Axis]) -> "Correction":
        """With only the categories or tokens that these axes have too."""
        kept = tuple(map(_shared, self.axes, axes))
        return replace(self, axes=kept, table=self.table[np.ix_(*map(_cells_on, self.axes, kept))])

    def added_to(self, form: Form, classes: Sequence[str]) -> Form:
        """A class or category that the correction lacks gets none. A curve becomes a lookup."""
        table = self.table
        if tuple(classes) != self.classes:
            places = {name: place for place, name in enumerate(self.classes)}
            table = rearranged(
                table, np.array([places.get(name, -1) for name in classes], np.int64)
            )
        if isinstance(form, Curve):
            form = _tabulated(form, self.axes[0])
        if isinstance(form, Lookup):
            cells = np.ix_(*map(_cells_on, self.axes, form.axes))
            return Lookup(form.axes, self._held_monotone(form.table + table[cells], classes))
        assert isinstance(form, Dot)
        features = Levels(form.columns[0], form.vocabulary or form.columns)
        return replace(form, table=form.table + table[_cells_on(self.axes[0], features)[:MISSING]])

    def _held_monotone(self, table: Floats, classes: Sequence[str]) -> Floats:
        if self.directions and set(self.classes) <= set(classes):
            first, second = map(classes.index, self.classes)
            table = table - table[..., first, None]  # so that rounding cannot undo a level stretch
            table[..., second] = between_envelopes(table[..., second], self.directions)
        return table


def between_envelopes(values: Floats, directions: Sequence[int]) -> Floats:
    """The mean of the nearest monotone tables above and below. A monotone table stays as it is."""
    values = values.copy()
    for axis, direction in enumerate(directions):
        if direction:
            bins = values.swapaxes(0, axis)[:MISSING][::direction]
            bins[:] = (np.maximum.accumulate(bins) + np.minimum.accumulate(bins[::-1])[::-1]) / 2
    return values


def _shared(own: Axis, other: Axis) -> Axis:
    if isinstance(own, Levels) and isinstance(other, Levels):
        return replace(own, names=tuple(filter(other.places.__contains__, own.names)))
    return own


def curve_near(curve: Curve, points: Floats) -> Floats:
    """A curve's evidence, as (points, classes), at the nearest values within its support."""
    values = np.maximum(np.rint(points) if curve.support.whole else points, curve.support.least)
    return evidence_at(curve, values)


def _tabulated(curve: Curve, bins: Axis) -> Lookup:
    assert isinstance(bins, Bins)
    return Lookup((bins,), curve_near(curve, np.append(bins.middles, [np.nan, np.inf])))


def _cells_on(own: Axis, axis: Axis) -> Integers:
    """Where each of a term's cells lies on the correction's own axis. Bins are the same in both."""
    if isinstance(own, Levels) and isinstance(axis, Levels):
        places = map(own.places.get, axis.names, itertools.repeat(UNSEEN))
        return np.append(np.fromiter(places, np.int64, len(axis.names)), [MISSING, UNSEEN])
    return np.arange(axis.n_cells)
