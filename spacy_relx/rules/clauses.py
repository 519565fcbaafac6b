"""A sentence retold as plain clauses, for the kinds of rule that read text or spaCy's own parse.

"Quillon, a lab, was bought by Brantex" gives "Brantex bought Quillon" and "Quillon is a lab".
"""

from collections.abc import Iterator, Sequence
from itertools import islice, product
from typing import Any, NamedTuple

from spacy.tokens import Doc, Token

from .graph import IS, OBJECT, SUBJECT, Graph

MAX_PER_VERB = 16
_ASIDES = ("appos", "relcl", "acl:relcl", "acl", "conj", "cc", "punct", "advcl", "preconj")
_NOBODY: list[Token | None] = [None]
_FURTHER = ("prep", "prt", "attr", "acomp", "oprd", "dative", "obl", "xcomp")


class Clause(NamedTuple):
    """origins: for each token, its position in the original Doc."""

    doc: Doc
    origins: Sequence[int]


def plain_clauses(graph: Graph) -> Iterator[Clause]:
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
        # Its words that deny or doubt would be lost.
        if graph.words[node].partition("_")[0] != verb.lemma_.lower():
            continue
        rest = [(_phrase(c, graph), c.dep_) for c in verb.rights if c.dep_ in _FURTHER]
        for one, other in islice(
            product([*subjects] or _NOBODY, [*objects] or _NOBODY), MAX_PER_VERB
        ):
            first, second = (_phrase(t, graph, True) if t is not None else [] for t in (one, other))
            if first:
                yield _clause([(first, SUBJECT), ([verb], ""), (second, OBJECT), *rest])
            elif second:
                auxiliaries = [([c], c.dep_) for c in verb.lefts if c.dep_ == "auxpass"]
                yield _clause([(second, "nsubjpass"), *auxiliaries, ([verb], ""), *rest])


def _phrase(root: Token, graph: Graph, bare: bool = False) -> list[Token]:
    """The root, and then its subtree without asides. bare: of a name, only the name."""
    name, tokens = graph.names.get(root.i), [root]
    if bare and name is not None:
        return [root, *(token for token in name if token != root)]
    for token in tokens:
        own = graph.names.get(token.i, ())
        tokens += [c for c in token.children if c.dep_ not in _ASIDES or c in own or c.text == "-"]
    return tokens


def _clause(parts: Sequence[tuple[list[Token], str]], is_copula: bool = False) -> Clause:
    """parts: phrases, each with its function. That of the verb is empty."""
    tokens = [(token, phrase, dep) for phrase, dep in parts for token in sorted(phrase)]
    verb = next(n for n, (_, _, dep) in enumerate(tokens) if not dep)
    place = {(token.i, id(phrase)): n for n, (token, phrase, _) in enumerate(tokens)}
    rows = []
    for token, phrase, dep in tokens:
        head = place.get((token.head.i, id(phrase)), place[phrase[0].i, id(phrase)])
        link = (verb, dep or "ROOT") if token == phrase[0] else (head, token.dep_)
        entity = f"{token.ent_iob_}-{token.ent_type_}" if token.ent_type_ else "O"
        rows.append((token.text, token.lemma_, token.tag_, token.pos_, *link, entity))
    if is_copula:
        rows[verb] = "is", "be", "VBZ", "AUX", verb, "ROOT", "O"
    origins = [token.i for token, _, _ in tokens]
    spaces = [
        bool(token.whitespace_) or following != token.i + 1
        for (token, _, _), following in zip(tokens, [*origins[1:], -1], strict=True)
    ]
    words, lemmas, tags, pos, heads, deps, ents = map(list, zip(*rows, strict=True))
    annotations: dict[str, Any] = {
        "lemmas": lemmas,
        "tags": tags,
        "pos": pos,
        "heads": heads,
        "deps": deps,
    }
    return Clause(Doc(tokens[0][0].vocab, words, spaces, ents=ents, **annotations), origins)
