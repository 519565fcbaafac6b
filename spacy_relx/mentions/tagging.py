"""Finding mentions with a tagger that has learned them from the user's labels."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc, Span

from ..errors import warn
from ..learn.bilou import OUTSIDE, probable_spans
from ..learn.tagger import Tagger, Tokens
from ..names.matching import MAX_ACRONYM, abbreviates
from .reading import Reading

#: The least probability of a mention. It is low because a missed name loses all of its facts,
#: whereas the relation model can still reject the pairs of a false one.
THRESHOLD = 0.25
#: The least probability of a span that another occurrence of its words can make a mention.
POSSIBLE = 0.02
#: How far a span's probability moves towards that of its words' likeliest occurrence, and how far
#: its types move towards those of all the occurrences.
AGREEMENT, TYPE_AGREEMENT = 0.5, 0.7
_REACH = 10
_BRACKETS = {"(": ")", ")": "(", "[": "]", "]": "["}


class Guess(NamedTuple):
    """A span of a `Reading`, with the probability that it is a mention of each type."""

    start: int
    end: int
    by_type: np.ndarray

    @property
    def probability(self) -> float:
        return float(self.by_type.sum())


@dataclass(frozen=True)
class MentionTagger:
    """Holds a tagger, and the mention types that its labels stand for.

    trust_in_base: the probability that a base mention of those types is right where it finds none.
    """

    types: list[str]
    tagger: Tagger
    trust_in_base: float = THRESHOLD

    def find(self, doc: Doc, entities: Sequence[Span], mapped: Sequence[Span]) -> dict[Span, float]:
        """Return a Doc's mentions with their probabilities.

        entities, mapped: the base pipeline's mentions, as `Reading.tokens` takes them.
        """
        if not len(reading := Reading(doc)):
            return {}
        tokens = reading.tokens(entities, mapped, self.types)
        if tokens.vectors.shape[1] != len(self.tagger.mean):
            warn(
                "A Doc lacks the vectors that the mentions were learned with, so it has only the "
                "base pipeline's mentions. Run the whole pipeline that was trained on its text."
            )
            return dict.fromkeys(mapped, 1.0)
        return mentions_among(reading, self.guesses(reading, tokens), self.types)

    def guesses(self, reading: Reading, tokens: Tokens) -> list[Guess]:
        """Return the possible mentions, once the whole Doc has had its say. They may overlap."""
        scores = self.tagger.scores(tokens)
        scores[reading.is_break, OUTSIDE + 1 :] = -np.inf
        bounds, probabilities = probable_spans(scores, POSSIBLE, _REACH)
        return list(_in_agreement(reading.words, map(Guess, *bounds.T.tolist(), probabilities)))


def mentions_among(
    reading: Reading, guesses: Iterable[Guess], types: Sequence[str]
) -> dict[Span, float]:
    """Return the likeliest guesses that do not overlap, and the uses of their abbreviations."""
    trimmed = (_without_stray_marks(reading.words, each) for each in _likeliest(guesses))
    chosen = _with_abbreviations(reading, [each for each in trimmed if each.start < each.end])
    return {reading.span(a, b, types[int(p.argmax())]): float(p.sum()) for a, b, p in chosen}


def _in_agreement(words: Sequence[str], guesses: Iterable[Guess]) -> Iterable[Guess]:
    """Move each guess towards the others that have the same words."""
    groups = defaultdict(list)
    for guess in guesses:
        name = (word if word.isupper() else word.lower() for word in words[guess.start : guess.end])
        groups[tuple(name)].append(guess)
    for group in groups.values():
        if len(group) > 1:
            by_type = np.array([guess.by_type for guess in group])
            totals = by_type.sum(axis=1, keepdims=True)
            shares = by_type / totals
            shares += TYPE_AGREEMENT * (by_type.sum(axis=0) / totals.sum() - shares)
            totals += AGREEMENT * (totals.max() - totals)
            group = [g._replace(by_type=p) for g, p in zip(group, totals * shares, strict=True)]
        yield from group


def _likeliest(guesses: Iterable[Guess]) -> list[Guess]:
    """Return the guesses that reach the threshold, and overlap no likelier one that stays."""
    chosen, taken = [], set[int]()
    for guess in sorted(guesses, key=lambda guess: -guess.probability):
        if guess.probability >= THRESHOLD and taken.isdisjoint(range(guess.start, guess.end)):
            chosen.append(guess)
            taken.update(range(guess.start, guess.end))
    return chosen


def _without_stray_marks(words: Sequence[str], guess: Guess) -> Guess:
    """Drop from a guess's edges white space, separators, and brackets that lack their partner."""
    start, end = guess.start, guess.end
    text = "".join(words[start:end])

    def is_stray(word: str) -> bool:
        is_unpaired = word in _BRACKETS and _BRACKETS[word] not in text
        return is_unpaired or word.strip() in ("", ",", ";", ":")

    while start < end and is_stray(words[start]):
        start += 1
    while start < end and is_stray(words[end - 1]):
        end -= 1
    return guess._replace(start=start, end=end)


def _with_abbreviations(reading: Reading, chosen: list[Guess]) -> list[Guess]:
    """Make a mention of each use of a mention's abbreviation, as after "heart failure (HF)"."""
    words, defined = reading.words, {}
    for start, end, by_type in chosen:
        if len(after := words[end : end + 3]) == 3 and after[0] == "(" and after[2] in "),;":
            is_short = 1 < len(short := after[1]) <= MAX_ACRONYM and not short.islower()
            if is_short and abbreviates(short, reading.span(start, end, "").text):
                defined[short] = by_type
    if not defined:
        return chosen
    kept = [
        each for each in chosen if each.end - each.start > 1 or words[each.start] not in defined
    ]
    taken = {index for start, end, _ in kept for index in range(start, end)}
    uses = (index for index, word in enumerate(words) if word in defined and index not in taken)
    return [*kept, *(Guess(index, index + 1, defined[words[index]]) for index in uses)]
