"""What a family is: the tally that it needs, and the term that it makes of it."""

import numbers
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any, ClassVar, Literal

import numpy as np

from ladybayes.arrays import Floats, map_stacked
from ladybayes.data.labels import Labels
from ladybayes.data.schema import Kind
from ladybayes.data.table import Names, Table
from ladybayes.errors import SettingError
from ladybayes.i18n import _
from ladybayes.scoring.axes import Axis
from ladybayes.scoring.forms import LOG_ZERO, Form, Lookup
from ladybayes.scoring.terms import COLUMN
from ladybayes.tallies.counts import Counts
from ladybayes.tallies.requests import Request
from ladybayes.threads import in_parallel, shares

FAMILIES: dict[str, type["Family"]] = {}
"""Every family, by its tag."""


@dataclass(frozen=True)
class Family(ABC):
    """A distribution for a column. Its fields are its settings, and must be plain JSON values."""

    name: ClassVar[str]
    kind: ClassVar[Kind] = Kind.NUMBER
    """How it reads its column. NUMBER takes dates too."""

    takes: ClassVar[Literal["one", "each", "group"]] = "one"
    """One column at a time; several at once, with a term for each; or a group as one term."""

    tag: ClassVar[str]
    """What a model file calls it, for good. A family from another package goes by its full name."""

    def __init_subclass__(cls, tag: str | None = None) -> None:
        is_ours = tag and cls.__module__.startswith("ladybayes.")
        cls.tag = tag if tag and is_ours else f"{cls.__module__}.{cls.__qualname__}"
        FAMILIES[cls.tag] = cls

    @property
    def role(self) -> str:
        """What its term is of, in a `TermId`."""
        return self.name if self.takes == "group" else COLUMN

    @property
    def needs_planning(self) -> bool:
        """Whether `planned` has anything to learn from the rows."""
        return False

    @property
    def adds_up(self) -> bool:
        """Whether tallies of different rows can be added."""
        return True

    def planned(self, column: str, sample: Table, labels: Labels) -> "Family":
        """This family with what must be fixed before tallying, such as its bin edges."""
        return self

    def narrowed(self, axes: Sequence[Axis]) -> "Family":
        """If this family lists the categories that it counts: with those of these axes alone."""
        return self

    def modelled(self, tally: Any) -> Any:
        """The first tally, with the cells that the term has."""
        return tally

    def with_alpha(self, alpha: float) -> "Family":
        """Take the model's smoothing, unless this family has none or its own."""
        unset = (
            any(field.name == "alpha" for field in fields(self)) and self.__dict__["alpha"] is None
        )
        changes: dict[str, Any] = {"alpha": alpha} if unset else {}
        return replace(self, **changes)

    @abstractmethod
    def requests(self, columns: Names) -> Sequence[Request]:
        """What must be tallied."""

    @abstractmethod
    def term(self, tallies: Sequence[Any], class_counts: Floats) -> Form:
        """Make the evidence from the tallies of `requests`."""

    def terms(self, parts: Sequence[Sequence[Any]], class_counts: Floats) -> Sequence[Form]:
        """The terms of several parts, which a family may be able to make faster together."""
        return [self.term(tallies, class_counts) for tallies in parts]

    def parameters(self, tallies: Sequence[Any], class_counts: Floats) -> dict[str, Floats]:
        """The fitted parameters that a person would look at, each as (terms, classes)."""
        return {}


@dataclass(frozen=True)
class TableFamily(Family):
    """A family whose term is a lookup on one axis, made from that axis's counts alone."""

    @abstractmethod
    def evidence(self, counts: Floats, class_counts: Floats) -> Floats:
        """Turn a stack of counts, (tables, cells, classes), into evidence. It may change them."""

    def term(self, tallies: Sequence[Counts], class_counts: Floats) -> Lookup:
        return self.terms([tallies], class_counts)[0]

    def terms(self, parts: Sequence[Sequence[Counts]], class_counts: Floats) -> list[Lookup]:
        tallies = [self.modelled(own[0]) for own in parts]
        evidence = partial(self.evidence, class_counts=class_counts)
        tables = map_stacked(evidence, [tally.counts for tally in tallies])
        return [Lookup(tally.axes, table) for tally, table in zip(tallies, tables, strict=True)]


def require_number(name: str, value: object, least: float = 0.0, whole: bool = False) -> None:
    """Refuse a setting that is neither None nor a finite number from `least` up."""
    wanted = numbers.Integral if whole else numbers.Real
    if value is not None and not (isinstance(value, wanted) and least <= float(value) < np.inf):
        values = {"name": name, "least": least, "value": value}
        raise SettingError(
            _("{name} must be a whole number of at least {least:g}, not {value!r}.", **values)
            if whole
            else _("{name} must be a number of at least {least:g}, not {value!r}.", **values)
        )


def log_shares(counts: Floats, alpha: float | Floats | None) -> Floats:
    """The log of each smoothed count's share of its class, from (cells, classes)."""
    smoothed = np.add(
        counts, 1.0 if alpha is None else alpha, order="F"
    )  # sums alike in any layout
    totals = log_or_zero(smoothed.sum(axis=0), np.log(max(len(counts), 1)))
    logs = log_or_zero(smoothed)
    logs -= totals
    return logs


def log_or_zero(smoothed: Floats, log_cells: float = 0.0) -> Floats:
    """Take the log of smoothed counts, in place.

    A count of 0 means that there was no smoothing. It gets its limit as alpha goes to 0, with
    LOG_ZERO for log alpha, where it is the sum of exp(`log_cells`) cells.
    """
    if smoothed.min(initial=1.0) > 0:
        cells = smoothed.ravel(order="K")  # a view, since the caller has just made the array
        in_parallel(lambda run: np.log(cells[run], out=cells[run]), shares(len(cells), 2))
        return smoothed
    return np.log(smoothed, out=np.full(smoothed.shape, LOG_ZERO + log_cells), where=smoothed > 0)


def pooled_where_empty(counts: Floats) -> Floats:
    """Give a class with no count in (cells, classes) the counts of all classes together."""
    filled = counts.any(axis=0)
    return counts if filled.all() else np.where(filled, counts, counts.sum(axis=1, keepdims=True))


def with_special_cells(evidence: Floats) -> Floats:
    """Append the cells for missing and unseen values, which give no evidence."""
    return np.concatenate([evidence, np.zeros((2, evidence.shape[1]))])
