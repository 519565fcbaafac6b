"""What the components that learn by gradient descent have in common."""

import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.pipeline import EntityRecognizer, TrainablePipe
from spacy.pipeline.tok2vec import Tok2Vec
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import filter_spans, fix_random_seed
from thinc.api import Model, Optimizer, set_dropout_rate

from ..doc import storage
from ..errors import ConfigError, ModelError, TrainingError
from ..features.extractor import vectors_digest
from ..neural.finetuned import EncoderShim
from .checks import components_of, make
from .corpus import Corpus
from .descent import Schedule, descend
from .lesson import lesson_from
from .listening import check_tensors, mismatch, sharing, upstream_encoder, weights_digest
from .mentions import retyped
from .passages import Passages, with_assumed_negatives
from .recognizer import UNTYPED
from .running import run_components, words_and_spaces
from .student import Student

WEIGHTS_FILE = "weights.msgpack"
THRESHOLD = 0.4
# Without dev data, a tenth of the passages is held out, unless they are too few to spare any.
DEV_SHARE, MIN_FOR_DEV, MAX_DEV = 0.1, 500, 2000


class Network(Student, TrainablePipe):
    """`spacy train` calls `initialize` and `update`; `fit` does the same on a corpus.

    Its `state` has `label_counts`, and `depends_on`: the digests of what it must be run with.

    teacher: a learner before it, whose answers for the unlabeled pairs it learns in `fit`.
    """

    files = (*Student.files, WEIGHTS_FILE)
    #: Whether all mentions of a known fact come as one Example.
    uses_bags = False

    def __init__(
        self,
        nlp: Language,
        name: str,
        model: Model,
        *,
        threshold: float | None,
        teacher: str | None,
        training: Mapping[str, Any],
        seed: int,
    ) -> None:
        super().__init__(nlp, name, threshold, seed)
        self.vocab, self.model, self.cfg, self.scorer = nlp.vocab, model, dict[str, Any](), None
        self.teacher, self.schedule = teacher, make(name, "`training`", Schedule, training)
        self._untrained, self._is_checked = deepcopy(model), False

    def prepare(self, examples: Sequence[Example]) -> None:
        """Set `state` and initialize `model`, for these labeled Examples."""
        raise NotImplementedError

    def learn(self, examples: Sequence[Example]) -> float:
        """Run the model forward and backward. Returns the loss."""
        raise NotImplementedError

    def dev_score(self, examples: Sequence[Example]) -> float:
        """The F1 by which to stop early."""
        raise NotImplementedError

    @property
    def threshold_in_force(self) -> float:
        return THRESHOLD if self.threshold is None else self.threshold

    @property
    def libraries(self) -> list[str]:
        shims = (shim for node in self.model.walk() for shim in node.shims)
        return ["torch", "transformers"] * any(isinstance(shim, EncoderShim) for shim in shims)

    @property
    def encoder(self) -> Tok2Vec | None:
        """The one that it listens to."""
        return upstream_encoder(self.nlp, self.model)

    @property
    def partners(self) -> list[Any]:
        """The pipes that `fit` trains with it: to change an encoder alone would ruin them."""
        return (
            [pipe for pipe in sharing(self.nlp, self.encoder) if pipe is not self]
            if self.encoder
            else []
        )

    def encoding(self, cache: bool) -> AbstractContextManager[Any]:
        teachers = (each for each in components_of(self.nlp, Student) if each.name == self.teacher)
        return next((each.encoding(cache) for each in teachers), nullcontext())

    def check_pipeline(self) -> None:
        _ = self.candidates, self.encoder

    def initialize(  # type: ignore[override]
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
    ) -> None:
        """With new weights, for the labels of these Examples."""
        self.nlp = nlp or self.nlp
        self.check_pipeline()
        examples = [
            each
            for each in (get_examples() if get_examples else ())
            if storage.is_labeled(each.reference)
        ]
        if not any(r.label for each in examples for r in storage.get_relations(each.reference)):
            raise TrainingError(
                "No example has a relation. Train it with `spacy train`, `spacy relx train` or "
                "`spacy_relx.fit`; a DocBin must be saved with `store_user_data=True`.",
                self.name,
            )
        self.model = deepcopy(self._untrained)
        self.nlp._link_components()
        self.prepare(examples)
        self._is_checked = True

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        self.require_fitted()
        losses = {} if losses is None else losses
        set_dropout_rate(self.model, drop)
        losses[self.name] = losses.get(self.name, 0.0) + self.learn(list(examples))
        self._is_checked = True  # its encoder may now change with it
        if sgd is not None:
            self.finish_update(sgd)
        return losses

    def check_inputs(self, docs: Sequence[Doc]) -> None:
        """That the word vectors and the encoder are those that it was trained with."""
        self.require_fitted()
        if not self._is_checked:
            expected, found = self.state.depends_on, self._digests()
            if expected["vectors"] not in ("", found["vectors"]):
                raise ModelError(
                    "It was trained with other word vectors. Put them back.", self.name
                )
            if expected["encoder"] != found["encoder"]:
                raise mismatch(self.name)
            self._is_checked = True
        if encoder := self.encoder:
            check_tensors(encoder, list(docs), self.name)

    def passages(self, corpus: Corpus) -> tuple[list[Doc], list[Doc]]:
        """What all sources of labels teach, and the dev data, as short labeled Docs."""
        taught = replace(corpus, weak_labels=[*corpus.weak_labels, *self._teachers_labels(corpus)])
        draw = np.random.default_rng(self.seed)
        lesson = with_assumed_negatives(lesson_from(taught), draw)
        corpus.sources, train, dev = taught.sources, list[Doc](), list[Doc]()
        for doc, is_dev in Passages(corpus, lesson).all(self.uses_bags, draw):
            (dev if is_dev else train).append(doc)
        return train, dev

    def example(self, passage: Doc) -> Example:
        """Pipes that are trained with it must not see their answers, which the passage has."""
        if not (partners := self.partners):
            return Example(passage, passage)
        if any(isinstance(pipe, EntityRecognizer) and self.finds_mentions for pipe in partners):
            marked = (
                retyped(span, span.label_ or UNTYPED)
                for span in passage.spans[storage.GIVEN_MENTIONS]
            )
            passage.set_ents(filter_spans(marked), default="outside")
        return Example(Doc(self.vocab, *words_and_spaces(passage)), passage)

    def fit(self, corpus: Corpus) -> None:
        train, dev = (list(map(self.example, docs)) for docs in self.passages(corpus))
        if not dev and len(train) >= MIN_FOR_DEV:
            train, dev = _split(train, self.seed)
        before, partners = self.model, self.partners
        weights = [pipe.to_bytes(exclude=["vocab"]) for pipe in partners]
        fix_random_seed(self.seed)
        try:
            for pipe in filter(is_untrained, partners):
                pipe.initialize(lambda: train, nlp=self.nlp)
            self.initialize(lambda: train)
            pipes = sharing(self.nlp, self.encoder) if self.encoder else [self]
            descend(
                pipes, train, self.schedule, self.seed, (lambda: self._scored(dev)) if dev else None
            )
        except BaseException:
            self.model = before
            for pipe, own in zip(partners, weights, strict=True):
                pipe.from_bytes(own, exclude=["vocab"])
            self.nlp._link_components()
            raise

    def _scored(self, examples: Sequence[Example]) -> float:
        if encoder := self.encoder:
            list(run_components([encoder], (each.predicted for each in examples)))
        return self.dev_score(examples)

    def _teachers_labels(self, corpus: Corpus) -> list[Any]:
        if self.teacher is None:
            return []
        teacher = dict(self.nlp.components).get(self.teacher)
        if not isinstance(teacher, Student) or teacher is self or teacher.state is None:
            raise ConfigError(
                f"`teacher` must name a learner before it, not {self.teacher!r}.", self.name
            )
        return [teacher.as_labels(corpus.pairs)]

    def _digests(self) -> dict[str, str]:
        uses_vectors = any(
            node.attrs.get("vector_width") or node.name == "static_vectors"
            for node in self.model.walk()
        )
        return {
            "vectors": vectors_digest(self.vocab).hex() if uses_vectors else "",
            "encoder": weights_digest(self.encoder) if self.encoder else "",
        }

    def _dump(self) -> dict[str, bytes]:
        if self.state and self._is_checked:
            self.state = replace(self.state, depends_on=self._digests())
        return {**super()._dump(), WEIGHTS_FILE: self.model.to_bytes()}

    def _restore(self, files: dict[str, bytes], where: object) -> None:
        super()._restore(files, where)
        try:
            self.model.from_bytes(files[WEIGHTS_FILE])
        except (KeyError, TypeError, ValueError) as error:
            if isinstance(error, ConfigError):
                raise
            raise ModelError(
                f"{WEIGHTS_FILE} is damaged, or is not for this config.", where
            ) from error
        self._is_checked = False


def is_untrained(pipe: object) -> bool:
    """Whether it is a recognizer that has yet to be trained, with a network."""
    return isinstance(pipe, EntityRecognizer) and not pipe.labels


def _split(examples: list[Example], seed: int) -> tuple[list[Example], list[Example]]:
    """The first example of each label stays for training."""
    first = {
        r.label: each for each in reversed(examples) for r in storage.get_relations(each.reference)
    }
    kept = set(map(id, first.values()))
    spare = [each for each in examples if id(each) not in kept]
    dev = random.Random(seed).sample(spare, min(int(DEV_SHARE * len(spare)), MAX_DEV))
    held = set(map(id, dev))
    return [each for each in examples if id(each) not in held], dev
