"""Finding the model, the terms and the classes to show."""

from typing import Any

import numpy as np

from ladybayes.arrays import Array, Integers
from ladybayes.data.table import column_called
from ladybayes.display.wording import short
from ladybayes.errors import DataError, SettingError, not_found
from ladybayes.i18n import N_, _
from ladybayes.model.description import DescribedTerm
from ladybayes.model.model import Model
from ladybayes.scoring.forms import Dot
from ladybayes.scoring.quadratic import Quadratic
from ladybayes.scoring.terms import COLUMN, INTERACTION, Term

_MOST_CLASSES = 30
_PART_TITLES = {
    "weekday": N_("{column} (weekday)"),
    "hour": N_("{column} (hour)"),
    "month": N_("{column} (month)"),
}


def model_of(fitted: Any) -> Model:
    model: Model = fitted.model_ if hasattr(type(fitted), "model_") else fitted
    if not isinstance(model, Model):
        name = type(fitted).__name__
        raise SettingError(_("A fitted ladybayes model is needed, not a {type}.", type=name))
    return model


def strongest_terms(model: Model) -> list[DescribedTerm]:
    """The terms that move the predictions, the most important first."""
    active = [term for term in model.terms if term.weight or term.importance]
    return sorted(active, key=lambda term: -term.importance)


def term_called(model: Model, name: object) -> DescribedTerm:
    """A term, by its own name or by a column's name or position."""
    terms = {term.name: term for term in model.terms}
    if name in terms:
        return terms[str(name)]
    if isinstance(name, str) and name not in model.inputs.names:
        raise DataError(not_found(_("column"), name, terms))
    column = column_called(name, model.inputs.names)
    for term in sorted(terms.values(), key=lambda term: len(term.columns)):
        if column in term.columns:
            return term
    raise DataError(_("The model ignores the column {name!r}.", name=column))


def title_of(term: Term | DescribedTerm) -> str:
    """A term's name in the reader's language. A group goes by its columns, and not its family."""
    role, columns = term.id
    if role in _PART_TITLES:
        return _(_PART_TITLES[role], column=columns[0])
    return term.name if role in (COLUMN, INTERACTION) else short(", ".join(columns[:20]))


def has_distribution(term: DescribedTerm) -> bool:
    """Whether the term is of one column of numbers, dates or categories."""
    return term.density is not None and term.id.role == COLUMN


def is_text(term: Term | DescribedTerm) -> bool:
    return isinstance(term.form, Dot) and term.form.vocabulary is not None


def is_joint(term: DescribedTerm) -> bool:
    """Whether the term reads number columns together, so that none has evidence of its own."""
    return isinstance(term.form, Quadratic) and len(term.columns) > 1


def largest_classes(counts: Array, most: int = _MOST_CLASSES) -> Integers:
    """The places of the classes that a picture has room for, in their own order."""
    return np.sort(np.argsort(-counts, kind="stable")[:most])
