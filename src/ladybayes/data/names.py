"""When two cells are one category, and how a class is written."""

import re
import unicodedata

import numpy as np

_TRUTH_WORDS = frozenset({"true", "false", "yes", "no"})
_PLAIN_DECIMAL = re.compile(r"-?(0|[1-9]\d*)\.\d+|-?\d(\.\d+)?e[-+]\d\d+", re.ASCII)


def category_name(value: object) -> str:
    """Name the category of a cell. A missing cell has the empty name.

    >>> [category_name(value) for value in (1, 1.0, "1.0", "001", 0.5, True, "TRUE", " a ", None)]
    ['1', '1', '1', '001', '0.5', 'true', 'true', 'a', '']
    """
    if not isinstance(value, str):
        return "" if is_missing(value) else category_name(class_name(value))
    text = value.strip()
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).replace("\xa0", " ")
    if text[-1:].isdigit():
        return class_name(float(text)) if _PLAIN_DECIMAL.fullmatch(text) else text
    return folded if len(text) <= 5 and (folded := text.lower()) in _TRUTH_WORDS else text


def class_name(label: object) -> str:
    """Write a label as text, a whole number without its decimal point."""
    if isinstance(label, float | np.floating) and label.is_integer() and abs(float(label)) < 1e18:
        return str(int(label))
    return label.decode(errors="replace") if isinstance(label, bytes) else str(label)


def is_missing(value: object) -> bool:
    """Whether this is None, NaN, NaT or pandas' NA."""
    unequal = value != value
    return value is None or not isinstance(unequal, bool | np.bool_) or bool(unequal)
