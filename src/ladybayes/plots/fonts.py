"""Finding fonts that have a label's characters, so that none is drawn as a box."""

import importlib.util
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from matplotlib import font_manager
from matplotlib.font_manager import FontProperties, fontManager

# Fonts with the Chinese forms of characters, on Linux, macOS and Windows.
_PREFERRED = ("Noto Sans CJK SC", "Source Han Sans SC", "PingFang SC", "Microsoft YaHei", "SimHei")
_PACKAGED = "noto_cjk_sans_jp_regular"


def lacking(text: str, families: list[str]) -> set[str]:
    """The characters that none of these font families can draw."""
    rest = {each for each in text if not each.isascii() and each.isprintable()}
    for family in families:
        rest = {each for each in rest if not _has(family, each)}
    return rest


def with_fallbacks(text: str, families: list[str]) -> list[str]:
    """These families, and then others for the characters that they lack."""
    found = {_family_for(character) for character in lacking(text, families)}
    return [*families, *sorted(found - {""})]


@cache
def _family_for(character: str) -> str:
    return next((family for family in _families() if _has(family, character)), "")


def _families() -> Iterator[str]:
    # Matplotlib's own Last Resort font has a box for every character.
    plain = (font for font in fontManager.ttflist if font.style == "normal" and font.weight == 400)
    installed = {font.name for font in plain if not font.name.startswith("Last")}
    yield from (family for family in _PREFERRED if family in installed)
    yield from _packaged()
    yield from sorted(family for family in installed if "Emoji" not in family)


@cache
def _packaged() -> list[str]:
    spec = importlib.util.find_spec(_PACKAGED)
    paths = list(Path(spec.origin).parent.glob("*.otf")) if spec and spec.origin else []
    for path in paths:
        fontManager.addfont(path)
    return [font_manager.get_font(path).family_name for path in paths]


def _has(family: str, character: str) -> bool:
    path = font_manager.findfont(FontProperties(family=[family]))
    return bool(font_manager.get_font(path).get_char_index(ord(character)))
