"""Any classifier, any splitter, another table, and a model that is already fitted."""

from typing import ClassVar

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pytest import approx
from sklearn import metrics, model_selection
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC

import ladybayes as lb
from ladybayes.analysis.evaluate import evaluate_scored
from ladybayes.data.labels import as_labels


@pytest.fixture
def frame():
    random = np.random.default_rng(0)
    y = random.integers(2, size=300)
    columns = {
        "x": random.normal(y),
        "kind": np.where(random.random(300) < 0.3 + 0.4 * y, "p", "q"),
        "y": np.array(["no", "yes"])[y],
    }
    return pd.DataFrame(columns, index=random.permutation(300) + 1000)


def pipeline():
    columns = make_column_transformer((OneHotEncoder(), ["kind"]), (StandardScaler(), ["x"]))
    return make_pipeline(columns, LogisticRegression())


class Spy(DummyClassifier):
    seen: ClassVar = []

    def fit(self, X, y):
        self.seen.append(X)
        return super().fit(X, y)


@pytest.mark.parametrize(
    "library", [pd.DataFrame, pl.from_pandas, pl.LazyFrame, lambda f: f.to_dict("list")]
)
def test_a_pipeline_and_a_splitter_give_scikit_learns_scores(frame, library):
    cv = model_selection.StratifiedKFold(4, shuffle=True, random_state=1)
    result = lb.evaluate(pipeline(), library(frame), "y", cv=cv)
    wanted = model_selection.cross_validate(
        pipeline(), frame[["x", "kind"]], frame.y, cv=cv, scoring=["neg_log_loss", "accuracy"]
    )
    assert result.log_loss.values == approx(-wanted["test_neg_log_loss"])
    assert result.accuracy.values == approx(wanted["test_accuracy"])
    assert sorted(result.held_out.rows) == list(range(300))
    assert "4 splits by StratifiedKFold" in result.sheet(verbose=True).text()


def test_a_challenger_meets_our_splits_with_the_users_own_frame(frame):
    frame["who"], Spy.seen = np.arange(300) // 3, []
    ours, theirs = (
        lb.evaluate(m, frame, "y", groups="who", folds=3) for m in (lb.NaiveBayes(), Spy())
    )
    assert (ours.held_out.rows == theirs.held_out.rows).all()
    for seen, (train, _) in zip(Spy.seen, ours.splits, strict=True):
        pd.testing.assert_frame_equal(seen, frame.iloc[train][["x", "kind"]])
    assert ours.to_dict().keys() == theirs.to_dict().keys()


def test_a_classifier_without_probabilities_is_ranked_by_its_margins(frame):
    X, y = frame[["x"]], frame.y
    result = lb.evaluate(LinearSVC(), X, y, shuffle=False)
    margins = LinearSVC().fit(X[:225], y[:225]).decision_function(X[225:])
    assert result.auc.mean == approx(metrics.roc_auc_score(y[225:], margins))
    assert result.to_dict()["log_loss"]["mean"] is None


def test_weights_reach_a_pipeline_and_unlabelled_rows_do_not(frame):
    weights = np.where(frame.y == "yes", 9.0, 1.0)
    y = frame.y.where(np.arange(300) % 10 > 0)
    plain, weighted = (
        lb.evaluate(pipeline(), frame, y, sample_weight=w, cv=model_selection.KFold(3))
        for w in (None, weights)
    )
    assert weighted.recall["yes"].mean > plain.recall["yes"].mean + 0.1
    assert len(plain.held_out.rows) == 270


def test_texts_go_to_a_vectoriser_as_they_are():
    texts = [f"{word} thing number{n}" for n in range(30) for word in ("good", "bad")]
    for model in make_pipeline(CountVectorizer(), LogisticRegression()), lb.NaiveBayes():
        assert lb.evaluate(model, texts, [1, 0] * 30, stratify=True).accuracy.mean == 1


def test_a_splitter_gets_the_groups_and_one_that_ignores_them_is_named(frame):
    X, y, who = frame[["x"]], frame.y, np.array(list("qwertyuiop")).repeat(30)
    cv = model_selection.GroupKFold(3)
    result = lb.evaluate(lb.GaussianNB(), X, y, groups=who, cv=cv)
    wanted = model_selection.cross_val_score(lb.GaussianNB(), X, y, groups=who, cv=cv)
    assert result.accuracy.values == approx(wanted)
    named = lb.evaluate(lb.GaussianNB(), X.assign(who=who), y, groups="who", cv=cv)
    assert named.accuracy.values == approx(wanted)
    assert "both sides" not in str(result)
    assert "both sides" in str(
        lb.evaluate(lb.GaussianNB(), X, y, groups=who, cv=model_selection.KFold(4))
    )


def test_overlapping_test_rows_are_kept_once(frame):
    cv = model_selection.RepeatedKFold(n_splits=3, n_repeats=2, random_state=0)
    result = lb.evaluate(lb.GaussianNB(), frame[["x"]], frame.y, cv=cv)
    assert (len(result.accuracy.values), len(result.held_out.rows)) == (6, 300)


@pytest.mark.parametrize("make", [lb.NaiveBayes, pipeline])
def test_another_table_is_scored_by_a_fit_on_all_the_rows(frame, make):
    old, new = frame[:200], frame[200:]
    result = lb.evaluate(make(), old, "y", test=(new[["y", "kind", "x"]].assign(z=1), "y"))
    p = make().fit(old[["x", "kind"]], old.y).predict_proba(new[["x", "kind"]])
    assert result.log_loss.mean == approx(metrics.log_loss(new.y, p))
    odd = lb.evaluate(make(), old, "y", test=(new[:3], ["YES", "maybe", None]))
    assert odd.class_rows.tolist() == [0, 1, 1]
    assert odd.recall["maybe"].mean == 0
    assert "maybe" in odd.sheet(verbose=True).text()


def test_a_fitted_models_batches_give_the_same_evaluation(frame):
    old, new, model = (
        frame[:200],
        frame[200:].sort_values("y"),
        lb.NaiveBayes(costs={("yes", "no"): 3}),
    )
    wanted = lb.evaluate(model, old, "y", test=(new, "y")).to_dict()
    model.fit(old, "y")
    batches = [(model.predict_proba(b), as_labels(b.y, len(b))) for b in (new[:20], new[20:])]
    found = evaluate_scored(model.model_, batches).to_dict()
    assert found == wanted | {"method": "fitted", "rows": 100}


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        (LinearRegression(), {}, "takes a classifier"),
        ("gaussian", {}, "takes a classifier"),
        (lb.GaussianNB(), {"cv": "five"}, "cv cannot split"),
        (lb.GaussianNB(), {"cv": [([0, 1], [999])]}, "cv cannot split"),
        (lb.GaussianNB(), {"cv": model_selection.GroupKFold()}, "groups"),
        (lb.GaussianNB(), {"cv": model_selection.KFold(), "repeats": 2}, "no other option"),
        (lb.GaussianNB(), {"cv": model_selection.KFold(), "time": "x"}, "only one of"),
        (lb.GaussianNB(), {"time": "x", "repeats": 2}, "neither repeated"),
        (lb.GaussianNB(), {"test": "new.csv"}, "must be a pair"),
    ],
)
def test_bad_choices(frame, model, options, message):
    with pytest.raises(lb.SettingError, match=message):
        lb.evaluate(model, frame[["x"]], frame.y, **options)
