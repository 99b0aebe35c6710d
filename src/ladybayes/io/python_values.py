"""Cells that a library gives as Python values, as Arrow columns of the same types."""

import datetime
from collections.abc import Sequence
from types import NoneType
from typing import Any

import numpy as np
import pyarrow as pa

from ladybayes.arrays import Floats
from ladybayes.data.cells import are_integers
from ladybayes.data.conversion import as_column
from ladybayes.data.names import class_name
from ladybayes.data.strings import arrow_strings, from_floats, from_microseconds


def typed_column(values: Sequence[Any]) -> pa.Array:
    """Numbers, dates, or days for times and durations. Booleans and mixtures are spelled out."""
    types = set(map(type, values)) - {NoneType} or {str}
    if types <= {float, int}:
        numbers = np.array(values, np.float64)
        if float in types or are_integers(numbers):
            return stored_numbers(numbers)
    if types <= {datetime.time, datetime.timedelta}:
        return from_floats(as_column(list(values)).numbers("", as_dates=False))
    if types <= {datetime.date, datetime.datetime}:  # a workbook gives midnight as a date
        since = np.array(values, "datetime64[us]") - np.datetime64(0, "us")
        moments = from_microseconds(since / np.timedelta64(1, "us"))
        return moments.cast(pa.date32()) if types == {datetime.date} else moments
    return arrow_strings(values) if types == {str} else spelled_column(values)


def stored_numbers(numbers: Floats) -> pa.Array:
    """As integers if all are whole, for a format that has but one type of number."""
    return from_floats(numbers).cast(pa.int64() if are_integers(numbers) else pa.float64())


def spelled_column(values: Sequence[Any]) -> pa.Array:
    return arrow_strings([spelled(value) or None for value in values])


def spelled(value: Any) -> str:
    """Write a value as a text file would have it."""
    if value is None or isinstance(value, bool):
        return "" if value is None else str(value).lower()
    is_duration = isinstance(value, datetime.timedelta)
    return class_name(value / datetime.timedelta(days=1) if is_duration else value)
