"""Resolving "she" and "he" to people, and "it" to firms, in parsed English.

Every earlier name, pronoun and noun for a person competes by its salience, after Lappin and Leass
(1994). A pronoun is resolved only if one named person has nearly all of it.
"""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache

import numpy as np
from spacy.attrs import DEP, HEAD, LOWER, TAG
from spacy.strings import get_string_id
from spacy.tokens import Doc, Span, Token

from ..doc.sentences import sentence_starts
from ..names.gender import FEMALE, MALE, UNKNOWN, gender_of, gender_of_noun
from ..syntax.grammar import dependents, subject_of
from ..syntax.labels import NOMINAL_SUBJECTS
from .antecedents import PRONOUNS, SAYING, WEIGHTS, Antecedent, is_person, log_salience, verb_of
from .kinds import predicates
from .quotations import Quotations
from .resolver import ORGANIZATION, PERSON
from .speakers import Speakers
from .spelling import Spelling
from .subject import Subject

MAX_RIVALS, MAX_SENTENCES_BACK = 12, 3
_ACTORS = (PERSON, ORGANIZATION)
_NOUN, _PROPER_NOUN, _APPOSITION, _COMPOUND, *_ARGUMENTS = (
    np.uint64(get_string_id(label))
    for label in ("NN", "NNP", "appos", "compound", *NOMINAL_SUBJECTS, "dobj")
)


def resolve_pronouns(
    doc: Doc,
    mentions: Sequence[Span],
    names: Sequence[Spelling],
    subject: Subject | None,
    min_confidence: float,
) -> Iterator[tuple[Token, Spelling]]:
    """Yield each pronoun that is clear, with whom it stands for.

    names: for each mention, its fullest spelling.
    subject: the text's subject, if it has one. A person is the default antecedent.
    """
    if not (words := tokens_with(doc, LOWER, (*PRONOUNS, "it", "its"))):
        return
    # Finding a span's root is slow, and only people and firms can be antecedents.
    named = {
        m.root.i: name for m, name in zip(mentions, names, strict=True) if name.category in _ACTORS
    }
    quotations = cache(lambda: Quotations(doc))
    neuter = [token for token in words if token.lower_ not in PRONOUNS]
    yield from _resolve_firms(neuter, named, quotations)
    pronouns = [token for token in words if token.lower_ in PRONOUNS and token.tag]
    if not pronouns or all(name.category != PERSON for name in named.values()):
        return
    sentence = sentence_starts(doc).searchsorted(np.arange(len(doc)), side="right")
    numbers = sentence.tolist()
    is_near = np.zeros(numbers[-1] + 1, bool)
    for number in {numbers[pronoun.i] for pronoun in pronouns}:
        is_near[max(number - MAX_SENTENCES_BACK, 0) : number + 1] = True
    found = _antecedents(doc, mentions, named, is_near[sentence])
    waiting = sorted(found, key=lambda each: -each.word.i)
    seen: dict[int, list[Antecedent]] = {FEMALE: [], MALE: []}
    speakers = Speakers(quotations(), waiting, numbers)
    default = _default_antecedent(subject, named, pronouns[0])
    for pronoun in pronouns:
        while waiting and numbers[waiting[-1].word.i] <= numbers[pronoun.i]:
            antecedent = waiting.pop()
            for gender in (antecedent.gender,) if antecedent.gender else seen:
                seen[gender].append(antecedent)
        gender, earliest = PRONOUNS[pronoun.lower_], numbers[pronoun.i] - MAX_SENTENCES_BACK
        rivals = [each for each in seen[gender][-MAX_RIVALS:] if numbers[each.word.i] >= earliest]
        # Whoever is quoted may be speaking of anyone.
        favored = None if not default or quotations().around(pronoun.i) else default.get(gender)
        people = _probabilities(pronoun, *speakers.narrow(pronoun, rivals), favored, numbers)
        seen[gender].append(Antecedent.of(pronoun, gender, people))
        person = max(people, key=people.__getitem__)
        if person is not None and people[person] >= min_confidence:
            others = seen[-gender][-MAX_RIVALS:]
            seen[-gender] = [each for each in others if person not in each.people]
            yield pronoun, person


