"""Parses and matches patterns over a `Graph`, such as `head <nsubj found|establish >dobj tail`."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from ..errors import InputError
from ..syntax.graph import GRAMMATICAL_LINKS, IS, Graph
from ..syntax.labels import AGENT_PREPOSITION, OBJECT, PASSIVE_SUBJECT

HEAD, TAIL, ANY = "head", "tail", "*"
MAX_LINKS = 5
# The graph has no links with these labels, since it rewrites them.
_REWRITTEN = frozenset(
    (
        *("subj", "obj", PASSIVE_SUBJECT, AGENT_PREPOSITION, "prep", "pobj"),
        *("acl", "relcl", "amod", "advmod", "compound", "nmod"),
    )
)
_REVERSED = str.maketrans("<>", "><")

#: A node, the links that may be taken from it, each with its direction, and the node they reach.
PathStep = tuple[str, frozenset[str], str]


@dataclass(frozen=True)
class PathPattern:
    """Matches a chain of words and links, with any branches, from a head to a tail.

    steps: each begins at `head`, or at a node that an earlier one reached.
    """

    steps: Sequence[PathStep]

    @classmethod
    def parse(cls, text: str) -> "PathPattern":
        """Read a path as a user writes it, or raise an InputError that says what is wrong."""
        return cls(_ordered_from_head(_read_steps(text)))

    @cached_property
    def needs(self) -> list[frozenset[str]]:
        """Return sets of words, such that a sentence can match only if it has one of each."""
        links = (frozenset(label[1:] for label in labels) for _, labels, _ in self.steps)
        prepositions = filter(GRAMMATICAL_LINKS.isdisjoint, links)
        return [*(words for _, words, _ in self._tests.values() if words), *prepositions]

    @cached_property
    def _tests(self) -> dict[str, tuple[str, frozenset[str], frozenset[str]]]:
        """Return each node's name, and the words and tags that it allows. Empty sets allow any."""
        tests = {}
        for node in (node for start, _, end in self.steps for node in (start, end)):
            name, tags = _name(node), node.partition("/")[2]
            is_wildcard = name in (HEAD, TAIL) or name.startswith(ANY)
            words = () if is_wildcard else name.lower().replace('"', "").split("|")
            tests[node] = name, frozenset(words), frozenset(filter(None, tags.split("|")))
        return tests

    def tails(self, graph: Graph, head: int) -> Iterator[int]:
        """Yield the tail of each match that starts at this head token."""
        return (bound[TAIL] for bound in self._extend(graph, {HEAD: head}, 0))

    def _extend(
        self, graph: Graph, bound: Mapping[str, int], done: int
    ) -> Iterator[Mapping[str, int]]:
        """Yield each way to complete a partial match, by backtracking.

        bound: the token of each node that is matched so far, by its name.
        done: how many steps are matched so far.
        """
        if done == len(self.steps):
            yield bound
            return
        start, labels, end = self.steps[done]
        here, name = bound[self._tests[start][0]], self._tests[end][0]
        if not self._matches_node(graph, start, here):
            return
        for label, node in graph.steps.get(here, ()):
            if label not in labels:
                continue
            is_free = bound[name] == node if name in bound else node not in bound.values()
            if is_free and self._matches_node(graph, end, node):
                yield from self._extend(graph, {**bound, name: node}, done + 1)

    def _matches_node(self, graph: Graph, node: str, token: int) -> bool:
        _, words, tags = self._tests[node]
        if words and words.isdisjoint(graph.words(token)):
            return False
        return not tags or graph.has_tag(token, tags)


def _read_steps(text: str) -> list[PathStep]:
    """Return the steps of a path's chains, in the order and direction in which they are written."""
    steps: list[PathStep] = []
    n_stars = 0
    for chain in map(str.split, text.split(";")):
        nodes, links = chain[0::2], chain[1::2]
        is_link = [part[0] in "<>" and len(part) > 1 for part in chain]
        if len(nodes) != len(links) + 1 or is_link != [n % 2 == 1 for n in range(len(chain))]:
            raise InputError("A path is words and links in turn: head <nsubj buy >dobj tail.")
        for number, node in enumerate(nodes):
            if _name(node) == ANY:
                # Each star is a word of its own, but one that opens a branch is the last one again.
                opens_branch = number == 0 and bool(steps)
                n_stars += not opens_branch
                nodes[number] = f"{ANY}{n_stars}{node[1:]}"
        for start, link, end in zip(nodes, links, nodes[1:], strict=False):
            direction, labels = link[0], link[1:].split("|")
            if wrong := _REWRITTEN.intersection(labels):
                raise InputError(
                    f"There is no link {min(wrong)!r}. Use nsubj and dobj as in the active, "
                    "mod for a modifier, and a preposition itself: >of."
                )
            steps.append((start, frozenset(direction + label for label in labels), end))
    return steps


def _ordered_from_head(steps: Sequence[PathStep]) -> list[PathStep]:
    """Order and reverse steps so that each begins at the head, or at a node reached before."""
    left, ordered, reached = list(steps), [], {HEAD}
    while step := next((s for s in left if reached & {_name(s[0]), _name(s[2])}), None):
        left.remove(step)
        start, labels, end = step
        if _name(start) not in reached:
            step = end, frozenset(label.translate(_REVERSED) for label in labels), start
        ordered.append(step)
        reached |= {_name(start), _name(end)}
    if left or TAIL not in reached:
        raise InputError("A path must join `head`, `tail` and all its words to each other.")
    return ordered


def path_between(graph: Graph, head: int, tail: int, through: Collection[int] = ()) -> str | None:
    """Write the shortest path between two tokens as a pattern, or return None if there is none.

    It branches to the object of a verb on it, as in "has a hub at", and to the tokens `through`.
    """
    names = {head: HEAD, tail: TAIL}
    if head == tail or not (chains := [_shortest_route(graph, [head], tail)])[0]:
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
            chains.append(_shortest_route(graph, nodes, goal))
            nodes += [node for _, node in chains[-1][1:]]
    for node in nodes:
        word = ANY if node in graph.names else graph.word(node)
        names.setdefault(node, f'"{word}"' if word in (HEAD, TAIL) else word)
    is_writable = all(name and not set(name) & set(" \n\t;/|<>") for name in names.values())
    if not all(chains) or len(set(names.values())) < len(names) or not is_writable:
        return None
    return "; ".join(" ".join(f"{link} {names[n]}".strip() for link, n in c) for c in chains)


def _shortest_route(graph: Graph, starts: Sequence[int], goal: int) -> list[tuple[str, int]]:
    """Return the links from one of `starts` to the goal, each with the node that it reaches.

    The route opens with its start, under an empty link. It is empty if over `MAX_LINKS` are needed.
    """
    routes = {start: [("", start)] for start in starts}
    for node in (queue := list(starts)):
        if node == goal:
            return routes[node]
        if len(routes[node]) > MAX_LINKS:
            continue
        for link, other in graph.steps.get(node, ()):
            if other not in routes and link != f"<{IS}" and link[1:].replace("_", "").isalpha():
                routes[other] = [*routes[node], (link, other)]
                queue.append(other)
    return []


def _name(node: str) -> str:
    """Return a node as written, without the tags after its slash."""
    return node.partition("/")[0]
