"""The columns of a scored file, and the cells that the model could not use."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from ladybayes.data.schema import Kind
from ladybayes.data.table import Table
from ladybayes.errors import SettingError, listing
from ladybayes.i18n import _
from ladybayes.io.reader import Batch
from ladybayes.model.model import Model
from ladybayes.scoring.axes import UNSEEN, Levels
from ladybayes.scoring.forms import Curve, Lookup
from ladybayes.threads import spans

_MOST_CELLS = 1 << 22  # of scores at a time


class Scored(NamedTuple):
    frames: Iterable[pl.DataFrame]
    missing: Counter[str]  # cells, by column
    unseen: Counter[str]


class ScoredColumns:
    """The kept columns, then prediction, p_<class> for each class, and reason_<rank>."""

    def __init__(self, model: Model, kept: Sequence[str] = (), n_reasons: int = 0) -> None:
        n_reasons = min(n_reasons, model.scoring.scorer.n_terms)
        self._model, self._n_reasons = model, n_reasons
        self.names = [
            *kept,
            "prediction",
            *(f"p_{name}" for name in model.class_names),
            *(f"reason_{rank + 1}" for rank in range(n_reasons)),
        ]
        if repeated := [name for name, count in Counter(self.names).items() if count > 1]:
            raise SettingError(
                _(
                    "The output would have two columns named {names}. Rename the input's, or "
                    "choose the others with --keep.",
                    names=listing(repeated),
                )
            )
        are_whole = model.classes.dtype.kind == "i"
        labels = model.classes.tolist() if are_whole else model.class_names
        self._labels = pl.Series([*labels, None])  # an abstention is -1
        self._cells_a_row = len(model.classes) * (
            model.scoring.scorer.n_terms + 1 if n_reasons else 1
        )

    def of(self, keep: Callable[[Batch], list[pl.Series]], batch: Batch, table: Table) -> Scored:
        table = self._model.read(table)
        kept = keep(batch)
        runs = spans(len(table), max(_MOST_CELLS // self._cells_a_row, 1)) or [slice(0, 0)]
        frames = (self._frame(table[rows], [column[rows] for column in kept]) for rows in runs)
        # Scores that are far larger than their rows are made only as they are written.
        return Scored(
            list(frames) if len(runs) == 1 else frames, _missing(batch), self._unseen(table)
        )

    def _frame(self, table: Table, kept: list[pl.Series]) -> pl.DataFrame:
        probabilities = self._model.scoring.probabilities(table)
        columns = [
            *kept,
            self._labels.gather(self._model.scoring.decision.choose(probabilities)),
            *(pl.Series(values=np.ascontiguousarray(column)) for column in probabilities.T),
            *(pl.Series(values=texts, dtype=pl.String) for texts in self._reasons(table)),
        ]
        return pl.DataFrame(dict(zip(self.names, columns, strict=True)))

    def _reasons(self, table: Table) -> list[list[str | None]]:
        if not self._n_reasons:
            return []
        from ladybayes.analysis.explain import explain

        return explain(self._model, table).top_reasons(self._n_reasons)

    def _unseen(self, table: Table) -> Counter[str]:
        """Categories that training never met, and numbers outside their family's support."""
        counts: Counter[str] = Counter()
        for name, kind in table.schema.items():
            if kind is Kind.NUMBER:
                counts[name] = int(np.isinf(table.numbers(name)).sum())
        for term in self._model.term_set.forms:
            if isinstance(term, Curve):
                for name in term.columns:
                    values = table.numbers(name)
                    counts[name] = int((~term.support.holds(values) & (values == values)).sum())
            elif isinstance(term, Lookup):
                axis, *paired = term.axes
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