def _default_antecedent(
    subject: Subject | None, named: Mapping[int, Spelling], first: Token
) -> dict[int, Spelling]:
    """Return the subject of a biography under its gender, or nothing if the text is none.

    first: the text's first "she" or "he", which gives the gender if nothing else does.
    """
    name = named.get(subject.mention.root.i) if subject else None
    if subject is None or name is None or name.category != PERSON:
        return {}
    stated = (gender_of_noun(noun.lower_) for noun in predicates(subject.copula))
    return {next(filter(None, stated), name.gender or PRONOUNS[first.lower_]): name}


def tokens_with(doc: Doc, attribute: int, values: Iterable[str]) -> list[Token]:
    """Return the tokens whose attribute has one of these values, without making the others."""
    wanted, keys = set(map(get_string_id, values)), doc.to_array(attribute).tolist()
    return [doc[index] for index, key in enumerate(keys) if key in wanted]


def _antecedents(
    doc: Doc, mentions: Sequence[Span], named: Mapping[int, Spelling], is_near: np.ndarray
) -> Iterator[Antecedent]:
    """Yield the people, and what may be one: "a spokesman", or a lone name taken for a firm.

    named: the names of people and firms, by the position of their mention's root.
    is_near: for each token, whether a pronoun follows it closely enough.
    """
    for index, name in named.items():
        if name.category == PERSON and is_near[index]:
            yield Antecedent.of(doc[index], name.gender, {name: 1.0})
    is_covered = np.zeros(len(doc), bool)
    for mention in mentions:
        if len(mention) > 1 or (mention.start in named and named[mention.start].category == PERSON):
            is_covered[mention.start : mention.end] = True
    tags, deps, heads = doc.to_array([TAG, DEP, HEAD]).T
    described = np.flatnonzero(is_covered & (deps == _APPOSITION))
    is_covered[described + heads[described].astype(np.int64)] = True
    is_name = (tags == _PROPER_NOUN) & (deps != _COMPOUND)
    is_noun = (tags == _NOUN) & (deps[:, None] == _ARGUMENTS).any(axis=1)
    for index in np.flatnonzero((is_name | is_noun) & is_near & ~is_covered).tolist():
        token = doc[index]
        if is_noun[index] and is_person(token):
            yield Antecedent.of(token, gender_of_noun(token.lower_), {None: 1.0})
        elif (
            is_name[index] and token.is_title and not (dependents(token, "det") or _is_place(token))
        ):
            yield Antecedent.of(token, UNKNOWN, {None: 1.0})


def _is_place(name: Token) -> bool:
    return name.head.lower_ in ("in", "at") or name.ent_type_ in ("DATE", "FAC", "LOC")


def _probabilities(
    pronoun: Token,
    rivals: Sequence[Antecedent],
    ruled_out: set[Spelling],
    favored: Spelling | None,
    sentence: Sequence[int],
) -> dict[Spelling | None, float]:
    """Return the probability that a pronoun stands for each person. None is anyone unnamed.

    favored: the subject of the biography, if the pronoun has their gender.
    sentence: the number of each token's sentence.
    """
    if not favored and not any(person for rival in rivals for person in rival.people):
        return {None: 1.0}
    salience: dict[Spelling | None, float] = defaultdict(float)
    salience[None] = math.exp(WEIGHTS["someone unmentioned"])
    earlier = sorted(index for each in rivals if (index := each.word.i) < pronoun.i)
    subject = _subject_over(pronoun)
    for rival in rivals:
        n_between = len(earlier) - bisect_right(earlier, rival.root.i)
        factors = _salience_factors(pronoun, subject, rival, n_between, sentence)
        weight = math.exp(rival.salience + log_salience(factors))
        differs = favored and factors["must differ"] and not _is_in_next_clause(rival.root, pronoun)
        if favored and differs and rival.people.get(favored, 0) > 0.5:
            ruled_out = {*ruled_out, favored}
        if _may_be_the_relative(pronoun, rival):
            salience[None] += weight
            continue
        for person, probability in rival.people.items():
            if person not in ruled_out:
                salience[person] += weight * probability
    if favored in ruled_out:
        salience.pop(favored, None)
    elif favored:
        salience[favored] *= math.exp(WEIGHTS["subject of the text"])
        salience[favored] += math.exp(WEIGHTS["subject of the text, unmentioned"])
    total = sum(salience.values())
    return {person: value / total for person, value in salience.items() if value > total / 1000}


