"""Small corpora with given mentions, and ways to find and read back their pairs."""

import json

from spacy_relx.doc.storage import span_fields
from tests.helpers import about_people

JOINED, SUED, FOUNDED = "{P} joined {F}.", "{F} sued {P} today.", "{P} founded {F} in May."


def corpus(*templates, count=8):
    templates = templates or (JOINED, SUED, FOUNDED)
    records = (each for template in templates for each in about_people(template, count=count))
    return [{"text": each["text"], "spans": each["spans"]} for each in records]


def pair_of(session, query):
    return session.explore.search(query)["hits"][0]["pair"]


def cluster_of(session, word):
    return next(each for each in session.clusters.all() if word in each["phrases"][0])


def read_lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def labels_of(session):
    """The exported labels, as head, label, tail and weight."""
    found = []
    for data in read_lines(session.exports.write("answers.jsonl")):
        assert data["partial"]
        names = [data["text"][span["start"] : span["end"]] for span in data.get("spans", ())]
        for each in data.get("relations", ()):
            head, tail = names[each["head"]], names[each["tail"]]
            found.append((head, each["label"], tail, each.get("weight", 1)))
    return found


def mentions_found(nlp, text):
    doc = nlp(text)
    return [{"text": each.text, **span_fields(each)} for each in doc.spans["relx_mentions"]]
