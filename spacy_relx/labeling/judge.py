"""Puts claims about pairs of entities to an entailment model, and turns its verdicts into scores.

Whatever asks the judge goes through here: `relation_judge`, `relation_verifier`, and the source of
labels that teaches a learner from a schema.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace

import numpy as np
from scipy.special import expit

from ..config.settings.judge import JudgeSettings
from ..doc.candidates import Pairs
from ..doc.relation import Relation
from ..doc.schema import RelationType
from ..encoder.entailment import Case, Entailment, entailment_model
from ..features.extractor import are_parsed
from ..features.pooling import Pools
from ..features.token_table import TokenTable
from .claims import case_of
from .events import may_be_planned, support_of_parse
from .labels import Label

# Entailment models are too sure of themselves. A score is 0.5 at the first of these log-odds, and
# its own log-odds grow more slowly by the second.
EVEN_ODDS, TEMPERATURE = 3.3, 2.0
#: The first model refuses a claim by giving it log-odds below this.
REFUSED = -1.0
#: Of the claims about one pair, those that are further than this behind the best are dropped.
RIVAL_MARGIN = 2.0
#: At the first distance penalty a pair is judged at face value, and at the second not at all.
USUAL_DISTANCE, MAX_DISTANCE = 3.0, 7.5
#: What each unit of the distance penalty is worth in log-odds, below the usual one and above it.
NEAR_WEIGHT, FAR_WEIGHT = 0.4, 1.0


@dataclass(frozen=True)
class Passages:
    """Says in which of their pairs of mentions two entities are worth judging.

    distances: each pair's distance penalty.
    is_plausible: whether the text might state anything between the two mentions.
    is_chosen: whether the pair is plausible, and among the closest of its two entities.
    """

    pools: Pools
    distances: np.ndarray
    is_plausible: np.ndarray
    is_chosen: np.ndarray

    @classmethod
    def of(cls, pairs: Pairs, n_passages: int) -> "Passages":
        """Choose among pairs that are in text order. One that the user listed is always chosen."""
        table = TokenTable(pairs)
        pools = Pools(pairs, are_parsed(pairs.docs), table)
        distances = np.where(pairs.given, USUAL_DISTANCE, pools.distances)
        is_plausible = (distances < MAX_DISTANCE) & ~_has_nearer_subject(pairs, table)
        is_chosen = is_plausible & pools.in_distinct_sentences(n_passages)
        return cls(pools, distances, is_plausible | pairs.given, is_chosen | pairs.given)


@dataclass(frozen=True)
class Claims:
    """Holds claims as arrays. A claim is one relation, in one direction, for one pair of mentions.

    pairs: a row for each claim, with the head first.
    rows: the position of each claim's pair among the `Passages`.
    labels: the name of its relation.
    distances: its pair's distance penalty.
    is_planned: whether the judge has found that the text only plans or attempts it.
    """

    pairs: Pairs
    rows: np.ndarray
    labels: np.ndarray
    distances: np.ndarray
    is_planned: np.ndarray

    @classmethod
    def about(
        cls, passages: Passages, rows: np.ndarray, relations: Mapping[str, RelationType]
    ) -> "Claims":
        """Return all that the relations' types allow for some pairs, in the order of the pairs."""
        directed = passages.pools.pairs[rows].both_ways()
        type_pairs, index = directed.type_pairs()
        fits = [[each.fits(*types) for each in relations.values()] for types in type_pairs]
        is_allowed = np.array(fits, bool).reshape(len(type_pairs), len(relations))[index]
        is_symmetric = np.array([each.symmetric for each in relations.values()], bool)
        is_allowed[1::2] &= ~(is_allowed[0::2] & is_symmetric)
        places, numbers = is_allowed.nonzero()
        rows, labels = rows[places // 2], np.array(list(relations), str)[numbers]
        return cls(
            directed[places], rows, labels, passages.distances[rows], np.zeros(len(rows), bool)
        )

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: np.ndarray | slice) -> "Claims":
        return Claims(*(getattr(self, field.name)[chosen] for field in fields(self)))

    @property
    def is_forward(self) -> np.ndarray:
        """Return whether each claim's head is the earlier mention."""
        return self.pairs.ends[:, 0] < self.pairs.ends[:, 1]

    def as_labels(self, probabilities: np.ndarray) -> list[Label]:
        columns = self.rows, self.labels, self.is_forward, probabilities
        return list(map(Label, *(column.tolist() for column in columns)))

    def as_relations(self, scores: np.ndarray, source: str) -> list[Relation]:
        modalities = np.where(self.is_planned, "uncertain", "asserted")
        columns = zip(self.labels.tolist(), scores.tolist(), modalities.tolist(), strict=True)
        return [
            Relation(*self.pairs.spans(n), label, score, source, modality)
            for n, (label, score, modality) in enumerate(columns)
        ]


