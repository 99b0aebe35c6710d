"""Turning what a user names into local files, each opened as the format that its bytes show."""

import glob
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, TypeAlias

from ladybayes.errors import DataError
from ladybayes.io.delimited import DelimitedFile
from ladybayes.io.fragments import Fragment
from ladybayes.io.options import ReadOptions
from ladybayes.io.text import TextFile

if TYPE_CHECKING:
    import polars as pl

PathLike: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = "PathLike | Sequence[PathLike] | pl.LazyFrame | pl.DataFrame"


def open_fragments(
    source: Source,
    options: ReadOptions,
    wanted: Collection[str],
    remove_later: Callable[[Path], object],
) -> list[Fragment]:
    """Open every file of a source. A pipe is copied to a file, which goes to `remove_later`."""
    if not isinstance(source, str | os.PathLike | Sequence):
        import polars as pl

        from ladybayes.io.structured import LazyTable

        if not isinstance(source, pl.LazyFrame | pl.DataFrame):
            kind = type(source).__name__
            raise DataError(f"Give a path, a list of paths or a Polars frame, not a {kind}.")
        return [LazyTable(source.lazy())]

    fragments = []
    for name in file_names(source):
        path = Path(name).absolute()
        try:
            if name == "-":
                name, path = "standard input", _copied(sys.stdin.buffer, remove_later)
            elif not path.is_file():
                with path.open("rb") as pipe:
                    path = _copied(pipe, remove_later)
            fragments.append(_open_fragment(path, name, options, wanted))
        except OSError as error:
            raise DataError(f"{name} cannot be read: {error.strerror or error}.") from None
    return fragments


def file_names(source: PathLike | Sequence[PathLike]) -> list[str]:
    names = []
    for path in [source] if isinstance(source, str | os.PathLike) else source:
        given = os.fspath(path)
        if re.match(r"\w\w+://", given):
            raise DataError(f"{given} is an address. Only local files are read.")
        if not (found := [given] if given == "-" else matching_files(given)):
            raise DataError(f"There is no file {given!r}.")
        names += found
    if not names:
        raise DataError("There is no file to read.")
    return names


def matching_files(pattern: str) -> list[str]:
    """Expand ~ and globs. A name that exists is never a glob, whatever brackets it holds."""
    name = os.path.expanduser(pattern)  # noqa: PTH111
    if Path(name).exists():
        return [name]
    return sorted(filter(os.path.isfile, glob.glob(name, recursive=True)))  # noqa: PTH207


def _copied(pipe: BinaryIO, remove_later: Callable[[Path], object]) -> Path:
    with tempfile.NamedTemporaryFile(prefix="ladybayes-", delete=False) as copy:
        remove_later(Path(copy.name))
        shutil.copyfileobj(pipe, copy)
    return Path(copy.name)


def _open_fragment(
    path: Path, name: str, options: ReadOptions, wanted: Collection[str]
) -> Fragment:
    with path.open("rb") as file:
        magic = file.read(5)
    if magic in (b"PAR1\x15", b"PAR1\x00"):
        from ladybayes.io.structured import ParquetFile

        return ParquetFile(path, name)
    if magic.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from ladybayes.io.workbooks import sheet_as_csv

        sheet = TextFile(sheet_as_csv(path, name, options), name, "utf-8")
        return DelimitedFile(sheet, replace(options, separator=","), wanted)
    text = TextFile(path, name, options.encoding)
    if re.match(r'(\[\s*)?\{\s*["}]', text.start):
        from ladybayes.io.structured import JsonLinesFile

        return JsonLinesFile(text)
    return DelimitedFile(text, options, wanted)
