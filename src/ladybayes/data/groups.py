"""Numbering the groups that a column or an array names, alike in any batch of its rows."""

import hashlib
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from ladybayes.arrays import Integers
from ladybayes.data.columns import Column, Numbers
from ladybayes.data.conversion import as_column
from ladybayes.data.labels import Labels
from ladybayes.data.names import category_name
from ladybayes.errors import DataError
from ladybayes.i18n import _


def group_numbers(column: Column, first_row: int = 0) -> Integers:
    """A hash of each cell. A blank cell is a group of its own, numbered by its row."""
    if isinstance(column, Numbers) and column.is_plain():
        values = column.values.astype(np.float64) + 0.0  # -0.0 is 0.0
        numbers, is_blank = values.view(np.int64), np.isnan(values)
    else:
        codes, spellings = column.spelled
        names = [category_name(cell).encode(errors="replace") for cell in spellings]
        digests = b"".join([hashlib.blake2b(name, digest_size=8).digest() for name in names])
        numbers = np.frombuffer(digests, np.int64)[codes]
        is_blank = np.array([not name for name in names], bool)[codes]
    return np.where(is_blank, np.arange(len(column)) + (first_row + 1), numbers)


def split_groups(groups: Any) -> tuple[str | Literal[False] | None, Any]:
    """A `groups` argument as a setting and as values by row. One of the two is None.

    Values by row travel with the labels, and are no setting.
    """
    return (groups, None) if groups is False or isinstance(groups, str) else (None, groups)


def with_groups(labels: Labels, groups: Any) -> Labels:
    """The labels, with the groups that an array gives for their rows."""
    is_column = hasattr(groups, "__len__") and len(getattr(groups, "shape", "1")) == 1
    if not is_column or len(groups) != len(labels):
        raise DataError(
            _(
                "groups must be a column's name, False, None, or a value for each of {n:,} rows.",
                n=len(labels),
            )
        )
    return replace(labels, groups=group_numbers(as_column(groups)))
