"""Turning a block of scores into probabilities, classes or contributions."""

from functools import partial

import numpy as np

from ladybayes.arrays import Codes, Floats
from ladybayes.compiling import Step, kernel
from ladybayes.errors import DataError
from ladybayes.i18n import _
from ladybayes.scoring.elementary import exp

_TILE = 256


def normalise(scores: Floats, base: Floats, out: Floats, log: bool = False) -> None:
    """Write the softmax of base + (classes, rows) to (rows, classes). The scores are used up."""
    if not normalising(scores, base, out, log)():
        raise overflow_error()


def normalising(scores: Floats, base: Floats, out: Floats, log: bool = False) -> Step:
    """The step tells whether every row has probabilities: scores that overflowed give none."""
    return partial(_normalise, scores, base, log, np.empty((2, min(len(out), _TILE))), out)


def find_likeliest(scores: Floats, base: Floats, out: Codes) -> None:
    """Turn zeros into each row's first class with the highest base + score."""
    best = np.empty(len(out))
    _find_likeliest(scores, base, best, out)
    if not np.isfinite(best).all():
        raise overflow_error()


def overflow_error() -> DataError:
    return DataError(
        _(
            "The evidence for a row is too large to work out, since the model holds extreme "
            "numbers. If its training values were not extreme, its file was altered."
        )
    )


@kernel
def _normalise(scores: Floats, base: Floats, log: bool, work: Floats, out: Floats) -> bool:
    best, total, is_sound = work[0], work[1], True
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
                share = exp(below)
                scores[label, first + i] = below if log else share
                total[i] += share
        for i in range(size):
            is_sound &= total[i] > 0
            total[i] = np.log(total[i]) if log else 1 / total[i]
        for i in range(size):
            for label in range(len(base)):
                score = scores[label, first + i]
                out[first + i, label] = score - total[i] if log else score * total[i]
    return is_sound


@kernel
def _find_likeliest(scores: Floats, base: Floats, best: Floats, out: Codes) -> None:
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
