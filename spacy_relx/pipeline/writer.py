"""The base of the components that write relations to a Doc."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import compress, takewhile
from operator import attrgetter
from types import MappingProxyType
from typing import Any

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.util import minibatch

from ..attribution.objection import Objection
from ..attribution.sentence import Attribution
from ..config.checks import checked
from ..config.components import CANDIDATES
from ..config.ranges import Probability
from ..config.settings.common import Settings
from ..doc import storage
from ..doc.candidates import MENTIONS, get_candidates
from ..doc.extensions import check_extension
from ..doc.foreign import is_native
from ..doc.hidden import Visible
from ..doc.relation import PLAIN, Relation
from ..doc.sentences import sentence_starts
from ..errors import ConfigError
from ..modality import modality_of, modality_of_clause
from .candidates import RelationCandidates
from .lookup import upstream


class RelationWriter(Pipe):
    """A component that writes relations, after checking their arguments and reading their modality.

    A subclass defines `predict`.
    choices: settings that were changed after the component was made, which its config lacks.
    """

    choices: Mapping[str, Any] = MappingProxyType({})
    #: Whether it makes its own candidates in a pipeline that has no `relation_candidates`.
    runs_alone = False

    def __init__(self, nlp: Language, name: str, settings: Settings) -> None:
        check_extension()
        self.nlp, self.name, self.settings = nlp, name, settings

    def predict(self, docs: Sequence[Doc]) -> list[list[Relation]]:
        """Return each Doc's relations, unchecked and with no modality, and write nothing."""
        raise NotImplementedError

    @property
    def threshold(self) -> float | None:
        """Return the least score to report, or None if that is left to the model."""
        return self.choices.get("threshold", getattr(self.settings, "threshold", None))

    @threshold.setter
    def threshold(self, value: float | None) -> None:
        self.choices = {"threshold": checked(Probability | None, value, self.name, "threshold")}

    @property
    def threshold_in_force(self) -> float:
        """Return the threshold that is applied, whether it was set or learned."""
        return self.threshold or 0.0

    @property
    def libraries(self) -> list[str]:
        """Return the optional libraries that a saved pipeline needs for this component."""
        return []

    @property
    def candidates(self) -> RelationCandidates:
        """Return the `relation_candidates` component that it gets its pairs from."""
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
        for doc, relations in zip(docs, found, strict=True):
            storage.replace_relations(doc, self.name, self.finalize(doc, relations))

    def finalize(self, doc: Doc, relations: Sequence[Relation]) -> list[Relation]:
        """Turn a Doc's predictions into what is written: the right pairs, with their modality."""
        if not relations:
            return []
        candidates, visible = self.candidates, Visible(doc)
        symmetric, kept = candidates.schema.symmetric, dict[Any, Relation]()
        found = get_candidates(doc) if MENTIONS in doc.spans else None
        is_checked = candidates.settings.check_parties and found is not None and not found.given
        attribution = Attribution(visible, found.mentions) if found and is_checked else None
        for relation in compress(relations, is_native([each.head for each in relations])):
            label = relation.label or ""
            pairs = [(relation.head, relation.tail)]
            # A salient entity of another sentence has no place in the parse that could be checked.
            is_implied = candidates.is_document_level and _crosses_sentences(relation)
            if attribution and relation.cluster is None and not is_implied:
                pairs = attribution.true_pairs(*pairs[0], partial(self.accepts, relation))
            if not pairs:
                continue
            head, tail = map(visible.inward, pairs[0])
            if is_implied:
                modality = modality_of_clause(max(head, tail, key=attrgetter("start")), label)
            else:
                modality = modality_of(head, tail, label)
            # A judge knows a plan by what the text means, where the grammar shows no doubt.
            if relation.modality == "uncertain" and modality in PLAIN:
                modality = relation.modality
            for head, tail in pairs:
                moved = replace(
                    relation,
                    head=head,
                    tail=tail,
                    modality=modality,
                    symmetric=relation.symmetric or label in symmetric,
                )
                key = storage.relation_key(moved)
                if kept.setdefault(key, moved).score < moved.score:
                    kept[key] = moved
        return list(kept.values())

    def accepts(self, relation: Relation, objection: Objection) -> bool:
        """Return whether an objection is reason enough to drop one of its relations."""
        exempt = self.candidates.exemptions.get(relation.label or "", ())
        return objection.check not in exempt


def _crosses_sentences(relation: Relation) -> bool:
    starts = sentence_starts(relation.head.doc)
    one, other = starts.searchsorted([relation.head.start, relation.tail.start], side="right")
    return bool(one != other)


def parsing_pipes(nlp: Language, stops: Collection[object], skip: Collection[str]) -> list[Any]:
    """Return the components before the first of `stops`, less the writers and those in `skip`."""
    before = takewhile(lambda named: named[1] not in stops, nlp.components)
    return [
        pipe for name, pipe in before if name not in skip and not isinstance(pipe, RelationWriter)
    ]
