import numpy as np
import polars as pl
import pytest

import ladybayes as lb


@pytest.fixture
def files(tmp_path):
    """A model, and new rows in which one column has other units."""
    random = np.random.default_rng(0)
    y = random.integers(0, 2, 1200)
    table = pl.DataFrame(
        {"steady": random.normal(y), "<b>kg": random.normal(60 + 9 * y, 9), "y": y}
    )
    lb.NaiveBayes().fit(table[:800], "y").save(tmp_path / "m.lbm")
    table[800:].with_columns(pl.col("<b>kg") * 2.2).write_csv(tmp_path / "new.csv")
    table[800:].drop("y").write_csv(tmp_path / "unlabelled.csv")
    return tmp_path


def test_the_drifted_column_leads_and_labels_bring_the_evaluation(cli, files):
    assert cli("check", files / "m.lbm", files / "new.csv", "-o", files / "p.html").code == 0
    page = (files / "p.html").read_text("utf-8")
    assert "verdict doubtful" in page and "<b>kg" not in page and 'id="evaluation"' in page
    assert page.index("<span>&lt;b&gt;kg") < page.index("<span>steady")


def test_without_labels_or_drift(cli, files):
    cli("check", files / "m.lbm", files / "unlabelled.csv", "-o", files / "p.html", "--lang", "zh")
    page = (files / "p.html").read_text("utf-8")
    assert "verdict good" in page and "没有标签" in page and 'id="evaluation"' not in page


def test_another_ending_is_refused(cli, files):
    assert cli("check", files / "m.lbm", files / "new.csv", "-o", files / "p.csv").code
    assert not (files / "p.csv").exists()
