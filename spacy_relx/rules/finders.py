"""For each kind of rule, what finds its heads and tails in a sentence."""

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
from .paths import HEAD, TAIL, Path
from .rule import ROLE, Rule
from .templates import lowercase_tokens

# No template is longer than this many tokens, between its slots or beside them.
MAX_WORDS = 30
_CONJUNCTIONS = frozenset(("and", "or", "&", "well", "und", "oder", "et", "ou", "y", "e", "en"))
_JOINERS = _CONJUNCTIONS | {",", "the", "both", "as"}
_MODIFIERS = ("compound", "nmod", "amod")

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
    def gaps(self) -> list[tuple[Span, Span, str]]:
        """Each two mentions that are near, and the words between them."""
        return [
            (first, second, lowercase_tokens(first.doc[first.end : second.start]))
            for first, second in _near(self.mentions)
        ]

    @cached_property
    def tellings(self) -> list[Clause]:
        """The sentence as it stands, and as plain clauses."""
        own = Clause(self.span, range(self.span.start, self.span.end))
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
            words = lowercase_tokens(mention.doc[last.end : mention.start]).split()
            is_joined = words and _JOINERS.issuperset(words) and last.label == mention.label
            if is_joined and (not self.is_parsed or mention.root.dep_ in ("conj", "appos", "cj")):
                runs[-1].append(mention)
            else:
                runs.append([mention])
        lists = [
            r
            for r in runs
            if _CONJUNCTIONS & {*lowercase_tokens(r[0].doc[r[0].end : r[-1].start]).split()}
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
    for first, second in (pair for *pair, words in sentence.gaps if between.fullmatch(words)):
        left = before.search(
            lowercase_tokens(doc[max(first.start - MAX_WORDS, span.start) : first.start])
        )
        right = after.match(
            lowercase_tokens(doc[second.end : min(second.end + MAX_WORDS, span.end)])
        )
        if not (left and right):
            continue
        tokens = range(first.start - left[0].count(" "), second.end + right[0].count(" "))
        is_owner = is_subject and first.root.dep_ == "pobj" and first.root.head.lower_ == "of"
        # "acquired Quillon shares" is not about Quillon.
        modifies = second.root.dep_ in _MODIFIERS and second.root.head.i >= tokens.stop
        if not (
            is_owner or (modifies and second.root.head.pos_ == "NOUN")
        ) and sentence.graph.is_stated(tokens):
            yield from sentence.with_lists(*((first, second) if head_first else (second, first)))


def spacy_finder(rule: Rule, vocab: Vocab) -> Finder | None:
    """For a regular expression, or a pattern for one of spaCy's matchers, which checks it."""
    with _blaming(rule):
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
    return partial(_in_each_telling, rule, find)


@contextmanager
def _blaming(rule: Rule) -> Iterator[None]:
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
Places = Iterator[list[Sequence[int]]]


def _in_each_telling(
    rule: Rule, find: Callable[[Any], Places], sentence: Sentence
) -> Iterator[Pair]:
    for text, origins in sentence.tellings:
        with _blaming(rule):
            found = [[[origins[token] for token in place] for place in each] for each in find(text)]
        for *places, covered in found:
            head, tail = (
                sentence.holding(tokens)
                or _untyped(sentence.span.doc, tokens if rule.regex else ())
                for tokens in places
            )
            if head and tail and sentence.graph.is_stated(covered):
                yield from sentence.with_lists(head, tail)


def _untyped(doc: Doc, tokens: Sequence[int]) -> Span | None:
    """Text that is no mention, unless it is in pieces or only words like "which"."""
    span = doc[tokens[0] : tokens[-1] + 1] if tokens else doc[0:0]
    is_whole = [token.i for token in span if not token.is_space] == tokens
    return (
        span if is_whole and not all(token.is_stop and token.is_lower for token in span) else None
    )


def _by_regex(regex: Expression, text: Doc | Span) -> Places:
    if not (matches := regex.find_all(text.text)):
        return
    words = [(n, t.idx - text[0].idx, len(t)) for n, t in enumerate(text) if not t.is_space]
    for match in matches:
        spans = (match.span(group) for group in (HEAD, TAIL, 0))
        yield [
            [n for n, at, size in words if start < at + size and at < end] for start, end in spans
        ]


def _by_tokens(matcher: Matcher, roles: Sequence[Any], text: Doc | Span) -> Places:
    limit_time(matcher)
    found: Any = matcher(text, with_alignments=True)
    for _, start, end, nodes in found:
        places = ([start + n for n, at in enumerate(nodes) if roles[at] == r] for r in (HEAD, TAIL))
        yield [*places, range(start, end)]


def _by_tree(matcher: DependencyMatcher, roles: Sequence[Any], text: Doc | Span) -> Places:
    limit_time(matcher)
    for _, tokens in matcher(text if isinstance(text, Doc) else copy_of(text)):
        yield [*([tokens[roles.index(role)]] for role in (HEAD, TAIL)), tokens]


def _near(mentions: Sequence[Span]) -> Iterator[Pair]:
    for number, first in enumerate(mentions):
        for second in mentions[number + 1 : number + 1 + MAX_WORDS]:
            if 0 <= second.start - first.end <= MAX_WORDS:
                yield first, second
