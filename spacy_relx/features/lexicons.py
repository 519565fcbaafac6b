"""Feature groups that look words up: in lists of names, and in WordNet."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from ..doc.wordnet import WORDNET_POS, sense
from .batch import PairBatch
from .groups import SIDES
from .instances import Instance, instances
from .registry import feature_group
from .terms import Terms
from .token_table import Slots

DATA = Path(__file__).with_name("data")


@feature_group("name_lists", role="arguments")
def name_lists(
    batch: PairBatch, lists: Mapping[str, Sequence[str]] | None = None
) -> list[list[str]]:
    """Name the lists that hold each mention, its head or a linking word, with the types.

    lists: your own, by name, beside the English ones of countries and of words for kin.
    """
    folded = {
        name: {"".join(entry.lower().split()) for entry in entries}
        for name, entries in {**built_in_lists(), **(lists or {})}.items()
    }

    def describe(pair: Instance) -> Iterator[str]:
        words = pair.parse.words
        for argument, other in (pair.arguments, pair.arguments[::-1]):
            forms = {"".join(words[t] for t in argument.tokens), pair.parse.lemmas[argument.head]}
            for name in (name for name, entries in folded.items() if entries & forms):
                yield f"{argument.role} in {name}, other {other.type}"
        linking = {pair.parse.lemmas[token] for token in pair.path}
        yield from (
            f"link in {n} {pair.types}" for n, entries in folded.items() if entries & linking
        )

    return [list(describe(pair)) for pair in instances(batch)]


@feature_group("wordnet_arguments", needs=["wordnet"], role="arguments")
def wordnet_arguments(batch: PairBatch) -> list[Terms]:
    """Return each head's commonest sense with all its hypernyms, and the classes of both heads."""
    terms, fields = [], np.full((len(batch), 2), batch.intern("unknown"), np.uint64)
    for side, (name, roots) in enumerate(zip(SIDES, batch.roots.T, strict=True)):
        found, ids = _senses(batch, Slots.one_each(roots), "n", slice(-1))
        terms.append(Terms.of(f"{name} is", found, ids))
        rows, firsts = np.unique(found, return_index=True)
        fields[rows, side] = ids[firsts]
    return [*terms, Terms("fields", np.arange(len(batch)), fields)]


@feature_group("wordnet_path", needs=["tagger", "parser", "wordnet"], role="wording")
def wordnet_path(batch: PairBatch) -> list[Terms]:
    """Return the commonest sense of the path's nouns and verbs, with their nearest hypernyms."""
    path = batch.on_path
    return [
        Terms.of(
            "on path is",
            *_senses(batch, path.where(batch.has("POS", tag)[path.tokens]), pos, slice(4)),
        )
        for tag, pos in WORDNET_POS.items()
    ]


def _senses(batch: PairBatch, slots: Slots, pos: str, part: slice) -> tuple[np.ndarray, np.ndarray]:
    """Return a part of each token's `sense`, as rows and string ids."""
    lemmas, lemma = np.unique(batch.lemmas[slots.tokens], return_inverse=True)
    senses = [sense(batch.text(key).lower(), pos)[part] for key in lemmas.tolist()]
    edges = np.cumsum([0, *map(len, senses)])
    ids = np.array([batch.intern(name) for names in senses for name in names], np.uint64)
    found = Slots.ranges(edges[lemma], edges[lemma + 1])
    return slots.rows[found.rows], ids[found.tokens]


@cache
def built_in_lists() -> dict[str, list[str]]:
    """Return the English lists of countries and of words for kin."""
    lists = json.loads((DATA / "name_lists.json").read_text("utf-8"))
    return {name: ", ".join(lines).split(", ") for name, lines in lists.items()}
