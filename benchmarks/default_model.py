"""The default model, as users run it, beside scikit-learn's naive Bayes and LightGBM.

python benchmarks/default_model.py [GROUP ...]
"""

from functools import partial

import workloads
from lightgbm import LGBMClassifier
from sklearn import naive_bayes
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline
from speed import fit_and_score
from timing import compare, run

import ladybayes as lb


def dense():
    X, y = workloads.numbers(1_000_000, 50, 5)
    peer = naive_bayes.GaussianNB()
    for name, model, targets in (
        ("default", lb.NaiveBayes(), (3, 15)),
        ("GaussianNB", lb.GaussianNB(), (20, 30)),
    ):
        fit_and_score(f"1,000,000 x 50, {name}", model, peer, X, y, *targets)


def correlated():
    for n_classes in 2, 5:
        X, y = workloads.correlated(1_000_000, 50, n_classes)
        models = lb.NaiveBayes(), naive_bayes.GaussianNB()
        name = f"1,000,000 x 50 correlated, {n_classes} classes, default"
        fit_and_score(name, *models, X, y, 3, 15)


def long():
    X, y = workloads.numbers(10_000_000, 50, 5)
    fits = (partial(model.fit, X, y) for model in (lb.NaiveBayes(), naive_bayes.GaussianNB()))
    compare("10,000,000 x 50, default: fit", *fits, 10, rounds=1)


def sparse():
    for n_classes in 2, 20:
        X, y = workloads.documents(200_000, 50_000, n_classes)
        models = lb.NaiveBayes(), naive_bayes.MultinomialNB()
        name = f"Sparse 200k x 50k, {n_classes} classes, default"
        fit_and_score(name, *models, X, y, 1.5, 2)


def flights():
    X, y = workloads.flights()
    # LightGBM takes neither dates nor strings, so it gets them converted beforehand.
    coded = X.astype(dict.fromkeys(X.select_dtypes("string"), "category"))
    coded["date"] = (X["date"] - X["date"].min()).dt.days
    model = lb.NaiveBayes().fit(X, y)
    trees = LGBMClassifier(n_estimators=100, verbose=-1).fit(coded, y)
    peer = partial(trees.predict_proba, coded)
    compare("Flights, to LightGBM: predict_proba", partial(model.predict_proba, X), peer, 40)
    with_codes = coded.assign(date=X["date"])
    compare("The same, on its category columns", partial(model.predict_proba, with_codes), peer, 40)

    row = coded[:1].apply(lambda c: c.cat.codes if c.dtype == "category" else c).to_numpy(float)
    record, peer = X[:1].to_dict("records")[0], partial(trees.booster_.predict, row)
    day = record["date"]
    for name, date in ("Timestamp", day), ("date", day.date()), ("text", f"{day:%Y-%m-%d}"):
        ours = partial(model.predict_proba_one, record | {"date": date})
        compare(f"One flight as a dict, with a {name}, to Booster.predict", ours, peer, 2)
    frames = partial(model.predict_proba, X[:1]), partial(trees.predict_proba, coded[:1])
    compare("One flight as a frame, to LightGBM on a frame", *frames, 2)


def one_text():
    texts, y = workloads.texts(5000, 3)
    ours = partial(lb.NaiveBayes().fit({"text": texts}, y).predict_proba_one, {"text": texts[0]})
    peer = make_pipeline(CountVectorizer(ngram_range=(1, 2)), naive_bayes.MultinomialNB())
    compare("One text as a dict", ours, partial(peer.fit(texts, y).predict_proba, texts[:1]), 2)


if __name__ == "__main__":
    run(__doc__, [dense, correlated, long, sparse, flights, one_text])
