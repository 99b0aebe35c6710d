"""Tables and labels as people have them in memory."""

import datetime
import decimal
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.exceptions import DataConversionWarning

import ladybayes as lb

X = np.random.default_rng(0).integers(0, 100, (300, 70))
Y = np.arange(300) % 3
GAPPY = [1, None, 3, 4, None, 8, 9, 7]
HALVES = list("aaaabbbb")


def scores(family, X, y=Y):
    return lb.NaiveBayes(family, weights=None).fit(X, y).predict_proba(X)


@pytest.mark.parametrize("family", ["gaussian", "categorical", "multinomial", "exponential"])
@pytest.mark.parametrize(
    "form",
    [
        *(
            lambda X, t=t: X.astype(t)
            for t in ("f2", "f4", "g", "i1", "u2", "i4", "u8", ">f8", "O", "U")
        ),
        np.asfortranarray,
        lambda X: np.repeat(X, 2, axis=1)[:, ::2],
        lambda X: X[::-1].copy()[::-1],
        lambda X: np.frombuffer(b"0" + X.astype(float).tobytes(), offset=1).reshape(X.shape),
        np.ma.array,
        np.ndarray.tolist,
        pd.DataFrame,
        lambda X: pd.DataFrame(X).convert_dtypes(),
        lambda X: pd.DataFrame(X).convert_dtypes(dtype_backend="pyarrow"),
        lambda X: pd.DataFrame(X).astype("category"),
        lambda X: pl.concat([pl.DataFrame(X[:7]), pl.DataFrame(X[7:])]),
        sparse.csc_array,
    ],
)
def test_any_dtype_and_layout(family, form):
    assert_allclose(scores(family, form(X)), scores(family, X.astype(float)), atol=1e-9)


@pytest.mark.parametrize("family", ["gaussian", "categorical"])
@pytest.mark.parametrize(
    "column",
    [
        pd.array(GAPPY, "Int64"),
        pd.array(GAPPY, "Float32"),
        pd.Series(GAPPY, dtype="Int64").astype("string"),
        pd.Series(GAPPY, dtype="category"),
        pd.Series([pd.NA if x is None else x for x in GAPPY], index=range(8, 0, -1)),
        pl.Series(GAPPY),
        pl.Series(GAPPY).cast(pl.Decimal(9, 2)),
        pl.Series(GAPPY).cast(pl.String).cast(pl.Categorical),
        pa.chunked_array([GAPPY[:3], GAPPY[3:]]),
        np.ma.masked_invalid(np.array(GAPPY, float)),
        [x and decimal.Decimal(x) for x in GAPPY],
    ],
)
def test_missing_cells_in_any_library(family, column):
    expected = scores(family, np.array(GAPPY, float)[:, None], HALVES)
    assert_allclose(scores(family, {"x": column}, HALVES), expected)


def test_dates_in_any_library():
    days = [x and datetime.date(2024, 1, 20 + x) for x in GAPPY]
    model = lb.NaiveBayes("gaussian", weights=None).fit({"day": days}, HALVES)
    expected = scores("gaussian", {"x": GAPPY}, HALVES)
    moments = pd.Series(pd.to_datetime(days))
    spelled = [day and str(day) for day in days]
    for column in moments, moments.dt.tz_localize("UTC"), pl.Series(days), spelled:
        assert_allclose(model.predict_proba({"day": column}), expected, atol=1e-9)
    assert_allclose(list(model.predict_proba_one({"day": days[2]}).values()), expected[2])
    for numbers in {"day": [20240101]}, np.array([[20240101]]), pd.DataFrame({"day": [20240101]}):
        with pytest.raises(lb.DataError, match="holds numbers, where the model has dates"):
            model.predict(numbers)


def test_declared_categories_stay_categories():
    codes = np.arange(300) % 30
    for column in pd.Categorical(codes), pl.Series(codes).cast(pl.String).cast(pl.Categorical):
        assert lb.NaiveBayes().fit({"code": column}, Y).schema_ == {"code": "category"}


