"""Defines feature groups of words, tags and chunks by their position around the mentions.

They follow Zhou et al. (2005) and Chen et al. (2006).
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from ..config.ranges import Count, CountOrZero
from .batch import PairBatch
from .instances import Instance, each_pair
from .registry import feature_group
from .terms import Terms

_LEVELS = {"PROPN": "name", "PRON": "pronoun"}


@feature_group("mention_words", role="arguments")
@each_pair
def mention_words(pair: Instance) -> Iterator[str]:
    """Yield the words and the head of each mention, and the two heads together."""
    words = pair.parse.words
    for argument in pair.arguments:
        yield from (f"{argument.role} {words[token]}" for token in argument.tokens)
        yield f"{argument.role} head {words[argument.head]}"
    yield f"heads {words[pair.first.head]} {words[pair.second.head]}"


@feature_group("mention_levels", needs=["tagger"], role="arguments")
@each_pair
def mention_levels(pair: Instance) -> Iterator[str]:
    """Yield whether each mention is a name, a nominal or a pronoun."""
    yield " ".join(mention_level(pair, argument.head) for argument in pair.arguments)


@feature_group("between_positions", role="wording")
@each_pair
def between_positions(pair: Instance, numbered: bool = False) -> Iterator[str]:
    """Yield the words between the mentions, marked as the only, first, last or another one.

    numbered: mark the other words by their position.
    """
    return _by_position([pair.parse.words[token] for token in pair.between], numbered)


@feature_group("outer_positions")
@each_pair
def outer_positions(pair: Instance, window: CountOrZero = 2) -> Iterator[str]:
    """Yield the words before and after the pair, each with its distance from the pair."""
    for side, tokens in (("before", pair.before(window)), ("after", pair.after(window))):
        yield from (f"{side} {n} {pair.parse.words[token]}" for n, token in enumerate(tokens, 1))


@feature_group("between_lemmas", role="wording")
def between_lemmas(
    batch: PairBatch, bigrams: bool = True, stop_words: bool = True, max_words: Count | None = None
) -> list[Terms]:
    """Return the lemmas between the arguments, alone and in bigrams.

    stop_words: whether to keep stop words and punctuation.
    max_words: pairs with more words than this between them get no features.
    """
    slots = batch.between
    if max_words is not None:
        slots = slots.where((slots.count(len(batch)) <= max_words)[slots.rows])
    if not stop_words:
        slots = slots.where((batch["IS_STOP"] | batch["IS_PUNCT"])[slots.tokens] == 0)
    lemmas = batch.lemmas[slots.tokens]
    return [Terms.ngrams("lemma between", slots.rows, lemmas, n) for n in range(1, 2 + bigrams)]


@feature_group("overlap", needs=["tagger", "parser"])
@each_pair
def overlap(pair: Instance) -> Iterator[str]:
    """Yield how far apart the mentions are, whether they nest, and which phrases hold both."""
    parse, (first, second) = pair.parse, pair.arguments
    one, other = set(first.tokens), set(second.tokens)
    nesting = "first holds second" if one >= other else "second holds first" if other >= one else ""
    mentions = f"{min(pair.n_mentions_between, 4)} mentions between"
    yield f"{min(len(pair.between), 16)} words between"
    yield from (mentions, f"{mentions} {pair.types}")
    if nesting:
        yield from (nesting, f"{nesting} {pair.types}")
        yield f"{nesting} {parse.words[first.head]} {parse.words[second.head]}"
    shared = set(parse.constituents(first.head)) & set(parse.constituents(second.head))
    for label in ("NP", "PP", "VP"):
        holds = any(phrase.label == label for phrase in shared)
        yield f"{'same' if holds else 'no same'} {label} {pair.types}"


@feature_group("token_tags", needs=["tagger"])
@each_pair
def token_tags(pair: Instance, window: CountOrZero = 2) -> Iterator[str]:
    """Yield the part-of-speech tag at each position before, in, between and after the mentions."""
    return (f"{position} {pair.parse.tags[token]}" for position, token in _positions(pair, window))


@feature_group("chunk_tags", needs=["tagger", "parser"])
@each_pair
def chunk_tags(pair: Instance, window: CountOrZero = 2) -> Iterator[str]:
    """Yield the IOB chunk tag and the grammatical function at each position around the mentions.

    Only the head of a chunk has a function.
    """
    parse = pair.parse
    for position, token in _positions(pair, window):
        chunk = parse.chunks[token]
        is_inside = token > 0 and parse.chunks[token - 1] == chunk
        tag = "O" if chunk.label == "O" else f"{'I' if is_inside else 'B'}-{chunk.label}"
        yield f"{position} {tag}"
        yield f"{position} {parse.deps[token] if chunk.head == token else 'NOFUNC'}"


@feature_group("chunk_heads", needs=["tagger", "parser"], role="wording")
@each_pair
def chunk_heads(pair: Instance, window: CountOrZero = 2) -> Iterator[str]:
    """Yield the heads of the chunks between and around the mentions, and the labels between."""
    parse = pair.parse
    own = {parse.chunks[token] for argument in pair.arguments for token in argument.tokens}
    between, before, after = (
        [chunk for chunk in parse.chunks_of(tokens) if chunk not in own and chunk.label != "O"]
        for tokens in (pair.between, pair.before(4 * window), pair.after(4 * window))
    )
    yield from _by_position([parse.words[chunk.head] for chunk in between], numbered=False)
    for side, chunks in (("before", before), ("after", after)):
        yield from (f"{side} {n} {parse.words[c.head]}" for n, c in enumerate(chunks[:window], 1))
    labels = " ".join(chunk.label for chunk in between)
    yield from (f"path {labels}", f"path {labels} {pair.types}")
    yield from (
        f"heads {parse.lemmas[a.head]} {parse.lemmas[b.head]}" for a, b in pairwise(between)
    )


def mention_level(pair: Instance, head: int) -> str:
    """Return "name", "pronoun" or "nominal" for the mention that has this head token."""
    return _LEVELS.get(pair.parse.pos[head], "nominal")


def _by_position(values: Sequence[str], numbered: bool) -> Iterator[str]:
    """Yield each value marked as the only, first, last or another one, or else "none"."""
    if len(values) < 2:
        yield f"only {values[0]}" if values else "none"
        return
    yield from (f"first {values[0]}", f"last {values[-1]}")
    yield from (f"{n if numbered else 'other'} {value}" for n, value in enumerate(values[1:-1], 2))


def _positions(pair: Instance, window: int) -> Iterator[tuple[str, int]]:
    """Yield each token in and around the pair with its position, such as "between 2"."""
    parts: dict[str, Sequence[int]] = {
        "before": pair.before(window),
        "first": pair.first.tokens,
        "between": pair.between,
        "second": pair.second.tokens,
        "after": pair.after(window),
    }
    for part, tokens in parts.items():
        yield from ((f"{part} {number}", token) for number, token in enumerate(tokens, 1))
