"""Processor time, as ratios within one run on one core, and peak memory."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import srsly
from spacy.util import minibatch
from threadpoolctl import threadpool_limits

import spacy_relx
from spacy_relx.doc.candidates import Pairs
from spacy_relx.features.encoded import pairs_in_context
from spacy_relx.formats.docs import record_to_doc
from spacy_relx.formats.record import Record

from . import corpora
from .accuracy import Figures
from .parsed import DISCOVERY, SUPERVISED

ONE_CORE = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# A process's peak memory starts at its parent's, so the parent must be a small one.
LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
"""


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
    *_, (_, featurizer), (name, learner), _ = nlp.pipeline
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
