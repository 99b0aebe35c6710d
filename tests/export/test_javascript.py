import datetime as dt
import json
import sys
import unicodedata

import numpy as np
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose

import ladybayes as lb
from ladybayes.data.names import class_name
from ladybayes.data.tokens import Tokenizer, tokenize
from ladybayes.data.words import character_roles
from ladybayes.export.javascript import scorer_script, script_data
from ladybayes.export.javascript.arrays import hashes_of
from ladybayes.i18n import in_language

from .tables import HOSTILE, mixed, textbook
from .vectors import vector_named

TEXTS = [
    "The cat's mat, the CAT'S hat; e-mail me@example.org at 10:30 for $5.99!",
    "Straße STRASSE İstanbul ıI ΟΔΟΣ οδός ǅ ﬁne ｆｕｌｌ x² Ⅻ ᾼ",
    "cafe\u0301 café Vie\u0302\u0323t \u0301alone soft\xadhyphen zero\u200bwidth",
    "今天下雨，比赛iPhone15取消了。ｶﾞｷﾞ がき 𠀀𠀁 한국어 문장",
    "สวัสดีครับ नमस्ते दुनिया مَرْحَبًا بالعالم שָׁלוֹם",
    "👍🏽👍 👨\u200d👩\u200d👧 ❤\ufe0f🇨🇳 ok👌ok",
    "é" * 70 + " " + "𝒜ß" * 80,
    "",
    "?!",
]


def assert_equal_to_python(answers, model, rows):
    why = model.explain(rows)
    names = model.model_.scoring.class_names
    for at, answer in enumerate(answers):
        probabilities = [answer["probabilities"][name] for name in names]
        assert_allclose(probabilities, why.probabilities[at], rtol=0, atol=1e-9)
        own = [[answer["contributions"][term][name] for name in names] for term in why.terms]
        assert_allclose(own, why.contributions[at], rtol=1e-9, atol=1e-9)
    assert [answer["prediction"] for answer in answers] == model.predict(rows).tolist()


@pytest.mark.parametrize("settings", [{}, {"pairs": "auto", "min_confidence": 0.8}])
def test_an_absent_key_is_unknown_and_null_is_blank(node, settings):
    model = lb.NaiveBayes(**settings).fit(*mixed())
    random = np.random.default_rng(0)
    rows = [
        {name: cell for name, cell in row.items() if random.random() < 0.7}
        for row in json.loads(json.dumps(mixed(100, seed=1)[0].to_dicts(), default=str))
    ]
    assert_equal_to_python(node.predict(model.to_javascript(), rows), model, rows)

    nothing, undefined = node.predict(model.to_javascript(), "[{}, {height: undefined}]")
    assert nothing == undefined
    assert_equal_to_python([nothing], model, [{}])


@pytest.mark.parametrize("family", ["text", "multinomial"])
@pytest.mark.parametrize("n_classes", [2, 7])
def test_texts_in_any_script(node, family, n_classes):
    model = textbook(pl.DataFrame({"note": TEXTS}), np.arange(len(TEXTS)) % n_classes, family)
    texts = [*TEXTS, *map(str.upper, TEXTS), *(text[::-1] for text in TEXTS), " ".join(TEXTS), None]
    rows = [{"note": text} for text in texts]
    answers = node.predict(model.to_javascript(), rows)
    expected = model.predict_proba(rows)
    assert np.ptp(expected[:, 0]) > 0.3
    assert_allclose([[*each["probabilities"].values()] for each in answers], expected, atol=1e-9)


def test_every_character_gives_the_same_tokens(node):
    """But for those that are newer than Python's tables, which runtimes may normalise apart."""
    model = vector_named("text-with-offset").model
    letters = [chr(code) for code in range(sys.maxunicode) if not 0x3500 < code < 0x9F00]
    letters = [each for each in letters if unicodedata.category(each) not in ("Cn", "Co", "Cs")]
    letters = [each for at, each in enumerate(letters) if each < "\U00020000" or at % 100 == 0]
    assert set(character_roles()[[*map(ord, letters)]]) == set(range(5))
    texts = [
        "".join(f"a{x}{x} {x}" for x in letters[at:][:200]) for at in range(0, len(letters), 200)
    ]
    script = f"{scorer_script()} const model = loadModel({json.dumps(script_data(model))});"
    listing = ".map((note) => model.features({ note }, 0).map(([token]) => token))"
    found = node.value_of(json.dumps(texts) + listing, script)
    tokens = tokenize(pa.array(texts), Tokenizer.WORDS_AND_PAIRS)
    for own, indices in zip(found, np.split(tokens.indices, tokens.indptr[1:-1]), strict=True):
        assert set(own) == {tokens.vocabulary[at] for at in indices}


def test_a_texts_features_sum_to_its_evidence(node):
    model = vector_named("text-with-offset").model
    script = f"{scorer_script()} const model = loadModel({json.dumps(script_data(model))});"
    row = '{ note: "cold rain" }'
    features, (whole,) = node.value_of(f"[model.features({row}, 0), model.evidence({row})]", script)
    features = dict(features)
    assert features.pop("cold") is None
    assert list(features) == ["rain", "cold rain"]
    assert_allclose(np.sum([*features.values()], axis=0), whole)


