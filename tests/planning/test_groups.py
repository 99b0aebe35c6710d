"""Copies of a row, and the rows of one entity, are held out together."""

import numpy as np
import pandas as pd
import pytest
from faraway.datasets import pima
from scipy import sparse
from scipy.special import expit
from sklearn.metrics import log_loss

import ladybayes as lb
from ladybayes import NaiveBayes
from ladybayes.data.labels import labelled
from ladybayes.display.findings import in_words
from ladybayes.model.findings import Copies, GroupedBy
from ladybayes.planning import sample
from ladybayes.planning.groups import find_groups
from ladybayes.planning.identifiers import identifier_columns

WORDS = np.array([a + b + c for a in "abcdefg" for b in "hijklmn" for c in "opqrstu"])


def customers(rng, n, rows_each, first=0):
    """One label for each customer. Only the signal tells it."""
    y, numbers = rng.integers(0, 2, n), first + np.arange(n)
    income = rng.lognormal(10.5, 0.5, n)
    own = {
        "customer_id": numbers,
        "ref": [f"K-{number}" for number in numbers],
        "who": [" ".join(rng.choice(WORDS, 2)) for _ in numbers],
        "bio": [" ".join(rng.choice(WORDS, 12)) for _ in numbers],
        "income": income.round(2),
        "salary": income.round(-2),
        "age": rng.integers(18, 80, n),
        "height": rng.integers(150, 200, n),
        "pulse": rng.integers(50, 100, n),
    }
    X = pd.DataFrame(own).loc[np.arange(n).repeat(rows_each)].reset_index(drop=True)
    y = y.repeat(rows_each)
    return X.assign(signal=rng.normal(y)), y


def loss(model, X, y):
    return log_loss(y, model.predict_proba(X))


@pytest.mark.parametrize(
    "marks",
    ["customer_id", "ref", "who", "bio", "income", "salary", "age height pulse"],
)
def test_what_marks_a_customer_does_no_harm_on_new_customers(rng, marks):
    marks = marks.split()
    (X, y), new = customers(rng, 800, 5), customers(rng, 2000, 2, first=800)
    model = NaiveBayes().fit(X[["signal", *marks]], y)
    assert loss(model, *new) < 1.02 * loss(NaiveBayes().fit(X[["signal"]], y), *new)
    (found,) = model.model_.notes.about_rows
    assert set(found.columns) <= set(marks)
    assert "groups=False" in in_words(found)


def test_no_identifier_of_a_customer_is_learned(rng):
    X, y = customers(rng, 300, 4)
    assert set(NaiveBayes().fit(X[["customer_id", "ref", "signal"]], y).schema_) == {"signal"}
    table, labels = labelled(X, y)
    groups = find_groups(table, labels)
    assert groups.column == "customer_id"
    assert groups.numbers.tolist() == X["customer_id"].tolist()
    assert identifier_columns(table, groups.numbers) == {"customer_id", "ref", "who"}


def test_a_few_large_customers_are_a_predictor(rng):
    customer = rng.choice(70, 3000, p=np.r_[0.12, np.full(69, 0.88 / 69)])
    y = rng.random(3000) < expit(rng.normal(size=70)[customer])
    X = {"customer": [f"firm{each}" for each in customer], "x": rng.normal(size=3000)}
    assert not NaiveBayes().fit(X, y).model_.notes.about_rows


def test_a_named_key_may_have_few_groups(rng):
    X, y = customers(rng, 15, 60)
    assert list(NaiveBayes().fit(X[["customer_id", "signal"]], y).schema_) == ["signal"]


def test_the_user_has_the_last_word(rng):
    X, y = customers(rng, 300, 4)
    X = X[["ref", "signal"]]
    assert "ref" in NaiveBayes().fit(X, y, groups=False).schema_
    expected = NaiveBayes().fit(X, y).predict_proba(X)
    for model in NaiveBayes().fit(X, y, groups="ref"), NaiveBayes().fit(X, y, groups=X["ref"]):
        np.testing.assert_allclose(model.predict_proba(X), expected, atol=1e-9)


@pytest.mark.parametrize("n_groups", [1, 2, 7])
def test_a_few_given_groups_still_give_a_model(rng, n_groups):
    y = rng.integers(0, 2, 600)
    X = rng.normal(2 * y[:, None], 1, (600, 2))
    assert NaiveBayes().fit(X, y, groups=rng.integers(n_groups, size=600)).score(X, y) > 0.88


def test_groups_are_found_from_a_sample_of_a_long_table(rng, monkeypatch):
    monkeypatch.setattr(sample, "MOST_ROWS", 3000)
    X, y = customers(rng, 10_000, 4)
    groups = find_groups(*labelled(X[["ref", "signal"]], y))
    assert groups.findings == (GroupedBy(("ref",), is_id=True, groups=10_000, rows=40_000),)


