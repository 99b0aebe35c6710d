"""Any number of files as one re-readable stream of typed batches."""

import logging
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate
from typing import NamedTuple, TypeVar

import numpy as np
import pyarrow as pa

from ladybayes.arrays import Integers
from ladybayes.data.cells import BadCell
from ladybayes.data.columns import Strings
from ladybayes.data.conversion import as_column, stored_kind
from ladybayes.data.schema import Kind, Schema
from ladybayes.data.strings import is_text
from ladybayes.data.table import FrameTable, Table
from ladybayes.errors import DataError, listing
from ladybayes.i18n import _, ngettext
from ladybayes.io.column_parser import ColumnParser, with_bare_numbers_read
from ladybayes.io.dataset import BatchId, Dataset
from ladybayes.io.fragments import WIDE, PendingBatch, RawBatch
from ladybayes.io.inference import Spelling, TypeInference, with_remembered
from ladybayes.io.options import ReadOptions
from ladybayes.io.prefetch import prefetch
from ladybayes.io.sources import Source
from ladybayes.io.value_counts import ValueCounts
from ladybayes.threads import thread_count

Result = TypeVar("Result")
Progress = Callable[[float], object]
"""Is told what share of the input has been read."""

FIRST_ROWS = 2000  # from which kinds are first guessed
_MOST_THREADS = 8  # each holds a few batches, and one thread cuts the file for them all
_WIDE_THREADS = 2  # as many as one thread that works on their batches can keep up with


class Batch(NamedTuple):
    """Some rows of the input."""

    columns: dict[str, pa.Array]  # numbers, timestamps and text, which may be dictionary-coded
    untouched: dict[str, pa.Array]  # the kept columns, as the file has them
    place_of: Callable[[int], str]
    number: BatchId
    n_rows: int
    stored: dict[str, Sequence[object]]  # kept columns' cells, if their types differ

    @property
    def n_bytes(self) -> int:
        return sum(cells.get_total_buffer_size() for cells in self.columns.values())

    def table(self, without: Collection[str | None] = ()) -> Table:
        """The columns as the engine takes them. What the whole input showed to be text stays so."""
        return _BatchTable(self, tuple(name for name in self.columns if name not in without))


class _BatchTable(FrameTable):
    def __init__(self, batch: Batch, names: tuple[str, ...]) -> None:
        columns = [batch.columns[name] for name in names]
        typed = [Strings(cells, is_declared=True) if is_text(cells) else cells for cells in columns]
        super().__init__(names, typed, batch.n_rows)
        self._place_of = batch.place_of

    def place_of(self, row: int) -> str:
        return self._place_of(row)


class KindsChanged(DataError):
    """A late cell has changed how a column is read, so the batches so far no longer hold."""

    def __init__(self, cause: BadCell) -> None:
        super().__init__(cause)
        self.column = cause.column


