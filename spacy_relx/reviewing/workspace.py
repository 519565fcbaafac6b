"""What all parts of a review share: the texts, the store, and what follows from the two."""

import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from typing import Any, TypeVar

from spacy.language import Language
from spacy.tokens import Doc, Span

from ..config.components import CLUSTERER, PROPAGATION
from ..corpus.running import base_pipes, run_components
from ..doc.schema import Schema
from ..errors import ConflictError, InputError
from ..formats.record import is_unrelated
from ..labeling.labels import Label
from ..pipeline.clusterer import CLUSTER_LABEL_WEIGHT, SpectralClusterer
from ..pipeline.propagation import LabelPropagation
from ..util.words import one_line
from .active_learner import ActiveLearner
from .catalog import Catalog
from .directions import Arguments
from .fixes import Fixes
from .keys import Identity, identities, key_changes, uses
from .members import headed
from .places import Claim, Place
from .store import ANSWER, CLUSTER, MENTION, NAME, RELATION, Key, Store
from .texts import Texts

Value = TypeVar("Value")

#: The kinds of entry that a model learns from.
TEACHING = (ANSWER, CLUSTER, MENTION, NAME, RELATION)
ENOUGH_LABELS, LEAST_GUESSES = 15, 2
MAX_NAME = 80
ANSWERED = "answer"
NO_LONGER_A_PAIR = "This is no longer a pair: one of its names was changed."


def tidy(text: str) -> str:
    """What a user typed, on one line."""
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InputError(f"{text[:MAX_NAME]!r} has half of a surrogate pair.") from None
    return one_line(text)


