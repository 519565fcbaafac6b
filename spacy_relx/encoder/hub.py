"""Loads Hugging Face models and tokenizers, from the hub or from a folder."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from ..errors import ModelError, RelxError
from ..util.extras import require
from ..util.words import one_line


def find_revision(name: str) -> str:
    """Return the model's commit on the hub, or a hash of its files if it is a folder."""
    if Path(name).is_dir():
        digest = hashlib.sha256()
        for path in sorted(filter(Path.is_file, Path(name).iterdir())):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()[:40]
    with _reporting_load_errors(name):
        return Path(require("huggingface_hub").hf_hub_download(name, "config.json")).parent.name


@contextmanager
def _reporting_load_errors(name: str) -> Iterator[None]:
    try:
        yield
    except RelxError:
        raise
    except Exception as error:  # the hub, its HTTP client and each model's code have their own
        cause = one_line(str(error))[:300]
        raise ModelError(
            "The model cannot be loaded from a folder or from the Hugging Face hub. Check the "
            "name and the connection, or download the model elsewhere and give its folder. "
            f"({cause})",
            name,
        ) from None


def silenced(transformers: ModuleType) -> ModuleType:
    """Turn off the warnings and progress bars of `transformers`, and return the module."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return transformers


def cpu_has_bfloat16() -> bool:
    """Return whether the processor computes in bfloat16, or False if PyTorch is too old to say."""
    cpu = require("torch").cpu
    return hasattr(cpu, "get_capabilities") and bool(cpu.get_capabilities().get("avx512_bf16"))


def load_tokenizer(name: str, revision: str) -> Any:
    """Return a model's tokenizer without importing `transformers`, which takes seconds."""
    tokenizer, download = (
        require("tokenizers").Tokenizer,
        require("huggingface_hub").hf_hub_download,
    )
    with _reporting_load_errors(name):
        if Path(name).is_dir():
            return tokenizer.from_file(str(Path(name, "tokenizer.json")))
        return tokenizer.from_file(download(name, "tokenizer.json", revision=revision))


def split_special_tokens(tokenizer: Any, text: str) -> tuple[list[int], list[int], list[int]]:
    """Encode a text, and return the ids of the special tokens before it, its own, and the rest."""
    encoding = tokenizer.encode(text)
    ordinary = np.flatnonzero(np.array(encoding.special_tokens_mask) == 0)
    start, end = ordinary[0], ordinary[-1] + 1
    return encoding.ids[:start], encoding.ids[start:end], encoding.ids[end:]


def load(name: str, revision: str, auto_class: str) -> tuple[Any, Any]:
    """Return the tokenizer and the frozen model.

    auto_class: the name of the `transformers` class to load the model with.
    """
    require("torch")
    transformers = silenced(require("transformers"))
    pinned = {} if Path(name).is_dir() else {"revision": revision}
    with _reporting_load_errors(name):
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, **pinned)
        if auto_class == "AutoModelForMaskedLM" and tokenizer.mask_token_id is None:
            raise ModelError(
                "This model has no mask token. Choose a masked language model, such as one of the "
                "BERT or RoBERTa families.",
                name,
            )
        model = getattr(transformers, auto_class).from_pretrained(
            name, attn_implementation="eager", dtype="float32", **pinned
        )
    return tokenizer, model.eval().requires_grad_(False)
