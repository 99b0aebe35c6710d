"""Delimited text, cut into blocks of whole rows in UTF-8 with regular quoting."""

import codecs
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ladybayes.errors import DataError
from ladybayes.limits import MAX_CELL_BYTES

_QUOTE, _NEWLINE = ord('"'), ord("\n")
_SCRAP_BYTES = 1024
_RECORD = re.compile(r'((?:[^"\r\n]++|"[^"]*+")*+)(?:\r\n|\r|\n)')


class Block(NamedTuple):
    """Whole rows, each with its line end."""

    data: bytes
    line: int  # of the first row, from 1


class Row(NamedTuple):
    cells: list[str]
    line: int


def encoding_of(head: bytes) -> str:
    """Name the encoding of a file that starts with these bytes."""
    import chardet

    # Lines of plain ASCII tell nothing, and would use up the bytes that chardet looks at.
    telling = np.frombuffer(head, np.int8) <= 0
    sample = head[head.rfind(b"\n", 0, telling.argmax()) + 1 :] if telling.any() else b""
    era = chardet.EncodingEra.MODERN_WEB
    return chardet.detect(sample, encoding_era=era, prefer_superset=True)["encoding"] or "utf-8"


def as_utf8(chunks: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    """Recode chunks as UTF-8 with a final line end, and without NULs or a byte-order mark."""
    decoder = codecs.getincrementaldecoder(encoding)()
    is_utf8 = codecs.lookup(encoding).name == "utf-8"
    last = b""
    for chunk in chunks:
        if not (is_utf8 and chunk.isascii() and not decoder.getstate()[0]):
            chunk = decoder.decode(chunk).encode()
        data = (chunk if last else chunk.removeprefix(codecs.BOM_UTF8)).replace(b"\0", b"")
        if b"\n" not in data:
            data = re.sub(rb"\r(?!\Z)", b"\n", data)
        last = data[-1:] or last
        yield data
    decoder.decode(b"", final=True)
    if last != b"\n":
        yield b"\n"


def blocks(chunks: Iterable[bytes], separator: str | None, name: str, line: int) -> Iterator[Block]:
    """Cut UTF-8 chunks between rows. With no separator, quotes mean nothing and a row is a line."""
    held, rest = None, b""
    for chunk in chunks:
        end = chunk.rfind(b"\n") + 1
        whole = b"".join([rest, memoryview(chunk)[:end]]) if end else b""
        rest = chunk[end:] if end else rest + chunk
        if separator and b'"' in whole:
            whole, unfinished = whole_rows(whole, separator)
            rest = unfinished + rest
        if held and len(whole) < _SCRAP_BYTES:
            held = Block(held.data + whole, held.line)  # so that the last block has the footer
        elif whole:
            if held:
                yield held
            held = Block(whole, line)
        line += count_lines(whole)
        if len(rest) > MAX_CELL_BYTES:
            raise DataError(
                f"The row at line {line:,} of {name} is longer than the limit of "
                f"{MAX_CELL_BYTES:,} bytes. Is a quote left open?"
            )
    if rest:
        raise DataError(f"The row at line {line:,} of {name} opens a quote and never closes it.")
    yield held or Block(b"", line)


def whole_rows(lines: bytes, separator: str) -> tuple[bytes, bytes]:
    """Make the quoting regular, and split off a last row whose quoted cell is still open."""
    octets = np.frombuffer(lines, np.uint8)
    quotes = np.flatnonzero(octets == _QUOTE)
    is_edge = np.zeros(256, np.bool_)
    is_edge[list(f'{separator}"\r\n'.encode())] = True
    if not (is_edge[octets[quotes[::2] - 1]].all() and is_edge[octets[quotes[1::2] + 1]].all()):
        lines = _requoted(lines, separator)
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
        found = cell.findall(record[1] + separator)
        yield Row([quoted.replace('""', '"') or bare for quoted, bare in found], line)
        start, line = record.end(), line + record[1].count("\n") + 1


def count_lines(data: bytes) -> int:
    octets, step = np.frombuffer(data, np.uint8), 1 << 18  # several times quicker than bytes.count
    return sum(
        int(np.count_nonzero(octets[n : n + step] == _NEWLINE)) for n in range(0, len(data), step)
    )


def _requoted(lines: bytes, separator: str) -> bytes:
    """Drop the spaces around quoted cells, and quote cells such as 5" pipe that hold a quote."""
    edge = re.escape(separator.encode()) + rb"\r\n"
    gap = b"" if separator == " " else b" *+"
    quoted = rb'%s("(?:[^"]++|"")*+(?:"|\Z))%s(?![^%s])' % (gap, gap, edge)
    holds_quote = rb'[^"%s]*+"[^%s]*+' % (edge, edge)
    return re.sub(
        rb"(?<![^%s])(?:%s|%s)" % (edge, quoted, holds_quote),
        lambda cell: cell[1] or b'"%s"' % cell[0].replace(b'"', b'""'),
        lines,
    )
