"""What planning found out about the columns, as values. `display/findings.py` words them.

These structures are written to the model file as they are, so their tags and fields are fixed.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from ladybayes.data.schema import Kind


class _Finding(Struct, frozen=True, forbid_unknown_fields=True, tag_field="type"):
    pass


class Remark(_Finding, frozen=True, tag="remark"):
    """A finding that a model of format 1 holds, which is known only by its English words."""

    text: str


class Giveaway(_Finding, frozen=True, tag="giveaway"):
    """The column alone leaves almost no doubt about the class."""


class UnmeasuredZeros(_Finding, frozen=True, tag="unmeasured_zeros"):
    """Zeros stand apart from the column's other values."""

    rows: float
    estimated: bool  # from a sample


IgnoredBecause = Literal["asked", "empty", "constant", "row number", "identifier", "group"]


class Ignored(_Finding, frozen=True, tag="ignored"):
    reason: IgnoredBecause
    in_sample: bool = False


class FreeText(_Finding, frozen=True, tag="free_text"):
    """The column's words are counted."""


class Categories(_Finding, frozen=True, tag="categories"):
    count: int
    in_sample: bool = False
    shrunk: bool = False  # by more than the usual imagined row


class CommonestOnly(_Finding, frozen=True, tag="commonest_only"):
    count: int


class NumbersAsCodes(_Finding, frozen=True, tag="numbers_as_codes"):
    """Whole numbers predict better as categories."""


class BellCurves(_Finding, frozen=True, tag="bell_curves"):
    on_log: bool
    shared_width: bool


class Binned(_Finding, frozen=True, tag="binned"):
    bins: int
    values: int
    bandwidth: float


class SpecialValues(_Finding, frozen=True, tag="special_values"):
    """Values such as -9999, which each have their own evidence."""

    values: tuple[float, ...]


_Day = Annotated[float, Meta(ge=-1e15, le=1e15)]


class DateRange(_Finding, frozen=True, tag="date_range"):
    """Other dates give no evidence by their position."""

    first: _Day
    last: _Day
    as_digits: bool = False  # such as 20240131; else they are days since 1970


class GroupedBy(_Finding, frozen=True, tag="grouped_by"):
    """Rows that agree on these columns are of one entity. With none, the groups were an array."""

    columns: tuple[str, ...]
    asked: bool = False
    is_id: bool = False  # the first column only names the entity, so it is no predictor
    groups: int = 0
    rows: int = 0
    in_sample: bool = False


class Copies(_Finding, frozen=True, tag="copies"):
    """So many rows repeat another, and not by chance."""

    copies: int
    rows: int
    in_sample: bool = False


Finding = (
    Remark
    | Giveaway
    | UnmeasuredZeros
    | Ignored
    | FreeText
    | Categories
    | CommonestOnly
    | NumbersAsCodes
    | BellCurves
    | Binned
    | SpecialValues
    | DateRange
    | GroupedBy
    | Copies
)


class Notes(Struct, frozen=True, forbid_unknown_fields=True):
    """How the columns were treated, and why. No prediction depends on it."""

    findings: dict[str, tuple[Finding, ...]] = {}
    ignored: dict[str, Kind] = {}
    learned_weights: bool = False
    target: str | None = None  # the name of the labels' column, if they had one
    about_rows: tuple[Finding, ...] = ()  # which of them belong together

    def columns_with(self, sort: type[Finding]) -> list[str]:
        return [n for n, own in self.findings.items() if any(isinstance(f, sort) for f in own)]
