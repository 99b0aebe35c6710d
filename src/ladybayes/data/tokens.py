"""Free text as rows of tokens."""

from collections import Counter
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ladybayes.arrays import Array
from ladybayes.compiling import kernel
from ladybayes.data.strings import arrow_numbers, arrow_strings
from ladybayes.data.words import Words, split_words, stands_alone, words_of

# Multiples of this add exactly, so forgetting a text leaves no trace of its words.
_GRAIN = 2.0**-24
_VALUES_INSPECTED = 500
_CHARACTERS_INSPECTED = 100
# So many distinct values, of so many words on average, are text however often each repeats.
_PAST_CATEGORIES = [(50, 6), (300, 4), (2000, 3)]


class Tokenizer(IntEnum):
    """How a text becomes tokens. Model files hold these numbers, so each one's rule is fixed."""

    WORDS_AND_PAIRS = 1
    """Words, and pairs of neighbouring words. Each of n distinct tokens is worth 1 / sqrt(n).

    Words repeat each other's evidence: at full worth a long text would outvote every other column.
    """

    WORD_COUNTS = 2
    """Words alone, each worth the number of times that it occurs."""


@dataclass(frozen=True, eq=False)
class Tokens:
    """A CSR matrix of texts by tokens. A row lists each of its tokens once, in no set order.

    The tokens are numbered words first, and spelled on demand, as a tally drops most of a large
    corpus's pairs.
    """

    indptr: NDArray[np.int64]
    indices: NDArray[np.int32]
    values: NDArray[np.float64]
    words: list[str]
    pairs: NDArray[np.int32]  # (pairs, 2), of places among the words

    @property
    def n_tokens(self) -> int:
        return len(self.words) + len(self.pairs)

    @cached_property
    def vocabulary(self) -> list[str]:
        return list(self.spelled(np.arange(self.n_tokens)).to_pylist())

    def spelled(self, places: NDArray[np.int64]) -> pa.Array:
        """The tokens at these places, which are in ascending order."""
        n_words = len(self.words)
        single, paired = np.split(places, [places.searchsorted(n_words)])
        left, right = self.pairs[paired - n_words].T
        words, alone = arrow_strings(self.words), stands_alone(self.words).view(np.int8)
        spaces = arrow_strings([" ", ""]).take(arrow_numbers(alone[left] & alone[right]))
        halves = words.take(arrow_numbers(left)), words.take(arrow_numbers(right))
        joined = pc.binary_join_element_wise(*halves, spaces)
        return pa.concat_arrays([words.take(arrow_numbers(single)), joined])


def tokenize(texts: pa.Array, tokenizer: Tokenizer = Tokenizer.WORDS_AND_PAIRS) -> Tokens:
    """Turn each text into a row of tokens. A null or wordless text is an empty row."""
    words = split_words(texts)
    return _word_counts(words) if tokenizer == Tokenizer.WORD_COUNTS else _words_and_pairs(words)


def tokenize_one(text: str, tokenizer: Tokenizer) -> dict[str, float]:
    """One text's row of `tokenize`: each token, and its worth."""
    words = words_of(text)
    if tokenizer == Tokenizer.WORD_COUNTS:
        return {word: float(count) for word, count in Counter(words).items()}
    if text.isascii() and "$" not in text:  # then no word stands alone
        pairs = list(map(" ".join, pairwise(words)))
    else:
        neighbours = pairwise(zip(words, stands_alone(words).tolist(), strict=True))
        pairs = [
            a + " " * (not (a_alone and b_alone)) + b for (a, a_alone), (b, b_alone) in neighbours
        ]
    tokens = dict.fromkeys(words + pairs)
    return dict.fromkeys(tokens, round(max(len(tokens), 1) ** -0.5 / _GRAIN) * _GRAIN)


def _word_counts(words: Words) -> Tokens:
    n_words = max(len(words.spellings), 1)
    row_keys = np.arange(len(words.indptr)) * n_words
    keys = np.repeat(row_keys[:-1], np.diff(words.indptr)) + words.codes
    keys, counts = np.unique(keys, return_counts=True)
    indptr, indices = keys.searchsorted(row_keys), (keys % n_words).astype(np.int32)
    no_pairs = np.empty((0, 2), np.int32)
    return Tokens(indptr.astype(np.int64), indices, counts.astype(float), words.spellings, no_pairs)


