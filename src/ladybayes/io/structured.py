"""The formats that name their own columns: Parquet, Polars frames and JSON Lines."""

import json
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

import polars as pl
import pyarrow as pa

from ladybayes.errors import DataError
from ladybayes.io.fragments import Fragment, PendingBatch, RawBatch
from ladybayes.io.records import Block, blocks
from ladybayes.io.text import TextFile

BATCH_CELLS = 1 << 20
_CONSTANTS = {"NaN": None, "Infinity": "inf", "-Infinity": "-inf"}


class ParquetFile(Fragment):
    def __init__(self, path: Path, name: str) -> None:
        self.name, self.size, self._path = name, path.stat().st_size, path
        self.names = next(self._batches(rows=1))[0].schema.names
        while self.names and self.names[-1].startswith("__index_level_"):  # pandas' row labels
            self.names.pop()

    def batches(self) -> Iterator[PendingBatch]:
        start = 0
        for batch, total in self._batches(_batch_rows(self.names)):
            yield PendingBatch(
                partial(_chosen, batch, start, self.name), (start + len(batch)) / max(total, 1)
            )
            start += len(batch)

    def _batches(self, rows: int) -> Iterator[tuple[pa.RecordBatch, int]]:
        from pyarrow import parquet

        try:
            with parquet.ParquetFile(self._path, buffer_size=1 << 16, pre_buffer=False) as file:
                if not (total := file.metadata.num_rows):
                    schema = file.schema_arrow
                    yield pa.record_batch([pa.nulls(0, t) for t in schema.types], schema), 0
                for batch in file.iter_batches(rows):
                    yield batch, total
        except (pa.ArrowException, OSError) as error:
            raise DataError(f"{self.name} is a damaged Parquet file: {error}") from None


class LazyTable(Fragment):
    def __init__(self, frame: pl.LazyFrame) -> None:
        self.name, self._frame = "the frame", frame
        self.names = frame.collect_schema().names()

    def batches(self) -> Iterator[PendingBatch]:
        start = 0
        try:
            for frame in self._frame.collect_batches(chunk_size=_batch_rows(self.names)):
                yield PendingBatch(partial(_chosen, frame, start, self.name), 0.0)
                start += len(frame)
        except pl.exceptions.PolarsError as error:
            raise DataError(f"The lazy frame cannot be computed: {error}") from error
        if not start:
            yield PendingBatch(partial(_chosen, self._frame.clear().collect(), 0, self.name), 1.0)


class JsonLinesFile(Fragment):
    """One object a line. An absent key is a missing cell, and a nested value is text."""

    def __init__(self, text: TextFile) -> None:
        self.name, self.size, self._text = text.name, text.size, text
        # A key may first appear on the last line.
        self.names = list({key: None for block in self._blocks() for key in self._keys(block)})

    def batches(self) -> Iterator[PendingBatch]:
        read = 0
        for block in self._blocks():
            read += len(block.data)
            yield PendingBatch(partial(self._parse, block), min(read / self.size, 1.0))

    def _blocks(self) -> Iterator[Block]:
        with closing(self._text.chunks()) as chunks:
            yield from blocks((chunk for chunk, _ in chunks), None, self.name, 1)

    def _keys(self, block: Block) -> list[str]:
        try:
            return pl.scan_ndjson(block.data, infer_schema_length=None).collect_schema().names()
        except pl.exceptions.PolarsError:  # a bad line, or nested values of mixed types
            return [key for number, line in _lines(block) for key in self._object(line, number)]

    def _object(self, line: bytes, number: int) -> dict[str, object]:
        try:
            if isinstance(found := json.loads(line, parse_constant=_CONSTANTS.get), dict):
                return found
        except (ValueError, RecursionError):
            pass
        raise DataError(
            f"Line {number:,} of {self.name} is not a JSON object. JSON Lines has one on each line."
        )

    def _parse(self, block: Block, positions: Sequence[int], _: Collection[int]) -> RawBatch:
        names = [self.names[position] for position in positions]
        schema = dict.fromkeys(names, pl.String)
        try:
            frame = pl.read_ndjson(block.data, schema=schema)
        except pl.exceptions.PolarsError:  # a bad line, or NaN or Infinity as Python writes them
            lines = [json.dumps(self._object(line, number)) for number, line in _lines(block)]
            try:
                frame = pl.read_ndjson("\n".join(lines).encode(), schema=schema)
            except pl.exceptions.PolarsError as error:
                raise DataError(f"{self.name} is not valid JSON Lines: {error}") from None
        return RawBatch(
            [frame[name].rechunk().to_arrow() for name in names],
            lambda row: f"line {_lines(block)[row][0]:,} of {self.name}",
        )


def _lines(block: Block) -> list[tuple[int, bytes]]:
    numbered = enumerate(block.data.split(b"\n"), block.line)
    return [(number, line) for number, line in numbered if line.strip()]


def _batch_rows(names: Sequence[str]) -> int:
    return min(max(BATCH_CELLS // max(len(names), 1), 1), 1 << 16)


def _chosen(
    batch: pa.RecordBatch | pl.DataFrame,
    start: int,
    name: str,
    positions: Sequence[int],
    _: Collection[int],
) -> RawBatch:
    if isinstance(batch, pl.DataFrame):
        columns = [batch.to_series(position).rechunk().to_arrow() for position in positions]
    else:
        columns = [batch.column(position) for position in positions]
    return RawBatch(columns, lambda row: f"row {start + row + 1:,} of {name}")
