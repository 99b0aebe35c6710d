import xml.etree.ElementTree as ET

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.patches import StepPatch
from matplotlib.text import Text
from scipy import stats
from sklearn import metrics

import ladybayes as lb
from ladybayes import plots
from ladybayes.data.schema import Kind
from ladybayes.display import colours
from ladybayes.plots import canvas, fonts
from ladybayes.plots.phrases import as_phrases, by_clause

PNG = b"\x89PNG"


@pytest.fixture
def ax():
    return Figure().add_subplot()


@pytest.fixture(scope="module")
def rows():
    random = np.random.default_rng(0)
    y = random.integers(0, 2, 400)
    X = {
        "size": random.lognormal(y / 2, 0.4),
        "visits": random.poisson(2 + 2 * y),
        "sort": np.where(random.random(400) < 0.3 + 0.4 * y, "round", "flat"),
    }
    return X, y


@pytest.fixture(scope="module")
def model(rows):
    return lb.NaiveBayes(weights=None, pairs=[("size", "sort")]).fit(*rows)


@pytest.fixture(scope="module")
def result(rows):
    return lb.evaluate(lb.NaiveBayes(weights=None), *rows, repeats=5)


def texts(plot):
    return [text.get_text() for text in plot.findobj(Text)]


def svg_texts(plot, path):
    plots.save(plot, path)
    return ["".join(each.itertext()) for each in ET.parse(path).findall(".//{*}text")]


def test_waterfall_ends_at_the_log_odds(model, rows, ax):
    assert plots.waterfall(model, rows[0], 3, label=1, most=2, ax=ax) is ax
    *steps, total = ax.patches
    chances = model.predict_proba(rows[0])[3]
    assert total.get_width() == pytest.approx(np.log(chances[1] / chances[0]))
    assert steps[-1].get_x() + steps[-1].get_width() == pytest.approx(total.get_width())
    assert "2 other terms" in texts(ax)


def test_waterfall_takes_an_explanation_or_the_engines_model(model, rows):
    plain = plots.waterfall(model.model_, rows[0], 5, ax=Figure().add_subplot())
    explained = plots.waterfall(model.explain(rows[0]), row=5, ax=Figure().add_subplot())
    assert texts(plain) == texts(explained)


@pytest.mark.parametrize(
    ("family", "fitted"),
    [
        ("gaussian", lambda own: stats.norm(own.mean(), own.std())),
        ("exponential", lambda own: stats.expon(0, own.mean())),
        ("lognormal", lambda own: stats.lognorm(np.log(own).std(), 0, stats.gmean(own))),
        ("gamma", lambda own: stats.gamma(*stats.gamma.fit(own, floc=0))),
    ],
)
def test_distribution_draws_the_familys_density(rows, ax, family, fitted):
    X, y = {"size": rows[0]["size"]}, rows[1]
    plots.distribution(lb.NaiveBayes(family).fit(X, y), X, y, "size", ax=ax)
    width = np.diff(ax.findobj(StepPatch)[0].get_data().edges)[0]
    for label, line in enumerate(ax.lines):
        expected = fitted(X["size"][y == label]).pdf(line.get_xdata()) * width
        assert line.get_ydata() == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("family", ["auto", "kde", "histogram", "poisson"])
def test_a_fitting_distribution_lies_on_its_histogram(rows, ax, family):
    X, y = {"x": rows[0]["visits" if family == "poisson" else "size"]}, rows[1]
    plots.distribution(lb.NaiveBayes(family).fit(X, y), X, y, "x", ax=ax)
    for line, bars in zip(ax.lines, ax.findobj(StepPatch), strict=True):
        observed, edges, _ = bars.get_data()
        fitted = np.interp((edges[:-1] + edges[1:]) / 2, *line.get_data())
        assert np.abs(fitted - observed).sum() < 0.35


