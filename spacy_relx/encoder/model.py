"""The encoder as a pipeline holds it: three files, from which it runs offline."""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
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
from .export import export
from .prompts import BACKWARD, N_VECTORS, Layout, Question, Row, as_arrays, lay_out
from .runtime import Runtime
from .source import Source, find_revision

# Raise it when the same model would give other vectors, or another graph.
FORMAT_VERSION = 2
FILES = CARD, TOKENIZER, GRAPH = "encoder.json", "tokenizer.json", "encoder.onnx"
BATCH_TOKENS, GPU_BATCH_TOKENS = 512, 16_384
# Questions between two writes to the cache, which is what an interrupted run loses.
CHUNK = 512
# Eight bits cost about a tenth. Beyond this, the export has lost a part of the model.
MAX_ERROR = 0.4


class Encoder:
    """files: those of `FILES`. device: None for ONNX Runtime on the CPU, or one of PyTorch's."""

    def __init__(
        self, files: Mapping[str, bytes], device: str | None = None, where: object = None
    ) -> None:
        try:
            self.card = json.loads(files[CARD])
            if (version := self.card["format_version"]) not in range(1, FORMAT_VERSION + 1):
                raise ModelError(
                    f"The encoder has format version {version}: upgrade spacy-relx.", where
                )
            is_whole = self.card["digest"] == _checksum(files[TOKENIZER], files[GRAPH])
        except (KeyError, json.JSONDecodeError, UnicodeDecodeError):
            is_whole = False
        if not is_whole:
            raise ModelError(f"The encoder's files, {FILES}, are damaged or missing.", where)
        self.files, self.device, self.layout = dict(files), device, Layout(**self.card["layout"])
        self.cache: Cache | None = None
        self._runtime = Runtime(files[GRAPH], lacks_zero_points=version == 1)

    @classmethod
    def fetch(cls, name: str, device: str | None, cache: Cache) -> "Encoder":
        """From a folder or the hub. It is exported once, and then found in the cache."""
        revision = find_revision(name)
        (files,) = get_or_compute(
            cache,
            {digest(FORMAT_VERSION, name, revision): name},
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
    def source(self) -> Source:
        name, revision = self.card["name"], self.card["revision"]
        if Path(name).is_dir() and find_revision(name) != revision:
            raise ModelError("This folder has changed since the pipeline was built on it.", name)
        source = Source.load(name, revision)
        try:
            source.model.to(self.device or "cpu")
        except (RuntimeError, AssertionError) as error:
            raise ModelError(f"The device {self.device!r} cannot be used: {error}") from None
        return source

    def __call__(self, questions: Sequence[Question]) -> np.ndarray:
        """(questions, N_VECTORS, width). Half precision, so that the cache changes nothing."""
        keys = [digest(self.card["digest"], self.device, *question) for question in questions]
        vectors = get_or_compute(
            self.cache,
            dict(zip(keys, questions, strict=True)),
            lambda chunk: [each.tobytes() for each in self._encode(chunk)],
            CHUNK,
            "Encoding" if self.cache else None,  # there is a cache only in training
        )
        packed = b"".join(vectors[key] for key in keys)
        return np.frombuffer(packed, np.float16).reshape(
            len(questions), N_VECTORS, self.card["width"]
        )

    def _encode(self, questions: Sequence[Question]) -> np.ndarray:
        run: Callable[..., list[np.ndarray]] = self.source if self.device else self._runtime
        vectors = np.zeros((len(questions), N_VECTORS, self.card["width"]), np.float16)
        rows = sorted(
            lay_out(questions, self.tokenizer, self.layout), key=lambda row: -len(row.ids)
        )
        for batch in _batches(
            rows, BATCH_TOKENS if self.device in (None, "cpu") else GPU_BATCH_TOKENS
        ):
            for row, last, mean in zip(batch, *run(*as_arrays(batch, self.layout)), strict=True):
                for question, vector, tokens in row.reads:
                    if len(tokens):
                        vectors[question, vector] = (last if vector <= BACKWARD else mean)[
                            tokens
                        ].mean(axis=0)
        return vectors


def has_gpu() -> bool:
    """Importing PyTorch takes seconds, so it is asked only where there is a driver."""
    return bool(shutil.which("nvidia-smi")) and require("torch").cuda.is_available()


def _export_files(name: str, revision: str) -> dict[str, bytes]:
    logger.info("Exporting the encoder")
    source = Source.load(name, revision)
    tokenizer = source.tokenizer.to_str().encode()
    try:
        graph = export(source)
    except (RuntimeError, ValueError) as error:
        raise ModelError(f"This model cannot be converted to ONNX: {error}", name) from None
    exact, found = (run(*source.long_probe)[0] for run in (source, Runtime(graph)))
    if not np.linalg.norm(found - exact) < MAX_ERROR * np.linalg.norm(exact - exact.mean(axis=1)):
        raise ModelError(
            "This model gives other results once it is converted. Choose another.", name
        )
    card = {
        "format_version": FORMAT_VERSION,
        "name": name,
        "revision": revision,
        "digest": _checksum(tokenizer, graph),
        "width": source.model.config.hidden_size,
        "layout": asdict(source.layout),
    }
    return {CARD: json.dumps(card, indent=2).encode(), TOKENIZER: tokenizer, GRAPH: graph}


def _checksum(*contents: bytes) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(each).digest() for each in contents)).hexdigest()


def _batches(longest_first: list[Row], n_tokens: int) -> Iterator[list[Row]]:
    start = 0
    while start < len(longest_first):
        size = max(n_tokens // len(longest_first[start].ids), 1)
        yield longest_first[start : start + size]
        start += size
