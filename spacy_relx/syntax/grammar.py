"""Reads what the parse leaves unsaid of a word: its subject, its list, and what hedges it."""

from collections.abc import Iterable

from spacy.tokens import Token

from .labels import (
    AGENT_PREPOSITION,
    AUXILIARIES,
    NOMINAL_SUBJECTS,
    NOUNS,
    OBJECT,
    PASSIVE_AUXILIARIES,
    PASSIVE_SUBJECTS,
    RELATIVES,
    SUBJECT,
    VERBS,
)

# A former or a deputy president is not the president, and a planned takeover is none.
_RANKS = ("vice", "deputy", "assistant", "lieutenant")
_NOUN_HEDGES = (
    *_RANKS,
    *("no", "former", "formerly", "ex", "late", "future", "incoming", "next", "then"),
    *("proposed", "planned", "possible", "potential", "pending", "attempted", "failed"),
)
_DENIALS = ("not", "n't", "n’t", "never", "no", "neither")
_HEDGES = ("if", "whether", "unless", "formerly", "previously", "almost", "nearly")
_ALL_HEDGES = frozenset((*_NOUN_HEDGES, *_DENIALS, *_HEDGES, "?"))
# Whoever holds one of these holds it of something.
_OFFICES = (
    *("founder", "cofounder", "owner", "member", "partner", "head", "leader", "chief", "chair"),
    *("president", "chairman", "chairwoman", "ceo", "director", "officer", "executive", "manager"),
    *("editor", "publisher", "secretary", "treasurer", "governor", "mayor", "capital", "unit"),
)
# A title beside the first of these is that of the whole organization, and beside the second not.
_WHOLES = (
    *("agency", "airline", "bank", "board", "chief", "club", "company", "executive", "firm"),
    *("group", "organisation", "organization", "party", "union", "university"),
)
_PARTIAL = ("departmental", "divisional", "financial", "regional", "technical")
# Unlike a firm, each of these is in one place.
_SITES = (
    *("university", "college", "school", "academy", "institute", "laboratory", "hospital"),
    *("center", "centre", "museum", "library", "church", "cathedral", "embassy", "court"),
)


def dependents(token: Token, *deps: str) -> list[Token]:
    """Return the token's children that have one of these dependency labels."""
    return [child for child in token.children if child.dep_ in deps]


def parse_path(one: Token, other: Token) -> tuple[list[Token], Token | None, list[Token]]:
    """Return the lowest common ancestor of two tokens, between the branches that lead up to it.

    Each branch starts at its token. If the two are in different trees, the ancestor is None, and
    each branch ends at its root.
    """
    first, second = [one, *one.ancestors], [other, *other.ancestors]
    top = None
    while first and second and first[-1] == second[-1]:
        top, _ = first.pop(), second.pop()
    return first, top, second


def list_from(token: Token) -> list[int]:
    """Return the positions of the items of the list that begins with this token."""
    items = [token]
    for item in items:
        items += [each for each in dependents(item, "conj") if not _is_apart(each)]
    # ", and" ends a list of three. Straight after the first item, it starts something else.
    if (
        len(items) == 2
        and token.pos_ == "PROPN"
        and token.doc[token.i + 1 : token.i + 3].text == ", and"
    ):
        return [token.i]
    return sorted(item.i for item in items)


def _is_apart(item: Token) -> bool:
    return is_denied(item) or clause_opened_by(item) is not None


def clause_opened_by(item: Token) -> Token | None:
    """Return the verb whose subject the parser has taken for an item of a list.

    In "Brantex bought Quillon and Norvik sold Esker", it often lists Norvik with Quillon.
    """
    if item.dep_ != "conj" or item.pos_ != "PROPN" or item.i + 1 == len(item.doc):
        return None
    following, first = item.nbor(), item.head
    verb = following.head if following.dep_ in AUXILIARIES else following
    while first.dep_ == "conj":
        first = first.head
    is_finite = following.tag_ in ("VBD", "VBZ", "VBP", "MD")
    is_object = first.dep_ in (OBJECT, "pobj") and first.head.i < first.i
    is_free = verb.dep_ in ("conj", "ccomp") and not dependents(verb, *NOMINAL_SUBJECTS)
    return verb if is_finite and is_object and is_free and verb.head.i < first.i else None


