"""The spellings of categories, listed for runtimes that match by name and cannot work them out."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from ladybayes.arrays import Mask
from ladybayes.data.names import NUMERAL, category_name, equivalent_spellings
from ladybayes.scoring.axes import MISSING, UNSEEN, Levels
from ladybayes.scoring.forms import Form, Lookup

Key = TypeVar("Key")

SPACES = "".join(filter(str.isspace, map(chr, range(0x3001))))
"""What Python strips from the ends of a cell."""

BOUNDED_NUMERAL = "-?[0-9]{1,15}([.][0-9]{1,40})?([eE][-+]?([01]?[0-9]{1,2}|2[0-5][0-9]))?"
"""As NUMERAL in data/names.py, but so that a cast of what it matches cannot overflow."""


@dataclass(frozen=True)
class CategoryKeys:
    """The cells of texts and numbers, in the order in which `Levels.cell_of` tries them."""

    exact: dict[str, int]
    by_case: dict[str, int]  # in lower, upper, title and sentence case
    by_value: dict[float, int]
    unseen: int

    @classmethod
    def of(cls, levels: Levels, is_listed: Mask | None = None) -> "CategoryKeys":
        """Of all the cells, or only of some."""

        def listed(cells: Mapping[Key, int]) -> dict[Key, int]:
            return {key: at for key, at in cells.items() if is_listed is None or is_listed[at]}

        exact, by_value = listed(levels.places), listed(levels.by_value)
        for name in filter(_names_a_whole_float, list(exact)):
            if float(name) not in by_value:
                exact.setdefault(f"{name}.0", exact[name])
            if not NUMERAL.fullmatch(name):  # so long that it may come with an exponent
                by_value[float(name)] = exact[name]
        by_case = {
            spelling: cell
            for name, cell in listed(levels.folded).items()
            for spelling in (name, name.upper(), name.title(), name.capitalize())
            if spelling.lower() == name
        }
        return cls(exact, by_case, by_value, levels.n_cells + UNSEEN)


def category_keys_in(forms: Iterable[Form]) -> dict[Levels, CategoryKeys]:
    """A category that every table scores as unseen is left out, as it may be one person's name."""
    is_listed: dict[Levels, Mask] = {}
    for lookup in (form for form in forms if isinstance(form, Lookup)):
        for at, axis in enumerate(lookup.axes):
            if isinstance(axis, Levels):
                rows = np.moveaxis(lookup.table, at, 0).reshape(axis.n_cells, -1)
                listed = is_listed.setdefault(axis, np.zeros(axis.n_cells, bool))
                listed |= (rows != rows[UNSEEN]).any(axis=1)
                listed[MISSING] = True
    return {levels: CategoryKeys.of(levels, listed) for levels, listed in is_listed.items()}


def with_equivalents(cells: Mapping[str, int]) -> dict[str, int]:
    """These texts, and those that Unicode's NFC would turn into them."""
    return {each: cell for text, cell in cells.items() for each in equivalent_spellings(text)}


def _names_a_whole_float(name: str) -> bool:
    is_digits = name.isascii() and name.removeprefix("-").isdigit()
    return is_digits and category_name(float(name)) == name
