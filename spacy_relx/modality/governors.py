"""Judges for each step up the parse whether the word above keeps the one below true."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from spacy.tokens import Token

from ..doc.wordnet import words_in
from ..syntax.grammar import dependents
from ..syntax.labels import NOUNS, PASSIVE_AUXILIARIES, PREDICATES, SUBJECTS, VERBS
from . import modifiers, sources, tense
from .words import (
    CLASSES,
    GOVERNING,
    KEEPING,
    Cue,
    cue,
    is_content,
    is_event,
    keeps,
    lemma,
    listed_as,
    next_word,
    previous_word,
)

_COMPLEMENTS = ("ccomp", "xcomp", "csubj", "csubjpass")
_TEMPORAL = ("after", "before", "when", "once", "until", "till")


class Step(NamedTuple):
    """Holds the cues of one step, and the word to go on from: None if nothing higher matters."""

    cues: Iterable[Cue] = ()
    governor: Token | None = None


def stands_apart(token: Token) -> bool:
    """Return whether the token heads a clause that is no argument of the word above it."""
    if token.pos_ not in VERBS or tense.is_infinitive(token):
        return False
    if token.dep_ == "pcomp":
        return token.head.lower_ in ("after", "before", "since", "despite", "besides", "upon")
    return token.dep_ in ("conj", "advcl", "relcl", "parataxis") or _is_spliced(token)


def on_path(token: Token, top: Token, is_argument: bool) -> Iterator[Cue]:
    """Judge the step from a token between the two arguments to its head.

    Most such steps only spell out the relation. Those from a clause, a role or an event to the
    word that governs it can take it back: "hopes to buy", "posed as the CEO", "put off the merger".
    """
    head = token.head
    governor = head.head if head.dep_ == "prep" else head
    if token.pos_ in VERBS and token.dep_ in (*_COMPLEMENTS, "advcl", "acl", "relcl", "pcomp"):
        if token.dep_ != "acl" or tense.is_infinitive(token) or dependents(token, "mark"):
            yield from _unless_kept(token)
    elif token.dep_ in ("oprd", "attr", "ccomp", "xcomp") or head.lower_ == "as":
        is_role = token.pos_ in NOUNS and governor.pos_ == "VERB" and not is_argument
        if is_role:
            yield from unless_appointing(governor)
    elif top.pos_ not in NOUNS and token.dep_ in ("dobj", "pobj"):
        is_own = any(child.tag_ == "PRP$" for child in token.lefts) and is_event(token)
        is_own &= any(child.lower_ in ("of", "with", "to", "as") for child in token.rights)
        is_relation = (is_own or lemma(token) in CLASSES["events"]) and not is_argument
        if is_relation and not _happens(token):
            yield from _doubt(governor)


def unless_appointing(verb: Token) -> Iterator[Cue]:
    """Yield a doubt unless a verb that links someone to a role is known to give them the role."""
    if not keeps(verb, "appointing"):
        yield from _doubt(verb)


def step_up(word: Token) -> Step:
    """Judge the step from a word that states the relation, or governs it, to its head."""
    head = word.head
    if word.dep_ == "conj":
        return _from_conjunct(word)
    if word.pos_ in VERBS or dependents(word, "mark"):
        return _from_clause(word)
    if word.dep_ in ("appos", "npadvmod", "poss", "compound", "nmod"):
        return Step()
    if word.pos_ in NOUNS and is_event(word) and lemma(word) not in KEEPING["reporting"]:
        return _from_event(word)
    if word.dep_ == "pobj" and head.lower_ in ("after", "since", "despite", "following"):
        return Step()
    return Step(modifiers.cues_on(head), head)


def _from_conjunct(word: Token) -> Step:
    """Step from a conjunct to the first of its list, whose auxiliaries it may share."""
    first = word.head
    cues = list(modifiers.alternatives(word))
    if word.pos_ in VERBS and first.pos_ in VERBS:
        is_contrast = any(cc.lower_ in ("but", "yet") for cc in dependents(first, "cc"))
        if not is_contrast:
            cues += modifiers.shared_with(first, word)
        elif dependents(word, *SUBJECTS) and first.dep_ != "ROOT":
            return Step(cues)
    return Step(cues, first)


def _from_clause(verb: Token) -> Step:
    head, openers = verb.head, modifiers.openers(verb)
    is_loose = verb.dep_ in ("parataxis", "dep")
    if is_loose and (head.pos_ not in VERBS or previous_word(verb) == "("):
        return Step()  # "Mira Voss (born in Oslo)"
    if is_loose or _is_spliced(verb):
        return Step([] if _is_spliced(verb) else _unless_kept(verb), _root(verb))
    if _is_cleft(verb):
        copula = head if head.pos_ in VERBS else head.head
        choices = [c for noun in dependents(copula, "attr") for c in modifiers.alternatives(noun)]
        return Step([*choices, *modifiers.cues_on(copula)], copula)
    if any(opener.lower_ in ("why", "how") for opener in openers) and tense.is_finite(verb):
        return Step()
    if head.lower_ == "now" or (head.lower_, previous_word(head)) == ("doubt", "no"):
        return Step()
    if verb.dep_ in ("relcl", "acl", "amod") and not _is_content_clause(verb):
        is_setting = any(opener.lower_ in ("where", "in") for opener in (*openers, verb.left_edge))
        is_story = is_setting and lemma(head) in ("world", "future", *CLASSES["stories"])
        is_story |= is_setting and tense.is_staged(verb)
        return Step([cue(head, "uncertain")] if is_story else [])
    if verb.dep_ == "advcl" and not tense.is_infinitive(verb) and not _opens_with_that(verb):
        return _from_adverbial(verb, openers)
    if verb.dep_ == "pcomp" and head.lower_ in KEEPING["conjunctions"] - {"by", "for", "on"}:
        return _from_adverbial(verb, [head])
    governor = _governor(verb)
    is_own_view = any(subject.lower_ in ("i", "we") for subject in dependents(governor, "nsubj"))
    if tense.is_finite(verb) and keeps(governor, "factive") and not is_own_view:
        # Not so "I don't know that", which is a way to doubt.
        return Step()
    above = head.head if verb.dep_ == "pcomp" else head
    cues = [*_unless_kept(verb), *modifiers.on_governor(above, verb)]
    if verb.dep_ == "pcomp":
        cues += modifiers.cues_on(head)
    return Step(cues, above)


def _from_adverbial(verb: Token, openers: list[Token]) -> Step:
    """Take an adverbial clause for granted, unless it is a condition or lies ahead."""
    cues = [cue(t, "open") for t in openers if t.lower_ not in KEEPING["conjunctions"]]
    words = {opener.lower_ for opener in openers}
    main = verb.head.head if verb.dep_ == "pcomp" else verb.head
    is_present = tense.is_present(verb) or (verb.tag_ == "VBG" and not tense.is_finite(verb))
    if (words & set(_TEMPORAL) and tense.is_present(verb)) or words >= {"as", "though"}:
        cues.append(Cue(verb.i, "uncertain"))
    elif is_present and not tense.is_finite(verb) and (verb.i > main.i or words & {"before"}):
        # "It will grow, buying Quillon" is as open as its main clause.
        is_open = words <= {"before", "while"} and not dependents(verb, "aux")
        cues += [c for c in modifiers.shared_with(main, verb) if is_open and c.kind != "negated"]
    return Step(cues)


def _from_event(noun: Token) -> Step:
    head = noun.head
    if noun.dep_ == "pobj" and _follows_event(head):
        return Step(tense.ahead(head.head) if head.lower_ not in ("since", "at") else ())
    above = head.head if noun.dep_ == "pobj" else head
    is_kept = _happens(noun) or lemma(noun) in CLASSES["ties"] - CLASSES["events"]
    cues = [*([] if is_kept else _doubt(above)), *modifiers.cues_on(above)]
    return Step([*cues, *(modifiers.cues_on(head) if above != head else ())], above)


def _happens(event: Token) -> bool:
    """Return whether the word that governs an event noun, or a date before it, says it happens."""
    head = event.head
    if any(tense.is_past_date(token) for token in event.doc[event.left_edge.i : event.i]):
        return True
    if event.dep_ == "nsubj":
        predicates = dependents(head, *PREDICATES) if lemma(head) == "be" else []
        is_appraisal = any(
            lemma(each) in ("worth", "success", *KEEPING["event_adjectives"])
            or any(child.tag_ == "JJS" or child.lower_ == "first" for child in each.lefts)
            for each in predicates
        )
        is_definite = not any(token.lower_ in ("a", "an", "any") for token in event.lefts)
        is_kept = keeps(head, "before_event") or (is_appraisal and head.tag_ == "VBD")
        return is_kept and is_definite
    if event.dep_ != "pobj":
        return keeps(head, "after_event")
    is_means = head.lower_ == "with" and head.head.pos_ == "VERB" and not _is_phrasal(head)
    is_passed_on = head.head.pos_ in NOUNS and keeps(head.head, "of_event")
    return _follows_event(head) or is_means or is_passed_on


def _follows_event(preposition: Token) -> bool:
    """Recognize "after", "since", "because of", "thanks to" and their like."""
    is_cause = previous_word(preposition) in ("because", "thanks", "owing")
    return is_cause or preposition.lower_ in KEEPING["after_event"]


def _is_phrasal(preposition: Token) -> bool:
    """Tell "press ahead with the merger" from "grew with the merger"."""
    verb = preposition.head
    is_growth = lemma(verb) in words_in("verb.change") and not dependents(verb, "prt", "advmod")
    return preposition.i > verb.i and not dependents(verb, "dobj") and not is_growth


def _unless_kept(verb: Token) -> Iterator[Cue]:
    """Yield a doubt unless the governor of the verb's clause is known to keep it true."""
    governor = _governor(verb)
    if tense.is_infinitive(verb):
        is_kept = _keeps_infinitive(governor)
    elif verb.dep_ == "pcomp" or (verb.tag_ == "VBG" and not tense.is_finite(verb)):
        preposition = verb.head.lower_ if verb.dep_ == "pcomp" else ""
        # "Grew by buying", "acted alone in buying", "was fined for buying"
        is_adjunct = preposition in ("by", "in", "for") and governor.pos_ == "VERB"
        is_kept = is_adjunct or keeps(governor, "factive", "implicative", "achieving", "owning_up")
    else:
        is_kept = keeps(governor, "reporting", "factive", "implicative")
        if keeps(governor, "reporting"):
            yield from sources.on_speaker(governor)
    if not is_kept:
        yield from _doubt(governor)
    if governor != verb.head:
        yield from modifiers.own_meaning(governor)


