"""The `relation_candidates` component."""

import os
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.pipeline import EntityRecognizer, Pipe
from spacy.tokens import Doc, Span
from spacy.training import Example

from ..attribution.sentence import MAX_REJECTED, exemptions
from ..config.components import CANDIDATES
from ..config.settings.mentions import CandidatesSettings
from ..doc import storage
from ..doc.candidates import LINKED, PLAIN_CHUNK, Candidates, anchor_mentions, set_candidates
from ..doc.extensions import check_extension
from ..doc.foreign import foreign_share, is_native, mark_foreign
from ..doc.hidden import is_hidden, visible_text
from ..doc.schema import RelationType, Schema
from ..doc.sentences import sentence_starts
from ..errors import warn
from ..features.token_table import Slots
from ..formats.settings import read_schema, read_terms
from ..mentions.spans import CHUNKS, ENTS, in_gaps, in_text_order, preferring, source_mentions
from ..mentions.type_mapping import Comparison, Coverage, TypeMapping, learn_type_mapping
from ..names.gazetteer import Gazetteer
from .stored import Stored, Upgrade

BLIND_SHARE = 0.1
MENTION_ADVICE = (
    "Train a recognizer with --train-ner, list the names with --terms, "
    "try --mentions chunks, or give the mentions with each document."
)


@dataclass(frozen=True)
class CandidatesState:
    """table_names: from seeds and known facts. Unlike terms, they give way to longer mentions.

    symmetric: the relations that the labels themselves mark so.
    exemptions: for each relation, the checks of attribution that its labels overrule.
    is_multilingual: whether much of the labeled text was in another language than the pipeline's.
    """

    schema: dict[str, RelationType] = field(default_factory=dict)
    terms: list[tuple[str, str]] = field(default_factory=list)
    style: TypeMapping = field(default_factory=TypeMapping)
    coverage: Coverage = field(default_factory=Coverage)
    table_names: list[tuple[str, str]] = field(default_factory=list)
    symmetric: list[str] = field(default_factory=list)
    exemptions: dict[str, list[str]] = field(default_factory=dict)
    is_multilingual: bool = False