def test_nomogram_places_values_at_their_log_odds(ax):
    X, y = {"sort": ["a", "a", "a", "b", "a", "b", "b", "b"]}, [0, 0, 0, 0, 1, 1, 1, 1]
    plots.nomogram(lb.NaiveBayes("categorical", weights=None).fit(X, y), ax=ax)
    places = {text.get_text(): text.get_position()[0] for text in ax.texts}
    assert [places["a"], places["b"]] == pytest.approx([-np.log(2), np.log(2)])
    assert places["75%"] == pytest.approx(np.log(3))


def test_effect_is_the_columns_contribution(model, rows, ax):
    plots.effect(model, "visits", rows[0], ax=ax)
    visits, log_odds = ax.lines[0].get_data()
    why = model.explain({"visits": visits, "size": visits + 1, "sort": ["flat"] * len(visits)})
    assert log_odds == pytest.approx(
        np.diff(why.contributions[:, why.terms.index("visits")]).ravel()
    )


def test_a_pairs_effect_is_a_grid_of_its_contributions(model, rows, ax):
    plots.effect(model, "size × sort", ax=ax)
    why = model.explain(rows[0])
    log_odds = np.diff(why.contributions[:, why.terms.index("size × sort")])
    shaded = ax.collections[0].get_array()
    assert np.unique(shaded[shaded != 0].round(9).data) == pytest.approx(
        np.unique(log_odds.round(9))
    )
    assert {"size", "sort", "flat", "round"} <= set(texts(ax))


@pytest.mark.parametrize(
    ("days", "label"), [(0.9, "01-01 12"), (8, "2020-01-05"), (300, "2020-07"), (2000, "2022")]
)
def test_dates_get_a_few_round_labels(days, label):
    _, labels = canvas.round_values(18262, 18262 + days, Kind.DATE, 6)
    assert label in labels and len(labels) <= 6


def test_curves_state_the_areas_that_scikit_learn_finds(result):
    truth, chance = result.held_out.truth, result.held_out.probabilities[:, 1]
    roc = plots.roc(result, ax=Figure().add_subplot())
    assert f"1 (AUC {metrics.roc_auc_score(truth, chance):.2f})" in texts(roc)
    assert np.trapezoid(*roc.lines[0].get_data()[::-1]) == pytest.approx(
        metrics.roc_auc_score(truth, chance), abs=0.005
    )
    curve = plots.precision_recall(result, ax=Figure().add_subplot())
    assert f"1 (mean {metrics.average_precision_score(truth, chance):.2f})" in texts(curve)


def test_gain_lift_and_ks_show_the_evaluation_s_figures(result):
    gain, lift, ks = (draw(result) for draw in (plots.gain, plots.lift, plots.ks))
    for ax, figures in (gain, result.pooled["gain"]), (lift, result.pooled["lift"]):
        drawn = np.interp(np.arange(1, 11) / 10, *ax.lines[0].get_data())
        assert drawn == pytest.approx(figures, abs=0.02)
    truth, chance = result.held_out.truth, result.probability_of(1)
    gap = stats.ks_2samp(chance[truth == 1], chance[truth == 0]).statistic
    assert np.ptp(ks.lines[2].get_ydata()) == pytest.approx(gap)


def test_a_weekday_is_drawn_by_name_and_in_order(ax):
    days = np.arange(2100) // 3
    y = np.random.default_rng(0).random(2100) < np.where((days + 3) % 7 == 5, 0.9, 0.2)
    model = lb.NaiveBayes().fit({"day": days.astype("datetime64[D]")}, y)
    plots.effect(model, "day (weekday)", ax=ax, lang="zh")
    assert [label.get_text() for label in ax.get_yticklabels()][::6] == ["周一", "周日"]
    assert np.argmax([bar.get_width() for bar in ax.patches]) == 5


