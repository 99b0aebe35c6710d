"""Any number of files as one re-readable stream of typed batches."""

import logging
import weakref
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate, islice
from typing import NamedTuple, TypeVar

import pyarrow as pa

from ladybayes.data.cells import BadCell
from ladybayes.data.schema import Kind, Schema
from ladybayes.data.strings import is_text
from ladybayes.errors import DataError
from ladybayes.io.evidence import Evidence
from ladybayes.io.options import ReadOptions
from ladybayes.io.parts import WIDE, Piece, name_key
from ladybayes.io.prefetch import prefetch
from ladybayes.io.readings import Reading
from ladybayes.io.settling import Findings, Spelling, with_remembered
from ladybayes.io.sources import Source, open_parts
from ladybayes.threads import thread_count

Result = TypeVar("Result")
Progress = Callable[[float], object]
"""Is told what share of the input has been read."""
Number = tuple[int, int]
"""Which file a batch is from, and which batch of that file it is."""

FIRST_ROWS = 2000  # from which kinds are first guessed
_MOST_THREADS = 8  # each holds a few batches, and one thread cuts the file for them all


class Batch(NamedTuple):
    """Some rows of the input."""

    columns: dict[str, pa.Array]  # numbers, timestamps and text, which may be dictionary-coded
    untouched: dict[str, pa.Array]  # the kept columns, as the file has them
    place_of: Callable[[int], str]
    number: Number
    n_rows: int
    skipped: int


class KindsChanged(DataError):
    """A late cell has changed how a column is read, so the batches so far no longer hold."""

    def __init__(self, cause: BadCell) -> None:
        super().__init__(cause)
        self.column = cause.column


