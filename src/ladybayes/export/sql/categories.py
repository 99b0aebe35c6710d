"""Matching a database's cell to a category, by the rule of `Levels.cell_of`."""

import re
from collections import Counter, defaultdict

from sqlglot.expressions import Expr

from ladybayes.export.spellings import CategoryKeys, with_equivalents
from ladybayes.export.sql.expressions import as_double, by_range, call, case, double, whole
from ladybayes.export.sql.query import Query

# How databases spell the floats that Python names otherwise. The empty name is a missing cell's.
_FLOAT_SPELLINGS = {
    "": ["NaN", "nan", "-nan"],
    "inf": ["Infinity", "Inf", "9.0e+999"],
    "-inf": ["-Infinity", "-Inf", "-9.0e+999"],
}
_STORED_BOOLEANS = {"true": ["1"], "false": ["0"]}
_DATE = re.compile(r"\d{4}-\d\d-\d\d( \d\d:\d\d:\d\d)?")

_MOST_COMPARISONS = 64
_MOST_SPLITS = 3  # SQLite's parser takes only so much nesting
_CHARACTERS_TRIED = 40


def category_cell(spellings: CategoryKeys, text: Expr, query: Query) -> Expr:
    """`text` is the cell as the dialect's `text` reads it, and empty where it is NULL."""
    dialect = query.dialect
    may_be_floats = not spellings.exact.keys().isdisjoint(["inf", "-inf"]) or spellings.by_value
    aliases = dict(_FLOAT_SPELLINGS) if may_be_floats else {}
    if not dialect.has_booleans:
        aliases |= _STORED_BOOLEANS
    exact, lowered = _with_aliases(spellings.exact, aliases), _lowered(spellings.by_case)
    if not dialect.normalises:
        exact, lowered = with_equivalents(exact), with_equivalents(lowered)
    # A text in both lists stays in one: the exact if it has no letter case, and else the lowered.
    lowered = {key: at for key, at in lowered.items() if key.upper() != key or key not in exact}
    exact = {key: at for key, at in exact.items() if not (key.isascii() and lowered.get(key) == at)}
    attempts = [_by_text(text, exact, query), _by_text(call("LOWER", text), lowered, query)]
    if numbers := sorted(spellings.by_value.items()):
        numeral = case([(dialect.reading(dialect.is_numeral, text), as_double(text))])
        attempts.append(_by_number(query.shared("numeral", numeral), numbers))
    return call("COALESCE", *attempts, whole(spellings.unseen))


def _with_aliases(places: dict[str, int], aliases: dict[str, list[str]]) -> dict[str, int]:
    spellings = dict(places)
    for name, at in places.items():
        others = aliases.get(name, [])
        if date := _DATE.fullmatch(name):
            moment = name if date[1] else f"{name} 00:00:00"
            others = [moment, f"{moment}.000", f"{moment}.000000"]
        for alias in others:
            spellings.setdefault(alias, at)
    return spellings


def _lowered(places: dict[str, int]) -> dict[str, int]:
    """What LOWER makes of these texts. In some databases it knows only ASCII, or no final sigma."""
    return {
        lowered: at
        for text, at in places.items()
        for lowered in (text.encode().lower().decode(), text.replace("Σ", "σ").lower())
    }


def _by_text(text: Expr, places: dict[str, int], query: Query, splits: int = _MOST_SPLITS) -> Expr:
    """Find text among names, or else NULL.

    Many names are first told apart by single characters, as their order depends on collation.
    """
    if len(places) <= _MOST_COMPARISONS or not splits:
        return case([(query.text(name), whole(at)) for name, at in places.items()], of=text)

    in_hex = query.dialect.in_hex
    units = {name: name.encode() if in_hex else name for name in places}

    def evenness(position: int) -> int:
        sizes = Counter(each[position : position + 1] for each in units.values()).values()
        return -sum(size * size for size in sizes)

    position = max(range(min(max(map(len, units.values())), _CHARACTERS_TRIED)), key=evenness)
    groups: dict[str, dict[str, int]] = defaultdict(dict)
    for name, at in places.items():
        unit = units[name][position : position + 1]
        groups[unit.hex() if isinstance(unit, bytes) else unit][name] = at
    branches = [
        (query.text(unit), _by_text(text, own, query, splits - 1)) for unit, own in groups.items()
    ]
    if in_hex:
        text, position = query.dialect.reading(in_hex, text), 2 * position
    return case(branches, of=call("SUBSTR", text, whole(position + 1), whole(2 if in_hex else 1)))


def _by_number(value: Expr, places: list[tuple[float, int]]) -> Expr:
    """Find a value among sorted numbers, or else NULL."""
    runs = [places[at : at + _MOST_COMPARISONS] for at in range(0, len(places), _MOST_COMPARISONS)]
    found = [case([(double(number), whole(at)) for number, at in run], of=value) for run in runs]
    return by_range(value, [double(run[-1][0]) for run in runs[:-1]], found)
