"""Resolving "it" and definite descriptions, such as "the company", in parsed English.

The earlier mentions that the word fits compete by their salience, and so do nouns without a name,
such as "a rival company". The word is resolved only if one entity has nearly all of the salience.
"""

import math
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from spacy.attrs import DEP, HEAD, LOWER, TAG
from spacy.strings import get_string_id
from spacy.tokens import Doc, Span, Token

from ..doc.sentences import sentence_starts
from ..syntax.grammar import dependents
from ..syntax.labels import NOMINAL_SUBJECTS, OBJECT
from ..util.arrays import is_among
from .anaphors import ARTICLES, NEUTER, is_referring, needs_antecedent
from .antecedents import is_person, verb_of
from .kinds import BY_TYPE, SAME_NOUN, Kinds, meaning, predicates
from .quotations import Quotations
from .resolver import PERSON, LinkOptions
from .spelling import Spelling
from .subject import Subject

#: The logarithm of the factor by which each feature makes an antecedent likelier.
WEIGHTS = {
    # Its place in its own sentence, and how far back that is.
    "main subject": 2.0,
    "other subject": 1.0,
    "object": 0.5,
    "other": -1.5,
    "other, for it": -1.5,
    "sentences back": -0.7,
    "sentences back, for it": -0.8,
    # How a description fits it.
    SAME_NOUN: 2.0,
    BY_TYPE: 0.0,
    # These compete wherever the word stands.
    "subject of the text": 0.5,
    "something unmentioned": -2.0,
}
MAX_RIVALS, MAX_SENTENCES_BACK = 40, 6
_ARTICLES, _NEUTER, _NOUNS, _ARGUMENTS = (
    np.array(sorted(map(get_string_id, words)), np.uint64)
    for words in (ARTICLES, NEUTER, ("NN", "NNP"), (*NOMINAL_SUBJECTS, OBJECT))
)


class _Rival(NamedTuple):
    """Holds a word that a later one may refer back to.

    entity: None if it has no name.
    role: its place in its sentence, as named in `WEIGHTS`.
    """

    word: Token
    entity: Spelling | None
    sentence: int
    role: str


