"""The what-if form's fields: what each offers, and the value that it starts from."""

from typing import Any, NamedTuple

import numpy as np

from ladybayes.data.dates import SECONDS_A_DAY
from ladybayes.data.names import category_name, class_name
from ladybayes.data.schema import Kind
from ladybayes.data.table import Table
from ladybayes.display.privacy import Nameable
from ladybayes.display.wording import amounts, short, short_names
from ladybayes.i18n import _
from ladybayes.plots.ranges import rounded, usual_range

_MOST_CHOICES = 300


class Field(NamedTuple):
    control: dict[str, Any]  # as form.js reads it
    values: list[str]  # in the typical row, and then in each row shown; "" is a blank


def field_for(column: str, table: Table, shown: Table, nameable: Nameable) -> Field:
    """Nothing in a field comes from a single row, but for the cells of the rows `shown`."""
    kind, control = table.kind(column), {"column": column, "name": short(column, 60)}
    if kind is Kind.TEXT:
        return Field(control | {"type": "text"}, ["", *shown.texts(column)])
    if kind is Kind.CATEGORY:
        own, values = _choices(column, table, shown, nameable)
    else:
        own, values = _numbers(column, table, shown)
    return Field(control | own, values)


def _choices(column: str, table: Table, shown: Table, nameable: Nameable) -> Field:
    codes, names = table.categories(column)
    order = np.argsort(-np.bincount(codes[codes >= 0], minlength=len(names)), kind="stable")
    allowed = nameable(column)
    common = [names[at] for at in order if names[at] in allowed][:_MOST_CHOICES]
    offered = sorted({*common, *shown.category_names(column)}, key=_in_order)
    typical = common[0] if common and (codes < 0).mean() <= 0.5 else ""
    control = {"type": "choice", "choices": offered, "labels": short_names(offered, 60)}
    return Field(control, [typical, *map(category_name, shown.texts(column))])


def _in_order(name: str) -> tuple[float, str]:
    return float(name) if name.removeprefix("-").isdecimal() else np.inf, name.casefold() + name


def _numbers(column: str, table: Table, shown: Table) -> Field:
    kind, values = table.kind(column), table.floats(column)
    is_usual = np.isfinite(values).mean() >= 0.5
    values = values[np.isfinite(values)]
    low, high, step = usual_range(values)
    typical = rounded(np.clip(np.median(values), low, high), step) if is_usual else np.nan
    box = "number" if kind is Kind.NUMBER else "datetime-local" if (values % 1).any() else "date"
    ends = dict(zip(["low", "high"], amounts([low, high], kind), strict=True))
    unusual = _("Nearly all rows lie between {low} and {high}, so trust this answer less.", **ends)
    cells = [_written(value, box) for value in (typical, *shown.floats(column).tolist())]
    return Field({"type": box, "range": [low, high, step], "unusual": unusual}, cells)


def _written(value: float, box: str) -> str:
    if np.isnan(value) or box == "number":
        return "" if np.isnan(value) else class_name(value)
    moment = np.datetime64(round(value * SECONDS_A_DAY), "s")
    return str(moment.astype("datetime64[D]") if box == "date" else moment)
