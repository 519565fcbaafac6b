"""The `joint_rel_tagger` component."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from spacy.tokens import Doc, Span
from spacy.training import Example
from thinc.types import Ragged

from ..corpus.corpus import Corpus
from ..corpus.running import by_length, characters
from ..doc import storage
from ..doc.candidates import Candidates, Pairs, set_candidates
from ..doc.extensions import check_extension
from ..doc.relation import Relation
from ..labeling.source import Supervision
from ..learn.label_powerset import LabelPowerset
from ..neural.joint import find_mentions, head_of, loss_targets
from ..neural.joint_batch import JointBatch, JointGold
from ..neural.targets import Targets, are_complete, are_settled
from ..scoring.relations import RelationScorer
from .candidates import CandidatesState
from .linker import MentionLinker
from .lookup import components_of
from .network import Network
from .rescorer import Parameters

OVERLAPPING = "overlapping mentions, which tags cannot hold"
UNTAGGABLE = "relations that one role for each mention cannot express"


@dataclass(frozen=True)
class JointState:
    """Holds what the tagger has learned beside its weights. See `Network`.

    types: the mention types.
    candidates: what `relation_candidates` would have saved, if the pipeline has none.
    """

    label_counts: dict[str, int]
    outcomes: LabelPowerset
    types: list[str]
    candidates: CandidatesState = field(default_factory=CandidatesState)
    depends_on: dict[str, str] = field(default_factory=dict)
    rescoring: Parameters | None = None


class Found(list[Relation]):
    """A Doc's relations, with the candidates among which they were found."""

    def __init__(self, candidates: Candidates) -> None:
        super().__init__()
        self.candidates = candidates


