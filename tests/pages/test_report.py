import base64
import json
import re
import subprocess
import sys

import numpy as np
import pytest

import ladybayes as lb
from ladybayes.pages.dataset import Dataset
from ladybayes.pages.report.mistakes import worst_mistakes
from ladybayes.pages.report.study import Study
from ladybayes.pages.report.verdict import verdict_of
from ladybayes.pages.report.what_if import form_data


def shifted(n_rows, shift, share=0.5):
    random = np.random.default_rng(0)
    y = random.random(n_rows) < share
    return {"x": random.normal(shift * y, 1), "y": np.where(y, "yes", "no")}


def study_of(table, model=None):
    return Study.of(Dataset.of(table, "y"), model, shows_rows=True)


def everything_in(path):
    """The page, with the text of its pictures."""
    page, address = path.read_text("utf-8"), r'base64,([^"]+)'
    pictures = [base64.b64decode(found).decode() for found in re.findall(address, page)]
    return re.sub(address, "", page) + "".join(re.findall(r"<text.*</text>", "".join(pictures)))


@pytest.mark.parametrize(
    ("table", "model", "tone", "headline"),
    [
        (shifted(600, 2.5), None, "good", "far better"),
        (shifted(600, 1.0), None, "good", "clearly better"),
        (shifted(600, 0.0, 0.3), None, "poor", "no better than guessing"),
        (shifted(3000, 0.8, 0.04), None, "doubtful", "probabilities are useful"),
        (shifted(600, 0.0, 0.2), lb.NaiveBayes(threshold=0.05), "poor", "worse"),
        (shifted(600, 12.0), None, "doubtful", "gives the answer away"),
        (shifted(60, 0.1), lb.NaiveBayes(min_confidence=1), "poor", "abstains on every row"),
    ],
)
def test_the_verdict_is_honest(table, model, tone, headline):
    verdict = verdict_of(study_of(table, model))
    assert (verdict.tone, headline in verdict.headline) == (tone, True)


def test_the_verdicts_figures_are_those_of_evaluate():
    table = shifted(500, 1.0, 0.3)
    result = lb.evaluate(lb.NaiveBayes(), {"x": table["x"]}, table["y"], folds=5, stratify=True)
    own, baseline = verdict_of(study_of(table)).contest
    assert own.length == pytest.approx(result.accuracy.mean)
    assert baseline.length == pytest.approx(np.mean(table["y"] == "no"))


def test_zeros_that_stand_apart_are_pointed_out(diabetes):
    (caution,) = verdict_of(study_of(diabetes.rename({"Outcome": "y"}))).cautions
    assert "“Insulin”" in caution and "Pregnancies" not in caution


def test_with_costs_the_rival_is_the_cheapest_guess():
    model = lb.NaiveBayes(costs={("yes", "no"): 20})
    verdict = verdict_of(study_of(shifted(800, 1.5, 0.1), model))
    assert verdict.tone == "good" and "cost" in verdict.measure
    assert verdict.contest[1].name == "Always guessing “yes”"


def test_a_mistake_is_explained_by_the_model_that_made_it():
    table = shifted(200, 1.0) | {"z": np.arange(200) % 7}
    table["y"][0] = ""
    mistakes = worst_mistakes(study_of(table))
    assert len(mistakes) == 6
    for mistake in mistakes:
        assert mistake.truth == table["y"][mistake.row] != mistake.predicted
        log_odds = np.log(mistake.chances[1] / mistake.chances[0])
        assert sum(each.evidence for each in mistake.reasons) == pytest.approx(log_odds, abs=0.006)


@pytest.fixture(scope="module")
def private():
    """Each row has an identifier, a telltale number, a rare category and a word of its own."""
    table = shifted(200, 1.5)
    sides = list(enumerate(table["y"]))
    return table | {
        "x": table["x"].round(1) + 0.00078,
        "id": [f"IDENT{row:04}" for row in range(200)],
        "secret": ["HIDDEN_A", "HIDDEN_B"] * 100,
        "town": [f"RARE{row}" if row % 4 else side for row, side in sides],
        "note": [f"we said {side if row % 3 else 'maybe'} to ownword{row}" for row, side in sides],
    }