def is_denied(item: Token) -> bool:
    """Return whether a noun is ruled out, as in "not Bergen" and "rather than Bergen"."""
    if item.pos_ not in NOUNS:
        return False
    doc, first = item.doc, item.left_edge.i
    before = [doc[index].lower_ for index in range(max(first - 2, 0), first + 1)]
    return "not" in before[-2:] or before[:2] in (["instead", "of"], ["rather", "than"])


def _verb_with_subject(verb: Token) -> Token:
    """Return the verb itself, or the earlier conjunct whose subject it shares."""
    while verb.dep_ == "conj" and not dependents(verb, *NOMINAL_SUBJECTS):
        verb = verb.head
    return verb


def subject_of(verb: Token) -> Token | None:
    """Return a verb's subject, including one that it shares or only implies."""
    start = min(token.i for token in (verb, *dependents(verb, *AUXILIARIES)))
    if start and clause_opened_by(verb.doc[start - 1]) is not None:
        return verb.doc[start - 1]
    verb = _verb_with_subject(verb)
    if own := dependents(verb, *NOMINAL_SUBJECTS):
        return own[-1]
    if verb.tag_ not in ("VBN", "VBD", "VBG") or dependents(verb, "aux", "mark"):
        return None
    if verb.dep_ in ("acl", "amod"):
        return verb.head
    if verb.dep_ == "advcl":
        return next(iter(dependents(verb.head, *NOMINAL_SUBJECTS)), None)
    return None


def is_passive(verb: Token) -> bool:
    """Return whether a verb is passive, even a bare participle: "a firm based in Oslo"."""
    if dependents(verb, *PASSIVE_SUBJECTS, *PASSIVE_AUXILIARIES, AGENT_PREPOSITION):
        return True
    if dependents(verb, "nsubj", "aux", OBJECT) or verb.tag_ not in ("VBN", "VBD"):
        return False
    return verb.dep_ in ("acl", "amod", "advcl") or (verb.tag_ == "VBN" and _is_passive_list(verb))


def _is_passive_list(verb: Token) -> bool:
    return verb.dep_ == "conj" and is_passive(_verb_with_subject(verb))


def _is_relative(token: Token) -> bool:
    if token.tag_ in ("WDT", "WP", "WP$", "WRB"):
        return True
    return token.pos_ not in NOUNS and "Rel" in token.morph.get("PronType", [])


def has_relative(verb: Token) -> bool:
    """Return whether a relative pronoun stands before the verb in its clause."""
    return any(map(_is_relative, verb.doc[verb.left_edge.i : verb.i]))


def referent(token: Token) -> Token:
    """Return the noun that "which" or "who" stands for. Any other token stands for itself."""
    if not _is_relative(token):
        return token
    return next((each.head for each in token.ancestors if each.dep_ in RELATIVES), token)


def attachments(preposition: Token) -> list[Token]:
    """Return the words that a prepositional phrase may belong to.

    In "has a hub at", parsers choose between the verb and its object almost by chance.
    """
    head = preposition.head
    if (owner := true_governor(preposition)) is not None:
        return [owner]
    noun = preposition.doc[max(preposition.i - 1, 0)]
    is_open = noun.dep_ == OBJECT and noun.pos_ == "NOUN" and preposition.lower_ not in ("of", "by")
    return [noun.head, noun] if is_open and head in (noun, noun.head) else [head]


def true_governor(preposition: Token) -> Token | None:
    """Return the word that a phrase belongs to, where parsers regularly attach it to another.

    In "a physician and graduate of Quillon", only the graduate is of Quillon. In "an analyst at
    Quillon in Oslo", it is the analyst who is in Oslo, since a firm has many offices.
    """
    head, doc = preposition.head, preposition.doc
    if preposition.lower_ == "of" and preposition.i:
        last = doc[preposition.i - 1]
        is_second = last.dep_ == "conj" and last.head == head and last.pos_ == "NOUN"
        return last if is_second and is_profession(head) else None
    if preposition.lower_ != "in" or head.ent_type_ != "ORG" or head.lower_ in _SITES:
        return None
    if head.dep_ == OBJECT:
        return head.head
    owner = head.head.head
    is_employee = owner.dep_ in ("appos", "attr") or owner.ent_type_ == "PERSON"
    is_employer = head.dep_ == "pobj" and head.head.lower_ in ("at", "for", "with", "of")
    return owner if is_employer and (is_employee or owner.lemma_ == "work") else None


