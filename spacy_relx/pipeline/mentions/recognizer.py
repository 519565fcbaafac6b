"""Training spaCy's entity recognizer on the user's mention types."""

import random
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from spacy.pipeline import EntityRecognizer
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import filter_spans, fix_random_seed
from thinc.api import Adam

from ...doc import storage
from ...doc.sentences import sentence_starts
from ...errors import TrainingError
from ...formats.sources import Item
from ...progress import track
from ..candidates import RelationCandidates
from ..common.lookup import components_of
from ..networks.descent import endless_batches
from ..preparing.copying import adopt
from ..preparing.corpus import forgetting_strings
from ..preparing.running import words_and_spaces
from .spans import retyped
from .style import Comparison, learn_style

NAME = "ner"
UNTYPED = "MENTION"
EPOCHS, MIN_UPDATES, MAX_UPDATES = 12, 150, 3000
BATCH_SIZE, DROPOUT, LEARN_RATE = 16, 0.2, 1e-3
PASSAGE_TOKENS = 100


def train_recognizer(
    candidates: RelationCandidates, labeled: Sequence[Item], seed: int, skipped: Counter[str]
) -> None:
    """Replace the pipeline's recognizer with one for the mentions of the labeled documents.

    It starts from the old one's weights, so each of the user's types begins as the base type that
    it overlaps most, and a few hundred sentences are enough.
    """
    nlp = candidates.nlp
    base = next(
        (pipe for pipe in components_of(nlp, EntityRecognizer) if _stands_alone(pipe)), None
    )
    config = {"model": nlp.config.interpolate()["components"][base.name]["model"]} if base else {}
    with forgetting_strings(nlp):
        examples = [e for item in labeled for e in _examples(adopt(candidates, item), skipped)]
        if not any(example.reference.ents for example in examples):
            raise TrainingError("--train-ner needs labeled documents that mark their mentions.")
        fix_random_seed(seed)
        learner: Any = nlp.create_pipe("ner", config=config)
        learner.initialize(lambda: examples, nlp=nlp)
        if base is not None:
            _inherit(learner, base, examples)
        _train(learner, examples, random.Random(seed))
        trained = learner.to_bytes(exclude=["vocab"])
    for old in components_of(nlp, EntityRecognizer):
        nlp.remove_pipe(old.name)
    recognizer: Any = nlp.add_pipe("ner", NAME, before=candidates.name, config=config)
    recognizer.from_bytes(trained, exclude=["vocab"])


def mark_as_entities(doc: Doc) -> list[Span]:
    """Make its given mentions its entities, as far as they do not overlap. Returns those."""
    marked = doc.spans[storage.GIVEN_MENTIONS]
    flat = filter_spans(retyped(span, span.label_ or UNTYPED) for span in marked)
    doc.set_ents(flat, default="missing" if storage.get_state(doc, "partial") else "outside")
    return flat


def _stands_alone(recognizer: Any) -> bool:
    """Whether it has its own encoder, rather than listening to one that other pipes share."""
    return not any("listener" in layer.name for layer in recognizer.model.walk())


def _examples(doc: Doc, skipped: Counter[str]) -> list[Example]:
    """The Doc in passages of whole sentences. The recognizer cannot learn overlapping mentions."""
    if storage.GIVEN_MENTIONS not in doc.spans:
        return []
    marked, flat = doc.spans[storage.GIVEN_MENTIONS], mark_as_entities(doc)
    skipped["overlapping mentions, which the recognizer cannot learn"] += len(marked) - len(flat)
    starts = [0]
    for start in sentence_starts(doc).tolist():
        if start - starts[-1] >= PASSAGE_TOKENS and not any(s.start < start < s.end for s in flat):
            starts.append(start)
    passages = [
        doc[a:b].as_doc() for a, b in zip(starts, [*starts[1:], len(doc)], strict=True) if a < b
    ]
    return [Example(Doc(doc.vocab, *words_and_spaces(p)), p) for p in passages]


def _inherit(learner: Any, base: Any, examples: Sequence[Example]) -> None:
    for part in ("tok2vec", "lower"):
        learner.model.get_ref(part).from_bytes(base.model.get_ref(part).to_bytes())
    found = base.pipe(example.predicted.copy() for example in examples)
    comparisons = [
        Comparison(doc.ents, example.reference.ents, is_complete=True)
        for doc, example in zip(found, examples, strict=True)
    ]
    base_type = learn_style(comparisons).types
    old, new = (pipe.model.get_ref("upper") for pipe in (base, learner))
    rows = {base.moves.get_class_name(row): row for row in range(base.moves.n_moves)}
    for parameter in ("W", "b"):
        inherited, values = old.get_param(parameter), new.get_param(parameter)
        for row in range(learner.moves.n_moves):
            move, _, label = learner.moves.get_class_name(row).partition("-")
            if (name := f"{move}-{base_type.get(label)}" if label else move) in rows:
                values[row] = inherited[rows[name]]
            else:  # a new type starts as an entity in general
                values[row] = inherited[[r for n, r in rows.items() if n[0] == move]].mean(axis=0)


def _train(learner: Any, examples: list[Example], shuffler: random.Random) -> None:
    per_epoch = -(-len(examples) // BATCH_SIZE)
    updates = int(np.clip(EPOCHS * per_epoch, MIN_UPDATES, MAX_UPDATES))
    batches = endless_batches(examples, BATCH_SIZE, shuffler)
    optimizer = Adam(LEARN_RATE)
    for step in track(range(updates), "Training the entity recognizer", "batches"):
        optimizer.learn_rate = LEARN_RATE * (1 - step / updates)
        learner.update(next(batches), drop=DROPOUT, sgd=optimizer)
