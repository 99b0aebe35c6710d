"""What was fitted for each term, by class."""

from itertools import pairwise

import numpy as np

from ladybayes.arrays import Floats, Integers
from ladybayes.data.schema import Kind, Schema
from ladybayes.display.calendar import part_names
from ladybayes.display.sheet import Sheet
from ladybayes.display.wording import amounts
from ladybayes.i18n import N_, _
from ladybayes.model.description import DescribedTerm
from ladybayes.model.model import Model
from ladybayes.scoring.axes import MISSING, Axis, Bins, Levels
from ladybayes.scoring.forms import Dot, Lookup

_MOST_CLASSES, _MOST_CELLS = 30, 12
_PARAMETERS = (  # the families' own, which are translated only where they are printed
    *(N_("mean"), N_("deviation"), N_("mean of log"), N_("deviation of log")),
    *(N_("rate"), N_("shape"), N_("scale"), N_("bandwidth")),
)


def parameters_of(
    term: DescribedTerm, schema: Schema, most: int | None = None
) -> dict[str, Floats]:
    """A family's own parameters or, if it has none, the rows in its `most` largest cells."""
    form, counts = term.form, term.counts
    if term.parameters or counts is None:
        return dict(term.parameters)
    if isinstance(form, Dot):
        features = form.columns if form.vocabulary is None else form.vocabulary
        return {
            _("total of {name}", name=features[at]): counts[at] for at in _largest(counts, most)
        }
    assert isinstance(form, Lookup)
    if len(form.axes) > 1:
        return _rows_in_joint_cells(form, counts, schema, most)
    (axis,) = form.axes
    if isinstance(axis, Bins):
        names = [_("rows up to {edge}", edge=edge) for edge in _edge_names(axis, schema)]
        names.append(_("rows above"))
    else:
        names = [_("rows with {name}", name=name) for name in axis.names]
    return {names[at]: counts[at] for at in _largest(counts[:MISSING], most)}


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
    header = [_("column"), _("family"), _("parameter"), *model.class_names[:_MOST_CLASSES]]
    sheet.table(header, rows)


def _largest(counts: Floats, most: int | None) -> Integers:
    """The places, in order, of the largest of (cells, classes)."""
    return np.sort(np.argsort(-counts.sum(axis=1), kind="stable")[:most])


def _rows_in_joint_cells(
    lookup: Lookup, counts: Floats, schema: Schema, most: int | None
) -> dict[str, Floats]:
    """Most cells of a pair or an interaction may be empty, so only the others are listed."""
    conditions, filled = [_conditions(axis, schema) for axis in lookup.axes], counts.any(axis=-1)
    cells, rows, found = np.argwhere(filled), counts[filled], {}
    for at in _largest(rows, most):
        name = _(", ").join(own[cell] for own, cell in zip(conditions, cells[at], strict=True))
        found[_("rows with {name}", name=name)] = rows[at]
    return found


def _conditions(axis: Axis, schema: Schema) -> list[str]:
    """What holds of the column in each of the axis's cells."""
    column = axis.column
    if isinstance(axis, Levels):
        own = [f"{column} = {name}" for name in axis.names]
    else:
        edges = _edge_names(axis, schema)
        between = (f"{low} < {column} ≤ {high}" for low, high in pairwise(edges))
        own = [f"{column} ≤ {edges[0]}", *between, f"{column} > {edges[-1]}"] if edges else [column]
    return [*own, f"{column} = {_('(blank)')}", f"{column} = {_('(other)')}"]


def _edge_names(bins: Bins, schema: Schema) -> list[str]:
    if bins.part is not None:
        return [part_names(bins.part)[int(edge)] for edge in bins.edges]
    if schema[bins.column] is Kind.DATE:
        return amounts(list(bins.edges), Kind.DATE)
    return [f"{edge:.7g}" for edge in bins.edges]
