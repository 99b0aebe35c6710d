"""The rows' classes and weights."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ladybayes.arrays import Array, Codes, Floats, Integers
from ladybayes.data.frames import as_table
from ladybayes.data.label_encoding import encode, refuse_too_many, sorted_classes
from ladybayes.data.names import category_name, class_name
from ladybayes.data.table import Table
from ladybayes.errors import DataError, not_found
from ladybayes.i18n import _

_NO_WEIGHTS = np.empty(0)


@dataclass(frozen=True)
class Labels:
    """Each row's place among the sorted classes, and how many rows it counts as."""

    classes: Array
    codes: Codes
    weights: Floats | None = None  # None counts each row once
    unlabelled: int = 0  # so many rows had no label; they have weight 0
    groups: Integers | None = None  # rows with the same number belong together, as the user says

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: slice | Integers) -> "Labels":
        """These rows' labels, among the same classes."""
        weights = None if self.weights is None else self.weights[rows]
        groups = None if self.groups is None else self.groups[rows]
        return Labels(self.classes, self.codes[rows], weights, groups=groups)

    @cached_property
    def counts(self) -> Floats:
        """The weight of each class."""
        size = len(self.classes)
        return np.bincount(self.codes, self.weights, size)[:size].astype(np.float64)

    @property
    def row_weights(self) -> Floats:
        """Each row's weight, also where none was given."""
        return np.ones(len(self)) if self.weights is None else self.weights

    def for_kernel(self, rows: slice) -> tuple[Codes, Floats]:
        """Codes and weights as kernels take them: no weights at all is an empty array."""
        return self.codes[rows], _NO_WEIGHTS if self.weights is None else self.weights[rows]

    def among(self, classes: Array) -> "Labels":
        """The same labels, coded by a larger set of classes."""
        if len(classes) == len(self.classes):
            return Labels(classes, self.codes, self.weights, self.unlabelled, self.groups)
        recoding = places_among(self.classes, classes).astype(np.int32)
        codes = recoding[self.codes] if len(recoding) else self.codes
        return Labels(classes, codes, self.weights, self.unlabelled, self.groups)


def as_labels(y: Any, n_rows: int, sample_weight: Any = None) -> Labels:
    """Encode labels of any type. Rows with no label stay in place, with no weight."""
    if isinstance(y, Labels):
        return y
    if y is None:
        raise DataError(_("Fitting requires y to be passed, but the target y is None."))
    classes, codes = encode(y)
    if len(codes) != n_rows:
        raise DataError(
            _(
                "X and y have inconsistent numbers of samples: {rows:,} and {labels:,}.",
                rows=n_rows,
                labels=len(codes),
            )
        )
    _require_discrete(classes)
    weights = None if sample_weight is None else _checked_weights(sample_weight, n_rows)
    if not n_rows or codes.min() >= 0:
        return Labels(classes, codes, weights)
    labelled = codes >= 0
    weights = np.where(labelled, 1.0 if weights is None else weights, 0.0)
    return Labels(classes, np.maximum(codes, 0), weights, n_rows - int(labelled.sum()))


def labelled(X: Any, y: Any, sample_weight: Any = None) -> tuple[Table, Labels]:
    """A table and its labels. `y` and `sample_weight` may each name one of its columns."""
    table = as_table(X)
    if named := [given for given in (y, sample_weight) if isinstance(given, str)]:
        y, sample_weight = (table.raw(x) if isinstance(x, str) else x for x in (y, sample_weight))
        table = table.select(tuple(name for name in table.names if name not in named))
    return table, as_labels(y, len(table), sample_weight)


def joined_labels(batches: Sequence[Labels]) -> Labels:
    """Put labels end to end."""
    classes = all_classes(*(batch.classes for batch in batches))
    codes = np.concatenate([batch.among(classes).codes for batch in batches])
    weighted = any(batch.weights is not None for batch in batches)
    weights = np.concatenate([batch.row_weights for batch in batches]) if weighted else None
    grouped = [batch.groups for batch in batches if batch.groups is not None]
    groups = np.concatenate(grouped) if len(grouped) == len(batches) else None
    return Labels(classes, codes, weights, sum(batch.unlabelled for batch in batches), groups)


def all_classes(first: Array, *others: Array) -> Array:
    """The sorted union of sorted sets of classes."""
    if not len(first) and others:
        return all_classes(*others)
    known = dict.fromkeys(first)
    labels = known | dict.fromkeys(label for classes in others for label in classes)
    if len(labels) == len(known):
        return first
    union = sorted_classes(labels)
    return union.astype(str) if {each.dtype.kind for each in (first, *others)} == {"U"} else union


def places_among(some: Array, classes: Array) -> Integers:
    """Where each of some classes stands among all."""
    places = {label: place for place, label in enumerate(classes)}
    return np.array([places[label] for label in some], np.int64)


def find_class(label: object, classes: Array) -> int:
    """The place of a class that a user names, perhaps as text on the command line."""
    for spell in (class_name, category_name):
        names = [spell(each) for each in classes]
        if spell(label) in names:
            return names.index(spell(label))
    raise DataError(not_found(_("class"), label, map(class_name, classes)))


def refuse_continuous(classes: Array, counts: Floats) -> None:
    """Refuse whole numbers, such as prices, that are scattered and seldom repeat."""
    if classes.dtype.kind in "iuf" and len(classes) > 50:
        scattered = float(classes[-1]) - float(classes[0]) >= len(classes)
        if scattered and np.mean(counts <= 1) > 1 / 3:
            raise _continuous(classes)


def _require_discrete(classes: Array) -> None:
    if classes.dtype.kind == "f":
        if np.isinf(classes).any():
            raise DataError(_("The target y contains infinity, which is not a class."))
        # Up to 20 steps of 0.5, as in ratings, are classes; so are up to 8 finer fractions.
        if len(classes) > (20 if (classes * 2 % 1 == 0).all() else 8) and (classes % 1).any():
            raise _continuous(classes)
    refuse_too_many(len(classes))


def _continuous(classes: Array) -> DataError:
    return DataError(
        _(
            "Unknown label type: the target looks continuous, with {values:,} different numbers "
            "from {low:g} to {high:g}. Naive Bayes predicts classes: cut the numbers "
            "into ranges first or, if they do name classes, write them as text.",
            values=len(classes),
            low=classes[0],
            high=classes[-1],
        )
    )


def _checked_weights(sample_weight: Any, n_rows: int) -> Floats:
    try:
        weights = np.ma.array(sample_weight, np.float64, copy=True).filled(np.nan)
    except (TypeError, ValueError):
        raise DataError(_("sample_weight must hold numbers.")) from None
    if weights.ndim == 0:
        weights = np.full(n_rows, weights)
    if weights.shape != (n_rows,):
        raise DataError(
            _(
                "sample_weight has shape {shape}, but X has {rows:,} rows.",
                shape=weights.shape,
                rows=n_rows,
            )
        )
    if n_rows and not 0 <= weights.min() <= weights.max() < np.inf:
        raise DataError(_("Sample weights must be finite and not negative."))
    return weights
