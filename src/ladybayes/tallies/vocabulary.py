"""The tally of a text column: each class's total for each token."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import cached_property, reduce
from operator import add

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ladybayes.arrays import Array, Floats, Integers
from ladybayes.data.labels import Labels
from ladybayes.data.strings import arrow_numbers, arrow_strings, as_mask
from ladybayes.data.table import Names, SparseRows, Table
from ladybayes.data.tokens import Tokenizer, Tokens
from ladybayes.i18n import _
from ladybayes.tallies.sums import sum_sparse
from ladybayes.tallies.tally import Tally, rearranged, remainder
from ladybayes.threads import spans

MOST_TOKENS = 1_000_000
MOST_CELLS = 16_000_000  # of tokens times classes
_BYTES_AT_ONCE = 1 << 23  # tokenizing takes about fifteen times the text's size


@dataclass(frozen=True, eq=False)
class Vocabulary(Tally):
    """The tokens that occur or, past a bound on their number, the commonest."""

    __match_args__ = ("column", "features", "totals", "overall", "complete")

    column: str
    spellings: pa.Array  # of the tokens; as Python strings they would take far longer to align
    totals: Floats  # (tokens, classes)
    overall: Floats  # (2, classes): how often any token occurred, kept or not, and the total
    complete: bool = True  # whether no token was ever dropped
    most: int | None = None  # tokens, if not MOST_TOKENS; not saved, as each new tally brings it

    def __post_init__(self) -> None:
        if isinstance(self.spellings, tuple):  # as a model file gives them
            vars(self).update(features=self.spellings, spellings=arrow_strings(self.spellings))

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Vocabulary, tuple([getattr(self, field.name) for field in fields(self)])

    @cached_property
    def features(self) -> Names:
        return tuple(self.spellings.to_pylist())

    @property
    def mean_worth(self) -> float:
        """What one occurrence of a token adds to its total, on average."""
        occurrences, total = self.overall.sum(axis=1)
        return float(total / occurrences) if occurrences else 1.0

    @property
    def dropped_share(self) -> float:
        total = self.overall[1].sum()
        return 0.0 if self.complete or not total else max(1 - float(self.totals.sum() / total), 0.0)

    def __add__(self, other: "Vocabulary") -> "Vocabulary":
        tokens, mine, places = self._aligned(other)
        mine[places] += other.totals
        overall, complete = self.overall + other.overall, self.complete and other.complete
        return Vocabulary(self.column, tokens, mine, overall, complete, other.most)._bounded()

    def __sub__(self, other: "Vocabulary") -> "Vocabulary":
        tokens, mine, places = self._aligned(other)
        theirs = np.zeros(mine.shape)
        theirs[places] = other.totals
        if not self.complete:  # some of what is forgotten was dropped before
            theirs = np.minimum(mine, theirs)
        overall = remainder(self.overall, other.overall, _("words"))
        totals = remainder(mine, theirs, _("a word")) * (overall[0] > 0)
        complete = self.complete or not overall.any()
        return Vocabulary(self.column, tokens, totals, overall, complete, self.most)._bounded()

    def for_classes(self, sources: Integers) -> "Vocabulary":
        totals, overall = rearranged(self.totals, sources), rearranged(self.overall, sources)
        return replace(self, totals=totals, overall=overall)

    def _aligned(self, other: "Vocabulary") -> tuple[pa.Array, Floats, Integers]:
        """These tokens and then the other's new ones, these totals, and the other's places."""
        found = pc.index_in(self.spellings, other.spellings)  # which hashes the second
        places = np.full(len(other.spellings), -1)
        in_both = np.flatnonzero(as_mask(found.is_valid()))
        places[np.from_dlpack(found.drop_null()).view(np.int32)] = in_both
        new = np.flatnonzero(places < 0)
        places[new] = len(self.spellings) + np.arange(len(new))
        totals = np.concatenate([self.totals, np.zeros((len(new), self.totals.shape[1]))])
        return pa.concat_arrays([self.spellings, other._spelled(new)]), totals, places

    def _spelled(self, places: Integers) -> pa.Array:
        return self.spellings.take(arrow_numbers(places))

    def _bounded(self) -> "Vocabulary":
        sizes = np.einsum("tc->t", self.totals)
        kept = _commonest(sizes, _room(self.most, self.totals.shape[1]), self._spelled)
        if len(kept) == len(sizes):
            return self
        complete = self.complete and len(kept) == int(np.count_nonzero(sizes))
        totals = self.totals.take(kept, axis=0)
        return replace(self, spellings=self._spelled(kept), totals=totals, complete=complete)


def tally_text(
    column: str, tokenizer: Tokenizer, most: int | None, table: Table, labels: Labels
) -> Vocabulary:
    """Tally a text column, a bounded amount of text at a time."""
    pieces = table.column(column).strings().nbytes // _BYTES_AT_ONCE + 1
    runs = spans(len(table), len(table) // pieces + 1) or [slice(None)]
    tallies = (
        _tally(column, most, table[run].tokens(column, tokenizer), labels[run]) for run in runs
    )
    return reduce(add, tallies)


def _tally(column: str, most: int | None, found: Tokens, labels: Labels) -> Vocabulary:
    n_classes = len(labels.classes)
    kept, entries = kept_tokens(found, labels, _room(most, n_classes))
    totals = sum_sparse(entries, len(kept) + 1, labels)[0]
    occurrences = np.bincount(labels.codes, np.diff(found.indptr) * labels.row_weights, n_classes)
    overall = np.array([occurrences[:n_classes], totals.sum(axis=0)])
    return Vocabulary(column, found.spelled(kept), totals[:-1], overall, not totals[-1].any(), most)


def kept_tokens(found: Tokens, labels: Labels, room: int) -> tuple[Integers, SparseRows]:
    """The commonest tokens, and the rows by their tokens' places among those.

    A token that is not kept has the place after the last.
    """
    worth = found.values
    if labels.weights is not None:
        worth = worth * np.repeat(labels.weights, np.diff(found.indptr))
    sizes = np.bincount(found.indices, worth, found.n_tokens)
    kept = _commonest(sizes, room, found.spelled)
    places = np.full(len(sizes), len(kept), np.int32)
    places[kept] = np.arange(len(kept))
    return kept, SparseRows(found.indptr, places[found.indices], found.values)


def _commonest(sizes: Array, room: int, spelled: Callable[[Integers], pa.Array]) -> Integers:
    """The places of the tokens to keep. Ties go by spelling, so that row order does not count."""
    if np.count_nonzero(sizes) <= room:
        return np.flatnonzero(sizes)
    least = np.partition(sizes, -room)[-room]
    above, tied = np.flatnonzero(sizes > least), np.flatnonzero(sizes == least)
    first = pc.partition_nth_indices(spelled(tied), pivot=room - len(above))[: room - len(above)]
    return np.sort(np.append(above, tied[np.from_dlpack(first).astype(np.int64)]))


def _room(most: int | None, n_classes: int) -> int:
    return min(most or MOST_TOKENS, MOST_CELLS // max(n_classes, 1))
