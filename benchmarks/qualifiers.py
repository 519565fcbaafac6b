"""Measures the dates that `relation_qualifier` gives to known facts, and the time that it takes."""

import json
import re
import tempfile
from collections.abc import Iterator

import spacy
from spacy.scorer import PRFScore
from spacy.tokens import Doc

import spacy_relx
from spacy_relx.api.building import add_text_cleaning
from spacy_relx.api.models import load_model
from spacy_relx.config.components import QUALIFIER
from spacy_relx.formats.docs import record_to_doc
from spacy_relx.formats.record import Record

from . import corpora
from .accuracy import Figures, percent
from .interfaces import BASE, times_of_components, warm_up

ROLES = {"[k]point in time": "date", "[k]start time": "start", "[k]end time": "end"}
YEAR = re.compile(r"\b\d{3,4}\b")


def hyperred(split: str = "test") -> Figures:
    """Score each given fact's dates by their role and year."""
    by_role, any_role = PRFScore(), PRFScore()
    for _, found, expected in dated_facts(split):
        by_role.score_set(found, expected)
        any_role.score_set({year for _, year in found}, {year for _, year in expected})
    for name, score in (("role and year", by_role), ("year alone", any_role)):
        shares = " / ".join(map(percent, (score.fscore, score.precision, score.recall)))
        yield f"HyperRED dates, {name}: F1 / precision / recall", shares


def dated_facts(split: str) -> Iterator[tuple[Doc, set, set]]:
    """Yield each fact that has a date as a Doc, with the found and the true (role, year)."""
    nlp = spacy.load(BASE)
    add_text_cleaning(nlp)
    nlp.add_pipe(QUALIFIER)
    lines = corpora.read_bytes(f"hyperred/{split}.jsonl").splitlines()
    examples = (each for line in lines for each in _examples(json.loads(line)))
    docs = ((record_to_doc(nlp, Record(record)), truth) for record, truth in examples)
    for doc, expected in nlp.pipe(docs, as_tuples=True):
        spans = (each for relation in doc._.relations for each in relation.qualifiers.items())
        dates = [(role, span.text) for role, span in spans if role in ROLES.values()]
        yield doc, _years(dates), expected


def _examples(line: dict) -> Iterator[tuple[dict, set]]:
    (words,), (facts,) = line["sentences"], line["relations"]
    # The corpus has only tokens, which are joined here as a writer would have.
    text, starts = "", []
    for number, word in enumerate(words):
        last = words[number - 1] if number else "("
        is_joined = word in ",.;:!?)%'’-" or last in "($-" or (last in "'’" and word == "s")
        text += " " * (not is_joined)
        starts.append(len(text))
        text += word

    def span(first: int, last: int) -> dict:
        return {"start": starts[first], "end": starts[last] + len(words[last])}

    for *bounds, label, qualifiers in facts:
        dates = [
            (ROLES[key], " ".join(words[a : b + 1])) for a, b, key in qualifiers if key in ROLES
        ]
        if dates:
            relation = {"head": 0, "tail": 1, "label": label.removeprefix("[r]")}
            spans = [span(*bounds[:2]), span(*bounds[2:])]
            yield {"text": text, "spans": spans, "relations": [relation]}, _years(dates)


def _years(dates: list[tuple[str, str]]) -> set[tuple[str, str]]:
    """Return each role with its year, or with its words if it has none."""
    return {(role, (YEAR.findall(text) or [text])[-1]) for role, text in dates}


def speed() -> Figures:
    """Time `relation_qualifier` against the rest of a trained pipeline, and of one of rules."""
    with tempfile.TemporaryDirectory() as folder:
        spacy_relx.train(corpora.conll04("train"), output=folder)
        pipelines = {
            "a CoNLL04 model": spacy.load(folder),
            "the rules": load_model(BASE, "builtin"),
        }
    for name, nlp in pipelines.items():
        warm_up(nlp)
        times = times_of_components(nlp, corpora.wikinews()[1::3])
        share = times[QUALIFIER] / (times.total() - times[QUALIFIER])
        yield f"% of time that qualifiers add on Wikinews, to {name}", percent(share)