class Workspace:
    def __init__(self, nlp: Language, texts: Texts, store: Store) -> None:
        learner, clusterer = nlp.get_pipe(PROPAGATION), nlp.get_pipe(CLUSTERER)
        assert isinstance(learner, LabelPropagation)
        assert isinstance(clusterer, SpectralClusterer)
        self.nlp, self.texts, self.store = nlp, texts, store
        self.learner, self.clusterer = learner, clusterer
        #: Set after each change, for whoever follows them.
        self.changed = threading.Event()
        #: spaCy's pipes, and its vocabulary, must not be written to by two threads.
        self.parsing = threading.Lock()
        self._kept: dict[str, tuple[object, Any]] = {}
        self._locks: dict[str, threading.Lock] = {}
        if keys := key_changes(store.entries, texts.candidates.schema, store.next_change):
            store.write(keys)

    def kept(self, name: str, revision: object, compute: Callable[[Any], Value]) -> Value:
        """Computed once for each revision, from the value of the one before, if any."""
        with self._locks.setdefault(name, threading.Lock()):
            if (last := self._kept.get(name)) is None or last[0] != revision:
                self._kept[name] = last = revision, compute(last and last[1])
            return last[1]

    @property
    def catalog(self) -> Catalog:
        def build(earlier: Catalog | None) -> Catalog:
            found = list(self.texts.fixed(Fixes(self.store.entries)))
            return Catalog(self.texts, found, self.clusterer.syntax, earlier)

        return self.kept("catalog", self.store.revision(MENTION, NAME), build)

    @property
    def guide(self) -> ActiveLearner:
        catalog = self.catalog
        return self.kept(
            "guide", catalog, lambda earlier: ActiveLearner(self.learner, catalog, earlier)
        )

    @property
    def relations(self) -> dict[str, dict[str, Any]]:
        """Each one's key and description, and whether it is symmetric, in the order of the keys."""
        return self.kept("relations", self.store.revision(*TEACHING), lambda _: self._relations())

    @property
    def schema(self) -> Schema:
        symmetric = [name for name, each in self.relations.items() if each["symmetric"]]
        return Schema(self.texts.candidates.schema, symmetric=symmetric)

    @property
    def identities(self) -> dict[str, Identity]:
        """Those of the relations, and of the names that discarded clusters hold on to."""
        return identities(self.store.entries, self.texts.candidates.schema, 0)

    @property
    def arguments(self) -> dict[str, Arguments]:
        """For each relation that has examples, their heads and tails."""

        def collect(_: object) -> dict[str, Arguments]:
            catalog, members = self.catalog, defaultdict(list)
            for label in self.labels(catalog):
                members[label.name].append((label.pair, label.forward))
            return {n: Arguments(headed(catalog, own)) for n, own in members.items() if n}

        return self.kept("arguments", self.store.revision(*TEACHING), collect)

    def answers(self) -> Iterator[Claim]:
        for subject, (_, answer) in self.store[ANSWER].items():
            yield Claim(Place.read(subject), answer["label"], answer["forward"])

    def labels(self, catalog: Catalog) -> list[Label]:
        """One for each usable answer, and for each other example of a named cluster."""
        schema, found = self.schema, []
        answers = [(claim, ANSWERED, 1.0) for claim in self.answers()]
        seen: set[int] = set()
        for claim, source, weight in (*answers, *self._guesses(catalog)):
            if (row := catalog.row(claim.place)) is None or row in seen:
                continue
            seen.add(row)
            if catalog.admits(schema, claim):
                found.append(Label(row, claim.label, claim.forward, 1.0, weight, source))
        return found

    def pair(self, written: str) -> tuple[Place, Span, Span]:
        """A candidate, by its id."""
        catalog, place = self.catalog, Place.read(written)
        if (row := catalog.row(place)) is None:
            raise ConflictError(NO_LONGER_A_PAIR)
        return place, *catalog.pairs.spans(row)

    def parse(self, text: str) -> Doc:
        pipes = base_pipes(pipe for _, pipe in self.nlp.pipeline)
        with self.parsing:
            return next(run_components(pipes, [self.nlp.make_doc(text)]))

    def relation_named(self, name: str) -> str:
        """The spelling of a relation that has this name already, or else the name made tidy."""
        name, schema = one_line(name), self.texts.candidates.schema
        name = next((each for each in self.identities if each.casefold() == name.casefold()), name)
        if not name or len(name) > MAX_NAME or is_unrelated(name) or not name.isprintable():
            raise InputError(
                f"A relation's name is a word or a few, such as works_for, not {name[:MAX_NAME]!r}."
            )
        if schema and name not in schema:
            raise InputError(f"The schema has no relation {name!r}. It has {', '.join(schema)}.")
        return name

    def write(
        self, values: Mapping[Key, Any], expected: Mapping[Key, int] | None = None
    ) -> dict[str, Any]:
        """Write one change. A relation gets its key in the change that first names it."""
        store = self.store
        with store.lock:
            now = store.next_change
            keys = key_changes(store.with_values(values, now), self.texts.candidates.schema, now)
            change = store.write({**values, **keys}, expected)
        self.changed.set()
        return {"change": change}

    def named_clusters(self) -> list[dict[str, Any]]:
        """Return the clusters that teach: those that have a name and are not discarded."""
        clusters = (cluster for _, cluster in self.store[CLUSTER].values())
        return [each for each in clusters if each["name"] and not each["is_discarded"]]

    def _guesses(self, catalog: Catalog) -> Iterator[tuple[Claim, str, float]]:
        """They give way to answers: many in one wording teach a model to find only that."""
        named = self.named_clusters()
        n_clusters = Counter(cluster["name"] for cluster in named)
        n_answers = Counter(claim.label for claim in self.answers())
        for cluster in named:
            name = cluster["name"]
            share = (ENOUGH_LABELS - n_answers[name]) // n_clusters[name]
            claims = (Claim(Place.read(each), name, way) for each, way in cluster["members"])
            present = (claim for claim in claims if catalog.row(claim.place) is not None)
            for claim in islice(present, min(max(share, LEAST_GUESSES), cluster["n_varied"])):
                yield claim, cluster["origin"], CLUSTER_LABEL_WEIGHT

    def _relations(self) -> dict[str, dict[str, Any]]:
        store = self.store
        answered = Counter(answer["label"] for _, answer in store[ANSWER].values())
        schema = self.texts.candidates.schema
        in_use = {*schema, *(name for _, name in uses(store.entries, with_discarded=False))}
        return {
            name: {
                "name": name,
                "key": identity.key,
                "description": schema[name].description if name in schema else "",
                "symmetric": name in schema.symmetric,
                **(store.value(RELATION, name) or {}),
                "version": store.version(RELATION, name),
                "n_answers": answered[name],
            }
            for name, identity in self.identities.items()
            if name in in_use
        }