class Things:
    """Reads a Doc from start to end, and resolves each "it" and description on the way.

    named: each mention with its entity, including the pronouns that are already resolved.
    """

    def __init__(
        self,
        doc: Doc,
        named: Sequence[tuple[Span, Spelling]],
        subject: Subject | None,
        options: LinkOptions,
    ) -> None:
        self._doc, self._named, self._subject, self._options = doc, named, subject, options
        self._kinds, self._rivals = Kinds(), deque[_Rival](maxlen=MAX_RIVALS)
        self._default: _Rival | None = None
        self._is_free = np.ones(len(doc), bool)
        for mention, _ in named:
            self._is_free[mention.start : mention.end] = False

    def resolve(self) -> Iterator[tuple[Span, Spelling]]:
        """Yield each "it" and description that is clear, with what it stands for."""
        starts, nouns = self._unnamed_words()
        if not starts:
            return
        # Nothing refers back to a number, and finding a span's root is slow.
        roots = {m.root.i: (m, name) for m, name in self._named if not m[0].like_num}
        last = max(starts)
        indices = [index for index in sorted({*starts, *nouns, *roots}) if index <= last]
        sentences = sentence_starts(self._doc).searchsorted(indices, side="right").tolist()
        for index, sentence in zip(indices, sentences, strict=True):
            word = self._doc[index]
            if index in roots:
                self._read_name(word, sentence, *roots[index])
            elif index in self._kinds.stated:
                continue
            elif word.lower_ in NEUTER:
                yield from self._read_pronoun(word, sentence)
            else:
                yield from self._read_noun(word, sentence, starts.get(index, index))

    def _unnamed_words(self) -> tuple[dict[int, int], list[int]]:
        """Return the positions of the words that may refer back, and of the subjects and objects.

        Each of the former is mapped to the start of its phrase.
        """
        lower, tags, deps, heads = self._doc.to_array([LOWER, TAG, DEP, HEAD]).T
        is_noun = is_among(tags, _NOUNS) & self._is_free
        articles = is_among(lower, _ARTICLES).nonzero()[0]
        nouns = articles + heads[articles].astype(np.int64)
        is_phrase = is_noun[nouns] & (articles < nouns)
        starts = dict(zip(nouns[is_phrase].tolist(), articles[is_phrase].tolist(), strict=True))
        pronouns = (is_among(lower, _NEUTER) & self._is_free).nonzero()[0].tolist()
        arguments = (is_noun & is_among(deps, _ARGUMENTS)).nonzero()[0].tolist()
        return starts | {index: index for index in pronouns}, arguments

    def _read_name(self, root: Token, sentence: int, mention: Span, entity: Spelling) -> None:
        self._kinds.read(entity, mention, root)
        role = _role(root)
        if self._subject and mention is self._subject.mention:
            self._kinds.state(entity, predicates(self._subject.copula))
            self._default = _Rival(root, entity, sentence, "subject of the text")
            role = "main subject"
        self._rivals.append(_Rival(root, entity, sentence, role))

    def _read_pronoun(self, word: Token, sentence: int) -> Iterator[tuple[Span, Spelling]]:
        # A speaker's "it" may refer to something that the text leaves out.
        if is_referring(word) and not self._quotations.around(word.i):
            span = self._doc[word.i : word.i + 1]
            if (entity := self._choose(word, sentence)) is None:
                self._rivals.append(_Rival(word, None, sentence, _role(word)))
                return
            self._read_name(word, sentence, span, entity)
            if self._options.pronouns:
                yield span, entity

    def _read_noun(self, noun: Token, sentence: int, start: int) -> Iterator[tuple[Span, Spelling]]:
        """Resolve a noun if its phrase, which begins at `start`, is a description that is clear."""
        doc, index = self._doc, noun.i
        if (
            start < index
            and meaning(noun.lower_) in self._kinds.meanings
            and needs_antecedent(noun)
        ):
            entity = self._choose(noun, sentence)
            # "The German firm" and "the new firm" often serve to tell two firms apart.
            if entity and self._kinds.has_said(entity, (t.lower_ for t in doc[start + 1 : index])):
                span = doc[start if self._is_free[start:index].all() else index : index + 1]
                self._read_name(noun, sentence, span, entity)
                yield span, entity
                return
        self._rivals.append(_Rival(noun, None, sentence, _role(noun)))

    def _choose(self, word: Token, sentence: int) -> Spelling | None:
        """Return the entity that has enough of the salience, if one has."""
        rivals = [each for each in self._rivals if sentence - each.sentence <= MAX_SENTENCES_BACK]
        excluded = _ruled_out(word, [each for each in rivals if each.sentence == sentence])
        # In "Hexal sued the startup and its founder", the nearest noun may be the owner.
        if word.lower_ == "its" and rivals and rivals[-1].sentence == sentence:
            rivals.append(rivals[-1]._replace(role="other subject"))
        if self._default:
            rivals.append(self._default._replace(sentence=sentence))
        is_pronoun = word.lower_ in NEUTER
        fits = _fits_of_pronoun(rivals) if is_pronoun else self._fits_of_noun(word.lower_, rivals)
        decay = WEIGHTS["sentences back"] + is_pronoun * WEIGHTS["sentences back, for it"]
        salience: dict[Spelling | None, float] = defaultdict(float)
        salience[None] = math.exp(WEIGHTS["something unmentioned"])
        for rival, fit in fits:
            if rival.entity or rival.word.i not in self._kinds.stated:
                weight = math.exp(WEIGHTS[rival.role] + fit + decay * (sentence - rival.sentence))
                salience[None if rival.entity in excluded else rival.entity] += weight
        best, total = max(salience, key=salience.__getitem__), sum(salience.values())
        return best if salience[best] >= self._options.min_confidence * total else None

    def _fits_of_noun(self, noun: str, rivals: Sequence[_Rival]) -> Iterator[tuple[_Rival, float]]:
        """Yield the rivals that a description may fit, each with the weight of its fit."""
        for rival in rivals:
            if rival.entity is None:
                if meaning(rival.word.lower_) == meaning(noun):
                    yield rival, WEIGHTS[SAME_NOUN]
            elif fit := self._kinds.fit(rival.entity, noun):
                yield rival, WEIGHTS[fit]

    @cached_property
    def _quotations(self) -> Quotations:
        return Quotations(self._doc)


def _fits_of_pronoun(rivals: Sequence[_Rival]) -> Iterator[tuple[_Rival, float]]:
    """Yield the rivals that are no people, each with the weight of how "it" fits."""
    for rival in rivals:
        if not (rival.entity.category == PERSON if rival.entity else is_person(rival.word)):
            yield rival, WEIGHTS["other, for it"] * (rival.role == "other")


def _role(word: Token) -> str:
    """Return the name in `WEIGHTS` of a word's place in its sentence."""
    if word.dep_ == "appos" and word.head.pos_ == "NOUN":
        word = word.head
    if (dep := word.dep_) in NOMINAL_SUBJECTS and not dependents(word, "conj"):
        return "main subject" if word.head.dep_ == "ROOT" else "other subject"
    if dep == "poss" and word.head.dep_ in NOMINAL_SUBJECTS:
        return "other subject"
    return "object" if dep == OBJECT else "other"


def _ruled_out(word: Token, earlier: Sequence[_Rival]) -> set[Spelling]:
    """Return the entities of its own sentence that a word is unlikely to be.

    Hexal is not meant in "Hexal sued it" or "Hexal is willing to buy it", and mostly not in "Hexal
    said the company had lied".
    """
    if word.lower_ == "its" or not earlier:
        return set()
    verbs = [verb := verb_of(word)]
    if word.lower_ != "it" and verb is not None and verb.dep_ == "ccomp":
        verbs.append(verb.head)
    if verb is not None and verb.dep_ == "xcomp":
        verbs.append(verb_of(verb))
    return {each.entity for each in earlier if each.entity and verb_of(each.word) in verbs}
