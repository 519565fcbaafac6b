"""Turning a Doc into the arrays that the mention tagger reads.

Nothing here comes from the tags or the parse. They add little to what the base recognizer and the
vectors say, and `extract --fast` finds the mentions before it parses.
"""

import zlib
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import chain

import numpy as np
from spacy.attrs import IS_PUNCT, IS_STOP, IS_TITLE, IS_UPPER, LIKE_NUM, NORM, ORTH, SHAPE, SPACY
from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from ..doc.hidden import BLOCK_BREAK_ID, is_hidden
from ..doc.token_vectors import get_token_vectors
from ..doc.wordnet import sense
from ..learn.bilou import POSITIONS, positions_of, to_tags
from ..learn.tagger import Tokens

#: The value of a character n-gram or a hypernym, of which a word has many. Other features have 1.
MINOR_FEATURE = 0.3
N_GRAM, MAX_LETTERS = 4, 24
_FLAGS: list[int | str] = [IS_STOP, IS_PUNCT, IS_TITLE, IS_UPPER, LIKE_NUM]
# Multiplying by this odd number spreads a value over the high bits (Fibonacci hashing).
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Reading:
    """Presents a Doc as a sequence without the tokens of its layout.

    places: the Doc's token at each position of the sequence.
    is_break: for each position, whether it stands for the end of a block that has no punctuation.
    """

    def __init__(self, doc: Doc) -> None:
        self.doc, self._is_hidden = doc, is_hidden(doc)
        norms, is_punct = doc.to_array([NORM, IS_PUNCT]).T
        is_break = norms == BLOCK_BREAK_ID
        kept = np.flatnonzero(is_break | ~self._is_hidden)
        follows_word = np.append(False, ((is_punct == 0) & ~is_break)[kept[:-1]])[: len(kept)]
        self.places = kept[follows_word | ~is_break[kept]]
        self.is_break = is_break[self.places]

    def __len__(self) -> int:
        return len(self.places)

    @cached_property
    def words(self) -> list[str]:
        strings = self.doc.vocab.strings
        return [strings[key] for key in self.doc.to_array(ORTH)[self.places].tolist()]

    def tags(self, mentions: Iterable[Span], types: Sequence[str]) -> np.ndarray:
        """Return the tags of the mentions that have these types. The longest wins an overlap."""
        flat = filter_spans(span for span in mentions if span.label_ in types)
        bounds = self.places.searchsorted([(span.start, span.end) for span in flat]).reshape(-1, 2)
        labels = np.array([types.index(span.label_) for span in flat], int)
        is_visible = bounds[:, 0] < bounds[:, 1]
        return to_tags(bounds[is_visible], labels[is_visible], len(self))

    def span(self, start: int, end: int, label: str) -> Span:
        """Return the Doc's span for some positions of the sequence."""
        return Span(self.doc, self.places[start], self.places[end - 1] + 1, label)

    def tokens(
        self, entities: Sequence[Span], mapped: Sequence[Span], types: Sequence[str]
    ) -> Tokens:
        """Return the tagger's input.

        entities: those of the base pipeline, with its own types.
        mapped: the same with the user's `types`, which is what the tagger starts out from.
        """
        norms, strings = self.doc.to_array(NORM)[self.places].tolist(), self.doc.vocab.strings
        words = [_word_features(strings[norm]) for norm in norms]
        own = self._token_features(entities)
        hashes = zip(own, (hashes for hashes, _ in words), strict=True)
        ones = np.ones(own.shape[1], np.float32)
        return Tokens(
            features=np.concatenate([*chain.from_iterable(hashes)]),
            values=np.concatenate([part for _, values in words for part in (ones, values)]),
            counts=own.shape[1] + np.array([len(values) for _, values in words]),
            vectors=self._vectors(),
            prior=self.tags(mapped, types),
        )

    def _token_features(self, entities: Sequence[Span]) -> np.ndarray:
        """Return the hashes of each token's shape, spacing and flags, and of its base entity."""
        shapes, spaces = self.doc.to_array([SHAPE, SPACY])[self.places].T
        spaces |= np.append(self._is_hidden[1:], False)[self.places]
        types = sorted({span.label_ for span in entities})
        tags = self.tags(entities, types)
        positions = (positions_of(tags) + 1).astype(np.uint64)
        kinds = np.array([*map(_hash, types), 0], np.uint64)[(tags - 1) // len(POSITIONS)]
        flags = np.packbits(self.doc.to_array(_FLAGS)[self.places] > 0, axis=1)
        in_entity = positions, kinds, kinds * _MIXER + positions, self._outer_words(entities)
        columns = np.column_stack([shapes, spaces, flags, *in_entity])
        salted = columns * _MIXER + np.arange(columns.shape[1], dtype=np.uint64)
        return (salted * _MIXER >> np.uint64(32)).astype(np.uint32)

    def _outer_words(self, entities: Sequence[Span]) -> np.ndarray:
        """Return the first and the last word of each token's entity, if that has several.

        These often tell the type of a name that is longer than the tagger's window.
        """
        norms, outer = self.doc.to_array(NORM), np.zeros((len(self.doc), 2), np.uint64)
        for span in (span for span in entities if len(span) > 1):
            first = span.start + span[0].is_stop
            outer[span.start : span.end] = norms[first], norms[span.end - 1]
        return outer[self.places]

    def _vectors(self) -> np.ndarray:
        """Return the transformer's vectors, or else the words' static ones and a missing flag."""
        if (contextual := get_token_vectors(self.doc)) is not None:
            return contextual[self.places]
        vocab, keys = self.doc.vocab, self.doc.to_array([ORTH, NORM])[self.places]
        _, firsts, rows = np.unique(keys[:, 0], return_index=True, return_inverse=True)
        known = (orth if orth in vocab.vectors else norm for orth, norm in keys[firsts].tolist())
        vectors = np.array([vocab.get_vector(key) for key in known])
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        return np.hstack([vectors / np.maximum(lengths, 1e-6), lengths == 0], dtype=np.float16)[
            rows
        ]


@lru_cache(50_000)
def _word_features(word: str) -> tuple[np.ndarray, np.ndarray]:
    """Return the hashes and values of a word's features: its spelling, and its WordNet senses."""
    kind, *hypernyms = sense(word, "n") or sense(word.removesuffix("s"), "n") or ("",)
    major = [f"={word}", f"^{word[:3]}", f"2{word[-2:]}", f"3{word[-3:]}", f"@{kind}"]
    letters = f"<{word[:MAX_LETTERS]}>" if len(word) >= N_GRAM else ""
    minor = [f"#{letters[start : start + N_GRAM]}" for start in range(len(letters) - N_GRAM + 1)]
    minor += [f"+{name}" for name in hypernyms]
    values = np.array([1] * len(major) + [MINOR_FEATURE] * len(minor), np.float32)
    return np.array(list(map(_hash, major + minor)), np.uint32), values


def _hash(feature: str) -> int:
    return zlib.crc32(feature.encode())
