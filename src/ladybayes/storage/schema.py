"""The model file's JSON, format 2. Every name and tag here is the format, and is never changed.

Numbers and lists of names lie in a pool, where equal ones are kept once. An array's shape is not
stored: it follows from the axes and classes beside it, so the two cannot disagree.
"""

from collections.abc import Sequence
from typing import Annotated, Literal

from msgspec import Meta, Struct

from ladybayes.data.schema import Kind
from ladybayes.data.tokens import Tokenizer
from ladybayes.model.findings import Notes
from ladybayes.model.reference import Reference

Natural = Annotated[int, Meta(ge=0)]
Share = Annotated[float, Meta(ge=0, le=1)]
Finite = Annotated[float, Meta(ge=-1.7976931348623157e308, le=1.7976931348623157e308)]
ArrayRef = tuple[Natural, Natural]  # its start among the pooled numbers, and its size
NamesRef = Natural  # its place among the pooled lists of names


class _Stored(
    Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, tag_field="type"
):
    pass


class _Section(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


# Labels and settings, which may be of many Python types.


class Spelled(_Stored, frozen=True, tag="spelled"):
    kind: Literal["datetime", "date", "time", "datetime64", "decimal", "bytes", "float"]
    text: str


class Items(_Stored, frozen=True, tag="items"):
    kind: Literal["tuple", "list", "dict"]  # a dict's items are pairs
    items: "list[Value]"


class NumpyArray(_Stored, frozen=True, tag="array"):
    dtype: Annotated[str, Meta(pattern=r"^([<>|][biufM]\d+(\[\w+\])?|[USO])$")]
    shape: tuple[Natural, ...]
    items: "list[Value]"


class Family(_Stored, frozen=True, tag="family"):
    tag: str
    settings: "dict[str, Value]"  # its keyword arguments


Value = None | bool | int | float | str | Spelled | Items | NumpyArray | Family


# The section `scoring`, which alone decides predictions.


class Bins(_Stored, frozen=True, tag="bins"):
    column: str
    edges: ArrayRef
    part: Literal["weekday", "hour", "month"] | None = None
    known: tuple[Finite, Finite] | None = None


class Levels(_Stored, frozen=True, tag="levels"):
    column: str
    names: NamesRef
    closed: bool = False


Axes = Annotated[tuple[Bins | Levels, ...], Meta(min_length=1)]


class Curve(_Stored, frozen=True, tag="curve"):
    columns: NamesRef
    coefficients: ArrayRef
    limits: ArrayRef
    support: Literal["real", "non-negative", "positive", "counts"]
    on_log: bool
    floors: ArrayRef | None = None


class Lookup(_Stored, frozen=True, tag="lookup"):
    axes: Axes
    table: ArrayRef


class Tokens(_Section, frozen=True):
    vocabulary: NamesRef
    tokenizer: Tokenizer


class Dot(_Stored, frozen=True, tag="dot"):
    family: str
    columns: NamesRef
    table: ArrayRef
    threshold: ArrayRef  # one number, which may be infinite or NaN
    tokens: Tokens | None = None
    absent: ArrayRef | None = None
    offset: ArrayRef | None = None


class Quadratic(_Stored, frozen=True, tag="quadratic"):
    columns: NamesRef
    limits: ArrayRef
    on_log: tuple[bool, ...]
    centres: ArrayRef
    scales: ArrayRef
    precisions: ArrayRef
    log_roots: ArrayRef
    offsets: ArrayRef
    freedom: Annotated[float, Meta(gt=0, le=1e9)] | None
    weight: Finite
    weight_apart: Finite


Form = Curve | Lookup | Dot | Quadratic


class Terms(_Section, frozen=True):
    """One term or, for a curve, one for each column."""

    role: str
    form: Form


class Inputs(_Section, frozen=True):
    names: NamesRef
    named: bool
    used: NamesRef
    kinds: list[Kind]
    spellings: dict[str, dict[str, str]]
    binary: list[str] = []


class Decision(_Section, frozen=True):
    priors: ArrayRef
    positive: Natural
    threshold: Share | None = None
    costs: ArrayRef | None = None
    min_confidence: Share | None = None


class Scoring(_Section, frozen=True):
    inputs: Inputs
    classes: NumpyArray
    terms: list[Terms]
    intercept: ArrayRef
    decision: Decision | None  # None while there are no rows, or a named class is yet to come


# The section `state`, which only updating reads.


class Moments(_Stored, frozen=True, tag="moments"):
    columns: NamesRef
    count: ArrayRef
    mean: ArrayRef
    deviation: ArrayRef
    residue: ArrayRef
    error: ArrayRef


class Counts(_Stored, frozen=True, tag="counts"):
    axes: Axes
    counts: ArrayRef


class Sums(_Stored, frozen=True, tag="sums"):
    columns: NamesRef
    totals: ArrayRef
    gaps: ArrayRef | None = None


class Vocabulary(_Stored, frozen=True, tag="vocabulary"):
    column: str
    tokens: NamesRef
    totals: ArrayRef
    overall: ArrayRef
    complete: bool


class Comoments(_Stored, frozen=True, tag="comoments"):
    columns: NamesRef
    count: ArrayRef
    mean: ArrayRef
    products: ArrayRef


Tally = Moments | Comoments | Counts | Sums | Vocabulary


class Correction(_Section, frozen=True):
    classes: NamesRef
    axes: Axes
    table: ArrayRef
    directions: tuple[Annotated[int, Meta(ge=-1, le=1)], ...] = ()


class Part(_Section, frozen=True):
    columns: NamesRef
    tallies: list[Tally]
    weights: ArrayRef | None = None
    offsets: tuple[NamesRef, ArrayRef] | None = None  # the classes, and (classes, terms)
    correction: Correction | None = None


class State(_Section, frozen=True):
    parts: list[tuple[Family, list[Part]]]  # each run of parts that have the same family
    intercept: dict[str, Finite]
    rows_seen: Finite | None
    minority_seen: Finite


# The section `metadata`, which is for people.


# A term's weight, importance, mean and deviation, and its shares of blanks and of dropped tokens.
Figures = tuple[Finite, Finite, Finite, Finite, Share, Share]


class Description(_Section, frozen=True):
    """Of the `Terms` at the same place."""

    family: str
    figures: Sequence[Figures]
    parameters: dict[str, ArrayRef] = {}
    density: Curve | ArrayRef | None = None  # an array is a table on the axes of the terms' form
    counts: ArrayRef | None = None


class Metadata(_Section, frozen=True):
    settings: dict[str, Value]
    class_counts: ArrayRef
    unlabelled: Natural
    notes: Notes
    terms: list[Description]
    reference: Reference | None = None


class Document(_Section, frozen=True):
    release: str
    names: list[tuple[str, ...]]
    scoring: Scoring
    state: State
    metadata: Metadata
