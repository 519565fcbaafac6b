"""The benchmark corpora, as records."""

import csv
import gzip
import json
import os
import re
from itertools import product
from pathlib import Path

from examples.interactions import read_interactions

ROOT = Path(__file__).resolve().parent.parent
DATA = Path(os.environ.get("RELX_DATA") or ROOT / "assets")


def locate(name: str) -> Path:
    """A corpus file, or its gzipped copy."""
    packed = DATA / f"{name}.gz"
    return packed if packed.exists() else DATA / name


def read_bytes(name: str) -> bytes:
    path = locate(name)
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def from_tokens(tokens: list[str], spans: list[tuple[int, int, str]]) -> dict:
    """A record from tokens and (start, exclusive end, type) spans over them."""
    offsets = [0]
    for token in tokens:
        offsets.append(offsets[-1] + len(token) + 1)
    return {
        "text": " ".join(tokens),
        "spans": [{"start": offsets[s], "end": offsets[e] - 1, "label": t} for s, e, t in spans],
    }


def conll04(split: str) -> list[dict]:
    return [
        {
            "id": f"{split}-{number}",
            **from_tokens(
                row["tokens"], [(e["start"], e["end"], e["type"]) for e in row["entities"]]
            ),
            "relations": [
                {"head": r["head"], "tail": r["tail"], "label": r["type"]} for r in row["relations"]
            ],
        }
        for number, row in enumerate(json.loads(read_bytes(f"conll04/conll04_{split}.json")))
    ]


def semeval(split: str) -> list[dict]:
    name = {"train": "TRAIN_FILE.TXT", "test": "TEST_FILE_FULL.TXT"}[split]
    lines = read_bytes(f"semeval2010/{name}").decode().splitlines()
    records = []
    for sentence, label in zip(lines[::4], lines[1::4], strict=True):
        number, marked = sentence.split("\t")
        parts = re.split(r"</?e[12]>", marked[1:-1])
        ends = [len("".join(parts[:count])) for count in range(1, 5)]
        head = int(label.endswith("(e2,e1)"))
        relation = {"head": head, "tail": 1 - head, "label": label.split("(")[0]}
        records.append(
            {
                "id": number,
                "text": "".join(parts),
                "spans": [{"start": ends[i], "end": ends[i + 1], "label": "ENT"} for i in (0, 2)],
                "pairs": [[0, 1]],
                "relations": [] if label == "Other" else [relation],
            }
        )
    return records


def fewrel() -> list[dict]:
    return [
        {
            **from_tokens(
                row["tokens"], [(row[k][2][0][0], row[k][2][0][-1] + 1, "ENT") for k in "ht"]
            ),
            "pairs": [[0, 1]],
            "relations": [{"head": 0, "tail": 1, "label": label}],
        }
        for label, rows in json.loads(read_bytes("fewrel/val_wiki.json")).items()
        for row in rows
    ]


def fewrel_names() -> dict[str, list[str]]:
    """For each Wikidata property, its name and its description."""
    return json.loads(read_bytes("fewrel/pid2name.json"))


def scierc(split: str) -> list[dict]:
    """One record a sentence."""
    records = []
    for line in read_bytes(f"scierc/{split}.json").splitlines():
        paper, offset = json.loads(line), 0
        for tokens, entities, relations in zip(
            paper["sentences"], paper["ner"], paper["relations"], strict=True
        ):
            index = {(start, end): i for i, (start, end, _) in enumerate(entities)}
            record = from_tokens(tokens, [(s - offset, e - offset + 1, t) for s, e, t in entities])
            record["relations"] = [
                {"head": index[a, b], "tail": index[c, d], "label": label}
                for a, b, c, d, label in relations
            ]
            records.append(record)
            offset += len(tokens)
    return records


def interactions(corpus: str, split: str) -> list[dict]:
    return list(read_interactions(locate(f"lll/{corpus}-{split}.xml")))


def gids(split: str) -> tuple[list[dict], list[tuple[str, str, str]]]:
    """Each passage with the nearest two mentions of its names as its pair; and the facts."""
    records, facts = [], []
    for line in read_bytes(f"gids/{split}.tsv").decode().splitlines():
        _, _, head, tail, relation, text = line.split("\t")
        text = text.partition("###END###")[0]
        places = product(*(re.finditer(re.escape(name), text) for name in (head, tail)))
        nearest = min(
            places, key=lambda each: (_overlap(*each), abs(each[0].end() - each[1].end()))
        )
        records.append(
            {
                "text": text.replace("_", " "),
                "spans": [{"start": m.start(), "end": m.end(), "label": "ENT"} for m in nearest],
                "pairs": [[0, 1]],
            }
        )
        facts.append((head, relation.rpartition("/")[2], tail))
    return records, list(dict.fromkeys(facts))


def _overlap(one: re.Match, other: re.Match) -> bool:
    return one.start() < other.end() and other.start() < one.end()


def nyt24(split: str) -> tuple[list[str], list[tuple[str, str, str]]]:
    rows = json.loads(read_bytes(f"nyt/nyt24_{split}_triples.json"))
    facts = (tuple(triple) for row in rows for triple in row["triple_list"])
    return [row["text"] for row in rows], list(dict.fromkeys(facts))


def nyt11() -> list[tuple[dict, set[tuple[str, str, str]]]]:
    """Each sentence with its mentions, in the base pipeline's types; and its relations by name."""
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