class TableReader:
    """Reads files in batches of bounded size, any number of times.

    Kinds are guessed from the first rows. When a later cell does not fit, its column is surveyed
    over the whole input and settled for good; `retrying` then starts the work again.

    With `like`, only its columns are read, by its kinds and `spellings`. `order` names the columns
    of a file that has just so many, and no header or none of the names in `like`.
    """

    def __init__(
        self,
        source: Source,
        options: ReadOptions | None = None,
        *,
        like: Schema | None = None,
        spellings: Mapping[str, Spelling] | None = None,
        order: Sequence[str] = (),
    ) -> None:
        self.options = options = with_remembered(options or ReadOptions(), spellings or {})
        self.skipped_rows = 0  # in the latest pass
        self.parts = open_parts(
            source,
            options,
            {name_key(name) for name in like or ()},
            lambda path: weakref.finalize(self, path.unlink, missing_ok=True),
        )
        for part in self.parts:
            # Without the target, a headerless file's later columns have other numbers.
            is_shifted = options.no_header and set(part.names) != set(order)
            if (
                like
                and len(part.names) == len(order)
                and (is_shifted or not any(map(part.has, like)))
            ):
                part.rename(order)
        self.header = self.parts[0].header
        self.names = self.header if like is None else list(like)
        self._unnamed = set(self.header) - set(self.parts[0].names)
        self.kept: list[str] = []
        self._own_findings: dict[int, Findings] = {}  # of files with another separator
        is_wide = len(self.names) > WIDE
        self.threads = 0 if is_wide else min(thread_count(), _MOST_THREADS)
        self._positions = [part.positions(self.names) for part in self.parts]
        for part in self.parts[1:] if like is None else ():
            self.parts[0].positions([name for name in part.names if name])

        pieces = self.parts[0].pieces()
        first = self._columns_of(0, next(pieces), self.names)
        self.stored_types = {
            name: cells.type for name, cells in first.items() if not is_text(cells)
        }
        # Only a frame or Parquet file has coded its text before it is asked to.
        self.declared = {
            name for name, cells in first.items() if pa.types.is_dictionary(cells.type)
        }
        self.declared |= set(map(self.find, options.categories))
        kinds = {name: _stored_kind(stored) for name, stored in self.stored_types.items()}
        kinds |= dict.fromkeys(self.declared, Kind.CATEGORY)
        self.is_one_batch = len(self.parts) == 1 and next(pieces, None) is None
        is_all = self.is_one_batch and all(len(cells) <= FIRST_ROWS for cells in first.values())
        self.findings = Findings(
            self._first_evidence(first),
            options,
            self.parts[0].separator,
            {**kinds, **(like or {})},
            spellings or {},
            surveyed=frozenset(self.names if is_all else ()),
        )

    @property
    def readings(self) -> dict[str, Reading]:
        return self.findings.readings

    @property
    def columns(self) -> list[str]:
        """A batch's columns: not one that is only left by a separator at the end of each line."""
        return [n for n in self.names if n not in self._unnamed or self.readings[n].kind]

    def find(self, name: str) -> str:
        """Return the input's own spelling of a column's name."""
        return self.header[self.parts[0].positions([name])[0]]

    def read_as_categories(self, names: Collection[str]) -> None:
        """Leave these columns' cells as they are typed."""
        kinds = {**self.findings.kinds, **dict.fromkeys(names, Kind.CATEGORY)}
        self.findings = replace(self.findings, kinds=kinds)

    def read_as_labels(self, name: str) -> None:
        """Read this column as numbers only if that respells and merges none of its cells."""
        self.findings = replace(self.findings, target=name)

    def keep(self, names: Sequence[str]) -> None:
        """Have each batch carry these columns untouched."""
        self.kept = list(names)
        self._positions = [part.positions([*self.names, *names]) for part in self.parts]

    def keep_others(self) -> None:
        """Keep every column that is not read, has a name to itself, and is in all the files."""
        read = set(self._positions[0])
        others = [name for n, name in enumerate(self.parts[0].names) if name and n not in read]
        self.keep([name for name in others if all(part.has(name) for part in self.parts)])

    def keep_footers(self) -> None:
        """Read totals and notes as rows too, unless their titles stand among numbers or dates."""
        for part, positions in zip(self.parts, self._positions, strict=True):
            first = self.readings.get(dict(zip(positions, self.names, strict=False)).get(0, ""))
            part.keeps_footer = not (first and first.kind in (Kind.NUMBER, Kind.DATE))

    def retrying(self, work: Callable[[], Result]) -> Result:
        """Do work that reads the input, and do it again if a column's kind changes under it."""
        while True:
            try:
                return work()
            except KindsChanged:
                continue

    def __iter__(self) -> Iterator[Batch]:
        return self.map(lambda batch: batch)

    def first(self) -> Batch:
        return self._until_it_fits(partial(self._batch, *next(self._pieces())))

    def map(
        self,
        work: Callable[[Batch], Result],
        progress: Progress | None = None,
        share: tuple[int, int] = (0, 1),
    ) -> Iterator[Result]:
        """Parse batches and work on them in threads, yielding the results in the input's order.

        With `share` (i, n), only the ith of n parts of the input is read.
        """

        def run(numbered: tuple[Number, Piece]) -> tuple[Result, int]:
            batch = self._batch(*numbered)
            return work(batch), batch.skipped

        self.skipped_rows = 0
        starts = list(accumulate((part.size for part in self.parts), initial=0))
        for (number, piece), future in prefetch(run, self._pieces(share), self.threads):
            if isinstance(future.exception(), BadCell):
                result, skipped = self._until_it_fits(partial(run, (number, piece)))
            else:
                result, skipped = future.result()
            self.skipped_rows += skipped
            if progress:
                done = starts[number[0]] + piece.done * self.parts[number[0]].size
                progress(done / starts[-1])
            yield result

    def survey(self, column: str) -> None:
        """Settle this column, and each that has been empty so far, on the whole input."""
        names = [name for name, read in self.readings.items() if name == column or not read.kind]

        def gather(numbered: tuple[Number, Piece]) -> list[Evidence]:
            number, piece = numbered
            columns = self._columns_of(number[0], piece, names).values()
            return [Evidence.of(column, self.options.missing) for column in columns]

        found: dict[str, Evidence] = {}
        for _, future in prefetch(gather, self._pieces(), self.threads):
            for name, more in zip(names, future.result(), strict=True):
                found[name] = found[name].joined(more) if name in found else more
        self.findings = replace(
            self.findings,
            evidence={**self.findings.evidence, **found},
            surveyed=self.findings.surveyed.union(names),
        )

    def place_of(self, number: Number, row: int) -> str:
        """Say where a row is, after its batch is gone."""
        piece = next(islice(self.parts[number[0]].pieces(), number[1], None))
        return piece.parse([0], ()).place_of(row)

    def _until_it_fits(self, run: Callable[[], Result]) -> Result:
        while True:
            try:
                return run()
            except BadCell as error:
                if error.column in self.findings.surveyed or error.column not in self.readings:
                    raise
                self._reconsider(error)

    def _pieces(self, share: tuple[int, int] = (0, 1)) -> Iterator[tuple[Number, Piece]]:
        mine, shares = share
        by_file = len(self.parts) >= shares
        for file, part in enumerate(self.parts):
            if not by_file or file % shares == mine:
                for number, piece in enumerate(part.pieces()):
                    if by_file or (file + number) % shares == mine:
                        yield (file, number), piece

    def _batch(self, number: Number, piece: Piece) -> Batch:
        positions, readings = self._positions[number[0]], self._readings_of(number[0])
        repetitive = {
            position
            for name, position in zip(self.names, positions, strict=False)
            if readings[name].is_repetitive
        }
        cells = piece.parse(positions or [0], repetitive)  # with no column, rows still count
        columns = {}
        for name, column in zip(self.names, cells.columns, strict=False):
            try:
                columns[name] = readings[name].apply(column, name, self.options.missing)
            except BadCell as error:
                raise error.at(cells.place_of(error.position)) from None
        if self._unnamed:
            columns = {name: columns[name] for name in self.columns}
        untouched = dict(zip(self.kept, cells.columns[len(self.names) :], strict=False))
        return Batch(
            columns, untouched, cells.place_of, number, len(cells.columns[-1]), cells.skipped
        )

    def _columns_of(self, file: int, piece: Piece, names: Sequence[str]) -> dict[str, pa.Array]:
        columns = piece.parse(self.parts[file].positions(names) or [0], ()).columns
        return dict(zip(names, columns, strict=False))

    def _first_evidence(self, columns: Mapping[str, pa.Array]) -> dict[str, Evidence]:
        return {
            name: Evidence.of(
                cells[:FIRST_ROWS] if is_text(cells) else pa.nulls(0), self.options.missing
            )
            for name, cells in columns.items()
        }

    def _readings_of(self, file: int) -> dict[str, Reading]:
        """A file with another separator than the first may have another decimal mark too."""
        readings, part = self.readings, self.parts[file]
        if part.separator == self.findings.separator:
            return readings
        numbers = {name: Kind.NUMBER for name in readings if readings[name].kind is Kind.NUMBER}
        own = self._own_findings.get(file)
        if own is None or own.kinds != numbers:
            first = self._columns_of(file, next(part.pieces()), list(numbers))
            own = self._own_findings[file] = Findings(
                self._first_evidence(first),
                self.options,
                part.separator,
                numbers,
                self.findings.spellings,
            )
        return readings | {
            n: replace(readings[n], decimal=own.readings[n].decimal) for n in numbers
        }

    def _reconsider(self, error: BadCell) -> None:
        earlier = self.readings
        self.survey(error.column)
        if not all(self.readings[name].agrees_with(earlier[name]) for name in earlier):
            raise KindsChanged(error)


def _stored_kind(stored: pa.DataType) -> Kind:
    """The kind of a column that comes with a type of its own, as in Parquet."""
    if pa.types.is_date(stored) or pa.types.is_timestamp(stored):
        return Kind.DATE
    return Kind.CATEGORY if pa.types.is_boolean(stored) else Kind.NUMBER


def tell_of_skipped_rows(count: int) -> None:
    if count:
        logging.getLogger("ladybayes").warning(
            "Left out %s row%s with too few or too many cells.", f"{count:,}", "s" * (count > 1)
        )
