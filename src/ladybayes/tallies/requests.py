"""What a family can ask to have tallied. Requests of one sort are filled in one pass."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ladybayes.data.labels import Labels
from ladybayes.data.table import MatrixTable, Names, Table
from ladybayes.scoring.axes import UNSEEN, Bins
from ladybayes.scoring.support import REAL, Support
from ladybayes.tallies.counts import Axes, Counts, count
from ladybayes.tallies.measuring import measure
from ladybayes.tallies.moments import Moments
from ladybayes.tallies.tally import Tally


@dataclass(frozen=True)
class Measure:
    """Moments of columns, or of their logarithms. Values outside the support are skipped.

    With `refuse_as`, a family's name, such a value is an error instead.
    """

    columns: Names
    support: Support = REAL
    log: bool = False
    refuse_as: str | None = None
    weighted: bool = True  # if not, each row with any weight counts once


@dataclass(frozen=True)
class Count:
    """Counts on any number of axes. With `refuse_as`, an infinite number is an error."""

    axes: Axes
    refuse_as: str | None = None


Request = Measure | Count | Callable[[Table, Labels], Tally]
"""A function is a request that shares its pass with no other."""


def fill(requests: Sequence[Request], table: Table, labels: Labels) -> list[Tally]:
    """Tally the table's rows for each request."""
    if not len(labels.classes):  # no row has a label, so their codes point at no class
        table, labels = table[:0], labels[:0]
    tallies: dict[int, Tally] = {}
    measures: dict[tuple[Support, bool, bool], dict[int, Measure]] = defaultdict(dict)
    counts: dict[int, Count] = {}
    for at, request in enumerate(requests):
        if isinstance(request, Measure):
            weighted = request.weighted or labels.weights is None
            measures[request.support, request.log, weighted][at] = request
        elif isinstance(request, Count):
            counts[at] = request
        else:
            tallies[at] = request(table, labels)
    for alike in measures.values():
        tallies.update(zip(alike, _measure(list(alike.values()), table, labels), strict=True))
    if counts:
        tallies.update(zip(counts, _count(list(counts.values()), table, labels), strict=True))
    return [tallies[at] for at in range(len(requests))]


def _measure(requests: list[Measure], table: Table, labels: Labels) -> list[Moments]:
    first = requests[0]
    if not first.weighted and labels.weights is not None:
        labels = replace(labels, weights=np.sign(labels.weights))
    groups = dict.fromkeys([request.columns for request in requests])
    columns = tuple(itertools.chain(*groups))
    is_most = isinstance(table, MatrixTable) and 2 * len(columns) > len(table.names)
    if is_most and first.support is REAL:
        columns = table.names  # a whole matrix is read where it lies, which is twice as quick
    moments, outside = measure(table.grid(columns), columns, labels, first.support, first.log)
    for request in requests if outside else ():
        if request.refuse_as:
            request.support.require(table, request.columns, request.refuse_as, labels.weights)
    if [*groups] == [columns]:
        return [moments] * len(requests)
    places = {name: place for place, name in enumerate(columns)}
    return [moments.at([places[name] for name in request.columns]) for request in requests]


def _count(requests: list[Count], table: Table, labels: Labels) -> list[Counts]:
    tallies = count([request.axes for request in requests], table, labels)
    for request, tally in zip(requests, tallies, strict=True):
        axis = request.axes[0]
        if request.refuse_as and isinstance(axis, Bins) and tally.counts[UNSEEN].any():
            REAL.require(table, (axis.column,), request.refuse_as, labels.weights)
    return tallies
