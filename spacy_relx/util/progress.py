"""Shows progress: as bars on a terminal, and as a line in the log for each stage."""

import logging
from collections.abc import Iterable
from threading import current_thread, main_thread
from typing import TypeVar

from tqdm import tqdm

logger = logging.getLogger("spacy_relx")
Item = TypeVar("Item")


def track(items: Iterable[Item], stage: str, unit: str, total: int | None = None) -> Iterable[Item]:
    """Log the stage, and return the items wrapped in a progress bar."""
    logger.info(stage)
    disable = None if current_thread() is main_thread() else True  # None: only on a terminal
    return tqdm(items, stage, total, unit=f" {unit}", disable=disable, leave=False, delay=0.5)
