"""Measures a review that starts from a draft, on the first 200 dev documents of wiki.

The annotation gives the answers and the verdicts, through the server.
`python -m benchmarks.review_draft` scores the answers on the held-out dev documents, for tuning.
"""

import random
import statistics
import threading
import time
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from http.client import HTTPException
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import srsly

from spacy_relx.formats.files import REVIEW_MARKER
from spacy_relx.formats.record import Record
from spacy_relx.formats.tables import write_rows
from spacy_relx.reviewing.pair_ids import digest_of
from spacy_relx.reviewing.store import Store
from spacy_relx.scoring.intervals import cluster_interval
from spacy_relx.scoring.labeled_facts import LabeledFacts

from . import corpora, documents
from .accuracy import Figures, percent, print_figures
from .review import N_AUDITS, N_KILLS, Server, folder_with

N_DOCUMENTS, N_PASSAGES = 200, 50
ACCURATE = ("--optimize", "accuracy", "--base", "en_core_web_trf")
SCHEMA = corpora.DATA / "documents/wiki_schema.yml"
#: These are left out of the schema at first, and added one by one.
ADDED_LATE = ("educated_at", "founded_by", "sibling_of", "received_award")


class Oracle:
    """Answers for a user, from the annotated facts."""

    def __init__(self, records: list[dict]) -> None:
        self.records = {digest_of(each["text"]): Record(each) for each in records}
        self.facts = {
            digest: LabeledFacts(record, documents.SYMMETRIC, {})
            for digest, record in self.records.items()
        }
        self._labels = sorted({fact["label"] for each in records for fact in each["facts"]})

    def holds(self, card: dict[str, Any], label: str, forward: bool) -> bool:
        facts = self.facts[card["pair"].partition(".")[0]]
        names = [each["entity"] or each["text"] for each in card["mentions"]]
        head, tail = names if forward else names[::-1]
        return facts.resolved((head, label, tail)) in facts.facts

    def answer(self, server: Server) -> dict[str, Any]:
        """Accept the next question's guess, or give another relation that holds, or else none."""
        question, known = server.get("question"), {r["name"] for r in server.settled()["relations"]}
        options = [(question["guess"], question["forward"])]
        options += [(name, way) for name in self._labels if name in known for way in (True, False)]
        true = (each for each in options if self.holds(question, *each))
        server.answer(question, *next(true, (None, True)))
        return question

    def confirm(self, server: Server) -> int:
        """Audit as the page advises until a threshold is confirmed, and count the verdicts."""
        n_verdicts = 0
        while not (report := server.get("trust"))["sure"]:
            for _ in range(min(report["advice"]["n_needed"], 5)):
                card = server.get("audit", threshold=report["advice"]["threshold"])
                claim = {"label": card["guess"], "forward": card["forward"]}
                is_right = self.holds(card, *claim.values())
                server.post(f"pairs/{card['pair']}/verdict", **claim, is_right=is_right)
                n_verdicts += 1
        return n_verdicts


@contextmanager
def drafting(*options: str, schema: Path = SCHEMA) -> Iterator[tuple[Server, Oracle, Path]]:
    records = corpora.documents("wiki", "dev")[:N_DOCUMENTS]
    with (
        folder_with([]) as folder,
        _serving(folder, records, "--schema", str(schema), *options) as server,
    ):
        yield server, Oracle(records), folder


def _serving(folder: Path, records: list[dict], *options: str) -> Server:
    srsly.write_jsonl(folder / "corpus.jsonl", ({"text": each["text"]} for each in records))
    return Server(folder, *ACCURATE, *options, shares_cache=True)


def _is_at_work(server: Server) -> bool:
    status = server.get("status")
    return status["read_share"] < 1 or status["draft"]["is_judging"]


