"""The report in headless Chromium, used as a reader would use it."""

import datetime as dt
import io
import os
import re
import shutil

import numpy as np
import polars as pl
import pytest
from matplotlib.image import imread

import ladybayes as lb
from ladybayes.families.bernoulli import Presence
from ladybayes.pages.report import what_if

UNSEEN = "(a value never seen)"
TYPE_IN = """(cells) => {
  for (const label of document.querySelectorAll("#fields label")) {
    const box = label.control, cell = new Map(cells).get(label.textContent);
    if (cell === undefined || box.disabled) continue;
    box.value = cell ?? (box.options ? "(missing)" : "");
    box.dispatchEvent(new Event("input", { bubbles: true }));
  }
}"""
CHANCES = "(bars) => bars.map((bar) => [+bar.dataset.label, +bar.dataset.probability])"


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed.")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-gpu"]
        yield playwright.chromium.launch(executable_path=program, args=flags)


@pytest.fixture
def opened(browser, tmp_path):
    """Makes a report and opens it at phone width. It must raise no error and fetch nothing."""
    page = browser.new_page(viewport={"width": 360, "height": 740}, timezone_id="Asia/Shanghai")
    faults, path = [], tmp_path / "report.html"
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.url == path.as_uri() or faults.append(request.url))

    def open_report(table, model, target="y"):
        page.goto(lb.report(table, target, path, model).as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert page.evaluate("[...document.images].every((image) => image.naturalWidth)")
        return page

    yield open_report
    page.close()
    assert not faults


def assert_agrees(page, model, row):
    chances = model.predict_proba(row)[0]
    shown = page.eval_on_selector_all("#chances .bar", CHANCES)
    assert len(shown) == len(chances)
    assert [chance for _, chance in sorted(shown)] == pytest.approx(chances, abs=1e-6)
    predicted = page.locator("#prediction").text_content()
    assert predicted == (model.predict(row)[0] or "Too unsure to say")
    return predicted


def type_in(page, cells):
    def spelled(cell):
        return cell.isoformat() if isinstance(cell, dt.date) else cell

    page.evaluate(TYPE_IN, [[name, spelled(cell)] for name, cell in cells.items()])


def start_from_a_mistake(page):
    page.locator("[data-start]").first.click()
    return int(re.search(r"\d+", page.locator(".mistake h3").first.inner_text())[0]) - 1


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    y = random.integers(0, 3, 300)

    def noisy(shift=0.5):
        return random.normal(shift * y, 1)

    start = dt.datetime(2020, 1, 1)
    return pl.DataFrame(
        {
            "gappy": pl.Series(np.where(noisy() > 1.8, np.nan, noisy(1))).fill_nan(None),
            "far": 1e9 + noisy(),
            **{name: np.exp(noisy()) for name in ("lognormal", "gamma", "exponential")},
            **{name: noisy() for name in ("kde", "histogram", "bernoulli")},
            **{name: random.poisson(2 + y) for name in ("poisson", "u", "v")},
            "sort": [["a", "b", "c", None][int(each) % 4] for each in noisy(1)],
            "day": [start.date() + dt.timedelta(days=int(90 * each)) for each in noisy()],
            "moment": [start + dt.timedelta(minutes=int(300 * each)) for each in noisy()],
            "note": [f"it was {['cold', 'mild', 'hot'][int(each) % 3]}" for each in noisy(1)],
            "y": np.array(["low", "middle", "top"])[y],
        }
    )


NAMED = ["lognormal", "gamma", "exponential", "kde", "histogram", "bernoulli", "poisson"]
EVERY_FORM = {name: name for name in NAMED} | {"u": "multinomial", "v": "multinomial"}
ODD_CELLS = [
    {"gappy": 1e6, "far": 0.0, "lognormal": 0.0, "gamma": -1.0, "exponential": -1.0},
    {"gappy": -4.0, "poisson": 2.5, "kde": 1e9, "histogram": -1e9, "bernoulli": 0.0, "u": 0.5},
    {"sort": UNSEEN, "day": dt.date(1900, 1, 1), "moment": dt.datetime(2020, 1, 1, 3, 4, 5)},
]


@pytest.mark.parametrize(
    "options",
    [
        {"min_confidence": 0.7},
        {
            "weights": None,
            "pairs": [("gappy", "sort"), ("day", "kde")],
            "costs": {("top", "low"): 30, ("top", "middle"): 30},
        },
        {"weights": None, "families": dict.fromkeys(["gappy", "far", "kde"], "joint_gaussian")},
    ],
)
def test_the_form_agrees_with_python_for_every_form_of_term(opened, table, options):
    X, families = table.drop("y"), EVERY_FORM | {"note": "text"} | options.get("families", {})
    model = lb.NaiveBayes(**options | {"families": families}).fit(X, table["y"])
    page = opened(table, model)
    start = X.row(start_from_a_mistake(page), named=True)
    assert_agrees(page, model, [start])

    others = X.head(12).to_dicts()
    predictions = set()
    for cells in [*others, *(others[0] | odd for odd in ODD_CELLS), dict.fromkeys(others[0])]:
        type_in(page, cells)
        predictions.add(assert_agrees(page, model, [start | cells]))
    assert len(predictions) > 2


def test_the_form_agrees_on_interactions_and_parts_of_dates(opened):
    random, hours = np.random.default_rng(0), np.arange(3000)
    a, b, c = random.normal(size=(3, 3000))
    y = np.where((a * b > 0) & (c > -1) | (hours % 24 > 19), "yes", "no")
    X = pl.DataFrame({"a": a, "b": b, "c": c, "at": (3_600_000 * hours).astype("datetime64[ms]")})
    model = lb.NaiveBayes(interactions="auto").fit(X, y)
    assert {"at (hour)", "a × b"} <= set(model.explain(X[:1]).terms)
    page = opened(X.with_columns(y=y), model)
    for cells in [*X[::401].to_dicts(), X.row(0, named=True) | {"at": dt.datetime(2030, 1, 1, 22)}]:
        type_in(page, cells)
        assert_agrees(page, model, [cells])


def test_weak_columns_are_held_fixed_once_the_form_is_full(opened, table, monkeypatch):
    monkeypatch.setattr(what_if, "_MOST_FIELDS", 1)
    table = table.select("gappy", "sort", "kde", "y").with_columns(
        kde=pl.lit(np.inf), gappy=pl.col("gappy") + 3 * (pl.col("y") == "top")
    )
    X = table.drop("y")
    model = lb.NaiveBayes(weights=None, pairs=[("gappy", "sort")]).fit(X, table["y"])
    page = opened(table, model)
    start = X.row(start_from_a_mistake(page), named=True)
    assert page.get_by_label("sort", exact=True).is_disabled()
    page.get_by_label("gappy", exact=True).fill("0.25")
    assert_agrees(page, model, [start | {"gappy": 0.25}])


def test_a_group_of_flags_and_a_threshold(opened, table, monkeypatch):
    monkeypatch.setattr(what_if, "_MOST_FIELDS", 2)
    X, y = table.select("gappy", "kde", "histogram"), np.where(table["y"] == "top", "yes", "no")
    model = lb.NaiveBayes(Presence(), weights=None, threshold=0.25).fit(X, y)
    page = opened(X.with_columns(y=y), model)
    start = X.row(start_from_a_mistake(page), named=True)
    predictions = set()
    for gappy, kde in [(1, 1), (-1, 1), (None, 0), (-1, -1)]:
        type_in(page, cells := {"gappy": gappy, "kde": kde})
        predictions.add(assert_agrees(page, model, [start | cells]))
    assert predictions == {"no", "yes"}


@pytest.fixture
def simple(opened, table):
    X = table.select("gappy", "kde", "histogram", "gamma", "sort", "u", "v", "day")
    model = lb.NaiveBayes(dict.fromkeys("uv", "multinomial"), weights=None).fit(X, table["y"])
    page = opened(X.with_columns(y=table["y"]), model)
    return page, model, X


def test_the_boxes_and_the_answer_agree_after_back_and_forward(simple):
    page, model, X = simple

    def assert_boxes_agree():
        page.wait_for_timeout(100)  # a browser puts old values back after the page has loaded
        cells = {name: page.get_by_label(name, exact=True).input_value() for name in X.columns}
        cells = {name: None if cell == "(missing)" else cell for name, cell in cells.items()}
        assert_agrees(page, model, [cells])

    page.goto(page.url + "#what-if")
    page.get_by_label("gappy", exact=True).fill("-2.5")
    page.get_by_label("sort", exact=True).select_option("c")
    for step in (page.go_back, page.go_forward, page.reload):
        step()
        assert_boxes_agree()
    page.get_by_label("gappy", exact=True).fill("-2.5")
    page.go_back(), page.go_back(), page.go_forward()  # out of the page, and in again
    assert_boxes_agree()


def test_a_bad_or_far_value_gets_a_message_and_can_be_reset(simple):
    page, _model, _X = simple
    before = page.locator("#chances").inner_text()
    for name, typed, message, is_answered in [
        ("gappy", "12-3", "not a number", False),
        ("gappy", "33,6", "no comma", False),
        ("u", "-1", "cannot be negative", False),
        ("gappy", "-50", "Nearly all rows lie between", True),
        ("gappy", "999999999", "Nearly all rows lie between", True),
    ]:
        box = page.get_by_label(name, exact=True)
        box.fill(typed)
        assert message in page.locator("#" + box.get_attribute("aria-describedby")).inner_text()
        assert page.locator("#chances").is_visible() == is_answered
        page.get_by_role("button", name="Reset").click()
        assert page.locator("#chances").inner_text() == before
        assert not any(page.locator(".message").all_inner_texts())


def test_a_field_that_takes_the_focus_is_not_behind_the_answer(simple):
    page, _model, X = simple
    page.set_viewport_size({"width": 360, "height": 480})
    page.locator(".controls > *").last.focus()
    for _step in X.columns:
        page.keyboard.press("Shift+Tab")
        answer = page.locator("#answer").bounding_box()
        top = page.evaluate("document.activeElement.getBoundingClientRect().top")
        assert answer["y"] + answer["height"] <= top < 480


def test_a_dark_page_has_dark_pictures(simple):
    page, _model, _X = simple
    for scheme, is_dark in ("light", False), ("dark", True):
        page.emulate_media(color_scheme=scheme)
        for part in (page.locator("#verdict"), page.locator("#evaluation img").first):
            assert (np.median(imread(io.BytesIO(part.screenshot()))[..., :3]) < 0.3) == is_dark


def test_names_and_values_stay_text(opened):
    names = [
        "</script><img src=x>",
        "__proto__",
        "\"'{{ 7*7 }}`${x}`",
        "<!-- $\\a$ 温度\u2028&amp;",
    ]
    random = np.random.default_rng(0)
    y = random.integers(0, 2, 120)
    X = {name: [names[at] for at in y + random.integers(0, 3, 120)] for name in names}
    X["w" * 300] = random.normal(y, 1)
    labels = [names[at] for at in y]
    model = lb.NaiveBayes(dict.fromkeys(names, "categorical"), weights=None).fit(X, labels)
    page = opened(X | {"<i>y": labels}, model, "<i>y")

    assert page.locator("h1").text_content() == page.title() == "Predicting <i>y"
    assert page.locator("script").count() == 2 and not page.locator("img[src=x]").count()
    assert set(page.locator("#fields label").all_text_contents()) > set(names)
    assert set(page.locator("#columns [scope=row]").all_text_contents()) > set(names)
    start = {name: cells[start_from_a_mistake(page)] for name, cells in X.items()}
    for value in names:
        type_in(page, cells := dict.fromkeys(names, value))
        assert_agrees(page, model, [start | cells])
