"""The families that a user names, turned into parts of a plan."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

from ladybayes.data.columns import Strings
from ladybayes.data.names import class_name
from ladybayes.data.schema import Kind, Schema
from ladybayes.data.table import (
    FrameTable,
    Names,
    SparseTable,
    Table,
    column_called,
    default_names,
)
from ladybayes.errors import SettingError
from ladybayes.families import AUTO, Bernoulli, Family, Multinomial, WoE, family_named
from ladybayes.families.base import require_number
from ladybayes.families.bernoulli import Presence
from ladybayes.families.text import WordCounts
from ladybayes.i18n import _
from ladybayes.model.plan import Part
from ladybayes.model.settings import Settings
from ladybayes.planning.sample import Sample
from ladybayes.planning.woe_binning import planned_woe

Assignment = dict[str | Family, Names]
"""The columns of each family, of AUTO and of IGNORE."""

EVERY_OTHER = "*"
"""In a dict of families, the key for the columns that are not listed."""


def assign(settings: Settings, table: Table) -> Assignment:
    """Group the table's columns by the family that the settings give them."""
    assignment = _as_named(settings, table)
    for family in [each for each in assignment if isinstance(each, Multinomial)]:
        assignment = _with_word_counts(assignment, family, table)
    if any(isinstance(each, WoE) for each in assignment):
        assignment = _with_directions(assignment, settings, table)
    return assignment


def holds_words(table: Table, name: str) -> bool:
    """Whether a column is of text or of names, and not of numbers with a stray word among them."""
    if not isinstance(table.column(name), Strings):
        return False
    if table.kind(name) is not Kind.CATEGORY:
        return table.kind(name) is Kind.TEXT
    names = table.category_names(name)
    return 2 * sum(any(map(str.isalpha, each)) for each in names) > len(names)


def _with_word_counts(assignment: Assignment, family: Multinomial, table: Table) -> Assignment:
    """Part a multinomial's text columns, which are a term each, from its group of counts."""
    if not isinstance(table, FrameTable) or isinstance(family.alpha, tuple):
        return assignment
    texts = dict.fromkeys(name for name in assignment[family] if holds_words(table, name))
    if not texts:
        return assignment
    counts = tuple([name for name in assignment[family] if name not in texts])
    parted = assignment | {family: counts, WordCounts(family.alpha): tuple(texts)}
    return {each: columns for each, columns in parted.items() if columns}


def _with_directions(assignment: Assignment, settings: Settings, table: Table) -> Assignment:
    """Give each woe column that has no direction of its own the one in `monotone`."""
    monotone = settings.monotone if isinstance(settings.monotone, Mapping) else {}
    asked = {column_called(key, table.places): way for key, way in monotone.items()}
    positive = None if settings.positive is None else class_name(settings.positive)
    directed: Assignment = {}
    for family, columns in assignment.items():
        if not isinstance(family, WoE):
            directed[family] = columns
            continue
        for name in columns:
            own = family
            if direction := family.direction or asked.get(name):
                own = replace(family, direction=direction, positive=family.positive or positive)
            directed[own] = (*directed.get(own, ()), name)
    return directed


def _as_named(settings: Settings, table: Table) -> Assignment:
    require_number("alpha", settings.alpha)
    alpha = 1.0 if settings.alpha is None else settings.alpha

    def resolved(choice: Any) -> str | Family:
        family = family_named(choice)
        if isinstance(table, SparseTable):
            family = _for_sparse(family, table)
        return family.with_alpha(alpha) if isinstance(family, Family) else family

    families = settings.families
    if isinstance(families, list | tuple):
        if len(families) != len(table.names):
            raise SettingError(
                _(
                    "There are {families} families for {columns} columns.",
                    families=len(families),
                    columns=len(table.names),
                )
            )
        families = dict(zip(table.names, families, strict=True))
    if not isinstance(families, Mapping):
        return {resolved(families): table.names}

    listed = {
        key: choice for key, choice in families.items() if key != EVERY_OTHER or key in table.places
    }
    chosen = {column_called(key, table.places): resolved(choice) for key, choice in listed.items()}
    otherwise = resolved(AUTO if len(listed) == len(families) else families[EVERY_OTHER])
    columns = defaultdict(list)
    for name in table.names:
        columns[chosen.get(name, otherwise)].append(name)
    return {family: tuple(names) for family, names in columns.items()}


def named_parts(family: Family, columns: Names, sample: Sample) -> list[Part]:
    """Plan a named family's columns."""
    if family.takes != "one":
        return [Part(family, columns)]
    if not family.needs_planning:
        return [Part(family, (name,)) for name in columns]
    if isinstance(family, WoE):
        return [Part(planned_woe(family, name, sample), (name,)) for name in columns]
    return [Part(family.planned(name, sample.table, sample.labels), (name,)) for name in columns]


def cuts_woe(assignment: Assignment) -> bool:
    return any(isinstance(family, WoE) and family.edges is None for family in assignment)


def with_woe_recut(parts: list[Part], assignment: Assignment, sample: Sample) -> list[Part]:
    """Cut the woe bins again, once the weights are scaled to count independent rows alone."""
    asked = {name: f for f, columns in assignment.items() if isinstance(f, WoE) for name in columns}
    return [
        named_parts(asked[part.columns[0]], part.columns, sample)[0]
        if part.columns[0] in asked
        else part
        for part in parts
    ]


def schema_of(parts: list[Part], table: Table) -> Schema:
    """How each column is read: as the first family that uses it wants."""
    is_array = not table.named and not isinstance(table, FrameTable)
    if is_array and len(parts) == 1 and parts[0].columns is default_names(len(table.names)):
        return _all_of_a_kind(len(table.names), parts[0].family.kind)
    schema: dict[str, Kind] = {}
    for part in parts:
        kind = part.family.kind
        for name in part.columns:
            is_date = (
                kind is Kind.NUMBER
                and not table.holds_numbers(name)
                and table.kind(name) is Kind.DATE
            )
            schema.setdefault(name, Kind.DATE if is_date else kind)
    return schema


@lru_cache(maxsize=2)
def _all_of_a_kind(width: int, kind: Kind) -> Schema:
    """For a wide sparse matrix, making this takes as long as a fit."""
    return dict.fromkeys(default_names(width), kind)


def _for_sparse(family: str | Family, table: SparseTable) -> str | Family:
    if family == AUTO and not (table.matrix.data < 0).any():
        return Multinomial()
    return Presence(family.alpha, family.threshold) if isinstance(family, Bernoulli) else family
