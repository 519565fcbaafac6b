"""Learning to find the labeled mentions that the base pipeline misses."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from spacy.tokens import Doc, Span

from ..corpus.fit_cache import FitCache
from ..doc import storage
from ..doc.retokenizing import set_group
from ..errors import ConfigError, TrainingError
from ..learn.bilou import count_tags
from ..learn.tagger import Tagged, Tagger, fit_tagger
from ..mentions.finder import MentionFinder, has_all_mentions
from ..mentions.reading import Reading
from ..mentions.sources import EntityMentions
from ..mentions.spans import apart_from, retyped
from ..mentions.tagging import THRESHOLD, MentionTagger, mentions_among
from ..mentions.type_mapping import Coverage

#: A type falls short if less than this share of it is found. Such types need `MIN_MISSED` misses.
ENOUGH, MIN_MISSED = 0.9, 20
#: A type is new if less than this share of it is found.
KNOWN = 0.25
HELD_OUT_SHARE = 0.2
#: These bound the memory. A larger corpus is sampled.
MAX_LABELED_TOKENS, MAX_UNLABELED_TOKENS = 300_000, 50_000
#: In unlabeled text, a possible mention is learned from only if it has a type this probable.
SURE = 0.7
#: How much a token of unlabeled text counts, beside a labeled one.
GUESS_WEIGHT = 0.15


def learn_mentions(
    finder: MentionFinder,
    labeled: Sequence[Doc],
    unlabeled: Sequence[Doc],
    keep_types: Collection[str],
    is_forced: bool,
    cache: FitCache,
) -> None:
    """Give a fitted finder a tagger, if it finds more of the mentions with one than without.

    A first tagger is judged on labeled text that it has not seen. A second learns from all the
    labeled text. If there is unlabeled text, a third learns from the second one's mentions there as
    well (self-training).

    keep_types: the base types to keep even if the labels do not use them.
    is_forced: whether to keep a tagger however it compares.
    """
    marked = [doc for doc in labeled if storage.GIVEN_MENTIONS in doc.spans]
    # With no new labels, a finder that was fitted before stays as it is.
    if not marked and (finder.tagger or not is_forced):
        return
    docs = list(filter(has_all_mentions, marked))
    if is_forced:
        _check_can_learn(finder, docs := docs or marked)
    coverage = finder.coverage if len(docs) == len(marked) else finder.coverage_of(docs)
    if not (is_forced or (isinstance(finder.source, EntityMentions) and _falls_short(coverage))):
        return
    types, mapping = sorted(coverage.marked), finder.type_mapping
    readings = _sample(docs, MAX_LABELED_TOKENS)
    cuts = _cuts(readings)
    before, f1_before = _held_out_scores(finder, cuts, types)

    finder.type_mapping = mapping.without(_stand_ins(finder, coverage), keep_types)
    examples = [_labeled(finder, reading, types) for reading in readings]
    seen = [
        example._replace(weights=reading.places < cuts[reading.doc])
        for reading, example in zip(readings, examples, strict=True)
        if cuts[reading.doc]
    ]
    finder.tagger = first = _fitted(seen, types, cache)
    after, f1_after = _held_out_scores(finder, cuts, types)
    if not (is_forced or ((after.share or 0) > (before.share or 0) and f1_after > f1_before)):
        finder.tagger, finder.type_mapping = None, mapping
        return

    tagger = _fitted(examples, types, cache)
    if others := _sample(unlabeled, MAX_UNLABELED_TOKENS):
        guessed = (_guessed(finder, each, tagger) for each in others)
        tagger = _fitted([*examples, *guessed], types, cache)
    finder.tagger = replace(tagger, trust_in_base=_trust_in_base(finder, first, cuts))
    finder.coverage, finder.base_coverage = after, before


def retype_as_found(finder: MentionFinder, labeled: Sequence[Doc], cache: FitCache) -> None:
    """Give the labeled mentions the types that a tagger would, had it not learned from their Docs.

    In new text, a film's title is often taken for a person's name. A learner that has seen such
    slips weighs a type against the other evidence, and one that has not takes it for a verdict.
    """
    if finder.tagger is None:
        return
    docs = [doc for doc in labeled if storage.GIVEN_MENTIONS in doc.spans and has_all_mentions(doc)]
    readings = _sample(docs, MAX_LABELED_TOKENS)
    if len(readings) < 2:
        return
    types = finder.tagger.types
    examples = [_labeled(finder, reading, types) for reading in readings]
    for half in (0, 1):
        tagger = _fitted(examples[1 - half :: 2], types, cache)
        for reading, example in zip(readings[half::2], examples[half::2], strict=True):
            found = mentions_among(reading, tagger.guesses(reading, example.tokens), types)
            labels = {(span.start, span.end): span.label_ for span in found}
            given = reading.doc.spans[storage.GIVEN_MENTIONS]
            spans = [retyped(s, labels.get((s.start, s.end), s.label_)) for s in given]
            set_group(reading.doc, storage.GIVEN_MENTIONS, spans)


def _fitted(examples: Sequence[Tagged], types: list[str], cache: FitCache) -> MentionTagger:
    n_tags = count_tags(len(types))
    arrays = (array for each in examples for array in (*each.tokens, each.tags, each.weights))
    tagger = cache.get_or_compute(Tagger, lambda: fit_tagger(examples, n_tags), n_tags, *arrays)
    return MentionTagger(types, tagger)


def _check_can_learn(finder: MentionFinder, docs: Sequence[Doc]) -> None:
    if not isinstance(finder.source, EntityMentions):
        raise ConfigError("--train-ner builds on the base's entities, so it needs --mentions ents.")
    if not any(len(doc.spans[storage.GIVEN_MENTIONS]) for doc in docs):
        raise TrainingError("--train-ner needs labeled documents that mark their mentions.")


def _falls_short(coverage: Coverage) -> bool:
    names = coverage.types_below(ENOUGH)
    return sum(coverage.marked[name] - coverage.found[name] for name in names) >= MIN_MISSED


def _stand_ins(finder: MentionFinder, coverage: Coverage) -> list[str]:
    """Return the base types that are mapped to a new type, which they hit only by accident.

    A recognizer may take some drugs for people. If that mapping stayed, every drug would be linked
    like a person, and every person would be a drug.
    """
    new, types = coverage.types_below(KNOWN), finder.type_mapping.types
    return [
        base for base in finder.base_types if base != types.get(base) and types.get(base) in new
    ]


def _sample(docs: Sequence[Doc], n_tokens: int) -> list[Reading]:
    """Return the Docs that have words in a random order, until they have so many tokens."""
    order = np.random.default_rng(0).permutation(len(docs))
    lengths = np.array([len(docs[index]) for index in order], int)
    chosen = order[lengths.cumsum() - lengths < n_tokens]
    return list(filter(len, (Reading(docs[index]) for index in chosen)))


def _cuts(readings: Sequence[Reading]) -> dict[Doc, int]:
    """Return the token from which each Doc is held out. One long Doc can be in both parts."""
    docs = [reading.doc for reading in readings]
    lengths = np.array(list(map(len, docs)))
    cuts = np.ceil((1 - HELD_OUT_SHARE) * lengths.sum()) - (lengths.cumsum() - lengths)
    return dict(zip(docs, cuts.clip(0, lengths).astype(int).tolist(), strict=True))


def _held_out_scores(
    finder: MentionFinder, cuts: Mapping[Doc, int], types: Sequence[str]
) -> tuple[Coverage, float]:
    """Return how many of the held-out mentions the finder finds, and its F1 on them."""

    def held_out(mentions: Iterable[Span]) -> set[tuple[int, int, str]]:
        kept = (span for span in mentions if span.start >= cuts[span.doc] and span.label_ in types)
        return {(span.start, span.end, span.label_) for span in kept}

    marked, right, n_found = Counter[str](), Counter[str](), 0
    for doc in (doc for doc, cut in cuts.items() if cut < len(doc)):
        wanted, found = held_out(doc.spans[storage.GIVEN_MENTIONS]), held_out(finder.find(doc))
        marked.update(label for *_, label in wanted)
        right.update(label for *_, label in wanted & found)
        n_found += len(found)
    coverage = Coverage(*({name: counts[name] for name in types} for counts in (marked, right)))
    return coverage, 2 * right.total() / max(marked.total() + n_found, 1)


def _trust_in_base(finder: MentionFinder, tagger: MentionTagger, cuts: Mapping[Doc, int]) -> float:
    """Estimate the precision of the base mentions that a tagger passes over in held-out text.

    Where the labels show no such case, the base is trusted. A tagger that has seen only firms with
    two words must not rule out "Microsoft".
    """
    are_right = [True]
    for doc in (doc for doc, cut in cuts.items() if cut < len(doc)):
        proposed, mapped = finder.base_mentions(doc)
        wanted = {(span.start, span.end, span.label_) for span in doc.spans[storage.GIVEN_MENTIONS]}
        are_right += [
            (span.start, span.end, span.label_) in wanted
            for span in apart_from(list(tagger.find(doc, proposed, mapped)), mapped)
            if span.start >= cuts[doc] and span.label_ in tagger.types
        ]
    return max(sum(are_right) / len(are_right), THRESHOLD)


def _labeled(finder: MentionFinder, reading: Reading, types: Sequence[str]) -> Tagged:
    tags = reading.tags(reading.doc.spans[storage.GIVEN_MENTIONS], types)
    tokens = reading.tokens(*finder.base_mentions(reading.doc), types)
    return Tagged(tokens, tags, np.ones(len(reading)))


def _guessed(finder: MentionFinder, reading: Reading, tagger: MentionTagger) -> Tagged:
    """Return unlabeled text with a tagger's mentions for labels, where it is sure of them."""
    tokens = reading.tokens(*finder.base_mentions(reading.doc), tagger.types)
    guesses = tagger.guesses(reading, tokens)
    is_known = np.ones(len(reading), bool)
    for guess in guesses:
        is_known[guess.start : guess.end] = False
    for guess in guesses:
        is_known[guess.start : guess.end] |= guess.by_type.max() > SURE
    tags = reading.tags(mentions_among(reading, guesses, tagger.types), tagger.types)
    return Tagged(tokens, tags, GUESS_WEIGHT * is_known)