class JointTagger(Network):
    """Finds mentions and their relations with one network. The settings are in docs/neural.md."""

    state: JointState
    state_type = JointState
    finds_mentions = True
    runs_alone = True
    # Without one complete passage, it would never see a word that is no mention.
    _trusts_any_passage = False

    @property
    def outcomes(self) -> LabelPowerset:
        return self.state.outcomes

    def predict(self, docs: Sequence[Doc]) -> list[list[Relation]]:
        check_extension()
        self.check_inputs(docs)
        return list(self._find(docs, [self._given(doc) for doc in docs]))

    def set_annotations(self, docs: Sequence[Doc], found: Sequence[Sequence[Relation]]) -> None:
        linkers = components_of(self.nlp, MentionLinker)
        for doc, own in zip(docs, found, strict=True):
            if isinstance(own, Found):
                set_candidates(doc, own.candidates)
                for linker in linkers:
                    linker.link(doc, own.candidates.mentions)
        super().set_annotations(docs, found)

    def probabilities(self, pairs: Pairs, least: float = 0.0) -> np.ndarray:
        """Return the (pairs, outcomes) probabilities, with these pairs' mentions taken as given."""
        found, index = np.zeros((len(pairs), len(self.outcomes)), np.float32), pairs.doc_index
        for batch in by_length(range(len(pairs.docs)), lambda at: characters(pairs.docs[at])):
            if len(rows := np.flatnonzero((batch[0] <= index) & (index <= batch[-1]))):
                part = pairs[rows].compacted()
                self.check_inputs(part.docs)
                found[rows] = self._pair_probabilities(self._encode(part.docs), part)
        return found

    def fit(self, corpus: Corpus, supervision: Supervision) -> None:
        super().fit(corpus, supervision)
        corpus.skipped.update(self._skipped)

    def prepare(self, examples: Sequence[Example]) -> None:
        targets = Targets.of(examples, self.candidates, on_predicted=False)
        counts = targets.label_counts(self.name)
        # Each label can also hold alone, which is all that a role can say.
        classes = targets.classes(list(counts))
        singles = np.eye(classes.shape[1], dtype=bool)[classes.any(axis=0)]
        symmetric = np.array([name in self.candidates.schema.symmetric for name in counts])
        outcomes, _ = LabelPowerset.observe(np.vstack([singles, classes]), symmetric)
        self.state = JointState(
            counts, outcomes, sorted({m.label_ for m in targets.pairs.mentions})
        )
        self._trusts_any_passage = not are_complete(examples).any()
        batch = self._batch(examples, targets)
        self._skipped = {
            OVERLAPPING: int((~batch.is_flat).sum()),
            UNTAGGABLE: head_of(self.model).count_inexpressible(batch),
        }
        self.model.initialize(
            X=JointBatch(targets.pairs[:1].compacted(), self.state.types, outcomes)
        )

    def learn(self, examples: Sequence[Example]) -> float:
        if not any(len(each.predicted) for each in examples):
            return 0.0
        logits, backward = self.model.begin_update(batch := self._batch(examples))
        loss, gradients = self._loss(batch, logits)
        backward(gradients)
        return loss

    def get_loss(self, examples: Sequence[Example], scores: Any) -> tuple[float, Any]:
        """Return the loss and its gradients, given the logits of the mention tags and the head."""
        return self._loss(self._batch(examples), scores)

    def dev_score(self, examples: Sequence[Example]) -> float:
        """Return the F1 from the text alone, although the passages have their mentions."""
        scorer = RelationScorer(self.candidates.schema.symmetric)
        docs = [each.predicted for each in examples]
        for each, found in zip(examples, self._find(docs, [None] * len(docs)), strict=True):
            scorer.add(each.reference, each.predicted, found)
        return scorer.scores()["micro"]["f1"]

    def _given(self, doc: Doc) -> Candidates | None:
        """Return the Doc's candidates if the user gave its mentions or pairs, or else None."""
        is_open = self.candidates.finder.may_add_to(doc) and not storage.get_state(doc, "pairs")
        return None if is_open else self.candidates.find(doc)

    def _find(self, docs: Iterable[Doc], given: Iterable[Candidates | None]) -> Iterator[Found]:
        """Yield each Doc's relations, reading a few Docs at a time so that memory stays bounded."""
        for batch in by_length(zip(docs, given, strict=True), lambda each: characters(each[0])):
            yield from self._find_in(*zip(*batch, strict=True))

    def _find_in(self, docs: Sequence[Doc], given: Sequence[Candidates | None]) -> list[Found]:
        if not any(map(len, docs)):
            return [Found(self.candidates.pair_up(doc, [])) for doc in docs]
        states, candidates = self._encode(docs), self.candidates
        found = [
            Found(own or candidates.pair_up(doc, candidates.finder.with_terms(doc, tagged)))
            for doc, own, tagged in zip(docs, given, self._mentions(states, docs), strict=True)
        ]
        pairs = Pairs.from_candidates(docs, [each.candidates for each in found]).in_text_order()
        if len(pairs):
            doc_index = pairs.doc_index
            for row, relation in self.relations_from(
                pairs, self._pair_probabilities(states, pairs)
            ):
                found[doc_index[row]].append(relation)
        return found

    def _encode(self, docs: Sequence[Doc]) -> Ragged:
        """Return a vector for each token, from which both mentions and relations are predicted."""
        return self.model.get_ref("reader").predict([doc for doc in docs if len(doc)])

    def _mentions(self, states: Ragged, docs: Sequence[Doc]) -> list[list[Span]]:
        bounds, types = find_mentions(self.model, states, docs)
        firsts, found = np.cumsum([0, *map(len, docs)]), [list[Span]() for _ in docs]
        doc_of = np.searchsorted(firsts, bounds[:, 0], "right") - 1
        within = (bounds - firsts[doc_of, None]).tolist()
        for index, (start, end), type_id in zip(doc_of, within, types, strict=True):
            found[index].append(Span(docs[index], start, end, self.state.types[type_id]))
        return found

    def _pair_probabilities(self, states: Ragged, pairs: Pairs) -> np.ndarray:
        batch = JointBatch(pairs, self.state.types, self.outcomes)
        return head_of(self.model).probabilities(states, batch) * self.allowed(pairs)

    def _batch(self, examples: Sequence[Example], targets: Targets | None = None) -> JointBatch:
        targets = targets or Targets.of(examples, self.candidates, on_predicted=False)
        pairs, (truth, weights) = targets.pairs, targets.gold_outcomes(self.labels, self.outcomes)
        is_complete = are_complete(examples) | self._trusts_any_passage
        is_settled = are_settled(pairs[weights > 0], self.candidates)
        gold = JointGold(truth, weights, is_complete, is_settled)
        return JointBatch(pairs, self.state.types, self.outcomes, gold)

    def _loss(self, batch: JointBatch, scores: Sequence[Any]) -> tuple[float, list[Any]]:
        """Return the weighted cross-entropy of both outputs, and its gradients."""
        ops, loss, gradients = self.model.ops, 0.0, []
        for logits, (truth, weights) in zip(scores, loss_targets(self.model, batch), strict=True):
            predicted, right = (
                ops.softmax(logits),
                (ops.xp.arange(len(truth)), ops.xp.asarray(truth)),
            )
            scale = ops.xp.asarray(weights.astype("f") / len(batch.sizes))
            loss -= float(scale @ ops.xp.log(predicted[right].clip(1e-12)))
            predicted[right] -= 1
            gradients.append(predicted * scale[:, None])
        return loss, gradients

    def _state_to_save(self) -> JointState | None:
        state = super()._state_to_save()
        return state and replace(state, candidates=self._own_candidates.state)

    def _restore(self, files: dict[str, bytes], where: object) -> None:
        super()._restore(files, where)
        if self.state:
            self._own_candidates.state = self.state.candidates