class RelationCandidates(Stored, Pipe):
    """Finds a Doc's mentions, and the pairs of them that are worth a decision."""

    state: CandidatesState
    state_type = CandidatesState
    upgrades = (Upgrade(pins={"check_language": False, "check_parties": False}),)

    def __init__(self, nlp: Language, name: str, settings: CandidatesSettings) -> None:
        check_extension()
        self.nlp, self.name, self.settings = nlp, name, settings
        self.mentions = settings.mentions
        self.state = CandidatesState()
        # spaCy disables sourced pipes while it initializes, and then these cannot be told apart.
        self.disabled_on_purpose = {*nlp.disabled, *nlp._config["nlp"].get("disabled", ())}
        self._gazetteers: dict[bool, tuple[object, Gazetteer]] = {}

    @classmethod
    def default(cls, nlp: Language) -> "RelationCandidates":
        """One that takes the entities as mentions, and is not added to the pipeline."""
        return cls(nlp, CANDIDATES, CandidatesSettings())

    @classmethod
    def of(cls, nlp: Language) -> "RelationCandidates":
        """The pipeline's, or else the default."""
        own = (pipe for _, pipe in nlp._components if isinstance(pipe, cls))
        return next(own, None) or cls.default(nlp)

    @property
    def schema(self) -> Schema:
        return Schema(self.state.schema, symmetric=self.state.symmetric)

    def set_schema(self, schema: Mapping[str, Any] | str | os.PathLike[str]) -> None:
        """Limit the pairs to the types that a schema allows. Takes a mapping or a file."""
        schema = Schema(schema) if isinstance(schema, Mapping) else read_schema(schema)
        self.state = replace(self.state, schema=dict(schema))

    def add_terms(
        self, terms: Mapping[str, str] | Iterable[tuple[str, str]] | str | os.PathLike[str]
    ) -> None:
        """Make names into mentions wherever they occur. Takes terms with labels, or a file."""
        if isinstance(terms, str | os.PathLike):
            terms = read_terms(terms)
        added = terms.items() if isinstance(terms, Mapping) else terms
        self.state = replace(self.state, terms=list(dict.fromkeys([*self.state.terms, *added])))

    def set_table_names(
        self, names: Iterable[tuple[str, str]], renamed: Mapping[str, str] | None = None
    ) -> None:
        """renamed: what to call some of the pipeline's types, unless labels have settled that."""
        names, style = list(names), self.state.style
        if not style.types and any(base != own for base, own in (renamed or {}).items()):
            kept = [*self.base_types, PLAIN_CHUNK, *(label for _, label in self.state.terms)]
            types = {name: name for name in (*kept, *(renamed or {}).values())}
            style = replace(style, types=types | dict(renamed or {}))
        if style.types:
            types = {label: label for _, label in names} | style.types
            style = replace(
                style, types=types, dropped=[t for t in style.dropped if t not in types]
            )
        self.state = replace(self.state, table_names=names, style=style)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
        schema_path: str | None = None,
        terms_path: str | None = None,
    ) -> None:
        if schema_path:
            self.set_schema(schema_path)
        if terms_path:
            self.add_terms(terms_path)

    def __call__(self, doc: Doc) -> Doc:
        found = self.find(doc)
        _name_interrupted(doc, found.mentions)
        if self._expects_one_language(doc):
            mark_foreign(doc, found.mentions)
            is_usable = np.array(is_native(found.mentions), bool)
            found = replace(found, pairs=found.pairs[is_usable[found.pairs].all(axis=1)])
        set_candidates(doc, found)
        self._check_types(found.mentions)
        if found.n_capped:
            warn(
                f"A long list of names was capped: each mention is paired with only the next "
                f"{self.settings.max_distance} (`max_distance` of {self.name})."
            )
        return doc

    def find(self, doc: Doc, more: Iterable[Span] = ()) -> Candidates:
        """A Doc's candidates, without changing it. more: further mentions."""
        given = storage.get_pairs(doc)
        arguments = self.state.style.rename(
            [*(span for pair in given or () for span in pair), *more]
        )
        mentions = in_text_order([*self._mentions(doc), *arguments])
        return self.pair_up(doc, mentions) if given is None else _given_pairs(mentions, given)

    def find_mentions(self, doc: Doc) -> list[Span]:
        """The mentions that the pipeline finds by itself in a processed Doc."""
        spans = source_mentions(doc, self.mentions)
        style = self.state.style
        spans = style.apply(spans) if self._is_guessed else style.rename(spans)
        if names := self._gazetteer(self.state.table_names, needs_article=False).find(doc):
            proper_types = {style.types.get(name, name) for name in self.base_types}
            spans = preferring(in_gaps(names, spans, proper_types), spans)
        return self.with_terms(doc, spans)

    def unlinked_mentions(self, doc: Doc) -> list[Span]:
        """Those that are given, or else those that it finds."""
        anchor_mentions(doc, self.mentions)
        if storage.GIVEN_MENTIONS in doc.spans:
            return self.state.style.rename(doc.spans[storage.GIVEN_MENTIONS])
        return self.find_mentions(doc)

    def guesses(self, doc: Doc) -> bool:
        """Whether this Doc's mentions are a model's guesses, which others may add to."""
        return self._is_guessed and storage.GIVEN_MENTIONS not in doc.spans

    def with_terms(self, doc: Doc, mentions: Iterable[Span]) -> list[Span]:
        terms = self.state.style.rename(
            self._gazetteer(self.state.terms, needs_article=True).find(doc)
        )
        return in_text_order(preferring(terms, mentions))

    def own_mentions(self, doc: Doc) -> list[Span] | None:
        """The mentions that a Doc comes with, if it does."""
        anchor_mentions(doc, self.mentions)
        if storage.GIVEN_MENTIONS in doc.spans:
            return list(doc.spans[storage.GIVEN_MENTIONS])
        has_source = bool(doc.ents) if self.mentions == ENTS else self.mentions in doc.spans
        return self.with_terms(doc, source_mentions(doc, self.mentions)) if has_source else None

    def forget_coverage(self) -> None:
        self.state = replace(self.state, coverage=Coverage())

    def forget_style(self) -> None:
        self.state = CandidatesState(self.state.schema, self.state.terms)

    def learn_mentions(self, labeled: Sequence[Doc], keep_types: Collection[str] = ()) -> None:
        """Learn the user's types from processed Docs, by comparing given and found mentions."""
        docs = [doc for doc in labeled if storage.GIVEN_MENTIONS in doc.spans]
        comparisons = [
            Comparison(
                marked=list(doc.spans[storage.GIVEN_MENTIONS]),
                found=self.with_terms(doc, source_mentions(doc, self.mentions)),
                is_complete=not any(storage.get_state(doc, key) for key in ("partial", "pairs")),
            )
            for doc in docs
        ]
        if not any(each.marked for each in comparisons):
            return
        self._check_source(docs[0])
        style = learn_type_mapping(
            comparisons, self.schema.mention_types, self.base_types, keep_types, self._is_guessed
        )
        self.state = replace(self.state, style=style)
        self.state = replace(self.state, coverage=self.coverage_of(docs))

    def coverage_of(self, docs: Iterable[Doc]) -> Coverage:
        """Count the given mentions of processed Docs, and those that the pipeline finds too."""
        marked, found, own_types = Counter[str](), Counter[str](), self.state.style.types
        for doc in docs:
            types = {(span.start, span.end): span.label_ for span in self.find_mentions(doc)}
            for span in doc.spans.get(storage.GIVEN_MENTIONS, ()):
                marked[span.label_] += 1
                found[span.label_] += types.get((span.start, span.end)) == own_types[span.label_]
        return Coverage(dict(marked), dict(found))

    def learn_symmetry(self, labeled: Iterable[Doc]) -> None:
        """A relation is symmetric if most of its examples say so."""
        votes: Counter[str] = Counter()
        for relation in (each for doc in labeled for each in storage.get_relations(doc)):
            votes[relation.label or ""] += 1 if relation.symmetric else -1
        if symmetric := sorted(filter(None, +votes)):
            self.state = replace(self.state, symmetric=symmetric)

    def learn_exemptions(self, labeled: Sequence[Doc]) -> None:
        """Turn off the checks that would reject what the user has labeled as a relation."""
        if labeled:
            self.state = replace(
                self.state,
                exemptions=exemptions(labeled),
                is_multilingual=foreign_share(labeled) > MAX_REJECTED,
            )

    @property
    def base_types(self) -> list[str]:
        """Those that the pipeline's recognizers find."""
        pipes = (pipe for _, pipe in self.nlp.components if isinstance(pipe, EntityRecognizer))
        return [label for pipe in pipes for label in pipe.labels]

    @property
    def _is_guessed(self) -> bool:
        """Entities and chunks are a model's guesses, while a span group is the user's own."""
        return self.mentions in (ENTS, CHUNKS)

    def _expects_one_language(self, doc: Doc) -> bool:
        """Labels and given pairs are the user's own choice, in whatever language."""
        is_chosen = storage.get_state(doc, "labeled") or storage.get_state(doc, "pairs")
        return self.settings.check_language and not (self.state.is_multilingual or is_chosen)

    def _gazetteer(self, entries: list[tuple[str, str]], needs_article: bool) -> Gazetteer:
        """Return that of the terms or of a table's names, and make it anew if they have changed."""
        if self._gazetteers.get(needs_article, (None,))[0] is not entries:
            self._gazetteers[needs_article] = (
                entries,
                Gazetteer(entries, needs_article=needs_article),
            )
        return self._gazetteers[needs_article][1]

    def _mentions(self, doc: Doc) -> list[Span]:
        mentions = self.unlinked_mentions(doc)
        if storage.GIVEN_MENTIONS in doc.spans:
            return mentions
        if len(mentions) < 2 and len(doc) and not storage.get_state(doc, "pairs"):
            self._check_source(doc)
            if (share := self.state.coverage.share) is not None and share < BLIND_SHARE:
                warn(
                    f"This pipeline finds only {share:.0%} of the mentions that it was trained on, "
                    f"so it finds few relations in raw text. {MENTION_ADVICE}"
                )
        return [*doc.spans.get(LINKED, ()), *mentions]

    def _check_source(self, doc: Doc) -> None:
        if not self._is_guessed and self.mentions not in doc.spans:
            warn(
                f"Mentions come from neither {ENTS!r} nor {CHUNKS!r} but from "
                f"`doc.spans[{self.mentions!r}]`, which nothing has set."
            )

    def _check_types(self, mentions: Sequence[Span]) -> None:
        if known := self.state.style.types:
            for name in {span.label_ for span in mentions} - {*known, *self.state.style.dropped}:
                warn(
                    f"The labels had no mention of type {name!r}, so its relations will be missed. "
                    f"They had {list(self.state.coverage.marked)}."
                )

    def pair_up(self, doc: Doc, mentions: list[Span]) -> Candidates:
        if len(mentions) < 2:
            return Candidates(mentions, np.empty((0, 2), int))
        starts, ends = np.array([(mention.start, mention.end) for mention in mentions]).T
        is_inner = np.zeros(len(doc) + 1, bool)
        is_inner[Slots.ranges(starts + 1, ends).tokens] = True
        breaks = sentence_starts(doc)
        sentence = np.searchsorted(breaks[~is_inner[breaks]], starts, side="right")
        following = np.arange(1, len(mentions) + 1)
        reach = np.searchsorted(sentence, sentence + self.settings.sentence_window, side="right")
        cap = np.minimum(reach, following + self.settings.max_distance)
        partners = Slots.ranges(following, cap)

        labels = [mention.label_ for mention in mentions]
        names, schema = sorted(set(labels)), self.schema
        types = np.array(list(map(names.index, labels)))
        allowed = np.array([[schema.allows_pair(one, other) for other in names] for one in names])
        partners = partners.where(allowed[types[partners.rows], types[partners.tokens]])
        if doc.spans.get(LINKED):
            partners = partners.where(_suit_pronouns(mentions, partners.rows, partners.tokens))
        seen_before = np.vstack([np.zeros(len(names)), np.eye(len(names))[types].cumsum(axis=0)])
        n_capped = int(((seen_before[reach] - seen_before[cap]) * allowed[types]).sum())
        return Candidates(
            mentions, np.column_stack([partners.rows, partners.tokens]), False, n_capped
        )


