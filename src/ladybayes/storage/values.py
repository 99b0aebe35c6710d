"""Labels, settings and families as the model file holds them, and back."""

import datetime
import decimal
import math
from collections.abc import Callable, Mapping
from dataclasses import fields
from typing import Any

import msgspec
import numpy as np

from ladybayes.arrays import Array
from ladybayes.errors import SettingError
from ladybayes.families.base import FAMILIES, Family
from ladybayes.i18n import _
from ladybayes.storage import schema

# Types that are stored as text, and how each is read. A subclass precedes its base.
SPELLED: dict[Any, tuple[type, Callable[[str], Any]]] = {
    "datetime": (datetime.datetime, datetime.datetime.fromisoformat),
    "date": (datetime.date, datetime.date.fromisoformat),
    "time": (datetime.time, datetime.time.fromisoformat),
    "datetime64": (np.datetime64, np.datetime64),
    "decimal": (decimal.Decimal, decimal.Decimal),
    "bytes": (bytes, bytes.fromhex),
    "float": (float, float),  # JSON has no infinity or NaN
}
_PLAIN = frozenset([type(None), bool, int, str])


def stored_value(value: Any) -> schema.Value:
    if type(value) in _PLAIN or (type(value) is float and math.isfinite(value)):
        plain: schema.Value = value
        return plain
    if isinstance(value, np.generic) and value.dtype.kind in "biufU":
        return stored_value(float(value) if value.dtype.kind == "f" else value.item())
    if isinstance(value, tuple | list):
        kind: Any = "tuple" if isinstance(value, tuple) else "list"
        return schema.Items(kind, [*map(stored_value, value)])
    if isinstance(value, Mapping):
        return schema.Items("dict", [*map(stored_value, value.items())])
    if isinstance(value, type) and issubclass(value, Family):
        value = value()
    if isinstance(value, Family):
        return stored_family(value)
    if isinstance(value, np.random.RandomState):
        return None  # it seeded the plan, which is saved
    for kind, (spelled, _read) in SPELLED.items():
        if isinstance(value, spelled):
            return schema.Spelled(kind, value.hex() if isinstance(value, bytes) else str(value))
    if hasattr(value, "__array__") and not isinstance(value, np.generic):
        return stored_array(np.asarray(value))
    raise SettingError(
        _(
            "A model file cannot hold {value!r}, of type {type}. Labels and settings must be text, "
            "numbers, booleans, dates or tuples of them.",
            value=value,
            type=type(value).__name__,
        )
    )


def stored_array(array: Array) -> schema.NumpyArray:
    dtype = array.dtype.kind if array.dtype.kind in "USO" else array.dtype.str
    return schema.NumpyArray(dtype, array.shape, [*map(stored_value, array.ravel())])


def stored_family(family: Family) -> schema.Family:
    settings = {field.name: stored_value(getattr(family, field.name)) for field in fields(family)}
    return schema.Family(family.tag, settings)


def restored_value(value: schema.Value) -> Any:
    match value:
        case schema.Spelled(kind, text):
            return SPELLED[kind][1](text)
        case schema.Items(kind, items):
            container: Any = {"tuple": tuple, "list": list, "dict": dict}[kind]
            return container(map(restored_value, items))
        case schema.NumpyArray(dtype, shape, items):
            objects = np.fromiter(map(restored_value, items), object, len(items))
            return objects.reshape(shape).astype(dtype)
        case schema.Family(tag):
            # A model scores without its families. Fitting again will say that this one is absent.
            return restored_family(value) if tag in FAMILIES else tag
    return value


def restored_family(stored: schema.Family) -> Family:
    if stored.tag not in FAMILIES:
        raise ValueError(f"its family {stored.tag!r} is not installed or not imported")
    settings = {name: restored_value(value) for name, value in stored.settings.items()}
    return msgspec.convert(settings, FAMILIES[stored.tag])
