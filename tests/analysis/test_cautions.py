"""A column that restates the label is pointed out, also where no rows are held out."""

import numpy as np
import pytest

import ladybayes as lb

ROWS = 300


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    y = (random.random(ROWS) < 0.3).astype(int)
    filler = [" ".join(f"w{word}x" for word in random.poisson(5 + own, 6)) for own in y]
    return {
        "refund": 100 * y + random.normal(size=ROWS),
        "status": np.array(["open", "closed"])[y],
        "remark": [text + " cancelled" * own for text, own in zip(filler, y, strict=True)],
        "age": random.normal(2 * y),
        "extras": y * random.poisson(0.3, ROWS),
        "serial": [f"n{row}" for row in range(ROWS)],
        "note": filler,
        "y": y,
    }


@pytest.mark.parametrize(
    ("family", "telling", "honest"),
    [
        ("gaussian", "refund", "age"),
        ("gaussian", "refund", "extras"),
        ("histogram", "y", "age"),
        ("categorical", "status", "serial"),
        ("text", "remark", "note"),
    ],
)
def test_with_named_families_and_no_weights(table, family, telling, honest, tmp_path):
    X = {name: table[name] for name in (telling, honest)}
    model = lb.NaiveBayes(family, weights=None)
    (caution,) = lb.evaluate(model, X, table["y"], groups=False).to_dict()["notes"]
    assert caution.startswith(f"“{telling}” alone gives the label away")
    model.fit(X, table["y"]).save(tmp_path / "model.lbm")
    grown = lb.load(tmp_path / "model.lbm").partial_fit(X, table["y"])
    assert grown.summary()["notes"][0].count("gives the label away") == 1
