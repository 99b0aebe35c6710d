"""Writing a stream of frames as CSV, xlsx or Parquet."""

import codecs
import gzip
import os
import re
import sys
from collections.abc import Iterable, Iterator
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import polars as pl

from ladybayes.errors import SettingError
from ladybayes.i18n import _
from ladybayes.io.atomic import whole_file

_STARTS_FORMULA = r"^[\s\x00-\x1f]*[-+=@－＋＝＠]|^[\t\r]"
# Signs alone, and signed numbers, are labels that no spreadsheet can run.
_HARMLESS = r"^ *([-+]+|=|@|[-+][$€£¥]?[\d.,]*\d\.?([eE][-+]?\d+)?%?) *$"
_CONTROLS = re.compile(rb"[\x00-\x08\x0b-\x1f\x7f]|\xc2[\x80-\x9f]")  # which a terminal would obey


def write_frames(
    frames: Iterable[pl.DataFrame], path: str | os.PathLike[str] | None = None
) -> None:
    """Write one or more frames as one table: to a file, whole or not at all, or to standard output.

    The name's ending chooses the format: .xlsx, .parquet, .tsv or else CSV; .gz compresses text.
    """
    if path is None or path == "-":
        sys.stdout.flush()
        for text in _as_delimited(frames, ","):
            sys.stdout.buffer.write(_CONTROLS.sub(b" ", text) if sys.stdout.isatty() else text)
        sys.stdout.buffer.flush()
        return
    name = Path(path).name.lower()
    ending = Path(name.removesuffix(".gz")).suffix
    if ending in (".xls", ".xlsm", ".xlsb", ".ods", ".json", ".jsonl", ".ndjson"):
        raise SettingError(
            _("A table is written as .csv, .tsv, .xlsx or .parquet, not as {kind}.", kind=ending)
        )
    texts = _as_delimited(frames, "\t" if ending == ".tsv" else ",")
    with whole_file(path) as file:
        if ending == ".xlsx":
            from ladybayes.io.xlsx_writer import write_xlsx

            write_xlsx(frames, file)
        elif ending in (".parquet", ".pq"):
            _write_parquet(frames, file)
        elif name.endswith(".gz"):
            with gzip.GzipFile("", "wb", compresslevel=3, fileobj=file, mtime=0) as packed:
                packed.writelines(texts)
        elif ending in (".csv", ".tsv") and file.readable():  # a pipe is not
            _write_for_excel(texts, file)
        else:
            file.writelines(texts)


def guarded(cells: pl.Series) -> pl.Series:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    starts_formula = cells.str.contains(_STARTS_FORMULA)
    if not starts_formula.any():
        return cells
    runs = (starts_formula & ~cells.str.contains(_HARMLESS)).fill_null(False)
    return ("'" + cells).zip_with(runs, cells).alias(cells.name)


def _as_delimited(frames: Iterable[pl.DataFrame], separator: str) -> Iterator[bytes]:
    for number, frame in enumerate(frames):
        # Polars would write to the file's descriptor, past a compressor and Python's own errors.
        text = BytesIO()
        if not number:
            header = [guarded(pl.Series(str(n), [name])) for n, name in enumerate(frame.columns)]
            pl.DataFrame(header).write_csv(text, include_header=False, separator=separator)
        cells = pl.DataFrame([_as_cells(column) for column in frame])
        cells.write_csv(text, include_header=False, separator=separator)
        yield text.getvalue()


def _write_for_excel(texts: Iterable[bytes], file: BinaryIO) -> None:
    """Start the file with a byte-order mark if it is not ASCII. Excel needs one to read UTF-8."""
    is_marked = False
    for text in texts:
        if not (is_marked or text.isascii()):
            _prepend(codecs.BOM_UTF8, file)
            is_marked = True
        file.write(text)


def _prepend(start: bytes, file: BinaryIO, step: int = 1 << 22) -> None:
    end = file.tell()
    for position in reversed(range(0, end, step)):
        file.seek(position)
        moved = file.read(min(step, end - position))
        file.seek(position + len(start))
        file.write(moved)
    file.seek(0)
    file.write(start)
    file.seek(0, os.SEEK_END)


def _as_cells(column: pl.Series) -> pl.Series:
    if column.dtype.is_nested() or column.dtype in (pl.Duration, pl.Binary):
        texts = [None if value is None else str(value) for value in column.to_list()]
        column = pl.Series(column.name, texts, pl.String)
    is_text = column.dtype in (pl.String, pl.Categorical, pl.Enum)
    return guarded(column.cast(pl.String)) if is_text else column


def _write_parquet(frames: Iterable[pl.DataFrame], file: BinaryIO) -> None:
    from pyarrow import parquet

    tables = (frame.to_arrow() for frame in frames)
    first = next(tables)
    with parquet.ParquetWriter(file, first.schema, compression="zstd") as writer:
        for table in chain([first], tables):
            writer.write_table(table.cast(first.schema))
