"""Trains pipes on Examples by gradient descent, with early stopping."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any

from spacy.training import Example
from spacy.util import minibatch
from thinc.api import Adam

from ..config.settings.networks import Schedule
from ..util.progress import logger, track

# A small training set gets more epochs than `epochs` says, until it has had this many updates.
MIN_UPDATES = 100


@dataclass(frozen=True)
class BestEpoch:
    """The epoch whose weights were kept, and its F1 on the candidate pairs of the dev data."""

    epoch: int
    f1: float


def train_pipes(
    pipes: Sequence[Any],
    examples: Sequence[Example],
    schedule: Schedule,
    seed: int,
    dev_score: Callable[[], float] | None,
) -> BestEpoch | None:
    """Train the pipes together with Adam, at a learning rate that falls linearly to zero.

    dev_score: returns the current F1 on the dev data. If given, training stops early, the pipes
        end with the weights of their best epoch, and that epoch is returned.
    """
    per_epoch = ceil(len(examples) / schedule.batch_size)
    n_epochs = max(schedule.epochs, ceil(MIN_UPDATES / per_epoch))
    optimizer, total = Adam(schedule.learn_rate, use_averages=False), n_epochs * per_epoch
    batches = endless_batches(examples, schedule.batch_size, random.Random(seed))
    best: BestEpoch | None = None
    best_weights: list[bytes] = []
    for step in track(range(1, total + 1), "Training the network", "batches"):
        optimizer.learn_rate = schedule.learn_rate * (1 - (step - 1) / total)
        batch = next(batches)
        for pipe in pipes:
            pipe.update(batch, drop=schedule.dropout, sgd=None, losses={})
        for pipe in pipes:
            pipe.finish_update(optimizer)
        epoch, rest = divmod(step, per_epoch)
        if dev_score is None or rest or (step < MIN_UPDATES):
            continue
        score = dev_score()
        logger.info("Epoch %d: F1 %.1f on the dev data", epoch, 100 * score)
        if best is None or score >= best.f1:
            best = BestEpoch(epoch, float(score))
            best_weights.clear()  # before the new ones are made, as a transformer's are large
            if step < total:
                best_weights += [pipe.model.to_bytes() for pipe in pipes]
        elif epoch - best.epoch >= schedule.patience:
            break
    for pipe, weights in zip(pipes, best_weights, strict=False):
        pipe.model.from_bytes(weights)
    return best


def endless_batches(
    examples: Sequence[Example], size: int, shuffler: random.Random
) -> Iterator[list[Example]]:
    """Yield batches without end, shuffling the examples again for each epoch."""
    while True:
        yield from minibatch(shuffler.sample(examples, len(examples)), size)
