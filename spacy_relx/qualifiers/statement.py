"""Finds the words that state a relation, and decides which other phrases depend on them.

In "Brantex, founded in 1987, bought Quillon for $5m", the purchase is stated by "bought". The price
depends on that word. The year depends on another verb, and so is not the purchase's.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise, takewhile
from typing import NamedTuple

from spacy.tokens import Span, Token

from ..doc.wordnet import words_in
from ..modality.governors import stands_apart
from ..modality.tense import is_finite, is_infinitive
from ..modality.words import KEEPING, is_event, keeps, lemma, listed_as, previous_word
from ..syntax.grammar import dependents, parse_path
from ..syntax.labels import NOUNS, OBJECTS, RELATIVES, SUBJECTS, VERBS
from .words import CEASING, CONTRASTING, LASTING, OCCASIONS, VALUING

_BRACKETS = ("(", "[")
_BEFORE_A_NAME = ("the", "a", "an", "his", "her", "its", "their", ",", "and")


class Attachment(NamedTuple):
    """Says how a phrase depends on a `Statement`.

    word: the stating word that it depends on.
    n_between: how many nouns and verbs lie between the two in the parse.
    is_shared: whether it follows a later item of a list, and so may be that item's alone.
    """

    word: Token
    n_between: int
    is_shared: bool = False


class Statement:
    """Holds the words of a parsed sentence that state a relation between two mentions.

    words: the path between the two, less any clause that only lends them a subject. For mentions
        in different sentences, it leads from the later one to its verb.
    """

    def __init__(self, head: Span, tail: Span, is_one_sentence: bool) -> None:
        self.arguments = sorted((head, tail), key=lambda span: span.start)
        up, top, down = parse_path(head.root, tail.root)
        if top is None or not is_one_sentence:
            self.arguments = self.arguments[1:]
            self.path = self.words = _up_to_verb(self.arguments[0].root)
        else:
            self.path = [*up, top, *down]
            self.words = [*_own_clause(up), *_own_clause(down)] or [*self.path, *_light_verb(top)]

    def is_argument(self, token: Token) -> bool:
        """Return whether a token is part of the head or of the tail."""
        return any(span.start <= token.i < span.end for span in self.arguments)

    def attachment(self, span: Span) -> Attachment | None:
        """Return how a phrase depends on the stating words, or None if it belongs to others."""
        chain = [span.root, *span.root.ancestors]
        if (named := self._argument_named_after(span)) is not None:
            return Attachment(named.root, 0)
        if (verb := verb_after_when(span)) is not None and verb in self.words:
            return Attachment(verb, 0)
        if chain[0] in self.path or (is_shared := self._is_in_other_item(span)) is None:
            return None
        # Parsers hang a phrase such as "in May" on any noun before it, so nouns do not stop it.
        is_loose = marker_of(span) not in ("", "of") or chain[0].dep_ == "npadvmod"
        # "At the 2002 Halden Festival" says when, as "in 2002" does.
        phrase = takewhile(lambda token: token.pos_ not in VERBS, chain)
        is_loose |= span.text.isdigit() and any(t.lower_ in ("at", "in", "during") for t in phrase)
        n_between = 0
        for below, token in pairwise(chain):
            if self._takes(token, span):
                return Attachment(token, n_between, is_shared)
            if _stops(token, below, is_loose) and not span.start <= token.i < span.end:
                return None
            n_between += token.pos_ != "ADP"
        return None

    def _takes(self, token: Token, span: Span) -> bool:
        """Return whether a word states the relation, and can have this phrase as its own."""
        if self.is_argument(token) and token.pos_ not in VERBS:
            return marker_of(span) in ("since", "until", "till") and span.start > token.i
        if token not in self.words and token.pos_ in VERBS:
            return self.is_ended_by(token) or self._continues(token, span)
        if token not in self.words or token.pos_ == "ADP" or token in self._other_items:
            return False
        if token.pos_ in VERBS:
            return not (keeps(token, "reporting") and self._has_later_verb(token))
        # A title has a period ("CEO since 2004"), but "the CEO on Monday" is a slip of the parser.
        is_period = marker_of(span) in ("since", "from", "until", "till", "between")
        is_period |= any(
            each.lower_ == "until" and each.head == token for each in span.root.ancestors
        )
        return is_occasion(token) or is_period or span.start < token.i or _is_bracketed(span)

    def is_ended_by(self, verb: Token) -> bool:
        """Recognize "Halden, a town in Esker, was dissolved", which ends its being in Esker."""
        subjects = dependents(verb, *SUBJECTS) if lemma(verb) in CEASING else []
        return (
            bool(subjects)
            and all(each.end <= verb.i for each in self.arguments)
            and verb not in self.words
        )

    def _continues(self, verb: Token, date: Span) -> bool:
        """Return whether a further verb tells more of the same relation.

        Such are those of "an expert at Quillon, which he joined in May", of "joined Quillon and
        stayed until May", of "coached Halden, starting in May", and of "played three games for
        Halden, the last of which came in May".
        """
        subjects = dependents(verb, *SUBJECTS)
        if any(each.lower_ in ("first", "last") for each in subjects):
            return any(word.is_ancestor(verb) for word in self.words)
        others = (t for t in verb.subtree if t.pos_ == "PROPN" and t.ent_type_ not in ("DATE", ""))
        if any(not self.is_argument(t) for t in others) or len(self.arguments) < 2:
            return False
        if verb.dep_ in RELATIVES:
            first, second = self.arguments
            return verb.head in second and first.root.lower_ in (each.lower_ for each in subjects)
        if subjects or verb.dep_ not in ("conj", "advcl") or verb.head not in self.words:
            return False
        is_period = lemma(verb) in LASTING and marker_of(date) in ("from", "until", "till")
        return is_period or verb.lower_ in ("starting", "beginning")

    def _argument_named_after(self, date: Span) -> Span | None:
        """Recognize "the 2006 Halden Prize" and "Quillon (1990-1995)", but no dates of a life."""
        for name in self.arguments if date.text[:4].isdigit() else ():
            is_person = name.label_.casefold().startswith("pe") or name.root.ent_type_ == "PERSON"
            is_person |= name.root.dep_ in SUBJECTS and _is_bracketed(date)
            is_beside = name.start <= date.end and date.start <= name.end + _is_bracketed(date)
            is_beside |= name.root.left_edge.i < date.start < name.start
            is_bare = date.start >= name.start or previous_word(date[0]) in _BEFORE_A_NAME
            if (
                is_beside
                and is_bare
                and not (is_person and date.start > name.start)
                and name.root.pos_ in NOUNS
            ):
                return name
        return None

    def _has_later_verb(self, verb: Token) -> bool:
        return any(word.pos_ in VERBS and verb.is_ancestor(word) for word in self.words)

    def _is_in_other_item(self, span: Span) -> bool | None:
        """Return whether a phrase follows a list's last item, where that is not the relation's.

        The result is None if it is plainly another item's, as "2004" is not Esker's in "bought
        Quillon in 2004 and Esker in 2005".
        """
        for own in self._own_items:
            # In "its parent and rival AT&T", the other items only describe the name.
            items = sorted((own, *(each for each in own.conjuncts if not _describes(each, own))))
            starts = [item.left_edge.i for item in items]
            number = sum(start <= span.start for start in starts) - 1
            if number >= 0 and items[number] != own:
                return True if number == len(items) - 1 and span.start > items[-1].i else None
        return False

    @cached_property
    def _own_items(self) -> list[Token]:
        """Return the stating words that are items of a list of nouns."""
        nouns = (word for word in self.words if word.pos_ in NOUNS)
        # The "and" of "Quillon and Sons" makes no list.
        listed = [word for word in nouns if not all(map(self.is_argument, word.conjuncts))]
        passed = {word.head for word in listed if word.dep_ == "conj"}
        return [word for word in listed if word not in passed and not _is_in_subject(word)]

    @cached_property
    def _other_items(self) -> set[Token]:
        # In "bought Quillon in 2004 and Esker in 2005", parsers join Esker to the verb itself.
        items = (item for own in self._own_items for item in own.conjuncts)
        return {item for item in items if item.pos_ not in VERBS}


def marker_of(span: Span) -> str:
    """Return the preposition that introduces a phrase, or "". It skips "the end of"."""
    token = span.root
    while token.dep_ in ("pobj", "pcomp", "nummod", "quantmod") or token.head.i > token.i:
        if token.head.pos_ in ("ADP", "SCONJ") or token.dep_ == "pobj":
            token = token.head
            if token.lower_ != "of" or not _is_measure(token.head):
                return token.lower_
        elif token.head.pos_ in VERBS or not (_is_measure(token.head) or token.head.like_num):
            break
        if token == token.head:
            break
        token = token.head
    before = span.doc[span.start - 1] if span.start else None
    return before.lower_ if before is not None and before.pos_ in ("ADP", "SCONJ") else ""


def verb_after_when(date: Span) -> Token | None:
    """Return "joined" for the date of "until 2004, when she joined Quillon"."""
    following = next((t for t in date.doc[date.end : date.end + 2] if not t.is_punct), None)
    return following.head if following is not None and following.lower_ == "when" else None


def is_occasion(noun: Token) -> bool:
    """Return whether a noun names something that happens, and so can have a date or a price."""
    return is_event(noun) or lemma(noun) in OCCASIONS


def _is_measure(noun: Token) -> bool:
    """Recognize the nouns of "the end of May" and "the 2004 season"."""
    return lemma(noun) in words_in("noun.time") or lemma(noun) in ("end", "start", "middle")


def _stops(token: Token, below: Token, is_loose: bool) -> bool:
    """Return whether a phrase that depends on this word cannot be about the words above it."""
    if lemma(token) in VALUING:
        return False
    if token.pos_ in VERBS or lemma(token) in CONTRASTING or token.lower_ in CONTRASTING:
        return True
    if token.pos_ not in NOUNS:
        return False
    if token.dep_ in SUBJECTS or _is_set_off(token):
        return True
    return not (is_loose or is_occasion(token) or _is_measure(token))


def _is_set_off(noun: Token) -> bool:
    """Return whether a description is closed by a comma, so that all before that is its own."""
    if noun.dep_ != "appos" or noun.pos_ != "NOUN":
        return False
    return not any(child.text == "," for child in noun.rights)


def _is_bracketed(span: Span) -> bool:
    return span.start > 0 and span.doc[span.start - 1].text in _BRACKETS


def _describes(item: Token, own: Token) -> bool:
    first, last = sorted((item, own))
    has_article = any(each.dep_ in ("det", "poss") for each in last.lefts)
    return first.pos_ == "NOUN" and not has_article and first.tag_ == "NN"


def _is_in_subject(item: Token) -> bool:
    return any(each.dep_ in SUBJECTS for each in (item, *item.conjuncts))


def _up_to_verb(token: Token) -> list[Token]:
    """Return the path to a word's verb, unless it is the subject.

    "It bought Quillon in May" may tell how Quillon is related to a name further up. "Quillon moved
    in May" tells something else of it.
    """
    words = [token]
    while (last := words[-1]).pos_ not in VERBS and last.dep_ not in SUBJECTS and last.head != last:
        words.append(last.head)
    return words


def _own_clause(branch: Sequence[Token]) -> list[Token]:
    """Return a branch of the path up to its first clause that stands by itself, if it has one."""
    for number, token in enumerate(branch):
        is_participle = token.dep_ in ("acl", "amod") and not is_infinitive(token)
        is_clause = token.dep_ == "ccomp" and is_finite(token)
        if stands_apart(token) or (token.pos_ in VERBS and (is_participle or is_clause)):
            return list(branch[: number + 1])
    return []


def _light_verb(top: Token) -> list[Token]:
    """Return the verb that only says that an event took place: "completed its takeover of"."""
    verb = top.head
    if top.pos_ not in NOUNS or not is_occasion(top) or top.dep_ not in (*OBJECTS, *SUBJECTS):
        return []
    is_light = lemma(verb) in KEEPING["after_event"] or lemma(verb) in VALUING
    is_light |= bool(listed_as(verb, ("happen", "occur", "take_place")))
    return [verb] if is_light and not (keeps(verb, "reporting") or dependents(verb, "attr")) else []
