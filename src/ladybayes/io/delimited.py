"""CSV and its relatives, parsed strictly and with every cell as text."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial, reduce
from itertools import chain, islice, repeat

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from ladybayes.arrays import Mask
from ladybayes.data.strings import CODED, arrow_strings, as_mask, from_mask, octets_of, one_piece
from ladybayes.errors import DataError
from ladybayes.i18n import ngettext
from ladybayes.io.footers import LAST_LINES, find_footer, without_padding
from ladybayes.io.fragments import Fragment, PendingBatch, RawBatch, line_of, refuse_length
from ladybayes.io.header import are_words, find_header
from ladybayes.io.options import ReadOptions
from ladybayes.io.records import Block, Row, row_blocks, rows
from ladybayes.io.separators import NO_SEPARATOR, find_split, with_tabs
from ladybayes.io.text import TextFile
from ladybayes.limits import MAX_CELL_BYTES

_EMPTY = ("", " ")
_LARGEST_BATCH = 8  # times the usual size


class DelimitedFile(Fragment):
    """A text table. `wanted` holds the keys of a model's columns, if it is read for scoring."""

    stores_types = False
    _keeps_footer = False

    def __init__(self, text: TextFile, options: ReadOptions, wanted: Collection[str] = ()) -> None:
        self.name, self.size = text.name, text.size
        self._text = text
        self._skips_bad_rows = options.skip_bad_rows
        # A row of empty cells is scored like any other, so that output and input rows line up.
        self._keeps_empty_rows = bool(wanted)
        split = find_split(text, options, wanted)
        header = find_header(split.rows, self.name, options, wanted)
        self.names, self._first_line = header
        is_undivided = len(self.names) == 1 and not (split.is_given or options.no_header)
        self.separator, self._gap = NO_SEPARATOR if is_undivided else split.separator, split.gap
        self._repeated_header = self.names if header.may_recur else []
        body = [r.cells for r in split.rows if r.line >= self._first_line and self._is_data(r)]
        # Words are coded as they are parsed, so that the rules for cells see each of them once.
        self._types = dict.fromkeys(map(str, range(len(self.names))), pa.string()) | {
            str(n): CODED for n, cells in enumerate(zip(*body, strict=True)) if are_words(cells)
        }

    def keep_footer(self) -> None:
        self._keeps_footer = True

    def batches(self) -> Iterator[PendingBatch]:
        # Each column costs a little in each batch, so a wide file gets larger ones. Nothing else
        # can be done while the first is parsed, so it is smaller.
        multiple = min(1 + len(self.names) // 200, _LARGEST_BATCH)
        multiples = chain([min(multiple, 4)], repeat(multiple))
        lines = self._text.line_blocks(self._first_line, multiples)
        if self._gap:
            lines = (block._replace(data=with_tabs(block.data, self._gap)) for block in lines)
        for block, is_last in row_blocks(lines, self.separator, self.name):
            yield PendingBatch(partial(self._parse, block, is_last), block.done, not is_last)

    def _parse(self, block: Block, is_last: bool, positions: Sequence[int]) -> RawBatch:
        block, footer = self._without_footer(block) if is_last else (block, [])
        ragged: list[int] = []  # by Arrow's numbers, which count from 1 and skip empty lines
        blank: list[int] = []

        def on_bad_row(row: csv.InvalidRow) -> str:
            is_blank = not row.text.strip(f' \t\xa0"{self.separator}')
            (blank if is_blank else ragged).append(row.number)
            return "skip" if is_blank or self._skips_bad_rows else "error"

        if not block.data:
            return RawBatch([pa.nulls(0, pa.string())] * len(positions), str, footer=footer)
        try:
            table = csv.read_csv(
                pa.py_buffer(block.data),
                csv.ReadOptions(
                    column_names=list(self._types), use_threads=False, block_size=1 << 30
                ),
                csv.ParseOptions(
                    delimiter=self.separator,
                    newlines_in_values=True,
                    ignore_empty_lines=not self._has_one_cell_rows,
                    invalid_row_handler=on_bad_row,
                ),
                csv.ConvertOptions(
                    column_types=self._types,
                    null_values=_EMPTY,
                    strings_can_be_null=True,
                    check_utf8=False,
                ),
            )
        except pa.ArrowInvalid as error:
            raise self._ragged_row(block) or DataError(f"{self.name}: {error}") from None
        is_copy, is_empty = self._copies_of_header(table), self._empty_rows(table)
        if (is_dropped := is_copy | is_empty).any():
            table = table.filter(from_mask(~is_dropped))
        if len(block.data) > MAX_CELL_BYTES:
            self._refuse_long_cells(block, table)
        return RawBatch(
            [one_piece(table.column(position)) for position in positions],
            partial(self._place_of, block),
            left_out=_left_out(ragged, blank, is_copy, is_empty),
            skipped=len(ragged),
            footer=footer,
        )

    @property
    def _has_one_cell_rows(self) -> bool:
        return self._keeps_empty_rows and len(self.names) == 1

    def _is_data(self, row: Row) -> bool:
        is_filled = any(cell not in _EMPTY for cell in row.cells)
        is_whole = len(row.cells) == len(self.names) and row.cells != self._repeated_header
        return is_whole and (is_filled or self._keeps_empty_rows)

    def _copies_of_header(self, table: pa.Table) -> Mask:
        """Find the copies of the header that joining files end to end leaves."""
        is_copy = np.full(len(table), bool(self._repeated_header))
        for name, column in zip(self._repeated_header, table.itercolumns(), strict=False):
            is_copy &= as_mask(pc.is_in(one_piece(column), value_set=arrow_strings([name])))
            if not is_copy.any():
                break
        return is_copy

    def _empty_rows(self, table: pa.Table) -> Mask:
        if self._keeps_empty_rows or not all(column.null_count for column in table.itercolumns()):
            return np.zeros(len(table), np.bool_)
        return as_mask(one_piece(reduce(pc.and_, map(pc.is_null, table.columns))))

    def _place_of(self, block: Block, row: int) -> str:
        found = next(islice(filter(self._is_data, rows(block, self.separator)), row, None))
        return line_of(self.name, found.line)

    def _ragged_row(self, block: Block) -> DataError | None:
        for row in rows(block, self.separator):
            if len(row.cells) != len(self.names) and "".join(row.cells).strip():
                return DataError(
                    ngettext(
                        "Line {line:,} of {file} has {n:,} cell, where the table has {width:,}. "
                        "Correct it, or give --skip-bad-rows to leave out such rows.",
                        "Line {line:,} of {file} has {n:,} cells, where the table has {width:,}. "
                        "Correct it, or give --skip-bad-rows to leave out such rows.",
                        len(row.cells),
                        line=row.line,
                        file=self.name,
                        width=len(self.names),
                    )
                )
        return None

    def _refuse_long_cells(self, block: Block, table: pa.Table) -> None:
        for column in table.columns:
            if column.get_total_buffer_size() > MAX_CELL_BYTES:
                lengths = np.diff(octets_of(one_piece(column))[1])
                for row in np.flatnonzero(lengths > MAX_CELL_BYTES).tolist():
                    refuse_length(int(lengths[row]), self._place_of(block, row))

    def _without_footer(self, block: Block) -> tuple[Block, list[str]]:
        data = without_padding(block.data, self.separator, len(self.names))
        if self._keeps_footer:
            return Block(data, block.line), []
        start = len(data)
        for _line in range(LAST_LINES):
            start = data.rfind(b"\n", 0, max(start - 1, 0)) + 1
        while data.count(b'"', start) % 2:  # inside a quoted cell
            start = data.index(b"\n", data.index(b'"', start)) + 1
        last = list(rows(Block(data[start:], 0), self.separator))
        footer = find_footer(
            last, lambda title: data.find(title.encode(), 0, data.rfind(title.encode())) >= 0
        )
        if footer:
            above = b"\n".join([*data[start:].split(b"\n")[: min(footer)], b""])
            data = without_padding(data[:start] + above, self.separator)
        return Block(data, block.line), list(footer.values())


def _left_out(ragged: list[int], blank: list[int], is_copy: Mask, is_empty: Mask) -> list[int]:
    """Place the ragged and empty rows among a block's rows. Blank lines and headers are no rows."""
    if not (ragged or is_empty.any()):
        return []
    numbers = np.arange(1, 1 + len(is_copy) + len(ragged) + len(blank))
    parsed = np.setdiff1d(numbers, ragged + blank)
    counted = np.union1d(parsed[~is_copy], ragged)
    return np.flatnonzero(~np.isin(counted, parsed[~is_empty])).tolist()
