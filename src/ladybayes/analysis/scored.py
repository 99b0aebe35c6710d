"""The columns of a scored file, and the cells that the model could not use."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from ladybayes.analysis.prediction_columns import PredictionColumns
from ladybayes.data.schema import Kind
from ladybayes.data.table import Table
from ladybayes.errors import SettingError, listing
from ladybayes.i18n import _
from ladybayes.io.reader import Batch
from ladybayes.model.model import Model
from ladybayes.scoring.axes import UNSEEN, Levels
from ladybayes.scoring.forms import Curve, Lookup


class Scored(NamedTuple):
    frames: Iterable[pl.DataFrame]
    missing: Counter[str]  # cells, by column
    unseen: Counter[str]


class ScoredColumns:
    """The kept columns of the input, and then the predictions."""

    def __init__(self, model: Model, kept: Sequence[str], predictions: PredictionColumns) -> None:
        self._model, self._predictions = model, predictions
        self.names = [*kept, *predictions.names]
        if repeated := [name for name, count in Counter(self.names).items() if count > 1]:
            raise SettingError(
                _(
                    "The output would have two columns named {names}. Rename the input's, or "
                    "choose the others with --keep.",
                    names=listing(repeated),
                )
            )

    def of(self, kept: list[pl.Series], batch: Batch, table: Table) -> Scored:
        """`table` is the batch as the model reads it."""
        frames = self._frames(kept, table)
        # Scores that are far larger than their rows are made only as they are written.
        return Scored(chain([next(frames)], frames), _missing(batch), self._unseen(table))

    def _frames(self, kept: list[pl.Series], table: Table) -> Iterator[pl.DataFrame]:
        start = 0
        for frame in self._predictions.frames(table):
            yield pl.DataFrame([*(column.slice(start, len(frame)) for column in kept), *frame])
            start += len(frame)

    def _unseen(self, table: Table) -> Counter[str]:
        """Categories that training never met, and numbers outside their family's support."""
        counts: Counter[str] = Counter()
        for name, kind in table.schema.items():
            if kind is Kind.NUMBER:
                counts[name] = int(np.isinf(table.numbers(name)).sum())
        for form in self._model.term_set.forms:
            if isinstance(form, Curve):
                for name in form.columns:
                    values = table.numbers(name)
                    counts[name] = int((~form.support.holds(values) & (values == values)).sum())
            elif isinstance(form, Lookup):
                axis, *paired = form.axes
                if isinstance(axis, Levels) and not paired:
                    counts[axis.column] = int((axis.cells_in(table) == axis.n_cells + UNSEEN).sum())
        return +counts


def _missing(batch: Batch) -> Counter[str]:
    counts: Counter[str] = Counter()
    for name, column in batch.columns.items():
        counts[name] = column.null_count + (
            pa.types.is_floating(column.type) and pc.is_nan(column).true_count
        )
    return +counts
