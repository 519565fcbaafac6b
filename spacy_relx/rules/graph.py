"""Who does what to whom in a sentence, however it is phrased.

The parse is rewritten so that one rule covers many constructions. A passive has the links of the
active, a relative clause or a participle those of a main clause, and each item of a list those of
the first. A preposition is the label of a link. An apposition, a title and "is" all give the link
`is`, and a name takes part in whatever its description does.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import product

from spacy.tokens import Span, Token

SUBJECT, OBJECT, MODIFIER, IS = "nsubj", "dobj", "mod", "is"
COPULAS = frozenset(("be", "become", "remain"))
_LABELS = {
    **dict.fromkeys(("amod", "compound", "nmod", "npadvmod", "advmod", "nummod"), MODIFIER),
    **{label: label for label in ("attr", "acomp", "dative", "oprd", "conj", "poss", OBJECT)},
    **{label: label for label in ("xcomp", "ccomp")},
    "obj": OBJECT,
    "nmod:poss": "poss",
    "obl:agent": SUBJECT,
}
_SUBJECTS = ("nsubj", "nsubjpass", "nsubj:pass")
_PASSIVES = ("nsubjpass", "nsubj:pass", "auxpass", "aux:pass", "agent")
_RELATIVES = ("relcl", "acl:relcl")
_NOUNS, _PLURALS = ("NOUN", "PROPN"), ("NNS", "NNPS")
# A former or a deputy president is not the president, and a planned takeover is none.
_QUALIFIERS = frozenset(
    (
        *(
            "no",
            "former",
            "formerly",
            "ex",
            "late",
            "future",
            "vice",
            "deputy",
            "assistant",
            "lieutenant",
        ),
        *("proposed", "planned", "possible", "potential", "pending", "attempted", "failed"),
    )
)
_DENIALS = ("not", "n't", "n’t", "never", "no", "neither")
_HEDGES = ("if", "whether", "unless", "formerly", "previously", "almost", "nearly", "respectively")

Link = tuple[int, str, int]


class Graph:
    """Its nodes are tokens, by their positions in the Doc. A mention is its root."""

    def __init__(self, sentence: Span, mentions: Sequence[Span]) -> None:
        self.sentence, self.mentions, self.doc = sentence, mentions, sentence.doc
        self.names = {span.root.i: span for span in mentions if span.root.pos_ != "NOUN"}

    @cached_property
    def words(self) -> dict[int, str]:
        """Lemmas, joined to what changes their claim: "take_over", "not_buy", "vice_chair"."""
        return {token.i: _word(token) for token in self.sentence}

    @cached_property
    def vocabulary(self) -> set[str]:
        """Every form in which a rule may ask for a word of the sentence."""
        forms = (form for token in self.sentence for form in (token.lower_, token.lemma_.lower()))
        return {*forms, *self.words.values(), "is", "be"}

    @cached_property
    def links(self) -> list[Link]:
        """Each as governor, label, dependent."""
        written = [link for token in self.sentence for link in self._links_of(token)]
        written += list(self._shared(written))
        same = [*self._appositions(), *self._predications(written)]
        links = [*self._spread([*self._belongings(written, same), *written], same)]
        for one, other in same:
            if one not in self.names or other not in self.names:
                links += [(one, IS, other), (other, IS, one)]
            elif self._is_lone_apposition(self.doc[other]):
                links.append((one, "appos", other))
        inside = self.words.keys()
        return [
            (g, label, d) for g, label, d in dict.fromkeys(links) if g != d and inside >= {g, d}
        ]

    def is_stated(self, tokens: Collection[int]) -> bool:
        """Whether every word that denies or doubts one of these tokens is among them."""
        return all(hedge.i in tokens for token in tokens for hedge in hedges(self.doc[token]))

    @cached_property
    def steps(self) -> dict[int, list[tuple[str, int]]]:
        """From each node, its links as ">label" down to a dependent and "<label" up."""
        steps = defaultdict(list)
        for governor, label, dependent in self.links:
            steps[governor].append((f">{label}", dependent))
            steps[dependent].append((f"<{label}", governor))
        return steps

    def _predications(self, links: Sequence[Link]) -> Iterator[tuple[int, int]]:
        subjects = {
            g: d for g, label, d in links if label == SUBJECT and self.words.get(g) in COPULAS
        }
        for verb, label, complement in links:
            if label == "attr" and verb in subjects:
                yield from product(self._items(verb, subjects[verb]), self._items(verb, complement))

    def _belongings(self, links: Sequence[Link], same: Sequence[tuple[int, int]]) -> Iterator[Link]:
        """ "Quillon's CEO" and "Quillon CEO" are the CEO of Quillon."""
        descriptions = {node for pair in same for node in pair} - self.names.keys()
        for governor, label, dependent in links:
            if label in ("poss", MODIFIER) and governor in descriptions and dependent in self.names:
                yield governor, "of", dependent

    def _spread(self, links: Sequence[Link], same: Sequence[tuple[int, int]]) -> Iterator[Link]:
        """To each item of a list, and from a description to its name."""
        stands_for = defaultdict(list)
        for one, other in (*same, *(pair[::-1] for pair in same)):
            if other in self.names and self._type(one) in (None, self._type(other)):
                stands_for[one].append(other)
        for governor, label, dependent in links:
            for item in self._items(governor, dependent):
                names = stands_for[item] if label != "conj" else ()
                yield from ((governor, label, name) for name in (item, *names))

    def _items(self, governor: int, first: int) -> list[int]:
        """In "Mira, who left, and Oren", the list goes on, but Oren did not leave."""
        return [item for item in _list_from(self.doc[first]) if not first < governor < item]

    def _type(self, node: int) -> str | None:
        return self.names[node].label_ if node in self.names else None

    def _links_of(self, token: Token) -> Iterator[Link]:
        head, dep = token.head, token.dep_
        if token.pos_ in ("VERB", "AUX") and (subject := _subject(token)) is not None:
            yield token.i, OBJECT if _is_passive(token) else SUBJECT, _referent(subject).i
        if dep == "pobj":
            while head.dep_ == "conj" and head.head.pos_ == "ADP":
                head = head.head
            for governor in _attachments(head):
                yield governor.i, _preposition(token.head, head.head), _referent(token).i
        elif dep in ("obl", "nmod") and (cases := _children(token, "case")) and cases[0].is_alpha:
            yield head.i, cases[0].lower_, token.i
        elif dep in _LABELS and token.i not in self._titles and not _is_denied(token):
            yield self._governor(token), _LABELS[dep], _referent(token).i
        elif dep in _RELATIVES and not _children(token, OBJECT) and not _has_relative(token):
            yield token.i, OBJECT, head.i

    @cached_property
    def _titles(self) -> dict[int, int]:
        """The nouns that stand directly before a name, as "CEO" does, each with that name."""
        titles: dict[int, int] = {}
        inside = {token.i for span in self.names.values() for token in span}
        for root, name in self.names.items():
            for token in (each for word in name for each in word.lefts):
                items = _list_from(token)
                is_title = token.dep_ in ("compound", "nmod") and token.pos_ in _NOUNS
                if is_title and items[-1] == name.start - 1 and inside.isdisjoint(items):
                    titles |= dict.fromkeys(items, root)
        return titles

    def _governor(self, token: Token) -> int:
        """Parsers often hang "Quillon" in "Quillon CEO Mira" on the name instead of the title."""
        for title, root in self._titles.items():
            if token.i < title and self.names[root].start <= token.head.i < self.names[root].end:
                return title
        return token.head.i

    def _appositions(self) -> Iterator[tuple[int, int]]:
        for title, name in self._titles.items():
            yield from ((each, title) for each in self._described(name, title))
        for token in self.sentence:
            if token.dep_ == "appos" and not _is_denied(token):
                is_plural = token.head.tag_ in _PLURALS
                for item in _list_from(token):
                    is_further_role = item not in self.names and not self._follows_comma(item)
                    if item == token.i or is_plural or is_further_role:
                        yield from ((each, item) for each in self._described(token.head.i, item))

    def _described(self, name: int, description: int) -> list[int]:
        """The whole list, for "the founders"."""
        is_plural = self.doc[description].tag_ in _PLURALS and description not in self.names
        return [name, *(each.i for each in self.doc[name].conjuncts if is_plural)]

    def _follows_comma(self, item: int) -> bool:
        """As the second person does in "Mira, the CEO, and the chairman"."""
        start = self.doc[item].left_edge.i
        return self.doc[max(start - 2, 0) : start].text.startswith(", and")

    def _is_lone_apposition(self, token: Token) -> bool:
        """ "Oslo, Norway", rather than a list that the parser has misread."""
        name, doc = self.names[token.i], self.doc
        following = [span for span in self.names.values() if 0 < span.start - name.end <= 3]
        continues = any(span.label == name.label for span in following)
        is_direct = (
            name.start - self.names[token.head.i].end == 1 if token.head.i in self.names else False
        )
        return is_direct and not continues and doc[token.head.i].dep_ not in ("conj", "appos")

    def _shared(self, links: Sequence[Link]) -> Iterator[Link]:
        """In "founder and CEO of Quillon" and "founded and runs Quillon", both words have it."""
        for first, label, second in links:
            if (
                label == "conj"
                and second - first <= 3
                and self.names.keys().isdisjoint((first, second))
            ):
                for giver, taker in ((first, second), (second, first)):
                    yield from (
                        (taker, label, dependent)
                        for governor, label, dependent in links
                        if governor == giver
                        and label not in ("conj", SUBJECT)
                        and (
                            dependent > second
                            or (dependent < first and label in ("poss", MODIFIER))
                        )
                    )


def _children(token: Token, *deps: str) -> list[Token]:
    return [child for child in token.children if child.dep_ in deps]


def _list_from(token: Token) -> list[int]:
    items = [token]
    for item in items:
        items += [each for each in _children(item, "conj") if not _is_denied(each)]
    # ", and" ends a list of three. Straight after the first item, it starts something else.
    if (
        len(items) == 2
        and token.pos_ == "PROPN"
        and token.doc[token.i + 1 : token.i + 3].text == ", and"
    ):
        return [token.i]
    return sorted(item.i for item in items)


def _is_denied(item: Token) -> bool:
    """As in "Oslo, not Bergen"."""
    before = item.doc[max(item.left_edge.i - 1, 0) : item.left_edge.i + 1]
    return item.pos_ in _NOUNS and any(token.lower_ == "not" for token in before)


def _lender(verb: Token) -> Token:
    """The verb that has this one's subject: itself, or an earlier one that it is joined to."""
    while verb.dep_ == "conj" and not _children(verb, *_SUBJECTS):
        verb = verb.head
    return verb


