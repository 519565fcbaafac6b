"""The base of the components that are fitted on a corpus and decide on candidate pairs."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import registry

from ..config.components import FEATURIZER, INITIALIZER
from ..config.settings.common import Settings
from ..corpus.corpus import Corpus
from ..corpus.limits import PairLimit
from ..doc.candidates import Pairs
from ..doc.extensions import check_extension
from ..doc.relation import Relation
from ..errors import ModelError, warn
from ..features.encoding import SERVING_LIBRARIES
from ..features.prediction import PREDICT_PAIRS
from ..features.registry import get_group
from ..features.space import FeatureSpace
from ..features.token_table import TokenTable
from ..labeling.source import Supervision
from ..learn.vectors import Vectors
from .featurizer import RelationFeaturizer
from .lookup import components_of, upstream
from .stored import Stored
from .writer import RelationWriter


class PairLearner(Stored, RelationWriter):
    """A component that is fitted in one go on a corpus, and writes relations.

    A subclass defines `fit`, which sets `state`, and `relations`.
    """

    def __init__(self, nlp: Language, name: str, settings: Settings) -> None:
        super().__init__(nlp, name, settings)
        self.state: Any = None

    def fit(self, corpus: Corpus, supervision: Supervision) -> None:
        """Learn from a parsed corpus and its labels. Users call `spacy_relx.fit` instead."""
        raise NotImplementedError

    def relations(self, pairs: Pairs) -> Iterable[tuple[int, Relation]]:
        """Return the relations in one of the `batches`, each with its pair's row."""
        raise NotImplementedError

    def batches(self, pairs: Pairs) -> Iterable[Pairs]:
        """Split pairs into the batches that are decided on together."""
        return pairs.batches(PREDICT_PAIRS)

    @property
    def label_counts(self) -> dict[str, int]:
        """Return how many pairs of the training corpus had each label."""
        raise NotImplementedError

    @property
    def limit(self) -> PairLimit | None:
        """Return the limit on the number of pairs, if the method is quadratic by nature."""
        return None

    @property
    def libraries(self) -> list[str]:
        """Return the optional libraries that the fitted model needs."""
        names = self.state.space.weights if self.state else ()
        compiled = ["numba"] if any(get_group(n).kernel == "compiled" for n in names) else []
        return compiled + ([*SERVING_LIBRARIES.values()] if self.featurizer.encoder else [])

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.label_counts) if self.state else ()

    @property
    def featurizer(self) -> RelationFeaturizer:
        return upstream(self.nlp, self, RelationFeaturizer, FEATURIZER)

    def encoding(self, cache: bool) -> AbstractContextManager[Any]:
        """Open a block for fitting, in which the frozen encoder is ready if there is one."""
        return self.featurizer.encoding(cache)

    def predict(self, docs: Sequence[Doc]) -> list[list[Relation]]:
        check_extension()
        found: list[list[Relation]] = [[] for _ in docs]
        if self.state is None and any(
            other.state for other in components_of(self.nlp, PairLearner)
        ):
            warn(f"{self.name} is not trained yet, so it adds no relations.")
            return found
        self.require_fitted()
        for pairs in self.batches(Pairs.of(docs)):
            doc_index = pairs.doc_index
            for row, relation in self.relations(pairs):
                found[doc_index[row]].append(relation)
        return found

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
        labeled: str | None = None,
        unlabeled: str | None = None,
        seeds: str | None = None,
        kb: str | None = None,
        aliases: str | None = None,
    ) -> None:
        """Fit on the examples, or on the paths in `[initialize.components]`."""
        self.nlp = nlp or self.nlp
        examples = get_examples() if get_examples else ()
        initialize = registry.misc.get(INITIALIZER)()
        initialize(self, examples, labeled, unlabeled, seeds=seeds, kb=kb, aliases=aliases)

    def check_pipeline(self) -> None:
        """Raise if a component that this one needs is not before it, or a library is missing."""
        self.drop_retired_settings(refuse=True)
        _ = self.candidates, self.featurizer, self.limit

    def require_fitted(self) -> None:
        if self.state is None:
            raise ModelError(f"{self.name} is not trained. Call `spacy_relx.fit(nlp, ...)` first.")

    def vectors(
        self,
        space: FeatureSpace,
        pairs: Pairs,
        stage: str | None = None,
        table: TokenTable | None = None,
    ) -> Vectors:
        """Return the vectors of pairs in a fitted space.

        stage: the title of a progress bar, if there is to be one.
        table: the pairs' tokens, if they have been read already.
        """
        return space.transform(self.featurizer.extractor_for(space, pairs), pairs, stage, table)
