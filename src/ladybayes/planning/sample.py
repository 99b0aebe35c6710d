"""The bounded, seeded sample on which a plan is chosen."""

from dataclasses import dataclass

from ladybayes.arrays import Floats
from ladybayes.data.labels import Labels
from ladybayes.data.table import SparseTable, Table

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

    @property
    def is_partial(self) -> bool:
        return bool(self.labels.counts.sum() < (1 - 1e-9) * self.class_counts.sum())


def sample_size(table: Table) -> int:
    """About how many rows of this shape a sample holds."""
    width = len(table.names)
    if isinstance(table, SparseTable):
        width = table.matrix.nnz // max(len(table), 1) + 1
    return min(MOST_ROWS, max(FEWEST_ROWS, MOST_CELLS // width))