def _subject(verb: Token) -> Token | None:
    verb = _lender(verb)
    if own := _children(verb, *_SUBJECTS):
        return own[-1]
    if verb.tag_ not in ("VBN", "VBD", "VBG") or _children(verb, "aux", "mark"):
        return None
    if verb.dep_ in ("acl", "amod"):
        return verb.head
    return next(iter(_children(verb.head, *_SUBJECTS)), None) if verb.dep_ == "advcl" else None


def _is_passive(verb: Token) -> bool:
    if _children(verb, *_PASSIVES):
        return True
    if _children(verb, "nsubj", "aux", OBJECT) or verb.tag_ not in ("VBN", "VBD"):
        return False
    return verb.dep_ in ("acl", "amod", "advcl") or (verb.tag_ == "VBN" and _is_passive_list(verb))


def _is_passive_list(verb: Token) -> bool:
    return verb.dep_ == "conj" and _is_passive(_lender(verb))


def _is_relative(token: Token) -> bool:
    return token.tag_ in ("WDT", "WP", "WP$", "WRB") or "Rel" in token.morph.get("PronType", [])


def _has_relative(verb: Token) -> bool:
    return any(map(_is_relative, verb.doc[verb.left_edge.i : verb.i]))


def _referent(token: Token) -> Token:
    """For "which" and "who", the noun that their clause is about."""
    if not _is_relative(token):
        return token
    return next((each.head for each in token.ancestors if each.dep_ in _RELATIVES), token)


