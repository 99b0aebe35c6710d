"""Results as frames of the user's own library."""

from typing import Any

import polars as pl
import pyarrow as pa

from ladybayes.display.sheet import Sheet


def as_users_frame(frame: pl.DataFrame, index: Any) -> Any:
    """A pandas frame if there is a pandas index to give it, and else the frame as it is."""
    if index is None:
        return frame
    import pandas as pd

    # Whole numbers with a gap would otherwise turn into floats.
    has_gaps = any(column.dtype.is_integer() and column.has_nulls() for column in frame)
    types = {pa.int64(): pd.Int64Dtype()} if has_gaps else {}
    return frame.to_arrow().to_pandas(types_mapper=types.get).set_axis(index)


class UncutFrame(pl.DataFrame):
    """A Polars frame that is printed with every row, and every cell in full."""

    def __str__(self) -> str:
        return self._sheet().text()

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self, **options: Any) -> str:
        return self._sheet().html()

    def _sheet(self) -> Sheet:
        return Sheet().table(self.columns, [list(map(_written, row)) for row in self.rows()])


def _written(cell: object) -> object:
    return "" if cell is None else f"{cell:.4f}" if isinstance(cell, float) else cell