def _keeps_infinitive(governor: Token) -> bool:
    if (
        governor.pos_ == "ADJ" or lemma(governor) == "clear"
    ):  # "was able to", but not "is certain to"
        return keeps(governor, "before_infinitive")
    if any(token.lower_ in ("first", "last", "only") for token in governor.lefts):
        return governor.pos_ == "NOUN" and lemma(governor) in words_in("noun.person", "noun.group")
    is_past = governor.pos_ == "VERB" and not tense.is_present(governor)
    # "Moved to Oslo to join" did join, but "moved to buy" has only tried.
    is_trying = lemma(governor) in ("move", "work") and not dependents(governor, "prep")
    is_achieved = is_past and keeps(governor, "achieving") and not is_trying
    return is_achieved or keeps(governor, "implicative", "before_infinitive")


def _doubt(governor: Token) -> Iterator[Cue]:
    """Yield the cue of a governor that is not known to keep things true, unless it has its own."""
    if not listed_as(governor, GOVERNING) and not tense.is_habitual_past(governor):
        yield Cue(governor.i, "uncertain", "" if governor.ent_type else lemma(governor))


def _governor(verb: Token) -> Token:
    """Return the word whose meaning governs a clause: "true" in "It is true that", not "is"."""
    head = verb.head.head if verb.dep_ == "pcomp" else verb.head
    if lemma(head) not in ("be", "become", "remain"):
        return head
    subjects = [noun for noun in dependents(head, "nsubj") if noun.pos_ in NOUNS]
    return next(iter([*dependents(head, *PREDICATES), *subjects]), head)


