"""A file of text, plain or gzipped, read as chunks of UTF-8."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import BinaryIO

import numpy as np

from ladybayes.errors import DataError
from ladybayes.io.records import count_lines

CHUNK_BYTES = 1 << 22


class TextFile:
    """Text that can be read any number of times, from a path or from bytes."""

    def __init__(self, content: Path | bytes, name: str, encoding: str | None) -> None:
        self._content, self.name = content, name
        self.size = len(content) if isinstance(content, bytes) else content.stat().st_size
        with self._open() as file:
            head = next(self._read(file, 1 << 22), b"")
        self._encoding = encoding or _encoding_of(head)
        self.start = head[:200].decode(self._encoding, "ignore").lstrip("\ufeff \t\r\n")

    def chunks(self, size: int = 0) -> Generator[tuple[bytes, float]]:
        """Yield each chunk with the share of the file that has been read."""
        with self._open() as file:
            try:
                for chunk in _as_utf8(self._read(file, size or CHUNK_BYTES), self._encoding):
                    yield chunk, file.tell() / max(self.size, 1)
            except UnicodeError:
                raise DataError(
                    f"Line {self._undecodable_line():,} of {self.name} is not {self._encoding} "
                    "text. If the file is a table, give its encoding with --encoding, such as gbk "
                    "or cp1252."
                ) from None

    def _undecodable_line(self) -> int:
        line = 1
        with self._open() as file, suppress(UnicodeError):
            try:
                for chunk in _as_utf8(self._read(file, CHUNK_BYTES), self._encoding):
                    line += count_lines(chunk)
            except UnicodeDecodeError as error:
                line += count_lines(error.object[: error.start])
        return line

    def _open(self) -> BinaryIO:
        content = self._content
        return io.BytesIO(content) if isinstance(content, bytes) else content.open("rb")

    def _read(self, file: BinaryIO, size: int) -> Iterator[bytes]:
        is_gzipped = file.read(2) == b"\x1f\x8b"
        file.seek(0)
        with ExitStack() as stack:
            stream = stack.enter_context(gzip.GzipFile(fileobj=file)) if is_gzipped else file
            try:
                while chunk := stream.read(size):
                    yield chunk
            except (EOFError, zlib.error, gzip.BadGzipFile) as error:
                raise DataError(f"{self.name} is a damaged gzip file: {error}") from None


def _encoding_of(head: bytes) -> str:
    """Name the encoding of a file that starts with these bytes."""
    import chardet

    # Lines of plain ASCII tell nothing, and would use up the bytes that chardet looks at.
    telling = np.frombuffer(head, np.int8) <= 0
    sample = head[head.rfind(b"\n", 0, telling.argmax()) + 1 :] if telling.any() else b""
    era = chardet.EncodingEra.MODERN_WEB
    return chardet.detect(sample, encoding_era=era, prefer_superset=True)["encoding"] or "utf-8"


def _as_utf8(chunks: Iterable[bytes], encoding: str) -> Iterator[bytes]:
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
