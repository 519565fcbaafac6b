"""Labels from a ruler's matches, and what people's labels say of its rules."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ..corpus.corpus import Corpus
from ..doc.candidates import PLAIN_CHUNK
from ..errors import InputError, TrainingError, warn
from ..formats.skipped import Skipped
from ..pipeline.ruler import RelationRuler
from ..rules.rule import Rule
from ..util.progress import track
from ..util.words import some_of
from .alignment import Facts, NamedPairs, from_facts
from .annotations import describe_relation, from_annotations, places_of
from .label_matrix import origin_of
from .labels import RULES, SAME_NAMES, Label, Labels
from .names import Names

NO_CANDIDATES = "matches of rules that teach nothing, being no candidate pair or a held-out one"


def from_rules(ruler: RelationRuler, corpus: Corpus) -> Labels:
    """A rule that people's labels contradict more often than they confirm it is removed.

    They say nothing of a relation that neither they nor the schema name.
    """
    pairs, is_dev = corpus.pairs.in_text_order(), corpus.is_dev
    edges = np.searchsorted(pairs.doc_index, np.arange(len(pairs.docs) + 1))
    answers: dict[int, set[tuple[str | None, bool]]] = {}
    for cell in from_annotations(pairs, range(corpus.n_labeled), Skipped()).cells:
        ways = (True, False) if cell.name in ruler.candidates.schema.symmetric else (cell.forward,)
        answers.setdefault(cell.pair, set()).update((cell.name, way) for way in ways)
    judged = {
        *ruler.candidates.schema,
        *(name for own in answers.values() for name, _ in own if name),
    }
    spellings = {name.casefold(): name for name in judged}
    for rule in (rule for rule in ruler.rules if rule.label not in judged):
        if usual := spellings.get(rule.label.casefold()):
            cause = f"The label {rule.label!r} is also spelled {usual!r}. Use one spelling."
            raise InputError(cause, rule.where)
    found: dict[tuple[Rule, Label], None] = {}
    fired, strays = set(), {}
    for index, doc in enumerate(track(corpus.docs, "Matching rules", "docs")):
        places = places_of(pairs, range(edges[index], edges[index + 1]))
        for head, tail, rule in ruler.matches(doc):
            fired.add(rule)
            if (place := places.get(key := (head.start, head.end, tail.start, tail.end))) is None:
                strays[index, key] = describe_relation(head, rule.label, tail)
            elif not is_dev[place[0]]:
                found[rule, Label(place[0], rule.label, place[1], rule.score, 1.0, RULES)] = None
    skipped = Skipped()
    for (index, _), shown in strays.items():
        skipped.add(NO_CANDIDATES, f"{origin_of(corpus, index)}: {shown}")
    corpus.skipped.update(skipped)
    _report(ruler, corpus, fired)
    if strays and not found:
        warn("The rules match no pair of mentions. To learn from them, add --mentions or --terms.")

    balance: Counter[Rule] = Counter()
    for rule, cell in found:
        if cell.pair in answers and cell.name in judged:
            balance[rule] += 1 if (cell.name, cell.forward) in answers[cell.pair] else -1
    if wrong := [rule.id for rule in ruler.rules if balance[rule] < 0]:
        warn(f"Left out, as the labels contradict most of their matches: {some_of(wrong, 20)}.")
        ruler.rules = [rule for rule in ruler.rules if balance[rule] >= 0]
    return Labels(list(dict.fromkeys(cell for rule, cell in found if balance[rule] >= 0)))


def from_same_names(ruled: Sequence[Labels], corpus: Corpus, doubt: float) -> Labels:
    """Other mentions of two names that a rule has linked show how else the relation is put."""
    named, facts = NamedPairs.of(corpus.pairs.in_text_order(), Names()), Facts()
    for cell in (cell for labels in ruled for cell in labels.cells):
        one, other = named.links[cell.pair]
        facts.links[(one, other) if cell.forward else (other, one)][cell.name] = cell.probability
    bags = named.bags(np.flatnonzero(~corpus.is_dev).tolist())
    return Labels(from_facts(named, bags, facts, SAME_NAMES, doubt))


def _report(ruler: RelationRuler, corpus: Corpus, fired: set[Rule]) -> None:
    present = {mention.label_ for mention in corpus.pairs.mentions}
    own = [rule for rule in ruler.rules if not rule.is_builtin]
    names = ruler.candidates.finder.type_mapping.types
    types = {names.get(name, name) for rule in own for name in rule.named_types} - {PLAIN_CHUNK}
    absent = (
        f"No mention has the rules' types {sorted(types - present)}. They have {sorted(present)}."
    )
    if not (fired or corpus.n_labeled or corpus.tables):
        raise TrainingError(
            f"No rule matches anything in {corpus.counts}. "
            + (absent if types - present else "Try one on a sentence that it should match."),
            corpus.name,
        )
    if types - present:
        warn(absent)
    if idle := [f"{rule.id} ({rule.where})" for rule in own if rule not in fired]:
        warn(f"These rules never matched: {some_of(idle, 20)}.")
    if unseen := sorted({*ruler.labels} - {r.label for r in ruler.rules if r in fired}):
        warn(f"No rule of these relations matched, so only their rules will find them: {unseen}.")
