"""Rows that are neither names nor data. Each message's advice is followed, and must work."""

import random
import re

import pytest

from ladybayes.errors import DataError
from ladybayes.io.frames import read_table

choose = random.Random(0).choice
ANSWERS = [
    f"{choose(['Agree', 'Disagree'])},{choose('dpq')},{choose(['a', 'b'])}" for _ in range(40)
]
NUMBERED = [f"{100 + n},{row}" for n, row in enumerate(ANSWERS)]
MESSAGES = [
    f"{choose(['ham', 'spam'])}\tSee you at {n}, if the train is on time" for n in range(30)
]


@pytest.fixture
def read(tmp_path):
    def read(lines, **options):
        (tmp_path / "t.csv").write_text("\n".join(lines), encoding="utf-8")
        return read_table(tmp_path / "t.csv", **options)

    return read


def advice(error, option):
    return int(re.search(rf"{option} (\d+)", str(error.value))[1])


@pytest.mark.parametrize(
    ("header", "extra", "rows"),
    [
        ("Do you agree?,Which one?,Why?", ["Response,Response,Response"], ANSWERS),
        ("id,Do you agree?,Which one?,Why?", [",Response,Response,Response"], NUMBERED),
        (
            "id,Q1,Q2,Q3",
            ['Number,"Do you\nagree?",Which one?,Why?', ",".join(['"{""ImportId"":1}"'] * 4)],
            NUMBERED,
        ),
        ("id,view,mark,kind", ["c,d,d,d", ",,,class"], NUMBERED),
        ("view,mark,kind", ["discrete,discrete,discrete", "meta,,class"], ANSWERS),
    ],
)
def test_further_header_rows(read, header, extra, rows):
    with pytest.raises(DataError, match=r"Line 2 .* second header") as error:
        read([header, *extra, *rows])
    table = read([header, *extra, *rows], data_row=advice(error, "--data-row"))
    assert table.equals(read([header, *rows]))


@pytest.mark.parametrize("rows", [ANSWERS, NUMBERED])
def test_a_title_of_words_as_wide_as_the_table(read, rows):
    width = rows[0].count(",") + 1
    title, header = "Survey,North,Draft,Private", "id,view,mark,kind"
    lines = [",".join(line.split(",")[-width:]) for line in (title, header)] + rows
    with pytest.raises(DataError) as error:
        read(lines)
    assert read(lines, header_row=advice(error, "--header-row")).equals(read(lines[1:]))


def test_a_first_row_of_rare_values_can_be_called_data(read):
    lines = ["view,mark,kind", "Unsure,z,c", *ANSWERS]
    with pytest.raises(DataError, match="--data-row 2 if it is data"):
        read(lines)
    assert read(lines, data_row=2).row(0) == ("Unsure", "z", "c")
    assert len(read(lines, like=dict.fromkeys(["view", "mark"], "category"))) == 41


@pytest.mark.parametrize("first", ["Unsure,p,a", "Unsure,z,a", ",,a", "?,?,?"])
def test_a_first_row_with_a_few_rare_values_is_data(read, first):
    assert len(read(["view,mark,kind", first, *ANSWERS])) == 41


@pytest.mark.parametrize("first", ["ham\tOk then...", "spam\t恭喜您中奖了，请回电"])
def test_labelled_messages_with_no_header(read, first):
    with pytest.raises(DataError, match="--no-header"):
        read([first, *MESSAGES])
    assert read([first, *MESSAGES], no_header=True).shape == (31, 2)


@pytest.mark.parametrize("header", ["label\tmessage", "spam\ttext", "Is it spam?\tThe message"])
def test_labelled_messages_with_a_header(read, header):
    assert read([header, *MESSAGES]).columns == header.split("\t")


def test_spaces_inside_one_column_part_nothing(read):
    assert read(["full name", "Ann Lee", "Bo Li"]).shape == (2, 1)
    assert read(["when", "2024-01-02 10:00", "2024-01-03 11:00"]).shape == (2, 1)


@pytest.mark.parametrize("options", [{}, {"separator": " "}, {"separator": "space"}])
def test_aligned_numbers_with_no_header(read, options):
    table = read(["  1.5   20\t\t3 a ", " 11.5    2\t4  b"], no_header=True, **options)
    assert table.rows() == [(1.5, 20, 3, "a"), (11.5, 2, 4, "b")]


@pytest.mark.parametrize(("first", "missing"), [("#N/A,#DIV/0!", []), ("tbd,tbd", ["tbd"])])
def test_a_first_row_of_missing_cells_is_data(read, first, missing):
    table = read(["a,b", first, *(f"{n},{n}.5" for n in range(40))], missing=missing)
    assert table.row(0) == (None, None)


@pytest.mark.parametrize("blank", ["N/a", "nAn", "--", "暂无"])
def test_a_first_row_of_blanks_is_no_second_header(read, blank):
    rows = [f"{n},{n / 4},{n % 7}" for n in range(60)]
    assert read(["a,b,c", ",".join([blank] * 3), *rows]).row(0) == (None, None, None)
