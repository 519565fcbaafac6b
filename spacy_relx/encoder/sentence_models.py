"""Runs a model of sentence similarity. No pipeline stores it."""

from collections.abc import Sequence

import numpy as np

from ..util.extras import require
from ..util.progress import track
from .hub import find_revision, load

EMBEDDING_BATCH, EMBEDDING_TOKENS = 64, 96


def embed_sentences(name: str, texts: Sequence[str]) -> np.ndarray:
    """Return a unit vector for each text, (texts, width): the mean of the model's last layer."""
    torch = require("torch")
    tokenizer, model = load(name, find_revision(name), "AutoModel")
    distinct, batches = sorted(set(texts), key=lambda text: (len(text), text)), []
    starts = range(0, len(distinct), EMBEDDING_BATCH)
    for start in track(starts, "Comparing with the descriptions", "batches"):
        inputs = tokenizer(
            distinct[start : start + EMBEDDING_BATCH],
            padding=True,
            truncation=True,
            max_length=EMBEDDING_TOKENS,
            return_tensors="pt",
        )
        sums = (model(**inputs).last_hidden_state * inputs["attention_mask"][..., None]).sum(dim=1)
        batches.append(torch.nn.functional.normalize(sums).numpy())
    row_of = {text: row for row, text in enumerate(distinct)}
    return np.concatenate(batches)[[row_of[text] for text in texts]]
