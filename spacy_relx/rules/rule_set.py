"""Runs a list of rules over the sentences of a Doc."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
from spacy.attrs import LEMMA, LOWER
from spacy.language import Language
from spacy.strings import StringStore
from spacy.tokens import Doc, Span

from ..doc.candidates import PLAIN_CHUNK
from ..doc.hidden import Visible
from ..doc.relation import PLAIN
from ..doc.schema import QualifierType
from ..doc.sentences import sentence_starts, within
from ..errors import InputError, warn
from ..modality import modality_of
from ..syntax.grammar import may_have_hedges
from ..syntax.graph import Graph
from ..syntax.implied import PARAPHRASES
from ..syntax.parsers import why_no_paths
from .finders import Finder, Sentence, along_path, spacy_finder, word_for_word
from .paths import PathPattern
from .rule import Rule
from .templates import Parser

# Running text has none so long. In a dump of names, the links would grow with the square.
MAX_SENTENCE_TOKENS = 400
_NOT_IN_A_CHUNK = (
    *("other", "such", "many", "several", "various", "some", "most", "certain"),
    *("especially", "particularly", "notably"),
)


class Match(NamedTuple):
    """Holds two mentions, and the rule that relates them."""

    head: Span
    tail: Span
    rule: Rule


@dataclass(frozen=True)
class _Search:
    """Holds one way to find a rule's matches.

    types: those that the head and the tail may have; empty for any.
    needs: a sentence can match only if its `_vocabulary` has a word of each of these sets.
    """

    rule: Rule
    find: Finder
    types: tuple[Sequence[str], ...]
    needs: Sequence[frozenset[str]]

    @cached_property
    def reads_chunks(self) -> bool:
        return any(PLAIN_CHUNK in types for types in self.types)

    def allowed_types(self, names: Mapping[str, str]) -> list[set[str] | None]:
        """Return the mentions' labels that the head and the tail may have, or None for any."""
        return [
            {names.get(name, name) for name in own} if own and PLAIN_CHUNK not in own else None
            for own in self.types
        ]


class _Index:
    """Looks up the searches that a sentence's words allow. Most sentences allow very few."""

    def __init__(self, searches: Sequence[_Search]) -> None:
        self._searches = searches
        self._always = {number for number, search in enumerate(searches) if not search.needs}
        self._by_word: dict[str, list[int]] = {}
        for number, search in enumerate(searches):
            for word in search.needs[0] if search.needs else ():
                self._by_word.setdefault(word, []).append(number)

    def searches(self, words: set[str]) -> list[_Search]:
        """Return the searches whose needs the words meet, in the order of their rules."""
        numbers = self._always.union(*map(self._by_word.__getitem__, self._by_word.keys() & words))
        found = map(self._searches.__getitem__, sorted(numbers))
        return [search for search in found if not any(map(words.isdisjoint, search.needs))]


