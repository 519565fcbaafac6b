"""Finding faults in labeled documents: the function behind `spacy relx check`."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, Unpack

from spacy.language import Language

from ..config.options import BuildOptions, with_shared_options
from ..corpus.parsing import Resources
from ..errors import InputError
from ..formats.counting import count_records
from ..formats.docs import record_to_doc
from ..formats.jsonl import write_json
from ..formats.outputs import report_output
from ..formats.record import Record
from ..formats.sources import Reader, Source, describe, paths_of
from ..pipeline.candidates import RelationCandidates
from ..pipeline.featurizer import RelationFeaturizer
from ..pipeline.lookup import components_of
from ..pipeline.supervised import SupervisedComponent
from ..pipeline.writer import RelationWriter
from ..scoring.findings import Findings, Split, compare_labels, overlap
from ..util.progress import track
from .annotating import annotate, as_short_records
from .building import PathLike, Recipe
from .inputs import recipe_inputs
from .overrides import FEATURE_BASED


@dataclass(frozen=True)
class Check:
    """Holds the outcome of `check`.

    findings: for each type of fault, a line for each case. It is empty if nothing is amiss.
    """

    train: Split
    test: Split | None
    findings: dict[str, list[str]]
    skipped: Counter[str]


@with_shared_options
def check(
    labeled: Source,
    *,
    test: Source | None = None,
    output: PathLike | None = None,
    **options: Unpack[BuildOptions],
) -> Check:
    """Look at labeled documents as `train` would, and list what is amiss.

    test: the documents that the model will be scored on.
    output: a .json file for every case.
    """
    plan, resources = Recipe.of(options), Resources.of(options)
    inputs = [paths_of(labeled), paths_of(test), *recipe_inputs(plan)]
    target = report_output(output, "check", inputs)
    select = target.select if target else None
    reader = Reader.of(options, select)
    nlp, findings = plan.build(plan.learner(FEATURE_BASED)), Findings()
    train = _read_split(nlp, reader, labeled, findings, resources, is_training=True)
    held = None if test is None else _read_split(nlp, reader, test, findings, resources)
    for kind, case in (*compare_labels(train, held), *(overlap(train, held) if held else ())):
        findings.add(kind, None, case)
    if not components_of(nlp, SupervisedComponent)[0].can_learn_from_schema:
        for name in (name for name in train.schema if not train.labels[name]):
            findings.add("Relations of the schema with no label, which are not learned", None, name)
    if target is not None:
        with target.writing() as scratch:
            write_json(scratch, {"labels": train.labels, "findings": findings.cases})
    return Check(train, held, dict(findings.cases), +reader.skipped)


def _read_split(
    nlp: Language,
    reader: Reader,
    source: Source,
    findings: Findings,
    resources: Resources,
    is_training: bool = False,
) -> Split:
    """Parse the training or the test documents, count their labels, and add their faults.

    is_training: whether these documents decide how mentions are paired, here and in the test.
    """
    records = as_short_records(nlp, reader.read(source))
    if not (labeled := [record for record in records if record.is_labeled]):
        raise InputError('No document has "relations" or "facts" to check.', describe(source))
    candidates = RelationCandidates.of(nlp)
    if is_training and any(record.facts for record in labeled):
        learners = components_of(nlp, SupervisedComponent)
        candidates.is_document_level = all(learner.can_pool for learner in learners)
    split = Split(findings, candidates.schema, count_records(records))
    docs = annotate(nlp, labeled, (RelationFeaturizer, RelationWriter), resources)
    for record, doc in zip(labeled, track(docs, "Checking", "docs", len(labeled)), strict=True):
        _check_spans(nlp, record, findings)
        split.add(record_to_doc(nlp, record), doc, record.origin)
    split.n_labeled = count_records(labeled)
    return split


def _check_spans(nlp: Language, record: Record, findings: Findings) -> None:
    """Add the spans of a record that do not fit its tokens, or that have two types."""
    text, tokens, types = record.text, nlp.make_doc(record.text), dict[tuple[int, int], Any]()
    for span in record.items("spans"):
        start, end = span["start"], span["end"]
        quoted, around = text[start:end], text[max(start - 12, 0) : end + 12]
        first = start + len(quoted) - len(quoted.lstrip())
        case = f"{quoted!r} in {around!r}"
        if tokens.char_span(first, first + len(quoted.strip())) is None:
            findings.add("Misaligned spans: they split a token", record.origin, case)
        elif quoted != quoted.strip():
            findings.add("Misaligned spans: they have space at an edge", record.origin, case)
        if types.setdefault((start, end), span.get("label")) != span.get("label"):
            findings.add("Contradictions: a span has two types", record.origin, case)
