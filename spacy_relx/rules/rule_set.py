"""Running a list of rules over a Doc."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc, Span

from ..doc.candidates import PLAIN_CHUNK
from ..doc.hidden import Visible
from ..doc.relation import PLAIN
from ..doc.sentences import sentence_starts, within
from ..errors import InputError, warn
from ..modality import modality_of
from ..syntax.graph import Graph
from ..syntax.parsers import why_no_paths
from .finders import Finder, Sentence, along_path, spacy_finder, word_for_word
from .paths import Path
from .rule import Rule
from .templates import Parser

# Running text has none so long. In a dump of names, the links would grow with the square.
MAX_SENTENCE_TOKENS = 400
_NOT_IN_A_CHUNK = (
    *("other", "such", "many", "several", "various", "some", "most", "certain"),
    *("especially", "particularly", "notably"),
)


class Match(NamedTuple):
    head: Span
    tail: Span
    rule: Rule


@dataclass(frozen=True)
class _Search:
    """types: of the head and the tail. needs: the sentence must have a word of each set."""

    rule: Rule
    find: Finder
    types: tuple[Sequence[str], ...]
    needs: Sequence[frozenset[str]] = ()

    @cached_property
    def reads_chunks(self) -> bool:
        return any(PLAIN_CHUNK in types for types in self.types)

    def matches(self, sentence: Sentence, names: Mapping[str, str]) -> Iterator[Match]:
        heads, tails = (
            {names.get(name, name) for name in types}
            if types and PLAIN_CHUNK not in types
            else None
            for types in self.types
        )
        if any(types and types.isdisjoint(sentence.types) for types in (heads, tails)):
            return
        if any(words.isdisjoint(sentence.graph.vocabulary) for words in self.needs):
            return
        for head, tail in self.find(sentence):
            fits = (not heads or head.label_ in heads) and (not tails or tail.label_ in tails)
            if fits and (head.start, head.end) != (tail.start, tail.end):
                yield Match(head, tail, self.rule)


class RuleSet:
    """Holds a list of rules, and finds their matches sentence by sentence.

    parse: parses a template. That happens on its first use, when the whole pipeline has loaded.
    """

    def __init__(self, nlp: Language, parse: Parser) -> None:
        self.nlp, self.parse = nlp, parse
        self._finders: dict[Rule, Finder | None] = {}

    @property
    def rules(self) -> list[Rule]:
        return list(self._finders)

    @rules.setter
    def rules(self, rules: Iterable[Rule]) -> None:
        """Replace the rules. If spaCy refuses one of them, the earlier ones stay."""
        known, vocab = self._finders, self.nlp.vocab
        self._finders = {r: known[r] if r in known else spacy_finder(r, vocab) for r in rules}
        for derived in ("_idle_path", "_has_chunks", "_searches"):
            vars(self).pop(derived, None)

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(sorted({rule.label for rule in self.rules}))

    def check(self, doc: Doc) -> None:
        """Raises if a rule cannot run on Docs like this one."""
        if problem := self._idle_path:
            raise InputError(*problem)
        list(self.matches(doc, [], {}))
        for find in filter(None, self._finders.values()):
            list(find(Sentence(doc[:], [], Graph(doc[:], []), False)))

    def matches(
        self, doc: Doc, mentions: Sequence[Span], names: Mapping[str, str], hedged: bool = False
    ) -> Iterator[Match]:
        """In the order of the sentences, then of the rules.

        mentions: in text order. names: what the types that rules name are called among them.
        hedged: whether to add what would match but for words that deny, doubt or date it.
        """
        if problem := self._idle_path:
            warn(f"{problem[1]}: {problem[0]}")
        visible = Visible(doc)
        inner = [visible.inward(mention) for mention in mentions]
        for head, tail, rule in self._matches(visible.doc, inner, names, hedged):
            yield Match(visible.outward(head), visible.outward(tail), rule)

    def _matches(
        self, doc: Doc, mentions: Sequence[Span], names: Mapping[str, str], hedged: bool
    ) -> Iterator[Match]:
        is_parsed = doc.has_annotation("DEP")
        if (
            not is_parsed
            and len(doc)
            and (
                needy := [r for r in self.rules if r.path or r.tree or PLAIN_CHUNK in r.named_types]
            )
        ):
            raise InputError("This rule needs a pipeline with a parser.", needy[0].where)
        chunks = _chunks(doc, mentions) if self._has_chunks and len(doc) else []
        for span in _sentences(doc):
            own, own_chunks = within(mentions, span), within(chunks, span)
            graph = Graph(span, own)
            yield from (stated := list(self._in_sentence(graph, own, own_chunks, names)))
            if hedged and is_parsed and (bare := Graph(span, own, False)).words != graph.words:
                for match in self._in_sentence(bare, own, own_chunks, names):
                    modality = modality_of(match.head, match.tail, match.rule.label)
                    if modality not in PLAIN and match not in stated:
                        yield match

    def _in_sentence(
        self, graph: Graph, own: Sequence[Span], chunks: Sequence[Span], names: Mapping[str, str]
    ) -> Iterator[Match]:
        is_parsed = bool(graph.sentence[0].dep)
        of_names, of_chunks = (
            Sentence(graph.sentence, each, graph, is_parsed) for each in (own, chunks)
        )
        for search in self._searches:
            sentence = of_chunks if search.reads_chunks else of_names
            if len(sentence.mentions) > 1 or search.rule.regex:
                yield from search.matches(sentence, names)

    @cached_property
    def _idle_path(self) -> tuple[str, object] | None:
        """Why a path rule can never match in this pipeline, and where that rule is."""
        rule = next((rule for rule in self.rules if rule.path), None)
        if rule is None or not (cause := why_no_paths(self.nlp)):
            return None
        advice = "Write it as a template, or as a DependencyMatcher pattern in those labels."
        return f"This rule cannot match. {cause} {advice}", rule.where

    @cached_property
    def _has_chunks(self) -> bool:
        return any(PLAIN_CHUNK in rule.named_types for rule in self.rules)

    @cached_property
    def _searches(self) -> list[_Search]:
        searches = []
        for rule, finder in self._finders.items():
            if finder:
                searches.append(_Search(rule, finder, rule.types, rule.needs))
            if rule.path:
                searches.append(_along(rule, rule.path, rule.types))
            for wording in rule.wordings:
                slots = wording.types[:: 1 if wording.head_first else -1]
                types = tuple(
                    own or general for own, general in zip(slots, rule.types, strict=True)
                )
                path, is_subject = wording.parsed(self.parse)
                regexes = wording.regexes(self.nlp.tokenizer)
                find = partial(word_for_word, regexes, wording.head_first, is_subject)
                searches.append(_Search(rule, find, types))
                searches += [_along(rule, Path.parse(path), types)] if path else []
        return searches


def _along(rule: Rule, path: Path, types: tuple[Sequence[str], ...]) -> _Search:
    return _Search(rule, partial(along_path, path), types, path.needs)


def _sentences(doc: Doc) -> Iterator[Span]:
    for start, end in pairwise([*sentence_starts(doc).tolist(), len(doc)]):
        if end - start > MAX_SENTENCE_TOKENS:
            warn(f"Rules read a sentence of over {MAX_SENTENCE_TOKENS} tokens in parts.")
        for first in range(start, end, MAX_SENTENCE_TOKENS):
            yield doc[first : min(first + MAX_SENTENCE_TOKENS, end)]


def _chunks(doc: Doc, mentions: Sequence[Span]) -> list[Span]:
    """The mentions, and the other noun chunks without the words that only count or point."""
    found = {mention.root.i: mention for mention in mentions}
    inside = {token.i for mention in mentions for token in mention}
    described = {mention.start for mention in mentions if mention.root.dep_ == "appos"}
    for chunk in doc.noun_chunks if doc.vocab.get_noun_chunks else ():
        root = chunk.root
        dull = [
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
            start = max(dull, default=chunk.start - 1) + 1
            start += doc[start].is_punct and start < root.i
            found[root.i] = Span(doc, start, chunk.end, PLAIN_CHUNK)
    return sorted(found.values(), key=lambda span: (span.start, -span.end))