def test_only_the_worst_mistakes_are_shown_and_never_an_ignored_value(private, tmp_path):
    model = lb.NaiveBayes({"secret": "ignore", "town": "categorical"})
    page = everything_in(lb.report(private, "y", tmp_path / "r.html", model, first_rows=2))
    assert "IDENT" not in page and "HIDDEN" not in page
    shown = {0, 1, *(int(row) - 1 for row in re.findall(r"<h3>Row (\d+)", page))}
    assert {int(row) for row in re.findall(r"(?:ownword|RARE)(\d+)", page)} == shown
    assert len(shown) <= 8


def test_names_and_phone_numbers_are_withheld_though_the_model_uses_them(tmp_path):
    random, table = np.random.default_rng(1), shifted(300, 1.0)
    names = [f"first{row % 20} family{row // 2}" for row in random.permutation(300)]
    phones = random.integers(13 * 10**9, 19 * 10**9, 300)
    prices = 10**6 + (table["x"] * 10**5).astype(int)
    table |= {"name": names, "phone": phones, "price": prices}
    model = lb.NaiveBayes({"name": "text"}, weights=None)
    page = everything_in(lb.report(table, "y", tmp_path / "r.html", model, first_rows=3))
    assert not re.findall(r"first\d|family\d", page)
    assert not any(str(phone) in page for phone in phones)
    assert str(prices[0]) in page  # as long and as distinct, but it tells the class


def test_with_no_rows_nothing_of_any_row_is_left(private, tmp_path):
    model = lb.NaiveBayes({"secret": "ignore", "town": "categorical"}, weights=None)
    page = everything_in(lb.report(private, "y", tmp_path / "r.html", model, rows=False))
    assert not re.findall(r"IDENT|HIDDEN|RARE|ownword|\.\d0078\b|\.\d9922\b|[Rr]ow \d", page)
    assert "a typical row" in page


def test_a_wide_table_of_many_classes_and_categories_stays_small(tmp_path):
    random = np.random.default_rng(0)
    y = np.arange(3000) % 100
    names = np.array([f"{at} {'<' * 50}" for at in range(100_000)])
    table = {f"c{at}": names[y + random.integers(0, 200, 3000)] for at in range(8)}
    table |= {f"x{at}": random.normal(y % (at + 2), 9) for at in range(200)}
    families = {"*": "gaussian"} | {f"c{at}": "categorical" for at in range(8)}
    model = lb.NaiveBayes(families, weights=None)
    path = lb.report(table | {"y": y}, "y", tmp_path / "r.html", model)
    assert path.stat().st_size < 3_000_000


def test_the_form_offers_only_the_commonest_of_100_000_categories():
    codes = np.concatenate([np.arange(100_000), np.arange(5000) % 500])
    table = {"c": [f"k{code}" for code in codes], "y": codes % 2}
    form = form_data(study_of(table, lb.NaiveBayes("categorical", weights=None)), [])
    assert len(json.dumps(form)) < 20_000
    assert all(int(name[1:]) < 500 for name in form["fields"][0]["choices"][:-2])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"table": {"x": [1, 2], "y": ["a", "a"]}}, "nothing to predict"),
        ({"output": "table.csv"}, "must end in .html"),
        ({"model": "gaussian"}, "not a str"),
        ({"model": lb.GaussianNB().fit({"x": [1.0, 2.0]}, [0, 1])}, "classes are '0', '1'"),
        ({"rows": False, "first_rows": 3}, "no first rows"),
    ],
)
def test_bad_input_is_named(options, message, tmp_path):
    given = {"table": shifted(20, 1), "target": "y", "output": tmp_path / "r.html"}
    with pytest.raises(lb.LadybayesError, match=message):
        lb.report(**given | options)
    assert not list(tmp_path.iterdir())


def test_the_commands_load_neither_scikit_learn_nor_pandas(ladybug_csv, tmp_path):
    script = """
import sys
from ladybayes.cli import main
for command, *options in (["explore"], ["report", "--no-rows"]):
    try:
        main([command, sys.argv[1], "--target", "冬眠", "-o", f"{command}.html", *options])
    except SystemExit as stop:
        assert not stop.code, stop.code
assert not {"sklearn", "pandas", "matplotlib.pyplot"} & set(sys.modules)
"""
    command = [sys.executable, "-c", script, ladybug_csv]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert run.returncode == 0, run.stderr
    assert "With only 11 rows" in run.stdout
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "ladybug.csv" in page and str(ladybug_csv.parent) not in page
    assert "worst mistakes" not in page
