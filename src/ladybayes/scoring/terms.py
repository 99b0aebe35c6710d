"""A model's terms: each has an identity, a name and a form."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, get_args

from ladybayes.arrays import Floats
from ladybayes.data.table import Names
from ladybayes.scoring.calendar import CALENDAR_PARTS
from ladybayes.scoring.forms import Curve, Form

COLUMN, INTERACTION = "column", "interaction"


class TermId(NamedTuple):
    """What a term is of. No two terms of a model share this, whatever their columns are called."""

    role: str  # COLUMN, INTERACTION, a calendar part, or the family of a group of columns
    columns: Names

    @property
    def plain_name(self) -> str:
        if self.role in (COLUMN, INTERACTION):
            return " × ".join(self.columns)
        return f"{self.columns[0]} ({self.role})" if self.role in CALENDAR_PARTS else self.role


class Term(NamedTuple):
    id: TermId
    name: str
    form: Form  # with its weight, offsets and correction in; a Curve here has one column


@dataclass(frozen=True, eq=False)
class TermSet:
    """Terms in the order in which they are scored. One `Curve` holds a run of them."""

    forms: tuple[Form, ...]
    ids: tuple[TermId, ...]
    intercept: Floats  # the classes' offsets that belong to no term

    @classmethod
    def of(cls, blocks: Iterable[tuple[Form, Sequence[TermId]]], intercept: Floats) -> "TermSet":
        ordered = sorted(blocks, key=lambda block: _FORM_ORDER[type(block[0])])
        ids = tuple([each for _, own in ordered for each in own])
        return cls(tuple([form for form, _ in ordered]), ids, intercept)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return TermSet, (self.forms, self.ids, self.intercept)  # without what is cached

    def listed(self, columns: Names) -> list[Term]:
        """Each term on its own, named apart from the others and from the table's `columns`."""
        return list(map(Term, self.ids, distinct_names(self.ids, columns), self.single_forms))

    @cached_property
    def single_forms(self) -> list[Form]:
        return [each for form in self.forms for each in split(form)]


_FORM_ORDER = {form: place for place, form in enumerate(get_args(Form))}


def split(form: Form) -> list[Form]:
    """A form for each of the terms that this one holds."""
    if isinstance(form, Curve):
        return [form[at : at + 1] for at in range(len(form.columns))]
    return [form]


def distinct_names(ids: Sequence[TermId], columns: Names) -> list[str]:
    """A column's own term has the column's name. Any other is numbered if its name is taken.

    >>> distinct_names([TermId(INTERACTION, ("a", "b"))], ("a", "b", "a × b"))
    ['a × b (2)']
    """
    uses, names = Counter(columns), []
    for each in ids:
        name = each.plain_name
        if each.role != COLUMN:
            while uses[name]:
                uses[each.plain_name] += 1
                name = f"{each.plain_name} ({uses[each.plain_name]})"
            uses[name] += 1
        names.append(name)
    return names
