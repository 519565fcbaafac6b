"""Time, as ratios within one run on one core, and peak memory."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import spacy
import srsly
from threadpoolctl import threadpool_limits

import spacy_relx
from spacy_relx.pipeline.running import by_length

from . import corpora
from .accuracy import Figures, pipeline

ONE_CORE = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def extraction() -> Figures:
    nlp = pipeline()
    spacy_relx.fit(nlp, corpora.conll04("train"))
    ours = nlp.pipe_names[nlp.pipe_names.index("relation_candidates") :]
    base_time = relation_time = 0.0
    with threadpool_limits(1):
        for texts in by_length(corpora.wikinews(), len):
            start = time.perf_counter()
            docs = list(nlp.pipe(texts, disable=ours))
            parsed = time.perf_counter()
            for name in ours:
                docs = list(nlp.get_pipe(name).pipe(docs))
            base_time += parsed - start
            relation_time += time.perf_counter() - parsed
    yield "Relation components ÷ base pipeline, Wikinews", f"{relation_time / base_time:.3f}"


def training() -> Figures:
    """The whole command, from starting Python to the saved model, against the bare parse."""
    records = corpora.semeval("train")
    nlp = spacy.load("en_core_web_md")
    with threadpool_limits(1):
        start = time.perf_counter()
        for _ in nlp.pipe(record["text"] for record in records):
            pass
        parse_time = time.perf_counter() - start
    with tempfile.TemporaryDirectory() as folder:
        srsly.write_jsonl(labeled := Path(folder, "train.jsonl"), records)
        command = [
            sys.executable,
            "-m",
            "spacy",
            "relx",
            "train",
            labeled,
            "-o",
            Path(folder, "model"),
        ]
        start = time.perf_counter()
        subprocess.run(command, env=os.environ | ONE_CORE, check=True, capture_output=True)
        train_time = time.perf_counter() - start
    kilobytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    yield (
        "`train` on all SemEval ÷ parsing it",
        f"{train_time / parse_time:.2f} ({train_time:.0f} s, {parse_time:.0f} s)",
    )
    yield "Peak memory of that run", f"{kilobytes / 2**20:.2f} GB"
