"""Normal forms of dates and amounts."""

from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_relx.values import normal_form
from spacy_relx.values.amounts import split_amount
from spacy_relx.values.dates import Tense, document_date

TODAY = date(2005, 2, 9)  # a Wednesday


@pytest.mark.parametrize(
    ("text", "type", "value"),
    [
        ("£328m", "MONEY", "328000000 GBP"),
        ("$9.3bn", "MONEY", "9300000000 USD"),
        ("578m euros", "MONEY", "578000000 EUR"),
        ("about $1,250.50", "MONEY", "1250.5 USD"),
        ("1bn Swiss francs", "MONEY", "1000000000 CHF"),
        ("C$5m", "MONEY", "5000000 CAD"),
        ("five million dollars", "MONEY", "5000000 USD"),
        ("18.8%", "PERCENT", "18.8%"),
        ("20 per cent", "PERCENT", "20%"),
        ("March 2004", "DATE", "2004-03"),
        ("12 May 1901", "DATE", "1901-05-12"),
        ("May 12th, 1901", "DATE", "1901-05-12"),
        ("late 2004", "DATE", "2004"),
        ("25/12/2004", "DATE", "2004-12-25"),
    ],
)
def test_a_clear_form_has_a_value(text, type, value):
    assert normal_form(text, type) == value


@pytest.mark.parametrize(
    ("text", "type"),
    [
        *(
            (text, "MONEY")
            for text in ("more than $5m", "$5m to $6m", "5m", "¥500", "5m francs", "$1,5")
        ),
        *((text, "DATE") for text in ("3/4/2005", "2004-05", "May 5-7, 2004", "30 February 2004")),
        *((text, "DATE") for text in ("last year", "Monday", "the 1990s", "three years", "March")),
        ("2004", "PRODUCT"),
    ],
)
def test_an_ambiguous_form_has_none(text, type):
    assert normal_form(text, type) is None


@pytest.mark.parametrize(
    ("text", "tense", "value"),
    [
        ("last year", None, "2004"),
        ("last month", None, "2005-01"),
        ("yesterday", None, "2005-02-08"),
        ("five years ago", None, "2000"),
        ("last August", None, "2004-08"),
        ("March last year", None, "2004-03"),
        ("March", Tense.PAST, "2004-03"),
        ("March", Tense.FUTURE, "2005-03"),
        ("March", None, None),
        ("Monday", Tense.PAST, "2005-02-07"),
        ("last week", None, None),
    ],
)
def test_a_relative_date_is_counted_from_the_documents(text, tense, value):
    assert normal_form(text, "DATE", TODAY, tense) == value


@given(st.dates(date(1000, 1, 1), date(2099, 12, 31)))
def test_a_day_survives_being_written_out(day):
    for text in (f"{day.day} {day:%B %Y}", f"{day:%b} {day.day}, {day.year}", day.isoformat()):
        assert normal_form(text, "DATE") == day.isoformat()
    assert document_date(f"{day.isoformat()}T09:30:00Z") == day


@given(
    st.decimals(Decimal("0.01"), 9999, places=2),
    st.sampled_from([("", 0), ("m", 6), (" billion", 9)]),
)
def test_an_amount_keeps_every_digit(number, scale):
    word, power = scale
    value = normal_form(f"€{number:,}{word}", "MONEY")
    assert Decimal(value.removesuffix(" EUR")) == number.scaleb(power)
    assert split_amount(value) == (pytest.approx(float(number.scaleb(power))), "EUR")
