"""Normal forms of English dates, amounts of money and percentages.

A form that could be read in two ways has no normal form, since a wrong one would be worse.
"""

from datetime import date

from .amounts import normal_amount
from .dates import Tense, normal_date

#: In lower case, the mention types whose text is read as a date, and those read as an amount.
DATE_TYPES = frozenset(("date", "time", "year"))
AMOUNT_TYPES = frozenset(("money", "percent", "amount", "price"))


def normal_form(
    text: str, type: str, today: date | None = None, tense: Tense | None = None
) -> str | None:
    """Return a mention's value, such as "2004-03", "328000000 GBP" or "18.8%", if it has one.

    today: the date of the document, from which "last year" is counted.
    tense: that of the mention's clause, which tells which "March" or "Monday" is meant.
    """
    if type.casefold() in DATE_TYPES:
        return normal_date(text, today, tense)
    return normal_amount(text) if type.casefold() in AMOUNT_TYPES else None
