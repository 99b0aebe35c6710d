"""exp and log for kernels. Unlike the C library's, they compile to vector instructions."""

import math

import numpy as np

from ladybayes.compiling import helper

_LOG2_E = math.log2(math.e)
# log 2 in two parts, of which the first times any exponent is exact.
_LN2_HIGH = float.fromhex("0x1.62e42fee00000p-1")
_LN2_LOW = float.fromhex("0x1.a39ef35793c76p-33")
_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(12, -1, -1))
_ATANH_SERIES = tuple(2 / power for power in range(21, 1, -2))
_ROUNDER = 1.5 * 2**52  # adding this leaves the nearest whole number in a float's low bits
_UNDERFLOW = -708.0
_ROOT_HALF_BITS = int(np.sqrt(0.5).view(np.int64))


@helper
def exp(x: float) -> float:
    """exp(x) = 2^k exp(x - k log 2), for x <= 0."""
    rounded = x * _LOG2_E + _ROUNDER
    exponent = rounded - _ROUNDER
    rest = x - exponent * _LN2_HIGH - exponent * _LN2_LOW
    series = 0.0
    for coefficient in _EXP_SERIES:
        series = series * rest + coefficient
    power_of_two = np.int64((np.float64(rounded).view(np.int64) + 1023) << 52).view(np.float64)
    return float(series * power_of_two) if x > _UNDERFLOW else 0.0


@helper
def log(x: float) -> float:
    """log(2^k m) = k log 2 + 2 atanh((m - 1) / (m + 1)), for a positive, normal, finite number."""
    bits = np.float64(x).view(np.int64)
    exponent = (bits - _ROOT_HALF_BITS) >> 52  # so that m lies within a factor of root 2 from 1
    mantissa = np.int64(bits - (exponent << 52)).view(np.float64)
    ratio, k = (mantissa - 1) / (mantissa + 1), np.float64(np.int32(exponent))
    series = 0.0
    for coefficient in _ATANH_SERIES:
        series = (series + coefficient) * (ratio * ratio)
    return float(k * _LN2_HIGH + (2 * ratio + (ratio * series + k * _LN2_LOW)))
