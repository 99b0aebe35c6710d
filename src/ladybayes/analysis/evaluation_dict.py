"""An evaluation as plain values, ready for JSON."""

import math
from typing import Any

import numpy as np

from ladybayes.analysis.evaluation import Evaluation
from ladybayes.analysis.metrics import Score
from ladybayes.analysis.validation import Validation
from ladybayes.display.cautions import cautions
from ladybayes.scoring.decision import Decision

_SCORES = (
    *("accuracy", "error_rate", "log_loss", "brier", "auc", "average_precision", "ks"),
    *("baseline", "likeliest_accuracy", "abstained", "cost"),
)
_LARGEST_MATRIX_LISTED = 1000  # classes


def evaluation_dict(result: Evaluation) -> dict[str, Any]:
    names, validation, decision = result.class_names, result.validation, result.decision
    scores = {name: getattr(result, name) for name in _SCORES}
    is_listed = len(names) <= _LARGEST_MATRIX_LISTED
    notes = validation.sentences() + (cautions(result.model.notes) if result.model else [])
    optional = {
        "threshold": result.threshold,
        "decision": None if decision.is_plain else _decision_as_dict(decision, names),
        "groups": _groups_as_dict(validation),
        "time": validation.time,
        "forward": result.forward and result.forward.to_dict(),
    }
    return {
        **{name: _as_dict(score) for name, score in scores.items() if score is not None},
        "positive": None if result.focus is None else names[result.focus],
        "lift": list(map(_as_dict, result.lift)),
        "gain": list(map(_as_dict, result.gain)),
        "precision": dict(zip(names, map(_as_dict, result.precision.values()), strict=True)),
        "recall": dict(zip(names, map(_as_dict, result.recall.values()), strict=True)),
        "classes": names,
        "confusion": result.confusion.tolist() if is_listed else None,
        "method": validation.method,
        "splits": validation.n_splits,
        "rows": result.n_rows,
        "unlabelled": result.unlabelled,
        "notes": notes,
        **{name: value for name, value in optional.items() if value is not None},
    }


def _as_dict(score: Score) -> dict[str, float | None]:
    figures = {"mean": score.mean, "std": score.std}
    return {name: None if math.isnan(x) else x for name, x in figures.items()}


def _decision_as_dict(decision: Decision, names: list[str]) -> dict[str, Any]:
    return {
        "positive": None if decision.threshold is None else names[decision.positive],
        "threshold": decision.threshold,
        "costs": None if decision.costs is None else decision.costs.tolist(),
        "min_confidence": decision.min_confidence,
    }


def _groups_as_dict(validation: Validation) -> dict[str, Any] | None:
    if validation.groups is None or validation.method == "test":  # then no split was made
        return None
    return {
        "column": validation.group_column,
        "count": len(np.unique(validation.groups)),
        "held_out_whole": not validation.splits_groups,
    }
