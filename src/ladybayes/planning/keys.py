"""Finding the key: the column that tells which rows are of one entity, such as a customer.

Rows that share a key agree on the label, and on the entity's other attributes, far beyond chance.
Agreement is measured by Cohen's kappa over pairs of such rows.
"""

from typing import NamedTuple

import numpy as np

from ladybayes.arrays import Array, Integers
from ladybayes.data.schema import Kind
from ladybayes.model.findings import GroupedBy
from ladybayes.planning.binned_column import BinnedColumn
from ladybayes.planning.constants import TUNING
from ladybayes.planning.copies import DistinctRows
from ladybayes.planning.key_hints import (
    FULL_NAME,
    PART_OF_NAME,
    SOME_ID,
    is_amount,
    is_code,
    is_fraction,
    is_id,
    names_a_predictor,
    names_an_entity,
)
from ladybayes.planning.sample import Sample

_MOST_PAIRS, _MOST_TRIED, _MOST_EXTENDED, _LONGEST_KEY = 4_000, 12, 2, 5  # these bound the time


class _Pairs(NamedTuple):
    """Pairs of rows, each as (2, pairs), that share a key, or whose keys are neighbours."""

    same: Integers
    neighbours: Integers
    rows_each: float  # that a row's key has, on average
    repeats: float  # the share of the rows whose key an earlier row has


def search_key(sample: Sample, distinct: DistinctRows) -> GroupedBy | None:
    """The best key, if any. The sample may be a random share of the rows."""
    rows, share = distinct.firsts, sample.share
    columns = [c for c in sample.binned.columns.values() if _could_be_key(c, rows, share)]
    return (_key_among(columns, sample, distinct) if columns else None) or _key_by_name(sample)


def _key_by_name(sample: Sample) -> GroupedBy | None:
    """An entity's rows may all be equal, and then its key repeats in no distinct rows."""
    for column in sample.binned.columns.values():
        is_many = TUNING.fewest_groups <= column.n_values < len(column.cells)
        if (
            is_many
            and names_an_entity(column)
            and _repeats(column, np.arange(len(column.cells)), sample.share, TUNING.fewest_groups)
        ):
            return GroupedBy((column.name,), is_id=True)
    return None


def _key_among(
    columns: list[BinnedColumn], sample: Sample, distinct: DistinctRows
) -> GroupedBy | None:
    rows = distinct.firsts
    search = _Search(sample, rows[distinct.ranks[rows].argsort()])
    columns.sort(key=lambda c: (not names_an_entity(c), -c.n_values, c.name))
    if keys := [column for column in columns[:_MOST_TRIED] if search.marks_entities([column])]:
        best = max(keys, key=lambda key: (names_an_entity(key), is_id(key), -key.n_values))
        return GroupedBy((best.name,), is_id=is_id(best))
    for column in [column for column in columns if not column.names][:_MOST_EXTENDED]:
        if key := search.extended(column):
            return GroupedBy(tuple([each.name for each in key]))
    return None


