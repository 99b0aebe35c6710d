"""How the models in `format-1/` were made. It runs only on the release that wrote format 1.

    git archive bde5105 | tar -x -C RELEASE
    PYTHONPATH=RELEASE/src python tests/released/make_format_1.py FOLDER

Beside each model it records made-up query rows, what the release answered, and what it answered
after learning some more rows.
"""

import datetime
import decimal
import gzip
import json
import sys
from pathlib import Path
from unittest import mock

import numpy as np
from scipy import sparse

import ladybayes as lb
from ladybayes.families import (
    KDE,
    Bernoulli,
    Complement,
    Exponential,
    Gaussian,
    Histogram,
    Multinomial,
    Text,
)

WORDS = np.array(["rain", "wind", "cold", "goal", "team", "late", "下雨", "比赛", "café", "👍"])
CLASSES = np.array(["low", "mid", "高"])
AMOUNTS, COUNTS = ["skewed", "price"], ["visits", "calls", "flag"]
MIXED = ["bell", "wide", "price", "humps", "zeros", "colour", "shop", "postcode", "answer", "day"]
TAILS = [0, -1, 1e-300, 0.5, 1e3, -1e3, 1e9, 1e200, -1e200, np.inf, -np.inf]
ODD_CELLS = ["never seen", " rain ", "YES", "2.0", "比赛 unknown words"]
ODD_DAYS = ["1950-01-01", "2024-02-29 13:30:00", "2090-12-31"]
LABELS = {
    "booleans": [False, True],
    "floats": [0.5, 1.5],
    "bytes": [b"a", b"\xff"],
    "tuples": [("a", 1), ("b", 2.5)],
    "decimals": [decimal.Decimal("0.10"), decimal.Decimal("2")],
    "dates": [datetime.date(2024, 1, 31), datetime.date(2024, 2, 1)],
    "moments": [datetime.datetime(2024, 1, 31, 8), datetime.datetime(2024, 2, 1, 9, 30)],
    "times": [datetime.time(8), datetime.time(9, 30)],
    "numpy-dates": [np.datetime64("2024-01-31"), np.datetime64("2024-02-01")],
}


def made_up(size, n_classes, seed, blanks=0.06):
    random = np.random.default_rng(seed)
    y = random.choice(n_classes, size, p=np.arange(n_classes, 0, -1) / sum(range(n_classes + 1)))
    sign = random.choice([-1, 1], size)
    days = np.datetime64("2024-01-01") + (random.integers(200, size=size) + 40 * y).astype("m8[D]")
    columns = {
        "bell": random.normal(y, 1),
        "wide": random.normal(0, 1 + 2 * y),
        "price": random.lognormal(0.7 * y, 0.6 + 0.5 * (y == 1)),
        "skewed": random.gamma(2 + y, 1.5),
        "humps": random.normal(sign * (1 + 2 * y), 0.5),
        "twist": random.normal(sign * (y - 0.5), 0.7),
        "zeros": np.where(random.random(size) < 0.2, 0, random.normal(100 + 8 * y, 10).round()),
        "visits": random.poisson(1 + y),
        "calls": random.poisson(3 - y),
        "flag": (random.random(size) < 0.3 + 0.2 * y).astype(int),
        "narrow": np.where(y == 0, 2.5, random.normal(2.5, 1, size) ** 2),
        "postcode": (n_classes * random.integers(40, size=size) + y * (sign > 0)) * 37 % 1009,
        "colour": WORDS[random.binomial(7, 0.2 + 0.2 * y)],
        "shop": np.char.add("s", (random.integers(60, size=size) + 5 * y).astype(str)),
        "answer": np.where(random.random(size) < 0.3 + 0.2 * y, "yes", "no"),
        "day": days.astype(str),
        "note": np.array([" ".join(WORDS[random.binomial(9, 0.3 + 0.1 * c, 6)]) for c in y]),
    }
    table = {
        name: [
            None if random.random() < blanks * (1 + c) else x
            for x, c in zip(cells.tolist(), y, strict=True)
        ]
        for name, cells in columns.items()
    }
    table["absent"] = [None if c == 1 else x for x, c in zip(table["skewed"], y, strict=True)]
    table["constant"], table["number"] = [7.0] * size, list(range(size))
    return table, (CLASSES[y] if n_classes > 2 else y).tolist()


