"""Fitting a pipeline's relation components."""

from collections import Counter
from dataclasses import dataclass

from spacy.language import Language

from ..errors import ConfigError, TrainingError, warn
from ..formats.sources import Reader, Source
from ..pipeline.candidates import MENTION_ADVICE
from ..pipeline.checks import components_of
from ..pipeline.clusterer import SpectralClusterer
from ..pipeline.corpus import Corpus, load_corpus
from ..pipeline.learner import PairLearner
from ..pipeline.mentions import Coverage

LOW_COVERAGE = 0.5


@dataclass(frozen=True)
class FitReport:
    """What a pipeline was fitted on.

    relations: the number of labeled pairs for each label.
    coverage: how many of the labeled mentions the pipeline finds by itself.
    type_map: the base pipeline's mention types that stand for one of the user's.
    skipped: what was left out, by cause.
    """

    n_documents: int
    n_labeled: int
    n_mentions: int
    n_pairs: int
    relations: dict[str, int]
    threshold: float
    coverage: Coverage
    type_map: dict[str, str]
    skipped: Counter[str]


def fit(
    nlp: Language,
    labeled: Source | None = None,
    unlabeled: Source | None = None,
    *,
    dev: Source | None = None,
    reader: Reader | None = None,
) -> FitReport:
    """Fit the relation components of a pipeline, in place.

    Each source is a path, or a list of Docs, records or texts. They are copied and run through
    the upstream pipes, and keep the mentions that they come with. In a labeled document, pairs with
    no relation are unrelated.

    A clusterer that has named clusters is kept as it is, and teaches the other learners.

    dev: labeled documents to calibrate the scores on, instead of cross-validating.
    reader: how to read files, such as which column of a table has the text.
    """
    learners = components_of(nlp, PairLearner)
    if not learners:
        raise ConfigError(
            "The pipeline has nothing to fit. Add `relation_candidates`, `relation_featurizer`, "
            "and `label_propagation_rel` or `spectral_rel_clusterer`."
        )
    if labeled is None and unlabeled is None:
        raise TrainingError("Give `fit` labeled documents, unlabeled ones, or both.")
    clusterers = components_of(nlp, SpectralClusterer)
    students = [learner for learner in learners if learner not in clusterers]
    teachers = [c for c in clusterers if students and any(each.is_named for each in c.clusters)]
    named_types = {
        name for teacher in teachers for c in teacher.clusters if c.is_named for name in c.types
    }
    candidates = learners[0].candidates
    for learner in learners:
        learner.featurizer  # noqa: B018 - a missing one should fail before the parse, not after
    with load_corpus(
        candidates, labeled, unlabeled, dev, reader=reader, keep_types=named_types
    ) as corpus:
        corpus.weak_labels += [teacher.as_labels(corpus.pairs) for teacher in teachers]
        only_discovers = bool(clusterers) and not teachers and not corpus.n_labeled
        for learner in learners:
            if only_discovers and learner in students:
                learner.is_waiting = True
                warn(f"{learner.name} was not fitted: give labels or name clusters, and fit again.")
            elif learner not in teachers:
                learner.fit(corpus)
        report = report_on(corpus, learners[0] if not students else students[0])
    if missing := report.coverage.types_below(LOW_COVERAGE):
        warn(
            f"In raw text the pipeline finds under {LOW_COVERAGE:.0%} of the labeled mentions of "
            f"type {', '.join(map(repr, missing))}, and will miss their relations. {MENTION_ADVICE}"
        )
    return report


def report_on(corpus: Corpus, learner: PairLearner) -> FitReport:
    state = learner.candidates.state
    return FitReport(
        n_documents=len(corpus.docs),
        n_labeled=corpus.n_labeled,
        n_mentions=len(corpus.pairs.mentions),
        n_pairs=len(corpus.pairs),
        relations=learner.label_counts,
        threshold=learner.threshold_in_force,
        coverage=state.coverage,
        type_map={base: own for base, own in (state.style.types or {}).items() if base != own},
        skipped=+corpus.skipped,
    )
