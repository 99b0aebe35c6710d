"""Each named family against scipy.stats."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats

import ladybayes as lb
from ladybayes.families import Histogram

RANDOM = np.random.default_rng(0)
Y = np.repeat([0, 1, 2], [300, 200, 100])
AMOUNTS = RANDOM.gamma(1.5 + Y, 2.0)
COUNTS = RANDOM.poisson(2 + 2 * Y).astype(float)


def assert_posterior(family, values, log_density, tolerance=1e-9, **options):
    model = lb.NaiveBayes(family, weights=None, **options).fit(values.reshape(len(Y), -1), Y)
    scores = [log_density(values[c == Y], values) + np.log(np.mean(c == Y)) for c in range(3)]
    expected = special.softmax(np.transpose(scores), axis=1)
    assert_allclose(
        model.predict_proba(values.reshape(len(Y), -1)), expected, atol=tolerance, rtol=0
    )


@pytest.mark.parametrize(
    ("family", "distribution", "fixed"),
    [
        ("gaussian", stats.norm, {}),
        ("exponential", stats.expon, {"floc": 0}),
        ("lognormal", stats.lognorm, {"floc": 0}),
        ("gamma", stats.gamma, {"floc": 0}),
    ],
)
def test_continuous(family, distribution, fixed):
    assert_posterior(
        family, AMOUNTS, lambda own, x: distribution.logpdf(x, *distribution.fit(own, **fixed))
    )


def test_poisson():
    assert_posterior("poisson", COUNTS, lambda own, x: stats.poisson.logpmf(x, own.mean()))


def test_kde():
    assert_posterior("kde", AMOUNTS, lambda own, x: stats.gaussian_kde(own).logpdf(x), 0.02)


def test_histogram():
    edges = [0, 2, 5, 9, 99]

    def log_density(own, x):
        smoothed = np.histogram(own, edges)[0] + 0.5
        return stats.rv_histogram((smoothed, edges), density=False).logpdf(x)

    assert_posterior(Histogram(edges=edges[1:-1]), AMOUNTS, log_density, alpha=0.5)


def test_categorical():
    values = np.minimum(COUNTS, 5).astype(int)
    assert_posterior(
        "categorical",
        values,
        lambda own, x: np.log(stats.dirichlet.mean(np.bincount(own, minlength=6) + 1))[x],
    )


def test_bernoulli():
    assert_posterior(
        "bernoulli",
        1 * (COUNTS > 3),
        lambda own, x: stats.bernoulli.logpmf(x, (own.sum() + 1) / (len(own) + 2)),
    )


def test_bernoulli_refuses_a_third_name():
    with pytest.raises(lb.DataError, match=r"only two values.*categorical"):
        lb.NaiveBayes("bernoulli", weights=None).fit([["p"], ["q"], ["r"]], [0, 1, 1])


def test_multinomial():
    def log_density(own, x):
        return stats.multinomial.logpmf(x, x.sum(axis=1), stats.dirichlet.mean(own.sum(axis=0) + 1))

    assert_posterior("multinomial", RANDOM.poisson(1 + Y[:, None] * [0, 1, 3]), log_density)


def test_an_unknown_family_gets_the_near_ones():
    with pytest.raises(lb.SettingError, match="Did you mean 'gaussian'"):
        lb.NaiveBayes("gausian").fit([[1], [2]], [0, 1])
