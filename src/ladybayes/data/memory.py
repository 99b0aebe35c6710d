"""Reading columns of numbers where they lie.

A column is known by its address, its stride and its type. So one compiled loop copies blocks out of
any array or frame, whatever its dtype and layout, and every other kernel sees float64 alone.
"""

import math
from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np

from ladybayes.arrays import Array, Floats, Integers
from ladybayes.compiling import helper, kernel
from ladybayes.intrinsics import CACHE_LINE, load, prefetch

_READABLE = [np.dtype(name) for name in ("float64", "float32", "int64", "int32", "uint8", "int8")]
_TYPE_CODES = {dtype: code for code, dtype in enumerate(_READABLE)} | {np.dtype(bool): 4}
_ROWS_AT_ONCE = 64  # transposed together, so that they stay in the cache

TILE = 128
"""Kernels that read a grid in place take so many rows at a time, column by column."""


@dataclass(frozen=True)
class Grid:
    """Columns of numbers, of one length, ready to be read a block at a time."""

    places: Integers  # for each column: address, stride in bytes, type code, cells in a cache line
    n_rows: int
    owners: Sequence[object]  # these keep the addresses alive
    matrix: Array | None = None  # the columns as one row-major array, if that is how they lie

    def __reduce__(self) -> NoReturn:
        raise TypeError("addresses mean nothing in a copy, or in another process")

    @classmethod
    def of_columns(cls, columns: Sequence[Array], n_rows: int) -> "Grid":
        if any(column.shape != (n_rows,) for column in columns):
            raise AssertionError("columns of unequal length would be read past their end")
        owners = [_readable(column) for column in columns]
        places = [(_address(each), each.strides[0], _TYPE_CODES[each.dtype], 8) for each in owners]
        return cls(np.array(places, np.int64).reshape(-1, 4), n_rows, owners)

    @classmethod
    def of_matrix(cls, matrix: Array, positions: Sequence[int] | None = None) -> "Grid":
        """Take the columns at these positions, or else all."""
        matrix = _readable(matrix)
        chosen = np.arange(matrix.shape[1]) if positions is None else np.array(positions)
        places = np.empty((len(chosen), 4), np.int64)
        in_a_line = max(8 * len(chosen) // max(matrix.shape[1], 1), 1)
        step = min(1 << in_a_line.bit_length() - 1, 8) if matrix.strides[0] > 8 else 8
        places[:] = _address(matrix), matrix.strides[0], _TYPE_CODES[matrix.dtype], step
        places[:, 0] += chosen * matrix.strides[1]
        whole = positions is None and matrix.flags.c_contiguous
        return cls(places, len(matrix), [matrix], matrix if whole else None)

    @classmethod
    def side_by_side(cls, grids: Sequence["Grid"], positions: Integers) -> "Grid":
        """Take the columns at these positions among all the grids' columns."""
        places = np.concatenate([each.places for each in grids]).take(positions, axis=0)
        return cls(places, grids[0].n_rows, grids)

    def every(self, step: int) -> "Grid":
        """The rows `[::step]`."""
        places = self.places.copy()
        places[:, 1] *= step
        return Grid(places, len(range(0, self.n_rows, step)), self.owners)

    @property
    def width(self) -> int:
        return len(self.places)

    def panel(self, columns: slice) -> "Grid":
        """A run of neighbouring columns."""
        places = self.places[columns]
        return self if len(places) == self.width else Grid(places, self.n_rows, self.owners)

    def by_column(self, rows: slice) -> Floats:
        """Copy these rows out as (columns, rows)."""
        start, stop, _ = rows.indices(self.n_rows)
        block = np.empty((self.width, stop - start))
        at_once = _ROWS_AT_ONCE if self.width and self.places[0, 1] > 8 else max(stop - start, 1)
        _copy(self.places, start, stop - start, at_once, block.ravel(), stop - start, 1)
        return block

    def by_row(self, rows: slice, or_as: Container[Any] = ()) -> Array:
        """These rows as read-only (rows, columns) of float64, `or_as` a type that saves a copy."""
        if self.matrix is not None:
            dtype = self.matrix.dtype if self.matrix.dtype in or_as else np.float64
            block = np.require(self.matrix[rows], dtype, "A")
        else:
            start, stop, _ = rows.indices(self.n_rows)
            block = np.empty((stop - start, self.width))
            _copy(self.places, start, stop - start, _ROWS_AT_ONCE, block.ravel(), 1, self.width)
        block.flags.writeable = False
        return block


def aligned_zeros(*shape: int) -> Floats:
    """Zeros that start on a cache line. Vector instructions take a third less time on those."""
    size = math.prod(shape)
    flat = np.zeros(size + CACHE_LINE // 8)
    start = -_address(flat) % CACHE_LINE // 8
    return flat[start : start + size].reshape(shape)


def _readable(array: Array) -> Array:
    if array.dtype in _TYPE_CODES:
        return array
    return array.astype(np.float32 if array.itemsize <= 2 else np.float64)


def _address(array: Array) -> int:
    return array.ctypes.data


@kernel
def _copy(
    places: Integers, start: int, n_rows: int, at_once: int, out: Floats, across: int, down: int
) -> None:
    for first in range(0, n_rows, at_once):
        for column in range(len(places)):
            size, place = min(at_once, n_rows - first), column * across + first * down
            read_column(places, column, start + first, size, out[place:], down)


@helper
def read_column(
    places: Integers, column: int, first: int, size: int, out: Floats, step: int | np.int64
) -> None:
    """Copy `size` cells of a `Grid`'s column, from row `first` on, to out[::step].

    Write a constant step as np.int64(1): for a literal, Numba would compile this once more.
    """
    stride, code, turns = places[column, 1], places[column, 2], places[column, 3]
    address = places[column, 0] + first * stride
    # The columns that share cache lines take turns to fetch those of the next rows.
    ahead = size + (column & (turns - 1))
    while ahead < 2 * size <= 2 * TILE:
        prefetch(address, ahead * stride)
        ahead += turns
    for row in range(size):
        if code == 0:
            value = load(address, np.float64)
        elif code == 1:
            value = load(address, np.float32)
        elif code == 2:
            value = load(address, np.int64)
        elif code == 3:
            value = load(address, np.int32)
        elif code == 4:
            value = load(address, np.uint8)
        else:
            value = load(address, np.int8)
        out[np.uint64(row * step)] = value
        address += stride
