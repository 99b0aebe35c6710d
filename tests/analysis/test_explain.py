import pickle
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy import sparse

import ladybayes as lb
from ladybayes.analysis.summary import treatments
from ladybayes.display.decision import decision_sentences
from ladybayes.display.wording import paragraph
from ladybayes.model.model import Model
from ladybayes.model.plan import Part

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


def test_a_cell_stored_in_pieces_is_one_reason():
    model = lb.NaiveBayes("multinomial", weights=None).fit([[3, 1], [1, 3]], list("ab"))
    row = sparse.csr_array(([1.0, 2.0], [0, 0], [0, 2]), shape=(1, 2))
    (found,) = model.predict_frame(row, reasons=2).iter_rows(named=True)
    assert (found["reason_1_value"], found["reason_2_column"]) == ("3", None)
    assert found["reason_1_evidence"] == approx(3 * np.log(2))


def test_the_summary_ranks_columns(diabetes):
    model = lb.NaiveBayes({"Age": "ignore"}).fit(diabetes.drop("Outcome"), diabetes["Outcome"])
    summary = model.summary()
    assert summary["column"].to_list() == diabetes.columns[:-1]
    assert summary.sort("importance")["column"][-1] == "Glucose"
    assert summary.row(-1)[:5] == ("Age", "number", "ignore", 0, 0)


def test_a_printed_summary_has_every_row_and_note():
    random = np.random.default_rng(0)
    table = {f"column_{n}": random.normal(size=60) for n in range(40)} | {"id": np.arange(60)}
    model = lb.NaiveBayes().fit(table, random.integers(2, size=60))
    summary = model.summary()
    assert isinstance(summary, pl.DataFrame)
    for shown in str(summary), repr(summary), summary._repr_html_():
        assert all(name in shown and note in shown for name, *_, note in summary.rows())
    assert pickle.loads(pickle.dumps(summary)).equals(summary)
    assert "权重" in str(model.summary(lang="zh"))


def test_an_explanation_keeps_its_language_and_states_the_decision(model):
    row = [{"x": 4, "kind": "p", "note": None}]
    assert "证据" in str(model.explain(row, lang="zh"))
    text = str(model.set_params(min_confidence=0.99, costs={("a", "b"): 4}).explain(row))
    assert "Its best guess is a." in text
    assert paragraph(decision_sentences(model.model_.scoring.decision, ["a", "b"])) in text


def test_a_column_that_counts_only_in_a_pair_is_not_said_to_add_nothing():
    a, b = np.tile([[0, 0, 1, 1], [0, 1, 0, 1]], 100)
    table = {"a": np.array(["p", "q"])[a], "b": np.array(["p", "q"])[b]}
    model = lb.NaiveBayes(pairs="auto").fit(table, a ^ b).model_
    parts = [Part(part.family, part.columns, (0.0,) * part.n_terms) for part in model.plan.parts]
    for kept, wanted in (model.plan.parts[-1], "through another"), (parts[-1], "adds nothing"):
        plan = replace(model.plan, parts=(*parts[:-1], kept))
        assert wanted in treatments(Model(model.settings, plan, model.tallies))[0].notes_text


def test_the_parameters_of_a_pair_are_the_rows_in_its_cells():
    a, x = np.tile([[0, 0, 1, 1], [0, 1, 0, 1]], 100)
    table = {"a": np.array(["p", "q"])[a], "x": x + 0.5}
    model = lb.NaiveBayes({"x": "histogram"}, pairs=[("a", "x")]).fit(table, a ^ x)
    found = model.parameters("a × x")
    cells = [name.rsplit(" ", 1)[0].removeprefix("rows with ") for name in found]
    assert cells == ["a = p, x ≤", "a = p, x >", "a = q, x ≤", "a = q, x >"]
    assert [rows[1] for rows in found.values()] == [0, 100, 100, 0]


def test_evidence_that_overflows_is_refused_with_the_cause():
    X = [[1e-300], [2e-300], [1.0], [2.0]]
    model = lb.NaiveBayes("exponential", weights=None).fit(X, list("aabb"))
    with pytest.raises(lb.DataError, match="extreme numbers"):
        str(model.explain([[1e10]]))


def test_a_joint_gaussian_is_listed_with_its_columns():
    random = np.random.default_rng(0)
    y, a = random.integers(2, size=600), random.normal(size=600)
    table = {"a": a, "b": np.where(y, a, -a) + random.normal(0, 0.3, 600)}
    named = lb.NaiveBayes("joint_gaussian").fit(table, y).summary()
    assert named.select("column", "family").rows() == [(c, "joint_gaussian") for c in "ab"]
    found = lb.NaiveBayes(interactions="auto").fit(table, y).summary()
    (row,) = found.filter(family="joint_gaussian").rows(named=True)
    assert (row["kind"], row["notes"]) == ("interaction", "how 'a', 'b' vary together")


def test_dates_and_weekdays_are_written_as_such():
    days = np.arange(1400)
    dates = np.datetime64("2020-01-06") + days  # from a Monday
    model = lb.NaiveBayes().fit({"day": dates}, days % 7 == 5)
    frame = model.predict_frame({"day": dates[[4, 5]]}, reasons=1)
    assert frame["reason_1"].str.extract(r"(.*) \(\+").to_list() == [
        "day (weekday) = Fri",
        "day (weekday) = Sat",
    ]
    assert {reason.value for reason in model.explain([{"day": None}]).reasons(0)} == {""}
    assert model.parameters("day (weekday)")["rows up to Sat"] == {False: 0, True: 200}
    binned = lb.NaiveBayes("histogram").fit({"day": dates}, days > 700)
    assert next(iter(binned.parameters("day"))).startswith("rows up to 2020-")
