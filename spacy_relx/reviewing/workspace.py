"""Holds what all parts of a review share: the texts, the store, and the state derived from them."""

import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from typing import Any, TypeVar

from spacy.language import Language
from spacy.tokens import Doc, Span

from ..config.components import CLUSTERER, PROPAGATION
from ..corpus.running import run_components
from ..doc.label_set import LabelSet
from ..doc.schema import Schema
from ..errors import ConflictError, InputError
from ..formats.record import is_unrelated
from ..labeling.labels import Label
from ..pipeline.cleaner import base_pipes
from ..pipeline.clusterer import CLUSTER_LABEL_WEIGHT, SpectralClusterer
from ..pipeline.propagation import LabelPropagation
from ..util.words import one_line
from .active_learner import ActiveLearner
from .catalog import Catalog
from .fixes import MentionFixes
from .members import ArgumentCounts
from .pair_ids import PairClaim, PairId, cluster_claims
from .relation_keys import RelationIdentity, identities, key_changes, relation_uses
from .store import ANSWER, CLUSTER, MENTION, NAME, RELATION, EntryKey, Store
from .texts import Texts

T = TypeVar("T")

#: The kinds of entry that change what a model is trained on.
TRAINING_KINDS = (ANSWER, CLUSTER, MENTION, NAME, RELATION)
# Named clusters fill a relation's answers up to this many labels, and each gives at least a few.
LABELS_PER_RELATION, MIN_CLUSTER_LABELS = 15, 2
MAX_NAME = 80
#: The `source` of a label that is a user's answer, and not a weak label from a cluster.
ANSWERED = "answer"
NO_LONGER_A_PAIR = "This is no longer a pair: one of its names was changed."


def clean_input(text: str) -> str:
    """Return what a user typed on one line, or raise an InputError if it is not valid Unicode."""
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InputError(
            f"{text[:MAX_NAME]!r} has a broken character (a lone surrogate). Type it again."
        ) from None
    return one_line(text)


