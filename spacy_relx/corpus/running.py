"""Running components over Docs in batches of bounded size."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import takewhile
from typing import Any, TypeVar

from spacy.tokens import Doc, Span

from ..pipeline.cleaner import is_ours, is_text_pipe

# spaCy batches by the number of Docs, and 256 long articles take gigabytes to parse.
BATCH_CHARACTERS = 20_000
_OVERHEAD = 20

Item = TypeVar("Item")


def by_length(
    items: Iterable[Item], length: Callable[[Item], int], limit: int = BATCH_CHARACTERS
) -> Iterator[list[Item]]:
    batch: list[Item] = []
    size = 0
    for item in items:
        batch.append(item)
        if (size := size + length(item) + _OVERHEAD) >= limit:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def characters(doc: Doc) -> int:
    """About as many as it has, without building its text."""
    return doc[-1].idx if len(doc) else 0


def words_and_spaces(tokens: Doc | Span) -> tuple[list[str], list[bool]]:
    """What a new Doc needs to have the same tokens."""
    return [token.text for token in tokens], [bool(token.whitespace_) for token in tokens]


def base_pipes(pipes: Iterable[Any]) -> list[Any]:
    """Return the components that parse the text, which stand before the linker and the pairing."""
    return list(takewhile(lambda pipe: is_text_pipe(pipe) or not is_ours(pipe), pipes))


def run_components(components: Sequence[Any], docs: Iterable[Doc]) -> Iterator[Doc]:
    for batch in by_length(docs, characters):
        for component in components:
            if hasattr(component, "pipe"):
                batch = list(component.pipe(batch, batch_size=len(batch)))
            else:
                batch = [component(doc) for doc in batch]
        yield from batch
