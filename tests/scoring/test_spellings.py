"""One value has one meaning, however it is spelled."""

import unicodedata

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import ladybayes as lb
from ladybayes.data.names import equivalent_spellings


def model_of(names):
    """Each name is the sure sign of its own class."""
    cells = [name for name in names for _ in range(10)]
    return lb.NaiveBayes("categorical", weights=None).fit({"x": cells}, np.arange(len(cells)) // 10)


TRUTHS = [["no", "yes"], ["No", "Yes"], [False, True], [0, 1], [0.0, 1.0], ["FALSE", "true"]]


@pytest.mark.parametrize("scored", TRUTHS, ids=str)
@pytest.mark.parametrize("trained", [*TRUTHS, ["N", "Y"], ["f", "t"], ["否", "是"]], ids=str)
def test_truth_values_are_one_category_however_written(trained, scored, frame):
    model = model_of(trained)
    expected = model.predict_proba({"x": trained})
    assert_array_equal(model.predict_proba(frame({"x": scored})), expected)
    assert model.predict_proba_one({"x": scored[1]})[1] == pytest.approx(expected[1, 1])


@pytest.mark.parametrize(
    ("names", "cell", "meant"),
    [
        (["01234", "00501", "90210"], 1234, 0),
        (["01234", "00501", "90210"], 501.0, 1),
        ([1234, 501], "00501", 1),
        (["01", "001", "2"], 1, None),
        (["Private", "Self-emp"], "SELF-EMP", 1),
        (["Évry", "Nîmes"], "ÉVRY", 0),
        (["ab", "AB", "c"], "Ab", None),
        (["ab", "AB", "c"], "AB", 1),
        (["3.1", "3.10", "V57", "3.1.2"], "3.10", 1),
        (["3.1", "3.10", "V57", "3.1.2"], "3.1", 0),
        (["2.50", "V57"], 2.5, 0),
        (["No", "Yes", "No internet"], True, 1),
        (["f", "m"], 0, None),
        ([1, 2, 3], "yes", None),
        (["100000000000000001", "7"], "100000000000000002", None),
    ],
)
def test_a_cell_is_matched_where_it_can_mean_only_one_name(names, cell, meant):
    model = model_of(names)
    expected = np.full(len(names), 1 / len(names))
    if meant is not None:
        expected = (10 * (np.arange(len(names)) == meant) + 1) / (10 + len(names))
    assert model.predict_proba({"x": [cell]})[0] == pytest.approx(expected)
    assert [*model.predict_proba_one({"x": cell}).values()] == pytest.approx(expected)


@pytest.mark.parametrize(
    "typed",
    ["Cre\u0300me brûle\u0301e", "Viê\u0323t", "5 \u2126", "\uf9e1", "한\u1100\u1173\u11af"],
)
def test_the_spellings_that_a_database_cannot_normalise_are_listed(typed):
    name = unicodedata.normalize("NFC", typed)
    assert typed != name
    assert typed in equivalent_spellings(name)
    assert {unicodedata.normalize("NFC", each) for each in equivalent_spellings(name)} == {name}


def test_a_number_column_of_0_and_1_takes_no_and_yes_and_no_other_does(frame, cli, tmp_path):
    random = np.random.default_rng(0)
    smokes, age = random.integers(2, size=600), random.integers(20, 80, 600)
    y = 2 * smokes + age / 20 + random.normal(size=600) > 3.5
    lb.NaiveBayes().fit({"smokes": smokes, "age": age}, y).save(path := tmp_path / "m.lbm")
    model, words = lb.load(path), np.array(["No", "yes"])[smokes].tolist()
    expected = model.predict_proba({"smokes": smokes, "age": age})
    assert_array_equal(model.predict_proba(frame({"smokes": words, "age": age})), expected)
    one = model.predict_proba_one
    assert one({"smokes": "TRUE"}) == pytest.approx(one({"smokes": 1}))
    outputs = []
    for cells in "0,30\n1,30", "no,30\nYes,30":
        (tmp_path / "new.csv").write_text(f"smokes,age\n{cells}\n")
        outputs.append(cli("predict", path, tmp_path / "new.csv").out)
    assert outputs[0] == outputs[1] != ""
    with pytest.raises(lb.DataError, match="'age' holds 'yes'"):
        one({"age": "yes"})
