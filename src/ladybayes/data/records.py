"""Rows given as dicts, to be scored. An absent key is unknown, whereas None is blank."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ladybayes.arrays import Array, Integers, Mask
from ladybayes.data.columns import Column, Strings
from ladybayes.data.schema import Kind, Schema
from ladybayes.data.strings import arrow_strings
from ladybayes.data.table import FrameTable, Names, Table, column_called
from ladybayes.errors import DataError
from ladybayes.i18n import _

Record = Mapping[Any, Any]

UNKNOWN_CATEGORY = "\0unknown\0"
"""A name that no training table holds."""


def are_records(data: Any) -> bool:
    is_list = isinstance(data, list | tuple) and bool(data)
    return is_list and all(isinstance(row, Mapping) for row in data)


def as_record(row: Any) -> Record:
    """One row, from a dict or anything else with keys, such as a pandas Series."""
    if type(row) is dict:
        return row
    if not hasattr(row, "keys"):
        raise DataError(_("One row is given as a dict, not as a {type}.", type=type(row).__name__))
    return dict(row)


def key_of_columns(keys: Any, schema: Schema, names: Names) -> dict[str, Any]:
    """The key that stands for each column: its name or, failing that, its position.

    Other keys are left alone, unless a column is absent: then one may be its name, misspelled.
    """
    by_name = {str(key): key for key in keys}
    if schema.keys() <= by_name.keys():
        return by_name
    return {column_called(key, names): key for key in keys}


def record_table(records: Sequence[Record], schema: Schema, names: Names) -> Table:
    keys = key_of_columns(dict.fromkeys(key for row in records for key in row), schema, names)
    wanted = {name: keys.get(name, name) for name in schema}
    cells = [[row.get(key) for row in records] for key in wanted.values()]
    absent = {name: np.array([key not in row for row in records]) for name, key in wanted.items()}
    table = RecordTable(tuple(schema), cells, len(records))
    table.schema, table.unknown = schema, {name: own for name, own in absent.items() if own.any()}
    return table


class RecordTable(FrameTable):
    """An unknown cell reads as an infinite number or an unseen category, and so says nothing."""

    unknown: Mapping[str, Mask]  # of the columns that have such cells

    def column(self, name: str) -> Column:
        column = super().column(name)
        if name not in self.unknown or self.schema[name] is not Kind.CATEGORY:
            return column
        codes, spellings = column.spelled
        codes = np.where(self.unknown[name], len(spellings), codes)
        return Strings(arrow_strings([*spellings, UNKNOWN_CATEGORY]))[codes]

    def numbers(self, name: str) -> Array:
        numbers = super().numbers(name)
        return np.where(self.unknown[name], np.inf, numbers) if name in self.unknown else numbers

    def texts(self, name: str) -> list[str]:
        texts = super().texts(name)
        for row in np.flatnonzero(self.unknown.get(name, ())):
            texts[row] = _("unknown")
        return texts

    def _rows(self, rows: slice | Integers) -> Table:
        columns = [FrameTable.column(self, name)[rows] for name in self.names]
        part = RecordTable(self.names, columns, len(np.arange(self.n_rows)[rows]))
        part.unknown = {name: own[rows] for name, own in self.unknown.items()}
        return part
