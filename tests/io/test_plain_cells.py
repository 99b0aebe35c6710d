"""The quick looks at a column's bytes agree with the patterns that they spare."""

import re

import numpy as np
import pyarrow as pa
import pytest

from ladybayes.data.cells import CODE, are_codes, read_bare
from ladybayes.data.strings import tidy_words

CELLS = ["0", "7", "-12", "007", " 01", "5 ", "-", "1-2", "0.5", "1234567890123456", "中", "", None]


@pytest.fixture(params=[pa.string(), pa.large_string()], ids=str)
def columns(request):
    """Slices, so that cells outside them are in the same buffers."""
    random = np.random.default_rng(0)
    whole = pa.array([CELLS[at] for at in random.integers(len(CELLS), size=600)], request.param)
    return [whole[start : start + start % 4] for start in range(len(whole))]


def filled(column):
    return [cell for cell in column.to_pylist() if cell is not None]


def test_codes(columns):
    for column in columns:
        cells = filled(column)
        expected = any(re.search(CODE, cell) for cell in cells) and "0.5" not in cells
        assert are_codes(column) == expected, cells


def test_integers(columns):
    for column in filter(filled, columns):
        expected = set(filled(column)) <= {"0", "7", "-12", "5 ", "-", ""}
        assert (read_bare(column, "integers") is not None) == expected, column


def test_tidying(columns):
    for column in columns:
        assert filled(tidy_words(column)) == [cell.strip() for cell in filled(column)]
