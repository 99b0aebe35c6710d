"""A file of text, plain or gzipped, read as chunks of UTF-8."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from itertools import repeat, takewhile
from math import ceil
from pathlib import Path
from typing import BinaryIO

from ladybayes.errors import DataError
from ladybayes.i18n import _
from ladybayes.io.archives import refuse_expansion
from ladybayes.io.encodings import decoder_for, encoding_of
from ladybayes.io.records import Block, count_lines
from ladybayes.limits import MAX_CELL_BYTES

CHUNK_BYTES = 1 << 22


class TextFile:
    """Text that can be read any number of times, from a path or from bytes."""

    def __init__(self, content: Path | bytes, name: str, encoding: str | None) -> None:
        self._content, self.name = content, name
        self.size = len(content) if isinstance(content, bytes) else content.stat().st_size
        with self._open() as file:
            head = next(self._read(file, [1 << 22]), b"")
        self._encoding = encoding or encoding_of(head)
        self.magic = head[:512]
        self.start = head[: 1 << 16].decode(self._encoding, "ignore").lstrip("\ufeff \t\r\n")

    def head(self, n_lines: int) -> bytes:
        """Return more than so many whole lines from the start, if there are as many."""
        blocks = self.line_blocks(multiples=repeat(1 / 64))
        return b"".join(block.data for block in takewhile(lambda x: x.line <= n_lines + 1, blocks))

    def whole(self) -> bytes:
        return b"".join(chunk for chunk, _done in self._chunks(repeat(1)))

    def line_blocks(
        self, first: int = 1, multiples: Iterable[float] = repeat(1)
    ) -> Iterator[Block]:
        """Yield the lines from the `first` on, in blocks of about so many times the usual size."""
        line, rest = 1, b""
        for chunk, done in self._chunks(multiples):
            end = chunk.rfind(b"\n") + 1
            data, rest = (rest + chunk[:end], chunk[end:]) if end else (b"", rest + chunk)
            if len(rest) > MAX_CELL_BYTES:
                raise DataError(
                    _(
                        "{file} has a line longer than the limit of {limit:,} bytes.",
                        file=self.name,
                        limit=MAX_CELL_BYTES,
                    )
                )
            if line < first:
                *skipped, data = data.split(b"\n", first - line)
                line += len(skipped)
            if data:
                yield Block(data, line, done)
                line += count_lines(data)

    def _chunks(self, multiples: Iterable[float]) -> Iterator[tuple[bytes, float]]:
        """Yield each chunk with the share of the file that has been read."""
        sizes = (ceil(multiple * CHUNK_BYTES) for multiple in multiples)
        with self._open() as file:
            try:
                for chunk in _as_utf8(self._read(file, sizes), self._encoding):
                    yield chunk, file.tell() / max(self.size, 1)
            except UnicodeError:
                raise DataError(
                    _(
                        "Line {line:,} of {file} is not {encoding} "
                        "text. If the file is a table, give its encoding with --encoding, such as "
                        "gbk or cp1252.",
                        line=self._undecodable_line(),
                        file=self.name,
                        encoding=self._encoding,
                    )
                ) from None

    def _undecodable_line(self) -> int:
        line = 1
        with self._open() as file, suppress(UnicodeError):
            try:
                for chunk in _as_utf8(self._read(file, repeat(CHUNK_BYTES)), self._encoding):
                    line += count_lines(chunk)
            except UnicodeDecodeError as error:
                line += count_lines(error.object[: error.start])
        return line

    def _open(self) -> BinaryIO:
        content = self._content
        return io.BytesIO(content) if isinstance(content, bytes) else content.open("rb")

    def _read(self, file: BinaryIO, sizes: Iterable[int]) -> Iterator[bytes]:
        is_gzipped = file.read(2) == b"\x1f\x8b"
        file.seek(0)
        with ExitStack() as stack:
            stream = stack.enter_context(gzip.GzipFile(fileobj=file)) if is_gzipped else file
            try:
                for size in sizes:
                    if not (chunk := stream.read(size if is_gzipped else _to_line_end(file, size))):
                        return
                    refuse_expansion(self.name, file.tell(), stream.tell())
                    yield chunk
            except (EOFError, zlib.error, gzip.BadGzipFile) as error:
                raise DataError(
                    _("{file} is a damaged gzip file: {error}", file=self.name, error=error)
                ) from None


def _to_line_end(file: BinaryIO, size: int) -> int:
    """Stretch a read to the end of a line, since a chunk of whole lines need not be copied."""
    start = file.tell()
    left = file.seek(0, io.SEEK_END) - start
    size = left if 3 * left < 4 * size else size  # leave no small chunk for the end
    file.seek(start + size)
    size += len(file.readline(size))
    file.seek(start)
    return size


def _as_utf8(chunks: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    """Recode chunks as UTF-8 with a final line end, and without NULs or a byte-order mark."""
    decoder = decoder_for(encoding)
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
