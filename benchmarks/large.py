"""Gathers all the text of the corpora, for the benchmarks that need very many real pairs."""

import csv
import random

from . import corpora


def all_texts() -> list[str]:
    """Return the distinct texts in a random order, so that any first part is like the whole."""
    records = [
        *(r for split in ("train", "dev", "test") for r in corpora.conll04(split)),
        *(r for split in ("train", "dev", "test") for r in corpora.read(f"scierc/{split}.json")),
        *(r for split in ("train", "test") for r in corpora.semeval(split)),
        *(r for split in ("dev", "test") for r in corpora.read(f"redocred/{split}_revised.json")),
        *(r for split in ("dev", "test") for r in corpora.gids(split)[0]),
        *(r for split in ("train", "test") for r in corpora.interactions("AIMed", split)),
        *corpora.fewrel(),
    ]
    lines = corpora.read_bytes("rawtext/gap-test.tsv").decode().splitlines()
    texts = [
        *(record["text"] for record in records),
        *(text for split in ("dev", "test") for text in corpora.nyt24(split)[0]),
        *(row["Text"] for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)),
        *corpora.wikinews(),
    ]
    texts = list(dict.fromkeys(texts))
    random.Random(0).shuffle(texts)
    return texts
