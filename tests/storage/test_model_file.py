import dataclasses
import datetime
import json
import pickle
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from numpy.testing import assert_allclose, assert_array_equal

import ladybayes as lb
from ladybayes.families.base import FAMILIES
from ladybayes.storage import file, format_1

RELEASED = Path(__file__).parents[1] / "released"


@pytest.fixture
def saved(tmp_path):
    X = {"x": [1.25, 3.5, 5.75, 7.125], "kind": list("ppqq")}
    lb.NaiveBayes().fit(X, list("aabb")).save(tmp_path / "model.lbm")
    return tmp_path / "model.lbm"


def forge(source, target, change):
    """Write an altered model with a checksum that matches."""
    tensors = safetensors.numpy.load(source.read_bytes())
    del tensors["sha256"]
    description = json.loads(tensors["ladybayes"].tobytes())
    change(description, tensors)
    tensors["ladybayes"] = np.frombuffer(json.dumps(description).encode(), np.uint8)
    target.write_bytes(safetensors.numpy.save(tensors | {"sha256": file._checksum(tensors)}))
    return target


def places(node):
    """Every (container, key) in a JSON document."""
    for key in list(node) if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


@pytest.mark.parametrize("path", sorted(RELEASED.glob("*.lbm")), ids=lambda path: path.name)
def test_released_models_open_whole(path):
    model, record = lb.load(path), json.loads(path.with_suffix(".json").read_text(encoding="utf-8"))
    assert_allclose(model.predict_proba(record["rows"]), record["probabilities"], atol=1e-9)
    assert model.predict(record["rows"]).tolist() == record["predictions"]
    assert model.summary()["family"].to_list() == record["families"]
    if model.model_.plan.adds_up:
        before = model.class_count_.sum()
        model.partial_fit(record["rows"][:1], model.classes_[:1])
        assert model.class_count_.sum() == before + 1


def test_a_released_model_remembers_how_its_file_was_written(tmp_path):
    (tmp_path / "new.csv").write_text("mass,day\n-999,01/02/2024\n")
    read = lb.read_table(tmp_path / "new.csv", like=lb.load(RELEASED / "format-1-file.lbm"))
    assert read.rows() == [(None, datetime.date(2024, 2, 1))]


def test_the_released_models_cover_every_family_of_format_1():
    models = map(lb.load, RELEASED.glob("**/*.lbm"))
    covered = {part.family.tag for model in models for part in model.model_.plan.parts}
    assert covered == set(format_1._FAMILY_TAGS.values())


def test_a_family_keeps_its_tag_and_the_names_of_its_settings():
    """A family may gain settings. To lose or rename one, migrate the saved models that hold it."""
    stored = json.loads((RELEASED / "family-settings.json").read_text(encoding="utf-8"))
    for tag, names in stored.items():
        assert set(names) <= {field.name for field in dataclasses.fields(FAMILIES[tag])}


@pytest.fixture
def mixed():
    random = np.random.default_rng(0)
    y = np.arange(300) % 3
    X = {
        "bell": random.normal(y, 1 + y).tolist(),
        "hump": random.normal(y * random.choice([-2, 2], 300), 0.4).tolist(),
        "kind": [f"k{code}" for code in random.binomial(4, 0.2 + 0.2 * y)],
        "note": [" ".join(f"w{word}x" for word in random.poisson(3 + c, 5)) for c in y],
        "count": random.poisson(1 + y).tolist(),
    }
    families = {"note": "text", "count": "poisson"}
    return lb.NaiveBayes(families, pairs=[("bell", "kind")]).fit(X, y), X


def test_a_loaded_model_scores_and_shows_itself_with_no_family_code(mixed, monkeypatch, tmp_path):
    model, X = mixed
    model.save(tmp_path / "m.lbm")
    expected = model.predict_proba(X), model.summary(), model.explain(X).contributions
    released = lb.load(RELEASED / "format-1" / "automatic.lbm").summary()

    def refuse(*_):
        raise AssertionError("family code ran")

    for family in FAMILIES.values():
        for method in "term", "terms", "parameters", "modelled":
            monkeypatch.setattr(family, method, refuse)
    assert lb.load(RELEASED / "format-1" / "automatic.lbm").summary().equals(released)
    for loaded in (
        lb.load(tmp_path / "m.lbm"),
        pickle.loads(pickle.dumps(lb.load(tmp_path / "m.lbm"))),
    ):
        assert_array_equal(loaded.predict_proba(X), expected[0])
        assert loaded.summary().equals(expected[1])
        assert_array_equal(loaded.explain(X).contributions, expected[2])
        assert loaded.set_params(priors="uniform").parameters("count")["rate"][0] > 0
        lb.plots.nomogram(loaded)
        lb.plots.distributions(loaded, X, np.arange(300) % 3)
    assert "SELECT" in lb.load(RELEASED / "format-1" / "pairs.lbm").to_sql()


