"""Dask, on worker processes over loopback."""

import os
import signal

import numpy as np
import pandas as pd
import pytest

import ladybayes as lb
from ladybayes.cli import main
from ladybayes.errors import DataError, SettingError
from ladybayes.families import Gaussian
from ladybayes.planning.sample import MOST_ROWS

dask = pytest.importorskip("dask")
dd = pytest.importorskip("dask.dataframe")
distributed = pytest.importorskip("distributed")

ROWS = MOST_ROWS + 20_000
TEXTBOOK = {"families": {"kind": "categorical", "*": "gaussian"}, "weights": None}


@pytest.fixture(scope="module")
def client():
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    y = np.sort(random.choice(3, ROWS, p=[0.6, 0.39, 0.01]))
    kinds = np.array(list("abcde"))[y + random.integers(0, 3, ROWS)]
    return pd.DataFrame({"size": random.normal(y, 1).round(3), "kind": kinds, "y": y})


@pytest.fixture
def frame(client, table):
    return dd.from_pandas(table, npartitions=11)


def assert_same(model, table, **settings):
    expected = lb.NaiveBayes(**settings).fit(table.drop(columns="y"), table["y"])
    assert model.class_count_.tolist() == expected.class_count_.tolist()
    np.testing.assert_allclose(model.predict_proba(table), expected.predict_proba(table), atol=1e-9)


@pytest.mark.parametrize("settings", [{}, TEXTBOOK])
def test_it_equals_the_local_fit(frame, table, settings):
    model = lb.NaiveBayes(**settings).fit(frame.drop(columns="y"), frame["y"])
    assert_same(model, table, **settings)


def test_empty_partitions_and_a_target_by_name(frame, table):
    assert_same(lb.NaiveBayes().fit(frame[frame.y > 0], "y"), table[table.y > 0])


def test_partial_fit(frame, table):
    model = lb.NaiveBayes(**TEXTBOOK)
    model.partial_fit(frame.partitions[:4], "y").partial_fit(frame.partitions[4:], "y")
    assert_same(model, table, **TEXTBOOK)


def test_scores_stay_lazy(frame, table):
    model = lb.NaiveBayes().fit(table.drop(columns="y"), table["y"])
    np.testing.assert_array_equal(model.predict_proba(frame).compute(), model.predict_proba(table))
    np.testing.assert_array_equal(model.predict(frame).compute(), model.predict(table))


def test_refusals(frame, table):
    with pytest.raises(DataError, match="partitioned as X is"):
        lb.NaiveBayes().fit(frame.drop(columns="y"), table["y"])
    with pytest.raises(SettingError, match="bins"):
        lb.NaiveBayes({"size": Gaussian(bins=10)}).fit(frame, "y")


def test_the_command_line(client, table, tmp_path):
    # The last file shows that a column of numbers holds codes, and has a row to skip.
    table = table.assign(code=["1", "2"] * (ROWS // 2 - 1) + ["3", "007"])
    for number in range(3):
        table[number * ROWS // 3 :][: ROWS // 3].to_csv(tmp_path / f"{number}.csv", index=False)
    with (tmp_path / "2.csv").open("a") as file:
        file.write("1.5,a\n")
    model = str(tmp_path / "m.lbm")
    common = ["--target", "Y", "--scheduler", client.scheduler.address, "--skip-bad-rows"]
    main_exits(["fit", str(tmp_path / "*.csv"), "-o", model, *common])
    assert_same(lb.load(model), table)
    main_exits(["fit", str(tmp_path / "0.csv"), "--update", model, *common])
    assert lb.load(model).class_count_.sum() == ROWS + ROWS // 3


def main_exits(arguments):
    with pytest.raises(SystemExit) as exit:
        main(arguments)
    assert not exit.value.code


@pytest.mark.skipif(os.name != "posix", reason="SIGKILL")
def test_a_worker_is_killed_midway(frame, table, tmp_path):
    token, client_process = tmp_path / "alive", os.getpid()
    token.touch()

    def kill_own_worker_once(part):
        if os.getpid() != client_process and len(part) and part.index[0] > ROWS // 2:
            try:
                token.unlink()
            except FileNotFoundError:
                return part
            os.kill(os.getpid(), signal.SIGKILL)
        return part

    doomed = frame.map_partitions(kill_own_worker_once, meta=frame._meta)
    assert_same(lb.NaiveBayes(**TEXTBOOK).fit(doomed, "y"), table, **TEXTBOOK)
    assert not token.exists()


def test_only_the_chosen_columns_are_read(table, tmp_path):
    asked = []

    def read(rows, columns=None):
        asked.append(columns)
        return table[rows][columns or table.columns]

    halves = [slice(0, ROWS // 2), slice(ROWS // 2, None)]
    with dask.config.set(scheduler="synchronous"):
        frame = dd.from_map(read, halves, meta=table[:0])
        lb.NaiveBayes().fit(frame[["size", "y"]], "y")
    assert {tuple(columns) for columns in asked} == {("size", "y")}


def test_scoring_and_declared_classes_are_as_in_memory(frame, table):
    model = lb.NaiveBayes(**TEXTBOOK).partial_fit(frame, "y", classes=[0, 1, 2, 7])
    assert model.classes_.tolist() == [0, 1, 2, 7]
    expected = model.score(table, "y")
    assert model.score(frame, "y") == model.score(frame, frame["y"]) == pytest.approx(expected)
    assert lb.check(model, frame).scores.accuracy.mean == pytest.approx(expected)


@pytest.mark.parametrize("labels", [[0, 1], [False, True], ["0", "1"], [0.5, 1.5]], ids=str)
def test_object_labels_keep_their_type(client, table, labels):
    rows = table[::100].assign(y=lambda t: pd.Series(labels, dtype=object)[t.y % 2].to_numpy())
    rows["y"] = rows["y"].astype(object)
    parts = [dask.delayed(part) for part in (rows[:300], rows[300:])]
    for frame in dd.from_pandas(rows, npartitions=3), dd.from_delayed(parts, verify_meta=False):
        for y in "y", frame["y"]:
            model = lb.NaiveBayes().fit(frame if isinstance(y, str) else frame[["size"]], y)
            assert [*map(repr, model.classes_.tolist())] == [*map(repr, labels)]
            assert len(model.predict(frame).compute()) == len(rows)


def test_groups_are_given_by_name_or_alongside(frame, table):
    table = table.assign(customer=np.random.default_rng(0).permutation(ROWS) // 3)
    frame = dd.from_pandas(table, npartitions=5)
    expected = lb.NaiveBayes().fit(table, "y", groups="customer").predict_proba(table)
    by_name = lb.NaiveBayes().fit(frame, "y", groups="customer")
    alongside = lb.NaiveBayes().fit(frame.drop(columns="customer"), "y", groups=frame["customer"])
    for model in by_name, alongside:
        np.testing.assert_allclose(model.predict_proba(table), expected, atol=1e-6)