class Workspace:
    """Derives the current pairs, relations and labels from the store, and writes changes to it.

    Each derived value is cached until an entry that it depends on changes.
    """

    def __init__(self, nlp: Language, texts: Texts, store: Store) -> None:
        learner, clusterer = nlp.get_pipe(PROPAGATION), nlp.get_pipe(CLUSTERER)
        assert isinstance(learner, LabelPropagation)
        assert isinstance(clusterer, SpectralClusterer)
        self.nlp, self.texts, self.store = nlp, texts, store
        self.learner, self.clusterer = learner, clusterer
        #: Set after each change, to wake the thread that refits the active learner.
        self.changed = threading.Event()
        #: spaCy's pipes, and its vocabulary, must not be written to by two threads.
        self.parsing = threading.Lock()
        self._cache: dict[str, tuple[object, Any]] = {}
        self._locks: dict[str, threading.Lock] = {}
        if keys := key_changes(store.entries, texts.candidates.schema, store.next_change):
            store.write(keys)

    def cached(self, name: str, revision: object, compute: Callable[[], T]) -> T:
        """Return the value cached under this name, computing it again if `revision` has changed."""
        with self._locks.setdefault(name, threading.Lock()):
            if (last := self._cache.get(name)) is None or last[0] != revision:
                self._cache[name] = last = revision, compute()
            return last[1]

    @property
    def catalog(self) -> Catalog:
        """Return the candidate pairs, with the user's fixes to mentions applied."""

        def build() -> Catalog:
            found = list(self.texts.fixed(MentionFixes(self.store.entries)))
            return Catalog(self.texts, found, self.clusterer.syntax, self._previous("catalog"))

        return self.cached("catalog", self.store.revision(MENTION, NAME), build)

    @property
    def active_learner(self) -> ActiveLearner:
        """Return the active learner for the current catalog."""
        catalog, name = self.catalog, "active learner"
        return self.cached(
            name, catalog, lambda: ActiveLearner(self.learner, catalog, self._previous(name))
        )

    @property
    def relations(self) -> dict[str, dict[str, Any]]:
        """Return the relations in use by name, in key order, each as the page gets it."""
        return self.cached("relations", self.store.revision(*TRAINING_KINDS), self._relations)

    @property
    def schema(self) -> Schema:
        """Return the recipe's schema, with the relations that the user has marked as symmetric."""
        symmetric = [name for name, each in self.relations.items() if each["symmetric"]]
        return Schema(self.texts.candidates.schema, symmetric=symmetric)

    @property
    def identities(self) -> dict[str, RelationIdentity]:
        """Return the identity of each relation, also of one that only a discarded cluster has."""
        return identities(self.store.entries, self.texts.candidates.schema, 0)

    @property
    def arguments(self) -> dict[str, ArgumentCounts]:
        """Return the counts of heads and tails for each relation that has examples."""

        def collect() -> dict[str, ArgumentCounts]:
            catalog, members = self.catalog, defaultdict(list)
            for label in self.labels(catalog):
                if label.name:
                    members[label.name].append((label.pair, label.forward))
            return {name: ArgumentCounts(catalog, own) for name, own in members.items()}

        return self.cached("arguments", self.store.revision(*TRAINING_KINDS), collect)

    def answers(self) -> Iterator[PairClaim]:
        """Yield the user's answers, the oldest first."""
        for subject, (_, answer) in self.store[ANSWER].items():
            yield PairClaim(PairId.parse(subject), answer["label"], answer["forward"])

    def labels(self, catalog: Catalog) -> list[Label]:
        """Return the training labels: the usable answers, and weak labels from named clusters."""
        schema, found = self.schema, []
        answers = [(claim, ANSWERED, 1.0) for claim in self.answers()]
        seen: set[int] = set()
        for claim, source, weight in (*answers, *self._cluster_labels(catalog)):
            if (row := catalog.row(claim.pair_id)) is None or row in seen:
                continue
            seen.add(row)
            if catalog.admits(schema, claim):
                found.append(Label(row, claim.label, claim.forward, 1.0, weight, source))
        return found

    def pair(self, subject: str) -> tuple[PairId, Span, Span]:
        """Return the id and the two mentions of a pair, or raise if it is no longer a candidate."""
        catalog, pair_id = self.catalog, PairId.parse(subject)
        if (row := catalog.row(pair_id)) is None:
            raise ConflictError(NO_LONGER_A_PAIR)
        return pair_id, *catalog.pairs.spans(row)

    def parse(self, text: str) -> Doc:
        """Run the base pipeline on a text that the user typed."""
        pipes = base_pipes(pipe for _, pipe in self.nlp.pipeline)
        with self.parsing:
            return next(run_components(pipes, [self.nlp.make_doc(text)]))

    def relation_named(self, name: str) -> str:
        """Check a relation's name, and return it as an existing relation spells it, if any does."""
        name, schema = one_line(name), self.texts.candidates.schema
        name = LabelSet(self.identities).spelling(name)
        if not name or len(name) > MAX_NAME or is_unrelated(name) or not name.isprintable():
            raise InputError(
                f"{name[:MAX_NAME]!r} cannot name a relation. Use a few words, such as works_for."
            )
        if schema and name not in schema:
            raise InputError(f"The schema has no relation {name!r}. It has {', '.join(schema)}.")
        return name

    def write(
        self, values: Mapping[EntryKey, Any], expected: Mapping[EntryKey, int] | None = None
    ) -> dict[str, Any]:
        """Write one change, and return `{"change": id}`.

        A relation gets its number key in the change that first names it.

        expected: the versions that the writer saw, as for `Store.write`.
        """
        store = self.store
        with store.lock:
            now = store.next_change
            keys = key_changes(store.with_values(values, now), self.texts.candidates.schema, now)
            change = store.write({**values, **keys}, expected)
        self.changed.set()
        return {"change": change}

    def named_clusters(self) -> list[dict[str, Any]]:
        """Return the clusters that give labels: those that have a name and are not discarded."""
        clusters = (cluster for _, cluster in self.store[CLUSTER].values())
        return [each for each in clusters if each["name"] and not each["is_discarded"]]

    def _previous(self, name: str) -> Any:
        """Return the cached value that is being replaced, or None."""
        return self._cache.get(name, (None, None))[1]

    def _cluster_labels(self, catalog: Catalog) -> Iterator[tuple[PairClaim, str, float]]:
        """Yield weak labels from the named clusters, each with its source and weight.

        They give way to answers, because a model that is trained on many examples of one phrase
        learns to find only that phrase.
        """
        named = self.named_clusters()
        n_clusters = Counter(cluster["name"] for cluster in named)
        n_answers = Counter(claim.label for claim in self.answers())
        for cluster in named:
            name = cluster["name"]
            share = (LABELS_PER_RELATION - n_answers[name]) // n_clusters[name]
            n_labels = min(max(share, MIN_CLUSTER_LABELS), cluster["n_varied"])
            present = (claim for claim in cluster_claims(cluster) if claim.pair_id in catalog)
            for claim in islice(present, n_labels):
                yield claim, cluster["origin"], CLUSTER_LABEL_WEIGHT

    def _relations(self) -> dict[str, dict[str, Any]]:
        store = self.store
        answered = Counter(answer["label"] for _, answer in store[ANSWER].values())
        schema = self.texts.candidates.schema
        in_use = {
            *schema,
            *(name for _, name in relation_uses(store.entries, with_discarded=False)),
        }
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
