"""Measures the review page: what answers gain, how honest its audit is, and its speed."""

import json
import random
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from os import environ
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import numpy as np
import psutil
import spacy
import srsly
from threadpoolctl import threadpool_limits

import spacy_relx
from spacy_relx.corpus.running import by_length
from spacy_relx.reviewing.audit import Audit, Prediction, in_random_order
from spacy_relx.reviewing.pair_ids import PairClaim, PairId, digest_of

from . import corpora, large
from .accuracy import SEEDS, Figures, given_scores, percent
from .speed import ONE_CORE

N_AUDITS, N_KILLS = 200, 20


class Server:
    """Runs `spacy relx review` in another process, and calls its API.

    shares_cache: whether it uses this process's cache, and not an empty one.
    """

    def __init__(self, folder: Path, *options: str, shares_cache: bool = False) -> None:
        words = ["review", folder / "corpus.jsonl", "--project", folder / "work", "--port", "0"]
        self.process = subprocess.Popen(
            [sys.executable, "-m", "spacy", "relx", *words, *options],
            env=environ | ONE_CORE | ({} if shares_cache else {"RELX_CACHE": folder / "cache"}),
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        links = (re.search(r":(\d+)/\?token=(\S+)", line) for line in self.process.stdout)
        port, token = next(filter(None, links)).groups()
        self.connection = HTTPConnection("127.0.0.1", int(port))
        self._last_call = 0.0
        self.n_answers = 0  # a pair that is asked again counts again
        self._headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()

    def get(self, path: str, **query: Any) -> Any:
        return self._call("GET", f"{path}?{urlencode(query)}")

    def post(self, path: str, **body: Any) -> Any:
        return self._call("POST", path, json.dumps(body))

    def answer(self, question: dict[str, Any], label: str | None, forward: bool) -> str:
        pair, version = question["pair"], question["version"]
        self.post(f"pairs/{pair}/answer", label=label, forward=forward, version=version)
        self.n_answers += 1
        return pair

    def settled(self) -> dict[str, Any]:
        """Return the status, once the active learner is refitted."""
        while (status := self.get("status"))["is_retraining"]:
            time.sleep(0.02)
        return status

    def _call(self, method: str, path: str, body: str | None = None) -> Any:
        if time.monotonic() - self._last_call > 1:  # the server drops an idle connection
            self.connection.close()
        self.connection.request(method, f"/api/{path}", body, self._headers)
        reply = self.connection.getresponse()
        content = json.load(reply)
        assert reply.status == 200, content
        self._last_call = time.monotonic()
        return content


@contextmanager
def folder_with(records: list[dict]) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        srsly.write_jsonl(Path(folder, "corpus.jsonl"), corpora.unlabeled(records))
        yield Path(folder)


def gold_claims(records: list[dict]) -> dict[str, PairClaim]:
    claims = {}
    for record in records:
        bounds = [(span["start"], span["end"]) for span in record["spans"]]
        for each in record["relations"]:
            digest = digest_of(record["text"])
            pair_id, forward = PairId.of(digest, bounds[each["head"]], bounds[each["tail"]])
            claims[str(pair_id)] = PairClaim(pair_id, each["label"], forward)
    return claims


def answer_by(server: Server, gold: dict[str, PairClaim]) -> str:
    question = server.get("question")
    _, label, forward = gold.get(question["pair"], (None, None, True))
    return server.answer(question, label, forward)


def answers(test_split: str = "test", seeds: range = SEEDS) -> Figures:
    """Measure F1 after answering questions alone, with no cluster named and no search."""
    train, test = corpora.conll04("train"), corpora.conll04(test_split)
    gold, scores = gold_claims(train), {100: [], 300: []}
    for seed in seeds:
        with folder_with(train) as folder, Server(folder, "--seed", str(seed)) as server:
            for count, own in scores.items():
                while server.n_answers < count:
                    server.settled()
                    answer_by(server, gold)
                nlp = spacy.load(server.post("exports/pipeline")["path"])
                own.append(given_scores(nlp, test)["micro"]["f1"])
    for count, own in scores.items():
        yield f"CoNLL04 F1 after {count} answers", percent(*own)


def audits() -> Figures:
    """Measure how often an audit's intervals hold, for the model that 100 answers give.

    The simulated audits differ in their seed, and the gold labels give the verdicts.
    """
    train = corpora.conll04("train")
    gold = gold_claims(train)
    with (
        folder_with(train) as folder,
        spacy_relx.ReviewSession(folder / "corpus.jsonl", project=folder / "work") as session,
    ):
        answered = set()
        for _ in range(100):
            question = session.teach.question()
            answered.add(pair := question["pair"])
            session.teach.answer(
                pair, *gold.get(pair, (None, None))[1:], version=question["version"]
            )
            session.teach.wait()
        predictions = [
            f for f in session.trust.model.predictions if str(f.claim.pair_id) not in answered
        ]
    truth = {each.claim: gold.get(str(each.claim.pair_id)) == each.claim for each in predictions}

    def precision(some: list[Prediction], label: str | None = None, least: float = 0) -> float:
        own = (f for f in some if label in (None, f.claim.label) and f.score >= least)
        return statistics.mean(truth[each.claim] for each in own)

    labels = sorted({each.claim.label for each in predictions})
    held, held_by_label, widths, promises = [], [], [], []
    for seed in range(N_AUDITS):
        drawn = in_random_order(predictions, seed)
        audit = Audit(drawn, {each.claim: truth[each.claim] for each in drawn[:100]})
        for label in (None, *labels):
            estimate = audit.among(label).estimate
            is_held = estimate.low <= precision(predictions, label) <= estimate.high
            (held_by_label if label else held).append(is_held)
        widths.append(audit.estimate.high - audit.estimate.low)
        for target in (0.7, 0.75, 0.8, 0.85, 0.9):
            if sure := audit.cutoffs(target)[0]:
                promises.append(precision(predictions, least=sure.threshold) >= target)
    yield f"The true precision of {len(predictions)} predictions", percent(precision(predictions))
    yield "Intervals that hold it, after 100 verdicts", percent(np.mean(held))
    yield "The same for each relation", percent(np.mean(held_by_label))
    yield "The widest interval", f"{max(widths):.3f}"
    yield f"Of {len(promises)} confirmed thresholds, those that hold", percent(np.mean(promises))


def first_with(texts: list[str], n_pairs: int) -> tuple[list[dict], float]:
    """Return the first texts that have this many pairs, and the seconds that parsing them takes."""
    nlp, records, seconds = spacy.load("en_core_web_md"), [], 0.0
    ours = [nlp.add_pipe(name) for name in ("mention_linker", "relation_candidates")]
    with threadpool_limits(1):
        for batch in by_length(texts, len):
            start = time.process_time()
            docs = list(nlp.pipe(batch, disable=[pipe.name for pipe in ours]))
            seconds += time.process_time() - start
            records += ({"text": text} for text in batch)
            if (n_pairs := n_pairs - sum(len(ours[1].find(ours[0](d)).pairs) for d in docs)) <= 0:
                break
    return records, seconds


def answer_somehow(server: Server) -> str:
    """Answer one question by accepting a likely guess, after naming the four largest clusters."""
    if not server.get("status")["relations"]:
        for each in server.get("clusters")[:4]:
            server.post(
                f"clusters/{each['id']}/name", version=each["version"], name=f"r{each['id']}"
            )
        server.settled()
    question = server.get("question")
    label = question["guess"] if (question["score"] or 0) > 0.4 else None
    return server.answer(question, label, question["forward"])


def speed() -> Figures:
    records, parse_seconds = first_with(corpora.wikinews(), 20_000)
    with folder_with(records) as folder, Server(folder) as server:

        def waited() -> float:
            start = time.perf_counter()
            server.get("question")
            return time.perf_counter() - start

        retraining, busy, idle = [], [], []
        for _ in range(300):
            answer_somehow(server)
            while (seconds := waited()) and server.get("status")["is_retraining"]:
                busy.append(seconds)
                time.sleep(0.03)
            retraining.append(server.settled()["retraining_seconds"])
            for _ in range(2):
                time.sleep(0.03)
                idle.append(waited())
        n_pairs, start = server.settled()["n_pairs"], time.perf_counter()
        server.get("trust")
        whole = time.perf_counter() - start
    for count in (100, 300):
        seconds = statistics.mean(retraining[count - 20 : count])
        figure = f"{seconds / parse_seconds:.4f} ({seconds:.2f} s, {parse_seconds:.0f} s)"
        yield f"Retraining at {n_pairs:,} pairs and {count} answers ÷ parsing", figure
    yield (
        "The final model, with its predictions ÷ parsing",
        f"{whole / parse_seconds:.2f} ({whole:.0f} s)",
    )
    for name, average in (("median", statistics.median), ("mean", statistics.mean)):
        figure = f"{average(busy) / average(idle):.2f} (idle: {1000 * average(idle):.1f} ms)"
        yield f"The next question while retraining ÷ while idle, {name}", figure


def memory() -> Figures:
    records, _ = first_with(large.all_texts(), 100_000)
    with folder_with(records) as folder, Server(folder) as server:
        for _ in range(100):
            answer_somehow(server)
        server.get("search", query="born")
        process, together = psutil.Process(server.process.pid), 0
        while server.get("trust", wait=False)["is_training"]:
            with suppress(psutil.NoSuchProcess):
                sizes = (each.memory_info().rss for each in (process, *process.children()))
                together = max(together, sum(sizes))
            time.sleep(0.1)
        server.post("exports/facts.csv")
        peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]
        n_pairs = server.settled()["n_pairs"]
    yield f"The server's peak memory at {n_pairs:,} pairs", f"{int(peak) / 2**20:.2f} GB"
    yield "With the process that trains the final model", f"{together / 2**30:.2f} GB"


def kills() -> Figures:
    """Count the answers lost when the server is killed, which mostly happens within an answer."""
    train, draw = corpora.conll04("train")[:400], random.Random(0)
    gold, taken, n_lost = gold_claims(train), [], 0
    with folder_with(train) as folder:
        for n_kills in range(N_KILLS + 1):
            with Server(folder) as server:
                starts = range(0, len(taken) + 30, 30)
                pages = (server.get("search", show="answered", start=each) for each in starts)
                n_lost = max(
                    n_lost, len(set(taken) - {h["pair"] for p in pages for h in p["hits"]})
                )
                if n_kills < N_KILLS:
                    threading.Timer(draw.uniform(0.02, 0.4), server.process.kill).start()
                    with suppress(OSError, HTTPException):
                        while True:
                            taken.append(answer_by(server, gold))
    yield f"Of {len(taken)} answers that were taken, those lost in {N_KILLS} kills", str(n_lost)
