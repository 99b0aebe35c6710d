"""What a stack of terms makes of a table, before it scores any row."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from ladybayes.arrays import Floats
from ladybayes.data.memory import Grid
from ladybayes.data.table import SparseRows
from ladybayes.data.tokens import Tokens


class StackReader(NamedTuple):
    add: Callable[[slice, Floats], object]  # adds a run of rows' evidence to their scores
    grid: Grid | None = None  # the stack's `columns`, unless it is of a `Dot`
    given: Collection[int] = ()  # the places of those that hold a `Lookup`'s cells, not values
    features: Tokens | SparseRows | None = None  # of a `Dot`, unless its columns are dense
