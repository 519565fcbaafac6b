"""What the components that decide on pairs have in common."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import minibatch

from ..doc import storage
from ..doc.candidates import Pairs
from ..doc.extensions import check_extension
from ..doc.relation import Relation
from ..errors import ModelError, warn
from ..features.registry import get_group
from ..features.space import FeatureSpace
from ..formats.docs import DocItem
from ..formats.sources import Reader
from ..learn.vectors import Vectors
from .candidates import RelationCandidates
from .checks import check_ranges, components_of, upstream
from .corpus import Corpus
from .encoding import SERVING_LIBRARIES
from .featurizer import RelationFeaturizer
from .limits import PairLimit
from .stored import Stored

PREDICT_PAIRS = 2048
# What `Language.initialize` passes when it was given no examples.
_DUMMY_TEXT = "x y z"


class PairLearner(Stored, Pipe):
    """A component that is fitted in one go on a corpus, and writes relations."""

    def __init__(self, nlp: Language, name: str, threshold: float | None = None) -> None:
        check_extension()
        self.nlp, self.name = nlp, name
        self.state: Any = None
        check_ranges(name, threshold=threshold)
        self._configured_threshold = threshold

    def fit(self, corpus: Corpus) -> None:
        raise NotImplementedError

    def relations(self, pairs: Pairs) -> Iterable[tuple[int, Relation]]:
        """The relations among at most `PREDICT_PAIRS` pairs, each with its pair's row."""
        raise NotImplementedError

    @property
    def label_counts(self) -> dict[str, int]:
        """How many pairs of the training corpus had each label."""
        raise NotImplementedError

    @property
    def limit(self) -> PairLimit | None:
        """For a method that is quadratic by nature, the pairs that count towards its limit."""
        return None

    @property
    def libraries(self) -> list[str]:
        """The extras that the fitted model needs."""
        names = self.state.space.weights if self.state else ()
        is_compiled = any(get_group(name).kernel == "compiled" for name in names)
        return ["numba"] * is_compiled + [*SERVING_LIBRARIES.values()] * bool(
            self.featurizer.encoder
        )

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.label_counts) if self.state else ()

    @property
    def threshold(self) -> float | None:
        """The least score to report. None leaves it to the model."""
        return self.choices.get("threshold", self._configured_threshold)

    @threshold.setter
    def threshold(self, value: float | None) -> None:
        check_ranges(self.name, threshold=value)
        self.choices = {"threshold": value}

    @property
    def threshold_in_force(self) -> float:
        return self.threshold or 0.0

    @property
    def candidates(self) -> RelationCandidates:
        return upstream(self.nlp, self, RelationCandidates, "relation_candidates")

    @property
    def featurizer(self) -> RelationFeaturizer:
        return upstream(self.nlp, self, RelationFeaturizer, "relation_featurizer")

    def __call__(self, doc: Doc) -> Doc:
        self.set_annotations([doc], self.predict([doc]))
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        for docs in minibatch(stream, batch_size):
            try:
                self.set_annotations(docs, self.predict(docs))
            except Exception as error:
                self.get_error_handler()(self.name, self, docs, error)
            else:
                yield from docs

    def predict(self, docs: Sequence[Doc]) -> list[list[Relation]]:
        """Each Doc's relations, without changing it."""
        check_extension()
        found: list[list[Relation]] = [[] for _ in docs]
        if self.state is None and any(
            other.state for other in components_of(self.nlp, PairLearner)
        ):
            warn(f"{self.name} is not trained yet, so it adds no relations.")
            return found
        self.require_fitted()
        for pairs in Pairs.of(docs).batches(PREDICT_PAIRS):
            doc_index = pairs.doc_index
            for row, relation in self.relations(pairs):
                found[doc_index[row]].append(relation)
        return found

    def set_annotations(self, docs: Sequence[Doc], found: Sequence[Sequence[Relation]]) -> None:
        for doc, relations in zip(docs, found, strict=True):
            storage.replace_relations(doc, self.name, relations)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
        labeled: str | None = None,
        unlabeled: str | None = None,
    ) -> None:
        """Fit on the examples, or on the paths in `[initialize.components]`."""
        from .fitting import fit_pipeline  # it imports the learners

        docs = [example.reference for example in get_examples()] if get_examples else []
        docs = [doc for doc in docs if doc.text.strip() != _DUMMY_TEXT]
        items = [DocItem(d, f"example {n}", n, storage.is_labeled(d)) for n, d in enumerate(docs)]
        self.nlp = nlp or self.nlp
        skip = self.candidates.disabled_on_purpose
        fit_pipeline(self.nlp, labeled or items, unlabeled, reader=Reader(), skip=skip, only=self)

    def check_pipeline(self) -> None:
        """Raises if a component that this one needs is not before it, or a library is missing."""
        _ = self.candidates, self.featurizer, self.limit

    def require_fitted(self) -> None:
        if self.state is None:
            raise ModelError(f"{self.name} is not trained. Call `spacy_relx.fit(nlp, ...)` first.")

    def vectors(self, space: FeatureSpace, pairs: Pairs, stage: str | None = None) -> Vectors:
        return space.transform(self.featurizer.extractor_for(space, pairs), pairs, stage)
