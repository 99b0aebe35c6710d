"""A model's objects as JSON and arrays, and back.

A plain value is itself. Anything else is {tag: content}. The class and field names of `_CLASSES`
and of the families are part of the file format: renaming one needs a migration.
"""

import datetime
import decimal
import math
from collections.abc import Callable, Mapping
from dataclasses import fields
from typing import Any

import numpy as np

from ladybayes.arrays import Array
from ladybayes.data.schema import Kind
from ladybayes.errors import SettingError
from ladybayes.families.base import FAMILIES
from ladybayes.model.plan import Part, Plan
from ladybayes.model.settings import Settings
from ladybayes.model.tallies import Tallies
from ladybayes.scoring.axes import Bins, Levels
from ladybayes.tallies.counts import Counts
from ladybayes.tallies.moments import Moments
from ladybayes.tallies.sums import Sums
from ladybayes.tallies.vocabulary import Vocabulary

_CLASSES = {
    each.__name__: each
    for each in (Settings, Plan, Part, Tallies, Moments, Counts, Sums, Vocabulary, Bins, Levels)
}
# Values that are written as their `str`, and how each is read. A subclass precedes its base.
_SPELLED: dict[str, tuple[type, Callable[[str], Any]]] = {
    "kind": (Kind, Kind),
    "float": (float, float),
    "datetime": (datetime.datetime, datetime.datetime.fromisoformat),
    "date": (datetime.date, datetime.date.fromisoformat),
    "time": (datetime.time, datetime.time.fromisoformat),
    "datetime64": (np.datetime64, np.datetime64),
    "decimal": (decimal.Decimal, decimal.Decimal),
}
_PLAIN = (str, int, bool, type(None))


def encode(value: Any, arrays: list[Array]) -> Any:
    """Turn a value into JSON. Arrays of floats are appended to `arrays`, and named by number."""
    kind = type(value)
    if kind in _PLAIN or (kind is float and math.isfinite(value)):
        return value
    if isinstance(value, tuple):
        return [each if type(each) is str else encode(each, arrays) for each in value]
    if isinstance(value, list):
        return {"list": encode(tuple(value), arrays)}
    if isinstance(value, Mapping):
        return {"dict": encode(tuple(value.items()), arrays)}
    if isinstance(value, np.ndarray):
        return _encode_array(value, arrays)
    if isinstance(value, bytes):
        return {"bytes": value.hex()}
    if isinstance(value, np.generic) and value.dtype.kind in "biufU":
        return encode(float(value) if value.dtype.kind == "f" else value.item(), arrays)
    if (FAMILIES | _CLASSES).get(kind.__name__) is kind:
        return {
            kind.__name__: {f.name: encode(getattr(value, f.name), arrays) for f in fields(value)}
        }
    if isinstance(value, type) and value in FAMILIES.values():
        return encode(value(), arrays)
    if isinstance(value, np.random.RandomState):
        return None  # it seeded the plan, which is saved
    for tag, (spelled, _) in _SPELLED.items():
        if isinstance(value, spelled):
            return {tag: str(value)}
    if hasattr(value, "__array__") and not isinstance(value, np.generic):
        return _encode_array(np.asarray(value), arrays)
    raise SettingError(
        f"A model file cannot hold {value!r}, of type {kind.__name__}. Labels and settings must be "
        "text, numbers, booleans, dates or tuples of them."
    )


def _encode_array(array: Array, arrays: list[Array]) -> Any:
    if array.dtype != np.float64:
        items = encode(tuple(array.ravel()), arrays)
        return {"items": [array.dtype.str, list(array.shape), items]}
    # The order in memory is kept, as it decides the order of sums, and so a score's last bit.
    is_turned = array.flags.f_contiguous and not array.flags.c_contiguous
    arrays.append(np.ascontiguousarray(array.T if is_turned else array))
    return {"transposed" if is_turned else "array": str(len(arrays) - 1)}


def decode(value: Any, arrays: Mapping[str, Array]) -> Any:
    if isinstance(value, list):
        return tuple([each if type(each) is str else decode(each, arrays) for each in value])
    if not isinstance(value, dict):
        return value
    ((tag, content),) = value.items()
    if tag in _SPELLED:
        return _SPELLED[tag][1](content)
    match tag:
        case "list":
            return list(decode(content, arrays))
        case "bytes":
            return bytes.fromhex(content)
        case "dict":
            return dict(decode(content, arrays))
        case "array":
            return np.array(arrays[content], np.float64)
        case "transposed":
            return np.array(arrays[content], np.float64).T
        case "items":
            dtype, shape, items = decode(content, arrays)
            array = np.fromiter(items, object, len(items)).reshape(shape)
            return array.astype(
                kind if (kind := np.dtype(dtype).kind) in "USV" else dtype
            )  # unpadded
    known: dict[str, Any] = FAMILIES | _CLASSES
    if tag not in known:
        raise ValueError(f"it names {tag!r}, which this version of ladybayes does not have")
    return known[tag](**{name: decode(each, arrays) for name, each in content.items()})
