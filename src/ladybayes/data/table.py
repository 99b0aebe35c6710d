"""A table of typed columns, whatever it was made from."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, Self, cast

import numpy as np

from ladybayes.arrays import Array, Codes, Floats, Integers
from ladybayes.data.cells import BadCell, truths_as_digits
from ladybayes.data.columns import Column, Numbers, Strings, joined
from ladybayes.data.conversion import as_column
from ladybayes.data.memory import Grid
from ladybayes.data.names import category_name
from ladybayes.data.schema import Kind, Schema
from ladybayes.data.sparse import without_repeats
from ladybayes.data.tokens import Tokenizer, Tokens, tokenize
from ladybayes.errors import DataError, listing, not_found
from ladybayes.i18n import _

Names = tuple[str, ...]

_MOST_DENSE_CELLS = 1 << 28
COUNT_TYPES = (np.float64, np.float32, np.int64)  # that kernels take counts in, without a copy
FEW_ROWS = 20_000  # below this, one matrix is quicker to work on than separate columns


class Categories(NamedTuple):
    """Each row's place among the sorted names that occur, or -1 where the cell is missing."""

    codes: Codes
    names: Names


class SparseRows(NamedTuple):
    """The arrays of a CSR matrix."""

    indptr: Integers
    indices: Codes
    values: Array


@lru_cache(maxsize=8)
def default_names(width: int) -> Names:
    """The names of an array's columns: x0, x1 and so on."""
    return tuple([f"x{position}" for position in range(width)])


def column_called(key: object, names: Collection[str]) -> str:
    """The column that a user means by a name or, failing that, by a position."""
    if str(key) in names:
        return str(key)
    if isinstance(key, int | np.integer) and 0 <= key < len(names):
        return list(names)[key]
    raise DataError(not_found(_("column"), key, names))


def _distinct_names(names: Iterable[str]) -> Names:
    return tuple(sorted(set(names) - {""}))


