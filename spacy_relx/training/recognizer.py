"""Training spaCy's entity recognizer on the user's mention types."""

import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.pipeline import EntityRecognizer, Tok2Vec
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import fix_random_seed
from thinc.api import Adam, Model

from ..config.components import CANDIDATES, LINKER, RESTORER, settings_in
from ..corpus.copying import copy_item
from ..corpus.corpus import forgetting_strings
from ..corpus.running import run_components, words_and_spaces
from ..doc import storage
from ..doc.cleaning import clean
from ..doc.sentences import sentence_starts
from ..errors import TrainingError
from ..formats.skipped import Skipped
from ..formats.sources import Item
from ..mentions.finder import MentionFinder
from ..mentions.spans import mark_as_entities
from ..mentions.type_mapping import Comparison, learn_type_mapping
from ..neural.training_loop import endless_batches
from ..pipeline.lookup import components_of
from ..util.progress import track

NAME = "ner"
EPOCHS, MIN_UPDATES, MAX_UPDATES = 12, 150, 3000
BATCH_SIZE, DROPOUT, LEARN_RATE = 16, 0.2, 1e-3
PASSAGE_TOKENS = 100


def train_recognizer(
    finder: MentionFinder, labeled: Sequence[Item], seed: int, skipped: Skipped
) -> None:
    """Replace the pipeline's recognizer with one for the mentions of the labeled documents.

    It starts from the old one's weights, so each of the user's types begins as the base type that
    it overlaps most, and a few hundred sentences are enough. If the old one listens to a
    transformer, so does the new one. That transformer is not trained, since the parser shares it.
    """
    nlp = finder.nlp
    base = _base_recognizer(nlp)
    config = {"model": nlp.config.interpolate()["components"][base.name]["model"]} if base else {}
    with forgetting_strings(nlp):
        examples = [e for item in labeled for e in _examples(finder, item, skipped)]
        if not any(example.reference.ents for example in examples):
            raise TrainingError("--train-ner needs labeled documents that mark their mentions.")
        fix_random_seed(seed)
        learner: Any = nlp.create_pipe("ner", config=config)
        learner.initialize(lambda: examples, nlp=nlp)
        base_types = {} if base is None else _match_types(nlp, base, examples)
        if base is not None:
            _inherit(learner, base, base_types)
        with _frozen_encoder(learner.model):
            _train(learner, examples, random.Random(seed))
        trained = learner.to_bytes(exclude=["vocab"])
    _put_in_place(nlp, config).from_bytes(trained, exclude=["vocab"])
    _update_linker_types(nlp, base_types)


def _base_recognizer(nlp: Language) -> Any:
    """Return the recognizer to start from, with a copy of its own of a `tok2vec` that it shares."""
    base = next(iter(components_of(nlp, EntityRecognizer)), None)
    for encoder in _encoders_of(nlp, base) if base else ():
        if base and isinstance(encoder, Tok2Vec):
            nlp.replace_listeners(encoder.name, base.name, ["model.tok2vec"])
    return base


def _encoders_of(nlp: Language, recognizer: Any) -> list[Any]:
    """Return the components whose output the recognizer listens to."""
    pipes = (pipe for _, pipe in nlp.components)
    return [pipe for pipe in pipes if recognizer.name in getattr(pipe, "listening_components", ())]


def _listener_in(model: Model) -> Model | None:
    # A chain of layers has the names of all of them in its own, joined by ">>".
    layers = (layer for layer in model.walk() if ">>" not in layer.name)
    return next((layer for layer in layers if "listener" in layer.name), None)


def _examples(finder: MentionFinder, item: Item, skipped: Skipped) -> list[Example]:
    """Cut a document into passages of whole sentences, cleaned as the recognizer will get them."""
    doc, nlp = copy_item(finder, item), finder.nlp
    if storage.GIVEN_MENTIONS not in doc.spans:
        return []
    n_lost = len(doc.spans[storage.GIVEN_MENTIONS]) - len(mark_as_entities(doc))
    skipped.add("overlapping mentions, which the recognizer cannot learn", item.origin, n_lost)
    if RESTORER in nlp.pipe_names and (cleaned := clean(doc, nlp.tokenizer)):
        doc = cleaned[0]
    starts = [0]
    for start in sentence_starts(doc).tolist():
        if start - starts[-1] >= PASSAGE_TOKENS and doc[start].ent_iob_ != "I":
            starts.append(start)
    passages = [
        doc[a:b].as_doc() for a, b in zip(starts, [*starts[1:], len(doc)], strict=True) if a < b
    ]
    return [Example(Doc(doc.vocab, *words_and_spaces(p)), p) for p in passages]


