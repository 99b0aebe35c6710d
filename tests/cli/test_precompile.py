"""The second process compiles the very kernels that a fit goes on to need."""

import os
import subprocess
import sys

import numpy as np

import ladybayes as lb
from ladybayes.cli import precompile
from ladybayes.planning.boosting_step import take_step
from ladybayes.scoring.lookup_scores import _add_lookups
from ladybayes.scoring.softmax import _normalise


def test_it_compiles_nothing_that_a_fit_would_not():
    X = {"colour": ["red", "blue", "green"] * 40, "size": np.arange(120.0) % 7}
    lb.NaiveBayes().fit(X, np.arange(120) % 3 == 0).predict_proba(X)
    kernels = take_step, _add_lookups, _normalise
    before = [list(each.signatures) for each in kernels]
    precompile._run_last_kernels()
    assert all(before)
    assert [each.signatures for each in kernels] == before


def test_a_first_compilation_starts_it(tmp_path):
    script = """
import os, numpy as np
from ladybayes.cli import precompile
from ladybayes.data.memory import Grid
precompile.thread_count = lambda: 2
precompile.share_compiling()
Grid.of_matrix(np.ones((2, 2))).by_column(slice(None))
os.wait()
"""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    subprocess.run([sys.executable, "-c", script], check=True, env=environment)
    cached = {path.name.split("-")[0].split(".")[1] for path in tmp_path.rglob("*.nbi")}
    assert cached == {"_copy", "take_step", "_add_lookups", "_normalise"}
