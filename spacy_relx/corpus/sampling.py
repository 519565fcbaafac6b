"""Draws a sample of bounded size from a stream of documents."""

import heapq
from collections.abc import Iterable
from dataclasses import dataclass

from ..formats.pieces import pieces_of
from ..formats.record import Record
from ..util.cache import digest

#: A long document is cut into pieces of this share of the sample, so that it cannot fill it alone.
MAX_SHARE = 0.1


@dataclass(frozen=True)
class Sample:
    """Holds some records without their labels, and says how many documents they were drawn from.

    share: how much of their text it has.
    """

    records: list[Record]
    n_documents: int
    share: float

    @classmethod
    def of(cls, records: Iterable[Record], max_characters: int) -> "Sample":
        """Keep the texts with the greatest hashes, which is a bottom-k sample.

        It does not depend on the order of the texts, and changes little when more are added. So
        what was cached for it is found again.
        """
        kept: dict[bytes, Record] = {}
        keys, least, n_characters, n_left_out, n_documents = list[bytes](), b"", 0, 0, 0
        for record in records:
            n_documents += 1
            for piece in pieces_of(record.unlabeled(), int(MAX_SHARE * max_characters)):
                if (key := digest(piece.text)) > least and key not in kept:
                    heapq.heappush(keys, key)
                    kept[key], n_characters = piece, n_characters + len(piece.text)
                else:
                    n_left_out += len(piece.text)
                while n_characters > max_characters:
                    least = heapq.heappop(keys)
                    n_characters -= (size := len(kept.pop(least).text))
                    n_left_out += size
        share = 1 - n_left_out / max(n_characters + n_left_out, 1)
        return cls([kept[key] for key in sorted(kept)], n_documents, share)
