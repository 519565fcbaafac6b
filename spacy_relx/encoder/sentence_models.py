"""Runs a model of sentence similarity, and one of entailment. No pipeline stores them."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..errors import ModelError
from ..util.cache import Cache, digest, get_or_compute
from ..util.extras import require
from ..util.progress import track
from .hub import cpu_has_bfloat16, find_revision, load

EMBEDDING_BATCH, EMBEDDING_TOKENS = 64, 96
ENTAILMENT_BATCH, ENTAILMENT_TOKENS = 24, 256

#: A premise and a hypothesis.
Case = tuple[str, str]


def embed_sentences(name: str, texts: Sequence[str], device: str | None) -> np.ndarray:
    """Return a unit vector for each text, (texts, width): the mean of the model's last layer."""
    torch = require("torch")
    tokenizer, model, _ = load(name, find_revision(name), "AutoModel")
    model.to(device or "cpu")
    distinct, batches = sorted(set(texts), key=lambda text: (len(text), text)), []
    starts = range(0, len(distinct), EMBEDDING_BATCH)
    for start in track(starts, "Comparing with the descriptions", "batches"):
        inputs = tokenizer(
            distinct[start : start + EMBEDDING_BATCH],
            padding=True,
            truncation=True,
            max_length=EMBEDDING_TOKENS,
            return_tensors="pt",
        ).to(model.device)
        sums = (model(**inputs).last_hidden_state * inputs["attention_mask"][..., None]).sum(dim=1)
        batches.append(torch.nn.functional.normalize(sums).cpu().numpy())
    row_of = {text: row for row, text in enumerate(distinct)}
    return np.concatenate(batches)[[row_of[text] for text in texts]]


@dataclass(frozen=True)
class Entailment:
    """A natural language inference model, which is loaded when it is first asked."""

    name: str
    device: str | None = None

    def __call__(
        self, cases: Sequence[Case], cache: Cache | None, stage: str | None = None
    ) -> np.ndarray:
        """Return the log-odds that each premise entails its hypothesis.

        stage: the name of a progress bar, if one is wanted.
        """
        keys = {case: digest(self.name, self._revision, case) for case in cases}
        shortest_first = sorted(keys, key=lambda case: len("".join(case)))  # for less padding
        log_odds = get_or_compute(
            cache,
            {keys[case]: case for case in shortest_first},
            lambda batch: [struct.pack("<f", each) for each in self._log_odds(batch)],
            ENTAILMENT_BATCH,
            stage,
        )
        return np.frombuffer(b"".join(log_odds[keys[case]] for case in cases), "<f4")

    def check(self) -> None:
        """Raise if a library or the model is missing, without loading the model."""
        for library in ("torch", "transformers"):
            require(library)
        _ = self._revision

    @cached_property
    def _revision(self) -> str:
        return find_revision(self.name)

    @cached_property
    def _loaded(self) -> tuple[Any, Any, Any]:
        """Load the tokenizer, the model, and a mask of the output that stands for entailment."""
        tokenizer, model, _ = load(self.name, self._revision, "AutoModelForSequenceClassification")
        labels = [model.config.id2label[n].lower() for n in range(model.config.num_labels)]
        if "entailment" not in labels:
            raise ModelError(
                f"An entailment model needs the label 'entailment', but this one has {labels}.",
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
        premises, hypotheses = map(list, zip(*cases, strict=True))
        inputs = tokenizer(
            premises,
            hypotheses,
            padding=True,
            truncation=True,
            max_length=ENTAILMENT_TOKENS,
            split_special_tokens=True,
            return_tensors="pt",
        )
        logits = model(**inputs.to(model.device)).logits.float().cpu()
        return (logits[:, is_entailment][:, 0] - logits[:, ~is_entailment].logsumexp(1)).tolist()
