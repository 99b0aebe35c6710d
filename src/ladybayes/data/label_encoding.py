"""Labels of any type and library, as sorted classes and each row's place among them."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from ladybayes.arrays import Array, Codes
from ladybayes.data.columns import Strings
from ladybayes.data.conversion import as_column
from ladybayes.data.frames import is_a
from ladybayes.data.names import class_name, is_missing
from ladybayes.errors import DataError
from ladybayes.i18n import _
from ladybayes.limits import MAX_CLASSES


def encode(y: Any) -> tuple[Array, Codes]:
    """The classes, and the codes. A row with no label has -1."""
    if isinstance(y, np.ma.MaskedArray) and y.size == len(y):
        has_label = ~np.ma.getmaskarray(y).ravel()
        codes = np.full(len(y), -1, np.int32)
        classes, codes[has_label] = _encode_array(y.compressed())
        return classes, codes
    if is_a(y, "polars", "DataFrame") and y.width == 1:
        y = y.to_series()
    if is_a(y, "pandas", "Series") and str(y.dtype) in ("str", "string"):
        y = y.array
    if isinstance(y, list | tuple) and not (y and isinstance(y[0], list | np.ndarray)):
        classes, codes = _encode_objects(y)
        are_texts = all(type(label) is str and label[-1] != "\0" for label in classes)
        return classes.astype(str) if are_texts else classes, codes
    if is_a(y, "polars", "Series") or isinstance(y, pa.Array | pa.ChunkedArray):
        return _encode_arrow(y if isinstance(y, pa.Array) else pa.chunked_array(y))
    if is_a(getattr(y, "dtype", None), "pandas", "CategoricalDtype"):
        coded = getattr(y, "array", y)
        used, codes = _encode_numbers(np.append(coded.codes, -1))  # -1 is pandas' missing label
        classes, recoding = encode(coded.categories[used[1:]].to_series())
        return classes, np.append(np.int32(-1), recoding).take(codes[:-1])
    if hasattr(y, "__arrow_array__"):
        return _encode_arrow(y.__arrow_array__())
    if is_a(y, "pandas", "Series") and not isinstance(y.dtype, np.dtype):
        return _encode_objects(y.tolist())
    return _encode_array(np.asarray(y))


def _encode_array(y: Array) -> tuple[Array, Codes]:
    if y.ndim == 2 and y.shape[1] == 1:
        y = y[:, 0]
    if y.ndim != 1:
        raise DataError(
            _("y should be a 1d array of labels, but its shape is {shape}.", shape=y.shape)
        )
    if y.dtype.kind == "c":
        raise DataError(_("Complex data not supported."))
    if y.dtype.kind in "iubf" and len(y):
        return _encode_numbers(y)
    classes, codes = _encode_objects(y.tolist() if y.dtype.kind in "OU" else list(y))
    return classes.astype(y.dtype) if y.dtype.kind == "U" else classes, codes


def _encode_numbers(y: Array) -> tuple[Array, Codes]:
    low, high = float(y.min()), float(y.max())
    if -(2**30) < low <= high < min(low + MAX_CLASSES, 2**30):  # false where there is a NaN
        codes = y.astype(np.int32)
        if y.dtype.kind != "f" or (codes == y).all():
            if low:
                codes -= int(low)
            seen = np.zeros(int(high - low) + 1, bool)
            seen[codes[:4096]] = True
            if not seen.all():
                seen[codes] = True
                codes = (np.cumsum(seen, dtype=np.int32) - 1).take(codes)
            return (np.flatnonzero(seen) + int(low)).astype(y.dtype), codes
    classes = np.unique(y[y == y])
    return classes, np.where(y == y, np.searchsorted(classes, y), -1).astype(np.int32)


def _encode_arrow(y: pa.Array | pa.ChunkedArray) -> tuple[Array, Codes]:
    column = as_column(y)
    stored = y.type.value_type if pa.types.is_dictionary(y.type) else y.type
    if isinstance(column, Strings) and "string" in str(stored):
        codes, spellings = column.spelled
        classes, recoding = _encode_objects(spellings)
        return classes, recoding.take(codes)
    if isinstance(column, Strings) or pa.types.is_temporal(stored):
        return _encode_objects(y.to_pylist())
    classes, codes = _encode_array(column.values)
    if pa.types.is_integer(stored) or pa.types.is_boolean(stored):
        classes = classes.astype(bool if pa.types.is_boolean(stored) else np.int64)
    return classes, codes


def _encode_objects(y: Sequence[Any]) -> tuple[Array, Codes]:
    try:
        distinct = set(y)
    except TypeError:
        raise DataError(_("y should be a 1d array with one label for each row.")) from None
    absent = {label: -1 for label in distinct if is_missing(label) or label == ""}
    refuse_too_many(len(distinct) - len(absent))
    classes = sorted_classes(distinct - absent.keys())
    places = {label: place for place, label in enumerate(classes)} | absent
    return classes, np.fromiter(map(places.__getitem__, y), np.int32, len(y))


def sorted_classes(labels: Iterable[Any]) -> Array:
    """Sort distinct labels into an array of their own type, or of objects if they are mixed."""
    distinct = [each.item() if isinstance(each, np.str_) else each for each in labels]
    try:
        distinct = sorted(distinct)
    except TypeError:
        distinct = sorted(distinct, key=lambda label: (type(label).__name__, str(label)))
        by_name: dict[str, Any] = {}
        for label in distinct:
            if (twin := by_name.setdefault(class_name(label), label)) is not label:
                raise DataError(
                    _(
                        "The labels {one!r} and {other!r} differ only in type. "
                        "Give all labels as numbers, or all as text.",
                        one=_plain(twin),
                        other=_plain(label),
                    )
                ) from None
    if all(isinstance(label, int | float | np.generic) for label in distinct):
        return np.array(distinct)
    return np.fromiter(distinct, object, len(distinct))


def _plain(label: Any) -> Any:
    return label.item() if isinstance(label, np.generic) else label


def refuse_too_many(n_classes: int) -> None:
    if n_classes > MAX_CLASSES:
        raise DataError(
            _(
                "The target has {values:,} different values; the limit is {limit:,} classes. "
                "Is it an identifier, or continuous?",
                values=n_classes,
                limit=MAX_CLASSES,
            )
        )
