"""The what-if form's fields: what each offers, and the value that it starts from."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np

from ladybayes.data.columns import Numbers
from ladybayes.data.names import category_name
from ladybayes.data.schema import Kind
from ladybayes.data.table import Table
from ladybayes.display.wording import short
from ladybayes.plots.profiles import MISSING_CELL, nameable, rounded, usual_range

_MOST_CHOICES = 300
_UNSEEN = "(a value never seen)"


@dataclass(frozen=True)
class Field:
    """A field holds a number, or the place of a choice: its categories, missing, or unseen."""

    column: str
    typical: Any  # a column of one cell
    control: dict[str, Any]
    categories: list[str] | None = None

    def values_in(self, rows: Table) -> list[float | str]:
        if self.categories is None:
            numbers = rows.floats(self.column).tolist()
            return [x if np.isfinite(x) else json.dumps(x) for x in numbers]  # "NaN", "Infinity"
        choices = [*self.categories, ""]
        return [choices.index(category_name(cell)) for cell in rows.texts(self.column)]


def field_for(column: str, table: Table, shown: Table, fewest: int) -> Field:
    """Nothing in a field comes from a single row, but for the categories of the rows `shown`."""
    kind = table.kind(column)
    if kind is Kind.TEXT:
        return Field(column, [None], {})
    if kind is Kind.CATEGORY:
        codes, names = table.categories(column)
        rows = np.bincount(codes[codes >= 0], minlength=len(names)).astype(np.float64)
        common = [names[at] for at in nameable(rows, fewest)[:_MOST_CHOICES]]
        offered = sorted({*common, *shown.category_names(column)}, key=_in_order)
        choices = [*(short(name, 60) for name in offered), MISSING_CELL, _UNSEEN]
        is_usual = bool(common) and (codes < 0).mean() <= 0.5
        return Field(column, [common[0] if is_usual else None], {"choices": choices}, offered)
    values = table.floats(column)
    is_usual = np.isfinite(values).mean() >= 0.5
    values = values[np.isfinite(values)]
    low, high, step = usual_range(values)
    typical = rounded(np.clip(np.median(values), low, high), step) if is_usual else np.nan
    box = "number" if kind is Kind.NUMBER else "datetime-local" if (values % 1).any() else "date"
    return Field(
        column, Numbers(np.array([typical]), kind), {"type": box, "range": [low, high, step]}
    )


def _in_order(name: str) -> tuple[float, str]:
    return float(name) if name.removeprefix("-").isdecimal() else np.inf, name.casefold() + name
