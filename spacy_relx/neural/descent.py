"""Gradient descent over Examples, with early stopping."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from spacy.training import Example
from spacy.util import minibatch
from thinc.api import Adam

from ..config.settings.networks import Schedule
from ..util.progress import logger, track

# A small set is gone through more often than `epochs` says, until it has had so many updates.
MIN_UPDATES = 100


@dataclass(frozen=True)
class BestEpoch:
    """The one whose weights were kept, and its F1 on the candidate pairs of the dev data."""

    epoch: int
    f1: float


def descend(
    pipes: Sequence[Any],
    examples: Sequence[Example],
    schedule: Schedule,
    seed: int,
    dev_score: Callable[[], float] | None,
) -> BestEpoch | None:
    """Train these pipes together. With a dev score, they end with their best weights."""
    per_epoch = -(-len(examples) // schedule.batch_size)
    n_epochs = max(schedule.epochs, -(-MIN_UPDATES // per_epoch))
    optimizer, total = Adam(schedule.learn_rate, use_averages=False), n_epochs * per_epoch
    batches = endless_batches(examples, schedule.batch_size, random.Random(seed))
    best: BestEpoch | None = None
    best_weights: list[bytes] = []
    for step in track(range(1, total + 1), "Training the network", "batches"):
        batch, optimizer.learn_rate = next(batches), schedule.learn_rate * (1 - (step - 1) / total)
        for pipe in pipes:
            pipe.update(batch, drop=schedule.dropout, sgd=None, losses={})
        for pipe in pipes:
            pipe.finish_update(optimizer)
        epoch, rest = divmod(step, per_epoch)
        if dev_score is None or rest or (step < MIN_UPDATES):
            continue
        logger.info("Epoch %d: F1 %.1f on the dev data", epoch, 100 * (score := dev_score()))
        if best is None or score >= best.f1:
            best = BestEpoch(epoch, float(score))
            best_weights.clear()  # first, as a transformer's are large
            best_weights += [pipe.model.to_bytes() for pipe in pipes if step < total]
        elif epoch - best.epoch >= schedule.patience:
            break
    for pipe, weights in zip(pipes, best_weights, strict=False):
        pipe.model.from_bytes(weights)
    return best


def endless_batches(
    examples: Sequence[Example], size: int, shuffler: random.Random
) -> Iterator[list[Example]]:
    """Shuffled anew for each epoch."""
    while True:
        yield from minibatch(shuffler.sample(examples, len(examples)), size)
