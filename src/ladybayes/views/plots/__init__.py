"""Plots of data, models, explanations and evaluations.

Each draws on the Matplotlib axes given as `ax`, or on new ones, and returns them.
"""

from ladybayes.views.plots.canvas import save
from ladybayes.views.plots.distributions import distribution, distributions
from ladybayes.views.plots.effect import effect
from ladybayes.views.plots.evaluation import (
    accuracy_spread,
    calibration,
    confusion,
    evaluation,
    precision_recall,
    roc,
)
from ladybayes.views.plots.nomogram import nomogram
from ladybayes.views.plots.scatter import scatter_matrix
from ladybayes.views.plots.waterfall import waterfall

__all__ = [
    "accuracy_spread",
    "calibration",
    "confusion",
    "distribution",
    "distributions",
    "effect",
    "evaluation",
    "nomogram",
    "precision_recall",
    "roc",
    "save",
    "scatter_matrix",
    "waterfall",
]
