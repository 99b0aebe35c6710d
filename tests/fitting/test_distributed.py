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
