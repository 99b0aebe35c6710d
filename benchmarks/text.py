"""Accuracy and speed on text, beside scikit-learn's linear models and its MultinomialNB.

    python benchmarks/text.py [FOLDER] [--rows N]

Each CSV file in the folder has the columns text and target, and the folds are those of accuracy.py.
Speed is also measured on made-up texts, whose word pairs are mostly new: the hardest case, which a
repeated corpus would hide.
"""

import argparse
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from accuracy import FOLDS, folds_of, read
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from ladybayes import NaiveBayes

TEXTS_A_DOCUMENT = 100


def peer(X, vectorizer, classifier, **options):
    """With our n-grams: one or two words, or characters where there are no spaces."""
    sample = "".join(X["text"][:1000])
    analyzer = "char" if sample.count(" ") < len(sample) / 15 else "word"
    tokens = vectorizer(analyzer=analyzer, ngram_range=(1, 2), **options)
    return make_pipeline(make_column_transformer((tokens, "text"), sparse_threshold=1), classifier)


MODELS = {
    "default": lambda X: NaiveBayes(),
    "no weights": lambda X: NaiveBayes(weights=None),
    "MultinomialNB": lambda X: peer(X, CountVectorizer, MultinomialNB(alpha=0.3), binary=True),
    "LinearSVC": lambda X: peer(X, TfidfVectorizer, LinearSVC(), sublinear_tf=True),
    "logistic": lambda X: peer(X, TfidfVectorizer, LogisticRegression(C=30), sublinear_tf=True),
}


def score(make, X, y):
    """Over the pooled out-of-fold predictions. The seconds are of fitting and predicting."""
    folds, probabilities = folds_of(y), np.zeros((len(y), y.max() + 1))
    make(X).fit(X[::10], y[::10]).predict(X[:10])  # imports and compiling are not timed
    start = time.perf_counter()
    for test in (folds == fold for fold in range(FOLDS)):
        model = make(X).fit(X[~test], y[~test])
        if has_probabilities := hasattr(model, "predict_proba"):
            probabilities[np.ix_(test, model.classes_)] = model.predict_proba(X[test])
        else:
            probabilities[test, model.predict(X[test])] = 1.0
    of_truth = probabilities[np.arange(len(y)), y].clip(min=1e-6)
    return {
        "accuracy": np.mean(probabilities.argmax(axis=1) == y),
        "log loss": -np.log(of_truth).mean() if has_probabilities else np.nan,
        "seconds": time.perf_counter() - start,
    }


def made_up(n_rows, words_a_text=12):
    """Words of 2 to 9 letters, 50,000 in all, with Zipf's frequencies."""
    rng = np.random.default_rng(0)
    letters = np.array(list("abcdefghijklmnopqrstuvwxyz"))
    words = np.array(["".join(rng.choice(letters, size)) for size in rng.integers(2, 10, 50_000)])
    shares = 1 / np.arange(1, len(words) + 1)
    drawn = rng.choice(len(words), (n_rows, words_a_text), p=shares / shares.sum())
    texts = [" ".join(row) for row in words[drawn].tolist()]
    return pd.DataFrame({"text": texts}), rng.integers(5, size=n_rows)


def repeated(X, y, n_rows):
    rows = np.arange(n_rows) % len(y)
    return X.iloc[rows].reset_index(drop=True), y[rows]


def as_documents(X, y):
    """Join runs of texts of one class."""
    shuffled = X.assign(label=y).sample(frac=1, random_state=0)
    runs = shuffled.groupby("label").cumcount() // TEXTS_A_DOCUMENT
    documents = shuffled.groupby(["label", runs])["text"].agg(" ".join)
    return documents.to_frame().reset_index(drop=True), documents.index.get_level_values(0)


def seconds(work, repeats):
    def once():
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return min(once() for _ in range(repeats))


def speed(X, y):
    """How many times faster than its peer each model is: MultinomialNB, or LinearSVC."""
    ratios = {}
    for ours, theirs in ("no weights", "MultinomialNB"), ("default", "LinearSVC"):
        models = MODELS[ours](X), MODELS[theirs](X)
        for step, arguments in ("fit", (X, y)), ("predict", (X,)):
            mine, other = (partial(getattr(model, step), *arguments) for model in models)
            ratios[f"{ours}: {step}"] = seconds(other, 1) / seconds(mine, 2)
    return ratios


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    parser.add_argument("--rows", type=int, default=200_000, help="short texts to time")
    options = parser.parse_args()
    paths = sorted(options.folder.glob("*.csv")) if options.folder else []
    corpora = {path.stem: read(path) for path in paths}

    scores = {
        (corpus, name): score(MODELS[name], X, y)
        for corpus, (X, y) in corpora.items()
        for name in options.models
    }
    if scores:
        print(pd.DataFrame(scores).T.round(3).to_string(), end="\n\n", flush=True)

    short = {name: repeated(X, y, options.rows) for name, (X, y) in corpora.items()}
    short["made up"] = made_up(options.rows)
    ratios = {}
    for name, (X, y) in short.items():
        ratios[name, "short texts"] = speed(X, y)
        ratios[name, "long documents"] = speed(*as_documents(X, y))
    print("times faster than scikit-learn", pd.DataFrame(ratios).T.round(2).to_string(), sep="\n")


if __name__ == "__main__":
    main()