def answers(tuning: bool = False) -> Figures:
    """Score the exported pipeline as the answers come in, and then see how the audits hold up."""
    _, test = documents.split("wiki", tuning)
    with drafting() as (server, oracle, folder):
        server.get("trust")
        for count in (0, 10, 100, 300):
            while server.n_answers < count:
                server.settled()
                oracle.answer(server)
            model = Path(server.post("exports/pipeline")["path"])
            scores = documents.score(model, test, folder / "found.jsonl")
            yield next(documents.figures(f"After {count} answers", scores))
            if count == 100:
                yield from _recall_audits(server, oracle)
        yield from _lasting_audit(server, oracle)


def _lasting_audit(server: Server, oracle: Oracle) -> Figures:
    server.post("target", precision=0.7)
    at_first, again = oracle.confirm(server), []
    for _ in range(10):
        oracle.answer(server)
        again.append(oracle.confirm(server))
    figure = f"{statistics.mean(again) / at_first:.3f} / {max(again) / at_first:.3f} of {at_first}"
    yield "Verdicts to confirm 70% again after one answer ÷ at first: mean / most of 10", figure


def _recall_audits(server: Server, oracle: Oracle) -> Figures:
    """Draw passages at random until 50 have a fact, and see whether the interval holds the recall.

    The annotation does not say where a fact is stated, so each is put at its nearest two mentions.
    """
    counts = np.array(list(_facts_by_passage(server, oracle)))
    recall, held, widths = counts[:, 0].sum() / counts[:, 1].sum(), [], []
    for seed in range(N_AUDITS):
        drawn = np.random.default_rng(seed).permutation(counts)
        read = drawn[: np.flatnonzero(drawn[:, 1])[N_PASSAGES - 1] + 1]
        low, high = cluster_interval(read[:, 0], read[:, 1], len(counts))
        held.append(low <= recall <= high)
        widths.append(high - low)
    yield f"The true recall, over {len(counts):,} passages", percent(recall)
    yield f"Intervals that hold it, after {N_PASSAGES} passages with a fact", percent(np.mean(held))
    yield "Their mean width / the widest", f"{np.mean(widths):.3f} / {max(widths):.3f}"


def _facts_by_passage(server: Server, oracle: Oracle) -> Iterator[tuple[int, int]]:
    """Yield for each passage how many of its annotated facts were found, and how many it has."""
    for digest, record in oracle.records.items():
        view, gold = server.get(f"documents/{digest}"), oracle.facts[digest]
        found = {
            gold.resolved((_name(each["head"]), each["label"], _name(each["tail"])))
            for each in view["facts"]
            if each["label"]
        }
        spans, names, placed = record.items("spans"), record.names, record.with_facts_placed()
        for start, end in view["passages"]:
            own = {
                gold.ordered((names[each["head"]], each["label"], names[each["tail"]]))
                for each in placed.items("relations")
                if start <= max(spans[each[role]]["start"] for role in ("head", "tail")) < end
            }
            yield len(own & found), len(own)


def _name(mention: dict[str, Any]) -> str:
    return mention["entity"] or mention["text"]


def late_relations() -> Figures:
    """Add relations after 30 answers, and count the next questions that are about each."""
    schema, about = srsly.read_yaml(SCHEMA), []
    with folder_with([]) as scratch:
        first = {name: each for name, each in schema.items() if name not in ADDED_LATE}
        srsly.write_yaml(scratch / "schema.yml", first)
        with drafting(schema=scratch / "schema.yml") as (server, oracle, _):
            server.get("trust")
            for _ in range(30):
                oracle.answer(server)
            for name in ADDED_LATE:
                slots = {
                    role: f"[{','.join(schema[name][role])}|{role}]" for role in ("head", "tail")
                }
                server.post("draft", sentence=f"{name}: {schema[name]['claim'].format(**slots)}")
                about.append(sum(oracle.answer(server)["guess"] == name for _ in range(10)))
    yield (
        "Of the 10 questions after a relation is added, those about it",
        " / ".join(map(str, about)),
    )


