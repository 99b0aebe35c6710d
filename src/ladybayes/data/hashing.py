"""Mixing numbers' bits, where a choice must be random and yet rest on the content alone."""

import numpy as np

from ladybayes.arrays import Array


def scrambled(numbers: Array) -> Array:
    """SplitMix64, as uint64."""
    mixed = numbers.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> 27)) * np.uint64(0x94D049BB133111EB)
    return np.asarray(mixed ^ (mixed >> 31))
