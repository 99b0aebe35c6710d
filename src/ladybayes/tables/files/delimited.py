"""CSV and its relatives, parsed strictly and with every cell as text."""

import logging
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial, reduce
from itertools import chain, islice, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from ladybayes.errors import DataError
from ladybayes.limits import MAX_CELL_BYTES
from ladybayes.tables.files.layout import find_layout
from ladybayes.tables.files.options import ReadOptions
from ladybayes.tables.files.parts import Cells, Part, Piece
from ladybayes.tables.files.records import Block, Row, blocks, rows
from ladybayes.tables.files.text import TextFile
from ladybayes.tables.strings import arrow_strings, as_mask, from_mask

_EMPTY = ("", " ")
_TOTAL = re.compile(r"(?i)(grand )?totals?:?|sum|summe|gesamt|合计|总计|總計|合計")
_NARROW = 3  # in so few columns, a last row of empty cells is as likely data as padding


class DelimitedFile(Part):
    """A text table. `wanted` holds the keys of a model's columns, if it is read for scoring."""

    def __init__(self, text: TextFile, options: ReadOptions, wanted: Collection[str] = ()) -> None:
        self.name, self.size = text.name, text.size
        self._text = text
        self._skips_bad_rows = options.skip_bad_rows
        # A row of empty cells is scored like any other, so that output and input rows line up.
        self._keeps_empty_rows = bool(wanted)
        with closing(text.chunks(1 << 18)) as chunks:
            head = b""
            for chunk, _ in chunks:
                head += chunk
                if head.count(b"\n") > 4 + (options.header_row or 0):
                    break
                if len(head) - head.rfind(b"\n") > MAX_CELL_BYTES:
                    raise DataError(
                        f"{self.name} has a line longer than the limit of {MAX_CELL_BYTES:,} bytes."
                    )
        self.separator, self.names, self._first_line = find_layout(head, self.name, options, wanted)
        # Under names such as 0,1 or x,y, a row of the same cells is more likely data.
        are_words = len(self.names) > 1 and re.search(
            r"[^\W\d]{3}|[^\x00-\x7f]", ",".join(self.names)
        )
        self._repeated_header = self.names if are_words else []
        self._told_of_totals = False

    def pieces(self) -> Iterator[Piece]:
        done = 0.0

        def read(chunks: Iterable[tuple[bytes, float]]) -> Iterator[bytes]:
            nonlocal done
            for chunk, done in chunks:  # noqa: B007
                yield chunk

        # Each column costs a little in each block, so a wide file gets larger blocks.
        with closing(self._text.chunks(scale=min(1 + len(self.names) // 200, 8))) as chunks:
            data = _from_line(read(chunks), self._first_line)
            found = blocks(data, self.separator, self.name, self._first_line)
            for block, following in pairwise(chain(found, [None])):
                assert block is not None
                yield Piece(
                    partial(self._parse, block if following else self._without_footer(block)), done
                )

    def _parse(self, block: Block, positions: Sequence[int], repetitive: Collection[int]) -> Cells:
        names = [str(position) for position in range(len(self.names))]
        coded = pa.dictionary(pa.int32(), pa.string())
        types = {name: coded if n in repetitive else pa.string() for n, name in enumerate(names)}
        bad_rows = []

        def on_bad_row(row: csv.InvalidRow) -> str:
            if not row.text.strip(f' \t\xa0"{self.separator}'):
                return "skip"
            bad_rows.append(row.number)
            return "skip" if self._skips_bad_rows else "error"

        if not block.data:
            return Cells([pa.nulls(0, pa.string()) for _ in positions], str)
        try:
            table = csv.read_csv(
                pa.py_buffer(block.data),
                csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 30),
                csv.ParseOptions(
                    delimiter=self.separator,
                    newlines_in_values=True,
                    ignore_empty_lines=not self._has_one_cell_rows,
                    invalid_row_handler=on_bad_row,
                ),
                csv.ConvertOptions(
                    column_types=types,
                    null_values=_EMPTY,
                    strings_can_be_null=True,
                    check_utf8=False,
                ),
            )
        except pa.ArrowInvalid as error:
            raise self._ragged_row(block) or DataError(f"{self.name}: {error}") from None
        if len(block.data) > MAX_CELL_BYTES:
            self._refuse_long_cells(block, table)
        if not self._keeps_empty_rows and all(column.null_count for column in table.columns):
            table = table.filter(reduce(pc.or_, map(pc.is_valid, table.columns)))
        table = self._without_headers(table)
        columns = [_one_array(table.column(position)) for position in positions]
        return Cells(columns, partial(self._place_of, block), len(bad_rows))

    @property
    def _has_one_cell_rows(self) -> bool:
        return self._keeps_empty_rows and len(self.names) == 1

    def _is_data(self, row: Row) -> bool:
        is_filled = any(cell not in _EMPTY for cell in row.cells)
        is_whole = len(row.cells) == len(self.names) and row.cells != self._repeated_header
        return is_whole and (is_filled or self._keeps_empty_rows)

    def _without_headers(self, table: pa.Table) -> pa.Table:
        """Drop the copies of the header that joining files end to end leaves."""
        is_header = np.ones(len(table), np.bool_)
        for name, column in zip(self._repeated_header, table.itercolumns(), strict=False):
            is_header &= as_mask(_equal(_one_array(column), name))
            if not is_header.any():
                return table
        return table.filter(from_mask(~is_header)) if self._repeated_header else table

    def _place_of(self, block: Block, row: int) -> str:
        found = next(islice(filter(self._is_data, rows(block, self.separator)), row, None))
        return f"line {found.line:,} of {self.name}"

    def _ragged_row(self, block: Block) -> DataError | None:
        for row in rows(block, self.separator):
            if len(row.cells) != len(self.names) and "".join(row.cells).strip():
                return DataError(
                    f"Line {row.line:,} of {self.name} has {len(row.cells):,} "
                    f"cell{'s' * (len(row.cells) > 1)}, where the table has {len(self.names):,}. "
                    "Correct it, or give --skip-bad-rows to leave out such rows."
                )
        return None

    def _refuse_long_cells(self, block: Block, table: pa.Table) -> None:
        for column in table.columns:
            if column.nbytes > MAX_CELL_BYTES:
                lengths = pc.binary_length(pc.cast(column, pa.string()))
                if (pc.max(lengths).as_py() or 0) > MAX_CELL_BYTES:
                    raise DataError(
                        f"{self.name} has a cell longer than the limit of {MAX_CELL_BYTES:,} "
                        f"bytes, at or after line {block.line:,}."
                    )

    def _without_footer(self, block: Block) -> Block:
        """Drop the padding and the row of totals that end a spreadsheet."""
        padding = " \r\n" + self.separator * (len(self.names) > _NARROW)
        filled = len(block.data.rstrip(padding.encode()))
        end = block.data.find(b"\n", filled) + 1 if filled or self.separator in padding else 0
        data = block.data[:end] if block.data[:end].strip(b" \r\n") else b""
        start = data.rfind(b"\n", 0, -1) + 1
        last = data[start:].decode()
        title, *sums = [c.strip('"\r\n ') for c in last.split(self.separator) if c.strip()] or [""]
        if (
            _TOTAL.fullmatch(title)
            and sums
            and not any(re.search(r"[^\W\deE]", cell) for cell in sums)
            and last.count('"') % 2 == 0
            and data.count(b"\n") > 2
            and title.encode() not in data[:start]
        ):
            if not self._told_of_totals:
                logging.getLogger("ladybayes").warning("Left out the totals row of %s.", self.name)
                self._told_of_totals = True
            data = data[:start]
        return Block(data, block.line)


def _from_line(chunks: Iterable[bytes], line: int) -> Iterator[bytes]:
    for chunk in chunks:
        if line > 1:
            *skipped, chunk = chunk.split(b"\n", line - 1)
            line -= len(skipped)
        if line == 1:
            yield chunk


def _equal(cells: pa.Array, text: str) -> pa.Array:
    if pa.types.is_dictionary(cells.type):
        return _equal(cells.dictionary, text).take(cells.indices)
    return pc.equal(cells, arrow_strings([text]).cast(cells.type)[0])


def _one_array(column: pa.ChunkedArray) -> pa.Array:
    if not len(column):
        return pa.nulls(0, pa.string())
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
