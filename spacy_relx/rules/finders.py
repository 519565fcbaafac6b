"""Finds the heads and tails that a rule matches in a sentence, for each form of rule."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from re import Pattern
from typing import Any

from spacy.matcher import DependencyMatcher, Matcher
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from ..errors import InputError
from ..syntax.clauses import Clause, copy_of, plain_clauses
from ..syntax.graph import Graph
from ..util.words import one_line
from .expressions import TIME_LIMIT, Expression, limit_time
from .paths import HEAD, TAIL, PathPattern
from .rule import ROLE, Rule
from .templates import lowercase_tokens

# No template is longer than this many tokens, between its slots or beside them.
MAX_WORDS = 30
_CONJUNCTIONS = frozenset(("and", "or", "&", "well", "und", "oder", "et", "ou", "y", "e", "en"))
_JOINERS = _CONJUNCTIONS | {",", "the", "both", "as"}
_MODIFIERS = ("compound", "nmod", "amod")

#: A head and a tail.
SpanPair = tuple[Span, Span]


@dataclass
class Sentence:
    """Holds a sentence, and caches the views of it that the rules share.

    mentions: the spans that can be arguments, in text order.
    """

    span: Span
    mentions: Sequence[Span]
    graph: Graph
    is_parsed: bool

    @cached_property
    def by_root(self) -> dict[int, list[Span]]:
        """Return the mentions by the position of their root token."""
        found: dict[int, list[Span]] = {}
        for mention in self.mentions:
            found.setdefault(mention.root.i, []).append(mention)
        return found

    @cached_property
    def gaps(self) -> list[tuple[Span, Span, str]]:
        """Return each two nearby mentions, with the words between them as `lowercase_tokens`."""
        return [
            (first, second, lowercase_tokens(first.doc[first.end : second.start]))
            for first, second in _nearby_pairs(self.mentions)
        ]

    @cached_property
    def variants(self) -> list[Clause]:
        """Return the sentence as it stands, followed by its rewritings as plain clauses."""
        own = Clause(self.span, range(self.span.start, self.span.end))
        return [own, *(plain_clauses(self.graph) if self.is_parsed else ())]

    def mention_with(self, tokens: Sequence[int]) -> Span | None:
        """Return the shortest mention that has all these tokens, or None."""
        fitting = (
            m for m in self.mentions if tokens and m.start <= min(tokens) <= max(tokens) < m.end
        )
        return min(fitting, key=len, default=None)

    def with_lists(self, head: Span, tail: Span) -> Iterator[SpanPair]:
        """Yield a pair, and also the pairs that the other items of its arguments' lists make."""
        heads, tails = self._list_of(head), self._list_of(tail)
        if tail in heads:
            yield head, tail
        else:
            yield from ((one, other) for one in heads for other in tails)

    def _list_of(self, mention: Span) -> list[Span]:
        return self._lists.get((mention.start, mention.end), [mention])

    @cached_property
    def _lists(self) -> dict[tuple[int, int], list[Span]]:
        """Return the list that each mention is an item of, by the mention's start and end.

        A list is mentions of one type with only words like "," and "and" between them, unless the
        parse disagrees.
        """
        runs: list[list[Span]] = []
        for mention in self.mentions:
            last = runs[-1][-1] if runs else mention
            words = lowercase_tokens(mention.doc[last.end : mention.start]).split()
            is_joined = words and _JOINERS.issuperset(words) and last.label == mention.label
            if is_joined and (not self.is_parsed or mention.root.dep_ in ("conj", "appos", "cj")):
                runs[-1].append(mention)
            else:
                runs.append([mention])
        lists = filter(_has_conjunction, runs)
        return {(item.start, item.end): items for items in lists for item in items}


def _has_conjunction(items: Sequence[Span]) -> bool:
    inner = items[0].doc[items[0].end : items[-1].start]
    return not _CONJUNCTIONS.isdisjoint(lowercase_tokens(inner).split())


#: A function that yields one rule's matches in a sentence.
Finder = Callable[[Sentence], Iterator[SpanPair]]


def along_path(path: PathPattern, sentence: Sentence) -> Iterator[SpanPair]:
    """Yield the pairs of mentions that a path pattern links."""
    for root, heads in sentence.by_root.items():
        for node in path.tails(sentence.graph, root):
            yield from ((head, tail) for head in heads for tail in sentence.by_root.get(node, ()))


def word_for_word(
    regexes: Sequence[Pattern[str]], head_first: bool, is_subject: bool, sentence: Sentence
) -> Iterator[SpanPair]:
    """Yield the pairs of mentions whose surrounding words match a surface pattern.

    regexes: as `SurfacePattern.regexes` returns them.
    is_subject: whether the first slot is a subject, which Mira in "the son of Mira founded" is not.
    """
    before, between, after = regexes
    doc, span = sentence.span.doc, sentence.span
    for first, second, words in sentence.gaps:
        if not between.fullmatch(words):
            continue
        start, end = max(first.start - MAX_WORDS, span.start), min(second.end + MAX_WORDS, span.end)
        left = before.search(lowercase_tokens(doc[start : first.start]))
        right = after.match(lowercase_tokens(doc[second.end : end]))
        if not (left and right):
            continue
        tokens = range(first.start - left[0].count(" "), second.end + right[0].count(" "))
        if is_subject and first.root.dep_ == "pobj" and first.root.head.lower_ == "of":
            continue
        # "acquired Quillon shares" is not about Quillon.
        noun = second.root.head
        if second.root.dep_ in _MODIFIERS and noun.i >= tokens.stop and noun.pos_ == "NOUN":
            continue
        if sentence.graph.is_stated(tokens):
            head, tail = (first, second) if head_first else (second, first)
            yield from sentence.with_lists(head, tail)


