"""How each column was treated, and why."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ladybayes.analysis.importance import importance
from ladybayes.arrays import Floats
from ladybayes.families import IGNORE
from ladybayes.model.model import Model, WeightedTerm
from ladybayes.scoring.axes import MISSING, Bins
from ladybayes.scoring.terms import Dot, Lookup

if TYPE_CHECKING:
    import polars as pl

_MOST_LISTED = 1000  # a larger group of columns is one row of the summary


class Treatment(NamedTuple):
    column: str
    kind: str
    family: str
    weight: float
    importance: float
    notes: str


def treatments(model: Model) -> list[Treatment]:
    """A row for each column, in the table's order, and then for each pair."""
    plan = model.plan

    def notes(name: str, *others: str) -> str:
        return "; ".join([*others, *plan.notes.get(name, ())])

    rows: dict[str, Treatment] = {}
    for term in model.weighted_terms():
        columns = term.term.columns
        facts = term.family.name, term.weight, importance(model, term)
        if isinstance(term.term, Dot) and len(columns) > _MOST_LISTED:
            name = f"{columns[0]} … {columns[-1]}"
            rows[name] = Treatment(name, "number", *facts, f"{len(columns):,} columns as one term")
        elif isinstance(term.term, Dot) and len(columns) > 1:
            shared = f"one of {len(columns)} columns that make one term"
            rows |= {
                c: Treatment(c, str(plan.schema[c]), *facts, notes(c, shared)) for c in columns
            }
        elif len(columns) > 1:
            rows[term.name] = Treatment(term.name, "pair", *facts, notes(term.name))
        else:
            (name,) = columns
            rows[name] = Treatment(name, str(plan.schema[name]), *facts, notes(name))
    for name, kind in plan.ignored.items():
        rows.setdefault(name, Treatment(name, str(kind), IGNORE, 0.0, 0.0, notes(name)))
    return [rows.pop(name) for name in plan.names if name in rows] + list(rows.values())


def parameters_of(
    weighted: WeightedTerm, model: Model, most: int | None = None
) -> dict[str, Floats]:
    """A family's own parameters or, if it has none, the rows in its `most` largest cells."""
    own = weighted.family.parameters(weighted.tallies, model.tallies.counts)
    if own:
        return {name: values[0] for name, values in own.items()}
    tally = weighted.tallies[0]
    if isinstance(weighted.term, Dot):
        names, counts = [f"total of {name}" for name in tally.features], tally.totals
    elif isinstance(weighted.term, Lookup) and len(tally.axes) == 1:
        axis, counts = tally.axes[0], tally.counts[:MISSING]
        if isinstance(axis, Bins):
            names = [*(f"rows up to {edge:.7g}" for edge in axis.edges), "rows above"]
        else:
            names = [f"rows with {name}" for name in axis.names]
    else:
        return {}
    largest = np.sort(np.argsort(-counts.sum(axis=1), kind="stable")[:most])
    return {names[at]: counts[at] for at in largest}


def summarise(model: Model) -> "pl.DataFrame":
    import polars as pl

    return pl.DataFrame(treatments(model), schema=Treatment._fields, orient="row")
