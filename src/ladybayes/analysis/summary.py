"""How each column was treated, and why."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from ladybayes.analysis.parameters import list_parameters
from ladybayes.display.decision import decision_sentences
from ladybayes.display.findings import in_words
from ladybayes.display.sheet import Sheet
from ladybayes.display.wording import kind_name, paragraph, rows_text
from ladybayes.errors import listing
from ladybayes.i18n import _
from ladybayes.model.description import DescribedTerm
from ladybayes.model.findings import Finding
from ladybayes.model.model import Model
from ladybayes.scoring.calendar import CALENDAR_PARTS
from ladybayes.scoring.forms import Dot
from ladybayes.scoring.quadratic import Quadratic
from ladybayes.scoring.terms import COLUMN, INTERACTION

if TYPE_CHECKING:
    import polars as pl

_MOST_LISTED = 1000  # a larger group of columns is one row of the summary


class Treatment(NamedTuple):
    column: str
    kind: str
    family: str
    weight: float
    importance: float
    notes: tuple[str, ...]

    @property
    def notes_text(self) -> str:
        return _("; ").join(self.notes)


def treatments(model: Model) -> list[Treatment]:
    """A row for each column, in the table's order, and then for each other term."""
    schema, findings = model.inputs.schema, model.notes.findings
    by_column = {
        name: Treatment(name, str(kind), "ignore", 0.0, 0.0, _worded(findings.get(name, ())))
        for name, kind in model.notes.ignored.items()
    }
    others, in_use = [], {name for term in model.terms if term.importance for name in term.columns}
    alone = {term.columns[0] for term in model.terms if term.id.role == COLUMN}
    for term in model.terms:
        columns, facts = term.columns, (term.family, term.weight, term.importance)
        of_weight = _weight_notes(term, in_use) if model.notes.learned_weights else ()
        is_group = isinstance(term.form, Dot | Quadratic) and alone.isdisjoint(columns)
        if is_group and len(columns) > _MOST_LISTED:
            note = _("{n:,} columns as one term", n=len(columns))
            others.append(Treatment(f"{columns[0]} … {columns[-1]}", "number", *facts, (note,)))
        elif term.id.role == COLUMN or is_group:
            note = _("one of {n} columns that make one term", n=len(columns))
            shared = [note] if len(columns) > 1 else []
            for name in columns:
                notes = *shared, *_worded(findings.get(name, ())), *of_weight
                by_column[name] = Treatment(name, str(schema[name]), *facts, notes)
        else:
            kind, note = _other_term(term)
            others.append(Treatment(term.name, kind, *facts, (note, *of_weight)))
    return [by_column[name] for name in model.inputs.names if name in by_column] + others


def _worded(findings: Iterable[Finding]) -> tuple[str, ...]:
    return tuple(map(in_words, findings))


def _weight_notes(term: DescribedTerm, in_use: set[str]) -> tuple[str, ...]:
    if term.weight:
        return ()
    if term.importance:
        is_own = term.id.role == COLUMN
        return (_("weight 0: it counts through its learned correction"),) * is_own
    if term.id.role == COLUMN and term.columns[0] in in_use:
        return (_("weight 0 alone: it counts through another term"),)
    return (_("weight 0: it adds nothing to the other columns"),)


def _other_term(term: DescribedTerm) -> tuple[str, str]:
    """The kind and the note of a term that is no column's own."""
    if term.id.role in CALENDAR_PARTS:
        return "date", _("a part of the date that comes round again")
    if term.id.role != INTERACTION:  # its name does not list its columns
        return "interaction", _("how {columns} vary together", columns=listing(term.columns, 30))
    if len(term.columns) == 2:
        return "pair", _("what the two columns say together, beyond what each says alone")
    return "interaction", _("what these columns say together, beyond what the other terms say")


def summarise(model: Model) -> "pl.DataFrame":
    from ladybayes.analysis.frames import UncutFrame

    rows = [(*row[:-1], row.notes_text) for row in treatments(model)]
    return UncutFrame(rows, schema=Treatment._fields, orient="row")


def model_sheet(model: Model, verbose: bool = False) -> Sheet:
    counts, rows = model.class_counts, treatments(model)
    sheet = Sheet().say(
        _("Naive Bayes, from {rows:,.0f} rows in {n:,} classes.", rows=counts.sum(), n=len(counts))
    )
    if not counts.any():
        return sheet
    if model.training.unlabelled:
        sheet.say(_("Rows left out for having no label: {n:,}.", n=model.training.unlabelled))
    sheet.say(*_worded(model.notes.about_rows))
    classes = zip(model.class_names, counts, model.scoring.priors, strict=True)
    sheet.table(
        [_("class"), _("rows"), _("prior")], [(c, rows_text(n), f"{p:.4f}") for c, n, p in classes]
    )
    sheet.table(
        [_("column"), _("kind"), _("family"), _("weight"), _("importance"), _("notes")],
        [
            (
                row.column,
                kind_name(row.kind),
                row.family,
                f"{row.weight:.2f}",
                f"{row.importance:.1%}",
                row.notes_text,
            )
            for row in rows
        ],
    )
    sheet.say(_("Importance is how far a column alone moves the probabilities, on average."))
    sheet.say(paragraph(decision_sentences(model.scoring.decision, model.class_names)))
    if verbose:
        list_parameters(sheet, model)
    return sheet
