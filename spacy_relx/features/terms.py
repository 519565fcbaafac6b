"""Symbolic features of a batch: hashed for the model, and readable again for a person."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate

import numpy as np
from spacy.strings import get_string_id

from ..util.arrays import starts_of_runs
from .batch import PairBatch
from .token_table import Slots

_MULTIPLIER, _SHIFT = np.uint64(0x9E3779B97F4A7C15), np.uint64(29)


@dataclass(frozen=True)
class Terms:
    """Holds features of one kind: pair `rows[i]` has the feature `name` = the strings `parts[i]`.

    name: one for all the features; or several, of which feature i has `name[variants[i]]`.
    parts: (features, width) string ids. Zeros pad them and are ignored.
    """

    name: str | tuple[str, ...]
    rows: np.ndarray
    parts: np.ndarray
    variants: np.ndarray | None = None

    @classmethod
    def of(cls, name: str, rows: np.ndarray, *columns: np.ndarray) -> "Terms":
        """Make features whose values are the string ids in the columns."""
        return cls(name, rows, np.array(columns).T)

    @classmethod
    def flag(cls, name: str, holds: np.ndarray) -> "Terms":
        """Make a feature with no value, on the pairs where it holds."""
        rows = np.asarray(holds).nonzero()[0]
        return cls(name, rows, np.empty((len(rows), 0), np.uint64))

    @classmethod
    def flags(cls, names: Iterable[str], holds: np.ndarray) -> "Terms":
        """Make several features with no value. `holds` has shape (names, pairs)."""
        variants, rows = holds.nonzero()
        return cls(tuple(names), rows, np.empty((len(rows), 0), np.uint64), variants)

    @classmethod
    def ngrams(cls, name: str, rows: np.ndarray, values: np.ndarray, n: int) -> "Terms":
        """Make a feature of each run of n values that belong to the same pair."""
        starts = (rows[: max(len(rows) - n + 1, 0)] == rows[n - 1 :]).nonzero()[0]
        return cls(name, rows[starts], values[starts[:, None] + np.arange(n)])

    @classmethod
    def sequence(cls, name: str, rows: np.ndarray, values: np.ndarray) -> "Terms":
        """Make one feature for each pair, of all its values in order."""
        owners = rows[starts_of_runs(rows)]
        slots = Slots(owners.searchsorted(rows), np.arange(len(rows)))
        return cls(name, owners, slots.padded(values, len(owners)))

    @classmethod
    def from_strings(cls, batch: PairBatch, name: str, lists: Sequence[Iterable[str]]) -> "Terms":
        """Make features of a list of strings for each pair."""
        found = [(row, batch.intern(text)) for row, texts in enumerate(lists) for text in texts]
        rows = np.array([row for row, _ in found], np.int64)
        return cls.of(name, rows, np.array([key for _, key in found], np.uint64))

    def keys(self, group: str) -> np.ndarray:
        """Return a 64-bit hash of each feature. It does not depend on the batch or the padding."""
        return _hashed([(group, self)])

    def describe(self, index: int, batch: PairBatch) -> str:
        """Return a feature's name and its value, as a person reads them."""
        name = self.name if self.variants is None else self.name[self.variants[index]]
        value = " ".join(batch.text(part) for part in self.parts[index].tolist() if part)
        return f"{name}: {value}" if value else str(name)


def distinct_terms(
    groups: Sequence[str], blocks: Sequence[object]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the pair, the key and the group's position of each term, once for each pair.

    blocks: each group's features. Those that are no list of Terms are passed over.
    """
    found = [(n, each) for n, own in enumerate(blocks) if isinstance(own, list) for each in own]
    if not found:
        return np.empty(0, np.int64), np.empty(0, np.uint64), np.empty(0, np.int64)
    found.sort(key=lambda each: -each[1].parts.shape[1])
    rows = np.concatenate([terms.rows for _, terms in found])
    keys = _hashed([(groups[number], terms) for number, terms in found])
    owners = np.array([number for number, _ in found]).repeat([len(t.rows) for _, t in found])
    both = keys + rows.astype(np.uint64)
    order = both.argsort()
    kept = order[starts_of_runs(both[order])]
    return rows[kept], keys[kept], owners[kept]


def _hashed(found: Sequence[tuple[str, Terms]]) -> np.ndarray:
    """Return the keys of some groups' Terms, end to end. The widest Terms must come first.

    All are hashed together, column by column, since on a few pairs the cost is in NumPy's calls.
    """
    sizes = [len(terms.rows) for _, terms in found]
    seeds = [_seeds(group, terms.name) for group, terms in found]
    keys = np.array([own[0] for own in seeds], np.uint64).repeat(sizes)
    for (_, terms), own, end in zip(found, seeds, accumulate(sizes), strict=True):
        if terms.variants is not None:
            keys[end - len(terms.rows) : end] = own[terms.variants]
    wide, column = [terms.parts for _, terms in found], 0
    while wide := [parts for parts in wide if parts.shape[1] > column]:
        part = np.concatenate([parts[:, column] for parts in wide])
        mixed = (keys[: len(part)] ^ part) * _MULTIPLIER
        keys[: len(part)] = np.where(part, mixed ^ (mixed >> _SHIFT), keys[: len(part)])
        column += 1
    return keys


@lru_cache(maxsize=1024)
def _seeds(group: str, name: str | tuple[str, ...]) -> np.ndarray:
    names = [name] if isinstance(name, str) else name
    return np.array([get_string_id(f"{group}/{each}") for each in names], np.uint64)
