"""Runs a user's regular expressions with a time limit, which Python's `re` does not have."""

import re
from typing import Any

import regex

#: The seconds of processor time for one sentence. A sound expression needs under a millisecond.
TIME_LIMIT = 2.0
# To `re` the braces in "{s}" are plain text, while `regex` would read them as fuzzy matching.
_FUZZY = re.compile(r"(?P<escape>\\N\{|\\.)|\{(?=[\d<=]*[deis])", re.DOTALL)


class Expression:
    """Runs a pattern that `re` has compiled, and raises TimeoutError after `TIME_LIMIT`."""

    def __init__(self, pattern: re.Pattern[str]) -> None:
        source = _FUZZY.sub(lambda found: found["escape"] or r"\{", pattern.pattern)
        self._compiled = regex.compile(source, regex.VERSION0)

    def search(self, text: str) -> Any:
        return self._compiled.search(text, timeout=TIME_LIMIT)

    def find_all(self, text: str) -> list[Any]:
        return list(self._compiled.finditer(text, timeout=TIME_LIMIT))


def limit_time(matcher: Any) -> None:
    """Put an `Expression` in place of each REGEX of a spaCy Matcher or DependencyMatcher.

    Call it before each use, since a matcher compiles its own again when it goes to another process.
    """
    for predicate in getattr(matcher, "_matcher", matcher)._extra_predicates:
        if isinstance(value := predicate.value, re.Pattern):
            predicate.value = Expression(value)
        elif isinstance(value, set) and isinstance(next(iter(value), None), re.Pattern):
            predicate.value = [Expression(each) for each in value]