def cases():
    """Each model's name, columns and number of classes, and the model."""

    def textbook(families, **settings):
        return lb.NaiveBayes(families, weights=None, **settings)

    odd = [*AMOUNTS, "narrow", "absent", "constant"]
    for family in ("gaussian", "exponential", "lognormal", "gamma", "kde", "histogram"):
        yield family, odd, 3, textbook(family)
    yield "gaussian-smoothed", odd, 2, textbook(Gaussian(smoothing=0.1))
    binned = {"bell": Gaussian(bins=10), "skewed": Exponential(bins=7)}
    yield "moment-bins", list(binned), 2, textbook(binned)
    given = {"bell": KDE(0.4), "wide": Histogram(0.5, edges=(-1, 0, 2)), "humps": Bernoulli(2, 1.5)}
    yield "given-settings", list(given), 3, textbook(given)
    for family in ("poisson", "multinomial", "complement"):
        yield family, COUNTS, 3, textbook(family)
    yield "bernoulli", [*COUNTS, "answer"], 3, textbook("bernoulli")
    yield "categorical", ["colour", "visits", "answer", "absent"], 3, textbook("categorical")
    yield "unsmoothed", ["colour", "shop", "visits"], 3, textbook("categorical", alpha=0)
    yield "alpha-by-column", COUNTS, 2, textbook(Multinomial((0.5, 1.0, 4.0)))
    yield "complement-norm", COUNTS, 3, textbook(Complement(0.3, norm=True))
    yield "text", ["note"], 3, textbook(Text(0.5))
    yield "dates", ["day", "bell"], 2, textbook("gaussian")
    yield "sparse", COUNTS, 3, lb.NaiveBayes()
    yield "sparse-bernoulli", COUNTS, 3, lb.NaiveBayes("bernoulli")
    everything = [*MIXED, "note", "narrow", "absent", "constant", "number"]
    yield "automatic", everything, 3, lb.NaiveBayes()
    yield "automatic-unweighted", MIXED, 2, lb.NaiveBayes(weights=None, alpha=0.5)
    yield "row-weights", MIXED, 2, lb.NaiveBayes(pairs=[("bell", "colour")])
    yield "named-weighted", [*AMOUNTS, *COUNTS], 3, lb.NaiveBayes({"price": "gamma", "*": "kde"})
    yield "given-weights", MIXED, 2, lb.NaiveBayes({"wide": "ignore"}, weights={"bell": 0.25})
    yield "pairs", ["humps", "twist", "colour", "bell"], 3, lb.NaiveBayes(pairs="auto")
    pairs = [("colour", "answer"), ("day", "shop"), ("humps", "twist")]
    yield "listed-pairs", [*MIXED, "twist"], 2, lb.NaiveBayes(pairs=pairs)
    few = ["bell", "colour"]
    with mock.patch("ladybayes.learning.choosing._MOST_COUNTS", 60):  # in place of 8 million
        yield "commonest-categories", ["shop", "bell"], 3, lb.NaiveBayes()
    yield "threshold", few, 2, lb.NaiveBayes(positive=0, threshold=0.8, priors=[0.2, 0.8])
    yield "costs", few, 3, lb.NaiveBayes(costs={("高", "low"): 9}, priors="uniform")
    yield "cost-matrix", few, 2, lb.NaiveBayes(costs=np.array([[0, 1], [4.5, 0]]))
    priors = {"low": 0.5, "mid": 0.0, "高": 0.5}
    yield "abstaining", few, 3, lb.NaiveBayes(min_confidence=0.7, priors=priors)


def queries(model, columns, n_classes, random):
    """Ordinary rows, with a third of the cells replaced by tails, bin edges and unseen values."""
    table, _ = made_up(300, n_classes, seed=1)
    axes = [axis for term in model.model_.terms for axis in getattr(term, "axes", ())]
    are_counts = {"multinomial", "complement"} & set(model.summary()["family"])
    for name in columns:
        odd = ODD_DAYS if name == "day" else ODD_CELLS
        if not any(isinstance(cell, str) for cell in table[name]):
            edges = [e for axis in axes if axis.column == name for e in getattr(axis, "edges", ())]
            edges = random.choice(edges, 12).tolist() if edges else []
            odd = [*TAILS, *edges, *np.nextafter(edges, np.inf).tolist()]
            odd = [x for x in odd if x >= 0] if are_counts else odd
        for row in np.flatnonzero(random.random(300) < 1 / 3):
            table[name][row] = odd[random.integers(len(odd))]
    return {name: table[name] for name in columns}


def main(folder):
    for name, columns, n_classes, model in cases():
        random, is_sparse = np.random.default_rng(0), name.startswith("sparse")

        def form(table, columns=columns, is_sparse=is_sparse):
            chosen = {column: table[column] for column in columns}
            return sparse.csr_array(np.array([*chosen.values()], float).T) if is_sparse else chosen

        table, y = made_up(1500, n_classes, seed=0)
        model.fit(form(table), y, random.gamma(2, 3, len(y)) if name == "row-weights" else None)
        model.save(folder / f"{name}.lbm")
        model = lb.load(folder / f"{name}.lbm")
        rows = queries(model, columns, n_classes, random)
        record = {
            "is_sparse": is_sparse,
            "rows": rows,
            "probabilities": model.predict_proba(form(rows)).tolist(),
            "predictions": model.predict(form(rows)).tolist(),
            "summary": model.summary().to_dicts(),
        }
        if name != "moment-bins":
            more, labels = made_up(60, n_classes, seed=2)
            record["more_rows"] = {column: more[column] for column in columns}
            record["more_labels"] = labels
            model.partial_fit(form(more), labels)
            record["probabilities_after"] = model.predict_proba(form(rows)).tolist()
        content = json.dumps(record, ensure_ascii=False).encode()
        (folder / f"{name}.json.gz").write_bytes(gzip.compress(content, mtime=0))

    for name, labels in LABELS.items():
        model = lb.NaiveBayes(positive=labels[0]).fit([[1.0], [5.0], [2.0], [6.0]], labels * 2)
        model.save(folder / "labels" / f"{name}.lbm")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