def _name_interrupted(doc: Doc, mentions: Sequence[Span]) -> None:
    """Give its plain name to each mention that has a line break or a citation mark inside."""
    n_hidden = np.append(0, np.cumsum(is_hidden(doc))).tolist()
    for mention in mentions if n_hidden[-1] else ():
        is_plain = n_hidden[mention.start] == n_hidden[mention.end] and mention.text.isprintable()
        if not is_plain and storage.get_entity(mention) is None:
            storage.set_entity(mention, visible_text(mention))


def _suit_pronouns(mentions: list[Span], one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Not a pronoun with its own name, nor a possessive: learners mistake "her son" for her."""
    tags = np.array([mention[0].tag_ if len(mention) == 1 else "" for mention in mentions])
    suits = (tags[one] != "PRP$") & (tags[other] != "PRP$")
    for row in np.flatnonzero(suits & ((tags[one] == "PRP") | (tags[other] == "PRP"))).tolist():
        first, second = mentions[one[row]], mentions[other[row]]
        suits[row] = storage.full_name(first) != storage.full_name(second)
    return suits


def _given_pairs(mentions: list[Span], given: Iterable[tuple[Span, Span]]) -> Candidates:
    position = {(span.start, span.end): index for index, span in enumerate(mentions)}
    pairs: dict[frozenset[int], list[int]] = {}
    for pair in given:
        ends = [position[span.start, span.end] for span in pair]
        if ends[0] != ends[1]:
            pairs.setdefault(frozenset(ends), ends)
    return Candidates(mentions, np.array(list(pairs.values()), int).reshape(-1, 2), given=True)
