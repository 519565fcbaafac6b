"""Decides which mentions of a relation are about the same time, and merges their qualifiers.

An episode is one deal, or one stint at a firm. Mentions belong to one unless their dates disagree.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from ..doc.relation import DATE, END, START, TIME_ROLES
from ..values.amounts import split_amount
from .fact import Qualifier

#: A mention is compared with only so many earlier episodes, which keeps the time linear.
MAX_COMPARED = 20
#: A cell shows at most so many different values.
MAX_VALUES = 10


@dataclass
class _Episode:
    """Holds the normal form of each role of time, and what else its mentions say."""

    times: dict[str, str]
    others: set[tuple[str, str]] = field(default_factory=set)

    @classmethod
    def of(cls, qualifiers: Iterable[Qualifier]) -> "_Episode":
        episode = cls({})
        for role, text, value in qualifiers:
            if role not in TIME_ROLES:
                episode.others.add((role, value or text.casefold()))
            elif value:
                episode.times[role] = value
        return episode

    def fits(self, times: dict[str, str]) -> bool:
        """Return whether these dates and its own can be those of one episode."""
        if not all(_agree(value, self.times.get(role, value)) for role, value in times.items()):
            return False
        both = self.times | times
        ordered = [both[role] for role in (START, DATE, END) if role in both]
        return all(a <= b or _agree(a, b) for a, b in pairwise(ordered))

    def add(self, other: "_Episode") -> None:
        self.others |= other.others
        for role, value in other.times.items():
            self.times[role] = max(value, self.times.get(role, ""), key=len)


def episode_numbers(mentions: Sequence[Sequence[Qualifier]]) -> list[int]:
    """Return the episode of each mention of one relation between two entities.

    In the order of their dates, each mention joins the latest episode that it fits. One with no
    date fits all, so it joins only if that lends none of several a qualifier.
    """
    given, episodes, numbers = list(map(_Episode.of, mentions)), list[_Episode](), {}
    first_dates = [min(each.times.values(), default="~") for each in given]  # "~" sorts last
    for index in sorted(range(len(given)), key=first_dates.__getitem__):
        own, recent = given[index], range(len(episodes))[-MAX_COMPARED:]
        fitting = [n for n in recent if episodes[n].fits(own.times)]
        if len(fitting) > 1 and not own.times:
            fitting = [
                n for n in fitting if own.others <= episodes[n].others or not episodes[n].times
            ]
        if not fitting:
            episodes.append(_Episode({}))
        numbers[index] = fitting[-1] if fitting else len(episodes) - 1
        episodes[numbers[index]].add(own)
    return [numbers[index] for index in range(len(given))]


def merged(qualifiers: Iterable[Qualifier]) -> tuple[dict[str, str], tuple[str, ...]]:
    """Return what one episode's mentions say in each role, and the roles in which they conflict.

    A normal form is preferred to words. Different words are no conflict, as they may mean the same.
    """
    by_role: dict[str, list[Qualifier]] = {}
    for qualifier in qualifiers:
        by_role.setdefault(qualifier.role, []).append(qualifier)
    cells, conflicts = {}, []
    for role, own in by_role.items():
        values = _fullest([each.value for each in own if each.value])
        texts = {each.text.casefold(): each.text for each in reversed(own)}
        cells[role] = "; ".join((values or list(texts.values())[::-1])[:MAX_VALUES])
        conflicts += [role] * (len(values) > 1)
    return cells, tuple(conflicts)


def _fullest(values: list[str]) -> list[str]:
    """Return the distinct values, the commonest first, less those that say no more than another.

    An amount in another currency than the commonest is taken for a conversion.
    """
    if len(values) < 2:
        return values
    distinct = [value for value, _ in Counter(values).most_common(MAX_VALUES)]
    units = [(split_amount(value) or (0, ""))[1] for value in distinct]
    alike = [value for value, unit in zip(distinct, units, strict=True) if unit == units[0]]
    return [value for value in alike if not any(each.startswith(f"{value}-") for each in alike)]


def _agree(one: str, other: str) -> bool:
    """Return whether one date lies within the other, as "2004-03" does in "2004"."""
    return one.startswith(other) or other.startswith(one)
