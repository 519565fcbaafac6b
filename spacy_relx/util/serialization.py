"""Turning dataclasses of arrays and plain values into JSON and npz files, and never a pickle."""

import dataclasses
import io
import json
from collections.abc import Mapping
from functools import cache
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np
from scipy.sparse import csr_array

FILES = ("state.json", "arrays.npz")
_type_hints = cache(get_type_hints)


def to_files(value: Any, compress: bool = True, **more: Any) -> dict[str, bytes]:
    """Return the content of `FILES` for a value. The JSON has `more` beside its "state"."""
    arrays: dict[str, Any] = {}
    content = {**more, "state": _encode(value, "state", arrays)}
    (np.savez_compressed if compress else np.savez)(packed := io.BytesIO(), **arrays)
    return dict(zip(FILES, (json.dumps(content).encode(), packed.getvalue()), strict=True))


def from_files(files: Mapping[str, bytes], kind: Any) -> Any:
    """Rebuild the value of this type that `to_files` was given."""
    return with_arrays(json.loads(files["state.json"])["state"], files, kind)


def with_arrays(state: Any, files: Mapping[str, bytes], kind: Any) -> Any:
    """Rebuild a value from its JSON, in which names stand for the arrays in `files`."""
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
    """Return the dataclass in a union that has the value's fields, or else the first type."""
    for kind in filter(dataclasses.is_dataclass, kinds):
        if set(value) == {field.name for field in dataclasses.fields(kind)}:
            return kind
    return kinds[0]


def _decode(value: Any, kind: Any, arrays: Any) -> Any:
    """Rebuild a value from its type annotation. The file never names a class."""
    if value is None or kind in (int, float, str):
        return value
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is UnionType:
        return _decode(value, _arm(value, arguments), arrays)
    if kind is np.ndarray:
        return arrays[value]
    if kind is csr_array:
        return csr_array(tuple(arrays[part] for part in value["parts"]), tuple(value["shape"]))
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        hints = _type_hints(kind)
        return kind(**{name: _decode(item, hints[name], arrays) for name, item in value.items()})
    if origin is dict:
        return {key: _decode(item, arguments[1], arrays) for key, item in value.items()}
    if origin in (list, tuple):
        return origin(_decode(item, arguments[0], arrays) for item in value)
    return value
