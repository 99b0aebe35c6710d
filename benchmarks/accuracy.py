"""Accuracy, log loss and time on a folder of labelled CSV files, beside scikit-learn's models.

    python benchmarks/accuracy.py FOLDER [--models default pairs] [--peer-scores FILE]

Each file has a header, the label in its last column, and an empty cell where a value is missing.
A row that repeats an earlier one is dropped, so that no model gains by remembering. Scores are over
the pooled predictions of three fixed, stratified folds.
"""

import argparse
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler

from ladybayes import NaiveBayes

FOLDS = 3
NUMBERS = make_column_selector(dtype_include="number")
OTHERS = make_column_selector(dtype_exclude="number")


def logistic(X):
    numbers = make_pipeline(SimpleImputer(strategy="median", add_indicator=True), StandardScaler())
    columns = make_column_transformer(
        (numbers, NUMBERS), (OneHotEncoder(handle_unknown="ignore"), OTHERS)
    )
    return make_pipeline(columns, LogisticRegression(max_iter=500))


def boosting(X):
    codes = OrdinalEncoder(
        handle_unknown="use_encoded_value", unknown_value=np.nan, max_categories=250
    )
    columns = make_column_transformer((codes, OTHERS), remainder="passthrough")
    is_category = np.arange(X.shape[1]) < len(OTHERS(X))
    trees = HistGradientBoostingClassifier(
        l2_regularization=1, early_stopping=False, categorical_features=is_category
    )
    return make_pipeline(columns, trees)


MODELS = {
    "default": lambda X: NaiveBayes(),
    "pairs": lambda X: NaiveBayes(pairs="auto"),
    "interactions": lambda X: NaiveBayes(interactions="auto"),
    "logistic": logistic,
    "boosting": boosting,
}


def read(path):
    table = pd.read_csv(path, keep_default_na=False, na_values=[""])
    table = table.drop_duplicates(ignore_index=True)
    _, y = np.unique(table.iloc[:, -1].to_numpy(str), return_inverse=True)
    return table.iloc[:, :-1], y


def folds_of(y):
    """Shuffle by a hash of the row's index, sort by label, and deal the rows out in turn."""
    order = np.lexsort([np.arange(len(y)) * 2654435761 % 2**32, y])
    return np.argsort(order) % FOLDS


def score(make, X, y):
    folds, probabilities, seconds = folds_of(y), np.zeros((len(y), y.max() + 1)), 0.0
    for fold in range(FOLDS):
        test = folds == fold
        model, train_X, test_X = make(X), X[~test], X[test]
        start = time.perf_counter()
        predicted = model.fit(train_X, y[~test]).predict_proba(test_X)
        seconds += time.perf_counter() - start
        probabilities[np.ix_(test, model.classes_)] = predicted
    return {
        "accuracy": (probabilities.argmax(axis=1) == y).mean(),
        "log_loss": -np.log(probabilities[np.arange(len(y)), y].clip(min=1e-6)).mean(),
        "seconds": seconds,
    }


def warm_up(models):
    """Compile and import everything before the clock starts."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"u": rng.normal(size=300), "v": rng.choice(["a", "b"], 300)})
    X["w"] = rng.normal(size=300) + (y := ((X["u"] > 0) ^ (X["v"] == "a")).to_numpy(int))
    for name in models:
        score(MODELS[name], X, y)


def recorded_scores(path, tables):
    """Read scores measured elsewhere: columns table, <model>_accuracy and <model>_log_loss."""
    scores = pd.read_csv(path, index_col="table").loc[tables]
    names = scores.columns.str.extract(r"(.+?)_(accuracy|log_loss)$")
    scores.columns = pd.MultiIndex.from_arrays([names[0] + " (recorded)", names[1]])
    return scores


def report(results):
    by_measure = results.swaplevel(axis=1)
    losses, seconds = by_measure["log_loss"], by_measure["seconds"].sum()
    means = pd.DataFrame({"accuracy": by_measure["accuracy"].mean(), "log loss": losses.mean()})
    means["seconds"] = seconds
    for ours in {"default", "pairs", "interactions"}.intersection(losses):
        means[f"tables where {ours} has less loss"] = losses.gt(losses[ours], axis=0).sum()
    for measure in ("accuracy", "log_loss", "seconds"):
        print(f"\n{measure}\n{by_measure[measure].round(3).to_string()}")
    print(f"\nover {len(results)} tables\n{means.round(4).to_string(na_rep='')}\n")
    for ours, peer in (("default", "logistic"), ("interactions", "boosting")):
        if ours in seconds and peer in seconds:
            print(f"{ours} takes {seconds[ours] / seconds[peer]:.2f} of the time of {peer}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    parser.add_argument("--peer-scores", type=Path, help="a CSV file of scores to compare with")
    options = parser.parse_args()
    paths = sorted(options.folder.glob("*.csv"))
    if not paths:
        parser.error(f"{options.folder} has no CSV files")

    warnings.simplefilter("ignore", ConvergenceWarning)
    warm_up(options.models)
    rows = {}
    for path in paths:
        X, y = read(path)
        rows[path.stem] = {
            (name, measure): value
            for name in options.models
            for measure, value in score(MODELS[name], X, y).items()
        }
    results = pd.DataFrame.from_dict(rows, orient="index")
    if options.peer_scores:
        results = results.join(recorded_scores(options.peer_scores, results.index))
    report(results)


if __name__ == "__main__":
    main()
