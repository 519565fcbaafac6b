"""Labels from the matches of rules, which people's labels can show to be wrong."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence

from ..corpus.corpus import Corpus
from ..doc.candidates import PLAIN_CHUNK
from ..doc.label_set import LabelSet
from ..errors import TrainingError, warn
from ..rules.matcher import RuleMatcher
from ..rules.rule import Rule
from ..util.progress import track
from ..util.words import some_of
from .annotations import Annotations, describe_relation
from .labels import Label
from .source import LabelSource, Supervision

NO_CANDIDATES = "matches of rules that give no label, being no candidate pair or a held-out one"


class Rules(LabelSource):
    """Labels the pairs that a rule matches.

    A rule that the annotations contradict more often than they confirm it gives no labels, and is
    removed from the matcher. They say nothing of a relation that neither they nor the schema name.

    get_matcher: is called once the user's mention types are learned, which a matcher needs.
    is_only_source: whether it is an error if no rule matches.
    """

    name, trust = "rules", 80
    positive_only = grouped_by_pattern = True

    def __init__(self, get_matcher: Callable[[], RuleMatcher], is_only_source: bool) -> None:
        self._get_matcher, self._is_only_source = get_matcher, is_only_source

    def labels(self, corpus: Corpus, known: Supervision) -> list[Label]:
        matcher = self._get_matcher()
        annotated = [cell for cell in known.given_by(Annotations) if not corpus.is_dev[cell.pair]]
        relations = {*corpus.schema, *(cell.name for cell in annotated if cell.name)}
        spellings = LabelSet(relations)
        for rule in matcher.rules:
            if rule.label not in relations:
                spellings.check(rule.label, rule.where)

        found, fired = _match(matcher, corpus)
        self._report_unused(matcher, corpus, fired)
        votes = _votes(found, annotated, relations, corpus.schema.symmetric)
        if wrong := [rule.id for rule in matcher.rules if votes[rule] < 0]:
            warn(f"Left out, as the labels contradict most of their matches: {some_of(wrong, 20)}.")
            matcher.rule_set.rules = [rule for rule in matcher.rules if votes[rule] >= 0]
        return list(dict.fromkeys(cell for rule, cell in found if votes[rule] >= 0))

    def _report_unused(self, matcher: RuleMatcher, corpus: Corpus, fired: Collection[Rule]) -> None:
        """Name the rules, mention types and relations that matched nothing."""
        own = [rule for rule in matcher.rules if not rule.is_builtin]
        present = {mention.label_ for mention in corpus.pairs.mentions}
        needed = {matcher.type_names.get(name, name) for rule in own for name in rule.named_types}
        advice = "Try one on a sentence that it should match."
        if absent := sorted(needed - present - {PLAIN_CHUNK}):
            advice = f"No mention has the rules' types {absent}. They have {sorted(present)}."
        if self._is_only_source and not fired:
            cause = f"No rule matches anything in {corpus.counts}. {advice}"
            raise TrainingError(cause, corpus.name)
        if absent:
            warn(advice)
        if idle := [f"{rule.id} ({rule.where})" for rule in own if rule not in fired]:
            warn(f"These rules never matched: {some_of(idle, 20)}.")
        if rest := sorted({*matcher.labels} - {rule.label for rule in fired}):
            warn(f"No rule of these relations matched, so only their rules will find them: {rest}.")


def _match(matcher: RuleMatcher, corpus: Corpus) -> tuple[list[tuple[Rule, Label]], set[Rule]]:
    """Return each rule's labels on the training pairs, and the rules that matched anywhere."""
    found, fired, has_strays = list[tuple[Rule, Label]](), set[Rule](), False
    for index, doc in enumerate(track(corpus.docs, "Matching rules", "docs")):
        by_bounds, strays = corpus.rows_by_bounds(index), {}
        for head, tail, rule in matcher.matches(doc):
            fired.add(rule)
            if (bounds := (head.start, head.end, tail.start, tail.end)) not in by_bounds:
                strays[bounds] = describe_relation(head, rule.label, tail)
                continue
            row, forward = by_bounds[bounds]
            if not corpus.is_dev[row]:
                found.append((rule, Label(row, rule.label, forward, rule.score)))
        for shown in strays.values():
            corpus.skipped.add(NO_CANDIDATES, f"{corpus.origin(index)}: {shown}")
            has_strays = True
    if has_strays and not found:
        warn("The rules match no pair of mentions. To learn from them, add --mentions or --terms.")
    return list(dict.fromkeys(found)), fired


def _votes(
    found: Sequence[tuple[Rule, Label]],
    annotated: Sequence[Label],
    relations: Collection[str],
    symmetric: Collection[str],
) -> Counter[Rule]:
    """Count each rule's matches that the annotations confirm, less those that they contradict.

    relations: those that the annotators knew of.
    """
    answers: dict[int, set[tuple[str | None, bool]]] = defaultdict(set)
    for cell in annotated:
        directions = (True, False) if cell.name in symmetric else (cell.forward,)
        answers[cell.pair].update((cell.name, forward) for forward in directions)
    votes: Counter[Rule] = Counter()
    for rule, cell in found:
        if cell.pair in answers and cell.name in relations:
            votes[rule] += 1 if (cell.name, cell.forward) in answers[cell.pair] else -1
    return votes
