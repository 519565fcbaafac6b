"""Labels from a schema alone: from its relations' names, descriptions and example sentences."""

from collections.abc import Sequence

import numpy as np
from spacy.tokens import Doc

from ..corpus.corpus import Corpus
from ..corpus.running import run_components
from ..doc.candidates import Candidates, Pairs
from ..doc.schema import read_example
from ..doc.storage import get_relations
from ..encoder.prompts import BACKWARD, FORWARD
from ..encoder.sentence_models import Entailment, embed_sentences
from ..errors import TrainingError, warn
from ..features.encoded import questions
from ..features.extractor import are_parsed
from ..features.reading import distance_penalty
from ..formats.docs import record_to_doc
from ..formats.record import Record
from ..learn.training_pairs import UNKNOWN
from ..learn.vectors import Vectors, sample
from ..learn.zero_shot import Clues, seed_labels
from ..pipeline.feature_based import FeatureBasedComponent
from ..pipeline.writer import parsing_pipes
from ..util.progress import logger
from ..util.words import words_of
from .claims import ClaimChecker, claim_of
from .labels import DESCRIPTIONS, Label, Labels

MAX_PAIRS = 10_000
# Pairs more remote than this are taken as unrelated, without being encoded.
HOPELESS = 4.0
MIN_PAIRS = 20
GUESSES_BESIDE_LABELS = 20
CONTEXT = 3


def from_descriptions(learner: FeatureBasedComponent, corpus: Corpus) -> list[Labels]:
    """Labels for the schema's relations that have none from any other source, if there are such."""
    taught = {
        r.label for doc in corpus.docs[: corpus.n_labeled] for r in get_relations(doc) if r.label
    }
    taught |= {name for labels in corpus.weak_labels for name in labels.names}
    if not (untaught := [name for name in learner.candidates.schema if name not in taught]):
        return []
    if not taught and learner.state is not None:
        warn(f"{learner.name} was trained. With no labels given, it starts anew from the schema.")
    try:
        cells = sorted(_guesses(learner, corpus), key=lambda cell: -cell.probability)
    except TrainingError:
        if not taught:
            raise
        cells = []
    if taught:  # thousands of guesses would drown the labels
        own = ([cell for cell in cells if cell.name == name] for name in untaught)
        cells = [cell for guesses in own for cell in guesses[:GUESSES_BESIDE_LABELS]]
    found = {cell.name for cell in cells if cell.name}
    if not found and not taught:
        raise TrainingError("No pair in the text fits any of the schema's relations.", corpus.name)
    if found and taught:
        warn(f"No label has {sorted(found)}, so they are learned from their descriptions.")
    if absent := sorted(set(untaught) - found):
        warn(f"Not learned: {absent}, which have no label, and no pair that seems to fit.")
    return [Labels(cells)]


def _guesses(learner: FeatureBasedComponent, corpus: Corpus) -> list[Label]:
    schema, pairs = learner.candidates.schema, corpus.pairs.in_text_order()
    names, random = list(schema), np.random.default_rng(learner.seed)
    is_parsed = are_parsed(pairs.docs)
    distance = np.where(pairs.given, -np.inf, distance_penalty(pairs, is_parsed))
    is_unlabeled = pairs.doc_index >= corpus.n_labeled + corpus.n_dev
    rows = sample(np.flatnonzero((distance < HOPELESS) & is_unlabeled), MAX_PAIRS, random)
    if len(rows) < MIN_PAIRS:
        raise TrainingError(
            f"Descriptions are weighed against the text, which needs at least {MIN_PAIRS} close "
            f"pairs of the schema's types. There are {len(rows)}, in {corpus.counts}.",
            corpus.name,
        )
    readings = pairs[rows].both_ways()
    kinds, kind = readings.type_pairs()
    is_allowed = np.array([[schema.allows(name, *each) for name in names] for each in kinds])[kind]
    space = learner.featurizer.fit_space(readings, learner.weights)
    vectors = learner.vectors(space, readings, "Describing pairs")
    of_passages, of_tails = _likeness_to_descriptions(learner, readings)
    evidence = [(1.0, _name_at_the_mask(learner, pairs[rows])), (1.0, of_passages), (0.5, of_tails)]
    if any(relation.examples for relation in schema.values()):
        examples, owners = _example_pairs(learner)
        likeness = _likeness_to_examples(
            vectors, learner.vectors(space, examples), owners, of_passages
        )
        evidence.append((1.5, likeness))
    head_first = corpus.pairs.ends[rows, 0] < corpus.pairs.ends[rows, 1]
    clues = Clues(evidence, is_allowed, head_first, distance[rows])
    classes, sureness = seed_labels(
        vectors,
        clues,
        _checker(learner, readings),
        learner.featurizer.encoder_settings.n_checks,
        random,
    )

    remote = sample(np.flatnonzero((distance >= HOPELESS) & is_unlabeled), len(rows), random)
    cells = [Label(row, None, source=DESCRIPTIONS) for row in remote.tolist()]
    for row, number, sure in zip(rows.tolist(), classes.tolist(), sureness.tolist(), strict=True):
        if number != UNKNOWN:
            backward, label = divmod(number - 1, len(names))
            cells.append(
                Label(row, names[label] if number else None, backward < 1, sure, 1.0, DESCRIPTIONS)
            )
    return cells


