"""The `spectral_rel_clusterer` component."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from spacy.language import Language
from spacy.strings import get_string_id

from ..config.checks import make_part, refuse_unused
from ..config.components import CLUSTERER
from ..config.settings.clusterer import ClustererSettings
from ..corpus.corpus import Corpus
from ..corpus.limits import MAX_QUADRATIC_PAIRS, PairLimit
from ..doc.candidates import Pairs
from ..doc.relation import Relation
from ..errors import InputError, TrainingError, warn
from ..features import pair_syntax
from ..features.extractor import are_parsed
from ..features.registry import check_groups
from ..features.space import BATCH_PAIRS, FeatureSpace
from ..features.token_table import is_one_of
from ..formats.cluster_table import read_cluster_edits
from ..inspection.cluster import Cluster, leading, merged
from ..inspection.cluster_description import Members, describe
from ..labeling.labels import Label, Labels
from ..labeling.source import Supervision
from ..learn.clustering import ClusteringSettings, ClusterModel, PairInfo, fit_clusters
from ..learn.partitions import PARTITIONS, Markov
from ..learn.spectral import UNASSIGNED
from ..learn.vectors import Vectors, sample
from ..util.words import count
from .learner import PairLearner
from .stored import Upgrade

# What a cluster's label is worth beside a person's.
CLUSTER_LABEL_WEIGHT = 0.5
NOT_SAMPLED = "pairs beyond a random `max_pairs`, assigned but not clustered"


@dataclass(frozen=True)
class ClustererState:
    """Holds the fitted model, and the clusters as the user has edited them.

    mention_types: the types in the corpus, the commonest first.
    owners: for each of the model's outputs, the id of its cluster, or UNASSIGNED once dropped.
    next_id: the first id that no cluster has ever had.
    flipped: the outputs whose pairs have head and tail swapped, to agree with a merged cluster.
    """

    space: FeatureSpace
    model: ClusterModel
    is_parsed: bool
    mention_types: list[str]
    clusters: list[Cluster]
    owners: list[int]
    next_id: int
    flipped: list[int] = field(default_factory=list)


class SpectralClusterer(PairLearner):
    """Discovers relation types in unlabeled text. The settings are in docs/components.md."""

    settings: ClusteringSettings
    state: ClustererState
    state_type = ClustererState
    upgrades = (Upgrade(),)

    def __init__(self, nlp: Language, name: str, settings: ClustererSettings) -> None:
        partitioner = make_part(PARTITIONS, settings.partition, name, "partition")
        super().__init__(nlp, name, ClusteringSettings(**vars(settings), partitioner=partitioner))
        check_groups([*settings.weights, *settings.given_weights])
        if not isinstance(partitioner, Markov):
            reason = "unless `partition.name` is 'markov'"
            refuse_unused(settings, ["n_neighbors", "diffusion_time"], name, reason)
        self.syntax = pair_syntax.SyntaxFilter(
            settings.max_path_length, settings.value_types, settings.ignored_types
        )

    @property
    def clusters(self) -> list[Cluster]:
        """Return the clusters, from the largest to the smallest."""
        return sorted(self.state.clusters, key=lambda c: (-c.size, c.id)) if self.state else []

    @property
    def label_counts(self) -> dict[str, int]:
        counts: Counter[str] = Counter()
        for cluster in self.clusters:
            counts[cluster.label] += cluster.size
        return dict(counts)

    @property
    def limit(self) -> PairLimit | None:
        entity_pairs: set[int] = set()

        def compared(pairs: Pairs, is_parsed: bool) -> int:
            if is_parsed and len(pairs):
                pairs = self.syntax.select(pairs, are_parsed(pairs.docs))[1]
            else:
                pairs = pairs[pairs.given]
            if not self._pools_mentions or not len(pairs):
                return len(pairs)
            before = len(entity_pairs)
            entity_pairs.update(pair_syntax.entity_pairs(pairs).keys.tolist())
            return len(entity_pairs) - before

        kernels = [
            self.featurizer.has_kernel(each)
            for each in (self.settings.weights, self.settings.given_weights)
        ]
        is_quadratic = self.settings.partitioner.is_quadratic or any(kernels)
        if is_quadratic and self.settings.max_pairs > MAX_QUADRATIC_PAIRS:
            return PairLimit(self.name, CLUSTERER, count=compared)
        return None

    @property
    def named_types(self) -> set[str]:
        """Return the argument types of the named clusters."""
        return {name for cluster in self.clusters if cluster.is_named for name in cluster.types}

    def cluster(self, id: int) -> Cluster:
        """Return the cluster that has this id."""
        self.require_fitted()
        for cluster in self.state.clusters:
            if cluster.id == id:
                return cluster
        ids = sorted(cluster.id for cluster in self.state.clusters)
        raise InputError(f"No cluster has the id {id!r}. The ids are {ids}.", self.name)

    def rename_cluster(self, id: int, label: str) -> None:
        """Name a cluster. At the next `fit`, its pairs are labels for the supervised learners."""
        if not isinstance(label, str) or not label.strip():
            raise InputError(f"A cluster's name must be a word or phrase, not {label!r}.")
        self._replace([id], replace(self.cluster(id), label=label.strip(), is_named=True))

    def merge_clusters(self, ids: Iterable[int]) -> int:
        """Make several clusters into one, which keeps the first id. Returns that id.

        A cluster whose types run against those of the first named one is flipped to agree.
        """
        if not (ids := list(dict.fromkeys(ids))):
            raise InputError("Give the ids of the clusters to merge.")
        parts = [self.cluster(id) for id in ids]
        lead, flipped = leading(parts), set(self.state.flipped)
        for position, part in enumerate(parts):
            if part.runs_against(lead):
                warn(
                    f"Cluster {part.id} ran from {' to '.join(part.types)}, so it was flipped to "
                    f"merge with cluster {lead.id}, which runs from {' to '.join(lead.types)}."
                )
                parts[position] = part.flipped()
                flipped ^= {n for n, owner in enumerate(self.state.owners) if owner == part.id}
        self.state = replace(self.state, flipped=sorted(flipped))
        self._replace(ids, merged(parts))
        return ids[0]

    def drop_cluster(self, id: int) -> None:
        """Take a cluster's pairs as unrelated from now on."""
        self._replace([self.cluster(id).id], None)

    def apply_edits(self, path: str | os.PathLike[str]) -> None:
        """Name, merge and drop clusters as an edited `clusters.csv` says."""
        self.require_fitted()
        edits = read_cluster_edits(Path(path), {c.id: c.label for c in self.clusters})
        by_name: dict[str, list[int]] = {}
        for id, name in edits.items():
            if name is None:
                self.drop_cluster(id)
            else:
                self.rename_cluster(id, name)
                by_name.setdefault(name, []).append(id)
        for ids in by_name.values():
            self.merge_clusters(ids)

    def fit(self, corpus: Corpus, supervision: Supervision | None = None) -> None:
        with self.featurizer.encoding(corpus.resources.cache):
            self._fit(corpus)

    def _fit(self, corpus: Corpus) -> None:
        is_parsed = are_parsed(corpus.docs)
        _, pairs = self.syntax.select(corpus.pairs[~corpus.is_dev], is_parsed)
        if not len(pairs):
            linked = ", but none is closely linked in its sentence" if len(corpus.pairs) else ""
            raise TrainingError(
                f"There is nothing to cluster: {corpus.counts}{linked}.", corpus.name
            )
        random = np.random.default_rng(self.settings.seed)
        phrases = pair_syntax.phrases(pairs, is_parsed)
        support = pair_syntax.evidence_weights(pairs, phrases)
        chosen = pairs[rows := sample(np.arange(len(pairs)), self.settings.max_pairs, random)]
        corpus.skipped[NOT_SAMPLED] += len(pairs) - len(chosen)
        entities = pair_syntax.entity_pairs(chosen) if self._pools_mentions else None
        if limit := self.limit:
            limit.check(len(np.unique(entities.keys) if entities else chosen), corpus.name)
        is_given = chosen.are_mostly_given
        weights = self.settings.given_weights if is_given else self.settings.weights
        cache = self.featurizer.cache_for(self.nlp, corpus, weights)
        featurized = self.featurizer.fit_transform(chosen, weights, cache)
        space, vectors = featurized.space, featurized.vectors
        info = PairInfo(chosen.type_pairs()[1], None if is_given else support[rows], entities)
        model = fit_clusters(vectors, space.has_role("arguments"), info, self.settings)
        if not model.n_clusters:
            raise TrainingError(
                f"These settings make no cluster of {count(len(chosen), 'closely linked pair')}: "
                "too few recur, or have features in common. Give more text, lower `min_mentions` "
                "or the partition's `min_size`, or leave out --config.",
                corpus.name,
            )

        if self._is_edited:
            warn(f"{self.name} made new clusters, so the edits to the old ones are gone.")
        types = [name for name, _ in Counter(m.label_ for m in pairs.mentions).most_common()]
        first_id = self.state.next_id if self.state else 0
        ids = list(range(first_id, first_id + model.n_clusters))
        self.state = ClustererState(space, model, is_parsed, types, [], ids, ids[-1] + 1)
        members = Members(pairs, phrases, support, *map(np.array, self._assign(pairs)[:2]))
        clusters = describe(
            members, self.settings.naming, self.syntax.value_types, self.nlp.Defaults.stop_words
        )
        self.state = replace(self.state, clusters=clusters)
        if (wanted := self.settings.n_clusters) and len(self.clusters) < wanted:
            warn(
                f"{self.name} made {len(self.clusters)} clusters, not {wanted}: the "
                f"{len(pairs):,} pairs are too few or too alike to tell more apart."
            )

    def relations(self, pairs: Pairs) -> Iterator[tuple[int, Relation]]:
        rows, pairs = self._select(pairs)
        labels = {cluster.id: cluster.label for cluster in self.state.clusters}
        for index, (id, score, is_flipped) in enumerate(zip(*self._assign(pairs), strict=True)):
            if id in labels and score > 0 and score >= self.threshold_in_force:
                head, tail = pairs.spans(index)[:: -1 if is_flipped else 1]
                yield rows[index], Relation(head, tail, labels[id], score, self.name, "unknown", id)

    def as_labels(self, pairs: Pairs) -> Labels:
        """Label a named cluster's pairs with its name, and a dropped one's as unrelated."""
        rows, pairs = self._select(pairs)
        names = {c.id: c.label for c in self.state.clusters if c.is_named} | {UNASSIGNED: None}
        forward = (pairs.ends[:, 0] < pairs.ends[:, 1]).tolist()
        return Labels(
            [
                Label(
                    row, names[id], is_forward != is_flipped, score, CLUSTER_LABEL_WEIGHT, self.name
                )
                for row, is_forward, id, score, is_flipped in zip(
                    rows, forward, *self._assign(pairs), strict=True
                )
                if id in names and score
            ]
        )

    def embed(self, pairs: Pairs) -> Vectors:
        """Return the vectors by which pairs, each head first, are clustered."""
        return self.state.model.shared.extend(self.vectors(self.state.space, pairs))

    @property
    def _pools_mentions(self) -> bool:
        """Return whether all mentions of two names are clustered as one."""
        return self.settings.min_mentions is not None

    @property
    def _is_edited(self) -> bool:
        owners = self.state.owners if self.state else []
        return bool(self.named_types) or UNASSIGNED in owners or len(set(owners)) < len(owners)

    def _select(self, pairs: Pairs) -> tuple[list[int], Pairs]:
        """Return the rows of the closely linked pairs, and those pairs, each head first.

        Labels given since the clustering may have renamed the types, so these are named back.
        """
        known, types = self.state.mention_types, pairs.types
        renamed = self.candidates.finder.type_mapping.types
        for name in known:
            if (new := renamed.get(name, name)) not in known:
                types = np.where(is_one_of(types, [new]), np.uint64(get_string_id(name)), types)
        return self.syntax.select(replace(pairs, types=types), self.state.is_parsed)

    def _assign(self, pairs: Pairs) -> tuple[list[int], list[float], list[bool]]:
        """Return each pair's cluster, its score, and whether its head and tail are to be swapped.

        The score is 0 where nothing is near.
        """
        ids, owner = np.unique(self.state.owners, return_inverse=True)
        best, scores, are_flipped = [], [], []
        for batch in pairs.batches(BATCH_PAIRS):
            keys = pair_syntax.entity_pairs(batch).keys if self._pools_mentions else None
            shares = self.state.model.predict_proba(self.vectors(self.state.space, batch), keys)
            top = owner[shares.argmax(axis=1)]
            best += ids[top].tolist()
            scores += (shares * (owner == top[:, None])).sum(axis=1).clip(max=1).tolist()
            are_flipped += np.isin(shares.argmax(axis=1), self.state.flipped).tolist()
        return best, scores, are_flipped

    def _replace(self, ids: Sequence[int], cluster: Cluster | None) -> None:
        """Put one cluster in the place of several, or drop them if it is None."""
        kept = [other for other in self.state.clusters if other.id not in ids]
        new_owner = cluster.id if cluster else UNASSIGNED
        owners = [new_owner if owner in ids else owner for owner in self.state.owners]
        self.state = replace(self.state, clusters=[*kept, *filter(None, [cluster])], owners=owners)
