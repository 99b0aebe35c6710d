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
    """A CSR matrix of texts by tokens. A row lists each of its tokens once, in no set order."""

    indptr: NDArray[np.int64]
    indices: NDArray[np.int32]
    values: NDArray[np.float64]
    spellings: pa.Array  # not Python strings, since a tally drops most of a large corpus's tokens
    n_words: int  # the first spellings; the others are pairs

    @cached_property
    def vocabulary(self) -> list[str]:
        return list(self.spellings.to_pylist())

    def spelled(self, places: NDArray[np.int64]) -> pa.Array:
        return self.spellings.take(arrow_numbers(places))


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
    spellings = arrow_strings(words.spellings)
    return Tokens(
        indptr.astype(np.int64), indices, counts.astype(np.float64), spellings, len(spellings)
    )


def _words_and_pairs(words: Words) -> Tokens:
    pair_codes, spellings = _neighbouring_pairs(words)
    indptr = np.zeros_like(words.indptr)
    indices = np.empty(len(words.codes) + len(pair_codes), np.int32)
    last_row = np.full(len(spellings), -1, np.int64)
    _list_once(words.indptr, words.codes, pair_codes, last_row, indptr, indices)
    lengths = np.diff(indptr)
    values = np.repeat(np.rint(np.maximum(lengths, 1) ** -0.5 / _GRAIN) * _GRAIN, lengths)
    return Tokens(indptr, indices[: indptr[-1]], values, spellings, len(words.spellings))


def looks_like_text(values: list[str], counts: NDArray[np.number]) -> bool:
    """Whether a column with these distinct values, seen so many times each, is free text.

    Text is made of phrases, which codes and addresses are not. Unlike the names of categories, its
    phrases are mostly new, or else too many and too long to be a list of choices.
    """
    stride = len(values) // _VALUES_INSPECTED + 1
    lengths = np.array([length_in_words(value) for value in values[::stride]])
    if not len(lengths) or np.median(lengths) < 2:
        return False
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
    return any(map(str.isalpha, word)) and not any(map(str.isdigit, word))


def _neighbouring_pairs(words: Words) -> tuple[NDArray[np.int32], pa.Array]:
    """Code the pair that ends at each word but a text's first, numbering on from the words.

    Also give the spellings of the words and then of the pairs.
    """
    spellings = words.spellings
    follows = np.ones(len(words.codes) + 1, np.bool_)
    follows[words.indptr] = False
    keys = (words.codes[:-1] * np.int64(len(spellings)) + words.codes[1:])[follows[1:-1]]
    pairs = arrow_numbers(keys).dictionary_encode()

    left, right = np.divmod(np.from_dlpack(pairs.dictionary), len(spellings))
    alone = stands_alone(spellings)
    spelled = arrow_strings(spellings)
    spaces = arrow_strings([" ", ""]).take(
        arrow_numbers((alone[left] & alone[right]).view(np.int8))
    )
    halves = spelled.take(arrow_numbers(left)), spelled.take(arrow_numbers(right))
    codes = np.add(np.from_dlpack(pairs.indices), len(spellings), dtype=np.int32)
    return codes, pa.concat_arrays([spelled, pc.binary_join_element_wise(*halves, spaces)])


@kernel
def _list_once(
    word_indptr: NDArray[np.int64],
    word_codes: NDArray[np.int32],
    pair_codes: NDArray[np.int32],
    last_row: NDArray[np.int64],
    indptr: NDArray[np.int64],
    indices: NDArray[np.int32],
) -> None:
    """Gather each row's words and pairs, leaving out repeats."""
    listed = pair = 0
    for row in range(len(word_indptr) - 1):
        for word in range(word_indptr[row], word_indptr[row + 1]):
            code = pair_code = word_codes[word]
            if word > word_indptr[row]:
                pair_code = pair_codes[pair]
                pair += 1
            for token in (code, pair_code):
                if last_row[token] != row:
                    last_row[token] = row
                    indices[listed] = token
                    listed += 1
        indptr[row + 1] = listed
