"""Modality, on model-written and model-labelled sentences that the cues were not tuned on."""

from collections import Counter
from pathlib import Path

import spacy

from spacy_relx.doc.schema import read_example
from spacy_relx.formats.tables import read_rows
from spacy_relx.rules.modality import modality_of

from .accuracy import Figures, percent


def recall() -> Figures:
    nlp, found = spacy.load("en_core_web_md"), {}
    for _, row in read_rows(Path(__file__).with_name("modality.tsv"), ["modality", "sentence"]):
        text, *places = read_example(row["sentence"])
        doc = nlp(text)
        head, tail = (doc.char_span(*place, alignment_mode="expand") for place in places)
        found.setdefault(row["modality"], Counter())[modality_of(head, tail, "related")] += 1
    for name, counts in found.items():
        yield f"Recall of {name}", f"{percent(counts[name] / counts.total())} {dict(counts)}"
