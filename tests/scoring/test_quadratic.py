"""The multivariate form against SciPy's densities."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from ladybayes.data.table import MatrixTable
from ladybayes.scoring.quadratic import Quadratic
from ladybayes.scoring.scorer import evidence_in

RANDOM = np.random.default_rng(0)
MEANS = RANDOM.normal(size=(3, 4))
COVARIANCES = np.array([np.cov(RANDOM.normal(size=(4, 7))) for _ in MEANS])
CELLS = RANDOM.normal(size=(4, 20))


def evidence(cells, **fields):
    scales = np.diagonal(COVARIANCES, axis1=1, axis2=2) ** -0.5
    precisions = np.linalg.inv(COVARIANCES * scales[:, :, None] * scales[:, None])
    log_roots = np.linalg.slogdet(precisions)[1] / 2
    limits, on_log = np.tile([-50.0, 50.0], (4, 1)), np.zeros(4, bool)
    term = Quadratic(
        tuple("abcd"), limits, on_log, MEANS, scales, precisions, log_roots, np.zeros(3)
    )
    return evidence_in(replace(term, **fields), MatrixTable(term.columns, cells.T)).T


def centred(scores):
    return scores - np.mean(scores, axis=0)


@pytest.mark.parametrize("freedom", [None, 5.0])
@pytest.mark.parametrize("known", [[0, 1, 2, 3], [0, 2, 3], [1, 3], [2]])
def test_the_evidence_is_the_density_of_the_known_cells(freedom, known):
    cells = np.full(CELLS.shape, np.nan)
    cells[known] = CELLS[known]
    expected = []
    for mean, covariance in zip(MEANS, COVARIANCES, strict=True):
        shape = covariance[np.ix_(known, known)]
        shape = shape if len(known) >= 3 else np.diag(np.diag(shape))
        density = (
            stats.multivariate_t(mean[known], shape, freedom)
            if freedom
            else stats.multivariate_normal(mean[known], shape)
        )
        expected.append(density.logpdf(CELLS[known].T) * (0.7 if len(known) >= 3 else 0.2))
    found = evidence(cells, freedom=freedom, weight=0.7, weight_apart=0.2)
    assert_allclose(centred(found), centred(expected), atol=1e-9)


def test_no_known_cell_gives_no_evidence():
    cells = np.array([[np.nan], [np.inf], [-np.inf], [np.nan]])
    assert_array_equal(evidence(cells, offsets=np.arange(3.0), freedom=4.0), 0)


def test_cells_are_clipped_before_the_logarithm():
    logs = evidence(CELLS, limits=np.tile([0.5, 2.0], (4, 1)), on_log=np.ones(4, bool))
    assert_allclose(logs, evidence(np.log(CELLS.clip(0.5, 2.0))))
