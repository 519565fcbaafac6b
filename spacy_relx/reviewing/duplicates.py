"""Finds the entities whose names are so alike that a person should look at whether they are one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import combinations

from spacy.lang.en import STOP_WORDS

from ..linking.name import read_name
from ..linking.resolver import OTHER

MIN_LIKENESS = 0.88
#: Words that so many names begin with say nothing: "Bank", "University".
MAX_BLOCK = 25
N_LETTERS = 3


def likely_duplicates(names: Sequence[tuple[str, str]]) -> Iterator[tuple[int, int, str]]:
    """Yield the positions of two names that may be one entity's, and the reason in words.

    Only names that share their first letters or their initials are compared, which keeps the cost
    linear.

    names: each with its type.
    """
    words = [read_name(name, OTHER).words for name, _ in names]
    blocks, by_initials = defaultdict(list), defaultdict(list)
    for number, own in enumerate(words):
        blocks["".join(own)[:N_LETTERS]].append(number)
        if len(own) > 2:
            kept = (word for word in own if word not in STOP_WORDS)
            by_initials["".join(word[0] for word in kept)].append(number)
    for block in blocks.values():
        for part in _small_parts(block, words):
            for one, other in combinations(part, 2):
                is_same_type = names[one][1] == names[other][1]
                if reason := _reason(words[one], words[other], is_same_type):
                    yield one, other, reason
    for number, (name, _) in enumerate(names):
        if name.isupper() and len(name) >= N_LETTERS:
            others = by_initials.get("".join(words[number]), [])
            yield from ((number, other, "One is the other’s initials") for other in others)


def _small_parts(
    block: list[int], words: Sequence[tuple[str, ...]], n_letters: int = N_LETTERS
) -> Iterator[list[int]]:
    """Divide a block by further letters, until its parts are small enough to compare in pairs."""
    if len(block) <= MAX_BLOCK:
        yield block
        return
    parts = defaultdict(list)
    for number in block:
        parts["".join(words[number])[: n_letters + 1]].append(number)
    for key, part in parts.items():
        if len(key) > n_letters:
            yield from _small_parts(part, words, n_letters + 1)


def _reason(one: tuple[str, ...], other: tuple[str, ...], is_same_type: bool) -> str | None:
    short, long = sorted((one, other), key=lambda words: len("".join(words)))
    if short == long:
        return "They are spelled alike" if is_same_type else "The same name, with another type"
    if not is_same_type:
        return None
    if long[: len(short)] == short or (
        len(long) == 1 and long[0].startswith(short[0]) and len(short[0]) > 5
    ):
        return "One name begins with the other"
    is_alike = SequenceMatcher(None, " ".join(short), " ".join(long)).ratio() >= MIN_LIKENESS
    return "They are spelled alike" if is_alike else None
