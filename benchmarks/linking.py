"""Measures the linker: on names in Re-DocRED, and on pronouns in GAP."""

import csv
import json
import re
from collections.abc import Iterator
from itertools import accumulate, combinations

import spacy
from spacy.tokens import Doc, Span

from spacy_relx.doc import storage
from spacy_relx.linking.countries import country_of

from .accuracy import Figures, percent
from .corpora import read_bytes


def names() -> Figures:
    for split in ("dev", "test"):
        yield from _names(split)


def _names(split: str) -> Figures:
    """Score the pairs of mentions in each document. Two are merged if they share a full name."""
    nlp = spacy.blank("en")
    linker = nlp.add_pipe("mention_linker")
    counts = {"equal strings": [0, 0], "the linker": [0, 0], "except countries": [0, 0]}
    n_gold = 0
    for article in json.loads(read_bytes(f"redocred/{split}_revised.json")):
        sentences = article["sents"]
        starts = [number == 0 for words in sentences for number in range(len(words))]
        doc = Doc(nlp.vocab, [word for words in sentences for word in words], sent_starts=starts)
        offsets, gold = [0, *accumulate(map(len, sentences))], {}
        for entity, mentions in enumerate(article["vertexSet"]):
            for mention in mentions:
                place = tuple(offsets[mention["sent_id"]] + at for at in mention["pos"])
                gold.setdefault(place, (entity, Span(doc, *place, mention["type"])))
        doc.spans[storage.GIVEN_MENTIONS] = [span for _, span in gold.values()]
        linker(doc)
        read = [(entity, *_names_by_method(span)) for entity, span in gold.values()]
        for one, other in combinations(read, 2):
            n_gold += (is_right := one[0] == other[0])
            for column, own in enumerate(counts.values(), 1):
                own[is_right] += one[column] == other[column]
    for method, (wrong, right) in counts.items():
        figure = f"{percent(right / (right + wrong))} / {percent(right / n_gold)}"
        yield f"Re-DocRED {split}, precision / recall of merged pairs, {method}", figure


def _names_by_method(mention: Span) -> tuple[str, str, str]:
    """Return a mention's text, its full name, and that name unless the mention is of a country.

    Re-DocRED keeps a country apart from its adjective, which the linker joins.
    """
    text, name = mention.text, storage.full_name(mention)
    return text, name, text if country_of(text.lower()) else name


def pronouns() -> Figures:
    """Score GAP from raw text. Where it says "neither", a third name cannot be judged."""
    nlp = spacy.load("en_core_web_md")
    nlp.add_pipe("mention_linker")
    lines = read_bytes("rawtext/gap-test.tsv").decode().splitlines()
    rows = list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))
    verdicts = list(judged(rows, nlp.pipe((row["Text"] for row in rows), batch_size=50)))
    figure = f"{percent(sum(verdicts) / len(verdicts))} / {percent(len(verdicts) / len(rows))}"
    yield "GAP, precision / share of pronouns resolved", figure


def judged(rows: list[dict[str, str]], docs: Iterator[Doc]) -> Iterator[bool]:
    """Yield whether each answer is right: its words hold, or lie within, those of the gold name."""
    for row, doc in zip(rows, docs, strict=True):
        start = int(row["Pronoun-offset"])
        pronoun = doc.char_span(start, start + len(row["Pronoun"]), alignment_mode="expand")
        if answer := storage.get_entity(pronoun):
            own, listed = _words(answer), {name: _words(row[name]) for name in "AB"}
            fitting = [name for name, words in listed.items() if words <= own or words >= own]
            right = [name for name in listed if row[f"{name}-coref"] == "TRUE"]
            if fitting or right:
                yield bool({*fitting} & {*right})


def _words(name: str) -> set[str]:
    return set(re.findall(r"\w+", name))
