"""How each column was treated, and why."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ladybayes.arrays import Floats
from ladybayes.data.schema import Kind, Schema
from ladybayes.display.calendar import part_names
from ladybayes.display.decision import decision_sentences
from ladybayes.display.findings import in_words
from ladybayes.display.sheet import Sheet
from ladybayes.display.wording import amounts, paragraph, rows_text
from ladybayes.errors import listing
from ladybayes.i18n import N_, _
from ladybayes.model.description import DescribedTerm
from ladybayes.model.model import Model
from ladybayes.scoring.axes import MISSING, Bins
from ladybayes.scoring.calendar import CALENDAR_PARTS
from ladybayes.scoring.forms import Dot, Lookup
from ladybayes.scoring.quadratic import Quadratic
from ladybayes.scoring.terms import COLUMN, INTERACTION

if TYPE_CHECKING:
    import polars as pl

_MOST_LISTED = 1000  # a larger group of columns is one row of the summary
_MOST_CLASSES, _MOST_CELLS = 30, 12
_PARAMETERS = (  # the families' own, which are translated only where they are printed
    *(N_("mean"), N_("deviation"), N_("mean of log"), N_("deviation of log")),
    *(N_("rate"), N_("shape"), N_("scale"), N_("bandwidth")),
)


class Treatment(NamedTuple):
    column: str
    kind: str
    family: str
    weight: float
    importance: float
    notes: str


def treatments(model: Model) -> list[Treatment]:
    """A row for each column, in the table's order, and then for each other term."""
    schema = model.inputs.schema

    def notes(column: str) -> list[str]:
        return [*map(in_words, model.notes.findings.get(column, ()))]

    by_column = {
        name: Treatment(name, str(kind), "ignore", 0.0, 0.0, "; ".join(notes(name)))
        for name, kind in model.notes.ignored.items()
    }
    others, in_use = [], {name for term in model.terms if term.importance for name in term.columns}
    alone = {term.columns[0] for term in model.terms if term.id.role == COLUMN}
    for term in model.terms:
        columns, facts = term.columns, (term.family, term.weight, term.importance)
        weight_notes = []
        if model.notes.learned_weights and not term.weight and not term.importance:
            weight_notes.append(
                _("weight 0 alone: it counts through another term")
                if term.id.role == COLUMN and columns[0] in in_use
                else _("weight 0: it adds nothing to the other columns")
            )
        is_group = isinstance(term.form, Dot | Quadratic) and alone.isdisjoint(columns)
        if is_group and len(columns) > _MOST_LISTED:
            note = _("{n:,} columns as one term", n=len(columns))
            others.append(Treatment(f"{columns[0]} … {columns[-1]}", "number", *facts, note))
        elif term.id.role == COLUMN or is_group:
            shared = _("one of {n} columns that make one term", n=len(columns))
            for name in columns:
                said = [shared] * (len(columns) > 1) + notes(name) + weight_notes
                by_column[name] = Treatment(name, str(schema[name]), *facts, "; ".join(said))
        else:
            kind, note = _other_term(term)
            others.append(Treatment(term.name, kind, *facts, "; ".join([note, *weight_notes])))
    return [by_column[name] for name in model.inputs.names if name in by_column] + others


def _other_term(term: DescribedTerm) -> tuple[str, str]:
    """The kind and the note of a term that is no column's own."""
    if term.id.role in CALENDAR_PARTS:
        return "date", _("a part of the date that comes round again")
    if term.id.role != INTERACTION:  # its name does not list its columns
        return "interaction", _("how {columns} vary together", columns=listing(term.columns, 30))
    if len(term.columns) == 2:
        return "pair", _("what the two columns say together, beyond what each says alone")
    return "interaction", _("what these columns say together, beyond what the other terms say")


def parameters_of(
    term: DescribedTerm, schema: Schema, most: int | None = None
) -> dict[str, Floats]:
    """A family's own parameters or, if it has none, the rows in its `most` largest cells."""
    form, counts = term.form, term.counts
    if term.parameters or counts is None:
        return dict(term.parameters)
    if isinstance(form, Dot):
        features = form.columns if form.vocabulary is None else form.vocabulary
        names = [_("total of {name}", name=name) for name in features]
    elif isinstance(form, Lookup) and len(form.axes) == 1:
        axis, counts = form.axes[0], counts[:MISSING]
        if isinstance(axis, Bins):
            names = [_("rows up to {edge}", edge=e) for e in _edge_names(axis, schema[axis.column])]
            names.append(_("rows above"))
        else:
            names = [_("rows with {name}", name=name) for name in axis.names]
    else:
        return {}
    largest = np.sort(np.argsort(-counts.sum(axis=1), kind="stable")[:most])
    return {names[at]: counts[at] for at in largest}


def _edge_names(bins: Bins, kind: Kind) -> list[str]:
    if bins.part is not None:
        return [part_names(bins.part)[int(edge)] for edge in bins.edges]
    if kind is Kind.DATE:
        return amounts(list(bins.edges), kind)
    return [f"{edge:.7g}" for edge in bins.edges]


def summarise(model: Model) -> "pl.DataFrame":
    from ladybayes.analysis.frames import UncutFrame

    return UncutFrame(treatments(model), schema=Treatment._fields, orient="row")


def model_sheet(model: Model, verbose: bool = False) -> Sheet:
    counts, rows = model.class_counts, treatments(model)
    sheet = Sheet().say(
        _("Naive Bayes, from {rows:,.0f} rows in {n:,} classes.", rows=counts.sum(), n=len(counts))
    )
    if not counts.any():
        return sheet
    if model.training.unlabelled:
        sheet.say(_("Rows left out for having no label: {n:,}.", n=model.training.unlabelled))
    for finding in model.notes.about_rows:
        sheet.say(in_words(finding))
    classes = zip(model.class_names, counts, model.scoring.priors, strict=True)
    sheet.table(
        [_("class"), _("rows"), _("prior")], [(c, rows_text(n), f"{p:.4f}") for c, n, p in classes]
    )
    sheet.table(
        [_("column"), _("kind"), _("family"), _("weight"), _("importance"), _("notes")],
        [(*row[:3], f"{row.weight:.2f}", f"{row.importance:.1%}", row.notes) for row in rows],
    )
    sheet.say(_("Importance is how far a column alone moves the probabilities, on average."))
    if said := decision_sentences(model.scoring.decision, model.class_names):
        sheet.say(paragraph(said))
    if verbose:
        list_parameters(sheet, model)
    return sheet


def list_parameters(sheet: Sheet, model: Model) -> None:
    rows = [
        (
            term.name,
            term.family,
            _(name) if name in _PARAMETERS else name,
            *(f"{value:.7g}" for value in values[:_MOST_CLASSES]),
        )
        for term in model.terms
        for name, values in parameters_of(term, model.inputs.schema, _MOST_CELLS).items()
    ]
    sheet.table(
        [_("column"), _("family"), _("parameter"), *model.class_names[:_MOST_CLASSES]], rows
    )
