"""Guards every output, so that a command replaces only its own earlier, unedited files."""

import filecmp
import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from fnmatch import fnmatchcase
from pathlib import Path

from ..errors import OutputError, warn
from . import unreceipted
from .files import cannot_write
from .receipts import Receipt, checksum
from .staging import copy_folders, copy_permissions, exchange, files_in, staging

RECEIPT = ".relx"
_IS_INPUT = "The output would overwrite this input. Name another."
_IS_EDITED = "It has your edits, which a new run would overwrite."
_REMEDY = "Name another output, or move or delete this one."


class Output:
    """A file or folder that a command is about to write. Making one checks that it may.

    Each output leaves a hidden receipt with the checksums of its files. A later run of the same
    command replaces the files that still match it, unless it reads them, and never any others.

    inputs: the options that may name a file or folder to read, or a list of them. Documents that
        are found later are checked by `select`.
    editable: patterns of the files in a folder that users are invited to edit and pass back in.
        Such a file never stops a run: it stays, and the new version is given another name.
    holds_labels: whether the command writes people's labels. Those look like any others, so a
        file that cannot be shown to be an earlier output is replaced only by the very same bytes.
    is_final: whether the output is the user's from the start, so that no later run replaces it.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        command: str,
        inputs: Iterable[object] = (),
        *,
        is_folder: bool = False,
        editable: Collection[str] = (),
        holds_labels: bool = False,
        is_final: bool = False,
    ) -> None:
        self.path, self.command = Path(path), command
        #: Once the output is written, the name under which each of a folder's files was saved.
        self.saved_as: dict[str, str] = {}
        self._is_folder, self._editable = is_folder, editable
        self._holds_labels, self._is_final = holds_labels, is_final
        self._is_among_inputs = self._was_left_out = False
        with self._reporting():
            # An output that is a link is written through, so that the link stays.
            self._real = Path(os.path.realpath(self.path))
            self._inputs = {_identity(each): each for each in _paths_among(inputs)}
            self._inputs.pop(None, None)
            self._receipt, self._old = self._find_replaceable()

    def select(self, named: Path, files: list[Path]) -> list[Path]:
        """Return the files to read, of those that an input path stands for.

        An earlier output in an input folder is left out if it was made from that folder. If it was
        put there from elsewhere, it is an input, and the run is refused.
        """
        contains = _identity(named) in map(_identity, self._real.parents)
        self._is_among_inputs |= contains
        old = {_identity(self._real / name) for name in self._old}
        kept = [file for file in files if _identity(file) not in old] if old else files
        if len(kept) < len(files):
            is_rerun = contains and (self._receipt is None or self._receipt.is_among_inputs)
            if not (is_rerun and kept):
                raise OutputError(_IS_INPUT, min(set(files) - set(kept)))
            self._was_left_out = True
        return kept

    @property
    def staging_folder(self) -> Path:
        """Return the hidden folder in which the output waits, on the same file system."""
        parent = self._real if self._real.is_dir() else self._real.parent
        return parent / f".{self._real.name}.unfinished"

    @contextmanager
    def writing(self) -> Iterator[Path]:
        """Yield a scratch file or folder, which becomes the output only if the block succeeds."""
        with self.staged() as new:
            yield new
            self.publish(new)

    @contextmanager
    def staged(self) -> Iterator[Path]:
        """Yield the scratch path of `writing`, for a caller that will `publish` by itself."""
        with self._reporting(), staging(self.staging_folder, self.path) as work:
            self._work, new = work, work / "new" / (self.path.name or "folder")
            (new if self._is_folder else new.parent).mkdir(parents=True)
            yield new

    def publish(self, new: Path) -> None:
        """Move a finished file or folder into place, within a `staged` block."""
        # The user may have edited the old output during the run.
        self._receipt, self._old = self._find_replaceable()
        self._check_against(new)
        names = [name for name in files_in(new) if name != RECEIPT]
        self.saved_as = {name: self._free_name(name, new / name) for name in names}
        incoming = {target: new / name for name, target in self.saved_as.items()}
        present = [name for name in incoming if os.path.lexists(self._real / name)]
        outgoing = list(dict.fromkeys([*self._old, *present]))
        for name in present:
            copy_permissions(self._real / name, incoming[name])
        if self._receipt is None:
            unreceipted.back_up(self._real, self._old, incoming, self._hidden(f"{RECEIPT}-backup"))

        known = self._receipt.files if self._receipt else {}
        files = {name: known[name] for name in known if self._is_editable(name)}
        files |= {name: [checksum(path)] for name, path in incoming.items()}
        if self._is_folder and not self._real.exists():
            self._write_receipt(files, new / RECEIPT)
            new.rename(self._real)
        else:
            # If the run is killed between the moves, the next one must know both versions.
            old = {name: known.get(name) or [checksum(self._real / name)] for name in outgoing}
            both = {name: [*files.get(name, ()), *old[name]] for name in outgoing}
            self._write_receipt(files | both, self._hidden(RECEIPT))
            if self._is_folder:
                exchange(self._real, outgoing, incoming, self._work / "old")
                copy_folders(new, self._real)
            else:
                new.replace(self._real)
            self._write_receipt(files, self._hidden(RECEIPT))
        for name, target in self.saved_as.items():
            if target != name:
                warn(f"{self.path / name} stays as it is. The new one is {self.path / target}.")

    def _find_replaceable(self) -> tuple[Receipt | None, list[str]]:
        """Return the receipt and the files to replace. Raise if the user's work is in the way."""
        if not self._real.exists():
            self._check_parents()
            return None, []
        self._check_file_type()
        if not self._is_folder:
            self._check_not_input(".")
        receipt = Receipt.read(self._hidden(RECEIPT))
        if self._is_empty():
            return receipt, [] if self._is_folder else ["."]
        if receipt is None:
            found = unreceipted.earlier_files(self.command, self._real)
        elif receipt.command == self.command:
            found = [name for name in receipt.files if os.path.lexists(self._real / name)]
        else:
            raise OutputError(f"This is an output of `{receipt.command}`. {_REMEDY}", self.path)
        if not found:
            raise self._not_ours(".")
        old = [name for name in found if not self._is_editable(name)]
        for name in old:
            self._check_not_input(name)
            if receipt and not receipt.matches(self._real, name):
                raise OutputError(f"{_IS_EDITED} {_REMEDY}", self.path / name)
        return receipt, old

    def _check_parents(self) -> None:
        nearest = next(parent for parent in self._real.parents if parent.exists())
        if not nearest.is_dir():
            raise OutputError(f"{nearest} is a file, not a folder.", self.path)

    def _check_file_type(self) -> None:
        if self._is_folder and not self._real.is_dir():
            raise OutputError("This is a file. Name a folder to write.", self.path)
        if not self._is_folder and not self._real.is_file():
            kind = "a folder" if self._real.is_dir() else "a device or a pipe"
            raise OutputError(f"This is {kind}. Name a file to write.", self.path)

    def _is_empty(self) -> bool:
        if self._is_folder:
            return all(entry.name.startswith(".") for entry in self._real.iterdir())
        return not self._real.stat().st_size

    def _check_not_input(self, name: str) -> None:
        if (named := self._input_that_holds(name)) is not None:
            raise OutputError(_IS_INPUT, named)

    def _input_that_holds(self, name: str) -> Path | None:
        """Return the input that is this file of the output, or one of its folders in the output."""
        places = (_identity(self._real / each) for each in [Path(name), *Path(name).parents])
        return next((self._inputs[each] for each in places if each in self._inputs), None)

    def _check_against(self, new: Path) -> None:
        """Raise if comparing the old file with the new shows that it may hold a user's work."""
        if self._is_folder or not self._old or self._is_empty():
            return
        if self._holds_labels:
            is_proven = self._receipt is not None and not self._was_left_out
            is_safe = is_proven or filecmp.cmp(self._real, new, shallow=False)
        else:
            is_safe = self._receipt is not None or unreceipted.is_rerun(
                self.command, self._real, new
            )
        if not is_safe:
            raise OutputError(_IS_INPUT, self.path) if self._was_left_out else self._not_ours(".")

    def _is_editable(self, name: str) -> bool:
        return any(fnmatchcase(name, pattern) for pattern in self._editable)

    def _free_name(self, name: str, new: Path) -> str:
        """Return the name to save a new file under. Raise if a user's file is in its place."""
        if name in self._old or not os.path.lexists(self._real / name):
            return name
        is_ours = self._receipt is not None and self._receipt.matches(self._real, name)
        if is_ours and self._input_that_holds(name) is None:
            return name
        if not self._is_editable(name):
            raise self._not_ours(name)
        if not (old := self._real / name).is_symlink() and filecmp.cmp(old, new, shallow=False):
            return name
        return self._free_name(Path(name).with_stem(f"{Path(name).stem}.new").as_posix(), new)

    def _write_receipt(self, files: dict[str, list[str]], path: Path) -> None:
        if not self._is_final:
            Receipt(self.command, files, self._is_among_inputs).write(new := self._work / RECEIPT)
            new.replace(path)

    def _hidden(self, suffix: str) -> Path:
        """Return a hidden path inside a folder, so that it moves with it, or beside a file."""
        if self._is_folder:
            return self._real / suffix
        return self._real.with_name(f".{self._real.name}{suffix}")

    def _not_ours(self, name: str) -> OutputError:
        if (self._real / name).is_dir():
            what = "not empty" if self._is_final else "neither empty nor an earlier result"
            cause = f"This is {what}, and may hold your edits. Name a new folder."
        else:
            cause = (
                f"The output would overwrite this file, which is not as `{self.command}` left it "
                f"and may hold your work. {_REMEDY}"
            )
        return OutputError(cause, self.path / name)

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise cannot_write(error, self.path) from None


def report_output(
    path: str | os.PathLike[str] | None, command: str, inputs: Iterable[object]
) -> Output | None:
    """Return the guarded output for a command's optional JSON report."""
    if path is not None and Path(path).suffix.lower() != ".json":
        raise OutputError("The output's name must end in .json.", path)
    return None if path is None else Output(path, command, inputs)


def _paths_among(options: Iterable[object]) -> Iterator[Path]:
    for option in options:
        for each in option if isinstance(option, list | tuple) else [option]:
            if isinstance(each, str | os.PathLike):
                yield Path(each)


def _identity(path: Path) -> object:
    """Return a key that is the same for every path to a file, or None if it does not exist."""
    with suppress(OSError, ValueError):
        status = path.stat()
        # Some network drives give every file the number 0.
        return (status.st_dev, status.st_ino) if status.st_ino else path.resolve()
    return None
