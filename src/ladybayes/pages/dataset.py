"""A labelled table, and the plain facts about it that pages show."""

import os
from collections.abc import Container
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from ladybayes.arrays import Integers
from ladybayes.data.class_spellings import without_slips
from ladybayes.data.frames import as_table
from ladybayes.data.groups import with_groups
from ladybayes.data.labels import Labels, labelled, refuse_continuous
from ladybayes.data.names import class_name
from ladybayes.data.schema import Kind
from ladybayes.data.table import Table, column_called
from ladybayes.display.wording import quoted, short, short_names
from ladybayes.errors import DataError
from ladybayes.i18n import N_, _
from ladybayes.model.settings import Settings
from ladybayes.plots.colours import COLOURS
from ladybayes.plots.terms import largest_classes

_MOST_ACROSS, _MOST_NAMED = 40, 5
_KINDS = {N_("number"), N_("category"), N_("date"), N_("text"), N_("pair"), N_("interaction")}


def kind_name(kind: str) -> str:
    return _(str(kind)) if kind in _KINDS else kind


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
    groups: str | Literal[False] | None = None  # as in `Settings`; an array's are in `labels`

    @classmethod
    def of(
        cls,
        table: Any,
        target: object,
        groups: Any = None,
        source: str = "",
        row_numbers: Integers | None = None,
    ) -> "Dataset":
        """Part the target from any frame, or from the table in a file."""
        if isinstance(table, str | os.PathLike):
            from ladybayes.io.frames import whole_table
            from ladybayes.io.options import ReadOptions
            from ladybayes.io.reader import TableReader

            reader, source = TableReader(table, ReadOptions()), Path(table).name
            table = whole_table(reader)
            row_numbers = reader.row_numbers(len(table))
        whole = as_table(table)
        name = column_called(target, whole.names)
        if len(whole.names) == 1:
            raise DataError(_("The table has no column besides the target {name!r}.", name=name))
        X, labels = labelled(whole, name)
        refuse_continuous(labels.classes, labels.counts)
        if not labels.counts.any():
            raise DataError(_("No row has a label in the column {name!r}.", name=name))
        X, labels = X.settled(), without_slips(labels)
        if row_numbers is not None:
            X.source_rows = row_numbers - 1
        if groups is None or groups is False or isinstance(groups, str):
            return cls(X, labels, name, source, groups)
        return cls(X, with_groups(labels, groups), name, source)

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
        listed = ", ".join(map(quoted, left_out[:_MOST_NAMED])) + "…" * (
            len(left_out) > _MOST_NAMED
        )
        note = _("Columns not shown: {columns}.", columns=listed) if left_out else ""
        return [[short(cell) for cell in row] for row in rows], note
