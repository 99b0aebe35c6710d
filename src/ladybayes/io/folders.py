"""Folders: the parts of one table, as Spark and Dask write them, or texts sorted by class."""

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pyarrow as pa

from ladybayes.data.strings import arrow_numbers, arrow_strings
from ladybayes.errors import DataError
from ladybayes.i18n import _
from ladybayes.io.archives import is_data_file
from ladybayes.io.encodings import decoder_for, encoding_of
from ladybayes.io.fragments import BATCH_BYTES, Fragment, PendingBatch, RawBatch, refuse_length

_TABLE_ENDINGS = {".csv", ".tsv", ".parquet", ".pq", ".json", ".jsonl", ".ndjson", ".xlsx", ".gz"}


def files_under(folder: Path) -> list[Path]:
    found = (path for path in folder.rglob("*") if is_data_file(str(path.relative_to(folder))))
    if files := sorted(filter(Path.is_file, found)):
        return files
    raise DataError(_("The folder {file} has no file to read.", file=folder))


def documents_among(files: Sequence[Path], folder: Path, wanted: Collection[str]) -> list[Path]:
    """The subfolders' files, unless they are tables. A model of texts needs no subfolders."""
    found = [file for file in files if file.parent != folder]
    if not found and set(wanted) == {"text"}:
        found = list(files)
    are_tables = any(f.suffix.lower() in _TABLE_ENDINGS or "=" in f.parent.name for f in found)
    return [] if are_tables else found


class TextFolder(Fragment):
    """One row for each file: its `text`, and the name of any subfolder as the `label`."""

    stores_types = False

    def __init__(self, folder: Path, files: Sequence[Path], encoding: str | None) -> None:
        self.name, self._encoding = str(folder), encoding
        self.names = ["text"] if files[0].parent == folder else ["text", "label"]
        self._sizes = {file.absolute(): file.stat().st_size for file in files}
        self.size = max(sum(self._sizes.values()), 1)
        for file, size in self._sizes.items():
            if folder.absolute() not in file.parents[:2]:
                raise DataError(
                    _(
                        "{file} lies too deep. Give a folder that holds one folder of texts for "
                        "each class, such as {folder}.",
                        file=file,
                        folder=file.parent.parent,
                    )
                )
            refuse_length(size, str(file))

    def batches(self) -> Iterator[PendingBatch]:
        files, start, read = [], 0, 0
        for count, (file, size) in enumerate(self._sizes.items(), 1):
            files.append(file)
            read += size
            if read - start >= BATCH_BYTES or count == len(self._sizes):
                yield PendingBatch(partial(self._parse, files), read / self.size)
                files, start = [], read

    def _parse(self, files: list[Path], positions: Sequence[int]) -> RawBatch:
        contents = [file.read_bytes() for file in files]
        texts = [_decoded(content, self._encoding or "utf-8") for content in contents]
        if None in texts and not self._encoding:  # one short text would be too little to go by
            others = [
                content for content, text in zip(contents, texts, strict=True) if text is None
            ]
            encoding = encoding_of(b"\n".join(others))
            texts = [t or _decoded(c, encoding) for c, t in zip(contents, texts, strict=True)]
        if None in texts:
            raise DataError(
                _(
                    "{file} cannot be read as text. If it is one, give its --encoding.",
                    file=files[texts.index(None)],
                )
            )
        columns = [arrow_strings(texts), arrow_strings([file.parent.name for file in files])]
        return RawBatch([columns[position] for position in positions], lambda row: str(files[row]))


def _decoded(content: bytes, encoding: str) -> str | None:
    with suppress(UnicodeError):
        text = decoder_for(encoding).decode(content, final=True).removeprefix("\ufeff")
        return None if "\0" in text else text
    return None


def partitions(files: Sequence[Path], folders: Sequence[Path]) -> list[dict[str, str | None]]:
    """Read the key=value folders between each file and what all the files and `folders` share."""
    parents = [file.absolute().parent for file in files]
    if not any("=" in part for parent in parents for part in parent.parts):
        return [{} for _file in files]
    root = os.path.commonpath([*parents, *(folder.absolute() for folder in folders)])
    return [
        {
            unquote(key): None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
            for key, value in (p.split("=", 1) for p in parent.relative_to(root).parts if "=" in p)
        }
        for parent in parents
    ]


class Partition(Fragment):
    """A file, and the categories that its folders' names give to all its rows."""

    def __init__(self, file: Fragment, values: dict[str, str | None]) -> None:
        values = {key: value for key, value in values.items() if key not in file.names}
        self.name, self.size, self.names = file.name, file.size, [*file.names, *values]
        self.separator, self.stores_types = file.separator, file.stores_types
        self._file, self._values = file, dict(enumerate(values.values(), len(file.names)))

    def is_declared(self, position: int, column: pa.Array) -> bool:
        return position in self._values or self._file.is_declared(position, column)

    def batches(self) -> Iterator[PendingBatch]:
        for pending in self._file.batches():
            yield PendingBatch(partial(self._parse, pending), pending.done)

    def _parse(self, pending: PendingBatch, positions: Sequence[int]) -> RawBatch:
        own = [position for position in positions if position not in self._values] or [0]
        batch = pending.parse(own)
        columns = dict(zip(own, batch.columns, strict=True))
        zeros = arrow_numbers(np.zeros(len(batch.columns[0]), np.int32))
        for position, value in self._values.items():
            codes = zeros if value else pa.nulls(len(zeros), pa.int32())
            columns[position] = pa.DictionaryArray.from_arrays(codes, arrow_strings([value or ""]))
        return batch._replace(columns=[columns[position] for position in positions])