def _words_and_pairs(words: Words) -> Tokens:
    n_words, pair_codes = len(words.spellings), np.full(len(words.codes), -1, np.int32)
    pairs, order = np.empty((len(words.codes), 2), np.int32), np.empty(len(words.codes), np.uint32)
    ends, latest = np.zeros(n_words + 1, np.int64), np.full(n_words, -1, np.int32)
    n_pairs = _number_pairs(words.indptr, words.codes, ends, order, latest, pairs, pair_codes)

    indptr, indices = np.zeros_like(words.indptr), np.empty(2 * len(words.codes), np.int32)
    last_row = np.full(n_words + n_pairs, -1, np.int32)
    _list_once(words.indptr, words.codes, pair_codes, last_row, indptr, indices)
    lengths = np.diff(indptr)
    values = np.repeat(np.rint(np.maximum(lengths, 1) ** -0.5 / _GRAIN) * _GRAIN, lengths)
    return Tokens(indptr, indices[: indptr[-1]], values, words.spellings, pairs[:n_pairs].copy())


def looks_like_text(codes: Array, distinct: list[str]) -> bool:
    """Whether a column, given as each row's place among its distinct cells, is free text.

    Text is made of phrases, which codes and addresses are not. Unlike the names of categories, its
    phrases are mostly new, or else too many and too long to be a list of choices.
    """
    values = sorted(filter(None, distinct))
    inspected = values[:: len(values) // _VALUES_INSPECTED + 1]
    if (joined := "".join(inspected)).isascii() and joined.isprintable() and " " not in joined:
        return False
    lengths = np.array([*map(length_in_words, inspected)])
    if np.median(lengths) < 2:
        return False
    counts = np.bincount(codes, minlength=len(distinct))[[*map(bool, distinct)]]
    mostly_new = 2 * counts[counts <= 1].sum() >= counts.sum()
    too_many = any(
        len(values) >= choices and lengths.mean() >= words for choices, words in _PAST_CATEGORIES
    )
    return bool(mostly_new or too_many)


def length_in_words(value: str) -> float:
    """Count spaced words that hold no digit, and two unspaced characters as one word."""
    opening = value[:_CHARACTERS_INSPECTED]
    spaced = sum(map(_is_plain_word, opening.split()))
    if opening.isascii():
        return spaced
    return max(spaced, int(stands_alone(list(opening)).sum()) / 2)


def _is_plain_word(word: str) -> bool:
    return word.isalpha() or (any(map(str.isalpha, word)) and not any(map(str.isdigit, word)))


@kernel
def _number_pairs(
    indptr: NDArray[np.int64],
    codes: NDArray[np.int32],
    ends: NDArray[np.int64],
    order: NDArray[np.uint32],
    latest: NDArray[np.int32],
    pairs: NDArray[np.int32],
    pair_codes: NDArray[np.int32],
) -> int:
    """List the distinct pairs, and code the one that ends at each word, on from the words' codes.

    A counting sort by the left word takes the place of a hash table, which is slower and larger.
    """
    n_words = len(latest)
    for row in range(len(indptr) - 1):
        for at in range(indptr[row] + 1, indptr[row + 1]):
            ends[codes[at - 1] + 1] += 1
    for left in range(n_words):
        ends[left + 1] += ends[left]
    for row in range(len(indptr) - 1):
        for at in range(indptr[row] + 1, indptr[row + 1]):
            order[ends[codes[at - 1]]] = at
            ends[codes[at - 1]] += 1

    n_pairs = start = 0
    for left in range(n_words):
        first_pair = n_pairs
        for place in range(start, ends[left]):
            right = codes[order[place]]
            if latest[right] < first_pair:  # its latest pair is with an earlier left word
                latest[right], pairs[n_pairs, 0], pairs[n_pairs, 1] = n_pairs, left, right
                n_pairs += 1
            pair_codes[order[place]] = n_words + latest[right]
        start = ends[left]
    return n_pairs


@kernel
def _list_once(
    word_indptr: NDArray[np.int64],
    word_codes: NDArray[np.int32],
    pair_codes: NDArray[np.int32],
    last_row: NDArray[np.int32],
    indptr: NDArray[np.int64],
    indices: NDArray[np.int32],
) -> None:
    """Gather each row's words and pairs, leaving out repeats. A first word's pair code is -1."""
    listed = 0
    for row in range(len(word_indptr) - 1):
        for word in range(word_indptr[row], word_indptr[row + 1]):
            for token in (word_codes[word], pair_codes[word]):
                if token >= 0 and last_row[token] != row:
                    last_row[token] = row
                    indices[listed] = token
                    listed += 1
        indptr[row + 1] = listed
