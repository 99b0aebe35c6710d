import gc
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import ladybayes as lb

FORKING = """
import multiprocessing, sys
import numpy as np, pandas as pd, polars as pl
import ladybayes as lb

random = np.random.default_rng(0)
y = random.integers(2, size=150_000)
words = np.array(["cold rain", "wind", "goal"])[y + random.integers(2, size=len(y))].tolist()
columns = {"x": random.normal(y), "z": random.normal(y), "word": words, "note": words}
X = {"pandas": pd, "polars": pl}[sys.argv[1]].DataFrame(columns)

def work(_):
    return lb.NaiveBayes({"note": "text"}).fit(X, y).predict_proba(X)

expected = work(0)
with multiprocessing.get_context("fork").Pool(2) as pool:
    assert all((each == expected).all() for each in pool.map_async(work, range(2)).get(100))
"""


def test_many_threads_at_once():
    random = np.random.default_rng(0)
    y = random.integers(3, size=60_000)
    X = random.normal(y[:, None], size=(len(y), 10))
    shared = lb.NaiveBayes().fit(X, y)

    def work(number):
        return (lb.NaiveBayes().fit(X, y) if number % 4 == 3 else shared).predict_proba(X)

    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(work, range(12)))
    assert all((result == results[0]).all() for result in results)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")
@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_forked_workers(library):
    ran = subprocess.run([sys.executable, "-c", FORKING, library], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr


@pytest.mark.parametrize("is_enabled", [True, False])
def test_a_fit_leaves_the_collector_as_it_was_even_if_it_fails(is_enabled):
    (gc.enable if is_enabled else gc.disable)()
    try:
        with pytest.raises(lb.DataError, match="Negative"):
            lb.MultinomialNB().fit([[1.0], [-1.0]], [0, 1])
        assert gc.isenabled() is is_enabled
    finally:
        gc.enable()
