"""How well texts fit a relation's name and description. Needed only in training."""

from collections.abc import Sequence

import numpy as np

from ..errors import ModelError
from ..util.extras import require
from ..util.progress import track
from .model import Encoder
from .source import find_revision, load

BATCH, MAX_TOKENS = 64, 96


def word_fits(encoder: Encoder, states: np.ndarray, words: Sequence[str]) -> np.ndarray:
    """(states, words): the log-probability of each word's first token at these masks."""
    if not encoder.source.has_head:
        raise ModelError(
            "This model was saved without the layer that fills masks, which learning from "
            "descriptions needs. Choose a masked language model.",
            encoder.card["name"],
        )
    tokens = [
        encoder.tokenizer.encode(f" {word}", add_special_tokens=False).ids[0] for word in words
    ]
    return encoder.source.log_probabilities(states, tokens)


def embed(name: str, texts: Sequence[str], device: str | None) -> np.ndarray:
    """Unit vectors from a sentence-embedding model: the mean of its last layer."""
    torch = require("torch")
    tokenizer, model, _ = load(name, find_revision(name), "AutoModel")
    model.to(device or "cpu")
    distinct, found = sorted(set(texts), key=lambda text: (len(text), text)), []
    for start in track(
        range(0, len(distinct), BATCH), "Comparing with the descriptions", "batches"
    ):
        inputs = tokenizer(
            distinct[start : start + BATCH],
            padding=True,
            truncation=True,
            max_length=MAX_TOKENS,
            return_tensors="pt",
        ).to(model.device)
        sums = (model(**inputs).last_hidden_state * inputs["attention_mask"][..., None]).sum(dim=1)
        found.append(torch.nn.functional.normalize(sums).cpu().numpy())
    position = {text: row for row, text in enumerate(distinct)}
    return np.concatenate(found)[[position[text] for text in texts]]
