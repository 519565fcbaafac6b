"""A Hugging Face model in PyTorch: needed to export it, to run it on a GPU, and to fill masks."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from ..errors import ModelError, RelxError
from ..util.extras import require
from ..util.words import one_line
from .prompts import Layout, Question, as_arrays, lay_out

PROBE = [
    Question("In 2019 Mira Voss, a chemist from Oslo, founded Quillon Labs.", (8, 17), (48, 60)),
    Question("The wine was poured (slowly) into two bottles; it cost $40!", (4, 8), (38, 45)),
]


def find_revision(name: str) -> str:
    """The hub's commit; or, for a folder, a hash of its files."""
    if Path(name).is_dir():
        digest = hashlib.sha256()
        for path in sorted(filter(Path.is_file, Path(name).iterdir())):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()[:40]
    with loading(name):
        return Path(require("huggingface_hub").hf_hub_download(name, "config.json")).parent.name


@contextmanager
def loading(name: str) -> Iterator[None]:
    try:
        yield
    except RelxError:
        raise
    except Exception as error:  # the hub, its HTTP client and each model's code have their own
        cause = one_line(str(error))[:300]
        raise ModelError(
            "This is neither a folder with a model, nor one that the Hugging Face "
            "hub could give. Check the name and the connection; or download the model elsewhere, "
            f"and give its folder. ({cause})",
            name,
        ) from None


def silenced(transformers: ModuleType) -> ModuleType:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return transformers


def cpu_has_bfloat16() -> bool:
    """False also where PyTorch is too old to tell."""
    cpu = require("torch").cpu
    return hasattr(cpu, "get_capabilities") and bool(cpu.get_capabilities().get("avx512_bf16"))


def framed(tokenizer: Any, text: str) -> tuple[list[int], list[int], list[int]]:
    """The ids of the special tokens before the text, of the text, and of those after it."""
    marked = tokenizer.encode(text)
    own = np.flatnonzero(np.array(marked.special_tokens_mask) == 0)
    start, end = own[0], own[-1] + 1
    return marked.ids[:start], marked.ids[start:end], marked.ids[end:]


def load(name: str, revision: str, kind: str) -> tuple[Any, Any, dict[str, Any]]:
    """The tokenizer, the model of this `transformers` class, and what its loading found."""
    require("torch")
    transformers = silenced(require("transformers"))
    source = {} if Path(name).is_dir() else {"revision": revision}
    with loading(name):
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, **source)
        if kind == "AutoModelForMaskedLM" and tokenizer.mask_token_id is None:
            raise ModelError(
                "This model has no mask token. Choose a masked language model, such as one of the "
                "BERT or RoBERTa families.",
                name,
            )
        model, found = getattr(transformers, kind).from_pretrained(
            name, attn_implementation="eager", dtype="float32", output_loading_info=True, **source
        )
    return tokenizer, model.eval().requires_grad_(False), found


@dataclass(frozen=True)
class Source:
    """first_position: the model's own number for it; None if it does not let us pack prompts."""

    model: Any
    tokenizer: Any
    layout: Layout
    first_position: int | None
    has_head: bool

    @classmethod
    def load(cls, name: str, revision: str) -> "Source":
        wrapper, model, found = load(name, revision, "AutoModelForMaskedLM")
        tokenizer = wrapper.backend_tokenizer
        tokenizer.no_padding()
        tokenizer.no_truncation()
        before, _, after = framed(tokenizer, "a")
        limit = min(
            wrapper.model_max_length, getattr(model.config, "max_position_embeddings", 512) - 2
        )
        padding = wrapper.pad_token_id or 0
        layout = Layout(before, after, wrapper.mask_token_id, padding, limit, False)
        plain = cls(model, tokenizer, layout, None, not found["missing_keys"])
        packing = (
            replace(plain, layout=replace(layout, packs=True), first_position=n)
            for n in (0, padding + 1)
        )
        return next((source for source in packing if source._agrees_with(plain)), plain)

    def forward(self, ids: Any, positions: Any, sees: Any) -> tuple[Any, Any]:
        """The last layer, and the mean of the last three."""
        if self.first_position is None:
            inputs = {
                "attention_mask": sees[:, 0].long() + 0 * positions
            }  # every input stays in use
        else:
            inputs = {
                "attention_mask": (sees[:, None] - 1) * 1e4,
                "position_ids": positions + self.first_position,
            }
        layers = self.model.base_model(
            input_ids=ids, output_hidden_states=True, **inputs
        ).hidden_states
        return layers[-1], sum(layers[-3:]) / len(layers[-3:])

    def __call__(self, *arrays: np.ndarray) -> list[np.ndarray]:
        tensors = (require("torch").from_numpy(array).to(self.model.device) for array in arrays)
        return [output.cpu().numpy() for output in self.forward(*tensors)]

    @cached_property
    def probe(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return as_arrays(list(lay_out(PROBE, self.tokenizer, self.layout)), self.layout)

    @cached_property
    def long_probe(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """One row that fills the window, in which a model's own limits on attention show."""
        question = PROBE[0]._replace(text=" ".join(each.text for each in PROBE * 8))
        return as_arrays([next(lay_out([question], self.tokenizer, self.layout))], self.layout)

    def log_probabilities(self, states: np.ndarray, tokens: list[int]) -> np.ndarray:
        """(states, tokens): the chance of each token at masks that had these last layers."""
        torch = require("torch")
        found = []
        for block in torch.from_numpy(states).float().to(self.model.device).split(256):
            # Each family names its head differently, but all feed it the body's first output.
            def put_in(module: Any, inputs: Any, output: Any, block: Any = block) -> None:
                output.last_hidden_state = block[None]

            with self.model.base_model.register_forward_hook(put_in):
                logits = self.model(input_ids=block.new_zeros((1, 1), dtype=torch.long)).logits[0]
            found.append(logits.log_softmax(dim=1)[:, tokens].cpu().numpy())
        return np.concatenate(found)

    def _agrees_with(self, plain: "Source") -> bool:
        """Whether it is the same model, and two prompts at the same positions get the same."""
        ids, positions, sees = self.long_probe
        own = int(sees[0, 0].sum())
        twice = np.r_[np.arange(own), own, own + 1, own, own + 1]
        parts = np.r_[np.zeros(own), 1, 1, 2, 2]
        packed = ((parts == 0) | (parts == parts[:, None]))[None].astype(np.float32)
        try:
            found = self(ids[:, twice], positions[:, twice], packed)[0][0]
        except (RuntimeError, TypeError, ValueError, IndexError):
            return False
        expected = plain(ids[:, :own], positions[:, :own], sees[:, :own, :own])[0][0]
        return np.allclose(found[:own], expected, atol=1e-3) and np.allclose(
            found[-2:], found[-4:-2], atol=1e-3
        )
