"""What every format offers the reader: named columns, in batches that are parsed apart."""

import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import pyarrow as pa

from ladybayes.arrays import positions_of
from ladybayes.errors import DataError, listing, not_found
from ladybayes.i18n import _
from ladybayes.limits import MAX_CELL_BYTES, MAX_COLUMNS

BATCH_BYTES = 1 << 22  # of text
BATCH_CELLS = 1 << 20

WIDE = 1000
"""With more columns, a batch's are so short that threads would queue for Python's lock."""


class RawBatch(NamedTuple):
    """Some rows of a file, as they are stored in it."""

    columns: list[pa.Array]
    place_of: Callable[[int], str]  # a row's place in the file, for messages
    # By position: cells as Python values, where one Arrow type cannot say what each of them is.
    stored: Mapping[int, Sequence[object]] = {}
    left_out: Sequence[int] = ()  # where empty and ragged rows stood, counting from 0 among all
    skipped: int = 0  # how many of those were ragged
    footer: Sequence[str] = ()  # the titles of the totals and notes that were cut off


class PendingBatch(NamedTuple):
    """Rows that are yet to be parsed."""

    parse: Callable[[Sequence[int]], RawBatch]  # takes the positions of the columns to give
    done: float  # the share of its file that ends with these rows
    has_more: bool = False  # whether more batches are already known to follow

    def parsed_by(self, parse: Callable[[], RawBatch]) -> "PendingBatch":
        """These rows, which are parsed already or are being parsed in a thread."""
        return self._replace(parse=lambda positions: parse())


class Fragment(ABC):
    """One file or frame of the input, as in an Arrow dataset."""

    name: str
    names: list[str]  # of its columns; '' where the header has none
    size: int = 1
    separator: str = ","
    stores_types: bool = True  # or else every cell is text

    @abstractmethod
    def batches(self) -> Iterator[PendingBatch]:
        """Go through the rows from the start. There is always at least one batch."""

    def keep_footer(self) -> None:  # noqa: B027
        """From now on, read totals and notes as rows too. Most formats have none."""

    def is_declared(self, position: int, column: pa.Array) -> bool:
        """Tell whether the file itself says that this column holds categories."""
        return self.stores_types and pa.types.is_dictionary(column.type)

    @cached_property
    def header(self) -> list[str]:
        """The columns' names, with one made up for each that has none."""
        refuse_width(len(self.names), self.name)
        return [name or f"column_{number}" for number, name in enumerate(self.names, 1)]

    def rename(self, names: Sequence[str]) -> None:
        self.names = self.header = list(names)
        self.__dict__.pop("_by_key", None)

    def has(self, name: str) -> bool:
        return len(self._matching(name)) == 1

    def positions(self, names: Sequence[str]) -> list[int]:
        """Find columns by their exact names, or else regardless of letter case and stray spaces."""
        found = {name: self._matching(name) for name in names}
        if absent := [name for name in found if not found[name]]:
            said = [f"{self.name}:", not_found(_("column"), absent[0], self.header)]
            if absent[1:]:
                said.append(_("Also absent: {names}.", names=listing(absent[1:])))
            raise DataError(" ".join(said))
        if repeated := [name for name in found if len(found[name]) > 1]:
            raise DataError(
                _(
                    "{file} has more than one column named {names}. Rename them, or "
                    "if the names are on another line, give it with --header-row.",
                    file=self.name,
                    names=listing(repeated),
                )
            )
        return [found[name][0] for name in names]

    def _matching(self, name: str) -> list[int]:
        alike = self._by_key.get(name_key(name), [])
        return [position for position in alike if self.header[position] == name] or alike

    @cached_property
    def _by_key(self) -> dict[str, list[int]]:
        return positions_of(map(name_key, self.header))


def batch_rows(width: int) -> int:
    """How many rows make a batch. Each column costs a little in each, so wide tables get more."""
    cells = BATCH_CELLS * min(1 + width // 700, 8)
    return min(max(cells // max(width, 1), 1), 1 << 16)


def line_of(name: str, line: int) -> str:
    return _("line {line:,} of {file}", line=line, file=name)


def row_of(name: str, first: int, row: int) -> str:
    """The place of a batch's row, where the batch starts at the file's row `first`, from 0."""
    return _("row {row:,} of {file}", row=first + row + 1, file=name)


def refuse_width(width: int, name: str) -> None:
    if width > MAX_COLUMNS:
        raise DataError(
            _(
                "{file} has {width:,} columns; the limit is {limit:,}.",
                file=name,
                width=width,
                limit=MAX_COLUMNS,
            )
        )


def refuse_length(n_bytes: int, place: str, *advice: str) -> None:
    if n_bytes > MAX_CELL_BYTES:
        said = _(
            "The text at {place} is longer than the limit of {limit:,} bytes.",
            place=place,
            limit=MAX_CELL_BYTES,
        )
        raise DataError(" ".join([said, *advice]))


def tidy_name(name: str) -> str:
    """Drop the spaces, line breaks and byte-order marks that stray into a column's name."""
    return " ".join(unicodedata.normalize("NFC", name).replace("\ufeff", "").split())


def name_key(name: str) -> str:
    """Return what is compared when a column is looked for."""
    return tidy_name(name).casefold()
