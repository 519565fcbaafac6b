"""Patterns over a `Graph`, written as chains: `head <nsubj found|establish >dobj tail`."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from ..errors import InputError
from ..syntax.graph import GRAMMATICAL_LINKS, IS, Graph
from ..syntax.labels import AGENT_PREPOSITION, OBJECT, PASSIVE_SUBJECT

HEAD, TAIL, ANY = "head", "tail", "*"
MAX_LINKS = 5
_REWRITTEN = frozenset(
    (
        *("subj", "obj", PASSIVE_SUBJECT, AGENT_PREPOSITION, "prep", "pobj"),
        *("acl", "relcl", "amod", "advmod", "compound", "nmod"),
    )
)
_TURNED = str.maketrans("<>", "><")

#: A node, the links that may be taken from it, each with its direction, and the node they reach.
Step = tuple[str, frozenset[str], str]


@dataclass(frozen=True)
class Path:
    """steps: each begins at `head`, or at a node that an earlier one reached."""

    steps: Sequence[Step]

    @classmethod
    def parse(cls, text: str) -> "Path":
        open_steps: list[Step] = []
        n_stars = 0
        for chain in map(str.split, text.split(";")):
            nodes, links = chain[0::2], chain[1::2]
            is_link = [part[0] in "<>" and len(part) > 1 for part in chain]
            if len(nodes) != len(links) + 1 or is_link != [n % 2 == 1 for n in range(len(chain))]:
                raise InputError("A path is words and links in turn: head <nsubj buy >dobj tail.")
            for number, node in enumerate(nodes):
                if _name(node) == ANY:  # each is another word, but a branch begins at the last
                    n_stars += bool(number or not open_steps)
                    nodes[number] = f"{ANY}{n_stars}{node[1:]}"
            for start, link, end in zip(nodes, links, nodes[1:], strict=False):
                if wrong := _REWRITTEN.intersection(link[1:].split("|")):
                    raise InputError(
                        f"There is no link {min(wrong)!r}. Use nsubj and dobj as in the active, "
                        "mod for a modifier, and a preposition itself: >of."
                    )
                labels = frozenset(link[0] + label for label in link[1:].split("|"))
                open_steps.append((start, labels, end))
        names = [_name(node) for start, _, end in open_steps for node in (start, end)]
        steps, reached = [], {HEAD}
        while step := next((s for s in open_steps if reached & {_name(s[0]), _name(s[2])}), None):
            open_steps.remove(step)
            start, labels, end = step
            turned = end, frozenset(label.translate(_TURNED) for label in labels), start
            steps.append(step if _name(start) in reached else turned)
            reached |= {_name(start), _name(end)}
        if open_steps or TAIL not in names:
            raise InputError("A path must join `head`, `tail` and all its words to each other.")
        return cls(steps)

    @cached_property
    def needs(self) -> list[frozenset[str]]:
        """Return sets of words, such that a sentence can match only if it has one of each."""
        links = (frozenset(label[1:] for label in labels) for _, labels, _ in self.steps)
        prepositions = filter(GRAMMATICAL_LINKS.isdisjoint, links)
        return [*(words for _, words, _ in self._tests.values() if words), *prepositions]

    @cached_property
    def _tests(self) -> dict[str, tuple[str, frozenset[str], frozenset[str]]]:
        """For each node: its name, and the words and the tags that it allows, if not all."""
        tests = {}
        for node in (node for start, _, end in self.steps for node in (start, end)):
            name, tags = _name(node), node.partition("/")[2]
            words = (
                ()
                if name in (HEAD, TAIL) or name.startswith(ANY)
                else name.lower().replace('"', "").split("|")
            )
            tests[node] = name, frozenset(words), frozenset(filter(None, tags.split("|")))
        return tests

    def tails(self, graph: Graph, head: int) -> Iterator[int]:
        return (bound[TAIL] for bound in self._extend(graph, {HEAD: head}, 0))

    def _extend(
        self, graph: Graph, bound: Mapping[str, int], done: int
    ) -> Iterator[Mapping[str, int]]:
        if done == len(self.steps):
            yield bound
            return
        start, labels, end = self.steps[done]
        here, name = bound[self._tests[start][0]], self._tests[end][0]
        for label, node in graph.steps.get(here, ()) if self._fits(graph, start, here) else ():
            if label not in labels:
                continue
            is_free = bound[name] == node if name in bound else node not in bound.values()
            if is_free and self._fits(graph, end, node):
                yield from self._extend(graph, {**bound, name: node}, done + 1)

    def _fits(self, graph: Graph, node: str, token: int) -> bool:
        _, words, tags = self._tests[node]
        return (not words or graph.word(token) in words) and (
            not tags or graph.doc[token].tag_ in tags
        )


def path_between(graph: Graph, head: int, tail: int, through: Collection[int] = ()) -> str | None:
    """The shortest path, with the objects of its verbs ("has a hub at") and the nodes `through`."""
    names = {head: HEAD, tail: TAIL}
    if head == tail or not (chains := [_route(graph, [head], tail)])[0]:
        return None
    nodes = [node for _, node in chains[0]]
    objects = [
        node
        for verb in nodes[1:-1]
        if all(node not in nodes for label, node in graph.steps[verb] if label == f">{OBJECT}")
        for label, node in graph.steps[verb]
        if label == f">{OBJECT}" and graph.doc[node].pos_ == "NOUN" and graph.doc[node].i > verb
    ]
    for goal in (*objects[:1], *through):
        if goal not in nodes:
            chains.append(_route(graph, nodes, goal))
            nodes += [node for _, node in chains[-1][1:]]
    for node in nodes:
        word = ANY if node in graph.names else graph.word(node)
        names.setdefault(node, f'"{word}"' if word in (HEAD, TAIL) else word)
    is_writable = all(name and not set(name) & set(" \n\t;/|<>") for name in names.values())
    if not all(chains) or len(set(names.values())) < len(names) or not is_writable:
        return None
    return "; ".join(" ".join(f"{link} {names[n]}".strip() for link, n in c) for c in chains)


def _route(graph: Graph, starts: Sequence[int], goal: int) -> list[tuple[str, int]]:
    """Links and the nodes that they reach, from one of `starts`. Empty if there is no short one."""
    routes = {start: [("", start)] for start in starts}
    for node in (queue := list(starts)):
        if node == goal:
            return routes[node]
        for link, other in graph.steps.get(node, ()) if len(routes[node]) <= MAX_LINKS else ():
            if other not in routes and link != f"<{IS}" and link[1:].replace("_", "").isalpha():
                routes[other] = [*routes[node], (link, other)]
                queue.append(other)
    return []


def _name(node: str) -> str:
    return node.partition("/")[0]
