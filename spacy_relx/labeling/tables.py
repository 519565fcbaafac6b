"""Labels from tables of example pairs and known facts, and what to tell the user of each."""

import zlib
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from ..config.checks import checked, make_part
from ..config.components import DEFAULTS
from ..config.ranges import NonNegative, ProperFraction
from ..corpus.corpus import Corpus
from ..doc.candidates import Pairs
from ..errors import ConfigError, TrainingError, warn
from ..features.extractor import are_parsed
from ..formats.facts import KnownFact, Table, name_of, read_aliases, read_facts
from ..formats.skipped import Skipped
from ..formats.sources import Item
from ..mentions.generator import CandidateGenerator
from ..pipeline.lookup import components_of
from ..pipeline.ruler import RelationRuler
from ..syntax.parsers import why_no_paths
from ..util.progress import logger
from ..util.words import some_of
from .alignment import Facts, Link, NamedPairs, from_absence, from_facts, unordered
from .bootstrapping import Bootstrapping, LearnedRule
from .labels import KB, PATTERNS, SEEDS, Labels
from .names import Names, Vocabulary
from .patterns import KINDS, Paths, Readings
from .table_names import add_table_names

NOT_IN_SCHEMA = "rows of a relation that the schema lacks"
# Pairs more remote than this give no pattern and match none.
MAX_REMOTENESS = 5.0


@dataclass(frozen=True)
class KbSettings:
    """See docs/components.md."""

    doubt: NonNegative
    negatives: NonNegative


@dataclass(frozen=True)
class Tables:
    """held_out: the share of all pairs of names that nothing is to be learned from."""

    seeds: Table | None = None
    kb: Table | None = None
    aliases: Table | None = None
    held_out: float | None = None

    def __post_init__(self) -> None:
        checked(ProperFraction | None, self.held_out, "--held-out", "held_out")
        if self.held_out is not None and self.kb is None:
            raise ConfigError("--held-out hides a part of the known facts, so it needs --kb.")
        if self.aliases is not None and not self:
            raise ConfigError("--aliases are for the names in --seeds or --kb. Give one of these.")

    def __bool__(self) -> bool:
        return self.seeds is not None or self.kb is not None

    def read(
        self, candidates: CandidateGenerator, items: Sequence[Item], skipped: Skipped
    ) -> "TableLabeler":
        """Before the parse, so that a fault in a table or a setting shows at once."""
        return TableLabeler(self, candidates, items, skipped)


