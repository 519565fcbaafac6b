"""Converts Word and Excel files from Strict Open XML, which their libraries do not read."""

import re
from io import BytesIO
from typing import BinaryIO
from zipfile import ZipFile

_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")


def as_transitional(file: BinaryIO) -> BinaryIO:
    """Return the file in the usual form of Open XML, from which Strict differs in namespaces."""
    with ZipFile(file) as archive:
        if not _STRICT.search(archive.read("_rels/.rels")):
            return file
        with ZipFile(usual := BytesIO(), "w") as copy:
            for name in archive.namelist():
                part = archive.read(name)
                copy.writestr(
                    name, _STRICT.sub(rb"http://schemas.openxmlformats.org/\1/2006/", part)
                )
    return usual
