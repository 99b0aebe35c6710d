"""Whatever a user passes as X, made a table."""

import os
import struct
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import starmap
from typing import Any

import numpy as np
import pyarrow as pa

from ladybayes.data.sparse import checked_csr
from ladybayes.data.table import FEW_ROWS, FrameTable, MatrixTable, Names, SparseTable, Table
from ladybayes.errors import DataError, listing
from ladybayes.i18n import _
from ladybayes.limits import MAX_COLUMNS


def as_table(data: Any) -> Table:
    """Wrap a frame, an array, a sparse matrix, a list of rows or a dict of columns."""
    if isinstance(data, Table):
        return data
    table = _wrap(data)
    if not table.names:
        raise DataError(
            _(
                "X has 0 feature(s) (shape=({rows}, 0)) while a minimum of 1 is required.",
                rows=len(table),
            )
        )
    return table


def is_a(data: Any, module: str, name: str) -> bool:
    """`isinstance`, for a class of a library that is worth importing only if the user has."""
    return isinstance(data, getattr(sys.modules.get(module), name, ()))


def _wrap(data: Any) -> Table:
    if isinstance(data, np.ndarray):
        return _from_array(data)
    if is_a(data, "pandas", "DataFrame"):
        return _from_pandas(data)
    if is_a(data, "polars", "LazyFrame"):
        data = data.collect()
    if is_a(data, "polars", "DataFrame"):
        return FrameTable(_checked(data.columns), data.get_columns(), data.height)
    if hasattr(data, "tocsr"):
        _require_matrix(data)
        return SparseTable(None, checked_csr(data))
    if isinstance(data, str | os.PathLike):
        raise DataError(
            _("This needs a table in memory. Read {path!r} with read_table first.", path=str(data))
        )
    if isinstance(data, Mapping):
        return _from_columns(data)
    if isinstance(data, list | tuple):
        return _from_rows(data)
    if hasattr(data, "__arrow_c_stream__") and len(getattr(data, "shape", "2D")) == 2:
        arrow = data if isinstance(data, pa.Table | pa.RecordBatch) else pa.table(data)
        return FrameTable(_checked(arrow.column_names), arrow.columns, arrow.num_rows)
    return _from_array(np.asarray(data))


def _from_array(array: Any) -> Table:
    if array.dtype.names and array.ndim == 1:
        return _from_columns({name: array[name] for name in array.dtype.names})
    _require_matrix(array)
    if array.dtype.kind in "fiub" and isinstance(array, np.ma.MaskedArray):
        array = np.ma.filled(array.astype(np.float64), np.nan)
    if array.dtype.kind in "fiub":
        return MatrixTable(None, np.asarray(array))
    return FrameTable(None, list(array.T), len(array))


def _from_pandas(frame: Any) -> Table:
    labels = frame.columns.tolist()
    positions = list(range(len(labels)))
    names: Names | None
    if labels == positions:
        names = None
    elif set(labels) == set(positions):  # an array's columns, reordered
        names = _checked([f"x{label}" for label in labels])
    else:
        names = _checked(labels)
    if len(frame) < FEW_ROWS and len(dtypes := set(frame.dtypes)) == 1:
        dtype = dtypes.pop()
        if isinstance(dtype, np.dtype) and dtype.kind in "fiu":
            return MatrixTable(names, frame.to_numpy())
    columns = [
        series.to_numpy() if isinstance(series.dtype, np.dtype) else series.array
        for _label, series in frame.items()
    ]
    return FrameTable(names, columns, len(frame))


def _from_columns(columns: Mapping[Any, Any]) -> Table:
    if any(isinstance(cells, str) or not hasattr(cells, "__len__") for cells in columns.values()):
        raise DataError(
            _(
                "A dict must hold whole columns. For one row, use predict_proba_one or a list "
                "of dicts."
            )
        )
    lengths = {len(cells) for cells in columns.values()}
    if len(lengths) > 1:
        raise DataError(
            _("The columns differ in length: {lengths}.", lengths=listing(sorted(lengths)))
        )
    return FrameTable(_checked(list(columns)), list(columns.values()), max(lengths, default=0))


def _from_rows(rows: Sequence[Any]) -> Table:
    if rows and all(isinstance(row, Mapping) for row in rows):
        keys = dict.fromkeys(key for row in rows for key in row)
        return _from_columns({key: [row.get(key) for row in rows] for key in keys})
    kinds = set(map(type, rows))
    if not rows or any(
        issubclass(kind, str | bytes) or not hasattr(kind, "__len__") for kind in kinds
    ):
        _require_matrix(np.empty(len(rows)))
    if len(set(map(len, rows))) > 1:
        number, row = next((n, row) for n, row in enumerate(rows, 1) if len(row) != len(rows[0]))
        raise DataError(
            _(
                "Row {number} has {cells} cells, but row 1 has {first}.",
                number=number,
                cells=len(row),
                first=len(rows[0]),
            )
        )
    if (width := len(rows[0])) and all(isinstance(cell, float) for cell in rows[0]):
        with suppress(struct.error):  # a later cell may be no number
            packed = starmap(struct.Struct(f"{width}d").pack, rows)  # far quicker than np.array
            cells = np.fromiter(packed, f"V{8 * width}", len(rows)).view(np.float64)
            return _from_array(cells.reshape(len(rows), width))
    return FrameTable(None, list(zip(*rows, strict=True)), len(rows))


def _require_matrix(array: Any) -> None:
    if array.ndim != 2:
        raise DataError(
            _(
                "X must have rows and columns, but its shape is {shape}. Reshape your data: "
                "[[value] for value in X] is one column, and [X] is one row.",
                shape=array.shape,
            )
        )
    if array.dtype.kind == "c":
        raise DataError(_("Complex data not supported."))


def _checked(labels: Sequence[object]) -> Names:
    if len(labels) > MAX_COLUMNS:
        raise DataError(
            _(
                "The table has {columns:,} columns; the limit is {limit:,}.",
                columns=len(labels),
                limit=MAX_COLUMNS,
            )
        )
    names = tuple(map(str, labels))
    if len(set(names)) < len(names):
        repeated = [name for name, count in Counter(names).items() if count > 1]
        raise DataError(_("More than one column is named {names}.", names=listing(repeated)))
    return names
