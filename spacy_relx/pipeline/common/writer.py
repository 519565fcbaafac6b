"""What all components that write relations have in common."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import takewhile
from types import MappingProxyType
from typing import Any

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.util import minibatch

from ...doc import storage
from ...doc.extensions import check_extension
from ...doc.relation import Relation
from ...errors import ConfigError
from ...rules.modality import modality_of
from ..candidates import RelationCandidates
from ..factories import CANDIDATES
from .checks import check_ranges
from .lookup import upstream


class RelationWriter(Pipe):
    """choices: settings that were changed after the component was made, which its config lacks."""

    choices: Mapping[str, Any] = MappingProxyType({})
    #: Whether it makes its own candidates in a pipeline that has no `relation_candidates`.
    runs_alone = False

    def __init__(self, nlp: Language, name: str, threshold: float | None = None) -> None:
        check_extension()
        check_ranges(name, threshold=threshold)
        self.nlp, self.name, self._configured_threshold = nlp, name, threshold

    def predict(self, docs: Sequence[Doc]) -> list[list[Relation]]:
        """Each Doc's relations, without writing them, and so before their modality is read."""
        raise NotImplementedError

    @property
    def threshold(self) -> float | None:
        """The least score to report. None leaves it to the model."""
        return self.choices.get("threshold", self._configured_threshold)

    @threshold.setter
    def threshold(self, value: float | None) -> None:
        check_ranges(self.name, threshold=value)
        self.choices = {"threshold": value}

    @property
    def threshold_in_force(self) -> float:
        return self.threshold or 0.0

    @property
    def candidates(self) -> RelationCandidates:
        try:
            return upstream(self.nlp, self, RelationCandidates, CANDIDATES)
        except ConfigError:
            if not self.runs_alone:
                raise
            return self._own_candidates

    @cached_property
    def _own_candidates(self) -> RelationCandidates:
        return RelationCandidates.default(self.nlp)

    def __call__(self, doc: Doc) -> Doc:
        self.set_annotations([doc], self.predict([doc]))
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        for docs in minibatch(stream, batch_size):
            try:
                self.set_annotations(docs, self.predict(docs))
            except Exception as error:
                self.get_error_handler()(self.name, self, docs, error)
            else:
                yield from docs

    def set_annotations(self, docs: Sequence[Doc], found: Sequence[Sequence[Relation]]) -> None:
        symmetric = self.candidates.schema.symmetric
        for doc, relations in zip(docs, found, strict=True):
            read = (
                replace(
                    r,
                    modality=modality_of(r.head, r.tail, r.label or ""),
                    symmetric=r.symmetric or r.label in symmetric,
                )
                for r in relations
            )
            storage.replace_relations(doc, self.name, read)


def parsing_pipes(nlp: Language, stops: Collection[object], skip: Collection[str]) -> list[Any]:
    """Those before the first of `stops`, unless they write relations or are skipped."""
    before = takewhile(lambda named: named[1] not in stops, nlp.components)
    return [
        pipe for name, pipe in before if name not in skip and not isinstance(pipe, RelationWriter)
    ]
