"""Measures the facts that `train` and `extract` find in the raw text of whole documents.

`python -m benchmarks.documents --help` tells how to run one corpus and row, or to tune.
"""

import argparse
import json
import sys
import tempfile
import warnings
from bisect import bisect
from collections import defaultdict
from itertools import accumulate
from pathlib import Path
from typing import Any

import spacy
import srsly
from spacy.language import Language
from spacy.tokens import Doc

import spacy_relx
from spacy_relx.api.asking import SAMPLE_CHARACTERS
from spacy_relx.api.extract import shards
from spacy_relx.api.models import load_model
from spacy_relx.config.components import DEFAULT_BASE, RULER
from spacy_relx.doc.schema import Schema
from spacy_relx.formats.record import Record
from spacy_relx.pipeline.candidates import RelationCandidates
from spacy_relx.scoring.documents import DocumentScorer, Found
from spacy_relx.scoring.labeled_facts import NOT_STATED, NamedFact

from . import corpora
from .accuracy import ACCURATE, Figures, percent, print_figures

#: For each corpus, how many of the last dev documents are held out for tuning.
HELD_OUT = {"wiki": 150, "news": 38, "medical": 150}
#: For each row, the number of labeled documents (None is all of them) and the options of `train`.
ROWS: dict[str, tuple[int | None, dict[str, Any]]] = {
    "default-30": (30, {}),
    "default-all": (None, {}),
    "accurate-30": (30, ACCURATE),
    "accurate-all": (None, ACCURATE),
}
NO_LABELS, SAVED = "no-labels", "saved-by-ask"
N_UNLABELED = 100
SYMMETRIC = ("spouse_of", "sibling_of")


@Language.factory("document_observer")
class Observer:
    """Keeps the mentions and candidates of each document, which `extract` does not write."""

    def __init__(self, nlp: Language, name: str) -> None:
        self.found = defaultdict[int, Found](Found)

    def __call__(self, doc: Doc) -> Doc:
        self.found[doc._.relx_id].add(doc, ())
        return doc


def everything() -> Figures:
    for row, (n_labeled, options) in ROWS.items():
        for corpus in HELD_OUT:
            dev, test = split(corpus, tuning=False)
            with tempfile.TemporaryDirectory() as folder:
                train(dev, n_labeled, Path(folder, "model"), options)
                scores = score(Path(folder, "model"), test, Path(folder, "found.jsonl"))
            yield from figures(f"{corpus}, {row}", scores)


def asked() -> Figures:
    """Measure `ask` with each corpus's schema, and the pipeline that it saves from other text."""
    for corpus in HELD_OUT:
        for row in (NO_LABELS, SAVED):
            with tempfile.TemporaryDirectory() as folder:
                scores = ask(corpus, row, *split(corpus, tuning=False), Path(folder), {})
            yield from figures(f"{corpus}, {row}", scores, row == SAVED)


def builtin_rules() -> Figures:
    """Score the built-in rules on wiki, for the relations that both call by the same name."""
    test, nlp = corpora.documents("wiki", "test"), load_model(DEFAULT_BASE, "builtin")
    ruler = nlp.get_pipe(RULER)
    shared = set(ruler.labels) & {fact["label"] for record in test for fact in record["facts"]}
    ruler.rules = [rule for rule in ruler.rules if rule.label in shared]
    test = [{**r, "facts": [fact for fact in r["facts"] if fact["label"] in shared]} for r in test]
    with tempfile.TemporaryDirectory() as folder:
        spacy_relx.extract(nlp, [r["text"] for r in test], output=(path := Path(folder, "r.jsonl")))
        scores = scored(test, path, defaultdict(Found), Schema(symmetric=SYMMETRIC), {})
    yield from figures(f"wiki, the built-in rules for {len(shared)} relations", scores, False)


def ask(
    corpus: str, row: str, dev: list[dict], test: list[dict], folder: Path, options: dict[str, Any]
) -> dict[str, Any]:
    """Score `ask` on the test texts, or else what it saves after reading the first dev texts."""
    options = {"schema": corpora.DATA / f"documents/{corpus}_schema.yml", **options}
    if row == SAVED:
        texts = within(SAMPLE_CHARACTERS, dev)
        spacy_relx.ask(texts, output=folder / "dev.jsonl", save=folder / "model", **options)
        return score(folder / "model", test, folder / "found.jsonl")
    spacy_relx.ask([each["text"] for each in test], output=folder / "found.jsonl", **options)
    return scored(test, folder / "found.jsonl", defaultdict(Found), Schema(symmetric=SYMMETRIC), {})


