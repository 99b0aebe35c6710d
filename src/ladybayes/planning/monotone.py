"""Holding a column's effect rising or falling."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from ladybayes.arrays import Array, Floats
from ladybayes.data.schema import Kind
from ladybayes.data.table import Table, column_called
from ladybayes.errors import SettingError
from ladybayes.i18n import _
from ladybayes.model.corrections import between_envelopes
from ladybayes.model.plan import Plan
from ladybayes.model.settings import Settings
from ladybayes.planning.cut_columns import CutColumn
from ladybayes.scoring.axes import MISSING


def wanted_directions(settings: Settings, table: Table, classes: Array) -> dict[str, int]:
    """For each monotone column, 1 if the second class's log odds rise along it, and else -1."""
    wanted = {} if settings.monotone is None else settings.monotone
    if not isinstance(wanted, Mapping) or any(each not in (-1, 0, 1) for each in wanted.values()):
        message = _(
            "monotone must map columns to 1 (rising) or -1 (falling), not {value!r}.", value=wanted
        )
        raise SettingError(message)
    named = {column_called(key, table.places): int(each) for key, each in wanted.items() if each}
    for name in named:
        if table.kind(name) is not Kind.NUMBER:
            raise _not_ordered(name)
    if named and len(classes) > 2:
        raise SettingError(_("monotone needs two classes, and there are {n:,}.", n=len(classes)))
    if not named or len(classes) < 2:  # a stream is planned again when its second class comes
        return {}
    sign = 1 if settings.decision(classes).positive == 1 else -1
    return {name: sign * direction for name, direction in named.items()}


def require_ordered(columns: Iterable[str], plan: Plan) -> None:
    """Refuse a monotone column that has no order, or whose term holds other columns too."""
    groups = [part.columns for part in plan.parts if part.family.takes == "group"]
    for name in columns:
        is_number = plan.inputs.schema.get(name, Kind.NUMBER) is Kind.NUMBER
        if not is_number or any(name in own for own in groups):
            raise _not_ordered(name)


def _not_ordered(name: str) -> SettingError:
    message = _(
        "Column {name!r} cannot be monotone: it is not a number column by itself.", name=name
    )
    return SettingError(message)


def monotone_change(log_odds: Floats, columns: Sequence[CutColumn]) -> Floats:
    """What to add to a table so that it follows its columns' directions."""
    if len(columns) > 1:
        return between_envelopes(log_odds, [column.direction for column in columns]) - log_odds
    (column,) = columns
    change = isotonic_change(log_odds[:MISSING], column.mass[:MISSING], column.direction)
    return np.append(change, [0.0, 0.0])


def isotonic_change(values: Floats, mass: Floats, direction: int) -> Floats:
    """The least change, by weighted squares, after which the values only rise or only fall."""
    from scipy.optimize import isotonic_regression  # slow to import, and seldom needed

    change: Floats = isotonic_regression(values, weights=mass + 1e-9, increasing=direction > 0).x
    return change - values
