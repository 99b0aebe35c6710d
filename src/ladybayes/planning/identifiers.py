"""The test for columns that name their rows, such as row numbers, names and phone numbers."""

import math
from enum import Enum, auto

import numpy as np

from ladybayes.arrays import EXACT_IN_FLOAT, Integers
from ladybayes.data.labels import Labels
from ladybayes.data.schema import Kind
from ladybayes.data.table import Table
from ladybayes.planning.binned import BinnedSample
from ladybayes.planning.binned_column import BinnedColumn
from ladybayes.planning.constants import TUNING


class Identifier(Enum):
    ROW_NUMBER = auto()
    CERTAIN = auto()
    UNLESS_PREDICTIVE = auto()  # a price or a title may be different in every row too


def identifier_columns(table: Table, groups: Integers | None = None) -> set[str]:
    """The columns in which nearly every row, or group of rows, has a name or number of its own."""
    labels = Labels(np.zeros(1), np.zeros(len(table), np.int32))
    columns = BinnedSample(table, labels).columns
    return {name for name, column in columns.items() if as_identifier(column, groups)}


def as_identifier(column: BinnedColumn, groups: Integers | None) -> Identifier | None:
    """A value that is repeated within a group counts once."""
    n_values = column.n_values
    if n_values < 2 or column.is_time or not (column.names or column.is_whole):
        return None
    is_filled = column.is_filled
    n_rows = int(is_filled.sum())
    if groups is not None:
        n_rows = len(np.unique(groups[is_filled] * n_values + column.cells[is_filled]))
    nearly_all = 1 - TUNING.identifier_repeats
    all_differ = n_values >= nearly_all * n_rows
    if column.is_whole:
        if all_differ and _too_few_repeats(column, n_rows):
            return Identifier.ROW_NUMBER
        is_long = TUNING.least_long_number <= column.values[0] <= column.values[-1] < EXACT_IN_FLOAT
        is_suspect = all_differ and is_long and n_values >= TUNING.fewest_to_judge
    elif column.kind is Kind.CATEGORY and all_differ and is_filled.mean() >= nearly_all:
        return Identifier.CERTAIN if n_values >= TUNING.fewest_to_judge else None
    else:
        is_suspect = (
            n_values >= max(TUNING.fewest_names, (1 - TUNING.namesakes) * n_rows)
            and np.median([len(name) for name in column.names]) <= TUNING.longest_name
        )
    return Identifier.UNLESS_PREDICTIVE if is_suspect else None


def _too_few_repeats(column: BinnedColumn, n_rows: int) -> bool:
    """The birthday problem: so many measurements in so narrow a range would have repeated more."""
    n_values, span = column.n_values, float(column.values[-1]) - float(column.values[0]) + 1
    repeats = n_rows - n_values
    log_chance = np.log1p(-np.arange(n_values) / span).sum()
    log_chance += repeats * math.log(n_rows * n_values / span + 1) - math.lgamma(repeats + 1)
    return bool(log_chance < math.log(1e-3))
