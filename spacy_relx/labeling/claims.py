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
from ..features.encoded import pairs_in_context
from ..util.words import one_line, words_of

# Characters of a long sentence that are kept on either side of the pair.
CONTEXT_CHARACTERS = 100


def claim_of(name: str, relation: RelationType, nlp: Language) -> str:
    """Return a sentence with {head} and {tail} that states a relation.

    It is the schema's `claim`, or else is made from the name, or else from the first example.
    """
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
    """Asks an entailment model whether a pair's sentence states a relation.

    pairs: each with its head first.
    claims: one for each relation, with {head} and {tail}.
    """

    model: Entailment
    pairs: Pairs
    claims: list[str]

    def __call__(self, rows: np.ndarray, relations: np.ndarray) -> np.ndarray:
        """Return the log-odds of entailment for each of these pairs, each with its own relation."""
        cases, passages = [], pairs_in_context(self.pairs[rows])
        for row, relation, (text, first, second) in zip(rows, relations, passages, strict=True):
            head, tail = self.pairs.spans(row)
            start = max(first[0] - CONTEXT_CHARACTERS, 0)
            passage = text[start : max(first[1], second[1]) + CONTEXT_CHARACTERS]
            claim = self.claims[relation].replace("{head}", head.text).replace("{tail}", tail.text)
            cases.append((one_line(passage), claim))
        return self.model(cases)
