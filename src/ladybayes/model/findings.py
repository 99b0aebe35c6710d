"""What planning found out about the columns, as values. `display/findings.py` words them.

These structures are written to the model file as they are, so their tags and fields are fixed.
"""

from msgspec import Struct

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


Finding = Remark | Giveaway | UnmeasuredZeros


class Notes(Struct, frozen=True, forbid_unknown_fields=True):
    """How the columns were treated, and why. No prediction depends on it."""

    findings: dict[str, tuple[Finding, ...]] = {}
    ignored: dict[str, Kind] = {}
    learned_weights: bool = False
    target: str | None = None  # the name of the labels' column, if they had one

    def columns_with(self, sort: type[Finding]) -> list[str]:
        return [n for n, own in self.findings.items() if any(isinstance(f, sort) for f in own)]
