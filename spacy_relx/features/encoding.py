"""Fetching the featurizer's encoder, and saving it with the pipeline."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Self

import srsly

from ..config.settings.featurizer import EncoderSettings
from ..encoder.model import FILES, Encoder, has_gpu
from ..util.cache import open_cache
from ..util.extras import require

# All that a saved pipeline needs to run its encoder. Version 1 of tokenizers has another API.
SERVING_LIBRARIES = {"onnxruntime": "onnxruntime>=1.20", "tokenizers": "tokenizers<1"}


class HoldsEncoder:
    """Gives a component a frozen encoder, if its settings enable one, and saves its files."""

    encoder_settings: EncoderSettings
    encoder: Encoder | None = None

    @contextmanager
    def encoding(self, cache: bool) -> Iterator[None]:
        """Open a block for fitting, in which the encoder is ready and encodes no pair twice.

        cache: whether the encodings outlast the block.
        """
        if not self.encoder_settings.enabled or (self.encoder and self.encoder.cache):
            yield
            return
        for library in SERVING_LIBRARIES:
            require(library)
        with open_cache(lasting=cache) as store:
            before = self.encoder
            if not self.encoder or self.encoder.card["name"] != self.encoder_settings.model:
                is_auto = self.encoder_settings.device == "auto"
                device = "cuda" if is_auto and has_gpu() else self._device
                self.encoder = Encoder.fetch(self.encoder_settings.model, device, store)
            (encoder := self.encoder).cache = store
            try:
                yield
            except BaseException:
                self.encoder = before
                raise
            finally:
                encoder.cache = None

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.msgpack_dumps(self.encoder.files if self.encoder else {})

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        return self._with(srsly.msgpack_loads(bytes_data), "relation_featurizer")

    def to_disk(self, path: str | os.PathLike[str], *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        for name, content in self.encoder.files.items() if self.encoder else ():
            Path(path, name).write_bytes(content)

    def from_disk(self, path: str | os.PathLike[str], *, exclude: Iterable[str] = ()) -> Self:
        return self._with(
            {n: file.read_bytes() for n in FILES if (file := Path(path, n)).is_file()}, path
        )

    @property
    def _device(self) -> str | None:
        """Return the PyTorch device, or None for ONNX.

        A loaded pipeline needs the hub to run in PyTorch, so it does that only on request.
        """
        return (
            None
            if self.encoder_settings.device in ("auto", "onnx")
            else self.encoder_settings.device
        )

    def _with(self, files: Mapping[str, bytes], where: object) -> Self:
        self.encoder = (
            Encoder(files, self._device, where) if files and self.encoder_settings.enabled else None
        )
        return self
