"""A fitted model as one SELECT."""

from collections.abc import Sequence

from sqlglot.expressions import Expr

from ladybayes.analysis.reasons import reason_names, require_few_reasons
from ladybayes.export.refusals import kept_columns, refuse_text
from ladybayes.export.sql.cells import CellSteps
from ladybayes.export.sql.decision import Choice, softmax
from ladybayes.export.sql.dialects import dialect_named
from ladybayes.export.sql.evidence import evidence_of
from ladybayes.export.sql.expressions import as_double, double, total
from ladybayes.export.sql.query import Query
from ladybayes.export.sql.reasons import MOST_REASONS, top_reasons
from ladybayes.garbage import collection_paused
from ladybayes.scoring.model import ScoringModel

_IMPOSSIBLE = -1e300  # the score of a class whose prior is 0


@collection_paused()
def to_sql(
    model: ScoringModel,
    dialect: str = "duckdb",
    table: str | Sequence[str] = "data",
    keep: str | Sequence[str] = (),
    reasons: int = 0,
) -> str:
    """Write a SELECT of each row's `keep` columns, `prediction`, `p_<class>` and top reasons.

    `table` is a name with up to two dotted qualifiers, or a sequence of those parts.
    """
    refuse_text(model, "SQL")
    require_few_reasons(reasons, MOST_REASONS)
    database, reasons = dialect_named(dialect), min(reasons, len(model.terms))
    probabilities = _probability_names(model.class_names, database.longest_name)
    results = ["prediction", *probabilities, *reason_names(reasons)]
    kept = kept_columns(keep, results)
    names = kept + results

    n_joint = sum(len(term.form.columns) > 1 for term in model.terms)
    width = len(model.inputs.schema) + 2 * n_joint + len(names)
    width += 2 * len(model.terms) if reasons else 0
    query = Query(database, table, width)
    query.require_room(len(names))
    outputs = [query.step("kept", query.source(column)) for column in kept]
    return query.select(list(zip(names, outputs + _results(model, reasons, query), strict=True)))


def _results(model: ScoringModel, n_reasons: int, query: Query) -> list[Expr]:
    cells = CellSteps(query, model.inputs, model.term_set.forms)
    evidence = [
        (term, own) for term in model.terms if (own := evidence_of(term.form, cells, query))
    ]
    if n_reasons:
        evidence = [
            (term, [query.shared("evidence", each) for each in own]) for term, own in evidence
        ]
    base = [as_double(double(max(score, _IMPOSSIBLE))) for score in model.base]
    addends = zip(*(own for _term, own in evidence), base, strict=True)
    scores = [query.step("score", total(own)) for own in addends]
    probabilities = softmax(scores, query)
    choice = Choice(model.decision, probabilities, query)
    reasons = top_reasons(n_reasons, evidence, scores, choice.place(), query) if n_reasons else []
    return [choice.label(model.classes), *probabilities, *reasons]


def _probability_names(classes: list[str], most_bytes: int | None) -> list[str]:
    """A name that the database would cut short ends in its class's number, to stay distinct."""
    names = []
    for number, label in enumerate(classes, start=1):
        name, ending = f"p_{label}", f"~{number}"
        if most_bytes and len(name.encode()) > most_bytes:
            name = name.encode()[: most_bytes - len(ending)].decode(errors="ignore") + ending
        names.append(name)
    return names
