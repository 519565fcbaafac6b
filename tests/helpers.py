"""Test data as readable sentences: `record("[Mira|PERSON] left [Quillon|ORG].", "0 left 1")`."""

import re

from scipy.sparse import csr_array

import spacy_relx
from spacy_relx.api.project import TEMPLATE
from spacy_relx.formats.docs import record_to_doc
from spacy_relx.formats.record import Record
from spacy_relx.learn.vectors import Vectors

SAMPLE = TEMPLATE / "assets"
PEOPLE = ["Mira Voss", "Oren Hale", "Ada Brandt", "Tom Keller", "Nina Park", "Luis Ortega"]
FIRMS = ["Quillon Labs", "Brantex Motors", "Norvik Group", "Halden Bank", "Corvane Systems"]


def record(marked, *relations, **fields):
    """With `relations=None` the record is unlabeled. The label "-" means judged unrelated."""
    text, spans = "", []
    for plain, name, label in re.findall(r"([^\[]+)|\[([^|]+)\|(\w*)\]", marked):
        if name:
            spans.append({"start": len(text), "end": len(text) + len(name), "label": label})
        text += plain or name
    triples = [relation.split() for relation in relations]
    links = [
        {"head": int(head), "tail": int(tail), "label": None if label == "-" else label}
        for head, label, tail in triples
    ]
    return {"text": text, "spans": spans, "relations": links, **fields}


def linked_record(marked, *relations, **fields):
    """As `record`, where `[She=Mira Voss|PERSON]` gives a mention its entity."""
    data = record(re.sub(r"=[^|]+", "", marked), *relations, **fields)
    for span, name in zip(data["spans"], re.findall(r"\[[^|=]+=?([^|]*)", marked), strict=True):
        span |= {"entity": name} if name else {}
    return data


def unlabeled(marked, **fields):
    return {key: value for key, value in record(marked, **fields).items() if key != "relations"}


def doc_of(nlp, data):
    return record_to_doc(nlp, Record(data))


def about_people(template, *relations, count=6, **fields):
    """Records from a template in which P is a person and F a firm."""
    return [
        record(
            template.replace("{P}", f"[{PEOPLE[i % len(PEOPLE)]}|PERSON]").replace(
                "{F}", f"[{FIRMS[i % len(FIRMS)]}|ORG]"
            ),
            *relations,
            **fields,
        )
        for i in range(count)
    ]


def with_own_types(records):
    """With CoNLL04's names for the types, which the base pipeline does not know."""
    own = {"PERSON": "Peop", "ORG": "Org", "GPE": "Loc"}
    return [
        {**data, "spans": [{**span, "label": own[span["label"]]} for span in data["spans"]]}
        for data in records
    ]


def dense_vectors(rows):
    return Vectors(rows.astype("float32"), csr_array((len(rows), 0), dtype="float32"))


def triples(doc):
    return {(r.head.text, r.label, r.tail.text) for r in doc._.relations}


def found_in(nlp, marked, **fields):
    return triples(nlp(doc_of(nlp, unlabeled(marked, **fields))))


def add_pipes(nlp, *learners, candidates=None, featurizer=None, **config):
    """Add the relation components, and return the last."""
    added = nlp.add_pipe("relation_candidates", config=candidates or {})
    nlp.add_pipe("relation_featurizer", config=featurizer or {})
    for name in learners:
        added = nlp.add_pipe(name, config=config)
    return added


def fitted(nlp, labeled, more=None, **config):
    learner = add_pipes(nlp, "label_propagation_rel", **config)
    spacy_relx.fit(nlp, labeled, more)
    return learner
