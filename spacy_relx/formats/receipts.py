"""Receipts, which tell a command's own untouched output from a user's work."""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Receipt:
    """Records which files a command wrote, and their checksums.

    files: for each path within the output ("." if the output is a file), the SHA-256 that it may
        have. There are two while one version is replacing another.
    is_among_inputs: whether the output lay in a folder that the command read its documents from.
    """

    command: str
    files: dict[str, list[str]]
    is_among_inputs: bool = False

    @classmethod
    def read(cls, path: Path) -> "Receipt | None":
        """Return the receipt in this file, or None if it is missing or cannot be understood."""
        try:
            data = json.loads(path.read_bytes())
            if data["format_version"] != FORMAT_VERSION:
                return None
            files = {name: list(digests) for name, digests in data["files"].items()}
            return cls(data["command"], files, data["is_among_inputs"])
        except (OSError, ValueError, KeyError, TypeError, AttributeError):
            return None

    def write(self, path: Path) -> None:
        data = {"format_version": FORMAT_VERSION, **asdict(self)}
        path.write_text(json.dumps(data, indent=1) + "\n", "utf-8")

    def matches(self, output: Path, name: str) -> bool:
        """Return whether a file of the output is as it was written. A link in its place is not."""
        path = output / name
        is_in_place = path.is_relative_to(output) and path.resolve() == path and path.is_file()
        return is_in_place and checksum(path) in self.files.get(name, ())


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
