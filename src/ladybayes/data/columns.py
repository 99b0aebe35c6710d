"""One column: an array of numbers or an array of strings."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ladybayes.arrays import EXACT_IN_FLOAT, Array, Floats, Integers
from ladybayes.data import cells
from ladybayes.data.dates import SECONDS_A_DAY
from ladybayes.data.names import class_name
from ladybayes.data.schema import Kind
from ladybayes.data.strings import CODED, arrow_numbers, arrow_strings, codes_of, one_piece
from ladybayes.data.tokens import looks_like_text
from ladybayes.errors import DataError
from ladybayes.i18n import _


class Encoded(NamedTuple):
    """Each row's place among the distinct cells, which are spelled as they came."""

    codes: Array
    distinct: pa.Array

    def spellings(self) -> list[str]:
        return [cell or "" for cell in self.distinct.to_pylist()]


@dataclass(frozen=True)
class Numbers:
    """Numbers, booleans or days since 1970, with NaN for a missing cell."""

    values: Array
    stored_as: Kind = Kind.NUMBER  # booleans are stored as CATEGORY

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: slice | Integers) -> "Numbers":
        return Numbers(self.values[rows], self.stored_as)

    def kind(self, name: str) -> Kind:
        if self._are_long():  # codes, if floats would not tell them apart
            distinct = np.unique(self.values)
            if not np.diff(distinct.astype(np.float64)).all():
                return Kind.CATEGORY
        return self.stored_as

    def _are_long(self) -> bool:
        values = self.values
        if values.dtype.kind not in "iu" or values.itemsize < 8:
            return False
        return bool(max(int(values.max(initial=0)), -int(values.min(initial=0))) >= EXACT_IN_FLOAT)

    def numbers(self, name: str, as_dates: bool) -> Array:
        if as_dates != (self.stored_as is Kind.DATE) and not self.is_empty():
            raise DataError(
                _("Column {name!r} holds numbers, where the model has dates.", name=name)
                if as_dates
                else _("Column {name!r} holds dates, where the model has numbers.", name=name)
            )
        return self.values

    def is_plain(self) -> bool:
        """Whether these are numbers that float64 would hold and spell the same."""
        is_exact = self.values.dtype == np.float64 or self.values.dtype.kind in "iu"
        return self.stored_as is Kind.NUMBER and is_exact and not self._are_long()

    def is_empty(self) -> bool:
        return bool(np.isnan(self.values[:1]).all() and np.isnan(self.values).all())

    def strings(self) -> pa.Array:
        codes, spellings = self.spelled
        return arrow_strings([cell or None for cell in spellings]).take(arrow_numbers(codes))

    @cached_property
    def spelled(self) -> tuple[Array, list[str]]:
        """Each row's place in a list of the distinct cells as text, "" for a missing one."""
        values = self.values.view(np.uint8) if self.values.dtype == bool else self.values
        codes, distinct = _encode(arrow_numbers(values))
        return codes, [self._spell(value) for value in np.from_dlpack(distinct)]

    def _spell(self, value: Any) -> str:
        if value != value:
            return ""
        if self.stored_as is Kind.DATE:
            moment = np.datetime64(round(value * SECONDS_A_DAY), "s")
            return str(moment).removesuffix("T00:00:00").replace("T", " ")
        return class_name(bool(value) if self.stored_as is Kind.CATEGORY else value)


