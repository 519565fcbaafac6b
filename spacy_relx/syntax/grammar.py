"""What the parse leaves unsaid of one word: its subject, its list, and whether it is asserted."""

from spacy.tokens import Token

SUBJECT, OBJECT = "nsubj", "dobj"
RELATIVES = ("relcl", "acl:relcl")
NOUNS, PLURALS = ("NOUN", "PROPN"), ("NNS", "NNPS")
_SUBJECTS = ("nsubj", "nsubjpass", "nsubj:pass")
_PASSIVES = ("nsubjpass", "nsubj:pass", "auxpass", "aux:pass", "agent")
# A former or a deputy president is not the president, and a planned takeover is none.
_RANKS = ("vice", "deputy", "assistant", "lieutenant")
_QUALIFIERS = (
    *_RANKS,
    *("no", "former", "formerly", "ex", "late", "future", "incoming", "next", "then"),
    *("proposed", "planned", "possible", "potential", "pending", "attempted", "failed"),
)
_DENIALS = ("not", "n't", "n’t", "never", "no", "neither")
_HEDGES = ("if", "whether", "unless", "formerly", "previously", "almost", "nearly")
# Whoever holds one of these holds it of something.
_OFFICES = (
    *("founder", "cofounder", "owner", "member", "partner", "head", "leader", "chief", "chair"),
    *("president", "chairman", "chairwoman", "ceo", "director", "officer", "executive", "manager"),
    *("editor", "publisher", "secretary", "treasurer", "governor", "mayor", "capital", "unit"),
)
# Unlike a firm, each of these is in one place.
_SITES = (
    *("university", "college", "school", "academy", "institute", "laboratory", "hospital"),
    *("center", "centre", "museum", "library", "church", "cathedral", "embassy", "court"),
)


def dependents(token: Token, *deps: str) -> list[Token]:
    return [child for child in token.children if child.dep_ in deps]


def list_from(token: Token) -> list[int]:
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
    verb = following.head if following.dep_ in ("aux", "auxpass") else following
    while first.dep_ == "conj":
        first = first.head
    is_finite = following.tag_ in ("VBD", "VBZ", "VBP", "MD")
    is_object = first.dep_ in (OBJECT, "pobj") and first.head.i < first.i
    is_free = verb.dep_ in ("conj", "ccomp") and not dependents(verb, *_SUBJECTS)
    return verb if is_finite and is_object and is_free and verb.head.i < first.i else None


def is_denied(item: Token) -> bool:
    """As in "Oslo, not Bergen" and "Oslo rather than Bergen"."""
    if item.pos_ not in NOUNS:
        return False
    doc, first = item.doc, item.left_edge.i
    before = [doc[index].lower_ for index in range(max(first - 2, 0), first + 1)]
    return "not" in before[-2:] or before[:2] in (["instead", "of"], ["rather", "than"])


def _lender(verb: Token) -> Token:
    """The verb that has this one's subject: itself, or an earlier one that it is joined to."""
    while verb.dep_ == "conj" and not dependents(verb, *_SUBJECTS):
        verb = verb.head
    return verb


def subject_of(verb: Token) -> Token | None:
    start = min(token.i for token in (verb, *dependents(verb, "aux", "auxpass")))
    if start and clause_opened_by(verb.doc[start - 1]) is not None:
        return verb.doc[start - 1]
    verb = _lender(verb)
    if own := dependents(verb, *_SUBJECTS):
        return own[-1]
    if verb.tag_ not in ("VBN", "VBD", "VBG") or dependents(verb, "aux", "mark"):
        return None
    if verb.dep_ in ("acl", "amod"):
        return verb.head
    return next(iter(dependents(verb.head, *_SUBJECTS)), None) if verb.dep_ == "advcl" else None


def is_passive(verb: Token) -> bool:
    if dependents(verb, *_PASSIVES):
        return True
    if dependents(verb, "nsubj", "aux", OBJECT) or verb.tag_ not in ("VBN", "VBD"):
        return False
    return verb.dep_ in ("acl", "amod", "advcl") or (verb.tag_ == "VBN" and _is_passive_list(verb))


