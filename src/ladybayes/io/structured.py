"""Parquet files and Polars frames, whose columns come as Arrow already."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import polars as pl
import pyarrow as pa

from ladybayes.data.strings import is_text
from ladybayes.errors import DataError
from ladybayes.i18n import _
from ladybayes.io.fragments import BATCH_BYTES, Fragment, PendingBatch, RawBatch, batch_rows, row_of

_ROW_LABELS = re.compile(r"__index_level_\d+__|__null_dask_index__")  # of pandas and of Dask


class ParquetFile(Fragment):
    def __init__(self, path: Path, name: str) -> None:
        self.name, self.size, self._path = name, path.stat().st_size, path
        stored = next(self._batches(rows=1))[0].schema.names
        self._places = [n for n, name in enumerate(stored) if not _ROW_LABELS.fullmatch(name)]
        self.names = [stored[place] for place in self._places]

    def batches(self) -> Iterator[PendingBatch]:
        start = 0
        for batch, total in self._batches(batch_rows(len(self.names))):
            for some in _bounded(batch.select(self._places)):
                parse = partial(_chosen, some, start, self.name)
                start += len(some)
                yield PendingBatch(parse, start / max(total, 1))

    def _batches(self, rows: int) -> Iterator[tuple[pa.RecordBatch, int]]:
        from pyarrow import parquet

        try:
            with parquet.ParquetFile(
                self._path,
                buffer_size=1 << 16,
                pre_buffer=False,
                coerce_int96_timestamp_unit="us",  # nanoseconds would overflow after 2262
            ) as file:
                if not (total := file.metadata.num_rows):
                    schema = file.schema_arrow
                    yield pa.record_batch([pa.nulls(0, t) for t in schema.types], schema), 0
                    return
                groups = map(file.metadata.row_group, range(file.num_row_groups))
                row_bytes = max(group.total_byte_size // (group.num_rows or 1) for group in groups)
                for batch in file.iter_batches(min(rows, 1 + 16 * BATCH_BYTES // (row_bytes or 1))):
                    yield batch, total
        except (pa.ArrowException, OSError) as error:
            raise DataError(
                _("{file} is a damaged Parquet file: {error}", file=self.name, error=error)
            ) from None


class LazyTable(Fragment):
    def __init__(self, frame: pl.LazyFrame) -> None:
        self.name, self._frame = _("the frame"), frame
        self.names = frame.collect_schema().names()

    def batches(self) -> Iterator[PendingBatch]:
        start = 0
        try:
            for frame in self._frame.collect_batches(chunk_size=batch_rows(len(self.names))):
                for some in _bounded(frame):
                    yield PendingBatch(partial(_chosen, some, start, self.name), 0.0)
                    start += len(some)
        except pl.exceptions.PolarsError as error:
            raise DataError(_("The lazy frame cannot be computed: {error}", error=error)) from error
        if not start:
            yield PendingBatch(partial(_chosen, self._frame.clear().collect(), 0, self.name), 1.0)


def _bounded(batch: pa.RecordBatch | pl.DataFrame) -> list[pa.RecordBatch | pl.DataFrame]:
    """Cut a batch so that no column of a piece has much more than BATCH_BYTES of text."""
    if isinstance(batch, pl.DataFrame):
        sizes = [column.estimated_size() for column in batch if column.dtype == pl.String]
    else:
        sizes = [column.nbytes for column in batch.columns if is_text(column)]
    step = len(batch) // int(1 + max(sizes, default=0) // BATCH_BYTES) + 1
    return [batch.slice(start, step) for start in range(0, max(len(batch), 1), step)]


def _chosen(
    batch: pa.RecordBatch | pl.DataFrame, start: int, name: str, positions: Sequence[int]
) -> RawBatch:
    if isinstance(batch, pl.DataFrame):
        columns = [batch.to_series(position).rechunk().to_arrow() for position in positions]
    else:
        columns = [batch.column(position) for position in positions]
    return RawBatch(columns, partial(row_of, name, start))
