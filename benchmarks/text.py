"""Accuracy and speed on text, beside CountVectorizer with MultinomialNB.

    python benchmarks/text.py [FOLDER] [--rows N]

Each CSV file in the folder has the columns text and target. Speed is also measured on made-up
texts, whose word pairs are mostly new: the hardest case, which a repeated corpus would hide.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from accuracy import read, score
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from ladybayes import NaiveBayes

TEXTS_A_DOCUMENT = 100


def is_unspaced(X):
    sample = "".join(X["text"][:1000])
    return sample.count(" ") < len(sample) / 15


def peer(X, tuned=True):
    """Tuned, it has our n-grams: one or two words, or characters where there are no spaces."""
    analyzer = "char" if is_unspaced(X) else "word"
    options = {"analyzer": analyzer, "ngram_range": (1, 2), "binary": True} if tuned else {}
    tokens = make_column_transformer((CountVectorizer(**options), "text"))
    return make_pipeline(tokens, MultinomialNB(alpha=0.3 if tuned else 1.0))


MODELS = {
    "default": lambda X: NaiveBayes(),
    "no weights": lambda X: NaiveBayes(weights=None),
    "scikit-learn": lambda X: peer(X, tuned=False),
    "scikit-learn, tuned": peer,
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
    """Our seconds, and how many times faster that is than the peer."""
    theirs, ours, default = peer(X), NaiveBayes(weights=None), NaiveBayes()
    their_fit = seconds(lambda: theirs.fit(X, y), 1)
    their_scoring = seconds(lambda: theirs.predict_proba(X), 1)
    fit = seconds(lambda: ours.fit(X, y), 3)
    return {
        "fit, s": fit,
        "fit": their_fit / fit,
        "fit with weights": their_fit / seconds(lambda: default.fit(X, y), 2),
        "predict_proba": their_scoring / seconds(lambda: ours.predict_proba(X), 3),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--rows", type=int, default=200_000, help="short texts to time")
    options = parser.parse_args()
    paths = sorted(options.folder.glob("*.csv")) if options.folder else []
    corpora = {path.stem: read(path) for path in paths}

    scores = {
        (corpus, name): score(make, X, y)
        for corpus, (X, y) in corpora.items()
        for name, make in MODELS.items()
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