class RuleSet:
    """Holds a list of rules, and finds their matches sentence by sentence.

    parse: parses a template. That happens on its first use, when the whole pipeline has loaded.
    reads_implied: whether rules also match the links of `syntax.implied`.
    """

    def __init__(self, nlp: Language, parse: Parser) -> None:
        self.nlp, self.parse, self.reads_implied = nlp, parse, nlp.lang == "en"
        self._finders: dict[Rule, Finder | None] = {}

    @property
    def rules(self) -> list[Rule]:
        return list(self._finders)

    @rules.setter
    def rules(self, rules: Iterable[Rule]) -> None:
        """Replace the rules. If spaCy refuses one of them, the earlier ones stay."""
        known, vocab = self._finders, self.nlp.vocab
        self._finders = {r: known[r] if r in known else spacy_finder(r, vocab) for r in rules}
        for derived in ("_unusable_path", "_index", "qualifiers"):
            vars(self).pop(derived, None)

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(sorted({rule.label for rule in self.rules}))

    @cached_property
    def qualifiers(self) -> dict[str, dict[str, QualifierType]]:
        """Return the roles that the rules declare for each relation."""
        declared: dict[str, dict[str, QualifierType]] = {}
        for rule in self.rules:
            declared.setdefault(rule.label, {}).update(rule.qualifiers)
        return declared

    def check(self, doc: Doc) -> None:
        """Raise if a rule cannot run on Docs like this one."""
        if problem := self._unusable_path:
            raise InputError(*problem)
        list(self.matches(doc, [], {}))
        for find in filter(None, self._finders.values()):
            list(find(Sentence(doc[:], [], Graph(doc[:], []), False)))

    def matches(
        self, doc: Doc, mentions: Sequence[Span], names: Mapping[str, str], hedged: bool = False
    ) -> Iterator[Match]:
        """Yield the matches in the order of the sentences, and then of the rules.

        mentions: those that arguments are chosen from, in text order.
        names: what the types that rules name are called among the mentions.
        hedged: whether to add what would match but for words that deny, doubt or date it.
        """
        if problem := self._unusable_path:
            warn(f"{problem[1]}: {problem[0]}")
        visible = Visible(doc)
        inner = [visible.inward(mention) for mention in mentions]
        for head, tail, rule in self._matches(visible.doc, inner, names, hedged):
            yield Match(visible.outward(head), visible.outward(tail), rule)

    def _matches(
        self, doc: Doc, mentions: Sequence[Span], names: Mapping[str, str], hedged: bool
    ) -> Iterator[Match]:
        is_parsed = doc.has_annotation("DEP")
        for rule in self._finders if len(doc) and not is_parsed else ():
            if rule.path or rule.tree or PLAIN_CHUNK in rule.named_types:
                raise InputError("This rule needs a pipeline with a parser.", rule.where)
        forms = doc.to_array([LOWER, LEMMA])
        for span in _sentences(doc):
            own = within(mentions, span)
            words = _vocabulary(forms[span.start : span.end], doc.vocab.strings)
            searches = list(_possible(self._index.searches(words), span, own, names))
            if not searches:
                continue
            graph = Graph(span, own)
            yield from (known := list(_in_sentence(graph, searches)))
            if is_parsed and self.reads_implied and (fuller := graph.with_implied()):
                graph = fuller
                implied = [match for match in _in_sentence(graph, searches) if match not in known]
                yield from (match for match in implied if hedged or _is_plain(match))
                known += implied
            if hedged and is_parsed and may_have_hedges(span):
                found = _in_sentence(graph.without_hedges(), searches)
                yield from (match for match in found if match not in known and not _is_plain(match))

    @cached_property
    def _unusable_path(self) -> tuple[str, object] | None:
        """Return why a path rule can never match in this pipeline, and where that rule is."""
        rule = next((rule for rule in self.rules if rule.path), None)
        if rule is None or not (cause := why_no_paths(self.nlp)):
            return None
        advice = "Write it as a template, or as a DependencyMatcher pattern in those labels."
        return f"This rule cannot match. {cause} {advice}", rule.where

    @cached_property
    def _index(self) -> _Index:
        return _Index([search for rule in self._finders for search in self._searches_of(rule)])

    def _searches_of(self, rule: Rule) -> Iterator[_Search]:
        if finder := self._finders[rule]:
            yield _Search(rule, finder, rule.types, _in_pieces(rule.needs))
        if rule.path:
            yield _along(rule, rule.path, rule.types)
        for pattern in rule.surface_patterns:
            slots = pattern.types[:: 1 if pattern.head_first else -1]
            types = tuple(own or general for own, general in zip(slots, rule.types, strict=True))
            path, is_subject = pattern.dependency_path(self.parse)
            regexes = pattern.regexes(self.nlp.tokenizer)
            find = partial(word_for_word, regexes, pattern.head_first, is_subject)
            tokens = (token for part in pattern.parts for token in self.nlp.tokenizer(part.strip()))
            yield _Search(rule, find, types, _in_pieces([t.text] for t in tokens if t.is_alpha))
            if path:
                yield _along(rule, PathPattern.parse(path), types)


def _is_plain(match: Match) -> bool:
    return modality_of(match.head, match.tail, match.rule.label) in PLAIN


def _along(rule: Rule, path: PathPattern, types: tuple[Sequence[str], ...]) -> _Search:
    return _Search(rule, partial(along_path, path), types, _in_pieces(path.needs))


def _pieces(text: str) -> list[str]:
    """Split words such as "take_over", which a `Graph` joins from several tokens."""
    return text.lower().replace("_", " ").split()


