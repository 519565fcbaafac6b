"""Deciding whether spellings that share a skeleton are one name.

A wrong merge is worse than a missed one. A writer may leave out all the accents of a name, or a
hyphen, so such a spelling fits the fuller one. Where it fits two that differ, it is neither.
"""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple, TypeVar

from ..util.words import folded
from .normalizing import (
    SOFT_GAP,
    canonical,
    name_key,
    skeleton,
    symbol_case,
    without_article,
    without_gaps,
)

Value = TypeVar("Value")

#: A longer word in capitals is not taken for an acronym.
MAX_ACRONYM = 8

# Where one word has parts that others write apart: JP|Morgan, IL|2, C|++ and 東京|大学.
_INNER_GAP = re.compile(
    r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=\d)(?=[^\W\d])|(?<=[^\W\d])(?=\d)"
    r"|(?=[^\w\s\u0300-\u0dff])|(?<=[^\w\s\u0300-\u0dff])|(?<=[\u0e00-\u0eff\u2e80-\ud7ff])"
)


class Form(NamedTuple):
    """Holds what tells apart the spellings that share a skeleton.

    plain: the characters of the words, with their signs, but without case and accents.
    accented: the same with the accents, or "" if there are none.
    symbol: the same in its own case, or "" if the name is too long for that to matter.
    gaps: the offsets in `plain` at which a word or a part of one ends.
    spaces: the gaps that have a space.
    """

    plain: str
    accented: str
    symbol: str
    gaps: frozenset[int]
    spaces: frozenset[int]


@lru_cache(10_000)
def form_of(words: str) -> Form:
    """Return the Form of a canonical name."""
    joined = "".join(words.split())
    plain, accented = folded(joined), joined.casefold()
    return Form(
        plain,
        accented if accented != plain else "",
        symbol_case(joined) if symbol_case(words) else "",  # "SARS-CoV-2" is no formula
        _ends(_INNER_GAP.sub(SOFT_GAP, words).split()),
        _ends(words.replace(SOFT_GAP, "").split()),
    )


def agree(one: str, other: str) -> bool:
    """Return whether two details, such as legal forms, are equal or one of them is left out."""
    return one == other or not (one and other)


def are_one_name(one: Form, other: Form) -> bool:
    """Return whether two spellings in a text can be one name."""
    return _have_same_letters(one, other) and one.symbol == other.symbol and _spaces_fit(one, other)


def abbreviates(short: str, full: str) -> bool:
    """Return whether an abbreviation is made of a name's letters, in their order.

    It has the first word's initial. It may skip other words, but takes from none without taking its
    initial, so NYSE is not short for Norvik Systems.
    """
    letters, reached = skeleton(short), {0}
    for number, word in enumerate(without_gaps(without_article(full), " ").split()):
        taken = {count + 1 for count in reached if letters[count : count + 1] == word[0]}
        for letter in word[1:]:
            taken |= {count + 1 for count in taken if letters[count : count + 1] == letter}
        reached = reached | taken if number else taken
    return len(letters) in reached


def group_spellings(spellings: Sequence[tuple[str, str]]) -> list[int]:
    """Return, for each spelling, the index of the first one that is the same name.

    spellings: canonical names that share a skeleton, each with a detail that must `agree`.

    Two are the same name if they fit exactly the same spellings. So "Nestle" joins "Nestlé", and
    "Hung" joins neither "Hùng" nor "Hưng" where there are both.
    """
    names, details = map(set, zip(*spellings, strict=True))
    if len(names) == 1 and len(details - {""}) < 2:
        return [0] * len(spellings)
    forms = [form_of(words) for words, _ in spellings]
    # "Wal-Mart" shows that the space in "Wal Mart" may be closed.
    soft = frozenset().union(*(form.gaps - form.spaces for form in forms))
    variants = [
        (form._replace(spaces=form.spaces - soft), detail)
        for form, (_, detail) in zip(forms, spellings, strict=True)
    ]
    distinct = set(variants)
    fitting = {
        (form, detail): frozenset(
            each for each in distinct if are_one_name(form, each[0]) and agree(detail, each[1])
        )
        for form, detail in distinct
    }
    first: dict[object, int] = {}
    return [first.setdefault(fitting[each], index) for index, each in enumerate(variants)]


def look_up(
    text: str,
    listed: Iterable[tuple[str, Value]],
    *,
    any_spacing: bool = False,
    any_case: bool = False,
) -> Value | None:
    """Return the value of the user's name that a text spells, or None if that is not clear.

    listed: the user's names that have the text's skeleton, each with a value.
    any_spacing: whether "Hongkong" fits "Hong Kong". It is unsafe in running text, where "Iran"
        would fit "I ran".
    any_case: whether even short symbols fit in any case, as they must in a list in capitals.
    """
    fitting = []
    for name, value in listed:
        if name == text or (own := canonical(name)) == (words := canonical(text)):
            return value
        one, other = form_of(own), form_of(words)
        # People type "ibm" for IBM and "fe2o3" for Fe2O3, but "mg" is not Mg.
        is_lax = any_case or not one.symbol or (own.islower() and words.isupper())
        case_fits = is_lax or other.symbol == one.symbol
        spaces_fit = any_spacing or _spaces_fit(one, other)
        if case_fits and spaces_fit and _have_same_letters(one, other):
            fitting.append((name, value))
    if len(fitting) > 1:
        fitting = [each for each in fitting if name_key(each[0]) == name_key(text)][:1] or fitting
    values = {value for _, value in fitting}
    return values.pop() if len(values) == 1 else None


def _have_same_letters(one: Form, other: Form) -> bool:
    """Return whether two forms have the same letters, in words that are divided compatibly.

    Li Nan is not Lin An, so the gaps of one must be among those of the other.
    """
    is_nested = one.gaps <= other.gaps or one.gaps >= other.gaps
    return one.plain == other.plain and is_nested and agree(one.accented, other.accented)


def _spaces_fit(one: Form, other: Form) -> bool:
    return one.spaces <= other.gaps and other.spaces <= one.gaps


def _ends(parts: Sequence[str]) -> frozenset[int]:
    return frozenset(accumulate(len(folded(part)) for part in parts[:-1]))