def is_profession(noun: Token) -> bool:
    """Return whether a noun needs no "of", as "a physician" does not and "founder" does."""
    is_definite = any(token.lower_ == "the" or token.dep_ == "poss" for token in noun.lefts)
    return not is_definite and noun.pos_ == "NOUN" and noun.lemma_.lower() not in _OFFICES


def limits_of(title: Token) -> list[Token]:
    """Return the words that limit a title: "head of research", "finance chief", "son-in-law"."""
    prepositions = (each for each in dependents(title, "prep") if each.lower_ in ("of", "for"))
    nouns = [noun for each in prepositions for noun in dependents(each, "pobj")]
    nouns += [each for each in title.doc[max(title.i - 1, 0) : title.i] if each.pos_ in NOUNS]
    nouns += [each for each in title.lefts if each.lower_ in _PARTIAL]
    if title.doc[title.i + 1 : title.i + 5].text.lower() == "-in-law":
        nouns.append(title.nbor(4))
    return [noun for noun in nouns if noun.lower_ not in _WHOLES]


def link_label(word: Token, governor: Token) -> str:
    """Return the label of a preposition's link. The "by" of a passive marks a subject."""
    if word.dep_ == AGENT_PREPOSITION or (word.lower_ == "by" and governor.tag_ == "VBN"):
        return SUBJECT
    return "such_as" if word.i and word.doc[word.i - 1].lower_ == "such" else word.lower_


def word_of(token: Token, with_hedges: bool = True) -> str:
    """Return a lemma, joined to what changes its claim: "take_over", "not_buy", "vice_chair"."""
    lemma = (token.lemma_ or token.text).lower()
    if token.pos_ in VERBS:
        prefixes = dict.fromkeys(hedges(token).values()) if with_hedges else ()
        return "_".join([*prefixes, lemma, *(child.lower_ for child in dependents(token, "prt"))])
    before = [each.lower_ for each in noun_hedges(token)] if token.pos_ in NOUNS else []
    return "_".join([*(word for word in before if with_hedges or word in _RANKS), lemma])


def may_have_hedges(tokens: Iterable[Token]) -> bool:
    """Return quickly whether any token is of a kind that `hedges` or `noun_hedges` can find."""
    return any(token.lower_ in _ALL_HEDGES or token.tag_ == "MD" for token in tokens)


def noun_hedges(noun: Token) -> list[Token]:
    """Return the words such as "former" and "deputy" that qualify a noun."""
    is_hyphenated = noun.i > 1 and noun.nbor(-1).text == "-"
    start = max(min(noun.left_edge.i, noun.i - 2 * is_hyphenated), noun.i - 6)
    own = [token for token in noun.doc[start : noun.i] if token.lower_ in _NOUN_HEDGES]
    shares = noun.dep_ == "conj" and noun.i - noun.head.i == 2
    return own or [t for t in (noun_hedges(noun.head) if shares else ()) if t.lower_ == "former"]


def hedges(verb: Token) -> dict[Token, str]:
    """Return the words that keep a verb from stating a fact, each with its normal form."""
    if verb.pos_ not in VERBS:
        return {}
    found: dict[Token, str] = {}
    has_tense = verb.tag_ in ("VBD", "VBP", "VBZ")
    giver = _verb_with_subject(verb)
    for child in (*(giver.children if giver != verb else ()), *verb.children):
        # In "did not sell but bought", the second verb is not under "did not".
        reaches = child.head == verb or not has_tense
        if child.dep_ in ("neg", "advmod", *NOMINAL_SUBJECTS) and reaches:
            denials = [child] if child.dep_ == "neg" else dependents(child, "preconj", "neg")
            found |= {t: "not" for t in denials if t.lower_ in _DENIALS and not _is_contrast(t)}
        if (child.tag_ == "MD" and reaches) or child.lower_ in _HEDGES:
            found[child] = child.lower_
        elif child.text == "?":
            found[child] = "whether"
    # Parsers often miss a denial that is written with a curly apostrophe.
    for word in (verb, *dependents(verb, *AUXILIARIES)):
        found |= {t: "not" for t in word.doc[word.i + 1 : word.i + 2] if t.lower_ == "n’t"}
    return found


def _is_contrast(denial: Token) -> bool:
    """Return whether a denial is only of a noun, as in "Mira, not Oren, left"."""
    return denial.doc[denial.i - 1 : denial.i + 1].text == ", not" and denial.head.pos_ in NOUNS
