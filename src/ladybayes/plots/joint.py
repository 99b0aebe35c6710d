"""A joint Gaussian, seen through the two of its columns that best tell the classes apart."""

import itertools

import numpy as np
from matplotlib.axes import Axes

from ladybayes.arrays import Floats
from ladybayes.display.colours import COLOURS, colour
from ladybayes.display.terms import largest_classes
from ladybayes.display.wording import short, short_names
from ladybayes.i18n import _
from ladybayes.model.model import Model
from ladybayes.plots.canvas import caption, legend
from ladybayes.scoring.quadratic import Quadratic

_RADIUS = np.sqrt(-2 * np.log(0.2))  # in standard deviations: 80% of a 2-D normal lies within it


def draw_joint(ax: Axes, model: Model, form: Quadratic) -> None:
    """An outline for each of the largest classes."""
    shown = largest_classes(model.class_counts, len(COLOURS))
    correlations = np.linalg.inv(form.precisions[shown])
    scales = form.scales[shown]
    pair = _clearest_pair(form.centres[shown], correlations / scales[:, None] / scales[..., None])
    angles, lines = np.linspace(0, 2 * np.pi, 120), []
    for place, (label, own) in enumerate(zip(shown, correlations, strict=True)):
        # (cos t, cos(t + arccos r)) traces the ellipse of two standard normals of correlation r.
        phases = np.array([[0], [np.arccos(np.clip(own[pair[0], pair[1]], -1, 1))]])
        z = _RADIUS * np.cos(angles + phases)
        outline = form.centres[label, pair, None] + z / form.scales[label, pair, None]
        outline[form.on_log[pair]] = np.exp(outline[form.on_log[pair]])
        ax.fill(*outline, color=colour(place), alpha=0.12, lw=0)
        lines += ax.plot(*outline, color=colour(place), lw=1.5)
    legend(ax, lines, short_names([model.class_names[at] for at in shown], 14))
    title = _("Where most of each class lies")
    if len(form.columns) > 2:
        title += "\n" + _("in 2 of {n} columns read together", n=len(form.columns))
    ax.locator_params(nbins=5)
    caption(ax, title, *(short(form.columns[at], 30) for at in pair))


def _clearest_pair(centres: Floats, covariances: Floats) -> list[int]:
    """By mutual information: the log determinant over all classes, less its mean within them."""
    overall = covariances.mean(axis=0) + np.cov(centres.T, bias=True)
    pairs = np.array(list(itertools.combinations(range(len(overall)), 2)))
    blocks = np.stack([overall, *covariances])[:, pairs[:, :, None], pairs[:, None, :]]
    logs = np.linalg.slogdet(blocks).logabsdet
    best: list[int] = pairs[(logs[0] - logs[1:].mean(axis=0)).argmax()].tolist()
    return best
