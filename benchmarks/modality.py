"""Measure modality on model-labelled sentences, and the test for other languages."""

from collections import Counter, defaultdict
from pathlib import Path

import spacy

from spacy_relx.doc.language import is_foreign
from spacy_relx.doc.relation import PLAIN
from spacy_relx.doc.schema import read_example
from spacy_relx.formats.tables import read_rows, write_rows
from spacy_relx.modality import modality_of

from . import corpora
from .accuracy import Figures, percent


def recall() -> Figures:
    """Score the general sentences by modality, and the others by whether they pass for facts."""
    nlp, found, plain = spacy.load("en_core_web_md"), defaultdict(Counter), defaultdict(list)
    columns = ["kind", "modality", "sentence"]
    for _, row in read_rows(Path(__file__).with_name("modality.tsv"), columns):
        text, *places = read_example(row["sentence"])
        doc = nlp(text)
        head, tail = (doc.char_span(*place, alignment_mode="expand") for place in places)
        modality = modality_of(head, tail, "related")
        if row["kind"] == "general":
            found[row["modality"]][modality] += 1
        else:
            plain["facts" if row["modality"] in PLAIN else "non-facts"].append(modality in PLAIN)
    for name, counts in found.items():
        yield f"Recall of {name}", f"{percent(counts[name] / counts.total())} {dict(counts)}"
    for name, verdicts in plain.items():
        yield f"Hard sentences: {name} that pass for facts", f"{sum(verdicts)} of {len(verdicts)}"


def language() -> Figures:
    """Count the sentences of English corpora that are taken as foreign, and write them out."""
    nlp, rows = spacy.blank("en"), []
    nlp.add_pipe("sentencizer")
    conll04 = [record["text"] for record in corpora.conll04("train")]
    for name, texts in (("Wikinews", corpora.wikinews()), ("CoNLL04", conll04)):
        lines = (line for text in texts for line in text.splitlines() if line.strip())
        sentences = [sentence for doc in nlp.pipe(lines) for sentence in doc.sents]
        foreign = list(filter(is_foreign, sentences))
        rows += [{"corpus": name, "sentence": sentence.text} for sentence in foreign]
        yield f"{name}: sentences taken as foreign", f"{len(foreign)} of {len(sentences)}"
    write_rows(Path("output", "foreign.csv"), ("corpus", "sentence"), rows)
