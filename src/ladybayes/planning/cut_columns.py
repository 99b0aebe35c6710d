"""Columns cut into cells, as corrections are learned on them."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ladybayes.arrays import Codes, Floats, Integers
from ladybayes.scoring.axes import Axis, Bins, Levels


@dataclass(frozen=True, eq=False)
class CutColumn:
    """An axis, the cell of each row, and the rows' weight in each cell."""

    axis: Axis
    cells: Codes
    mass: Floats
    direction: int = 0  # 1 or -1 where the second class's log odds must rise or fall along it
    widest: float = 1.0  # the most of the axis over which its effect may be smoothed
    special: tuple[int, ...] = ()  # bins at either end that hold codes such as -9999
    sources: Codes | None = None  # if it is coarsened: the cell here of each of the finer cells
    _coarser: dict[int, "CutColumn"] = field(default_factory=dict, init=False)

    @property
    def is_ordered(self) -> bool:
        return isinstance(self.axis, Bins)

    @property
    def n_values(self) -> int:
        """Its cells, but for those of blank and unseen values."""
        return self.axis.n_cells - 2

    @cached_property
    def smoothed(self) -> range:
        """The bins that are each other's neighbours."""
        ordinary = [at for at in range(self.n_values * self.is_ordered) if at not in self.special]
        return range(ordinary[0], ordinary[-1] + 1) if ordinary else range(0)

    def coarsened(self, most: int) -> "CutColumn":
        """With at most so many values: neighbouring bins are joined, and rare categories unseen."""
        most = min(most, self.n_values)
        if most not in self._coarser:
            axis, places = self._joined(most) if self.is_ordered else self._commonest(most)
            sources = np.append(places, [most, most + 1]).astype(np.int32)
            mass = np.bincount(sources, self.mass, most + 2).astype(np.float64)
            self._coarser[most] = CutColumn(
                axis, sources[self.cells], mass, self.direction, self.widest, sources=sources
            )
        return self._coarser[most]

    def _joined(self, most: int) -> tuple[Axis, Integers]:
        assert isinstance(self.axis, Bins)
        places = np.arange(self.n_values) * most // self.n_values
        edges = tuple([self.axis.edges[at] for at in np.flatnonzero(np.diff(places))])
        return replace(self.axis, edges=edges), places

    def _commonest(self, most: int) -> tuple[Axis, Integers]:
        assert isinstance(self.axis, Levels)
        names = np.array(self.axis.names, object)
        by_name = np.argsort(names)
        kept = by_name[np.sort(np.argsort(-self.mass[by_name].round(6), kind="stable")[:most])]
        places = np.full(self.n_values, most + 1)
        places[kept] = np.arange(most)
        return Levels(self.axis.column, tuple(names[kept]), closed=True), places
