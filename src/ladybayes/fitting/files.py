"""Files, or a lazy frame, as a source of labelled rows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from ladybayes.arrays import EXACT_IN_FLOAT, Array
from ladybayes.data.class_spellings import by_value, respelled, without_misspellings
from ladybayes.data.conversion import as_column
from ladybayes.data.labels import Labels, as_labels, joined_labels, refuse_continuous
from ladybayes.data.schema import Kind
from ladybayes.data.table import FrameTable, Table, stacked
from ladybayes.errors import DataError
from ladybayes.families import IGNORE, Family
from ladybayes.fitting.batches import reader_for
from ladybayes.fitting.driver import adds_up
from ladybayes.fitting.sampling import Sampler
from ladybayes.fitting.sources import MemorySource, Result, Source, Work
from ladybayes.i18n import _
from ladybayes.io import sources
from ladybayes.io.fragments import name_key
from ladybayes.io.options import ReadOptions
from ladybayes.io.prefetch import prefetch
from ladybayes.io.reader import Batch, TableReader, tell_of_skipped_rows
from ladybayes.io.spill_file import SpillFile
from ladybayes.model.model import Model
from ladybayes.model.settings import Settings
from ladybayes.planning.assignment import assign
from ladybayes.planning.sample import Sample
from ladybayes.progress import progress_bar, tracked

_WIDE_BYTES_HELD = 250_000_000  # sampling and tallying cost a little for each column in each batch


@dataclass
class FileSource(Source):
    reader: TableReader
    target: str
    weight: str | None = None
    classes: Array | None = None  # a model's, which labels are to be spelled as
    _spill: SpillFile[Batch] = field(default_factory=SpillFile)  # spares later passes the parsing

    @classmethod
    def for_fitting(
        cls,
        files: sources.Source,
        target: str,
        options: ReadOptions | None = None,
        weight: str | None = None,
    ) -> "FileSource":
        reader = TableReader(files, options)
        source = cls(reader, reader.find(target), weight and reader.find(weight))
        reader.read_as_labels(source.target)
        if not source.header().names:
            raise DataError(_("{name} has no column but the target.", name=reader.name))
        return source

    @classmethod
    def for_model(
        cls,
        model: Model,
        files: sources.Source,
        target: str,
        options: ReadOptions | None = None,
        weight: str | None = None,
    ) -> "FileSource":
        """Rows to be read by a model's kinds, and labelled by its classes."""
        if name_key(target) in map(name_key, model.inputs.names):
            raise DataError(
                _("The model learns from the column {name!r}, so it is no target.", name=target)
            )
        kind = Kind.NUMBER if model.classes.dtype.kind in "iuf" else Kind.CATEGORY
        others = {target: kind} | ({weight: Kind.NUMBER} if weight else {})
        reader = reader_for(model, files, options, others)
        reader.read_as_labels(target)
        return cls(reader, target, weight, model.classes)

    def find(self, name: str) -> str:
        """A column's name as the input spells it."""
        return self.reader.find(name)

    def header(self) -> Table:
        names = tuple(n for n in self.reader.columns if n not in (self.target, self.weight))
        return FrameTable(names, [()] * len(names), 0)

    def on_first(self, work: Work[Result]) -> Result:
        return work(*self.split(self.reader.first()))

    def map(self, work: Work[Result]) -> Iterator[Result]:
        return self._pass(lambda batch: work(*self.split(batch)), _("Counting"))

    def sample(self, sampler: Sampler) -> Sample:
        first_row, is_spilled = 0, bool(self._spill.n_items)
        for batch, table, labels in self._pass(lambda own: (own, *self.split(own)), _("Sampling")):
            sampler.add(table, labels, first_row)
            first_row += len(table)
            if not is_spilled:
                self._spill.put(batch._replace(place_of=str))
        return sampler.sample()

    def learned(self, learn: Callable[[Source], Model], settings: Settings | None) -> Model:
        def attempt() -> Model:
            if settings and (whole := self._in_memory(self._room_in_memory(settings))):
                return learn(whole)
            with SpillFile[Batch]() as spill:
                return learn(replace(self, _spill=spill))

        if settings:
            self.read_for(settings)
        model = self.reader.retrying(attempt)
        tell_of_skipped_rows(self.reader.skipped_rows)
        return self.remembered_by(model) if settings else model

    def read_for(self, settings: Settings, time: str | None = None) -> None:
        """Leave as typed the columns whose named family wants no numbers.

        The column `time`, which orders the rows, keeps its kind.
        """
        for family, columns in assign(settings, self.header()).items():
            if family == IGNORE or (isinstance(family, Family) and family.kind is not Kind.NUMBER):
                self.reader.read_as_categories([name for name in columns if name != time])

    def remembered_by(self, model: Model) -> Model:
        """The model, knowing how these files write its columns."""
        spellings = self.reader.inference.to_remember(model.inputs.schema)
        return model if spellings == model.inputs.spellings else model.with_spellings(spellings)

    def split(self, batch: Batch) -> tuple[Table, Labels]:
        y, weights = batch.columns[self.target], None
        if self.weight:
            weights = as_column(batch.columns[self.weight]).numbers(self.weight, as_dates=False)
        labels = as_labels(y, len(y), weights)
        classes = labels.classes
        was_text = classes.dtype.kind == "f" and self.target not in self.reader.stored_types
        if was_text and (classes % 1 == 0).all() and (np.abs(classes) < EXACT_IN_FLOAT).all():
            labels = replace(labels, classes=classes.astype(np.int64))
        if self.classes is not None:
            labels = respelled(labels, by_value(labels.classes, self.classes))
        return batch.table(without=(self.target, self.weight)), labels

    def _room_in_memory(self, settings: Settings) -> float:
        """Up to how many bytes the input is better held whole than read batch by batch."""
        if self.reader.is_one_batch or not adds_up(settings, self.header()):
            return np.inf
        return _WIDE_BYTES_HELD if self.reader.is_wide else 0

    def joined(self, pieces: list[tuple[Table, Labels]]) -> tuple[Table, Labels]:
        """All the batches, each as `split` gave it, as one table. It must have rows."""
        tables, labels = zip(*pieces, strict=True)
        table = stacked(tables)
        if not len(table):
            raise DataError(_("{name} has no rows of data.", name=self.reader.name))
        return table, joined_labels(labels)

    def _in_memory(self, room: float) -> MemorySource | None:
        """All the rows, or None as soon as those read so far show that they would not fit."""
        if not room:
            return None
        pieces, n_bytes = [], 0
        for batch in self._pass(lambda own: own, _("Reading")):
            pieces.append(self.split(batch))
            n_bytes += batch.n_bytes
            if n_bytes > room * self.reader.share_read:
                return None
        table, labels = self.joined(pieces)
        refuse_continuous(labels.classes, labels.counts)
        return MemorySource(table, without_misspellings(labels), self.target)

    def _pass(self, work: Callable[[Batch], Result], title: str) -> Iterator[Result]:
        """Work on each batch in the reader's threads, and yield the results in order."""
        reader, spill = self.reader, self._spill
        if not (spill.is_whole and spill.n_items):
            with progress_bar(title) as show:
                yield from reader.map(work, show)
            return

        def on_spilled(batch: Batch) -> Result:
            return work(batch._replace(place_of=partial(reader.place_of, batch.number)))

        for _batch, result in tracked(
            prefetch(on_spilled, spill, reader.threads), spill.n_items, title
        ):
            yield result()