def test_javascripts_own_values(node):
    X, y = mixed()
    model = textbook(X.select("height", "moment", "member", "zone"), y, {"zone": "categorical"})
    source = """[
        {moment: new Date("2024-01-20T10:30:00.250Z"), height: true, member: true, zone: 20n},
        {moment: "2024-01-20T18:30:00.25+08:00", height: " 1e0 ", member: "Yes", zone: "20.0"},
        new Map([["moment", "2024-01-20 10:30:00.25"], ["height", 1], ["member", 1], ["zone", 20]]),
        [1, "2024-01-20T10:30:00.250Z", "TRUE", 20],
        {moment: "", height: "NA", member: NaN, zone: null, extra: "left alone"},
    ]"""
    moment = dt.datetime(2024, 1, 20, 10, 30, 0, 250_000)
    row = {"height": 1.0, "moment": moment, "member": True, "zone": 20}
    rows = [row] * 4 + [dict.fromkeys(row)]
    assert_equal_to_python(node.predict(model.to_javascript(), source), model, rows)


def test_numbers_and_dates_name_categories_as_in_python(node):
    numbers = [0.5, -3.0, 1e-5, 1.5e-7, 0.0001, 1e15, 1e16, 1e17 + 16, 1e18, 1.25e22, np.inf]
    days = ["2024-01-31", "2024-01-31 10:30:00"]
    names = [*map(class_name, numbers), *days]
    model = textbook(pl.DataFrame({"x": names}), range(len(names)), "categorical")
    dates = ", ".join(f'new Date("{day.replace(" ", "T")}Z")' for day in days)
    source = f"[...{json.dumps(numbers)}, {dates}].map((x) => ({{ x }}))"
    answers = node.predict(model.to_javascript(), source)
    assert [answer["prediction"] for answer in answers] == [*range(len(names))]


def test_bad_cells_are_refused_by_name(node):
    X, y = mixed()
    model = textbook(X.select("height", "visits", "day"), y, {"visits": "multinomial"})
    source = """[{height: "12-3"}, {height: "33,6"}, {height: [1]}, {visits: -1},
        {day: "2024-02-30"}, {day: 19000}, {day: new Date("never")}, {hieght: 1}, [1], "text"]"""
    errors = node.predict(model.to_javascript(), source)
    columns = ["height"] * 3 + ["visits"] + ["day"] * 3 + ["hieght", None, None]
    assert [error.get("column") for error in errors] == columns
    assert errors[0]["message"] == 'Column "height" holds "12-3", which is not a plain number.'
    assert all("message" in error for error in errors)
    with in_language("zh"):
        assert "不是" in node.predict(model.to_javascript(), [{"height": "x"}])[0]["message"]


def test_names_stay_text(node):
    names = [
        *HOSTILE,
        "</script><!--",
        "\u2028",
        "${x}",
        "{cell}",
        "base64",
        "toString",
        "__proto__",
    ]
    X = pl.DataFrame(dict.fromkeys(names, pl.Series([f"({name})" for name in names])))
    model = textbook(X, [name.strip() or "_" for name in names], "categorical")
    module = model.to_javascript()
    assert module.isascii()
    assert "</script" not in module.lower()
    assert "<!--" not in module
    rows = [*X.to_dicts(), {"base64": "(base64)"}]
    answers = node.predict(module, f"JSON.parse({json.dumps(json.dumps(rows))})")
    assert_equal_to_python(answers, model, rows)


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ([False, True], [False, True]),
        ([-1, 1], [-1, 1]),
        ([1, 2**53 + 1], ["1", "9007199254740993"]),
    ],
)
def test_types_of_label(node, labels, expected):
    model = textbook(pl.DataFrame({"x": ["u", "v"]}), labels, "categorical")
    answers = node.predict(model.to_javascript(), [{"x": "u"}, {"x": "v"}])
    assert [repr(answer["prediction"]) for answer in answers] == [*map(repr, expected)]


def test_no_word_or_category_is_shown():
    X = pl.DataFrame({"note": ["seen by quillfeather", "fine"], "ward": ["Larkspur", "Teasel"]})
    module = textbook(X, [0, 1], {"note": "text", "ward": "categorical"}).to_javascript().lower()
    assert "ward" in module
    assert not any(word in module for word in ("quillfeather", "larkspur", "teasel"))


def test_a_text_of_many_classes_takes_far_less_than_its_table():
    texts = [" ".join(f"w{label}x{n}" for n in range(50)) for label in range(60)]
    model = textbook(pl.DataFrame({"note": texts}), range(60), "text")
    assert len(model.to_javascript()) < model.model_.scoring.terms[0].form.table.nbytes / 5


def test_hashes_of_like_texts_differ():
    texts = [f"{chr(0x4E00 + a)}{chr(0x4E00 + b)}" for a in range(400) for b in range(400)]
    texts += [*map(str, range(100_000)), "", "\0", "\0\0"]
    assert len(set(hashes_of(texts))) == len(texts)


def test_a_column_of_0_and_1_takes_no_and_yes(node):
    model = lb.NaiveBayes().fit({"x": [0, 0, 1, 1, 1] * 20}, [0, 0, 0, 1, 1] * 20)
    rows = [{"x": cell} for cell in ("Yes", "no", " TRUE", "f", "是", "否", "1", "0.5", "")]
    assert_equal_to_python(node.predict(model.to_javascript(), rows), model, rows)
