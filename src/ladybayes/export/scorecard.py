"""A model of binned columns as a scorecard: whole points for each bin, which add up to a score."""

import math
import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ladybayes.arrays import Floats
from ladybayes.data.dates import SECONDS_A_DAY
from ladybayes.data.schema import Kind
from ladybayes.errors import SettingError, listing
from ladybayes.i18n import _
from ladybayes.model.description import DescribedTerm
from ladybayes.model.model import Model
from ladybayes.scoring.axes import MISSING, UNSEEN, Axis, Bins, Levels
from ladybayes.scoring.forms import Lookup
from ladybayes.scoring.special_codes import just_below
from ladybayes.scoring.terms import COLUMN

if TYPE_CHECKING:
    import polars as pl

_LONGEST_RANGE = 30_000  # characters, so that it fits in a spreadsheet's cell


@dataclass(frozen=True)
class Scale:
    """A score of `points` means `odds` to 1 against the positive class. `pdo` more doubles them."""

    points: float = 600
    odds: float = 50
    pdo: float = 20

    def __post_init__(self) -> None:
        finite = all(isinstance(each, Real) and math.isfinite(each) for each in vars(self).values())
        if not (finite and self.odds > 0 and self.pdo > 0):
            raise SettingError(_("points, odds and pdo must be numbers, and the last two above 0."))

    @property
    def points_per_nat(self) -> float:
        return self.pdo / math.log(2)


class Interval(NamedTuple):
    above: float
    up_to: float


Members = Interval | float | tuple[str, ...] | None
"""What falls in a bin: a range of numbers, a special code, some categories, or blanks."""


class Bin(NamedTuple):
    members: Members
    counts: Floats  # training rows: the other class's, then the positive class's
    weight_of_evidence: float  # log of the bin's share of the other class over that of the positive
    points: int


class Characteristic(NamedTuple):
    """One column of a card. A value that is in none of its bins gets no points."""

    axis: Axis
    weight: float
    bins: list[Bin]
    unbinned: Floats  # the training rows of such values


def base_points(model: Model, scale: Scale) -> int:
    """The score of a row of which nothing is known."""
    other, positive = map(float, model.scoring.base[_class_order(model)])
    if not math.isfinite(other - positive):
        raise SettingError(_("A scorecard needs both classes to have a prior above 0."))
    return round(scale.points + scale.points_per_nat * (other - positive - math.log(scale.odds)))


def characteristics(model: Model, scale: Scale) -> list[Characteristic]:
    """In the order of the table's columns."""
    order, places = _class_order(model), {name: at for at, name in enumerate(model.inputs.names)}
    terms = sorted(model.terms, key=lambda term: places[term.columns[0]])
    return [_characteristic(term, order, scale) for term in terms]


def scorecard(model: Model, scale: Scale) -> "pl.DataFrame":
    """A row for the base points, and then one for each bin."""
    import polars as pl

    totals = model.class_counts[_class_order(model)]

    def figures(counts: Floats, evidence: float) -> tuple[float | None, ...]:
        (other, positive), rows = counts / totals.clip(min=1e-300), float(counts.sum())
        rate = float(counts[1]) / rows if rows else None
        return rows, float(counts[1]), rate, evidence, float((other - positive) * evidence)

    rows = [(_("(base)"), _("(all rows)"), *figures(totals, 0.0), 1.0, base_points(model, scale))]
    for axis, weight, bins, unbinned in characteristics(model, scale):
        as_dates = model.inputs.schema[axis.column] is Kind.DATE
        for members, counts, evidence, points in bins:
            members_text = _worded(members, axis, as_dates)
            rows.append((axis.column, members_text, *figures(counts, evidence), weight, points))
        if unbinned.any():
            rows.append((axis.column, _("(other)"), *figures(unbinned, 0.0), weight, 0))
    numbers = ["rows", "events", "event_rate", "weight_of_evidence", "information_value", "weight"]
    types = [pl.String, pl.String, *[pl.Float64] * len(numbers), pl.Int64]
    schema = dict(zip(["column", "range", *numbers, "points"], types, strict=True))
    card, counted = pl.DataFrame(rows, schema, orient="row"), pl.col("rows", "events")
    are_whole = (card.select(counted).to_numpy() % 1 == 0).all()  # unless rows had weights
    return card.with_columns(counted.cast(pl.Int64)) if are_whole else card


