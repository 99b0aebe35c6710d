"""What a page may show of a table. The report and the exploration follow this one rule."""

from dataclasses import dataclass, replace

import numpy as np

from ladybayes.arrays import Integers
from ladybayes.data.groups import group_numbers
from ladybayes.data.labels import Labels
from ladybayes.data.schema import Kind
from ladybayes.data.table import Table
from ladybayes.errors import SettingError
from ladybayes.families.base import require_number
from ladybayes.fitting.driver import fit
from ladybayes.i18n import _
from ladybayes.model.model import Model
from ladybayes.model.settings import Settings
from ladybayes.planning.groups import find_groups
from ladybayes.planning.identifiers import identifier_columns
from ladybayes.planning.sample import sample_size
from ladybayes.plots.privacy import Nameable, nameable_in

_MOST_FIRST_ROWS = 50


@dataclass(frozen=True)
class Disclosure:
    withheld: set[str]  # columns of which no cell is shown, even in a row that is
    nameable: Nameable  # outside the rows that are shown
    groups: Integers

    @classmethod
    def of(cls, model: Model, table: Table, labels: Labels) -> "Disclosure":
        """Withhold identifiers, the columns that mark people, and all that the model ignores."""
        withheld = set(table.names) - model.inputs.schema.keys()
        # A user may split rows as if they were independent. They are still the same people's.
        found = find_groups(table, labels, model.settings.groups or None)
        groups = np.arange(len(table)) if found.numbers is None else found.numbers
        if found.column and table.kind(found.column) in (Kind.CATEGORY, Kind.TEXT):
            withheld.add(found.column)
        rows = np.sort(np.random.default_rng(0).permutation(len(table))[: sample_size(table)])
        used = table[rows].select(tuple(name for name in table.names if name not in withheld))
        used.schema = table.schema
        suspects = identifier_columns(used, groups[rows])
        withheld |= {name for name in suspects if not _predicts(used, name, labels[rows])}
        nameable = nameable_in(table, groups)
        active = {name for term in model.terms if term.importance for name in term.columns}
        idle = model.inputs.schema.keys() - active - withheld
        withheld |= {name for name in idle if _is_personal(table, name, nameable)}
        return cls(withheld, lambda name: () if name in withheld else nameable(name), groups)

    def one_each(self, rows: Integers) -> Integers:
        """The first of these rows from each group."""
        return rows[np.sort(np.unique(self.groups[rows], return_index=True)[1])]


def _is_personal(table: Table, name: str, nameable: Nameable) -> bool:
    """Whether it is free text, or most of its cells are categories too rare to name."""
    if table.kind(name) is not Kind.CATEGORY:
        return table.kind(name) is Kind.TEXT
    (codes, categories), allowed = table.categories(name), nameable(name)
    is_rare = np.array([category not in allowed for category in categories], bool)[
        codes[codes >= 0]
    ]
    return bool(2 * is_rare.sum() > len(is_rare))


def _predicts(table: Table, name: str, labels: Labels) -> bool:
    """Whether values never seen before tell the class, as prices do and names do not."""
    by_value = replace(labels, groups=group_numbers(table.column(name)))
    return any(term.importance for term in fit(Settings(), table.select((name,)), by_value).terms)


def require_first_rows(first_rows: int, rows: bool) -> None:
    require_number("first_rows", first_rows, whole=True)
    if first_rows and not rows:
        raise SettingError(_("A page with no rows can show no first rows, not {n}.", n=first_rows))
    if first_rows > _MOST_FIRST_ROWS:
        raise SettingError(
            _(
                "A page can show at most {most} first rows, not {n}.",
                most=_MOST_FIRST_ROWS,
                n=first_rows,
            )
        )
