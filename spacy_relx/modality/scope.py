"""Find the words that bear on a relation: those that link its arguments, and those above them.

Titles, appositions and relative clauses are taken for granted, so the search stops at them. In
"Mira, the CEO of Quillon, may not resign", nothing doubts that she leads it.
"""

from collections.abc import Iterator, Sequence

from spacy.tokens import Span, Token

from ..doc.sentences import is_sentence_end
from ..syntax.grammar import dependents, is_denied, parse_path
from ..syntax.labels import NOUNS, PLURALS, SUBJECTS, VERBS
from . import framing, governors, modifiers, tense
from .words import CLASSES, Cue, is_event, lemma

_TO_PARTICIPANTS = ("by", "with", "to", "as", "from", "into")
_OF_EXAMPLES = ("such", "other", "especially", "particularly", "notably")


def cues_of(head: Span, tail: Span) -> list[Cue] | None:
    """Return the reasons not to assert a relation, or None if no sentence holds both mentions."""
    first, second = sorted((head, tail), key=lambda span: span.start)
    up, top, down = parse_path(first.root, second.root)
    between = first.doc[first.end : max(first.end, second.start)]
    if top is not None:
        found = list(_in_one_tree(top, (up, down), (first, second)))
        verbs = (token for token in (top, *up, *down) if token.pos_ in VERBS)
        if not any(verb.tag_ == "VBN" or tense.is_finite(verb) for verb in verbs):
            found += framing.missed_by_the_parser(between)
    elif any(map(is_sentence_end, between)):
        return None
    else:
        found = list(_in_two_trees((first.root, second.root), between))
    if len(between) and tense.is_under_way(between[0]):  # "approved Brantex buying Quillon"
        found.append(Cue(between.start, "uncertain"))
    return _with_denials(found, (first, second))


def cues_of_clause(mention: Span) -> list[Cue]:
    """Return the reasons not to assert what the clause around a mention says of it."""
    above = [mention.root, *mention.root.ancestors]
    verb = next((token for token in above if token.pos_ in VERBS), above[-1])
    found = list(_from_clause(verb, [mention]))
    found += [each for noun in above[1 : above.index(verb)] for each in modifiers.on_name(noun)]
    return _with_denials(found, [mention])


def _with_denials(cues: Sequence[Cue], arguments: Sequence[Span]) -> list[Cue]:
    """Return the cues that are not part of an argument, and a denial as in "not in Oslo"."""
    found = [each for each in cues if not any(_belongs_to(each, span) for span in arguments)]
    if not any(each.kind == "negated" for each in found):
        found += [Cue(span.start, "negated") for span in arguments if is_denied(span.root)]
    return found


def _belongs_to(cue: Cue, argument: Span) -> bool:
    """Recognize the "or" of "Black or White", and the "film" of "starred in the film Epitaph"."""
    token = argument.doc[cue.position]
    if argument.start <= cue.position < argument.end:
        is_title = len(argument) > 1 and argument[0].is_title and argument[-1].is_title
        return bool(cue.word) or (is_title and (token.pos_ in ("VERB", "CCONJ")))
    return (
        cue.word in CLASSES["stories"] and token.is_ancestor(argument.root) and token.dep_ == "pobj"
    )


def _in_one_tree(
    top: Token, branches: Sequence[list[Token]], arguments: Sequence[Span]
) -> Iterator[Cue]:
    path = [*branches[0], *branches[1]]
    is_list = _lists_examples(path) or any(token.lower_ == "such" for token in top.lefts)
    if is_list and not any(token.pos_ in VERBS for token in (top, *path)):
        return
    for token in path:
        if token.head != top or token.dep_ != "conj":
            yield from modifiers.alternatives(token)
    # The other argument may only lend a clause its subject: "Born in Oslo, she never returned."
    clauses = [token for token in path if governors.stands_apart(token)]
    for branch in branches:
        for token in branch:
            if token in clauses:
                yield from _from_clause(token, arguments)
                break
            if not _only_introduces(token, branch, top):
                yield from modifiers.cues_on(token)
            yield from governors.on_path(token, top, token == branch[0])
    if clauses:
        if top.pos_ in NOUNS and top not in [span.root for span in arguments]:
            yield from modifiers.cues_on(top)
    elif top.pos_ in VERBS and not _has_loose_apposition(top, branches):
        yield from _from_clause(top, arguments)
    elif any(span.start <= top.i < span.end for span in arguments):
        yield from _from_name(top, path, arguments)
    elif top.pos_ not in (*NOUNS, *VERBS) or _is_named_after(top, branches):
        yield from _from_clause(top, arguments)
    elif top.pos_ in NOUNS:
        yield from modifiers.cues_on(top)