def predictors(rng, n=6000):
    place = rng.integers(0, 300, n)
    effect, lab = rng.normal(0, 1.5, 300)[place], rng.normal(size=n).round(2)
    attributes = {"size": rng.lognormal(size=300).round(3)[place], "floors": place % 7}
    titles = [f"{WORDS[at % 10]} {WORDS[100 + at // 10]} clerk" for at in place]
    yield pd.DataFrame({"x": rng.choice(90_000, 300)[place] + 10_000}), effect
    yield pd.DataFrame({"shop": [f"S{each}" for each in place], **attributes}), effect
    yield pd.DataFrame({"x": lab}), 12 * lab
    yield (
        pd.DataFrame({"age": place, "squared": place**2, "born": 2020 - place}),
        (place - 150) / 40,
    )
    yield pd.DataFrame({"x": WORDS[place]}), 50 * effect
    yield pd.DataFrame({"x": titles}), 50 * (place // 10 % 2 - 0.5)


@pytest.mark.parametrize(
    "which", range(6), ids=["postcode", "shop", "lab value", "age", "word", "job title"]
)
def test_a_predictor_with_many_values_stays_one(rng, which):
    X, logit = list(predictors(rng))[which]
    y = rng.random(len(X)) < expit(logit)
    X["noise"] = rng.normal(size=len(X))
    model = NaiveBayes().fit(X[:4500], y[:4500])
    assert not model.model_.notes.about_rows
    assert loss(model, X[4500:], y[4500:]) < 0.6


@pytest.mark.parametrize("renumbered", [False, True])
def test_a_table_exported_twice_gives_the_same_model(renumbered):
    table = pima.load()
    twice = pd.concat([table, table])
    model = NaiveBayes().fit(twice.assign(row=range(len(twice))) if renumbered else twice, "test")
    assert model.model_.notes.about_rows == (Copies(768, 1536),)
    once = NaiveBayes().fit(table, "test")
    np.testing.assert_allclose(model.predict_proba(table), once.predict_proba(table), atol=1e-3)


def test_copied_counts_do_not_vouch_for_each_other(rng):
    X, y = sparse.csr_array(rng.poisson(0.02, (900, 2000))), rng.integers(0, 2, 900)
    rows = np.arange(300).repeat(3)
    assert loss(NaiveBayes().fit(X[rows], y[rows]), X[300:], y[300:]) < 0.72


def test_whole_weights_do_not_vouch_for_themselves(rng):
    table = pima.load()
    train, test = table[:512], table[512:]
    weighted = NaiveBayes().fit(train, "test", sample_weight=rng.integers(1, 10, 512))
    plain = NaiveBayes().fit(train, "test")
    assert loss(weighted, test, test["test"]) < 1.08 * loss(plain, test, test["test"])


def test_a_table_of_totals_counts_as_its_rows():
    X, y, totals = [["a"], ["a"], ["b"], ["b"]], [0, 1, 0, 1], [900, 100, 300, 700]
    model = NaiveBayes().fit(X, y, sample_weight=totals)
    np.testing.assert_allclose(model.predict_proba([["a"], ["b"]])[:, 1], [0.1, 0.7], atol=0.01)


@pytest.mark.parametrize("n_copies", [0, 100])
def test_a_few_unlikely_rows_come_twice_by_chance(n_copies):
    X = np.random.default_rng(3).integers(12, size=(1000, 5))
    assert len(np.unique(X, axis=0)) < len(X)
    X = np.vstack([X, X[:n_copies]])
    about_rows = lb.NaiveBayes().fit(X, X[:, 0] > 5).model_.notes.about_rows
    assert len(about_rows) == bool(n_copies)


def test_rows_that_are_equal_by_chance_are_no_copies(rng):
    y = rng.integers(0, 3, 400)
    counts = rng.poisson(2 + y[:, None], (400, 2))
    mostly_zeros = rng.normal(size=(400, 5)) * (rng.random((400, 1)) < 0.6)
    for X in counts, np.hstack([counts, counts + 1]), mostly_zeros:
        assert find_groups(*labelled(X, y)).numbers is None


@pytest.mark.parametrize("decimals", [2, 3, 4])
@pytest.mark.parametrize("exports", [1, 2])
def test_rows_that_are_equal_by_chance_do_not_chain_customers_together(decimals, exports):
    random, customer = np.random.default_rng(0), np.repeat(np.arange(100), 20)
    level = random.normal(size=100)
    y = (level + random.logistic(size=100) > 0)[customer]
    X = {"customer_id": customer, "x": (level[customer] + random.normal(size=2000)).round(decimals)}
    X, y = {name: np.tile(cells, exports) for name, cells in X.items()}, np.tile(y, exports)
    result = lb.evaluate(lb.NaiveBayes(), X, y, folds=5)
    assert len(set(result.validation.groups)) == 100


def test_the_name_of_a_job_is_no_person_s():
    jobs = np.random.default_rng(0).integers(60, size=1000)
    X = {"job name": ["v" + chr(97 + job % 26) * 2 + chr(97 + job // 26) for job in jobs]}
    assert lb.evaluate(lb.NaiveBayes(), X, jobs % 3).accuracy.mean > 0.99


@pytest.mark.parametrize(("name", "columns"), [("acct", 0), ("acct", 1), ("loan_id", 2)])
def test_an_id_is_a_key_beside_few_other_columns(name, columns):
    random, loan = np.random.default_rng(0), np.repeat(np.arange(400), 4)
    y = (random.random(400) < 0.4)[loan] ^ (random.random(1600) < 0.15 * (columns > 1))
    others = {"city": random.integers(4, size=400)[loan], "spend": random.normal(size=1600)}
    X = {name: [f"A{each}" for each in loan], **dict([*others.items()][:columns])}
    assert lb.evaluate(lb.NaiveBayes(), X, y, folds=3).log_loss.mean > 0.65


@pytest.mark.parametrize("settings", [{}, {"pairs": "auto"}, {"interactions": "auto"}], ids=str)
def test_a_few_rare_categories_stay_out_of_an_export_even_if_they_tell_the_class(settings):
    random = np.random.default_rng(0)
    doctors = random.choice(["Alpha", "Beta", "Gamma"], 900).astype(object)
    y, age = random.random(900) < 0.2, random.normal(size=900)
    doctors[np.flatnonzero(y)[:36]] = [f"Surname{chr(97 + n % 18)}" for n in range(36)]
    y |= (doctors == "Alpha") & (age > 0)
    sql = lb.NaiveBayes(**settings).fit({"doctor": doctors, "age": age}, y).to_sql().lower()
    assert "alpha" in sql
    assert "surname" not in sql