@pytest.mark.parametrize(
    "labels",
    [
        [True, False],
        [-7, 10**12],
        [0.5, 1.5],
        ["是", "否"],
        ["1", "01"],
        [b"a", b"bb"],
        [1, "one"],
        [(1, "a"), (2, "b")],
        [datetime.date(2024, 1, 1), datetime.date(2025, 1, 1)],
    ],
)
def test_labels_of_any_type(labels, tmp_path):
    y = [labels[0]] * 2 + [labels[1]] * 2
    lb.NaiveBayes("gaussian", weights=None).fit([[1], [3], [5], [7]], y).save(tmp_path / "m")
    predicted = lb.load(tmp_path / "m").predict([[2], [6]]).tolist()
    assert [(x, type(x)) for x in predicted] == [(x, type(x)) for x in labels]


@pytest.mark.parametrize("make", [list, pl.Series, pa.array, pd.Series, pd.array, pd.Categorical])
@pytest.mark.parametrize("classes", [["a", "b"], [0, 1], [False, True]])
def test_rows_with_no_label_are_left_out(make, classes):
    a, b = classes
    model = lb.NaiveBayes("gaussian", weights=None)
    model.fit([[1], [3], [99], [5], [7]], make([a, a, None, b, b]))
    assert (model.classes_.tolist(), model.n_unlabelled_) == (classes, 1)
    assert model.predict_proba([[3]])[0, 0] == pytest.approx(0.982014)


@pytest.mark.parametrize("y", [[0, 0, 7, 1, 1], list("aazbb"), [[0.0], [0], [7], [1], [1]]])
def test_a_masked_label_is_no_label(y):
    model = lb.NaiveBayes("gaussian", weights=None)
    with warnings.catch_warnings(action="ignore", category=DataConversionWarning):
        model.fit([[1], [3], [99], [5], [7]], np.ma.array(y, mask=[0, 0, 1, 0, 0]))
    assert (model.class_count_.tolist(), model.n_unlabelled_) == ([2, 2], 1)


@pytest.mark.parametrize("family", ["gaussian", "categorical", "multinomial", "bernoulli", "text"])
def test_a_first_batch_with_no_labels(family):
    model = lb.NaiveBayes(family, weights=None).partial_fit(X[:50], [None] * 50)
    assert_allclose(model.partial_fit(X, Y).predict_proba(X), scores(family, X))
    assert model.n_unlabelled_ == 50


@pytest.mark.parametrize(
    ("form", "array", "wrong"),
    [
        *((form, "indices", wrong) for form in ("csr", "csc") for wrong in (-1, 300, 10**9)),
        ("csr", "indices", 70),
        ("csr", "indptr", 10**9),
        ("coo", "col", 70),
        ("coo", "row", -1),
    ],
)
def test_a_sparse_index_outside_the_shape(form, array, wrong):
    damaged = sparse.coo_array(X).asformat(form)
    getattr(damaged, array)[5] = wrong
    for use in lambda X: lb.MultinomialNB().fit(X, Y), lb.MultinomialNB().fit(X, Y).predict:
        with pytest.raises(lb.DataError, match="sparse matrix is damaged"):
            use(damaged)


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([1, 2, 3], [0, 1, 0], "Reshape your data"),
        ([[1, 2], [3]], [0, 1], "Row 2 has 1 cells"),
        ({"a": [1, 2], "b": [1]}, [0, 1], "differ in length"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), [0], "More than one column is named 'a'"),
        ([[1], [2]], [0], "inconsistent numbers"),
        ([[1], [2]], [None, None], "no rows to go by"),
        (X, np.linspace(0, 1, 300), "looks continuous"),
        (X, np.arange(300) * 1000, "looks continuous"),
        (np.ones((20_000, 1)), np.arange(20_000).astype(str), "limit is 10,000 classes"),
        ({"x": [*map(str, range(299)), "ten"]}, Y, "'x' holds 'ten' at row 300"),
    ],
)
def test_bad_input_names_its_cause_and_changes_nothing(X, y, message):
    model = lb.NaiveBayes().fit([[1], [3], [5], [7]], list("aabb"))
    before = model.predict_proba([[3]])
    with pytest.raises(lb.DataError, match=message):
        model.fit(X, y)
    assert (model.predict_proba([[3]]) == before).all()


