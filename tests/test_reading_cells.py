"""What text cells are taken for."""

import datetime
import pickle

import numpy as np
import pytest

from ladybayes.tables.cells import BadCell, guess_kind, parse_dates, parse_numbers
from ladybayes.tables.schema import Kind
from ladybayes.tables.strings import arrow_strings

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
        ["10-19", "20-29", "30-39"],
        ["+", "-"],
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
        (["1.5 kg", "2.5 kg", "3 kg"], [1.5, 2.5, 3]),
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


def test_a_common_word_among_a_few_numbers_is_a_category():
    cells = arrow_strings([*HUNDRED[1:13], "K"])
    assert guess_kind(cells, "grade", np.full(13, 50)) is Kind.CATEGORY


@pytest.mark.parametrize(
    "cell",
    [
        "2024-01-31",
        "2024/1/31",
        "2024年1月31日",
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
