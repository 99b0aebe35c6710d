"""Drawing the seeded sample on which a plan is chosen."""

import sys
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ladybayes.arrays import Array, Floats, Integers
from ladybayes.data.groups import group_numbers
from ladybayes.data.hashing import scrambled
from ladybayes.data.labels import Labels, all_classes, joined_labels, places_among
from ladybayes.data.table import Table, stacked
from ladybayes.model.settings import Settings
from ladybayes.planning.sample import Sample, sample_size

_MOST_IN_WHOLE_GROUP = 100  # rows; whole groups of more would leave the sample too few of them
_EVEN_ROWS, _NARROW = 4096, 100


def draw(table: Table, labels: Labels, sampler: "Sampler") -> Sample:
    """Sample rows in memory. A small table is its own sample."""
    is_small = len(table) <= sampler.measure(table) and labels.row_weights.all()
    if is_small or not labels.counts.any():
        return Sample(table, labels, labels.counts)
    sampler.add(table, labels, first_row=0)
    return sampler.sample()


def rows_throughout(n_rows: int, size: int) -> Integers:
    """One from each stretch of a table. Evenly spaced rows could fall in step with a pattern."""
    places = np.arange(size) + np.random.default_rng(0).random(size)
    return (places * (n_rows / size)).astype(np.int64)


def draw_evenly(table: Table, labels: Labels) -> Sample:
    """A few rows, one from each stretch of the table, at a cost that does not grow with it."""
    size = min(_EVEN_ROWS, sample_size(table))
    if len(table) <= size:
        return Sample(table, labels, labels.counts)
    rows = rows_throughout(len(table), size)
    return Sample(table[rows], labels[rows], labels.counts)


class WholeGroups(NamedTuple):
    """The groups that a sampler keeps whole."""

    column: str | None  # None where the labels carry them
    too_large: Integers

    def numbers(self, table: Table, labels: Labels, first_row: int) -> Integers | None:
        return group_numbers(table.column(self.column), first_row) if self.column else labels.groups