def within(n_characters: int, records: list[dict]) -> list[str]:
    """Return the first texts, up to a total length."""
    texts = [record["text"] for record in records]
    return texts[: bisect(list(accumulate(map(len, texts))), n_characters)]


def split(corpus: str, tuning: bool) -> tuple[list[dict], list[dict]]:
    """Return the documents to train on and those to score on. Tuning never reads the test file."""
    dev = corpora.documents(corpus, "dev")
    if tuning:
        return dev[: -HELD_OUT[corpus]], dev[-HELD_OUT[corpus] :]
    return dev, corpora.documents(corpus, "test")


def train(dev: list[dict], n_labeled: int | None, model: Path, options: dict[str, Any]) -> None:
    """Train on the first documents, with those that follow as unlabeled text."""
    labeled = dev[:n_labeled]
    texts = [record["text"] for record in dev[len(labeled) :][:N_UNLABELED]]
    spacy_relx.train(labeled, unlabeled=texts or None, output=model, **options)


def score(model: Path, test: list[dict], output: Path) -> dict[str, Any]:
    """Score what `extract` writes, given only the texts. Its Docs tell where facts were lost."""
    nlp = spacy.load(model)
    found = nlp.add_pipe("document_observer").found
    texts = [record["text"] for record in test]
    extraction = spacy_relx.extract(nlp, texts, output=output, cache=True)
    if extraction.skipped[shards.FAILED]:
        sys.exit(f"The pipeline failed on {extraction.skipped.places[shards.FAILED][0]}")
    candidates = RelationCandidates.of(nlp)
    schema = Schema(candidates.schema, symmetric=SYMMETRIC)
    return scored(test, output, found, schema, candidates.finder.type_mapping.types)


def scored(
    test: list[dict], output: Path, found: dict[int, Found], schema: Schema, types: dict[str, str]
) -> dict[str, Any]:
    scorer = DocumentScorer(schema, types)
    for number, (gold, written) in enumerate(zip(test, srsly.read_jsonl(output), strict=True)):
        found[number].facts = written_facts(Record(written))
        scorer.add(Record(gold), found[number])
    return scorer.scores()


def written_facts(record: Record) -> set[NamedFact]:
    names = record.names
    return {
        (names[each["head"]], each["label"], names[each["tail"]])
        for each in record.items("relations")
        if each["label"] and each.get("modality") not in NOT_STATED
    }


def figures(name: str, scores: dict[str, Any], has_losses: bool = True) -> Figures:
    """Yield the scores. Where facts were lost is known only if an `Observer` saw the Docs."""

    def listed(*shares: float) -> str:
        return " / ".join(map(percent, shares))

    micro, lost = scores["micro"], scores["lost"]
    quality = micro["f1"], micro["precision"], micro["recall"], scores["macro_f1"]
    yield f"{name}: F1 / precision / recall / macro-F1", listed(*quality)
    yield f"{name}: % repeats / short names", listed(scores["repeats"], scores["short_names"])
    if has_losses:
        losses = (number / micro["gold"] for number in lost.values())
        yield f"{name}: % candidates", listed(scores["candidate_recall"])
        yield f"{name}: % lost at the {' / '.join(lost)}", listed(*losses)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.documents")
    parser.add_argument("corpus", choices=HELD_OUT)
    parser.add_argument("row", choices=[*ROWS, NO_LABELS, SAVED])
    parser.add_argument("--test", action="store_true", help="score the test file, not held-out dev")
    parser.add_argument("--labeled", type=int, metavar="N", help="train on the first N instead")
    parser.add_argument("--scored", type=int, metavar="N", help="score only the first N")
    parser.add_argument("--options", type=json.loads, default={}, help="for the command, as JSON")
    parser.add_argument("--model", type=Path, help="score this pipeline, and train none")
    parser.add_argument("--keep", type=Path, help="a folder for the model, the rows and the misses")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    dev, test = split(arguments.corpus, tuning=not arguments.test)
    with tempfile.TemporaryDirectory() as temporary:
        folder = arguments.keep or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        model, test = arguments.model or folder / "model", test[: arguments.scored]
        if not arguments.model and arguments.row not in ROWS:
            scores = ask(arguments.corpus, arguments.row, dev, test, folder, arguments.options)
        else:
            if not arguments.model:
                n_labeled, options = ROWS[arguments.row]
                train(dev, arguments.labeled or n_labeled, model, options | arguments.options)
            scores = score(model, test, folder / "found.jsonl")
        srsly.write_json(folder / "scores.json", scores)
    name = f"{arguments.corpus}, {arguments.row}"
    print_figures(figures(name, scores, arguments.row != NO_LABELS))


if __name__ == "__main__":
    main()
