"""Delimited text, cut into blocks of whole rows in UTF-8 with regular quoting."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ladybayes.arrays import Array
from ladybayes.errors import DataError
from ladybayes.i18n import _
from ladybayes.io.fragments import line_of, refuse_length

_QUOTE, _NEWLINE, _TAB = b'"\n\t'
_SCRAP_BYTES = 1024
_RECORD = re.compile(r'((?:[^"\r\n]++|"[^"]*+")*+)(?:\r\n|\r|\n)')


class Block(NamedTuple):
    """Whole rows, each with its line end."""

    data: bytes
    line: int  # of the first row, from 1
    done: float = 1.0  # the share of its file that ends with it

    def line_starts(self) -> Array:
        """Where each line starts, and the last one ends."""
        return np.append(0, np.flatnonzero(np.frombuffer(self.data, np.uint8) == _NEWLINE) + 1)

    def lines(self) -> pa.Array:
        starts = self.line_starts()
        buffers = [None, pa.py_buffer(starts), pa.py_buffer(self.data)]
        return pa.Array.from_buffers(pa.large_string(), len(starts) - 1, buffers)


class Row(NamedTuple):
    cells: list[str]
    line: int
    n_lines: int = 1

    @property
    def next_line(self) -> int:
        return self.line + self.n_lines


def row_blocks(lines: Iterable[Block], separator: str, name: str) -> Iterator[tuple[Block, bool]]:
    """Move the cuts between blocks of lines out of quoted cells, and tell which block is last."""
    held, rest = None, Block(b"", 0)
    for block in lines:
        if rest.data:
            block = Block(rest.data + block.data, rest.line, block.done)
        if b'"' in block.data:
            whole, unfinished = whole_rows(block.data, separator)
            rest = Block(unfinished, block.line + count_lines(whole) if unfinished else 0)
            block = block._replace(data=whole)
        refuse_length(len(rest.data), line_of(name, rest.line), _("Is a quote left open?"))
        if held and (len(block.data) < _SCRAP_BYTES or not held.data):
            # The last block must be long enough to hold a footer.
            block = Block(held.data + block.data, held.line, block.done)
        elif held:
            yield held, False
        held = block
    if rest.data:
        raise DataError(
            _(
                "The row at line {line:,} of {file} opens a quote and never closes it.",
                line=rest.line,
                file=name,
            )
        )
    yield held or rest, True


def whole_rows(lines: bytes, separator: str) -> tuple[bytes, bytes]:
    """Make the quoting regular, and split off a last row whose quoted cell is still open."""
    octets = np.frombuffer(lines, np.uint8)
    quotes = np.flatnonzero(octets == _QUOTE)
    is_edge = np.zeros(256, np.bool_)
    is_edge[list(f'{separator}"\r\n'.encode())] = True
    is_regular = is_edge[octets[quotes[::2] - 1]].all() and is_edge[octets[quotes[1::2] + 1]].all()
    by_line = separator == "\t" and _quotes_swallow_rows(octets, quotes)
    if by_line or not is_regular or (len(quotes) % 2 and b'\\"' in lines):
        lines = _requoted(lines, separator, by_line)
        octets = np.frombuffer(lines, np.uint8)
        quotes = np.flatnonzero(octets == _QUOTE)
    if len(quotes) % 2 == 0:
        return lines, b""
    line_ends = np.flatnonzero(octets == _NEWLINE)
    row_ends = line_ends[np.searchsorted(quotes, line_ends) % 2 == 0]
    end = row_ends[-1] + 1 if len(row_ends) else 0
    return lines[:end], lines[end:]


def rows(block: Block, separator: str) -> Iterator[Row]:
    """Split a block into cells. This is slow, and serves for headers and messages only."""
    edge = re.escape(separator)
    cell = re.compile(rf'(?:"((?:[^"]++|"")*+)"|([^{edge}]*+)){edge}')
    text, start, line = block.data.decode(), 0, block.line
    while record := _RECORD.match(text, start):
        if '"' in record[1]:
            found = cell.findall(record[1] + separator)
            cells = [quoted.replace('""', '"') or bare for quoted, bare in found]
        else:
            cells = record[1].split(separator)
        yield (row := Row(cells, line, record[1].count("\n") + 1))
        start, line = record.end(), row.next_line


def count_lines(data: bytes) -> int:
    octets, step = np.frombuffer(data, np.uint8), 1 << 18  # several times quicker than bytes.count
    return sum(
        int(np.count_nonzero(octets[n : n + step] == _NEWLINE)) for n in range(0, len(data), step)
    )


def _quotes_swallow_rows(octets: Array, quotes: Array) -> bool:
    """Tell whether a quote runs past a line's end although each line has all its tabs."""
    line_ends = np.flatnonzero(octets == _NEWLINE)
    if not (np.searchsorted(quotes, line_ends[:-1]) % 2).any():
        return False
    tabs = np.diff(np.searchsorted(np.flatnonzero(octets == _TAB), line_ends), prepend=0)
    tabs = tabs[np.diff(line_ends, prepend=-1) > len(b"\r\n")]
    return bool(len(tabs) and 0 < tabs.min() == tabs.max())


def _requoted(lines: bytes, separator: str, by_line: bool) -> bytes:
    r"""Drop the spaces around quoted cells, respell Spark's \" as "", and quote a bare 5" pipe."""
    edge = re.escape(separator.encode()) + rb"\r\n"
    gap = b"" if separator == " " else b" *+"
    ends = rb"\n" if by_line else b""
    doubled = rb'"(?:[^"%s]++|"")*+(?:"|\Z)' % ends
    escaped = rb'"(?=[^"]*+(?<=\\)")(?:[^"\\%s]++|\\.|"")*+' % ends
    quoted = rb'(?P<closed>%s")|(?P<doubled>%s)|(?P<open>%s\Z)' % (escaped, doubled, escaped)
    holds_quote = rb'[^"%s]*+"[^%s]*+' % (edge, edge)

    def regular(cell: re.Match[bytes]) -> bytes:
        if found := cell["closed"] or cell["open"]:
            return re.sub(rb'\\([\\"])', lambda x: b'""' if x[1] == b'"' else x[1], found)
        return cell["doubled"] or b'"%s"' % cell[0].replace(b'"', b'""')

    cell = rb"%s(?:%s)%s(?![^%s])|%s" % (gap, quoted, gap, edge, holds_quote)
    return re.sub(rb"(?<![^%s])(?:%s)" % (edge, cell), regular, lines)
