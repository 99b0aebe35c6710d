"""What text cells are taken for."""

import datetime
import pickle

import numpy as np
import pytest

from ladybayes.data.cells import BadCell, guess_kind, parse_dates, parse_numbers
from ladybayes.data.schema import Kind
from ladybayes.data.strings import arrow_strings

HUNDRED = [str(number) for number in range(100)]


def days(*date):
    return (datetime.datetime(*date) - datetime.datetime(1970, 1, 1)) / datetime.timedelta(days=1)


@pytest.mark.parametrize(
    "cells",
    [
        ["NA", "EU", "APAC"],
        ["001", "002", "010"],
        ["4111111111111111111", "4111111111111111112"],
        ["2", "3", "4", "5more"],
        ["0", "1", "2", "3+"],
        [*HUNDRED[:10], "10+"],
        [*HUNDRED[2:11], "J", "Q", "K", "A"],
        ["10天", "20天", "30天"],
        ["1.2.10", "1.3.11"],
        ["3.1", "3.10", "V57", "3.1.2"],
        ["10-19", "20-29", "30-39"],
        ["+", "-"],
        ["192.168.100.200", "10.100.200.100"],
        ["1,2", "1,3", "2"],
        ["1,2", "1,3", "2,4", "1,2,4"],
        ["12%", "15", "20%"],
        [f"20{year:02}-{year + 1:02}" for year in range(13)],
        ["nan", "inf"],
        [*HUNDRED, *(f"PC {number}" for number in range(30))],
        [],
        [None],
    ],
)
def test_categories(cells):
    assert guess_kind(arrow_strings(cells), "c") is Kind.CATEGORY


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1", " 2.5 ", "1e3", "+4", ".5"], [1, 2.5, 1000, 4, 0.5]),
        (["1", "NA", "?", "", None, "n/a", "#DIV/0!"], [1, *[np.nan] * 6]),
        (["1,234.5", "12,34,567", "1'000"], [1234.5, 1234567, 1000]),
        (["1.234,5", "1\xa0234,5", "0,25", "1.000"], [1234.5, 1234.5, 0.25, 1000]),
        (["(3)", "4-", "−2", "１２"], [-3, -4, -2, 12]),
        (["$1,200", "-$4", "$0.5"], [1200, -4, 0.5]),
        (["12%", "0.5 %"], [0.12, 0.005]),
        (["12%", "0"], [0.12, 0]),
        (
            ["06:00", "8:15", "6:00 PM", "12:00:36 am", "NA"],
            [0.25, 0.34375, 0.75, 1 / 2400, np.nan],
        ),
        (["1.5 kg", "2.5 kg", "3 kg"], [1.5, 2.5, 3]),
        (
            ["5.7万", "1.2亿", "2985", "1,200万", "无", "未知"],
            [57e3, 12e7, 2985, 12e6, *[np.nan] * 2],
        ),
        (["5.7万元", "1.5万元", "80.5元"], [57000, 15000, 80.5]),
    ],
)
def test_numbers(cells, numbers):
    cells = arrow_strings(cells)
    assert guess_kind(cells, "c") is Kind.NUMBER
    np.testing.assert_allclose(parse_numbers(cells, "c"), numbers)


@pytest.mark.parametrize(
    "cells",
    [
        [*HUNDRED, "unknown"],
        [*HUNDRED[:12], "three"],
        ["1.5", "2.5", "3.25", "about 4"],
        ["1.5", "2.5", "3.25", "4,5"],
        ["1.5 kg", "2.5 kg", "3.5 kg", "4 lb"],
        ["12%", "13%", "20%", "15"],
        ["8:15", "9:30", "10:45", "11"],
        ["$1.5", "$2.5", "$3.5", "€4"],
    ],
)
def test_a_stray_among_numbers_is_refused_with_its_place(cells):
    assert guess_kind(arrow_strings(cells), "c") is Kind.NUMBER
    with pytest.raises(BadCell) as caught:
        parse_numbers(arrow_strings(cells), "c")
    assert (caught.value.position, caught.value.cell) == (len(cells) - 1, cells[-1])
    placed = pickle.loads(pickle.dumps(caught.value.at("row 7")))
    assert f"'c' holds {cells[-1]!r} at row 7" in str(placed)
    assert "families={'c': 'categorical'}" in str(placed)


