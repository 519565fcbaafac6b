"""The components that ask an entailment model whether a text states a relation."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import scipy
from spacy.language import Language
from spacy.tokens import Doc

from ..config.settings.judge import JudgeSettings, VerifierSettings
from ..doc import storage
from ..doc.candidates import Pairs
from ..doc.relation import Relation
from ..doc.schema import RelationType
from ..encoder.entailment import Case, Entailment
from ..errors import ConfigError
from ..features.extractor import are_parsed
from ..features.pooling import Pools
from ..features.token_table import TokenTable
from ..labeling.claims import case_of, claim_of
from ..util.cache import optional_cache
from .stored import Stored
from .writer import RelationWriter

# Entailment models are too sure of themselves. A score is 0.5 at the first of these log-odds, and
# its own log-odds grow more slowly by the second.
EVEN_ODDS, TEMPERATURE = 2.0, 2.0
#: The first model refuses a claim by giving it log-odds below this.
REFUSED = -2.0
#: Of the claims about one pair, those that are further than this behind the best are dropped.
RIVAL_MARGIN = 2.0
# A pair's log-odds fall by this share of the amount by which its distance penalty exceeds the usual
# one. Beyond the last penalty it is not judged.
DISTANCE_WEIGHT, USUAL_DISTANCE, MAX_DISTANCE = 0.4, 3.0, 7.5


class EntailmentComponent(Stored, RelationWriter):
    """The base of the components that ask an entailment model. They learn nothing.

    keeps_verdicts: whether the model's answers are kept in the cache on disk.
    """

    settings: VerifierSettings
    state = state_type = None

    def __init__(self, nlp: Language, name: str, settings: VerifierSettings) -> None:
        super().__init__(nlp, name, settings)
        self.keeps_verdicts = False

    @property
    def libraries(self) -> list[str]:
        """Return what runs the models, which are themselves not saved with the pipeline."""
        return ["torch>=2.6", "transformers>=5"]

    @cached_property
    def models(self) -> list[Entailment]:
        """Return the models, in the order in which they are asked."""
        return [Entailment(self.settings.model)]

    def claim(self, label: str) -> str:
        """Return the sentence, with {head} and {tail}, that states a relation."""
        return claim_of(label, self.candidates.schema.get(label, RelationType()), self.nlp)

    def log_odds(self, relations: Sequence[Relation]) -> np.ndarray:
        """Return the log-odds that each relation is stated; -inf if an earlier model refused it."""
        claims = {label: self.claim(str(label)) for label in {each.label for each in relations}}
        cases: list[Case] = [case_of(r.head, r.tail, claims[r.label]) for r in relations]
        log_odds, rows = np.full(len(cases), -np.inf), np.arange(len(cases))
        with optional_cache(self.keeps_verdicts) as cache:
            for model in self.models[:-1]:
                rows = rows[model([cases[row] for row in rows], cache) >= REFUSED]
            log_odds[rows] = self.models[-1]([cases[row] for row in rows], cache)
        return log_odds

    def accepted(self, relations: Sequence[Relation], log_odds: np.ndarray) -> Iterator[Relation]:
        """Yield the relations that reach the threshold, scored by their log-odds."""
        scores = scipy.special.expit((log_odds - EVEN_ODDS) / TEMPERATURE).tolist()
        for relation, score in zip(relations, scores, strict=True):
            if score and score >= self.threshold_in_force:
                yield replace(relation, score=score)


class RelationVerifier(EntailmentComponent):
    """Scores again the relations that earlier components wrote, and drops those that fail."""

    runs_alone = True

    def predict(self, docs: Sequence[Doc]) -> list[list[Relation]]:
        found = [each for doc in docs for each in storage.get_relations(doc) if _is_checked(each)]
        return _by_doc(docs, list(self.accepted(found, self.log_odds(found))))

    def set_annotations(self, docs: Sequence[Doc], found: Sequence[Sequence[Relation]]) -> None:
        for doc, verified in zip(docs, found, strict=True):
            others = [each for each in storage.get_relations(doc) if not _is_checked(each)]
            storage.write_relations(doc, [*others, *verified])


class RelationJudge(EntailmentComponent):
    """Finds a schema's relations with no training, by judging every claim that its types allow."""

    settings: JudgeSettings

    @cached_property
    def models(self) -> list[Entailment]:
        names = self.settings.first_model, self.settings.model
        return [Entailment(name) for name in dict.fromkeys(names) if name]

    def predict(self, docs: Sequence[Doc]) -> list[list[Relation]]:
        if not (schema := self.candidates.schema):
            raise ConfigError("Give `relation_candidates` a schema, with `set_schema`.", self.name)
        if not len(pairs := Pairs.of(docs).in_text_order()):
            return _by_doc(docs, [])
        pools = Pools(pairs, are_parsed(docs), TokenTable(pairs))
        distances = np.where(pairs.given, USUAL_DISTANCE, pools.distances)
        chosen = pools.in_distinct_sentences(self.settings.n_passages) | pairs.given
        claimed, rows = list[Relation](), list[int]()
        for row in np.flatnonzero(chosen & (distances < MAX_DISTANCE)).tolist():
            own = list(self._claims_about(pairs, row, schema))
            claimed += own
            rows += [row] * len(own)
        log_odds = _without_weaker_rivals(self.log_odds(claimed), claimed, rows)
        log_odds -= DISTANCE_WEIGHT * (distances[rows] - USUAL_DISTANCE)
        return _by_doc(docs, list(self.accepted(claimed, log_odds)))

    def _claims_about(
        self, pairs: Pairs, row: int, schema: Mapping[str, RelationType]
    ) -> Iterator[Relation]:
        """Yield each relation that a pair's types allow, in each direction that they allow."""
        first, second = pairs.spans(row)
        for label, relation in schema.items():
            directions = [(first, second), (second, first)]
            fitting = [(a, b) for a, b in directions if relation.fits(a.label_, b.label_)]
            for head, tail in fitting[:1] if relation.symmetric else fitting:
                yield Relation(head, tail, label, source=self.name)


def _without_weaker_rivals(
    log_odds: np.ndarray, claimed: Sequence[Relation], rows: Sequence[int]
) -> np.ndarray:
    """Rule out the weaker direction of each relation, and what is far behind a pair's best claim.

    A sentence that says "plays for" nearly entails "works for" too, but less surely.

    rows: the pair that each claim is about.
    """
    best_of_pair = defaultdict[int, float](lambda: -np.inf)
    best_direction = defaultdict[tuple[int, str | None], float](lambda: -np.inf)
    keys = [(row, relation.label) for row, relation in zip(rows, claimed, strict=True)]
    for (row, label), value in zip(keys, log_odds.tolist(), strict=True):
        best_of_pair[row] = max(best_of_pair[row], value)
        best_direction[row, label] = max(best_direction[row, label], value)
    least = [
        max(best_direction[row, label], best_of_pair[row] - RIVAL_MARGIN) for row, label in keys
    ]
    return np.where(log_odds >= least, log_odds, -np.inf)


def _is_checked(relation: Relation) -> bool:
    """Return whether a relation is a prediction that has a name, and so can be put into words."""
    return bool(relation.source and relation.label and relation.cluster is None)


def _by_doc(docs: Sequence[Doc], relations: Sequence[Relation]) -> list[list[Relation]]:
    grouped = defaultdict(list)
    for relation in relations:
        grouped[relation.head.doc].append(relation)
    return [grouped[doc] for doc in docs]
