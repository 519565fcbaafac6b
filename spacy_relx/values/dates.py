"""Writes dates in ISO 8601, as precisely as the text does: "2004", "2004-03" or "2004-03-15"."""

import re
from datetime import date, datetime
from enum import IntEnum
from functools import lru_cache

from dateutil.parser import parse, parserinfo
from dateutil.relativedelta import relativedelta, weekday

from .amounts import in_digits


class Tense(IntEnum):
    """Says on which side of the document's date something lies."""

    PAST, FUTURE = -1, 1


_NAMES = parserinfo()
_MONTH, _WEEKDAY = (
    f"(?:{'|'.join(name.lower() for names in own for name in names)})"
    for own in (_NAMES.MONTHS, _NAMES.WEEKDAYS)
)
_DAY = r"\d\d?(?:st|nd|rd|th)?"
# These narrow a date down without moving it: "late 2004" is in 2004.
_PART = re.compile(
    r"^(?:(?:the|very|early|earlier|late|later|mid|in|of|on|just|only|as recently as|end|start"
    r"|beginning|middle|spring|summer|autumn|fall)[ -])+| (?:morning|afternoon|evening|night)$"
)
_LENGTHS = {"year": len("2004"), "month": len("2004-03"), "day": len("2004-03-15")}
_STEPS = {"last": -1, "this": 0, "next": 1}
_DAYS = {"yesterday": -1, "today": 0, "tonight": 0, "tomorrow": 1}
_YEAR = re.compile(r"\b(?:1\d|20)\d\d\b")
_WHOLE = re.compile(rf"(?:(?:{_WEEKDAY}|{_MONTH}|{_DAY}|\d{{4}}|of|the)\b[ ,./-]*)+")
_IN_A_YEAR = re.compile(rf"(?:{_WEEKDAY},? )?((?:{_DAY} (?:of )?)?{_MONTH}\.?(?: {_DAY})?)")
_RELATIVE_YEAR = re.compile(r"(.+?),? (?:of )?((?:last|this|next) year)")
_STEP = re.compile(r"(?:(last|this|next) )?(.+)")
_AGO = re.compile(r"(?:about |some )?(\d+) (year|month|day)s? ago")
_POINT = re.compile(
    rf"{_YEAR.pattern}|\b(?:{_MONTH}|{_WEEKDAY}|{'|'.join(_DAYS)}|ago)\b"
    r"|\b(?:last|this|next) (?:year|month|week|quarter|spring|summer|autumn|fall|winter)\b"
)
_DURATION = re.compile(r"\b(?:years|months|weeks|days|decades)\b(?! ago)|\bthe (?:last|next)\b")


def is_point_in_time(text: str) -> bool:
    """Return whether a date says when, as "last March" does and "three years" and "45" do not."""
    return bool(_POINT.search(text := text.lower())) and not _DURATION.search(text)


def has_year(text: str) -> bool:
    """Return whether a text has a number that reads as a year."""
    return bool(_YEAR.search(text))


@lru_cache(10_000)
def normal_date(text: str, today: date | None = None, tense: Tense | None = None) -> str | None:
    """Return a date's normal form, or None if it is no single year, month or day, or is unclear."""
    text = _PART.sub("", " ".join(text.lower().replace(" ,", ",").split()).rstrip(".,"))
    try:
        if has_year(text):
            return _absolute(text) if _WHOLE.fullmatch(text) else None
        return _relative(text, today, tense) if today else None
    except (ValueError, OverflowError):  # "30 February"
        return None


@lru_cache(1000)
def document_date(text: str) -> date | None:
    """Return the day that a document's "date" gives, which may have a time of day too."""
    try:
        found = _absolute(text) if has_year(text) else None
        return date.fromisoformat(found) if found else None
    except (ValueError, OverflowError):
        return None


def _absolute(text: str) -> str | None:
    """Read a date that has its year. The parts that it lacks are those that follow the default."""
    if _YEAR.fullmatch(text):
        return text
    if len(_YEAR.findall(text)) > 1 or re.fullmatch(r"\d{4}\W+\d\d?", text):
        return None  # "2004-05" is a month to some, and a season to others
    first, second = (
        parse(text, default=default, dayfirst=is_day_first, ignoretz=True)
        for default, is_day_first in (
            (datetime(2000, 1, 1), False),
            (datetime(2000, 3, 2), not _YEAR.match(text)),
        )
    )
    # A parser takes "May 5-7, 2004" for a day of 2007. Nor does it know the country of "3/4/2005".
    if str(first.year) not in text or first.month != second.month:
        return None
    return _written(first, "day" if first.day == second.day else "month")


def _relative(text: str, today: date, tense: Tense | None) -> str | None:
    """Read a date that is counted from the day on which it was written."""
    if text in _DAYS:
        return _written(today + relativedelta(days=_DAYS[text]), "day")
    if ago := _AGO.fullmatch(in_digits(text)):
        return _shifted(today, -int(ago[1]), ago[2])
    if (dated := _RELATIVE_YEAR.fullmatch(text)) and _IN_A_YEAR.fullmatch(dated[1]):
        return _absolute(f"{dated[1]} {_relative(dated[2], today, tense)}")
    if not (match := _STEP.fullmatch(text)):
        return None
    word, rest = match.groups()
    if word and rest in ("year", "month"):
        return _shifted(today, _STEPS[word], rest)
    if not (step := _STEPS.get(word) or tense):
        return None
    if (number := _NAMES.weekday(rest)) is not None:
        # "Last Monday" and "next Monday" may or may not skip a week.
        return (
            None if word else _written(today + relativedelta(weekday=weekday(number, step)), "day")
        )
    if not (day := _IN_A_YEAR.fullmatch(rest)) or not (
        found := _absolute(f"{day[1]} {today.year}")
    ):
        return None
    now = today.isoformat()[: len(found)]
    is_on_that_side = (found < now if step < 0 else found > now) or (found == now and not word)
    return found if is_on_that_side else _absolute(f"{day[1]} {today.year + step}")


def _shifted(today: date, number: int, unit: str) -> str:
    return _written(today + relativedelta(**{f"{unit}s": number}), unit)


def _written(day: date, unit: str) -> str:
    return day.isoformat()[: _LENGTHS[unit]]
