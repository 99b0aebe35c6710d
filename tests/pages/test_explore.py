import numpy as np
import pytest
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure

import ladybayes as lb

SMALL = {
    "size": [1.5, None, 3.5, 4.5, 1.5],
    "<b>sort</b>": ["a", "b", None, None, "a"],
    "label": ["no", "no", "yes", None, "no"],
}


def test_facts_are_the_same_from_every_frame(frame):
    found = lb.explore(frame(SMALL), "label")
    assert found.shape == (5, 3)
    assert found.columns == [("size", "number", 1, 3), ("<b>sort</b>", "category", 2, 2)]
    assert found.class_counts == {"no": 3, "yes": 1}


def test_it_prints_and_displays():
    found = lb.explore(SMALL, "label")
    lines = [line.split() for line in str(found).splitlines()]
    assert ["1.5", "a", "no"] in lines
    assert ["yes", "1", "25.0%"] in lines
    assert "Rows with no label: 1." in str(found)
    shown = found._repr_html_()
    assert "&lt;b&gt;sort" in shown and "<b>" not in shown and "<img" in shown


def test_it_speaks_chinese():
    assert str(lb.explore(SMALL, "label", lang="zh")).startswith("共 5 行、3 列。")


def test_a_large_table_is_cut_to_its_strongest_columns_and_says_so():
    random = np.random.default_rng(0)
    y = (np.arange(5000) % 2) + 2 * (np.arange(5000) < 10)
    table = {f"c{at}": random.normal(y * (at >= 4), 1) for at in range(12)}
    found = lb.explore({"id": np.arange(5000), **table, "y": y}, "y", most_rows=200)
    ax = found.plot(Figure().add_subplot())
    texts = {text.get_text() for text in ax.texts}
    assert "dots are a sample of 200 of 5,000 rows; the 8 strongest of 13 columns" in texts
    assert texts & {"id", *table} == {f"c{at}" for at in range(4, 12)}
    dots = [each for each in ax.collections if isinstance(each, PathCollection)]
    assert sum(len(each.get_offsets()) for each in dots) == 200 * 8 * 7
    assert len({tuple(each.get_facecolor()[0]) for each in dots}) == 4  # the rare classes too


def test_there_is_a_matrix_for_all_classes_and_one_for_each(cli, ladybug_csv, tmp_path):
    for name in ("page.html", "all.svg", "all.png"):
        run = cli("explore", ladybug_csv, "--target", "冬眠", "-o", tmp_path / name)
        assert run.out.startswith("11 rows and 3 columns.")
    assert (tmp_path / "page.html").read_text("utf-8").count("<img") == 3
    picture = (tmp_path / "all.svg").read_text("utf-8")
    assert "All classes" in picture and picture.count(">温度<") == 2 * 3
    assert (tmp_path / "all.png").read_bytes().startswith(b"\x89PNG")


def test_a_page_of_many_classes_and_columns_stays_small_and_says_what_it_leaves_out(tmp_path):
    random, y = np.random.default_rng(0), np.arange(4000) % 40
    table = {f"c{at}": random.uniform(size=4000) + y % (at + 2) / 9 for at in range(14)}
    lb.explore(table | {"y": y}, "y", tmp_path / "page.html", columns=list(table))
    page = (tmp_path / "page.html").read_text("utf-8")
    assert len(page) < 3_000_000 and page.count("<img") > 2
    assert f"the {page.count('<img') - 1} largest of 40 classes" in page


def test_identifiers_never_show_and_rows_and_columns_can_be_left_out(cli, tmp_path):
    rows = [f"p{at}@example.org,{at % 7}.25,ward{at % 3},{at % 2},{at % 2}" for at in range(90)]
    (tmp_path / "t.csv").write_text("\n".join(["mail,size,ward,copy,y", *rows]))

    def shown(*options):
        run = cli("explore", tmp_path / "t.csv", "-t", "y", "-o", tmp_path / "t.html", *options)
        return run.out + (tmp_path / "t.html").read_text("utf-8")

    plain = shown()
    assert "example.org" not in plain and "4.25" in plain and "ward1" in plain
    assert plain.count("“copy” alone gives the label away") == 2
    assert "4.25" not in shown("--no-rows") and "4.25" not in shown("--first-rows", 2)
    assert "ward1" not in shown("--ignore", "ward")


@pytest.mark.parametrize(
    "addresses",
    [
        [f"p{at}@example.org" for at in range(12)],
        [f"p{at // 3}@example.org" for at in range(300)],
        [None if at % 3 else f"p{at}@example.org" for at in range(60)],
        [f"given.family{at % 250}@accounts.department.example.org" for at in range(300)],
    ],
)
def test_addresses_stay_out_though_they_are_few_repeated_sparse_or_long(addresses):
    random = np.random.default_rng(0)
    y = random.integers(0, 2, len(addresses))
    printed = str(lb.explore({"mail": addresses, "x": random.normal(y), "y": y}, "y"))
    assert "@" not in printed and "Columns not shown: “mail”." in printed


def test_a_table_with_nothing_to_draw_still_has_a_page(tmp_path):
    table = {"same": [1, 1, 1, 1], "y": ["a", "b", "a", "b"]}
    lb.explore(table, "y", tmp_path / "page.html")
    assert "<img" not in (tmp_path / "page.html").read_text("utf-8")
    with pytest.raises(lb.DataError, match="no column"):
        lb.explore(table, "y", tmp_path / "all.png")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((SMALL, "lable"), "Did you mean 'label'"),
        ((SMALL, "label", "out.csv"), r"\.html, \.png or \.svg"),
        (({"y": [1, 2]}, "y"), "no column besides"),
        (({"x": [1, 2], "y": [None, None]}, "y"), "No row has a label"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(lb.LadybayesError, match=message):
        lb.explore(*arguments)


def test_a_files_target_may_be_given_by_position(tmp_path):
    (tmp_path / "t.csv").write_text("x,y\n1,a\n")
    found = lb.explore(tmp_path / "t.csv", 1)
    assert found.class_counts == {"a": 1}
    assert str(found).startswith("1 row and 2 columns.")