def test_one_row_by_name():
    model = lb.NaiveBayes("gaussian", weights=None).fit({"glucose": GAPPY, "age": GAPPY}, HALVES)
    assert model.predict_proba_one({}) == {"a": 0.5, "b": 0.5}
    assert model.predict_proba_one({"age": "3"}) == model.predict_proba_one({"age": 3})
    with pytest.raises(lb.DataError, match="Did you mean 'glucose'"):
        model.predict_proba_one({"glucos": 1})
    with pytest.raises(lb.DataError, match="'age' holds 'old'"):
        model.predict_proba_one({"age": "old"})


def test_no_rows_to_score(frame):
    model = lb.NaiveBayes().fit(frame({"x": GAPPY, "word": HALVES}), HALVES)
    nothing = frame({"x": [], "word": []})
    assert (model.predict_proba(nothing).shape, model.predict(nothing).shape) == ((0, 2), (0,))


def test_a_blank_among_codes_is_missing():
    codes = pd.Categorical([None if label else row % 7 for row, label in enumerate(Y)])
    model = lb.NaiveBayes().fit({"code": codes}, Y)
    missing, blank, unseen = model.predict_proba({"code": [None, "?", "other"]})
    assert missing[0] == blank[0] < 0.1 < unseen[0]


STEPS = np.arange(300)
ODD_COLUMNS = {
    "intervals": pd.cut(STEPS, 5),
    "bytes": [b"low" if step < 150 else b"high" for step in STEPS],
    "times": [datetime.time(step // 13, step % 60) for step in STEPS.tolist()],
    "durations": pd.to_timedelta(STEPS, "h"),
    "periods": pd.period_range("2024-01-01", periods=10).repeat(30),
    "decimals": [decimal.Decimal(step) / 4 for step in STEPS.tolist()],
    "long codes": 10**17 + STEPS // 50,
}


@pytest.mark.parametrize("name", ODD_COLUMNS)
def test_a_cell_reads_the_same_in_a_frame_a_slice_and_a_dict(name):
    frame = pd.DataFrame({"c": ODD_COLUMNS[name]})
    model = lb.NaiveBayes().fit(frame, STEPS >= 150)
    expected = model.predict_proba(frame)[-1]
    assert expected[1] > 0.9
    assert_allclose(model.predict_proba(frame[-1:])[0], expected)
    for cell in frame["c"].iloc[-1], frame["c"].to_numpy()[-1]:
        assert_allclose(list(model.predict_proba_one({"c": cell}).values()), expected)


def test_labels_and_weights_by_name(frame):
    columns = {"x": [1, 3, 99, 5, 7], "w": [1, 1, 0, 1, 1], "y": list("aaabb")}
    model = lb.NaiveBayes("gaussian", weights=None).fit(frame(columns), "y", "w")
    assert model.predict_proba_one({"x": 3})["a"] == pytest.approx(0.982014)
    assert (model.feature_names_in_.tolist(), model.score(frame(columns), "y", "w")) == (["x"], 1)


def test_a_structured_array():
    records = np.rec.fromarrays([X[:, 0], X[:, 1]], names="u,v")
    assert_allclose(scores("gaussian", records), scores("gaussian", X[:, :2]))


def test_labels_that_differ_only_in_type():
    with pytest.raises(lb.DataError, match="labels 0 and '0' differ only in type"):
        lb.GaussianNB().fit(X, Y).partial_fit(X, Y.astype(str))


def test_a_path_where_a_table_is_needed(diabetes_csv):
    with pytest.raises(lb.DataError, match="with read_table first"):
        lb.evaluate(lb.NaiveBayes(), diabetes_csv, "Outcome")
