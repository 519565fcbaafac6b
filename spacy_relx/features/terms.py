"""Symbolic features of a batch: hashed for the model, and readable again for a person."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from spacy.strings import get_string_id

from .batch import PairBatch

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Terms:
    """Features of one kind: pair `rows[i]` has the feature `name` = the strings `parts[i]`.

    `parts` holds string ids, one row per feature. Zeros pad it and are ignored.
    """

    name: str
    rows: np.ndarray
    parts: np.ndarray

    @classmethod
    def of(cls, name: str, rows: np.ndarray, *columns: np.ndarray) -> "Terms":
        return cls(name, rows, np.column_stack(columns))

    @classmethod
    def flag(cls, name: str, holds: np.ndarray) -> "Terms":
        """A feature with no value, on the pairs where it holds."""
        rows = np.flatnonzero(holds)
        return cls(name, rows, np.empty((len(rows), 0), np.uint64))

    @classmethod
    def ngrams(cls, name: str, rows: np.ndarray, values: np.ndarray, n: int) -> "Terms":
        """Each run of n values that belong to the same pair."""
        starts = np.flatnonzero(rows[: max(len(rows) - n + 1, 0)] == rows[n - 1 :])
        return cls.of(name, rows[starts], *(values[starts + step] for step in range(n)))

    @classmethod
    def sequence(cls, name: str, rows: np.ndarray, values: np.ndarray) -> "Terms":
        """One feature per pair, made of all its values in order."""
        owners, firsts, owner = np.unique(rows, return_index=True, return_inverse=True)
        position = np.arange(len(rows)) - firsts[owner]
        parts = np.zeros((len(owners), position.max(initial=-1) + 1), np.uint64)
        parts[owner, position] = values
        return cls(name, owners, parts)

    @classmethod
    def from_strings(cls, batch: PairBatch, name: str, lists: Sequence[Iterable[str]]) -> "Terms":
        found = [(row, batch.intern(text)) for row, texts in enumerate(lists) for text in texts]
        rows = np.array([row for row, _ in found], np.int64)
        return cls.of(name, rows, np.array([key for _, key in found], np.uint64))

    def keys(self, group: str) -> np.ndarray:
        """A 64-bit hash of each feature. It does not depend on the batch or the padding."""
        keys = np.full(len(self.rows), get_string_id(f"{group}/{self.name}"), np.uint64)
        for part in self.parts.T:
            mixed = (keys ^ part) * _MULTIPLIER
            keys = np.where(part == 0, keys, mixed ^ (mixed >> np.uint64(29)))
        return keys

    def describe(self, index: int, batch: PairBatch) -> str:
        value = " ".join(batch.text(part) for part in self.parts[index].tolist() if part)
        return f"{self.name}: {value}" if value else self.name
