"""The encoder as a pipeline stores it: three files, from which it runs offline."""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import srsly

from ..errors import ModelError
from ..util.cache import Cache, digest, get_or_compute
from ..util.extras import require
from ..util.progress import logger
from .export import EXPORT_VERSION, export
from .hub import find_revision
from .masked_lm import MaskedLM
from .prompts import (
    BACKWARD,
    FORWARD,
    N_VECTORS,
    InputRow,
    Layout,
    PairInContext,
    as_arrays,
    pack_prompts,
)
from .runtime import Runtime

# Raise it when the files must be read or run in another way.
FORMAT_VERSION = 2
FILES = CARD, TOKENIZER, GRAPH = "encoder.json", "tokenizer.json", "encoder.onnx"
# What the graph calls the token ids, the position ids and the attention mask.
INPUTS = ["ids", "positions", "sees"]
BATCH_TOKENS, GPU_BATCH_TOKENS = 512, 16_384
# The number of pairs between two writes to the cache.
CHUNK = 512
# Quantization gives a relative error of about 0.1. Beyond this, the export is broken.
MAX_ERROR = 0.4


class Encoder:
    """Turns pairs of mentions, in their sentences, into vectors.

    files: the content of each of `FILES`.
    device: a PyTorch device, or None for ONNX Runtime on the CPU.
    where: what an error should name as the origin of the files.
    """

    def __init__(
        self, files: Mapping[str, bytes], device: str | None = None, where: object = None
    ) -> None:
        try:
            self.card = json.loads(files[CARD])
            if (version := self.card["format_version"]) not in range(1, FORMAT_VERSION + 1):
                raise ModelError(
                    f"The encoder has format version {version}: upgrade spacy-relx.", where
                )
            is_intact = self.card["digest"] == _files_digest(files[TOKENIZER], files[GRAPH])
        except (KeyError, json.JSONDecodeError, UnicodeDecodeError):
            is_intact = False
        if not is_intact:
            raise ModelError(f"The encoder's files, {FILES}, are damaged or missing.", where)
        self.files, self.device, self.layout = dict(files), device, Layout(**self.card["layout"])
        self.cache: Cache | None = None
        self._runtime = Runtime(files[GRAPH], lacks_zero_points=version == 1)

    @classmethod
    def fetch(cls, name: str, device: str | None, cache: Cache) -> "Encoder":
        """Return the encoder of a model on the hub or in a folder, exported or from the cache."""
        revision = find_revision(name)
        (files,) = get_or_compute(
            cache,
            {digest(FORMAT_VERSION, EXPORT_VERSION, name, revision): name},
            lambda _: [srsly.msgpack_dumps(_export_files(name, revision))],
        ).values()
        return cls(srsly.msgpack_loads(files), device)

    def __reduce__(self) -> tuple[Any, ...]:
        return Encoder, (self.files, self.device)

    @cached_property
    def tokenizer(self) -> Any:
        tokenizer = require("tokenizers").Tokenizer.from_str(self.files[TOKENIZER].decode())
        tokenizer.encode_special_tokens = True  # "[MASK]" in a user's text is only text
        return tokenizer

    @cached_property
    def masked_lm(self) -> MaskedLM:
        """Load the original model in PyTorch, at the revision that was exported."""
        name, revision = self.card["name"], self.card["revision"]
        if Path(name).is_dir() and find_revision(name) != revision:
            raise ModelError("This folder has changed since the pipeline was built on it.", name)
        masked_lm = MaskedLM.load(name, revision)
        try:
            masked_lm.model.to(self.device or "cpu")
        except (RuntimeError, AssertionError) as error:
            raise ModelError(f"The device {self.device!r} cannot be used: {error}") from None
        return masked_lm

    def __call__(self, pairs: Sequence[PairInContext]) -> np.ndarray:
        """Return the vectors of the pairs, (pairs, N_VECTORS, width).

        They are rounded to half precision, as in the cache, so that using it changes nothing.
        """
        keys = [digest(self.card["digest"], self.device, *pair) for pair in pairs]
        vectors = get_or_compute(
            self.cache,
            dict(zip(keys, pairs, strict=True)),
            lambda chunk: [each.tobytes() for each in self._encode(chunk)],
            CHUNK,
            "Encoding" if self.cache else None,  # there is a cache only in training
        )
        packed = b"".join(vectors[key] for key in keys)
        return np.frombuffer(packed, np.float16).reshape(len(pairs), N_VECTORS, self.card["width"])

    def _encode(self, pairs: Sequence[PairInContext]) -> np.ndarray:
        run: Callable[..., list[np.ndarray]] = self.masked_lm if self.device else self._runtime
        vectors = np.zeros((len(pairs), N_VECTORS, self.card["width"]), np.float16)
        n_tokens = BATCH_TOKENS if self.device in (None, "cpu") else GPU_BATCH_TOKENS
        for batch in _batches(pack_prompts(pairs, self.tokenizer, self.layout), n_tokens):
            outputs = run(*as_arrays(batch, self.layout))
            for row, last_layer, mean_layer in zip(batch, *outputs, strict=True):
                for pair, vector, tokens in row.readouts:
                    layer = last_layer if vector in (FORWARD, BACKWARD) else mean_layer
                    if len(tokens):
                        vectors[pair, vector] = layer[tokens].mean(axis=0)
        return vectors


def has_gpu() -> bool:
    """Return whether PyTorch has a GPU. It is slow to import, so first look for a driver."""
    return bool(shutil.which("nvidia-smi")) and require("torch").cuda.is_available()


def _export_files(name: str, revision: str) -> dict[str, bytes]:
    """Export the model, check the result against PyTorch, and return the content of `FILES`."""
    logger.info("Exporting the encoder")
    masked_lm = MaskedLM.load(name, revision)
    tokenizer = masked_lm.tokenizer.to_str().encode()
    probe = dict(zip(INPUTS, masked_lm.probe, strict=True))
    graph = export(masked_lm.model.base_model, masked_lm.forward, probe, name)
    exact, found = (run(*masked_lm.long_probe)[0] for run in (masked_lm, Runtime(graph)))
    if not np.linalg.norm(found - exact) < MAX_ERROR * np.linalg.norm(exact - exact.mean(axis=1)):
        raise ModelError(
            "This model gives different results after conversion to ONNX. Choose another.", name
        )
    card = {
        "format_version": FORMAT_VERSION,
        "name": name,
        "revision": revision,
        "digest": _files_digest(tokenizer, graph),
        "width": masked_lm.model.config.hidden_size,
        "layout": asdict(masked_lm.layout),
    }
    return {CARD: json.dumps(card, indent=2).encode(), TOKENIZER: tokenizer, GRAPH: graph}


def _files_digest(*contents: bytes) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(each).digest() for each in contents)).hexdigest()


def _batches(rows: Iterable[InputRow], n_tokens: int) -> Iterator[list[InputRow]]:
    """Group rows of similar length into batches of about `n_tokens`, padding included."""
    longest_first, start = sorted(rows, key=lambda row: -len(row.ids)), 0
    while start < len(longest_first):
        size = max(n_tokens // len(longest_first[start].ids), 1)
        yield longest_first[start : start + size]
        start += size
