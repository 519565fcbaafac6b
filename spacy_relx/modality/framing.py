"""Judge what stands around a clause, by the order of the words, since parsers attach it by chance.

That is a label before it ("Rumour: ..."), a question mark, a denial after it ("..., which is
false"), and the words of a headline that the parser took for a string of names.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import dropwhile, islice, takewhile, tee

from spacy.tokens import Span, Token

from ..doc.sentences import is_sentence_end
from ..doc.wordnet import words_in
from ..syntax.grammar import dependents
from ..syntax.labels import NOUNS, SUBJECTS, VERBS
from .denials import is_denial
from .sources import discredits, on_aside
from .words import (
    CLASSES,
    GOVERNING,
    KEEPING,
    MODIFYING,
    Cue,
    after,
    before,
    cue,
    forms,
    is_content,
    is_layout,
    lemma,
    next_word,
    previous_word,
)

_REACH = 60
_LONGEST_LABEL = 6
# So many words of the next sentence are searched for a retraction.
_OPENING = 10
_SEPARATORS = frozenset((":", "-", "--", "–", "—", "|", "(", ")", "[", "]"))
_CLAUSE_BREAKS = _SEPARATORS | {",", ";", ".", "but", "although", "though", "yet", "however"}
_MODALS = ("will", "would", "may", "might", "could", "should", "must")
_SECOND_THOUGHT = re.compile(
    r"\bor (so|maybe|perhaps|not|did|was|has)\b|\b(just kidding|only joking|april fool)|"
    r"\b(story|rumou?r|legend) (goes|went|has it)|\b(it|s?he|they) \w+ (not|n.?t)\W*$|"
    r"^\W+ (\w+ ){0,2}(not|n.?t)( really)?\W*$"
)
_NOT_TRUE = re.compile(
    r"\b(not|n.?t|never|none of \w+) (\w+ )?(true|the case|so|correct|happen\w*|confirm\w*|"
    r"verif\w*)\b"
)


def around(root: Token, first: Token, last: Span) -> Iterator[Cue]:
    """Yield the cues before the first argument and after the last, in a clause that is a root."""
    earlier = list(takewhile(lambda t: not is_sentence_end(t), before(min(first, root), _REACH)))
    yield from _of_label(earlier[::-1])
    end = max(last.doc[last.end - 1], root)
    later, again = tee(after(end, _REACH))
    rest = list(takewhile(lambda token: not is_sentence_end(token), later))
    following = list(islice(again, len(rest), len(rest) + 1 + _OPENING))
    is_quoted_later = any(token.is_quote and token.is_left_punct for token in rest)
    if following and "?" in following[0].text and not is_quoted_later:
        yield Cue(following[0].i, "open")
    yield from _of_tag(rest)
    yield from _of_attribution(rest)
    yield from _of_retraction(rest)
    sentence = list(takewhile(lambda token: not is_sentence_end(token), following[1:]))
    if 0 < len(sentence) < 7 or any(lemma(t) in CLASSES["claims"] for t in sentence[:3]):
        yield from _of_retraction([following[0], *sentence])


def follows_label(verb: Token) -> bool:
    """Return whether a whole clause was hung on its label: "Fact check: Mira founded Quillon"."""
    is_labeled = previous_word(verb.left_edge) == ":" and not dependents(verb.head, *SUBJECTS)
    return is_labeled and verb.pos_ in VERBS and verb.head.i < verb.i


def missed_by_the_parser(between: Span) -> Iterator[Cue]:
    """Yield the cues among the words between two arguments that the parse joins by no clause."""
    words = [token for token in between if not is_layout(token)]
    if len(words) > 8 or any(token.text in (",", "(", ";") for token in words):
        return
    for token in words:
        following = next_word(token)
        is_infinitive = token.lower_ == "to" and _is_verb(following)
        is_story = lemma(token) in CLASSES["stories"] and token.is_lower  # "dreams of founding"
        phrases = (key for form in forms(token) for key in (f"{form}_{following}", form))
        entry = next((key for key in phrases if key in GOVERNING), "")
        may_be_verb = token.text[0].isupper() or token.lower_ != entry or _is_verb(entry)
        if is_denial(token):
            yield Cue(token.i, "negated", "not")
        elif token.ent_type_ == "DATE":
            continue
        elif token.lower_ in _MODALS or is_infinitive or (is_story and following == "of"):
            yield Cue(token.i, "uncertain")
        elif GOVERNING.get(entry) in ("negated", "uncertain") and may_be_verb:
            yield Cue(token.i, GOVERNING[entry], entry)


def _is_verb(word: str) -> bool:
    return word in words_in("verb") and not is_content(word)


def _of_label(earlier: Sequence[Token]) -> Iterator[Cue]:
    """Judge the words before each colon or dash, and those in opening brackets."""
    start = 0
    for index, token in enumerate(earlier):
        if not _is_separator(token):
            continue
        label, start = earlier[start:index], index + 1
        is_short = 0 < len(label) <= _LONGEST_LABEL
        # "(French: ...)" labels only what is in the brackets.
        if token.text == ":" and label and previous_word(label[0]) != "(":
            is_clause = any(each.tag_ in ("VBZ", "VBP", "VBD") for each in label[1:-1])
            if is_short and not is_clause and not _is_neutral(label):
                yield Cue(label[-1].i, "uncertain")
            yield from _listed(label[-3 * _LONGEST_LABEL :])
        elif is_short and token.text not in ("(", "[", ":") and index - len(label) < 2:
            yield from _listed(label)


def _is_neutral(label: Sequence[Token]) -> bool:
    """Return whether a label keeps what follows true: a name, a date, or such as "Update"."""
    if label[0].tag_ == "TO" or any(is_denial(token) or token.text == "Q" for token in label):
        return False
    words = [token for token in label if token.is_alpha and not token.is_stop]
    if not words or (len(words) > 1 and words[-1].ent_type) or words[-1].ent_type_ == "DATE":
        return True
    names = forms(words[-1])
    if any(name in KEEPING["sources"] or name in KEEPING["reporting"] for name in names):
        return True
    is_name = words[-1].ent_type or not any(name in words_in("noun", "verb") for name in names)
    is_party = any(name in words_in("noun.person", "noun.group", "noun.time") for name in names)
    return bool(is_name or is_party) and label[0].tag_ != "VB" and not any(map(is_content, names))


def _of_tag(rest: Sequence[Token]) -> Iterator[Cue]:
    """Judge a short tag at the end: "(unconfirmed)", "- rumour"."""
    backwards = (token for token in reversed(rest) if token.text not in (")", "]"))
    words = list(takewhile(lambda token: not _is_separator(token) and token.text != ",", backwards))
    is_phrase = any(token.tag_ in ("VBD", "DT") for token in words)
    if len(words) < min(len(rest), 3) and not is_phrase:
        yield from _listed(words)


def _of_attribution(rest: Sequence[Token]) -> Iterator[Cue]:
    """Judge a closing ", a blogger speculated", which parsers may hang on the name before it."""
    words = list(takewhile(lambda token: token.text != ",", reversed(rest)))
    is_joined = any(token.tag_[:1] == "W" or token.pos_ in ("CCONJ", "SCONJ") for token in words)
    if 1 < len(words) < min(len(rest), 6) and not is_joined:
        saying = words_in("verb.communication", "verb.cognition")
        if words[0].pos_ == "VERB" and words[1].pos_ in NOUNS and lemma(words[0]) in saying:
            yield from on_aside(words[0])


def _of_retraction(words: Sequence[Token]) -> Iterator[Cue]:
    """Judge later clauses that speak of the claim itself: "but that is false", "or so it says"."""
    later = list(dropwhile(lambda token: not _starts_clause(token), words))
    refers_back = [token for token in later if _refers_back(token)]
    text = " ".join(token.lower_ for token in later)
    if _SECOND_THOUGHT.search(text) or ((refers_back or len(later) < 5) and _NOT_TRUE.search(text)):
        yield Cue(later[0].i, "uncertain")
    for token in refers_back:
        said = [*token.head.rights, *token.rights]
        nested = [child for each in said if each.pos_ in VERBS for child in each.rights]
        near = after(token, 3) if token.pos_ == "NOUN" else ()  # "a claim since debunked"
        for word in (token.head, *said, *nested, *near):
            is_untrue = GOVERNING.get(lemma(word)) == "negated" and word.pos_ != "VERB"
            is_untrue |= lemma(word) in ("lie", "fiction", "joke", "nonsense", "unconfirmed")
            is_denied = lemma(word) in CLASSES["retractions"]
            is_denied &= token.dep_ != "nsubj" or word in token.rights
            if (is_untrue and word.dep_ in ("acomp", "attr", "oprd")) or is_denied:
                yield Cue(word.i, "uncertain", lemma(word))


def _starts_clause(token: Token) -> bool:
    return token.lower_ in _CLAUSE_BREAKS or (token.is_title and previous_word(token)[-1:] == ".")


def _refers_back(token: Token) -> bool:
    """Return whether the token can stand for the claim before it, and not for a name."""
    if lemma(token) not in CLASSES["claims"] or token.dep_ in ("det", "mark", "compound"):
        return False
    clauses = [child for child in token.rights if child.dep_ == "acl"]
    is_spelled_out = any(clause.n_rights for clause in clauses)  # "the claim that it failed"
    return not is_spelled_out and not any(child.dep_ == "prep" for child in token.rights)


def _listed(words: Sequence[Token]) -> Iterator[Cue]:
    """Yield the cues of those words that are listed as denials, doubts or stories."""
    for token in words:
        is_name = token.ent_type_ in ("PERSON", "ORG") and len(words) > 1 and token.is_title
        if is_name or token.lower_ == "may":
            continue
        if discredits(token):
            yield cue(token, "uncertain")
        for name in forms(token):
            kind = MODIFYING.get(name) or GOVERNING.get(name)
            if kind in ("negated", "uncertain", "open") or name in CLASSES["stories"]:
                yield Cue(token.i, "uncertain", name)
                break


def _is_separator(token: Token) -> bool:
    is_hyphen = token.text == "-" and not token.whitespace_
    return token.text in _SEPARATORS and not is_hyphen
