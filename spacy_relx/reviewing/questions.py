"""From the labels so far to the next questions, each with a guess and the reason for it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np

from .active_learner import ActiveLearner, Fit, Why
from .described import described_pairs
from .places import Claim, Place
from .store import ANSWER, CLUSTER, SKIP, VERDICT
from .workspace import ANSWERED, Workspace

N_QUEUED, N_OF_CLUSTER = 24, 6
LEAST_LIKENESS, LEAST_SCORE = 0.3, 0.15
# A relation whose two directions differ by less than this takes its direction from syntax.
LEAST_FOR_DIRECTION = 0.02


@dataclass(frozen=True)
class Question:
    """guess: the likeliest relation, unless none has a chance. score: its probability, if known.

    directions: for each relation, whether the first mention is the likelier head.
    like: the most similar examples: one of the guessed relation, and one of anything else.
    """

    place: Place
    why: Why
    forward: bool
    guess: str | None = None
    score: float | None = None
    directions: dict[str, bool] = field(default_factory=dict)
    like: Sequence[tuple[Claim, dict[str, Any]]] = ()


def next_questions(workspace: Workspace, guide: ActiveLearner, fit: Fit | None) -> list[Question]:
    """Skipped pairs come up again only when no other is left."""
    store = workspace.store
    done = _rows(guide, [*store[ANSWER], *store[VERDICT]])
    skipped = _rows(guide, store[SKIP])
    closed = done | skipped
    described = dict(described_pairs(workspace, guide, fit, closed)[: N_QUEUED // 2])
    chosen: list[tuple[int, Why]]
    if fit:
        clustered = _clustered(workspace, guide)
        chosen = guide.choose(fit, list(closed), clustered, len(store[ANSWER]))
    else:
        chosen = [(row, "typical") for row in guide.typical.tolist()]
    outdated = dict(_outdated(workspace, guide, fit)) if fit else {}
    whys: dict[int, Why] = dict.fromkeys(outdated, "outdated")
    whys.update(dict.fromkeys(described, "described"))
    for row, why in chain(chosen, ((int(row), "typical") for row in guide.drawn)):
        if len(whys) >= N_QUEUED:
            break
        if row not in closed:
            whys.setdefault(row, why)
    if not whys:
        # The one that was skipped longest ago comes first.
        oldest = sorted(store[SKIP], key=lambda subject: store.version(SKIP, subject))
        again = (guide.catalog.row(Place.read(subject)) for subject in oldest)
        left = [row for row in again if row is not None and row not in done]
        whys = dict.fromkeys(left[:N_QUEUED], "typical")
    return ask(guide, fit, whys, outdated | described)


def ask(
    guide: ActiveLearner,
    fit: Fit | None,
    whys: dict[int, Why],
    wanted: dict[int, str] | None = None,
) -> list[Question]:
    """About these rows. wanted: the relation for whose sake a row is asked."""
    catalog, rows, wanted = guide.catalog, np.array(list(whys), int), wanted or {}
    plain = [
        Question(catalog.place(row), why, bool(catalog.head_first[row]), wanted.get(row))
        for row, why in whys.items()
    ]
    if not (fit and whys):
        return plain
    scores = guide.probabilities(fit, rows) @ fit.model.outcomes.members[:, 1:]
    likeness, questions = guide.likeness(rows, fit.rows), []
    for row, question, own, alike in zip(
        rows, plain, scores.reshape(len(rows), 2, -1), likeness, strict=True
    ):
        directions = {
            name: bool(forward > backward)
            if abs(forward - backward) > LEAST_FOR_DIRECTION
            else question.forward
            for name, (forward, backward) in zip(fit.names, own.T, strict=True)
        }
        guess: str | None = question.guess or fit.names[own.max(axis=0).argmax()]
        score = None if question.guess else float(own.max())
        if score is not None and score < LEAST_SCORE:
            guess = None
        like = list(_nearest(guide, fit, np.where(fit.rows == row, 0, alike), guess))
        forward = directions.get(guess or "", question.forward)
        questions.append(
            Question(question.place, question.why, forward, guess, score, directions, like)
        )
    return questions


def _rows(guide: ActiveLearner, subjects: Iterable[str]) -> set[int]:
    rows = (guide.catalog.row(Place.read(subject)) for subject in subjects)
    return {row for row in rows if row is not None}


def _outdated(workspace: Workspace, guide: ActiveLearner, fit: Fit) -> Iterator[tuple[int, str]]:
    """Rejected rows that are most like a relation which came later, each with that relation."""
    store = workspace.store
    first_uses = {name: identity.since for name, identity in workspace.identities.items()}
    newest, seen_at = max(first_uses.values(), default=0), {}
    for row in (label.pair for label in fit.labels if not label.name):
        subject = str(guide.catalog.place(row))
        if (version := max(store.version(kind, subject) for kind in (ANSWER, SKIP))) < newest:
            seen_at[row] = version
    if not seen_at:
        return
    examples = {label.pair: label.name for label in fit.labels if label.name}
    likeness = guide.likeness(np.array(list(seen_at)), np.array(list(examples)))
    names = list(examples.values())
    for (row, version), alike in zip(seen_at.items(), likeness, strict=True):
        name = names[alike.argmax()]
        if alike.max() >= LEAST_LIKENESS and version < first_uses.get(name, 0):
            yield row, name


def _clustered(workspace: Workspace, guide: ActiveLearner) -> list[int]:
    """The first few of each cluster that has not been dealt with; or else the typical pairs."""
    places = (
        Place.read(subject)
        for _, cluster in workspace.store[CLUSTER].values()
        if not (cluster["name"] or cluster["is_discarded"])
        for subject, _ in cluster["members"][:N_OF_CLUSTER]
    )
    rows = [row for row in map(guide.catalog.row, places) if row is not None]
    return rows or guide.typical.tolist()


def _nearest(
    guide: ActiveLearner, fit: Fit, likeness: np.ndarray, guess: str | None
) -> Iterator[tuple[Claim, dict[str, Any]]]:
    is_same = np.array([label.name == guess for label in fit.labels])
    for side in (is_same, ~is_same):
        best = int(np.where(side, likeness, 0).argmax())
        if side[best] and likeness[best] >= LEAST_LIKENESS:
            label = fit.labels[best]
            claim = Claim(guide.catalog.place(label.pair), label.name, label.forward)
            shown = round(float(likeness[best]), 2)
            yield claim, {"likeness": shown, "is_answer": label.source == ANSWERED}
