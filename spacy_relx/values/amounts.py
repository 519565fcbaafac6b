"""Writes an amount of money as a number and an ISO 4217 code, and a percentage with its sign."""

import re
from collections import defaultdict
from functools import cache, lru_cache

from babel import Locale
from babel.numbers import parse_decimal
from text_to_num import alpha2digit

PERCENT = "%"
#: The power of ten that each word stands for.
_SCALES = {
    **dict.fromkeys(("k", "thousand"), 3),
    **dict.fromkeys(("m", "mn", "million"), 6),
    **dict.fromkeys(("b", "bn", "billion"), 9),
    **dict.fromkeys(("tn", "trn", "trillion"), 12),
    **{"lakh": 5, "crore": 7},
}
# Several currencies have each of these names, but English news means one unless it says otherwise.
_USUAL_UNITS = {
    **dict.fromkeys(("dollar", "us$"), "USD"),
    **dict.fromkeys(("pound", "sterling", "pound sterling", "pounds sterling"), "GBP"),
    **dict.fromkeys(("rouble", "ruble", "russian rouble"), "RUB"),
    **dict.fromkeys(("yuan", "renminbi", "rmb"), "CNY"),
    **dict.fromkeys(("%", "percent", "per cent"), PERCENT),
    **{"euro": "EUR", "c$": "CAD", "s$": "SGD", "au$": "AUD"},
}
# An estimate is still the amount. A bound, such as "more than $5m", is not.
_ESTIMATE = re.compile(
    r"^(?:(?:about|around|approximately|roughly|some|nearly|almost|an estimated|just|only|close to"
    r"|(?:an? )?(?:additional|further|record)|another) )+"
)
_AMOUNT = re.compile(
    rf"(?P<before>[^\d\s]*) ?(?P<number>\d[\d.,]*)"
    rf"(?: ?(?P<scale>{'|'.join(_SCALES)})\b)?[ -]?(?P<after>\D*)"
)
_NORMAL = re.compile(r"(-?\d+(?:\.\d+)?) ?(%|[A-Z]{3})")


@lru_cache(10_000)
def normal_amount(text: str) -> str | None:
    """Return a form such as "328000000 GBP" or "18.8%", or None for a range or an unclear unit."""
    text = _ESTIMATE.sub("", " ".join(text.lower().split()).removesuffix("."))
    if not (match := _AMOUNT.fullmatch(in_digits(text))):
        return None
    try:
        number = parse_decimal(match["number"], "en", strict=True)
    except ValueError:  # "1,5"
        return None
    if not (unit := _unit(match["before"], match["after"])):
        return None
    number = number.scaleb(_SCALES.get(match["scale"], 0)).normalize()
    return f"{number:f}{' ' * (unit != PERCENT)}{unit}"


def split_amount(value: str) -> tuple[int | float, str] | None:
    """Return the number and the unit of a normal form, or None if it is not that of an amount."""
    if not (match := _NORMAL.fullmatch(value)):
        return None
    return float(match[1]) if "." in match[1] else int(match[1]), match[2]


def in_digits(text: str) -> str:
    """Write the number in a phrase such as "a billion dollars" in digits, if it has none yet."""
    if any(map(str.isdigit, text)):
        return text
    return alpha2digit(re.sub(r"^an?\b", "one", text), "en", threshold=0)


def _unit(before: str, after: str) -> str | None:
    """Return the one unit that the words around a number name: "$5 Canadian dollars" is in CAD."""
    names = [each.replace(".", "") for each in (before, after) if each]
    found = [_units().get(name) or _units().get(name.removesuffix("s")) for name in names]
    return found[-1] if found and all(found) and (before == "$" or len({*found}) == 1) else None


@cache
def _units() -> dict[str, str]:
    """Return the code for each symbol and English name that only one currency has."""
    english, codes = Locale("en"), defaultdict(set)
    for code, name in english.currencies.items():
        for spelling in (code, name, name.split()[-1], english.currency_symbols.get(code, code)):
            codes[spelling.lower()].add(code)
    del codes["¥"]  # the locale gives it to the yen, but the yuan has it too
    return {name: own.pop() for name, own in codes.items() if len(own) == 1} | _USUAL_UNITS
