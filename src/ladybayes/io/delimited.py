"""CSV and its relatives, parsed strictly and with every cell as text."""

import logging
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial, reduce
from itertools import chain, islice, pairwise, repeat

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from ladybayes.data.strings import arrow_strings, as_mask, from_mask, one_piece
from ladybayes.errors import DataError, listing
from ladybayes.io.footers import without_footer, without_padding
from ladybayes.io.fragments import WIDE, Fragment, PendingBatch, RawBatch
from ladybayes.io.header import find_header
from ladybayes.io.options import ReadOptions
from ladybayes.io.records import Block, Row, blocks, rows
from ladybayes.io.text import TextFile
from ladybayes.limits import MAX_CELL_BYTES

_EMPTY = ("", " ")
_MOST_JOINED = 16  # blocks in a batch


class DelimitedFile(Fragment):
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
        self.separator, self.names, self._first_line = find_header(head, self.name, options, wanted)
        # Under names such as 0,1 or x,y, a row of the same cells is more likely data.
        are_words = len(self.names) > 1 and re.search(
            r"[^\W\d]{3}|[^\x00-\x7f]", ",".join(self.names)
        )
        self._repeated_header = self.names if are_words else []
        self._told_of_footer = False

    def batches(self) -> Iterator[PendingBatch]:
        done = 0.0

        def read(chunks: Iterable[tuple[bytes, float]]) -> Iterator[bytes]:
            nonlocal done
            for chunk, done in chunks:  # noqa: B007
                yield chunk

        # Each column costs a little in each batch, so a wide file gets larger ones. The widest are
        # read by one thread, which leaves room for more. The first batch is read often.
        width = len(self.names)
        joined = min(1 + width // 200, _MOST_JOINED if width > WIDE else 8)
        with closing(self._text.chunks()) as chunks:
            data = _from_line(read(chunks), self._first_line)
            found = pairwise(
                chain(blocks(data, self.separator, self.name, self._first_line), [None])
            )
            tidy = (
                block if after else self._without_footer(block) for block, after in found if block
            )
            for count in chain([min(joined, 4)], repeat(joined)):
                if not (block := _joined(islice(tidy, count))):
                    return
                yield PendingBatch(partial(self._parse, block), done)

    def _parse(
        self, block: Block, positions: Sequence[int], repetitive: Collection[int]
    ) -> RawBatch:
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
            return RawBatch([pa.nulls(0, pa.string()) for _ in positions], str)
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
        return RawBatch(columns, partial(self._place_of, block), len(bad_rows))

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
            if column.get_total_buffer_size() > MAX_CELL_BYTES:
                lengths = pc.binary_length(pc.cast(column, pa.string()))
                if (pc.max(lengths).as_py() or 0) > MAX_CELL_BYTES:
                    raise DataError(
                        f"{self.name} has a cell longer than the limit of {MAX_CELL_BYTES:,} "
                        f"bytes, at or after line {block.line:,}."
                    )

    def _without_footer(self, block: Block) -> Block:
        data = without_padding(block.data, self.separator, len(self.names))
        if self.keeps_footer:
            return Block(data, block.line)
        data, titles = without_footer(data, self.separator, len(self.names))
        if titles and not self._told_of_footer:
            logging.getLogger("ladybayes").warning(
                "Left out the totals or notes that end %s: %s.", self.name, listing(titles)
            )
            self._told_of_footer = True
        return Block(data, block.line)


def _joined(some: Iterable[Block]) -> Block | None:
    run = list(some)
    return Block(b"".join(block.data for block in run), run[0].line) if run else None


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
    return one_piece(column) if len(column) else pa.nulls(0, pa.string())
