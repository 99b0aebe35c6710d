"""What every tally can do, whatever it counts."""

from abc import ABC, abstractmethod
from typing import Self

import numpy as np

from ladybayes.arrays import EXACT_IN_FLOAT, Array, Floats, Integers
from ladybayes.errors import DataError
from ladybayes.i18n import _

_ROUNDING = 1e-12  # the relative error that many additions may leave in a count


class Tally(ABC):
    """Per-class sufficient statistics, which add and subtract. Arrays hold the classes last."""

    @abstractmethod
    def __add__(self, other: Self) -> Self: ...

    @abstractmethod
    def __sub__(self, other: Self) -> Self: ...

    @abstractmethod
    def for_classes(self, sources: Integers) -> Self:
        """Rearrange the classes: each comes from its place in `sources`, or is empty at -1."""

    def for_columns(self, columns: tuple[str, ...]) -> Self:
        """Of a tally that has a row for each of several columns: these, in this order."""
        return self


def rearranged(array: Array, sources: Integers) -> Array:
    """Pick classes from the last axis, with zeros for a source of -1."""
    if not array.shape[-1]:
        return np.zeros((*array.shape[:-1], len(sources)))
    return np.where(sources >= 0, array[..., sources], 0.0)


def places_of(some: tuple[str, ...], names: tuple[str, ...]) -> list[int]:
    places = dict(zip(names, range(len(names)), strict=True))
    return [places[name] for name in some]


def remainder(whole: Floats, part: Floats, what: str) -> Floats:
    """Subtract counts, making exactly zero what is only rounding."""
    left = whole - part
    if (left < -_ROUNDING * whole).any():
        raise never_learned(what)
    exact = (whole < EXACT_IN_FLOAT) & (whole % 1 == 0) & (part % 1 == 0)
    return np.where(exact | (left > _ROUNDING * whole), left, 0.0)


def never_learned(what: str) -> DataError:
    return DataError(
        _(
            "Cannot forget these rows: a count for {what} would go negative, so the model never "
            "learned them.",
            what=what,
        )
    )


def union(first: tuple[str, ...], second: tuple[str, ...]) -> tuple[tuple[str, ...], Integers]:
    """The first names followed by the new ones among the second, and where the second stand."""
    if first == second:
        return first, np.arange(len(first))
    places = dict(zip(first, range(len(first)), strict=True))
    found = [places.setdefault(name, len(places)) for name in second]
    return tuple(places), np.array(found, np.int64)
