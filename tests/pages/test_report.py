import base64
import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import ladybayes as lb
from ladybayes.export.javascript.arrays import hashes_of
from ladybayes.pages.dataset import Dataset
from ladybayes.pages.evaluation import EvaluationSection
from ladybayes.pages.report import write_report
from ladybayes.pages.report.mistakes import worst_mistakes
from ladybayes.pages.report.study import Study
from ladybayes.pages.report.verdict import verdict_of
from ladybayes.pages.report.what_if import form_data


def shifted(n_rows, shift, share=0.5):
    random = np.random.default_rng(0)
    y = random.random(n_rows) < share
    return {"x": random.normal(shift * y, 1), "y": np.where(y, "yes", "no")}


def study_of(table, model=None):
    return Study.of(Dataset.of(table, "y"), model)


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
        (shifted(3000, 0.8, 0.04), None, "good", "picks out the rare “yes” rows clearly"),
        (shifted(3000, 0.0, 0.04), None, "poor", "no better than guessing"),
        (shifted(3000, 0.4, 0.2), None, "doubtful", "probabilities are useful"),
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
    own, baseline = verdict_of(study_of(table)).bars
    assert own.length == pytest.approx(result.accuracy.mean)
    assert baseline.length == pytest.approx(np.mean(table["y"] == "no"))


def test_zeros_that_stand_apart_are_pointed_out(diabetes):
    (caution,) = verdict_of(study_of(diabetes.rename({"Outcome": "y"}))).cautions
    assert "“Insulin”" in caution and "Pregnancies" not in caution


def test_with_costs_the_rival_is_the_cheapest_guess():
    model = lb.NaiveBayes(costs={("yes", "no"): 20})
    verdict = verdict_of(study_of(shifted(800, 1.5, 0.1), model))
    assert verdict.tone == "good" and "Cost" in verdict.measure
    assert verdict.bars[1].name == "Always guessing “yes”"


def test_a_mistake_is_explained_by_the_model_that_made_it():
    table = shifted(200, 1.0) | {"z": np.arange(200) % 7}
    table["y"][0] = ""
    mistakes = worst_mistakes(study_of(table))
    assert len(mistakes) == 6
    for mistake in mistakes:
        assert mistake.truth == table["y"][mistake.row] != mistake.predicted
        log_odds = np.log(mistake.chances[1] / mistake.chances[0])
        total = sum(each.log_odds for each in mistake.reasons + mistake.weaker)
        assert mistake.sides == ["no", "yes"]
        assert total == pytest.approx(log_odds * (-1) ** (mistake.truth == "yes"), abs=0.006)


def said(table, model=None, **options):
    """What the command prints."""
    return write_report(Dataset.of(table, "y"), "r.html", model, **options).text()


@pytest.fixture
def page(tmp_path, monkeypatch):
    """Reads the page that `said` wrote, without its markup."""
    monkeypatch.chdir(tmp_path)

    def section(name):
        found = re.search(rf'id="{name}".*?</section>', Path("r.html").read_text("utf-8"), re.S)
        return " ".join(re.sub("<.*?>", " ", found[0]).split())

    return section


def test_noise_that_was_exported_twice_is_no_better_than_guessing(page):
    random = np.random.default_rng(0)
    table = {f"x{at}": random.normal(size=400).round(3) for at in range(6)}
    table["y"] = random.choice(["a", "b"], 400)
    assert "no better than guessing" in said({name: np.tile(table[name], 2) for name in table})
    assert "--group none" in page("verdict")


def test_the_first_screen_says_which_way_each_driver_points(page):
    random, table = np.random.default_rng(1), shifted(2000, -1.0)
    is_yes = table["y"] == "yes"
    table["plan"] = np.where(random.random(2000) < 0.2 + 0.5 * is_yes, "monthly", "yearly")
    table["age"] = random.normal(40, np.where(is_yes, 3, 12)).round()
    said(table)
    assert "x Higher values point to “no”, and lower ones to “yes”." in page("verdict")
    assert "plan “monthly” points to “yes”. “yearly” points to “no”." in page("verdict")
    assert re.search(r"age Values near (3[89]|4[012]) point to “yes”", page("verdict"))


def test_a_trend_points_to_the_class_at_the_far_end_though_it_is_small(page):
    random = np.random.default_rng(0)
    level = random.choice(3, 3000, p=[0.6, 0.32, 0.08])
    said({"x": random.normal(0.7 * level), "y": np.array(["low", "middle", "top"])[level]})
    assert "Higher values point to “top”, and lower ones to “low”." in page("verdict")


