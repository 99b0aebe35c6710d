"""Fitting and scoring many splits of a small table in one go.

On a small table a split costs more in calls than in arithmetic. So the splits are laid side by side
as the columns of one wide table, in which each split's copy has its own test rows missing.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ladybayes.analysis.splits import Split
from ladybayes.arrays import Floats
from ladybayes.data.labels import Labels
from ladybayes.data.schema import Kind
from ladybayes.data.table import MatrixTable, Table, default_names
from ladybayes.families.curves import CurveFamily
from ladybayes.families.shared_floor import SharedFloorGaussian
from ladybayes.model.model import Model
from ladybayes.model.plan import Part, Plan
from ladybayes.model.tallies import Tallies
from ladybayes.scoring.inputs import Inputs
from ladybayes.scoring.priors import class_priors, log_of
from ladybayes.scoring.scorer import Scorer
from ladybayes.scoring.softmax import normalise

_CELLS_IN_BATCH = 1 << 19


def splits_in_batch(model: Model, table: Table) -> int:
    """How many splits to take at once, given the first split's model. 0 if it cannot be done."""
    plan = model.plan
    by_column = all(isinstance(part.family, CurveFamily) for part in plan.parts)
    if plan.rows_seen is not None or not by_column or not plan.parts:
        return 0
    at_once = _CELLS_IN_BATCH // (
        len(table) * len(plan.inputs.schema) * (1 + len(model.classes) // 4)
    )
    return at_once if at_once >= 4 else 0


def score_batch(
    model: Model, table: Table, labels: Labels, splits: Sequence[Split]
) -> tuple[Floats, Floats]:
    """The splits' test rows' probabilities end to end, and each split's training class counts."""
    columns = tuple([name for part in model.plan.parts for name in part.columns])
    cells = model.read(table).grid(columns).by_column(slice(None))
    n_splits, n_classes = len(splits), len(labels.classes)
    trains = np.zeros((n_splits, len(table)), bool)
    tests = np.zeros((n_splits, max(len(test) for _, test in splits)), np.int64)
    for at, (train, test) in enumerate(splits):
        trains[at, train], tests[at, : len(test)] = True, test

    plan = _widened(model.plan, n_splits)
    training = np.where(trains, cells[:, None], np.nan).reshape(-1, len(table))
    tallies = Tallies.of(plan, MatrixTable(None, training.T), labels)
    fitted = zip(plan.parts, tallies.forms(plan), strict=True)
    scorer = Scorer(
        np.zeros(n_classes), [part.final(form, model.class_names) for part, form in fitted]
    )
    testing = MatrixTable(None, cells.take(tests, axis=1).reshape(len(training), -1).T)
    evidence = scorer.contributions(testing).reshape(len(columns), n_splits, n_classes, -1).sum(0)

    one_hot = labels.row_weights[:, None] * (labels.codes[:, None] == np.arange(n_classes))
    counts = np.einsum("sr,rc->sc", trains, one_hot)
    priors = np.array([class_priors(model.settings.priors, labels.classes, own) for own in counts])
    scores = np.ascontiguousarray((evidence + log_of(priors)[..., None]).swapaxes(0, 1))
    probabilities = np.empty((tests.size, n_classes))
    normalise(scores.reshape(n_classes, -1), np.zeros(n_classes), probabilities)
    sizes = np.array([len(test) for _, test in splits])
    return probabilities.compress((np.arange(tests.shape[1]) < sizes[:, None]).ravel(), 0), counts


def _widened(plan: Plan, copies: int) -> Plan:
    """The plan for a table in which each column is repeated so many times."""
    names = default_names(copies * len(plan.inputs.schema))
    parts, start = [], 0
    for part in plan.parts:
        own = names[start : (start := start + copies * len(part.columns))]
        family = part.family
        if isinstance(family, SharedFloorGaussian):
            family = replace(family, copies=copies)
        parts.append(Part(family, own, tuple(part.term_weights.repeat(copies).tolist())))
    return Plan(Inputs(names, False, dict.fromkeys(names, Kind.NUMBER)), tuple(parts))
