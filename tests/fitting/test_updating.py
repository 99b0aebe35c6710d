"""Rows that come later, or from another hand, are learned rightly or refused."""

import logging
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import log_loss

import ladybayes as lb
from ladybayes.data.groups import with_groups
from ladybayes.data.labels import labelled
from ladybayes.fitting import driver
from ladybayes.fitting.sources import MemorySource
from ladybayes.io import text
from ladybayes.model.settings import Settings


def rows(size, seed=0):
    random = np.random.default_rng(seed)
    y = random.integers(2, size=size)
    columns = {"weak": random.normal(0.5 * y, 1), "strong": random.normal(2 * y, 1)}
    return pl.DataFrame({**columns, "y": np.array(["stay", "churn"])[y]})


@pytest.mark.parametrize("early", [None, 0.0])
def test_a_column_that_starts_to_vary_late_is_learned(early):
    table, new = rows(130_000), rows(5000, seed=1)
    table = table.with_columns(
        strong=pl.when(pl.row_index() >= 50_000).then("strong").otherwise(early)
    )
    streamed = lb.NaiveBayes()
    for batch in table.iter_slices(25_000):
        streamed.partial_fit(batch, "y")
    losses = [
        log_loss(new["y"], m.predict_proba(new))
        for m in (streamed, lb.NaiveBayes().fit(table, "y"))
    ]
    assert losses[0] < 1.05 * losses[1] < 0.5


@pytest.fixture
def fitted(cli, tmp_path, monkeypatch):
    """Fits m.lbm to a table, and gives a function that updates it with another."""
    monkeypatch.chdir(tmp_path)

    def fit(table):
        table.write_csv("old.csv")
        assert cli("fit", "old.csv", "-t", "y", "-o", "m.lbm").code == 0

        def update(more, target="y"):
            more.write_csv("new.csv")
            return cli("fit", "new.csv", "-t", target, "--update", "m.lbm")

        return update

    return fit


def test_a_plan_that_saw_one_class_does_not_grow_another(fitted):
    stay, churn = (rows(1000).filter(pl.col("y") == label) for label in ("stay", "churn"))
    ran = fitted(stay)(churn)
    assert (ran.code, "of one class" in ran.err) == (1, True)
    assert lb.load("m.lbm").classes_.tolist() == ["stay"]


def test_an_update_s_labels_join_the_model_s_classes(fitted):
    update = fitted(rows(300))
    assert update(rows(200, 1).with_columns(pl.col("y").str.to_titlecase())).code == 0
    model = lb.load("m.lbm")
    assert (model.classes_.tolist(), model.class_count_.sum()) == (["churn", "stay"], 500)


def test_an_update_by_another_target_is_refused(fitted):
    ran = fitted(rows(300))(rows(200, 1).with_columns(other=pl.col("y")), "other")
    assert (ran.code, "predicts 'y'" in ran.err) == (1, True)


def test_a_model_that_does_not_know_its_target_goes_by_the_labels(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = rows(300).with_columns(region=pl.Series(["north", "south"] * 150))
    lb.NaiveBayes().fit(table["weak", "strong"], table["y"].to_list()).save("m.lbm")
    table.write_csv("new.csv")
    assert "not its target" in cli("fit", "new.csv", "-t", "region", "--update", "m.lbm").err
    assert cli("fit", "new.csv", "-t", "y", "--update", "m.lbm").code == 0


def test_updates_at_once_all_count(fitted, tmp_path):
    fitted(rows(300))
    command = [sys.executable, "-m", "ladybayes", "fit", "old.csv", "-t", "y", "--update", "m.lbm"]
    runs = [subprocess.Popen(command) for _ in range(3)]
    assert [run.wait() for run in runs] == [0, 0, 0]
    assert lb.load("m.lbm").class_count_.sum() == 4 * 300
    assert sorted(path.name for path in tmp_path.iterdir()) == ["m.lbm", "old.csv"]


@pytest.mark.parametrize("settings", [{}, {"families": "gaussian", "weights": None}])
def test_a_slip_in_a_label_joins_its_class(settings, tmp_path, monkeypatch, caplog):
    clean = rows(3000)
    typed = clean["y"].scatter(
        clean["y"].eq("stay").arg_true()[[5, 700, 1400]], ["STAY", "stay.", "ｓｔａｙ"]
    )
    clean, table = rows(3000), rows(3000).with_columns(y=typed)
    table.write_csv(tmp_path / "typed.csv")
    monkeypatch.setattr(text, "CHUNK_BYTES", 16_000)
    expected = lb.NaiveBayes(**settings).fit(clean, "y").predict_proba(clean)
    for source in table, tmp_path / "typed.csv":
        caplog.clear()
        with caplog.at_level(logging.WARNING, "ladybayes"):
            model = lb.NaiveBayes(**settings).fit(source, "y")
        assert model.classes_.tolist() == ["churn", "stay"]
        assert caplog.text.count("'STAY'") == 1
        np.testing.assert_allclose(model.predict_proba(clean), expected, atol=1e-6)


def test_labels_that_are_both_common_stay_apart():
    assert lb.NaiveBayes().fit([[1], [2]] * 20, ["a", "A"] * 20).classes_.tolist() == ["A", "a"]


@pytest.mark.parametrize("by_name", [True, False])
def test_the_sample_holds_small_groups_whole_and_stays_bounded(by_name):
    customer = np.random.default_rng(0).permutation(200_000) // 4
    customer[customer < 20_000] = 0  # two rows in five are those of guests, who share a number
    table, labels = labelled(rows(200_000).with_columns(customer=customer), "y")
    source = MemorySource(table, labels if by_name else with_groups(labels, customer))
    sample = driver._sample(Settings(groups="customer" if by_name else None), source)
    sizes = np.unique(sample.table.floats("customer"), return_counts=True)[1]
    assert np.mean(sizes[1:] == 4) > 0.9
    assert len(sample.table) == pytest.approx(40_000, rel=0.1)
