"""Putting a relation between two names into words, for an entailment model to check."""

import re
from operator import attrgetter

from spacy.language import Language
from spacy.pipeline import Tagger, Tok2Vec
from spacy.tokens import Span

from ..corpus.fingerprint import is_transformer
from ..corpus.running import run_components
from ..doc.citing import is_name
from ..doc.hidden import HIDDEN
from ..doc.schema import RelationType, read_example
from ..doc.sentences import sentence_starts, sentences_around
from ..doc.storage import full_name
from ..encoder.entailment import Case
from ..errors import TrainingError
from ..util.words import one_line, words_of

# So many tokens of a long sentence are kept on either side of each argument.
CONTEXT_TOKENS = 35
ROLE_SLOT = re.compile(r"\{(head|tail)\}")


def claim_of(name: str, relation: RelationType, nlp: Language) -> str:
    """Return a sentence with {head} and {tail} that states a relation.

    It is the schema's `claim`, or else is made from the name, or else from the first example.
    """
    words = words_of(name)
    if relation.claim:
        return relation.claim
    if any(word.isalpha() and len(word) > 1 for word in words.split()):
        pipes = (pipe for _, pipe in nlp.pipeline)
        taggers = [p for p in pipes if isinstance(p, Tok2Vec | Tagger) or is_transformer(p)]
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


def in_slots(claim: str, relation: RelationType) -> str:
    """Write a claim as a question to `ask`, such as "[ORG|tail] was founded by [PERSON|head]"."""

    def slot(types: tuple[str, ...], role: str) -> str:
        return f"[{','.join(types) or '*'}|{role}]"

    question = ROLE_SLOT.sub(lambda role: slot(getattr(relation, role[1]), role[1]), claim)
    further = [f"{v.marker} {slot(v.types, k)}".strip() for k, v in relation.qualifiers.items()]
    return f"{' '.join([question.removesuffix('.'), *further])}." if further else question


def case_of(head: Span, tail: Span, claim: str) -> Case:
    """Return the sentences of two mentions as a premise, and a claim about them as its hypothesis.

    The claim has the entities' full names. So has the premise, in place of "she" or "the company".
    """
    doc, starts = head.doc, sentence_starts(head.doc)
    arguments, kept = sorted((head, tail), key=attrgetter("start")), set[int]()
    for span in arguments:
        sentence = sentences_around(span, starts)
        start, end = span.start - CONTEXT_TOKENS, span.end + CONTEXT_TOKENS
        kept.update(range(max(start, sentence.start), min(end, sentence.end)))
    names = {m.start: m for m in arguments if not is_name(m.text, full_name(m))}
    kept -= {index for span in names.values() for index in range(span.start + 1, span.end)}
    words = []
    for token in map(doc.__getitem__, sorted(kept)):
        if (named := names.get(token.i)) is not None:
            words += [full_name(named), "'s" * (token.tag_ == "PRP$"), named[-1].whitespace_]
        elif token.norm_ != HIDDEN or token.is_space:
            words += [token.text, token.whitespace_ or " " * (token.i + 1 not in kept)]
    hypothesis = ROLE_SLOT.sub(lambda role: full_name(head if role[1] == "head" else tail), claim)
    return one_line("".join(words)), one_line(hypothesis)