def _attachments(preposition: Token) -> list[Token]:
    """In "has a hub at", parsers choose between the verb and its object almost by chance."""
    head = preposition.head
    noun = preposition.doc[max(preposition.i - 1, 0)]
    is_open = noun.dep_ == OBJECT and noun.pos_ == "NOUN" and preposition.lower_ not in ("of", "by")
    return [noun.head, noun] if is_open and head in (noun, noun.head) else [head]


def _preposition(word: Token, governor: Token) -> str:
    if word.dep_ == "agent" or (word.lower_ == "by" and governor.tag_ == "VBN"):
        return SUBJECT
    return "such_as" if word.i and word.doc[word.i - 1].lower_ == "such" else word.lower_


def _word(token: Token) -> str:
    lemma = (token.lemma_ or token.text).lower()
    if token.pos_ in ("VERB", "AUX"):
        particles = [child.lower_ for child in _children(token, "prt")]
        return "_".join([*dict.fromkeys(hedges(token).values()), lemma, *particles])
    return "_".join([*_qualifiers(token), lemma]) if token.pos_ in _NOUNS else lemma


def _qualifiers(noun: Token) -> list[str]:
    is_hyphenated = noun.i > 1 and noun.nbor(-1).text == "-"
    start = max(min(noun.left_edge.i, noun.i - 2 * is_hyphenated), noun.i - 6)
    own = [token.lower_ for token in noun.doc[start : noun.i] if token.lower_ in _QUALIFIERS]
    shares = noun.dep_ == "conj" and noun.i - noun.head.i == 2
    return own or [word for word in (_qualifiers(noun.head) if shares else ()) if word == "former"]


def hedges(verb: Token) -> dict[Token, str]:
    """The words that keep a verb from stating a fact, each with what to call it."""
    if verb.pos_ not in ("VERB", "AUX"):
        return {}
    found: dict[Token, str] = {}
    has_tense = verb.tag_ in ("VBD", "VBP", "VBZ")
    for child in (*_lender(verb).children, *verb.children):
        # In "did not sell but bought", the second verb is not under "did not".
        reaches = child.head == verb or not has_tense
        denials = [child] if child.dep_ == "neg" else _children(child, "preconj", "neg")
        if child.dep_ in ("neg", "advmod", *_SUBJECTS) and reaches:
            found |= {each: "not" for each in denials if each.lower_ in _DENIALS}
        if (child.tag_ == "MD" and reaches) or child.lower_ in _HEDGES:
            found[child] = child.lower_
        elif child.text == "?":
            found[child] = "whether"
    return found
