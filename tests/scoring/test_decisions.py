import numpy as np
import pytest
from pytest import approx

import ladybayes as lb

# P(b) is 0.018, 0.5 and 0.982 at these values.
X, Y, QUERY = [[1], [3], [5], [7]], list("aabb"), [[3], [4], [5]]


def fitted(**options):
    return lb.NaiveBayes("gaussian", weights=None, **options).fit(X, Y)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"threshold": 0.5}, "abb"),
        ({"positive": "b"}, "abb"),
        ({"positive": "a"}, "aab"),
        ({"threshold": 0.99}, "aaa"),
        ({"positive": "a", "threshold": 0.01}, "aaa"),
        ({"costs": [[0, 1], [100, 0]]}, "bbb"),
        ({"costs": {("a", "b"): 100}}, "aaa"),
        ({"costs": {"a": {"b": 2}}}, "aab"),
        ({"min_confidence": 0.9}, ["a", None, "b"]),
    ],
)
def test_decisions_hold_and_are_saved(options, expected, tmp_path):
    fitted(**options).save(tmp_path / "m.lbm")
    for model in fitted(**options), fitted().set_params(**options), lb.load(tmp_path / "m.lbm"):
        assert model.predict(QUERY).tolist() == list(expected)
        assert [model.predict(np.array([row]))[0] for row in QUERY] == list(expected)


def test_an_abstention_does_not_score():
    assert fitted(min_confidence=0.9).score([*QUERY, [1]], ["a", "a", "b", None]) == approx(2 / 3)


def test_a_threshold_among_three_classes():
    model = lb.NaiveBayes("gaussian", weights=None, threshold=0.01)
    with pytest.raises(lb.SettingError, match="positive class to be named"):
        model.fit([*X, [9], [11]], [*Y, "c", "c"])
    model.set_params(positive="b").fit([*X, [9], [11]], [*Y, "c", "c"])
    assert model.predict([[1], [3], [11]]).tolist() == list("abc")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"positive": "c"}, "no class 'c'"),
        ({"threshold": 50}, "from 0 to 1"),
        ({"costs": [1, 2]}, "2 x 2 matrix"),
        ({"costs": {"ab": 1}}, "2 x 2 matrix"),
        ({"priors": [1]}, "Number of priors"),
        ({"priors": [0.9, 0.9]}, "sum of the priors"),
        ({"priors": {"a": 1}}, "no entry for class 'b'"),
        ({"alpha": -1}, "alpha must be"),
        ({"n_jobs": 0}, "n_jobs"),
    ],
)
def test_bad_settings(options, message):
    with pytest.raises(lb.LadybayesError, match=message):
        fitted(**options)


def test_user_priors_shift_a_learned_base(diabetes):
    X, y = diabetes.drop("Outcome"), diabetes["Outcome"]
    odds = [
        np.diff(lb.NaiveBayes(priors=priors).fit(X, y).predict_log_proba(X))
        for priors in (None, {1: 0.1, 0: 0.9})
    ]
    assert odds[1] - odds[0] == approx(np.log((0.1 / 0.9) / (268 / 500)))


def test_abstentions_are_counted_apart(diabetes):
    X, y = diabetes.drop("Outcome"), diabetes["Outcome"]
    sure, every = (lb.evaluate(lb.NaiveBayes(min_confidence=c), X, y, folds=3) for c in (0.8, None))
    assert sure.confusion.sum() == approx(768 * (1 - sure.abstained.mean))
    assert sure.accuracy.mean > every.accuracy.mean + 0.05


def test_the_picked_threshold_is_near_the_ideal_one():
    random = np.random.default_rng(0)
    y = random.integers(2, size=20_000)
    X = random.normal(y)[:, None]
    model = lb.NaiveBayes("gaussian", weights=None, costs={(1, 0): 4})
    result = lb.evaluate(model, X, y, pick_threshold=True)
    assert result.threshold == approx(1 / 5, abs=0.04)
    (_, false_alarms), (misses, _) = result.confusion
    assert result.cost.mean == approx((false_alarms + 4 * misses) / 5000)

    y[15_000:] = 1 - y[15_000:]  # test rows must have no say in their own threshold
    flipped, honest = (
        lb.evaluate(model, X, labels, shuffle=False, pick_threshold=True).held_out.predicted
        for labels in (y, np.r_[y[:15_000], 1 - y[15_000:]])
    )
    assert (flipped == honest).all()
