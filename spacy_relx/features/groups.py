"""The built-in feature groups.

The first six make up the five-part instance of Chen et al. (2006): the two arguments, and the
context before, between and after them.
"""

import numpy as np

from ..config.ranges import CountOrZero
from .batch import PARTS, PairBatch
from .registry import feature_group
from .terms import Terms
from .token_table import Slots

SIDES = ("first", "second")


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
def outer_words(batch: PairBatch, window: CountOrZero = 2) -> list[Terms]:
    """Return the words just before and just after the pair."""
    before, *_, after = batch.parts(window)
    return [
        Terms.of(name, slots.rows, batch["LOWER"][slots.tokens])
        for name, slots in (("before", before), ("after", after))
    ]


@feature_group("argument_words", role="arguments")
def argument_words(batch: PairBatch) -> list[Terms]:
    """Return the lemmas of each argument."""
    parts = {"first": batch.argument(0), "second": batch.argument(1)}
    return [Terms.of(name, slots.rows, batch.lemmas[slots.tokens]) for name, slots in parts.items()]


@feature_group("entity_types", role="arguments")
def entity_types(batch: PairBatch) -> list[Terms]:
    """Return the type of each mention, and the two together."""
    return _each_and_both("type", batch.types)


@feature_group("pos_tags", needs=["tagger"])
def pos_tags(batch: PairBatch, window: CountOrZero = 2) -> list[Terms]:
    """Return the tags in each of the five parts, and their 2-grams between the arguments."""
    tags = np.where(batch["TAG"] == 0, batch["POS"], batch["TAG"])
    return [
        _by_part("tag", batch, tags, window),
        Terms.ngrams("between tags", batch.between.rows, tags[batch.between.tokens], 2),
    ]


@feature_group("chunks", needs=["tagger", "parser"])
def chunks(batch: PairBatch, window: CountOrZero = 2) -> list[Terms]:
    """Return the function of each noun chunk that has its head in one of the five parts."""
    is_inner = batch.has("DEP", "compound", "nmod", "amod", "flat", "nummod", "pnc")
    is_head = batch.has("POS", "NOUN", "PROPN", "PRON") & ~is_inner
    return [_by_part("chunk", batch, np.where(is_head, batch.deps, 0), window)]


@feature_group("recognized_types", role="arguments")
def recognized_types(batch: PairBatch) -> list[Terms]:
    """Return the recognizer's type for each argument, which helps with untyped mentions."""
    types = batch["ENT_TYPE"][batch.roots]
    return _each_and_both("entity", np.where(types == 0, np.uint64(batch.intern("none")), types))


@feature_group("argument_syntax", needs=["parser"])
def argument_syntax(batch: PairBatch) -> list[Terms]:
    """Return each argument's part of speech, its function, and the word that governs it."""
    rows, terms = np.arange(len(batch)), []
    for name, root in zip(SIDES, batch.roots.T, strict=True):
        function, governor = batch.deps[root], batch.lemmas[batch.heads[root]]
        terms += [
            Terms.of(f"{name} tag", rows, batch["TAG"][root]),
            Terms.of(f"{name} function", rows, function),
            Terms.of(f"{name} governor", rows, function, governor),
        ]
    return terms


@feature_group("path_arcs", needs=["parser"])
def path_arcs(batch: PairBatch) -> list[Terms]:
    """Return the arcs of the dependency path, their 2-grams, and the whole path."""
    rows, arcs = batch.paths.rows, _arcs(batch)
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
    paths, arcs, rows = batch.paths, _arcs(batch), batch.on_path.rows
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
        _thresholds("words between", end - start, (0, 1, 2, 4, 8, 16)),
        _thresholds("mentions between", batch.mention_distance - 1, (0, 1, 2)),
        Terms.flag("items of one list", batch.in_one_list),
        Terms.flag("overlapping", np.maximum(*batch.starts.T) < start),
    ]


@feature_group("rivals")
def rivals(batch: PairBatch) -> list[Terms]:
    """Say whether a mention of an argument's own type stands between the two."""
    ends = batch.pairs.ends.T
    inner = Slots.ranges(np.minimum(*ends) + 1, np.maximum(*ends))
    terms = []
    for name, types in zip(SIDES, batch.types.T, strict=True):
        alike = inner.where(batch.pairs.types[inner.tokens] == types[inner.rows])
        n_alike = alike.count(len(batch))
        terms.append(_thresholds(f"mentions like the {name} between", n_alike, (0,)))
    return terms


@feature_group("path_layout", needs=["parser"])
def path_layout(batch: PairBatch) -> list[Terms]:
    """Say how far apart the arguments are in the parse, and whether a mention is on the way."""
    passed = batch.on_path.where(batch.in_mention[batch.on_path.tokens])
    return [
        _thresholds("path length", batch.paths.length, (1, 2, 3, 4, 5, 7)),
        _thresholds("mentions on path", passed.count(len(batch)), (0, 1)),
    ]


@feature_group("first_vector", needs=["vectors"], role="arguments")
def first_vector(batch: PairBatch) -> np.ndarray:
    """Return the static vector of the first argument's root."""
    return batch.token_vectors(batch.roots[:, 0])


@feature_group("second_vector", needs=["vectors"], role="arguments")
def second_vector(batch: PairBatch) -> np.ndarray:
    """Return the static vector of the second argument's root."""
    return batch.token_vectors(batch.roots[:, 1])


@feature_group("between_vector", needs=["vectors"], role="wording")
def between_vector(batch: PairBatch) -> np.ndarray:
    """Return the mean static vector of the words between the arguments."""
    return batch.mean_vectors(batch.between)


@feature_group("path_vector", needs=["vectors", "parser"], role="wording")
def path_vector(batch: PairBatch) -> np.ndarray:
    """Return the mean static vector of the words on the dependency path."""
    return batch.mean_vectors(batch.on_path)


@feature_group("keyword_vector", needs=["vectors", "tagger", "parser"], role="wording")
def keyword_vector(batch: PairBatch) -> np.ndarray:
    """Return the mean static vector of the keywords."""
    return batch.mean_vectors(batch.keywords)


def _each_and_both(name: str, values: np.ndarray) -> list[Terms]:
    rows = np.arange(len(values))
    each = [Terms.of(f"{side} {name}", rows, values[:, i]) for i, side in enumerate(SIDES)]
    return [*each, Terms(f"{name} pair", rows, values)]


def _by_part(name: str, batch: PairBatch, values: np.ndarray, window: int) -> Terms:
    """Return the tokens' values, each named after the part that it is in. 0 is no value."""
    parts = batch.parts(window)
    rows = np.concatenate([slots.rows for slots in parts])
    found = values[np.concatenate([slots.tokens for slots in parts])]
    variants = np.arange(len(parts)).repeat([len(slots.rows) for slots in parts])
    kept, names = found.nonzero()[0], tuple(f"{part} {name}" for part in PARTS)
    return Terms(names, rows[kept], found[kept, None], variants[kept])


def _arcs(batch: PairBatch) -> np.ndarray:
    labels, up = batch.arcs
    return np.where(up, batch.mapped(labels, "↑{}"), batch.mapped(labels, "↓{}"))


def _thresholds(name: str, values: np.ndarray, limits: tuple[int, ...]) -> Terms:
    """Return for each limit a feature that says on which side of it each pair's value is."""
    is_above = values > np.array(limits)[:, None]
    names = (f"{name} {sign} {limit}" for sign in "≤>" for limit in limits)
    return Terms.flags(names, np.concatenate([~is_above, is_above]))