def test_a_user_s_family_is_not_taken_for_ours(saved, monkeypatch):
    @dataclasses.dataclass(frozen=True)
    class Gaussian(lb.families.Gaussian):
        def deviation(self, moments):
            return 3 * super().deviation(moments)

    X, y = [[1.0], [2.0], [4.0], [6.0]], list("aabb")
    for family in lb.families.Gaussian(), Gaussian():
        model = lb.NaiveBayes(family, weights=None).fit(X, y)
        model.save(saved)
        grown = lb.load(saved).partial_fit(X, y)
        assert type(grown.families) is type(family)
        assert_allclose(grown.predict_proba(X), model.predict_proba(X))

    monkeypatch.delitem(FAMILIES, Gaussian.tag)
    assert_array_equal(lb.load(saved).predict_proba(X), model.predict_proba(X))
    many = X * 20  # enough to be watched for drift
    assert_array_equal(lb.load(saved).predict_proba(many), model.predict_proba(many))
    with pytest.raises(lb.ModelFileError, match=r"cannot learn more.*Gaussian.* not installed"):
        lb.load(saved).partial_fit(X, y)


def test_a_model_with_no_rows_is_saved_and_filled(mixed, saved):
    model, X = mixed
    model.empty_copy().save(saved)
    with pytest.raises(lb.DataError, match="no rows"):
        lb.load(saved).predict(X)
    filled = lb.load(saved).partial_fit(X, np.arange(300) % 3)
    assert_allclose(filled.predict_proba(X), model.predict_proba(X), atol=1e-12)


def test_saving_is_repeatable_and_keeps_the_parameters(saved, tmp_path):
    lb.load(saved).save(tmp_path / "again.lbm")
    assert (tmp_path / "again.lbm").read_bytes() == saved.read_bytes()
    assert lb.load(saved).get_params() == lb.NaiveBayes().get_params()


def test_what_plain_json_cannot_hold_is_kept(saved):
    name, y = "x\udc80", [name for name in ("a\udc81", "b") for _ in range(3)]
    X = {name: [1.0, 2.0, 3.0, 7.0, 8.0, 9.0], "z": [0, 1, 0, 1, 1, 1]}
    for columns, labels in (X, y), ({"x": X[name], "z": X["z"]}, list("aaabbb")):
        family = lb.families.Bernoulli(threshold=-np.inf)
        model = lb.NaiveBayes({"z": family}).fit(columns, labels)
        model.save(saved)
        assert lb.load(saved).families == {"z": family}
        grown = lb.load(saved).partial_fit(columns, labels)
        assert_array_equal(grown.predict(columns), labels)


def test_no_training_row_is_saved(tmp_path):
    X, y = np.random.default_rng(0).normal(size=(500, 2)) ** 3, np.arange(500) % 2
    lb.NaiveBayes({0: "gaussian"}).fit(X, y).save(tmp_path / "m.lbm")
    content = (tmp_path / "m.lbm").read_bytes()
    assert not [x for x in X[:, 0].tolist() if np.float64(x).tobytes() in content]
    assert sum(repr(x).encode() in content for x in X.ravel().tolist()) <= 2  # a column's range


def test_any_cut_or_changed_byte_is_noticed(saved):
    content = saved.read_bytes()
    flips = (
        content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :]
        for at in range(0, len(content), 7)
    )
    for damaged in *(content[:at] for at in range(0, len(content), 31)), *flips, content + b"0":
        saved.write_bytes(damaged)
        with pytest.raises(lb.ModelFileError):
            lb.load(saved)


def test_a_newer_format(saved):
    forge(saved, saved, lambda _, tensors: tensors.update(format=np.array([3])))
    with pytest.raises(lb.ModelFileError, match=r"format 3.*Upgrade"):
        lb.load(saved)