def write_scorecard(
    model: Model,
    path: str | os.PathLike[str],
    scale: Scale,
    dialect: str = "duckdb",
    table: str | Sequence[str] = "data",
    keep: str | Sequence[str] = (),
) -> None:
    """Write the card as a table or, if the name ends in .sql, as a query that gives the scores."""
    from ladybayes.io.atomic import whole_file
    from ladybayes.io.writing import write_frames

    if Path(path).suffix.lower() != ".sql":
        write_frames([scorecard(model, scale)], path)
        return
    from ladybayes.export.scorecard_sql import scorecard_sql

    select = scorecard_sql(model, scale, dialect, table, keep)
    with whole_file(path) as file:
        file.write(f"{select}\n".encode())


def _class_order(model: Model) -> list[int]:
    if len(model.classes) != 2:
        raise SettingError(
            _("A scorecard needs two classes, and the model has {n:,}.", n=len(model.classes))
        )
    positive = model.scoring.decision.positive
    return [1 - positive, positive]


def _characteristic(term: DescribedTerm, order: list[int], scale: Scale) -> Characteristic:
    final, own = term.form, term.density
    if not (isinstance(final, Lookup) and isinstance(own, Lookup) and term.id.role == COLUMN):
        raise SettingError(
            _(
                "A scorecard lists one column's bins at a time, and the term {name!r} is not of "
                "that form. Fit the model with the family woe, and with no pairs or interactions.",
                name=term.name,
            )
        )
    assert term.counts is not None
    (axis,), counts = final.axes, term.counts[:, order]
    evidence, nats = (form.table[:, order] @ [1.0, -1.0] for form in (own, final))
    keys = list(zip(evidence.tolist(), nats.tolist(), strict=True))
    found = _intervals(axis, keys) if isinstance(axis, Bins) else _groups(axis, keys)
    if counts[MISSING].any() or nats[MISSING]:
        found.append((None, [MISSING]))
    points = np.rint(scale.points_per_nat * nats).astype(int).tolist()
    bins = [
        Bin(members, counts[cells].sum(axis=0), float(evidence[cells[0]]), points[cells[0]])
        for members, cells in found
    ]
    return Characteristic(axis, term.weight, bins, counts[UNSEEN])


def _intervals(axis: Bins, keys: Sequence[object]) -> list[tuple[Members, list[int]]]:
    """The cells of each run of equal evidence, and then those of the codes, which a run passes."""
    edges = [-math.inf, *axis.edges, math.inf]
    runs: list[list[int]] = []
    codes: list[tuple[Members, list[int]]] = []
    for cell, (above, up_to) in enumerate(pairwise(edges)):
        if above == just_below(up_to):
            codes.append((up_to, [cell]))
        elif runs and keys[runs[-1][0]] == keys[cell]:
            runs[-1].append(cell)
        else:
            runs.append([cell])
    starts = [-math.inf, *(edges[run[0]] for run in runs[1:]), math.inf]
    ranges = zip(pairwise(starts), runs, strict=True)
    return [*((Interval(*ends), run) for ends, run in ranges), *codes]


def _groups(axis: Levels, keys: Sequence[tuple[float, float]]) -> list[tuple[Members, list[int]]]:
    """The cells of equal evidence, from the least."""
    alike = defaultdict(list)
    for cell in sorted(range(len(axis.names)), key=lambda cell: (keys[cell], axis.names[cell])):
        alike[keys[cell]].append(cell)
    return [(tuple([axis.names[cell] for cell in cells]), cells) for cells in alike.values()]


def _worded(members: Members, axis: Axis, as_dates: bool) -> str:
    def number(value: float) -> str:
        if as_dates and math.isfinite(value):
            moment = np.datetime64(math.floor(value * SECONDS_A_DAY + 1e-3), "s")
            return str(moment).removesuffix("T00:00:00").replace("T", " ")
        return repr(value).removesuffix(".0")

    if members is None:
        return _("(blank)")
    if isinstance(members, Interval):
        assert isinstance(axis, Bins)
        least, greatest = axis.known or (-math.inf, math.inf)
        low, high = max(members.above, least), min(members.up_to, greatest)
        opening, closing = "(["[members.above < least], ")]"[math.isfinite(high)]
        return f"{opening}{number(low)}, {number(high)}{closing}"
    if not isinstance(members, tuple):
        return number(members)
    names = " | ".join(map(str, members))
    return names if len(names) <= _LONGEST_RANGE else listing(members)