def _checker(learner: FeatureBasedComponent, readings: Pairs) -> ClaimChecker:
    encoder, schema = learner.featurizer.encoder, learner.candidates.schema
    assert encoder is not None and encoder.cache is not None
    claims = [claim_of(name, each, learner.nlp) for name, each in schema.items()]
    logger.info("Checking the claims: %s", " ".join(claims))
    name = learner.featurizer.encoder_settings.entailment_model
    return ClaimChecker(Entailment(name, encoder.device, encoder.cache), readings, claims)


def _name_at_the_mask(learner: FeatureBasedComponent, pairs: Pairs) -> np.ndarray:
    """(readings, relations): how well the content words of each name fill "head [MASK] tail"."""
    encoder, stop_words = learner.featurizer.encoder, learner.nlp.Defaults.stop_words
    assert encoder is not None
    states = encoder(questions(pairs))[:, [FORWARD, BACKWARD]].reshape(2 * len(pairs), -1)
    names = [words_of(name).split() for name in learner.candidates.schema]
    names = [[word for word in words if word not in stop_words] or words for words in names]
    fits = encoder.word_log_probabilities(states, [word for words in names for word in words])
    parts = np.split(fits, np.cumsum(list(map(len, names)))[:-1], axis=1)
    return np.column_stack([part.mean(axis=1) for part in parts])


def _likeness_to_descriptions(learner: FeatureBasedComponent, readings: Pairs) -> list[np.ndarray]:
    """With a column a relation: of each reading's passage and of its tail."""
    featurizer, schema = learner.featurizer, learner.candidates.schema
    assert featurizer.encoder is not None
    described = [
        f"{words_of(name)}: {each.description}".rstrip(": ") for name, each in schema.items()
    ]
    passages, tails = [], []
    for head, tail in map(readings.spans, range(len(readings))):
        start, end = (
            max(min(head.start, tail.start) - CONTEXT, 0),
            max(head.end, tail.end) + CONTEXT,
        )
        passages.append(head.doc[start:end].text)
        tails.append(tail.text)
    name = featurizer.encoder_settings.sentence_model
    vectors = embed_sentences(name, [*passages, *tails, *described], featurizer.encoder.device)
    return np.split(vectors[: -len(described)] @ vectors[-len(described) :].T, 2)


def _example_pairs(learner: FeatureBasedComponent) -> tuple[Pairs, list[int]]:
    """The schema's examples, each head first, and the position of each one's relation."""
    docs: list[Doc] = []
    owners = []
    for number, relation in enumerate(learner.candidates.schema.values()):
        for text, head, tail in map(read_example, relation.examples):
            spans = [
                {"start": start, "end": end, "label": (*types, "")[0]}
                for (start, end), types in ((head, relation.head), (tail, relation.tail))
            ]
            docs.append(
                record_to_doc(
                    learner.nlp, Record({"text": text, "spans": spans, "pairs": [[0, 1]]})
                )
            )
            owners.append(number)
    upstream = parsing_pipes(learner.nlp, [learner.candidates], learner.nlp.disabled)
    docs = list(run_components(upstream, docs))
    found: list[Candidates] = list(map(learner.candidates.find, docs))
    return Pairs.from_candidates(docs, found), owners


def _likeness_to_examples(
    vectors: Vectors, examples: Vectors, owners: Sequence[int], otherwise: np.ndarray
) -> np.ndarray:
    """A relation that has no example keeps its column of `otherwise`."""
    likeness = otherwise.copy()
    similarities = vectors.similarity(examples)
    for relation in set(owners):
        likeness[:, relation] = similarities[:, np.equal(owners, relation)].max(axis=1)
    return likeness
