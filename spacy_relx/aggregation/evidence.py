"""Collects the relations of many records, as a few numbers in memory and a citation on disk."""

import marshal
import re
import tempfile
import weakref
from array import array
from collections import defaultdict
from collections.abc import Collection
from functools import lru_cache
from hashlib import blake2b
from itertools import pairwise
from operator import itemgetter
from typing import Any

import numpy as np

from ..doc.char_ranges import CharRange, overlaps
from ..doc.citing import Cited
from ..doc.label_set import LabelSet
from ..doc.relation import MODALITIES, TIME_ROLES
from ..doc.relation_fields import map_spans
from ..formats.citations import Citer, Passage, quote, shown
from ..formats.detail_columns import qualifier_cells
from ..formats.record import Record
from ..formats.skipped import Skipped
from ..linking.name import lacks_only_legal_form, read_name, whole_name
from ..linking.related_firms import CONTEXT, is_called_a_relative
from ..linking.resolver import ORGANIZATION
from ..util.words import folded
from .details import Details
from .entities import Spellings
from .fact import CITED_FIELDS, Citation, Qualifier

LOOPS = "relations of an entity with itself"
_PRONOUN = re.compile(
    r"[Ss]?[Hh]e|([Hh]er|[Hh]im|[Ii]t)(s|self)?|[Hh]is|[Tt]he(y|m|irs?|mselves|se)|I|me|my|us"
    r"|[Ww](e|ho|hom|hose|hich)|[Oo]urs?|[Tt]h(is|at|ose)|[Yy]our?|([Ss]ome|[Aa]ny)(one|body)"
)
# Relations come in text order, so only so many earlier citations of a fact can overlap a new one.
_NEIGHBORS = 5
_label = lru_cache(1000)(shown)
_NO_WORD = re.compile(r"\W+")
_NO_WORD_BYTES = bytes(code for code in range(128) if _NO_WORD.match(chr(code)))
#: `head` and `tail` are numbers of spellings, and `n_cited` counts the sentences that are cited.
#: `sentence` and `document` are hashes, and `end` is where a citation ends in the file.
_COLUMNS = {
    **dict.fromkeys(("head", "tail", "relation"), "i"),
    **{"modality": "b", "n_cited": "b", "is_qualified": "b", "score": "f"},
    **{"sentence": "q", "document": "Q", "end": "q"},
}


class Evidence:
    """Holds every relation that can support a fact, as one row of the arrays in `_COLUMNS`.

    symmetric: the labels of symmetric relations. A record can mark further ones as symmetric.
    labels: the number of each label, by its first spelling.
    detail_columns: those that the qualifiers need in a table.
    """

    def __init__(self, spellings: Spellings, symmetric: Collection[str], skipped: Skipped) -> None:
        self.spellings, self.skipped = spellings, skipped
        self.symmetric = LabelSet(symmetric)
        self.labels: dict[str, int] = {}
        self.detail_columns: set[str] = set()
        self._label_set, self._role_set = LabelSet(), LabelSet(TIME_ROLES)
        self._columns: dict[str, array[Any]] = {
            name: array(code) for name, code in _COLUMNS.items()
        }
        self._citations = tempfile.TemporaryFile()  # noqa: SIM115 - lives as long as the table
        weakref.finalize(self, self._citations.close)
        self._size = 0

    def __getitem__(self, column: str) -> np.ndarray:
        return np.asarray(self._columns[column])

    def add(self, record: Record, threshold: float = 0.0) -> None:
        """Add a record's relations, and count those that give no fact."""
        if not (relations := record.items("relations")):
            return
        citer, spans, text = Citer(record), record.items("spans"), record.text
        identifier, details = shown(record.id), Details(record)
        self.spellings.short_names.update(details.short_names)
        digest = blake2b(f"{identifier}\n{text}".encode(errors="replace"), digest_size=8).digest()
        document = int.from_bytes(digest, "big")
        self.spellings.apart |= self._names_of_other_firms(spans, text)
        earlier: dict[tuple[Any, ...], list[CharRange]] = {}
        skipped: dict[str, int] = defaultdict(int)
        for relation in relations:
            head, tail = spans[relation["head"]], spans[relation["tail"]]
            words = [whole_name(text, span["start"], span["end"]) for span in (head, tail)]
            names = [_entity(s) or name for s, name in zip((head, tail), words, strict=True)]
            score = 1.0 if relation.get("score") is None else min(max(relation["score"], 0), 1)
            if cause := _why_skipped(relation["label"], score < threshold, words, names):
                skipped[cause] += 1
                continue
            cited, fields = citer.relation(relation), _cited_fields(relation, spans, text)
            qualifiers = tuple(map(self._noted, details.qualifiers(relation)))
            citation = _citation(citer, cited, identifier, score, fields, qualifiers)
            # "WHO stands for World Health Organization" is about the names, not what they name.
            ends = zip(words if names[0] == names[1] else names, (head, tail), strict=True)
            key = (
                *(
                    self.spellings.number(
                        name, _label(s.get("label")), details.kb_id(s), details.value(s, relation)
                    )
                    for name, s in ends
                ),
                self._label_number(relation),
                MODALITIES.index(relation.get("modality") or "asserted"),
            )
            stating = max(citation.start, cited.sentence[0]), citation.end
            sentence = _sentence_key(text, stating, earlier.setdefault(key, []))
            self._append(
                citation, *key, len(cited.sentences), bool(qualifiers), score, sentence, document
            )
        self.skipped.add_all(skipped, identifier)

    def citation(self, row: int) -> Citation:
        """Read the citation of one relation from the disk."""
        ends = self._columns["end"]
        self._citations.seek(start := ends[row - 1] if row else 0)
        stored = marshal.loads(self._citations.read(ends[row] - start))
        *fields, passages, namings, qualifiers = stored
        lists = (
            tuple(map(Passage._make, passages)),
            namings,
            tuple(map(Qualifier._make, qualifiers)),
        )
        return Citation._make((*fields, *lists))

    def _noted(self, qualifier: Qualifier) -> Qualifier:
        """Return a qualifier with its role in the first spelling, and note its columns."""
        role, text, value = qualifier
        role = self._role_set.add(role)
        self.detail_columns.update(qualifier_cells({role: value or text}))
        return Qualifier(role, text, value)

    def _label_number(self, relation: dict[str, Any]) -> int:
        """Return the number of a relation's label, and note if the relation is symmetric."""
        label = self._label_set.add(_label(relation["label"]))
        if relation.get("symmetric"):
            self.symmetric.add(label)
        return self.labels.setdefault(label, len(self.labels))

    def _append(self, citation: Citation, *values: float) -> None:
        # The file has no name and only this object reads it, so the quickest encoding will do.
        passages, qualifiers = (
            list(map(tuple, own)) for own in (citation.passages, citation.qualifiers)
        )
        plain = (*citation[:-3], passages, citation.namings, qualifiers)
        self._size += self._citations.write(marshal.dumps(plain))
        for column, value in zip(self._columns.values(), (*values, self._size), strict=True):
            column.append(value)

    def _names_of_other_firms(self, spans: list[dict[str, Any]], text: str) -> set[str]:
        """Find the short names that a text uses for another firm than the name with a legal form.

        In "Brantex AG grew. Its parent, Brantex, did not", that is "Brantex".
        """
        categories = self.spellings.categories
        firms = [
            s for s in spans if categories.get((s.get("label") or "").casefold()) == ORGANIZATION
        ]
        apart = set()
        for first, second in pairwise(sorted(firms, key=itemgetter("start"))):
            start, end = second["start"], second["end"]
            if text.startswith(text[start:end], first["start"], first["end"] - 1):
                short, full = (whole_name(text, s["start"], s["end"]) for s in (second, first))
                before, after = text[max(start - CONTEXT, 0) : start], text[end : end + CONTEXT]
                if lacks_only_legal_form(
                    read_name(short, ORGANIZATION), read_name(full, ORGANIZATION)
                ) and is_called_a_relative(before, after):
                    apart.add(short)
        return apart


