import multiprocessing
import unicodedata
import uuid
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pytest

from ladybayes.data.tokens import Tokenizer, looks_like_text, tokenize, tokenize_one


def rows_of(texts):
    tokens = tokenize(texts if isinstance(texts, pa.Array) else pa.array(texts, pa.string()))
    assert len(set(tokens.vocabulary)) == len(tokens.vocabulary)
    return [
        sorted(tokens.vocabulary[index] for index in tokens.indices[start:stop])
        for start, stop in pairwise(tokens.indptr)
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("No, no, NO card!", ["no", "card", "no no", "no card"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा", "हिन्दी भाषा"]),
        ("مَرْحَبًا", ["مَرْحَبًا"]),
        ("Tiếng Việt", ["tiếng", "việt", "tiếng việt"]),
        ("한국어 공부", ["한국어", "공부", "한국어 공부"]),
        ("下雨了", ["下", "雨", "了", "下雨", "雨了"]),
        ("𠀀𠀁", ["𠀀", "𠀁", "𠀀𠀁"]),
        ("ガス", ["ガ", "ス", "ガス"]),
        ("ดื่ม", ["ดื่", "ม", "ดื่ม"]),
        ("ລາວ", ["ລ", "າ", "ວ", "ລາ", "າວ"]),
        ("ទឹក", ["ទឹ", "ក", "ទឹក"]),
        ("မြန်", ["မြ", "န်", "မြန်"]),
        ("买iPhone15了", ["买", "iphone15", "了", "买 iphone15", "iphone15 了"]),
        ("ok😀👍", ["ok", "😀", "👍", "ok 😀", "😀👍"]),
        ("\u0301a\0b", ["a", "b", "a b"]),
    ],
)
def test_tokens_in_every_script(text, expected):
    assert rows_of([text]) == [sorted(expected)]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("ＡＢＣ　１２", "abc 12"),
        ("ｶﾞｽ", "ガス"),
        ("STRASSE", "Straße"),
        ("ΟΔΟΣ", "οδο\u03c2"),
        ("İstanbul", "istanbul"),
        ("Việt 한국", unicodedata.normalize("NFD", "Việt 한국")),
        ("ê\u0323", "ẹ\u0302"),
        ("hy\u00adphen", "hyphen"),
        ("❤\ufe0f 👍🏽", "❤ 👍"),
        ("㍻", "平成"),
    ],
)
def test_equivalent_spellings_are_one(one, other):
    first, second = rows_of([one, other])
    assert first == second != []


@pytest.mark.parametrize("texts", [[], [None], [""], [None, " ?! ", ""]])
def test_wordless_texts_are_empty_rows(texts):
    assert rows_of(texts) == [[]] * len(texts)


@pytest.mark.parametrize("layout", [pa.string(), pa.large_string(), pa.string_view()])
def test_pairs_stay_within_a_row_of_any_arrow_layout(layout):
    texts = pa.array(["skipped", "a b", None, "c", "b a", "skipped"], layout)[1:-1]
    assert rows_of(texts) == [["a", "a b", "b"], [], ["c"], ["a", "b", "b a"]]


def test_a_row_has_unit_length_however_long_its_text():
    tokens = tokenize(pa.array(["a", "a b a b", "a b c d e"]))
    assert tokens.values == pytest.approx([1] + [1 / 2] * 4 + [1 / 3] * 9)


def test_every_character_is_readable():
    characters = [chr(point) for point in range(0x110000) if not 0xD800 <= point < 0xE000]
    (tokens,) = rows_of(["".join(characters[:0x3400] + characters[0x3400::37])])
    assert all(tokens)


def test_an_endless_word_is_cut_short():
    assert rows_of(["x" * 100_000]) == [["x" * 100]]


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_worker_tokenizes():
    expected = rows_of(["下雨 today"])
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        assert pool.submit(rows_of, ["下雨 today"]).result(timeout=60) == expected


def phrases(count, words):
    rng = np.random.default_rng(0)
    letters = list("abcdefghijklmnopqrstuvwxyz")
    return [" ".join("".join(rng.choice(letters, 4)) for _ in range(words)) for _ in range(count)]


@pytest.mark.parametrize(
    ("values", "repeats", "is_text"),
    [
        (["今天下雨很冷", "明天比赛很精彩"], 1, True),
        (["cheap pills", "lunch at noon"], 1, True),
        (["आज बारिश होगी", "कल मैच है"], 1, True),
        (phrases(400, 8), 20, True),
        (phrases(250, 3), 20, False),
        (phrases(5, 12), 20, False),
        (["零下", "十度", "20天"], 1, False),
        (["非常满意", "不太满意"], 5, False),
        ([str(uuid.UUID(int=7**40 * n)) for n in range(50)], 1, False),
        ([f"first.last{n}@example.com" for n in range(50)], 1, False),
        ([f"AB{n} {n}CD" for n in range(50)], 1, False),
        ([f"order {n}" for n in range(50)], 1, False),
        ([], 1, False),
    ],
)
def test_text_is_told_from_categories_and_identifiers(values, repeats, is_text):
    assert looks_like_text(np.arange(len(values)).repeat(repeats), values) is is_text


def test_word_counts():
    tokens = tokenize(pa.array(["No, no card", None, "下雨下"]), Tokenizer.WORD_COUNTS)
    assert tokens.indptr.tolist() == [0, 2, 2, 4]
    assert [tokens.vocabulary[at] for at in tokens.indices] == ["no", "card", "下", "雨"]
    assert tokens.values.tolist() == [2, 1, 2, 1]


@pytest.mark.parametrize("tokenizer", Tokenizer)
@pytest.mark.parametrize("alphabet", ["aB1_ -\0", "aZ ß,İ下雨ｶﾞ㍻ดื่\u0301\u00ad\u200b😀🏽$한"])
def test_one_text_gets_its_row_of_a_column(tokenizer, alphabet):
    rng = np.random.default_rng(0)
    picks = [rng.integers(len(alphabet), size=size % 15) for size in range(300)]
    texts = ["".join(alphabet[at] for at in pick) for pick in picks] + ["ab" * 80 + alphabet]
    tokens = tokenize(pa.array(texts), tokenizer)
    for text, (start, stop) in zip(texts, pairwise(tokens.indptr), strict=True):
        names = [tokens.vocabulary[at] for at in tokens.indices[start:stop]]
        assert tokenize_one(text, tokenizer) == dict(
            zip(names, tokens.values[start:stop], strict=True)
        )
