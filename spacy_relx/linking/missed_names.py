"""Finding the short names that the recognizer missed, or took for a firm or a place.

It serves the mentions that `mentions/name_types.py` does not revise: those of a user's own
recognizer or source, and those of a pipeline whose `revise_entities` is off.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from spacy.attrs import ORTH
from spacy.tokens import Span, Token

from .antecedents import PRONOUNS, SAYING
from .name import is_country
from .pronouns import tokens_with
from .resolver import ORGANIZATION, PERSON

_BEFORE_THINGS = ("the", "a", "an", "in", "at")


def missed_names(mentions: Sequence[Span], categories: Sequence[str]) -> Iterator[Span]:
    """Yield the lone words that end a person's full name or begin a firm's, with its type."""
    full_names: dict[str, dict[str, Span]] = defaultdict(dict)
    for mention, category in zip(mentions, categories, strict=True):
        if len(mention) < 2:
            continue
        word = mention[-1 if category == PERSON else 0]
        if word.is_title and not word.is_stop:
            full_names[word.text].setdefault(category, mention)
    uses: dict[str, list[Token]] = defaultdict(list)
    clear = [text for text, names in full_names.items() if len(names) == 1]
    for token in tokens_with(mentions[0].doc, ORTH, clear) if clear else ():
        if _stands_alone(token) and not is_country([token.lower_]):
            uses[token.text].append(token)
    if not uses:
        return
    marked = {
        index: category
        for span, category in zip(mentions, categories, strict=True)
        for index in range(span.start, span.end)
    }
    for text, tokens in uses.items():
        [(category, name)] = full_names[text].items()
        untyped = [t for t in tokens if t.i not in marked and not t.ent_type]
        if category == ORGANIZATION:
            tokens = [token for token in untyped if token.i > name.start]
        elif category != PERSON or any(_is_thing(token, name) for token in tokens):
            continue
        elif not any(marked.get(token.i) == PERSON or _acts_as_person(token) for token in tokens):
            tokens = untyped
        yield from (Span(name.doc, token.i, token.i + 1, name.label) for token in tokens)


def _stands_alone(token: Token) -> bool:
    doc = token.doc
    is_in_name = token.ent_iob_ == "I" or (token.i + 1 < len(doc) and token.nbor().ent_iob_ == "I")
    return token.pos_ == "PROPN" and token.dep_ not in ("compound", "nmod") and not is_in_name


def _is_thing(token: Token, person: Span) -> bool:
    """Return whether a surname is used for a firm or a place.

    Examples are "Henry Ford founded Ford", "at Ford" and "Ford said it".
    """
    doc = token.doc
    if doc[max(token.i - 1, 0)].lower_ in _BEFORE_THINGS:
        return True
    if token.dep_ == "nsubj":
        return any(word.lower_ in ("it", "its") for word in doc[token.head.i : token.head.i + 3])
    return token.dep_ != "poss" and token.sent == person.sent


def _acts_as_person(token: Token) -> bool:
    speaks = token.dep_ == "nsubj" and token.head.lemma_ in SAYING
    return speaks or any(word.lower_ in PRONOUNS for word in token.sent)
