"""Weka's ARFF: a line for each attribute, then CSV in single quotes, whose rows may be sparse."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import compress

import numpy as np
import pyarrow as pa
from pyarrow import csv

from ladybayes.data.strings import CODED, as_floats, matches, one_piece
from ladybayes.errors import DataError
from ladybayes.i18n import _
from ladybayes.io.fragments import Fragment, PendingBatch, RawBatch, batch_rows, line_of, tidy_name
from ladybayes.io.python_values import stored_numbers
from ladybayes.io.records import Block
from ladybayes.io.text import TextFile

_QUOTED = r"'(?:[^'\\]|\\.)*'" + r'|"(?:[^"\\]|\\.)*"'
_CELL = rf"\s*({_QUOTED}|[^,]*?)\s*,"
_ATTRIBUTE = rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\{{.*\}}|integer|real|numeric|string|date)"
_PLAIN_CELL = r"""'([^'\\]|\\[^nrtu0-7])*'| ?[^\s,'"%{\\]+"""  # as Arrow reads it
_BEFORE_COMMENT = rf"(?:{_QUOTED}|[^%]|(?<=[^\s'\"}}])%)*+"  # the % of 50% starts none
_ESCAPE = r"\\(u[0-9a-fA-F]{4}|[0-7]{1,3}|.)"


class ArffFile(Fragment):
    def __init__(self, text: TextFile) -> None:
        self.name, self.size, self._text = text.name, text.size, text
        self.names, self._types, self._zeros = [], {}, []  # a sparse row leaves out its zeros
        for number, line in enumerate((line.decode().strip() for line in text.lines()), 1):
            if found := re.match(_ATTRIBUTE, line):
                first = re.match(r"\{" + _CELL, found[2][:-1] + ",")  # of the nominal values
                is_text = found[2].lower() in ("string", "date")
                stored = CODED if first else pa.string() if is_text else pa.float64()
                self._types[str(len(self.names))] = stored
                self._zeros.append(self._cell(first[1], number) if first else "0")
                self.names.append(tidy_name(_unquoted(found[1])))
            elif self.names and line.lower().startswith("@data"):
                self._data_line = number
                return
            elif line and not line.lower().startswith(("%", "@relation")):
                break
        raise self._invalid(number)

    def batches(self) -> Iterator[PendingBatch]:
        for block in self._text.short_blocks(batch_rows(len(self.names)), self._data_line):
            yield PendingBatch(partial(self._parse, block), block.done)

    def _parse(self, block: Block, positions: Sequence[int]) -> RawBatch:
        lines = block.data.split(b"\n")[:-1]
        is_plain = matches(block.lines(), rf"^(({_PLAIN_CELL}),)*({_PLAIN_CELL})\r?\n")
        for at in np.flatnonzero(~is_plain).tolist():
            lines[at] = self._plain(lines[at].decode(), block.line + at).encode()
        if block.line == self._data_line:
            lines[0] = b""
        numbers = list(compress(range(block.line, block.line + len(lines)), lines))
        try:
            table = csv.read_csv(
                pa.py_buffer(b"\n".join([*lines, b"\n"])),
                csv.ReadOptions(
                    block_size=1 << 30, use_threads=False, column_names=list(self._types)
                ),
                csv.ParseOptions(quote_char="'", escape_char="\\", newlines_in_values=True),
                csv.ConvertOptions(
                    column_types=self._types,
                    null_values=["?", " ?", ""],
                    strings_can_be_null=True,
                    quoted_strings_can_be_null=False,
                ),
            )
        except pa.ArrowInvalid as error:
            row = re.search(r"Row #(\d+)", str(error))
            raise self._invalid(numbers[int(row[1]) - 1] if row else block.line) from None
        columns = [one_piece(table[position]) for position in positions]
        columns = [stored_numbers(as_floats(x)) if x.type == pa.float64() else x for x in columns]
        return RawBatch(columns, lambda row: line_of(self.name, numbers[row]))

    def _plain(self, line: str, number: int) -> str:
        """Respell a row as a dense one, with single quotes and no spaces around its cells."""
        if "%" in line and (before := re.match(_BEFORE_COMMENT, line)):
            line = before[0]
        if not (line := line.strip()):
            return ""
        if line[0] != "{":
            return ",".join(self._cell(cell, number) for cell in re.findall(_CELL, line + ","))
        if line[-1] != "}":
            raise self._invalid(number)
        cells = self._zeros.copy()
        for index, cell in re.findall(rf"\s*([^\s,]+){_CELL}", line[1:-1] + ","):
            if not (cell and index.isdecimal() and int(index[:18]) < len(cells)):
                raise self._invalid(number)
            cells[int(index[:18])] = self._cell(cell, number)
        return ",".join(cells)

    def _cell(self, cell: str, number: int) -> str:
        if cell in ("?", ""):
            return cell
        if cell[0] in "'\"" and not cell[1:].endswith(cell[0]):
            raise self._invalid(number)
        return "'" + _unquoted(cell).replace("\\", "\\\\").replace("'", "\\'") + "'"

    def _invalid(self, line: int) -> DataError:
        return DataError(
            _(
                "Line {line:,} of {file} is not valid ARFF. Attributes must be numeric, nominal, "
                "string or date, and a row must have a value of that type, or ?, for each.",
                line=line,
                file=self.name,
            )
        )


def _unquoted(cell: str) -> str:
    if cell[0] not in "'\"" or cell[0] != cell[-1]:
        return cell
    if "\\" not in cell:
        return cell[1:-1]
    text = re.sub(_ESCAPE, _unescaped, cell[1:-1])
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # joins Java's pairs


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    if code[0] in "01234567":
        return chr(int(code, 8))
    return chr(int(code[1:], 16)) if code[1:] else {"n": "\n", "r": "\r", "t": "\t"}.get(code, code)
