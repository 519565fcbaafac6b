"""The package's errors and warnings. Each says what happened, where, and what to do next."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager


class RelxError(ValueError):
    """An error in the user's input, settings or environment. Commands print it with no traceback.

    cause: what happened, and what to do about it.
    where: the file, record or component that it concerns.
    """

    code = "RX00"

    def __init__(self, cause: str, where: object = None) -> None:
        super().__init__(cause, where)
        self.cause = cause
        self.where = where

    def __str__(self) -> str:
        place = f"{self.where}: " if self.where else ""
        return f"[{self.code}] {place}{self.cause}"


class InputError(RelxError):
    """A file, record or Doc cannot be read as it stands."""

    code = "RX01"


class TrainingError(RelxError):
    """The data is readable, but there is nothing to learn from it."""

    code = "RX02"


class ModelError(RelxError):
    """A pipeline cannot be loaded, or is not ready to run."""

    code = "RX03"


class ConfigError(RelxError):
    """A setting is unknown or out of range."""

    code = "RX04"


class ExtensionClashError(RelxError):
    """Another library uses the same Doc extension."""

    code = "RX05"


class OutputError(RelxError):
    """A result cannot be written where it was asked for."""

    code = "RX06"


class WorkerError(RelxError):
    """A process died, or a cluster cannot be reached."""

    code = "RX07"


class ConflictError(RelxError):
    """Something in a review has been changed elsewhere since it was read."""

    code = "RX08"


class RelxWarning(UserWarning):
    """Something was skipped or capped, or a result deserves a second look."""


def warn(message: str) -> None:
    warnings.warn(message, RelxWarning, stacklevel=2)


@contextmanager
def recording_warnings() -> Iterator[list[str]]:
    """Hold back warnings, so that they can be issued later or in another process.

    When the block ends, the list has the message of each distinct `RelxWarning`.
    """
    messages: list[str] = []
    with warnings.catch_warnings(record=True, action="always", category=RelxWarning) as caught:
        yield messages
    messages += dict.fromkeys(str(each.message) for each in caught if each.category is RelxWarning)