def _from_name(name: Token, path: Sequence[Token], arguments: Sequence[Span]) -> Iterator[Cue]:
    """Judge an argument on which the other hangs.

    That is a title or the like, which is taken for granted, unless the parse is a known mistake.
    """
    link = path[-1] if path else name
    is_pair = name.head.lower_ == "between" and name.pos_ == "NOUN"
    is_pair &= any(dependents(token, "cc") for token in path)
    if is_pair or _are_joint_subjects(path) or _is_bare_subject(name):
        yield from _from_clause(name, arguments)
    elif link.lower_ in _TO_PARTICIPANTS and name.dep_ == "pobj" and is_event(name.head.head):
        # In "the takeover of Quillon by Brantex", "by" is often hung on Quillon.
        yield from _from_clause(name.head.head, arguments)
    elif name.dep_ == "dobj" and (link.lower_ == "as" or _is_bare_role(link, name)):
        # In "named Mira (as) the CEO of Quillon", the role is often hung on Mira.
        yield from governors.unless_appointing(name.head)
        yield from _from_clause(name.head, arguments)
    elif link.pos_ == "VERB" and name.dep_ == "ROOT":
        # A headline is often taken for a noun phrase: "Brantex buying Quillon?"
        yield from framing.around(link, arguments[0][0], arguments[-1])
    elif _is_closely_linked(path):
        yield from modifiers.on_name(name)


def _in_two_trees(roots: Sequence[Token], between: Span) -> Iterator[Cue]:
    """Judge a sentence that the parser broke in two: both parts, and every word in between."""
    for root in roots:
        yield from _from_clause(root, [between])
    yield from framing.missed_by_the_parser(between)
    if sum(token.pos_ == "VERB" for token in between) > 1:  # One may govern the other.
        yield Cue(between.start, "uncertain")


def _from_clause(word: Token, arguments: Sequence[Span]) -> Iterator[Cue]:
    """Yield the cues of a word, and of each word above it that its truth depends on."""
    yield from modifiers.cues_on(word)
    if word.pos_ in VERBS:
        yield from modifiers.alternatives(word)
    while word.head != word and not framing.follows_label(word):
        step = governors.step_up(word)
        yield from step.cues
        if step.governor is None:
            return
        word = step.governor
        if word.pos_ in VERBS:
            yield from modifiers.alternatives(word)
    yield from framing.around(word, arguments[0][0] if len(arguments[0]) else word, arguments[-1])


def _only_introduces(token: Token, branch: Sequence[Token], top: Token) -> bool:
    """Return whether the token is the argument itself, or a title as in "The ex-teacher, Mira,"."""
    below = branch[: branch.index(token)]
    is_title = top.pos_ in VERBS and token.dep_ in SUBJECTS
    return not below or (is_title and all(each.dep_ == "appos" for each in below))


def _lists_examples(path: Sequence[Token]) -> bool:
    """Return whether the path gives examples, all of which hold: "such as Halden or Norvik"."""
    return any(
        (token.lower_ in ("including", "like") and token.head.pos_ in NOUNS)
        or any(child.lower_ in _OF_EXAMPLES for child in token.lefts)
        for token in path
    )


def _are_joint_subjects(path: Sequence[Token]) -> bool:
    """Return whether only the verb relates the two: "Mira and Oren may marry"."""
    is_joined = all(t.dep_ == "conj" for t in path) or [t.lower_ for t in path[1:]] == ["with"]
    has_title = any(child.dep_ in ("poss", "amod") for token in path for child in token.lefts)
    return bool(path) and is_joined and not has_title


def _is_bare_subject(name: Token) -> bool:
    """Recognize "Is Mira the CEO of Quillon?", whose predicate parsers take for an apposition."""
    verb = name.head
    is_bare = name.dep_ == "nsubj" and not dependents(verb, "attr", "acomp", "expl", "ccomp")
    return (
        lemma(verb) == "be"
        and verb.i < name.i
        and is_bare
        and name.right_edge
        >= max(token for token in verb.subtree if not token.is_punct and not token.is_space)
    )


def _is_bare_role(noun: Token, name: Token) -> bool:
    """Return whether an apposition follows a name with no comma, as a real one does not."""
    return noun.dep_ == "appos" and noun.left_edge.i == name.i + 1 and noun.left_edge.is_alpha


def _is_closely_linked(path: Sequence[Token]) -> bool:
    """Return whether one argument directly modifies the other: "former Quillon chief Mira"."""
    return all(token.dep_ in ("compound", "nmod") for token in path) and any(
        not token.ent_type for token in path
    )


def _is_named_after(noun: Token, branches: Sequence[list[Token]]) -> bool:
    """Return whether the noun is the relation: "Brantex's takeover of", "a link between"."""
    links = [branch[-1] for branch in branches]
    if any(link.dep_ == "appos" for link in links):
        return False
    if lemma(noun) in CLASSES["ties"]:
        return True
    is_single = noun.tag_ not in PLURALS
    return is_event(noun) and is_single and not any(link.lower_ in ("in", "at") for link in links)


def _has_loose_apposition(verb: Token, branches: Sequence[list[Token]]) -> bool:
    """Recognize a title that is hung on the verb: "A director of Quillon, Mira may resign"."""
    links = [branch[-1] for branch in branches if branch]
    fronted = [link for link in links if link.pos_ in NOUNS and link.i < verb.i]
    if len(fronted) == 2 and dependents(verb, *SUBJECTS):
        return any(token.text == "," for token in verb.doc[fronted[0].i : fronted[1].i])
    return any(link.dep_ == "appos" for link in links)