def _in_pieces(needs: Iterable[Iterable[str]]) -> list[frozenset[str]]:
    choices = ([_pieces(word) for word in words] for words in needs)
    return [frozenset(chain(*pieces)) for pieces in choices if all(pieces)]


def _vocabulary(forms: np.ndarray, strings: StringStore) -> set[str]:
    """Return a sentence's words and lemmas, and those that its rewritings may add."""
    text = " ".join(map(strings.__getitem__, set(forms.ravel().tolist())))
    words = {*_pieces(text), "is", "be"}
    return words.union(*((*PARAPHRASES[word], "from") for word in PARAPHRASES.keys() & words))


#: A search, the mentions that it chooses from, and the types that its head and tail may have.
_Task = tuple[_Search, Sequence[Span], list[set[str] | None]]


def _possible(
    searches: Sequence[_Search], sentence: Span, mentions: Sequence[Span], names: Mapping[str, str]
) -> Iterator[_Task]:
    """Yield the searches for which the sentence has enough mentions, of the right types."""
    chunks = _chunks(sentence, mentions) if any(s.reads_chunks for s in searches) else []
    labels = [{span.label_ for span in spans} for spans in (mentions, chunks)]
    for search in searches:
        own = chunks if search.reads_chunks else mentions
        if len(own) > 1 or search.rule.regex:
            allowed = search.allowed_types(names)
            if not any(map(labels[search.reads_chunks].isdisjoint, filter(None, allowed))):
                yield search, own, allowed


def _in_sentence(graph: Graph, tasks: Sequence[_Task]) -> Iterator[Match]:
    is_parsed = bool(graph.sentence[0].dep)
    sentences = {
        s.reads_chunks: Sentence(graph.sentence, own, graph, is_parsed) for s, own, _ in tasks
    }
    for search, _, (heads, tails) in tasks:
        for head, tail in search.find(sentences[search.reads_chunks]):
            fits = (not heads or head.label_ in heads) and (not tails or tail.label_ in tails)
            if fits and (head.start, head.end) != (tail.start, tail.end):
                yield Match(head, tail, search.rule)


def _sentences(doc: Doc) -> Iterator[Span]:
    for start, end in pairwise([*sentence_starts(doc).tolist(), len(doc)]):
        if end - start > MAX_SENTENCE_TOKENS:
            warn(f"Rules read a sentence of over {MAX_SENTENCE_TOKENS} tokens in parts.")
        for first in range(start, end, MAX_SENTENCE_TOKENS):
            yield doc[first : min(first + MAX_SENTENCE_TOKENS, end)]


def _chunks(sentence: Span, mentions: Sequence[Span]) -> list[Span]:
    """Return the mentions, and the other noun chunks without the words that only count or point."""
    doc, find_chunks = sentence.doc, sentence.vocab.get_noun_chunks
    found = {mention.root.i: mention for mention in mentions}
    inside = {token.i for mention in mentions for token in mention}
    described = {mention.start for mention in mentions if mention.root.dep_ == "appos"}
    # `Span.noun_chunks` would go through the whole Doc.
    for chunk in (doc[a:b] for a, b, _ in (find_chunks(sentence) if find_chunks else ())):
        root = chunk.root
        determiners = [
            token.i
            for token in doc[chunk.start : root.i]
            if token.pos_ in ("DET", "PRON", "NUM", "CCONJ", "SPACE")
            or token.tag_ in ("POS", ",", "``")
            or token.lower_ in _NOT_IN_A_CHUNK
        ]
        following = doc[root.i + 1 : root.i + 2]
        # Neither "anti" of "anti-depressants" nor "oil giant" of "oil giant Yukos" stands alone.
        is_part = root.i + 1 in described or (following.text == "-" and not root.whitespace_)
        if root.pos_ in ("NOUN", "PROPN") and root.i not in inside and not is_part:
            start = max(determiners, default=chunk.start - 1) + 1
            start += doc[start].is_punct and start < root.i
            found[root.i] = Span(doc, start, chunk.end, PLAIN_CHUNK)
    return list(within(sorted(found.values(), key=lambda span: (span.start, -span.end)), sentence))
