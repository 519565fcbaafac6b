"""Treats a claim that one party did something to another, such as "bought", as news reports it.

An entailment model refuses the claim where the text says "agreed to buy" or "a bid for", and so it
is asked about the plan too. It accepts the claim on slight grounds, such as "owns", and so the
parse has a say.
"""

from dataclasses import replace

from spacy.language import Language
from spacy.tokens import Span, Token

from ..corpus.parsing import is_plain
from ..corpus.running import run_components
from ..doc.schema import RelationType, Schema
from ..doc.sentences import sentence_starts, sentences_around, within
from ..modality.tense import is_infinitive
from ..modality.words import CLASSES, GOVERNING, is_event, lemma, lemmas_in
from ..qualifiers.statement import Statement
from ..qualifiers.words import LASTING
from ..syntax.grammar import dependents
from ..syntax.graph import Graph
from ..syntax.implied import BUYING
from ..syntax.labels import OBJECT, OBJECTS, SUBJECT, VERBS

#: What the parse adds to the log-odds of an event: if it has the claim's verb between the two;
#: if it speaks against the event; and otherwise, for two parties of one type. Those have many
#: dealings that resemble the event, as a merger or a settlement does a purchase.
SPELLED_OUT, IMPLAUSIBLE, UNSUPPORTED = 3.0, -3.0, -1.5
_PURCHASES = {*BUYING, "buy_out", "buy_up", "snap_up", "take_over"}


def with_plans(schema: Schema, nlp: Language) -> Schema:
    """Give a `plan` to each relation whose claim has the form "{head} bought {tail}"."""
    return Schema({k: replace(v, plan=v.plan or _plan_of(v, nlp)) for k, v in schema.items()})


def may_be_planned(head: Span, tail: Span) -> bool:
    """Return whether the sentences of two mentions have a word such as "will", "bid" or "tried"."""
    starts = sentence_starts(head.doc)
    return any(
        word.tag_ == "MD" or GOVERNING.get(lemma(word)) == "uncertain" or is_infinitive(word)
        for span in (head, tail)
        for word in sentences_around(span, starts)
    )


def support_of_parse(head: Span, tail: Span, plan: str) -> float:
    """Return what to add to the log-odds of an event between two mentions."""
    doer, other = (head, tail) if plan.index("{head}") < plan.index("{tail}") else (tail, head)
    sentence = sentences_around(other, sentence_starts(head.doc))
    subjects, are_peers = _subjects(sentence, doer, other, plan), head.label == tail.label
    if doer.root in subjects:
        return SPELLED_OUT
    # In "It also bought Quillon", only the judge can tell who did.
    has_open_subject = any(map(_is_anaphor, subjects))
    if not sentence.start <= doer.start < sentence.end:
        return SPELLED_OUT if has_open_subject and doer < other else IMPLAUSIBLE * are_peers
    if _is_state(Statement(head, tail, True)) or _only_describes(other.root):
        return IMPLAUSIBLE
    return UNSUPPORTED * (are_peers and not has_open_subject)


def _subjects(sentence: Span, doer: Span, other: Span, plan: str) -> list[Token]:
    """Return the subjects of the plan's verb, wherever it has the other party as its object."""
    verbs = set(plan.split()) if _PURCHASES.isdisjoint(plan.split()) else _PURCHASES
    graph = Graph(sentence, within([doer, other] if doer < other else [other, doer], sentence))
    graph = (graph.with_implied() or graph).without_hedges()
    return [
        sentence.doc[subject]
        for link, verb in graph.steps.get(other.root.i, ())
        if link == f"<{OBJECT}" and not verbs.isdisjoint(graph.words(verb))
        for role, subject in graph.steps[verb]
        if role == f">{SUBJECT}"
    ]


def _is_anaphor(word: Token) -> bool:
    """Recognize "it" and "the firm", unless a name follows them."""
    is_definite = word.pos_ == "NOUN" and word.left_edge.lower_ == "the"
    return word.tag_ in ("PRP", "PRP$") or (is_definite and not dependents(word, "appos"))


def _is_state(statement: Statement) -> bool:
    """Return whether two mentions are linked by a word such as "owner", and by no event."""
    words = [w for w in statement.words if not statement.is_argument(w) and lemma(w) != "be"]
    others = [word for word in words if word.pos_ == "ADP" or not _is_lasting(word)]
    return others != words and not any(word.pos_ in VERBS or is_event(word) for word in others)


def _is_lasting(word: Token) -> bool:
    return lemma(word) in CLASSES["ties"] or not LASTING.isdisjoint(lemmas_in(lemma(word)))


def _only_describes(name: Token) -> bool:
    """Tell "bought a Quillon unit" from "bought the Quillon unit", of which that is the name."""
    if name.dep_ != "compound" or is_event(name.head):
        return False
    return not any(each.lower_ in ("the", "its", "their") for each in name.head.lefts)


def _plan_of(relation: RelationType, nlp: Language) -> str:
    subject, *words = relation.claim.split() or [""]
    if nlp.lang != "en" or subject not in ("{head}", "{tail}") or len(words) < 2:
        return ""
    text = relation.claim.replace("{head}", "Microsoft").replace("{tail}", "Google")
    (doc,) = run_components([p for _, p in nlp.pipeline if is_plain(p)], [nlp.make_doc(text)])
    verb = doc[1]
    # The present tense says what holds in general, as in "causes" or "supplies", and a text states
    # that in many looser ways, such as "associated with". Only a purchase is always one act.
    is_act = (verb.tag_ == "VBD" and lemma(verb) not in LASTING) or lemma(verb) in BUYING
    objects = {
        token.text for noun in dependents(verb, *OBJECTS) for token in (noun, *noun.children)
    }
    if not is_act or objects.isdisjoint(("Microsoft", "Google")):
        return ""
    return " ".join([subject, "wants to", lemma(verb), *words[1:]])
