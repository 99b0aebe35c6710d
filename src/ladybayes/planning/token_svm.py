"""A linear support vector machine on a text's tokens, as in NBSVM (Wang and Manning, 2012).

Counts give each token its evidence as if it stood alone. This learns what it adds to the others.
"""

import numpy as np
from numpy.typing import NDArray

from ladybayes.arrays import Codes, Floats, Integers, Mask
from ladybayes.compiling import summing_kernel
from ladybayes.data.labels import Labels
from ladybayes.data.table import SparseRows

_COST = 0.7  # the machine's C, for texts of unit length
_PASSES = 4  # more change the coefficients, but no longer the accuracy
_PAIR_VARIANCE = 0.5  # beside a word's, since a pair mostly repeats its words


def prior_variances(log_shares: Floats, texts: Floats, n_texts: float, is_pair: Mask) -> Floats:
    """How far each token's coefficients may move, given the number of `texts` that have it.

    It is the token's largest log count ratio times its inverse document frequency, scaled to be 1
    for the average token of a text.
    """
    rarity = 1 + np.log((1 + n_texts) / (1 + np.minimum(texts, n_texts)))
    variances = np.ptp(log_shares, axis=1) * rarity * np.where(is_pair, _PAIR_VARIANCE, 1.0)
    mean = variances @ texts / max(texts.sum(), 1e-300)
    return np.asarray(variances / (mean or 1.0))


def fit_svm(texts: SparseRows, labels: Labels, rows: Integers, variances: Floats) -> Floats:
    """Each class against the rest, on these rows, as coefficients of (tokens, classes)."""
    n_classes = len(labels.classes)
    n_machines = 1 if n_classes == 2 else n_classes  # the second would mirror the first
    coefficients = np.zeros((len(variances), n_machines), np.float32)
    duals = np.zeros((len(labels), n_machines), np.float32)
    costs, random = _COST * labels.row_weights, np.random.default_rng(0)
    order = np.concatenate([random.permutation(rows) for _ in range(_PASSES)])
    codes, work = labels.codes.astype(np.int32), np.empty(n_machines, np.float32)
    _descend(*texts, codes, costs, order, variances.astype(np.float32), work, duals, coefficients)
    return np.multiply(coefficients, [1.0, -1.0] if n_classes == 2 else 1.0, dtype=np.float64)


@summing_kernel
def _descend(
    indptr: Integers,
    tokens: Codes,
    values: Floats,
    codes: Codes,
    costs: Floats,
    order: Integers,
    variances: NDArray[np.float32],
    work: NDArray[np.float32],
    duals: NDArray[np.float32],
    coefficients: NDArray[np.float32],
) -> None:
    """Dual coordinate descent on the squared hinge loss (Hsieh and others, 2008).

    All of a text's tokens have the same value.
    """
    for row in order:
        start, stop = np.uint64(indptr[row]), np.uint64(indptr[row + 1])
        if start == stop:
            continue
        value, ridge, variance, moved = values[start], 0.5 / costs[row], 0.0, False
        for machine in range(len(work)):
            work[machine] = 0.0
        for at in range(start, stop):
            token = np.uint32(tokens[at])
            variance += variances[token]
            for machine in range(len(work)):
                work[machine] += coefficients[token, machine]

        for machine in range(len(work)):
            sign, dual = 1.0 if machine == codes[row] else -1.0, duals[row, machine]
            gradient = sign * value * work[machine] - 1 + ridge * dual
            step = max(-gradient / (value * value * variance + ridge), -dual)
            duals[row, machine] += step
            work[machine] = sign * value * step
            moved |= step != 0

        for at in range(start, stop if moved else start):
            token = np.uint32(tokens[at])
            own = variances[token]
            for machine in range(len(work)):
                coefficients[token, machine] += own * work[machine]
