"""The libsvm format: a label, then index:value for each cell that is not zero."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ladybayes.arrays import Floats, Integers
from ladybayes.data.strings import arrow_numbers, as_floats, from_floats, from_mask, matches
from ladybayes.errors import DataError
from ladybayes.i18n import _
from ladybayes.io.fragments import Fragment, PendingBatch, RawBatch, batch_rows, line_of
from ladybayes.io.records import Block
from ladybayes.io.text import TextFile

_NUMBER = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_ROW = rf"^[^\s\v:]+(?:[ \t]+[0-9]{{1,9}}:{_NUMBER})*$|^$"


class _Rows(NamedTuple):
    """Each row's line and label, and the row, index and value of each cell that is written."""

    lines: Integers
    labels: pa.Array
    row: Integers
    indices: Floats
    values: Floats


class LibsvmFile(Fragment):
    """The columns are `label`, and x1, x2... for the indices that occur or that a model has."""

    def __init__(self, text: TextFile, wanted: Collection[str]) -> None:
        self.name, self.size, self._text = text.name, text.size, text
        indices = {int(key[1:]) for key in wanted if re.fullmatch(r"x[0-9]{1,9}", key)}
        for block, rows in text.scanned(self._rows):
            indices.update(map(int, pc.unique(from_floats(rows.indices)).to_pylist()))
            if block.line == 1:
                self._first = block, rows  # kept, since in a small file they are all
        self._indices = np.array(sorted(indices), np.float64)
        self.names = ["label", *(f"x{index}" for index in sorted(indices))]

    def batches(self) -> Iterator[PendingBatch]:
        for block in self._text.short_blocks(batch_rows(len(self.names))):
            yield PendingBatch(partial(self._parse, block), block.done)

    def _parse(self, block: Block, positions: Sequence[int]) -> RawBatch:
        rows = self._first[1] if block == self._first[0] else self._rows(block)
        columns = np.zeros((len(self._indices), len(rows.lines)))
        columns[np.searchsorted(self._indices, rows.indices), rows.row] = rows.values
        lines = rows.lines
        return RawBatch(
            [from_floats(columns[at - 1]) if at else rows.labels for at in positions],
            lambda row: line_of(self.name, lines[row]),
        )

    def _rows(self, block: Block) -> _Rows:
        lines = block.lines()
        if b"#" in block.data or b"q" in block.data:
            lines = pc.replace_substring_regex(lines, r"#.*|[ \t]qid:[0-9]+\b", "")
        lines = pc.ascii_trim_whitespace(lines)
        for at in np.flatnonzero(~matches(lines, _ROW)):
            raise DataError(
                _(
                    "Line {line:,} of {file} is not a libsvm row, such as: 1 3:0.5 7:2",
                    line=block.line + at,
                    file=self.name,
                )
            )
        is_row = np.from_dlpack(pc.binary_length(lines)) > 0
        fields = pc.ascii_split_whitespace(
            pc.replace_substring(lines.filter(from_mask(is_row)), ":", " ")
        )
        starts, fields = np.from_dlpack(fields.offsets).astype(np.int64), fields.values
        is_label = np.zeros(len(fields), np.bool_)
        is_label[starts[:-1]] = True
        pairs = as_floats(fields.filter(from_mask(~is_label)))
        return _Rows(
            block.line + np.flatnonzero(is_row),
            fields.take(arrow_numbers(starts[:-1])),
            np.repeat(np.arange(len(starts) - 1), np.diff(starts) // 2),
            pairs[::2],
            pairs[1::2],
        )
