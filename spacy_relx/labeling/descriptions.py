"""Labels from a schema alone: from its relations' names, descriptions and example sentences."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from ..config.settings.featurizer import EncoderSettings
from ..corpus.corpus import Corpus
from ..corpus.running import run_components
from ..doc.candidates import Pairs
from ..doc.schema import read_example
from ..doc.storage import get_links
from ..encoder.entailment import Entailment
from ..encoder.model import Encoder
from ..encoder.prompts import BACKWARD, FORWARD
from ..encoder.sentence_models import embed_sentences
from ..errors import TrainingError, warn
from ..features.encoded import pairs_in_context
from ..features.extractor import Extractor
from ..features.space import FeatureSpace
from ..formats.docs import record_to_doc
from ..formats.record import Record
from ..learn.label_powerset import UNRELATED, ClassColumns
from ..learn.training_pairs import UNKNOWN
from ..learn.vectors import Vectors, sample
from ..learn.zero_shot import ZeroShotEvidence, zero_shot_labels
from ..mentions.generator import CandidateGenerator
from ..util.progress import logger
from ..util.words import words_of
from .annotations import Annotations
from .claims import ClaimChecker, claim_of
from .labels import Label
from .source import LabelSource, Supervision

MIN_PAIRS, MAX_PAIRS = 20, 10_000
# A pair with this distance penalty or more is taken as unrelated, without being encoded.
MAX_DISTANCE_PENALTY = 4.0
# Beside other labels, a relation gets only its best guesses, as thousands would drown them.
MAX_GUESSES_BESIDE_LABELS = 20
# The tokens on either side of a pair that belong to its passage.
CONTEXT_TOKENS = 3
# What each type of evidence counts for.
NAME_WEIGHT, PASSAGE_WEIGHT, TAIL_WEIGHT, EXAMPLE_WEIGHT = 1.0, 1.0, 0.5, 1.5


class Featurizer(Protocol):
    """Describes pairs, and has its encoder loaded while labels are made."""

    encoder: Encoder | None
    encoder_settings: EncoderSettings

    def fit_space(self, pairs: Pairs, weights: Mapping[str, float]) -> FeatureSpace: ...

    def extractor_for(self, space: FeatureSpace, pairs: Pairs) -> Extractor: ...


@dataclass
class Descriptions(LabelSource):
    """Guesses labels for the schema's relations that no other source has any for.

    weights: the learner's own weights of feature groups.
    pipes: the components that parse the schema's example sentences.
    trained_model: the learner's name, if it has been trained and would lose what it knows.
    """

    name, trust = "descriptions", 20
    # Scores then follow an entailment model, which confirms more than the text says.
    min_threshold = 0.6

    candidates: CandidateGenerator
    featurizer: Featurizer
    weights: Mapping[str, float]
    pipes: Sequence[Any]
    seed: int = 0
    trained_model: str | None = None

    def check_schema(self) -> None:
        """Raise if a relation cannot be put into words, or one of its examples is malformed."""
        for name, relation in self.candidates.schema.items():
            for example in relation.examples:
                read_example(example)
            claim_of(name, relation, self.candidates.nlp)

    def labels(self, corpus: Corpus, known: Supervision) -> list[Label]:
        labeled = _labeled_relations(corpus, known)
        if not (wanted := [name for name in self.candidates.schema if name not in labeled]):
            return []
        cells = self._beside_labels(corpus, wanted) if labeled else self._alone(corpus)
        if absent := sorted(set(wanted) - {cell.name for cell in cells}):
            warn(f"Not learned: {absent}, which have no label, and no pair that seems to fit.")
        return cells

    def _alone(self, corpus: Corpus) -> list[Label]:
        """Return all the guesses, as there are no other labels."""
        if model := self.trained_model:
            warn(f"{model} was trained. With no labels given, it starts anew from the schema.")
        cells = self._guess(corpus)
        if not any(cell.name for cell in cells):
            cause = "No pair in the text fits any of the schema's relations."
            raise TrainingError(cause, corpus.name)
        return cells

    def _beside_labels(self, corpus: Corpus, wanted: Sequence[str]) -> list[Label]:
        """Return the best guesses for the wanted relations."""
        try:
            guesses = self._guess(corpus)
        except TrainingError:  # the relations that have labels can still be learned
            return []
        by_relation = ([cell for cell in guesses if cell.name == name] for name in wanted)
        cells = [cell for own in by_relation for cell in own[:MAX_GUESSES_BESIDE_LABELS]]
        if found := sorted({str(cell.name) for cell in cells}):
            warn(f"No label has {found}, so they are learned from their descriptions.")
        return cells

    def _guess(self, corpus: Corpus) -> list[Label]:
        """Return labels for a sample of the unlabeled pairs, the most probable first."""
        random = np.random.default_rng(self.seed)
        distances = np.where(corpus.pairs.given, -np.inf, corpus.distance_penalty)
        is_unlabeled = corpus.pairs.doc_index >= corpus.n_annotated
        is_close = distances < MAX_DISTANCE_PENALTY
        rows = sample(np.flatnonzero(is_unlabeled & is_close), MAX_PAIRS, random)
        if len(rows) < MIN_PAIRS:
            raise TrainingError(
                f"Descriptions are weighed against the text, which needs at least {MIN_PAIRS} "
                f"close pairs of the schema's types. There are {len(rows)}, in {corpus.counts}.",
                corpus.name,
            )
        directed = corpus.pairs[rows].both_ways()
        space = self.featurizer.fit_space(directed, self.weights)
        vectors = self._vectors(space, directed, "Describing pairs")
        evidence = ZeroShotEvidence(
            scores=self._scores(directed, vectors, space),
            is_allowed=self._is_allowed(directed),
            head_first=corpus.pairs.ends[rows, 0] < corpus.pairs.ends[rows, 1],
            distance_penalty=distances[rows],
        )
        n_checks = self.featurizer.encoder_settings.n_checks
        found = zero_shot_labels(vectors, evidence, self._judge(directed), n_checks, random)

        distant = sample(np.flatnonzero(is_unlabeled & ~is_close), len(rows), random)
        cells = [Label(row, None) for row in distant.tolist()]
        columns = ClassColumns(list(self.candidates.schema))
        for row, column, probability in zip(*map(np.ndarray.tolist, (rows, *found)), strict=True):
            if column == UNRELATED:
                cells.append(Label(row, None, probability=probability))
            elif column != UNKNOWN:
                cells.append(Label(row, *columns.label(column), probability))
        return sorted(cells, key=lambda cell: -cell.probability)

    def _scores(
        self, directed: Pairs, vectors: Vectors, space: FeatureSpace
    ) -> list[tuple[float, np.ndarray]]:
        """Return each type of evidence with its weight, as a (directed pairs, relations) array."""
        of_passages, of_tails = self._similarity_to_descriptions(directed)
        scores = [
            (NAME_WEIGHT, self._fit_of_names(directed[::2])),
            (PASSAGE_WEIGHT, of_passages),
            (TAIL_WEIGHT, of_tails),
        ]
        if any(relation.examples for relation in self.candidates.schema.values()):
            examples, owners = self._example_pairs()
            similarities = vectors.similarity(self._vectors(space, examples))
            of_examples = of_passages.copy()  # for the relations that have no example
            for relation in set(owners):
                of_examples[:, relation] = similarities[:, np.equal(owners, relation)].max(axis=1)
            scores.append((EXAMPLE_WEIGHT, of_examples))
        return scores

    def _fit_of_names(self, pairs: Pairs) -> np.ndarray:
        """Score how well the content words of each relation's name fill "head [MASK] tail"."""
        encoder, stop_words = self._encoder, self.candidates.nlp.Defaults.stop_words
        states = encoder(pairs_in_context(pairs))[:, [FORWARD, BACKWARD]].reshape(
            2 * len(pairs), -1
        )
        names = [words_of(name).split() for name in self.candidates.schema]
        names = [[word for word in words if word not in stop_words] or words for words in names]
        fits = encoder.word_log_probabilities(states, [word for words in names for word in words])
        by_name = np.split(fits, np.cumsum(list(map(len, names)))[:-1], axis=1)
        return np.column_stack([own.mean(axis=1) for own in by_name])

    def _similarity_to_descriptions(self, directed: Pairs) -> list[np.ndarray]:
        """Return the cosine of each description with each pair's passage, and with its tail."""
        descriptions = [
            f"{words_of(name)}: {relation.description}".rstrip(": ")
            for name, relation in self.candidates.schema.items()
        ]
        passages, tails = [], []
        for head, tail in map(directed.spans, range(len(directed))):
            start = max(min(head.start, tail.start) - CONTEXT_TOKENS, 0)
            passages.append(head.doc[start : max(head.end, tail.end) + CONTEXT_TOKENS].text)
            tails.append(tail.text)
        model = self.featurizer.encoder_settings.sentence_model
        vectors = embed_sentences(model, [*passages, *tails, *descriptions], self._encoder.device)
        return np.split(vectors[: -len(descriptions)] @ vectors[-len(descriptions) :].T, 2)

    def _example_pairs(self) -> tuple[Pairs, list[int]]:
        """Return the schema's examples, each head first, and the index of each one's relation."""
        docs, owners = [], []
        for number, relation in enumerate(self.candidates.schema.values()):
            for text, head, tail in map(read_example, relation.examples):
                spans = [
                    {"start": start, "end": end, "label": types[0] if types else ""}
                    for (start, end), types in ((head, relation.head), (tail, relation.tail))
                ]
                record = Record({"text": text, "spans": spans, "pairs": [[0, 1]]})
                docs.append(record_to_doc(self.candidates.nlp, record))
                owners.append(number)
        docs = list(run_components(self.pipes, docs))
        return Pairs.from_candidates(docs, list(map(self.candidates.find, docs))), owners

    def _is_allowed(self, directed: Pairs) -> np.ndarray:
        """Return a boolean (directed pairs, relations) array of what the schema's types allow."""
        schema, (type_pairs, index) = self.candidates.schema, directed.type_pairs()
        allowed = [[schema.allows(name, *types) for name in schema] for types in type_pairs]
        return np.array(allowed)[index]

    def _judge(self, directed: Pairs) -> ClaimChecker:
        """Return an entailment model that checks a relation's claim against a pair's sentence."""
        encoder, nlp = self._encoder, self.candidates.nlp
        claims = [claim_of(name, each, nlp) for name, each in self.candidates.schema.items()]
        logger.info("Checking the claims: %s", " ".join(claims))
        model = self.featurizer.encoder_settings.entailment_model
        return ClaimChecker(Entailment(model), encoder.cache, directed, claims)

    def _vectors(self, space: FeatureSpace, pairs: Pairs, stage: str | None = None) -> Vectors:
        return space.transform(self.featurizer.extractor_for(space, pairs), pairs, stage)

    @property
    def _encoder(self) -> Encoder:
        assert self.featurizer.encoder is not None
        return self.featurizer.encoder


def _labeled_relations(corpus: Corpus, known: Supervision) -> set[str | None]:
    """Return the relations that a labeled Doc has, candidate or not, or that a source found."""
    in_docs = {each.label for doc in corpus.labeled_docs for each in get_links(doc)}
    others = (cells for source, cells in known.by_source if not isinstance(source, Annotations))
    return {*in_docs, *(cell.name for cells in others for cell in cells if cell.is_relation)} - {
        None
    }
