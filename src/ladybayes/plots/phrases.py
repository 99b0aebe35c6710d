"""Tokens as a reader would say them.

In a script without spaces, tokens are single characters and pairs of them: scraps of words.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from ladybayes.arrays import Floats
from ladybayes.data.words import stands_alone
from ladybayes.display.privacy import LEAST_PEOPLE

_USUALLY, _LONGEST, _FEWEST_TEXTS = 0.5, 8, 2  # a share of a phrase's texts; characters


def as_phrases(tokens: Sequence[str], texts: Sequence[str]) -> dict[int, str]:
    """Phrases for these tokens, by their places. Of those that overlap, only the first is kept.

    `texts` are of different people, and show which characters usually stand around a token.
    """
    phrases = [_completed(token, texts) if _is_unspaced(token) else token for token in tokens]
    kept: dict[int, str] = {}
    for at, phrase in enumerate(phrases):
        if len(phrase) == 1:
            phrase = next(
                (other for other in phrases if _holds(other, phrase) and other != phrase), phrase
            )
        if phrase and not any(
            _holds(phrase, other) or _holds(other, phrase) for other in kept.values()
        ):
            kept[at] = phrase
    return kept


def by_clause(evidence: Mapping[str, Floats], text: str) -> dict[str, Floats]:
    """One text's evidence by token, with the unspaced tokens of each clause added up."""
    clauses = re.findall(r"\w+", text.casefold())
    totals: dict[str, Floats] = defaultdict(lambda: np.zeros(1))
    for token, own in evidence.items():
        scraps = [part for part in token.split() if _is_unspaced(part)]
        # A pair can straddle a comma, and then goes with its first character.
        sought = [*scraps, *(scrap[0] for scrap in scraps)]
        name = next((clause for scrap in sought for clause in clauses if scrap in clause), token)
        totals[name] = totals[name] + own
    return totals


def _completed(phrase: str, texts: Sequence[str]) -> str:
    """Grow a phrase by a character at a time, while most of its texts agree on one.

    A pair that few texts hold as it is spelled straddles a comma, and gives the empty phrase.
    """
    if texts and sum(phrase in text for text in texts) < _FEWEST_TEXTS:
        return ""
    while len(phrase) < _LONGEST and (texts := [text for text in texts if phrase in text]):
        longer: Counter[str] = Counter()
        for text in texts:
            start = text.index(phrase)
            end = start + len(phrase)
            longer.update([text[max(start - 1, 0) : end], text[start : end + 1]])
        least = max(_USUALLY * len(texts), LEAST_PEOPLE)
        usual = [each for each, count in longer.most_common(4) if count >= least]
        if not (usual := [each for each in usual if each != phrase and _is_unspaced(each)]):
            break
        phrase = usual[0]
    return phrase


def _is_unspaced(token: str) -> bool:
    return not token.isascii() and bool(stands_alone(list(token)).all())


def _holds(phrase: str, part: str) -> bool:
    return part in phrase if _is_unspaced(part) else f" {part} " in f" {phrase} "
