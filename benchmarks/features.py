"""Groups, drift, file formats and exports, on a small table and a large one.

python benchmarks/features.py [GROUP ...]
"""

import contextlib
import io
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import workloads
from scipy.io import arff
from sklearn.datasets import dump_svmlight_file, load_svmlight_file
from timing import compare, run, seconds

import ladybayes as lb
from ladybayes.cli import main


def best(work):
    return min(seconds(work) for _ in range(5))


def groups():
    """A fit that must find each customer's rows, beside one that is told that there are none."""
    for n_customers in 500, 200_000:
        X, y = workloads.mixed(n_customers, 10, 2)
        rows = np.random.default_rng(0).permutation(5 * n_customers) % n_customers
        X, y = X.iloc[rows].assign(customer_id=rows, spend=np.arange(len(rows)) % 97), y[rows]
        fit = partial(lb.NaiveBayes().fit, X, y)
        compare(f"{len(X):,} rows in groups, to groups=False", fit, partial(fit, groups=False))


def stability_indices(old, new):
    """The usual script: tenths of the old rows for a number, and value counts for the rest."""
    for name, column in old.items():
        both = column, new[name]
        if column.dtype.kind == "f":
            edges = [-np.inf, *column.quantile(np.arange(1, 10) / 10), np.inf]
            both = (pd.cut(each, edges) for each in both)
        before, after = (each.value_counts(normalize=True) for each in both)
        yield ((after - before) * np.log(after / before)).sum()


def drift():
    for n_rows in 1000, 100_000, 1_000_000:
        X, y = workloads.mixed(n_rows, 20, 2)
        model = lb.NaiveBayes().fit(X, y)
        compare(
            f"check, {n_rows:,} x 20, to a pandas script",
            partial(lb.check, model, X),
            lambda X=X: list(stability_indices(X, X)),
            2,
        )

        score = partial(model.predict_proba, X)
        watched = min(best(score) for _ in range(5))
        model._watches_drift = False
        scoring = min(best(score) for _ in range(5))
        watching = watched - scoring
        print(f"  the drift warning: {watching * 1e3:.2f} ms, {watching / scoring:.1%} of scoring")


def write_arff(X, path):
    with path.open("w") as file:
        print("@relation made", file=file)
        for name, column in X.items():
            kind = "numeric" if column.dtype.kind == "f" else f"{{{','.join(column.unique())}}}"
            print("@attribute", name, kind, file=file)
        print("@data", file=file)
        X.to_csv(file, header=False, index=False)


def write_libsvm(X, path):
    dump_svmlight_file(X.select_dtypes("number"), np.arange(len(X)) % 2, str(path))


FORMATS = {
    "arff": (write_arff, arff.loadarff),
    "libsvm": (write_libsvm, load_svmlight_file),
    "json": (partial(pd.DataFrame.to_json, orient="records"), pd.read_json),
    "csv": (partial(pd.DataFrame.to_csv, index=False), pd.read_csv),
    "csv.zip": (partial(pd.DataFrame.to_csv, index=False), pd.read_csv),
    "xlsx": (partial(pd.DataFrame.to_excel, index=False), pd.read_excel),
}


def formats():
    with tempfile.TemporaryDirectory() as folder:
        for n_rows in 2000, 20_000:
            X, _ = workloads.mixed(n_rows, 20, 2)
            for suffix, (write, read) in FORMATS.items():
                write(X, path := Path(folder, f"table.{suffix}"))
                readers = partial(lb.read_table, path), partial(read, path)
                compare(f"read_table, {n_rows:,} rows of {suffix}", *readers, 2, rounds=1)


def command(*arguments):
    with contextlib.suppress(SystemExit), contextlib.redirect_stderr(io.StringIO()):
        main(list(map(str, arguments)))


def workbook():
    """Scoring a CSV file into a workbook, beside pandas' reading and writing alone."""
    with tempfile.TemporaryDirectory() as folder:
        data, model, output = (Path(folder, name) for name in ("in.csv", "m.lbm", "out.xlsx"))
        for n_rows in 2000, 20_000:
            X, y = workloads.mixed(n_rows, 20, 2)
            X.to_csv(data, index=False)
            lb.NaiveBayes().fit(X, y).save(model)
            ours = partial(command, "predict", model, data, "--keep-all", "-o", output)
            output.unlink(missing_ok=True)
            ours()
            assert len(lb.read_table(output)) == n_rows
            compare(
                f"predict to xlsx, {n_rows:,} rows, to pandas",
                ours,
                lambda: pd.read_csv(data).to_excel(output, index=False),
                2,
                rounds=1,
            )


def exports():
    """No peer exports such a model, so this shows how the time grows with the columns."""
    with tempfile.TemporaryDirectory() as folder:
        models = [lb.NaiveBayes().fit(*workloads.mixed(5000, width, 2)) for width in (20, 200)]
        for name, arguments in (
            ("to_sql", ("duckdb", "rows")),
            ("to_javascript", ()),
            ("to_onnx", (Path(folder, "model.onnx"),)),
        ):
            small, large = (best(partial(getattr(model, name), *arguments)) for model in models)
            print(f"{name}: {small * 1e3:.0f} ms for 20 columns, {large / small:.1f} times for 200")


if __name__ == "__main__":
    run(__doc__, [groups, drift, formats, workbook, exports])
