"""The bounded, seeded sample on which a plan is chosen."""

from dataclasses import dataclass
from functools import cached_property

from ladybayes.arrays import Floats
from ladybayes.data.labels import Labels
from ladybayes.data.table import SparseTable, Table
from ladybayes.model.findings import GroupedBy
from ladybayes.model.settings import Settings
from ladybayes.planning.binned import BinnedSample

MOST_ROWS = 40_000
MOST_CELLS = 4_000_000
FEWEST_ROWS = 1_000


@dataclass(frozen=True)
class Sample:
    """Rows with their own weights, none of them 0.

    Rare classes are over-represented. `class_counts` are the classes' weights in the whole input.
    """

    table: Table
    labels: Labels
    class_counts: Floats
    row_weight: float = 1.0  # what a weight of 1 here is in the input
    key: GroupedBy | None = None  # if whole groups were drawn: what an earlier sample showed

    @cached_property
    def binned(self) -> BinnedSample:
        return BinnedSample(self.table, self.labels)

    @property
    def share(self) -> float:
        """Of the input's rows."""
        return float(self.labels.counts.sum() / (self.class_counts.sum() or 1.0))

    @property
    def is_partial(self) -> bool:
        return self.share < 1 - 1e-9


def sample_size(table: Table, settings: Settings | None = None) -> int:
    """About how many rows of this shape a sample holds."""
    width = len(table.names)
    if isinstance(table, SparseTable):
        width = table.matrix.nnz // max(len(table), 1) + 1
    return min(MOST_ROWS, max(FEWEST_ROWS, MOST_CELLS // width))
