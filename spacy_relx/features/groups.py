"""The built-in feature groups.

The first six make up the five-part instance of Chen et al. (2006): the two arguments, and the
context before, between and after them.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from ..config.ranges import CountOrZero
from .batch import PARTS, PairBatch
from .registry import feature_group
from .terms import Terms
from .token_table import Slots

SIDES = ("first", "second")
#: How many words before and after a pair are read by default.
WINDOW = 2


@feature_group("between_words", role="wording")
def between_words(batch: PairBatch) -> list[Terms]:
    """Return the words between the arguments, and their 2-grams."""
    rows, words = batch.between.rows, batch["LOWER"][batch.between.tokens]
    return [
        Terms.flag("nothing between", batch.between.count(len(batch)) == 0),
        Terms.of("between", rows, words),
        Terms.ngrams("between", rows, words, 2),
    ]


@feature_group("outer_words")
def outer_words(batch: PairBatch, window: CountOrZero = WINDOW) -> list[Terms]:
    """Return the words just before and just after the pair."""
    return [_by_part("{}", batch, batch["LOWER"], window, ("before", "after"))]


@feature_group("argument_words", role="arguments")
def argument_words(batch: PairBatch) -> list[Terms]:
    """Return the lemmas of each argument."""
    return [_by_part("{}", batch, batch.lemmas, WINDOW, SIDES)]


@feature_group("entity_types", role="arguments")
def entity_types(batch: PairBatch) -> list[Terms]:
    """Return the type of each mention, and the two together."""
    return _each_and_both("type", batch.types)


@feature_group("pos_tags", needs=["tagger"])
def pos_tags(batch: PairBatch, window: CountOrZero = WINDOW) -> list[Terms]:
    """Return the tags in each of the five parts, and their 2-grams between the arguments."""
    tags = np.where(batch["TAG"] == 0, batch["POS"], batch["TAG"])
    return [
        _by_part("{} tag", batch, tags, window),
        Terms.ngrams("between tags", batch.between.rows, tags[batch.between.tokens], 2),
    ]


@feature_group("chunks", needs=["tagger", "parser"])
def chunks(batch: PairBatch, window: CountOrZero = WINDOW) -> list[Terms]:
    """Return the function of each noun chunk that has its head in one of the five parts."""
    is_inner = batch.has("DEP", "compound", "nmod", "amod", "flat", "nummod", "pnc")
    is_head = batch.has("POS", "NOUN", "PROPN", "PRON") & ~is_inner
    return [_by_part("{} chunk", batch, np.where(is_head, batch.deps, 0), window)]


@feature_group("recognized_types", role="arguments")
def recognized_types(batch: PairBatch) -> list[Terms]:
    """Return the recognizer's type for each argument, which helps with untyped mentions."""
    types = batch["ENT_TYPE"][batch.roots]
    return _each_and_both("entity", np.where(types == 0, np.uint64(batch.intern("none")), types))


@feature_group("argument_syntax", needs=["parser"])
def argument_syntax(batch: PairBatch) -> list[Terms]:
    """Return each argument's part of speech, its function, and the word that governs it."""
    roots = batch.roots
    function, governor = batch.deps[roots], batch.lemmas[batch.heads[roots]]
    return [
        by_side("tag", batch["TAG"][roots]),
        by_side("function", function),
        by_side("governor", function, governor),
    ]


@feature_group("path_arcs", needs=["parser"])
def path_arcs(batch: PairBatch) -> list[Terms]:
    """Return the arcs of the dependency path, their 2-grams, and the whole path."""
    rows, arcs = batch.paths.rows, batch.directed_arcs
    return [
        Terms.of("arc", rows, arcs),
        Terms.ngrams("arcs", rows, arcs, 2),
        Terms.sequence("path", rows, arcs),
    ]


@feature_group("path_words", needs=["parser"], role="wording")
def path_words(batch: PairBatch) -> list[Terms]:
    """Return the lemmas on the dependency path."""
    return [
        Terms.of("on path", batch.on_path.rows, batch.lemmas[batch.on_path.tokens]),
        Terms.flag("directly linked", batch.paths.length <= 1),
    ]


@feature_group("path_steps", needs=["parser"], role="wording")
def path_steps(batch: PairBatch) -> list[Terms]:
    """Return each lemma on the path with the arc before it, and with the arc after it."""
    paths, arcs, rows = batch.paths, batch.directed_arcs, batch.on_path.rows
    lemmas, single = batch.lemmas[batch.on_path.tokens], paths.length[paths.rows] == 1
    return [
        Terms.of("step", rows, arcs[paths.inner], lemmas),
        Terms.of("step", rows, lemmas, arcs[paths.inner + 1]),
        Terms.of("step", paths.rows[single], arcs[single]),
    ]


@feature_group("keywords", needs=["tagger", "parser"], role="wording")
def keywords(batch: PairBatch) -> list[Terms]:
    """Return the lemmas that carry the link's meaning: "born", rather than "was" and "in"."""
    slots = batch.keywords
    return [
        Terms.of("keyword", slots.rows, batch.lemmas[slots.tokens]),
        Terms.flag("no keyword", slots.count(len(batch)) == 0),
    ]


