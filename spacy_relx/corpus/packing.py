"""A Doc's tokens and their annotations as plain data, for the cache and for other processes."""

import zlib
from typing import Any

import numpy as np
import srsly
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..doc.copying import OWN_ATTRIBUTES, annotation_names
from ..doc.token_vectors import get_token_vectors, set_token_vectors, to_codes
from .running import words_and_spaces

_STRINGS = ("NORM", "TAG", "LEMMA", "DEP", "ENT_TYPE", "ENT_ID", "ENT_KB_ID")
#: A Doc's words and spaces, and its annotations from `pack`.
Packed = tuple[list[str], list[bool], bytes]


def pack(doc: Doc) -> bytes:
    """Return the annotations of a Doc's tokens, in about 20 bytes a token, and its vectors."""
    names = annotation_names(doc)
    columns = doc.to_array(names).reshape(len(doc), len(names))
    strings, morphs = (
        [doc.vocab.strings[key] for key in np.unique(part).tolist()]
        for part in (columns[:, np.isin(names, _STRINGS)], columns[:, names.index("MORPH")])
    )
    parse = zlib.compress(srsly.msgpack_dumps([names, strings, morphs, columns.T.tobytes()]), 1)
    vectors = get_token_vectors(doc)
    return srsly.msgpack_dumps([parse, None if vectors is None else to_codes(vectors)])


def unpack(doc: Doc, annotations: bytes) -> Doc:
    """Write annotations from `pack` onto a Doc with the same tokens."""
    parse, codes = srsly.msgpack_loads(annotations)
    if codes is not None:
        set_token_vectors(doc, codes)
    names, strings, morphs, columns = srsly.msgpack_loads(zlib.decompress(parse))
    for morph in filter(None, morphs):  # unlike strings, these must outlast a memory zone
        doc.vocab.morphology.add(morph)
    for string in strings:
        doc.vocab.strings.add(string)
    array: Any = np.frombuffer(columns, np.uint64).reshape(len(names), len(doc)).T.copy()
    return doc.from_array(list(names), array) if len(doc) else doc


def packed(doc: Doc) -> Packed:
    """Return a whole Doc as plain data."""
    return *words_and_spaces(doc), pack(doc)


def unpacked(vocab: Vocab, doc: Packed) -> Doc:
    """Make a Doc from what `packed` returned."""
    return unpack(Doc(vocab, doc[0], doc[1]), doc[2])


def content_of(doc: Doc) -> bytes:
    """Return the bytes to hash for a Doc: its tokens, and any sentences or tags that it has."""
    return doc.to_array(["ORTH", "SPACY", "SENT_START", "HEAD", *OWN_ATTRIBUTES]).tobytes()
