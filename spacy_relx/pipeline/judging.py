"""The `relation_judge` component, and the base that it shares with `relation_verifier`."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from ..attribution.objection import OTHER_SUBJECT, STAND_IN, THIRD_PARTY, Objection
from ..config.settings.judge import JudgeSettings
from ..doc.candidates import Pairs
from ..doc.relation import Relation
from ..doc.schema import RelationType
from ..encoder.entailment import LIBRARIES, Case
from ..errors import ConfigError
from ..labeling.calibration import Calibration
from ..labeling.claims import claim_of
from ..labeling.judge import Claims, Judge, Passages, scores_of
from .stored import Stored, Upgrade
from .writer import RelationWriter

#: A score of the judge's that outweighs the parse's doubt about whose fact it is. The judge itself
#: refuses "Mira's son works for Quillon", and the parse objects to "bought the Quillon unit" too.
SURE = 0.7
#: The least score of a claim that an LLM has confirmed.
ANSWERED = 0.95


class EntailmentComponent(Stored, RelationWriter):
    """The base of the components that ask an entailment model whether a text states a relation.

    answers: an LLM's, which outweigh the scores. They quote the text, and so are never saved.
    """

    settings: JudgeSettings

    def __init__(self, nlp: Language, name: str, settings: JudgeSettings) -> None:
        super().__init__(nlp, name, settings)
        self.state, self._claims = None, dict[tuple[str, RelationType], str]()
        self.answers: dict[Case, bool] = {}

    @property
    def libraries(self) -> list[str]:
        """Return what runs the models, which are themselves not saved with the pipeline."""
        return list(LIBRARIES)

    @property
    def gives_verdicts(self) -> bool:
        """Return whether its scores are the judge's own, with no learner's mixed in."""
        return True

    def claim(self, label: str) -> str:
        """Return the sentence, with {head} and {tail}, that states a relation."""
        key = label, self.candidates.schema.get(label, RelationType())
        if key not in self._claims:  # to make one from a name, the base pipeline must run
            self._claims[key] = claim_of(*key, self.nlp)
        return self._claims[key]

    def judge_of(self, labels: Iterable[str]) -> Judge:
        """Return the judge of some relations, with what the schema says of them."""
        schema = self.candidates.schema
        known = {label: schema.get(label, RelationType()) for label in labels}
        return Judge(self.settings, {k: replace(v, claim=self.claim(k)) for k, v in known.items()})

    def accepts(self, relation: Relation, objection: Objection) -> bool:
        is_about_others = objection.check in (STAND_IN, THIRD_PARTY, OTHER_SUBJECT)
        is_judged = self.gives_verdicts or (bool(self.answers) and relation.score >= ANSWERED)
        is_overruled = is_about_others and is_judged and relation.score >= SURE
        return not is_overruled and super().accepts(relation, objection)

    def answers_to(self, claims: Claims) -> np.ndarray:
        """Return 1 for each claim that the LLM confirmed, 0 if it refused it, and otherwise NaN."""
        cases = self.judge_of(set(claims.labels.tolist())).cases(claims)
        return np.array([self.answers.get(case) for case in cases], float)

    def accepted(self, claims: Claims, scores: np.ndarray, source: str) -> list[Relation]:
        """Return the claims that reach the threshold, as relations."""
        if self.answers:
            answers = self.answers_to(claims)
            scores = np.where(np.isnan(answers), scores, answers * np.maximum(scores, ANSWERED))
        is_accepted = (scores > 0) & (scores >= self.threshold_in_force)
        return claims[is_accepted].as_relations(scores[is_accepted], source)


class RelationJudge(EntailmentComponent):
    """Finds a schema's relations with no training, by judging every claim that its types allow.

    A review gives it a `Calibration`, from the user's answers.
    """

    state: Calibration | None
    state_type = Calibration
    upgrades = (Upgrade(),)  # version 1 had no state

    def predict(self, docs: Sequence[Doc]) -> list[list[Relation]]:
        if not (schema := self.candidates.schema):
            raise ConfigError("Give `relation_candidates` a schema, with `set_schema`.", self.name)
        if not len(pairs := Pairs.of(docs).in_text_order()):
            return by_doc(docs, [])
        judge, passages = self.judge_of(schema), Passages.of(pairs, self.settings.n_passages)
        claims = Claims.about(passages, np.flatnonzero(passages.is_chosen), judge.relations)
        claims, verdicts = judge.read(claims)
        scores = (self.state.scores if self.state else scores_of)(claims, verdicts)
        return by_doc(docs, self.accepted(claims, scores, self.name))


def by_doc(docs: Sequence[Doc], relations: Iterable[Relation]) -> list[list[Relation]]:
    """Return a list of the relations in each Doc."""
    grouped = defaultdict(list)
    for relation in relations:
        grouped[relation.head.doc].append(relation)
    return [grouped[doc] for doc in docs]
