"""When two cells are one category, and how a class is written."""

import itertools
import re
import unicodedata
from collections import defaultdict
from functools import cache

import numpy as np

NUMERAL = re.compile(r"-?\d{1,15}(\.\d{1,40})?([eE][-+]?[0-2]?\d{1,2})?", re.ASCII)
"""Text that has a number's value. Longer digits are codes, which a float would round."""

TRUTH_PAIRS = [("0", "1"), ("false", "true"), ("no", "yes")]
SHORT_TRUTH_PAIRS = [("f", "t"), ("n", "y"), ("否", "是")]  # only where there is no third name

_TRUTH_WORDS = frozenset(word for pair in TRUTH_PAIRS for word in pair if word.isalpha())
_WHOLE_FLOAT = re.compile(r"-?(0|[1-9]\d{0,14})\.0|-?\d(\.\d+)?e\+1[67]", re.ASCII)
_MOST_SPELLINGS = 256


def category_name(value: object) -> str:
    """Name the category of a cell. A blank cell has the empty name.

    >>> [category_name(value) for value in (1, 1.0, "1.0", "01", "3.10", True, "TRUE", " a ", None)]
    ['1', '1', '1', '01', '3.10', 'true', 'true', 'a', '']
    """
    if not isinstance(value, str):
        return "" if is_missing(value) else category_name(class_name(value))
    text = value.strip()
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).replace("\xa0", " ")
    if text[-1:].isdigit():
        return class_name(float(text)) if _WHOLE_FLOAT.fullmatch(text) else text
    return folded if len(text) <= 5 and (folded := text.lower()) in _TRUTH_WORDS else text


def class_name(label: object) -> str:
    """Write a label as text, a whole number without its decimal point."""
    if isinstance(label, float | np.floating) and label.is_integer() and abs(float(label)) < 1e18:
        return str(int(label))
    return label.decode(errors="replace") if isinstance(label, bytes) else str(label)


def is_missing(value: object) -> bool:
    """Whether this is None, NaN, NaT or pandas' NA."""
    unequal = value != value
    return value is None or not isinstance(unequal, bool | np.bool_) or bool(unequal)


def equivalent_spellings(name: str) -> list[str]:
    """The texts that Unicode's NFC turns into this name, for runtimes that cannot normalise.

    >>> [len(spelling) for spelling in equivalent_spellings("café")]
    [4, 5, 5]
    """
    if name.isascii():
        return [name]
    mixtures = map("".join, itertools.product(*map(_spellings_of_letter, name)))
    decomposed = unicodedata.normalize("NFD", name)
    return list(dict.fromkeys([name, decomposed, *itertools.islice(mixtures, _MOST_SPELLINGS)]))


@cache
def _spellings_of_letter(letter: str) -> list[str]:
    """Composed, decomposed with its marks in any order, partly composed, or a duplicate code."""
    if letter.isascii():
        return [letter]
    base, *marks = list(unicodedata.normalize("NFD", letter))
    spellings = [letter, *_duplicates()[letter]]
    for order in itertools.permutations(marks):
        for composed in range(len(marks)):
            start = unicodedata.normalize("NFC", base + "".join(order[:composed]))
            rest = itertools.product(*([mark, *_duplicates()[mark]] for mark in order[composed:]))
            spellings += [start + "".join(each) for each in rest]
    return [each for each in spellings if unicodedata.normalize("NFC", each) == letter]


@cache
def _duplicates() -> defaultdict[str, list[str]]:
    """For each letter, the other codes that Unicode has for it, such as the ohm sign for omega."""
    duplicates = defaultdict(list)
    for letter in map(
        chr, itertools.chain(range(0x300, 0x2400), range(0xF900, 0xFB50), range(0x2F800, 0x2FA20))
    ):
        if not unicodedata.is_normalized("NFC", letter):
            duplicates[unicodedata.normalize("NFC", letter)].append(letter)
    return duplicates