def _may_be_the_relative(pronoun: Token, rival: Antecedent) -> bool:
    """Return whether a pronoun may stand for the relative that an antecedent only describes.

    After "Mira's sister came", "she" is more likely the sister than Mira.
    """
    noun = rival.relative
    if noun is None or noun.i > pronoun.i:
        return False
    return gender_of_noun(noun.lower_) != -PRONOUNS[pronoun.lower_]


def _salience_factors(
    pronoun: Token,
    subject: Token | None,
    rival: Antecedent,
    n_between: int,
    sentence: Sequence[int],
) -> dict[str, float]:
    """Return the values of the factors in `WEIGHTS` that depend on the pronoun.

    subject: the subject of the pronoun's clause.
    n_between: how many other antecedents stand between the two.
    """
    word, root = rival.word, rival.root
    back, is_subject = sentence[pronoun.i] - sentence[word.i], root.dep_ in NOMINAL_SUBJECTS
    owns = not back and pronoun.dep_ == "poss"
    is_joined = owns and pronoun.head.dep_ == "conj" and pronoun.head.head in (root, word)
    reports = is_subject and root.head.lemma_ in SAYING and _follows_its_report(root)
    return {
        "sentences back": back,
        "people between": math.log1p(n_between),
        "same sentence": not back,
        "subject of an earlier sentence": is_subject and back > 0,
        "both are subjects": is_subject and pronoun.dep_ in NOMINAL_SUBJECTS,
        "subject of its clause": owns and subject == root,
        "and her": is_joined,
        "must differ": not back and not is_joined and _must_differ(pronoun, subject, rival),
        "follows": root.i > pronoun.i and not (is_subject and root.head.dep_ == "ROOT"),
        "only reports": (reports and pronoun.head.lemma_ not in SAYING) * (1 if back else 2),
        "gender": (rival.gender or gender_of(word.lower_)) * PRONOUNS[pronoun.lower_],
    }


def _follows_its_report(speaker: Token) -> bool:
    """Return whether a speaker is named only after what they said.

    After "A man was held, Baker said", the story is not about Baker.
    """
    return any(child.dep_ == "ccomp" for child in speaker.head.lefts)


def _must_differ(pronoun: Token, subject: Token | None, rival: Antecedent) -> bool:
    """Return whether the grammar rules an antecedent out, as in "Mira hired her"."""
    name, root = rival.word, rival.root
    if pronoun.dep_ == "poss":
        return pronoun.head in (name, root, name.head) or pronoun.head.head == name
    if pronoun.dep_ in NOMINAL_SUBJECTS:
        return verb_of(root) == pronoun.head or (
            root.i > pronoun.i and pronoun.head.is_ancestor(root)
        )
    return subject == root


def _is_in_next_clause(word: Token, pronoun: Token) -> bool:
    """Return whether a word is in a later, coordinated clause: "She won, and we thanked Voss"."""
    return any(
        each.i > pronoun.i and each.dep_ == "conj" and dependents(each, *NOMINAL_SUBJECTS)
        for each in word.ancestors
    )


def _subject_over(token: Token) -> Token | None:
    return None if (verb := verb_of(token)) is None else subject_of(verb)


def _resolve_firms(
    pronouns: Iterable[Token], named: Mapping[int, Spelling], quotations: Callable[[], Quotations]
) -> Iterator[tuple[Token, Spelling]]:
    """Yield each "it" or "its" that the grammar ties to a firm, with the firm's name.

    Examples are "Brantex said it bought" and "Brantex sold its unit".
    """
    for token in pronouns:
        if (verb := verb_of(token)) is None:
            continue
        if token.lower_ == "it":
            acts = token.dep_ == "nsubj" and verb.pos_ == "VERB" and verb.dep_ == "ccomp"
            if not (acts and dependents(verb, "dobj", "xcomp") and verb.head.lemma_ in SAYING):
                continue
            verb = verb.head
        subject = subject_of(verb)
        if subject is None or subject.i not in named or named[subject.i].category != ORGANIZATION:
            continue
        between = token.doc[subject.right_edge.i + 1 : token.i]
        has_rival = any(word.tag_ in ("NN", "NNP") and word.ent_type_ != "DATE" for word in between)
        if subject.i > token.i or has_rival or subject.conjuncts:
            continue
        has_mark = any(word.is_quote or word.text == ":" for word in between)
        if not has_mark or quotations().around(token.i) == quotations().around(subject.i):
            yield token, named[subject.i]
