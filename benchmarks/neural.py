"""Measures the networks. Each is trained by the whole command, and stops early on dev data."""

import random
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import spacy
import srsly
from threadpoolctl import threadpool_limits

import spacy_relx
from spacy_relx.formats.csvfile import write_rows

from . import corpora
from .accuracy import Figures, percent
from .speed import Cost, measure

SENTENCE_MODELS = ("zeng2014_cnn", "nguyen2015_multiwindow", "bilstm", "simple_nn", "syntax_cnn")
BAG_MODELS = ("zeng2015_pcnn", "lin2016_attention", "jiang2016_mimlcnn")
JOINT_MODELS = ("zheng2017_tagging", "katiyar2017_pointer", "miller2000_joint", "joint_transformer")


@contextmanager
def trained(config: str, *options: str | Path, **files: list[dict]) -> Iterator[tuple[Path, Cost]]:
    """Run `train`, and yield the model's folder and what the command cost.

    files: the `labeled` records, and records for the command's options of the other names.
    """
    with tempfile.TemporaryDirectory() as folder:
        arguments = [*options, "--config", config, "-o", model := Path(folder, "model")]
        for name, records in files.items():
            srsly.write_jsonl(path := Path(folder, f"{name}.jsonl"), records)
            arguments += [path] if name == "labeled" else [f"--{name}", path]
        yield model, measure("train", *arguments)


def with_cost(figure: str, cost: Cost) -> str:
    return f"{figure} ({cost.seconds:.0f} s, {cost.gigabytes:.2f} GB)"


def semeval(configs: tuple[str, ...] = SENTENCE_MODELS) -> Figures:
    """Score networks on SemEval. A tenth of the training file is the dev data."""
    train, test = corpora.semeval("train"), corpora.semeval("test")
    for config in configs:
        with trained(config, labeled=train) as (model, cost):
            scores = spacy_relx.evaluate(model, test, mentions=["given"])["given"]
        yield f"SemEval F1, {config}", with_cost(percent(scores["macro_f1"]), cost)
        if config == "zeng2014_cnn":
            yield "Training it ÷ parsing SemEval", f"{cost.seconds / _parse_seconds(train):.1f}"


def transformer() -> Figures:
    return semeval(("transformer_markers",))


def _parse_seconds(records: list[dict]) -> float:
    nlp = spacy.load("en_core_web_md")
    with threadpool_limits(1):
        start = time.process_time()
        for _ in nlp.pipe(record["text"] for record in records):
            pass
        return time.process_time() - start


def conll04(configs: tuple[str, ...] = ("syntax_cnn",), mode: str = "given") -> Figures:
    train, dev, test = map(corpora.conll04, ("train", "dev", "test"))
    for config in configs:
        with trained(config, labeled=train, dev=dev) as (model, cost):
            scores = spacy_relx.evaluate(model, test, mentions=[mode])[mode]
        yield (
            f"CoNLL04 F1, {mode} mentions, {config}",
            with_cost(percent(scores["micro"]["f1"]), cost),
        )


def joint() -> Figures:
    return conll04(JOINT_MODELS, "predicted")


def gids(configs: tuple[str, ...] = BAG_MODELS) -> Figures:
    (train, facts), (test, hidden) = corpora.gids("test"), corpora.gids("dev")
    columns = ("head", "relation", "tail")
    with tempfile.TemporaryDirectory() as folder:
        rows = (dict(zip(columns, fact, strict=True)) for fact in facts)
        write_rows(table := Path(folder, "facts.csv"), columns, rows)
        for config in configs:
            with trained(config, "--kb", table, unlabeled=train) as (model, cost):
                scores = spacy_relx.evaluate_facts(model, test, hidden)
            figure = f"{scores['area']:.3f} / {percent(scores['precision_at'][300])}"
            yield f"GIDS area / P@300, {config}", with_cost(figure, cost)


def student(config: str = "zeng2014_cnn") -> Figures:
    """Score a network on 400 labels, alone and distilled on the rest of the training file."""
    train, test = corpora.semeval("train"), corpora.semeval("test")
    labeled = random.Random(0).sample(train, 400)
    rest = corpora.unlabeled([record for record in train if record not in labeled])
    for options in ((), ("--distill", "--optimize", "accuracy")):
        with trained(config, *options, labeled=labeled, unlabeled=rest) as (model, cost):
            scores = spacy_relx.evaluate(model, test, mentions=["given"])["given"]
        name = " ".join([config, *options])
        yield f"SemEval F1 from 400 labels, {name}", with_cost(percent(scores["macro_f1"]), cost)