class Sampler:
    """Draws a sample from batches of rows. However they are cut or ordered, it is the same one.

    Each row has a random key, set by its position in the whole input, and is kept if the key is
    under its class's rate. Rates only fall as rows arrive, so no row is dropped too early.
    With `whole_groups`, the rows of a group share one key.
    """

    def __init__(
        self, settings: Settings, seed: int | None, whole_groups: WholeGroups | None = None
    ) -> None:
        self._settings, self._seed, self._whole_groups = settings, seed, whole_groups
        self._size = sys.maxsize  # about how many rows it keeps; this only falls
        self._classes: Array = np.empty(0)
        self._totals = np.zeros((2, 0))  # each class's rows, and its weight
        self._pieces: list[_Piece] = []

    def emptied(self) -> "Sampler":
        return Sampler(self._settings, self._seed, self._whole_groups)

    def measure(self, table: Table) -> int:
        """Shrink to the size that suits these rows. Of wide batches, only the first is measured."""
        if len(table) and (self._size == sys.maxsize or len(table.names) <= _NARROW):
            self._size = min(self._size, sample_size(table, self._settings))
        return self._size

    def by_group(self, sample: Sample, column: str | None) -> "Sampler | None":
        """A sampler that keeps whole the groups of which `sample` has parts, if most are small."""
        groups = WholeGroups(column, np.empty(0, np.int64)).numbers(sample.table, sample.labels, 0)
        if groups is None:
            return None
        numbers, rows = np.unique(groups, return_counts=True)
        rate = sample.labels.counts.sum() / sample.class_counts.sum()
        is_large = (rows > 1) & (rows > rate * _MOST_IN_WHOLE_GROUP)
        if 2 * rows[is_large].sum() > rows.sum():
            return None
        return Sampler(self._settings, self._seed, WholeGroups(column, numbers[is_large]))

    def add(self, table: Table, labels: Labels, first_row: int) -> None:
        """Offer a batch that starts at this row of the whole input."""
        random = np.random.Generator(np.random.PCG64(self._seed).advance(first_row))
        keys = random.random(len(table))
        if (
            self._whole_groups
            and (groups := self._whole_groups.numbers(table, labels, first_row)) is not None
        ):
            keys = np.where(
                np.isin(groups, self._whole_groups.too_large), keys, _hashed(groups, self._seed)
            )
        rows = labels.counts
        if labels.weights is not None:
            keys[labels.weights == 0] = np.inf
            rows = replace(labels, weights=np.sign(labels.weights)).counts[: len(rows)]
        self._count(labels.classes, np.array([rows, labels.counts]))
        self.measure(table)
        kept = self._kept(labels, keys)
        self._pieces.append(_Piece(table[kept], labels[kept], keys[kept], first_row + kept))
        self._keep_bounded()

    def absorb(self, other: "Sampler") -> "Sampler":
        """Take in a sampler that saw other rows of the same input."""
        self._count(other._classes, other._totals)
        self._size = min(self._size, other._size)
        self._pieces += other._pieces
        self._keep_bounded()
        return self

    def sample(self) -> Sample:
        piece = self._in_one_piece()
        if (np.diff(piece.places) < 0).any():
            piece = piece[np.argsort(piece.places)]
        labels = piece.labels.among(self._classes)
        if labels.weights is not None and (labels.weights == 1).all():
            labels = replace(labels, weights=None)
        return Sample(piece.table, labels, self._totals[1])

    def _count(self, classes: Array, totals: Floats) -> None:
        both = all_classes(self._classes, classes)
        summed = np.zeros((2, len(both)))
        summed[:, places_among(self._classes, both)] += self._totals
        summed[:, places_among(classes, both)] += totals
        self._classes, self._totals = both, summed

    def _keep_bounded(self) -> None:
        if sum(len(piece.keys) for piece in self._pieces) > 2 * self._size:
            self._pieces = [self._in_one_piece()]

    def _in_one_piece(self) -> "_Piece":
        pieces = [*map(self._thinned, self._pieces)]
        return _Piece(
            stacked([piece.table for piece in pieces]),
            joined_labels([piece.labels for piece in pieces]),
            np.concatenate([piece.keys for piece in pieces]),
            np.concatenate([piece.places for piece in pieces]),
        )

    def _thinned(self, piece: "_Piece") -> "_Piece":
        kept = self._kept(piece.labels, piece.keys)
        return piece if len(kept) == len(piece.keys) else piece[kept]

    def _kept(self, labels: Labels, keys: Floats) -> Integers:
        rates = _rates(self._totals[0], self._size)
        own = np.append(rates[places_among(labels.classes, self._classes)], 0.0)
        candidates = np.flatnonzero(keys < own.max())
        return candidates[keys[candidates] < own.take(labels.codes[candidates])]


@dataclass(frozen=True)
class _Piece:
    table: Table
    labels: Labels
    keys: Floats
    places: Integers  # of its rows in the whole input

    def __getitem__(self, rows: Integers) -> "_Piece":
        return _Piece(self.table[rows], self.labels[rows], self.keys[rows], self.places[rows])


def _rates(rows: Floats, size: int) -> Floats:
    """Keep small classes whole, and share the room that is left equally among the others."""
    ordered = np.sort(rows)
    room = (size - np.cumsum(ordered) + ordered) / np.arange(len(rows), 0, -1)
    crowded = room[room < ordered]
    quota = max(crowded[0], 20.0) if len(crowded) else np.inf
    return np.minimum(quota / np.maximum(rows, 1), 1.0)


def _hashed(numbers: Integers, seed: int | None) -> Floats:
    """A uniform key for each number."""
    salt = np.random.default_rng(seed or 0).integers(2**64, dtype=np.uint64)
    keys: Floats = scrambled(numbers.view(np.uint64) + salt) / 2.0**64
    return keys
