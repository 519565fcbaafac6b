"""For each kind of rule, what finds its heads and tails in a sentence."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from re import Pattern
from typing import Any

from spacy.matcher import DependencyMatcher, Matcher
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from ..errors import InputError
from .clauses import Clause, plain_clauses
from .graph import Graph, hedges
from .paths import HEAD, TAIL, Path
from .rule import ROLE, Rule
from .templates import spelled

# No template is longer than this many tokens, between its slots or beside them.
MAX_WORDS = 30
_JOINERS = frozenset((",", "and", "or", "&", "the", "both", "as", "well"))

Pair = tuple[Span, Span]


@dataclass
class Sentence:
    """mentions: what arguments are chosen from, in text order."""

    span: Span
    mentions: Sequence[Span]
    graph: Graph
    is_parsed: bool

    @cached_property
    def by_root(self) -> dict[int, list[Span]]:
        found: dict[int, list[Span]] = {}
        for mention in self.mentions:
            found.setdefault(mention.root.i, []).append(mention)
        return found

    @cached_property
    def types(self) -> set[str]:
        return {mention.label_ for mention in self.mentions}

    @cached_property
    def gaps(self) -> list[tuple[Span, Span, str]]:
        """Each two mentions that are near, and the words between them."""
        return [
            (first, second, spelled(first.doc[first.end : second.start]))
            for first, second in _near(self.mentions)
        ]

    @cached_property
    def tellings(self) -> list[Clause]:
        """The sentence as it stands, and as plain clauses."""
        own = Clause(self.span.as_doc(), range(self.span.start, self.span.end))
        return [own, *(plain_clauses(self.graph) if self.is_parsed else ())]

    def holding(self, tokens: Sequence[int]) -> Span | None:
        """The shortest mention that has all these tokens."""
        fitting = (
            m for m in self.mentions if tokens and m.start <= min(tokens) <= max(tokens) < m.end
        )
        return min(fitting, key=len, default=None)

    def with_lists(self, head: Span, tail: Span) -> Iterator[Pair]:
        heads, tails = self._list_of(head), self._list_of(tail)
        if tail in heads:
            yield head, tail
        else:
            yield from ((one, other) for one in heads for other in tails)

    def _list_of(self, mention: Span) -> list[Span]:
        return self._lists.get((mention.start, mention.end), [mention])

    @cached_property
    def _lists(self) -> dict[tuple[int, int], list[Span]]:
        """Mentions of one type with only "," and "and" between, unless the parse disagrees."""
        runs: list[list[Span]] = []
        for mention in self.mentions:
            last = runs[-1][-1] if runs else mention
            words = spelled(mention.doc[last.end : mention.start]).split()
            is_joined = words and _JOINERS.issuperset(words) and last.label == mention.label
            if is_joined and (not self.is_parsed or mention.root.dep_ in ("conj", "appos")):
                runs[-1].append(mention)
            else:
                runs.append([mention])
        lists = [
            r
            for r in runs
            if {"and", "or", "&", "well"} & {*spelled(r[0].doc[r[0].end : r[-1].start]).split()}
        ]
        return {(item.start, item.end): items for items in lists for item in items}


Finder = Callable[[Sentence], Iterator[Pair]]


def along_path(path: Path, sentence: Sentence) -> Iterator[Pair]:
    for root, heads in sentence.by_root.items():
        for node in path.tails(sentence.graph, root):
            yield from ((head, tail) for head in heads for tail in sentence.by_root.get(node, ()))


def word_for_word(
    regexes: Sequence[Pattern[str]], head_first: bool, is_subject: bool, sentence: Sentence
) -> Iterator[Pair]:
    """is_subject: whether the first slot is one, which "the son of Mira founded" does not fill."""
    before, between, after = regexes
    doc, span = sentence.span.doc, sentence.span
    for first, second, words in sentence.gaps:
        if (
            between.fullmatch(words)
            and before.search(spelled(doc[max(first.start - MAX_WORDS, span.start) : first.start]))
            and after.match(spelled(doc[second.end : min(second.end + MAX_WORDS, span.end)]))
            and not (
                is_subject and first.root.dep_ == "pobj" and first.root.head.head.pos_ == "NOUN"
            )
        ):
            yield from sentence.with_lists(*((first, second) if head_first else (second, first)))


def spacy_finder(rule: Rule, vocab: Vocab) -> Finder | None:
    """For a regular expression, or a pattern for one of spaCy's matchers, which checks it."""
    try:
        if rule.regex:
            return partial(_in_each_telling, partial(_by_regex, rule.regex), True)
        if rule.tokens:
            matcher = Matcher(vocab, validate=True)
            matcher.add("rule", [[{k: v for k, v in t.items() if k != ROLE} for t in rule.tokens]])
            roles = [token.get(ROLE) for token in rule.tokens]
            return partial(_in_each_telling, partial(_by_tokens, matcher, roles), False)
        if rule.tree:
            tree_matcher = DependencyMatcher(vocab, validate=True)
            tree_matcher.add("rule", [rule.tree])
            roles = [node["RIGHT_ID"] for node in rule.tree]
            return partial(_in_each_telling, partial(_by_tree, tree_matcher, roles), False)
    except Exception as error:  # spaCy's matchers let those of pydantic and `re` through
        cause = " ".join(str(error).split())
        raise InputError(f"spaCy refuses the pattern: {cause}", rule.where) from None
    return None


#: The tokens of a head, and those of its tail.
Places = Iterator[list[Sequence[int]]]


def _in_each_telling(
    find: Callable[[Doc], Places], makes_mentions: bool, sentence: Sentence
) -> Iterator[Pair]:
    for doc, origins in sentence.tellings:
        for places in find(doc):
            spans = []
            for tokens in ([origins[token] for token in place] for place in places):
                span = sentence.holding(tokens)
                if span is None and makes_mentions and tokens and doc is sentence.tellings[0].doc:
                    span = sentence.span.doc[tokens[0] : tokens[-1] + 1]
                spans.append(span)
            if spans[0] is not None and spans[1] is not None:
                yield from sentence.with_lists(spans[0], spans[1])


def _by_regex(regex: Pattern[str], doc: Doc) -> Places:
    for match in regex.finditer(doc.text):
        spans = [
            doc.char_span(*match.span(role), alignment_mode="expand") if match[role] else None
            for role in (HEAD, TAIL)
        ]
        yield [[token.i for token in span or () if not token.is_space] for span in spans]


def _by_tokens(matcher: Matcher, roles: Sequence[Any], doc: Doc) -> Places:
    found: Any = matcher(doc, with_alignments=True, allow_missing=True)
    for _, start, _, nodes in found:
        yield [[start + n for n, at in enumerate(nodes) if roles[at] == r] for r in (HEAD, TAIL)]


def _by_tree(matcher: DependencyMatcher, roles: Sequence[Any], doc: Doc) -> Places:
    for _, tokens in matcher(doc):
        if all(hedge.i in tokens for token in tokens for hedge in hedges(doc[token])):
            yield [[tokens[roles.index(role)]] for role in (HEAD, TAIL)]


def _near(mentions: Sequence[Span]) -> Iterator[Pair]:
    for number, first in enumerate(mentions):
        for second in mentions[number + 1 : number + 1 + MAX_WORDS]:
            if 0 <= second.start - first.end <= MAX_WORDS:
                yield first, second
