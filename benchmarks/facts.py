"""Measures how the time and memory of `facts` grow with the number of relations."""

import random
import tempfile
from collections.abc import Callable
from pathlib import Path

from spacy_relx.formats.jsonl import write_lines

from .accuracy import Figures
from .speed import measure

LABELS = ("works_for", "founded", "leads", "advises", "sued")
PER_RECORD = 4


def scale() -> Figures:
    """Run `facts` on made-up records with dates and prices. With few names, facts repeat."""
    yield from _growth("many names", lambda size: size // 6)
    yield from _growth("few names", lambda size: int((size / 20) ** 0.5))


def _growth(row: str, n_names: Callable[[int], int]) -> Figures:
    runs = []
    with tempfile.TemporaryDirectory() as folder:
        for size in (100_000, 1_000_000):
            source, draw = Path(folder, f"{size}.jsonl"), random.Random(0)
            write_lines(
                source, (_record(n, n_names(size), draw) for n in range(size // PER_RECORD))
            )
            runs.append(measure("facts", source, "--output", Path(folder, "facts.csv")))
    (few_seconds, *_), (seconds, peak, *_) = runs
    yield f"facts, {row}: time at 1,000,000 relations / at 100,000", f"{seconds / few_seconds:.1f}"
    yield f"facts, {row}: seconds and peak GB at 1,000,000 relations", f"{seconds:.0f} / {peak:.2f}"


def _record(number: int, n_names: int, draw: random.Random) -> dict:
    text, spans, relations = "", [], []
    for _ in range(PER_RECORD):
        person, firm = f"Mira Voss{draw.randrange(n_names)}", f"Quillon{draw.randrange(n_names)}"
        for name, label, rest in (
            (person, "PERSON", " was seen in the offices of "),
            (firm + draw.choice(("", " Inc.")), "ORG", " in "),
            (str(draw.randrange(2000, 2004)), "DATE", " with "),
            (f"${draw.randrange(1, 10_000) / 10}m", "MONEY", ", according to people close to it. "),
        ):
            spans.append({"start": len(text), "end": len(text) + len(name), "label": label})
            text += name + rest
        ends = {"head": len(spans) - 4, "tail": len(spans) - 3}
        ends["qualifiers"] = {"date": len(spans) - 2, "price": len(spans) - 1}
        relations.append({**ends, "label": draw.choice(LABELS), "score": round(draw.random(), 3)})
    return {"id": number, "text": text, "spans": spans, "relations": relations}
