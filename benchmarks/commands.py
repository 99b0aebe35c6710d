"""Whole processes on small tables: evaluate, and its first run, beside scikit-learn scripts.

python benchmarks/commands.py
"""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import files
import workloads
from timing import compare, seconds

PEER = """
import sys
import pandas as pd
from sklearn.model_selection import ShuffleSplit, cross_val_score
from sklearn.naive_bayes import GaussianNB

X = pd.read_csv(sys.argv[1])
y = X.pop("Outcome")
splits = ShuffleSplit(500, test_size=0.25, random_state=0)
print(cross_val_score(GaussianNB(), X.to_numpy(), y.to_numpy(), cv=splits).mean())
"""


def python(*arguments, **environment):
    command = [sys.executable, *map(str, arguments)]
    return partial(
        subprocess.run, command, check=True, capture_output=True, env=os.environ | environment
    )


def first_evaluate(folder, target=2.5):
    """With no kernel compiled, on 1,000 rows of numbers and categories."""
    data = folder / "mixed.csv"
    python("-c", files.WRITER, data, 1000, 0)()
    evaluate = ["-m", "ladybayes", "evaluate", data, "--target", "target"]
    fresh = [python(*evaluate, NUMBA_CACHE_DIR=str(folder / f"kernels{n}")) for n in range(2)]
    first, later = (min(map(seconds, fresh)) for _ in range(2))
    peer = min(seconds(python("-c", files.PEER, data, folder / "peer")) for _ in range(3))
    print(
        f"ladybayes evaluate, default: {first:.1f} s the first time, then {later:.1f} s. The first "
        f"is {first / peer:.2f} times the fit script's {peer:.1f} s; target {target:g}"
        + "  MISSED"
        * (first / peer > target)
    )


def main(folder):
    files.compile_bytecode()
    data = folder / "diabetes.csv"
    X, y = workloads.diabetes()
    X.with_columns(y).write_csv(data)
    evaluate = ["-m", "ladybayes", "evaluate", data, "--target", "Outcome"]
    gaussian = python(*evaluate, "--family", "gaussian", "--weights", "none", "--repeats", 500)
    compare("ladybayes evaluate, 500 Gaussian splits", gaussian, python("-c", PEER, data), 2)

    first_evaluate(folder)
    helping = min(seconds(python("-m", "ladybayes", "--help")) for _ in range(3))
    print(f"ladybayes --help: {helping:.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