def spacy_finder(rule: Rule, vocab: Vocab) -> Finder | None:
    """Return the finder for a regular expression or a spaCy pattern, or None for other rules.

    A pattern that spaCy's matcher refuses raises an InputError.
    """
    with _errors_of(rule):
        if rule.regex:
            find = partial(_by_regex, rule.regex)
        elif rule.tokens:
            matcher = Matcher(vocab, validate=True)
            matcher.add("rule", [[{k: v for k, v in t.items() if k != ROLE} for t in rule.tokens]])
            find = partial(_by_tokens, matcher, [token.get(ROLE) for token in rule.tokens])
        elif rule.tree:
            tree_matcher = DependencyMatcher(vocab, validate=True)
            tree_matcher.add("rule", [rule.tree])
            find = partial(_by_tree, tree_matcher, [node["RIGHT_ID"] for node in rule.tree])
        else:
            return None
    return partial(_in_each_variant, rule, find)


@contextmanager
def _errors_of(rule: Rule) -> Iterator[None]:
    """Turn a failure in the block into an InputError that names this rule."""
    try:
        yield
    except TimeoutError:
        raise InputError(
            f"The rule for {rule.label!r}, {rule.id}, was stopped after {TIME_LIMIT:g} seconds on "
            "one sentence. A repeat inside a repeat, such as (\\w+\\s?)+, takes very long to fail. "
            "Write it so that a text can match in only one way: \\w+(\\s\\w+)*.",
            rule.where,
        ) from None
    except Exception as error:  # spaCy's matchers let those of pydantic and `re` through
        cause = one_line(str(error))
        raise InputError(f"spaCy refuses the pattern: {cause}", rule.where) from None


#: For each match, the tokens of its head, those of its tail, and all that it covers.
Matches = Iterator[list[Sequence[int]]]


def _in_each_variant(
    rule: Rule, find: Callable[[Any], Matches], sentence: Sentence
) -> Iterator[SpanPair]:
    """Yield what `find` matches in the sentence or any of its plain clauses, as mentions."""
    for text, origins in sentence.variants:
        with _errors_of(rule):
            found = [[[origins[token] for token in part] for part in each] for each in find(text)]
        for *arguments, covered in found:
            head, tail = (
                sentence.mention_with(tokens)
                or _untyped_span(sentence.span.doc, tokens if rule.regex else ())
                for tokens in arguments
            )
            if head and tail and sentence.graph.is_stated(covered):
                yield from sentence.with_lists(head, tail)


def _untyped_span(doc: Doc, tokens: Sequence[int]) -> Span | None:
    """Return tokens as an argument, unless they have gaps or are only words like "which"."""
    span = doc[tokens[0] : tokens[-1] + 1] if tokens else doc[0:0]
    is_contiguous = [token.i for token in span if not token.is_space] == tokens
    is_vacuous = all(token.is_stop and token.is_lower for token in span)
    return span if is_contiguous and not is_vacuous else None


def _by_regex(regex: Expression, text: Doc | Span) -> Matches:
    if not (matches := regex.find_all(text.text)):
        return
    words = [(n, t.idx - text[0].idx, len(t)) for n, t in enumerate(text) if not t.is_space]
    for match in matches:
        spans = (match.span(group) for group in (HEAD, TAIL, 0))
        yield [
            [n for n, at, size in words if start < at + size and at < end] for start, end in spans
        ]


def _by_tokens(matcher: Matcher, roles: Sequence[Any], text: Doc | Span) -> Matches:
    limit_time(matcher)
    found: Any = matcher(text, with_alignments=True)
    for _, start, end, nodes in found:
        head = [token for token, node in enumerate(nodes, start) if roles[node] == HEAD]
        tail = [token for token, node in enumerate(nodes, start) if roles[node] == TAIL]
        yield [head, tail, range(start, end)]


def _by_tree(matcher: DependencyMatcher, roles: Sequence[Any], text: Doc | Span) -> Matches:
    limit_time(matcher)
    for _, tokens in matcher(text if isinstance(text, Doc) else copy_of(text)):
        yield [[tokens[roles.index(HEAD)]], [tokens[roles.index(TAIL)]], tokens]


def _nearby_pairs(mentions: Sequence[Span]) -> Iterator[SpanPair]:
    for number, first in enumerate(mentions):
        for second in mentions[number + 1 : number + 1 + MAX_WORDS]:
            if 0 <= second.start - first.end <= MAX_WORDS:
                yield first, second
