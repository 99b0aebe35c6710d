"""Choosing a scatter matrix's columns, and laying each along the side of a panel."""

from collections.abc import Container
from typing import Any, NamedTuple

import numpy as np

from ladybayes.arrays import Floats
from ladybayes.data.labels import Labels
from ladybayes.data.schema import Kind
from ladybayes.data.table import Table
from ladybayes.display.privacy import Nameable, nameable_in
from ladybayes.display.terms import largest_classes
from ladybayes.display.wording import short_names
from ladybayes.i18n import _
from ladybayes.plots.canvas import round_values
from ladybayes.plots.distributions import counts_by_class
from ladybayes.plots.ranges import histogram_edges

GAP = 0.04  # around a panel, which is 1 wide with it

_MOST_COLUMNS, _MOST_CATEGORIES, _ROWS_RANKED = 8, 6, 10_000


class PanelColumn(NamedTuple):
    """A column laid along a panel's side, from 0 to 1."""

    name: str
    places: Floats  # of every row; NaN if it is missing or lies outside
    edges: Floats  # of the histogram's bins
    ticks: list[tuple[float, str]]


def strongest_columns(table: Table, labels: Labels, withheld: Container[str]) -> list[str]:
    """The columns that say most about the class, the strongest first. Texts are not drawn."""
    rows = np.random.default_rng(0).permutation(len(table))[:_ROWS_RANKED]
    sample, sample_labels = table[rows], labels[rows]
    nameable, strengths = nameable_in(sample), {}
    for name in table.names:
        if name in withheld or table.kind(name) is Kind.TEXT:
            continue
        column = panel_column(sample, name, nameable, None)
        cells = np.searchsorted(column.edges, column.places)  # a blank falls past the last edge
        counts = counts_by_class(cells, len(column.edges) + 1, sample_labels)
        counts = counts[np.ix_(counts.any(axis=1), counts.any(axis=0))]
        if len(counts) > 1:
            # Pearson's chi-squared, less its degrees of freedom.
            expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
            strengths[name] = ((counts - expected) ** 2 / expected).sum() - counts[1:, 1:].size
    return sorted(strengths, key=lambda name: -strengths[name])[:_MOST_COLUMNS]


def panel_column(
    table: Table, name: str, nameable: Nameable, random: np.random.Generator | None
) -> PanelColumn:
    kind = table.kind(name)
    jitter = random.uniform(-0.3, 0.3, len(table)) if random else 0.0
    if kind in (Kind.NUMBER, Kind.DATE):
        values = table.floats(name)
        edges = histogram_edges(values)
        ticks, labels = round_values(edges[0], edges[-1], kind, 4)
        if edges[1] - edges[0] == 1:  # whole numbers would hide each other
            values = values + jitter * (values == np.rint(values))
    else:
        codes, names = table.categories(name)
        counts = np.bincount(codes[codes >= 0], minlength=len(names))
        allowed = nameable(name)
        kept = [at for at in largest_classes(counts, _MOST_CATEGORIES) if names[at] in allowed]
        labels = [names[at] for at in kept] + [_("(other)")] * (len(kept) < len(names))
        places = np.append(np.full(len(names), float(len(kept))), np.nan)
        places[kept] = np.arange(len(kept))
        values = places[codes] + jitter
        edges = np.arange(-0.5, max(len(labels), 1), dtype=np.float64)
        ticks = (edges[: len(labels)] + 0.5).tolist()

    def placed(some: Any) -> Any:
        return np.interp(some, edges[[0, -1]], [1.5 * GAP, 1 - 1.5 * GAP], np.nan, np.nan)

    marks = zip(placed(ticks).tolist(), short_names(labels, 11), strict=True)
    return PanelColumn(name, placed(values), placed(edges), list(marks))
