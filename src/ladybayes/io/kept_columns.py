"""The input's columns that are copied to the output."""

from collections.abc import Sequence

import numpy as np
import polars as pl
import pyarrow as pa

from ladybayes.data.cells import CODE
from ladybayes.data.dates import has_order, read_dates
from ladybayes.data.numerals import read_numbers
from ladybayes.data.schema import Kind
from ladybayes.data.strings import as_text, is_text, matches, only_matching
from ladybayes.io.column_parser import ColumnParser
from ladybayes.io.frames import as_series
from ladybayes.io.inference import TypeInference
from ladybayes.io.reader import Batch, Progress, TableReader
from ladybayes.io.value_counts import ValueCounts

# A unit, a plus sign, a zone or a month alone would be lost or changed, so such a cell stays text.
_BARE_NUMBER = r"^\s*-?[\d.,]*\d([eE][-+]?\d+)?\s*$"
_BARE_DATE = r"^\s*\d+[-/.年 ]\w+[-/.月 ]\d+日?([T ]\d\d?:[\d:.]+( ?[AaPp][Mm])?)?\s*$"


def as_in_the_file(batch: Batch) -> list[pl.Series]:
    return [as_series(*named) for named in batch.untouched.items()]


class SpreadsheetCells:
    """Kept columns for a sheet, where numbers and dates must be stored as such to be of use.

    It takes one pass over the input, since any late cell, such as 007, may make a column text.
    """

    def __init__(self, reader: TableReader, progress: Progress | None = None) -> None:
        self._stores_types = [fragment.stores_types for fragment in reader.fragments]
        self.n_rows = 0
        values: dict[str, ValueCounts] = {}
        for n_rows, counted in reader.map(self._count, progress):
            self.n_rows += n_rows
            values |= {n: values[n].joined(c) if n in values else c for n, c in counted.items()}
        self._parsers = TypeInference(
            dict.fromkeys(values, pa.nulls(0)),
            reader.options,
            reader.inference.separator,
            dict.fromkeys(map(reader.find, reader.options.categories), Kind.CATEGORY),
            reader.inference.spellings,
            scanned=values,
        ).parsers

    def __call__(self, batch: Batch) -> list[pl.Series]:
        columns = as_in_the_file(batch)
        for position, (name, cells) in enumerate(batch.untouched.items()):
            if self._stores_types[batch.number[0]]:
                typed = batch.stored.get(name)
            else:
                typed = _typed(as_text(cells), self._parsers[name]) if is_text(cells) else None
            if typed:
                pairs = zip(typed, columns[position].to_list(), strict=True)
                cells = [text if value is None else value for value, text in pairs]
                columns[position] = pl.Series(name, cells, pl.Object)
        return columns

    def _count(self, batch: Batch) -> tuple[int, dict[str, ValueCounts]]:
        kept = {} if self._stores_types[batch.number[0]] else batch.untouched
        return batch.n_rows, {name: ValueCounts.of(cells, ()) for name, cells in kept.items()}


def _typed(cells: pa.Array, parser: ColumnParser) -> Sequence[object]:
    """Each cell as a number or a date, or None where that would lose something or be a guess."""
    if parser.kind is Kind.NUMBER and (parser.decimal or not matches(cells, "[.,]").any()):
        numbers = read_numbers(only_matching(cells, _BARE_NUMBER), parser.decimal or ".")
        is_read = np.isfinite(numbers) & ~matches(cells, CODE) & ~matches(cells, r"^-\d{16,}$")
        return list(np.where(is_read, numbers.astype(object), np.array(None)))
    if parser.kind is Kind.DATE and (parser.order or not has_order(cells)):
        ticks = read_dates(only_matching(cells, _BARE_DATE), parser.order or "ymd")
        moments = pl.Series(ticks, nan_to_null=True).cast(pl.Int64).cast(pl.Datetime("us"))
        return (moments if matches(cells, ":").any() else moments.dt.date()).to_list()
    return ()
