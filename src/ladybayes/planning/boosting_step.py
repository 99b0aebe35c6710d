"""One step of boosting. It adds to a table, for each cell and class, a share of the Newton step

    sum of nearby residuals / (sum of nearby p (1 - p) + ridge),

where a row's nearness falls exponentially with its distance in bins, as in Nadaraya-Watson
smoothing. Probabilities have one column for two classes, and else a multiple of LANES.
"""

import math

import numpy as np

from ladybayes.arrays import Array, Codes, Floats, Integers
from ladybayes.compiling import helper, summing_kernel
from ladybayes.intrinsics import LANES, fused, lane_of, store, vector_at, zero_vector


@summing_kernel
def take_step(
    cells: Array,
    sides: Integers,
    bandwidths: Floats,
    codes: Codes,
    weights: Floats,
    probabilities: Floats,
    rate: float,
    momentum: float,
    ridge: float,
    noise_shrinkage: float,
    narrowed: float,
    factors: Floats,
    steps: Floats,
    work: Floats,
) -> None:
    """Improve one table, and update every row's probabilities.

    `sides` has each axis's number of cells, its first bin to smooth, and how many are smoothed.
    """
    size = len(factors)
    sums, near = work[0], work[1]  # each has the residuals, and then the hessians
    for at in range(2 * size):
        sums[at] = 0.0
    _add_up(cells, codes, weights, probabilities, sums, size)
    _smooth(sums, size, sides, bandwidths, narrowed, near)

    gain, noise = 0.0, 0.0  # what the step gains, and what it would if the residuals were noise
    agreement = 0.0
    for at in range(size):
        inverse = 1 / (near[np.uint64(size + at)] + ridge)
        near[at] *= inverse
        gain += near[at] * sums[at]
        noise += inverse * sums[np.uint64(size + at)]
        agreement += steps[at] * sums[at]
    rate *= gain / (gain + noise_shrinkage * noise) if gain > 0 else 0.0
    momentum = momentum if agreement > 0 else 0.0  # adaptive restart: the last step overshot

    for at in range(size):
        step = rate * near[at] + momentum * steps[at]
        steps[at] = step = 1.0 if step > 1.0 else -1.0 if step < -1.0 else step
        sums[at] = (2 + step) / (2 - step)  # nearly exp(step), and much quicker
        factors[at] *= sums[at]
    _multiply(cells, sums, probabilities)


@helper
def _add_up(
    cells: Array,
    codes: Codes,
    weights: Floats,
    probabilities: Floats,
    sums: Floats,
    size: int,
) -> None:
    width = probabilities.shape[1]
    if width == 1:
        for row in range(len(cells)):
            chance = probabilities[row, 0]
            sums[cells[row]] += weights[row] * (codes[row] - chance)
            sums[np.uint64(size + cells[row])] += weights[row] * (chance - chance * chance)
        return
    for row in range(len(cells)):
        weight, first = weights[row], cells[row] * width
        if weight > 0:
            for label in range(0, width, LANES):
                at, chances = first + label, vector_at(probabilities, row * width + label)
                store(sums, at, fused(-weight, chances, vector_at(sums, at)))
                rest = fused(-weight, chances, weight)
                store(sums, size + at, fused(chances, rest, vector_at(sums, size + at)))
            sums[np.uint64(first + codes[row])] += weight


@helper
def _smooth(
    sums: Floats, size: int, sides: Integers, bandwidths: Floats, narrowed: float, out: Floats
) -> None:
    """Along each axis of two tables, add to a bin decay^distance of every other one."""
    for at in range(2 * size):
        out[at] = sums[at]
    stride = size
    for axis in range(len(sides)):
        whole = stride
        stride //= sides[axis, 0]
        length = max(sides[axis, 2] - 1, 0) * stride
        # A vector may be mixed at once if it lies clear of the one that it reads.
        in_vectors = length - length % LANES if stride >= LANES else 0
        decay = math.exp(-1 / (narrowed * bandwidths[axis] + 1e-9))
        for way in range(2):  # a pass up, and then one down
            step, kept = 1 - 2 * way, 1 - way * decay * decay
            for start in range(sides[axis, 1] * stride, 2 * size, whole):
                first = start + stride if way == 0 else start + length - 1
                for done in range(0, in_vectors, LANES):
                    at = first + step * done - way * (LANES - 1)
                    near = fused(decay, vector_at(out, at - step * stride), 0.0)
                    store(out, at, fused(kept, vector_at(out, at), near))
                for done in range(in_vectors, length):
                    at = first + step * done
                    own = kept * out[np.uint64(at)]
                    out[np.uint64(at)] = own + decay * out[np.uint64(at - step * stride)]


@helper
def _multiply(cells: Array, factors: Floats, probabilities: Floats) -> None:
    """Multiply each row's odds by its cell's factors."""
    width = probabilities.shape[1]
    if width == 1:
        for row in range(len(cells)):
            raised = probabilities[row, 0] * factors[cells[row]]
            probabilities[row, 0] = raised / (raised + (1 - probabilities[row, 0]))
        return
    for row in range(len(cells)):
        own, first, sums, total = row * width, cells[row] * width, zero_vector(), 0.0
        for label in range(0, width, LANES):
            chances = vector_at(probabilities, own + label)
            sums = fused(chances, vector_at(factors, first + label), sums)
        for lane in range(LANES):
            total += lane_of(sums, lane)
        for label in range(0, width, LANES):
            scaled = fused(1 / total, vector_at(factors, first + label), 0.0)
            chances = vector_at(probabilities, own + label)
            store(probabilities, own + label, fused(chances, scaled, 0.0))
