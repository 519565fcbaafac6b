"""The example pairs that a model stores, without their text."""

import zlib
from dataclasses import dataclass, replace
from functools import cache
from operator import attrgetter

from spacy.tokens import Span

from ..doc import storage
from ..formats.citations import Citer, quote_within
from ..formats.record import Record
from ..formats.sources import Reader, Source


@dataclass(frozen=True)
class PairExample:
    """A pair in the training corpus. A model stores where it is, and not what it says.

    id: the document's id, or else its position.
    head, tail: character offsets in the document.
    labels: its relations, or none if it is unrelated.
    checksum: the checksum of the document's text, by which it is found again.
    similarity: its similarity to the pair that is being explained.
    text: the words from one argument to the other, less any whole sentences between them.
        `with_texts` fills it in.
    """

    id: str | int | None
    head: tuple[int, int]
    tail: tuple[int, int]
    labels: tuple[str, ...]
    checksum: int
    similarity: float | None = None
    text: str | None = None

    def __str__(self) -> str:
        similarity = None if self.similarity is None else f"{self.similarity:.2f}"
        parts = (similarity, self.id, ", ".join(self.labels) or "unrelated", self.text)
        return "  ".join(str(part) for part in parts if part is not None)


class ExampleMaker:
    """Makes examples, and reads each Doc's id and checksum only once."""

    def __init__(self) -> None:
        self.identify = cache(lambda doc: (storage.get_state(doc, "id"), text_checksum(doc.text)))

    def __call__(self, head: Span, tail: Span, labels: tuple[str, ...] = ()) -> PairExample:
        (id, checksum), offsets = self.identify(head.doc), attrgetter("start_char", "end_char")
        return PairExample(id, offsets(head), offsets(tail), labels, checksum)


def text_checksum(text: str) -> int:
    return zlib.crc32(text.encode())


def with_texts(examples: list[PairExample], corpus: Source) -> list[PairExample]:
    """Return the examples with their text filled in, where the corpus has their document."""
    wanted = {example.checksum for example in examples}
    texts = {
        checksum: text
        for item in Reader().read(corpus)
        if (checksum := text_checksum(text := item.text)) in wanted
    }
    return [
        replace(e, text=_between(texts[e.checksum], e)) if e.checksum in texts else e
        for e in examples
    ]


def _between(text: str, example: PairExample) -> str:
    cited = Citer(Record({"text": text})).pair(example.head, example.tail)
    offsets = example.head + example.tail
    return quote_within(text, cited, min(offsets), max(offsets))
