"""Builds the pipeline that a review reads its corpus with, with or without a judge."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

from spacy.language import Language
from spacy.util import get_model_meta, get_package_path, is_package

from ..api.asking import SAMPLE_CHARACTERS
from ..api.building import Recipe, add_component, load_pipeline
from ..api.models import save_model
from ..api.teaching import add_described_types, fit_described_types
from ..config.components import (
    CLUSTERER,
    FEATURIZER,
    JUDGE,
    PROPAGATION,
    QUALIFIER,
    RULER,
    TOKEN_VECTORS,
    VERIFIER,
)
from ..corpus.parsing import Resources
from ..corpus.sampling import Sample
from ..doc.schema import Schema
from ..errors import ConfigError
from ..formats.record import Record
from ..formats.sources import Item
from ..labeling.events import with_plans
from ..labeling.questions import with_known_types
from ..pipeline.candidates import RelationCandidates
from ..pipeline.judging import EntailmentComponent, RelationJudge
from ..pipeline.learner import PairLearner
from ..pipeline.lookup import components_of
from ..pipeline.verifier import RelationVerifier

_HELPERS = (RULER, FEATURIZER, CLUSTERER, PROPAGATION)


def review_pipeline(
    plan: Recipe, learner: str, items: Sequence[Item], resources: Resources, template: Path
) -> Language:
    """Return the recipe's mentions, with the default components and, if it can draft, a judge.

    The learner and the features that the recipe chooses may be slow, so only the final model has
    them.

    template: where to save a pipeline that has a judge, before it has seen a word of the corpus.
    """
    if _has_judge(plan.base):
        nlp = _saved_by_ask(plan)
    else:
        nlp = plan.build(learner)
        for name in (learner, FEATURIZER):
            nlp.remove_pipe(name)
        if _can_draft(nlp, plan, items):
            _add_judge(nlp, items, resources)
    for judge in components_of(nlp, RelationJudge):
        for model in judge.judge_of(()).models if judge.candidates.schema else ():
            model.prepare()  # it is sure to be needed, so a fault shows at once
        save_model(nlp, template)
    # A transformer's own vectors make an encoder needless.
    optimize = None if TOKEN_VECTORS in nlp.pipe_names else plan.optimize
    blocks = Recipe(optimize=optimize).merged({}, PROPAGATION)["components"]
    for name in _HELPERS:
        seed = {"seed": plan.seed} if plan.seed is not None and "seed" in blocks[name] else {}
        add_component(nlp, name, {**blocks[name], **seed})
    return nlp


def _has_judge(base: object) -> bool:
    """Return whether a base pipeline asks a judge, as one that `ask` has saved does."""
    with suppress(OSError, ValueError):  # loading it will say what is wrong
        folder = get_package_path(str(base)) if is_package(str(base)) else Path(str(base))
        return not {JUDGE, VERIFIER}.isdisjoint(get_model_meta(folder).get("components", ()))
    return False


def _can_draft(nlp: Language, plan: Recipe, items: Sequence[Item]) -> bool:
    """Return whether this is the accurate setting, on English text whose pairs are still to find.

    A schema without claims, or a config, asks for a learner.
    """
    schema = RelationCandidates.of(nlp).schema
    return (
        (plan.optimize, plan.config, nlp.lang) == ("accuracy", None, "en")
        and "parser" in nlp.pipe_names
        and (not schema or any(relation.claim for relation in schema.values()))
        and not any(_as_record(item).has("pairs") for item in items)
    )


def _add_judge(nlp: Language, items: Sequence[Item], resources: Resources) -> None:
    add_component(nlp, JUDGE, {}, before=QUALIFIER)
    RelationCandidates.of(nlp).is_document_level = True
    add_described_types(nlp, components_of(nlp, RelationJudge)[0].settings.model)
    fit_described_types(nlp, Sample.of(map(_as_record, items), SAMPLE_CHARACTERS), resources)


def _saved_by_ask(plan: Recipe) -> Language:
    """Load a pipeline with its relations and its mentions, and put a judge in its learner's place.

    That learner only repeats what the judge once told it.
    """
    fixed = ("config", "mentions", "overrides")
    if given := [name for name in fixed if getattr(plan, name)]:
        raise ConfigError(f"A pipeline from `ask` keeps its own settings. Drop {given}.", plan.base)
    nlp = load_pipeline(str(plan.base))
    candidates = RelationCandidates.of(nlp)
    judges = components_of(nlp, EntailmentComponent)
    for verifier in components_of(nlp, RelationVerifier):
        learned = verifier.state.relations if verifier.state else {}
        candidates.set_schema(Schema({**learned, **candidates.schema}))
    if plan.terms:
        candidates.add_terms(plan.terms)
    if plan.schema:
        own = dict(candidates.schema)
        candidates.set_schema(plan.schema)
        added = with_known_types(candidates.schema, candidates.finder.base_types)
        candidates.set_schema({**own, **with_plans(added, nlp)})
    for name, pipe in nlp.components:
        if name in _HELPERS or isinstance(pipe, EntailmentComponent | PairLearner):
            nlp.remove_pipe(name)
    if QUALIFIER not in nlp.pipe_names:
        nlp.add_pipe(QUALIFIER)
    settings = replace(judges[0].settings, threshold=None)
    add_component(nlp, JUDGE, asdict(settings), before=QUALIFIER)
    candidates.is_document_level = True
    return nlp


def _as_record(item: Item) -> Record:
    return item if isinstance(item, Record) else item.to_record(None)