def test_three_columns_are_listed_as_rules(ax):
    random = np.random.default_rng(0)
    X = dict(zip("abc", random.uniform(-1, 1, (3, 4000)), strict=True))
    y = (X["a"] > 0) & (X["b"] > 0) & (X["c"] > 0) | (random.random(4000) < 0.1)
    model = lb.NaiveBayes(interactions="auto").fit(X, y)
    why = model.explain(X)
    (name,) = (name for name in why.terms if name.count("×") == 2)
    plots.effect(model, name, ax=ax)
    log_odds = np.diff(why.contributions[:, why.terms.index(name)])[:, 0]
    for label, bar in zip(ax.get_yticklabels(), ax.patches, strict=True):
        holds = np.ones(4000, bool)
        for line in label.get_text().splitlines():
            column, *words = line.replace(":", "").replace("≤", "-1 to").split()
            low, high = (words[1], 1) if words[0] == ">" else words[::2]
            holds &= (X[column] > float(low)) & (X[column] <= float(high))
        assert bar.get_width() == pytest.approx(log_odds[holds].mean(), abs=0.05)


def test_a_joint_gaussian_is_drawn_around_most_of_each_class(ax):
    random, y = np.random.default_rng(0), np.arange(4000) % 2
    a, b, c = random.normal(size=(3, 4000))
    X = {"a": a + y, "b": b, "c": 3 * c + 5 * a * (2 * y - 1)}
    plots.effect(lb.NaiveBayes("joint_gaussian").fit(X, y), "a", ax=ax)
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("a", "c")
    for label, line in enumerate(ax.lines):
        inside = line.get_path().contains_points(np.c_[X["a"], X["c"]][y == label])
        assert inside.mean() == pytest.approx(0.8, abs=0.04)


def test_scraps_of_chinese_words_are_shown_as_their_phrase():
    texts = [f"{start}电话打不通，非常差{end}" for start in "他她你" for end in "啊吧呀"]
    assert as_phrases(["话打", "非", "常", "通非"], texts) == {0: "电话打不通", 1: "非常差"}
    assert as_phrases(["card", "my card", "cards"], []) == {0: "card", 2: "cards"}
    evidence = dict.fromkeys(["话打", "通非", "常", "ok"], np.ones(2))
    totals = {name: own[0] for name, own in by_clause(evidence, "电话打不通，非常差 OK").items()}
    assert totals == {"电话打不通": 2, "非常差": 1, "ok": 1}


def test_only_words_that_lean_beyond_chance_are_drawn(ax):
    random, y = np.random.default_rng(0), np.arange(600) % 2
    noise = [" ".join(f"w{at}" for at in random.integers(0, 60, 4)) for _row in y]
    X = {"t": [f"{['cold', 'warm'][label]} {words}" for label, words in zip(y, noise, strict=True)]}
    plots.effect(lb.NaiveBayes("text").fit(X, y), "t", ax=ax)
    assert {label.get_text() for label in ax.get_yticklabels()} == {"cold", "warm"}


def test_long_class_names_stay_distinct(rows, ax):
    y = np.array(["Customer account closed", "Customer account retained"])[rows[1]]
    plots.effect(lb.NaiveBayes().fit(rows[0], y), "sort", ax=ax)
    assert "closed" in ax.get_xlabel() and "retain" in ax.get_xlabel()
    result = lb.evaluate(lb.NaiveBayes(), rows[0], y)
    for draw in (plots.roc, plots.ks, plots.calibration):
        assert "retain" in " ".join(texts(draw(result, ax=Figure().add_subplot())))


def test_calibration_matches_scikit_learn(result, ax):
    from sklearn.calibration import calibration_curve

    trial = result.held_out
    was, said = calibration_curve(
        trial.truth, trial.probabilities[:, 1], n_bins=4, strategy="uniform"
    )
    assert plots.calibration(result, ax=ax).lines[1].get_xydata() == pytest.approx(np.c_[said, was])


def test_confusion_and_spread_count_every_split(result, ax):
    plots.confusion(result, ax=ax)
    assert [float(text.get_text()) for text in ax.texts] == result.confusion.ravel().tolist()
    spread = plots.accuracy_spread(result, ax=Figure().add_subplot())
    assert sum(bar.get_height() for bar in spread.patches) == 5