@dataclass(frozen=True)
class Strings:
    """Text cells, which may turn out to spell numbers or dates."""

    cells: pa.Array | pa.ChunkedArray
    is_declared: bool = False  # known to be no numbers or dates, whatever these rows suggest

    def __len__(self) -> int:
        return len(self.cells)

    def __getitem__(self, rows: slice | Integers) -> "Strings":
        if isinstance(rows, slice):
            return Strings(self.cells[rows], self.is_declared)
        return Strings(_plain(self.cells).take(arrow_numbers(rows)), self.is_declared)

    def kind(self, name: str) -> Kind:
        if not (self.is_declared or self.is_coded):
            codes, distinct = self.encoded
            kind = cells.guess_kind(distinct, name, np.bincount(codes, minlength=len(distinct)))
            if kind is not Kind.CATEGORY:
                return kind
        return Kind.TEXT if looks_like_text(*self.spelled) else Kind.CATEGORY

    @property
    def is_coded(self) -> bool:
        return isinstance(self.cells.type, pa.DictionaryType)

    def mean_bytes(self, n_rows: int) -> float:
        """About how much a cell takes, judged by so many of the first."""
        judged = one_piece(self.cells[:n_rows])
        judged = _plain(judged.dictionary if self.is_coded else judged)
        return float(judged.nbytes / max(len(judged), 1))

    def numbers(self, name: str, as_dates: bool) -> Floats:
        codes, distinct = self.encoded
        try:
            return (cells.parse_dates if as_dates else cells.parse_numbers)(distinct, name)[codes]
        except cells.BadCell as error:
            error.position = int(np.argmax(codes == error.position))
            raise

    def is_empty(self) -> bool:
        return not any(cell.strip() for cell in self.spelled[1])

    def strings(self) -> pa.Array:
        if self.is_coded:
            coded = one_piece(self.cells)
            return coded.dictionary.cast(pa.large_string()).take(coded.indices)
        return one_piece(self.cells.cast(pa.large_string()))

    @cached_property
    def encoded(self) -> Encoded:
        if self.is_coded:
            coded = one_piece(self.cells)
            indices, distinct = coded.indices, coded.dictionary
            if not indices.null_count and 0 < len(distinct) <= len(indices):
                codes = codes_of(coded)
                if np.count_nonzero(np.bincount(codes)) == len(distinct):
                    return Encoded(codes, _plain(distinct))
            codes, used = _encode(indices)  # which drops unused names, and codes missing cells
            return Encoded(codes, _plain(distinct).take(used))
        codes, distinct = _encode(self.cells)
        return Encoded(codes, _plain(distinct))

    @cached_property
    def spelled(self) -> tuple[Array, list[str]]:
        """Each row's place in a list of the distinct cells, "" for a missing one."""
        return self.encoded.codes, self.encoded.spellings()


Column = Numbers | Strings


def joined(columns: Sequence[Column]) -> Column:
    """Put columns end to end. Where they differ in type, the result is text."""

    def kinds_of(some: Sequence[Column]) -> set[Kind]:
        return {column.stored_as if isinstance(column, Numbers) else Kind.TEXT for column in some}

    if len(kinds := kinds_of(columns)) > 1:  # an empty column has no type of its own
        kinds = kinds_of([column for column in columns if not column.is_empty()] or columns[:1])
    if len(kinds) > 1 or Kind.TEXT in kinds:
        is_declared = any(isinstance(column, Strings) and column.is_declared for column in columns)
        return Strings(pa.concat_arrays(_of_one_type(columns, is_declared)), is_declared)
    pieces = [
        column.values if isinstance(column, Numbers) else np.full(len(column), np.nan)
        for column in columns
    ]
    return Numbers(np.concatenate(pieces), kinds.pop())


def _of_one_type(columns: Sequence[Column], is_declared: bool) -> list[pa.Array]:
    """Their cells as text. Codes would declare a column, so they stay only where it is declared."""
    cells = [one_piece(column.cells) for column in columns if isinstance(column, Strings)]
    if is_declared and len(cells) == len(columns) and all(own.type == CODED for own in cells):
        return cells
    return [column.strings() for column in columns]


def _encode(values: pa.Array | pa.ChunkedArray) -> Encoded:
    coded = one_piece(pc.dictionary_encode(values, null_encoding="encode"))
    return Encoded(codes_of(coded), coded.dictionary)


def _plain(strings: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """Few of Arrow's functions take string views, and a view keeps all other rows' text alive."""
    return strings.cast(pa.large_string()) if pa.types.is_string_view(strings.type) else strings
