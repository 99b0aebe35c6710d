"""Columns of other libraries, converted to our two types."""

import datetime
import decimal
import numbers
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa

from ladybayes.arrays import EXACT_IN_FLOAT, Array, Floats
from ladybayes.data.columns import Column, Numbers, Strings
from ladybayes.data.dates import SECONDS_A_DAY
from ladybayes.data.names import class_name, is_missing
from ladybayes.data.schema import Kind
from ladybayes.data.strings import arrow_strings, as_floats, as_mask, one_piece
from ladybayes.errors import DataError
from ladybayes.i18n import _

_FEW_CELLS = 100  # for so few, Python is as quick as Arrow, which would also import pandas
_TICKS_A_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


def as_column(raw: Any) -> Column:
    """Convert a NumPy, Arrow, Polars or pandas column, without a copy wherever it can be."""
    if isinstance(raw, Numbers | Strings):
        return raw
    if isinstance(raw, np.ndarray):
        return _from_numpy(raw)
    if isinstance(raw, pa.Array | pa.ChunkedArray):
        return _from_arrow(raw)
    if isinstance(raw, list | tuple | range):
        are_texts = len(raw) > _FEW_CELLS and isinstance(raw[0], str)
        return _from_numpy(np.fromiter(raw, object, len(raw))) if are_texts else _from_objects(raw)
    if isinstance(getattr(raw, "dtype", None), np.dtype):
        return _from_numpy(np.asarray(raw))
    try:
        stream = hasattr(raw, "__arrow_c_stream__") and not hasattr(raw, "iloc")
        values = pa.chunked_array(raw) if stream else pa.array(raw, from_pandas=True)
    except (pa.ArrowException, TypeError):
        return _from_objects(list(raw))
    if "extension<pandas" not in str(values.type):
        return _from_arrow(values)
    # Intervals and periods are named as pandas prints them, which is how a file would have them.
    if not pa.types.is_dictionary(values.type):
        return _from_objects(list(raw))
    names = _from_objects(list(raw.dtype.categories)).strings()
    return Strings(pa.DictionaryArray.from_arrays(values.indices, names))


def _from_numpy(values: Array) -> Column:
    if isinstance(values, np.ma.MaskedArray):
        return _from_objects(values.tolist())
    match values.dtype.kind:
        case "f" | "i" | "u":
            return Numbers(values)
        case "b":
            return Numbers(values, Kind.CATEGORY)
        case "M":
            since = values.astype("datetime64[us]") - np.datetime64(0, "us")
            return Numbers(since / np.timedelta64(1, "D"), Kind.DATE)
        case "m":
            return Numbers(values / np.timedelta64(1, "D"))
        case "c":
            raise DataError(_("Complex data not supported."))
    if len(values) > _FEW_CELLS and values.dtype.kind in "OU":
        # Only Python reads a mixture of types, and Arrow reads other types in its own way.
        with suppress(pa.ArrowException, OverflowError, UnicodeError, TypeError):
            cells = pa.array(values, from_pandas=True)
            if cells.type in (pa.string(), pa.int64(), pa.float64(), pa.bool_()):
                return _from_arrow(cells)
    return _from_objects(values.tolist())


def stored_kind(stored: pa.DataType) -> Kind:
    """The kind of a column that comes with a type of its own."""
    if pa.types.is_date(stored) or pa.types.is_timestamp(stored):
        return Kind.DATE
    is_named = pa.types.is_boolean(stored) or pa.types.is_nested(stored)
    return Kind.CATEGORY if is_named else Kind.NUMBER


def _from_arrow(values: pa.Array | pa.ChunkedArray) -> Column:
    types, stored = pa.types, values.type
    if types.is_dictionary(stored):
        if _is_string(stored.value_type):
            return Strings(values)
        coded = one_piece(values)
        spelled = _from_arrow(coded.dictionary).strings()
        return Strings(pa.DictionaryArray.from_arrays(coded.indices, spelled))
    if _is_string(stored):
        return Strings(values)
    values = one_piece(values)
    if types.is_null(stored) or not len(values):
        return Numbers(np.full(len(values), np.nan))
    if types.is_floating(stored) or types.is_integer(stored):
        return _from_arrow_numbers(values)
    if types.is_boolean(stored):
        numbers = as_floats(values) if values.null_count else as_mask(values)
    elif types.is_decimal(stored):
        numbers = as_floats(values)
    elif types.is_temporal(stored) and not types.is_interval(stored):
        numbers = _days(values)
    else:
        return _from_objects(values.to_pylist())
    return Numbers(numbers, stored_kind(stored))


def _from_arrow_numbers(values: pa.Array) -> Column:
    if not values.null_count:
        return Numbers(np.from_dlpack(values))
    try:
        floats = as_floats(values)
    except pa.ArrowInvalid:  # whole numbers that a float would round
        return Strings(values.cast(pa.large_string()))
    return Numbers(floats.astype(np.float32) if pa.types.is_float32(values.type) else floats)


def _days(times: pa.Array) -> Floats:
    if pa.types.is_date(times.type) or pa.types.is_time(times.type):
        times = times.cast(pa.timestamp("s") if pa.types.is_date(times.type) else pa.time64("ns"))
    ticks = as_floats(times.cast(pa.int64()).cast(pa.float64(), safe=False))
    return ticks / (_TICKS_A_SECOND[times.type.unit] * SECONDS_A_DAY)


def _is_string(stored: pa.DataType) -> bool:
    return stored in (pa.string(), pa.large_string(), pa.string_view())


def _from_objects(objects: Sequence[Any]) -> Column:
    types = set(map(type, objects))
    is_plain = types <= {str, int, bool, type(None)} or types <= {float, int, type(None)}
    values = objects if is_plain else [None if is_missing(value) else value for value in objects]
    types = (types if is_plain else set(map(type, values))) - {type(None)}

    def all_are(*wanted: type) -> bool:
        return all(issubclass(each, wanted) for each in types)

    if types and all_are(bool, np.bool_):
        return Numbers(np.array(values, np.float64), Kind.CATEGORY)
    if types and all_are(datetime.date, np.datetime64):
        return _from_numpy(np.array([_in_utc(value) for value in values], "datetime64[us]"))
    if types and all_are(datetime.time, datetime.timedelta, np.timedelta64):
        return _from_numpy(np.array([_as_duration(value) for value in values], "timedelta64[us]"))
    if all_are(numbers.Real, decimal.Decimal):
        floats = np.array(values, np.float64)
        if not (all_are(numbers.Integral) and (np.abs(floats) >= EXACT_IN_FLOAT).any()):
            return Numbers(floats)
    return Strings(
        arrow_strings([None if value is None else class_name(value) for value in values])
    )


def _in_utc(moment: Any) -> Any:
    if getattr(moment, "tzinfo", None) is None:
        return moment
    return moment.astimezone(datetime.UTC).replace(tzinfo=None)


def _as_duration(time: Any) -> Any:
    if not isinstance(time, datetime.time):
        return time
    return datetime.datetime.combine(datetime.date.min, time, None) - datetime.datetime.min
