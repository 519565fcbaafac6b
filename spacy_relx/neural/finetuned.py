"""Wraps a Hugging Face encoder so that Thinc can train it, and save it whole with no pickle."""

import json
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager
from functools import cache
from types import ModuleType
from typing import Any

import numpy as np
import srsly
from spacy.util import minibatch
from thinc.api import Optimizer, Shim
from thinc.util import torch2xp, xp2torch

from ..encoder.hub import cpu_has_bfloat16, silenced, split_special_tokens
from ..errors import ModelError
from ..util.extras import require
from .arrays import Array, Backward

LIBRARIES = "torch", "transformers"
MAX_PIECES, WARM_UP_STEPS = 512, 30
# Sequences are run in groups of similar length, of at most this many word pieces with padding.
GROUP_PIECES = 512


def library(name: str) -> ModuleType:
    """Import a library of the `transformers` extra."""
    return require(name, "transformers")


class EncoderShim(Shim):
    """Encodes lists of words, and gives the last layer at each word's first piece.

    A list with more words than the encoder has positions is read in parts.
    The word embeddings are frozen, which halves the memory and the time of an update.

    name: a model on the Hugging Face hub, or a folder.
    rate: its learning rate, as a fraction of that of the layers on top.
    """

    def __init__(self, name: str, rate: float) -> None:
        super().__init__(None, {"name": name, "rate": rate})
        self._tokenizer: Any = None
        self._n_updates = 0

    def load(self) -> None:
        transformers, name = silenced(library("transformers")), self.cfg["name"]
        try:
            tokenizer = transformers.AutoTokenizer.from_pretrained(name)
            network = transformers.AutoModel.from_pretrained(
                name, use_safetensors=True, dtype="float32"
            )
        except (OSError, ValueError) as error:
            raise ModelError(
                f"The encoder cannot be loaded. {str(error).splitlines()[0]}", name
            ) from None
        self._set_network(network, tokenizer.backend_tokenizer)

    def __call__(self, inputs: list[list[str]], is_train: bool) -> tuple[Array, Backward]:
        torch, network = library("torch"), self._model.train(is_train)
        parts = [part for words in inputs for part in minibatch(words, self._max_pieces)]
        encoded, outputs = list(map(self._pieces, parts)), dict[int, Any]()
        with torch.set_grad_enabled(is_train), self._precision(is_train):
            for group in _groups_by_length([len(ids) for ids, _ in encoded]):
                ids = [torch.tensor(encoded[index][0], device=network.device) for index in group]
                pad = torch.nn.utils.rnn.pad_sequence
                padded = pad(ids, batch_first=True, padding_value=network.config.pad_token_id or 0)
                mask = pad([torch.ones_like(each) for each in ids], batch_first=True)
                states = network(input_ids=padded, attention_mask=mask).last_hidden_state
                for index, pieces in zip(group, states, strict=True):
                    _, word_starts = encoded[index]
                    outputs[index] = pieces[word_starts]
            rows = torch.cat([outputs[index] for index in range(len(parts))]).float()
        return torch2xp(rows.detach()), lambda gradient: rows.backward(xp2torch(gradient))

    def finish_update(self, optimizer: Optimizer) -> None:
        torch = library("torch")
        weights = [each for each in self._model.parameters() if each.grad is not None]
        if not weights:
            return
        self._optimizer = self._optimizer or torch.optim.AdamW(weights, fused=True)
        self._n_updates += 1
        rate = optimizer.learn_rate * self.cfg["rate"] * min(self._n_updates / WARM_UP_STEPS, 1)
        self._optimizer.param_groups[0]["lr"] = rate
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        self._optimizer.step()
        self._optimizer.zero_grad()

    def to_device(self, device_type: str, device_id: int) -> None:
        if self._model is not None:
            self._model.to("cpu" if device_type == "cpu" else f"cuda:{device_id}")

    def to_bytes(self) -> bytes:
        if self._model is None:
            return b""
        weights = library("safetensors.torch").save(self._model.state_dict())
        config = {**self._model.config.to_dict(), "_name_or_path": ""}
        return srsly.msgpack_dumps([json.dumps(config), self._tokenizer.to_str(), weights])

    def from_bytes(self, data: bytes) -> "EncoderShim":
        if data:
            transformers = library("transformers")
            config, tokenizer, weights = srsly.msgpack_loads(data)
            network = transformers.AutoModel.from_config(
                transformers.AutoConfig.for_model(**json.loads(config))
            )
            network.load_state_dict(library("safetensors.torch").load(weights), assign=True)
            self._set_network(network, library("tokenizers").Tokenizer.from_str(tokenizer))
        return self

    def _set_network(self, network: Any, tokenizer: Any) -> None:
        network.get_input_embeddings().requires_grad_(False)
        tokenizer.no_padding()
        tokenizer.no_truncation()
        # In a user's text, "<mask>" is text.
        tokenizer.encode_special_tokens = True
        self._model, self._tokenizer, self._optimizer = network, tokenizer, None
        self._before, (self._placeholder, *_), self._after = split_special_tokens(tokenizer, "_")
        # RoBERTa never uses its first two positions.
        limit = min(network.config.max_position_embeddings - 2, MAX_PIECES)
        self._max_pieces = limit - len(self._before) - len(self._after)
        _prepare_for_forks()

    def _pieces(self, words: list[str]) -> tuple[list[int], list[int]]:
        """Return the piece ids, and where each word starts. Long words are cut until all fit."""
        spaced = [f" {word}" if word.strip() else " _" for word in words]
        encoded = self._tokenizer.encode_batch_fast(spaced, add_special_tokens=False)
        pieces = [each.ids or [self._placeholder] for each in encoded]
        sizes = np.array(list(map(len, pieces)))
        cap = min(sizes.max(), self._max_pieces)
        while sizes.clip(max=cap).sum() > self._max_pieces:
            cap -= 1
        ids, sizes = [piece for each in pieces for piece in each[:cap]], sizes.clip(max=cap)
        starts = len(self._before) + np.cumsum(sizes) - sizes
        return [*self._before, *ids, *self._after], starts.tolist()

    def _precision(self, is_train: bool) -> AbstractContextManager[Any]:
        """Train in bfloat16 where the device supports it, which is about twice as fast."""
        torch, device = library("torch"), self._model.device.type
        has_bfloat16 = torch.cuda.is_bf16_supported() if device == "cuda" else cpu_has_bfloat16()
        return torch.autocast(device, torch.bfloat16, enabled=is_train and has_bfloat16)


def _groups_by_length(lengths: list[int]) -> Iterator[list[int]]:
    group: list[int] = []
    for index in np.argsort(lengths, kind="stable").tolist():
        if group and lengths[index] * (len(group) + 1) > GROUP_PIECES:
            yield group
            group = []
        group.append(index)
    yield group


@cache
def _prepare_for_forks() -> None:
    """Limit a forked child to one thread, as PyTorch would wait for threads that are gone."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=lambda: library("torch").set_num_threads(1))
