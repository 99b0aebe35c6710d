"""Whole processes on CSV files: time against pandas with scikit-learn, and peak memory.

python benchmarks/files.py            # 1,000 rows, 300 MB, and the wide tables
python benchmarks/files.py --scale    # also ten times 300 MB, which needs 7 GB of disk
python benchmarks/files.py --wide     # the wide tables alone
"""

import argparse
import compileall
import os
import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

PEER = """
import pickle, sys
import pandas as pd
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.preprocessing import OrdinalEncoder

X = pd.read_csv(sys.argv[1])
y = X.pop("target")
numbers, words = X.select_dtypes("number"), X.select_dtypes(exclude="number")
encoder = OrdinalEncoder()
models = GaussianNB().fit(numbers, y), CategoricalNB().fit(encoder.fit_transform(words), y)
with open(sys.argv[2], "wb") as file:
    pickle.dump((encoder, models), file)
"""

# A process of its own, since a child's peak memory is never reported below its parent's.
WRITER = """
import sys
import numpy as np, polars as pl

random, rows = np.random.default_rng(0), int(sys.argv[2])
with open(sys.argv[1], "wb") as file:
    while file.tell() <= float(sys.argv[3]) * 1e6:
        y = random.integers(0, 3, rows)
        levels = pl.Series([f"level{n}" for n in range(12)])
        columns = {f"x{n}": random.normal(10 + 0.2 * y, 3).round(4) for n in range(7)}
        columns |= {f"n{n}": random.poisson(20 + y) for n in range(3)}
        columns |= {f"c{n}": levels[y + random.integers(0, 10, rows)] for n in range(10)}
        frame = pl.DataFrame(columns | {"target": pl.Series(["a", "b", "c"])[y]})
        file.write(frame.write_csv(include_header=not file.tell()).encode())
"""

WIDE_WRITER = """
import sys
import numpy as np, polars as pl

random, (rows, width) = np.random.default_rng(0), map(int, sys.argv[2:])
y, levels = random.integers(0, 3, rows), pl.Series([f"level{n}" for n in range(12)])
columns = {f"x{n}": random.normal(10 + 0.05 * y, 3).round(4) for n in range(width // 2)}
for n in range(width // 2):
    columns[f"c{n}"] = levels[y * (n % 20 == 0) + random.integers(0, 10, rows)]
pl.DataFrame(columns | {"target": pl.Series(["a", "b", "c"])[y]}).write_csv(sys.argv[1])
"""

LADYBAYES = [sys.executable, "-c", "from ladybayes.cli import main; main()"]


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:6.2f} s  {self.cpu_seconds:6.2f} s of CPU  {self.megabytes:6.0f} MB"


def run(*command: object) -> Run:
    start = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stderr=subprocess.PIPE) as process:
        complaint = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
    if status:
        sys.exit(complaint.decode())
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Run(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak / 1e6)


def compile_bytecode() -> None:
    """As installing does, and has done for the peer."""
    compileall.compile_dir(Path(find_spec("ladybayes").origin).parent, quiet=1)


def measure(
    folder: Path, title: str, writer: list[object], repeats: int, target: float | None = None
) -> dict[str, Run]:
    """With a `target`, the peer runs too."""
    data, model = folder / "rows.csv", folder / "model.lbm"
    run(sys.executable, "-c", writer[0], data, *writer[1:])
    commands = {
        "ladybayes fit": [*LADYBAYES, "fit", data, "--target", "target", "-o", model],
        "ladybayes predict": [*LADYBAYES, "predict", model, data, "-o", folder / "scores.csv"],
    }
    if target:
        commands["pandas + scikit-learn fit"] = [sys.executable, "-c", PEER, data, folder / "peer"]
    rounds = [[run(*command) for command in commands.values()] for _ in range(repeats)]
    best = dict(zip(commands, map(min, zip(*rounds, strict=True)), strict=True))
    print(f"{title}: {data.stat().st_size / 1e6:,.1f} MB, best of {repeats}")
    for name, result in best.items():
        print(f"  {name:26}{result}")
    if target:
        ratio = best["pandas + scikit-learn fit"].seconds / best["ladybayes fit"].seconds
        verdict = f"target {target:g}x" + "  MISSED" * (ratio < target)
        print(f"  fit is {ratio:.2f}x as fast as the peer; {verdict}", flush=True)
    return best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--megabytes", type=float, default=300)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--scale", action="store_true", help="also run on ten times the size")
    parser.add_argument("--wide", action="store_true", help="run on the wide tables alone")
    options = parser.parse_args()
    compile_bytecode()
    with tempfile.TemporaryDirectory() as temporary:
        folder, repeats, megabytes = Path(temporary), options.repeats, options.megabytes
        for rows, width in (4000, 3000), (5000, 5000):
            measure(folder, f"{rows:,} x {width:,}", [WIDE_WRITER, rows, width], repeats, 2)
        if options.wide:
            return
        measure(folder, "1,000 rows", [WRITER, 1000, 0], 3 * repeats, 2)
        small = measure(folder, "Long", [WRITER, 100_000, megabytes], repeats, 8)
        if options.scale:
            large = measure(folder, "Ten times as long", [WRITER, 100_000, 10 * megabytes], 1)
            for name, result in large.items():
                time_ratio = result.seconds / small[name].seconds
                memory_ratio = result.megabytes / small[name].megabytes
                print(f"  {name}: {time_ratio:.1f}x the time, {memory_ratio:.2f}x the memory")


if __name__ == "__main__":
    main()
