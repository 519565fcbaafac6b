"""What a fit says of its corpus: how large it was, and what its labels could not teach."""

from collections.abc import Collection
from itertools import compress
from typing import NamedTuple

import numpy as np

from ..corpus.corpus import Corpus
from ..doc import storage
from ..doc.schema import Schema
from ..errors import warn
from ..formats.counting import Part, count_documents, repeats
from ..formats.skipped import Skipped
from ..labeling.annotations import from_annotations
from ..labeling.label_matrix import describe_label, origin_of
from ..labeling.labels import Labels
from ..mentions.type_mapping import Coverage
from ..pipeline.candidates import RelationCandidates
from ..util.words import some_of

FORBIDDEN = "labeled relations between types that the schema forbids"
# Mentions that a pipeline proposed agree with it at least this well, after a few corrections.
OWN_MENTIONS = 0.9


class Sizes(NamedTuple):
    n_documents: int
    n_labeled: int
    n_mentions: int
    n_pairs: int


def sizes_of(corpus: Corpus) -> Sizes:
    """Count a corpus without its dev documents. A document that many answers repeat counts once."""
    rows = [*range(corpus.n_labeled), *range(corpus.n_labeled + corpus.n_dev, len(corpus.docs))]
    are_partial = [bool(storage.get_state(corpus.docs[row], "partial")) for row in rows]
    needs_texts, parts = any(are_partial), []
    for row, is_partial in zip(rows, are_partial, strict=True):
        # Labeled and unlabeled lists each have an "item 0".
        origin = f"{row < corpus.n_labeled} {origin_of(corpus, row)}"
        parts.append(Part(origin, corpus.docs[row].text if needs_texts else "", is_partial))
    others = list(compress(rows, repeats(parts)))
    # Answers about one text are about different pairs, unless the whole text is there too.
    whole = {part.text for part in parts if not part.is_partial}
    paired = list(compress(rows, (part.is_partial and part.text in whole for part in parts)))
    dev = range(corpus.n_labeled, corpus.n_labeled + corpus.n_dev)
    return Sizes(
        count_documents(parts),
        count_documents(parts[: corpus.n_labeled]),
        int(np.isin(corpus.pairs.doc_of, [*others, *dev], invert=True).sum()),
        int(np.isin(corpus.pairs.doc_index, [*paired, *dev], invert=True).sum()),
    )


def independent_coverage(corpus: Corpus, candidates: RelationCandidates) -> tuple[Coverage, int]:
    """Return the coverage of the mentions that people marked, and how many others there are.

    Answers to `suggest` and corrected output of `extract` have the mentions that the pipeline
    found. Finding those again says nothing of the mentions that it misses.
    """
    coverage, docs = candidates.finder.coverage, corpus.docs[: corpus.n_labeled]
    sources = [{relation.source for relation in storage.get_relations(doc)} for doc in docs]
    has_predictions = any(map(any, sources))
    may_be_own = [
        storage.get_state(doc, "partial") or any(own) or (has_predictions and not own)
        for doc, own in zip(docs, sources, strict=True)
    ]
    if coverage.share is None or not any(may_be_own):
        return coverage, 0
    own = candidates.finder.coverage_of(compress(docs, may_be_own))
    if (own.share or 0) < OWN_MENTIONS:
        return coverage, 0
    rest = candidates.finder.coverage_of(compress(docs, (not each for each in may_be_own)))
    return rest, sum(own.marked.values())


def taught_relations(corpus: Corpus, schema: Schema) -> set[str]:
    """Return the relations with a label that the schema allows, and count the labels it forbids."""
    pairs, is_dev, skipped = corpus.pairs.in_text_order(), corpus.is_dev, Skipped()
    annotated = from_annotations(pairs, range(corpus.n_labeled), Skipped())
    taught = set()
    for cell in dict.fromkeys(Labels.combine([annotated, *corpus.weak_labels]).cells):
        if cell.name and cell.probability and not is_dev[cell.pair]:
            head, tail = pairs.spans(cell.pair)[:: 1 if cell.forward else -1]
            if schema.allows(cell.name, head.label_, tail.label_):
                taught.add(cell.name)
            else:
                skipped.add(FORBIDDEN, describe_label(corpus, pairs, cell))
    corpus.skipped.update(skipped)
    return taught


def warn_of_unlearned(schema: Schema, known: Collection[str]) -> None:
    """Name the relations of the schema that the pipeline has no way to find."""
    if absent := [name for name in schema if name not in known]:
        warn(
            "These relations of the schema have no usable label or rule, so they will never be "
            f"found: {some_of(absent, 20)}."
        )
