"""Finds the periods that a text names, absolute or relative to a day, in English and Chinese."""

import calendar
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()  # noqa: SIM905
_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
_COUNTS = {
    **dict(zip("one two three four five six seven eight nine ten eleven twelve".split(), range(1, 13), strict=True)),  # noqa: SIM905
    "a": 1,
    "an": 1,
    "a couple of": 2,
    "couple of": 2,
    "a few": 3,
    "few": 3,
    "两": 2,
    "几": 3,
}
_NEAR_DAYS = {
    "day before yesterday": -2,
    "yesterday": -1,
    "last night": -1,
    "today": 0,
    "this morning": 0,
    "tonight": 0,
    "day after tomorrow": 2,
    "tomorrow": 1,
    "大前天": -3,
    "前天": -2,
    "昨天": -1,
    "昨晚": -1,
    "今天": 0,
    "今早": 0,
    "今晚": 0,
    "明天": 1,
    "后天": 2,
}
_SHIFTS = {"last": -1, "this": 0, "next": 1, "上上": -2, "上": -1, "这": 0, "本": 0, "下": 1, "前": -2, "去": -1, "今": 0, "明": 1}  # fmt: skip  # noqa: E501
_CHINESE_UNITS = {"天": "day", "周": "week", "星期": "week", "礼拜": "week", "月": "month", "年": "year"}
_UNIT_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}
_LONGEST_LEAP_GAP = 8  # years from one 29 February to the next

_MONTH = rf"(?P<month>{'|'.join(_MONTHS)}|(?:jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\.?)"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_COUNT = rf"(?P<count>\d{{1,3}}|{'|'.join(_COUNTS)})"
_UNIT = r"(?P<unit>day|week|month|year)s?"
_NUMERAL = r"[\d一二三四五六七八九十两几]{1,3}"
_EXACT_NUMERAL = r"[\d一二三四五六七八九十]{1,3}"  # 几月 asks which month
_CHINESE_UNIT = r"个?(?P<unit>天|周|星期|礼拜|月|年)"


class Period(NamedTuple):
    """From `first` to `last`, both included."""

    first: date
    last: date
    start: int = 0  # where the text names it
    end: int = 0
    has_year: bool = True


Span = tuple[date, date]
Fields = dict[str, str]


def periods(text: str, today: date) -> list[Period]:
    """A date without a year is its latest occurrence up to `today`."""
    text = text.lower()
    if not _ANY_HINT.search(text):
        return []
    found: list[Period] = []
    for pattern, resolve in _FORMS:
        for match in pattern.finditer(text):
            if any(match.start() < each.end and each.start < match.end() for each in found):
                continue
            fields = {name: value for name, value in match.groupdict().items() if value}
            try:
                first, last = resolve(fields, today)
            except (ValueError, OverflowError):
                continue  # such as 30 February
            found.append(Period(first, last, *match.span(), has_year=resolve is not _calendar or "year" in fields))
    return sorted(found, key=lambda period: period.start)


def _calendar(fields: Fields, today: date) -> Span:
    def in_year(year: int) -> Span:
        if "season" in fields:
            first = date(year, _SEASONS[fields["season"]], 1)
            return first, _month_of(first, 2)[1]
        if "month" not in fields:
            return date(year, 1, 1), date(year, 12, 31)
        first = date(year, _month_number(fields["month"]), _number(fields.get("day", "1")))
        return (first, first) if "day" in fields else _month_of(first)

    if "year" in fields:
        return in_year(int(fields["year"]))
    if "shift" in fields and not fields["shift"].isascii():
        return in_year(today.year + _SHIFTS[fields["shift"]])
    for year in range(today.year, today.year - _LONGEST_LEAP_GAP - 1, -1):
        with suppress(ValueError):
            first, last = in_year(year)
            if last < today if fields.get("shift") == "last" else first <= today:
                return first, last
    raise ValueError("No year has that day.")


def _near_day(fields: Fields, today: date) -> Span:
    day = today + timedelta(_NEAR_DAYS[fields["word"]])
    return day, day


