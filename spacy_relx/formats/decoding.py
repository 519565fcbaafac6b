"""Decodes the bytes of users' files into text. Every reader does that through this module."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from ..errors import InputError
from .files import suffix_of

# With more to choose from, a detector takes short Western text for Mac Latin-2 and the like.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_BLOCK = 2**16
# The two gaps hold rare letters, whose UTF-8 is also the Windows-1252 of "É’", "ß“" and the like.
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f\u0240-\u027f\u07c0-\u07ff\ufffd]")


@contextmanager
def reading(path: Path, newline: str | None = None) -> Iterator[TextIO]:
    """Open a text file to stream it, gzipped or not, in UTF-8, UTF-16 or Windows-1252."""
    opener: Callable[..., Any] = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with (
            opener(path, "rb") as file,
            io.TextIOWrapper(file, _encoding(_sample(file)), newline=newline) as text,
        ):
            if "\0" in text.read(1000):
                cause = "The file has NUL characters, as binary files do. Save it as UTF-8 text."
                raise InputError(cause, path)
            text.seek(0)
            yield text
    except UnicodeDecodeError as error:
        context = error.object[max(error.start - 20, 0) : error.end + 20]
        raise InputError(
            f"The text is damaged at {context!r}, or it is not all in one of UTF-8, UTF-16 and "
            "Windows-1252. Save it as UTF-8.",
            path,
        ) from None
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or str(error)
        raise InputError(f"Cannot read the file: {cause}.", path) from None


def read_text(path: Path, newline: str | None = None) -> str:
    """Return the whole text of a file that `reading` can open."""
    with reading(path, newline) as file:
        return file.read()


def read_beside(path: Path, suffix: str) -> str:
    """Read the text file that a file of annotations refers to, leaving its line ends as is."""
    beside = path.with_name(path.name[: path.name.lower().rindex(suffix_of(path))] + suffix)
    if not beside.is_file():
        raise InputError(f"The text is missing: {beside.name} must lie beside this file.", path)
    return read_text(beside, newline="")


def decode(data: bytes, label: str | None = None) -> str:
    """Decode mail or a web page, replacing each invalid byte with U+FFFD.

    label: the charset that it declares. It means what it does in a browser, by the WHATWG Encoding
        Standard, so "iso-8859-1" is Windows-1252.
    """
    import webencodings

    known = webencodings.lookup(label or "")
    declared = known.codec_info.name if known and known.name != "replacement" else label
    try:
        declared = codecs.lookup(declared or "").name  # mail also has labels that browsers lack
    except LookupError:
        declared = None
    # A page still declares UTF-8 after an editor has saved it otherwise, so that is not trusted.
    name = _encoding(data, None if declared == "utf-8" else declared)
    # The standard reads GBK as its superset, and lets a byte order mark overrule any label.
    encoding = webencodings.Encoding(name, codecs.lookup("gb18030" if name == "gbk" else name))
    return webencodings.decode(data, encoding)[0]


def _encoding(sample: bytes, declared: str | None = None) -> str:
    """Return the declared encoding, or else the one that is detected in a sample of bytes."""
    import chardet

    name = (
        declared
        or chardet.detect(
            sample, include_encodings=_ENCODINGS, no_match_encoding="utf-8", compat_names=False
        )["encoding"]
    )
    if name == "cp1252":
        # Any bytes pass for Windows-1252, so one damaged byte would garble all of a UTF-8 file.
        text = sample.decode("utf-8", "replace")
        votes_against = text.count("\ufffd") + bool(declared)
        return "utf-8" if len(_BEYOND_ASCII.findall(text)) >= max(votes_against, 1) else name
    return name or "utf-8"


def _sample(file: BinaryIO) -> bytes:
    """Return the first block that is not all ASCII, which may lie deep in a large file."""
    first = block = file.read(_BLOCK)
    while block and block.isascii():
        block = file.read(_BLOCK)
    sample = block + file.read(_BLOCK) or first
    file.seek(0)
    return sample
