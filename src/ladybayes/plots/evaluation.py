"""Pictures of an evaluation. All but the spread of accuracy are of its held-out rows."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from ladybayes.analysis.evaluation import Evaluation
from ladybayes.arrays import Floats
from ladybayes.data.labels import find_class
from ladybayes.display.wording import counted, percent, short
from ladybayes.errors import SettingError
from ladybayes.plots.canvas import caption, drawing, grid, legend, new_figure
from ladybayes.plots.colours import AGAINST, FAINT, FOR, INK, MUTED, SEQUENTIAL, colour
from ladybayes.plots.profiles import largest_classes

_SIZE = (4.6, 4.2)
_MOST_NAMED, _MOST_POINTS = 4, 300
_DASHES = ("-", "--", "-.", ":")


class Trace(NamedTuple):
    x: Floats
    y: Floats
    area: float


def evaluation(result: Evaluation) -> list[Axes]:
    """Draw the confusion matrix, the three curves and, given several splits, their accuracies."""
    plots: list[Callable[..., Axes]] = [confusion, roc, precision_recall, calibration]
    plots += [accuracy_spread] * (len(_checked(result).splitting) > 1)
    if (side := _confusion_side(result)) < 6:
        axes = grid(len(plots), _SIZE, across=len(plots) - 2)
    else:
        figure = new_figure((2.1 * side, side))
        cells = figure.add_gridspec(2, 4)
        places = [cells[:, :2], cells[0, 2], cells[0, 3], cells[1, 2], cells[1, 3]]
        axes = [figure.add_subplot(place) for place in places[: len(plots)]]
    return [plot(result, ax=ax) for plot, ax in zip(plots, axes, strict=True)]


def confusion(result: Evaluation, *, ax: Axes | None = None) -> Axes:
    """Draw the rows by true and predicted class, shaded by their share of the true class."""
    totals = _checked(result).confusion.sum(axis=1)
    shown, side = largest_classes(totals), _confusion_side(result)
    counts = result.confusion[np.ix_(shown, shown)]
    shares = counts / np.maximum(totals[shown, None], 1e-300)
    names = [short(result.model.class_names[at], 18) for at in shown]
    with drawing(ax, (side + 0.4, side)) as ax:
        ax.imshow(shares, cmap=SEQUENTIAL, vmin=0, vmax=1, interpolation="none")
        size = 11 if len(shown) < 7 else 8 if len(shown) < 15 else 6.5
        for true, predicted in np.argwhere((counts > 0) | (len(shown) < 7)):
            ink = "white" if shares[true, predicted] > 0.7 else INK
            text = f"{counts[true, predicted]:.0f}"
            ax.text(predicted, true, text, ha="center", va="center", color=ink, fontsize=size)
        is_crowded = len(names) * max(map(len, names)) > 8 * side
        ax.set_xticks(range(len(shown)), names, rotation=90 * is_crowded)
        ax.set_yticks(range(len(shown)), names)
        cut = f": the {len(shown)} largest classes" * (len(shown) < len(totals))
        splits = f", summed over {len(result.splitting)} splits" * (result.splitting.repeats > 1)
        caption(ax, f"Confusion matrix{cut}", f"predicted{splits}", "true")
    return ax


def roc(result: Evaluation, label: object = None, *, ax: Axes | None = None) -> Axes:
    """Draw the ROC curve of a class against the rest: by default the positive one, or each."""

    def trace(found: Floats, false: Floats) -> Trace:
        x, y = np.append(0, false / false[-1]), np.append(0, found / found[-1])
        return Trace(x, y, float(np.trapezoid(y, x)))

    with drawing(ax, _SIZE) as ax:
        _draw_traces(ax, result, label, trace, "AUC", "lower right")
        ax.plot([0, 1], [0, 1], color=MUTED, linewidth=0.9, linestyle=":")
        caption(ax, "ROC curve", "false alarms among the other rows", "share of the class found")
    return ax


def precision_recall(result: Evaluation, label: object = None, *, ax: Axes | None = None) -> Axes:
    """Draw precision against recall for a class: by default the positive one, or each."""

    def trace(found: Floats, false: Floats) -> Trace:
        recall, precision = np.append(0, found / found[-1]), found / (found + false)
        return Trace(
            recall.repeat(2)[1:-1], precision.repeat(2), float(np.diff(recall) @ precision)
        )

    with drawing(ax, _SIZE) as ax:
        traces = _draw_traces(ax, result, label, trace, "mean", "lower left")
        if len(traces) == 1:
            ax.axhline(traces[0].y[-1], color=MUTED, linewidth=0.9, linestyle=":")
        caption(ax, "Precision and recall", "share of the class found", "precision")
    return ax


def calibration(result: Evaluation, label: object = None, *, ax: Axes | None = None) -> Axes:
    """Draw how often a class came true against the probability that it was given.

    By default it is the positive class or, with more than two, each row's likeliest.
    """
    trial, classes = _checked(result).held_out, _classes(result, label)
    judged = trial.probabilities.argmax(axis=1) if len(classes) > 1 else classes[0]
    chance = trial.probabilities[np.arange(len(trial.truth)), judged]
    n_bins = int(np.clip(len(chance) // 25, 3, 10))
    bins = np.minimum((chance * n_bins).astype(int), n_bins - 1)
    rows = np.bincount(bins, trial.weights)
    said, was = (
        np.bincount(bins, trial.weights * each)[rows > 0] / rows[rows > 0]
        for each in (chance, trial.truth == judged)
    )
    name = short(result.model.class_names[classes[0]], 18) if len(classes) == 1 else None
    with drawing(ax, _SIZE) as ax:
        ax.plot([0, 1], [0, 1], color=MUTED, linewidth=0.9, linestyle=":")
        own = colour(classes[0] if name else 0)
        ax.plot(said, was, color=own, linewidth=1.5)
        sizes = 12 + 130 * rows[rows > 0] / rows.max()
        ax.scatter(said, was, sizes, color=own, edgecolors="white", zorder=3, clip_on=False)
        _unit_square(ax, len(trial.truth))
        given = f"probability given to {name or 'the likeliest class'}"
        caption(ax, "Calibration", given, "how often it was true")
    return ax


def accuracy_spread(result: Evaluation, *, ax: Axes | None = None) -> Axes:
    """Draw a histogram of the splits' accuracies, with their mean and the baseline's."""
    accuracy = _checked(result).accuracy
    values = accuracy.values[~np.isnan(accuracy.values)]
    # Accuracies are whole rows apart, and bins that ignored that would look like a comb.
    grain = np.diff(np.unique(values.round(12))).min(initial=0.01)
    low, high = values.min(initial=1.0), values.max(initial=0.0)
    step = grain * max(np.ceil((high - low) / grain / np.clip(len(values) ** 0.5, 6, 24)), 1)
    edges = np.arange(low - grain / 2, max(high, low) + step, step)
    with drawing(ax, (5.6, 3.6)) as ax:
        ax.hist(values, edges.tolist(), color=AGAINST, alpha=0.55, edgecolor="white")
        lines = [
            ax.axvline(accuracy.mean, color=INK, linewidth=1.5),
            ax.axvline(result.baseline.mean, color=FOR, linewidth=1.5, linestyle="--"),
        ]
        mean = f"mean {percent(accuracy.mean, 1)} ± {percent(accuracy.std, 1)}"
        names = [mean, f"baseline {percent(result.baseline.mean, 1)}"]
        legend(ax, lines, names, loc="upper center", ncols=2, frameon=True, edgecolor="white")
        ax.margins(y=0.18)
        if abs(accuracy.mean - result.baseline.mean) > 3 * np.ptp(edges):
            ax.set_xlim(edges[0] - step, edges[-1] + step)  # so far a baseline would squash them
        ax.xaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
        ax.locator_params(axis="y", integer=True)
        ax.locator_params(axis="x", nbins=6, steps=[1, 2, 5, 10])
        caption(ax, f"Accuracy over {counted(len(values), 'split')}", "accuracy", "splits")
    return ax


def _checked(result: Evaluation) -> Evaluation:
    if not isinstance(result, Evaluation):
        raise SettingError(f"This plot needs what evaluate returns, not a {type(result).__name__}.")
    return result


def _confusion_side(result: Evaluation) -> float:
    return max(4.0, 2 + 0.26 * len(largest_classes(result.confusion.sum(axis=1))))


def _classes(result: Evaluation, label: object) -> list[int]:
    if label is not None:
        return [find_class(label, result.classes)]
    if len(result.classes) == 2 or result.model.settings.positive is not None:
        return [result.model.scoring.decision.positive]
    shown: list[int] = largest_classes(result.model.class_counts).tolist()
    return shown


def _draw_traces(
    ax: Axes,
    result: Evaluation,
    label: object,
    trace: Callable[[Floats, Floats], Trace],
    score: str,
    corner: str,
) -> list[Trace]:
    """Among many classes, only the hardest are named, and the rest are grey."""
    trial, traces = _checked(result).held_out, {}
    for at in _classes(result, label):
        order = np.argsort(-trial.probabilities[:, at])
        ends_tie = np.diff(trial.probabilities[order, at], append=-1.0) < 0
        is_own, weights = trial.truth[order] == at, trial.weights[order]
        found, false = ((weights * side).cumsum()[ends_tie] for side in (is_own, ~is_own))
        if found[-1] and false[-1]:
            traces[at] = trace(found, false)
    named = sorted(sorted(traces, key=lambda at: traces[at].area)[:_MOST_NAMED])
    is_cut, lines, names = len(named) < len(traces), [], []
    for at, (x, y, area) in traces.items():
        travelled = np.append(0, np.hypot(np.diff(x), np.diff(y)).cumsum())
        kept = np.unique(travelled.searchsorted(np.linspace(0, travelled[-1], _MOST_POINTS)))
        (line,) = ax.plot(x[kept], y[kept], color=FAINT, linewidth=1, zorder=1)
        if at in named:
            own = colour(named.index(at) if is_cut else at)
            line.set(color=own, linewidth=1.8, linestyle=_DASHES[named.index(at)], zorder=3)
            lines.append(line)
            names.append(f"{short(result.model.class_names[at], 16)} ({score} {area:.2f})")
    if lines:
        title = f"the hardest of {len(traces)}" if is_cut else None
        legend(ax, lines, names, loc=corner, title=title, title_fontsize=9)
    else:
        ax.text(0.5, 0.8, "The test rows lack a class to compare.", ha="center", color=MUTED)
    _unit_square(ax, len(trial.truth))
    return list(traces.values())


def _unit_square(ax: Axes, n_rows: int) -> None:
    ax.set_title(counted(n_rows, "test row"), loc="right", fontsize=8, color=MUTED)
    ticks = np.linspace(0, 1, 5)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_ticks(ticks, [percent(tick) for tick in ticks])
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
