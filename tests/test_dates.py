"""The periods that a question names."""

from datetime import date

import pytest

from knarr.dates import periods

WEDNESDAY = date(2025, 6, 18)


def spans(text: str, today: date = WEDNESDAY) -> list[str]:
    return [str(p.first) if p.first == p.last else f"{p.first} {p.last}" for p in periods(text, today)]


@pytest.mark.parametrize(
    ("expected", "texts"),
    [
        ("2023-05-07", ["2023-05-07", "2023/5/7", "7 May 2023", "May 7th, 2023", "2023年5月7日", "2023-05-07T10:00"]),
        ("2023-05-01 2023-05-31", ["in May 2023", "2023年5月", "前年五月"]),
        ("2024-12-25", ["December 25", "25th of Dec.", "十二月二十五号"]),
        ("2024-02-29", ["29 February", "2月29日"]),
        ("2022-01-01 2022-12-31", ["in 2022", "2022年"]),
        ("2025-06-17", ["Yesterday", "last night", "on Tuesday", "昨天", "这周二"]),
        ("2025-06-16", ["the day before yesterday", "two days ago", "前天", "两天前"]),
        ("2025-06-13", ["last Friday", "上周五"]),
        ("2025-06-09 2025-06-15", ["last week", "上周", "上个星期", "上周一共花了多少"]),
        ("2025-06-14 2025-06-15", ["last weekend", "上周末"]),
        ("2025-05-01 2025-05-31", ["last month", "in May", "上个月", "上个月一起吃饭", "上个月三号以外"]),
        ("2024-01-01 2024-12-31", ["last year", "去年"]),
        ("2024-06-01 2024-08-31", ["last summer", "summer of 2024"]),
        ("2025-06-01 2025-06-07", ["2 weeks ago", "a couple of weeks ago", "两周前"]),
        ("2025-06-15 2025-06-18", ["the past three days", "the last 3 days", "最近三天"]),
    ],
)
def test_a_period_is_read_however_it_is_written(expected, texts):
    assert {text: spans(text) for text in texts} == {text: [expected] for text in texts}


@pytest.mark.parametrize(
    "text",
    [
        "",
        "May I ask?",
        "port 2023",
        "30 February",
        "2023-13-45",
        "十三月",
        "几月",
        "marching band",
        "0月0日",
        "today_total",
    ],
)
def test_other_text_names_no_period(text):
    assert spans(text) == []


def test_several_periods_come_in_the_order_of_the_text():
    assert spans("between yesterday and 2020-01-02") == ["2025-06-17", "2020-01-02"]


def test_a_period_says_whether_its_year_was_given():
    assert [period.has_year for period in periods("3 March or 3 March 2021", WEDNESDAY)] == [False, True]


def test_a_period_beyond_the_calendar_is_dropped():
    assert spans("999 years ago", date(900, 1, 1)) == spans("tomorrow", date.max) == []
