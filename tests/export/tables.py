"""Made-up tables for the tests of every export."""

import numpy as np
import polars as pl

import ladybayes as lb

HOSTILE = [
    "it's",
    'say "hi"',
    "back\\slash\\",
    "\\'; DROP TABLE data; --",
    "tick`tock",
    "two\nlines",
    "100%s ? :name $1",
    "/* open",
    "冬眠",
]


def textbook(X, y, families, **settings):
    return lb.NaiveBayes(families=families, weights=None, **settings).fit(X, y)


def mixed(n_rows=900, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.integers(3, size=n_rows)

    def gapped(values, rate=0.1):
        return pl.Series(values).scatter(np.flatnonzero(rng.random(n_rows) < rate), None)

    side = rng.choice([-1, 1], n_rows)
    days = np.datetime64("2024-01-01") + (20 * y + rng.integers(60, size=n_rows)).astype("m8[D]")
    moments = np.datetime64("2024-01-01", "us") + (
        rng.normal(1e6 * y, 2e6).astype("m8[ms]").astype("m8[us]")
    )
    columns = {
        "height": gapped(rng.normal(y, 1.5), 0.05 + 0.2 * y),
        "income": gapped(rng.lognormal(y / 2, 1.5)),
        "narrow": rng.normal(y, 2).astype(np.float32),
        "visits": gapped(rng.poisson(1 + y)),
        "zone": gapped(rng.choice([10, 20, 30], n_rows) + 10 * (y == 1)),
        "colour": gapped(
            np.array(["red", "green", "blue", "Red"])[y + rng.integers(2, size=n_rows)]
        ),
        "member": gapped(rng.random(n_rows) < 0.2 + 0.3 * y),
        "day": gapped(days),
        "moment": gapped(moments),
        "zoned": gapped(moments).dt.replace_time_zone("UTC"),
        "side": np.where(side > 0, "left", "right"),
        "lean": side * (y - 1) + rng.normal(0, 0.5, n_rows),
    }
    return pl.DataFrame(columns), np.array(["a", "b", "c"])[y]
