"""Textbook exercises, with their working."""

import json
from fractions import Fraction

import polars as pl
import pytest
from pytest import approx

import ladybayes as lb
from ladybayes.families import Gaussian

# Three columns of the 17 watermelons in Zhou Zhihua's "Machine Learning" (2016).
MELONS = {
    "色泽": ["青绿"] * 3 + ["乌黑"] * 4 + ["浅白"] + ["青绿"] * 3 + ["乌黑"] * 2 + ["浅白"] * 4,
    "含糖率": [
        *[0.460, 0.318, 0.237, 0.376, 0.264, 0.149, 0.211, 0.215],
        *[0.267, 0.161, 0.103, 0.091, 0.370, 0.057, 0.099, 0.198, 0.042],
    ],
    "好瓜": ["是"] * 8 + ["否"] * 9,
}
MELON = {"色泽": "青绿", "含糖率": 0.460}

# The worked example in chapter 13 of Manning, Raghavan and Schütze's "Information Retrieval".
DOCUMENTS = {
    "text": [
        "Chinese Beijing Chinese",
        "Chinese Chinese Shanghai",
        "Chinese Macao",
        "Tokyo Japan Chinese",
    ],
    "china": ["yes", "yes", "yes", "no"],
}
DOCUMENT = "Chinese Chinese Chinese Tokyo Japan"
CHINA = Fraction(3, 4) * Fraction(3, 7) ** 3 / 14**2
P_CHINA = CHINA / (CHINA + Fraction(1, 4) * Fraction(2, 9) ** 5)


def ask_words(text, **options):
    return lb.query(
        DOCUMENTS, "china", {"text": text}, alpha=1, families={"text": "multinomial"}, **options
    )


def test_counts_are_shown_as_counted():
    answer = lb.query(MELONS, "好瓜", {"色泽": "青绿"})
    assert "9/17 x 3/9 = 3/17" in str(answer)
    assert answer.conditionals["色泽"]["否"] == Fraction(1, 3)


def test_the_variance_over_n_minus_1():
    answer = lb.query(MELONS, "好瓜", MELON, ddof=1)
    assert answer.conditionals["含糖率"] == approx({"是": 0.788, "否": 0.066}, abs=5e-4)
    assert "0.100924" in str(answer)

    melons = pl.DataFrame(MELONS)
    model = lb.NaiveBayes(Gaussian(ddof=1), weights=None).fit(melons[["含糖率"]], melons["好瓜"])
    assert model.parameters("含糖率")["deviation"]["是"] == approx(melons["含糖率"][:8].std())
    with pytest.raises(lb.SettingError, match="ddof must be 0 or 1"):
        Gaussian(ddof=2)


def test_a_smoothed_prior():
    answer = lb.query(MELONS, "好瓜", MELON, alpha=1, prior_alpha=1)
    assert answer.priors == {"是": Fraction(9, 19), "否": Fraction(10, 19)}
    assert "(8+1)/(17+2) = 9/19" in str(answer)
    assert "(3+1)/(9+3) = 4/12" in str(answer)
    assert answer.probabilities["是"] == approx(answer.products["是"] / answer.evidence)


def test_word_counts():
    answer = ask_words(DOCUMENT + " Osaka")
    assert answer.probabilities["yes"] == P_CHINA == approx(0.690, abs=5e-4)
    assert "3/4 x (6/14)^3 x 1/14 x 1/14" in str(answer)
    assert "left out: 'osaka'" in str(answer)
    with pytest.raises(lb.SettingError, match="share of words"):
        ask_words(DOCUMENT, evidence="counted")
    with pytest.raises(lb.DataError, match="give it the family multinomial"):
        lb.query(DOCUMENTS, "china", {"text": DOCUMENT})


def test_a_text_whose_product_is_too_small_for_a_float():
    answer = ask_words("Macao Tokyo " * 3000)
    assert "e-" in str(answer)
    assert answer.to_dict()["probabilities"]["no"] == 1


def test_a_model_of_word_counts_agrees_and_is_saved(tmp_path):
    documents = pl.DataFrame(DOCUMENTS)
    model = lb.NaiveBayes("multinomial", weights=None).fit(documents[["text"]], documents["china"])
    model.save(tmp_path / "words.lbm")
    for each in model, lb.load(tmp_path / "words.lbm"):
        assert each.predict_proba_one({"text": DOCUMENT})["yes"] == approx(P_CHINA)
        assert each.predict_proba(pl.DataFrame({"text": [DOCUMENT]}))[0, 1] == approx(P_CHINA)


def test_the_command_takes_the_textbook_options(cli, tmp_path):
    pl.DataFrame(MELONS).write_csv(path := tmp_path / "melons.csv")
    options = ["--given=含糖率=0.460", "--ddof=1", "--prior-alpha=1", "--json"]
    answer = json.loads(cli("query", path, "-t", "好瓜", *options).out)
    assert answer["priors"]["是"] == "9/19"
    assert answer["conditionals"]["含糖率"]["是"] == approx(0.788, abs=5e-4)

    pl.DataFrame(DOCUMENTS).write_csv(path)
    options = [f"--given=text={DOCUMENT}", "--family=text=multinomial", "--alpha=1"]
    assert "0.6898" in cli("query", path, "-t", "china", *options).out


def test_the_working_in_chinese():
    answer = lb.query(MELONS, "好瓜", MELON, lang="zh")
    assert "先验" in str(answer)
    assert "prior" not in answer._repr_html_()
    with pytest.raises(lb.DataError, match="从未出现"):
        lb.query(MELONS, "好瓜", {"色泽": "红"}, lang="zh")


def test_query_shows_a_density():
    table = {"x": [1, 3, 5, 7], "kind": list("uuuv"), "y": list("aabb")}
    answer = lb.query(table, "y", {"x": 3, "kind": "u"})
    assert answer.conditionals == {
        "x": approx({"a": 0.2419707, "b": 0.0044318}, abs=1e-7),
        "kind": {"a": 1, "b": Fraction(1, 2)},
    }
    assert "0.241971" in str(answer)
    with pytest.raises(lb.SettingError, match="density"):
        lb.query(table, "y", {"x": 3}, evidence="counted")


def test_query_that_is_impossible_in_every_class():
    table = {"u": list("pppq"), "v": list("pppq"), "y": list("aaab")}
    answer = lb.query(table, "y", {"u": "p", "v": "q"})
    assert answer.probabilities == approx({"a": 0.5, "b": 0.5})
    assert "Every product is 0" in str(answer)
