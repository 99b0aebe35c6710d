"""The libsvm format: a label, then index:value for each cell that is not zero."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import partial

import numpy as np
import polars as pl

from ladybayes.data.strings import from_floats, one_piece
from ladybayes.errors import DataError
from ladybayes.i18n import _
from ladybayes.io.fragments import Fragment, PendingBatch, RawBatch, line_of
from ladybayes.io.structured import batch_rows
from ladybayes.io.text import TextFile

_NUMBER = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_ROW = rf"[^\s:]+(?:[ \t]+qid:[0-9]+)?(?:[ \t]+[0-9]{{1,9}}:{_NUMBER})*"


class LibsvmFile(Fragment):
    """The columns are `label`, and x1, x2... for the indices that occur or that a model has."""

    def __init__(self, text: TextFile, wanted: Collection[str]) -> None:
        self.name, self.size, self._text = text.name, text.size, text
        indices = {int(key[1:]) for key in wanted if re.fullmatch(r"x[0-9]{1,9}", key)}
        for rows, _done in self._rows():
            indices.update(_cells(rows)["index"].unique())
        self._indices = np.array(sorted(indices), np.int64)
        self.names = ["label", *(f"x{index}" for index in self._indices)]

    def batches(self) -> Iterator[PendingBatch]:
        for rows, done in self._rows():
            for some in rows.iter_slices(batch_rows(len(self.names))) if len(rows) else [rows]:
                yield PendingBatch(partial(self._parse, some), done)

    def _rows(self) -> Iterator[tuple[pl.DataFrame, float]]:
        for block in self._text.line_blocks():
            rows = (
                pl.DataFrame({"text": block.data.decode().split("\n")})
                .with_row_index("line", block.line)
                .with_columns(pl.col("text").str.replace("#.*", "").str.strip_chars())
                .filter(pl.col("text") != "")
            )
            for line in rows.filter(~pl.col("text").str.contains(f"^{_ROW}$"))["line"]:
                raise DataError(
                    _(
                        "Line {line:,} of {file} is not a libsvm row, such as: 1 3:0.5 7:2",
                        line=line,
                        file=self.name,
                    )
                )
            yield rows, block.done

    def _parse(self, rows: pl.DataFrame, positions: Sequence[int]) -> RawBatch:
        row, index, value = (column.to_numpy() for column in _cells(rows))
        columns = np.zeros((len(self._indices), len(rows)))
        columns[np.searchsorted(self._indices, index), row] = value
        labels = one_piece(rows["text"].str.extract(r"^(\S+)").to_arrow())
        return RawBatch(
            [from_floats(columns[position - 1]) if position else labels for position in positions],
            lambda row: line_of(self.name, rows["line"][row]),
        )


def _cells(rows: pl.DataFrame) -> pl.DataFrame:
    """Return the row, index and value of each cell that is written."""
    pairs = rows.select(pl.col("text").str.extract_all(r"[ \t][0-9]+:\S+")).with_row_index("row")
    fields = pl.col("text").str.slice(1).str.split_exact(":", 1).struct
    return (
        pairs.filter(pl.col("text").list.len() > 0)
        .explode("text")
        .select("row", index=fields[0].cast(pl.Int64), value=fields[1].cast(pl.Float64))
    )
