"""Processor time, as ratios within one run on one core, and peak memory."""

import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import spacy
import srsly
from spacy.util import minibatch
from threadpoolctl import threadpool_limits

import spacy_relx
from spacy_relx.corpus.running import by_length
from spacy_relx.doc.candidates import Pairs
from spacy_relx.features.encoded import pairs_in_context
from spacy_relx.formats.docs import record_to_doc
from spacy_relx.formats.record import Record
from spacy_relx.pipeline.cleaner import is_ours

from . import corpora
from .accuracy import Figures, pipeline
from .parsed import DISCOVERY, SUPERVISED

ONE_CORE = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# A process's peak memory starts at its parent's, so the parent must be a small one.
LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
"""


def extraction() -> Figures:
    nlp = pipeline()
    spacy_relx.fit(nlp, corpora.conll04("train"))
    ours = [name for name, pipe in nlp.pipeline if is_ours(pipe)]
    base = spacy.load("en_core_web_md")  # with caches of its own
    times, alone = Counter[str](), 0.0
    # WordNet and the language identifier load on first use, which is no cost of a document.
    nlp("Janet Cole's son works for Halden Bank. Janet Cole gründete Quillon Labs.")
    with threadpool_limits(1):
        for texts in by_length(corpora.wikinews(), len):
            start = time.process_time()
            list(base.pipe(texts))
            alone += time.process_time() - start
            docs = texts
            for name, pipe in (("tokenizer", nlp.tokenizer), *nlp.pipeline):
                start = time.process_time()
                docs = list(pipe.pipe(docs))
                times[name] += time.process_time() - start
    base_time = times.total() - sum(times[name] for name in ours)
    for name in ours:
        yield f"{name} ÷ base pipeline, Wikinews", f"{times[name] / base_time:.3f}"
    yield "All of these together", f"{times.total() / base_time - 1:.3f}"
    # Cleaning also spares the base pipeline the tokens of the layout.
    yield "The time added to the base pipeline on the raw text", f"{times.total() / alone - 1:.3f}"


def training() -> Figures:
    """The whole command, from starting Python to the saved model, against the bare parse."""
    records = corpora.semeval("train")
    nlp = spacy.load("en_core_web_md")
    with threadpool_limits(1):
        start = time.process_time()
        for _ in nlp.pipe(record["text"] for record in records):
            pass
        parse_time = time.process_time() - start
    with tempfile.TemporaryDirectory() as folder:
        srsly.write_jsonl(labeled := Path(folder, "train.jsonl"), records)
        train_time, gigabytes, *_ = measure("train", labeled, "-o", Path(folder, "model"))
    yield (
        "`train` on all SemEval ÷ parsing it",
        f"{train_time / parse_time:.2f} ({train_time:.0f} s, {parse_time:.0f} s)",
    )
    yield "Peak memory of that run", f"{gigabytes:.2f} GB"


def methods() -> Figures:
    """Each config's whole command on CoNLL04, against that of the default."""
    with tempfile.TemporaryDirectory() as folder:
        srsly.write_jsonl(labeled := Path(folder, "train.jsonl"), corpora.conll04("train"))
        for command, configs in (("train", SUPERVISED), ("discover", DISCOVERY)):
            usual = 0.0
            for config in ("default", *configs):
                output = Path(folder, command, config)
                seconds, gigabytes, *_ = measure(command, labeled, "-o", output, "--config", config)
                usual = usual or seconds
                figure = f"{seconds / usual:.1f} ({seconds:.0f} s), {gigabytes:.2f} GB"
                yield f"`{command}` with {config} ÷ the default, and peak memory", figure


def encoder() -> Figures:
    """All that the relation components do, against only the forward passes of the plain way."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    nlp = spacy_relx.build(optimize="accuracy")
    spacy_relx.fit(nlp, corpora.conll04("train"))
    *_, (_, featurizer), (name, learner) = nlp.pipeline
    records = corpora.unlabeled(corpora.conll04("test"))
    docs = list(nlp.pipe((record_to_doc(nlp, Record(data)) for data in records), disable=[name]))
    pairs, model = Pairs.of(docs), featurizer.encoder.card["name"]
    tokenizer, plain = AutoTokenizer.from_pretrained(model), AutoModel.from_pretrained(model).eval()
    prompts = [
        f"{text} {text[slice(*first)]} {tokenizer.mask_token} {text[slice(*second)]}."
        for text, first, second in pairs_in_context(pairs)[::8]
    ]
    torch.set_num_threads(1)
    with threadpool_limits(1), torch.inference_mode():
        learner.predict(docs[:1])
        start = time.process_time()
        learner.predict(docs)
        ours = len(pairs) / (time.process_time() - start)
        for batch_size in (1, 16):
            start = time.process_time()
            for batch in minibatch(sorted(prompts, key=len), batch_size):
                plain(**tokenizer(batch, padding=True, return_tensors="pt"))
            theirs = len(prompts) / (time.process_time() - start)
            figure = f"{ours / theirs:.1f} ({ours:.0f} and {theirs:.0f} a second)"
            yield f"Pairs a second ÷ one fp32 pass for each, in batches of {batch_size}", figure


def encoder_memory() -> Figures:
    with tempfile.TemporaryDirectory() as folder:
        srsly.write_jsonl(labeled := Path(folder, "train.jsonl"), corpora.semeval("train"))
        seconds, gigabytes, *_ = measure(
            "train", labeled, "-o", Path(folder, "model"), "--optimize", "accuracy"
        )
    yield (
        "Peak memory of `train --optimize accuracy` on all SemEval",
        f"{gigabytes:.2f} GB ({seconds:.0f} s)",
    )


class Cost(NamedTuple):
    """seconds: of the processor, with those of child processes. wall: of the clock."""

    seconds: float
    gigabytes: float
    wall: float
    output: str


def measure(*words: str | Path, cache: Path | None = None) -> Cost:
    """Of a command. Unless it is given a cache, it starts with an empty one."""
    return measure_python("-m", "spacy", "relx", *words, cache=cache)


def measure_python(*words: str | Path, cache: Path | None = None) -> Cost:
    with tempfile.TemporaryDirectory() as empty:
        start = time.perf_counter()
        run = subprocess.run(
            [sys.executable, "-c", LAUNCHER, sys.executable, *words],
            env=os.environ | ONE_CORE | {"NUMBA_CACHE_DIR": empty, "RELX_CACHE": cache or empty},
            capture_output=True,
            text=True,
        )
    if run.returncode:
        sys.exit(f"This failed: {words}\n{run.stderr}")
    seconds, kilobytes = map(float, run.stdout.split()[-2:])
    return Cost(seconds, kilobytes / 2**20, time.perf_counter() - start, run.stdout)
