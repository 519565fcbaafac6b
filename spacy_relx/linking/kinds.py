"""The nouns by which a text may refer to a named thing, such as "album" or "company"."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from spacy.tokens import Span, Token

from ..doc.wordnet import sense
from ..syntax.grammar import dependents, is_denied
from ..syntax.labels import NOMINAL_SUBJECTS
from .resolver import ORGANIZATION, PERSON
from .spelling import Spelling, has_article

#: The ways in which a noun can fit an entity: the text has called it so, or its type implies it.
SAME_NOUN, BY_TYPE = "same noun", "by type"
#: What any firm may be called.
FIRMS = ("company", "firm", "group", "corporation")
# "The name of a river" and "one of the rivers" are said of a river.
_SHELLS = ("one", "name", "title", "kind", "type")
_MODIFIERS = ("compound", "nmod")


class Kinds:
    """Collects what a text has called each entity so far.

    meanings: those of all the nouns that fit some entity.
    stated: the positions of the nouns that describe a name, and so are no things of their own.
    """

    def __init__(self) -> None:
        self.meanings, self.stated = set[str](), set[int]()
        self._fits: dict[Spelling, dict[str, str]] = {}
        self._modifiers: dict[Spelling, set[str]] = defaultdict(set)

    def read(self, entity: Spelling, mention: Span, root: Token) -> None:
        """Note the nouns that fit an entity by its type, its name, and what is said of it here."""
        if entity not in self._fits:
            # Courts and ministries have "the" or "of" in their names, and most firms have neither.
            is_public = has_article(mention) or "of" in entity.name.words
            is_firm = entity.category == ORGANIZATION and not is_public
            by_type = (mention.label_.lower(), *(FIRMS if is_firm else ()))
            self._fits[entity] = dict.fromkeys(map(meaning, by_type), BY_TYPE)
            self.meanings.update(self._fits[entity])
            if entity.category != PERSON:
                self._add(entity, root.lower_)
        if nouns := _stated_of(mention, root):
            self.state(entity, nouns)

    def state(self, entity: Spelling, nouns: Iterable[Token]) -> None:
        """Note the nouns that the text states of an entity that has been read."""
        for noun in nouns:
            if noun.tag_ in ("NN", "NNS") and not is_denied(noun):
                self.stated.add(noun.i)
                phrase = noun.doc[min(noun.left_edge.i, max(noun.i - 2, 0)) : noun.i]
                self._modifiers[entity].update(token.lower_ for token in phrase)
                self._add(entity, noun.lemma_.lower() if noun.tag_ == "NNS" else noun.lower_)

    def fit(self, entity: Spelling, noun: str) -> str | None:
        """Return the way in which a noun fits an entity, if it does."""
        return self._fits.get(entity, {}).get(meaning(noun))

    def has_said(self, entity: Spelling, modifiers: Iterable[str]) -> bool:
        """Return whether these words, such as "German", are known to describe an entity."""
        return all(
            word in self._modifiers[entity] or word in entity.name.words for word in modifiers
        )

    def _add(self, entity: Spelling, noun: str) -> None:
        self._fits[entity][key := meaning(noun)] = SAME_NOUN
        self.meanings.add(key)


def predicates(copula: Token) -> list[Token]:
    """Return the nouns after "is": both in "is a town and a port", and none after "is not"."""
    nouns = [] if dependents(copula, "neg") else dependents(copula, "attr")
    for noun in nouns:
        nouns += dependents(noun, "conj")
        if noun.lower_ in _SHELLS:
            phrases = (each for each in dependents(noun, "prep") if each.lower_ == "of")
            nouns += [each for phrase in phrases for each in dependents(phrase, "pobj")]
    return nouns


@lru_cache(10_000)
def meaning(noun: str) -> str:
    """Return a key that a noun in lower case shares with its synonyms."""
    return senses[1] if (senses := sense(noun, "n")) else noun


def _stated_of(mention: Span, root: Token) -> list[Token]:
    """Return the noun in "Hexal is a retailer", "Hexal, a retailer" or "the retailer Hexal"."""
    if (dep := root.dep_) in _MODIFIERS:
        return []
    # Parsers take much for an apposition that stands further off.
    appositions = dependents(root, "appos") if root.n_rights else []
    nouns = [each for each in appositions if each.left_edge.i <= mention.end + 1]
    if dep in NOMINAL_SUBJECTS and root.head.lemma_ in ("be", "become", "remain"):
        nouns += predicates(root.head)
    elif dep == "appos" and 0 < mention.start - root.head.i <= 2:
        nouns.append(root.head)
    if mention.start and (before := mention.doc[mention.start - 1]).dep_ in _MODIFIERS:
        nouns.append(before)
    return nouns
