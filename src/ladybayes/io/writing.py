"""Writing a stream of frames as CSV or Parquet."""

import gzip
import os
import sys
from collections.abc import Iterable
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import BinaryIO, cast

import polars as pl

from ladybayes.errors import SettingError
from ladybayes.io.atomic import whole_file

_STARTS_FORMULA = r"^[\s\x00-\x1f]*[-+=@－＋＝＠]|^[\t\r]"
# Signs alone, and signed numbers, are labels that no spreadsheet can run.
_HARMLESS = r"^ *([-+]+|=|@|[-+][$€£¥]?[\d.,]*\d\.?([eE][-+]?\d+)?%?) *$"


def write_frames(
    frames: Iterable[pl.DataFrame], path: str | os.PathLike[str] | None = None
) -> None:
    """Write one or more frames as one table: to a file, whole or not at all, or to standard output.

    The name's ending chooses the format: .parquet, .tsv or else CSV, and .gz compresses text.
    """
    if path is None or path == "-":
        sys.stdout.flush()
        _write_text(frames, sys.stdout.buffer, ",")
        sys.stdout.buffer.flush()
        return
    name = Path(path).name.lower()
    ending = Path(name.removesuffix(".gz")).suffix
    if ending in (".xlsx", ".xls", ".json", ".jsonl", ".ndjson"):
        raise SettingError(f"A table is written as .csv, .tsv or .parquet, not as {ending}.")
    separator = "\t" if ending == ".tsv" else ","
    with whole_file(path) as file:
        if ending in (".parquet", ".pq"):
            _write_parquet(frames, file)
        elif name.endswith(".gz"):
            with gzip.GzipFile("", "wb", compresslevel=3, fileobj=file, mtime=0) as packed:
                _write_text(frames, cast(BinaryIO, packed), separator)
        else:
            _write_text(frames, file, separator)


def guarded(cells: pl.Series) -> pl.Series:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    starts_formula = cells.str.contains(_STARTS_FORMULA)
    if not starts_formula.any():
        return cells
    runs = (starts_formula & ~cells.str.contains(_HARMLESS)).fill_null(False)
    return ("'" + cells).zip_with(runs, cells).alias(cells.name)


def _write_text(frames: Iterable[pl.DataFrame], file: BinaryIO, separator: str) -> None:
    for number, frame in enumerate(frames):
        # Polars would write to the file's descriptor, past a compressor and Python's own errors.
        text = BytesIO()
        if not number:
            header = [guarded(pl.Series(str(n), [name])) for n, name in enumerate(frame.columns)]
            pl.DataFrame(header).write_csv(text, include_header=False, separator=separator)
        cells = pl.DataFrame([_as_cells(column) for column in frame])
        cells.write_csv(text, include_header=False, separator=separator)
        file.write(text.getvalue())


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
