"""Labels from tables of example pairs and known facts, and what to tell the user of each."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from ..errors import ConfigError, TrainingError, warn
from ..features.extractor import are_parsed
from ..formats.facts import Fact, Table, name_of, read_aliases, read_facts
from ..formats.sources import Item
from ..labeling.alignment import Facts, NamedPairs, from_absence, from_facts
from ..labeling.bootstrapping import Bootstrapping, LearnedRule
from ..labeling.labels import KB, PATTERNS, SEEDS, Labels
from ..labeling.names import Names, Vocabulary
from ..labeling.patterns import KINDS, Paths, Readings
from ..progress import logger
from ..words import some_of
from .candidates import RelationCandidates
from .checks import check_ranges, make, make_part
from .corpus import Corpus
from .factories import DEFAULTS
from .held_out import is_held_out
from .ruler import RelationRuler
from .table_names import teach_names

NOT_IN_SCHEMA = "rows of a relation that the schema lacks"
# Pairs more remote than this give no pattern and match none.
MAX_REMOTENESS = 5.0


@dataclass(frozen=True)
class KbSettings:
    """See docs/components.md."""

    doubt: float
    negatives: float


@dataclass
class Tables:
    """The user's tables. `read`, `add_mentions` and `labels` are called in this order.

    held_out: the share of all pairs of names that nothing is to be learned from.
    """

    seeds: Table | None = None
    kb: Table | None = None
    aliases: Table | None = None
    held_out: float | None = None
    learned: list[LearnedRule] = field(default_factory=list)

    def __post_init__(self) -> None:
        check_ranges("--held-out", held_out=self.held_out)
        if self.held_out is not None and self.kb is None:
            raise ConfigError("--held-out hides a part of the known facts, so it needs --kb.")
        if self.aliases is not None and not self:
            raise ConfigError("--aliases are for the names in --seeds or --kb. Give one of these.")

    def __bool__(self) -> bool:
        return self.seeds is not None or self.kb is not None

    def read(
        self, candidates: RelationCandidates, items: Sequence[Item], skipped: Counter[str]
    ) -> None:
        """Before the parse, so that a fault in a table or a setting shows at once."""
        self._candidates, self._skipped = candidates, skipped
        settings = {name: dict(block) for name, block in sources_of(candidates.nlp).items()}
        self._patterns = make_part(SEEDS, "patterns", KINDS, settings[SEEDS].pop("patterns"))
        self._bootstrapping = make(SEEDS, "`sources.seeds`", Bootstrapping, settings[SEEDS])
        self._settings = make(KB, "`sources.kb`", KbSettings, settings[KB])
        self._tables = {
            source: table if name_of(table, "") else list(table)  # type: ignore[arg-type]
            for source, table in ((SEEDS, self.seeds), (KB, self.kb))
            if table is not None
        }
        rules = (
            label
            for _, pipe in candidates.nlp.pipeline
            if isinstance(pipe, RelationRuler)
            for label in pipe.labels
        )
        labels = (label for item in items for label in item.labels)
        self._spellings = {name.casefold(): name for name in candidates.schema or (*rules, *labels)}
        self.names = Names(() if self.aliases is None else read_aliases(self.aliases))
        skipped["aliases of more than one name"] += self.names.n_ambiguous
        logger.info("Reading the tables")
        vocabulary = Vocabulary((item.text for item in items), self.names)
        self.facts = {
            source: Facts.within(self._rows(source, skipped), vocabulary) for source in self._tables
        }

    def add_mentions(self, docs: Sequence[Doc]) -> None:
        for source, facts in self.facts.items():
            again = partial(self._rows, source, Counter())
            teach_names(self._candidates, docs, facts, again, self.names, self._skipped)

    def without_held_out(self, corpus: Corpus, seed: int) -> Corpus:
        pairs, share = corpus.pairs, self.held_out or 0
        named = NamedPairs.of(pairs, self.names)
        is_kept = [not is_held_out(link, share, seed) for link in named.links]
        is_labeled = pairs.doc_index < corpus.n_labeled + corpus.n_dev
        return replace(corpus, pairs=pairs[np.array(is_kept, bool) | is_labeled])

    def labels(self, corpus: Corpus, seed: int) -> list[Labels]:
        """From the most trusted to the least. The dev pairs get none."""
        pairs = corpus.pairs.in_text_order()
        if not len(pairs):
            raise TrainingError(
                f"No row of the table can match: there are {corpus.counts}.", corpus.name
            )
        named = NamedPairs.of(pairs, self.names)
        rows = np.flatnonzero(~corpus.is_dev)
        bags, found = named.bags(rows.tolist()), []
        for source, facts in self.facts.items():
            found.append(from_facts(named, bags, facts, source, self._settings.doubt))
            self._report(source, named, bags)
        if SEEDS in self.facts and self._bootstrapping.rounds:
            grown = self._bootstrap(named, rows)
            if self._bootstrapping.teach:
                found.append(from_facts(named, bags, grown, PATTERNS, self._settings.doubt))
        if KB in self.facts and (share := self._settings.negatives):
            n_known = len(
                {cell.bag // 2 for cells in found for cell in cells if cell.name and cell.bag >= 0}
            )
            random = np.random.default_rng(seed)
            found.append(from_absence(named, bags, self.facts[KB], round(share * n_known), random))
        return list(map(Labels, found))

    def _rows(self, source: str, skipped: Counter[str]) -> Iterator[Fact]:
        """With each relation spelled as in the schema, labels, rules or an earlier table."""
        has_schema = bool(self._candidates.schema)
        for fact in read_facts(self._tables[source]):
            if not (name := fact.relation):
                yield fact
            elif has_schema and name.casefold() not in self._spellings:
                skipped[NOT_IN_SCHEMA] += 1
            else:
                usual = self._spellings.setdefault(name.casefold(), name)
                yield fact if usual == name else fact._replace(relation=usual)

    def _bootstrap(self, named: NamedPairs, rows: np.ndarray) -> Facts:
        rows = rows[(named.remoteness[rows] < MAX_REMOTENESS) | named.pairs.given[rows]]
        if not len(rows) or (
            isinstance(self._patterns, Paths) and not are_parsed(named.pairs.docs)
        ):
            return Facts()
        logger.info("Learning patterns")
        readings = Readings(named.pairs[rows])
        grown, self.learned = self._bootstrapping.run(
            named, rows, self.facts[SEEDS], readings, self._patterns.inducer(readings)
        )
        return grown

    def _report(self, source: str, named: NamedPairs, bags: Mapping[Any, Any]) -> None:
        facts, where = self.facts[source], name_of(self._tables[source], source)
        matched = {link for link in facts.links if (min(link), max(link)) in bags}
        met = {name for link in matched for name, holds in facts.links[link].items() if holds}
        present = {self.names.key(mention.text) for mention in named.pairs.mentions}

        def why_not(fact: Fact) -> str:
            absent = [
                name for name in (fact.head, fact.tail) if self.names.key(name) not in present
            ]
            return f"{absent[0]!r} is no mention" if absent else "they are never a candidate pair"

        missed = [
            f"{fact} ({why_not(fact)})"
            for fact in facts.first_rows
            if (self.names.key(fact.head), self.names.key(fact.tail)) not in matched
        ]
        if not met - {None}:
            raise TrainingError(
                "No row with a relation matches the text. A row's names must be two whole mentions "
                "in one sentence, of types that the schema allows; other spellings need --aliases. "
                + (
                    f"Such as: {some_of(missed, 3)}."
                    if missed
                    else f"Its relations are not the schema's, {list(self._candidates.schema)}."
                ),
                where,
            )
        n_matched = sum(len(facts.links[link]) for link in matched)
        cause = "are held out, " * bool(self.held_out) + "repeat another or match nothing"
        self._skipped[f"rows of {where} that {cause}"] += facts.n_rows.total() - n_matched
        if source == SEEDS and missed:
            warn(f"In {where}, these never matched: {some_of(missed, 20)}.")
        if absent := [name for name in facts.n_rows if name and name not in met]:
            warn(f"Not learned from {where}, as no row of theirs matched: {some_of(absent, 20)}.")
        types = {name for stated in facts.types.values() for name in stated}
        if absent := sorted(types - {mention.label_ for mention in named.pairs.mentions}):
            warn(f"No mention has these types of {where}: {some_of(absent, 20)}.")


def sources_of(nlp: Language) -> dict[str, dict[str, Any]]:
    """The settings of the tables: those in the pipeline's config, or else the defaults."""
    own = nlp.config.get("sources", {})
    return {name: {**block, **own.get(name, {})} for name, block in DEFAULTS["sources"].items()}
