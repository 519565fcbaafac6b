"""Fits the pipeline of `ask` on a sample of the text: its described types, and a quick learner."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from spacy.language import Language

from ..config.components import (
    DESCRIBED,
    FEATURIZER,
    JUDGE,
    LINKER,
    PROPAGATION,
    QUALIFIER,
    VERIFIER,
)
from ..config.settings.featurizer import EncoderSettings
from ..corpus.corpus import forgetting_strings
from ..corpus.parsing import Resources, process
from ..corpus.sampling import Sample
from ..encoder.entailment import keeping_verdicts
from ..errors import TrainingError, recording_warnings, warn
from ..formats.docs import record_to_doc
from ..labeling.chat import ChatJudge
from ..labeling.descriptions import Descriptions
from ..labeling.events import with_plans
from ..labeling.evidence import JUDGED_THRESHOLD
from ..labeling.llm_labels import LlmLabels
from ..labeling.questions import with_known_types
from ..pipeline.candidates import RelationCandidates
from ..pipeline.cleaner import around_base, base_pipes
from ..pipeline.described import DescribedNER
from ..pipeline.judging import RelationJudge
from ..pipeline.lookup import components_of
from ..pipeline.verifier import RelationVerifier
from ..qualifiers.titles import TITLE_TYPES
from ..training.fitting import fit_pipeline
from ..training.inputs import TrainingData
from ..util.progress import NOTICE, logger, track
from .building import add_component

LEARNING_COMPONENTS = (FEATURIZER, PROPAGATION)
#: The terms of a type are examples of it if there are no more than this, and else its whole list.
MAX_EXAMPLE_NAMES = 20


def add_described_types(nlp: Language, model: str) -> None:
    """Spell the schema's types as the pipeline does, and add `described_ner` for the others."""
    candidates = RelationCandidates.of(nlp)
    finder = candidates.finder
    schema = with_known_types(candidates.schema, {*finder.base_types, *finder.terms.labels})
    candidates.set_schema(with_plans(schema, nlp))
    n_terms = Counter(label for _, label in finder.terms.names)
    qualifying = {t for t in schema.qualifier_types if t.casefold() not in TITLE_TYPES}
    unknown = sorted((schema.mention_types | qualifying) - set(finder.base_types))
    if described := [name for name in unknown if n_terms[name] <= MAX_EXAMPLE_NAMES]:
        logger.log(NOTICE, "These types are taken as descriptions: %s", ", ".join(described))
        add_component(nlp, DESCRIBED, {"types": described, "model": model}, before=LINKER)


def fit_described_types(nlp: Language, sample: Sample, resources: Resources) -> None:
    """Fit `described_ner` if the pipeline has it, and warn of a type that matches nothing."""
    for recognizer in components_of(nlp, DescribedNER):
        stages = around_base(base_pipes(pipe for _, pipe in nlp.pipeline))
        with forgetting_strings(nlp), keeping_verdicts(resources.cache):
            parsed = process(
                nlp, stages, (record_to_doc(nlp, r) for r in sample.records), resources
            )
            recognizer.fit(docs := list(track(parsed, "Parsing", "docs", len(sample.records))))
            absent = recognizer.types_absent_from(docs)
        where = "the text" if sample.share == 1 else "a sample of the text"
        base_types = ", ".join(sorted(RelationCandidates.of(nlp).finder.base_types))
        for name in absent:
            warn(
                f"Nothing in {where} seems to be of the type {name!r}. Say it in other words, or "
                f"list a few names with --terms, or use one of the base pipeline's: {base_types}."
            )


def teach_learner(
    nlp: Language,
    sample: Sample,
    blocks: Mapping[str, Any],
    resources: Resources,
    llm: ChatJudge | None = None,
    budget: int = 0,
) -> None:
    """Replace `relation_judge` with a learner that it has taught, and a verifier of that learner.

    If the judge confirms nothing in the sample, it stays.

    blocks: the config block of each component.
    llm, budget: a better judge, and how many questions it may be asked.
    """
    logger.log(NOTICE, "Teaching a quick learner on a sample of the text")
    (judge,) = components_of(nlp, RelationJudge)
    for name in LEARNING_COMPONENTS:
        add_component(nlp, name, blocks[name], before=QUALIFIER)
    add_component(nlp, VERIFIER, asdict(judge.settings), before=QUALIFIER)
    # A stricter threshold may be lowered later, and the learner must not stand in the way then.
    min_score = min(judge.threshold_in_force, JUDGED_THRESHOLD)
    how = judge.candidates, judge.settings, None, EncoderSettings.sentence_model
    teacher = Descriptions(*how, min_score=min_score)
    if llm:
        components_of(nlp, RelationVerifier)[0].answers = answers = judge.answers
        teacher = LlmLabels(*how, min_score=min_score, llm=llm, budget=budget, answers=answers)
    try:
        # The learner's shortcomings are no news to the user, as the verifier makes up for them.
        with recording_warnings():
            fit_pipeline(nlp, TrainingData(unlabeled=sample.records, sources=[teacher]), resources)
        unwanted = [JUDGE]
    except TrainingError:
        unwanted = [*LEARNING_COMPONENTS, VERIFIER]
    for name in unwanted:
        nlp.remove_pipe(name)
    if llm and llm.outcomes and not judge.answers:
        raise llm.error(f"No question was answered. The last gave {list(llm.outcomes)[-1]}")
