"""A wide file is parsed ahead in threads, and held whole if it fits. Neither changes the model."""

import numpy as np
import polars as pl
import pytest

import ladybayes as lb
from ladybayes.fitting import files
from ladybayes.io import reader, text

ROWS = 3000


@pytest.fixture
def table(monkeypatch):
    monkeypatch.setattr(text, "CHUNK_BYTES", 4000)
    monkeypatch.setattr(reader, "WIDE", 2)
    random = np.random.default_rng(0)
    y = np.sort(random.choice(3, ROWS, p=[0.6, 0.39, 0.01]))
    return pl.DataFrame(
        {
            "size": random.normal(y, 1).round(2),
            "visits": random.poisson(3 + y).astype(str),
            "kind": np.array(list("abcde"))[y + random.integers(0, 3, ROWS)],
            "y": y,
        }
    )


@pytest.mark.parametrize("room", [1e9, 30_000], ids=["held whole", "too large to hold"])
@pytest.mark.parametrize("last", ["7", "007"], ids=["numbers", "codes at the end"])
def test_a_wide_file_fits_as_in_memory(table, tmp_path, monkeypatch, room, last):
    monkeypatch.setattr(files, "_WIDE_BYTES_HELD", room)
    table[-1, "visits"] = last
    table.write_csv(tmp_path / "rows.csv")
    found = lb.NaiveBayes(n_jobs=2).fit(tmp_path / "rows.csv", "y")
    expected = lb.NaiveBayes().fit(table.drop("y"), table["y"])
    np.testing.assert_allclose(found.predict_proba(table), expected.predict_proba(table), atol=1e-9)
