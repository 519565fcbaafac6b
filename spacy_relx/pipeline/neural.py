"""The `neural_rel` component."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example
from thinc.api import Model, to_numpy

from ..doc import storage
from ..doc.candidates import Pairs, set_candidates
from ..doc.relation import Relation
from ..errors import TrainingError
from ..labeling.annotations import CANDIDATE_RULE
from ..learn.outcomes import Outcomes
from ..neural.instances import Instances
from .network import Network, is_untrained
from .targets import Targets

# Bounds the memory of a step, however many pairs a sentence has.
PAIRS_AT_ONCE = 128


@dataclass(frozen=True)
class NeuralState:
    label_counts: dict[str, int]
    outcomes: Outcomes
    depends_on: dict[str, str] = field(default_factory=dict)


class NeuralRelations(Network):
    """Decides on each candidate pair with a Thinc network. The settings are in docs/neural.md."""

    state: NeuralState
    state_type = NeuralState

    def __init__(
        self,
        nlp: Language,
        name: str,
        model: Model,
        *,
        train_on: Literal["given", "predicted"],
        **settings: Any,
    ) -> None:
        super().__init__(nlp, name, model, **settings)
        self.train_on, self.uses_bags = train_on, model.get_ref("bags").attrs["uses_bags"]

    @property
    def outcomes(self) -> Outcomes:
        return self.state.outcomes

    @property
    def finds_mentions(self) -> bool:  # type: ignore[override]
        return any(map(is_untrained, self.partners))

    def predict(self, docs: Sequence[Doc]) -> list[list[Relation]]:
        if self.state is not None:
            self.check_inputs(docs)
        return super().predict(docs)

    def probabilities(self, pairs: Pairs, least: float = 0.0) -> np.ndarray:
        return self._of_bags(pairs, np.ones(len(pairs), int))

    def all_scores(self, pairs: Pairs, least: float) -> Iterator[tuple[Span, str, Span, float]]:
        """A model of bags judges all mentions of two names together."""
        if not self.uses_bags:
            return super().all_scores(pairs, least)
        pairs, sizes = _by_names(pairs)
        return self._named(pairs[np.cumsum(sizes) - sizes], self._of_bags(pairs, sizes), least)

    def example(self, passage: Doc) -> Example:
        example = super().example(passage)
        if self.train_on == "predicted":
            found = self.candidates.pair_up(passage, self.candidates.find_mentions(passage))
            set_candidates(example.predicted, found)
        return example

    def prepare(self, examples: Sequence[Example]) -> None:
        targets = self._targets(examples)
        counts = Counter(
            name for claims in targets.claims for name in {name for name, _ in claims} if name
        )
        if not counts:
            raise TrainingError(
                f"No labeled relation is a candidate pair. {CANDIDATE_RULE}", self.name
            )
        names = sorted(counts)
        symmetric = np.array([name in self.candidates.schema.symmetric for name in names])
        outcomes, _ = Outcomes.observe(targets.classes(names), symmetric)
        self.state = NeuralState({name: counts[name] for name in names}, outcomes)
        sample = Instances.of(targets.pairs[:8])
        self.model.initialize(X=sample, Y=self.model.ops.alloc2f(len(sample.bags), len(outcomes)))

    def learn(self, examples: Sequence[Example]) -> float:
        targets, loss, listens = self._targets(examples), 0.0, self.encoder is not None
        truth, weights = targets.truth(self.labels, self.outcomes)
        if listens and not len(truth):  # the encoder waits for every listener's gradient
            docs = [each.predicted for each in examples]
            vectors, backward = self.model.layers[0].layers[0](docs, True)
            backward([each * 0 for each in vectors])
        for rows, bags in _in_parts(targets.bags, len(targets.pairs) if listens else PAIRS_AT_ONCE):
            instances = Instances.of(targets.pairs[rows], targets.bags[bags], truth[bags], listens)
            logits, backward = self.model.begin_update(instances)
            part, gradient = self._loss(logits, truth[bags], weights[bags] / len(examples))
            backward(gradient)
            loss += part
        return loss

    def get_loss(self, examples: Sequence[Example], scores: Any) -> tuple[float, Any]:
        """scores: the logits of the Examples' labeled pairs."""
        truth, weights = self._targets(examples).truth(self.labels, self.outcomes)
        return self._loss(scores, truth, weights / len(examples))

    def dev_score(self, examples: Sequence[Example]) -> float:
        targets = self._targets(examples)
        found = self._reported(self._of_bags(targets.pairs, targets.bags)) > 0
        gold = self.outcomes.told[targets.truth(self.labels, self.outcomes)[0]]
        return 2 * float((found & gold).sum()) / max(found.sum() + gold.sum(), 1)

    def _targets(self, examples: Sequence[Example]) -> Targets:
        return Targets.of(examples, self.candidates, self.train_on == "predicted")

    def _loss(self, logits: Any, truth: np.ndarray, weights: np.ndarray) -> tuple[float, Any]:
        """Cross-entropy, and its gradient."""
        ops, chances = self.model.ops, self._activated(logits)
        wanted = ops.xp.asarray(np.eye(len(self.outcomes), dtype="f")[truth])
        scale = ops.xp.asarray(weights[:, None].astype("f"))
        right = ops.xp.where(wanted > 0, chances, 1 if self._is_exclusive else 1 - chances)
        return float(-(scale * ops.xp.log(right.clip(1e-12))).sum()), scale * (chances - wanted)

    @property
    def _is_exclusive(self) -> bool:
        return self.model.get_ref("bags").attrs["is_exclusive"]

    def _activated(self, logits: Any) -> Any:
        return (
            self.model.ops.softmax(logits) if self._is_exclusive else self.model.ops.sigmoid(logits)
        )

    def _of_bags(self, pairs: Pairs, sizes: np.ndarray) -> np.ndarray:
        """(bags, outcomes). What the schema forbids has no chance."""
        found = np.zeros((len(sizes), len(self.outcomes)), np.float32)
        for rows, bags in _in_parts(sizes, PAIRS_AT_ONCE):
            found[bags] = to_numpy(
                self._activated(self.model.predict(Instances.of(pairs[rows], sizes[bags])))
            )
        if (schema := self.candidates.schema) and len(sizes):
            kinds, kind = pairs[np.cumsum(sizes) - sizes].kinds()
            forbidden = [
                [not schema.allows(name, *types[::way]) for way in (1, -1) for name in self.labels]
                for types in kinds
            ]
            found *= ~(np.array(forbidden) @ self.outcomes.members[:, 1:].T)[kind]
        return found


def _in_parts(sizes: np.ndarray, limit: int) -> Iterator[tuple[slice, slice]]:
    """The pairs and the bags of each part, which has about `limit` pairs."""
    edges = np.r_[0, np.cumsum(sizes)]
    firsts = np.unique(edges[:-1] // max(limit, 1), return_index=True)[1].tolist()
    for first, last in zip(firsts, [*firsts[1:], len(sizes)], strict=False):
        yield slice(edges[first], edges[last]), slice(first, last)


def _by_names(pairs: Pairs) -> tuple[Pairs, np.ndarray]:
    """Bag by bag, each pair in the order that most of its bag have; and the bags' sizes."""
    bags = defaultdict(list)
    for row in range(len(pairs)):
        names = tuple(storage.full_name(span).casefold() for span in pairs.spans(row))
        bags[frozenset(names)].append((row, names))
    rows, is_turned = [], []
    for members in bags.values():
        usual = Counter(names for _, names in members).most_common(1)[0][0]
        rows += [row for row, _ in members]
        is_turned += [names != usual for _, names in members]
    sizes = np.array(list(map(len, bags.values())), int)
    return pairs[np.array(rows, int)].swapped(np.array(is_turned, bool)), sizes
