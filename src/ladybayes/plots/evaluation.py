"""Pictures of all of an evaluation's splits."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from ladybayes.analysis.evaluation import Evaluation
from ladybayes.display.colours import AGAINST, FOR, INK
from ladybayes.display.terms import largest_classes
from ladybayes.display.wording import percent, short_names
from ladybayes.i18n import _, ngettext
from ladybayes.plots.canvas import (
    caption,
    drawing,
    grid,
    largest_of,
    legend,
    new_figure,
    takes_lang,
)
from ladybayes.plots.curves import SIZE, as_evaluation, calibration, precision_recall, roc

_SEQUENTIAL = LinearSegmentedColormap.from_list("shares", ["white", AGAINST])


@takes_lang
def evaluation(result: Evaluation, *, lang: str | None = None) -> list[Axes]:
    """Draw the confusion matrix, the three curves and, given several splits, their accuracies."""
    plots: list[Callable[..., Axes]] = [confusion, roc, precision_recall, calibration]
    if as_evaluation(result).validation.n_splits > 1:
        plots.append(accuracy_spread)
    if (side := _confusion_side(result)) < 6:
        axes = grid(len(plots), SIZE, across=len(plots) - 2)
    else:
        figure = new_figure((2.1 * side, side))
        cells = figure.add_gridspec(2, 4)
        places = [cells[:, :2], cells[0, 2], cells[0, 3], cells[1, 2], cells[1, 3]]
        axes = [figure.add_subplot(place) for place in places[: len(plots)]]
    return [plot(result, ax=ax) for plot, ax in zip(plots, axes, strict=True)]


@takes_lang
def confusion(result: Evaluation, *, ax: Axes | None = None, lang: str | None = None) -> Axes:
    """Draw the rows by true and predicted class, shaded by their share of the true class."""
    totals = as_evaluation(result).class_rows
    shown, side = largest_classes(totals), _confusion_side(result)
    counts = result.confusion_among(shown)
    shares = counts / np.maximum(totals[shown, None], 1e-300)
    names = short_names([result.class_names[at] for at in shown], 18)
    with drawing(ax, (side + 0.4, side)) as ax:
        ax.imshow(shares, cmap=_SEQUENTIAL, vmin=0, vmax=1, interpolation="none")
        size = 11 if len(shown) < 7 else 8 if len(shown) < 15 else 6.5
        for true, predicted in np.argwhere((counts > 0) | (len(shown) < 7)):
            ink = "white" if shares[true, predicted] > 0.7 else INK
            text = f"{counts[true, predicted]:.0f}"
            ax.text(predicted, true, text, ha="center", va="center", color=ink, fontsize=size)
        is_crowded = len(names) * max(map(len, names)) > 8 * side
        ax.set_xticks(range(len(shown)), names, rotation=90 * is_crowded)
        ax.set_yticks(range(len(shown)), names)
        across = _("predicted")
        if result.splitting.repeats > 1:
            across = _("predicted, summed over {n:,} splits", n=result.validation.n_splits)
        caption(ax, _("Confusion matrix"), across, _("true"))
        ax.set_title(largest_of(len(shown), len(totals)), loc="right", fontsize=8)
    return ax


@takes_lang
def accuracy_spread(result: Evaluation, *, ax: Axes | None = None, lang: str | None = None) -> Axes:
    """Draw a histogram of the splits' accuracies, with their mean and the baseline's."""
    accuracy = as_evaluation(result).accuracy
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
        mean = _(
            "mean {mean} ± {std}", mean=percent(accuracy.mean, 1), std=percent(accuracy.std, 1)
        )
        names = [mean, _("baseline {share}", share=percent(result.baseline.mean, 1))]
        legend(ax, lines, names, loc="upper center", ncols=2, frameon=True, edgecolor="white")
        ax.margins(y=0.18)
        if abs(accuracy.mean - result.baseline.mean) > 3 * np.ptp(edges):
            ax.set_xlim(edges[0] - step, edges[-1] + step)  # so far a baseline would squash them
        ax.xaxis.set_major_formatter(lambda share, _place: f"{100 * share:g}%")
        ax.locator_params(axis="y", integer=True)
        ax.locator_params(axis="x", nbins=6, steps=[1, 2, 5, 10])
        title = ngettext("Accuracy over {n:,} split", "Accuracy over {n:,} splits", len(values))
        caption(ax, title, _("accuracy"), _("splits"))
    return ax


def _confusion_side(result: Evaluation) -> float:
    return max(4.0, 2 + 0.26 * len(largest_classes(result.class_rows)))
