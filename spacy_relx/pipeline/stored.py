"""Saving and loading a component, and migrating what an earlier release saved."""

import dataclasses
import json
import os
import zipfile
import zlib
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Any, Self

import srsly
from spacy.language import Language

from ..errors import ModelError
from ..util.serialization import FILES, to_files, with_arrays


@dataclasses.dataclass(frozen=True)
class Upgrade:
    """Says how to read a component that was saved in the format version before this one.

    A field that the older state lacks gets its dataclass's default, and needs no `state` function.

    pins: the settings that are new, each with the value that keeps the older behaviour. Loading
        sets them in the component's `settings` and in the pipeline's config, so that they stay
        when the pipeline is saved again. Components that share a format share its upgrades, and
        each takes the pins of the settings that it has.
    state: turns the older state into the newer one. Both are JSON, with names in place of arrays.
    """

    pins: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    state: Callable[[dict[str, Any]], dict[str, Any]] | None = None


class Stored:
    """Gives spaCy's serialization methods to a component that keeps all it learns in `state`.

    state_type: the dataclass of the state, whose fields are the saved format.
    choices: settings that were changed after the component was made, which its config lacks.
    upgrades: one for each change of the component's format, the oldest first. With none, the format
        has version 1.
    """

    nlp: Language
    name: str
    settings: Any
    state: Any
    state_type: Any
    files: tuple[str, ...] = FILES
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
        self.pin(pins)
        self.drop_retired_settings(refuse=False)

    def pin(self, pins: Mapping[str, Any]) -> None:
        """Set those of these settings that the component has, in the pipeline's config too."""
        pins = {key: value for key, value in pins.items() if hasattr(self.settings, key)}
        self.settings = dataclasses.replace(self.settings, **pins)
        self._config_block.update(pins)

    def drop_retired_settings(self, refuse: bool) -> None:
        """Take the settings that no longer exist out of the pipeline's config.

        refuse: whether to raise if one has a chosen value, as is right before training.
        """
        for key, retired in self.settings.retired.items():
            if refuse:
                retired.refuse(key, self._config_block.get(key), self.name)
            self._config_block.pop(key, None)

    @property
    def _config_block(self) -> dict[str, Any]:
        """Return the component's own block of the pipeline's config, if it is in the pipeline."""
        names = (name for name, component in self.nlp.components if component is self)
        return next(map(self.nlp.get_pipe_config, names), {})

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
            return with_arrays(state, files, cls.state_type), content["choices"], pins
        except ModelError:
            raise
        except (KeyError, TypeError, ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise ModelError(
                f"The model's files, {FILES}, are damaged or missing.", where
            ) from error
