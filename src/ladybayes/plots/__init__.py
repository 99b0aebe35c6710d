"""Plots of data, models, explanations and evaluations.

Each draws on the Matplotlib axes given as `ax`, or on new ones, and returns them.
`lang` is the language of its labels.
"""

from ladybayes.plots.curves import calibration, gain, ks, lift, precision_recall, roc
from ladybayes.plots.distributions import distribution, distributions
from ladybayes.plots.effect import effect
from ladybayes.plots.evaluation import accuracy_spread, confusion, evaluation
from ladybayes.plots.nomogram import nomogram
from ladybayes.plots.saving import save
from ladybayes.plots.scatter import scatter_matrix
from ladybayes.plots.waterfall import waterfall

__all__ = [
    "accuracy_spread",
    "calibration",
    "confusion",
    "distribution",
    "distributions",
    "effect",
    "evaluation",
    "gain",
    "ks",
    "lift",
    "nomogram",
    "precision_recall",
    "roc",
    "save",
    "scatter_matrix",
    "waterfall",
]
