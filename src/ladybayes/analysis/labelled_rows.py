"""The rows that an evaluation learns from and tests on."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ladybayes.arrays import Array, Integers
from ladybayes.data.class_spellings import loose_spelling
from ladybayes.data.frames import as_table, is_a
from ladybayes.data.labels import Labels, labelled
from ladybayes.data.names import category_name, class_name
from ladybayes.data.table import Names, Table, column_called
from ladybayes.data.texts import are_texts, text_table
from ladybayes.errors import DataError
from ladybayes.i18n import _
from ladybayes.scoring.axes import Levels


@dataclass(frozen=True)
class LabelledRows:
    given: Any  # X as the user gave it
    table: Table  # without the columns of labels and weights
    labels: Labels
    is_weighted: bool

    @classmethod
    def of(cls, X: Any, y: Any, sample_weight: Any = None) -> "LabelledRows":
        X = X.collect() if is_a(X, "polars", "LazyFrame") else X
        table, labels = labelled(text_table(X) if are_texts(X) else X, y, sample_weight)
        if not labels.counts.any():
            raise no_labelled_rows()
        return cls(X, table, labels, sample_weight is not None)

    @cached_property
    def counted(self) -> Integers:
        """The positions of the rows that have a label and a weight."""
        return np.flatnonzero(self.labels.row_weights)

    @cached_property
    def frame(self) -> Any:
        """X for scikit-learn, which takes no dict of columns."""
        if not isinstance(self.given, Mapping):
            return self.given
        import polars as pl

        return pl.DataFrame(self.given, strict=False)

    def own_frame(self, rows: Integers, columns: Names) -> Any:
        """Some rows and columns of the user's X, in its own type."""
        from sklearn.utils import _safe_indexing  # documented, despite its name

        X = self.frame
        whole = self.table if are_texts(X) else as_table(X)
        if whole.named and whole.names != columns:
            places = [whole.places[column_called(name, whole.names)] for name in columns]
            X = _safe_indexing(X, places, axis=1)
        return _safe_indexing(X, rows)


def no_labelled_rows() -> DataError:
    return DataError(_("No row has both a label and a weight above zero."))


def coded_after(classes: Array, labels: Labels) -> Labels:
    """The labels, coded by a model's classes however they spell them. New classes come last."""
    names = [class_name(label) for label in classes]
    exact = {name: place for place, name in enumerate(names)}
    loose = {loose_spelling(name): place for place, name in enumerate(names)}
    as_categories = Levels("", tuple(map(category_name, names)))  # which knows that True is yes
    recoding = np.zeros(len(labels.classes) + 1, np.int32)
    new: list[Any] = []
    for at, label in enumerate(labels.classes):
        place = exact.get(class_name(label), as_categories.cell_of(label))
        if place >= len(classes):
            place = loose.get(loose_spelling(label), len(classes) + len(new))
        if place >= len(classes):
            new.append(label)
        recoding[at] = place
    every = np.fromiter([*classes.tolist(), *new], object) if new else classes
    return replace(labels, classes=every, codes=recoding[labels.codes])
