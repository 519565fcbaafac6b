"""Rewrites a sentence as plain clauses, for the rules that read text or spaCy's own parse.

"Quillon, a lab, was bought by Brantex" gives "Brantex bought Quillon" and "Quillon is a lab".
"""

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise, product
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span, Token

from .grammar import hedges
from .graph import IS, Graph
from .labels import OBJECT, PASSIVE_AUXILIARIES, PASSIVE_SUBJECT, PREDICATES, RELATIVES, SUBJECT

MAX_PER_VERB = 16
# A plain clause leaves out the dependents with these labels, and keeps the verb's complements.
_ASIDES = ("appos", *RELATIVES, "acl", "conj", "cc", "punct", "advcl", "preconj")
_NO_ARGUMENT: list[Token | None] = [None]
_COMPLEMENTS = ("prep", "prt", *PREDICATES, "dative", "obl", "xcomp")


class Clause(NamedTuple):
    """Holds a clause, and for each of its tokens the position in the original Doc."""

    doc: Doc | Span
    origins: Sequence[int]


def plain_clauses(graph: Graph) -> Iterator[Clause]:
    """Yield a clause for each subject and object of each verb, and for each described name."""
    doc = graph.doc
    for node, steps in graph.steps.items():
        subjects, objects, descriptions = (
            [doc[other] for label, other in steps if label == f">{role}"]
            for role in (SUBJECT, OBJECT, IS)
        )
        for description in descriptions if node in graph.names else ():
            parts = [(_phrase(doc[node], graph, True), SUBJECT), ([doc[node]], "")]
            yield _clause([*parts, (_phrase(description, graph), "attr")], is_copula=True)
        verb = doc[node]
        # A plain clause would lose the words that deny or doubt the verb.
        if graph.with_hedges and hedges(verb):
            continue
        rest = [(_phrase(c, graph), c.dep_) for c in verb.rights if c.dep_ in _COMPLEMENTS]
        combinations = product([*subjects] or _NO_ARGUMENT, [*objects] or _NO_ARGUMENT)
        for one, other in islice(combinations, MAX_PER_VERB):
            first, second = (_phrase(t, graph, True) if t is not None else [] for t in (one, other))
            if first:
                yield _clause([(first, SUBJECT), ([verb], ""), (second, OBJECT), *rest])
            elif second:
                auxiliaries = [([c], c.dep_) for c in verb.lefts if c.dep_ in PASSIVE_AUXILIARIES]
                yield _clause([(second, PASSIVE_SUBJECT), *auxiliaries, ([verb], ""), *rest])


def _phrase(root: Token, graph: Graph, bare: bool = False) -> list[Token]:
    """Return the root, and then its subtree without asides. With `bare`, a name stands alone."""
    name, tokens = graph.names.get(root.i), [root]
    if bare and name is not None:
        return [root, *(token for token in name if token != root)]
    for token in tokens:
        own = graph.names.get(token.i, ())
        tokens += [c for c in token.children if c.dep_ not in _ASIDES or c in own or c.text == "-"]
    return tokens


def _clause(parts: Sequence[tuple[list[Token], str]], is_copula: bool = False) -> Clause:
    """Join phrases into a clause. Each has a dependency label, which is empty for the verb."""
    members = [(token, phrase, dep) for phrase, dep in parts for token in sorted(phrase)]
    verb = next(n for n, (_, _, dep) in enumerate(members) if not dep)
    position = {(token.i, id(phrase)): n for n, (token, phrase, _) in enumerate(members)}
    arcs = []
    for token, phrase, dep in members:
        if token == phrase[0]:
            arcs.append((verb, dep or "ROOT"))
        else:
            # A token whose head was left out hangs from the root of its phrase.
            root = position[phrase[0].i, id(phrase)]
            arcs.append((position.get((token.head.i, id(phrase)), root), token.dep_))
    tokens = [token for token, _, _ in members]
    return Clause(_doc_of(tokens, arcs, verb if is_copula else None), [token.i for token in tokens])


def copy_of(span: Span) -> Doc:
    """Copy a span into a Doc. `Span.as_doc` would take time in proportion to the whole Doc."""
    heads = (token.head.i if span.start <= token.head.i < span.end else token.i for token in span)
    return _doc_of(list(span), [(h - span.start, t.dep_) for h, t in zip(heads, span, strict=True)])


def _doc_of(
    tokens: Sequence[Token], arcs: Sequence[tuple[int, str]], copula: int | None = None
) -> Doc:
    """Make a Doc of some tokens, with a new parse.

    arcs: each token's head and label.
    copula: the position of a token to write as "is".
    """
    rows = []
    for token in tokens:
        entity = f"{token.ent_iob_}-{token.ent_type_}" if token.ent_type_ else "O"
        rows.append((token.text, token.lemma_, token.tag_, token.pos_, str(token.morph), entity))
    if copula is not None:
        rows[copula] = "is", "be", "VBZ", "AUX", "", "O"
    spaces = [bool(one.whitespace_) or other.i != one.i + 1 for one, other in pairwise(tokens)]
    names = "words", "lemmas", "tags", "pos", "morphs", "ents", "heads", "deps"
    columns = (*zip(*rows, strict=True), *zip(*arcs, strict=True))
    annotations: dict[str, Any] = dict(zip(names, map(list, columns), strict=True))
    return Doc(tokens[0].vocab, spaces=[*spaces, False], **annotations)
