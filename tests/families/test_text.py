import numpy as np
import polars as pl
import pytest

import ladybayes as lb
from ladybayes.errors import DataError
from ladybayes.families import Text
from ladybayes.tallies import vocabulary


def corpus(n_rows=120, seed=0, longest=12):
    """Texts whose words lean toward their class, with some rare words and some empty cells."""
    rng = np.random.default_rng(seed)
    y = rng.integers(3, size=n_rows)
    texts = [
        " ".join(f"{chr(97 + word % 26) * (2 + word // 26)}" for word in words) or None
        for label in y
        for words in [rng.geometric(0.15, rng.integers(longest)) + 3 * label]
    ]
    return pl.DataFrame({"note": texts}), y


def frame(*texts):
    return pl.DataFrame({"note": pl.Series(texts, dtype=pl.String)})


def textbook(**settings):
    return lb.NaiveBayes(families="text", weights=None, **settings)


def known_tokens(model):
    return set(model.model_.terms[0].form.vocabulary)


def test_probabilities_by_hand():
    model = textbook().fit(frame("rain", "rain", "sun", "goal"), ["a", "a", "a", "b"])
    a, b = 3 / 4 * (2 + 1) / (3 + 3), 1 / 4 * (0 + 1) / (1 + 3)
    assert model.predict_proba(frame("Rain!"))[0, 0] == pytest.approx(a / (a + b))


@pytest.mark.parametrize("settings", [{}, {"weights": None}, {"families": "text"}])
def test_text_without_spaces(settings):
    model = lb.NaiveBayes(**settings)
    model.fit(frame("今天下雨很冷", "明天比赛很精彩"), ["weather", "sport"])
    assert list(model.predict(frame("下雨", "比赛"))) == ["weather", "sport"]


@pytest.mark.parametrize("query", ["zzzzzzzzz", "", "?!", None])
def test_a_text_with_no_known_word_gives_no_evidence(query):
    X, y = corpus()
    probabilities = textbook().fit(X, y).predict_proba(frame(query))
    assert probabilities[0] == pytest.approx(np.bincount(y) / len(y))


@pytest.mark.parametrize("alpha", [0, 1])
def test_a_column_with_no_words_gives_no_evidence(alpha):
    model = textbook(alpha=alpha).fit(frame(None, "", "!", None), [0, 0, 0, 1])
    assert model.predict_proba(frame("word"))[0] == pytest.approx([0.75, 0.25])


def test_without_smoothing_a_word_rules_a_class_out():
    model = textbook(alpha=0).fit(frame("rain today", "goal today"), [0, 1])
    assert model.predict_proba(frame("goal", "rain goal")).tolist() == [[0, 1], [0.5, 0.5]]


def test_repeating_a_text_adds_no_evidence():
    model = textbook().fit(*corpus())
    twice, often = model.predict_proba(frame("bb cc " * 2, "bb cc " * 5000))
    assert often == pytest.approx(twice)


@pytest.mark.parametrize("size", [1, 7, 60])
def test_chunks_in_any_order_equal_one_fit(size):
    X, y = corpus()
    streamed, order = textbook(), np.random.default_rng(1).permutation(len(y))
    for rows in np.split(order, range(size, len(y), size)):
        streamed.partial_fit(X[rows], y[rows])
    queries, _ = corpus(seed=2)
    expected = textbook().fit(X, y).predict_proba(queries)
    np.testing.assert_allclose(streamed.predict_proba(queries), expected, atol=1e-12)


def test_a_large_column_is_tallied_in_pieces(monkeypatch):
    X, y = corpus()
    expected = textbook().fit(X, y).predict_proba(X)
    monkeypatch.setattr(vocabulary, "_BYTES_AT_ONCE", 200)
    np.testing.assert_allclose(textbook().fit(X, y).predict_proba(X), expected, atol=1e-12)


def test_a_whole_weight_equals_repeated_rows():
    X, y = corpus()
    weights = np.random.default_rng(1).integers(4, size=len(y))
    rows = np.repeat(np.arange(len(y)), weights)
    weighted, repeated = textbook().fit(X, y, weights), textbook().fit(X[rows], y[rows])
    assert known_tokens(weighted) == known_tokens(repeated)
    np.testing.assert_allclose(weighted.predict_proba(X), repeated.predict_proba(X), atol=1e-12)


