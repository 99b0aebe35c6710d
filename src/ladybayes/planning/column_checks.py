"""What is worth noticing in a column: that it should be ignored, or that it looks suspect."""

import math

import numpy as np

from ladybayes.arrays import EXACT_IN_FLOAT
from ladybayes.data.schema import Kind
from ladybayes.data.table import Categories
from ladybayes.model.findings import Giveaway, UnmeasuredZeros
from ladybayes.planning.binning import Spread
from ladybayes.planning.sample import Sample

ASKED = "ignored, as asked"
EMPTY = "ignored: it is empty"
CONSTANT = "ignored: it has one value"
ROW_NUMBER = "ignored: it looks like a row number or an identifier"
IDENTIFIER = "ignored: it looks like an identifier, as nearly every row has its own value"
TEXT = "it reads as free text, so its words are counted"

_FEWEST_TO_JUDGE = 20  # rows
_SLIPS = 0.02  # the share of an identifier's rows that may repeat another's
_LEAST_LONG, _LUCK = 100_000, 5.0  # a column of noise seldom gains so many nats
_FEWEST_NAMES, _LONGEST_NAME = 50, 30  # rows; characters
_DECISIVE = 0.9  # of the prior's log loss


def reason_to_ignore_numbers(spread: Spread, sample: Sample) -> str | None:
    values, table = spread.values, sample.table
    if not len(values):
        return EMPTY
    if len(values) == 1:
        return None if np.isnan(table.floats(spread.column)).any() else CONSTANT
    if table.kind(spread.column) is Kind.DATE or not spread.is_whole:
        return None
    # So many measurements in so narrow a range would almost surely have repeated more often.
    rows, span = _filled_rows(spread, sample), float(values[-1]) - float(values[0]) + 1
    repeats = rows - len(values)
    if repeats > _SLIPS * rows:
        return None
    log_chance = np.log1p(-np.arange(len(values)) / span).sum()
    log_chance += repeats * math.log(rows * len(values) / span + 1) - math.lgamma(repeats + 1)
    return ROW_NUMBER if log_chance < math.log(1e-3) else None


def is_long_identifier(spread: Spread, sample: Sample, strength: float) -> bool:
    """Whether these are long whole numbers, such as phone numbers, that do not tell the class."""
    values = spread.values
    is_long = _LEAST_LONG <= values[0] <= values[-1] < EXACT_IN_FLOAT
    if len(values) < _FEWEST_TO_JUDGE or not is_long or not spread.is_whole:
        return False
    is_number = sample.table.kind(spread.column) is Kind.NUMBER
    rows = _filled_rows(spread, sample)
    return is_number and len(values) >= (1 - _SLIPS) * rows and strength * rows < _LUCK


def are_names(categories: Categories, strength: float) -> bool:
    """Whether most rows have a short name of their own, which does not tell the class."""
    codes, names = categories
    alone = np.count_nonzero(np.bincount(codes[codes >= 0]) == 1)
    if alone < max(_FEWEST_NAMES, 0.75 * np.count_nonzero(codes >= 0)):
        return False
    return strength * len(codes) < _LUCK and bool(
        np.median([len(n) for n in names]) <= _LONGEST_NAME
    )


def _filled_rows(spread: Spread, sample: Sample) -> int:
    return int(np.isfinite(sample.table.floats(spread.column)).sum())


def reason_to_ignore_categories(categories: Categories) -> str | None:
    codes, names = categories
    if not names:
        return EMPTY
    if len(names) == 1 and codes.min() == 0:
        return CONSTANT
    return IDENTIFIER if len(names) >= max((1 - _SLIPS) * len(codes), _FEWEST_TO_JUDGE) else None


def unmeasured_zeros(spread: Spread, sample: Sample) -> list[UnmeasuredZeros]:
    """Point out zeros that stand apart from all of a column's other values."""
    values, labels = spread.values, sample.labels
    if len(values) < _FEWEST_TO_JUDGE or values[0] != 0:
        return []
    # Counts and true amounts go on down to 0, while measurements thin out well above it.
    ends = spread.mass[1:].cumsum()
    low, middle = values[1 + ends.searchsorted([0.05 * ends[-1], 0.5 * ends[-1]])]
    usual_step = np.sort(values[2:] - values[1:-1])[len(values) // 2]
    if low < middle / 4 or values[1] / 3 < usual_step:
        return []
    is_zero = sample.table.floats(spread.column) == 0
    shares = np.bincount(labels.codes, labels.row_weights * is_zero, len(labels.classes))
    zeros = (shares / np.where(labels.counts > 0, labels.counts, 1.0)) @ sample.class_counts
    rows = sample.class_counts.sum()
    if not max(4.5, 0.005 * rows) < zeros < 0.6 * rows:
        return []
    return [UnmeasuredZeros(float(zeros * sample.row_weight), sample.is_partial)]


def giveaway(strength: float, sample: Sample) -> list[Giveaway]:
    """Point out a column that leaves almost no doubt about the class."""
    if strength < _DECISIVE or len(sample.table) < _FEWEST_TO_JUDGE:
        return []
    return [Giveaway()]
