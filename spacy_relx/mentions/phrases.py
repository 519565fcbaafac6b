"""Lists the noun phrases that might name something of a described type, and gives them vectors."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
from spacy.tokens import Doc, Span, Token

from ..doc.hidden import visible_text
from ..doc.token_vectors import get_token_vectors
from .spans import apart_from

MAX_WORDS = 4
_NOUNS, _MODIFIERS = ("NOUN", "PROPN"), ("compound", "amod", "nmod")

#: The occurrences of each phrase, by its text in lower case.
Phrases = Mapping[str, Sequence[Span]]


def phrases_in(docs: Iterable[Doc], kept_types: Iterable[str]) -> Phrases:
    """Return each noun by itself, and with each run of the modifiers before it.

    kept_types: the types of the entities that no phrase may overlap.
    """
    found, kept_types = defaultdict(list), set(kept_types)
    for doc in docs:
        spans = (span for token in doc if _is_noun(token) for span in _ending_in(token))
        for span in apart_from((each for each in doc.ents if each.label_ in kept_types), spans):
            found[visible_text(span).lower()].append(span)
    return found


def phrase_vectors(phrases: Phrases) -> np.ndarray:
    """Return each phrase's mean vector over its occurrences, (phrases, width).

    The vectors are the transformer's, or else the word vectors. The last word counts for more.
    """

    def vector(span: Span) -> np.ndarray:
        if (contextual := get_token_vectors(span.doc)) is None:
            words = np.array([token.vector for token in span])
        else:
            words = contextual[span.start : span.end]
        return np.mean(words, axis=0, dtype=np.float32) + words[-1]

    return np.array([np.mean(list(map(vector, spans)), axis=0) for spans in phrases.values()])


def _is_noun(token: Token) -> bool:
    return token.pos_ in _NOUNS and any(character.isalpha() for character in token.text)


def _ending_in(noun: Token) -> Iterator[Span]:
    """Yield the phrases that end in a noun, the shortest first. None splits a name or a word."""
    doc, end = noun.doc, noun.i + 1
    if _splits_name(doc, end) or (_is_joined(doc, end) and _is_noun(doc[end + 1])):
        return
    start = noun.i
    for _ in range(MAX_WORDS):
        while _is_joined(doc, start - 1):
            start -= 2
        if any(token.pos_ == "VERB" for token in doc[start:end]):
            return  # as in "drug-induced"
        if len(doc[start:end].text) > 1 and not _splits_name(doc, start):
            yield doc[start:end]
        if start > 1 and doc[start - 1].tag_ == "POS" and doc[start - 2].pos_ == "PROPN":
            start -= 2  # as in "Crohn's disease"
        elif start and _modifies(doc[start - 1], end):
            start -= 1
        else:
            return


def _splits_name(doc: Doc, index: int) -> bool:
    """Return whether a boundary before a token would cut a name, such as "British Airways"."""
    around = doc[max(index - 1, 0) : index + 1]
    is_capitalized = all(token.pos_ == "PROPN" and token.is_title for token in around)
    return len(around) == 2 and is_capitalized and around[0].dep_ == "compound"


def _is_joined(doc: Doc, index: int) -> bool:
    """Return whether a token is a hyphen within a word."""
    is_hyphen = 0 < index < len(doc) - 1 and doc[index].text == "-"
    return is_hyphen and not (doc[index - 1].whitespace_ or doc[index].whitespace_)


def _modifies(token: Token, end: int) -> bool:
    """Return whether a token is an adjective or a noun that modifies a word before `end`."""
    is_content = (_is_noun(token) or token.pos_ == "ADJ") and not token.is_stop
    return is_content and token.dep_ in _MODIFIERS and token.i < token.head.i < end
