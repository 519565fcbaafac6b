"""Runs a set of feature groups on pairs. Nothing here is learned."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from spacy.tokens import Doc

from ..doc.token_vectors import has_token_vectors
from ..encoder.model import Encoder
from ..errors import ConfigError
from ..learn.kernels import KernelRows
from . import document, encoded, groups, kernel_groups, lexicons, positional, syntactic  # noqa: F401 - they register
from .batch import PairBatch
from .registry import FeatureGroup, Requirement, get_group
from .terms import Terms
from .vector_table import vector_samples

Block = list[Terms] | np.ndarray | KernelRows


@dataclass(frozen=True)
class Extractor:
    """Holds feature groups, and the keyword arguments that each is called with."""

    groups: Sequence[FeatureGroup]
    settings: Mapping[str, Mapping[str, Any]]
    encoder: Encoder | None = None

    @classmethod
    def of(
        cls,
        names: Sequence[str],
        settings: Mapping[str, Mapping[str, Any]],
        encoder: Encoder | None = None,
    ) -> "Extractor":
        return cls([get_group(name) for name in names], settings, encoder)

    def __call__(self, batch: PairBatch) -> dict[str, Block]:
        batch.encoder = self.encoder
        return {group.name: self._run(group, batch) for group in self.groups}

    @property
    def needs(self) -> set[Requirement]:
        return {need for group in self.groups for need in group.needs}

    def fingerprints(self, doc: Doc) -> Iterator[str]:
        """Yield a hash that changes whenever the same pair would get other features.

        A fitted model keeps the first. Any of them shows that a model fits: see `vector_samples`.
        """
        used = [(g.name, g.version, dict(self.settings.get(g.name, {}))) for g in self.groups]
        samples: Iterable[bytes] = [b""]
        if "vectors" in self.needs:
            samples = [b"transformer"] if has_token_vectors(doc) else vector_samples(doc.vocab)
        for sample in samples:
            digest = hashlib.sha256(json.dumps(used, sort_keys=True).encode() + sample)
            if "encoder" in self.needs and self.encoder:
                digest.update(self.encoder.card["digest"].encode())
            yield digest.hexdigest()[:16]

    def _run(self, group: FeatureGroup, batch: PairBatch) -> Block:
        """Call a group's function, and check what it returns."""
        features: Any = group.function(batch, **self.settings.get(group.name, {}))
        if isinstance(features, KernelRows):
            return features
        features = features if isinstance(features, np.ndarray) else list(features)
        if isinstance(features, np.ndarray):
            if features.ndim == 2 and len(features) == len(batch) and np.isfinite(features).all():
                return features.astype(np.float32, copy=False)
        elif all(isinstance(item, Terms) for item in features):
            return features
        elif len(features) == len(batch) and not any(isinstance(item, str) for item in features):
            return [Terms.from_strings(batch, group.name, features)]
        raise ConfigError(
            f"Feature group {group.name!r} must return a list of strings for each of the "
            f"{len(batch)} pairs, a list of Terms, or a finite array with a row for each pair."
        )


def provided_by(docs: Sequence[Doc], wanted: Iterable[Requirement]) -> set[Requirement]:
    """Return those of the wanted requirements that all of these Docs meet."""
    checks: dict[Requirement, Any] = {
        "tagger": lambda doc: doc.has_annotation("TAG") or doc.has_annotation("POS"),
        "parser": lambda doc: doc.has_annotation("DEP"),
        "vectors": lambda doc: doc.vocab.vectors.size or has_token_vectors(doc),
        "encoder": lambda doc: True,  # the featurizer sees to it
        "wordnet": lambda doc: doc.lang_ == "en",
    }
    return {need for need in wanted if all(map(checks[need], docs))}


def are_parsed(docs: Sequence[Doc]) -> bool:
    """Return whether all Docs have a parse, but for those of one token, which have no arc."""
    return bool(provided_by([doc for doc in docs if len(doc) > 1], ["parser"]))
