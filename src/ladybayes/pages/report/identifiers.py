"""Columns that a model keeps, though they look like names, or phone or account numbers."""

import numpy as np

from ladybayes.analysis.evaluation import Evaluation
from ladybayes.data.schema import Kind
from ladybayes.data.table import Table
from ladybayes.pages.dataset import Dataset
from ladybayes.scoring.scorer import evidence_in

_ROWS_INSPECTED, _DISTINCT = 2000, 0.9
_LEAST_NUMBER, _LONGEST_NAME = 10_000, 40
_SURE = 3.0  # standard errors


def likely_identifiers(data: Dataset, table: Table, result: Evaluation) -> set[str]:
    """Nearly every row has its own name or long number, and it is not shown to tell the class."""
    head = table[:_ROWS_INSPECTED]
    suspects = {name for name in table.schema if _names_its_rows(head, name)}
    if not suspects:
        return suspects
    labelled = np.flatnonzero(data.labels.row_weights)
    _, tested = next(result.splitting.of(data.labels.codes[labelled]))
    rows = labelled[tested[:: len(tested) // _ROWS_INSPECTED + 1]]
    model, truth = result.model, data.labels.codes[rows]
    unseen, shares = model.read(result.table[rows]), np.bincount(truth, None, len(model.classes))
    for term in model.terms:
        if suspects.isdisjoint(term.columns):
            continue
        evidence = evidence_in(term.form, unseen)
        gains = evidence[np.arange(len(rows)), truth] - evidence @ shares / len(rows)
        if gains.sum() > _SURE * np.hypot.reduce(gains) + 1e-6:
            suspects -= set(term.columns)
    return suspects


def _names_its_rows(table: Table, name: str) -> bool:
    if table.kind(name) is Kind.DATE:
        return False
    if table.kind(name) is Kind.NUMBER:
        values = table.floats(name)
        values = values[np.isfinite(values)]
        is_long = len(values) and (values % 1 == 0).all() and np.median(values) >= _LEAST_NUMBER
        return bool(is_long and len(np.unique(values)) >= _DISTINCT * len(values))
    cells = [cell for cell in table.texts(name) if cell]
    is_short = cells and np.median([len(cell) for cell in cells]) <= _LONGEST_NAME
    return bool(is_short and len(set(cells)) >= _DISTINCT * len(cells))
