"""Names, numbers and shares, written for a reader."""

import re

import numpy as np

from ladybayes.data.dates import SECONDS_A_DAY
from ladybayes.data.schema import Kind

_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_FARTHEST_DAY = 1e9


def short(text: object, most: int = 40) -> str:
    """One line of at most so many characters, with none that XML forbids.

    >>> short("two\\nlong lines", 9)
    'two long…'
    """
    line = _UNPRINTABLE.sub(" ", str(text)[: most + 1])
    return line if len(line) <= most else line[: most - 1] + "…"


def amount(value: float, kind: Kind = Kind.NUMBER, digits: int = 3) -> str:
    """A value of a number or date column. A large number keeps all its whole digits.

    >>> [amount(0.12345), amount(1999.6), amount(77516), amount(19723.2, Kind.DATE)]
    ['0.123', '2000', '77,516', '2024-01-01']
    """
    if kind is Kind.DATE and abs(value) < _FARTHEST_DAY:
        moment = np.datetime64(round(value * SECONDS_A_DAY), "s")
        return str(moment).replace("T", " ")[: -9 if digits <= 3 else -3]
    if 10 ** (digits - 1) <= abs(value) < 1e10:
        return f"{value:,.0f}" if abs(value) >= 1e4 else f"{value:.0f}"
    return f"{value + 0.0:.{digits}g}"


def amounts(values: list[float], kind: Kind) -> list[str]:
    """Several values, with digits enough to tell them apart."""
    for digits in range(3, 16):
        texts = [amount(value, kind, digits) for value in values]
        if len(set(texts)) == len(set(values)):
            break
    return texts


def percent(share: float, decimals: int = 0) -> str:
    """A share, never rounded to none or to all.

    >>> [percent(share) for share in (0, 0.002, 0.5, 0.9999, 1, float("nan"))]
    ['0%', '<1%', '50%', '>99%', '100%', '–']
    """
    step = 10.0 ** -(decimals + 2)
    if np.isnan(share):
        return "–"
    if 0 < share <= step / 2:
        return f"<{step:.{decimals}%}"
    if 1 - step / 2 <= share < 1:
        return f">{1 - step:.{decimals}%}"
    return f"{share:.{decimals}%}"


def counted(number: float, noun: str, plural: str | None = None) -> str:
    """
    >>> counted(1, "row"), counted(1200, "class", "classes")
    ('1 row', '1,200 classes')
    """
    return f"{number:,.0f} {noun if number == 1 else plural or noun + 's'}"


def in_words(names: list[str]) -> str:
    """
    >>> in_words(["a", "b", "c"])
    'a, b and c'
    """
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def quoted(name: object) -> str:
    return f"“{short(name)}”"


def rows_text(rows: float) -> str:
    return f"{rows:,.0f}" if rows % 1 == 0 else f"{rows:,.1f}"
