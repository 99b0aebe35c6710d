"""Cutting text, in any script, into words.

Where a script leaves no space between words, each character with its marks stands for a word, and
so does each emoji.
"""

import re
import sys
import unicodedata
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ladybayes.compiling import kernel

# What a character does to the word in progress.
_BREAKS, _EXTENDS, _MARKS, _STANDS_ALONE, _IS_SKIPPED = range(5)

_ROLE_BY_CATEGORY = {
    **dict.fromkeys(["Lu", "Ll", "Lt", "Lm", "Lo", "Nd", "Nl", "No"], _EXTENDS),
    **dict.fromkeys(["Mn", "Mc", "Me"], _MARKS),
    **dict.fromkeys(["So", "Sc"], _STANDS_ALONE),
    "Cf": _IS_SKIPPED,  # joiners, soft hyphens and direction marks
}
_UNSPACED_SCRIPTS = [
    (0x0E00, 0x0FFF),  # Thai, Lao, Tibetan
    (0x1000, 0x109F),  # Burmese
    (0x1780, 0x17FF),  # Khmer
    (0x1950, 0x19DF),  # Tai Le, New Tai Lue
    (0x1A00, 0x1AAF),  # Buginese, Tai Tham
    (0x1B00, 0x1B7F),  # Balinese
    (0x3000, 0x312F),  # kana, Bopomofo
    (0x31A0, 0xA4CF),  # Han, Yi
    (0xA980, 0xA9FF),  # Javanese, more Burmese
    (0xAA60, 0xAADF),  # more Burmese, Tai Viet
    (0xF900, 0xFAFF),  # more Han
]
# By range, so that emoji and Han newer than this Python's Unicode tables count too.
_FIXED_ROLES = [
    (0x200B, 0x200B, _BREAKS),  # zero-width space
    (0xFE00, 0xFE0F, _IS_SKIPPED),  # variation selectors
    (0x1F000, 0x1FAFF, _STANDS_ALONE),  # emoji
    (0x1F3FB, 0x1F3FF, _IS_SKIPPED),  # skin tones
    (0x20000, 0x3FFFF, _STANDS_ALONE),  # rare Han
    (0xE0000, 0xE01EF, _IS_SKIPPED),  # tags and more variation selectors
]
LONGEST_WORD = 100  # characters; past this it is encoded data, which must not swell a model
_WORD_IN_ROLES = re.compile(f"{_EXTENDS:c}[{_EXTENDS:c}{_MARKS:c}]*|{_STANDS_ALONE:c}{_MARKS:c}*")
_ASCII_WORD = re.compile("[a-z0-9]+|[$]")


class Words(NamedTuple):
    """Text `i` has the words `codes[indptr[i] : indptr[i + 1]]`, in reading order."""

    indptr: NDArray[np.int64]
    codes: NDArray[np.int32]
    spellings: list[str]


def split_words(texts: pa.Array) -> Words:
    """Find each text's words, with letter case and Unicode's equivalent spellings unified."""
    texts = pc.utf8_normalize(texts.cast(pa.large_string()), form="NFKD")
    _, bounds, content = texts.buffers()
    starts = np.frombuffer(bounds, np.int64)[texts.offset :][: len(texts) + 1]
    source = np.frombuffer(content or b"", np.uint8)
    # Read-only whatever Arrow gave, so that the kernel has one signature.
    starts.flags.writeable = source.flags.writeable = False

    indptr = np.zeros(len(texts) + 1, np.int64)
    letters = np.empty(len(source), np.uint8)
    word_starts = np.empty(len(source) + 1, np.int64)
    _cut(source, starts, character_roles(), indptr, letters, word_starts)
    buffers = [None, pa.py_buffer(word_starts), pa.py_buffer(letters)]
    as_typed = pa.Array.from_buffers(pa.large_string(), indptr[-1], buffers).dictionary_encode()

    # Only the distinct words pass through Python.
    known: dict[str, int] = {}
    folded = [known.setdefault(_fold(word), len(known)) for word in as_typed.dictionary.to_pylist()]
    codes = np.array(folded, np.int32)[np.from_dlpack(as_typed.indices).view(np.int32)]
    return Words(indptr, codes, list(known))


def words_of(text: str) -> list[str]:
    """One text's words, as `split_words` finds them, without the cost of making arrays."""
    if text.isascii():
        return [word[:LONGEST_WORD] for word in _ASCII_WORD.findall(text.lower())]
    text = pc.utf8_normalize(pa.scalar(text, pa.string()), form="NFKD").as_py()
    roles, skipped = text.translate(character_roles().data), chr(_IS_SKIPPED)
    if skipped in roles:
        text = "".join([each for each, role in zip(text, roles, strict=True) if role != skipped])
        roles = roles.replace(skipped, "")
    return [_fold(text[word.start() : word.end()]) for word in _WORD_IN_ROLES.finditer(roles)]


def stands_alone(spellings: list[str]) -> NDArray[np.bool_]:
    """Which of these words are written with no space around them."""
    firsts = np.array([ord(word[0]) for word in spellings], np.intp)
    return np.asarray(character_roles()[firsts] == _STANDS_ALONE)


def _fold(word: str) -> str:
    if word.isascii():
        return word[:LONGEST_WORD].lower()
    # Folding leaves the dot of the Turkish capital İ on top of an i.
    return unicodedata.normalize("NFC", word[:LONGEST_WORD].casefold().replace("i\u0307", "i"))


@cache
def character_roles() -> NDArray[np.uint8]:
    """The role of each code point."""
    roles = np.full(sys.maxunicode + 1, _BREAKS, np.uint8)
    categories = map(unicodedata.category, map(chr, range(0x1F000)))
    roles[:0x1F000] = [_ROLE_BY_CATEGORY.get(category, _BREAKS) for category in categories]
    for first, last in _UNSPACED_SCRIPTS:
        script = roles[first : last + 1]
        script[script == _EXTENDS] = _STANDS_ALONE
    for first, last, role in _FIXED_ROLES:
        roles[first : last + 1] = role
    return roles


@kernel
def _cut(
    source: NDArray[np.uint8],
    starts: NDArray[np.int64],
    roles: NDArray[np.uint8],
    indptr: NDArray[np.int64],
    letters: NDArray[np.uint8],
    word_starts: NDArray[np.int64],
) -> None:
    """Copy the words of UTF-8 texts end to end into `letters`, as an Arrow string array."""
    words = written = 0
    for row in range(len(starts) - 1):
        at = starts[row]
        previous = _BREAKS
        while at < starts[row + 1]:
            point = np.int64(source[at])
            width = 1
            if point >= 0x80:
                width = 2 if point < 0xE0 else 3 if point < 0xF0 else 4
                point &= 0x7F >> width
                for byte in range(at + 1, at + width):
                    point = point << 6 | source[byte] & 0x3F
            role = roles[point]
            if role == _STANDS_ALONE or (role == _EXTENDS and previous != _EXTENDS):
                word_starts[words] = written
                words += 1
            if role != _MARKS and role != _IS_SKIPPED:
                previous = role
            if role != _IS_SKIPPED and previous != _BREAKS:
                for byte in range(at, at + width):
                    letters[written] = source[byte]
                    written += 1
            at += width
        indptr[row + 1] = words
    word_starts[words] = written