class Table(ABC):
    """Named columns of one length. Each is converted, once, when it is first asked for."""

    def __init__(self, names: Names | None, n_rows: int, width: int) -> None:
        self.named = names is not None
        self.names = default_names(width) if names is None else names
        self.n_rows = n_rows
        self.schema: Schema = {}  # kinds that are settled; the others are found from the cells
        self.binary: frozenset[str] = frozenset()  # number columns in which no and yes are 0 and 1
        self.source_rows: range | Integers = range(n_rows)  # in the user's table, for messages
        # A `Scorer` calls this with its forms, its readers and their rows, for each run of rows.
        self.observer: Callable[[Any, Any, int], object] | None = None
        self._made: dict[tuple[str, str], Any] = {}

    @abstractmethod
    def _raw(self, position: int) -> Any: ...

    @abstractmethod
    def _rows(self, rows: slice | Integers) -> "Table":
        """A table of these rows alone."""

    def __len__(self) -> int:
        return self.n_rows

    def __getitem__(self, rows: slice | Integers) -> "Table":
        """A view of a slice of rows, or a copy of the rows at some positions."""
        if isinstance(rows, slice) and rows.indices(self.n_rows) == (0, self.n_rows, 1):
            return self
        part = self._rows(rows)
        part.names, part.named, part.schema = self.names, self.named, self.schema
        part.binary, part.observer, whole = self.binary, self.observer, self.source_rows
        if isinstance(rows, slice):
            part.source_rows = whole[rows]
        else:
            part.source_rows = whole.start + rows if isinstance(whole, range) else whole[rows]
        return part

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_made": {}}

    def read_as(self, schema: Schema, names: Names, named: bool) -> Self:
        """This table as a model reads it: by the model's kinds, and by name where both have names.

        `names` are all the columns that the model was fitted on, and `schema` those that it uses.
        """
        table = copy.copy(self)
        table.schema = schema
        absent = self.named and self.names != names and [n for n in schema if n not in self.places]
        by_position = len(self.names) == len(names) and not (named and self.named)
        if absent and not by_position:
            sentences = [not_found(_("column"), absent[0], self.names)]
            if absent[1:]:
                sentences.append(_("Also absent: {columns}.", columns=listing(absent[1:])))
            raise DataError(" ".join(sentences))
        if absent or not self.named:
            if not by_position:
                raise DataError(
                    _(
                        "The model needs {needed} columns, not {given}.",
                        needed=len(names),
                        given=len(self.names),
                    )
                )
            table.names = names
            table.__dict__.pop("places", None)
        table._made = self._made if table.names is self.names else {}
        return table

    @cached_property
    def places(self) -> dict[str, int]:
        """Each column's position."""
        return {name: position for position, name in enumerate(self.names)}

    def raw(self, name: str) -> Any:
        """A column as its own library holds it."""
        if name not in self.places:
            raise DataError(not_found(_("column"), name, self.names))
        return self._raw(self.places[name])

    def column(self, name: str) -> Column:
        column: Column = self._once("column", name, lambda: as_column(self.raw(name)))
        return column

    def select(self, names: Names) -> "Table":
        return FrameTable(names, [self.raw(name) for name in names], self.n_rows)

    def settled(self) -> "Table":
        """This table with every column's kind fixed, so that any of its rows are read alike."""
        return self

    def kind(self, name: str) -> Kind:
        """The column's settled kind, or else the kind that its cells suggest."""
        kind: Kind = self.schema.get(name) or self._once(
            "kind", name, lambda: self.column(name).kind(name)
        )
        return kind

    def numbers(self, name: str) -> Array:
        """A column as numbers of its own dtype, or dates as days, with NaN where it is missing."""
        as_dates = self.kind(name) is Kind.DATE
        try:
            values: Array = self._once(
                "days" if as_dates else "numbers",
                name,
                lambda: self._as_digits(name).numbers(name, as_dates),
            )
        except BadCell as error:
            raise error.at(self.place_of(error.position)) from None
        return values

    def floats(self, name: str) -> Floats:
        """`numbers`, as float64."""
        return self.numbers(name).astype(np.float64, copy=False)

    def categories(self, name: str, as_spelled: bool = False) -> Categories:
        """A column as codes. Unless `as_spelled`, the spellings of a category are merged."""
        codes, spellings = self.column(name).spelled
        spelled_names = spellings if as_spelled else list(map(category_name, spellings))
        names = _distinct_names(spelled_names)
        places = {category: place for place, category in enumerate(names)} | {"": -1}
        recoding = np.array([places[each] for each in spelled_names], np.int32)
        return Categories(recoding.take(codes), names)

    def category_names(self, name: str) -> Names:
        """The sorted names of the categories that occur."""
        return _distinct_names(map(category_name, self.column(name).spelled[1]))

    def texts(self, name: str) -> list[str]:
        """A column's cells as a person would write them, "" for a missing one."""
        codes, spellings = self.column(name).spelled
        return [spellings[code] for code in codes.tolist()]

    def tokens(self, name: str, tokenizer: Tokenizer = Tokenizer.WORDS_AND_PAIRS) -> Tokens:
        found: Tokens = self._once(
            tokenizer.name, name, lambda: tokenize(self.column(name).strings(), tokenizer)
        )
        return found

    def holds_numbers(self, name: str) -> bool:
        """Whether the column is stored as plain numbers, whatever its kind."""
        column = self.column(name)
        return isinstance(column, Numbers) and column.stored_as is Kind.NUMBER

    def grid(self, names: Names) -> Grid:
        """Columns as numbers, for a kernel to read."""
        return Grid.of_columns([self.numbers(name) for name in names], self.n_rows)

    def sparse_rows(self, names: Names, summed: bool = False) -> SparseRows | None:
        """Columns as CSR, if they are stored so. Unless `summed`, entries may be repeated."""
        return None

    def dtype_of(self, names: Names) -> np.dtype[Any]:
        """The type that these columns' numbers would have in one array."""
        return np.result_type(*{self.numbers(name).dtype for name in names})

    def place_of(self, row: int) -> str:
        return _("row {number}", number=self.source_rows[row] + 1)

    def _as_digits(self, name: str) -> Column:
        column = self.column(name)
        if name in self.binary and isinstance(column, Strings):
            return Strings(truths_as_digits(column.strings()))
        return column

    def _is_all(self, names: Names) -> bool:
        return names is self.names or names == self.names

    def _once(self, what: str, name: str, make: Callable[[], Any]) -> Any:
        if (what, name) not in self._made:
            self._made[what, name] = make()
        return self._made[what, name]


