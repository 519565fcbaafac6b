"""Reads the benchmark corpora as records."""

import csv
import gzip
import json
import os
import re
import sys
from itertools import product
from pathlib import Path

from examples.interactions import read_interactions
from spacy_relx.formats.sources import Reader

ROOT = Path(__file__).resolve().parent.parent
DATA = Path(os.environ.get("RELX_DATA") or ROOT / "assets")


def locate(name: str) -> Path:
    """Return the path of a corpus file, or of its gzipped copy."""
    packed = DATA / f"{name}.gz"
    return packed if packed.exists() else DATA / name


def read_bytes(name: str) -> bytes:
    path = locate(name)
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def read(name: str, *keys: str) -> list[dict]:
    """Return a corpus's records with their labels and these further keys.

    A span with no type is an ENT, and a pair that is unrelated has no relation.
    """
    return [
        {
            **{key: record.data[key] for key in (*keys, "text", "pairs") if record.has(key)},
            "spans": [
                {"start": span["start"], "end": span["end"], "label": span.get("label", "ENT")}
                for span in record.items("spans")
            ],
            "relations": [each for each in record.items("relations") if each["label"]],
        }
        for record in Reader().read(locate(name))
    ]


def documents(corpus: str, split: str) -> list[dict]:
    """Return whole documents with their entities and facts: wiki, news or medical."""
    if not locate(name := f"documents/{corpus}_{split}.jsonl").is_file():
        sys.exit(f"{DATA / name} is missing. See docs/benchmarks.md for what it holds.")
    return list(map(json.loads, read_bytes(name).splitlines()))


def conll04(split: str) -> list[dict]:
    records = read(f"conll04/conll04_{split}.json")
    return [{"id": f"{split}-{number}", **record} for number, record in enumerate(records)]


def semeval(split: str) -> list[dict]:
    name = {"train": "TRAIN_FILE.TXT", "test": "TEST_FILE_FULL.TXT"}[split]
    return read(f"semeval2010/{name}", "id")


def fewrel() -> list[dict]:
    return read("fewrel/val_wiki.json")


def fewrel_names() -> dict[str, list[str]]:
    """Return the name and the description of each Wikidata property."""
    return json.loads(read_bytes("fewrel/pid2name.json"))


def scierc(split: str) -> list[dict]:
    """Return a split of SciERC with one record for each sentence."""
    name, records = f"scierc/{split}.json", []
    for paper, line in zip(read(name), read_bytes(name).splitlines(), strict=True):
        start = 0
        for tokens in json.loads(line)["sentences"]:
            end = start + len(" ".join(tokens))
            records.append(_excerpt(paper, start, end))
            start = end + 1
    return records


def scierc_schema() -> dict[str, dict]:
    """Return SciERC's relations, of which two are symmetric."""
    labels = {each["label"] for record in scierc("train") for each in record["relations"]}
    return {label: {"symmetric": label in ("COMPARE", "CONJUNCTION")} for label in sorted(labels)}


def _excerpt(record: dict, start: int, end: int) -> dict:
    inside = {i: span for i, span in enumerate(record["spans"]) if start <= span["start"] < end}
    index = {old: new for new, old in enumerate(inside)}
    return {
        "text": record["text"][start:end],
        "spans": [
            {**s, "start": s["start"] - start, "end": s["end"] - start} for s in inside.values()
        ],
        "relations": [
            {**each, "head": index[each["head"]], "tail": index[each["tail"]]}
            for each in record["relations"]
            if each["head"] in index
        ],
    }


def interactions(corpus: str, split: str) -> list[dict]:
    return list(read_interactions(locate(f"lll/{corpus}-{split}.xml")))


def gids(split: str) -> tuple[list[dict], list[tuple[str, str, str]]]:
    """Return the passages, each with the nearest two mentions of its names; and the facts."""
    records, facts = [], []
    for line in read_bytes(f"gids/{split}.tsv").decode().splitlines():
        _, _, head, tail, relation, text = line.split("\t")
        text = text.partition("###END###")[0]
        places = product(*(re.finditer(re.escape(name), text) for name in (head, tail)))
        nearest = min(
            places, key=lambda each: (_overlap(*each), abs(each[0].end() - each[1].end()))
        )
        # Some names are found only inside a word, which a span must confirm by quoting itself.
        spans = [
            {"start": m.start(), "end": m.end(), "label": "ENT", "text": m[0].replace("_", " ")}
            for m in nearest
        ]
        records.append({"text": text.replace("_", " "), "spans": spans, "pairs": [[0, 1]]})
        facts.append((head, relation.rpartition("/")[2], tail))
    return records, list(dict.fromkeys(facts))


def _overlap(one: re.Match, other: re.Match) -> bool:
    return one.start() < other.end() and other.start() < one.end()


def nyt24(split: str) -> tuple[list[str], list[tuple[str, str, str]]]:
    rows = json.loads(read_bytes(f"nyt/nyt24_{split}_triples.json"))
    facts = (tuple(triple) for row in rows for triple in row["triple_list"])
    return [row["text"] for row in rows], list(dict.fromkeys(facts))


def nyt11() -> list[tuple[dict, set[tuple[str, str, str]]]]:
    """Return each sentence with its mentions in the base pipeline's types, and its facts."""
    types, found = {"PERSON": "PERSON", "ORGANIZATION": "ORG", "LOCATION": "GPE"}, []
    for row in map(json.loads, read_bytes("nyt/nyt11_manual_test.json").splitlines()):
        text, spans = row["sentText"].strip().strip('"'), []
        for mention in row["entityMentions"]:
            start = text.find(mention["text"], spans[-1]["end"] if spans else 0)
            if start >= 0 or (start := text.find(mention["text"])) >= 0:
                end, label = start + len(mention["text"]), types[mention["label"]]
                spans.append({"start": start, "end": end, "label": label})
        triples = {(r["em1Text"], r["label"], r["em2Text"]) for r in row["relationMentions"]}
        found.append(({"text": text, "spans": spans}, {t for t in triples if t[1] != "None"}))
    return found


def wikinews() -> list[str]:
    csv.field_size_limit(10**7)
    texts = []
    for year in (2019, 2020):
        with locate(f"rawtext/wikinews_{year}.csv").open(encoding="utf-8", newline="") as file:
            texts += [row["text"] for row in csv.DictReader(file)]
    return texts


def unlabeled(records: list[dict]) -> list[dict]:
    return [{k: v for k, v in record.items() if k != "relations"} for record in records]
