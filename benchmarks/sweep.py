"""Odd shapes, types and libraries, beside scikit-learn on the same work; and growth with size.

python benchmarks/sweep.py [GROUP ...]
"""

import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import workloads
from sklearn import naive_bayes
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from speed import fit_and_score, twins
from timing import compare, run, seconds

import ladybayes as lb


def against(name, ours, peer, X, y, peer_X=None):
    fit_and_score(name, ours, peer, X, y, 2, 2, peer_X, rounds=1)


def shapes():
    for shape in (
        (100, 10, 2),
        (10_000_000, 4, 2),
        (1_000_000, 1, 2),
        (5000, 5000, 2),
        (20_000, 20, 1000),
    ):
        size = "{:,} x {:,}, {:,} classes".format(*shape)
        against(f"Gaussian {size}", *twins("GaussianNB"), *workloads.numbers(*shape))
        for name in "CategoricalNB", "MultinomialNB", "BernoulliNB":
            against(f"{name} {size}", *twins(name), *workloads.codes(*shape))
    for shape in (100, 1000, 2), (20_000, 5000, 1000), (20_000, 1 << 20, 2):
        size = "{:,} x {:,}, {:,} classes".format(*shape)
        against(f"Sparse {size}", *twins("MultinomialNB"), *workloads.documents(*shape))


def types():
    X, y = workloads.numbers(500_000, 30, 4)
    forms = {
        "float32": X.astype(np.float32),
        "int32": (100 * X).astype(np.int32),
        "Fortran order": np.asfortranarray(X),
        "pandas": pd.DataFrame(X).add_prefix("c"),
        "pandas, nullable": pd.DataFrame(X).add_prefix("c").astype("Float64"),
        "Polars": pl.DataFrame(X),
        "Arrow": pl.DataFrame(X).to_arrow(),
    }
    for name, form in forms.items():
        against(f"Gaussian, {name}", *twins("GaussianNB"), form, y)
    against("Gaussian, lists", *twins("GaussianNB"), X[:50_000].tolist(), y[:50_000].tolist())
    words = np.array(["north", "south", "east", "west"])[y]
    for name, labels in {
        "NumPy": words,
        "object": words.astype(object),
        "pandas": pd.Series(words),
    }.items():
        ours, peer = (partial(model.fit, X, labels) for model in twins("GaussianNB"))
        compare(f"Gaussian, {name} string labels: fit", ours, peer, 2, rounds=1)
    X[np.random.default_rng(1).random(X.shape) < 0.3] = np.nan
    filling = make_pipeline(SimpleImputer(), naive_bayes.GaussianNB())
    against("Gaussian, 30% missing", lb.GaussianNB(), filling, X, y)


def strings():
    X, y = workloads.mixed(300_000, 10, 3)
    named = lb.NaiveBayes(workloads.named_families(X), weights=None)
    words = [name for name in X if name[0] == "s"]
    forms = {
        f"pandas {kind}": X.astype(dict.fromkeys(words, kind))
        for kind in ("object", "string", "category")
    }
    for name, form in forms.items():
        against(f"Mixed, {name}", named, workloads.MixedPeer(), form, y)
    for name, form in {"Polars": pl.from_pandas(X), "Arrow": pa.table(X)}.items():
        against(f"Mixed, {name}", named, workloads.MixedPeer(), form, y, X)
    against("Mixed, 100 rows", named, workloads.MixedPeer(), X[:100], y[:100])
    X, y = workloads.mixed(1_000_000, 2, 3, n_values=100_000)
    named = lb.NaiveBayes(workloads.named_families(X), weights=None)
    against("Mixed, 100,000 categories", named, workloads.MixedPeer(), X, y)
    against(
        "CategoricalNB, 100,000 codes",
        *twins("CategoricalNB"),
        *workloads.codes(1_000_000, 1, 3, 100_000),
    )


def batches():
    X, y = workloads.codes(20_000, 20, 3)
    for name in "GaussianNB", "MultinomialNB", "CategoricalNB":
        for size in 1, 1000:
            ours, peer = (
                partial(model.fit(X, y).partial_fit, X[:size], y[:size]) for model in twins(name)
            )
            compare(f"{name}: partial_fit of {size:,} rows", ours, peer, 2)
        ours, peer = (
            partial(model.predict, X) for model in (each.fit(X, y) for each in twins(name))
        )
        compare(f"{name}: predict", ours, peer, 2)


def growth():
    """Time and memory at ten times the size, as multiples."""

    def cost(model, X, y):
        def work():
            model.fit(X, y).predict_proba(X)

        time = min(seconds(work) for _ in range(3))
        tracemalloc.start()
        work()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return np.array([time, peak])

    steps = {
        "rows": [(200_000, 10, 3), (2_000_000, 10, 3)],
        "columns": [(5000, 500, 3), (5000, 5000, 3)],
        "classes": [(50_000, 10, 100), (50_000, 10, 1000)],
        "categories": [(500_000, 2, 3, 10_000), (500_000, 2, 3, 100_000)],
    }
    for name, sizes in steps.items():
        tables = [workloads.mixed(*size) for size in sizes]
        for title in "default", "named":
            small, large = (
                cost(
                    lb.NaiveBayes()
                    if title == "default"
                    else lb.NaiveBayes(workloads.named_families(X), weights=None),
                    X,
                    y,
                )
                for X, y in tables
            )
            time, memory = large / small
            print(
                f"10x the {name}, {title}: {time:.1f}x the time, {memory:.1f}x the memory",
                f"({large[0]:.2f} s, {large[1] / 1e6:,.0f} MB)",
                flush=True,
            )


if __name__ == "__main__":
    run(__doc__, [shapes, types, strings, batches, growth])
