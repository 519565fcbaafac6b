"""The twin of `spacy relx ask`, which goes from documents to facts with no labels."""

import shutil
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Unpack

from pydantic import PositiveFloat
from spacy.language import Language

from ..aggregation.table import FactTable
from ..config.checks import checked
from ..config.components import (
    ACCURATE_BASE,
    CANDIDATES,
    DEFAULT_BASE,
    JUDGE,
    LINKER,
    QUALIFIER,
    default_config,
    settings_in,
)
from ..config.options import FitOptions, options_of, with_shared_options
from ..config.ranges import Count
from ..config.settings.judge import LLM_BUDGET, LLM_TIMEOUT, SMALL_JUDGE_MODEL, JudgeSettings
from ..corpus.parsing import Resources
from ..corpus.sampling import Sample
from ..doc.schema import Schema
from ..errors import ConfigError, recording_warnings
from ..formats.outputs import Output
from ..formats.record import Record
from ..formats.settings import read_schema
from ..formats.sources import Reader, Source, paths_of
from ..labeling.chat import ChatJudge
from ..labeling.claims import in_slots
from ..labeling.evidence import CALIBRATED_THRESHOLD
from ..labeling.judge import Judge
from ..labeling.questions import EVERYDAY_SCHEMA, read_questions
from ..pipeline.candidates import RelationCandidates
from ..pipeline.judging import RelationJudge
from ..pipeline.lookup import components_of
from ..util.extras import require
from ..util.progress import NOTICE, logger
from .building import (
    PathLike,
    add_component,
    add_text_cleaning,
    check_optimize,
    install_base,
    load_pipeline,
)
from .extract.extraction import Extraction, extract
from .facts import facts, facts_output, write_facts
from .models import save_model
from .overrides import OURS, in_order, set_setting
from .teaching import LEARNING_COMPONENTS, add_described_types, fit_described_types, teach_learner

#: The size of the sample that the pipeline learns from, which is about 40,000 words.
SAMPLE_CHARACTERS = 250_000
#: If the sample is this share of the text, a learner would save little, and the judge reads it all.
MIN_SHARE = 0.5
_COMPONENTS = (LINKER, CANDIDATES, JUDGE, QUALIFIER)


@dataclass(frozen=True)
class Answer:
    """Holds what `ask` looked for and found.

    claims: the sentence that was judged for each relation.
    facts: None if the output is records.
    llm_calls: counts the questions to an LLM by what came of them.
    """

    claims: dict[str, str]
    extraction: Extraction
    facts: FactTable | None
    llm_calls: Counter[str] = field(default_factory=Counter)


@with_shared_options
def ask(
    source: Source,
    *,
    output: PathLike,
    questions: str | Iterable[str] = (),
    schema: PathLike | None = None,
    threshold: float | None = None,
    save: PathLike | None = None,
    terms: PathLike | None = None,
    base: PathLike | None = None,
    optimize: str = "accuracy",
    llm: str | None = None,
    llm_model: str | None = None,
    llm_budget: int = LLM_BUDGET,
    llm_timeout: float = LLM_TIMEOUT,
    overrides: Mapping[str, Any] | None = None,
    **options: Unpack[FitOptions],
) -> Answer:
    """Find relations that are given in words, and write the facts with their sentences.

    If a run is interrupted, the same call goes on where it stopped.

    output: whatever `facts` writes, or a .jsonl file for the records of `extract`.
    questions: sentences such as "acquired: [ORG] bought [ORG] for [MONEY|price]" (`--for`).
    schema: a file of further relations. With neither, thirty everyday relations are looked for.
    threshold: the least score to report.
    save: a folder in which to keep the pipeline, for `extract`.
    terms: a table of names (term, label) that become mentions.
    base: the spaCy pipeline that finds the names.
    optimize: "accuracy"; or "efficiency" for a smaller judge and, by default, a smaller base.
    llm, llm_model: the address of an OpenAI-compatible endpoint, and the chat model there that is
        to settle the doubtful claims. Their sentences are sent to it.
    llm_budget, llm_timeout: the most questions to ask it, and the seconds to wait for a reply.
    overrides: settings by their dotted names.
    """
    chosen = {"paths.base": base, "paths.schema": schema, "paths.terms": terms}
    if llm and threshold is None:
        threshold = CALIBRATED_THRESHOLD  # the answers make the scores true probabilities
    config = _config(optimize, chosen | {f"components.{JUDGE}.threshold": threshold}, overrides)
    base, schema, terms = (config["paths"][key] for key in ("base", "schema", "terms"))
    path, inputs = Path(output), list[object]((paths_of(source), schema, terms))
    is_table = path.suffix.lower() != ".jsonl"
    target = facts_output(path, inputs) if is_table else Output(path, "extract", inputs)
    saved = None if save is None else Output(save, "ask", [*inputs, base], is_folder=True)
    wanted = _relations([questions] if isinstance(questions, str) else list(questions), schema)
    running = options_of(FitOptions, options)  # by itself, `extract` would not use the cache
    chat = _chat_judge(llm, llm_model, llm_budget, llm_timeout, running["cache"])
    source = list(source) if isinstance(source, Iterator) else source  # it is read twice
    with recording_warnings():  # the second reading gives them
        items = Reader.of(running, target.select).read(source)
        records = (each if isinstance(each, Record) else each.to_record(None) for each in items)
        sample = Sample.of(records, SAMPLE_CHARACTERS)

    nlp, resources = _build(wanted, config), Resources.of(running)
    (judge,) = components_of(nlp, RelationJudge)
    claims = {label: judge.claim(label) for label in judge.candidates.schema}
    for label, relation in judge.candidates.schema.items():
        logger.log(NOTICE, "Looking for %s: %s", label, in_slots(claims[label], relation))
    fit_described_types(nlp, sample, resources)
    if is_taught := sample.share < MIN_SHARE or chat is not None:
        teach_learner(nlp, sample, config["components"], resources, chat, llm_budget)
    with ExitStack() as stack:
        folder = stack.enter_context(saved.writing()) if saved else None
        running |= {"n_documents": sample.n_documents}
        if is_table:
            extraction, table = _write_table(nlp, source, target, running)
        else:
            extraction, table = extract(nlp, source, output=path, **running), None
        if folder:
            if not is_taught:
                teach_learner(nlp, sample, config["components"], resources)
            save_model(nlp, folder)
    return Answer(claims, extraction, table, chat.outcomes if chat else Counter())