def test_forgetting_leaves_no_trace():
    X, y = corpus(3000)
    model = textbook().fit(X, y)
    for start in range(10, 3000, 299):
        model.forget(X[start : start + 299], y[start : start + 299])
    expected = textbook().fit(X[:10], y[:10])
    assert known_tokens(model) == known_tokens(expected)
    np.testing.assert_allclose(model.predict_proba(X), expected.predict_proba(X), atol=1e-12)


def test_a_saved_model_scores_the_same_and_goes_on_learning(tmp_path):
    X, y = corpus()
    model = textbook().fit(X[:60], y[:60])
    model.save(tmp_path / "text.lbm")
    loaded = lb.load(tmp_path / "text.lbm")
    np.testing.assert_array_equal(loaded.predict_proba(X), model.predict_proba(X))
    expected = textbook().fit(X, y).predict_proba(X)
    np.testing.assert_allclose(loaded.partial_fit(X[60:], y[60:]).predict_proba(X), expected)


def test_the_default_model_ignores_row_order_and_takes_weights_as_repeats():
    X, y = corpus(300)
    rng = np.random.default_rng(1)
    weights = rng.choice(3, len(y), p=[0.1, 0.8, 0.1])
    rows = rng.permutation(np.repeat(np.arange(len(y)), weights))
    weighted, repeated = lb.NaiveBayes().fit(X, y, weights), lb.NaiveBayes().fit(X[rows], y[rows])
    np.testing.assert_allclose(weighted.predict_proba(X), repeated.predict_proba(X), atol=1e-7)


def test_forgetting_an_unlearned_text_is_refused():
    model = textbook().fit(*corpus())
    with pytest.raises(DataError, match="never"):
        model.forget(frame("unheard of"), [0])


def test_the_vocabulary_keeps_its_commonest_tokens(monkeypatch):
    monkeypatch.setattr(vocabulary, "MOST_TOKENS", 3)
    texts, y = ["dd", "cc", "ee", "ee", "bb", "aa"], [0, 1] * 3
    for order in (slice(None), slice(None, None, -1)):
        assert known_tokens(textbook().fit(frame(*texts[order]), y)) == {"ee", "aa", "bb"}


def test_a_bounded_vocabulary_still_learns_and_forgets(monkeypatch):
    monkeypatch.setattr(vocabulary, "MOST_CELLS", 90)
    X, y = corpus(600)
    model = textbook().fit(X[:300], y[:300]).partial_fit(X[300:], y[300:])
    assert len(known_tokens(model)) == 30
    model.forget(X[:300], y[:300])
    assert np.mean(model.predict(X) == y) > 0.6


def test_text_is_found_and_mixed_with_other_columns():
    def rows(seed):
        X, y = corpus(1500, seed)
        return X.with_columns(size=y + np.random.default_rng(seed).normal(0, 0.8, 1500)), y

    (X, y), (queries, truth) = rows(0), rows(1)

    def accuracy(columns):
        model = lb.NaiveBayes().fit(X.select(columns), y)
        return np.mean(model.predict(queries.select(columns)) == truth)

    assert accuracy(["note", "size"]) > max(accuracy(["note"]), accuracy(["size"])) + 0.03


@pytest.mark.parametrize("settings", [{}, {"weights": None}])
def test_long_documents_of_noise_do_not_drown_a_good_column(settings):
    X, _ = corpus(600, longest=600)
    rng = np.random.default_rng(5)
    y = rng.integers(2, size=600)
    X = X.with_columns(size=3 * y + rng.normal(size=600))
    model = lb.NaiveBayes(**settings).fit(X[:400], y[:400])
    assert np.mean(model.predict(X[400:]) == y[400:]) > 0.88


def test_a_family_s_own_bound_holds_after_saving(tmp_path):
    X, y = corpus(600)
    model = lb.NaiveBayes(Text(most_tokens=25), weights=None).fit(X[:300], y[:300])
    model.save(tmp_path / "text.lbm")
    assert len(known_tokens(lb.load(tmp_path / "text.lbm").partial_fit(X[300:], y[300:]))) == 25
