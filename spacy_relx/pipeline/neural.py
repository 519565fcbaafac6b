"""The `neural_rel` component."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example
from thinc.api import to_numpy

from ..config.settings.networks import NeuralSettings
from ..doc import storage
from ..doc.candidates import Pairs, set_candidates
from ..errors import ConfigError
from ..learn.label_powerset import LabelPowerset
from ..neural.excerpts import in_excerpts, shifted
from ..neural.instances import Instances
from ..neural.listening import send_no_gradient
from ..neural.targets import Targets
from .network import Network
from .rescorer import Parameters

# Bounds the memory of a step, however many pairs a sentence has.
PAIRS_AT_ONCE = 128


@dataclass(frozen=True)
class NeuralState:
    """Holds what the network has learned beside its weights. See `Network`."""

    label_counts: dict[str, int]
    outcomes: LabelPowerset
    depends_on: dict[str, str] = field(default_factory=dict)
    rescoring: Parameters | None = None


class NeuralRelations(Network):
    """Decides on each candidate pair with a Thinc network. The settings are in docs/neural.md."""

    settings: NeuralSettings
    state: NeuralState
    state_type = NeuralState

    def __init__(self, nlp: Language, name: str, settings: NeuralSettings) -> None:
        super().__init__(nlp, name, settings)
        self.uses_bags = self.model.get_ref("bags").attrs["uses_bags"]

    @property
    def outcomes(self) -> LabelPowerset:
        return self.state.outcomes

    @property
    def finds_mentions(self) -> bool:  # type: ignore[override]
        return bool(self.recognizers)

    def check_pipeline(self) -> None:
        super().check_pipeline()
        if self.settings.train_on == "predicted" and self.recognizers and not self._is_annotated:
            raise ConfigError(
                'train_on = "predicted" needs a recognizer that is trained already, or one in '
                "`annotating_components` of `spacy train`.",
                self.name,
            )

    def probabilities(self, pairs: Pairs, least: float = 0.0) -> np.ndarray:
        return self._bag_probabilities(pairs, np.ones(len(pairs), int))

    def all_scores(self, pairs: Pairs, least: float) -> Iterator[tuple[Span, str, Span, float]]:
        """Yield every relation's score. A model of bags judges all mentions of two names as one."""
        if not self.uses_bags:
            return super().all_scores(pairs, least)
        pairs, sizes = _by_names(pairs)
        return self._all_scores_from(
            pairs[np.cumsum(sizes) - sizes], self._bag_probabilities(pairs, sizes), least
        )

    def example(self, passage: Doc) -> Example:
        example = super().example(passage)
        if self.settings.train_on == "given":
            return example
        doc = passage.copy() if example.predicted is passage else example.predicted
        doc.spans.clear()  # or an annotating `relation_candidates` would take the given mentions
        mentions = [shifted(span, doc, 0) for span in self.candidates.finder.find(passage)]
        set_candidates(doc, self.candidates.pair_up(doc, mentions))
        return Example(doc, passage)

    def prepare(self, examples: Sequence[Example]) -> None:
        targets = Targets.of(examples, self.candidates, on_predicted=False)
        names = list(counts := targets.label_counts(self.name))
        symmetric = np.array([name in self.candidates.schema.symmetric for name in names])
        outcomes, _ = LabelPowerset.observe(targets.classes(names), symmetric)
        self.state = NeuralState(counts, outcomes)
        sample = Instances.of(in_excerpts(targets.pairs[:8]))
        self.model.initialize(X=sample, Y=self.model.ops.alloc2f(len(sample.bags), len(outcomes)))

    def learn(self, examples: Sequence[Example]) -> float:
        targets, loss, listens = self._targets(examples), 0.0, self.encoder is not None
        truth, weights = targets.gold_outcomes(self.labels, self.outcomes)
        if not len(truth):
            send_no_gradient(self.model, [each.predicted for each in examples])
        # A listener must read the very batch that its encoder saw, and all of it at once.
        pairs = targets.pairs if listens else in_excerpts(targets.pairs)
        for rows, bags in _in_parts(targets.bags, len(pairs) if listens else PAIRS_AT_ONCE):
            instances = Instances.of(pairs[rows], targets.bags[bags], truth[bags], listens)
            logits, backward = self.model.begin_update(instances)
            part, gradient = self._loss(logits, truth[bags], weights[bags] / len(examples))
            backward(gradient)
            loss += part
        return loss

    def get_loss(self, examples: Sequence[Example], scores: Any) -> tuple[float, Any]:
        """Return the loss and its gradient, given the logits of the Examples' labeled pairs."""
        truth, weights = self._targets(examples).gold_outcomes(self.labels, self.outcomes)
        return self._loss(scores, truth, weights / len(examples))

    def dev_score(self, examples: Sequence[Example]) -> float:
        targets = self._targets(examples)
        scores = self._proposed(self._bag_probabilities(targets.pairs, targets.bags))
        found = (scores > 0) & (scores >= self.threshold_in_force)
        gold = self.outcomes.reported[targets.gold_outcomes(self.labels, self.outcomes)[0]]
        return 2 * float((found & gold).sum()) / max(found.sum() + gold.sum(), 1)

    def _targets(self, examples: Sequence[Example]) -> Targets:
        return Targets.of(examples, self.candidates, self.settings.train_on == "predicted")

    def _loss(self, logits: Any, truth: np.ndarray, weights: np.ndarray) -> tuple[float, Any]:
        """Return the weighted cross-entropy of (bags, outcomes) logits, and its gradient."""
        xp, predicted = self.model.ops.xp, self._activated(logits)
        wanted = xp.asarray(np.eye(len(self.outcomes), dtype="f")[truth])
        scale = xp.asarray(weights[:, None].astype("f"))
        right = xp.where(wanted > 0, predicted, 1 if self._is_exclusive else 1 - predicted)
        return float(-(scale * xp.log(right.clip(1e-12))).sum()), scale * (predicted - wanted)

    @property
    def _is_annotated(self) -> bool:
        """Return whether `spacy train` finds the candidates anew for each batch."""
        return self.candidates.name in self.nlp.config["training"]["annotating_components"]

    @property
    def _is_exclusive(self) -> bool:
        """Return whether the outcomes share one softmax, or each has a sigmoid."""
        return self.model.get_ref("bags").attrs["is_exclusive"]

    def _activated(self, logits: Any) -> Any:
        ops = self.model.ops
        return ops.softmax(logits) if self._is_exclusive else ops.sigmoid(logits)

    def _bag_probabilities(self, pairs: Pairs, sizes: np.ndarray) -> np.ndarray:
        """Return the (bags, outcomes) probabilities, which are 0 for what the schema forbids.

        sizes: how many consecutive pairs each bag has.
        """
        self.check_inputs(pairs.used_docs())
        found, short = np.zeros((len(sizes), len(self.outcomes)), np.float32), in_excerpts(pairs)
        for rows, bags in _in_parts(sizes, PAIRS_AT_ONCE):
            logits = self.model.predict(Instances.of(short[rows], sizes[bags]))
            found[bags] = to_numpy(self._activated(logits))
        return found * self.allowed(pairs[np.cumsum(sizes) - sizes])


def _in_parts(sizes: np.ndarray, limit: int) -> Iterator[tuple[slice, slice]]:
    """Split whole bags into parts of about `limit` pairs, and yield each one's pairs and bags."""
    edges = np.r_[0, np.cumsum(sizes)]
    firsts = np.unique(edges[:-1] // max(limit, 1), return_index=True)[1].tolist()
    for first, last in zip(firsts, [*firsts[1:], len(sizes)], strict=False):
        yield slice(edges[first], edges[last]), slice(first, last)


def _by_names(pairs: Pairs) -> tuple[Pairs, np.ndarray]:
    """Sort pairs into bags by their two names, and return them with the bags' sizes.

    Each pair is turned to the order that most of its bag have.
    """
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
