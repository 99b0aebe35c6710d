"""What a page may show of a table. The report and the exploration follow this one rule."""

from dataclasses import dataclass

import numpy as np

from ladybayes.analysis.evaluate import evaluate
from ladybayes.arrays import Integers
from ladybayes.data.labels import Labels
from ladybayes.data.schema import Kind
from ladybayes.data.table import Table
from ladybayes.display.privacy import Nameable, are_common, nameable_in
from ladybayes.display.terms import strongest_terms
from ladybayes.errors import SettingError
from ladybayes.families.base import require_number
from ladybayes.i18n import _
from ladybayes.model.model import Model
from ladybayes.model.settings import Settings
from ladybayes.pages.significance import beats_prior
from ladybayes.planning.groups import find_groups
from ladybayes.planning.identifiers import identifier_columns
from ladybayes.planning.sample import sample_size

_MOST_FIRST_ROWS = 50
_MOST_TRIED, _MOST_TESTED, _FOLDS = 30, 4000, 3  # columns; rows of each


@dataclass(frozen=True)
class Disclosure:
    withheld: set[str]  # columns of which no cell is shown, even in a row that is
    nameable: Nameable  # outside the rows that are shown
    groups: Integers

    @classmethod
    def of(cls, model: Model, table: Table, labels: Labels) -> "Disclosure":
        """Withhold the columns that the model ignores, and those that may name people."""
        # A user may split rows as if they were independent. They are still the same people's.
        groups = find_groups(table, labels, model.settings.groups or None).numbers
        groups = np.arange(len(table)) if groups is None else groups
        ignored = set(table.names) - model.inputs.schema.keys()
        withheld = ignored | _personal_columns(model, table, labels, groups)
        nameable = nameable_in(table, groups)
        return cls(withheld, lambda name: () if name in withheld else nameable(name), groups)

    def one_each(self, rows: Integers) -> Integers:
        """The first of these rows from each group."""
        return rows[np.sort(np.unique(self.groups[rows], return_index=True)[1])]


def _personal_columns(model: Model, table: Table, labels: Labels, groups: Integers) -> set[str]:
    """The model's columns of identifiers or rare values, unless their new values predict."""
    schema = model.inputs.schema
    rows = np.sort(np.random.default_rng(0).permutation(len(table))[: sample_size(table)])
    sample = table[rows].select(tuple(name for name in table.names if name in schema))
    sample.schema = table.schema
    suspects = identifier_columns(sample, groups[rows])
    suspects |= {name for name in sample.names if _is_mostly_rare(table, name, groups)}
    # A new category gives no evidence, so only texts and numbers can predict.
    strongest = dict.fromkeys(name for term in strongest_terms(model) for name in term.columns)
    tried = [name for name in strongest if name in suspects and schema[name] is not Kind.CATEGORY]
    return suspects - {
        name for name in tried[:_MOST_TRIED] if _predicts(sample, name, labels[rows])
    }


def _is_mostly_rare(table: Table, name: str, groups: Integers) -> bool:
    if table.kind(name) in (Kind.NUMBER, Kind.DATE):
        return False
    codes, categories = table.categories(name)
    is_common = are_common(codes, len(categories), groups)[codes[codes >= 0]]
    return bool(2 * is_common.sum() < len(is_common))


def _predicts(table: Table, name: str, labels: Labels) -> bool:
    """Whether values never seen before tell the class, as prices do and names do not."""
    codes = table.categories(name).codes
    rows = np.flatnonzero((codes >= 0) & (labels.row_weights > 0))
    rows = rows[:: len(rows) // _MOST_TESTED + 1]
    if len(np.unique(codes[rows])) < _FOLDS:
        return False
    column = table[rows].select((name,))
    return beats_prior(evaluate(Settings(), column, labels[rows], folds=_FOLDS, groups=codes[rows]))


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
