"""The terms that most favour each row's class over its strongest rival."""

import sys
from collections.abc import Sequence
from functools import reduce

from sqlglot import exp
from sqlglot.expressions import Expr

from ladybayes.analysis.cell_texts import MOST_CELLS_SHOWN
from ladybayes.analysis.reasons import LEAST_EVIDENCE, reason_names
from ladybayes.data.table import Names
from ladybayes.export.sql.expressions import call, case, double, minus, whole
from ladybayes.export.sql.query import Query
from ladybayes.scoring.terms import Term

MOST_REASONS = 20  # each takes two subqueries, and MySQL nests only some sixty


def top_reasons(
    most: int,
    evidence: Sequence[tuple[Term, list[Expr]]],
    scores: list[Expr],
    picked: Expr,
    query: Query,
) -> list[Expr]:
    """The values of the columns in `reason_names`. `picked` is the place of the row's class."""
    if not evidence:
        return [exp.Null() for _ in reason_names(most)]
    others = _without(scores, [picked], double(-sys.float_info.max))
    rival = _place_of(query.step("rival_score", query.greatest(others)), others, "rival", query)
    leads = [query.step("lead", minus(_at(picked, own), _at(rival, own))) for _, own in evidence]
    names = [query.text(term.name) for term, _ in evidence]
    values = [_shown(term.form.columns, query) for term, _ in evidence]

    taken: list[Expr] = []
    columns = []
    for _ in range(most):
        left = _without(leads, taken, whole(0))
        greatest = query.greatest(left)
        is_reason = exp.GT(this=greatest, expression=double(LEAST_EVIDENCE))
        lead = query.step("reason_lead", case([(is_reason, greatest)]))
        taken.append(_place_of(lead, left, "reason", query))
        columns += [_at(taken[-1], names), _at(taken[-1], values), lead]
    return columns


def _without(values: list[Expr], places: list[Expr], filler: Expr) -> list[Expr]:
    return [
        case([(exp.In(this=whole(at), expressions=[*places]), filler)] if places else [], value)
        for at, value in enumerate(values)
    ]


def _place_of(value: Expr, values: list[Expr], label: str, query: Query) -> Expr:
    return query.step(label, case([(each, whole(at)) for at, each in enumerate(values)], of=value))


def _at(place: Expr, values: list[Expr]) -> Expr:
    return case([(whole(at), value) for at, value in enumerate(values)], of=place)


def _shown(columns: Names, query: Query) -> Expr:
    """A term's cells as the database writes them. NULL if its one cell is, or if it has many."""
    if len(columns) > MOST_CELLS_SHOWN:
        return exp.Null()
    cells = [query.dialect.reading(query.dialect.shown, query.source(name)) for name in columns]
    if len(cells) > 1:
        cells = [call("COALESCE", cell, query.text("missing")) for cell in cells]

    def join(left: Expr, right: Expr) -> Expr:
        return exp.DPipe(this=exp.DPipe(this=left, expression=query.text(", ")), expression=right)

    return query.step("value", reduce(join, cells))