def test_only_a_score_far_past_guessing_is_too_good():
    def cautions(table, model):
        return " ".join(verdict_of(study_of(table, model)).cautions)

    careful = lb.NaiveBayes("gaussian", weights=None, min_confidence=0.99)
    assert "near to perfect" not in cautions(shifted(4000, 2.5, 0.03), careful)
    random, y = np.random.default_rng(0), np.arange(600) % 2
    together = {f"x{at}": random.normal(2.5 * y) for at in range(10)}  # none gives it away alone
    assert "near to perfect" in cautions(together | {"y": y}, careful)


def test_a_blank_and_a_special_code_have_their_own_directions(page):
    table, rows = shifted(3000, 1.0), np.arange(3000) % 20
    table["x"] = (500 + 100 * table["x"]).round()
    table["x"][rows == 0], table["y"][rows == 0] = -9999, "yes"
    table["x"][rows == 1], table["y"][rows == 1] = np.nan, "no"
    said(table)
    for sentence in (
        "Higher values point to “yes”",
        "“-9999” points to “yes”",
        "“(missing)” points to “no”",
    ):
        assert sentence in page("verdict")


def test_it_says_what_interactions_would_gain(page):
    a, b = np.random.default_rng(0).normal(size=(2, 1000))
    assert "helps" in said({"a": a, "b": b, "y": a * b + a / 4 > 0})
    assert "no clear gain" in said(shifted(1000, 1.0) | {"b": b})


def test_a_rare_class_leads_with_the_scores_of_ranking(page):
    table = shifted(2000, 1.5, 0.05)
    pooled = lb.evaluate(lb.NaiveBayes(), table, "y", folds=5, stratify=True).pooled
    assert f"average precision {pooled['average_precision']:.2f}" in said(table)
    assert f"holds {pooled['gain'][0]:.0%} of them" in page("verdict")
    assert page("evaluation").index("Lift") < page("evaluation").index("Accuracy")


def test_costs_are_stated_wherever_they_act(page):
    printed = said(shifted(500, 1.0, 0.3), lb.NaiveBayes(costs={("yes", "no"): 4}))
    for text in (printed, *map(page, ["verdict", "evaluation", "mistakes", "what-if"])):
        assert "Answering “no” for a row that is “yes” costs 4." in text
        assert "It answers “yes” whenever the chance of that is 20% or more." in text
    own, plain = map(float, re.search(r"so, ([\d.]+)%.*?answer, ([\d.]+)%", printed).groups())
    assert own < plain


def test_a_row_with_no_answer_is_not_found(page):
    table, model = shifted(500, 1.0, 0.3), lb.NaiveBayes(min_confidence=0.8)
    tested = lb.evaluate(model, table, "y", folds=5, stratify=True).held_out
    found = np.mean(tested.predicted[tested.truth == 1] == 1)
    assert 0 < found < 0.3
    assert f"It finds {found:.0%} of the rows that are “yes”" in said(table, model)
    assert "at least 80% sure" in page("verdict") and "No answer" in page("evaluation")


def test_a_table_that_changes_in_time_gets_both_figures(page):
    table = shifted(2000, 2.0)
    table["x"][1600:] = 2 - table["x"][1600:]
    table["day"] = np.datetime64("2020-01-01") + np.arange(2000) // 4
    assert "on past rows, but not on later ones" in said(table)
    assert "On later rows" in page("evaluation")
    assert "worse than guessing" in said(table, time="day")
    assert "earlier rows by “day”" in page("evaluation")


def test_a_mistake_has_its_row_s_own_number_in_the_file(cli, tmp_path):
    table = shifted(300, 3.0)
    lines = [f"{x:.2f},{y}" for x, y in zip(*table.values(), strict=True)]
    lines[5:5], lines[99] = ["1,2,3,4"] * 3, "5.5,no"
    for name in ("old.csv", "new.csv"):
        (tmp_path / name).write_text("\n".join(["x,y", *lines]))
    options = tmp_path / "old.csv", "-t", "y", "--skip-bad-rows", "-o", tmp_path / "r.html"
    for more, name in ([], "Row"), (["--test", tmp_path / "new.csv"], "Test row"):
        assert cli("report", *options, *more).code == 0
        assert f"<h3>{name} 100 is “no”" in (tmp_path / "r.html").read_text("utf-8")


def test_a_page_in_chinese_has_no_english_sentence(tmp_path):
    table = shifted(400, 1.0) | {"类型": ["甲", "乙"] * 200}
    model = lb.NaiveBayes(costs={("yes", "no"): 3}, min_confidence=0.4)
    page = everything_in(lb.report(table, "y", tmp_path / "r.html", model, lang="zh"))
    assert '<html lang="zh">' in page
    text = re.sub(r"<(style|script).*?</\1>|<.*?>", "|", page, flags=re.S)
    assert set(re.findall("[A-Za-z]+ [A-Za-z]+", text)) <= {"interactions auto", "group none"}
    assert not re.findall(r"。\s+\w|[\u4e00-\u9fff”][,;] ", text)  # English spacing and punctuation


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


