"""The other spellings of categories, listed for runtimes that cannot work them out."""

from collections.abc import Iterator, Mapping

from ladybayes.data.names import category_name, equivalent_spellings
from ladybayes.scoring.axes import Levels

SPACES = "".join(filter(str.isspace, map(chr, range(0x3001))))
"""What Python strips from the ends of a cell."""

BOUNDED_NUMERAL = "-?[0-9]{1,15}([.][0-9]{1,40})?([eE][-+]?([01]?[0-9]{1,2}|2[0-5][0-9]))?"
"""As NUMERAL in data/names.py, but so that a cast of what it matches cannot overflow."""


def in_usual_cases(levels: Levels) -> Iterator[tuple[str, int]]:
    """Each of the folded names in lower, upper, title and sentence case, with its cell."""
    for name, cell in levels.folded.items():
        for spelling in dict.fromkeys([name, name.upper(), name.title(), name.capitalize()]):
            if spelling.lower() == name:
                yield spelling, cell


def with_equivalents(cells: Mapping[str, int]) -> dict[str, int]:
    """These texts, and those that Unicode's NFC would turn into them."""
    return {each: cell for text, cell in cells.items() for each in equivalent_spellings(text)}


def as_whole_floats(levels: Levels) -> dict[str, int]:
    """Texts such as 7.0, for the whole numbers that `by_value` does not find."""
    return {
        f"{name}.0": cell
        for name, cell in levels.places.items()
        if name.isascii() and name.removeprefix("-").isdigit() and names_a_float(name)
        if float(name) not in levels.by_value
    }


def names_a_float(name: str) -> bool:
    try:
        return category_name(float(name)) == name
    except ValueError:
        return False
