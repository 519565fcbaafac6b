"""Running components over Docs in batches of bounded size."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from spacy.tokens import Doc, Span

# spaCy batches by the number of Docs, and 256 long articles take gigabytes to parse.
BATCH_CHARACTERS = 20_000
# What each item counts for beside its length, so that empty ones fill a batch too.
_OVERHEAD = 20

Item = TypeVar("Item")


def by_length(
    items: Iterable[Item], length: Callable[[Item], int], limit: int = BATCH_CHARACTERS
) -> Iterator[list[Item]]:
    """Yield batches of items, each ending as soon as its total length reaches the limit."""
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
    """Return a Doc's approximate length in characters, without building its text."""
    return doc[-1].idx if len(doc) else 0


def words_and_spaces(tokens: Doc | Span) -> tuple[list[str], list[bool]]:
    """Return the `words` and `spaces` that give a new Doc the same tokens."""
    return [token.text for token in tokens], [bool(token.whitespace_) for token in tokens]


def run_components(components: Sequence[Any], docs: Iterable[Doc]) -> Iterator[Doc]:
    """Yield the Docs after each of the components has processed them."""
    for batch in by_length(docs, characters):
        for component in components:
            if hasattr(component, "pipe"):
                batch = list(component.pipe(batch, batch_size=len(batch)))
            else:
                batch = [component(doc) for doc in batch]
        yield from batch
