"""A labelled table, and the plain facts about it that pages show."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ladybayes.data.frames import as_table
from ladybayes.data.labels import Labels, labelled, refuse_continuous
from ladybayes.data.names import class_name
from ladybayes.data.schema import Kind
from ladybayes.data.table import Table, column_called
from ladybayes.display.wording import short
from ladybayes.errors import DataError
from ladybayes.plots.colours import COLOURS
from ladybayes.plots.profiles import largest_classes


class ColumnFacts(NamedTuple):
    name: str
    kind: Kind
    missing: int
    distinct: int


class ClassSize(NamedTuple):
    name: str
    rows: float
    share: float
    colour: str


@dataclass(frozen=True)
class Dataset:
    X: Table
    labels: Labels
    target: str
    source: str  # a file's name without its folder, or ""

    @classmethod
    def of(cls, table: Any, target: object, source: str = "") -> "Dataset":
        """Part the target from any frame, or from the table in a file."""
        if isinstance(table, str | os.PathLike):
            from ladybayes.io.frames import read_table

            table, source = read_table(table), source or Path(table).name
        whole = as_table(table)
        name = column_called(target, whole.names)
        if len(whole.names) == 1:
            raise DataError(f"The table has no column besides the target {name!r}.")
        X, labels = labelled(whole, name)
        refuse_continuous(labels.classes, labels.counts)
        if not labels.counts.any():
            raise DataError(f"No row has a label in the column {name!r}.")
        return cls(X.settled(), labels, name, source)

    @property
    def class_names(self) -> list[str]:
        return [class_name(label) for label in self.labels.classes]

    def class_sizes(self) -> list[ClassSize]:
        """Of the classes that a page has room for."""
        counts, names = self.labels.counts, self.class_names
        colours = COLOURS if len(counts) <= len(COLOURS) else COLOURS[:1] * len(counts)
        return [
            ClassSize(names[at], counts[at], counts[at] / counts.sum(), colours[at])
            for at in largest_classes(counts)
        ]

    def facts(self, name: str) -> ColumnFacts:
        kind = self.X.kind(name)
        if kind in (Kind.NUMBER, Kind.DATE):
            values = self.X.floats(name)
            present = values[~np.isnan(values)]
            return ColumnFacts(name, kind, len(values) - len(present), len(np.unique(present)))
        codes, names = self.X.categories(name)
        return ColumnFacts(name, kind, int((codes < 0).sum()), len(names))

    def first_rows(self, count: int, columns: list[str]) -> list[list[str]]:
        """A header and the first rows, as text, with the target last."""
        head, labels, names = self.X[:count], self.labels[:count], self.class_names
        cells = [head.texts(name) for name in columns]
        known = zip(labels.codes, labels.row_weights, strict=True)
        cells.append([names[code] if weight else "" for code, weight in known])
        rows = [[*columns, self.target], *zip(*cells, strict=True)]
        return [[short(cell) for cell in row] for row in rows]
