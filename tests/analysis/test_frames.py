"""Predictions, reasons and evidence as frames, and texts as X."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pytest import approx
from scipy import sparse
from sklearn.feature_selection import SelectFromModel
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import ladybayes as lb

TEXTS = ["cold rain", "rain and wind", "late goal", "a goal to win"] * 5
TOPICS = ["weather", "weather", "sport", "sport"] * 5


def table(n_classes=2, rows=300):
    random = np.random.default_rng(0)
    y = random.integers(n_classes, size=rows)
    columns = {
        "noise": random.normal(size=rows),
        "kind": np.where(random.random(rows) < 0.25 + 0.5 * (y == 0), "p", "q"),
        "x": random.normal(2 * y).round(1),
    }
    return pd.DataFrame(columns, index=[f"r{n}" for n in range(rows)]), y


def test_pandas_comes_back_with_its_index_and_anything_else_as_polars():
    X, y = table()
    model = lb.NaiveBayes().fit(X, y == 1)
    frame = model.predict_frame(X)
    assert frame.index.equals(X.index)
    assert list(frame) == ["prediction", "p_False", "p_True"]
    assert (frame.prediction == model.predict(X)).all()
    assert (frame.iloc[:, 1:] == model.predict_proba(X)).all(axis=None)
    assert model.predict_frame(pl.from_pandas(X)).equals(pl.from_pandas(frame))
    assert model.predict_frame(X[:0], reasons=1).shape == (0, 7)


def test_a_column_that_has_moved_is_named():
    X, y = table()
    with pytest.warns(lb.DriftWarning, match="'x'"):
        lb.NaiveBayes().fit(X, y).predict_frame(X.assign(x=X.x + 30))


def test_the_top_classes_and_the_best_guess_beside_an_abstention():
    X, y = table(5)
    model = lb.NaiveBayes(min_confidence=0.7).fit(X, y)
    frame, p = model.predict_frame(X, top=2), model.predict_proba(X)
    assert list(frame) == [
        *("prediction", "best_guess", "top_1", "top_1_probability", "top_2", "top_2_probability")
    ]
    assert (frame[["top_1", "top_2"]] == np.argsort(-p)[:, :2]).all(axis=None)
    assert (frame.top_2_probability == np.sort(p)[:, -2]).all()
    assert (frame.best_guess == frame.top_1).all()
    assert 0 < frame.prediction.isna().sum() == (p.max(axis=1) < 0.7).sum()
    assert frame.prediction.dtype == "Int64"


@pytest.mark.parametrize("label", [None, 2])
def test_reasons_are_the_explanations_strongest(label):
    X, y = table(3)
    model = lb.NaiveBayes(weights=None).fit(X, y)
    frame, why = (
        model.predict_frame(pl.from_pandas(X), reasons=9, reasons_for=label),
        model.explain(X),
    )
    assert frame.columns[-1] == "reason_3_evidence"
    for row in range(20):
        wanted, found = (
            [r for r in why.reasons(row, label) if r.evidence > 0],
            frame.row(row, named=True),
        )
        for rank, (term, value, evidence) in enumerate(wanted, 1):
            assert found[f"reason_{rank}"] == f"{term} = {value} ({evidence:+.2f})"
            apart = [found[f"reason_{rank}_{part}"] for part in ("column", "value", "evidence")]
            assert apart == [term, value, approx(evidence)]
        assert {found.get(f"reason_{len(wanted) + 1}{part}") for part in ("", "_evidence")} == {
            None
        }


def test_a_texts_reasons_are_its_words_beside_the_other_columns():
    X = {"note": TEXTS, "x": [1, 3, 2, 9] * 5}
    model = lb.NaiveBayes({"note": "text", "x": "gaussian"}, weights=None).fit(X, TOPICS)
    row = {"note": "Cold rain, no goal", "x": 2}
    words = model.explain([row]).words(0, "note")
    reasons = model.decide_one(row, reasons=9)["reasons"]
    found = {each["value"]: each["evidence"] for each in reasons if each["column"] == "note"}
    assert found == approx({w: e[1] - e[0] for w, e in words.items() if e[1] > e[0]})
    assert ("x", "2") in [(each["column"], each["value"]) for each in reasons]
    assert [each["evidence"] for each in reasons] == sorted(
        (e["evidence"] for e in reasons), reverse=True
    )


@pytest.mark.parametrize("layout", [np.array, sparse.csr_array])
def test_a_group_of_counts_gives_its_columns_as_reasons(layout):
    X = layout([[3, 0, 1], [0, 3, 1], [2, 0, 0]])
    frame = (
        lb.NaiveBayes("multinomial", weights=None).fit(X, list("aba")).predict_frame(X, reasons=1)
    )
    assert frame.select("reason_1_column", "reason_1_value").rows() == [
        ("x0", "3"),
        ("x1", "3"),
        ("x0", "2"),
    ]


def test_all_one_row_calls_treat_absent_and_extra_keys_alike():
    X, y = table()
    X.loc[(y == 1) & (np.arange(300) % 2 == 0), "kind"] = None
    model = lb.NaiveBayes().fit(X, y)
    calls = [
        lambda row: model.predict_proba_one(row)[1],
        lambda row: model.decide_one(row)["probabilities"][1],
        lambda row: model.predict_proba([row])[0, 1],
        lambda row: model.predict_frame([row])["p_1"][0],
        lambda row: model.explain([row]).probabilities[0, 1],
    ]
    rows = [{}, {"x": 1}, {"x": 1, "kind": None}, {"x": 1, "kind": "p", "noise": 0, "id": 7}]
    found = np.array([[call(row) for call in calls] for row in rows])
    assert found == approx(found[:, :1].repeat(len(calls), axis=1))
    assert found[2, 0] > found[1, 0] + 0.1
    for call in calls:
        with pytest.raises(lb.DataError, match="Did you mean 'kind'"):
            call({"x": 1, "knid": "p"})
    for call in calls[:2]:
        assert call(X.iloc[0]) == approx(model.predict_proba(X)[0, 1])
        with pytest.raises(lb.DataError, match="not as a str"):
            call("a text")
    blank = json.loads(json.dumps(model.decide_one({"kind": None})))["reasons"]
    assert [(each["column"], each["value"]) for each in blank] == [("kind", None)]


@pytest.mark.parametrize(
    "options", [{"top": 0}, {"reasons": 101}, {"reasons_for": 1}, {"reasons": 1, "reasons_for": 7}]
)
def test_bad_options(options):
    X, y = table()
    with pytest.raises(lb.LadybayesError):
        lb.NaiveBayes().fit(X, y).predict_frame(X, **options)


def test_evidence_adds_up_to_the_decision_function():
    X, y = table()
    model = lb.NaiveBayes().fit(X, y)
    why, p = model.explain(X), model.predict_proba(X)
    assert model.decision_function(X) == approx(np.log(p[:, 1] / p[:, 0]))
    assert model.transform(X).sum(axis=1) + np.diff(why.base) == approx(model.decision_function(X))
    pd.testing.assert_frame_equal(why.to_frame(), model.set_output(transform="pandas").transform(X))
    pd.testing.assert_frame_equal(why.to_frame(0), -why.to_frame())


def test_evidence_for_each_of_several_classes():
    X, y = table(3)
    why = lb.NaiveBayes().fit(X, y).explain(pl.from_pandas(X))
    wanted = why.contributions[:, why.terms.index("x"), 2]
    assert why.to_frame()["x [2]"].to_list() == why.to_frame(2)["x"].to_list() == wanted.tolist()


def test_it_selects_and_makes_features_in_pipelines():
    X, y = table()
    assert SelectFromModel(lb.NaiveBayes(), max_features=1).fit(X, y).get_feature_names_out() == [
        "x"
    ]
    assert lb.NaiveBayes().fit(X, y).feature_importances_.sum() == approx(1)
    numbers = X[["x", "noise"]]
    steps = make_pipeline(StandardScaler(), lb.NaiveBayes(), LogisticRegression()).fit(numbers, y)
    assert steps.score(numbers, y) > 0.8
    assert "x" in steps[:-1].get_feature_names_out()


def test_importance_tells_the_columns_of_a_group_apart():
    y = np.arange(200) % 2
    X = sparse.csr_array(
        np.random.default_rng(0).poisson(np.where(y[:, None], [1, 3, 1, 3], [1, 1, 3, 3]))
    )
    assert sorted(lb.NaiveBayes().fit(X, y).feature_importances_.argsort()[2:]) == [1, 2]


@pytest.mark.parametrize("make", [list, np.array, pd.Series, pl.Series])
def test_texts_as_x(make):
    model = lb.NaiveBayes().fit(make(TEXTS), TOPICS)
    assert model.predict(make(["more rain", "what a goal"])).tolist() == ["weather", "sport"]
    assert model.score(make(TEXTS), TOPICS) == 1
    assert model.predict_frame(make(["more rain"]), reasons=1)["reason_1_value"][0] == "rain"
    grown = lb.NaiveBayes().partial_fit(make(TEXTS), TOPICS).partial_fit(make(TEXTS), TOPICS)
    assert grown.predict(["more rain", "what a goal"]).tolist() == ["weather", "sport"]


def test_texts_are_not_taken_for_files_nor_files_for_texts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pl.DataFrame({"note": TEXTS, "topic": TOPICS}).write_csv("goal.csv")
    lb.NaiveBayes().fit(TEXTS, TOPICS).save("bare.lbm")
    assert lb.load("bare.lbm").predict(["goal.csv"]).tolist() == ["sport"]
    from_file = lb.NaiveBayes("text").fit(["goal.csv"], "topic")
    assert from_file.predict(["goal.csv"]).tolist() == TOPICS
    assert from_file.predict([None, "a late goal"])[1] == "sport"


@pytest.mark.parametrize("method", ["predict_frame", "explain"])
def test_a_file_is_refused_with_advice_that_works(method, diabetes_csv):
    model = lb.NaiveBayes().fit(diabetes_csv, "Outcome")
    with pytest.raises(lb.DataError, match=r"read_table\(path, like=model\)"):
        getattr(model, method)(diabetes_csv)
    assert len(getattr(model, method)(lb.read_table(diabetes_csv, like=model))) == 768
