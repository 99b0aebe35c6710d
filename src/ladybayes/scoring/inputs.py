"""The columns that a model reads, and how."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ladybayes.data.frames import as_table
from ladybayes.data.records import are_records, record_table
from ladybayes.data.schema import Schema
from ladybayes.data.table import Names, Table


@dataclass(frozen=True)
class Inputs:
    names: Names  # every column that the model was fitted on
    named: bool  # whether the names are the user's own, and not x0, x1...
    schema: Schema  # the columns that it uses, with their kinds
    # How the training file wrote each column, such as its decimal mark, for reading new files.
    spellings: Mapping[str, Mapping[str, str]] = field(default_factory=dict, compare=False)
    # Number columns that held only 0 and 1, which new rows may write as no and yes.
    binary: frozenset[str] = field(default=frozenset(), compare=False)

    def read(self, data: Any) -> Table:
        """Any table, with its columns matched to these and read by their kinds."""
        if isinstance(data, Table) and data.schema is self.schema:
            return data
        if are_records(data):
            table = record_table(data, self.schema, self.names)
        else:
            table = as_table(data).read_as(self.schema, self.names, self.named)
        table.binary = self.binary
        return table
