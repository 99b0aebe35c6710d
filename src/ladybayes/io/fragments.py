"""What every format offers the reader: named columns, in batches that are parsed apart."""

import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import pyarrow as pa

from ladybayes.errors import DataError, listing, not_found
from ladybayes.limits import MAX_COLUMNS

WIDE = 1000
"""With more columns, a batch's are so short that threads would only queue for Python's lock."""


class RawBatch(NamedTuple):
    """Some rows of a file, as they are stored in it."""

    columns: list[pa.Array]
    place_of: Callable[[int], str]  # a row's place in the file, for messages
    skipped: int = 0  # rows with the wrong number of cells


class PendingBatch(NamedTuple):
    """Rows that are yet to be parsed."""

    # Takes the positions of the columns to give, and of those among them with few distinct cells.
    parse: Callable[[Sequence[int], Collection[int]], RawBatch]
    done: float  # the share of its file that ends with these rows


class Fragment(ABC):
    """One file or frame of the input, as in an Arrow dataset."""

    name: str
    names: list[str]  # of its columns; '' where the header has none
    size: int = 1
    separator: str = ","
    keeps_footer: bool = False

    @abstractmethod
    def batches(self) -> Iterator[PendingBatch]:
        """Go through the rows from the start. There is always at least one batch."""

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
            others = f" Also absent: {listing(absent[1:])}." if absent[1:] else ""
            raise DataError(f"{self.name}: {not_found('column', absent[0], self.header)}{others}")
        if repeated := [name for name in found if len(found[name]) > 1]:
            raise DataError(
                f"{self.name} has more than one column named {listing(repeated)}. Rename them, or "
                "if the names are on a later line, give it with --header-row."
            )
        return [found[name][0] for name in names]

    def _matching(self, name: str) -> list[int]:
        alike = self._by_key.get(name_key(name), [])
        return [position for position in alike if self.header[position] == name] or alike

    @cached_property
    def _by_key(self) -> dict[str, list[int]]:
        by_key: dict[str, list[int]] = {}
        for position, name in enumerate(self.header):
            by_key.setdefault(name_key(name), []).append(position)
        return by_key


def refuse_width(width: int, name: str) -> None:
    if width > MAX_COLUMNS:
        raise DataError(f"{name} has {width:,} columns; the limit is {MAX_COLUMNS:,}.")


def tidy_name(name: str) -> str:
    """Drop the spaces, line breaks and byte-order marks that stray into a column's name."""
    return " ".join(unicodedata.normalize("NFC", name).replace("\ufeff", "").split())


def name_key(name: str) -> str:
    """Return what is compared when a column is looked for."""
    return tidy_name(name).casefold()