class FrameTable(Table):
    """Columns that each have their own type."""

    def __init__(self, names: Names | None, columns: Sequence[Any], n_rows: int) -> None:
        super().__init__(names, n_rows, len(columns))
        self._columns = columns

    def _raw(self, position: int) -> Any:
        return self._columns[position]

    def settled(self) -> Table:
        columns = [self.column(name) for name in self.names]
        plain = [each.values for each in columns if isinstance(each, Numbers) and each.is_plain()]
        table: Table = FrameTable(self.names, columns, self.n_rows)
        if len(plain) == len(columns) and self.n_rows <= FEW_ROWS:
            table = MatrixTable(self.names, np.stack(plain, axis=1, dtype=np.float64))
        table.named, table.schema = self.named, {name: self.kind(name) for name in self.names}
        table.source_rows = self.source_rows
        return table

    def _rows(self, rows: slice | Integers) -> Table:
        if not isinstance(rows, slice):
            return FrameTable(self.names, [self.column(n)[rows] for n in self.names], len(rows))
        # Cut before converting, so that a conversion's copy is no larger than the slice.
        columns = [
            self._made.get(("column", name), raw)[rows]
            for name, raw in zip(self.names, self._columns, strict=True)
        ]
        return FrameTable(self.names, columns, len(range(self.n_rows)[rows]))


class MatrixTable(Table):
    """A two-dimensional array of numbers."""

    def __init__(self, names: Names | None, matrix: Array) -> None:
        super().__init__(names, *matrix.shape)
        self.matrix = matrix

    def _raw(self, position: int) -> Any:
        return self.matrix[:, position]

    def _rows(self, rows: slice | Integers) -> Table:
        # `take` is quicker, but would first copy a matrix that is not row-major.
        takes = not isinstance(rows, slice) and self.matrix.flags.c_contiguous
        chosen = self.matrix.take(np.asarray(rows), axis=0) if takes else self.matrix[rows]
        return MatrixTable(self.names, chosen)

    def holds_numbers(self, name: str) -> bool:
        return self.matrix.dtype != bool

    def dtype_of(self, names: Names) -> np.dtype[Any]:
        return self.matrix.dtype

    def grid(self, names: Names) -> Grid:
        if Kind.DATE in self.schema.values():  # numbers must not pass for days
            return super().grid(names)
        positions = None if self._is_all(names) else [self.places[name] for name in names]
        return Grid.of_matrix(self.matrix, positions)


class SparseTable(Table):
    """A SciPy CSR matrix. Families that need every cell get it made dense."""

    def __init__(self, names: Names | None, matrix: Any) -> None:
        super().__init__(names, *matrix.shape)
        self.matrix = matrix

    def _raw(self, position: int) -> Any:
        return self._dense[:, position]

    def _rows(self, rows: slice | Integers) -> Table:
        return SparseTable(self.names, self.matrix[rows])

    def kind(self, name: str) -> Kind:
        return self.schema.get(name) or Kind.NUMBER

    def dtype_of(self, names: Names) -> np.dtype[Any]:
        return cast("np.dtype[Any]", self.matrix.dtype)

    def sparse_rows(self, names: Names, summed: bool = False) -> SparseRows:
        matrix = without_repeats(self.matrix) if summed else self.matrix
        if not self._is_all(names):
            matrix = matrix[:, [self.places[name] for name in names]]
        values = matrix.data
        if values.dtype not in COUNT_TYPES:
            values = values.astype(np.float64)
        return SparseRows(
            matrix.indptr.astype(np.int64, copy=False),
            matrix.indices.astype(np.int32, copy=False),
            np.ascontiguousarray(values),
        )

    @cached_property
    def _dense(self) -> Array:
        if self.n_rows * len(self.names) > _MOST_DENSE_CELLS:
            raise DataError(
                _(
                    "A sparse matrix of {rows:,} x {columns:,} is too large to model "
                    "cell by cell. Sparse counts, none negative, suit the families multinomial, "
                    "complement and bernoulli.",
                    rows=self.n_rows,
                    columns=len(self.names),
                )
            )
        dense: Array = self.matrix.toarray(order="F")
        return dense


def stacked(tables: Sequence[Table]) -> Table:
    """Put tables end to end. The later ones must have the first one's columns, in any order."""
    first = tables[0]
    if len(tables) == 1:
        return first
    alike = all(type(table) is type(first) and table.names == first.names for table in tables)
    matrices: list[Any] = [getattr(table, "matrix", None) for table in tables]
    whole: Table
    if alike and isinstance(first, SparseTable):
        from scipy import sparse

        whole = SparseTable(first.names, sparse.vstack(matrices, format="csr"))
    elif alike and isinstance(first, MatrixTable):
        whole = MatrixTable(first.names, np.concatenate(matrices))
    else:
        columns = [joined([table.column(name) for table in tables]) for name in first.names]
        whole = FrameTable(first.names, columns, sum(map(len, tables)))
    whole.named = first.named
    return whole
