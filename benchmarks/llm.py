"""Measures what `ask --llm` learns from a simulated judge, which no real LLM has stood in for.

The judge is a server on loopback that gives the annotation's answer, and now and then the other.
`python -m benchmarks.llm` runs it on the held-out part of the dev file, for tuning.
"""

import json
import random
import re
import tempfile
import threading
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import product
from pathlib import Path

import spacy_relx
from spacy_relx.formats.settings import read_schema

from . import corpora, documents
from .accuracy import Figures, print_figures

SCHEMA = corpora.DATA / "documents/wiki_schema.yml"
ERROR_RATE = 0.05


def simulated(tuning: bool = False) -> Figures:
    """Teach a pipeline with 1,000 questions about the dev documents, and score it on the test."""
    dev, test = documents.split("wiki", tuning)
    true = set(_true_claims(dev))

    def answer(question: dict) -> bool:
        claim = _plain(question["claim"].partition(" Or: ")[0])
        return (claim in true) != (random.Random(claim).random() < ERROR_RATE)

    with tempfile.TemporaryDirectory() as name, serving(answer) as url:
        texts, folder = [record["text"] for record in dev], Path(name)
        options = {"schema": SCHEMA, "llm": url, "llm_model": "simulated", "save": folder / "model"}
        calls = spacy_relx.ask(texts, output=folder / "dev.jsonl", **options).llm_calls
        scores = documents.score(folder / "model", test, folder / "found.jsonl")
    yield "Questions to the simulated judge", str(calls.total())
    yield from documents.figures("wiki, taught by it", scores)


@contextmanager
def serving(answer: Callable[[dict], bool]) -> Iterator[str]:
    """Run a chat endpoint within a `with` block, and yield its address."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            is_true = answer(json.loads(request["messages"][-1]["content"]))
            content = json.dumps({"answer": "yes" if is_true else "no"})
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": {"content": content}}]}).encode())

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1"
        server.shutdown()


def _true_claims(records: list[dict]) -> Iterator[str]:
    """Yield the claim of each annotated fact, under all the names that its entities have."""
    schema = read_schema(SCHEMA)
    for record in records:
        names = defaultdict(set)
        for span in record["spans"]:
            names[span["entity"]] |= {span["entity"], record["text"][span["start"] : span["end"]]}
        for fact in record["facts"]:
            relation = schema[fact["label"]]
            for pair in product(names[fact["head"]], names[fact["tail"]]):
                for head, tail in (pair, pair[::-1])[: 1 + relation.symmetric]:
                    yield _plain(relation.claim.format(head=head, tail=tail))


def _plain(claim: str) -> str:
    return re.sub(r"\bthe\b|\W", "", claim.casefold())


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print_figures(simulated(tuning=True))
