"""How a column's values fall into the cells of a table: by bin or by category."""

import itertools
import re
from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TypeVar

import numpy as np

from ladybayes.arrays import Codes, Floats, Integers
from ladybayes.data.names import NUMERAL, SHORT_TRUTH_PAIRS, TRUTH_PAIRS, category_name
from ladybayes.data.numerals import BLANKS
from ladybayes.data.table import Table
from ladybayes.scoring.calendar import PART_VALUES, CalendarPart

# After an axis's own cells come two more. As indices, they count from the end.
MISSING = -2
UNSEEN = -1  # an unknown category, an absent key, or a number that is infinite or out of range

_CODES = re.compile(r"((0|-?[1-9]\d{0,8})(,|\Z))++", re.ASCII)

Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class Bins:
    """Bins that are closed on the right: the first ends at `edges[0]`, and the last has no end.

    A value outside `known` is UNSEEN. With a `part`, the bins are of that part of a date.
    """

    column: str
    edges: tuple[float, ...]
    part: CalendarPart | None = None
    known: tuple[float, float] | None = None  # the least and the greatest value, both included

    @classmethod
    def of_part(cls, column: str, part: CalendarPart) -> "Bins":
        """A bin for each value that this part of a date can take."""
        return cls(column, tuple([value + 0.5 for value in PART_VALUES[part][:-1]]), part)

    @property
    def n_cells(self) -> int:
        return len(self.edges) + 3

    @property
    def middles(self) -> Floats:
        """A value in each bin. The two open bins are taken to be as narrow as the narrowest."""
        edges = np.array(self.edges)
        if not len(edges):
            return np.zeros(1)
        narrowest = np.diff(edges).min() if len(edges) > 1 else 1.0
        edges = np.concatenate([[edges[0] - narrowest], edges, [edges[-1] + narrowest]])
        middles: Floats = edges[:-1] / 2 + edges[1:] / 2
        return middles


@dataclass(frozen=True)
class Levels:
    """Named categories. A tally adds to the names, unless they are `closed`."""

    column: str
    names: tuple[str, ...] = ()
    closed: bool = False

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Levels, (self.column, self.names, self.closed)  # without what is cached

    @property
    def n_cells(self) -> int:
        return len(self.names) + 2

    @cached_property
    def places(self) -> dict[str, int]:
        """Each name's cell. The empty name is that of a missing cell."""
        return dict(zip((*self.names, ""), range(len(self.names) + 1), strict=True))

    def joined(self, other: "Levels") -> "Levels":
        """These names, and after them the other's new ones."""
        new = tuple(itertools.filterfalse(self.places.__contains__, other.names))
        return Levels(self.column, self.names + new) if new else self

    def cell_of(self, value: object) -> int:
        """The cell of one value. Its `category_name` is looked up, until it is found:

        1. in `places`;
        2. in lower case, in `folded`;
        3. if it is a NUMERAL, as a number in `by_value`.
        """
        if isinstance(value, str) and value in self.places:
            return self.places[value]
        name = category_name(value)
        if name in self.places:
            return self.places[name]
        if name.lower() in self.folded:
            return self.folded[name.lower()]
        number = float(name) if NUMERAL.fullmatch(name) else np.nan
        return self.by_value.get(number, self.n_cells + UNSEEN)

    @cached_property
    def folded(self) -> dict[str, int]:
        """The cells of lower-case texts that can mean only one of the names, or a blank."""
        folded = _unambiguous((name.lower(), cell) for cell, name in enumerate(self.names))
        if self.names and all(map(NUMERAL.fullmatch, self.names)):
            folded |= dict.fromkeys(map(str.lower, BLANKS), self.places[""])
        return self._truths | folded

    @cached_property
    def by_value(self) -> dict[float, int]:
        """The cells of the numbers that only one name spells, as 01234 spells 1234."""
        numerals = filter(NUMERAL.fullmatch, self.names)
        truths = {float(word): cell for word, cell in self._truths.items() if word.isdigit()}
        return truths | _unambiguous((float(name), self.places[name]) for name in numerals)

    @cached_property
    def _truths(self) -> dict[str, int]:
        """Where the names hold one pair of words for no and yes, the cells of the other pairs."""
        cells = {name.lower(): cell for cell, name in enumerate(self.names)}
        if any(map(NUMERAL.fullmatch, cells.keys() - {"0", "1"})):
            return {}
        pairs = [pair for pair in TRUTH_PAIRS if not cells.keys().isdisjoint(pair)]
        pairs += [pair for pair in SHORT_TRUTH_PAIRS if cells.keys() == set(pair)]
        if len(pairs) != 1 or len(cells) < len(self.names):
            return {}
        words = (zip(other, pairs[0], strict=True) for other in TRUTH_PAIRS)
        return {word: cells[own] for word, own in itertools.chain(*words) if own in cells}

    def cells_in(self, table: Table) -> Codes:
        codes, spellings = table.column(self.column).spelled
        cells = np.fromiter(
            map(self.places.get, spellings, itertools.repeat(-1)), np.int32, len(spellings)
        )
        for at in (cells < 0).nonzero()[0].tolist():  # spelled in another way, or unseen
            cells[at] = self.cell_of(spellings[at])
        return cells.take(codes)

    @cached_property
    def by_code(self) -> Floats | None:
        """For names that are whole numbers near enough together, an index.

        It holds the least number, the cell of each number from there up, MISSING and UNSEEN.
        """
        return _code_keys(self.names) if self.names and self.names[0][-1].isdigit() else None


def _unambiguous(pairs: Iterable[tuple[Key, int]]) -> dict[Key, int]:
    listed = list(pairs)
    uses = Counter(key for key, _ in listed)
    return {key: cell for key, cell in listed if uses[key] == 1}


@lru_cache(maxsize=16)  # many columns have the same codes
def _code_keys(names: tuple[str, ...]) -> Floats | None:
    codes = whole_numbers(names)
    if codes is None or np.ptp(codes) > 8 * len(codes) + 4096:
        return None
    least = codes.min()
    keys = np.full(np.ptp(codes) + 4, len(names) + 1.0)
    keys[0], keys[1 + codes - least], keys[MISSING] = least, np.arange(len(codes)), len(codes)
    return keys


def whole_numbers(names: tuple[str, ...]) -> Integers | None:
    """The numbers that these categories name, if all do."""
    joined = ",".join(names)
    if names and (not _CODES.fullmatch(joined) or joined.count(",") >= len(names)):
        return None
    return np.fromiter(map(int, names), np.int64, len(names))


@lru_cache(maxsize=16)
def numerals(count: int) -> tuple[str, ...]:
    """The names of the codes from 0 up."""
    return tuple(map(str, range(count)))


Axis = Bins | Levels
