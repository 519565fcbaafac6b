"""What a fit reports: the size of its corpus, and what the pipeline could not learn from it."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from ..corpus.corpus import Corpus
from ..doc import storage
from ..doc.label_set import LabelSet
from ..doc.schema import Schema
from ..errors import warn
from ..formats.counting import Part, count_documents, repeats
from ..labeling.annotations import describe_relation
from ..labeling.bootstrapping import LearnedRule
from ..labeling.labels import Label
from ..labeling.source import Supervision
from ..mentions.finder import MENTION_ADVICE, MentionFinder
from ..mentions.type_mapping import Coverage
from ..neural.training_loop import BestEpoch
from ..pipeline.learner import PairLearner
from ..pipeline.network import Network
from ..util.words import some_of

FORBIDDEN = "labeled relations between types that the schema forbids"
DEV_ONLY = "dev relations with a label that training lacks"
LOW_COVERAGE = 0.5
TAGGER_ADVICE = "Label more documents with all their mentions, or list the names with --terms."
# Mentions that a pipeline proposed agree with it at least this well, after a few corrections.
MIN_OWN_COVERAGE = 0.9


@dataclass(frozen=True)
class FitReport:
    """Says what a pipeline was fitted on.

    relations: the number of pairs with each label.
    coverage: how many of the labeled mentions the pipeline finds by itself.
    base_coverage: if a tagger was learned, how many it would find without. Both then count only
        the mentions that were held out.
    n_own_mentions: how many are left out of `coverage`, as the pipeline itself proposed them.
    type_map: the mention types that stand for another.
    skipped: what was left out, by cause.
    sources: for each source of labels, how many pairs it gave each relation, and how many None.
    learned_rules: the patterns of the seeds, by the round in which they were found.
    held_out: the scores on the facts that were held out, if any were.
    best_epoch: where a network was stopped, if it had dev data or could set some labels aside.
    """

    n_documents: int
    n_labeled: int
    n_mentions: int
    n_pairs: int
    relations: dict[str, int]
    threshold: float
    coverage: Coverage
    n_own_mentions: int
    type_map: dict[str, str]
    skipped: Counter[str]
    sources: dict[str, Counter[str | None]] = field(default_factory=dict)
    learned_rules: Sequence[LearnedRule] = ()
    held_out: dict[str, Any] | None = None
    best_epoch: BestEpoch | None = None
    base_coverage: Coverage | None = None

    @classmethod
    def of(cls, corpus: Corpus, learner: PairLearner) -> "FitReport":
        """Report on a corpus and a learner, without the fields about the sources of labels."""
        finder = learner.candidates.finder
        coverage, n_own_mentions = _independent_coverage(corpus, finder)
        return cls(
            **_sizes(corpus)._asdict(),
            relations=learner.label_counts,
            threshold=learner.threshold_in_force,
            coverage=coverage,
            base_coverage=finder.base_coverage if finder.tagger else None,
            n_own_mentions=n_own_mentions,
            type_map={base: own for base, own in finder.type_mapping.types.items() if base != own},
            skipped=+corpus.skipped,
            best_epoch=learner.best_epoch if isinstance(learner, Network) else None,
        )


def count_dev_only(corpus: Corpus, supervision: Supervision) -> None:
    """Count as skipped the dev labels of relations that no training pair has."""
    labels = _relation_labels(cells for _, cells in supervision.resolved)
    _skip(corpus, DEV_ONLY, [cell for cell in labels if cell.name not in supervision.relations])


def warn_of_two_spellings(relations: Iterable[str]) -> None:
    """Name the relations that differ only in letter case, as two sources may spell them."""
    spellings = LabelSet()
    for name in sorted(relations):
        if (other := spellings.add(name)) != name:
            warn(f"{name!r} and {other!r} were learned as two relations. Use one spelling.")


def check_schema(corpus: Corpus, supervision: Supervision, ruled: Collection[str]) -> None:
    """Count the labels that the schema forbids, and name its relations that have no usable one.

    ruled: the relations that a rule or a judge can find without any label.
    """
    if not corpus.schema:
        return
    usable, forbidden = set(ruled), []
    for cell in _relation_labels([supervision.labels.cells]):
        if cell.name and not corpus.is_dev[cell.pair]:
            head, tail = corpus.ordered_pairs.spans(cell.pair)[:: 1 if cell.forward else -1]
            if corpus.schema.allows(cell.name, head.label_, tail.label_):
                usable.add(cell.name)
            else:
                forbidden.append(cell)
    _skip(corpus, FORBIDDEN, forbidden)
    warn_of_unlearned(corpus.schema, usable)


def warn_of_unlearned(schema: Schema, known: Collection[str]) -> None:
    """Name the relations of the schema that the pipeline has no way to find."""
    if absent := [name for name in schema if name not in known]:
        warn(
            "These relations of the schema have no usable label or rule, so they will never be "
            f"found: {some_of(absent, 20)}."
        )


def warn_of_low_coverage(corpus: Corpus, coverage: Coverage, has_tagger: bool) -> None:
    """Name the mention types that the labeled relations need and the pipeline mostly misses."""
    relations = (each for doc in corpus.labeled_docs for each in storage.get_links(doc))
    needed = {span.label_ for each in relations if each.label for span in (each.head, each.tail)}
    if missing := [name for name in coverage.types_below(LOW_COVERAGE) if name in needed]:
        advice = TAGGER_ADVICE if has_tagger else MENTION_ADVICE
        warn(
            f"In raw text the pipeline finds under {LOW_COVERAGE:.0%} of the labeled mentions of "
            f"type {', '.join(map(repr, missing))}, and will miss their relations. {advice}"
        )


def _relation_labels(groups: Iterable[Sequence[Label]]) -> Iterator[Label]:
    """Yield each distinct label that says that a relation holds."""
    yield from dict.fromkeys(cell for cells in groups for cell in cells if cell.is_relation)


def _skip(corpus: Corpus, cause: str, cells: Iterable[Label]) -> None:
    """Count labels as skipped. A fact counts once, although it labels many pairs of mentions."""
    pairs, facts = corpus.ordered_pairs, set[tuple[int, str, str, str]]()
    for cell in cells:
        head, tail = pairs.spans(cell.pair)[:: 1 if cell.forward else -1]
        index, label = int(pairs.doc_of[pairs.ends[cell.pair, 0]]), str(cell.name)
        if not storage.get_facts(head.doc):
            shown = describe_relation(head, label, tail)
        elif (fact := (index, storage.full_name(head), label, storage.full_name(tail))) in facts:
            continue
        else:
            facts.add(fact)
            shown = describe_relation(head, label, tail, storage.full_name)
        corpus.skipped.add(cause, f"{corpus.origin(index)}: {shown}")


class _Sizes(NamedTuple):
    n_documents: int
    n_labeled: int
    n_mentions: int
    n_pairs: int


def _sizes(corpus: Corpus) -> _Sizes:
    """Count a corpus without its dev documents. A document that many answers repeat counts once."""
    dev = range(corpus.n_labeled, corpus.n_annotated)
    indices = [index for index in range(len(corpus.docs)) if index not in dev]
    are_partial = [bool(storage.get_state(corpus.docs[index], "partial")) for index in indices]
    needs_texts, parts = any(are_partial), []
    for index, is_partial in zip(indices, are_partial, strict=True):
        # Labeled and unlabeled lists each have an "item 0".
        origin = f"{index < corpus.n_labeled} {corpus.origin(index)}"
        parts.append(Part(origin, corpus.docs[index].text if needs_texts else "", is_partial))
    repeated = list(compress(indices, repeats(parts)))
    # Answers about one text are about different pairs, unless the whole text is there too.
    whole = {part.text for part in parts if not part.is_partial}
    covered = list(compress(indices, (part.is_partial and part.text in whole for part in parts)))
    return _Sizes(
        count_documents(parts),
        count_documents(parts[: corpus.n_labeled]),
        int(np.isin(corpus.pairs.doc_of, [*repeated, *dev], invert=True).sum()),
        int(np.isin(corpus.pairs.doc_index, [*covered, *dev], invert=True).sum()),
    )


def _independent_coverage(corpus: Corpus, finder: MentionFinder) -> tuple[Coverage, int]:
    """Return the coverage of the mentions that people marked, and how many others there are.

    Answers to `suggest` and corrected output of `extract` have the mentions that the pipeline
    found. Finding those again says nothing of the mentions that it misses.
    """
    docs = corpus.labeled_docs
    writers = [{relation.source for relation in storage.get_relations(doc)} for doc in docs]
    has_predictions = any(map(any, writers))
    may_be_own = [
        storage.get_state(doc, "partial") or any(own) or (has_predictions and not own)
        for doc, own in zip(docs, writers, strict=True)
    ]
    if finder.tagger or finder.coverage.share is None or not any(may_be_own):
        return finder.coverage, 0
    own = finder.coverage_of(compress(docs, may_be_own))
    if (own.share or 0) < MIN_OWN_COVERAGE:
        return finder.coverage, 0
    rest = finder.coverage_of(compress(docs, (not each for each in may_be_own)))
    return rest, sum(own.marked.values())
