"""Choosing pairs to label next: the function behind `spacy relx suggest`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

import numpy as np
from spacy.language import Language

from ..config.options import BuildOptions, RecipeOptions, options_of, with_shared_options
from ..corpus.parsing import Resources
from ..doc.candidates import Pairs
from ..doc.char_ranges import char_range
from ..errors import ConfigError, ModelError, OutputError, TrainingError, warn
from ..formats.docs import as_question, record_to_doc
from ..formats.jsonl import write_jsonl
from ..formats.outputs import Output
from ..formats.record import Record
from ..formats.skipped import Skipped
from ..formats.sources import Reader, Source, describe, paths_of
from ..labeling.annotations import annotation_sources
from ..labeling.source import collect_labels
from ..pipeline.feature_based import FeatureBasedComponent
from ..pipeline.lookup import components_of
from ..pipeline.network import Network
from ..scoring.relations import judged_pairs
from ..training.active_learning import choose
from ..training.loading import load_corpus, read_documents
from .annotating import as_short_records
from .building import PathLike, Recipe
from .inputs import recipe_inputs
from .models import load_model
from .overrides import FEATURE_BASED


@dataclass(frozen=True)
class Suggestions:
    """Holds the outcome of `suggest`.

    n_pairs: how many pairs there were to choose from.
    is_guided: whether a model chose them.
    """

    records: list[dict[str, Any]]
    n_pairs: int
    is_guided: bool
    skipped: Counter[str]


@with_shared_options
def suggest(
    source: Source,
    *,
    n: int,
    output: PathLike,
    model: PathLike | Language | None = None,
    labeled: Source | None = None,
    **options: Unpack[BuildOptions],
) -> Suggestions:
    """Write the `n` pairs that are most worth labeling, each as a partial record.

    With no model and no labels they are typical of the text. Otherwise they are those that the
    model is least sure of, and unlike each other.

    model: a trained pipeline. Without one, one is fitted on `labeled`, if that has a relation.
    labeled: the labels so far. Their pairs are not asked for again.
    """
    path, resources = Path(output), Resources.of(options)
    if n < 1:
        raise ConfigError(f"The number of pairs must be 1 or more, not {n}.")
    if path.suffix.lower() != ".jsonl":
        raise OutputError("The output's name must end in .jsonl.", path)
    inputs = [paths_of(source), paths_of(labeled), *recipe_inputs(Recipe.of(options))]
    target = Output(path, "suggest", inputs)
    learner = _learner(model, options_of(RecipeOptions, options))
    reader = Reader.of(options, target.select)
    nlp = learner.nlp
    with target.writing() as scratch, learner.featurizer.encoding(resources.cache):
        known = as_short_records(nlp, reader.read(labeled))
        must_fit = model is None and any(record.labels for record in known)
        training = [record for record in known if record.is_labeled] if must_fit else []
        records = [record.unlabeled() for record in as_short_records(nlp, reader.read(source))]
        # Single answers do not say that the types they lack are of no interest.
        has_whole_documents = any(not record.data.get("partial") for record in training)
        kept = () if has_whole_documents else learner.candidates.finder.base_types
        documents = read_documents(learner.candidates, reader, training or None, records)
        with load_corpus(
            learner.candidates, documents, resources, keep_types=kept, can_pool=learner.can_pool
        ) as corpus:
            pool = corpus.pairs[corpus.pairs.doc_index >= len(training)]
            rows = _unasked(nlp, pool, known, corpus.origins, reader.skipped)
            if not len(pool := pool[np.fromiter(rows, int)]):
                cause = f"No pair is left to label in {corpus.counts}."
                raise TrainingError(cause, describe(source))
            if training:
                learner.fit(corpus, collect_labels(annotation_sources(), corpus))
            questions = [
                as_question(records[pool.doc_index[row] - len(training)], *pool.spans(row))
                for row in choose(learner, pool, n).tolist()
            ]
        if len(questions) < n:
            warn(f"Only {len(questions):,} pairs are left to label, not {n:,}.")
        write_jsonl(scratch, questions)
    data = [question.data for question in questions]
    return Suggestions(data, len(pool), learner.state is not None, +reader.skipped)


def _learner(model: PathLike | Language | None, recipe: dict[str, Any]) -> FeatureBasedComponent:
    """Return the model's learner, or an unfitted one if there is no model."""
    if model is None:
        plan = Recipe(**recipe)
        return components_of(plan.build(plan.learner(FEATURE_BASED)), FeatureBasedComponent)[-1]
    if fixed := [name for name, value in recipe.items() if value not in (None, {})]:
        raise ConfigError(f"With --model, its own settings hold. Leave out {', '.join(fixed)}.")
    nlp = load_model(model)
    if not (learners := components_of(nlp, FeatureBasedComponent)):
        if components_of(nlp, Network):
            raise ModelError("A network cannot choose pairs. Give --labeled instead of --model.")
        raise ModelError(
            "This pipeline has not learned from labels. Leave out --model, or `train` one."
        )
    learners[-1].require_fitted()
    return learners[-1]


def _unasked(
    nlp: Language, pool: Pairs, known: Sequence[Record], origins: Sequence[str], skipped: Skipped
) -> Iterator[int]:
    """Yield the rows that are neither among the known records' pairs nor repeat an earlier row."""
    whole, asked = set(), set()
    for record in known:
        if record.has("pairs") or record.is_labeled:
            answered = judged_pairs(doc := record_to_doc(nlp, record))
            listed = [frozenset(map(char_range, pair)) for pair in doc._.relx_pairs or ()]
            asked |= {(record.text, pair) for pair in (*(answered or ()), *listed)}
            whole |= {record.text} if answered is None else set()
    texts = [doc.text for doc in pool.docs]
    for row, index in enumerate(pool.doc_index.tolist()):
        key = (texts[index], frozenset(map(char_range, pool.spans(row))))
        if texts[index] in whole or key in asked:
            skipped.add("pairs that are labeled already, or repeat another", origins[index])
        else:
            asked.add(key)
            yield row
