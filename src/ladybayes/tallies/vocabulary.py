"""The tally of a text column: each class's total for each token."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce
from operator import add

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ladybayes.arrays import Array, Codes, Floats, Integers
from ladybayes.data.labels import Labels
from ladybayes.data.strings import arrow_strings
from ladybayes.data.table import Names, SparseRows, Table
from ladybayes.data.tokens import Tokenizer, Tokens
from ladybayes.i18n import _
from ladybayes.tallies.sums import sum_sparse
from ladybayes.tallies.tally import Tally, rearranged, remainder, union
from ladybayes.threads import spans

MOST_TOKENS = 1_000_000
MOST_CELLS = 16_000_000  # of tokens times classes
_BYTES_AT_ONCE = 1 << 25  # tokenizing takes about ten times the text's size


@dataclass(frozen=True)
class Vocabulary(Tally):
    """The tokens that occur or, past a bound on their number, the commonest."""

    column: str
    features: Names  # the tokens
    totals: Floats  # (tokens, classes)
    overall: Floats  # (2, classes): how often any token occurred, kept or not, and the total
    complete: bool = True  # whether no token was ever dropped

    @property
    def mean_worth(self) -> float:
        """What one occurrence of a token adds to its total, on average."""
        occurrences, total = self.overall.sum(axis=1)
        return float(total / occurrences) if occurrences else 1.0

    def __add__(self, other: "Vocabulary") -> "Vocabulary":
        tokens, mine, theirs = self._aligned(other)
        mine += theirs
        overall, complete = self.overall + other.overall, self.complete and other.complete
        return Vocabulary(self.column, tokens, mine, overall, complete)._bounded()

    def __sub__(self, other: "Vocabulary") -> "Vocabulary":
        tokens, mine, theirs = self._aligned(other)
        if not self.complete:  # some of what is forgotten was dropped before
            theirs = np.minimum(mine, theirs)
        overall = remainder(self.overall, other.overall, _("words"))
        totals = remainder(mine, theirs, _("a word")) * (overall[0] > 0)
        complete = self.complete or not overall.any()
        return Vocabulary(self.column, tokens, totals, overall, complete)._bounded()

    def for_classes(self, sources: Integers) -> "Vocabulary":
        totals, overall = rearranged(self.totals, sources), rearranged(self.overall, sources)
        return replace(self, totals=totals, overall=overall)

    def _aligned(self, other: "Vocabulary") -> tuple[Names, Floats, Floats]:
        tokens, places = union(self.features, other.features)
        mine, theirs = (np.zeros((len(tokens), self.totals.shape[1])) for _each in range(2))
        mine[: len(self.features)], theirs[places] = self.totals, other.totals
        return tokens, mine, theirs

    def _tokens(self, places: Integers) -> list[str]:
        return list(map(self.features.__getitem__, places.tolist()))

    def _bounded(self) -> "Vocabulary":
        sizes = self.totals.sum(axis=1)
        kept = commonest_tokens(
            sizes, _room(self.totals.shape[1]), lambda at: arrow_strings(self._tokens(at))
        )
        if len(kept) == len(self.features):
            return self
        complete = self.complete and len(kept) == int(np.count_nonzero(sizes))
        tokens = tuple(self._tokens(kept))
        return replace(self, features=tokens, totals=self.totals[kept], complete=complete)


def tally_text(column: str, tokenizer: Tokenizer, table: Table, labels: Labels) -> Vocabulary:
    """Tally a text column, a bounded amount of text at a time."""
    pieces = table.column(column).strings().nbytes // _BYTES_AT_ONCE + 1
    runs = spans(len(table), len(table) // pieces + 1) or [slice(None)]
    tallies = (
        tally_tokens(column, table[run].tokens(column, tokenizer), labels[run])[0] for run in runs
    )
    return reduce(add, tallies)


def tally_tokens(column: str, found: Tokens, labels: Labels) -> tuple[Vocabulary, Codes]:
    """Tally tokenized rows, and give each entry's place in the tally: one past the end if none."""
    kept, entries, _sizes = kept_tokens(found, labels)
    totals, n_classes = sum_sparse(entries, len(kept) + 1, labels)[0], len(labels.classes)
    lengths = np.diff(found.indptr) * labels.row_weights
    overall = np.array(
        [np.bincount(labels.codes, lengths, n_classes)[:n_classes], totals.sum(axis=0)]
    )
    tokens = tuple(found.spelled(kept).to_pylist())
    return Vocabulary(column, tokens, totals[:-1], overall, not totals[-1].any()), entries.indices


def kept_tokens(found: Tokens, labels: Labels) -> tuple[Integers, SparseRows, Array]:
    """The tokens that a tally has room for, the rows by places among those, and their totals.

    A token that is not kept has the place after the last.
    """
    worth = found.values
    if labels.weights is not None:
        worth = worth * np.repeat(labels.weights, np.diff(found.indptr))
    sizes = np.bincount(found.indices, worth, found.n_tokens)
    kept = commonest_tokens(sizes, _room(len(labels.classes)), found.spelled)
    places = np.full(len(sizes), len(kept), np.int32)
    places[kept] = np.arange(len(kept))
    return kept, SparseRows(found.indptr, places[found.indices], found.values), sizes[kept]


def commonest_tokens(sizes: Array, room: int, spelled: Callable[[Integers], pa.Array]) -> Integers:
    """The places of the tokens to keep. Ties go by spelling, so that row order does not count."""
    if np.count_nonzero(sizes) <= room:
        return np.flatnonzero(sizes)
    least = np.partition(sizes, -room)[-room]
    above, tied = np.flatnonzero(sizes > least), np.flatnonzero(sizes == least)
    first = pc.partition_nth_indices(spelled(tied), pivot=room - len(above))[: room - len(above)]
    return np.sort(np.append(above, tied[np.from_dlpack(first).astype(np.int64)]))


def _room(n_classes: int) -> int:
    return min(MOST_TOKENS, MOST_CELLS // max(n_classes, 1))
