"""A fitted model as one SELECT."""

import math
from collections.abc import Sequence

from sqlglot import exp
from sqlglot.expressions import Expr

from ladybayes.arrays import Array
from ladybayes.data.names import class_name
from ladybayes.data.schema import Kind
from ladybayes.errors import SettingError, listing
from ladybayes.export.sql.cells import Cells
from ladybayes.export.sql.dialects import dialect_named
from ladybayes.export.sql.evidence import of_curve, of_dot, of_lookup
from ladybayes.export.sql.expressions import (
    as_double,
    call,
    case,
    double,
    minus,
    over,
    times,
    total,
    whole,
)
from ladybayes.export.sql.query import Query
from ladybayes.scoring.decision import Decision
from ladybayes.scoring.forms import Curve, Lookup
from ladybayes.scoring.model import ScoringModel
from ladybayes.scoring.quadratic import Quadratic

__all__ = ["to_sql"]

_IMPOSSIBLE = -1e300  # the score of a class whose prior is 0
_UNDERFLOW = -708.0  # PostgreSQL raises an error where exp would round to 0


def to_sql(
    model: ScoringModel,
    dialect: str = "duckdb",
    table: str | Sequence[str] = "data",
    keep: str | Sequence[str] = (),
) -> str:
    """Write a SELECT that gives each row's `keep` columns, `prediction` and `p_<class>` columns.

    `table` is a name with up to two dotted qualifiers, or a sequence of those parts.
    """
    if texts := [column for column, kind in model.inputs.schema.items() if kind is Kind.TEXT]:
        raise SettingError(
            f"SQL cannot split the text column {listing(texts)} into words, so this model cannot "
            "be exported. Fit it again with that column's family set to ignore or categorical."
        )
    kept = [keep] if isinstance(keep, str) else list(keep)
    database = dialect_named(dialect)
    names = [*kept, "prediction", *_probability_names(model.class_names, database.longest_name)]
    if repeated := [name for name in kept if names.count(name) > 1]:
        raise SettingError(f"Cannot keep {repeated[0]!r}: the result already has such a column.")

    n_pairs = sum(isinstance(term, Lookup) and len(term.axes) > 1 for term in model.term_set.forms)
    query = Query(database, _parts(table), len(model.inputs.schema) + 2 * n_pairs + len(names))
    query.require_room(len(names))
    carried = [query.step("kept", query.source(column)) for column in kept]
    probabilities = _softmax(_scores(model, query), query)
    prediction = _prediction(model.decision, probabilities, _labels(model.classes, query), query)
    return query.select(list(zip(names, [*carried, prediction, *probabilities], strict=True)))


def _parts(table: str | Sequence[str]) -> Sequence[str]:
    parts = table.split(".") if isinstance(table, str) else table
    if not (0 < len(parts) <= 3 and all(parts)):
        raise SettingError(
            f"{table!r} is not a table's name, such as patients or clinic.public.patients."
        )
    return parts


def _probability_names(classes: list[str], most_bytes: int | None) -> list[str]:
    """A name that the database would cut short ends in its class's number, to stay distinct."""
    names = []
    for number, label in enumerate(classes, start=1):
        name, ending = f"p_{label}", f"~{number}"
        if most_bytes and len(name.encode()) > most_bytes:
            name = name.encode()[: most_bytes - len(ending)].decode(errors="ignore") + ending
        names.append(name)
    return names


def _scores(model: ScoringModel, query: Query) -> list[Expr]:
    cells = Cells(query, model.inputs.schema)
    by_term = []
    for form in model.term_set.single_forms:
        if isinstance(form, Curve):
            by_term += [of_curve(form, cells, query)] if form.tells_classes_apart.any() else []
        elif isinstance(form, Quadratic):
            raise NotImplementedError
        elif form.table.any():
            by_term.append(
                of_lookup(form, cells, query)
                if isinstance(form, Lookup)
                else of_dot(form, cells, query)
            )
    by_term.append([as_double(double(max(base, _IMPOSSIBLE))) for base in model.base])
    return [query.step("score", total(own)) for own in zip(*by_term, strict=True)]


def _softmax(scores: list[Expr], query: Query) -> list[Expr]:
    best = query.step("best", query.greatest(scores))
    shares = [
        case([(exp.LTE(this=below, expression=double(_UNDERFLOW)), whole(0))], call("EXP", below))
        for below in (minus(score, best) for score in scores)
    ]
    together = query.step("together", total(shares))
    return [query.step("chance", over(query.step("share", share), together)) for share in shares]


def _prediction(
    decision: Decision, probabilities: list[Expr], labels: list[Expr], query: Query
) -> Expr:
    merits = probabilities.copy()
    if decision.threshold is not None:
        positive, threshold = probabilities[decision.positive], double(decision.threshold)
        reached = exp.GTE(this=positive, expression=threshold)
        merits[decision.positive] = case([(reached, whole(2)), (exp.not_(reached), whole(-1))])
    elif decision.costs is not None:
        for at, costs in enumerate(decision.costs.T):
            risks = zip(costs, probabilities, strict=True)
            merits[at] = query.step("merit", total([times(double(-c), p) for c, p in risks]))
    if decision.min_confidence is not None:
        least = double(decision.min_confidence)
        labels = [
            case([(exp.GTE(this=probability, expression=least), label)])
            for probability, label in zip(probabilities, labels, strict=True)
        ]
    return case(zip(merits, labels, strict=True), of=query.step("top", query.greatest(merits)))


def _labels(classes: Array, query: Query) -> list[Expr]:
    """Booleans and numbers keep their type. Any other class is text."""
    labels = classes.tolist()
    if classes.dtype.kind == "b":
        return [exp.Boolean(this=label) for label in labels]
    if classes.dtype.kind in "iu":
        return [*map(whole, labels)]
    if classes.dtype.kind == "f" and all(map(math.isfinite, labels)):
        return [as_double(double(label)) for label in labels]
    return [query.text(class_name(label)) for label in classes]
