"""Finds job titles, for which spaCy's recognizers have no type."""

from collections.abc import Iterator

from spacy.tokens import Span, Token

from ..doc.wordnet import sense
from ..modality.words import lemma
from ..syntax.grammar import dependents
from ..syntax.labels import NOUNS, PLURALS, PREDICATES
from .statement import Attachment, Statement
from .words import BESIDE_TITLES, TITLES

JOB_TITLE = "job title"
#: In lower case, the names of types that are taken to mean `JOB_TITLE`.
TITLE_TYPES = frozenset((JOB_TITLE, "job_title", "title", "job", "post", "position", "role"))
# A title may hold a place, as "chief UK economist" does, but no other name.
_IN_TITLES = ("", "GPE", "LOC", "NORP")
_MODIFIERS = ("compound", "amod", "nmod")


def titles_in(statement: Statement) -> Iterator[tuple[Span, Attachment]]:
    """Yield the titles that link a relation's arguments, or that its verb gives to one of them.

    The chemist in "Mira, a chemist, joined Quillon" is neither, and may have had any post there.
    """
    last = statement.arguments[-1]
    nouns = [*statement.words, *last.doc[max(last.start - 1, 0) : last.start]]
    for word in statement.words:
        after_as = [each for each in dependents(word, "prep") if each.lower_ == "as"]
        nouns += [noun for each in after_as for noun in dependents(each, "pobj")]
        nouns += dependents(word, *PREDICATES)
    for noun in dict.fromkeys(nouns):
        if _is_title(noun) and not statement.is_argument(noun):
            yield _whole_title(noun, statement), Attachment(noun, 0)


def _is_title(noun: Token) -> bool:
    if noun.pos_ not in NOUNS or noun.tag_ in PLURALS or noun.ent_type_ in ("PERSON", "GPE"):
        return False
    return lemma(noun) in TITLES or sense(lemma(noun), "n")[:1] == ("noun.person",)


def _whole_title(noun: Token, statement: Statement) -> Span:
    """Widen a noun to "chief executive", "head of research" or "chairman and chief executive"."""
    doc, start, end = noun.doc, noun.i, noun.i + 1

    def is_part(token: Token) -> bool:
        is_foreign = token.ent_type_ not in _IN_TITLES or statement.is_argument(token)
        return not is_foreign and token.lower_ not in BESIDE_TITLES

    while start and is_part(word := doc[start - 1]):
        is_joined = word.lower_ == "and" and start > 1 and _is_title(doc[start - 2])
        is_hyphen = word.text == "-" and start > 1 and is_part(doc[start - 2])
        if is_joined or is_hyphen:
            start -= 2
        elif word.dep_ in _MODIFIERS and word.is_alpha and word.head.i >= start:
            start -= 1
        else:
            break
    further = [each for each in dependents(noun, "conj") if _is_title(each)]
    fields = [each for each in dependents(noun, "prep") if each.lower_ == "of"]
    further += [each for of in fields for each in dependents(of, "pobj") if each.pos_ == "NOUN"]
    for word in further:
        # The firm in "head of oil firm Quillon" is no field.
        is_field = not any(map(statement.is_argument, (word.head, *word.children)))
        between = doc[end : word.i + 1]
        if is_field and all(is_part(each) and each.dep_ not in ("det", "poss") for each in between):
            end = word.i + 1 if doc[end].is_alpha and word.i < end + 4 else end
    while start < noun.i and doc[start].ent_type:  # "US President"
        start += 1
    return Span(doc, start, end, JOB_TITLE)
