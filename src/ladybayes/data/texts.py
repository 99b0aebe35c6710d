"""A list or series of texts, as a table of one column."""

from typing import Any

from ladybayes.data.names import is_missing
from ladybayes.data.schema import Kind
from ladybayes.data.table import FrameTable, Table

TEXT_COLUMN = "text"


def are_texts(data: Any) -> bool:
    """Whether this is one run of cells, of which the first that is not blank is a string."""
    if not isinstance(data, list | tuple) and len(getattr(data, "shape", ())) != 1:
        return False
    cells = (cell for cell in data if hasattr(cell, "__len__") or not is_missing(cell))
    return isinstance(next(cells, None), str)


def text_table(texts: Any, column: str | None = None) -> Table:
    """Without a `column`, it counts as having no names, as an array does."""
    cells = texts.array if hasattr(texts, "iloc") else texts  # pandas would slice by its index
    table = FrameTable((column or TEXT_COLUMN,), [cells], len(texts))
    table.named, table.schema = column is not None, {table.names[0]: Kind.TEXT}
    return table
