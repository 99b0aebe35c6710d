"""Turning what a user names into local files, each opened as the format that its bytes show."""

import glob
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TYPE_CHECKING, TypeAlias
from zipfile import BadZipFile

from ladybayes.errors import DataError
from ladybayes.i18n import _
from ladybayes.io.archives import is_workbook, only_table, opened_zip
from ladybayes.io.delimited import DelimitedFile
from ladybayes.io.folders import Partition, TextFolder, documents_among, files_under, partitions
from ladybayes.io.fragments import Fragment
from ladybayes.io.options import ReadOptions
from ladybayes.io.other_formats import refuse_other_formats
from ladybayes.io.text import TextFile

if TYPE_CHECKING:
    import polars as pl

PathLike: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = "PathLike | Sequence[PathLike] | pl.LazyFrame | pl.DataFrame"

# Comments and rows of zeros, then a label and an index:value, which is no time such as 9:30:15.
_LIBSVM_START = re.compile(r"(#.*\n|[-+.\d]*\s*?\n)*+[-+.,\d]+[ \t]+(qid|0|[1-9]\d*):[-+.\deE]+\s")


def open_fragments(
    source: Source,
    options: ReadOptions,
    wanted: Collection[str],
    remove_later: Callable[[Path], object],
) -> list[Fragment]:
    """Open every file of a source. Pipes and zipped files are copied, and go to `remove_later`."""
    if not isinstance(source, str | os.PathLike | Sequence):
        import polars as pl

        from ladybayes.io.structured import LazyTable

        if not isinstance(source, pl.LazyFrame | pl.DataFrame):
            raise DataError(
                _(
                    "Give a path, a list of paths or a Polars frame, not a {kind}.",
                    kind=type(source).__name__,
                )
            )
        return [LazyTable(source.lazy())]

    opener = _Opener(options, wanted, remove_later)
    texts: list[Fragment] = []
    names, folders = [], []
    try:
        for name in file_names(source):
            if name == "-" or not (folder := Path(name)).is_dir():
                names.append(name)
            elif documents := documents_among(files := files_under(folder), folder, wanted):
                texts.append(TextFolder(folder, documents, options.encoding))
            else:
                names += map(str, files)
                folders.append(folder)
        tables = list(map(opener.open, names))
    except OSError as error:
        raise DataError(
            _(
                "{file} cannot be read: {error}.",
                file=error.filename or name,
                error=error.strerror or error,
            )
        ) from None
    values = partitions(list(map(Path, names)), folders)
    return texts + [Partition(t, v) if v else t for t, v in zip(tables, values, strict=True)]


def file_names(source: PathLike | Sequence[PathLike]) -> list[str]:
    names = []
    for path in [source] if isinstance(source, str | os.PathLike) else source:
        given = os.fspath(path)
        if re.match(r"\w\w+://", given):
            raise DataError(_("{file} is an address. Only local files are read.", file=given))
        if not (found := [given] if given == "-" else matching_files(given)):
            raise DataError(_("There is no file {name!r}.", name=given))
        names += found
    if not names:
        raise DataError(_("There is no file to read."))
    return names


def matching_files(pattern: str) -> list[str]:
    """Expand ~ and globs. A name that exists is never a glob, whatever brackets it holds."""
    name = os.path.expanduser(pattern)  # noqa: PTH111
    if Path(name).exists():
        return [name]
    return sorted(filter(os.path.isfile, glob.glob(name, recursive=True)))  # noqa: PTH207


@dataclass(frozen=True)
class _Opener:
    options: ReadOptions
    wanted: Collection[str]
    remove_later: Callable[[Path], object]

    def open(self, name: str) -> Fragment:
        if name == "-":
            return self._by_format(self._copied(sys.stdin.buffer), _("standard input"))
        if (path := Path(name).absolute()).is_file():
            return self._by_format(path, name)
        with path.open("rb") as pipe:
            return self._by_format(self._copied(pipe), name)

    def _copied(self, stream: IO[bytes]) -> Path:
        with tempfile.NamedTemporaryFile(prefix="ladybayes-", delete=False) as copy:
            self.remove_later(Path(copy.name))
            shutil.copyfileobj(stream, copy)
        return Path(copy.name)

    def _by_format(self, path: Path, name: str, is_unzipped: bool = False) -> Fragment:
        with path.open("rb") as file:
            magic = file.read(5)
        if magic in (b"PAR1\x15", b"PAR1\x00"):
            from ladybayes.io.structured import ParquetFile

            return ParquetFile(path, name)
        if magic.startswith(b"PK\x03\x04"):
            with opened_zip(path, name) as archive:
                if not (is_workbook(archive) or is_unzipped):
                    with archive.open(only_table(archive, name)) as member:
                        return self._by_format(self._copied(member), name, is_unzipped=True)
                if damaged := archive.testzip():  # calamine would read past a false size
                    raise BadZipFile(damaged)
        if magic.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            from ladybayes.io.workbooks import Sheet

            return Sheet(path, name, self.options, self.wanted)
        return self._by_text(TextFile(path, name, self.options.encoding))

    def _by_text(self, text: TextFile) -> Fragment:
        refuse_other_formats(text.magic, text.name)
        if re.match(r'((//|```).*\s+)*+(\[\s*)?\{\s*["}]', text.start):
            from ladybayes.io.json_files import JsonFile

            return JsonFile(text)
        if re.match(r"(?i)(%.*\s+)*+@relation\b", text.start):
            from ladybayes.io.arff import ArffFile

            return ArffFile(text)
        if _LIBSVM_START.match(text.start) and not self.options.separator:
            from ladybayes.io.libsvm import LibsvmFile

            return LibsvmFile(text, self.wanted)
        return DelimitedFile(text, self.options, self.wanted)