def _match_types(nlp: Language, base: Any, examples: Sequence[Example]) -> dict[str, str]:
    """Map each of the user's types to the base recognizer's type that overlaps it most.

    A transformer is too slow to run twice, so its output stays in each example's `tensor`.
    """
    copies = (example.predicted.copy() for example in examples)
    found = run_components([*_encoders_of(nlp, base), base], copies)
    listener, comparisons = _listener_in(base.model), []
    for example in track(examples, "Finding the base pipeline's entities", "passages"):
        doc = next(found)
        if listener:
            example.predicted.tensor = listener.predict([doc])[0]
        doc.user_data = {}  # it holds the output of the transformer's every layer
        comparisons.append(Comparison(doc.ents, example.reference.ents, is_complete=True))
    return learn_type_mapping(comparisons).types


def _inherit(learner: Any, base: Any, base_types: Mapping[str, str]) -> None:
    """Copy the weights, giving each of the user's types the output units of its base type."""
    has_upper = base.model.attrs["has_upper"]
    *hidden, output = ("tok2vec", "lower", "upper") if has_upper else ("tok2vec", "lower")
    for part in hidden:
        learner.model.get_ref(part).from_bytes(base.model.get_ref(part).to_bytes())
    units = {base.moves.get_class_name(unit): unit for unit in range(base.moves.n_moves)}
    sources = []
    for unit in range(learner.moves.n_moves):
        move, _, label = learner.moves.get_class_name(unit).partition("-")
        name = f"{move}-{base_types.get(label)}" if label else move
        # A new type starts as an entity in general.
        sources.append(
            [units[name]] if name in units else [units[n] for n in units if n[0] == move]
        )
    old, new = (pipe.model.get_ref(output) for pipe in (base, learner))
    axes = {"W": 0, "b": 0} if has_upper else {"W": 1, "b": 0, "pad": 2}
    for parameter, axis in axes.items():
        inherited, values = (layer.get_param(parameter).swapaxes(0, axis) for layer in (old, new))
        for unit, source in enumerate(sources):
            values[unit] = inherited[source].mean(axis=0)


@contextmanager
def _frozen_encoder(model: Model) -> Iterator[None]:
    """Let a model that listens to an encoder read each Doc's `tensor` instead, for a while."""

    def forward(_: Model, docs: Sequence[Doc], is_train: bool) -> tuple[Any, Any]:
        return [doc.tensor for doc in docs], lambda gradients: []

    listener, frozen = _listener_in(model), Model[Any, Any]("frozen", forward)
    if listener:
        model.replace_node(listener, frozen)
    yield
    if listener:
        model.replace_node(frozen, listener)


def _train(learner: Any, examples: list[Example], shuffler: random.Random) -> None:
    per_epoch = -(-len(examples) // BATCH_SIZE)
    updates = int(np.clip(EPOCHS * per_epoch, MIN_UPDATES, MAX_UPDATES))
    batches = endless_batches(examples, BATCH_SIZE, shuffler)
    optimizer = Adam(LEARN_RATE)
    for step in track(range(updates), "Training the entity recognizer", "batches"):
        optimizer.learn_rate = LEARN_RATE * (1 - step / updates)
        learner.update(next(batches), drop=DROPOUT, sgd=optimizer)


def _put_in_place(nlp: Language, config: dict[str, Any]) -> Any:
    """Add a recognizer where the old one stood, or else at the end of the base pipeline."""
    names = nlp.component_names
    old = [pipe.name for pipe in components_of(nlp, EntityRecognizer)]
    place = next(n for n, name in enumerate(names) if name in (*old, RESTORER, LINKER, CANDIDATES))
    for name in old:
        nlp.remove_pipe(name)
    return nlp.add_pipe("ner", NAME, before=place, config=config)


def _update_linker_types(nlp: Language, base_types: Mapping[str, str]) -> None:
    """Add the user's types for people and for organizations to the linker's settings."""
    if LINKER not in nlp.component_names:
        return
    config = settings_in(nlp.get_pipe_config(LINKER))
    keys = "person_types", "organization_types"
    listed = {name.casefold(): key for key in keys for name in config[key]}
    for own, base in base_types.items():
        if own.casefold() not in listed and (key := listed.get(base.casefold())):
            config[key] = [*config[key], own]
    nlp.replace_pipe(LINKER, LINKER, config=config)
