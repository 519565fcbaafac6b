"""The `relation_candidates` component."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.training import Example

from ..attribution.sentence import MAX_REJECTED, exemptions
from ..config.components import CANDIDATES
from ..config.settings.mentions import CandidatesSettings
from ..doc.extensions import check_extension
from ..doc.foreign import foreign_share
from ..doc.schema import RelationType, Schema
from ..errors import warn
from ..formats.settings import read_schema, read_terms
from ..mentions.finder import MentionFinder
from ..mentions.generator import CandidateGenerator
from ..mentions.sources import as_source
from ..mentions.tagging import MentionTagger
from ..mentions.type_mapping import Coverage, TypeMapping
from ..names.gazetteer import Gazetteer
from .stored import Stored, Upgrade


@dataclass(frozen=True)
class CandidatesState:
    """Holds what is saved: the attributes of the component and of its `MentionFinder`.

    style: the finder's `type_mapping`.
    symmetric: the relations that the labels themselves mark as symmetric.
    source: the bytes of what the `MentionSource` has learned, if it has learned anything.
    overruled: the revisions of the recognizer's entities that the labels contradict.
    """

    schema: dict[str, RelationType] = field(default_factory=dict)
    terms: list[tuple[str, str]] = field(default_factory=list)
    style: TypeMapping = field(default_factory=TypeMapping)
    coverage: Coverage = field(default_factory=Coverage)
    table_names: list[tuple[str, str]] = field(default_factory=list)
    symmetric: list[str] = field(default_factory=list)
    exemptions: dict[str, list[str]] = field(default_factory=dict)
    is_multilingual: bool = False
    source: np.ndarray | None = None
    overruled: list[str] = field(default_factory=list)
    tagger: MentionTagger | None = None
    base_coverage: Coverage = field(default_factory=Coverage)
    is_document_level: bool = False
    term_ids: dict[str, str] = field(default_factory=dict)


class RelationCandidates(Stored, CandidateGenerator, Pipe):
    """Makes a `CandidateGenerator` a component that can be configured, initialized and saved.

    exemptions: for each relation, the checks of attribution that its labels overrule.
    """

    state_type = CandidatesState
    upgrades = (
        Upgrade(pins={"check_language": False, "check_parties": False}),
        Upgrade(),  # version 3 added `source`
        Upgrade(pins={"revise_entities": False}),
        Upgrade(),  # version 5 added `term_ids`, and gave relations a plan and qualifiers
    )

    def __init__(self, nlp: Language, name: str, settings: CandidatesSettings) -> None:
        check_extension()
        super().__init__(MentionFinder(nlp, as_source(settings.mentions)), settings)
        self.name, self.exemptions = name, dict[str, list[str]]()
        self.finder.reviser.is_enabled = settings.revise_entities
        # spaCy disables sourced pipes while it initializes, and then these cannot be told apart.
        self.disabled_on_purpose = {*nlp.disabled, *nlp._config["nlp"].get("disabled", ())}

    def __call__(self, doc: Doc) -> Doc:
        doc = super().__call__(doc)
        if self.settings.set_ents:
            self.finder.write_entities(doc)
        return doc

    @classmethod
    def default(cls, nlp: Language) -> "RelationCandidates":
        """Return one with the default settings, which is not added to the pipeline."""
        return cls(nlp, CANDIDATES, CandidatesSettings())

    @classmethod
    def of(cls, nlp: Language) -> "RelationCandidates":
        """Return the pipeline's own, or those of rules that run alone, or else a default one."""
        pipes: list[Any] = [pipe for _, pipe in nlp._components]
        own = (pipe for pipe in pipes if isinstance(pipe, cls))
        of_rules = (pipe.candidates for pipe in pipes if getattr(pipe, "runs_alone", False))
        return next(own, None) or next(of_rules, None) or cls.default(nlp)

    def pin(self, pins: Mapping[str, Any]) -> None:
        super().pin(pins)
        self.finder.reviser.is_enabled = self.settings.revise_entities

    def set_schema(self, schema: Mapping[str, Any] | str | os.PathLike[str]) -> None:
        """Limit the pairs to the types that a schema allows. Takes a mapping or a file."""
        types = schema if isinstance(schema, Mapping) else read_schema(schema)
        self.schema = Schema(types, symmetric=self.schema.further_symmetric)

    def add_terms(
        self, terms: Mapping[str, str] | Iterable[Sequence[str]] | str | os.PathLike[str]
    ) -> None:
        """Make names into mentions wherever they occur.

        terms: a file, or each term with its label, and optionally with its id.
        """
        if isinstance(terms, str | os.PathLike):
            terms = read_terms(terms)
        rows = list(terms.items() if isinstance(terms, Mapping) else terms)
        names, ids = self.finder.terms.names, dict(self.finder.terms.ids)
        for term, kb_id in ((row[0], row[2]) for row in rows if len(row) > 2):
            if ids.setdefault(term, kb_id) != kb_id:
                ids[term] = ""
                warn("Some terms are listed with two different ids, and so get neither.")
        self.finder.terms = Gazetteer(dict.fromkeys([*names, *((r[0], r[1]) for r in rows)]), ids)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
        schema_path: str | None = None,
        terms_path: str | None = None,
    ) -> None:
        """Read the schema and the terms from the files that are given."""
        if schema_path:
            self.set_schema(schema_path)
        if terms_path:
            self.add_terms(terms_path)

    def fit(self, labeled: Sequence[Doc], keep_types: Collection[str] = ()) -> None:
        """Fit the generator, and turn off the checks that would reject the labeled relations."""
        super().fit(labeled, keep_types)
        if labeled:
            self.exemptions = exemptions(labeled)
            self.is_multilingual = foreign_share(labeled) > MAX_REJECTED

    def reset(self) -> None:
        super().reset()
        self.exemptions = {}

    @property
    def state(self) -> CandidatesState:
        """Return a snapshot of what it was given and has learned. Assigning one restores it."""
        finder, learned = self.finder, self.finder.source.to_bytes()
        return CandidatesState(
            schema=dict(self.schema),
            terms=finder.terms.names,
            term_ids=finder.terms.ids,
            style=finder.type_mapping,
            coverage=finder.coverage,
            table_names=finder.table_names.names,
            symmetric=self.schema.further_symmetric,
            exemptions=self.exemptions,
            is_multilingual=self.is_multilingual,
            is_document_level=self.is_document_level,
            source=np.frombuffer(learned, np.uint8) if learned else None,
            overruled=finder.reviser.overruled,
            tagger=finder.tagger,
            base_coverage=finder.base_coverage,
        )

    @state.setter
    def state(self, state: CandidatesState) -> None:
        self.schema = Schema(state.schema, symmetric=state.symmetric)
        self.exemptions, self.is_multilingual = state.exemptions, state.is_multilingual
        self.is_document_level, finder = state.is_document_level, self.finder
        finder.terms = Gazetteer(state.terms, state.term_ids)
        finder.table_names = Gazetteer(state.table_names, needs_article=False)
        finder.type_mapping, finder.coverage = state.style, state.coverage
        finder.reviser.overruled = state.overruled
        finder.tagger, finder.base_coverage = state.tagger, state.base_coverage
        finder.source.from_bytes(b"" if state.source is None else state.source.tobytes())
