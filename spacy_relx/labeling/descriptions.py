"""Labels from a schema alone: a judge's verdicts on claims about a sample of the pairs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..config.settings.judge import JudgeSettings
from ..corpus.corpus import Corpus
from ..doc.schema import read_example
from ..doc.storage import get_links
from ..encoder.entailment import keeping_verdicts
from ..errors import TrainingError, warn
from ..learn.vectors import sample
from ..mentions.generator import CandidateGenerator
from ..util.progress import logger, track
from .annotations import Annotations
from .claims import claim_of
from .given_pairs import likeliest_relations
from .judge import Claims, Judge, Passages, greatest, scores_of
from .labels import Label
from .source import LabelSource, Supervision

# A pair is unrelated if all its claims have less than this share of the score that confirms one.
DOUBTFUL_SHARE = 0.4
# Beside other labels, a relation gets only its best guesses, as thousands would drown them.
MAX_GUESSES_BESIDE_LABELS = 20
# The number of claims between two steps of the progress bar.
BATCH = 200


@dataclass
class Descriptions(LabelSource):
    """Has a judge label pairs, for the schema's relations that no other source has labels for.

    n_pairs: the most pairs to judge, or None for all that are worth it.
    sentence_model: narrows down the relations of the pairs that the user has listed.
    trained_model: the learner's name, if it has been trained and would lose what it knows.
    min_score: a claim with a higher score is a label. The default is below the judge's own, as
        claims that are made from names are clumsy, and a learner outvotes some wrong labels.
    """

    name, trust = "descriptions", 20

    candidates: CandidateGenerator
    settings: JudgeSettings
    n_pairs: int | None
    sentence_model: str
    seed: int = 0
    trained_model: str | None = None
    min_score: float = 0.2

    def check_schema(self) -> None:
        """Raise if a relation cannot be put into words, or one of its examples is malformed."""
        for relation in self._judge().relations.values():
            for example in relation.examples:
                read_example(example)

    def labels(self, corpus: Corpus, known: Supervision) -> list[Label]:
        labeled = _labeled_relations(corpus, known)
        if not (wanted := [name for name in self.candidates.schema if name not in labeled]):
            return []
        cells = self._beside_labels(corpus, wanted) if labeled else self._alone(corpus)
        if absent := sorted(set(wanted) - {cell.name for cell in cells}):
            warn(f"Not learned: {absent}, which have no label, and no pair that seems to fit.")
        return cells

    def scores(self, judge: Judge, claims: Claims, verdicts: np.ndarray) -> np.ndarray:
        """Return the probability of each claim, given the judge's verdicts on them."""
        return scores_of(claims, verdicts)

    def _alone(self, corpus: Corpus) -> list[Label]:
        """Return all the guesses, as there are no other labels."""
        if model := self.trained_model:
            warn(f"{model} was trained. With no labels given, it starts anew from the schema.")
        cells = self._guess(corpus)
        if not any(cell.name for cell in cells):
            cause = f"No pair in {corpus.counts} fits any of the schema's relations."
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
        is_unlabeled = corpus.pairs.doc_index >= corpus.n_annotated
        if not is_unlabeled.any():
            return []
        judge, random = self._judge(), np.random.default_rng(self.seed)
        logger.info("The claims are: %s", " ".join(r.claim for r in judge.relations.values()))
        passages = Passages.of(corpus.ordered_pairs, self.settings.n_passages)
        rows = np.flatnonzero(is_unlabeled & passages.is_chosen)
        # A pair is drawn with the odds that its distance gives it, as most relations are close.
        turns = passages.distances[rows] - random.gumbel(size=len(rows))
        rows = np.sort(rows[np.argsort(turns)[: self.n_pairs]])
        claims = Claims.about(passages, rows, judge.relations)
        given = claims[claims.pairs.given]
        is_as_listed = given.pairs.ends[:, 0] == corpus.pairs.ends[given.rows, 0]
        with keeping_verdicts(corpus.resources.cache):
            cells = self._judged(judge, claims[~claims.pairs.given])
            cells += likeliest_relations(judge, given, is_as_listed, self.sentence_model)
        remote = sample(np.flatnonzero(is_unlabeled & ~passages.is_plausible), len(rows), random)
        cells += [Label(row, None) for row in remote.tolist()]
        return sorted(cells, key=lambda cell: -cell.probability)

    def _judge(self) -> Judge:
        schema, nlp = self.candidates.schema, self.candidates.nlp
        relations = {k: replace(each, claim=claim_of(k, each, nlp)) for k, each in schema.items()}
        return Judge(self.settings, relations)

    def _judged(self, judge: Judge, claims: Claims) -> list[Label]:
        """Return a label for each confirmed claim, and for each pair that has none in doubt."""
        if not len(claims):
            return []
        starts = track(range(0, len(claims), BATCH), "Judging a sample", "batches")
        verdicts = [judge.read(claims[start : start + BATCH])[1] for start in starts]
        scores, least = self.scores(judge, claims, np.concatenate(verdicts)), self.min_score
        unrelated = np.unique(claims.rows[greatest(scores, claims.rows) <= DOUBTFUL_SHARE * least])
        confirmed = claims[scores > least].as_labels(scores[scores > least])
        return [*confirmed, *(Label(row, None) for row in unrelated.tolist())]


def _labeled_relations(corpus: Corpus, known: Supervision) -> set[str | None]:
    """Return the relations that a labeled Doc has, candidate or not, or that a source found."""
    in_docs = {each.label for doc in corpus.labeled_docs for each in get_links(doc)}
    others = (cells for source, cells in known.by_source if not isinstance(source, Annotations))
    found = {cell.name for cells in others for cell in cells if cell.is_relation}
    return (in_docs | found) - {None}