def _ago(fields: Fields, today: date) -> Span:
    """People round: "two weeks ago" is give or take half a week."""
    unit = _UNIT_DAYS[_CHINESE_UNITS.get(fields["unit"], fields["unit"])]
    middle = today - timedelta(_number(fields["count"]) * unit)
    slack = timedelta(unit if fields["count"] in ("a few", "few", "几") else unit // 2)
    return middle - slack, middle + slack


def _recent(fields: Fields, today: date) -> Span:
    unit = _UNIT_DAYS[_CHINESE_UNITS.get(fields["unit"], fields["unit"])]
    return today - timedelta(_number(fields.get("count", "1")) * unit), today


def _shifted(fields: Fields, today: date) -> Span:
    shift, unit = _SHIFTS[fields["shift"]], _CHINESE_UNITS.get(fields["unit"], fields["unit"])
    if unit == "year":
        return date(today.year + shift, 1, 1), date(today.year + shift, 12, 31)
    if unit == "month":
        return _month_of(today, shift)
    monday = today + timedelta(7 * shift - today.weekday())
    if "weekday" in fields:
        day = monday + timedelta("一二三四五六日".index(fields["weekday"].replace("天", "日")))
        return day, day
    return monday + timedelta(5 if unit in ("weekend", "周末") else 0), monday + timedelta(6)


def _weekday(fields: Fields, today: date) -> Span:
    ahead = _WEEKDAYS.index(fields["weekday"]) - today.weekday()
    day = today + timedelta((ahead % 7 or 7) if fields.get("shift") == "next" else -(-ahead % 7 or 7))
    return day, day


def _month_of(day: date, shift: int = 0) -> Span:
    year, month = divmod(day.year * 12 + day.month - 1 + shift, 12)
    return date(year, month + 1, 1), date(year, month + 1, calendar.monthrange(year, month + 1)[1])


def _month_number(name: str) -> int:
    return next((number for number, month in enumerate(_MONTHS, 1) if month[:3] == name[:3]), 0) or _number(name)


def _number(word: str) -> int:
    if word in _COUNTS or word.isdecimal():
        return _COUNTS.get(word) or int(word)
    tens, has_ten, ones = word.partition("十")
    digit = "零一二三四五六七八九".index
    return 10 * digit(tens or "一") + digit(ones or "零") if has_ten else digit(word)


def _english(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z0-9_])(?:{pattern})(?![a-z0-9_])")


_CHINESE_DATE = rf"(?P<month>{_EXACT_NUMERAL})月(?:(?P<day>{_EXACT_NUMERAL})[日号])?"
# Only a week has weekdays, and 一 also opens words such as 一共, "in all".
_CHINESE_WEEKDAY = r"(?<![月末])(?P<weekday>一(?![共起直些般定])|[二三四五六日天])"
# The longer forms come first, and claim their text.
_FORMS: list[tuple[re.Pattern[str], Callable[[Fields, date], Span]]] = [
    (_english(rf"{_YEAR}[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)(?:t\d\d)?"), _calendar),
    (_english(rf"{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?"), _calendar),
    (_english(rf"{_MONTH} (?:the )?{_DAY}(?:,? ?{_YEAR})?"), _calendar),
    (_english(rf"{_MONTH},? (?:of )?{_YEAR}"), _calendar),
    (_english(rf"(?P<season>{'|'.join(_SEASONS)}) (?:of )?{_YEAR}"), _calendar),
    (_english(rf"(?:(?P<shift>last)|in|during|of|early|late|mid)[ -]{_MONTH}"), _calendar),
    (_english(rf"(?P<shift>last|this) (?P<season>{'|'.join(_SEASONS)})"), _calendar),
    (_english(rf"(?:in|during|of|year|early|late) {_YEAR}"), _calendar),
    (_english(rf"{_COUNT} {_UNIT} (?:ago|back)"), _ago),
    (_english(rf"(?:the last|past) (?:{_COUNT} )?{_UNIT}(?! of)"), _recent),
    (_english(r"(?<!the )(?P<shift>last|this|next) (?P<unit>weekend|week|month|year)"), _shifted),
    (_english(rf"(?P<shift>last|past|next|on) (?P<weekday>{'|'.join(_WEEKDAYS)})"), _weekday),
    (re.compile(rf"(?<![a-z_])(?P<word>{'|'.join(_NEAR_DAYS)})(?![a-z_])"), _near_day),
    (re.compile(rf"(?:{_YEAR}|(?P<shift>[前去今明]))年{_CHINESE_DATE}"), _calendar),
    (re.compile(rf"(?P<count>{_NUMERAL}){_CHINESE_UNIT}[以之]?前"), _ago),
    (re.compile(rf"(?:最近|过去的?)(?P<count>{_NUMERAL}){_CHINESE_UNIT}"), _recent),
    (
        re.compile(rf"(?P<shift>上上|[上这本下])个?(?P<unit>周末|周|星期|礼拜|月)(?:{_CHINESE_WEEKDAY})?"),
        _shifted,
    ),
    (re.compile(r"(?P<shift>[前去今明])(?P<unit>年)"), _shifted),
    (re.compile(_CHINESE_DATE), _calendar),
    (re.compile(rf"{_YEAR}年"), _calendar),
]
# Most questions name no time, and this spares them every pattern above.
_ANY_HINT = re.compile(
    rf"\d|day|week|month|year|night|morning|tomorrow|\b(?:{'|'.join([*_SEASONS, *(month[:3] for month in _MONTHS)])})"
    "|[天晚早周期拜月年]"
)
