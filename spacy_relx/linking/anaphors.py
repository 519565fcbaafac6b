"""Telling whether "it" or "the company" refers back to something that the text has mentioned."""

from collections.abc import Iterator, Sequence

from spacy.attrs import LOWER
from spacy.tokens import Doc, Span, Token

from ..doc.wordnet import sense
from ..mentions.spans import in_text_order
from ..syntax.grammar import dependents
from ..syntax.labels import NOMINAL_SUBJECTS
from .antecedents import PRONOUNS, SAYING
from .kinds import FIRMS
from .pronouns import tokens_with
from .resolver import ORGANIZATION, PERSON, LinkOptions

ARTICLES, NEUTER = ("the", "this"), ("it", "its")
#: The words with which a mention begins if it refers back.
FIRST_WORDS = frozenset((*PRONOUNS, *ARTICLES, *NEUTER))
# The noun that describes a name is mostly within so many tokens after it.
_REACH = 8


def is_referring(pronoun: Token) -> bool:
    """Return whether "it" stands for a thing, unlike that of "it is clear that" or "it rains".

    As an object, it stands for an event or a clause too often.
    """
    if pronoun.dep_ not in NOMINAL_SUBJECTS:
        return pronoun.dep_ == "poss"
    verb = pronoun.head
    if sense(verb.lemma_, "v")[:1] == ("verb.weather",):
        return False
    is_evaluative = verb.lemma_ in ("be", "become", "take", "seem", "remain")
    clauses = dependents(verb, "ccomp", "csubj", *(("xcomp",) if is_evaluative else ()))
    return not clauses or (verb.lemma_ in SAYING and pronoun.dep_ == "nsubj")


def needs_antecedent(noun: Token) -> bool:
    """Return whether a definite noun leaves open which one it is.

    "The company" does, and "the company that Mira founded" and "the company Hexal" do not.
    """
    if noun.dep_ in ("attr", "appos", "compound", "nmod", "oprd", "npadvmod"):
        return False
    for following in noun.doc[noun.i + 1 : noun.i + 2]:
        if following.pos_ in ("NOUN", "PROPN") or following.lower_ in ("of", "behind", "-"):
            return False
        if following.text != "," and dependents(noun, "relcl", "acl"):
            return False
    return not dependents(noun, "appos")


def possible_anaphors(doc: Doc, mentions: Sequence[Span], options: LinkOptions) -> Iterator[Span]:
    """Yield what may refer back in a Doc that is not parsed, with its likely type.

    That is each "It", and "the" with a word that has stood in or near a name.
    """
    waiting = [
        each for each in in_text_order(mentions)[::-1] if each[-1].is_title or each[-1].is_upper
    ]
    labels: dict[str, int] = {}
    for word in tokens_with(doc, LOWER, (*ARTICLES, "it")):
        while waiting and waiting[-1].end <= word.i:
            mention = waiting.pop()
            near = doc[max(mention.start - 1, 0) : mention.end + _REACH]
            for each in near:
                labels.setdefault(each.lower_, mention.label)
            if (category := options.category(mention)) == ORGANIZATION:
                labels |= dict.fromkeys((*FIRMS, "It"), mention.label)
            elif category != PERSON:
                labels.setdefault("It", mention.label)
        is_pronoun = word.lower_ == "it"
        span = doc[word.i : word.i + (1 if is_pronoun else 2)]
        key = word.text if is_pronoun else span[-1].lower_
        if key in labels and (key == "It" or not (span[-1].is_stop or span[-1].ent_type)):
            yield Span(doc, span.start, span.end, labels[key])
