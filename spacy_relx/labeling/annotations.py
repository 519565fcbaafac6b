"""Labels from the relations that people put on documents."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from operator import attrgetter

from spacy.tokens import Span

from ..corpus.corpus import Corpus
from ..doc import storage
from ..doc.relation import Relation
from ..errors import TrainingError, warn
from ..util.words import count, one_line, some_of
from .labels import Label
from .source import LabelSource, Supervision

NOT_CANDIDATES = "labeled relations that are not candidate pairs"
UNPAIRED_FACTS = "facts whose entities are in no candidate pair"
UNANSWERED = "pairs that a partial record lists and does not answer"
CANDIDATE_RULE = (
    "The arguments must be two mentions in one sentence (see `sentence_window`), of types that the "
    "schema allows."
)
_FACT_RULE = (
    "The two entities must share a sentence, and have types that the schema allows. The default "
    "learner also pairs a document's main entities (see `n_salient`) with those of other sentences."
)


class Annotations(LabelSource):
    """Reads the relations and the facts on the labeled and the dev Docs.

    A fact labels every pair of its two entities' mentions. A pair with no relation is unrelated,
    unless its Doc is partial.

    guesses: the labels that it has left to `Guesses`.
    """

    name, trust = "annotation", 100

    def labels(self, corpus: Corpus, known: Supervision) -> list[Label]:
        cells = read_annotations(corpus)
        checked = {cell.pair for cell in cells if cell.weight >= 1}
        self.guesses = [cell for cell in cells if cell.pair not in checked]
        return [cell for cell in cells if cell.pair in checked]


class Guesses(Annotations):
    """Gives the annotations with a weight below 1, such as a review's unchecked cluster members."""

    name = "guesses"
    positive_only = grouped_by_pattern = True

    def __init__(self, annotations: Annotations) -> None:
        self._annotations = annotations

    def labels(self, corpus: Corpus, known: Supervision) -> list[Label]:
        return self._annotations.guesses


def annotation_sources() -> list[LabelSource]:
    """Return the sources that read the labeled Docs."""
    annotations = Annotations()
    return [annotations, Guesses(annotations)]


def read_annotations(corpus: Corpus) -> list[Label]:
    """Return the labels on the labeled and the dev Docs, and count those that cannot be used."""
    cells, n_predicted, lost = list[Label](), 0, set[str]()
    for index, doc in enumerate(corpus.docs[: corpus.n_annotated]):
        rows, by_bounds, answered = corpus.rows_of(index), corpus.rows_by_bounds(index), set()
        for relation in storage.get_relations(doc):
            n_predicted += relation.source is not None and relation.weight == 1
            head, tail = relation.head, relation.tail
            if found := by_bounds.get((head.start, head.end, tail.start, tail.end)):
                row, forward = found
                cells.append(Label(row, relation.label, forward, weight=relation.weight))
                answered.add(row)
            elif relation.label is not None:
                shown = describe_relation(head, relation.label, tail)
                corpus.skipped.add(NOT_CANDIDATES, f"{corpus.origin(index)}: {shown}")
                lost.add(relation.label)
        for fact, labels in _labels_of_facts(corpus, index):
            cells += labels
            answered.update(label.pair for label in labels)
            if not labels and fact.label is not None:
                shown = describe_relation(fact.head, fact.label, fact.tail, storage.full_name)
                corpus.skipped.add(UNPAIRED_FACTS, f"{corpus.origin(index)}: {shown}")
                lost.add(fact.label)
        if not storage.get_state(doc, "partial"):
            cells += [Label(row, None) for row in rows if row not in answered]
        elif not answered and storage.get_pairs(doc):
            corpus.skipped.add(UNANSWERED, corpus.origin(index), len(rows))
            warn(
                'In a partial record, `"relations": []` is no answer. Unrelated is `"label": null`.'
            )
    usable = {cell.name for cell in cells if cell.name}
    if usable and (unlearned := sorted(lost - usable)):
        warn(f"Not learned: {unlearned}, of which no example is a candidate. {_rule(corpus)}")
    if n_predicted:
        warn(f"Taken as checked and right: {count(n_predicted, 'relation')} that a model wrote.")
    return cells


def _labels_of_facts(corpus: Corpus, index: int) -> Iterator[tuple[Relation, list[Label]]]:
    """Yield each fact of the Doc at this position, with a label for each pair of its mentions."""
    if not (facts := storage.get_facts(corpus.docs[index])):
        return
    rows_by_names = defaultdict[tuple[str, str], list[tuple[int, bool]]](list)
    for row in corpus.rows_of(index):
        first, second = map(storage.full_name, corpus.ordered_pairs.spans(row))
        rows_by_names[first, second].append((row, True))
        rows_by_names[second, first].append((row, False))
    for fact in facts:
        rows = rows_by_names[storage.full_name(fact.head), storage.full_name(fact.tail)]
        yield fact, [Label(row, fact.label, forward, weight=fact.weight) for row, forward in rows]


def require_relation(corpus: Corpus, supervision: Supervision) -> None:
    """Raise if no training pair has a relation, and say what is likely wrong with the labels."""
    if supervision.relations:
        return
    if lost := next(filter(corpus.skipped.get, (NOT_CANDIDATES, UNPAIRED_FACTS)), None):
        cause = (
            f"Of {count(corpus.skipped[lost], 'labeled relation')}, none is a candidate pair. "
            f"{_rule(corpus)} See {some_of(corpus.skipped.places[lost], 1)}."
        )
    else:
        cause = f"There is no relation to learn from in {corpus.counts}."
        others = [s.name for s, _ in supervision.by_source if not isinstance(s, Annotations)]
        if others:
            cause += f" These sources of labels found none: {', '.join(dict.fromkeys(others))}."
        if corpus.n_labeled or not others:
            cause += (
                ' Records need "spans", and "relations" or "facts". A DocBin must be saved with '
                "`store_user_data=True`."
            )
    raise TrainingError(cause, corpus.name)


def _rule(corpus: Corpus) -> str:
    """Return what it takes to be a candidate, for the kind of label of which more were lost."""
    skipped = corpus.skipped
    return _FACT_RULE if skipped[UNPAIRED_FACTS] > skipped[NOT_CANDIDATES] else CANDIDATE_RULE


def describe_relation(
    head: Span, label: str, tail: Span, name: Callable[[Span], str] = attrgetter("text")
) -> str:
    """Show a relation in a message, with the types that may be why it was left out."""
    one, other = (f"{one_line(name(s))!r} ({s.label_ or 'no type'})" for s in (head, tail))
    return f"{one} {label} {other}"
