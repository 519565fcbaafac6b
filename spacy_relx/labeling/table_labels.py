"""The sources of labels that read a table: example pairs, known facts, and what follows."""

from collections.abc import Sequence

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from ..config.checks import make_part
from ..config.settings.sources import SourcesSettings
from ..corpus.corpus import Corpus
from ..errors import warn
from ..features.extractor import are_parsed
from ..features.pair_syntax import phrases
from ..mentions.generator import CandidateGenerator
from ..syntax.parsers import why_no_paths
from ..util.progress import logger
from .alignment import both_ways
from .bootstrapping import Bootstrapper, LearnedRule
from .labels import Label
from .patterns import PATTERN_TYPES, DirectedPairs, PathPatterns
from .source import LabelSource, Supervision
from .tables import KB, SEEDS, TableIndex

# A pair with a greater distance penalty than this gives no pattern and matches none.
MAX_DISTANCE_PENALTY = 5.0


class TableSource(LabelSource):
    """Labels the pairs whose two mentions are the names in a row of the table called `name`."""

    def __init__(self, index: TableIndex, settings: SourcesSettings) -> None:
        self.index, self.settings = index, settings

    def add_mentions(self, docs: Sequence[Doc], candidates: CandidateGenerator) -> None:
        self.index.add_mentions(docs, candidates)

    def labels(self, corpus: Corpus, known: Supervision) -> list[Label]:
        self.index.report_unmatched(self.name, corpus)
        facts = self.index.facts[self.name]
        return self.index.named_pairs(corpus).labels(facts, self.settings.kb.doubt)


class Seeds(TableSource):
    """Labels the mentions of a few example pairs."""

    name, trust = SEEDS, 70
    positive_only = True


class KnownFacts(TableSource):
    """Labels the mentions of the pairs in a knowledge base."""

    name, trust = KB, 60
    positive_only = True


class SeedPatterns(TableSource):
    """Bootstraps patterns from the example pairs, and may label the new pairs that they find.

    learned_rules: the patterns, once `labels` has been called.
    """

    name, trust = "patterns", 50
    positive_only = grouped_by_pattern = True

    def __init__(self, index: TableIndex, settings: SourcesSettings, nlp: Language) -> None:
        super().__init__(index, settings)
        self._patterns = make_part(PATTERN_TYPES, settings.seeds.patterns, SEEDS, "patterns")
        self._nlp = nlp
        self.learned_rules: list[LearnedRule] = []

    def labels(self, corpus: Corpus, known: Supervision) -> list[Label]:
        if not self.settings.seeds.rounds:
            return []
        is_close = (corpus.distance_penalty < MAX_DISTANCE_PENALTY) | corpus.pairs.given
        rows = np.flatnonzero(is_close & ~corpus.is_dev)
        if not len(rows):
            return []
        if obstacle := self._obstacle(corpus):
            warn(
                f"No rules are learned from the seeds, though the model is. {obstacle} For rules "
                "made of words, add --config snowball."
            )
            return []
        logger.info("Learning patterns")
        named = self.index.named_pairs(corpus)
        bootstrapper = Bootstrapper(
            self.settings.seeds,
            self.index.facts[SEEDS],
            [names for row in rows.tolist() for names in both_ways(named.keys[row])],
            self._patterns.inducer(DirectedPairs(corpus.ordered_pairs[rows])),
        )
        found, self.learned_rules = bootstrapper.run()
        labels = named.labels(found, self.settings.kb.doubt) if self.settings.seeds.teach else []
        return _one_of_each_phrase(labels, corpus)

    def _obstacle(self, corpus: Corpus) -> str | None:
        """Return why this type of pattern cannot be learned with this pipeline, if it cannot."""
        if not isinstance(self._patterns, PathPatterns):
            return None
        if not are_parsed(corpus.docs):
            return "Paths need a pipeline with a parser."
        return why_no_paths(self._nlp)


def _one_of_each_phrase(labels: Sequence[Label], corpus: Corpus) -> list[Label]:
    """Keep the first label of each phrase and relation.

    One pattern, such as "X, Y", may adopt many times as many pairs as there are seeds. A learner
    that got them all would take the seeds' other phrasings for exceptions.
    """
    if not labels:
        return []
    pairs = corpus.ordered_pairs[np.array([label.pair for label in labels])]
    first: dict[tuple[str, str | None], Label] = {}
    for label, phrase in zip(labels, phrases(pairs, are_parsed(pairs.docs)), strict=True):
        first.setdefault((phrase, label.name), label)
    return list(first.values())


class AbsentFacts(TableSource):
    """Takes random pairs of names that the table lacks as unrelated (Mintz et al. 2009)."""

    name, trust = "absence", 45

    def __init__(self, index: TableIndex, settings: SourcesSettings, seed: int) -> None:
        super().__init__(index, settings)
        self._seed = seed

    def labels(self, corpus: Corpus, known: Supervision) -> list[Label]:
        n_known = len({cell.bag // 2 for cell in known.given_by(TableSource) if cell.name})
        if not (n_bags := round(self.settings.kb.negatives * n_known)):
            return []
        random = np.random.default_rng(self._seed)
        return self.index.named_pairs(corpus).sample_unrelated(self.index.facts[KB], n_bags, random)
