"""The rows that an evaluation learns from and tests on."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ladybayes.arrays import Array, Integers
from ladybayes.data.class_spellings import loose_spelling
from ladybayes.data.frames import as_table
from ladybayes.data.labels import Labels, labelled
from ladybayes.data.names import category_name, class_name
from ladybayes.data.table import Table
from ladybayes.data.texts import are_texts, text_table
from ladybayes.errors import DataError
from ladybayes.i18n import _


@dataclass(frozen=True)
class LabelledRows:
    given: Any  # X as the user gave it
    table: Table  # without the columns of labels and weights
    labels: Labels
    is_weighted: bool

    @classmethod
    def of(cls, X: Any, y: Any, sample_weight: Any = None) -> "LabelledRows":
        table, labels = labelled(text_table(X) if are_texts(X) else X, y, sample_weight)
        if not labels.counts.any():
            raise DataError(_("No row has both a label and a weight above zero."))
        return cls(X, table, labels, sample_weight is not None)

    @cached_property
    def counted(self) -> Integers:
        """The positions of the rows that have a label and a weight."""
        return np.flatnonzero(self.labels.row_weights)

    def own_frame(self, without: object = None) -> Any:
        """The user's X, less the columns of labels and weights, and one more that may be named."""
        from sklearn.utils import _safe_indexing  # documented, despite its name

        names = self.table.names if are_texts(self.given) else as_table(self.given).names
        kept = [
            at for at, name in enumerate(names) if name in self.table.places and name != without
        ]
        return self.given if len(kept) == len(names) else _safe_indexing(self.given, kept, axis=1)


def coded_after(classes: Array, labels: Labels) -> Labels:
    """The labels, coded by a model's classes however they spell them. New classes come last."""
    places: dict[str, int] = {}
    for spell in (loose_spelling, category_name, class_name):  # the closer spelling overrules
        places |= {spell(label): place for place, label in enumerate(classes)}
    recoding = np.zeros(len(labels.classes) + 1, np.int32)
    new: list[Any] = []
    for at, label in enumerate(labels.classes):
        spellings = class_name(label), category_name(label), loose_spelling(label)
        place = next((places[each] for each in spellings if each in places), None)
        recoding[at] = len(classes) + len(new) if place is None else place
        new += [label] * (place is None)
    every = np.fromiter([*classes.tolist(), *new], object) if new else classes
    return replace(labels, classes=every, codes=recoding[labels.codes])
