"""Measures `ask`: its time and memory beside plain en_core_web_trf, and the choice of a judge."""

import tempfile
import time
from collections import defaultdict
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import spacy
import srsly
from sklearn.metrics import average_precision_score

import spacy_relx
from spacy_relx.api.asking import SAMPLE_CHARACTERS
from spacy_relx.config.settings.judge import JUDGE_MODEL, SMALL_JUDGE_MODEL, JudgeSettings
from spacy_relx.doc.candidates import Pairs
from spacy_relx.doc.schema import Schema
from spacy_relx.doc.storage import full_name
from spacy_relx.formats.docs import record_to_doc
from spacy_relx.formats.record import Record
from spacy_relx.formats.settings import read_schema
from spacy_relx.labeling.judge import Claims, Judge, Passages
from spacy_relx.scoring.documents import Found
from spacy_relx.util.cache import cache_folder

from . import corpora, documents
from .accuracy import Figures, percent
from .speed import Cost, measure, measure_python

PLAIN = """
import sys, spacy, srsly
texts = (record["text"] for record in srsly.read_jsonl(sys.argv[1]))
for doc in spacy.load("en_core_web_trf").pipe(texts, batch_size=8): pass
"""
CONLL04_QUESTIONS = [
    "Work_For: [PERSON] works for [ORG]",
    "Kill: [PERSON] killed [PERSON]",
    "OrgBased_In: [ORG] is based in [GPE,LOC]",
    "Live_In: [PERSON] lives in or is from [GPE,LOC]",
    "Located_In: [GPE,LOC,FAC] is located in [GPE,LOC]",
]
JUDGES = (
    SMALL_JUDGE_MODEL,
    JUDGE_MODEL,
    "MoritzLaurer/deberta-v3-large-zeroshot-v2.0",
    "cross-encoder/nli-MiniLM2-L6-H768",
    "cross-encoder/nli-deberta-v3-xsmall",
    "cross-encoder/nli-deberta-v3-base",
)
#: The judges are compared on so many claims of each corpus, half of them true.
N_CLAIMS = 400


def speed() -> Figures:
    """Time whole commands on the news test set, of which the saved pipeline has seen nothing."""
    dev, test = documents.split("news", tuning=False)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        sample = _written(folder / "dev.jsonl", documents.within(SAMPLE_CHARACTERS, dev))
        texts = _written(folder / "test.jsonl", [record["text"] for record in test])
        schema, model = corpora.DATA / "documents/news_schema.yml", folder / "model"
        saving = "ask", sample, "--schema", schema, "--save", model, "-o", folder / "taught.jsonl"
        yield "`ask --save`, peak", f"{measure(*saving, cache=cache_folder()).gigabytes:.2f} GB"
        plain = measure_python("-c", PLAIN, texts)
        commands = {"`ask`": ("ask", texts, "--schema", schema), "Saved": ("extract", model, texts)}
        for row, words in commands.items():
            cost = _with_models_converted(*words, "-o", output := folder / f"{words[0]}.jsonl")
            scores = documents.scored(test, output, defaultdict(Found), Schema(), {})
            ratio = f"{cost.seconds / plain.seconds:.2f} ({cost.seconds:.0f} s)"
            yield f"{row} ÷ plain en_core_web_trf, and peak", f"{ratio}, {cost.gigabytes:.2f} GB"
            yield from documents.figures(row, scores, has_losses=False)


def memory() -> Figures:
    """Run on a tenth of the news, which is judged whole, and on all, which teaches a learner."""
    texts = [record["text"] for part in documents.split("news", tuning=False) for record in part]
    schema, peaks = corpora.DATA / "documents/news_schema.yml", []
    for own in (texts[::10], texts):
        with tempfile.TemporaryDirectory() as folder:
            source, output = _written(Path(folder, "in.jsonl"), own), Path(folder, "facts.csv")
            cost = _with_models_converted("ask", source, "--schema", schema, "-o", output)
        peaks.append(cost.gigabytes)
        yield f"`ask` on {len(own)} articles", f"{cost.gigabytes:.2f} GB ({cost.seconds:.0f} s)"
    yield "Peak memory on ten times the text ÷ on the text", f"{peaks[1] / peaks[0]:.2f}"


