"""Recognizes phrases that name a part of something: "67% of Quillon", "a stake in Quillon"."""

from spacy.tokens import Span, Token

from .grammar import dependents

_PERCENT = ("%", "percent", "cent")
_STAKES = ("stake", "share", "shareholding", "stock")
_FRACTIONS = ("all", "half", "third", "quarter", "fifth", "majority", "rest", "remainder")


def wholes_of(part: Token) -> list[Token]:
    """Return the words for what this one is a part of. There are none if it names no part."""
    word = (part.lemma_ or part.text).lower()
    is_stake = word in _STAKES or (word in ("interest", "holding") and _percent_in(part))
    if not (is_stake or word in _PERCENT or word in _FRACTIONS):
        return []
    markers = ("of", "in") if is_stake else ("of",)
    # In "bought a stake in Quillon", parsers hang "in" on the verb as often as on the stake.
    following = part.doc[part.i + 1 : part.i + 2]
    prepositions = {*dependents(part, "prep"), *following}
    wholes = [
        w for each in prepositions if each.lower_ in markers for w in dependents(each, "pobj")
    ]
    names = [
        each for each in dependents(part, "compound") if word == "stake" and each.pos_ == "PROPN"
    ]
    return sorted([*wholes, *names])


def size_of(part: Token) -> Span:
    """Return the words that say how large a part is: "18.8%", or else "controlling stake"."""
    doc = part.doc
    if (percent := _percent_in(part)) is not None:
        numbers = [each for each in doc[max(percent.i - 6, 0) : percent.i] if each.like_num]
        entities = [each for each in doc[percent.left_edge.i : percent.i] if each.ent_iob_ == "B"]
        start = max(entities or numbers or [percent]).i
        return Span(doc, start, percent.i + 1, "PERCENT")
    start = part.i
    while start and doc[start - 1].head == part and doc[start - 1].dep_ not in ("det", "poss"):
        word = doc[start - 1]
        if word.pos_ == "PROPN" or word.ent_type_ == "MONEY" or word.lower_ == "other":
            break
        start -= 1
    return Span(doc, start, part.i + 1, "PERCENT")


def _percent_in(part: Token) -> Token | None:
    return next((each for each in (part, *part.lefts) if each.lower_ in _PERCENT), None)
