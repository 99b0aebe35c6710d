"""Reading a whole table into a Polars frame."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import polars as pl
import pyarrow as pa

from ladybayes.data.cells import are_integers
from ladybayes.data.schema import Kind, Schema
from ladybayes.errors import DataError, SettingError, not_found
from ladybayes.i18n import _
from ladybayes.io.options import ReadOptions
from ladybayes.io.reader import Batch, Progress, TableReader, tell_of_skipped_rows
from ladybayes.io.sources import Source
from ladybayes.threads import LONG_COLUMN


def read_table(
    source: Source,
    options: ReadOptions | None = None,
    *,
    like: object = None,
    progress: Progress | None = None,
    **settings: Any,
) -> pl.DataFrame:
    """Read CSV, xlsx, Parquet, JSON, ARFF, libsvm or a folder of texts as a typed Polars frame.

    Parameters
    ----------
    source : A file, a folder, a glob, a list of them, "-" for standard input, or a Polars frame.
    options : The settings below, gathered in a `ReadOptions`.
    like : A fitted model. Its columns are found regardless of letter case and are read by its
        kinds. Any other column is left as the file has it.
    progress : Called with the share of the input that has been read.
    **settings : `no_header`, `header_row`, `data_row`, `sheet`, `encoding`, `separator`,
        `decimal`, `date_order`, `missing`, `categories` and `skip_bad_rows`: see `ReadOptions`.

    Examples
    --------
    >>> path = getfixture("tmp_path") / "prices.csv"
    >>> size = path.write_text("code;price\\n001;1.234,5\\n002;?\\n")
    >>> read_table(path).rows()
    [('001', 1234.5), ('002', None)]
    """
    known = [field.name for field in fields(ReadOptions)]
    for name in settings.keys() - known:
        raise SettingError(not_found(_("reading option"), name, known))
    options = ReadOptions(**(vars(options) if options else {}) | settings)
    schema = _schema_of(like)
    spellings = getattr(getattr(like, "model_", like), "spellings", None)
    reader = TableReader(source, options, like=schema, spellings=spellings)
    if schema is not None:
        reader.keep_others()
    return whole_table(reader, progress, may_be_empty=schema is not None)


def whole_table(
    reader: TableReader, progress: Progress | None = None, may_be_empty: bool = False
) -> pl.DataFrame:
    """Gather all of a reader's batches."""
    frames = reader.retrying(lambda: list(reader.map(_as_frame, progress)))
    tell_of_skipped_rows(reader.skipped_rows)
    table = pl.concat(frames, how="vertical_relaxed")
    if table.is_empty() and not may_be_empty:
        raise DataError(_("{file} has no rows of data.", file=reader.name))

    columns = {name: table[name] for name in reader.kept}
    for name in reader.parsers.keys() & table.columns:
        column = _narrowed(
            table[name], reader.parsers[name].kind, is_stored=name in reader.stored_types
        )
        # As plain strings, 1, 2 and 3 would be taken for numbers again by a model.
        is_declared = name in reader.declared and column.dtype == pl.String
        columns[reader.find(name)] = column.cast(pl.Categorical) if is_declared else column
    return pl.DataFrame([columns[name] for name in reader.header if name in columns])


def as_series(name: str, column: pa.Array) -> pl.Series:
    """Convert a batch's column, with text as plain strings."""
    if pa.types.is_timestamp(column.type) and (column.type.tz or "").startswith(("+", "-")):
        column = column.cast(pa.timestamp(column.type.unit, "UTC"))  # Polars knows zones by name
    if pa.types.is_decimal256(column.type):  # which Polars lacks
        precision, scale = column.type.precision, column.type.scale
        column = column.cast(pa.decimal128(precision, scale) if precision <= 38 else pa.float64())
    if not pa.types.is_dictionary(column.type):
        return pl.Series(name, column)
    if len(column) < LONG_COLUMN:  # Polars gathers faster, but takes longer to start
        return pl.Series(name, column.dictionary.take(column.indices))
    return pl.Series(name, column.dictionary).gather(pl.Series(column.indices))


def _schema_of(like: object) -> Schema | None:
    schema = getattr(like, "schema_", like)
    if schema is not None and not isinstance(schema, Mapping):
        raise SettingError(
            _("`like` must be a fitted model, and this {kind} is not.", kind=type(like).__name__)
        )
    return None if schema is None else {name: Kind(kind) for name, kind in schema.items()}


def _as_frame(batch: Batch) -> pl.DataFrame:
    return pl.DataFrame([as_series(*named) for named in (batch.columns | batch.untouched).items()])


def _narrowed(column: pl.Series, kind: Kind | None, is_stored: bool) -> pl.Series:
    """Give whole numbers and whole days their own types, which only the whole column can show."""
    if kind in (Kind.CATEGORY, Kind.TEXT) and not column.dtype.is_nested():
        return column if column.dtype == pl.String else column.cast(pl.String)
    if column.dtype.is_integer():
        return column if column.dtype in (pl.UInt64, pl.Int128) else column.cast(pl.Int64)
    if column.dtype.is_numeric():
        numbers = column.cast(pl.Float64).to_numpy()
        if is_stored:
            return pl.Series(column.name, numbers, nan_to_null=True)
        is_whole = are_integers(numbers) and column.null_count() < len(column)
        return column.cast(pl.Int64) if is_whole else column
    if column.dtype == pl.Datetime and not is_stored and (column == column.dt.truncate("1d")).all():
        return column.cast(pl.Date)
    return column