def conll04(split: str = "test") -> Figures:
    """Score exact spans, labels and directions, from the raw sentences."""

    def relations(number: int, record: dict) -> set[tuple]:
        bounds = [(span["start"], span["end"]) for span in record["spans"]]
        own = record["relations"]
        return {(number, bounds[r["head"]], r["label"], bounds[r["tail"]]) for r in own}

    records = corpora.conll04(split)
    with tempfile.TemporaryDirectory() as folder:
        texts, output = [record["text"] for record in records], Path(folder, "found.jsonl")
        spacy_relx.ask(texts, output=output, questions=CONLL04_QUESTIONS)
        both = records, srsly.read_jsonl(output)
        gold, found = (set().union(*map(relations, range(len(texts)), each)) for each in both)
    n_right = len(gold & found)
    shares = 2 * n_right / (len(gold) + len(found)), n_right / len(found), n_right / len(gold)
    yield "CoNLL04 from raw text: F1 / precision / recall", " / ".join(map(percent, shares))


def judges() -> Figures:
    """Have each model rank true and false claims about the given mentions of dev documents."""
    tasks = [_labeled_cases(corpus) for corpus in documents.HELD_OUT]
    usual = 0.0
    for name in JUDGES:
        judge = Judge(JudgeSettings(model=name, first_model=None), {})
        judge.verdicts([("It is converted.", "It is ready.")])
        start = time.process_time()
        found = [average_precision_score(truth, judge.verdicts(cases)) for cases, truth in tasks]
        usual = usual or time.process_time() - start
        ratio = (time.process_time() - start) / usual
        yield name, f"{' / '.join(map(percent, found))}, {ratio:.1f} times the first's time"


def _labeled_cases(corpus: str) -> tuple[list, np.ndarray]:
    """Return claims that the schema allows for the closest mentions of two entities."""
    nlp = spacy.load("en_core_web_md")
    records = corpora.documents(corpus, "dev")[:150]
    nlp.add_pipe("relation_candidates").set_schema(schema := _schema_for(records, corpus))
    docs = list(nlp.pipe(record_to_doc(nlp, Record(each).unlabeled()) for each in records))
    passages = Passages.of(Pairs.of(docs).in_text_order(), n_passages=1)
    claims = Claims.about(passages, np.flatnonzero(passages.is_chosen), schema)
    facts = {(n, *fact.values()) for n, each in enumerate(records) for fact in each["facts"]}
    relations = zip(claims.pairs.doc_index, claims.as_relations(claims.distances, ""), strict=True)
    truth = np.array(
        [(n, full_name(r.head), r.label, full_name(r.tail)) in facts for n, r in relations]
    )
    shuffled = np.random.default_rng(0).permutation(len(claims))
    true = shuffled[truth[shuffled]][: N_CLAIMS // 2]
    rows = np.r_[true, shuffled[~truth[shuffled]][: len(true)]]
    return Judge(JudgeSettings(), schema).cases(claims[rows]), truth[rows]


def _schema_for(records: list[dict], corpus: str) -> Schema:
    """Return a corpus's claims, with the types that its own annotation gives their arguments."""
    seen = defaultdict[tuple[str, str], set[str]](set)
    for record in records:
        types = {span["entity"]: span["label"] for span in record["spans"]}
        for fact, role in product(record["facts"], ("head", "tail")):
            seen[fact["label"], role].add(types[fact[role]])
    listed = read_schema(corpora.DATA / f"documents/{corpus}_schema.yml")
    return Schema(
        {
            label: replace(each, head=tuple(seen[label, "head"]), tail=tuple(seen[label, "tail"]))
            for label, each in listed.items()
            if seen[label, "head"]
        }
    )


def _written(path: Path, texts: list[str]) -> Path:
    srsly.write_jsonl(path, ({"text": text} for text in texts))
    return path


def _with_models_converted(*words: str | Path) -> Cost:
    """Measure a command with a cache that holds only the converted models."""
    with tempfile.TemporaryDirectory() as cache:
        Path(cache, "models").symlink_to(cache_folder() / "models")
        return measure(*words, cache=Path(cache))
