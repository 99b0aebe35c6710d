"""A labelled table, and the plain facts about it that pages show."""

import os
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from ladybayes.data.class_spellings import without_misspellings
from ladybayes.data.frames import as_table
from ladybayes.data.groups import split_groups, with_groups
from ladybayes.data.labels import Labels, labelled, refuse_continuous
from ladybayes.data.names import class_name
from ladybayes.data.schema import Kind
from ladybayes.data.table import Table, column_called
from ladybayes.display.colours import COLOURS
from ladybayes.display.terms import largest_classes
from ladybayes.display.wording import short, short_names, some_of
from ladybayes.errors import DataError
from ladybayes.fitting.files import FileSource
from ladybayes.fitting.whole_files import read_alike, read_whole
from ladybayes.i18n import _
from ladybayes.io.reader import TableReader
from ladybayes.model.settings import Settings

_MOST_ACROSS = 40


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
    files: str  # their names without their folders, or ""
    groups: str | Literal[False] | None = None  # as in `Settings`; an array's are in `labels`
    source: FileSource | None = None

    @classmethod
    def of(cls, table: Any, target: object, groups: Any = None) -> "Dataset":
        """Part the target from any frame, or from the table in a file."""
        if isinstance(table, str | os.PathLike):
            if not isinstance(target, str):  # a position
                target = column_called(target, TableReader(table).header)
            return cls.read(FileSource.for_fitting(table, target), [os.fspath(table)], groups)
        whole = as_table(table)
        name = column_called(target, whole.names)
        if len(whole.names) == 1:
            raise DataError(_("The table has no column besides the target {name!r}.", name=name))
        return cls._checked(*labelled(whole, name), name, "", groups)

    @classmethod
    def read(cls, source: FileSource, files: Sequence[str], groups: Any = None) -> "Dataset":
        names = ", ".join(Path(file).name for file in files if file != "-")
        return replace(
            cls._checked(*read_whole(source), source.target, names, groups), source=source
        )

    @classmethod
    def _checked(cls, X: Table, labels: Labels, target: str, files: str, groups: Any) -> "Dataset":
        refuse_continuous(labels.classes, labels.counts)
        if not labels.counts.any():
            raise DataError(_("No row has a label in the column {name!r}.", name=target))
        X, labels = X.settled(), without_misspellings(labels)
        named, by_row = split_groups(groups)
        if by_row is not None:
            labels = with_groups(labels, by_row)
        return cls(X, labels, target, files, named)

    def other_rows(self, table: Any) -> tuple[Table, Labels]:
        """Another frame or file with this target. A file is read as this table's own was."""
        if self.source and isinstance(table, str | os.PathLike):
            return read_alike(table, self.source)
        other = Dataset.of(table, self.target)
        return other.X, other.labels

    def grouped(self, settings: Settings) -> Settings:
        return settings if self.groups is None else replace(settings, groups=self.groups)

    @property
    def class_names(self) -> list[str]:
        return [class_name(label) for label in self.labels.classes]

    def class_sizes(self) -> list[ClassSize]:
        """Of the classes that a page has room for."""
        counts, names = self.labels.counts, short_names(self.class_names)
        colours = COLOURS if len(counts) <= len(COLOURS) else COLOURS[:1] * len(counts)
        return [
            ClassSize(names[at], counts[at], counts[at] / counts.sum(), colours[at])
            for at in largest_classes(counts)
        ]

    def class_notes(self) -> list[str]:
        notes, n_classes = [], len(self.labels.classes)
        if (shown := len(largest_classes(self.labels.counts))) < n_classes:
            notes.append(
                _("These are the {shown} largest of {n:,} classes.", shown=shown, n=n_classes)
            )
        if self.labels.unlabelled:
            notes.append(_("Rows with no label: {n:,}.", n=self.labels.unlabelled))
        return notes

    def facts(self, name: str) -> ColumnFacts:
        kind = self.X.kind(name)
        if kind in (Kind.NUMBER, Kind.DATE):
            values = self.X.floats(name)
            present = values[~np.isnan(values)]
            return ColumnFacts(name, kind, len(values) - len(present), len(np.unique(present)))
        codes, names = self.X.categories(name)
        return ColumnFacts(name, kind, int((codes < 0).sum()), len(names))

    def first_rows(self, count: int, withheld: Container[str]) -> tuple[list[list[str]], str]:
        """A header and the first rows, with the target last, and a note of what they leave out."""
        columns = [name for name in self.X.names if name not in withheld][:_MOST_ACROSS]
        left_out = [name for name in self.X.names if name not in columns]
        head, labels, names = self.X[:count], self.labels[:count], self.class_names
        cells = [head.texts(name) for name in columns]
        known = zip(labels.codes, labels.row_weights, strict=True)
        cells.append([names[code] if weight else "" for code, weight in known])
        rows = [[*columns, self.target], *zip(*cells, strict=True)]
        note = _("Columns not shown: {columns}.", columns=some_of(left_out)) if left_out else ""
        return [[short(cell) for cell in row] for row in rows], note
