"""The base of the components that learn by gradient descent."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from copy import deepcopy
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
from pydantic import InstanceOf
from spacy.language import Language
from spacy.pipeline import EntityRecognizer, TrainablePipe
from spacy.pipeline.tok2vec import Tok2Vec
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import fix_random_seed
from thinc.api import Model, Optimizer, set_dropout_rate

from ..config.checks import checked
from ..config.settings.networks import NetworkSettings
from ..corpus.corpus import Corpus
from ..corpus.running import run_components, words_and_spaces
from ..doc import storage
from ..doc.candidates import Pairs
from ..errors import ConfigError, ModelError, TrainingError
from ..features.vector_table import vector_digests
from ..labeling.label_matrix import build_label_matrix
from ..labeling.source import Supervision
from ..mentions.spans import mark_as_entities
from ..neural.finetuned import LIBRARIES, EncoderShim, library
from ..neural.listening import (
    check_tensors,
    forget_batch,
    pipes_sharing,
    relink,
    upstream_encoder,
    weights_digest,
    wrong_encoder_error,
)
from ..neural.passages import Passages, with_assumed_negatives
from ..neural.targets import Targets
from ..neural.training_loop import BestEpoch, train_pipes
from .lookup import components_of
from .stored import Upgrade
from .supervised import SupervisedComponent

WEIGHTS_FILE = "weights.msgpack"
DEFAULT_THRESHOLD = 0.4
# Without dev data, a tenth of the passages is held out, unless they are too few.
DEV_SHARE, MIN_FOR_DEV, MAX_DEV = 0.1, 500, 2000


class Network(SupervisedComponent, TrainablePipe):
    """A component with a Thinc model, which either `spacy train` or `fit` can train.

    `spacy train` calls `initialize` and `update`, and `fit` does the same on a corpus. A subclass
    defines `prepare`, `learn` and `dev_score`. Its `state` has `label_counts`, `rescoring`, and
    `depends_on`, which holds the digests of the vectors and the encoder that it must be run with.
    """

    settings: NetworkSettings
    upgrades = (Upgrade(),)  # version 2 added `rescoring`
    files = (*SupervisedComponent.files, WEIGHTS_FILE)
    #: Whether all mentions of a known fact come as one Example.
    uses_bags = False

    def __init__(self, nlp: Language, name: str, settings: NetworkSettings) -> None:
        super().__init__(nlp, name, settings)
        model: Model = checked(InstanceOf[Model], settings.model, name, "model")
        self.vocab, self.model, self.cfg, self.scorer = nlp.vocab, model, dict[str, Any](), None
        #: The epoch whose weights the last `fit` kept, if it had dev data.
        self.best_epoch: BestEpoch | None = None
        self._untrained = deepcopy(model)
        # Whether the encoder is known to be its own, however that has been trained since.
        self._trusts_encoder = False

    def prepare(self, examples: Sequence[Example]) -> None:
        """Set `state` and initialize `model`, for these labeled Examples."""
        raise NotImplementedError

    def learn(self, examples: Sequence[Example]) -> float:
        """Run the model forward and backward, and return the loss."""
        raise NotImplementedError

    def dev_score(self, examples: Sequence[Example]) -> float:
        """Return the F1 by which training is stopped early."""
        raise NotImplementedError

    @property
    def threshold_in_force(self) -> float:
        return DEFAULT_THRESHOLD if self.threshold is None else self.threshold

    @property
    def libraries(self) -> list[str]:
        shims = (shim for node in self.model.walk() for shim in node.shims)
        return [*LIBRARIES] * any(isinstance(shim, EncoderShim) for shim in shims)

    @property
    def encoder(self) -> Tok2Vec | None:
        """Return the `tok2vec` component that it listens to, if it does."""
        return upstream_encoder(self.nlp, self.model)

    @property
    def partners(self) -> list[Any]:
        """Return the other components that share its encoder.

        `fit` trains them along with it, since changing the encoder alone would ruin them.
        """
        sharing = pipes_sharing(self.nlp, self.encoder) if self.encoder else []
        return [pipe for pipe in sharing if pipe is not self]

    @property
    def recognizers(self) -> list[EntityRecognizer]:
        """Return the partners that learn the labeled mentions."""
        return [pipe for pipe in self.partners if isinstance(pipe, EntityRecognizer)]

    def encoding(self, cache: bool) -> AbstractContextManager[Any]:
        teachers = (
            each
            for each in components_of(self.nlp, SupervisedComponent)
            if each.name == self.settings.teacher
        )
        return next((each.encoding(cache) for each in teachers), nullcontext())

    def check_pipeline(self) -> None:
        self.drop_retired_settings(refuse=True)
        _ = self.candidates, self.encoder, [library(name) for name in self.libraries]

    def initialize(  # type: ignore[override]
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
    ) -> None:
        """Give the model new weights, for the labels of these Examples."""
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
        self._use(deepcopy(self._untrained))
        self.prepare(examples)
        vectors = next(vector_digests(self.nlp.vocab)) if self._uses_vectors else ""
        self.state = replace(self.state, depends_on={"vectors": vectors})
        self._trusts_encoder = True
        self._fit_rescorer_on([])  # `spacy train` holds nothing out for it
        if self.libraries:  # `spacy package` cannot see them
            listed = self.nlp.meta.get("requirements", ())
            self.nlp.meta["requirements"] = sorted({*listed, *self.libraries})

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
        self._trusts_encoder = True
        if sgd:
            self.finish_update(sgd)
        return losses

    def check_inputs(self, docs: Sequence[Doc]) -> None:
        """Raise unless the word vectors and the encoder are those that it was trained with."""
        self.require_fitted()
        expected = self.state.depends_on
        if docs and expected["vectors"] not in chain([""], vector_digests(docs[0].vocab)):
            raise ModelError("It was trained with other word vectors. Put them back.", self.name)
        if encoder := self.encoder:
            if not self._trusts_encoder and expected.get("encoder") != weights_digest(encoder):
                raise wrong_encoder_error(self.name)
            self._trusts_encoder = True
            check_tensors(self.nlp, encoder, docs, self.name)

    def allowed(self, pairs: Pairs) -> np.ndarray:
        """Return whether the schema allows each outcome for each pair, as (pairs, outcomes)."""
        if not ((schema := self.candidates.schema) and len(pairs)):
            return np.ones((len(pairs), len(self.outcomes)), bool)
        type_pairs, index = pairs.type_pairs()
        forbidden = [
            [not schema.allows(name, *types[::way]) for way in (1, -1) for name in self.labels]
            for types in type_pairs
        ]
        return ~(np.array(forbidden) @ self.outcomes.members[:, 1:].T)[index]

    def passages(self, corpus: Corpus, supervision: Supervision) -> tuple[list[Doc], list[Doc]]:
        """Return the training data and the dev data, as short labeled Docs."""
        rng = np.random.default_rng(self.seed)
        matrix = with_assumed_negatives(build_label_matrix(corpus, supervision), rng)
        train, dev = list[Doc](), list[Doc]()
        for doc, is_dev in Passages(corpus, matrix).all(self.uses_bags, rng):
            (dev if is_dev else train).append(doc)
        return train, dev

    def example(self, passage: Doc) -> Example:
        """Make an Example of a passage, whose annotations the partners must not see."""
        if not self.partners:
            return Example(passage, passage)
        if self.recognizers:
            mark_as_entities(passage)
        return Example(Doc(passage.vocab, *words_and_spaces(passage)), passage)

    def fit(self, corpus: Corpus, supervision: Supervision) -> None:
        train, dev = (list(map(self.example, docs)) for docs in self.passages(corpus, supervision))
        if not dev and len(train) >= MIN_FOR_DEV:
            train, dev = _split(train, self.seed)
        fix_random_seed(self.seed)
        with self._undoing_on_failure():
            for pipe in filter(is_untrained, self.partners):
                pipe.initialize(lambda: train, nlp=self.nlp)
            self.initialize(lambda: train)
            pipes = pipes_sharing(self.nlp, self.encoder) if self.encoder else [self]
            dev_score = (lambda: self.dev_score(self._encoded(dev))) if dev else None
            self.best_epoch = train_pipes(
                pipes, train, self.settings.training, self.seed, dev_score
            )
            self._fit_rescorer_on(dev)

    @contextmanager
    def _undoing_on_failure(self) -> Iterator[None]:
        """Open a block that restores this network and its partners if it raises."""
        model, state, trusts_encoder = self.model, self.state, self._trusts_encoder
        excluded = ["vocab", "model"]
        saved = [(p, deepcopy(p.model), p.to_bytes(exclude=excluded)) for p in self.partners]
        try:
            yield
        except BaseException:
            for pipe, weights, rest in saved:
                pipe.model = weights
                pipe.from_bytes(rest, exclude=excluded)
                relink(self.nlp, pipe.name, pipe.model)
            self._use(model)
            self.state, self._trusts_encoder = state, trusts_encoder
            raise
        finally:
            if encoder := self.encoder:
                forget_batch(encoder)

    def _use(self, model: Model) -> None:
        self.model = model
        relink(self.nlp, self.name, model)

    def _encoded(self, examples: Sequence[Example]) -> Sequence[Example]:
        """Run the shared encoder, as it is now, on the Examples that the network is to read."""
        if encoder := self.encoder:
            list(run_components([encoder], (each.predicted for each in examples)))
        return examples

    def _fit_rescorer_on(self, examples: Sequence[Example]) -> None:
        if self.rescorer:
            targets = Targets.of(self._encoded(examples), self.candidates, on_predicted=False)
            truth = np.repeat(targets.gold_outcomes(self.labels, self.outcomes)[0], targets.bags)
            self.fit_rescorer(targets.pairs, self.probabilities(targets.pairs), truth)

    @property
    def _uses_vectors(self) -> bool:
        models = [self.model, self.encoder.model] if self.encoder else [self.model]
        nodes = (node for model in models for node in model.walk())
        return any(n.attrs.get("vector_width") or n.name == "static_vectors" for n in nodes)

    def _state_to_save(self) -> Any:
        """Return the state with the encoder's present digest, which every update changes."""
        state = self.state
        if state and self._trusts_encoder and (encoder := self.encoder):
            depends_on = {**state.depends_on, "encoder": weights_digest(encoder)}
            state = replace(state, depends_on=depends_on)
        return state

    def _dump(self) -> dict[str, bytes]:
        return {**super()._dump(), WEIGHTS_FILE: self.model.to_bytes()}

    def _restore(self, files: dict[str, bytes], where: object) -> None:
        super()._restore(files, where)
        try:
            self._use(deepcopy(self._untrained).from_bytes(files[WEIGHTS_FILE]))
        except ConfigError:
            raise
        except (KeyError, TypeError, ValueError) as error:
            raise ModelError(
                f"{WEIGHTS_FILE} is damaged, or is not for this config.", where
            ) from error
        self._trusts_encoder = False


def is_untrained(pipe: object) -> bool:
    """Return whether a component is a recognizer that has yet to be trained."""
    return isinstance(pipe, EntityRecognizer) and not pipe.labels


def _split(examples: list[Example], seed: int) -> tuple[list[Example], list[Example]]:
    """Split Examples into training and dev data. Each label's first stays for training."""
    first = {
        r.label: each for each in reversed(examples) for r in storage.get_relations(each.reference)
    }
    kept = set(map(id, first.values()))
    eligible = [each for each in examples if id(each) not in kept]
    dev = random.Random(seed).sample(eligible, min(int(DEV_SHARE * len(eligible)), MAX_DEV))
    held = set(map(id, dev))
    return [each for each in examples if id(each) not in held], dev