def _is_content_clause(verb: Token) -> bool:
    """Return whether a clause spells out its noun: "the rumour that", "a plan to"."""
    if tense.is_infinitive(verb) or _opens_with_that(verb):
        return True
    # Parsers also take these for relative clauses, although no word is missing from them.
    has_gap = any(
        t.tag_[:1] == "W" and t.lower_ != "that" for t in verb.doc[verb.left_edge.i : verb.i]
    )
    has_subject = any(noun.tag_[:1] != "W" for noun in dependents(verb, *SUBJECTS))
    is_whole = has_subject and bool(dependents(verb, "dobj", "attr", *PASSIVE_AUXILIARIES, "prep"))
    is_next = verb.left_edge.i == verb.head.i + 1
    return (
        is_whole
        and is_next
        and not has_gap
        and is_content(lemma(verb.head))
        and verb.head.pos_ == "NOUN"
    )


def _opens_with_that(verb: Token) -> bool:
    return [mark.lower_ for mark in dependents(verb, "mark")] == ["that"]


def _is_cleft(verb: Token) -> bool:
    """Return whether a verb is in a cleft sentence, such as "It was Mira who founded Quillon"."""
    copula = verb.head if verb.head.pos_ in VERBS else verb.head.head
    subjects = [subject.lower_ for subject in dependents(copula, "nsubj")]
    is_focus = any(noun.pos_ == "PROPN" for noun in dependents(copula, "attr"))
    is_focus |= not dependents(copula, *PREDICATES) and bool(dependents(copula, "prep"))
    return lemma(copula) == "be" and subjects == ["it"] and is_focus and tense.is_finite(verb)


def _is_spliced(verb: Token) -> bool:
    """Return whether a clause only stands before another: "It bought Quillon; its shares rose."

    Parsers label that as they do "It bought Quillon, a blog speculated".
    """
    head = verb.head
    if verb.dep_ != "ccomp" or verb.i > head.i or dependents(verb, "mark"):
        return False
    marks = {token.text for token in head.lefts if token.i > verb.i}
    if ";" in marks or any(t.dep_ in ("cc", "ccomp") and t.i > verb.i for t in head.lefts):
        return not keeps(head, "reporting") and next_word(verb.right_edge) != "or"
    saying = words_in("verb.communication", "verb.cognition", "verb.emotion", "verb.perception")
    is_saying = lemma(head) in saying or listed_as(head, GOVERNING) or keeps(head, "reporting")
    has_object = any(child.dep_ in ("dobj", *PREDICATES) for child in head.rights)
    return has_object and not is_saying and lemma(head) not in ("have", "be")


def _root(token: Token) -> Token:
    return [token, *token.ancestors][-1]
