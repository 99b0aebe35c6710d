"""A file of text, plain or gzipped, read as chunks of UTF-8."""

import gzip
import io
import zlib
from collections.abc import Generator, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import BinaryIO

from ladybayes.errors import DataError
from ladybayes.tables.files.records import as_utf8, count_lines, encoding_of

CHUNK_BYTES = 1 << 22


class TextFile:
    """Text that can be read any number of times, from a path or from bytes."""

    def __init__(self, content: Path | bytes, name: str, encoding: str | None) -> None:
        self._content, self.name = content, name
        self.size = len(content) if isinstance(content, bytes) else content.stat().st_size
        with self._open() as file:
            head = next(self._read(file, 1 << 22), b"")
        self._encoding = encoding or encoding_of(head)
        self.start = head[:200].decode(self._encoding, "ignore").lstrip("\ufeff \t\r\n")

    def chunks(self, size: int = 0, scale: int = 1) -> Generator[tuple[bytes, float]]:
        """Yield each chunk with the share of the file that has been read."""
        with self._open() as file:
            try:
                for chunk in as_utf8(self._read(file, size or CHUNK_BYTES * scale), self._encoding):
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
                for chunk in as_utf8(self._read(file, CHUNK_BYTES), self._encoding):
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