@dataclass(frozen=True)
class Judge:
    """Reads claims with a cascade of entailment models.

    relations: each with its `claim`.
    """

    settings: JudgeSettings
    relations: Mapping[str, RelationType]

    @property
    def models(self) -> list[Entailment]:
        """Return the models, in the order in which they are asked."""
        names = dict.fromkeys((self.settings.first_model, self.settings.model))
        return [entailment_model(name) for name in names if name]

    def read(self, claims: Claims) -> tuple[Claims, np.ndarray]:
        """Return the claims, with those marked that are only planned, and the verdicts on them."""
        plans = {n: self.relations[label].plan for n, label in enumerate(claims.labels.tolist())}
        events = {n: (*claims.pairs.spans(n), plan) for n, plan in plans.items() if plan}
        verdicts, of_plans = self.verdicts(self.cases(claims)), np.full(len(claims), -np.inf)
        unsure = [n for n in events if verdicts[n] < EVEN_ODDS and may_be_planned(*events[n][:2])]
        of_plans[unsure] = self.verdicts([case_of(*events[n]) for n in unsure])
        best = np.maximum(verdicts, of_plans)
        for n in (n for n in events if best[n] > 0):
            best[n] += support_of_parse(*events[n])
        return replace(claims, is_planned=of_plans > verdicts), best

    def cases(self, claims: Claims) -> list[Case]:
        labels = enumerate(claims.labels.tolist())
        return [case_of(*claims.pairs.spans(n), self.relations[label].claim) for n, label in labels]

    def verdicts(self, cases: Sequence[Case]) -> np.ndarray:
        """Return the log-odds that each case is entailed; -inf if an earlier model refused it."""
        *earlier, last = self.models
        verdicts, rows = np.full(len(cases), -np.inf), np.arange(len(cases))
        for model in earlier:
            rows = rows[model([cases[row] for row in rows.tolist()]) >= REFUSED]
        verdicts[rows] = last([cases[row] for row in rows.tolist()])
        return verdicts


def scores_of(claims: Claims, verdicts: np.ndarray) -> np.ndarray:
    """Return the probability of each claim, from its verdict, its rivals' and its distance."""
    scores = as_score(verdicts - distance_discount(claims))
    return np.where(is_outdone(claims, verdicts), 0, scores)


def as_score(log_odds: np.ndarray) -> np.ndarray:
    """Turn an entailment model's log-odds into probabilities that can be taken at face value."""
    return expit((log_odds - EVEN_ODDS) / TEMPERATURE)


def distance_discount(claims: Claims) -> np.ndarray:
    """Return what to take off each verdict: a model confirms too much between remote mentions."""
    excess = claims.distances - USUAL_DISTANCE
    return excess * np.where(excess < 0, NEAR_WEIGHT, FAR_WEIGHT)


def is_outdone(claims: Claims, verdicts: np.ndarray) -> np.ndarray:
    """Return whether a claim is its relation's weaker direction, or far behind its pair's best.

    A sentence that says "plays for" nearly entails "works for" too, but less surely.
    """
    is_far_behind = verdicts < greatest(verdicts, claims.rows) - RIVAL_MARGIN
    return is_far_behind | (verdicts < greatest(verdicts, claims.rows, claims.labels))


def greatest(values: np.ndarray, *keys: np.ndarray) -> np.ndarray:
    """Replace each value with the greatest of those that have the same keys."""
    groups = np.unique(np.rec.fromarrays(keys), return_inverse=True)[1]
    best = np.full(len(values), -np.inf)
    np.maximum.at(best, groups, values)
    return best[groups]


def _has_nearer_subject(pairs: Pairs, table: TokenTable) -> np.ndarray:
    """Return whether a pair's later sentence has an entity that could stand for its first mention.

    "Mira Voss is a chemist. Tom Park joined Quillon." says nothing of her and the firm.
    """
    mentions = np.flatnonzero(np.isin(pairs.doc_of, pairs.doc_index))  # those in the table
    types, width = np.unique(pairs.types, return_inverse=True)[1], len(pairs.types)
    places = table.sentences_of_mentions(mentions) * width + types[mentions]
    present = np.unique(np.column_stack([places, pairs.entities[mentions]]), axis=0)[:, 0]
    earlier, later = table.sentences_of_mentions(pairs.ends).T
    first_type, second_type = types[pairs.ends].T
    wanted = later * width + first_type
    n_entities = present.searchsorted(wanted, "right") - present.searchsorted(wanted)
    return (earlier != later) & (n_entities > (first_type == second_type))