def _chat_judge(
    url: str | None, model: str | None, budget: int, timeout: float, cache: bool
) -> ChatJudge | None:
    """Return the LLM that the options name, if they name one."""
    if url is None and model is None and (budget, timeout) == (LLM_BUDGET, LLM_TIMEOUT):
        return None
    if not (url and model):
        raise ConfigError("To ask an LLM, give both --llm URL and --llm-model NAME.")
    checked(Count, budget, "ask", "llm_budget")
    checked(PositiveFloat, timeout, "ask", "llm_timeout")
    (chat := ChatJudge(url, model, timeout, cache)).check_connection()
    message = "Sentences will be sent to %s at %s, in at most %s calls"
    logger.log(NOTICE, message, model, chat.url, f"{budget:,}")
    return chat


def _write_table(
    nlp: Language, source: Source, target: Output, running: Mapping[str, Any]
) -> tuple[Extraction, FactTable]:
    """Extract to a hidden folder, where an interrupted run is found again, and gather the facts."""
    work, reader = target.staging_folder.with_suffix(".asked"), Reader.of(running, target.select)
    try:
        records = work / "relations.jsonl"
        extraction = extract(nlp, reader.read(source), output=records, **running)
        # What was asked for has its column, even where nothing fills it.
        table, relations = facts(records), RelationCandidates.of(nlp).schema.values()
        table.add_columns(role for relation in relations for role in relation.qualifiers)
        write_facts(table, target)
        shutil.rmtree(work)
    finally:
        with suppress(OSError):
            work.rmdir()  # only if there is nothing to resume
    extraction.skipped.update(+reader.skipped)
    return extraction, table


def _relations(questions: list[str], schema: PathLike | None) -> Schema:
    """Return the relations of the questions and of the schema, or else the everyday ones."""
    asked = read_questions(questions)
    listed = Schema() if questions and schema is None else read_schema(schema or EVERYDAY_SCHEMA)
    if both := sorted(asked.keys() & listed.keys()):
        raise ConfigError(f"Both --for and the schema have {both}. Rename or drop one.", schema)
    return Schema({**listed, **asked})


def _config(
    optimize: str, options: Mapping[str, Any], overrides: Mapping[str, Any] | None
) -> dict[str, Any]:
    """Return the settings. Of `optimize`, the options and the overrides, the later one wins."""
    check_optimize(optimize)
    config = default_config()
    config["paths"]["base"] = ACCURATE_BASE if optimize == "accuracy" else DEFAULT_BASE
    if optimize == "efficiency":
        config["components"][JUDGE]["model"] = SMALL_JUDGE_MODEL
    given = {key: value for key, value in options.items() if value is not None}
    for key, value in in_order({**given, **(overrides or {})}).items():
        set_setting(config, key, value, (*_COMPONENTS, *LEARNING_COMPONENTS))
    return config


def _build(schema: Schema, config: Mapping[str, Any]) -> Language:
    """Return the base pipeline with the components that pair entities and judge them."""
    paths, blocks = config["paths"], config["components"]
    settings = checked(JudgeSettings, settings_in(blocks[JUDGE]), JUDGE)
    require("onnxruntime", "ask")
    install_base(paths["base"])
    # Converting a model takes much memory, so it is done before the base pipeline takes its own.
    for model in Judge(settings, {}).models:
        model.prepare()
    nlp = load_pipeline(paths["base"])
    if not OURS.isdisjoint(nlp.component_names):
        cause = "This pipeline finds relations already. Run it with `extract`."
        raise ConfigError(cause, paths["base"])
    add_text_cleaning(nlp)
    for name in _COMPONENTS:
        add_component(nlp, name, blocks[name])
    candidates = RelationCandidates.of(nlp)
    if paths["terms"]:
        candidates.add_terms(paths["terms"])
    candidates.is_document_level = True
    candidates.set_schema(schema)
    add_described_types(nlp, settings.model)
    return nlp
