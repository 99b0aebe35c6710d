"""A scorecard's AUC, size and time, beside optbinning's with its defaults.

    python benchmarks/scorecard.py FILE... [--models ladybayes optbinning]

Each CSV file has two classes in its last column. The folds are those of accuracy.py. The AUC is of
the pooled out-of-fold probabilities, and a card's rows are its bins that hold a training row.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from accuracy import FOLDS, folds_of, read
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score


def ours(X, y):
    from ladybayes import NaiveBayes

    model = NaiveBayes("woe", n_jobs=1).fit(X, y)
    return model, (model.scorecard()["rows"] > 0).sum()


def theirs(X, y):
    from optbinning import BinningProcess, Scorecard

    categories = list(X.select_dtypes(exclude="number"))
    binning = BinningProcess(list(X), categorical_variables=categories)
    model = Scorecard(binning, LogisticRegression()).fit(X, y)
    return model, (model.table("detailed")["Count"] > 0).sum()


MODELS = {"ladybayes": ours, "optbinning": theirs}


def score(fit, X, y):
    folds, chances, rows, seconds = folds_of(y), np.zeros(len(y)), [], 0.0
    fit(X[folds == 0], y[folds == 0])  # imports and compiling are not timed
    for fold in range(FOLDS):
        test = folds == fold
        training, start = (X[~test], y[~test]), time.process_time()
        model, n_rows = fit(*training)
        seconds += time.process_time() - start
        chances[test] = model.predict_proba(X[test])[:, 1]
        rows.append(n_rows)
    return {"auc": roc_auc_score(y, chances), "rows": np.mean(rows), "seconds": seconds / FOLDS}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    options = parser.parse_args()
    for name in options.models:
        scores = pd.DataFrame({p.stem: score(MODELS[name], *read(p)) for p in options.files}).T
        scores.loc["mean"] = scores.mean()
        print(name, scores.round(4).to_string(), sep="\n", end="\n\n", flush=True)


if __name__ == "__main__":
    main()
