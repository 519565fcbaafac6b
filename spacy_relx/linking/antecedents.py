"""The words that a pronoun may refer back to, and how salient each is."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from spacy.tokens import Token

from ..doc.wordnet import sense
from ..names.gender import FEMALE, MALE
from ..syntax.labels import NOMINAL_SUBJECTS, NOUNS, VERBS
from .spelling import Spelling

PRONOUNS = {
    **dict.fromkeys(("she", "her", "hers"), FEMALE),
    **dict.fromkeys(("he", "him", "his"), MALE),
}
SAYING = ("add", "announce", "confirm", "say", "tell", "write")
# WordNet's commonest sense of these is no person.
_ALSO_PEOPLE = ("contact", "counterpart", "ex", "head", "hire", "replacement", "source")

#: The logarithm of the factor by which each feature makes an antecedent likelier.
WEIGHTS = {
    "sentences back": -1.0,
    "people between": -1.0,
    "depth": -1.0,
    "mentions": 0.5,
    "same sentence": 0.5,
    "subject": 0.5,
    "subject of an earlier sentence": 1.0,
    "both are subjects": 0.5,
    "object or owner": 0.5,
    "owns a subject": 1.0,
    "subject of its clause": 1.0,
    "in a list": -1.0,
    "and her": 2.0,
    "must differ": -5.0,
    "follows": -2.5,
    "gender": 1.0,
    "only reports": -3.0,
    "no name": -1.0,
    "just introduced": 2.0,
    "in brackets": -2.0,
    "taken for a thing": -2.0,
    "someone unmentioned": -4.0,
    "subject of the text": 2.0,
    "subject of the text, unmentioned": -1.5,
}


class Antecedent(NamedTuple):
    """Holds a word that a pronoun may refer back to.

    root: the word whose grammatical function it has, such as the first of its list.
    people: the probability that it stands for each person. None is anyone without a known name.
    salience: the part of its log salience that does not depend on the pronoun.
    relative: the noun for another person that it only serves to describe, as in "Mira's sister".
    """

    word: Token
    root: Token
    gender: int
    people: Mapping[Spelling | None, float]
    salience: float
    relative: Token | None

    @classmethod
    def of(cls, word: Token, gender: int, people: Mapping[Spelling | None, float]) -> "Antecedent":
        root, doc = word, word.doc
        while root.dep_ in ("appos", "conj") and root.head.pos_ in NOUNS:
            root = root.head
        is_noun = word.tag_ == "NN"
        factors = {
            "depth": math.log1p(len(list(root.ancestors))),
            "mentions": sum(p * math.log(len(name.mentions)) for name, p in people.items() if name),
            "subject": root.dep_ in NOMINAL_SUBJECTS,
            "object or owner": root.dep_ in ("dobj", "poss"),
            "owns a subject": root.dep_ == "poss" and root.head.dep_ in NOMINAL_SUBJECTS,
            "in a list": bool(root.conjuncts),
            "no name": is_noun,
            "just introduced": is_noun and word.left_edge.lower_ in ("a", "an"),
            "in brackets": word.i + 1 < len(doc) and doc[word.i + 1].text in (")", "]"),
            "taken for a thing": None in people and bool(word.ent_type),
        }
        return cls(word, root, gender, people, log_salience(factors), _relative_of(word))


def log_salience(factors: Mapping[str, float]) -> float:
    """Return the weighted sum of the factors, which are named as in `WEIGHTS`."""
    return sum([WEIGHTS[name] * value for name, value in factors.items() if value])


def is_person(noun: Token) -> bool:
    """Return whether a common noun stands for a person."""
    word = noun.lemma_.lower() if noun.tag_ == "NNS" else noun.lower_
    return word in _ALSO_PEOPLE or sense(word, "n")[:1] == ("noun.person",)


def verb_of(token: Token) -> Token | None:
    """Return the verb of a word's clause."""
    return next((each for each in token.ancestors if each.pos_ in VERBS), None)


def _relative_of(word: Token) -> Token | None:
    """Return "sister" for the name in "Mira's sister" and in "a sister of Mira"."""
    if word.dep_ == "poss":
        noun = word.head
    elif word.dep_ == "pobj" and word.head.lower_ in ("of", "for", "to"):
        noun = word.head.head
    else:
        return None
    is_one = noun.tag_ == "NN" or (noun.tag_ == "NNS" and noun.head.head.lower_ == "one")
    return noun if is_one and is_person(noun) else None