class TableLabeler:
    """What the tables say of one corpus.

    hidden: the pairs of names that are held out, each in alphabetical order.
    """

    def __init__(
        self,
        tables: Tables,
        candidates: CandidateGenerator,
        items: Sequence[Item],
        skipped: Skipped,
    ) -> None:
        self._candidates, self._skipped, self._share = candidates, skipped, tables.held_out
        settings = sources_of(candidates.nlp)
        self._patterns = make_part(KINDS, settings[SEEDS].pop("patterns"), SEEDS, "patterns")
        self._bootstrapping = checked(Bootstrapping, settings[SEEDS], SEEDS, "sources.seeds")
        self._settings = checked(KbSettings, settings[KB], KB, "sources.kb")
        self._tables: dict[str, Table] = {
            source: table if name_of(table, "") else list(table)  # type: ignore[arg-type]
            for source, table in ((SEEDS, tables.seeds), (KB, tables.kb))
            if table is not None
        }
        teachers = (*components_of(candidates.nlp, RelationRuler), *items)
        labels = candidates.schema or (label for each in teachers for label in each.labels)
        self._spellings = {name.casefold(): name for name in labels}
        self.names = Names(() if tables.aliases is None else read_aliases(tables.aliases))
        for alias in self.names.ambiguous:
            skipped.add("aliases of more than one name", alias)
        logger.info("Reading the tables")
        vocabulary = Vocabulary((item.text for item in items), self.names)
        self.facts = {
            source: Facts.within(self._rows(source, skipped), vocabulary) for source in self._tables
        }
        self.hidden: set[Link] = set()
        self.learned: list[LearnedRule] = []

    def add_mentions(self, docs: Sequence[Doc]) -> None:
        rows = (row for source in self._tables for row in self._rows(source, Skipped()))
        add_table_names(
            self._candidates, docs, self.facts.values(), rows, self.names, self._skipped
        )

    def without_held_out(self, corpus: Corpus, seed: int) -> Corpus:
        """What a seed or a labeled document pairs is learned from, and so is never hidden."""
        if not self._share:
            return corpus
        links = list(map(unordered, NamedPairs.of(corpus.pairs, self.names).links))
        n_labeled = np.searchsorted(corpus.pairs.doc_index, corpus.n_labeled + corpus.n_dev)
        taught = {*links[:n_labeled], *map(unordered, self.facts.get(SEEDS, Facts()).links)}
        limit = self._share * 2**32
        self.hidden = {x for x in {*links} - taught if zlib.crc32(repr((seed, x)).encode()) < limit}
        if self.hidden.isdisjoint(
            unordered(link) for link, said in self.facts[KB].links.items() if any(said)
        ):
            raise TrainingError("No fact of the text is held out. Raise --held-out.", corpus.name)
        return replace(corpus, pairs=corpus.pairs[np.array([x not in self.hidden for x in links])])

    def labels(self, corpus: Corpus, seed: int) -> list[Labels]:
        """From the most trusted to the least. The dev pairs get none."""
        named = NamedPairs.of(corpus.pairs.in_text_order(), self.names)
        rows, doubt = np.flatnonzero(~corpus.is_dev), self._settings.doubt
        bags, found = named.bags(rows.tolist()), []
        for source, facts in self.facts.items():
            self._check_matches(source, named.pairs, bags)
            found.append(from_facts(named, bags, facts, source, doubt))
        if SEEDS in self.facts and self._bootstrapping.rounds:
            grown = self._bootstrap(named, rows)
            if self._bootstrapping.teach:
                found.append(from_facts(named, bags, grown, PATTERNS, doubt))
        if KB in self.facts and (share := self._settings.negatives):
            n_known = len({cell.bag // 2 for cells in found for cell in cells if cell.name})
            random = np.random.default_rng(seed)
            found.append(from_absence(named, bags, self.facts[KB], round(share * n_known), random))
        return list(map(Labels, found))

    def _rows(self, source: str, skipped: Skipped) -> Iterator[KnownFact]:
        """With each relation spelled as in the schema, labels, rules or an earlier table."""
        has_schema, unknown = bool(self._candidates.schema), Counter[str]()
        for fact in read_facts(self._tables[source]):
            if not (name := fact.relation):
                yield fact
            elif has_schema and name.casefold() not in self._spellings:
                unknown[name] += 1
            else:
                usual = self._spellings.setdefault(name.casefold(), name)
                yield fact if usual == name else fact._replace(relation=usual)
        for name, n_rows in unknown.items():
            skipped.add(NOT_IN_SCHEMA, name, n_rows)

    def _bootstrap(self, named: NamedPairs, rows: np.ndarray) -> Facts:
        rows = rows[(named.distance_penalty[rows] < MAX_REMOTENESS) | named.pairs.given[rows]]
        if not len(rows):
            return Facts()
        if isinstance(self._patterns, Paths) and (
            cause := why_no_paths(self._candidates.nlp)
            if are_parsed(named.pairs.docs)
            else "Paths need a pipeline with a parser."
        ):
            warn(
                f"No rules are learned from the seeds, though the model is. {cause} For rules "
                "made of words, add --config snowball."
            )
            return Facts()
        logger.info("Learning patterns")
        induce = self._patterns.inducer(Readings(named.pairs[rows]))
        grown, self.learned = self._bootstrapping.run(named, rows, self.facts[SEEDS], induce)
        return grown

    def _check_matches(self, source: str, pairs: Pairs, bags: Collection[Link]) -> None:
        """Says what matched nothing, and raises if that is all."""
        facts, where = self.facts[source], name_of(self._tables[source], source)
        if not facts.n_rows:
            schema = list(self._candidates.schema)
            raise TrainingError(f"None of its relations is in the schema, {schema}.", where)
        matched = {link for link in facts.links if unordered(link) in bags}
        missed = list(self._misses(facts, matched, pairs))
        if not matched:
            raise TrainingError(
                "No row matches the text. A row's names must be two whole mentions in one "
                f"sentence; other spellings need --aliases. Such as: {some_of(missed, 3)}.",
                where,
            )
        cause = "are held out, " * bool(self.hidden) + "repeat another or match nothing"
        n_matched = sum(len(facts.links[link]) for link in matched)
        example = f"such as {missed[0]}" if missed else "repeats"
        n_unused = facts.n_rows.total() - n_matched
        self._skipped.add(f"rows of {where} that {cause}", example, n_unused)
        if source == SEEDS and missed:
            warn(f"In {where}, these never matched: {some_of(missed, 20)}.")
        met = {name for link in matched for name in facts.links[link]}
        if absent := [name for name in facts.n_rows if name and name not in met]:
            warn(f"Not learned from {where}, as no row of theirs matched: {some_of(absent, 20)}.")
        present = {mention.label_.casefold() for mention in pairs.mentions}
        types = {name for stated in facts.types.values() for name in stated}
        if absent := sorted(name for name in types if name.casefold() not in present):
            warn(f"No mention has these types of {where}: {some_of(absent, 20)}.")

    def _misses(self, facts: Facts, matched: Collection[Link], pairs: Pairs) -> Iterator[str]:
        types = {self.names.key(mention.text): mention.label_ for mention in pairs.mentions}
        for fact in facts.first_rows:
            link = self.names.key(fact.head), self.names.key(fact.tail)
            if link in matched:
                continue
            if absent := [
                name
                for name, key in zip((fact.head, fact.tail), link, strict=True)
                if key not in types
            ]:
                yield f"{fact} ({absent[0]!r} is no mention)"
            elif not self._candidates.schema.allows_pair(*(own := [types[key] for key in link])):
                yield f"{fact} (the schema allows no pair of {' and '.join(own)})"
            else:
                yield f"{fact} (they are never a candidate pair)"


def sources_of(nlp: Language) -> dict[str, dict[str, Any]]:
    """The settings of the tables: those in the pipeline's config, or else the defaults."""
    own = nlp.config.get("sources", {})
    return {name: {**block, **own.get(name, {})} for name, block in DEFAULTS["sources"].items()}
