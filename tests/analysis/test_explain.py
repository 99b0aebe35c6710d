import numpy as np
import pytest
from pytest import approx
from scipy import sparse

import ladybayes as lb

TABLE = {"x": [1, 3, 5, 7], "kind": list("ppqq"), "note": ["cold rain", "rain", "goal", "a goal"]}
FAMILIES = {"x": "gaussian", "kind": "categorical", "note": "text"}


@pytest.fixture
def model():
    return lb.NaiveBayes(FAMILIES, weights=None).fit(TABLE, list("aabb"))


def test_contributions_are_centred_log_likelihoods(model):
    why = model.explain({"x": [3], "kind": ["q"], "note": [None]})
    by_term = dict(zip(why.terms, why.contributions[0, :, 0], strict=True))
    assert by_term == approx({"x": 2, "kind": -np.log(3) / 2, "note": 0})
    assert why.reasons(0)[:2] == [("x", "3", approx(4)), ("kind", "q", approx(-np.log(3)))]
    assert why.top_reasons(2) == [["x = 3 (+4.00)"], [None]]


def test_no_evidence_is_zero(model):
    why = model.explain({"x": [None], "kind": ["new"], "note": ["zzz"]})
    assert not why.contributions.any()
    assert why.base == approx(np.log([0.5, 0.5]))


def test_text_breaks_down_by_word(model):
    why = model.explain({"x": [3, 3], "kind": ["p", "p"], "note": ["goal", "Cold rain, no goal"]})
    words = why.words(1, "note")
    assert words["rain"][0] > 0 > words["goal"][0]
    assert "no" not in words
    assert sum(words.values()) == approx(why.contributions[1, why.terms.index("note")])


@pytest.mark.parametrize("family", ["multinomial", "bernoulli"])
def test_a_sparse_group_breaks_down_by_column(family):
    X = sparse.csr_array([[3, 0, 1], [0, 3, 1], [2, 0, 0]])
    why = lb.NaiveBayes(family, weights=None).fit(X, list("aba")).explain(X)
    assert sum(why.words(1, family).values()) == approx(why.contributions[1, 0])


def test_the_summary_ranks_columns(diabetes):
    model = lb.NaiveBayes({"Age": "ignore"}).fit(diabetes.drop("Outcome"), diabetes["Outcome"])
    summary = model.summary()
    assert summary["column"].to_list() == diabetes.columns[:-1]
    assert summary.sort("importance")["column"][-1] == "Glucose"
    assert summary.row(-1)[:5] == ("Age", "number", "ignore", 0, 0)
