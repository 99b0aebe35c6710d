"""Names, numbers and shares, written for a reader."""

import math
import os.path
import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from ladybayes.arrays import positions_of
from ladybayes.data.dates import SECONDS_A_DAY
from ladybayes.data.schema import Kind
from ladybayes.i18n import N_, _, current_language

_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_FARTHEST_DAY = 1e9
_KINDS = {N_("number"), N_("category"), N_("date"), N_("text"), N_("pair"), N_("interaction")}


def short(text: object, most: int = 40) -> str:
    """One line of at most so many characters, with none that XML forbids.

    >>> short("two\\nlong lines", 9)
    'two long…'
    """
    line = _UNPRINTABLE.sub(" ", str(text)[: most + 1])
    return line if len(line) <= most else line[: most - 1] + "…"


def short_names(names: Sequence[str], most: int = 40) -> list[str]:
    """Cut names short, and keep them distinct: by where they differ, or else by a number.

    >>> short_names(["Customer account closed", "Customer account retained", "New"], 14)
    ['Cust…closed', 'Cust…retained', 'New']
    """
    cut = [short(name, most) for name in names]
    for places in (places for places in positions_of(cut).values() if len(places) > 1):
        shared = os.path.commonprefix([names[at] for at in places])  # noqa: RUF071
        start = len(shared) - len(re.split(r"[\W_]", shared)[-1][-most // 4 :])
        for at in (at for at in places if len(names[at]) > most and start > most // 3):
            rest = short(names[at][start:], most - 1)
            cut[at] = f"{names[at][: min(most // 3, most - 1 - len(rest))]}…{rest}"
    uses = Counter(cut)
    return [name if uses[name] == 1 else f"{name} ({at + 1})" for at, name in enumerate(cut)]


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


def times(log_odds: float) -> str:
    """What evidence multiplies the odds of the class that it favours by.

    >>> [times(log_odds) for log_odds in (0, 0.04, -0.7, 4.6, 50)]
    ['×1', '×1.04', '×2', '×99', '×1,000,000+']
    """
    factor = math.exp(min(abs(log_odds), 14))
    if factor > 1.1e6:
        return "×1,000,000+"
    return f"×{float(f'{factor:.{3 if factor < 1.1 else 2}g}'):,.7g}"


def joined_by_and(names: list[str]) -> str:
    """
    >>> joined_by_and(["a", "b", "c"])
    'a, b and c'
    """
    first = _(", ").join(names[:-1])
    return _("{first} and {last}", first=first, last=names[-1]) if first else "".join(names)


def some_of(names: Sequence[str], most: int = 5) -> str:
    """
    >>> some_of("abcd", 2)
    '“a”, “b” and 2 more'
    """
    first, more = _(", ").join(map(quoted, names[:most])), len(names) - most
    return _("{first} and {more:,} more", first=first, more=more) if more > 0 else first


def paragraph(sentences: Iterable[str]) -> str:
    """Chinese leaves no space between sentences."""
    return ("" if current_language() == "zh" else " ").join(filter(None, sentences))


def kind_name(kind: str) -> str:
    """Of a column, or of a term that joins several."""
    return _(str(kind)) if kind in _KINDS else kind


def quoted(name: object) -> str:
    return f"“{short(name)}”"


def rows_text(rows: float) -> str:
    return f"{rows:,.0f}" if rows % 1 == 0 else f"{rows:,.1f}"
