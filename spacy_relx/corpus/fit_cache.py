"""Keeping features and fitted models in the cache, under a hash of all that they were made from."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import srsly

from ..doc import storage
from ..doc.candidates import Pairs
from ..doc.token_vectors import get_token_vectors
from ..errors import recording_warnings, warn
from ..util.cache import digest, get_or_compute, optional_cache
from ..util.serialization import from_files, to_files
from .fingerprint import fingerprint
from .packing import content_of

Value = TypeVar("Value")

# For fewer pairs than this, computing the features is quicker than looking them up.
MIN_PAIRS = 2000
MAX_BYTES = 200 * 2**20


@dataclass(frozen=True)
class FitCache:
    """Keeps dataclasses of arrays on disk, with the warnings that computing them gave.

    salt: a hash of the code and the settings. With None, nothing is kept.
    """

    salt: bytes | None = None

    @classmethod
    def of(cls, nlp: Any, *settings: object) -> "FitCache":
        """Return a cache whose entries are valid for this vocabulary and these settings."""
        return cls(digest(fingerprint(nlp, ()), *settings))

    def get_or_compute(
        self, kind: type[Value], compute: Callable[[], Value], *inputs: object
    ) -> Value:
        """Return the cached result for these inputs, or compute it. Either way, give its warnings.

        inputs: all that the result depends on, as pairs, arrays and plain values.
        """
        if self.salt is None:
            return compute()

        def serialized(_: object) -> list[bytes]:
            with recording_warnings() as messages:
                value = compute()
            return [srsly.msgpack_dumps([to_files(value, compress=False), messages])]

        key = digest(self.salt, kind.__name__, *(digest(*_parts(each)) for each in inputs))
        with optional_cache(True) as cache:
            entries = get_or_compute(cache, {key: None}, serialized, max_bytes=MAX_BYTES)
        files, messages = srsly.msgpack_loads(entries.pop(key))
        for message in messages:
            warn(message)
        return from_files(files, kind)


def _parts(value: object) -> Iterable[object]:
    """Yield what `digest` needs to identify a value."""
    if isinstance(value, np.ndarray):
        yield from (f"{value.dtype}{value.shape}", value.tobytes())
    elif isinstance(value, Pairs):
        of_mentions = value.doc_of, value.bounds, value.types, value.entities
        for array in (*of_mentions, value.ends, value.given):
            yield from _parts(array)
        for doc in value.used_docs():
            # Hashed at once, so that the whole corpus is not in memory a second time.
            vectors = get_token_vectors(doc)
            yield digest(storage.get_state(doc, "id"), content_of(doc), *_parts(vectors))
    else:
        yield value
