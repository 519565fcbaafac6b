"""Keeping features and fitted models in the cache, under a hash of all that they were made from."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import srsly

from ..doc import storage
from ..doc.candidates import Pairs
from ..errors import recording_warnings, warn
from ..util.cache import optional_cache
from ..util.serialization import from_files, to_files
from .fingerprint import fingerprint
from .packing import content_of

Value = TypeVar("Value")

# Fewer pairs are described sooner than they are looked up.
MIN_PAIRS = 2000
MAX_BYTES = 200 * 2**20


@dataclass(frozen=True)
class FitCache:
    """salt: a hash of the code and the settings. None remembers nothing."""

    salt: bytes | None = None

    @classmethod
    def of(cls, nlp: Any, *settings: object) -> "FitCache":
        return cls(fingerprint(nlp, ()) + ascii(settings).encode())

    def get_or_compute(
        self, kind: type[Value], compute: Callable[[], Value], *inputs: object
    ) -> Value:
        """What `compute` gives for these pairs, arrays and plain values, with its warnings."""
        if self.salt is None:
            return compute()
        digest = hashlib.sha256(self.salt + kind.__name__.encode())
        for part in (part for each in inputs for part in _parts(each)):
            digest.update(len(part).to_bytes(8) + part)
        with optional_cache(True) as cache:
            if entry := cache and cache.get([digest.digest()]).get(digest.digest()):
                files, messages = srsly.msgpack_loads(entry)
                value = from_files(files, kind)
            else:
                with recording_warnings() as messages:
                    value = compute()
                entry = srsly.msgpack_dumps([to_files(value, compress=False), messages])
                if cache and len(entry) <= MAX_BYTES:
                    cache.put({digest.digest(): entry})
        for message in messages:
            warn(message)
        return value


def _parts(value: object) -> Iterable[bytes]:
    if isinstance(value, np.ndarray):
        yield from (f"{value.dtype}{value.shape}".encode(), value.tobytes())
    elif isinstance(value, Pairs):
        for array in (value.doc_of, value.bounds, value.types, value.ends, value.given):
            yield from _parts(array)
        for doc in (value.docs[index] for index in np.unique(value.doc_index).tolist()):
            yield ascii(storage.get_state(doc, "id")).encode()
            yield content_of(doc)
    else:
        yield ascii(value).encode()