@pytest.mark.parametrize("family", ["auto", "text", "categorical"])
@pytest.mark.parametrize("visits", [(1, 1, 1, 1, 2), (8,)])
def test_no_page_names_a_person_who_was_seen_more_than_once(family, visits, tmp_path):
    random = np.random.default_rng(0)
    people = np.repeat(np.arange(200), np.resize(visits, 200))
    letters = random.choice(list("abcdefgh"), (200, 2, 7))
    names = np.array([f"Qq{''.join(first)} Qq{''.join(last)}" for first, last in letters])
    y = (random.random(200) < 0.4)[people] ^ (random.random(len(people)) < 0.15)
    table = {"name": names[people], "x": random.normal(y, 1), "y": y}
    model = lb.NaiveBayes({"name": family})
    assert "qq" not in everything_in(lb.report(table, "y", tmp_path / "r.html", model)).lower()
    lb.explore(table, "y", tmp_path / "e.html")
    assert "qq" not in everything_in(tmp_path / "e.html").lower()


def test_a_word_of_one_customer_s_many_rows_is_in_neither_the_page_nor_its_form(tmp_path):
    table = shifted(600, 0.5)
    notes = [
        f"call {row} was {'bad' if y == 'yes' else 'fine'}" for row, y in enumerate(table["y"])
    ]
    own = np.flatnonzero(table["y"] == "yes")[:30]
    customers = np.where(np.isin(np.arange(600), own), -1, np.arange(600))
    table["note"] = [note + " zebedee" * (at in own) for at, note in enumerate(notes)]
    model = lb.NaiveBayes({"note": "text"})
    for groups, is_held in (customers, False), (np.arange(600), True):
        path = lb.report(table, "y", tmp_path / "r.html", model, rows=False, groups=groups)
        data = json.loads(re.search('json">(.*?)</script>', path.read_text("utf-8"))[1])
        (hashes,) = (term["hashes"] for term in data["model"]["terms"] if "hashes" in term)
        held = np.frombuffer(base64.b64decode(hashes["base64"]))
        assert np.isin(hashes_of(["bad", "zebedee"]), held).tolist() == [True, is_held]
        assert ("zebedee" in everything_in(path)) == is_held


def test_with_no_rows_nothing_of_any_row_is_left(private, tmp_path):
    model = lb.NaiveBayes({"secret": "ignore", "town": "categorical"}, weights=None)
    page = everything_in(lb.report(private, "y", tmp_path / "r.html", model, rows=False))
    assert not re.findall(r"IDENT|HIDDEN|RARE|ownword|\.\d0078\b|\.\d9922\b|Row \d", page)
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


def test_the_form_offers_only_the_commonest_of_many_categories():
    codes = np.concatenate([np.arange(5000), np.arange(12_000) % 400])
    table = {"c": [f"k{code}" for code in codes], "y": codes % 2}
    form = form_data(study_of(table, lb.NaiveBayes("categorical", weights=None)), {})
    choices = form["fields"][0]["choices"]
    assert len(json.dumps(form)) < 50_000
    assert len(choices) == 300 and all(int(name[1:]) < 400 for name in choices)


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


def test_the_commands_load_only_what_they_need(ladybug_csv, tmp_path):
    script = """
import sys
from ladybayes.cli import main
for command, unneeded in [
    ("evaluate", {"polars", "matplotlib"}),
    ("explore", {"polars", "matplotlib"}),
    ("explore -o explore.html", set()),
    ("report --no-rows", {"sklearn", "pandas", "matplotlib.pyplot"}),
]:
    try:
        main([*command.split(), sys.argv[1], "--target", "冬眠"])
    except SystemExit as stop:
        assert not stop.code, stop.code
    assert not unneeded & set(sys.modules), command
"""
    command = [sys.executable, "-c", script, ladybug_csv]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert run.returncode == 0, run.stderr
    assert "With only 11 rows" in run.stdout
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "ladybug.csv" in page and str(ladybug_csv.parent) not in page
    assert 'id="mistakes"' not in page


def test_a_model_that_never_answers_is_given_no_accuracy():
    result = study_of(shifted(60, 0.1), lb.NaiveBayes(min_confidence=1)).evaluation
    assert EvaluationSection.of(result).decision == [
        "It gives no answer unless it is at least 100% sure."
    ]
