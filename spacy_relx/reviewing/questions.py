"""Turns the labels so far into the next questions, each with a guess and the reason for it."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import chain, zip_longest
from typing import Any

import numpy as np

from ..learn.sampling import diverse
from ..util.words import words_of
from .active_learner import ActiveLearner, FittedModel, Reason
from .pair_ids import PairClaim, PairId
from .search import similarity_to
from .store import ANSWER, CLUSTER, SKIP, VERDICT
from .workspace import ANSWERED, Workspace

N_QUEUED = 24
# This many members represent each cluster that the user has not dealt with.
N_PER_CLUSTER = 6
MIN_SIMILARITY, MIN_GUESS_SCORE = 0.3, 0.15
# A pair is asked about for one relation's sake only if the model gives it this much of a chance.
MIN_SOUGHT_SCORE = 0.02
# With this many examples of a relation, those that the model is sure of are not worth asking.
TRUSTED_EXAMPLES = 30
# A relation whose two directions differ by less than this takes its direction from syntax.
MIN_DIRECTION_MARGIN = 0.02
# A relation is searched for by its description until it has this many examples.
ENOUGH_EXAMPLES = 3
# That search returns this many pairs, and looks at no more than this many.
N_DESCRIBED, MAX_SEARCHED = 12, 50_000


@dataclass(frozen=True)
class ReviewQuestion:
    """Holds a pair to ask the user about, with the active learner's guess.

    forward: whether the first mention is shown as the head.
    guess: the likeliest relation, or None if no relation is plausible.
    score: the probability of the likeliest relation, if a model made the guess.
    directions: for each relation, whether the first mention is the likelier head.
    like: the most similar labeled pairs: one of the guessed relation, and one of anything else.
    passages: further pairs of mentions of the same two entities, each with its `forward`.
    also_drafted: the other relations that the draft gives to those entities.
    modality: that of the guess, if the draft has read it.
    """

    pair_id: PairId
    why: Reason
    forward: bool
    guess: str | None = None
    score: float | None = None
    directions: dict[str, bool] = field(default_factory=dict)
    like: Sequence[tuple[PairClaim, dict[str, Any]]] = ()
    passages: Sequence[tuple[PairId, bool]] = ()
    also_drafted: Sequence[str] = ()
    modality: str | None = None


class QuestionChooser:
    """Chooses questions and makes their guesses, for one fit of the active learner.

    fit: None while no label names a relation.
    """

    def __init__(
        self, workspace: Workspace, active_learner: ActiveLearner, fit: FittedModel | None
    ) -> None:
        self._workspace, self._store = workspace, workspace.store
        self._learner, self._fit = active_learner, fit
        self.catalog = active_learner.catalog

    def next_questions(self) -> list[ReviewQuestion]:
        """Return the questions to ask next, the best first.

        Rejections that a later relation may have outdated come first, then pairs that fit the
        description of a new relation, and then the active learner's choice. Skipped pairs come up
        again only when no other is left.
        """
        store, catalog = self._store, self.catalog
        decided, excluded, outdated = self._decided, self._excluded, self._outdated
        described = dict(self._described_pairs(excluded)[: N_QUEUED // 2])
        reasons: dict[int, Reason] = dict.fromkeys(outdated, "outdated")
        reasons.update(dict.fromkeys(described, "described"))
        for row, why in self._ranked_pairs(excluded):
            if len(reasons) >= N_QUEUED:
                break
            if row not in excluded:
                reasons.setdefault(row, why)
        if not reasons:
            oldest_first = sorted(store[SKIP], key=lambda subject: store.version(SKIP, subject))
            skipped = [row for row in catalog.find_rows(oldest_first) if row not in decided]
            reasons = dict.fromkeys(skipped[:N_QUEUED], "typical")
        return self.questions_about(reasons, outdated | described)

    def questions_for(self, relation: str) -> list[ReviewQuestion]:
        """Return the questions to ask next about one relation, or none if nothing seems to fit.

        After any outdated rejections, pairs that are like its examples and pairs that fit its
        description take turns.
        """
        reasons: dict[int, Reason] = {
            row: "outdated" for row, name in self._outdated.items() if name == relation
        }
        alike, described = self._like_examples(relation), self._described(relation)
        for row in chain(*zip_longest(alike, described)):
            if row is not None and row not in self._excluded:
                reasons.setdefault(row, "alike" if row in alike else "described")
        return self.questions_about(reasons, dict.fromkeys(reasons, relation))

    def is_searching(self, relation: str | None = None) -> bool:
        """Return whether further questions may yet turn up, as more of the corpus is read."""
        return self.catalog.n_read < len(self._workspace.texts.records)

    def questions_about(
        self, reasons: Mapping[int, Reason], sought: Mapping[int, str]
    ) -> list[ReviewQuestion]:
        """Return a question about each row of `reasons`.

        sought: for a row that is asked for the sake of one relation, that relation.
        """
        catalog, fit, rows = self.catalog, self._fit, np.array(list(reasons), int)
        questions = [
            ReviewQuestion(
                catalog.pair_id(row), why, bool(catalog.head_first[row]), sought.get(row)
            )
            for row, why in reasons.items()
        ]
        if not (fit and reasons):
            return questions
        scores = self._learner.probabilities(fit, rows) @ fit.model.outcomes.members[:, 1:]
        scores = scores.reshape(len(rows), 2, -1)
        # A pair that is asked again must not be shown as its own nearest example.
        is_itself = rows[:, None] == fit.rows
        similarity = np.where(is_itself, 0, self._learner.similarity(rows, fit.rows))
        return [
            self._with_guess(fit, *each) for each in zip(questions, scores, similarity, strict=True)
        ]

    @cached_property
    def _decided(self) -> set[int]:
        return set(self.catalog.find_rows([*self._store[ANSWER], *self._store[VERDICT]]))

    @cached_property
    def _excluded(self) -> set[int]:
        return self._decided | set(self.catalog.find_rows(self._store[SKIP]))

    @cached_property
    def _outdated(self) -> dict[int, str]:
        return dict(self._outdated_rejections())

    def _like_examples(self, relation: str) -> list[int]:
        """Return a varied choice of the rows that are like a relation's examples, types included.

        With few examples these are the likeliest rows, and with more the most doubtful.
        """
        fit, learner = self._fit, self._learner
        if fit is None or relation not in fit.names:
            return []
        columns = fit.model.outcomes.members[:, 1:].reshape(-1, 2, len(fit.names))
        chances = learner.probabilities(fit) @ columns[:, :, fit.names.index(relation)]
        chances, pool = chances.max(axis=1), learner.pool
        type_pairs, index = self.catalog.pairs[pool].type_pairs()
        seen = {frozenset(types) for types in self._workspace.arguments[relation].types}
        is_open = np.array([frozenset(each) in seen for each in type_pairs])[index]
        is_open &= ~np.isin(pool, list(self._excluded)) & (chances >= MIN_SOUGHT_SCORE)
        trust = min(sum(label.name == relation for label in fit.labels) / TRUSTED_EXAMPLES, 1)
        return self._varied(pool, chances * (1 - trust * chances) * is_open)

    def _with_guess(
        self, fit: FittedModel, question: ReviewQuestion, scores: np.ndarray, similarity: np.ndarray
    ) -> ReviewQuestion:
        """Return the question with the model's guess, its directions and the nearest examples.

        scores: (2, n_relations), with the first and then the second mention as the head.
        similarity: (n_labels,), of the pair to each labeled pair.
        """
        directions = {}
        for name, (forward, backward) in zip(fit.names, scores.T, strict=True):
            is_clear = abs(forward - backward) > MIN_DIRECTION_MARGIN
            directions[name] = bool(forward > backward) if is_clear else question.forward
        guess, score = question.guess, None
        if not guess:
            score = float(scores.max())
            guess = fit.names[scores.max(axis=0).argmax()] if score >= MIN_GUESS_SCORE else None
        return replace(
            question,
            forward=directions.get(guess or "", question.forward),
            guess=guess,
            score=score,
            directions=directions,
            like=list(self._nearest_examples(fit, similarity, guess)),
        )

    def _nearest_examples(
        self, fit: FittedModel, similarity: np.ndarray, guess: str | None
    ) -> Iterator[tuple[PairClaim, dict[str, Any]]]:
        """Yield the most similar example of the guessed relation, and that of anything else."""
        has_guess = np.array([label.name == guess for label in fit.labels])
        for is_eligible in (has_guess, ~has_guess):
            best = int(np.where(is_eligible, similarity, 0).argmax())
            if is_eligible[best] and similarity[best] >= MIN_SIMILARITY:
                label = fit.labels[best]
                claim = PairClaim(self.catalog.pair_id(label.pair), label.name, label.forward)
                shown = round(float(similarity[best]), 2)
                yield claim, {"likeness": shown, "is_answer": label.source == ANSWERED}

    def _ranked_pairs(self, excluded: Collection[int]) -> Iterator[tuple[int, Reason]]:
        """Yield the active learner's choice, and after it all other pairs in a random order."""
        learner = self._learner
        if self._fit:
            clustered = self._cluster_representatives() or learner.typical.tolist()
            n_answered = len(self._store[ANSWER])
            yield from learner.choose(self._fit, list(excluded), clustered, n_answered)
        else:
            yield from ((row, "typical") for row in learner.typical.tolist())
        yield from ((int(row), "typical") for row in learner.drawn)

    def _cluster_representatives(self) -> list[int]:
        """Return the first few rows of each cluster that is neither named nor discarded."""
        return self.catalog.find_rows(
            subject
            for _, cluster in self._store[CLUSTER].values()
            if not (cluster["name"] or cluster["is_discarded"])
            for subject, _ in cluster["members"][:N_PER_CLUSTER]
        )

    def _outdated_rejections(self) -> Iterator[tuple[int, str]]:
        """Yield each rejected row that resembles a relation added later, with that relation."""
        if not (fit := self._fit):
            return
        added_at = {name: each.since for name, each in self._workspace.identities.items()}
        newest, seen_at = max(added_at.values(), default=0), {}
        for row in (label.pair for label in fit.labels if not label.name):
            subject = str(self.catalog.pair_id(row))
            version = max(self._store.version(kind, subject) for kind in (ANSWER, SKIP))
            if version < newest:
                seen_at[row] = version
        if not seen_at:
            return
        examples = {label.pair: label.name for label in fit.labels if label.name}
        similarities = self._learner.similarity(np.array(list(seen_at)), np.array(list(examples)))
        names = list(examples.values())
        for (row, version), similarity in zip(seen_at.items(), similarities, strict=True):
            name = names[similarity.argmax()]
            if similarity.max() >= MIN_SIMILARITY and version < added_at.get(name, 0):
                yield row, name

    def _described_pairs(self, excluded: Collection[int]) -> list[tuple[int, str]]:
        """Return rows that fit a relation with too few examples, each with that relation.

        The relations take turns.
        """
        n_labels = Counter(label.name for label in (self._fit.labels if self._fit else ()))
        by_relation = []
        for name, relation in self._workspace.relations.items():
            if n_labels[name] < (ENOUGH_EXAMPLES if relation["description"] else 1):
                rows = self._described(name)
                by_relation.append([(row, name) for row in rows if row not in excluded])
        # The relation with the most rows left comes first, so they take turns across fits too.
        by_relation.sort(key=len, reverse=True)
        return [each for each in chain(*zip_longest(*by_relation)) if each]

    def _described(self, name: str) -> list[int]:
        description = self._workspace.relations.get(name, {}).get("description", "")
        search = partial(self._search_by_description, name, description)
        return self._workspace.cached(f"described {name}", (self._learner, description), search)

    def _search_by_description(self, name: str, description: str) -> list[int]:
        """Return a varied choice of the rows that best fit a relation's name and description."""
        learner, catalog, schema = self._learner, self.catalog, self._workspace.schema
        rows = np.sort(learner.drawn[:MAX_SEARCHED])
        doc = self._workspace.parse(f"{description}\n\n{words_of(name)}")
        type_pairs, type_pair_of = catalog.pairs[rows].type_pairs()
        is_allowed = np.array(
            [schema.allows(name, a, b) or schema.allows(name, b, a) for a, b in type_pairs]
        )
        scores = similarity_to(doc, catalog, rows) ** 2 * catalog.chances[rows]
        return self._varied(rows, scores * is_allowed[type_pair_of])

    def _varied(self, rows: np.ndarray, scores: np.ndarray) -> list[int]:
        """Return some rows that differ from each other and have high scores, the highest first."""
        learner = self._learner
        best = np.argsort(-scores, kind="stable")[: min(4 * N_DESCRIBED, np.count_nonzero(scores))]
        if not len(best):
            return []
        points = learner.vectors(rows[best])[::2].dense
        varied = best[diverse(points, scores[best], N_DESCRIBED, learner.learner.seed)]
        return rows[varied[np.argsort(-scores[varied], kind="stable")]].tolist()
