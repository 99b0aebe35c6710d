"""How much each term matters, from the tallies alone."""

from statistics import NormalDist

import numpy as np

from ladybayes.arrays import Floats
from ladybayes.data.table import MatrixTable, Table
from ladybayes.families.categorical import CountingFamily
from ladybayes.model.model import Model, WeightedTerm
from ladybayes.scoring.scorer import Scorer
from ladybayes.scoring.terms import Curve, Lookup, Term

_QUANTILES = np.array([NormalDist().inv_cdf((step + 0.5) / 16) for step in range(16)])


def importance(model: Model, term: WeightedTerm) -> float:
    """How far this term alone moves the probabilities from the training shares, on average.

    It is the total variation distance, from 0 to 1, over values typical of the training rows.
    """
    counts = model.tallies.counts
    evidence, mass = _typical_evidence(term, counts)
    if not mass.any():
        return 0.0
    shares = counts / counts.sum()
    scores = np.where(shares > 0, term.weight * evidence, -np.inf)
    moved = shares * np.exp(scores - scores.max(axis=1, keepdims=True))
    moved /= moved.sum(axis=1, keepdims=True)
    return float(np.average(np.abs(moved - shares).sum(axis=1), weights=mass) / 2)


def evidence_at(term: Term, values: Floats) -> Floats:
    """A one-column term's unweighted evidence for these numbers, as (values, classes)."""
    return evidence_in(term, MatrixTable(term.columns, values.reshape(-1, 1)))


def evidence_in(term: Term, table: Table) -> Floats:
    """One term's unweighted evidence, as (rows, classes)."""
    return Scorer(np.zeros(term.n_classes), [term], [np.ones(1)]).scores(table)


def _typical_evidence(weighted: WeightedTerm, counts: Floats) -> tuple[Floats, Floats]:
    """Evidence as (points, classes), and how many rows each point stands for."""
    term, tally = weighted.term, weighted.tallies[0]
    if isinstance(term, Lookup):
        tally = (
            weighted.family.modelled(tally)
            if isinstance(weighted.family, CountingFamily)
            else tally
        )
        cells = tally.counts.reshape(-1, len(counts))
        return term.table.reshape(cells.shape), cells.sum(axis=1)
    if isinstance(term, Curve):
        quantiles = _QUANTILES if len(counts) <= 100 else np.zeros(1)
        values = (tally.mean[0, :, None] + tally.deviation[0, :, None] * quantiles).ravel()
        values = np.exp(values.clip(-700, 700)) if term.on_log else values
        values = np.maximum(np.rint(values) if term.support.whole else values, term.support.least)
        mass = np.repeat(tally.count[0] / len(quantiles), len(quantiles))
        missing = counts.sum() - tally.count.sum()
        return evidence_at(term, np.append(values, np.nan)), np.append(mass, missing)
    totals = tally.totals
    average_rows = totals.T / np.maximum(counts, 1e-300)[:, None]
    absent = 0.0 if term.absent is None else term.absent.sum(axis=0)
    return average_rows @ term.table + absent, counts
