"""Hand-tuned loops against the same formulas from NumPy and SciPy."""

import numba
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import ladybayes as lb
from ladybayes.data.table import MatrixTable, default_names
from ladybayes.scoring.axes import Bins
from ladybayes.scoring.cell_finding import cells_of
from ladybayes.scoring.elementary import exp, log
from ladybayes.scoring.quadratic import Quadratic
from ladybayes.scoring.scorer import evidence_in


def test_exp_and_log():
    each = numba.njit(lambda xs, ys: ([exp(x) for x in xs], [log(y) for y in ys]))
    xs = -np.geomspace(1e-20, 700, 5000)
    ys = np.r_[np.geomspace(2.3e-308, 1.7e308, 5000), np.linspace(0.5, 2, 5001), 1, 1 + 1e-15]
    exps, logs = each(xs, ys)
    assert_allclose(exps, np.exp(xs), rtol=1e-15)
    assert_allclose(logs, np.log(ys), rtol=1e-15)


@pytest.mark.parametrize(
    "library",
    [pd.Series, pl.Series, lambda cells: pa.chunked_array([pa.array(cells)[:7], [], cells[7:]])],
)
def test_a_long_column_of_strings_is_matched_as_a_short_one_is(library):
    known = ["a", "a\0", "北京", "12345678", *(f"1234567{n} and so on" for n in range(300))]
    cells = [*known, " a", "A", "1234567", "123456789", "", None]
    random = np.random.default_rng(0)
    model = lb.NaiveBayes("categorical", weights=None)
    model.fit({"x": known * 20}, random.integers(4, size=20 * len(known)))
    rows = random.integers(len(cells), size=40_000)
    long = model.predict_proba({"x": library([cells[at] for at in rows])})
    assert_allclose(long, model.predict_proba({"x": cells})[rows])


@given(st.sets(st.floats(allow_nan=False, allow_infinity=False) | st.floats(-3, 3), max_size=70))
def test_a_value_falls_in_its_bin_in_long_and_short_columns(edges):
    edges = np.array(sorted(edges))
    near = [np.nextafter(edges, side) for side in (-1e308, 1e308)]
    values = np.r_[edges, *near, -1e308, 1e308, np.linspace(-4, 4, 9000)]
    for some in values, values[:300]:
        cells = cells_of([Bins("x0", tuple(edges))], MatrixTable(None, some[:, None]))
        assert_array_equal(cells[0], np.searchsorted(edges, some))


@pytest.mark.parametrize("freedom", [None, 5.0])
@pytest.mark.parametrize("width", [2, 4, 5, 11])
def test_a_quadratic_is_the_density_of_the_known_cells(freedom, width):
    random = np.random.default_rng(0)
    correlations = np.array([np.corrcoef(random.normal(size=(width, 30))) for _ in range(3)])
    centres, scales = random.normal(size=(3, width)), random.uniform(0.5, 2, (3, width))
    on_log, offsets = np.arange(width) == 1, np.array([0.1, 0.2, -0.3])
    form = Quadratic(
        columns=default_names(width),
        limits=np.tile([0.2, 3.0], (width, 1)),
        on_log=on_log,
        centres=centres,
        scales=scales,
        precisions=np.linalg.inv(correlations),
        log_roots=-np.linalg.slogdet(correlations)[1] / 2,
        offsets=offsets,
        freedom=freedom,
        weight=0.7,
        weight_apart=0.4,
    )
    X = random.gamma(2, size=(150, width))
    X[random.random(X.shape) < 1 / width] = np.nan
    X[0, 0] = np.inf

    for row, evidence in zip(X, evidence_in(form, MatrixTable(None, X)), strict=True):
        known = np.isfinite(row)
        if not known.any():
            assert not evidence.any()
            continue
        u = np.where(on_log, np.log(row.clip(0.2, 3)), row.clip(0.2, 3))[known]
        is_apart, expected = (~known).sum() > 1, offsets * known.mean()
        for label in range(3):
            correlation = np.eye(width) if is_apart else correlations[label]
            shape = (correlation / np.outer(scales[label], scales[label]))[np.ix_(known, known)]
            density = stats.multivariate_t(centres[label, known], shape, freedom or np.inf)
            expected[label] += (0.4 if is_apart else 0.7) * density.logpdf(u)
        assert_allclose(evidence - evidence[0], expected - expected[0], atol=1e-9)
