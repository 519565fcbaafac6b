"""Treats a claim that something happened, such as "bought", as news reports such things.

An entailment model refuses the claim where the text says "agreed to buy" or "a bid for", and so it
is asked about the plan too. It accepts the claim where the text only says "owns", which the parse
shows to be a state and no event.
"""

from dataclasses import replace

from spacy.language import Language
from spacy.tokens import Span, Token

from ..corpus.parsing import is_plain
from ..corpus.running import run_components
from ..doc.schema import RelationType, Schema
from ..doc.sentences import sentence_starts, sentences_around
from ..modality.words import CLASSES, GOVERNING, is_event, lemma, lemmas_in
from ..qualifiers.statement import Statement
from ..qualifiers.words import LASTING
from ..syntax.labels import VERBS

_SUBJECT_FIRST = ("{head} ", "{tail} ")


def with_plans(schema: Schema, nlp: Language) -> Schema:
    """Give a `plan` to each relation whose claim has the form "{head} bought {tail}"."""
    return Schema({k: replace(v, plan=v.plan or _plan_of(v, nlp)) for k, v in schema.items()})


def may_be_planned(head: Span, tail: Span) -> bool:
    """Return whether the sentences of two mentions have a word such as "will", "bid" or "tried"."""
    starts = sentence_starts(head.doc)
    words = (token for span in (head, tail) for token in sentences_around(span, starts))
    return any(
        word.tag_ == "MD" or GOVERNING.get(lemma(word)) in ("uncertain", "negated") or _is_to(word)
        for word in words
    )


def is_state(head: Span, tail: Span) -> bool:
    """Return whether two mentions are linked by a word such as "owner", and by no event."""
    starts = sentence_starts(head.doc)
    statement = Statement(
        head, tail, sentences_around(head, starts) == sentences_around(tail, starts)
    )
    words = [word for word in statement.words if not statement.is_argument(word)]
    lasting = [word for word in words if _is_lasting(word)]
    others = (word for word in words if word not in lasting and lemma(word) != "be")
    return bool(lasting) and not any(word.pos_ in VERBS or is_event(word) for word in others)


def _is_to(word: Token) -> bool:
    return word.tag_ == "TO" and word.dep_ == "aux"


def _is_lasting(word: Token) -> bool:
    is_listed = lemma(word) in CLASSES["ties"] or not LASTING.isdisjoint(lemmas_in(lemma(word)))
    return is_listed and lemma(word) != "be" and word.pos_ != "ADP"


def _plan_of(relation: RelationType, nlp: Language) -> str:
    if nlp.lang != "en" or not relation.claim.startswith(_SUBJECT_FIRST):
        return ""
    subject, _, rest = relation.claim.split(" ", 2) if relation.claim.count(" ") > 1 else ("",) * 3
    text = relation.claim.replace("{head}", "Microsoft").replace("{tail}", "Google")
    (doc,) = run_components([p for _, p in nlp.pipeline if is_plain(p)], [nlp.make_doc(text)])
    verb = doc[1]
    is_act = verb.pos_ == "VERB" and verb.tag_ in ("VBD", "VBZ") and lemma(verb) not in LASTING
    return f"{subject} wants to {lemma(verb)} {rest}" if is_act and rest else ""
