"""Holds what all parts of a review share: the texts, the store, and the state derived from them."""

import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from typing import Any, TypeVar

from spacy.language import Language
from spacy.tokens import Doc, Span

from ..config.components import CLUSTERER, PROPAGATION, QUALIFIER
from ..config.settings.common import Settings
from ..corpus.running import run_components
from ..doc.label_set import LabelSet
from ..doc.schema import RelationType, Schema
from ..errors import ConfigError, ConflictError, InputError
from ..formats.record import is_unrelated
from ..labeling.events import with_plans
from ..labeling.labels import Label
from ..pipeline.cleaner import base_pipes
from ..pipeline.clusterer import CLUSTER_LABEL_WEIGHT, SpectralClusterer
from ..pipeline.judging import RelationJudge
from ..pipeline.lookup import components_of
from ..pipeline.propagation import LabelPropagation
from ..pipeline.qualifier import RelationQualifier
from ..util.words import one_line
from .active_learner import ActiveLearner
from .background import Job
from .catalog import Catalog
from .fixes import MentionFixes
from .members import ArgumentCounts
from .pair_ids import PairClaim, PairId, cluster_claims
from .relation_keys import RelationIdentity, identities, key_changes, relation_uses
from .store import ANSWER, CLUSTER, KEY, MENTION, NAME, RELATION, VERDICT, EntryKey, Store
from .texts import Texts
from .wording import read_sentence

T = TypeVar("T")

#: The kinds of entry that change what a model is trained on.
TRAINING_KINDS = (ANSWER, CLUSTER, MENTION, NAME, RELATION)
# Named clusters fill a relation's answers up to this many labels, and each gives at least a few.
LABELS_PER_RELATION, MIN_CLUSTER_LABELS = 15, 2
MAX_NAME = 80
#: The `source` of a label that is a user's answer, and not a weak label from a cluster.
ANSWERED = "answer"
NO_JUDGE = (
    "A draft needs English text and --optimize accuracy, with no --config, and with claims in any "
    "--schema."
)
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
        self.qualifier = RelationQualifier(nlp, QUALIFIER, Settings())
        #: What to call after each change, to wake the jobs in the background.
        self.listeners: list[Callable[[], None]] = []
        self.parsing = texts.parsing
        #: Parses the Docs that are still unread. The session gives it its steps, and starts it.
        self.reading: Job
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

        n_read, store = self.texts.n_read, self.store

        def build() -> Catalog:
            found, earlier = (
                list(self.texts.fixed(MentionFixes(store.entries))),
                self._previous("catalog"),
            )
            return Catalog(self.texts, found, self.clusterer.syntax, n_read, earlier)

        return self.cached("catalog", (store.revision(MENTION, NAME), n_read, self._added), build)

    @property
    def active_learner(self) -> ActiveLearner:
        """Return the active learner for the current catalog."""
        catalog, name = self.catalog, "active learner"
        earlier = self._previous(name)
        earlier = earlier if earlier and earlier.catalog.n_read == catalog.n_read else None
        return self.cached(name, catalog, lambda: ActiveLearner(self.learner, catalog, earlier))

    @property
    def type_counts(self) -> Counter[str]:
        """Count the mentions of each type."""
        catalog = self.catalog
        mentions = catalog.pairs.mentions
        return self.cached("types", catalog, lambda: Counter(span.label_ for span in mentions))

    @property
    def mention_types(self) -> set[str]:
        """Return the types that a mention has, or that the pipeline could give it."""
        finder = self.texts.candidates.finder
        own = self.cached(
            "pipeline's types", None, lambda: [*finder.base_types, *finder.terms.labels]
        )
        return {*self.type_counts, *own} - {""}

    @property
    def last_added(self) -> int:
        """Return the change that added the newest relation, or 0."""
        return max((self.identities[name].since for name in self.relations), default=0)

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
        store, schema = self.store, self.texts.candidates.schema
        return self.cached(
            "identities",
            store.revision(KEY, *TRAINING_KINDS),
            lambda: identities(store.entries, schema, 0),
        )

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

    def lost_at(self, pair_id: PairId) -> str | None:
        """Return what the pipeline lacks of a pair that the user added: a "name" or the "pair"."""
        return self._added.get(str(pair_id))

    def announce(self) -> None:
        """Wake the jobs in the background, as something has changed."""
        for listener in self.listeners:
            listener()

    def wait_until_read(self) -> None:
        self.reading.wait_until(lambda: self.texts.is_read)

    def parse(self, text: str) -> Doc:
        """Run the base pipeline on a text that the user typed."""
        pipes = base_pipes(pipe for _, pipe in self.nlp.pipeline)
        with self.parsing:
            return next(run_components(pipes, [self.nlp.make_doc(text)]))

    def read_sentence(self, sentence: str) -> tuple[str, RelationType]:
        """Return the name and the relation of a sentence that the user typed, for the judge."""
        if not components_of(self.nlp, RelationJudge):
            raise ConfigError(NO_JUDGE)
        name, relation = read_sentence(clean_input(sentence), self.mention_types)
        with self.parsing:
            return name, with_plans(Schema({name: relation}), self.nlp)[name]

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
        self.announce()
        return {"change": change}

    def named_clusters(self) -> list[dict[str, Any]]:
        """Return the clusters that give labels: those that have a name and are not discarded."""
        clusters = (cluster for _, cluster in self.store[CLUSTER].values())
        return [each for each in clusters if each["name"] and not each["is_discarded"]]

    @property
    def _added(self) -> dict[str, str]:
        """Return the `lost_at` of each decided pair that has one."""

        def collect() -> dict[str, str]:
            decisions = [(pair, answer) for pair, (_, answer) in self.store[ANSWER].items()]
            decisions += [(pair, v) for pair, (_, own) in self.store[VERDICT].items() for v in own]
            return {pair: each["lost_at"] for pair, each in decisions if "lost_at" in each}

        return self.cached("added pairs", self.store.revision(ANSWER, VERDICT), collect)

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
