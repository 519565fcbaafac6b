"""Whether a sentence says what a claim says, by an entailment model. Needed only in training."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..errors import ModelError
from ..util.cache import Cache, digest, get_or_compute
from ..util.extras import require
from .source import cpu_has_bfloat16, find_revision, load

BATCH, MAX_TOKENS = 24, 256

Case = tuple[str, str]


@dataclass(frozen=True)
class Entailment:
    name: str
    device: str | None
    cache: Cache

    def __call__(self, cases: Sequence[Case]) -> np.ndarray:
        """For each sentence and claim, the log-odds that the claim follows."""
        keys = {case: digest(self.name, self._revision, case) for case in cases}
        shortest_first = sorted(keys, key=lambda case: len("".join(case)))  # for less padding
        log_odds = get_or_compute(
            self.cache,
            {keys[case]: case for case in shortest_first},
            lambda batch: [struct.pack("<f", each) for each in self._log_odds(batch)],
            BATCH,
            "Checking entailment",
        )
        return np.frombuffer(b"".join(log_odds[keys[case]] for case in cases), "<f4")

    @cached_property
    def _revision(self) -> str:
        return find_revision(self.name)

    @cached_property
    def _loaded(self) -> tuple[Any, Any, Any]:
        """The tokenizer, the model, and which of its outputs is entailment."""
        tokenizer, model, _ = load(self.name, self._revision, "AutoModelForSequenceClassification")
        labels = [model.config.id2label[n].lower() for n in range(model.config.num_labels)]
        if "entailment" not in labels:
            raise ModelError(
                f"An entailment model has the label 'entailment', and this one has {labels}.",
                self.name,
            )
        torch = require("torch")
        # Where the processor has it, half precision is three times as fast.
        if self.device in (None, "cpu") and cpu_has_bfloat16():
            model.bfloat16()
        is_entailment = torch.tensor([label == "entailment" for label in labels])
        return tokenizer, model.to(self.device or "cpu"), is_entailment

    def _log_odds(self, cases: Sequence[Case]) -> list[float]:
        tokenizer, model, is_entailment = self._loaded
        sentences, claims = map(list, zip(*cases, strict=True))
        inputs = tokenizer(
            sentences,
            claims,
            padding=True,
            truncation=True,
            max_length=MAX_TOKENS,
            split_special_tokens=True,
            return_tensors="pt",
        )
        logits = model(**inputs.to(model.device)).logits.float().cpu()
        return (logits[:, is_entailment][:, 0] - logits[:, ~is_entailment].logsumexp(1)).tolist()
