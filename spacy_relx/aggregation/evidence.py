"""The relations of many records: a few numbers each in memory, and their citations on disk."""

import json
import re
import tempfile
import weakref
from array import array
from collections import Counter
from collections.abc import Collection
from typing import Any

import numpy as np

from ..doc.relation import MODALITIES
from ..formats.citations import Citer, shown
from ..formats.record import Record
from ..words import one_line
from .entities import Spellings
from .fact import Citation

LOOPS = "relations of an entity with itself"
_PRONOUN = re.compile(
    r"[Ss]?[Hh]e|[Hh](er|ers|im|is)|[Ii]ts?|[Tt]he(y|m|ir)|I|[Ww](e|ho|hich)|[Tt]h(is|at)|[Yy]ou"
)
_NO_WORD = re.compile(r"\W+")
#: `head` and `tail` are numbers of spellings, and `end` is where a citation ends in the file.
_COLUMNS = {
    **dict.fromkeys(("head", "tail", "relation"), "i"),
    **{"modality": "b", "score": "f", "sentence": "q", "end": "q"},
}


class Evidence:
    """symmetric: the labels that are, besides those that some record marks so."""

    def __init__(
        self, spellings: Spellings, symmetric: Collection[str], skipped: Counter[str]
    ) -> None:
        self.spellings, self.skipped = spellings, skipped
        self.symmetric = {label.casefold() for label in symmetric}
        self.labels: dict[str, tuple[int, str]] = {}
        self._columns: dict[str, array[Any]] = {
            name: array(code) for name, code in _COLUMNS.items()
        }
        self._citations = tempfile.TemporaryFile()  # noqa: SIM115 - lives as long as the table
        weakref.finalize(self, self._citations.close)

    def __getitem__(self, column: str) -> np.ndarray:
        return np.asarray(self._columns[column])

    def add(self, record: Record, threshold: float = 0.0) -> None:
        citer, spans, text = Citer(record), record.items("spans"), record.text
        for relation in record.items("relations"):
            head, tail = spans[relation["head"]], spans[relation["tail"]]
            own = [one_line(text[span["start"] : span["end"]]) for span in (head, tail)]
            names = [shown(s.get("entity")) or n for s, n in zip((head, tail), own, strict=True)]
            # "WHO stands for World Health Organization" is about the names, not what they name.
            is_one = names[0] == names[1]
            score = 1.0 if relation.get("score") is None else min(max(relation["score"], 0), 1)
            if relation["label"] is None:
                self.skipped["pairs that were judged unrelated"] += 1
            elif score < threshold:
                self.skipped["relations below the threshold"] += 1
            elif is_one and any(map(_PRONOUN.fullmatch, own)):
                self.skipped[LOOPS] += 1
            elif any(map(_PRONOUN.fullmatch, names)):
                self.skipped["relations of a pronoun whose name is not known"] += 1
            else:
                places = head["start"], head["end"], tail["start"], tail["end"]
                start, end = citer.sentence(min(places), max(places))
                quoted, source = text[start:end], citer.source(min(places))
                citation = Citation(shown(record.id), quoted, start, end, *places, score, **source)
                types = [shown(span.get("label")) for span in (head, tail)]
                self._append(relation, own if is_one else names, types, citation)

    def citation(self, row: int) -> Citation:
        ends = self._columns["end"]
        self._citations.seek(start := ends[row - 1] if row else 0)
        return Citation(*json.loads(self._citations.read(ends[row] - start)))

    def _append(
        self,
        relation: dict[str, Any],
        names: list[str],
        types: list[str],
        citation: Citation,
    ) -> None:
        label = shown(relation["label"])
        if relation.get("symmetric"):
            self.symmetric.add(label.casefold())
        self._citations.write(json.dumps(citation).encode())
        values = (
            *map(self.spellings.number, names, types),
            self.labels.setdefault(label.casefold(), (len(self.labels), label))[0],
            MODALITIES.index(relation.get("modality") or "asserted"),
            citation.score,
            hash(_NO_WORD.sub("", citation.sentence.casefold())),
            self._citations.tell(),
        )
        for column, value in zip(self._columns.values(), values, strict=True):
            column.append(value)
