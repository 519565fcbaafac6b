"""Compares en_core_web_trf as the commands run it with the same pipeline as it comes."""

import time

import spacy

from . import corpora
from .accuracy import Figures, percent

#: For each corpus, how many of the first dev documents are parsed.
N_DOCUMENTS = {"wiki": 40, "news": 12, "medical": 10}


def low_precision() -> Figures:
    texts = [
        record["text"]
        for corpus, number in N_DOCUMENTS.items()
        for record in corpora.documents(corpus, "dev")[:number]
    ]
    nlp = spacy.load("en_core_web_trf")
    plain_seconds, plain_entities, plain_arcs = parsed(nlp, texts)
    nlp.add_pipe("token_vectors", after="transformer")
    nlp("The first text converts the transformer.")
    seconds, entities, arcs = parsed(nlp, texts)
    yield "Tokens", str(len(arcs))
    yield "Time with token_vectors ÷ without", f"{seconds / plain_seconds:.2f}"
    f1 = 2 * len(entities & plain_entities) / (len(entities) + len(plain_entities))
    yield "F1 of its entities against the plain pipeline's", percent(f1)
    yield "% of the arcs that are the same", percent(len(arcs & plain_arcs) / len(arcs))


def parsed(nlp: spacy.Language, texts: list[str]) -> tuple[float, set, set]:
    """Return the processor time that the texts take, their entities, and their labeled arcs."""
    start = time.process_time()
    docs = list(enumerate(nlp.pipe(texts)))
    return (
        time.process_time() - start,
        {(n, span.start, span.end, span.label) for n, doc in docs for span in doc.ents},
        {(n, token.i, token.head.i, token.dep) for n, doc in docs for token in doc},
    )