@feature_group("ancestor", needs=["parser"], role="wording")
def ancestor(batch: PairBatch) -> list[Terms]:
    """Return the lowest common ancestor, or which argument dominates the other."""
    paths, climbs = batch.paths, batch.paths.climbs
    rows = ((paths.top >= 0) & (climbs > 0) & (climbs < paths.length)).nonzero()[0]
    return [
        Terms.of("ancestor", rows, batch.lemmas[paths.top[rows]]),
        Terms.flag("first dominates", climbs == 0),
        Terms.flag("second dominates", climbs == paths.length),
        Terms.flag("no common ancestor", paths.top < 0),
    ]


@feature_group("order")
def order(batch: PairBatch) -> list[Terms]:
    """Say which argument comes first in the text."""
    return [Terms.flag("in text order", ~batch.reversed), Terms.flag("reversed", batch.reversed)]


@feature_group("layout")
def layout(batch: PairBatch) -> list[Terms]:
    """Say how far apart the arguments are, in words and in mentions."""
    start, end = batch.gap
    return [
        thresholds("words between", end - start, (0, 1, 2, 4, 8, 16)),
        thresholds("mentions between", batch.mention_distance - 1, (0, 1, 2)),
        Terms.flag("items of one list", batch.in_one_list),
        Terms.flag("overlapping", np.maximum(*batch.starts.T) < start),
    ]


@feature_group("rivals")
def rivals(batch: PairBatch) -> list[Terms]:
    """Say whether a mention of an argument's own type stands between the two."""
    ends = batch.pairs.ends.T
    inner = Slots.ranges(np.minimum(*ends) + 1, np.maximum(*ends))
    between, terms = batch.pairs.types[inner.tokens], []
    for name, types in zip(SIDES, batch.types.T, strict=True):
        n_alike = np.bincount(inner.rows, between == types[inner.rows], len(batch))
        terms.append(thresholds(f"mentions like the {name} between", n_alike, (0,)))
    return terms


@feature_group("path_layout", needs=["parser"])
def path_layout(batch: PairBatch) -> list[Terms]:
    """Say how far apart the arguments are in the parse, and whether a mention is on the way."""
    n_passed = np.bincount(batch.on_path.rows, batch.in_mention[batch.on_path.tokens], len(batch))
    return [
        thresholds("path length", batch.paths.length, (1, 2, 3, 4, 5, 7)),
        thresholds("mentions on path", n_passed, (0, 1)),
    ]


@feature_group("first_vector", needs=["vectors"], role="arguments")
def first_vector(batch: PairBatch) -> np.ndarray:
    """Return the vector of the first argument's root."""
    return batch.token_vectors(batch.roots[:, 0])


@feature_group("second_vector", needs=["vectors"], role="arguments")
def second_vector(batch: PairBatch) -> np.ndarray:
    """Return the vector of the second argument's root."""
    return batch.token_vectors(batch.roots[:, 1])


@feature_group("between_vector", needs=["vectors"], role="wording")
def between_vector(batch: PairBatch) -> np.ndarray:
    """Return the mean vector of the words between the arguments."""
    return batch.mean_vectors(batch.between)


@feature_group("path_vector", needs=["vectors", "parser"], role="wording")
def path_vector(batch: PairBatch) -> np.ndarray:
    """Return the mean vector of the words on the dependency path."""
    return batch.mean_vectors(batch.on_path)


@feature_group("keyword_vector", needs=["vectors", "tagger", "parser"], role="wording")
def keyword_vector(batch: PairBatch) -> np.ndarray:
    """Return the mean vector of the keywords."""
    return batch.mean_vectors(batch.keywords)


def _each_and_both(name: str, values: np.ndarray) -> list[Terms]:
    return [by_side(name, values), Terms(f"{name} pair", np.arange(len(values)), values)]


def by_side(name: str, *columns: np.ndarray) -> Terms:
    """Return a feature of each argument. Each column has shape (pairs, 2)."""
    rows, sides = np.divmod(np.arange(columns[0].size), 2)
    parts = np.array(columns).reshape(len(columns), -1).T
    return Terms((f"first {name}", f"second {name}"), rows, parts, sides)


def _by_part(
    template: str, batch: PairBatch, values: np.ndarray, window: int, parts: Sequence[str] = PARTS
) -> Terms:
    """Return the tokens' values, each named after the part that it is in. 0 is no value."""
    words, part = batch.parts(window)
    found, is_wanted = values[words.tokens], np.array([name in parts for name in PARTS])
    kept = (is_wanted[part] & (found != 0)).nonzero()[0]
    names = tuple(map(template.format, PARTS))
    return Terms(names, words.rows[kept], found[kept, None], part[kept])


def thresholds(name: str, values: np.ndarray, limits: tuple[int, ...]) -> Terms:
    """Return for each limit a feature that says on which side of it each pair's value is."""
    is_above = np.less.outer(limits, values)
    return Terms.flags(_threshold_names(name, limits), np.concatenate([~is_above, is_above]))


@cache
def _threshold_names(name: str, limits: tuple[int, ...]) -> tuple[str, ...]:
    return tuple(f"{name} {sign} {limit}" for sign in "≤>" for limit in limits)
