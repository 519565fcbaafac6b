"""Defines feature groups of constituents, constructions and semantic roles.

They follow Kambhatla (2004) and Zhou et al. (2005), unless they name another source.
"""

from collections.abc import Iterator

from ..config.ranges import CountOrZero
from ..syntax.labels import (
    AGENT_NOUN,
    AGENT_PREPOSITION,
    OBJECTS,
    PASSIVE_SUBJECTS,
    POSSESSIVES,
    SUBJECT,
)
from .instances import Argument, Instance, Parse, each_pair, split_at_ancestor
from .registry import feature_group

_CONSTRUCTIONS = {
    "appos": "apposition",
    "conj": "coordination",
    **dict.fromkeys(POSSESSIVES, "possessive"),
    **dict.fromkeys(("compound", "amod", "nmod"), "premodifier"),
}
_ROLES = {
    **dict.fromkeys((SUBJECT, AGENT_NOUN), "agent"),
    **dict.fromkeys((*OBJECTS, *PASSIVE_SUBJECTS), "patient"),
    **dict.fromkeys(("dative", "iobj"), "recipient"),
}
# A word in one of these functions takes the role of its head.
_TRANSPARENT = ("conj", "appos", "compound", "flat")


@feature_group("governors", needs=["parser"])
@each_pair
def governors(pair: Instance) -> Iterator[str]:
    """Yield the word that governs each mention, with the mention's type and with its head."""
    parse = pair.parse
    for argument in pair.arguments:
        governor = parse.words[parse.heads[argument.head]]
        yield f"{argument.role} {argument.type} under {governor}"
        yield f"{argument.role} {parse.words[argument.head]} under {governor}"


@feature_group("half_paths", needs=["parser"])
@each_pair
def half_paths(pair: Instance) -> Iterator[str]:
    """Yield the dependency labels from each mention up to the common ancestor, and their number."""
    parse = pair.parse
    up, top, down = split_at_ancestor(
        *(parse.path_to_root(argument.head) for argument in pair.arguments)
    )
    ancestor = "nothing" if top is None else parse.lemmas[top]
    for argument, tokens in zip(pair.arguments, (up, down[::-1]), strict=True):
        labels = " ".join(parse.deps[token] for token in tokens)
        yield f"{argument.role} {argument.type} by {labels}"
        yield f"{argument.role} by {labels} to {ancestor}"
    yield from (f"length {len(up) + len(down)}", f"length {len(up) + len(down)} {pair.types}")


@feature_group("constituent_path", needs=["tagger", "parser"])
@each_pair
def constituent_path(pair: Instance) -> Iterator[str]:
    """Yield the phrase labels up from one mention and down to the other, also with the top word."""
    parse = pair.parse
    up, top, down = split_at_ancestor(
        *(parse.constituents(argument.head) for argument in pair.arguments)
    )
    steps = [*(f"{p.label}↑" for p in up), top.label if top else "", *(f"↓{p.label}" for p in down)]
    yield from ((path := "".join(steps)), f"{path} {pair.types}")
    if top:
        yield f"{path} {parse.lemmas[top.head]}"


@feature_group("constituent_chains", needs=["tagger", "parser"])
@each_pair
def constituent_chains(pair: Instance) -> Iterator[str]:
    """Yield the phrase labels from the root down to each mention."""
    for argument in pair.arguments:
        phrases = pair.parse.constituents(argument.head)
        yield f"{argument.role} {'/'.join(phrase.label for phrase in reversed(phrases))}"


@feature_group("constructions", needs=["parser"])
@each_pair
def constructions(pair: Instance) -> Iterator[str]:
    """Yield the construction that joins the mentions directly, such as an apposition.

    The others are a possessive, a premodifier, coordination and a preposition.
    """
    parse = pair.parse
    for lower, upper in (pair.arguments, pair.arguments[::-1]):
        dep, head = parse.deps[lower.head], parse.heads[lower.head]
        if head in upper.tokens and dep in _CONSTRUCTIONS:
            found = f"{_CONSTRUCTIONS[dep]} under the {upper.role}"
        elif dep == "pobj" and parse.heads[head] in upper.tokens:
            found = f"preposition under the {upper.role}"
        else:
            continue
        yield from (found, f"{found} {pair.types}")
    if any(parse.deps[token] == "appos" for token in pair.path):
        yield f"through an apposition {pair.types}"


@feature_group("semantic_roles", needs=["parser"], role="wording")
@each_pair
def semantic_roles(pair: Instance) -> Iterator[str]:
    """Yield each mention's role, such as agent or patient, and the predicate that gives it."""
    found = [_role(pair.parse, argument) for argument in pair.arguments]
    for argument, (role, predicate) in zip(pair.arguments, found, strict=True):
        if role:
            yield f"{argument.role} {role}"
            yield f"{argument.role} {role} of {pair.parse.lemmas[predicate]}"
    (one, predicate), (other, its_predicate) = found
    if one and other and predicate == its_predicate:
        yield f"{one} and {other} {pair.types}"
        yield f"{one} and {other} of {pair.parse.lemmas[predicate]}"


def _role(parse: Parse, argument: Argument) -> tuple[str | None, int]:
    """Return an argument's semantic role, if it has one, and the token of its predicate.

    After a preposition other than the passive's "by", the role is that preposition.
    """
    chain = parse.path_to_root(argument.head)
    token = next((each for each in chain if parse.deps[each] not in _TRANSPARENT), chain[-1])
    dep, head = parse.deps[token], parse.heads[token]
    if dep == "pobj":
        is_agent = parse.deps[head] == AGENT_PREPOSITION
        return "agent" if is_agent else parse.words[head], parse.heads[head]
    return _ROLES.get(dep), head


@feature_group("conjunctions", needs=["tagger", "parser"], role="wording")
@each_pair
def conjunctions(pair: Instance, window: CountOrZero = 2) -> Iterator[str]:
    """Yield whole contexts with both types, which are rare but precise (Mintz et al., 2009)."""
    parse, (first, second) = pair.parse, pair.in_text_order
    between = " ".join(f"{parse.words[token]}/{parse.pos[token]}" for token in pair.between)
    for size in range(window + 1):
        before, after = (
            " ".join(parse.words[t] for t in side(size)) for side in (pair.before, pair.after)
        )
        yield f"{before} [{first.type}] {between} [{second.type}] {after}"
    up, top, down = split_at_ancestor(
        parse.path_to_root(first.head), parse.path_to_root(second.head)
    )
    nodes = [*up, *([] if top is None else [top]), *down]
    names = {first.head: f"[{first.type}]", second.head: f"[{second.type}]"}
    path = " ".join(
        f"{names.get(t, parse.words[t])}/{'top' if t == top else parse.deps[t]}" for t in nodes
    )
    yield path
    for argument in (first, second):
        beside = (t for t in parse.children[argument.head] if t not in (*nodes, *argument.tokens))
        yield from (f"{path} {argument.role} {parse.words[token]}" for token in beside)
