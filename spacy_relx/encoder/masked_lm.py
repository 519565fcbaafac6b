"""Runs a masked language model in PyTorch: to export it, and to encode on a GPU."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..util.extras import require
from .hub import load, split_special_tokens
from .prompts import Layout, PairInContext, as_arrays, attention_mask, pack_prompts

# The inputs on which a model is traced, calibrated for quantization, and checked.
PROBE = [
    PairInContext(
        "In 2019 Mira Voss, a chemist from Oslo, founded Quillon Labs.", (8, 17), (48, 60)
    ),
    PairInContext("The wine was poured (slowly) into two bottles; it cost $40!", (4, 8), (38, 45)),
]


@dataclass(frozen=True)
class MaskedLM:
    """A masked language model in PyTorch, with its tokenizer.

    first_position: the position id that the model gives to a first token, or None if the model
        does not accept our position ids and attention mask, so that prompts cannot be packed.
    """

    model: Any
    tokenizer: Any
    layout: Layout
    first_position: int | None

    @classmethod
    def load(cls, name: str, revision: str) -> "MaskedLM":
        """Load the model, and find out by trying whether it can pack prompts."""
        wrapper, model = load(name, revision, "AutoModelForMaskedLM")
        tokenizer = wrapper.backend_tokenizer
        tokenizer.no_padding()
        tokenizer.no_truncation()
        before, _, after = split_special_tokens(tokenizer, "a")
        # RoBERTa's positions start after its padding id, so it never uses the first two.
        n_positions = getattr(model.config, "max_position_embeddings", 512) - 2
        limit = min(wrapper.model_max_length, n_positions)
        padding = wrapper.pad_token_id or 0
        layout = Layout(before, after, wrapper.mask_token_id, padding, limit, False)
        plain = cls(model, tokenizer, layout, None)
        packing = (
            replace(plain, layout=replace(layout, packs=True), first_position=n)
            for n in (0, padding + 1)
        )
        return next((each for each in packing if each._agrees_with(plain)), plain)

    def forward(self, ids: Any, positions: Any, attention: Any) -> tuple[Any, Any]:
        """Return the last layer and the mean of the last three, each (rows, tokens, width).

        The arguments are the arrays of `as_arrays`, as tensors.
        """
        if self.first_position is None:
            # The ONNX export would drop an input that is not used.
            inputs = {"attention_mask": attention[:, 0].long() + 0 * positions}
        else:
            inputs = {
                "attention_mask": (attention[:, None] - 1) * 1e4,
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
        return as_arrays(list(pack_prompts(PROBE, self.tokenizer, self.layout)), self.layout)

    @cached_property
    def long_probe(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return one row that fills the window, where a model's own limits on attention show."""
        pair = PROBE[0]._replace(text=" ".join(each.text for each in PROBE * 8))
        return as_arrays([next(pack_prompts([pair], self.tokenizer, self.layout))], self.layout)

    def _agrees_with(self, plain: "MaskedLM") -> bool:
        """Check that packing works with this model.

        The sentence must get the vectors that it gets from `plain`, and two copies of a prompt at
        the same positions must get the same vectors as each other.
        """
        ids, positions, attention = self.long_probe
        n = int(attention[0, 0].sum())  # the tokens of the sentence
        twice = np.r_[np.arange(n), n, n + 1, n, n + 1]
        segments = np.r_[np.zeros(n), 1, 1, 2, 2]
        try:
            found = self(ids[:, twice], positions[:, twice], attention_mask(segments[None]))[0][0]
        except (RuntimeError, TypeError, ValueError, IndexError):
            return False
        expected = plain(ids[:, :n], positions[:, :n], attention[:, :n, :n])[0][0]
        is_sentence_unchanged = np.allclose(found[:n], expected, atol=1e-3)
        return is_sentence_unchanged and np.allclose(found[-2:], found[-4:-2], atol=1e-3)
