"""A file's batches as the engine's tables and labels."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain
from typing import TypeVar

import numpy as np

from ladybayes.arrays import EXACT_IN_FLOAT, Array
from ladybayes.data.conversion import as_column
from ladybayes.data.labels import Labels, as_labels, places_among, sorted_classes
from ladybayes.data.names import category_name
from ladybayes.data.schema import Kind
from ladybayes.data.table import FrameTable, Table
from ladybayes.errors import DataError
from ladybayes.families import IGNORE, Family
from ladybayes.io.options import ReadOptions
from ladybayes.io.reader import Batch, Progress, TableReader
from ladybayes.io.sources import Source
from ladybayes.model.model import Model
from ladybayes.model.settings import Settings
from ladybayes.planning.assignment import assign

Result = TypeVar("Result")


@dataclass(frozen=True)
class LabelledFiles:
    """Files or a lazy frame, with the columns that hold the rows' labels and weights."""

    reader: TableReader
    target: str
    weight: str | None = None
    classes: Array | None = None  # a model's, which labels are to be spelled as

    @classmethod
    def for_fitting(
        cls,
        source: Source,
        target: str,
        options: ReadOptions | None = None,
        weight: str | None = None,
    ) -> "LabelledFiles":
        reader = TableReader(source, options)
        files = cls(reader, reader.find(target), weight and reader.find(weight))
        reader.read_as_labels(files.target)
        if not files.header().names:
            raise DataError(f"{reader.name} has no column but the target.")
        return files

    @classmethod
    def for_updating(
        cls,
        model: Model,
        source: Source,
        target: str,
        options: ReadOptions | None = None,
        weight: str | None = None,
    ) -> "LabelledFiles":
        if target in model.inputs.schema:
            raise DataError(f"The model learns from the column {target!r}, so it is no target.")
        kind = Kind.NUMBER if model.classes.dtype.kind in "iuf" else Kind.CATEGORY
        others = {target: kind} | ({weight: Kind.NUMBER} if weight else {})
        reader = reader_for(model, source, options, others)
        reader.read_as_labels(target)
        return cls(reader, target, weight, model.classes)

    def remembered_by(self, model: Model) -> Model:
        """The model, knowing how these files write its columns."""
        spellings = self.reader.inference.to_remember(model.inputs.schema)
        plan = replace(model.plan, inputs=replace(model.inputs, spellings=spellings))
        return Model(model.settings, plan, model.tallies)

    def read_for(self, settings: Settings) -> None:
        """Leave as typed the columns whose named family wants no numbers."""
        for family, columns in assign(settings, self.header()).items():
            if family == IGNORE or (isinstance(family, Family) and family.kind is not Kind.NUMBER):
                self.reader.read_as_categories(columns)

    def map(
        self,
        work: Callable[[Batch, Table, Labels], Result],
        progress: Progress | None = None,
        share: tuple[int, int] = (0, 1),
    ) -> Iterator[Result]:
        """Work on each batch, in the reader's threads, and yield the results in order."""
        return self.reader.map(lambda batch: work(batch, *self.split(batch)), progress, share)

    def header(self) -> Table:
        """The columns to learn from, with no rows."""
        names = tuple(
            name for name in self.reader.columns if name not in (self.target, self.weight)
        )
        return FrameTable(names, [()] * len(names), 0)

    def first(self) -> tuple[Table, Labels]:
        """The first batch, read by the kinds that are known so far."""
        return self.split(self.reader.first())

    def split(self, batch: Batch) -> tuple[Table, Labels]:
        y = batch.columns[self.target]
        weights = None
        if self.weight:
            weights = as_column(batch.columns[self.weight]).numbers(self.weight, as_dates=False)
        labels = as_labels(y, len(y), weights)
        classes = labels.classes
        was_text = classes.dtype.kind == "f" and self.target not in self.reader.stored_types
        if was_text and (classes % 1 == 0).all() and (np.abs(classes) < EXACT_IN_FLOAT).all():
            labels = replace(labels, classes=classes.astype(np.int64))
        if self.classes is not None:
            labels = _spelled_as(self.classes, labels)
        return batch.table(without=(self.target, self.weight)), labels


def reader_for(
    model: Model,
    source: Source,
    options: ReadOptions | None = None,
    others: Mapping[str, Kind] | None = None,
) -> TableReader:
    """Open files to be read by a model's kinds. Columns without names go by their positions."""
    inputs = model.inputs
    by_position = not inputs.named or (options is not None and options.no_header)
    return TableReader(
        source,
        options,
        like={**inputs.schema, **(others or {})},
        spellings=model.spellings,
        order=[*inputs.names, *(others or ())] if by_position else (),
    )


def score_batches(
    reader: TableReader,
    score: Callable[[Batch, Table], Result],
    progress: Progress | None = None,
) -> Iterator[Result]:
    """Score each batch of a reader from `reader_for`, and yield the results in order."""

    reader.keep_footers()  # so that the scores line up with the input's rows

    def run(batch: Batch) -> Result:
        return score(batch, batch.table())

    def start() -> Iterator[Result]:
        results = reader.map(run, progress)
        return chain([next(results)], results)

    return reader.retrying(start)  # until a result is out, the reading may still change


def _spelled_as(classes: Array, labels: Labels) -> Labels:
    """Make one class of a model's Yes and a file's yes, or of its '1' and a file's 1.0."""
    if not len(labels.classes):
        return labels
    known = {category_name(label): label for label in classes}
    exact = {label: label for label in classes}
    spelled = [
        exact[label] if label in exact else known.setdefault(category_name(label), label)
        for label in labels.classes
    ]
    distinct = sorted_classes(set(spelled))
    recoding = places_among(np.array(spelled, object), distinct).astype(np.int32)
    return replace(labels, classes=distinct, codes=recoding[labels.codes])
