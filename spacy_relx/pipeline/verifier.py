"""The `relation_verifier` component."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np
from spacy.tokens import Doc

from ..config.settings.judge import VerifierSettings
from ..corpus.corpus import Corpus
from ..doc import storage
from ..doc.candidates import Pairs
from ..doc.relation import Relation
from ..doc.schema import RelationType
from ..errors import TrainingError
from ..labeling.claims import case_of
from ..labeling.evidence import (
    CALIBRATED_THRESHOLD,
    JUDGED_THRESHOLD,
    MIN_CHANCE,
    Evidence,
    Opinions,
)
from ..labeling.judge import as_score
from ..learn.label_powerset import ClassColumns
from .feature_based import FeatureBasedComponent, HeldOut
from .judging import EntailmentComponent, by_doc
from .stored import Upgrade

#: The default threshold for relations that are only checked, which have a rule or a learner behind
#: them already.
CHECKED_THRESHOLD = 0.15


class RelationVerifier(EntailmentComponent):
    """Scores again the relations that earlier components wrote, and drops those that fail.

    Once it has been fitted after a learner, it decides on that learner's relations from the
    `Evidence` of both, and so may also find some that the learner was too unsure of.
    """

    settings: VerifierSettings
    state: Evidence | None
    state_type = Evidence
    upgrades = (Upgrade(),)  # version 2 gave relations a plan and qualifiers
    runs_alone = True

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.state.relations) if self.state else ()

    @property
    def gives_verdicts(self) -> bool:
        return not (self.state and self.state.stacker)

    @property
    def threshold_in_force(self) -> float:
        if self.threshold is not None:
            return self.threshold
        if self.state is None:
            return CHECKED_THRESHOLD
        return JUDGED_THRESHOLD if self.gives_verdicts else CALIBRATED_THRESHOLD

    def fit(self, learner: FeatureBasedComponent, corpus: Corpus, held_out: HeldOut) -> None:
        """Learn how far to trust a fitted learner and the judge. `spacy_relx.fit` calls this."""
        self.state = None
        if not (corpus.n_labeled or learner.is_pooled):
            return
        relations = self._relations_of(learner)
        evidence = Evidence(learner.name, relations, learner.label_counts)
        if (corpus.n_labeled or self.answers) and len(held_out.pairs):
            pairs, probabilities, truth = held_out
            opinions = _opinions(learner, pairs, probabilities)
            labels = partial(opinions.of, values=learner.outcomes.members[truth])
            evidence = evidence.fitted(
                self.settings, opinions, labels if corpus.n_labeled else self.answers_to
            )
        self.state = evidence

    def predict(self, docs: Sequence[Doc]) -> list[list[Relation]]:
        written = (each for doc in docs for each in storage.get_relations(doc))
        return by_doc(
            docs, [*self._checked(list(filter(self._checks, written))), *self._weighed(docs)]
        )

    def set_annotations(self, docs: Sequence[Doc], found: Sequence[Sequence[Relation]]) -> None:
        for doc, relations in zip(docs, found, strict=True):
            written = storage.get_relations(doc)
            others = [each for each in written if not (self._checks(each) or self._weighs(each))]
            checked = [each for each in relations if not self._weighs(each)]
            weighed = self.finalize(doc, list(filter(self._weighs, relations)))
            storage.write_relations(doc, [*others, *checked, *weighed])

    def _checks(self, relation: Relation) -> bool:
        """Return whether a relation is a named prediction, on which the verdict alone counts."""
        if self.state and relation.source == self.state.learner:
            return False
        return bool(relation.source and relation.label and relation.cluster is None)

    def _weighs(self, relation: Relation) -> bool:
        """Return whether a relation is among those that the `Evidence` decides on."""
        state = self.state
        return bool(
            state and relation.source == state.learner and relation.label in state.relations
        )

    def _checked(self, relations: Sequence[Relation]) -> list[Relation]:
        judge = self.judge_of({str(each.label) for each in relations})
        cases = [case_of(r.head, r.tail, judge.relations[str(r.label)].claim) for r in relations]
        scored = zip(relations, as_score(judge.verdicts(cases)).tolist(), strict=True)
        least = self.threshold_in_force
        return [replace(each, score=score) for each, score in scored if score and score >= least]

    def _weighed(self, docs: Sequence[Doc]) -> list[Relation]:
        if self.state is None or not len(pairs := Pairs.of(docs).in_text_order()):
            return []
        learner = dict(self.nlp.components)[self.state.learner]
        assert isinstance(learner, FeatureBasedComponent)
        found = [learner.probabilities(batch, MIN_CHANCE) for batch in learner.batches(pairs)]
        opinions = _opinions(learner, pairs, np.concatenate(found))
        return self.accepted(*self.state.scores(self.settings, opinions), learner.name)

    def _relations_of(self, learner: FeatureBasedComponent) -> dict[str, RelationType]:
        """Return the relations that can be put into words, with their listed or seen types."""
        schema, relations = self.candidates.schema, {}
        for label in dict.fromkeys([*schema, *learner.labels]):
            relation = schema.get(label, RelationType())
            if (seen := learner.state.prior.types.get(label)) and not schema.lists(label):
                tails = sorted({tail for own in seen.values() for tail in own})
                relation = replace(relation, head=tuple(sorted(seen)), tail=tuple(tails))
            with suppress(TrainingError):  # the learner alone decides on one such as "P31"
                is_symmetric = label in schema.symmetric
                relations[label] = replace(
                    relation, claim=self.claim(label), symmetric=is_symmetric
                )
        return relations


def _opinions(learner: FeatureBasedComponent, pairs: Pairs, probabilities: np.ndarray) -> Opinions:
    chances = (probabilities @ learner.outcomes.members).clip(max=1)
    return Opinions(pairs, chances, ClassColumns(learner.labels), learner.is_pooled)
