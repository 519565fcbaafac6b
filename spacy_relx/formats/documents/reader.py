"""Turns a document into records. Whatever gives no text is counted and named."""

import mailbox
import re
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath

from ...errors import RelxError
from ..decoding import decode, read_text
from ..files import suffix_of
from ..record import Record
from ..skipped import Skipped
from . import markdown
from .content import Content, Unreadable
from .mail import read_attached_text, read_mail
from .pdf import read_pdf
from .prose import tidy
from .webpage import read_webpage
from .word import read_word

_READERS: dict[str, Callable[[bytes], Content]] = {
    ".pdf": read_pdf,
    ".docx": read_word,
    **dict.fromkeys((".html", ".htm", ".xhtml"), read_webpage),
    **dict.fromkeys(markdown.SUFFIXES, lambda data: markdown.read_markdown(decode(data))),
}
SUFFIXES = (*_READERS, ".eml", ".mbox")
# Text files on disk have their own reader, which leaves them as they are.
_READERS |= dict.fromkeys((".txt", ".text"), read_attached_text)
# What programs write where the author gave no title.
_NO_TITLE = re.compile(
    r"\(?(untitled|unspecified|anonymous|no title|title|(word |untitled )?document)[ -]?\d*\)?"
    r"|microsoft \w+ - .*|powerpoint presentation|about:blank"
    r"|.*\.(docx?|dvi|html?|indd|odt|pdf|pptx?|ps|qxd|rtf|tex|txt|xlsx?)",
    re.IGNORECASE,
)


def is_document(path: Path) -> bool:
    """Return whether `read_document` reads this kind of file. Only Markdown may be gzipped."""
    return path.suffix.lower() in SUFFIXES or suffix_of(path) in markdown.SUFFIXES


def read_document(path: Path, name: str, skipped: Skipped) -> Iterator[Record]:
    """Yield a record for the file, or for each message and attachment in it."""
    file, suffix = _File(path, name, skipped), suffix_of(path)
    with file.skipping_faults():
        if path.name.startswith("~$"):
            raise Unreadable("lock files of Word and Excel")
        if suffix == ".mbox":
            yield from file.read_mailbox()
        elif suffix in markdown.SUFFIXES:  # as for any text file, damage is an error
            yield from file.records(markdown.read_markdown(read_text(path)))
        else:
            yield from file.read(path.read_bytes(), suffix)


@dataclass(frozen=True)
class _File:
    """A file whose documents are told apart by their `part`, such as ":3/report.pdf"."""

    path: Path
    name: str
    skipped: Skipped

    def read(self, data: bytes, suffix: str, part: str = "") -> Iterator[Record]:
        with self.skipping_faults(part):
            if suffix not in (*_READERS, ".eml"):
                raise Unreadable("attachments of other kinds")
            if not data.strip():
                raise Unreadable("documents with no text")
            content, attached = (
                read_mail(data) if suffix == ".eml" else (_READERS[suffix](data), {})
            )
            yield from self.records(content, part, may_be_empty=bool(attached))
            for name, payload in attached.items():
                yield from self.read(payload, PurePath(name).suffix.lower(), f"{part}/{name}")

    def records(
        self, content: Content, part: str = "", may_be_empty: bool = False
    ) -> Iterator[Record]:
        """Yield the content's record if it has any text, and count what it leaves out."""
        for cause, place in content.left_out:
            self._skip(cause, part + place)
        if "\ufffd" in content.text + (content.title or ""):
            self._skip("characters that are damaged, or not in the document's charset", part)
        if content.text:
            yield self._record(content, part)
        elif not may_be_empty:
            self._skip("documents with no text", part)

    def read_mailbox(self) -> Iterator[Record]:
        with closing(mailbox.mbox(self.path, create=False)) as box:
            if not len(box):
                raise Unreadable("mailboxes with no message")
            for number, key in enumerate(box.iterkeys(), 1):
                # A mailbox escapes the lines that look like the start of a message.
                message = box.get_bytes(key).replace(b"\n>From ", b"\nFrom ")
                yield from self.read(message, ".eml", f":{number}")

    @contextmanager
    def skipping_faults(self, part: str = "") -> Iterator[None]:
        try:
            yield
        except Unreadable as cause:
            self._skip(str(cause), part)
        except RelxError:
            raise
        except (PermissionError, FileNotFoundError):
            self._skip("documents that cannot be opened", part)
        except Exception:  # On a damaged file, the parsers raise errors of every kind.
            self._skip("damaged documents", part)

    def _skip(self, cause: str, part: str) -> None:
        self.skipped.add(cause, f"{self.path}{part}")

    def _record(self, content: Content, part: str) -> Record:
        title = tidy(content.title or "")
        known = {
            "title": None if _NO_TITLE.fullmatch(title) else title,
            "date": content.date,
            "url": content.url,
            "page_starts": content.page_starts,
        }
        data = {"id": self.name + part, "text": content.text, "file": self.name}
        return Record(data | {k: v for k, v in known.items() if v}, f"{self.path}{part}")
