"""Which categories and words a picture or a page may name.

One that rests on few people could point to one of them, and say what their class is.
"""

from collections.abc import Callable, Container, Iterable
from functools import cache
from itertools import compress

import numpy as np

from ladybayes.arrays import Array, Integers, Mask, rows_of
from ladybayes.data.schema import Kind
from ladybayes.data.table import Table
from ladybayes.model.description import DescribedTerm
from ladybayes.scoring.axes import MISSING, Levels
from ladybayes.scoring.forms import Dot, Lookup

LEAST_PEOPLE = 5

Nameable = Callable[[str], Container[str]]
"""Gives the categories or words of a column that may be named."""

_FEW_CHOICES, _MANY_CHOICES, _MOST_ROWS_OF_A_PERSON = 5, 20, 24


def nameable_in(table: Table, groups: Integers | None = None) -> Nameable:
    """`groups` numbers each row's person, from 0 up. By default every row is another's."""
    people = np.arange(len(table)) if groups is None else groups

    @cache
    def names(column: str) -> set[str]:
        codes, categories = table.categories(column)
        if table.kind(column) is not Kind.TEXT:
            return set(compress(categories, are_common(codes, len(categories), people)))
        tokens = table.tokens(column)
        rows = rows_of(tokens.indptr)
        # Among many texts, the copies of one may all be one person's.
        owners: list[Array] = [people, codes] if len(categories) > _MANY_CHOICES else [people]
        counts = [
            _owner_counts(tokens.indices, each[rows], len(tokens.vocabulary)) for each in owners
        ]
        return set(compress(tokens.vocabulary, np.min(counts, axis=0) >= LEAST_PEOPLE))

    return names


def are_common(codes: Array, n_categories: int, people: Integers) -> Mask:
    """Which of a column's categories enough people have. A blank has the code -1."""
    return _common_categories(_owner_counts(codes[codes >= 0], people[codes >= 0], n_categories))


def nameable_by_counts(term: DescribedTerm) -> Nameable:
    """With no table at hand, go by the training rows that a term has counted."""
    form, found = term.form, dict[str, Iterable[str]]()
    if isinstance(form, Dot) and form.vocabulary and term.counts is not None:
        # No occurrence adds more than 1 to a total, and the average one adds `term.mean`.
        is_common = term.counts.sum(axis=1) > max(1, (LEAST_PEOPLE - 0.5) * term.mean)
        found[form.columns[0]] = compress(form.vocabulary, is_common)
    elif isinstance(form, Lookup) and term.counts is not None:
        for at, axis in enumerate(form.axes):
            if isinstance(axis, Levels):
                rows = np.moveaxis(term.counts, at, 0).reshape(axis.n_cells, -1).sum(axis=1)
                found[axis.column] = compress(axis.names, _common_categories(rows[:MISSING]))
    return {column: set(names) for column, names in found.items()}.__getitem__


def _common_categories(people: Array) -> Mask:
    least = LEAST_PEOPLE
    if len(people) <= _FEW_CHOICES:  # a textbook's table has few rows of any choice
        least = np.clip(people.sum() / 10, 2, LEAST_PEOPLE)
    elif people.max() <= people.sum() / _MANY_CHOICES:  # these may be people, with some rows each
        least = _MOST_ROWS_OF_A_PERSON + 1
    return np.asarray(people >= least)


def _owner_counts(values: Array, owners: Array, n_values: int) -> Integers:
    """How many different owners each value has."""
    pairs = np.sort(owners.astype(np.int64) * n_values + values)
    distinct = pairs[np.diff(pairs, prepend=-1) > 0]  # np.unique hashes, which is far slower
    return np.bincount(distinct % max(n_values, 1), minlength=n_values)
