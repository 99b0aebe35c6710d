"""The range of a number column that is worth drawing, and names for its bins."""

import numpy as np

from ladybayes.arrays import Floats
from ladybayes.data.schema import Kind
from ladybayes.display.calendar import part_names
from ladybayes.display.wording import amounts
from ladybayes.i18n import _
from ladybayes.scoring.axes import Bins
from ladybayes.scoring.forms import LARGEST

TAIL = 0.005  # the share of rows at each end that a range may leave out

_MOST_CODES, _FAR = 5, 3


def usual_range(values: Floats) -> tuple[float, float, float]:
    """Round ends that hold nearly all the finite values, and a round step to go between them."""
    values = _measurements(values)
    if not len(values):
        return 0.0, 1.0, 1.0
    low, high = np.quantile(values, [TAIL, 1 - TAIL])
    low, high = (low, high) if low < high else (values.min(), values.max())
    step = 10.0 ** np.floor(np.log10(max((high - low) / 30, 1e-12 * abs(high), 1e-300)))
    step = max(step, 1.0) if (values == np.rint(values)).all() else step
    return rounded(low, step), rounded(high, step), step


def rounded(value: float, step: float) -> float:
    return float(f"{round(value / step) * step:.15g}")


def histogram_edges(values: Floats) -> Floats:
    """Even bins over all but far outliers. Whole numbers fall in the middle of theirs."""
    values = _measurements(values)
    if not len(values):
        return np.array([0.0, 1.0])
    low, high = np.quantile(values, [TAIL, 1 - TAIL], method="nearest")
    margin = (high - low) / 4 or np.inf
    low, high = values[values >= low - margin].min(), values[values <= high + margin].max()
    count = int(np.clip(np.sqrt(len(values)), 6, 30))
    if (values == np.rint(values)).all() and max(-low, high) < 1e15:
        step = np.ceil((high - low + 1) / max(count, 20))
        edges: Floats = np.arange(low - 0.5, high + step, step)
        return edges
    return np.histogram_bin_edges([], count, (low, max(high, low + 1e-9 * abs(low))))


def _measurements(values: Floats) -> Floats:
    """The finite values, but for a few far from all the others, such as the code -9999."""
    values = values[np.abs(values) < LARGEST / 16]
    distinct = np.unique(values)
    if len(distinct) <= 4 * _MOST_CODES:
        return values
    low, high = distinct[_MOST_CODES], distinct[-1 - _MOST_CODES]
    margin = _FAR * (high - low)
    near: Floats = values[(values >= low - margin) & (values <= high + margin)]
    return near if 2 * len(near) > len(values) else values


def bin_middles(bins: Bins) -> Floats:
    """A round value in each bin."""
    edges = np.array(bins.edges)
    if len(edges) < 2:
        return np.array([np.floor(edges[0]), np.floor(edges[0]) + 1]) if len(edges) else np.zeros(1)
    narrowest = np.diff(edges).min()
    # An edge is not exactly halfway between two values, so a middle of 0 would show as 3.7e-05.
    return np.round(bins.middles, 2 - int(np.clip(np.floor(np.log10(narrowest)), -290, 290)))


def bin_names(bins: Bins, kind: Kind) -> list[str]:
    edges = np.array(bins.edges)
    if not len(edges):
        return [_("any")]
    if bins.part is not None:
        names = part_names(bins.part)
        cells = np.searchsorted(edges, list(names))
        runs = [np.array([*names.values()])[cells == at] for at in range(len(edges) + 1)]
        return [_span(run[0], run[-1]) if len(run) else "" for run in runs]
    is_whole = (np.abs(edges % 1 - 0.5) < 0.01).all()  # each lies between two whole numbers
    bounds = np.concatenate([np.floor(edges), np.ceil(edges)] if is_whole else [edges, edges])
    texts = amounts(bounds.tolist(), kind)
    ends, starts = texts[: len(edges)], texts[len(edges) :]
    inner = map(_span, starts, ends[1:])
    return [f"≤ {ends[0]}", *inner, f"{'≥' if is_whole else '>'} {starts[-1]}"]


def _span(first: str, last: str) -> str:
    return str(first) if first == last else _("{first} to {last}", first=first, last=last)
