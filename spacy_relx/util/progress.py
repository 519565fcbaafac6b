"""Shows progress: as bars on a terminal, and as a line in the log for each stage."""

import logging
import time
from collections.abc import Iterable, Iterator, Sized
from threading import current_thread, main_thread
from typing import TypeVar

from tqdm import tqdm

logger = logging.getLogger("spacy_relx")
Item = TypeVar("Item")

#: The level of what the commands print even on a terminal, where bars stand for the stages.
NOTICE = logging.INFO + 5
#: Where no bar is shown, a long stage logs the time that is left so many seconds apart.
LOG_INTERVAL = 30


def track(items: Iterable[Item], stage: str, unit: str, total: int | None = None) -> Iterable[Item]:
    """Log the stage, and return the items wrapped in a progress bar."""
    logger.info(stage)
    total = len(items) if total is None and isinstance(items, Sized) else total
    items = _logging_time_left(items, stage, unit, total) if total else items
    disable = None if current_thread() is main_thread() else True  # None: only on a terminal
    return tqdm(items, stage, total, unit=f" {unit}", disable=disable, leave=False, delay=0.5)


def _logging_time_left(items: Iterable[Item], stage: str, unit: str, total: int) -> Iterator[Item]:
    started = logged = time.monotonic()
    for n_done, item in enumerate(items):
        if 0 < n_done < total and (now := time.monotonic()) - logged >= LOG_INTERVAL:
            logged, left = now, tqdm.format_interval((now - started) * (total / n_done - 1))
            logger.info("%s: %d of %d %s, about %s left", stage, n_done, total, unit, left)
        yield item
