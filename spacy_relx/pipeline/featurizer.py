"""The `relation_featurizer` component."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc

from ..config.checks import check_keywords, refuse_unused
from ..config.settings.featurizer import FeaturizerSettings
from ..corpus.corpus import Corpus
from ..corpus.fit_cache import MIN_PAIRS, FitCache
from ..doc.candidates import Pairs
from ..errors import ConfigError, ModelError, TrainingError, warn
from ..features.encoding import HoldsEncoder
from ..features.extractor import Extractor, provided_by
from ..features.pooling import Pools
from ..features.registry import check_groups, get_group
from ..features.space import FeatureSpace
from ..learn.vectors import Vectors
from ..util.extras import require
from ..util.words import count


@dataclass(frozen=True)
class Featurized:
    """Holds a feature space, and the vectors of the pairs that it was fitted on."""

    space: FeatureSpace
    vectors: Vectors


class RelationFeaturizer(HoldsEncoder, Pipe):
    """Says how pairs are described. It computes features only when a learner asks for them.

    It learns nothing: each learner keeps the space that it was fitted in, so that fitting one
    cannot change another.
    """

    def __init__(self, name: str, settings: FeaturizerSettings) -> None:
        self.name, self.settings, self.encoder_settings = name, settings, settings.encoder
        check_groups([*settings.groups, *settings.document_groups, *settings.noun_groups])
        for group, arguments in settings.settings.items():
            function = get_group(group).function
            check_keywords(function, arguments, name, f"settings.{group}", skip=1)
        for group in settings.encoder.groups:
            if "encoder" not in get_group(group).needs:
                raise ConfigError(f"Weigh {group} in `groups`, not in `encoder.groups`.", name)
        if settings.similarity == "jensen_shannon":
            if settings.encoder.enabled:
                raise ConfigError("Jensen-Shannon takes no vectors: leave out --optimize accuracy.")
            refuse_unused(settings, ["normalize", "idf_power"], name, "on Jensen-Shannon")
        self._reported: set[str] = set()

    def __call__(self, doc: Doc) -> Doc:
        return doc

    def in_use(self, weights: Mapping[str, float]) -> dict[str, float]:
        """Return the groups that are on, with their weights, once a learner's override our own."""
        return {name: w for name, w in sorted({**self.settings.groups, **weights}.items()) if w > 0}

    def has_kernel(self, weights: Mapping[str, float]) -> bool:
        """Return whether any group that is on is a kernel. Raise if one cannot run."""
        kinds = {get_group(name).kernel for name in self.in_use(weights)} - {None}
        if "compiled" in kinds:
            require("numba")
        return bool(kinds)

    def fit_space(
        self, pairs: Pairs, weights: Mapping[str, float], without_encoder: bool = False
    ) -> FeatureSpace:
        """Fit a feature space on these pairs, from the groups that the pipeline lets run.

        weights: the learner's weights of groups, which override our own.
        without_encoder: whether to leave the encoder out.
        """
        weights = self.in_use(weights)
        if costly := [name for name in weights if "encoder" in get_group(name).needs]:
            raise ConfigError(
                f"Weigh {costly[0]} in `encoder.groups`, and enable the encoder.", self.name
            )
        of_nouns = weights.keys() & self.settings.noun_groups
        if weights.keys() > of_nouns and _are_names(pairs):
            weights = {name: weight for name, weight in weights.items() if name not in of_nouns}
        needs = Extractor.of(list(weights), {}).needs
        provided = provided_by(pairs.used_docs(), needs)
        usable = [name for name in weights if provided.issuperset(get_group(name).needs)]
        encoded = (
            {}
            if without_encoder
            else self._encoder_weights(pairs, sum(map(weights.__getitem__, usable)))
        )
        if not usable and not encoded:
            lacking = f" They need: {', '.join(sorted(needs - provided))}." if needs else ""
            raise ConfigError(f"No feature group is both on and able to run.{lacking}", self.name)
        if missing := needs - provided - self._reported:
            self._reported |= missing
            warn(
                f"The pipeline has no {' and no '.join(sorted(missing))}, so these feature groups "
                f"are left out: {', '.join(name for name in weights if name not in usable)}."
            )
        extractor = Extractor.of([*usable, *encoded], self.settings.settings, self.encoder)
        space = FeatureSpace.fit(extractor, weights | encoded, self.settings.weighting, pairs)
        if not (len(space.keys) or space.projections or any(g.kernel for g in extractor.groups)):
            least = count(self.settings.min_count, "pair")
            raise TrainingError(
                f"No feature is on {least} (`min_count`), of {len(pairs):,}.", self.name
            )
        return space

    def fit_transform(
        self,
        pairs: Pairs,
        weights: Mapping[str, float],
        cache: FitCache,
        without_encoder: bool = False,
        pools: Pools | None = None,
    ) -> Featurized:
        """Fit a space as `fit_space` does, and return it with the pairs' vectors.

        pools: if given, each pair gets the vector of its pool. The pairs must be `both_ways`.
        """

        def compute() -> Featurized:
            space = self.fit_space(pairs, weights, without_encoder)
            extractor = self.extractor_for(space, pairs)
            describe = partial(space.transform, extractor, stage="Describing pairs")
            return Featurized(
                space, pools.vectors(pairs[::2], describe) if pools else describe(pairs)
            )

        inputs = pairs, weights, without_encoder, pools and pools.pairs
        return cache.get_or_compute(Featurized, compute, *inputs)

    def cache_for(self, nlp: Language, corpus: Corpus, weights: Mapping[str, float]) -> FitCache:
        """Return the cache for what is fitted on these features, which may keep nothing.

        A user's own feature group may read anything, so its features are never kept.
        """
        modules = (str(get_group(name).function.__module__) for name in self.in_use(weights))
        is_ours = all(module.startswith("spacy_relx.") for module in modules)
        if not (corpus.resources.cache and is_ours and len(corpus.pairs) >= MIN_PAIRS):
            return FitCache()
        return FitCache.of(nlp, self.settings, self.encoder and self.encoder.card)

    def extractor_for(self, space: FeatureSpace, pairs: Pairs) -> Extractor:
        """Return the extractor of a fitted space, or raise if its features would now differ."""
        extractor = Extractor.of(list(space.weights), self.settings.settings, self.encoder)
        if missing := extractor.needs - provided_by(docs := pairs.used_docs(), extractor.needs):
            raise ModelError(
                f"The model was trained with {' and '.join(sorted(missing))} features, which this "
                "Doc lacks. Run the whole pipeline that it was trained with, or train it again."
            )
        if space.fingerprint not in extractor.fingerprints(docs[0]):
            raise ModelError(
                "The model was trained on other features: the word vectors, the transformer, the "
                "encoder, or a group's version or settings, have changed. Put them back, or train "
                "it again."
            )
        return extractor

    def _encoder_weights(self, pairs: Pairs, rest: float) -> dict[str, float]:
        """Return the weights of the encoder's groups, beside others whose weights sum to `rest`."""
        settings = self.encoder_settings
        share = settings.given_share if pairs.are_mostly_given else settings.share
        groups = {name: weight for name, weight in settings.groups.items() if weight and share}
        total = (rest or 1) * share / (1 - share) * settings.enabled
        return {name: total * w / sum(groups.values()) for name, w in groups.items() if total}


def _are_names(pairs: Pairs) -> bool:
    """Return whether these are mostly pairs of names in running text.

    There, two pairs with like arguments are seldom alike in being related: their contexts decide.
    """
    some = pairs[:: len(pairs) // 500 + 1]
    is_name = [[span[-1].pos_ == "PROPN" for span in some.spans(row)] for row in range(len(some))]
    return bool(not pairs.are_mostly_given and np.mean(is_name) > 0.5)
