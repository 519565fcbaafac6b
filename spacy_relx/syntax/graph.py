"""Finds who does what to whom in a sentence, however it is phrased.

The parse is rewritten so that one rule covers many constructions. A passive has the links of the
active, a relative clause or a participle those of a main clause, and each item of a list those of
the first. A preposition is the label of a link. An apposition, a title and "is" all give the link
`is`, and a name takes part in whatever its description does.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from copy import copy
from functools import cached_property
from itertools import product

from spacy.tokens import Span, Token

from ..doc.hidden import trimmed
from ..doc.punctuation import ends_sentence
from .grammar import (
    attachments,
    dependents,
    has_relative,
    hedges,
    is_denied,
    is_passive,
    is_profession,
    limits_of,
    link_label,
    list_from,
    referent,
    subject_of,
    word_of,
)
from .implied import PARAPHRASES, GraphLink, implied_links, paraphrased
from .labels import (
    AGENT_NOUN,
    NOUNS,
    OBJECT,
    OBJECTS,
    PLURALS,
    POSSESSIVES,
    PREDICATES,
    RELATIVES,
    SUBJECT,
    VERBS,
)

MODIFIER, IS = "mod", "is"
COPULAS = frozenset(("be", "become", "remain"))
_LABELS = {
    **dict.fromkeys(("amod", "compound", "nmod", "npadvmod", "advmod", "nummod"), MODIFIER),
    **{label: label for label in (*PREDICATES, "dative", "conj", "xcomp", "ccomp")},
    **dict.fromkeys(OBJECTS, OBJECT),
    **dict.fromkeys(POSSESSIVES, "poss"),
    AGENT_NOUN: SUBJECT,
}
#: The links that come from the grammar. Any other is named after a word of the sentence.
GRAMMATICAL_LINKS = frozenset((*_LABELS.values(), IS, "appos", "of"))
#: A tag of the graph's own, for a title that is not limited to a field as "head of research" is.
OVERALL = "OVERALL"


class Graph:
    """Holds the links of one sentence. A node is a token's position, and a mention is its root.

    Its `without_hedges` copy reads "did not buy" as "bought", and "former chair" as "chair". Its
    `with_implied` copy has the links of `syntax.implied` too.
    """

    def __init__(self, sentence: Span, mentions: Sequence[Span]) -> None:
        self.sentence, self.doc, self.with_hedges = sentence, sentence.doc, True
        self.names = {root.i: span for span in mentions if (root := span.root).pos_ != "NOUN"}
        self._implied: list[GraphLink] = []

    def without_hedges(self) -> "Graph":
        """Return the graph with the words that deny, doubt or date left out. It reuses the work."""
        bare = copy(self)
        bare.with_hedges = False
        vars(bare).pop("steps", None)
        return bare

    def with_implied(self) -> "Graph | None":
        """Return the graph with the links that the sentence implies, or None if it implies none."""
        fuller = copy(self)
        fuller._implied = implied_links(self.sentence, self._written)
        fuller._written = [*self._written, *fuller._implied]
        vars(fuller).pop("steps", None)
        return fuller if fuller._implied else None

    def words(self, node: int) -> Sequence[str]:
        """Return the node's `word`, or for a paraphrase all that it can be called."""
        if self._implied and (own := paraphrased(self.doc[node])) is not None:
            return [self.word(own.i).replace(own.lemma_, each) for each in PARAPHRASES[own.lemma_]]
        return [self.word(node)]

    def has_tag(self, node: int, tags: Collection[str]) -> bool:
        """Return whether a node has one of these tags, which may include `OVERALL`."""
        if OVERALL in tags and all(map(self._is_named, limits_of(self.doc[node]))):
            return True
        return self.doc[node].tag_ in tags

    def _is_named(self, token: Token) -> bool:
        """Return whether a word is part of a name, or describes one."""
        described = (other for label, other in self.steps.get(token.i, ()) if label[1:] == IS)
        return bool(token.ent_type) or not self.names.keys().isdisjoint((token.i, *described))

    def word(self, node: int) -> str:
        """Return what a rule calls a node, as `word_of` spells it."""
        return word_of(self.doc[node], self.with_hedges)

    @cached_property
    def steps(self) -> dict[int, list[tuple[str, int]]]:
        """Return each node's links, as ">label" down to a dependent and "<label" up."""
        steps = defaultdict(list)
        inside = range(self.sentence.start, self.sentence.end)
        for governor, label, dependent in dict.fromkeys(self._links()):
            if governor != dependent and governor in inside and dependent in inside:
                steps[governor].append((f">{label}", dependent))
                steps[dependent].append((f"<{label}", governor))
        return steps

    def is_stated(self, tokens: Collection[int]) -> bool:
        """Return whether every word that denies or doubts one of these tokens is among them."""
        found = (hedge for token in tokens for hedge in hedges(self.doc[token]))
        return not self.with_hedges or all(hedge.i in tokens for hedge in found)

    def _links(self) -> Iterator[GraphLink]:
        written = self._written
        same = [*self._appositions(), *self._predications(written)]
        yield from self._spread([*self._belongings(written, same), *written], same)
        for one, other in same:
            if one not in self.names or other not in self.names:
                yield from ((one, IS, other), (other, IS, one))
            elif self._is_lone_apposition(self.doc[other]):
                yield one, "appos", other

    @cached_property
    def _tokens(self) -> list[tuple[Token, str]]:
        """Return each token with its dependency label."""
        return [(token, token.dep_) for token in self.sentence]

    @cached_property
    def _written(self) -> list[GraphLink]:
        """Return the links between words as they stand, before lists and names take them over."""
        links = [link for token, dep in self._tokens for link in self._links_of(token, dep)]
        return [*links, *self._shared(links)]

    @cached_property
    def _lists(self) -> dict[int, list[int]]:
        """Return the items of the list that goes on from each token that has a conjunct."""
        heads = (token.head for token, dep in self._tokens if dep == "conj")
        return {head.i: list_from(head) for head in heads}

    def _predications(self, links: Sequence[GraphLink]) -> Iterator[tuple[int, int]]:
        """Yield the pairs of nodes that a copula equates: "Mira is the CEO"."""
        verbs = {g for g, label, _ in links if label == "attr" and self.word(g) in COPULAS}
        subjects = {g: d for g, label, d in links if label == SUBJECT and g in verbs}
        for verb, label, complement in links:
            if label == "attr" and verb in subjects:
                yield from product(self._items(verb, subjects[verb]), self._items(verb, complement))

    def _belongings(
        self, links: Sequence[GraphLink], same: Sequence[tuple[int, int]]
    ) -> Iterator[GraphLink]:
        """Yield the link "of" for "Quillon's CEO" and "Quillon CEO"."""
        descriptions = {node for pair in same for node in pair} - self.names.keys()
        for governor, label, dependent in links:
            if label in ("poss", MODIFIER) and governor in descriptions and dependent in self.names:
                yield governor, "of", dependent

    def _spread(
        self, links: Sequence[GraphLink], same: Sequence[tuple[int, int]]
    ) -> Iterator[GraphLink]:
        """Pass each link on to every item of a list, and from a description to its name."""
        stands_for = defaultdict(list)
        for one, other in (*same, *(pair[::-1] for pair in same)):
            if other in self.names and self._type(one) in (None, self._type(other)):
                stands_for[one].append(other)
        for governor, label, dependent in links:
            for item in self._items(governor, dependent):
                names = stands_for[item] if label != "conj" else ()
                yield from ((governor, label, name) for name in (item, *names))

    def _items(self, governor: int, first: int) -> list[int]:
        """Return the items that share a link. In "Mira, who left, and Oren", Oren does not."""
        return [item for item in self._lists.get(first, [first]) if not first < governor < item]

    def _type(self, node: int) -> str | None:
        return self.names[node].label_ if node in self.names else None

    def _links_of(self, token: Token, dep: str) -> Iterator[GraphLink]:
        head = token.head
        if token.pos_ in VERBS and (subject := subject_of(token)) is not None:
            yield token.i, OBJECT if is_passive(token) else SUBJECT, referent(subject).i
        if dep == "pobj":
            while head.dep_ == "conj" and head.head.pos_ == "ADP":
                head = head.head
            for governor in attachments(head):
                yield governor.i, link_label(token.head, head.head), referent(token).i
        elif dep in ("obl", "nmod") and (cases := dependents(token, "case")) and cases[0].is_alpha:
            yield head.i, cases[0].lower_, token.i
        elif dep in _LABELS and token.i not in self._titles and not is_denied(token):
            yield self._governor(token), _LABELS[dep], referent(token).i
        elif dep in RELATIVES and not dependents(token, OBJECT) and not has_relative(token):
            yield token.i, OBJECT, head.i

    @cached_property
    def _titles(self) -> dict[int, int]:
        """Return the nouns that stand directly before a name, as "CEO" does, with that name."""
        titles: dict[int, int] = {}
        inside = {index for span in self.names.values() for index in range(span.start, span.end)}
        for root, name in self.names.items():
            for token in (each for word in name for each in word.lefts):
                if token.i in inside or token.dep_ not in ("compound", "nmod"):
                    continue
                items = self._lists.get(token.i, [token.i])
                if token.pos_ in NOUNS and items[-1] == name.start - 1 and inside.isdisjoint(items):
                    titles |= dict.fromkeys(items, root)
        return titles

    def _governor(self, token: Token) -> int:
        """Return the head, but give "Quillon" in "Quillon CEO Mira" to the title, not the name."""
        for title, root in self._titles.items():
            if token.i < title and self.names[root].start <= token.head.i < self.names[root].end:
                return title
        return token.head.i

    def _appositions(self) -> Iterator[tuple[int, int]]:
        """Yield each node that a title or an apposition describes, with that description."""
        for title, name in self._titles.items():
            yield from ((each, title) for each in self._described(name, title))
        for token, dep in self._tokens:
            if dep == "appos" and not is_denied(token):
                is_plural = token.head.tag_ in PLURALS
                for item in list_from(token):
                    is_further_role = item not in self.names and not self._follows_comma(item)
                    if item == token.i or is_plural or is_further_role:
                        yield from ((each, item) for each in self._described(token.head.i, item))

    def _described(self, name: int, description: int) -> list[int]:
        """Return the name, or its whole list for a plural such as "the founders"."""
        is_plural = self.doc[description].tag_ in PLURALS and description not in self.names
        return [name, *(each.i for each in self.doc[name].conjuncts if is_plural)]

    def _follows_comma(self, item: int) -> bool:
        """Return whether ", and" comes before an item, as in "the CEO, and the chairman"."""
        start = self.doc[item].left_edge.i
        return self.doc[max(start - 2, 0) : start].text.startswith(", and")

    def _is_lone_apposition(self, token: Token) -> bool:
        """Return whether it is like "Oslo, Norway", and no list that the parser has misread."""
        name, doc = self.names[token.i], self.doc
        following = [span for span in self.names.values() if 0 < span.start - name.end <= 3]
        continues = any(span.label == name.label for span in following)
        is_direct = token.head.i in self.names and name.start - self.names[token.head.i].end == 1
        # A headline writes "and" as a comma: "Norway, Sweden sign deal".
        is_open = name.end < self.sentence.end and not doc[name.end].is_punct
        if is_open and token.head.left_edge == self.sentence[0] and _is_headline(self.sentence):
            return False
        return is_direct and not continues and doc[token.head.i].dep_ not in ("conj", "appos")

    def _shared(self, links: Sequence[GraphLink]) -> Iterator[GraphLink]:
        """Yield the links that two conjuncts share: "founder and CEO of Quillon"."""
        for first, label, second in links:
            is_close_conjunct = label == "conj" and second - first <= 3
            if is_close_conjunct and self.names.keys().isdisjoint((first, second)):
                yield from self._shared_by(links, first, second)

    def _shared_by(
        self, links: Sequence[GraphLink], first: int, second: int
    ) -> Iterator[GraphLink]:
        """Yield for each conjunct the other's links to words before or after them both."""
        for giver, taker in ((first, second), (second, first)):
            for governor, label, dependent in links:
                if governor != giver or label in ("conj", SUBJECT):
                    continue
                # In "a physician and graduate of Quillon", only the graduate is of Quillon.
                if label == "of" and taker == first and is_profession(self.doc[first]):
                    continue
                if dependent > second or (dependent < first and label in ("poss", MODIFIER)):
                    yield taker, label, dependent


def _is_headline(sentence: Span) -> bool:
    return not ends_sentence(trimmed(sentence).text)
