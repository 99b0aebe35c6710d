"""The headline ratios to scikit-learn and mlpack, through the public API.

python benchmarks/speed.py [GROUP ...]
"""

from functools import partial

import numpy as np
import workloads
from sklearn import naive_bayes
from sklearn.model_selection import ShuffleSplit, cross_val_score
from timing import compare, run, seconds

import ladybayes as lb


def fit_and_score(name, ours, peer, X, y, fit_target, score_target, peer_X=None, rounds=3):
    theirs = X if peer_X is None else peer_X
    compare(f"{name}: fit", lambda: ours.fit(X, y), lambda: peer.fit(theirs, y), fit_target, rounds)
    compare(
        f"{name}: predict_proba",
        lambda: ours.predict_proba(X),
        lambda: peer.predict_proba(theirs),
        score_target,
        rounds,
    )


def twins(name):
    return getattr(lb, name)(), getattr(naive_bayes, name)()


def gaussian():
    for *shape, target in (1_000_000, 50, 5, 20), (1_000_000, 8, 2, 10), (100_000, 200, 20, 10):
        name = "Gaussian {:,} x {}, {} classes".format(*shape)
        fit_and_score(name, *twins("GaussianNB"), *workloads.numbers(*shape), target, 10)


def floor():
    import mlpack

    X, y = workloads.numbers(1_000_000, 50, 5)
    fit = partial(lb.GaussianNB().fit, X, y)
    compare(
        "Gaussian 1,000,000 x 50: fit, to mlpack", fit, lambda: mlpack.nbc(training=X, labels=y), 2
    )
    compare("Gaussian 1,000,000 x 50: fit, to reading it with X.max()", fit, X.max)


def categorical():
    X, y = workloads.codes(1_000_000, 20, 5)
    fit_and_score("Categorical 1,000,000 x 20, 5 classes", *twins("CategoricalNB"), X, y, 30, 8)


def sparse():
    for n_classes in 2, 20:
        X, y = workloads.documents(200_000, 50_000, n_classes)
        for name in "MultinomialNB", "ComplementNB", "BernoulliNB":
            fit_and_score(f"{name} 200k x 50k, {n_classes} classes", *twins(name), X, y, 2.5, 2.5)


def one_row():
    for width, n_classes in (8, 2), (50, 5):
        X, y = workloads.numbers(1000, width, n_classes)
        row, record = X[:1], {f"x{at}": value for at, value in enumerate(X[0].tolist())}
        peer = partial(naive_bayes.GaussianNB().fit(X, y).predict_proba, row)
        for title, model in {"GaussianNB": lb.GaussianNB(), "default": lb.NaiveBayes()}.items():
            name = f"One row of {width}, {n_classes} classes, {title}"
            model.fit(X, y)
            compare(f"{name}: array", partial(model.predict_proba, row), peer, 10)
            compare(f"{name}: dict", partial(model.predict_proba_one, record), peer, 10)


def splits():
    X, y = map(np.asarray, workloads.diabetes())
    folds = ShuffleSplit(500, test_size=0.25, random_state=0)
    peer = partial(cross_val_score, naive_bayes.GaussianNB(), X, y, cv=folds)
    for name, model, target in ("Gaussian", lb.GaussianNB(), 10), ("default", lb.NaiveBayes(), 0.2):
        ours = partial(lb.evaluate, model, X, y, repeats=500)
        compare(f"500 splits of the diabetes table, {name}", ours, peer, target, rounds=2)


def frame():
    X, y = workloads.mixed(2_000_000, 20, 3)
    named = lb.NaiveBayes(workloads.named_families(X), weights=None)
    peer = partial(workloads.MixedPeer().fit, X, y)
    for name, model, target in ("default", lb.NaiveBayes(), 5), ("named, no weights", named, 10):
        compare(
            f"Mixed pandas 2,000,000 x 20: fit, {name}", partial(model.fit, X, y), peer, target, 1
        )


def explain():
    for name, (X, y) in {
        "mixed": workloads.mixed(200_000, 20, 3),
        "numbers": workloads.numbers(200_000, 50, 5),
    }.items():
        model = lb.NaiveBayes().fit(X, y)
        shape = model.explain(X).contributions.shape
        works = partial(model.explain, X), partial(np.ones, shape), partial(model.predict_proba, X)
        explaining, writing, scoring = (min(seconds(work) for _ in range(7)) for work in works)
        ratio = (explaining - writing) / scoring
        print(f"explain, {name}: {ratio:.1f}x the time of predict_proba, less writing its output")


if __name__ == "__main__":
    run(__doc__, [gaussian, floor, categorical, sparse, one_row, splits, frame, explain])