def _is_passive_list(verb: Token) -> bool:
    return verb.dep_ == "conj" and is_passive(_lender(verb))


def _is_relative(token: Token) -> bool:
    return token.tag_ in ("WDT", "WP", "WP$", "WRB") or "Rel" in token.morph.get("PronType", [])


def has_relative(verb: Token) -> bool:
    return any(map(_is_relative, verb.doc[verb.left_edge.i : verb.i]))


def referent(token: Token) -> Token:
    """For "which" and "who", the noun that their clause is about."""
    if not _is_relative(token):
        return token
    return next((each.head for each in token.ancestors if each.dep_ in RELATIVES), token)


def attachments(preposition: Token) -> list[Token]:
    """In "has a hub at", parsers choose between the verb and its object almost by chance."""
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
    """Whether a noun is complete with no "of", as "a physician" is and "founder" is not."""
    is_definite = any(token.lower_ == "the" or token.dep_ == "poss" for token in noun.lefts)
    return not is_definite and noun.pos_ == "NOUN" and noun.lemma_.lower() not in _OFFICES


def link_label(word: Token, governor: Token) -> str:
    if word.dep_ == "agent" or (word.lower_ == "by" and governor.tag_ == "VBN"):
        return SUBJECT
    return "such_as" if word.i and word.doc[word.i - 1].lower_ == "such" else word.lower_


def word_of(token: Token, with_hedges: bool = True) -> str:
    lemma = (token.lemma_ or token.text).lower()
    if token.pos_ in ("VERB", "AUX"):
        doubts = dict.fromkeys(hedges(token).values()) if with_hedges else ()
        return "_".join([*doubts, lemma, *(child.lower_ for child in dependents(token, "prt"))])
    before = [each.lower_ for each in noun_hedges(token)] if token.pos_ in NOUNS else []
    return "_".join([*(word for word in before if with_hedges or word in _RANKS), lemma])


def noun_hedges(noun: Token) -> list[Token]:
    is_hyphenated = noun.i > 1 and noun.nbor(-1).text == "-"
    start = max(min(noun.left_edge.i, noun.i - 2 * is_hyphenated), noun.i - 6)
    own = [token for token in noun.doc[start : noun.i] if token.lower_ in _QUALIFIERS]
    shares = noun.dep_ == "conj" and noun.i - noun.head.i == 2
    return own or [t for t in (noun_hedges(noun.head) if shares else ()) if t.lower_ == "former"]


def hedges(verb: Token) -> dict[Token, str]:
    """The words that keep a verb from stating a fact, each with what to call it."""
    if verb.pos_ not in ("VERB", "AUX"):
        return {}
    found: dict[Token, str] = {}
    has_tense = verb.tag_ in ("VBD", "VBP", "VBZ")
    lender = _lender(verb)
    for child in (*(lender.children if lender != verb else ()), *verb.children):
        # In "did not sell but bought", the second verb is not under "did not".
        reaches = child.head == verb or not has_tense
        if child.dep_ in ("neg", "advmod", *_SUBJECTS) and reaches:
            denials = [child] if child.dep_ == "neg" else dependents(child, "preconj", "neg")
            found |= {t: "not" for t in denials if t.lower_ in _DENIALS and not _is_contrast(t)}
        if (child.tag_ == "MD" and reaches) or child.lower_ in _HEDGES:
            found[child] = child.lower_
        elif child.text == "?":
            found[child] = "whether"
    # Parsers often miss a denial that is written with a curly apostrophe.
    for word in (verb, *dependents(verb, "aux", "auxpass")):
        found |= {t: "not" for t in word.doc[word.i + 1 : word.i + 2] if t.lower_ == "n’t"}
    return found


def _is_contrast(denial: Token) -> bool:
    """In "Mira, not Oren, left", it denies only Oren."""
    return denial.doc[denial.i - 1 : denial.i + 1].text == ", not" and denial.head.pos_ in NOUNS
