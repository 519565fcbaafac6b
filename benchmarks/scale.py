"""Whole commands on much text: on more processes, against less text, and run again."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import spacy
import srsly

import spacy_relx

from . import corpora
from .accuracy import Figures, percent
from .large import all_texts
from .speed import measure

#: So many of the texts give about a million pairs of noun chunks.
N_TEXTS = 33_000


def processes() -> Figures:
    """Time `extract` by the clock, from starting Python to the written output."""
    with _conll_model() as (folder, model):
        command = "extract", model, _saved(folder / "news.jsonl", corpora.wikinews())
        one, two = (
            measure(*command, "-o", folder / "found.jsonl", "--n-process", n).wall for n in "12"
        )
    yield "The speed-up of --n-process 2, Wikinews", f"{one / two:.2f} ({one:.0f} s)"


def fast_accuracy() -> Figures:
    """Every CoNLL04 sentence holds a relation, so on news the two runs are compared as well."""
    with _conll_model() as (folder, model):
        test, news = corpora.conll04("test"), corpora.wikinews()
        gold = {each for number, record in enumerate(test) for each in _triples(number, record)}
        found = {}
        for fast in (False, True):
            texts = [*(record["text"] for record in test), *news]
            spacy_relx.extract(model, texts, output=folder / "found.jsonl", fast=fast)
            records = enumerate(srsly.read_jsonl(folder / "found.jsonl"))
            found[fast] = {each for number, r in records for each in _triples(number, r)}
    scores = [_f1({t for t in own if t[0] < len(test)}, gold) for own in found.values()]
    yield "CoNLL04 F1 from raw text, without / with --fast", " / ".join(map(percent, scores))
    on_news = ({each for each in own if each[0] >= len(test)} for own in found.values())
    yield "F1 of --fast against the full run, Wikinews", percent(_f1(*on_news))


def extract_memory() -> Figures:
    """Without the few long articles, since the parser's memory goes by the longest text."""
    with _conll_model() as (folder, model):
        texts = [text for text in all_texts() if len(text) < 20_000]
        few, many = (
            measure("extract", model, _saved(folder / "i.jsonl", texts[:n]), "-o", folder / "o.csv")
            for n in (2_000, 20_000)
        )
    figure = f"{many.gigabytes / few.gigabytes:.2f} ({many.gigabytes:.2f} GB)"
    yield "Peak memory of `extract` on 20,000 texts ÷ on 2,000", figure


def long_document() -> Figures:
    """One text of Wikinews articles end to end, with and without their paragraph breaks."""
    news = "\n\n".join(corpora.wikinews()) * 4
    with _conll_model() as (folder, model):
        for name, text in (("", news), (" on one line", " ".join(news.split()))):
            for length in (990_000, 5_000_000):
                (path := folder / "long.txt").write_text(text[:length], encoding="utf-8")
                cost = measure("extract", model, path, "-o", folder / "o.jsonl")
                figure = f"{cost.gigabytes:.2f} GB ({cost.seconds:.0f} s)"
                yield f"Peak memory of `extract` on {length:,} characters{name}", figure


def fit() -> Figures:
    """The whole `train` command, parsing included, with 400 SemEval labels."""
    costs, texts = [], all_texts()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        srsly.write_jsonl(
            labeled := folder / "labeled.jsonl", labels := corpora.semeval("train")[:400]
        )
        # The labels have no names, so the schema must say that names are wanted too.
        types = ["ENT", *spacy.load("en_core_web_md").get_pipe("ner").labels]
        names = {each["label"] for record in labels for each in record["relations"]}
        srsly.write_json(schema := folder / "schema.json", {n: {"head": types} for n in names})
        for size in (N_TEXTS // 10, N_TEXTS):
            text = _saved(folder / "text.jsonl", texts[:size])
            options = "--unlabeled", text, "--mentions", "chunks", "--schema", schema
            costs.append(cost := measure("train", labeled, *options, "-o", folder / "model"))
            n_pairs = re.search(r"[\d,]+ candidate pairs", cost.output)[0]
            yield f"`train` on {n_pairs}", f"{cost.seconds:.0f} s, {cost.gigabytes:.2f} GB"
    yield "The time of the larger ÷ the smaller", f"{costs[1].seconds / costs[0].seconds:.1f}"


def second_train() -> Figures:
    train = corpora.conll04("train")
    with tempfile.TemporaryDirectory() as name:
        folder, seconds = Path(name), []
        text = _saved(folder / "news.jsonl", corpora.wikinews())
        for labels in (train[:-20], train[:-20], train):
            srsly.write_jsonl(labeled := folder / "labeled.jsonl", labels)
            command = "train", labeled, "--unlabeled", text, "-o", folder / "model"
            seconds.append(measure(*command, cache=folder / "cache").seconds)
    first, same, more = seconds
    yield (
        "A second `train` ÷ the first, with Wikinews",
        f"{same / first:.2f} ({first:.0f} s)",
    )
    yield "The same with 20 more labeled sentences", f"{more / first:.2f}"


@contextmanager
def _conll_model() -> Iterator[tuple[Path, Path]]:
    with tempfile.TemporaryDirectory() as name:
        srsly.write_jsonl(labeled := Path(name, "train.jsonl"), corpora.conll04("train"))
        measure("train", labeled, "-o", model := Path(name, "model"))
        yield Path(name), model


def _saved(path: Path, texts: list[str]) -> Path:
    srsly.write_jsonl(path, ({"text": text} for text in texts))
    return path


def _triples(number: int, record: dict) -> Iterator[tuple]:
    places = [(span["start"], span["end"]) for span in record["spans"]]
    return ((number, places[r["head"]], r["label"], places[r["tail"]]) for r in record["relations"])


def _f1(one: set, other: set) -> float:
    return 2 * len(one & other) / (len(one) + len(other))
