import subprocess
import sys

import numpy as np
import onnxruntime
import pytest
import skl2onnx
from numpy.testing import assert_allclose
from sklearn.ensemble import VotingClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import ladybayes as lb
from ladybayes.errors import DataError


def codes():
    random = np.random.default_rng(0)
    y = random.integers(3, size=200)
    return random.binomial(4, 0.2 + 0.1 * np.outer(y, [0, 1, 2])).astype(np.float32), y


def converted(model, X, **settings):
    content = skl2onnx.to_onnx(model, X[:1], **settings).SerializeToString()
    return onnxruntime.InferenceSession(content).run(None, {"X": X})


@pytest.mark.parametrize(
    "model",
    [
        lb.GaussianNB(var_smoothing=0.01),
        lb.MultinomialNB(alpha=0.5),
        lb.ComplementNB(norm=True),
        lb.ComplementNB(class_prior=[0.7, 0.2, 0.1]),
        lb.BernoulliNB(binarize=1.0),
        lb.CategoricalNB(),
        make_pipeline(StandardScaler(), lb.GaussianNB()),
        VotingClassifier(
            [("g", lb.GaussianNB()), ("m", lb.MultinomialNB())],
            voting="soft",
            flatten_transform=False,
        ),
    ],
    ids=repr,
)
def test_skl2onnx_converts_the_drop_in_classes(model):
    X, y = codes()
    model.fit(X, np.array(["a", "b", "c"])[y])
    labels, by_class = converted(model, X)
    expected = model.predict_proba(X)
    assert_allclose([[row[name] for name in "abc"] for row in by_class], expected, atol=1e-5)
    assert labels.tolist() == model.predict(X).tolist()
    assert_allclose(converted(model, X, options={"zipmap": False})[1], expected, atol=1e-5)


def test_skl2onnx_refuses_categories_that_are_no_codes():
    X, y = codes()
    with pytest.raises(DataError, match="numbered from 0"):
        converted(lb.CategoricalNB().fit(np.array(list("abcde"))[X.astype(int)], y), X)


@pytest.mark.parametrize(
    "imports",
    [
        "import skl2onnx; from ladybayes import GaussianNB",
        "from ladybayes import GaussianNB; assert 'onnx' not in sys.modules; import skl2onnx",
    ],
)
def test_skl2onnx_may_be_imported_first_or_last(imports):
    check = "assert skl2onnx.get_model_alias(GaussianNB) == 'LadybayesGaussianNB'"
    subprocess.run([sys.executable, "-c", f"import sys; {imports}; {check}"], check=True)