class _Search:
    def __init__(self, sample: Sample, rows: Integers) -> None:
        """`rows` are distinct, and in the order of their hashes."""
        self._sample, self._rows = sample, rows
        self._columns = list(sample.binned.columns.values())
        labels = sample.labels
        self._stands_for = (sample.class_counts / labels.counts.clip(min=1e-300))[labels.codes]
        self._random = _thinned(np.array([rows[:-1], rows[1:]]))

    def marks_entities(self, key: list[BinnedColumn], pairs: _Pairs | None = None) -> bool:
        first, codes = key[0], self._sample.labels.codes
        is_named = names_an_entity(first)
        if is_named and _repeats(first, self._rows, self._sample.share, TUNING.fewest_groups):
            return True
        pairs = pairs or self._pairs(key)
        label = _agreement(codes, pairs.same, self._random).kappa
        if is_named:  # a few large customers may be a real predictor
            return bool(label >= TUNING.few_groups_kappa)
        if label < TUNING.label_kappa or pairs.rows_each > TUNING.most_rows_each:
            return False
        # A measurement that merely predicts the label agrees with its neighbouring values too.
        baseline = self._random if first.names else pairs.neighbours
        kappas = _agreement(self._sample.binned.cells, pairs.same, baseline).kappa
        constant = [self._columns[at] for at in np.flatnonzero(kappas >= TUNING.constant_kappa)]
        attributes = [c for c in constant if c not in key and not _follows(c, pairs.neighbours)]
        if any(names_a_predictor(c) and 2 * c.n_values > first.n_values for c in attributes):
            return False  # these are the attributes of a shop or a place
        if SOME_ID.search(first.name) and is_code(first) and not is_fraction(first):
            return True
        label = _agreement(codes, pairs.same, baseline).kappa
        if len(attributes) >= 2:
            return bool(label >= TUNING.label_kappa or is_id(first))
        if len(key) == 1 and is_amount(first):
            return bool(label >= TUNING.amount_kappa)
        if first.names and FULL_NAME.fullmatch(first.name.lower()):
            return True
        if first.kind is Kind.TEXT and np.median([*map(len, first.names)]) > TUNING.longest_name:
            return True  # such as an address that each person keeps
        # Words that decide the label, such as job titles, are what a model should learn.
        return bool(label >= TUNING.constant_kappa) and (is_code(first) or self._are_names(first))

    def _are_names(self, column: BinnedColumn) -> bool:
        """Whether its values have several words, and none tells the label as a title's do."""
        words = [name.split() for name in column.names]
        if np.mean([len(own) > 1 for own in words]) < 0.9:
            return bool(PART_OF_NAME.fullmatch(column.name.lower()))
        rows = self._rows[column.is_filled[self._rows]]
        rows = rows[np.sort(np.unique(column.cells[rows], return_index=True)[1])]
        words = [words[at] for at in column.cells[rows]]
        for place in 0, 1, -1:
            word = np.array([own[min(place, len(own) - 1)] for own in words])
            order = word.argsort(kind="stable")
            sharing = rows[[order[:-1], order[1:]]][:, word[order[:-1]] == word[order[1:]]]
            if _agreement(self._sample.labels.codes, sharing, self._random).kappa > 0:
                return False
        return True

    def extended(self, first: BinnedColumn) -> list[BinnedColumn] | None:
        """Entities share an age by chance. Add what else their rows share, to tell them apart."""
        key, pairs = [first], self._pairs([first])
        while len(key) < _LONGEST_KEY:
            scores = _agreement(self._sample.binned.cells, pairs.same, pairs.neighbours).z_score
            others = [(z, c) for z, c in zip(scores, self._columns, strict=True) if c not in key]
            z, best = max(others, key=lambda each: (each[0], each[1].name), default=(0, first))
            if z < TUNING.significant:
                break
            key.append(best)
            pairs = self._pairs(key)
            if pairs.repeats < TUNING.least_repeated:
                break
            if self.marks_entities(key, pairs):
                return key
        return None

    def _pairs(self, key: list[BinnedColumn]) -> _Pairs:
        """Neighbours differ in the first column and, as far as can be, in no other."""
        rows = self._rows[key[0].is_filled[self._rows]]
        cells = np.array([column.cells[rows] for column in key])
        order = np.lexsort(cells.astype(np.min_scalar_type(cells.max())))
        rows, is_same = rows[order], ~np.diff(cells[:, order]).any(axis=0)
        sizes = np.diff(np.flatnonzero(np.concatenate([[True], ~is_same, [True]])))
        stands_for = self._stands_for[rows]
        rows_each = 1 + (sizes - 1).repeat(sizes) @ stands_for**2 / stands_for.sum()
        repeats = is_same @ stands_for[1:] ** 2 / stands_for.sum()
        same = np.array([rows[:-1], rows[1:]])[:, is_same]
        # A row's neighbour is as many places on as its key has rows.
        places = np.arange(len(rows) - sizes[-1])
        beyond = np.minimum(places + sizes[:-1].repeat(sizes[:-1]), len(rows) - 1)
        return _Pairs(_thinned(same), _thinned(rows[[places, beyond]]), rows_each, repeats)


def _could_be_key(column: BinnedColumn, rows: Integers, share: float) -> bool:
    if not TUNING.fewest_named_groups <= column.n_values <= len(rows) - TUNING.fewest_groups:
        return False
    fewest = TUNING.fewest_named_groups if names_an_entity(column) else TUNING.fewest_groups
    return _repeats(column, rows, share, fewest) and not names_a_predictor(column)


def _repeats(column: BinnedColumn, rows: Integers, share: float, fewest: int) -> bool:
    """Whether many values repeat, and none is common."""
    if column.n_values < fewest:
        return False
    counts = np.bincount(column.cells[rows], minlength=column.n_values)[: column.n_values]
    repeated = counts[counts > 1]
    return bool(
        len(repeated) >= fewest
        and repeated.sum() >= TUNING.least_repeated * share * len(rows)
        and repeated.max() <= TUNING.largest_group * len(rows) / fewest
    )


def _follows(column: BinnedColumn, neighbours: Integers) -> bool:
    """Whether it steps with the key, as a year of birth does with an age, and so adds nothing."""
    steps = column.cells[neighbours[1]] - column.cells[neighbours[0]]
    return bool(abs(np.sign(steps).sum()) > 0.9 * len(steps))


def _thinned(pairs: Integers) -> Integers:
    return pairs[:, :: pairs.shape[1] // _MOST_PAIRS + 1]


class _Agreement(NamedTuple):
    kappa: Array  # (agreement - baseline) / (1 - baseline), or 0 where that is not significant
    z_score: Array


def _agreement(cells: Array, pairs: Integers, baseline: Integers) -> _Agreement:
    """Compare two sets of pairs, along the last axis, by a two-proportion z-test."""
    sizes = [max(each.shape[1], 1) for each in (pairs, baseline)]
    agreed, chance = (
        (cells.take(a, axis=-1) == cells.take(b, axis=-1)).sum(axis=-1) / size
        for (a, b), size in zip((pairs, baseline), sizes, strict=True)
    )
    pooled = (agreed * sizes[0] + chance * sizes[1]) / sum(sizes)
    z_score = (agreed - chance) / np.sqrt(pooled * (1 - pooled) * sum(1 / n for n in sizes) + 1e-12)
    kappa = (agreed - chance) / np.maximum(1 - chance, 1e-9)
    return _Agreement(np.where(z_score > TUNING.significant, kappa, 0.0), z_score)
