"""The bounded, seeded sample on which a plan is chosen."""

from dataclasses import dataclass, replace
from functools import cached_property

from ladybayes.arrays import Floats
from ladybayes.data.columns import Strings
from ladybayes.data.labels import Labels
from ladybayes.data.schema import Schema
from ladybayes.data.table import FEW_ROWS, FrameTable, SparseTable, Table
from ladybayes.model.findings import GroupedBy
from ladybayes.model.settings import Settings
from ladybayes.planning.binned import BinnedSample
from ladybayes.planning.binned_column import kind_of

MOST_ROWS = 40_000
MOST_CELLS = 4_000_000
FEWEST_ROWS = 1_000
MOST_TEXT_BYTES = 24_000_000  # tokens take some 25 times as much
DETAILED = 3  # times as many cells where `wants_detail`, in up to the square of this times the rows
_WIDE = 32  # columns; past this, half the rows save much time for about 0.001 nats a row
_FEWEST_TEXTS, _ROWS_MEASURED = 200, 256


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

    def read_as(self, schema: Schema) -> "Sample":
        """These rows, with some columns of the kinds that named families want."""
        table = self.table
        if isinstance(table, SparseTable) or all(kind_of(table, n) is k for n, k in schema.items()):
            return self
        kinds = {**table.schema, **schema}
        return replace(self, table=table.read_as(kinds, table.names, table.named))

    def rescaled(self, row_weight: float) -> "Sample":
        """With weights in this unit. The cells stay, if they have been found already."""
        labels = replace(self.labels, weights=self.labels.row_weights / row_weight)
        other = Sample(self.table, labels, self.class_counts / row_weight, row_weight)
        if "binned" in vars(self):
            vars(other)["binned"] = self.binned.reweighted(labels)
        return other

    @cached_property
    def share(self) -> float:
        """Of the input's rows."""
        return float(self.labels.counts.sum() / (self.class_counts.sum() or 1.0))

    @property
    def is_partial(self) -> bool:
        return self.share < 1 - 1e-9


def wants_detail(settings: Settings | None) -> bool:
    """Whether terms of several columns are sought, whose many cells need more rows."""
    return settings is not None and bool(settings.pairs or settings.interactions)


def sample_size(table: Table, settings: Settings | None = None) -> int:
    """About how many rows of this shape a sample holds."""
    width, larger = len(table.names), DETAILED if wants_detail(settings) else 1
    if isinstance(table, SparseTable):
        width = table.matrix.nnz // max(len(table), 1) + 1
    rows = min(MOST_ROWS * larger**2, max(FEWEST_ROWS, MOST_CELLS * larger // width))
    if width > _WIDE and larger == 1:
        rows = min(rows, MOST_ROWS // 2)
    if isinstance(table, FrameTable) and rows > FEWEST_ROWS and len(table):
        rows = min(rows, max(MOST_TEXT_BYTES // _text_bytes_a_row(table), _FEWEST_TEXTS))
    return rows


def _text_bytes_a_row(table: Table) -> int:
    """Judged by the first rows, and rounded to a power of 2 so that batches tend to agree."""
    head = table if len(table) <= FEW_ROWS else table[:_ROWS_MEASURED]  # spares converting it all
    columns = [*map(head.column, head.names)]
    size = sum(
        column.mean_bytes(_ROWS_MEASURED) for column in columns if isinstance(column, Strings)
    )
    return 1 << int(size).bit_length()
