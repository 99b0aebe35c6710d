"""Turning a block of scores into probabilities, classes or contributions."""

import math
from functools import partial

import numpy as np

from ladybayes.arrays import Codes, Floats
from ladybayes.compiling import Step, helper, kernel

_TILE = 256
_LOG2_E = math.log2(math.e)
# log 2 in two parts, of which the first times any exponent is exact.
_LN2_HIGH = float.fromhex("0x1.62e42fee00000p-1")
_LN2_LOW = float.fromhex("0x1.a39ef35793c76p-33")
_TAYLOR = tuple(1 / math.factorial(power) for power in range(12, -1, -1))
_ROUNDER = 1.5 * 2**52  # adding this leaves the nearest whole number in a float's low bits
_UNDERFLOW = -708.0


def normalise(scores: Floats, base: Floats, out: Floats, log: bool = False) -> None:
    """Write the softmax of base + (classes, rows) to (rows, classes). The scores are used up."""
    normalising(scores, base, out, log)()


def normalising(scores: Floats, base: Floats, out: Floats, log: bool = False) -> Step:
    return partial(_normalise, scores, base, log, np.empty((2, min(len(out), _TILE))), out)


@helper
def _exp(x: float) -> float:
    """exp(x) = 2^k exp(x - k log 2), for x <= 0. Unlike the C library's, it is vectorised."""
    rounded = x * _LOG2_E + _ROUNDER
    exponent = rounded - _ROUNDER
    rest = x - exponent * _LN2_HIGH - exponent * _LN2_LOW
    series = 0.0
    for coefficient in _TAYLOR:
        series = series * rest + coefficient
    power_of_two = np.int64((np.float64(rounded).view(np.int64) + 1023) << 52).view(np.float64)
    return float(series * power_of_two) if x > _UNDERFLOW else 0.0


@kernel
def _normalise(scores: Floats, base: Floats, log: bool, work: Floats, out: Floats) -> None:
    best, total = work[0], work[1]
    for start in range(0, len(out), _TILE):
        size, first = np.uint64(min(_TILE, len(out) - start)), np.uint64(start)
        for i in range(size):
            best[i], total[i] = -np.inf, 0.0
        for label in range(len(base)):
            offset = base[label]
            for i in range(size):
                score = scores[label, first + i] + offset
                best[i] = score if score > best[i] else best[i]
        for label in range(len(base)):
            offset = base[label]
            for i in range(size):
                below = scores[label, first + i] + offset - best[i]
                share = _exp(below)
                scores[label, first + i] = below if log else share
                total[i] += share
        for i in range(size):
            total[i] = np.log(total[i]) if log else 1 / total[i]
        for i in range(size):
            for label in range(len(base)):
                score = scores[label, first + i]
                out[first + i, label] = score - total[i] if log else score * total[i]


@kernel
def find_likeliest(scores: Floats, base: Floats, best: Floats, out: Codes) -> None:
    """Turn zeros into each row's first class with the highest base + score. `best` is scratch."""
    for label in range(len(base)):
        offset = base[label]
        for row in range(len(out)):
            score = scores[label, row] + offset
            so_far = best[row] if label else score
            best[row] = max(score, so_far)
            out[row] = max(out[row], label * (score > so_far))


@kernel
def centre(scores: Floats, out: Floats) -> None:
    """Write (terms, classes, rows) to (rows, terms, classes), less each mean over the classes."""
    n_terms, n_classes, n_rows = scores.shape
    for start in range(0, n_rows, 16):  # 16 rows of the output stay in the cache
        for term in range(n_terms):
            for row in range(np.uint64(start), np.uint64(min(start + 16, n_rows))):
                total = 0.0
                for label in range(n_classes):
                    total += scores[term, label, row]
                for label in range(n_classes):
                    out[row, term, label] = scores[term, label, row] - total / n_classes
