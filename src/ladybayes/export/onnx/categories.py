"""Matching strings to categories, as near to `Levels.cell_of` as ONNX's few string operators go."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from onnx import numpy_helper

from ladybayes.export.onnx.graph import Tensor, integers
from ladybayes.export.spellings import BOUNDED_NUMERAL, SPACES, CategoryKeys, with_equivalents

_ODD_SPACES = SPACES.replace(" ", "")
_HAS_ODD_SPACE = f"(?s) *[{_ODD_SPACES}].*|.*[{_ODD_SPACES}] *|.*\xa0.*"


def cleaned(texts: Tensor) -> Tensor:
    """A vector of strings, with no white space at their ends, and no no-break spaces."""

    def has_odd_space(texts: Tensor) -> Tensor:
        return texts.op("RegexFullMatch", pattern=_HAS_ODD_SPACE)

    def with_fewer_odd_spaces(texts: Tensor) -> Tensor:
        changed = texts
        for space in _ODD_SPACES:  # ONNX cannot replace, but it can split at the first and join
            halves = _split(changed, space, delimiter=space, maxsplit=1)
            changed = (
                halves.take(0, 1).op("StringConcat", " ").op("StringConcat", halves.take(1, 1))
            )
        return has_odd_space(texts).choose(changed, texts)

    plain = texts.graph.repeat(with_fewer_odd_spaces, has_odd_space, texts)
    return _split(plain, "x", maxsplit=0).take(0, 1)  # with no delimiter, this trims plain spaces


def category_cells(spellings: CategoryKeys, texts: Tensor) -> Tensor:
    """The cells of `cleaned` strings, as doubles."""
    unseen = spellings.unseen
    cells = _looked_up(texts, with_equivalents(spellings.by_case | spellings.exact), object, unseen)
    if not spellings.by_value:
        return cells
    numbers = texts.op("RegexFullMatch", pattern=BOUNDED_NUMERAL).choose(texts, "NaN").as_double()
    return (cells < unseen).choose(cells, _looked_up(numbers, spellings.by_value, float, unseen))


def _looked_up(keys: Tensor, cells: Mapping[Any, int], dtype: type, default: int) -> Tensor:
    return keys.op(
        "LabelEncoder",
        domain="ai.onnx.ml",
        keys_tensor=numpy_helper.from_array(np.array([*cells], dtype)),
        values_int64s=[*cells.values()],
        default_int64=default,
    ).as_double()


def _split(texts: Tensor, widest: str, **attributes: Any) -> Tensor:
    """The string with most pieces sets the result's width, so `widest` is split as well."""
    padded = texts.op("Concat", np.array([widest], object), axis=0)
    pieces = padded.op("StringSplit", n_outputs=2, **attributes)
    return pieces.op("Slice", integers([0]), integers([-1]))
