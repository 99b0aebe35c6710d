"""Drawing the seeded sample on which a plan is chosen."""

from dataclasses import dataclass, replace

import numpy as np

from ladybayes.arrays import Array, Floats, Integers
from ladybayes.data.labels import Labels, all_classes, joined_labels, places_among
from ladybayes.data.table import Table, stacked
from ladybayes.planning.sample import Sample, sample_size


def draw(table: Table, labels: Labels, seed: int | None) -> Sample:
    if len(table) <= sample_size(table) and labels.row_weights.all():
        return Sample(table, labels, labels.counts)
    sampler = Sampler(seed)
    sampler.add(table, labels, first_row=0)
    return sampler.sample()


class Sampler:
    """Draws a sample from batches of rows. However they are cut or ordered, it is the same one.

    Each row has a random key, set by its position in the whole input, and is kept if the key is
    under its class's rate. Rates only fall as rows arrive, so no row is dropped too early.
    """

    def __init__(self, seed: int | None) -> None:
        self._seed = seed
        self._classes: Array = np.empty(0)
        self._totals = np.zeros((2, 0))  # each class's rows, and its weight
        self._pieces: list[_Piece] = []

    def add(self, table: Table, labels: Labels, first_row: int) -> None:
        """Offer a batch that starts at this row of the whole input."""
        random = np.random.Generator(np.random.PCG64(self._seed).advance(first_row))
        keys = random.random(len(table))
        rows = labels.counts
        if labels.weights is not None:
            keys[labels.weights == 0] = np.inf
            rows = replace(labels, weights=np.sign(labels.weights)).counts[: len(rows)]
        places = np.arange(first_row, first_row + len(table))
        self._count(labels.classes, np.array([rows, labels.counts]))
        self._pieces.append(self._thinned(_Piece(table, labels, keys, places)))
        self._keep_bounded()

    def absorb(self, other: "Sampler") -> "Sampler":
        """Take in a sampler that saw other rows of the same input."""
        self._count(other._classes, other._totals)
        self._pieces += other._pieces
        self._keep_bounded()
        return self

    def sample(self) -> Sample:
        piece = self._in_one_piece()
        if (np.diff(piece.places) < 0).any():
            piece = piece[np.argsort(piece.places)]
        labels = piece.labels.among(self._classes)
        if labels.weights is not None and (labels.weights == 1).all():
            labels = Labels(labels.classes, labels.codes)
        return Sample(piece.table, labels, self._totals[1])

    def _count(self, classes: Array, totals: Floats) -> None:
        both = all_classes(self._classes, classes)
        summed = np.zeros((2, len(both)))
        summed[:, places_among(self._classes, both)] += self._totals
        summed[:, places_among(classes, both)] += totals
        self._classes, self._totals = both, summed

    def _keep_bounded(self) -> None:
        size = sample_size(self._pieces[0].table) if self._pieces else 0
        if sum(len(piece.keys) for piece in self._pieces) > 2 * size:
            self._pieces = [self._in_one_piece()]

    def _in_one_piece(self) -> "_Piece":
        pieces = [self._thinned(piece) for piece in self._pieces]
        return _Piece(
            stacked([piece.table for piece in pieces]),
            joined_labels([piece.labels for piece in pieces]),
            np.concatenate([piece.keys for piece in pieces]),
            np.concatenate([piece.places for piece in pieces]),
        )

    def _thinned(self, piece: "_Piece") -> "_Piece":
        rates = _rates(self._totals[0], sample_size(piece.table))
        own = np.append(rates[places_among(piece.labels.classes, self._classes)], 0.0)
        return piece[np.flatnonzero(piece.keys < own.take(piece.labels.codes))]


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