def questions() -> Figures:
    """Write the first 40 questions about Wikinews, with all built-in relations, to be judged."""
    records, rows = [{"text": text} for text in corpora.wikinews()[4::5]], []
    with folder_with([]) as folder, _serving(folder, records) as server:
        server.post("draft/builtin", names=[each["name"] for each in server.get("draft/builtin")])
        server.get("trust")
        for _ in range(40):
            server.settled()
            card = server.get("question")
            head, tail = list(map(_name, card["mentions"]))[:: 1 if card["forward"] else -1]
            text = "".join(text for text, _ in card["pieces"])
            rows.append(
                {
                    "head": head,
                    "relation": card["guess"],
                    "tail": tail,
                    "score": card["score"],
                    "text": text,
                }
            )
            server.post(f"pairs/{card['pair']}/skip")
    (path := Path("output", "draft-questions.csv")).parent.mkdir(exist_ok=True)
    write_rows(path, list(rows[0]), rows)
    yield "Questions to judge", str(path)


def speed() -> Figures:
    """Time a start with nothing cached but the converted models, and follow its memory."""
    start, sizes = time.perf_counter(), []
    with drafting("--no-cache") as (server, oracle, _):
        process = psutil.Process(server.process.pid)

        def waited() -> float:
            time.sleep(0.2)
            sizes.append(sum(p.memory_info().rss for p in (process, *process.children(True))))
            begun = time.perf_counter()
            server.get("question")
            return time.perf_counter() - begun

        while not server.get("draft")["hits"]:
            time.sleep(0.2)
        first, busy = time.perf_counter() - start, []
        server.get("question")
        while _is_at_work(server):
            busy.append(waited())
        whole = time.perf_counter() - start
        while server.get("status")["is_reading"]:
            waited()
        idle = [waited() for _ in range(50)]
        for _ in range(20):
            oracle.answer(server)
        for name in ("facts.csv", "pipeline"):
            server.post(f"exports/{name}")
        status = Path(f"/proc/{process.pid}/status").read_text().partition("VmHWM:")[2]
        peak = max(int(status.split()[0]) * 1024, *sizes)
    yield (
        "The first facts ÷ the whole corpus",
        f"{first / whole:.3f} ({first:.0f} s, {whole:.0f} s)",
    )
    for name, average in (("median", statistics.median), ("mean", statistics.mean)):
        figure = f"{average(busy) / average(idle):.2f} (idle: {1000 * average(idle):.1f} ms)"
        yield f"The next question while the judge runs ÷ while idle, {name}", figure
    yield "The peak memory of the server and its processes", f"{peak / 2**30:.2f} GB"


def kills() -> Figures:
    """Count the decisions of four kinds that are lost when the server is killed at work."""
    records, draw = corpora.documents("wiki", "dev")[:N_DOCUMENTS], random.Random(0)
    oracle, taken = Oracle(records), []
    with folder_with([]) as folder:
        for _ in range(N_KILLS):
            with _serving(folder, records, "--schema", str(SCHEMA)) as server:
                server.get("question")
                threading.Timer(draw.uniform(0.05, 1.5), server.process.kill).start()
                with suppress(OSError, HTTPException):
                    while True:
                        taken.append(_decide(server, oracle, draw)["change"])
        with closing(Store(folder / "work" / REVIEW_MARKER)) as store:
            n_lost = len(set(taken) - {row.change for row in store.history()})
    yield f"Of {len(taken)} decisions that were taken, those lost in {N_KILLS} kills", str(n_lost)


def _decide(server: Server, oracle: Oracle, draw: random.Random) -> dict[str, Any]:
    """Answer or skip a question, retype one of its names, or merge two entities."""
    card, kind = server.get("question"), draw.randrange(4)
    route = f"pairs/{card['pair']}"
    if kind == 0:
        label = card["guess"] if oracle.holds(card, card["guess"], card["forward"]) else None
        return server.post(f"{route}/answer", label=label, forward=card["forward"])
    if kind == 1:
        return server.post(f"{route}/mention", side=0, label="ORG", everywhere=True)
    if kind == 2 and (proposed := server.get("entities/duplicates")):
        ids = {
            key: [proposed[0][key]["name"], proposed[0][key]["type"]] for key in ("entity", "into")
        }
        return server.post("entities/merge", **ids)
    return server.post(f"{route}/skip")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print_figures(answers(tuning=True))
