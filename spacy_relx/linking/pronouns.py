"""Who "she" and "he" are, and which firm "it" is, in parsed English.

Every earlier name, pronoun and noun for a person competes by its salience, after Lappin and Leass
(1994). A pronoun is resolved only if one named person has nearly all of it.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc, Span, Token

from ..doc.sentences import sentence_starts
from ..features.lexicons import sense
from ..rules.grammar import NOUNS, dependents, subject_of
from .gender import FEMALE, MALE, UNKNOWN, gender_of
from .name import ORGANIZATION, PERSON
from .spelling import Spelling

PRONOUNS = {
    **dict.fromkeys(("she", "her", "hers"), FEMALE),
    **dict.fromkeys(("he", "him", "his"), MALE),
}
MAX_RIVALS = 12
_SUBJECTS = ("nsubj", "nsubjpass")

#: The logarithm of the factor by which each circumstance makes a candidate likelier.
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
    "and her": 1.0,
    "must differ": -5.0,
    "follows": -2.5,
    "gender": 1.0,
    "no name": -1.0,
    "in brackets": -2.0,
    "taken for a thing": -2.0,
    "someone unmentioned": -4.0,
}


class Candidate(NamedTuple):
    """people: the probability that it stands for each. None is anyone without a known name."""

    root: Token
    gender: int
    people: Mapping[Spelling | None, float]


def resolve_pronouns(
    doc: Doc, mentions: Sequence[Span], names: Sequence[Spelling], min_confidence: float
) -> Iterator[tuple[Token, Spelling]]:
    """names: for each mention, its fullest spelling."""
    named = {m.root.i: name for m, name in zip(mentions, names, strict=True)}
    yield from _firms(doc, named)
    if not (pronouns := [token for token in doc if token.lower_ in PRONOUNS]):
        return
    starts = sentence_starts(doc)
    sentence = np.searchsorted(starts, np.arange(len(doc)), side="right").tolist()
    waiting = sorted(_candidates(doc, mentions, named), key=lambda each: -each.root.i)
    seen: dict[int, list[Candidate]] = {FEMALE: [], MALE: []}
    for pronoun in pronouns:
        while waiting and sentence[waiting[-1].root.i] <= sentence[pronoun.i]:
            candidate = waiting.pop()
            for gender in (candidate.gender,) if candidate.gender else seen:
                seen[gender].append(candidate)
        rivals = seen[gender := PRONOUNS[pronoun.lower_]]
        people = _chances(pronoun, rivals[-MAX_RIVALS:], sentence)
        rivals.append(Candidate(pronoun, gender, people))
        person = max(people, key=people.__getitem__)
        if person is not None and people[person] >= min_confidence:
            seen[-gender] = [
                each for each in seen[-gender][-MAX_RIVALS:] if person not in each.people
            ]
            yield pronoun, person


def _candidates(
    doc: Doc, mentions: Sequence[Span], named: Mapping[int, Spelling]
) -> Iterator[Candidate]:
    """People, and what may be one: "a spokesman", or a lone name that was taken for a firm."""
    for index, name in named.items():
        if name.kind == PERSON:
            yield Candidate(doc[index], name.gender, {name: 1.0})
    covered = {t.i for m in mentions if len(m) > 1 or named[m.root.i].kind == PERSON for t in m}
    for token in doc:
        if token.i in covered or any(each.i in covered for each in dependents(token, "appos")):
            continue
        is_lone_name = token.tag_ == "NNP" and token.is_title and not dependents(token, "det")
        if is_lone_name and token.dep_ != "compound" and not _is_place(token):
            yield Candidate(token, UNKNOWN, {None: 1.0})
        elif token.tag_ == "NN" and token.dep_ in (*_SUBJECTS, "dobj") and _is_person(token):
            yield Candidate(token, gender_of(token.lower_), {None: 1.0})


def _is_place(name: Token) -> bool:
    return name.head.lower_ in ("in", "at") or name.ent_type_ in ("DATE", "FAC", "LOC")


def _is_person(noun: Token) -> bool:
    return sense(noun.lower_, "n")[:1] == ("noun.person",)


def _chances(
    pronoun: Token, rivals: Sequence[Candidate], sentence: Sequence[int]
) -> dict[Spelling | None, float]:
    salience: dict[Spelling | None, float] = defaultdict(float)
    salience[None] = math.exp(WEIGHTS["someone unmentioned"])
    for rival in rivals:
        circumstances = _circumstances(pronoun, rival, rivals, sentence)
        weight = math.exp(sum(WEIGHTS[name] * value for name, value in circumstances.items()))
        for person, chance in rival.people.items():
            salience[person] += weight * chance
    total = sum(salience.values())
    return {person: value / total for person, value in salience.items() if value > total / 1000}


def _circumstances(
    pronoun: Token, rival: Candidate, rivals: Sequence[Candidate], sentence: Sequence[int]
) -> dict[str, float]:
    word = rival.root
    root = word
    while root.dep_ in ("appos", "conj") and root.head.pos_ in NOUNS:
        root = root.head
    back, is_subject = sentence[pronoun.i] - sentence[word.i], root.dep_ in _SUBJECTS
    owns = pronoun.dep_ == "poss" and not back
    is_joined = owns and pronoun.head.dep_ == "conj" and pronoun.head.head in (root, word)
    return {
        "sentences back": min(back, 20),
        "people between": math.log1p(sum(root.i < other.root.i < pronoun.i for other in rivals)),
        "depth": math.log1p(len(list(root.ancestors))),
        "mentions": sum(p * math.log(len(n.mentions)) for n, p in rival.people.items() if n),
        "same sentence": not back,
        "subject": is_subject,
        "subject of an earlier sentence": is_subject and back > 0,
        "both are subjects": is_subject and pronoun.dep_ in _SUBJECTS,
        "object or owner": root.dep_ in ("dobj", "poss"),
        "owns a subject": root.dep_ == "poss" and root.head.dep_ in _SUBJECTS,
        "subject of its clause": owns and _subject_over(pronoun) == root,
        "in a list": bool(root.conjuncts) and not is_joined,
        "and her": is_joined,
        "must differ": not back and not is_joined and _must_differ(pronoun, word, root),
        "follows": root.i > pronoun.i and not (is_subject and root.head.dep_ == "ROOT"),
        "gender": (rival.gender or gender_of(word.lower_)) * PRONOUNS[pronoun.lower_],
        "in brackets": word.doc[word.i + 1 : word.i + 2].text in (")", "]"),
        "no name": word.tag_ == "NN",
        "taken for a thing": None in rival.people and bool(word.ent_type),
    }


def _must_differ(pronoun: Token, name: Token, root: Token) -> bool:
    """As in "Mira hired her", "she hired Mira" and "her sister Mira"."""
    if pronoun.dep_ == "poss":
        return pronoun.head in (name, root, name.head) or pronoun.head.head == name
    if pronoun.dep_ in _SUBJECTS:
        return _verb_of(root) == pronoun.head or (
            root.i > pronoun.i and pronoun.head.is_ancestor(root)
        )
    return _subject_over(pronoun) == root


def _subject_over(token: Token) -> Token | None:
    return None if (verb := _verb_of(token)) is None else subject_of(verb)


def _verb_of(token: Token) -> Token | None:
    return next((each for each in token.ancestors if each.pos_ in ("VERB", "AUX")), None)


def _firms(doc: Doc, named: Mapping[int, Spelling]) -> Iterator[tuple[Token, Spelling]]:
    """Only where the grammar settles it: "Brantex said it bought", "Brantex sold its unit"."""
    for token in (token for token in doc if token.lower_ in ("it", "its")):
        if (verb := _verb_of(token)) is None:
            continue
        if token.lower_ == "it":
            acts = token.dep_ == "nsubj" and verb.pos_ == "VERB" and verb.dep_ == "ccomp"
            if not (acts and dependents(verb, "dobj", "xcomp")):
                continue
            verb = verb.head
        subject = subject_of(verb)
        if subject is None or subject.i not in named or subject.conjuncts:
            continue
        others = (i for i in range(subject.i + 1, token.i) if i in named)
        is_alone = all(named[i].kind != ORGANIZATION for i in others)
        if named[subject.i].kind == ORGANIZATION and subject.i < token.i and is_alone:
            yield token, named[subject.i]
