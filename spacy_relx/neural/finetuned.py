"""A Hugging Face encoder that Thinc can train, and save with no pickle and no need of the hub."""

import json
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import Any

import numpy as np
import srsly
from thinc.api import Optimizer, Shim
from thinc.util import torch2xp, xp2torch

from ..errors import ModelError
from ..extras import require
from .arrays import Array, Backward

MAX_PIECES, WARM_UP_STEPS = 512, 30
# Sequences are run in groups of like length, so that little is padding.
GROUP_PIECES = 512


class EncoderShim(Shim):
    """Takes lists of words, and gives the last layer at each word's first piece.

    The embeddings stay as they are, which halves the memory and the time of an update.

    rate: its learning rate, as a share of that of the layers on top.
    """

    def __init__(self, name: str, rate: float) -> None:
        super().__init__(None, {"name": name, "rate": rate})
        self._tokenizer: Any = None
        self._n_updates = 0

    def load(self) -> None:
        transformers, name = require("transformers"), self.cfg["name"]
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            tokenizer = transformers.AutoTokenizer.from_pretrained(name)
            network = transformers.AutoModel.from_pretrained(
                name, use_safetensors=True, dtype="float32"
            )
        except (OSError, ValueError) as error:
            raise ModelError(
                f"The encoder cannot be loaded. {str(error).splitlines()[0]}", name
            ) from None
        self._adopt(network, tokenizer.backend_tokenizer)

    def __call__(self, inputs: list[list[str]], is_train: bool) -> tuple[Array, Backward]:
        torch, network = require("torch"), self._model.train(is_train)
        encoded, outputs = list(map(self._pieces, inputs)), {}
        with torch.set_grad_enabled(is_train), self._precision(is_train):
            for group in _groups([len(ids) for ids, _ in encoded]):
                ids = [torch.tensor(encoded[index][0], device=network.device) for index in group]
                pad = torch.nn.utils.rnn.pad_sequence
                padded = pad(ids, batch_first=True, padding_value=network.config.pad_token_id or 0)
                mask = pad([torch.ones_like(each) for each in ids], batch_first=True)
                states = network(input_ids=padded, attention_mask=mask).last_hidden_state
                outputs |= {i: own[encoded[i][1]] for i, own in zip(group, states, strict=True)}
            rows = torch.cat([outputs[index] for index in range(len(inputs))]).float()
        return torch2xp(rows.detach()), lambda gradient: rows.backward(xp2torch(gradient))

    def finish_update(self, optimizer: Optimizer) -> None:
        torch = require("torch")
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
        weights = require("safetensors.torch").save(self._model.state_dict())
        config = {**self._model.config.to_dict(), "_name_or_path": ""}
        return srsly.msgpack_dumps([json.dumps(config), self._tokenizer.to_str(), weights])

    def from_bytes(self, data: bytes) -> "EncoderShim":
        if data:
            transformers, (config, tokenizer, weights) = (
                require("transformers"),
                srsly.msgpack_loads(data),
            )
            network = transformers.AutoModel.from_config(
                transformers.AutoConfig.for_model(**json.loads(config))
            )
            network.load_state_dict(require("safetensors.torch").load(weights), assign=True)
            self._adopt(network, require("tokenizers").Tokenizer.from_str(tokenizer))
        return self

    def _adopt(self, network: Any, tokenizer: Any) -> None:
        network.get_input_embeddings().requires_grad_(False)
        tokenizer.no_padding()
        tokenizer.no_truncation()
        # In a user's text, "<mask>" is text.
        tokenizer.encode_special_tokens = True
        self._model, self._tokenizer, self._optimizer = network, tokenizer, None
        if hasattr(
            os, "register_at_fork"
        ):  # PyTorch's threads do not survive a fork, and it would hang
            os.register_at_fork(after_in_child=_use_one_thread)

    def _pieces(self, words: list[str]) -> tuple[list[int], list[int]]:
        """The ids, and where each word starts. Past the limit, long words lose their ends."""
        tokenizer = self._tokenizer
        spaced = [f" {word}" if word.strip() else " _" for word in words]
        pieces = [
            each.ids for each in tokenizer.encode_batch_fast(spaced, add_special_tokens=False)
        ]
        frame = tokenizer.encode("_")
        start = frame.special_tokens_mask.index(0)
        before, filler, after = (
            frame.ids[:start],
            frame.ids[start],
            frame.ids[len(frame) - frame.special_tokens_mask[::-1].index(0) :],
        )
        room = (
            min(self._model.config.max_position_embeddings - 2, MAX_PIECES)
            - len(before)
            - len(after)
        )
        sizes = np.array([len(each) or 1 for each in pieces])
        most = next(
            (n for n in range(min(sizes.max(), room), 0, -1) if sizes.clip(max=n).sum() <= room),
            None,
        )
        if most is None:
            raise ModelError(
                f"The encoder takes {room} pieces, and needs {len(words)}.", self.cfg["name"]
            )
        ids = [piece for each in pieces for piece in each[:most] or [filler]]
        sizes = sizes.clip(max=most)
        return [*before, *ids, *after], (np.cumsum(sizes) - sizes + len(before)).tolist()

    def _precision(self, is_train: bool) -> AbstractContextManager[Any]:
        """Training is in bfloat16 where the processor has it, which is about twice as fast."""
        torch, device = require("torch"), self._model.device.type
        has_it = (
            torch.cuda.is_bf16_supported()
            if device == "cuda"
            else torch.cpu.get_capabilities().get("avx512_bf16")
        )
        return torch.autocast(device, torch.bfloat16, enabled=is_train and bool(has_it))


def _groups(lengths: list[int]) -> Iterator[list[int]]:
    group: list[int] = []
    for index in np.argsort(lengths, kind="stable").tolist():
        if group and lengths[index] * (len(group) + 1) > GROUP_PIECES:
            yield group
            group = []
        group.append(index)
    yield group


def _use_one_thread() -> None:
    require("torch").set_num_threads(1)