class TableReader(Dataset):
    """Reads files in batches of bounded size, any number of times.

    Kinds are guessed from the first rows. When a later cell does not fit, its column is scanned
    over the whole input and its parser fixed; `retrying` then starts the work again.

    With `like`, columns are read by its kinds and `spellings`.
    """

    def __init__(
        self,
        source: Source,
        options: ReadOptions | None = None,
        *,
        like: Schema | None = None,
        spellings: Mapping[str, Spelling] | None = None,
        order: Sequence[str] = (),
        may_lack: bool = False,
    ) -> None:
        self.options = options = with_remembered(options or ReadOptions(), spellings or {})
        super().__init__(source, options, like, order, may_lack)
        self.skipped_rows = 0  # in the latest pass
        self.share_read = 0.0  # likewise
        self._left_out: list[int] = []  # likewise: where ragged and empty rows stood
        self._told_of_footer: set[int] = set()
        self._own_inference: dict[int, TypeInference] = {}  # of files with another separator
        self.is_wide = len(self.names) > WIDE
        first, self.is_one_batch = self._begin()
        is_serial = self.is_wide or self.is_one_batch
        self.threads = 0 if is_serial else min(thread_count(), _MOST_THREADS)

        self.stored_types = {name: own.type for name, own in first.items() if not is_text(own)}
        self.declared = {
            name
            for (name, cells), position in zip(first.items(), self._positions[0], strict=True)
            if self.fragments[0].is_declared(position, cells)
        }
        named = (
            filter(self.fragments[0].has, options.categories) if may_lack else options.categories
        )
        self.declared |= set(map(self.find, named))
        kinds = {name: stored_kind(stored) for name, stored in self.stored_types.items()}
        kinds |= dict.fromkeys(self.declared, Kind.CATEGORY)
        self.inference = TypeInference(
            _first_rows(first),
            options,
            self.fragments[0].separator,
            {**kinds, **(like or {})},
            spellings or {},
            has_all_rows=self.is_one_batch and all(len(x) <= FIRST_ROWS for x in first.values()),
        )

    @property
    def parsers(self) -> dict[str, ColumnParser]:
        return self.inference.parsers

    @property
    def columns(self) -> list[str]:
        """A batch's columns: not one that is only left by a separator at the end of each line."""
        return [n for n in self.names if n not in self._unnamed or self.parsers[n].kind]

    def read_as_categories(self, names: Collection[str]) -> None:
        """Leave these columns' cells as they are typed."""
        kinds = {**self.inference.kinds, **dict.fromkeys(names, Kind.CATEGORY)}
        self.inference = replace(self.inference, kinds=kinds)

    def read_as_labels(self, name: str) -> None:
        """Read this column as numbers only if that respells and merges none of its cells."""
        self.inference = replace(self.inference, target=name)

    def keep_footers(self) -> None:
        """Read totals and notes as rows too, unless their titles stand among numbers or dates."""
        for fragment, positions in zip(self.fragments, self._positions, strict=True):
            first = self.parsers.get(dict(zip(positions, self.names, strict=False)).get(0, ""))
            if not (first and first.kind in (Kind.NUMBER, Kind.DATE)):
                fragment.keep_footer()

    def row_numbers(self, n_rows: int) -> Integers:
        """Number the rows of the latest pass from 1, counting those that were left out."""
        return np.delete(np.arange(1, 1 + n_rows + len(self._left_out)), self._left_out)

    def retrying(self, work: Callable[[], Result]) -> Result:
        """Do work that reads the input, and do it again if a column's kind changes under it."""
        while True:
            try:
                return work()
            except KindsChanged:
                continue

    def first(self) -> Batch:
        run = partial(self._batch, *next(self._pending_batches()))
        return self._until_it_fits(run, run)[0]

    def map(
        self,
        work: Callable[[Batch], Result],
        progress: Progress | None = None,
        share: tuple[int, int] = (0, 1),
    ) -> Iterator[Result]:
        """Parse batches and work on them in threads, yielding the results in the input's order.

        With `share` (i, n), only the ith of n shares of the input is read.
        """

        def run(numbered: tuple[BatchId, PendingBatch]) -> tuple[Result, int, RawBatch]:
            batch, raw = self._batch(*numbered)
            return work(batch), batch.n_rows, raw._replace(columns=[])

        self.skipped_rows, self._left_out, n_seen = 0, [], 0
        starts = list(accumulate((fragment.size for fragment in self.fragments), initial=0))
        batches = self._pending_batches(share)
        if self.is_wide and thread_count() > 1:
            # Only this part of the work can do without Python's lock.
            ahead = prefetch(lambda numbered: self._raw(*numbered), batches, _WIDE_THREADS)
            batches = ((number, pending.parsed_by(raw)) for (number, pending), raw in ahead)
        for (number, pending), attempt in prefetch(run, batches, self.threads):
            result, n_rows, raw = self._until_it_fits(attempt, partial(run, (number, pending)))
            self.skipped_rows += raw.skipped
            self._left_out += [n_seen + position for position in raw.left_out]
            n_seen += n_rows + len(raw.left_out)
            if raw.footer:
                self._tell_of_footer(number[0], raw.footer)
            done = starts[number[0]] + pending.done * self.fragments[number[0]].size
            self.share_read = done / starts[-1]
            if progress:
                progress(self.share_read)
            yield result

    def scan_column(self, column: str) -> None:
        """Choose, from the whole input, the parser of this column and of any empty one."""
        self._begun = None  # which gives all the columns, whichever are asked for
        names = [name for name, read in self.parsers.items() if name == column or not read.kind]

        def count(numbered: tuple[BatchId, PendingBatch]) -> dict[str, ValueCounts]:
            (file, _number), pending = numbered
            columns = self._columns_of(file, pending, names)
            return {name: ValueCounts.of(columns[name], self.options.missing) for name in names}

        found: dict[str, ValueCounts] = {}
        for _numbered, counted in prefetch(count, self._pending_batches(), self.threads):
            found = {n: found[n].joined(x) if found else x for n, x in counted().items()}
        self.inference = replace(self.inference, scanned={**self.inference.scanned, **found})

    def _until_it_fits(self, attempt: Callable[[], Result], again: Callable[[], Result]) -> Result:
        """Make the attempt, and after a bad cell mend its column's parser and work `again`."""
        while True:
            try:
                return attempt()
            except BadCell as error:
                if error.column not in self.parsers:
                    raise
                earlier = self.parsers
                if not self.inference.is_final(error.column):
                    self.scan_column(error.column)
                elif attempt is again:  # or else it may have begun before the column was scanned
                    raise self.inference.with_all_strays(error) from None
                if not all(self.parsers[name].agrees_with(earlier[name]) for name in earlier):
                    raise KindsChanged(error) from None
                attempt = again

    def _tell_of_footer(self, file: int, titles: Sequence[str]) -> None:
        if file not in self._told_of_footer:
            self._told_of_footer.add(file)
            facts = {"file": self.fragments[file].name, "titles": listing(titles)}
            said = _("Left out the totals or notes that end {file}: {titles}.", **facts)
            logging.getLogger("ladybayes").warning(said)

    def _raw(self, number: BatchId, pending: PendingBatch) -> RawBatch:
        """Do the work on a batch that takes a few calls for all its columns together."""
        raw = pending.parse(self._positions[number[0]] or [0])  # with no column, rows still count
        parsers = self._parsers_of(number[0]).values()
        return raw._replace(columns=with_bare_numbers_read(raw.columns, parsers))

    def _batch(self, number: BatchId, pending: PendingBatch) -> tuple[Batch, RawBatch]:
        positions, parsers = self._positions[number[0]], self._parsers_of(number[0])
        read = dict(zip(self.names, positions, strict=False))
        raw = self._raw(number, pending)
        columns = {}
        for (name, position), cells in zip(read.items(), raw.columns, strict=False):
            if name in self.declared and not (is_text(cells) or position in raw.stored):
                cells = as_column(cells).strings()
            try:
                columns[name] = parsers[name].parse(
                    cells, name, self.options.missing, raw.stored.get(position)
                )
            except BadCell as error:
                raise error.at(raw.place_of(error.position)) from None
        if self._unnamed:
            columns = {name: columns[name] for name in self.columns}
        untouched = dict(zip(self.kept, raw.columns[len(read) :], strict=False))
        kept = zip(self.kept, positions[len(read) :], strict=True)
        stored = {name: raw.stored[position] for name, position in kept if position in raw.stored}
        return Batch(columns, untouched, raw.place_of, number, len(raw.columns[-1]), stored), raw

    def _parsers_of(self, file: int) -> dict[str, ColumnParser]:
        """A file with another separator than the first may have another decimal mark too."""
        parsers, fragment = self.parsers, self.fragments[file]
        if fragment.separator == self.inference.separator:
            return parsers
        numbers = {name: Kind.NUMBER for name in parsers if parsers[name].kind is Kind.NUMBER}
        own = self._own_inference.get(file)
        if own is None or own.kinds != numbers:
            first = self._columns_of(file, next(fragment.batches()), list(numbers))
            own = self._own_inference[file] = TypeInference(
                _first_rows(first),
                self.options,
                fragment.separator,
                numbers,
                self.inference.spellings,
            )
        return parsers | {
            name: parsers[name]._replace(decimal=parser.decimal, bare=None)
            for name, parser in own.parsers.items()
        }


def _first_rows(columns: Mapping[str, pa.Array]) -> dict[str, pa.Array]:
    """Only text is interpreted, so a column of another type has no cells to go by."""
    return {name: x[:FIRST_ROWS] if is_text(x) else pa.nulls(0) for name, x in columns.items()}


def tell_of_skipped_rows(count: int) -> None:
    if count:
        logging.getLogger("ladybayes").warning(
            ngettext(
                "Left out {n:,} row with too few or too many cells.",
                "Left out {n:,} rows with too few or too many cells.",
                count,
            )
        )