def test_what_a_newer_release_added_asks_for_an_upgrade(saved):
    forge(saved, saved, lambda document, _: document["scoring"].update(novelty=1))
    with pytest.raises(lb.ModelFileError, match="unknown field `novelty`"):
        lb.load(saved)
    forge(saved, saved, lambda document, _: document.update(release="12.0.0"))
    with pytest.raises(lb.ModelFileError, match=r"12\.0\.0.*Upgrade"):
        lb.load(saved)


def test_a_pickle_is_not_opened(saved):
    saved.write_bytes(pickle.dumps(lb.load(saved)))
    with pytest.raises(lb.ModelFileError, match="not a ladybayes model"):
        lb.load(saved)


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("seed", range(4))
def test_a_forged_file_is_refused_or_scores_soundly(seed, version, tmp_path):
    random = np.random.default_rng(seed)
    junk = [None, -1, 0, 2.5, 1e300, "", "x", [], [[]], {}, {"float": "nan"}, {"array": "0"}, True]
    source = RELEASED / f"format-1-{['automatic', 'named'][seed % 2]}.lbm"
    rows = json.loads(source.with_suffix(".json").read_text(encoding="utf-8"))["rows"]
    if version == 2:
        lb.load(source).save(source := tmp_path / "second.lbm")

    def change(description, tensors):
        if random.random() < 0.8:
            spots = [
                (node, key) for node, key in places(description) if isinstance(key, str) or key < 3
            ]
            node, key = spots[random.integers(len(spots))]
            node[key] = junk[random.integers(len(junk))]
        else:
            name = random.choice(sorted(tensors.keys() - {"format", "ladybayes"}))
            array = tensors[name]
            tensors[name] = [array[1:], -array, array + np.inf, array.ravel()][random.integers(4)]

    refused = 0
    for _ in range(40):
        try:
            model = lb.load(forge(source, tmp_path / "forged.lbm", change))
            assert_allclose(model.predict_proba(rows).sum(axis=1), 1)
            assert len(model.predict(rows)) == len(rows)
            assert len(model.summary())
        except lb.LadybayesError:
            refused += 1
    assert refused > 10


@pytest.mark.parametrize("n_rows", [1, 3])
@pytest.mark.parametrize("method", ["predict", "predict_proba", "predict_frame", "explain"])
def test_evidence_that_overflows_is_an_error(method, n_rows, saved):
    def change(document, tensors):
        tensors["numbers"] = tensors["numbers"].copy()
        for terms in document["scoring"]["terms"]:
            start, size = terms["form"]["table"]
            tensors["numbers"][start : start + size] = 1e308

    X = np.array([[0, 1], [1, 0], [1, 1]])
    lb.NaiveBayes("categorical", weights=None).fit(X, list("aab")).save(saved)
    with pytest.raises(lb.DataError, match="too large to work out"):
        str(getattr(lb.load(forge(saved, saved, change)), method)(X[:n_rows]))


@pytest.mark.parametrize(
    ("field", "junk"), [("mean", 1e308), ("count", -1.0), ("products", np.nan)]
)
def test_an_unsound_state_is_refused_when_the_model_is_to_learn(field, junk, saved):
    X, y = np.random.default_rng(0).normal(size=(40, 2)), np.arange(40) % 2
    model = lb.NaiveBayes("joint_gaussian").fit(X, y)
    model.save(saved)

    def change(document, tensors):
        ((_family, (part,)),) = document["state"]["parts"]
        start, size = part["tallies"][0][field]
        tensors["numbers"] = tensors["numbers"].copy()
        tensors["numbers"][start : start + size] = junk

    loaded = lb.load(forge(saved, saved, change))
    assert_array_equal(loaded.predict_proba(X), model.predict_proba(X))
    with pytest.raises(lb.ModelFileError, match="cannot learn more"):
        loaded.partial_fit(X, y)


@pytest.mark.parametrize(("field", "junk"), [("threshold", {"kind": "date"}), ("ignored", "x")])
def test_a_field_of_the_wrong_type(field, junk, tmp_path):
    def change(description, _):
        for node, key in places(description):
            if key == field:
                node[key] = junk

    with pytest.raises(lb.ModelFileError):
        lb.load(forge(RELEASED / "format-1-sparse.lbm", tmp_path / "forged.lbm", change))


def test_a_failed_save_leaves_the_old_file(saved):
    class Label:
        pass

    content = saved.read_bytes()
    with pytest.raises(lb.SettingError, match="cannot hold"):
        lb.NaiveBayes().fit([[1], [2]], [Label(), Label()]).save(saved)
    assert (saved.read_bytes(), [*saved.parent.iterdir()]) == (content, [saved])
