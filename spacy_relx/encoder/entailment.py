"""Runs a natural language inference model in 8 bits. No pipeline stores it."""

import struct
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, cached_property
from typing import Any

import numpy as np

from ..errors import ModelError
from ..util.cache import digest, get_or_compute, optional_cache
from ..util.extras import require
from ..util.progress import NOTICE, logger
from .converted import CONVERTING_LIBRARIES, converted
from .deberta import narrow_relative_attention
from .export import EXPORT_VERSION, PROBE_TEXT, export
from .hub import find_revision, load, load_tokenizer
from .runtime import Runtime

MAX_TOKENS, BATCH_TOKENS = 256, 512
# The number of cases between two writes to the cache.
CHUNK = 1024
# So many verdicts are also kept in memory, as the same phrases come up in many documents.
MAX_RECENT = 100_000
# Quantization moves log-odds by about 0.1. Beyond this, the export is broken.
MAX_ERROR = 1.5

#: A premise and a hypothesis.
Case = tuple[str, str]

#: What a pipeline needs to fetch, convert and run an entailment model.
LIBRARIES = (*CONVERTING_LIBRARIES, "huggingface_hub", "tokenizers<1", "transformers>=5")
_CALIBRATION = PROBE_TEXT, "Mira Voss founded Quillon Labs."
_CHECKS = [("She left Oslo.", "She is in Oslo."), ("He sold the old car.", "He had a car.")]


_keeps_verdicts = ContextVar("keeps_verdicts", default=False)


@contextmanager
def keeping_verdicts(is_wanted: bool) -> Iterator[None]:
    """Have every entailment model use the cache on disk within a `with` block, if wanted."""
    token = _keeps_verdicts.set(is_wanted)
    try:
        yield
    finally:
        _keeps_verdicts.reset(token)


@cache
def entailment_model(name: str) -> "Entailment":
    """Return a model on the Hugging Face hub or in a folder. All its users share one copy."""
    return Entailment(name)


class Entailment:
    """A natural language inference model, which is loaded when it is first asked."""

    def __init__(self, name: str) -> None:
        self.name, self._recent = name, dict[Case, float]()

    def __call__(self, cases: Sequence[Case]) -> np.ndarray:
        """Return the log-odds that each premise entails its hypothesis."""
        recent = self._recent = self._recent if len(self._recent) < MAX_RECENT else {}
        if new := [case for case in cases if case not in recent]:
            keys = {digest(EXPORT_VERSION, self.name, self._revision, case): case for case in new}
            with optional_cache(_keeps_verdicts.get()) as on_disk:
                packed = get_or_compute(on_disk, keys, self._packed_log_odds, CHUNK)
            recent |= {case: struct.unpack("<f", packed[key])[0] for key, case in keys.items()}
        return np.array([recent[case] for case in cases])

    def prepare(self) -> None:
        """Fetch and convert the model if that is still to do, so that a fault shows early."""
        require("onnxruntime")
        _ = self._tokenizer, self._runtime

    @cached_property
    def _revision(self) -> str:
        return find_revision(self.name)

    @cached_property
    def _tokenizer(self) -> Any:
        tokenizer = load_tokenizer(self.name, self._revision)
        tokenizer.no_padding()
        tokenizer.enable_truncation(MAX_TOKENS)
        tokenizer.encode_special_tokens = True  # "[SEP]" in a user's text is only text
        return tokenizer

    @cached_property
    def _runtime(self) -> Runtime:
        return Runtime(converted((self.name, self._revision), self._convert))

    def _packed_log_odds(self, cases: Sequence[Case]) -> list[bytes]:
        return [struct.pack("<f", each) for each in self._log_odds(cases)]

    def _log_odds(self, cases: Sequence[Case]) -> np.ndarray:
        """Run the model. A batch has cases of one length, so none is affected by the others."""
        encodings, by_length = [self._tokenizer.encode(*case) for case in cases], defaultdict(list)
        for row, encoding in enumerate(encodings):
            by_length[len(encoding)].append(row)
        log_odds = np.zeros(len(cases), np.float32)
        for length, rows in by_length.items():
            for batch in np.array_split(rows, -(-len(rows) * length // BATCH_TOKENS)):
                (log_odds[batch],) = self._runtime(*_as_arrays([encodings[row] for row in batch]))
        return log_odds

    def _convert(self) -> bytes:
        """Export a graph from token ids to log-odds, and check it against PyTorch."""
        logger.log(NOTICE, "Converting %s to 8 bits, which is done only once", self.name)
        _, model = load(self.name, self._revision, "AutoModelForSequenceClassification")
        labels = [model.config.id2label[n].lower() for n in range(model.config.num_labels)]
        if "entailment" not in labels:
            raise ModelError(
                f"An entailment model needs the label 'entailment', but this one has {labels}.",
                self.name,
            )
        entailed = labels.index("entailment")
        others = [number for number in range(len(labels)) if number != entailed]

        def forward(ids: Any, segments: Any) -> Any:
            inputs = {"token_type_ids": segments} if _has_segments(model) else {}
            # The export would drop an input that is not used.
            logits = model(input_ids=ids + 0 * segments, **inputs).logits
            return logits[:, entailed] - logits[:, others].logsumexp(1)

        checks = [_as_arrays([self._tokenizer.encode(*case)] * 2) for case in _CHECKS]
        exact = [forward(*map(require("torch").from_numpy, each)).numpy() for each in checks]
        narrow_relative_attention(model)
        # The export makes several copies of the weights, and half of them are in this table.
        model.get_input_embeddings().half().register_forward_hook(lambda *call: call[-1].float())
        ids, segments = _as_arrays([self._tokenizer.encode(*_CALIBRATION)])
        graph = export(model, forward, {"ids": ids, "segments": segments}, self.name)
        runtime = Runtime(graph)
        if not np.allclose([runtime(*each)[0] for each in checks], exact, rtol=0, atol=MAX_ERROR):
            cause = "This model gives different results after conversion to ONNX. Choose another."
            raise ModelError(cause, self.name)
        return graph


def _as_arrays(encodings: Sequence[Any]) -> tuple[np.ndarray, np.ndarray]:
    """Return the token ids and the segment ids of encodings that are equally long."""
    ids, segments = zip(*((each.ids, each.type_ids) for each in encodings), strict=True)
    return np.array(ids, np.int64), np.array(segments, np.int64)


def _has_segments(model: Any) -> bool:
    """Return whether a model tells the premise from the hypothesis by segment ids, as BERT does."""
    return getattr(model.config, "type_vocab_size", 0) > 1