def test_26_classes_are_all_told_apart_and_drawn():
    assert len({(colours.colour(at), colours.marker(at)) for at in range(26)}) == 26
    y = np.arange(520) % 26
    X = {"x": y + np.random.default_rng(0).normal(size=520)}
    model = lb.NaiveBayes("gaussian").fit(X, y)
    for draw in (
        lambda ax: plots.distribution(model, X, y, "x", ax=ax),
        lambda ax: plots.effect(model, "x", ax=ax),
        lambda ax: plots.scatter_matrix(X, y, ax=ax),
    ):
        assert set(map(str, range(26))) <= set(texts(draw(Figure().add_subplot())))


def test_labels_stay_text_and_settings_stay_as_they_were(tmp_path):
    before = mpl.rcParams.copy()
    names = [r"$\bad{ or $", "_under", "<温度>&"]
    X, y = dict.fromkeys(names, names * 8), names * 8
    model = lb.NaiveBayes("categorical", weights=None).fit(X, y)
    for plot in (
        plots.waterfall(model, X),
        plots.nomogram(model),
        plots.distributions(model, X, y, names[:1]),
        plots.effect(model, names[0]),
        plots.scatter_matrix(X, y),
        plots.evaluation(lb.evaluate(model, X, y, folds=2)),
    ):
        written = " ".join(svg_texts(plot, tmp_path / "plot.svg"))
        assert all(name in written for name in names)
    assert mpl.rcParams.copy() == before


@pytest.fixture
def chinese():
    X, y = {"温度": ["零下", "零上"] * 5}, ["冬眠", "活动"] * 5
    fonts._family_for.cache_clear()
    yield lambda: plots.waterfall(lb.NaiveBayes().fit(X, y), X)
    fonts._family_for.cache_clear()


def test_chinese_needs_no_installed_font(chinese, monkeypatch, tmp_path):
    monkeypatch.setattr(fonts, "_families", fonts._packaged)
    # Matplotlib warns of each box that it draws, and warnings are errors here.
    chinese().figure.savefig(tmp_path / "own.png")
    assert (tmp_path / "own.png").read_bytes().startswith(PNG)


def test_with_no_font_at_all_svg_is_written_and_png_refused(chinese, monkeypatch, tmp_path):
    monkeypatch.setattr(fonts, "_families", list)
    assert "温度 = 零下" in svg_texts(chinese(), tmp_path / "plot.svg")
    with pytest.raises(lb.SettingError, match=r"boxes.*\.svg"):
        plots.save(chinese(), tmp_path / "plot.png")
    assert not (tmp_path / "plot.png").exists()


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda model, X, y: plots.waterfall(model, X, 400), "no row 400"),
        (lambda model, X, y: plots.waterfall(model), "needs a model and rows"),
        (lambda model, X, y: plots.distribution(model, X, y, "sise"), "Did you mean 'size'"),
        (lambda model, X, y: plots.distribution(model, X, y, "size × sort"), "plots.effect"),
        (lambda model, X, y: plots.nomogram(model, label=1, against=1), "two classes"),
        (lambda model, X, y: plots.nomogram(X), "not a dict"),
        (lambda model, X, y: plots.roc(model), "what evaluate returns"),
        (lambda model, X, y: plots.save(Figure(), "plot.gif"), ".png or .svg"),
    ],
)
def test_bad_input_is_named(model, rows, draw, message):
    with pytest.raises(lb.LadybayesError, match=message):
        draw(model, *rows)


def test_commands_draw(cli, ladybug_csv, tmp_path):
    model, table = tmp_path / "model.lbm", (ladybug_csv, "--target", "冬眠")
    assert cli("fit", *table, "-o", model).code == 0
    assert cli("explain", model, ladybug_csv, "-o", tmp_path / "why.png").code == 0
    assert cli("show", model, "-o", tmp_path / "model.svg").code == 0
    assert cli("evaluate", *table, "--repeats", 3, "--plot", tmp_path / "scores.svg").code == 0
    assert (tmp_path / "why.png").read_bytes().startswith(PNG)
    assert "chance of" in (tmp_path / "model.svg").read_text("utf-8")
    assert "Accuracy over 3 splits" in (tmp_path / "scores.svg").read_text("utf-8")
