"""Reading the user's tables of example pairs and known facts, and matching them to a corpus."""

import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from spacy.tokens import Doc

from ..config.checks import checked
from ..config.ranges import ProperFraction
from ..corpus.corpus import Corpus
from ..doc.label_set import LabelSet
from ..doc.schema import Schema
from ..errors import ConfigError, TrainingError, warn
from ..formats.facts import KnownFact, Table, name_of, read_aliases, read_facts
from ..formats.skipped import Skipped
from ..mentions.generator import CandidateGenerator
from ..util.progress import logger
from ..util.words import some_of
from .alignment import Facts, NamedPairs, NamePair, unordered
from .names import Names, Vocabulary
from .table_names import add_table_names

#: The two tables, as the options and the config's `sources` call them.
SEEDS, KB = "seeds", "kb"
NOT_IN_SCHEMA = "rows of a relation that the schema lacks"


@dataclass(frozen=True)
class Tables:
    """Holds the tables as the user gave them. It is false if there are neither seeds nor facts.

    held_out: the share of all pairs of names to hide from training.
    """

    seeds: Table | None = None
    kb: Table | None = None
    aliases: Table | None = None
    held_out: float | None = None

    def __post_init__(self) -> None:
        if self.held_out is not None:
            checked(ProperFraction, self.held_out, "--held-out", "held_out")
            if self.kb is None:
                raise ConfigError("--held-out hides a part of the known facts, so it needs --kb.")
        if self.aliases is not None and not self:
            raise ConfigError("--aliases are for the names in --seeds or --kb. Give one of these.")

    def __bool__(self) -> bool:
        return self.seeds is not None or self.kb is not None


