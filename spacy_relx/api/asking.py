"""The twin of `spacy relx ask`, which goes from documents to facts with no labels."""

import shutil
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

from spacy.language import Language

from ..aggregation.table import FactTable
from ..config.components import CANDIDATES, DEFAULT_BASE, JUDGE, LINKER, default_config
from ..config.options import FitOptions, options_of, with_shared_options
from ..config.settings.judge import SMALL_JUDGE_MODEL
from ..doc.schema import Schema
from ..errors import ConfigError
from ..formats.outputs import Output
from ..formats.settings import read_schema
from ..formats.sources import Reader, Source, paths_of
from ..labeling.questions import EVERYDAY_SCHEMA, read_questions, with_known_types
from ..pipeline.candidates import RelationCandidates
from ..pipeline.judging import RelationJudge
from ..pipeline.lookup import components_of
from ..util.progress import logger
from .building import PathLike, add_component, add_text_cleaning, check_optimize, load_pipeline
from .extract.extraction import Extraction, extract
from .facts import facts, facts_output, write_facts
from .models import save_model
from .overrides import OURS, in_order, set_setting

ACCURATE_BASE = "en_core_web_trf"
_COMPONENTS = (LINKER, CANDIDATES, JUDGE)


@dataclass(frozen=True)
class Answer:
    """Holds what `ask` looked for and found.

    claims: the sentence that was judged for each relation.
    facts: None if the output is records.
    """

    claims: dict[str, str]
    extraction: Extraction
    facts: FactTable | None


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
    overrides: Mapping[str, Any] | None = None,
    **options: Unpack[FitOptions],
) -> Answer:
    """Find relations that are given in words, and write the facts with their sentences.

    If a run is interrupted, the same call goes on where it stopped.

    output: whatever `facts` writes, or a .jsonl file for the records of `extract`.
    questions: sentences such as "acquired: [ORG] bought [ORG]". On the command line, `--for`.
    schema: a file of further relations. With neither, thirty everyday relations are looked for.
    threshold: the least score to report.
    save: a folder in which to keep the pipeline, for `extract`.
    terms: a table of names (term, label) that become mentions.
    base: the spaCy pipeline that finds the names.
    optimize: "accuracy"; or "efficiency" for a smaller judge and, by default, a smaller base.
    overrides: settings by their dotted names.
    """
    path, inputs = Path(output), list[object]((paths_of(source), schema, terms))
    as_records = path.suffix.lower() == ".jsonl"
    target = Output(path, "extract", inputs) if as_records else facts_output(path, inputs)
    saved = None if save is None else Output(save, "ask", [*inputs, base], is_folder=True)
    wanted = _relations([questions] if isinstance(questions, str) else list(questions), schema)
    nlp = _build(wanted, terms, base, optimize, overrides or {})
    (judge,) = components_of(nlp, RelationJudge)
    if threshold is not None:
        judge.threshold = threshold
    claims = {label: judge.claim(label) for label in judge.candidates.schema}
    for label, claim in claims.items():
        logger.info("Looking for %s: %s", label, claim.removesuffix("."))
    for model in judge.models:
        model.prepare()

    running = options_of(FitOptions, options)  # by itself, `extract` would not use the cache
    with ExitStack() as stack:
        if saved:
            save_model(nlp, stack.enter_context(saved.writing()))
        if as_records:
            return Answer(claims, extract(nlp, source, output=path, **running), None)
        return Answer(claims, *_write_table(nlp, source, target, running))


def _write_table(
    nlp: Language, source: Source, target: Output, running: Mapping[str, Any]
) -> tuple[Extraction, FactTable]:
    """Extract to a hidden folder, where an interrupted run is found again, and gather the facts."""
    work, reader = target.staging_folder.with_suffix(".asked"), Reader.of(running, target.select)
    try:
        records = work / "relations.jsonl"
        extraction = extract(nlp, reader.read(source), output=records, **running)
        write_facts(table := facts(records), target)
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


def _build(
    schema: Schema,
    terms: PathLike | None,
    base: PathLike | None,
    optimize: str,
    overrides: Mapping[str, Any],
) -> Language:
    """Return the base pipeline with the components that pair entities and judge them."""
    check_optimize(optimize)
    config = default_config()
    if optimize == "efficiency":
        config["components"][JUDGE]["model"] = SMALL_JUDGE_MODEL
    config["paths"] |= {"base": ACCURATE_BASE if optimize == "accuracy" else DEFAULT_BASE}
    for key, value in in_order(overrides).items():
        set_setting(config, key, value, _COMPONENTS)
    nlp = load_pipeline(base or config["paths"]["base"])
    if not OURS.isdisjoint(nlp.component_names):
        raise ConfigError("This pipeline finds relations already. Run it with `extract`.", base)
    add_text_cleaning(nlp)
    for name in _COMPONENTS:
        add_component(nlp, name, config["components"][name])
    candidates = RelationCandidates.of(nlp)
    if terms:
        candidates.add_terms(terms)
    finder, candidates.is_document_level = candidates.finder, True
    candidates.set_schema(with_known_types(schema, {*finder.base_types, *finder.terms.labels}))
    return nlp
