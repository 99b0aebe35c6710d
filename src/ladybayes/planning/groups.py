"""Which rows belong together: copies of a row, and the rows of one entity."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
from msgspec.structs import replace as changed

from ladybayes.arrays import Integers
from ladybayes.data.groups import group_numbers
from ladybayes.data.labels import Labels
from ladybayes.data.table import Table, column_called
from ladybayes.model.findings import Copies, Finding, GroupedBy
from ladybayes.planning.copies import DistinctRows
from ladybayes.planning.identifiers import Identifier, as_identifier
from ladybayes.planning.keys import search_key
from ladybayes.planning.sample import Sample, sample_size

GroupSetting = str | Literal[False] | None
"""A column's name; False for no groups; None to look for them."""


class Groups(NamedTuple):
    numbers: Integers | None  # for each row, from 0 up; None if no rows belong together
    column: str | None
    findings: tuple[Finding, ...]


def find_groups(table: Table, labels: Labels, setting: GroupSetting = None) -> Groups:
    """The groups of a table of any size. A large one is probed on a random sample first."""
    if setting is False or not len(table):
        return Groups(None, None, ())
    whole, size = Sample(table, labels, labels.counts), sample_size(table)
    if len(table) > size:
        rows = np.sort(np.random.default_rng(0).choice(len(table), size, replace=False))
        probe = Grouping.of(Sample(table[rows], labels[rows], labels.counts), setting)
        if probe.copies is None:
            return _as_groups(_entities(whole, probe.key), probe.key, None)
        whole = replace(whole, key=probe.key)
    return Grouping.of(whole, setting).groups


def find_key(sample: Sample, setting: GroupSetting) -> GroupedBy | None:
    """The columns that mark the groups, as the user says or as the sample shows."""
    if isinstance(setting, str):
        return GroupedBy((column_called(setting, sample.table.names),), asked=True)
    if setting is False or sample.labels.groups is not None or not sample.binned.columns:
        return None
    if sample.key:
        return sample.key
    _identifiers, ignorable = _ignorable_columns(sample, None)
    return search_key(sample, DistinctRows(sample, ignorable))


@dataclass(frozen=True)
class Grouping:
    """A sample's groups, and its identifiers, since each is judged in the light of the other."""

    key: GroupedBy | None
    copies: Integers | None
    groups: Groups
    identifiers: dict[str, Identifier]
    distinct: DistinctRows
    has_entities: bool
    finds_copies: bool  # unless the user says that there are no groups

    @classmethod
    def of(cls, sample: Sample, setting: GroupSetting, ignored: Sequence[str] = ()) -> "Grouping":
        identifiers, ignorable = _ignorable_columns(sample, None)
        distinct = DistinctRows(sample, {*ignorable, *ignored})
        is_open = setting is None and sample.labels.groups is None and sample.key is None
        key = search_key(sample, distinct) if is_open else find_key(sample, setting)
        entities = None if setting is False else _entities(sample, key)
        if setting is not False and (so_far := _joined(entities, distinct.copies)) is not None:
            identifiers, more_ignorable = _ignorable_columns(sample, so_far)
            if more_ignorable != ignorable:
                distinct = DistinctRows(sample, {*more_ignorable, *ignored})
        copies = None if setting is False else distinct.copies
        groups = _as_groups(entities, key, copies, sample.is_partial)
        return cls(
            key, copies, groups, identifiers, distinct, entities is not None, setting is not False
        )


def _ignorable_columns(
    sample: Sample, groups: Integers | None
) -> tuple[dict[str, Identifier], set[str]]:
    """The identifiers, and the columns that do not make rows differ: a copy may be renumbered."""
    columns = sample.binned.columns
    tested = {name: as_identifier(column, groups) for name, column in columns.items()}
    identifiers = {name: sort for name, sort in tested.items() if sort}
    ignorable = {
        name for name, sort in identifiers.items() if sort is not Identifier.UNLESS_PREDICTIVE
    }
    ignorable.update(name for name, c in columns.items() if c.n_values < 2 and not c.cells.any())
    return identifiers, ignorable


def _entities(sample: Sample, key: GroupedBy | None) -> Integers | None:
    """Each row's entity, numbered from 0 up."""
    marks = [group_numbers(sample.table.column(name)) for name in key.columns] if key else []
    numbers = None
    for mark in marks if sample.labels.groups is None else [sample.labels.groups]:
        own = _from_zero(mark)
        numbers = own if numbers is None else _from_zero(numbers * len(own) + own)
    return numbers


def _as_groups(
    entities: Integers | None,
    key: GroupedBy | None,
    copies: Integers | None,
    in_sample: bool = False,
) -> Groups:
    findings: list[Finding] = []
    if entities is not None:
        described = key or GroupedBy((), asked=True)
        findings.append(
            changed(
                described, groups=int(entities.max()) + 1, rows=len(entities), in_sample=in_sample
            )
        )
    if copies is not None:
        findings.append(
            Copies(int((copies != np.arange(len(copies))).sum()), len(copies), in_sample)
        )
    return Groups(_joined(entities, copies), key.columns[0] if key else None, tuple(findings))


def _joined(entities: Integers | None, copies: Integers | None) -> Integers | None:
    """The connected components of rows that share an entity or an original.

    Only an entity that is a copy throughout joins another. Else chance would chain them all.
    """
    if entities is None or copies is None:
        return entities if copies is None else _from_zero(copies)
    is_its_own = np.bincount(copies, entities != entities[copies])[copies] == 0
    stands_apart = np.bincount(entities, is_its_own)[entities] > 0
    numbers, copies = entities, _from_zero(np.where(stands_apart, -1 - entities, copies))
    while True:
        before = numbers
        for links in copies, entities:
            least = np.full(len(links), len(links))
            np.minimum.at(least, links, numbers)
            numbers = least[links]
        if (numbers == before).all():
            return _from_zero(numbers)


def _from_zero(numbers: Integers) -> Integers:
    return np.unique(numbers, return_inverse=True)[1]