def _why_skipped(label: str | None, is_weak: bool, words: list[str], names: list[str]) -> str:
    """Return the cause for which a relation gives no fact, or "" if it gives one.

    words, names: the head and the tail as the text has them, and their full names.
    """
    if label is None:
        return "pairs that were judged unrelated"
    if is_weak:
        return "relations below the threshold"
    if names[0] == names[1] and any(map(_PRONOUN.fullmatch, words)):
        return LOOPS
    if any(map(_PRONOUN.fullmatch, names)):
        return "relations of a pronoun whose name is not known"
    return ""


def _citation(
    citer: Citer,
    cited: Cited,
    identifier: str,
    score: float,
    fields: tuple[Any, ...],
    qualifiers: tuple[Qualifier, ...],
) -> Citation:
    """Quote the sentences that a relation cites."""
    passages, (head, _), (tail, _) = quote(citer.text, cited), *cited.marks[:2]
    earlier, later = sorted((head[0], tail[0]))
    stating = next(each for each in passages if later < each.end)
    first, _ = cited.sentence_at(earlier if earlier >= stating.start else later)
    start, end = max(stating.start, first), min(stating.end, cited.sentence[1])
    if (passages[0].start, passages[-1].end) == (start, end):
        passages = []
    return Citation(
        *(identifier, citer.text[start:end], start, end, *head, *tail, score),
        **citer.source(cited.position),
        relation_fields=fields,
        passages=tuple(each._replace(page=citer.source(each.start)["page"]) for each in passages),
        namings=tuple(cited.marks[2:]),
        qualifiers=qualifiers,
    )


def _cited_fields(relation: dict[str, Any], spans: list[Any], text: str) -> tuple[Any, ...]:
    """Return the values of a relation that its citation keeps, with each span as its text."""
    fields = map_spans(relation, lambda index: text[spans[index]["start"] : spans[index]["end"]])
    return tuple(field.cell(fields.get(field.name)) for field in CITED_FIELDS)


def _entity(span: dict[str, Any]) -> str:
    return shown(whole_name(name)) if (name := span.get("entity")) else ""


def _sentence_key(text: str, sentence: CharRange, earlier: list[CharRange]) -> int:
    """Return a hash that the relations stated in one sentence share, and so do its reprints.

    earlier: the record's distinct sentences for the same fact, to which this one is added. One
    that overlaps it, as another excerpt of a long sentence does, is the same statement.
    """
    for counted in earlier[-_NEIGHBORS:]:
        if overlaps(counted, sentence):
            break
    else:
        earlier.append(counted := sentence)
    plain = folded(text[slice(*counted)])
    # Deleting bytes is far quicker than a regular expression, which only other scripts need.
    plain = plain if plain.isascii() else _NO_WORD.sub("", plain)
    return hash(plain.encode().translate(None, _NO_WORD_BYTES))
