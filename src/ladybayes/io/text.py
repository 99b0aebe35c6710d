"""A file of text, plain or gzipped, read as chunks of UTF-8."""

import codecs
import gzip
import io
import zlib
from collections.abc import Callable, Iterable, Iterator
from itertools import count, pairwise, repeat
from math import ceil
from pathlib import Path
from typing import BinaryIO

from ladybayes.errors import DataError
from ladybayes.i18n import _
from ladybayes.io.archives import refuse_expansion
from ladybayes.io.encodings import decoder_for, encoding_of
from ladybayes.io.fragments import line_of, refuse_length
from ladybayes.io.prefetch import prefetch
from ladybayes.io.records import Block, count_lines
from ladybayes.threads import Result, thread_count

CHUNK_BYTES = 1 << 22


class TextFile:
    """Text that can be read any number of times, from a path or from bytes."""

    def __init__(self, content: Path | bytes, name: str, encoding: str | None) -> None:
        self._content, self.name = content, name
        self.size = len(content) if isinstance(content, bytes) else content.stat().st_size
        with self._open() as file:
            head, _is_last = next(self._read(file, [1 << 22]))
        self._encoding = encoding or encoding_of(head)
        self.magic = head[:512]
        start = head[: 1 << 16].decode(self._encoding, "ignore")
        self.start = start.replace("\r", "\n").lstrip("\ufeff \t\n")

    def whole(self) -> bytes:
        return b"".join(chunk.data for chunk in self._chunks(repeat(1)))

    def lines(self, first: int = 1) -> Iterator[bytes]:
        for block in self.line_blocks(first, repeat(1 / 64)):
            yield from io.BytesIO(block.data)

    def scanned(
        self, scan: Callable[[Block], Result], multiple: float = 1
    ) -> Iterator[tuple[Block, Result]]:
        """Look through the whole text in threads, as for a format that has no header."""
        threads = thread_count() if self.size > multiple * CHUNK_BYTES else 0
        for block, result in prefetch(scan, self.line_blocks(1, repeat(multiple)), threads):
            yield block, result()

    def short_blocks(self, n_lines: int, first: int = 1) -> Iterator[Block]:
        """Yield the lines from the `first` on, in blocks of at most so many."""
        before = 0.0
        for block in self.line_blocks(first):
            starts = block.line_starts()
            cuts = pairwise([*starts[:-1:n_lines], starts[-1]])
            for line, (start, end) in zip(count(block.line, n_lines), cuts):
                left = (block.done - before) * (1 - end / len(block.data))
                yield Block(block.data[start:end], line, float(block.done - left))
            before = block.done

    def line_blocks(
        self, first: int = 1, multiples: Iterable[float] = repeat(1)
    ) -> Iterator[Block]:
        """Yield the lines from the `first` on, in blocks of about so many times the usual size."""
        rest = b""
        for chunk, line, done in self._chunks(multiples):
            end = chunk.rfind(b"\n") + 1
            data, rest = (rest + chunk[:end], chunk[end:]) if end else (b"", rest + chunk)
            if not end:
                refuse_length(len(rest), line_of(self.name, line))
            if line < first:
                *skipped, data = data.split(b"\n", first - line)
                line += len(skipped)
            if data:
                yield Block(data, line, done)

    def _chunks(self, multiples: Iterable[float]) -> Iterator[Block]:
        """Yield the text in pieces, which may start and end within a line."""
        line, sizes = 1, (ceil(multiple * CHUNK_BYTES) for multiple in multiples)
        with self._open() as file:
            try:
                for chunk in _as_utf8(self._read(file, sizes), self._encoding):
                    yield Block(chunk, line, file.tell() / max(self.size, 1))
                    line += count_lines(chunk)
            except UnicodeError as error:
                if isinstance(error, UnicodeDecodeError):
                    line += count_lines(error.object[: error.start])
                raise DataError(
                    _(
                        "Line {line:,} of {file} is not {encoding} "
                        "text. If the file is a table, give its encoding with --encoding, such as "
                        "gbk or cp1252.",
                        line=line,
                        file=self.name,
                        encoding=self._encoding,
                    )
                ) from None

    def _open(self) -> io.BufferedReader:
        if isinstance(self._content, bytes):
            return io.BufferedReader(io.BytesIO(self._content))
        return self._content.open("rb")

    def _read(self, file: io.BufferedReader, sizes: Iterable[int]) -> Iterator[tuple[bytes, bool]]:
        """Yield each chunk, and whether it is the last."""
        is_gzipped = file.read(2) == b"\x1f\x8b"
        file.seek(0)
        stream = gzip.GzipFile(fileobj=file) if is_gzipped else file
        try:
            for size in sizes:
                chunk = stream.read(size if is_gzipped else _to_line_end(file, size))
                refuse_expansion(self.name, file.tell(), stream.tell())
                yield chunk, (is_last := not stream.peek(1))
                if is_last:
                    return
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


def _as_utf8(chunks: Iterable[tuple[bytes, bool]], encoding: str) -> Iterator[bytes]:
    """Recode chunks as UTF-8 with a final line end, and without NULs or a byte-order mark."""
    decoder = decoder_for(encoding)
    is_utf8 = codecs.lookup(encoding).name == "utf-8"
    last = held = b""
    for chunk, is_last in chunks:
        if not (is_utf8 and chunk.isascii() and not decoder.getstate()[0]):
            chunk = decoder.decode(chunk, final=is_last).encode()
        data = held + (chunk if last else chunk.removeprefix(codecs.BOM_UTF8)).replace(b"\0", b"")
        last = data[-1:] or last
        held = b"\r" if last == b"\r" and not is_last else b""  # since \n may follow
        data = data.removesuffix(held)
        if b"\n" not in data:  # as the classic Mac OS ended its lines
            data = data.replace(b"\r", b"\n")
        yield data + b"\n" if is_last and (data[-1:] or last) != b"\n" else data
