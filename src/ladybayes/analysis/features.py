"""A model's terms as features for other tools: their evidence, names and importance."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ladybayes.arrays import Floats
from ladybayes.model.model import Model
from ladybayes.scoring.forms import Dot
from ladybayes.scoring.model import ScoringModel
from ladybayes.scoring.terms import distinct_names


def log_odds(model: ScoringModel, data: Any) -> Floats:
    """Of the later of two classes. With more, each class's log probability."""
    logs = model.probabilities(data, log=True)
    return logs[:, 1] - logs[:, 0] if len(model.classes) == 2 else logs


def evidence_features(model: ScoringModel, data: Any) -> Floats:
    return side_by_side(model.scorer.contributions(model.inputs.read(data)).transpose(2, 0, 1))


def side_by_side(contributions: Floats) -> Floats:
    """Each term's share of `log_odds` or, with more than two classes, of each class's score."""
    n_rows, n_terms, n_classes = contributions.shape
    if n_classes == 2:
        return contributions[..., 1] - contributions[..., 0]
    return contributions.reshape(n_rows, n_terms * n_classes)


def feature_names(model: ScoringModel, columns: Sequence[str] | None = None) -> list[str]:
    """The names of `side_by_side`'s columns, given other names for the model's own."""
    renamed = dict(zip(model.inputs.names, columns or model.inputs.names, strict=True))
    ids = [
        each._replace(columns=tuple(map(renamed.__getitem__, each.columns)))
        for each in model.term_set.ids
    ]
    terms = distinct_names(ids, tuple(renamed.values()))
    if len(model.classes) == 2:
        return terms
    return [f"{term} [{label}]" for term in terms for label in model.class_names]


def column_importances(model: Model) -> Floats:
    """Each input column's share of the terms' importance.

    A term of several columns splits its own evenly. A group of counts splits it by each column's
    training total times the deviation of its evidence between the classes.
    """
    places = {name: place for place, name in enumerate(model.inputs.names)}
    importances = np.zeros(len(places))
    for term in model.terms:
        form, shares = term.form, np.ones(len(term.columns))
        if isinstance(form, Dot) and form.vocabulary is None and term.counts is not None:
            shares = term.counts.sum(axis=1) * form.table.std(axis=1)
        own = [places[name] for name in term.columns]
        np.add.at(importances, own, term.importance * shares / (shares.sum() or 1.0))
    return importances / (importances.sum() or 1.0)
