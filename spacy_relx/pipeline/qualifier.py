"""The `relation_qualifier` component."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import is_not

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc

from ..config.settings.common import Settings
from ..doc import storage
from ..doc.citing import found_mentions
from ..doc.extensions import check_extension
from ..doc.hidden import Visible
from ..doc.relation import Relation
from ..doc.schema import QualifierType
from ..doc.sentences import sentence_starts, sentences_around, within
from ..mentions.spans import apart_from, in_text_order
from ..qualifiers.model import QualifierModel
from ..qualifiers.phrases import phrases_of, set_values, years_in_names
from ..qualifiers.proposals import Context
from ..qualifiers.statement import Statement
from .candidates import RelationCandidates
from .ruler import RelationRuler
from .stored import Stored


class RelationQualifier(Stored, Pipe):
    """Fills the qualifiers of the relations on a Doc, and gives dates and amounts their values.

    It keeps the qualifiers that a relation has already.
    """

    state: QualifierModel
    state_type = QualifierModel

    def __init__(self, nlp: Language, name: str, settings: Settings) -> None:
        check_extension()
        self.nlp, self.name, self.settings, self.state = nlp, name, settings, QualifierModel()

    def roles_of(self, label: str) -> dict[str, QualifierType]:
        """Return the roles that the labels, the rules and the schema declare for a relation."""
        roles = dict(self.state.roles.get(label, {}))
        for _, pipe in self.nlp._components:  # the public list is slow to make
            if isinstance(pipe, RelationRuler):
                roles = pipe.qualifiers.get(label, {}) | roles
        schema = RelationCandidates.of(self.nlp).schema
        return roles | (schema[label].qualifiers if label in schema else {})

    def fit(self, docs: Sequence[Doc]) -> None:
        """Learn from the labeled qualifiers of parsed Docs. `spacy_relx.fit` calls this.

        A Doc with no qualifier at all is left out, since it may never have been given any.
        """
        labeled = [storage.get_relations(doc) for doc in docs]
        labeled = [own for own in labeled if any(each.label and each.qualifiers for each in own)]
        self.state = QualifierModel.declaring(each for own in labeled for each in own if each.label)
        self.state = self.state.fitted(
            (context, {role: visible.inward(span) for role, span in each.qualifiers.items()})
            for own in labeled
            for each, context, visible in self._in_context(own)
        )

    def qualified(self, relations: Sequence[Relation]) -> list[Relation]:
        """Return some relations of one Doc with their qualifiers, and write nothing."""
        found = {}
        for relation, context, visible in self._in_context(relations):
            given = [visible.inward(span) for span in relation.qualifiers.values()]
            chosen = self.state.choose(context).items()
            if new := {k: visible.outward(span) for k, span in chosen if apart_from(given, [span])}:
                found[id(relation)] = replace(relation, qualifiers={**new, **relation.qualifiers})
        return [found.get(id(each), each) for each in relations]

    def __call__(self, doc: Doc) -> Doc:
        relations = self.qualified(written := storage.get_relations(doc))
        if any(map(is_not, relations, written)):
            storage.write_relations(doc, relations)
        if doc.lang_ == "en":
            qualifiers = (span for each in relations for span in each.qualifiers.values())
            set_values(doc, (*found_mentions(doc), *qualifiers))
        return doc

    def _in_context(
        self, relations: Sequence[Relation]
    ) -> Iterator[tuple[Relation, Context, Visible]]:
        """Yield one Doc's relations, each with its sentence as it reads without the layout."""
        if not (relations := [each for each in relations if each.label and each.head.root.dep]):
            return
        visible = Visible(doc := relations[0].head.doc)
        names = RelationCandidates.of(self.nlp).finder.type_mapping.types
        phrases = list(map(visible.inward, phrases_of(doc, names)))
        starts = sentence_starts(visible.doc)
        roles = {label: self.roles_of(label) for label in {str(each.label) for each in relations}}
        for relation in relations:
            head, tail = arguments = visible.inward(relation.head), visible.inward(relation.tail)
            sentence = sentences_around(max(arguments, key=lambda span: span.start), starts)
            statement = Statement(head, tail, min(head.start, tail.start) >= sentence.start)
            own, label = apart_from(arguments, within(phrases, sentence)), str(relation.label)
            others = in_text_order([*own, *years_in_names(sentence, own)])
            yield relation, Context(label, statement, others, roles[label]), visible