def test_a_common_word_among_a_few_numbers_is_a_category():
    cells = arrow_strings([*HUNDRED[1:13], "K"])
    assert guess_kind(cells, "grade", np.full(13, 50)) is Kind.CATEGORY


@pytest.mark.parametrize(
    "cell",
    [
        "2024-01-31",
        "2024/1/31",
        "2024年1月31日",
        "24年1月31日",
        "31/01/2024",
        "1/31/24",
        "31.01.2024",
        "31 Jan 2024",
        "31-JAN-24",
        "January 31, 2024",
        "Wed, 31 Jan 2024 00:00:00 GMT",
        "1/31/2024 12:00 AM",
        "2024-01-30T19:00:00-05:00",
    ],
)
def test_date_spellings(cell):
    cells = arrow_strings([cell, "NA"])
    assert guess_kind(cells, "c") is Kind.DATE
    np.testing.assert_array_equal(parse_dates(cells, "c"), [days(2024, 1, 31), np.nan])


def test_time_of_day_is_a_fraction():
    assert parse_dates(arrow_strings(["1969-07-20 6:00 pm"]), "c") == [days(1969, 7, 20, 18)]


def test_an_ambiguous_date_is_settled_by_another_or_refused():
    assert parse_dates(arrow_strings(["01/02/2024", "13/02/2024"]), "c")[0] == days(2024, 2, 1)
    assert parse_dates(arrow_strings(["01/02/2024", "02/13/2024"]), "c")[0] == days(2024, 1, 2)
    with pytest.raises(BadCell, match="--date-order"):
        parse_dates(arrow_strings(["01/02/2024"]), "c")


def test_a_day_that_does_not_exist_is_refused():
    with pytest.raises(BadCell, match="2023-02-29"):
        parse_dates(arrow_strings(["2024-02-29", "2023-02-29"]), "c")


def test_many_moments_are_read_as_each_is_alone():
    start = datetime.datetime(2024, 1, 20)
    moments = [start + datetime.timedelta(minutes=37 * step) for step in range(1500)]
    cells = arrow_strings([*(f"{m:%m/%d/%Y %I:%M %p}" for m in moments), "1/2/2024", None])
    expected = [*(days(*moment.timetuple()[:5]) for moment in moments), days(2024, 1, 2), np.nan]
    np.testing.assert_array_equal(parse_dates(cells, "c"), expected)


@pytest.mark.parametrize("cell", ["2024-03", "2024/3", "2024年3月", "03/2024", "Mar 2024"])
def test_a_month_is_its_first_day(cell):
    assert guess_kind(arrow_strings([cell]), "c") is Kind.DATE
    assert parse_dates(arrow_strings([cell]), "c") == [days(2024, 3, 1)]


@pytest.mark.parametrize("spelling", ["%y-%m-%d", "%y/%m/%d", "%y.%m.%d", "%d/%m/%y", "%d.%m.%y"])
def test_a_short_year_is_found_at_either_end(spelling):
    dates = [(2024, 1, 15), (2024, 2, 20), (2023, 12, 31)]
    cells = arrow_strings([datetime.date(*date).strftime(spelling) for date in dates])
    assert guess_kind(cells, "c") is Kind.DATE
    assert parse_dates(cells, "c").tolist() == [days(*date) for date in dates]


@pytest.mark.parametrize(
    "cells", [["24-01-15"], ["31/12/05", "31/12/15", "31/12/24"], ["15/06/05", "15/07/24"]]
)
def test_a_short_year_that_may_be_at_either_end_is_refused(cells):
    with pytest.raises(BadCell, match="--date-order dmy or ymd"):
        parse_dates(arrow_strings(cells), "c")


def test_a_few_time_slots_are_categories():
    assert guess_kind(arrow_strings(["08:00", "12:30"]), "c", np.full(2, 50)) is Kind.CATEGORY
