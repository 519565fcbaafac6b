"""Putting a relation between two names into words, for an entailment model to check."""

from dataclasses import dataclass

import numpy as np
from spacy.language import Language
from spacy.pipeline import Tagger, Tok2Vec

from ..corpus.running import run_components
from ..doc.candidates import Pairs
from ..doc.schema import RelationType, read_example
from ..encoder.sentence_models import Entailment
from ..errors import TrainingError
from ..features.encoded import questions
from ..util.words import one_line, words_of

# Characters of a long sentence that are kept on either side of the pair.
CONTEXT = 100


def claim_of(name: str, relation: RelationType, nlp: Language) -> str:
    """The schema's own; or the name, in the English that suits it; or else the first example."""
    words = words_of(name)
    if relation.claim:
        return relation.claim
    if any(word.isalpha() and len(word) > 1 for word in words.split()):
        taggers = [pipe for _, pipe in nlp.pipeline if isinstance(pipe, Tok2Vec | Tagger)]
        (doc,) = run_components(taggers, [nlp.make_doc(f"Mira {words} Quillon")])
        first, last = doc[1].tag_, doc[-2].tag_
        if last in ("IN", "TO") and first not in ("VB", "VBD", "VBP", "VBZ"):
            return f"{{head}} is {words} {{tail}}."
        if nlp.lang == "en" and first.startswith(("NN", "JJ")):
            return f"The {words} of {{head}} is {{tail}}."
        return f"{{head}} {words} {{tail}}."
    if not relation.examples:
        raise TrainingError(
            f'The name {name!r} has no word. Add a claim, as in `claim: "{{head}} owns {{tail}}."`'
        )
    text, head, tail = read_example(relation.examples[0])
    for (start, end), slot in sorted([(head, "{head}"), (tail, "{tail}")], reverse=True):
        text = text[:start] + slot + text[end:]
    return text


@dataclass(frozen=True)
class ClaimChecker:
    """readings: pairs, each head first. claims: for each relation, with {head} and {tail}."""

    model: Entailment
    readings: Pairs
    claims: list[str]

    def __call__(self, rows: np.ndarray, relations: np.ndarray) -> np.ndarray:
        """The log-odds that each of these readings' sentences says that its relation holds."""
        cases, passages = [], questions(self.readings[rows])
        for row, relation, (text, first, second) in zip(rows, relations, passages, strict=True):
            head, tail = self.readings.spans(row)
            passage = text[max(first[0] - CONTEXT, 0) : max(first[1], second[1]) + CONTEXT]
            claim = self.claims[relation].replace("{head}", head.text).replace("{tail}", tail.text)
            cases.append((one_line(passage), claim))
        return self.model(cases)
