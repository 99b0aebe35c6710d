"""What planning learned to add to a term, beyond what its counts say."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ladybayes.arrays import Floats, Integers
from ladybayes.data.table import Names
from ladybayes.scoring.axes import MISSING, UNSEEN, Axis, Bins, Levels
from ladybayes.scoring.forms import Curve, Dot, Form, Lookup
from ladybayes.scoring.scorer import evidence_at


@dataclass(frozen=True, eq=False)
class Correction:
    """A table laid out as a `Lookup`'s. For a text, its one axis lists tokens."""

    classes: Names
    axes: tuple[Axis, ...]
    table: Floats

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Correction)
            and (self.classes, self.axes) == (other.classes, other.axes)
            and np.array_equal(self.table, other.table)
        )

    def __hash__(self) -> int:
        return hash((self.classes, self.axes))

    def added_to(self, form: Form, classes: Sequence[str]) -> Form:
        """A class or category that the correction lacks gets none. A curve becomes a lookup."""
        padded = np.concatenate([self.table, 0 * self.table[..., :1]], axis=-1)
        places = {name: place for place, name in enumerate(self.classes)}
        table = padded[..., [places.get(name, -1) for name in classes]]
        if isinstance(form, Curve):
            form = _tabulated(form, self.axes[0])
        if isinstance(form, Lookup):
            cells = np.ix_(*map(_cells_on, self.axes, form.axes))
            return Lookup(form.axes, form.table + table[cells])
        assert isinstance(form, Dot)
        features = Levels(form.columns[0], form.vocabulary or form.columns)
        return replace(form, table=form.table + table[_cells_on(self.axes[0], features)[:MISSING]])


def _tabulated(curve: Curve, bins: Axis) -> Lookup:
    assert isinstance(bins, Bins)
    return Lookup((bins,), evidence_at(curve, np.append(bins.middles, [np.nan, np.inf])))


def _cells_on(own: Axis, axis: Axis) -> Integers:
    """Where each of a term's cells lies on the correction's own axis. Bins are the same in both."""
    if isinstance(own, Levels) and isinstance(axis, Levels):
        return np.array([*(own.places.get(name, UNSEEN) for name in axis.names), MISSING, UNSEEN])
    return np.arange(axis.n_cells)
