"""Saving components: dataclasses of arrays become JSON and npz, and never a pickle."""

import dataclasses
import io
import json
import os
import zipfile
import zlib
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from types import MappingProxyType, UnionType
from typing import Any, Self, get_args, get_origin, get_type_hints

import numpy as np
import srsly
from scipy.sparse import csr_array
from spacy.language import Language

from ..errors import ModelError

_FILES = ("state.json", "arrays.npz")


@dataclasses.dataclass(frozen=True)
class Upgrade:
    """Says how to read a component that was saved in the format version before this one.

    A field that the older state lacks gets its dataclass's default, and needs no `state` function.

    pins: the settings that are new, each with the value that keeps the older behaviour. Loading
        sets the component's attribute of that name and its entry in the pipeline's config, so the
        value stays when the pipeline is saved again.
    state: turns the older state into the newer one. Both are JSON, with names in place of arrays.
    """

    pins: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    state: Callable[[dict[str, Any]], dict[str, Any]] | None = None


class Stored:
    """spaCy's serialization methods, for a component whose `state` is all that it has learned.

    choices: settings that were changed after the component was made, which its config lacks.
    upgrades: one for each change of the component's format, the oldest first. With none, the
        format has version 1.
    """

    nlp: Language
    name: str
    state: Any
    state_type: Any
    files: tuple[str, ...] = _FILES
    choices: Mapping[str, Any] = MappingProxyType({})
    upgrades: tuple[Upgrade, ...] = ()

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.msgpack_dumps(self._dump())

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        self._restore(srsly.msgpack_loads(bytes_data), self.name)
        return self

    def to_disk(self, path: str | os.PathLike[str], *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        for name, content in self._dump().items():
            Path(path, name).write_bytes(content)

    def from_disk(self, path: str | os.PathLike[str], *, exclude: Iterable[str] = ()) -> Self:
        self._restore(self._read_files(path), path)
        return self

    def _state_to_save(self) -> Any:
        return self.state

    def _dump(self) -> dict[str, bytes]:
        version = len(self.upgrades) + 1
        return to_files(self._state_to_save(), format_version=version, choices=dict(self.choices))

    def _restore(self, files: dict[str, bytes], where: object) -> None:
        self.state, self.choices, pins = self._load(files, where)
        for setting, value in pins.items():
            setattr(self, setting, value)
        for name, component in self.nlp.components:
            if component is self:
                self.nlp.get_pipe_config(name).update(pins)

    @classmethod
    def _read_files(cls, folder: str | os.PathLike[str]) -> dict[str, bytes]:
        paths = (Path(folder, name) for name in cls.files)
        return {path.name: path.read_bytes() for path in paths if path.is_file()}

    @classmethod
    def _load(
        cls, files: dict[str, bytes], where: object
    ) -> tuple[Any, dict[str, Any], dict[str, Any]]:
        """Return the state in the newest format, the choices, and the settings to pin."""
        try:
            content = json.loads(files["state.json"])
            version, newest = content["format_version"], len(cls.upgrades) + 1
            if version not in range(1, newest + 1):
                raise ModelError(
                    f"The model has format version {version}, and this spacy-relx reads versions "
                    f"up to {newest}. It was saved by a newer release: upgrade spacy-relx.",
                    where,
                )
            state, pins = content["state"], dict[str, Any]()
            for upgrade in cls.upgrades[version - 1 :]:
                pins.update(upgrade.pins)
                if upgrade.state and state is not None:
                    state = upgrade.state(state)
            return _with_arrays(state, files, cls.state_type), content["choices"], pins
        except ModelError:
            raise
        except (KeyError, TypeError, ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise ModelError(
                f"The model's files, {_FILES}, are damaged or missing.", where
            ) from error


def to_files(value: Any, compress: bool = True, **more: Any) -> dict[str, bytes]:
    arrays: dict[str, Any] = {}
    content = {**more, "state": _encode(value, "state", arrays)}
    (np.savez_compressed if compress else np.savez)(packed := io.BytesIO(), **arrays)
    return dict(zip(_FILES, (json.dumps(content).encode(), packed.getvalue()), strict=True))


def from_files(files: Mapping[str, bytes], kind: Any) -> Any:
    return _with_arrays(json.loads(files["state.json"])["state"], files, kind)


def _with_arrays(state: Any, files: Mapping[str, bytes], kind: Any) -> Any:
    with np.load(io.BytesIO(files["arrays.npz"]), allow_pickle=False) as arrays:
        return _decode(state, kind, arrays)


def _encode(value: Any, path: str, arrays: dict[str, Any]) -> Any:
    if isinstance(value, np.ndarray):
        arrays[path] = value
        return path
    if isinstance(value, csr_array):
        parts = [value.data, value.indices, value.indptr]
        return {"parts": _encode(parts, path, arrays), "shape": list(map(int, value.shape))}
    if dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, dict):
        return {key: _encode(item, f"{path}.{key}", arrays) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_encode(item, f"{path}.{number}", arrays) for number, item in enumerate(value)]
    return value


def _arm(value: Any, kinds: tuple[Any, ...]) -> Any:
    """Of the types in a union, the dataclass that has these fields; or else the first."""
    for kind in filter(dataclasses.is_dataclass, kinds):
        if set(value) == {field.name for field in dataclasses.fields(kind)}:
            return kind
    return kinds[0]


def _decode(value: Any, kind: Any, arrays: Any) -> Any:
    """Rebuild a value from its type annotation. The file never names a class."""
    origin, arguments = get_origin(kind), get_args(kind)
    if value is None:
        return None
    if origin is UnionType:
        return _decode(value, _arm(value, arguments), arrays)
    if kind is np.ndarray:
        return arrays[value]
    if kind is csr_array:
        return csr_array(tuple(arrays[part] for part in value["parts"]), tuple(value["shape"]))
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        hints = get_type_hints(kind)
        return kind(**{name: _decode(item, hints[name], arrays) for name, item in value.items()})
    if origin is dict:
        return {key: _decode(item, arguments[1], arrays) for key, item in value.items()}
    if origin in (list, tuple):
        return origin(_decode(item, arguments[0], arrays) for item in value)
    return value
