"""The two founding examples, from Python and from the command line."""

import json
from fractions import Fraction

import pytest
from pytest import approx

import ladybayes as lb
from ladybayes.families import Exponential, Gaussian

SKEWED = ["Pregnancies", "Insulin", "DiabetesPedigreeFunction", "Age"]
OPTIONS = [
    "--family=gaussian",
    *(f"--family={name}=exponential" for name in SKEWED),
    "--weights=none",
]
GIVEN = {"温度": "零下", "年龄": "20天"}
QUESTION = ["--target=冬眠", "--given=温度=零下", "--given=年龄=20天", "--positive=是"]


def textbook(bins):
    families = dict.fromkeys(SKEWED, Exponential(bins=bins)) | {"*": Gaussian(bins=bins)}
    return lb.NaiveBayes(families, weights=None)


def test_binned_moments(diabetes):
    model = textbook(10).fit(diabetes.drop("Outcome"), diabetes["Outcome"])
    assert model.parameters("Glucose")["mean"][1] == approx(141.4534, abs=5e-5)
    assert model.parameters("Glucose")["deviation"][1] == approx(31.5203, abs=5e-5)
    assert model.parameters("Insulin")["mean"][1] == approx(121.8493, abs=5e-5)


@pytest.mark.parametrize(
    ("bins", "right", "first"),
    [(10, 151, [0.153558, 0.290577, 0.222529]), (None, 149, [0.162539, 0.290309, 0.221850])],
)
def test_fixed_split(diabetes, diabetes_csv, cli, bins, right, first):
    X, y = diabetes.drop("Outcome"), diabetes["Outcome"].to_numpy()
    model = textbook(bins).fit(X[:576], y[:576])
    assert (model.predict(X[576:]) == y[576:]).sum() == right
    assert model.predict_proba(X[576:579])[:, 1] == approx(first, abs=5e-7)

    binned = [f"--moment-bins={bins}"] if bins else []
    ran = cli("evaluate", diabetes_csv, "-t", "Outcome", *OPTIONS, *binned, "--no-shuffle", "-v")
    assert f"{right} right out of 192" in ran.out
    assert f"{192 - right} rows wrong" in ran.out
    assert ["0", "378", "122", "0.6562"] in [line.split() for line in ran.out.splitlines()]


def test_500_splits(diabetes, diabetes_csv, cli):
    result = lb.evaluate(textbook(10), diabetes.drop("Outcome"), diabetes["Outcome"], repeats=500)
    assert result.accuracy.mean == approx(0.766, abs=0.004)
    assert result.accuracy.std == approx(0.027, abs=0.003)
    options = [*OPTIONS, "--moment-bins=10", "--repeats=500", "--json"]
    assert (
        json.loads(cli("evaluate", diabetes_csv, "-t", "Outcome", *options).out) == result.to_dict()
    )


def test_ladybug(ladybug_csv, cli):
    answer = lb.query(lb.read_table(ladybug_csv), target="冬眠", given=GIVEN)
    assert answer.products == {"是": Fraction(1, 11), "否": Fraction(6, 77)}
    assert (answer.prediction, answer.probabilities["是"]) == ("是", Fraction(7, 13))
    out = cli("query", ladybug_csv, *QUESTION).out
    assert "4/11 x 4/4 x 1/4 = 1/11" in out
    assert "7/11 x 3/7 x 2/7 = 6/77" in out
    assert "1 of the 3 matching rows is 是" in out
    assert json.loads(cli("query", ladybug_csv, *QUESTION, "--json").out)["probabilities"] == {
        "否": 6 / 13,
        "是": 7 / 13,
    }


def test_ladybug_with_counted_evidence(ladybug_csv, cli):
    out = cli("query", ladybug_csv, *QUESTION, "--evidence=counted").out
    assert "= 3/11" in out
    assert "Answer: 否. P(是) = 1/3" in out
    assert "need not sum to 1" in out
    unmatched = ["--given", "温度=零上", "年龄=20天", "--evidence=counted"]
    assert "No row matches" in cli("query", ladybug_csv, "-t", "冬眠", *unmatched).err


def test_query_options(ladybug_csv):
    table = lb.read_table(ladybug_csv)
    assert lb.query(table, "冬眠", GIVEN, threshold=0.6).prediction == "否"
    assert lb.query(table, "冬眠", GIVEN, positive="否", threshold=0.4).prediction == "否"
    smoothed = lb.query(table, "冬眠", GIVEN, alpha=0.5)
    assert smoothed.conditionals["年龄"]["是"] == Fraction(3, 12)
    with pytest.raises(lb.DataError, match=r"never holds '25天'.*'10天', '20天', '30天', '60天'"):
        lb.query(table, "冬眠", {"年龄": "25天"})