class TableIndex:
    """Holds what the tables say of one corpus. The sources of labels that read a table share it.

    It is made before the text is parsed, so that a fault in a table shows at once.

    texts: those of the corpus. Rows whose names they cannot contain are not kept.
    relations: the labels that the documents and rules use, whose spelling the tables' take.
    """

    def __init__(
        self,
        tables: Tables,
        texts: Iterable[str],
        schema: Schema,
        relations: Iterable[str],
        skipped: Skipped,
    ) -> None:
        self._schema, self._skipped, self._held_out_share = schema, skipped, tables.held_out
        self._spellings = LabelSet(schema or relations)
        # Rows that are not in a file may come from a generator, and they are read twice.
        self._tables: dict[str, Table] = {
            option: table if name_of(table, "") else list(table)  # type: ignore[arg-type]
            for option, table in ((SEEDS, tables.seeds), (KB, tables.kb))
            if table is not None
        }
        self._named: NamedPairs | None = None
        self._has_added_mentions = False

        self.names = Names(() if tables.aliases is None else read_aliases(tables.aliases))
        for alias in self.names.ambiguous:
            skipped.add("aliases of more than one name", alias)
        logger.info("Reading the tables")
        vocabulary = Vocabulary(texts, self.names)
        #: The facts of each table that was given, by SEEDS and KB.
        self.facts = {
            option: Facts.within(self._rows(option, skipped), vocabulary) for option in self._tables
        }
        #: The pairs of names that `hold_out` has hidden, each in alphabetical order.
        self.held_out: set[NamePair] = set()

    def add_mentions(self, docs: Sequence[Doc], candidates: CandidateGenerator) -> None:
        """Make mentions of the names that the pipeline misses, once for both tables."""
        if not self._has_added_mentions:
            self._has_added_mentions = True
            rows = (row for option in self._tables for row in self._rows(option, Skipped()))
            add_table_names(candidates, docs, self.facts.values(), rows, self.names, self._skipped)

    def named_pairs(self, corpus: Corpus) -> NamedPairs:
        """Return the names of the corpus's pairs, which are looked up only once."""
        if self._named is None or self._named.corpus is not corpus:
            self._named = NamedPairs.of(corpus, self.names)
        return self._named

    def hold_out(self, corpus: Corpus, seed: int) -> Corpus:
        """Return the corpus without the mentions of a random share of the pairs of names.

        Names that a seed or an annotated Doc pairs are learned from, and so are never hidden.
        """
        if not self._held_out_share:
            return corpus
        named = self.named_pairs(corpus)
        pairs = list(map(unordered, named.keys))
        learned = {
            *compress(pairs, corpus.pairs.doc_index < corpus.n_annotated),
            *map(unordered, self.facts.get(SEEDS, Facts()).relations),
        }
        # A hash puts two names on the same side of the split in any corpus.
        self.held_out = {
            names
            for names in set(pairs) - learned
            if zlib.crc32(repr((seed, names)).encode()) < self._held_out_share * 2**32
        }
        related = (names for names, stated in self.facts[KB].relations.items() if any(stated))
        if self.held_out.isdisjoint(map(unordered, related)):
            raise TrainingError("No fact of the text is held out. Raise --held-out.", corpus.name)
        is_kept = np.array([names not in self.held_out for names in pairs])
        rest = replace(corpus, pairs=corpus.pairs[is_kept])
        self._named = NamedPairs(rest, list(compress(named.keys, is_kept)))
        return rest

    def report_unmatched(self, option: str, corpus: Corpus) -> None:
        """Count and name the rows of one table that match no pair. Raise if none matches."""
        facts, where = self.facts[option], name_of(self._tables[option], option)
        if not facts.n_rows:
            cause = f"None of its relations is in the schema, {list(self._schema)}."
            raise TrainingError(cause, where)
        bags = self.named_pairs(corpus).bags
        matched = {names for names in facts.relations if unordered(names) in bags}
        missed = list(self._explain_misses(facts, matched, corpus))
        if not matched:
            raise TrainingError(
                "No row matches the text. A row's names must be two whole mentions in one "
                f"sentence; other spellings need --aliases. Such as: {some_of(missed, 3)}.",
                where,
            )

        cause = "are held out, " * bool(self.held_out) + "repeat another or match nothing"
        n_unused = facts.n_rows.total() - sum(len(facts.relations[names]) for names in matched)
        example = f"such as {missed[0]}" if missed else "repeats"
        self._skipped.add(f"rows of {where} that {cause}", example, n_unused)
        if option == SEEDS and missed:
            warn(f"In {where}, these never matched: {some_of(missed, 20)}.")
        learned = {relation for names in matched for relation in facts.relations[names]}
        if absent := [name for name in facts.n_rows if name and name not in learned]:
            warn(f"Not learned from {where}, as no row of theirs matched: {some_of(absent, 20)}.")
        present = LabelSet(mention.label_ for mention in corpus.pairs.mentions)
        types = {name for stated in facts.types.values() for name in stated}
        if absent := sorted(name for name in types if name not in present):
            warn(f"No mention has these types of {where}: {some_of(absent, 20)}.")

    def _rows(self, option: str, skipped: Skipped) -> Iterator[KnownFact]:
        """Yield a table's rows, with relations spelled as elsewhere in the training data."""
        unknown = Counter[str]()
        for fact in read_facts(self._tables[option]):
            if not (name := fact.relation):
                yield fact
            elif self._schema and name not in self._spellings:
                unknown[name] += 1
            else:
                usual = self._spellings.add(name)
                yield fact if usual == name else fact._replace(relation=usual)
        for name, n_rows in unknown.items():
            skipped.add(NOT_IN_SCHEMA, name, n_rows)

    def _explain_misses(
        self, facts: Facts, matched: Collection[NamePair], corpus: Corpus
    ) -> Iterator[str]:
        """Yield each of a table's first rows that matched nothing, with the reason."""
        types = {self.names.key(mention.text): mention.label_ for mention in corpus.pairs.mentions}
        for fact in facts.first_rows:
            head, tail = self.names.key(fact.head), self.names.key(fact.tail)
            if (head, tail) in matched:
                continue
            if head not in types or tail not in types:
                yield f"{fact} ({fact.tail if head in types else fact.head!r} is no mention)"
            elif not self._schema.allows_pair(types[head], types[tail]):
                yield f"{fact} (the schema allows no pair of {types[head]} and {types[tail]})"
            else:
                yield f"{fact} (they are never a candidate pair)"
