"""Hands out questions, takes in answers, and chooses new questions in the background."""

import threading
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, zip_longest
from typing import Any

from ..doc.hidden import Visible
from ..errors import ConflictError, InputError
from ..util.progress import logger
from ..viz.plain_words import type_in_words
from .background import Job
from .cards import card, modality
from .draft import Draft
from .draft_questions import DraftChooser
from .pair_ids import PairId
from .questions import QuestionChooser, ReviewQuestion
from .selection import SelectedPair, candidate_pair
from .store import ANSWER, KEY, RELATION, SKIP, VERDICT, Entries
from .workspace import NO_LONGER_A_PAIR, TRAINING_KINDS, Workspace

#: The kinds of entry that change which questions are asked.
QUESTION_KINDS = (*TRAINING_KINDS, SKIP, VERDICT)
# A tab does not say when it is closed, so only the latest few keep their question reserved.
MAX_TABS = 8
#: So many questions after a relation is added are about it.
TURN = 8
#: Within so many first answers, a relation that is named in reply to a question has no turn. The
#: user is then still going through the corpus, and a model needs a varied start.
EARLY = 40
#: For so many seconds, those questions wait for the judge to find something of that relation.
PATIENCE = 15.0


@dataclass(frozen=True)
class QuestionQueue:
    """Holds the questions that were chosen at one revision of the store.

    progress: how far the corpus had been read and judged.
    entries: those that the store had then.
    seconds: the processor time that fitting and choosing took.
    awaited: the relations whose turn it is, if none of them has a question yet.
    by_relation: the questions about each relation, once they have been asked for.
    """

    revision: int
    progress: tuple[int, int]
    chooser: QuestionChooser | DraftChooser
    questions: list[ReviewQuestion]
    entries: Entries
    seconds: float
    awaited: list[str]
    by_relation: dict[str, list[ReviewQuestion]] = field(default_factory=dict)

    def about(self, relation: str | None) -> list[ReviewQuestion]:
        """Return the questions about one relation, or with None about any."""
        if relation is not None and relation not in self.by_relation:
            self.by_relation[relation] = self.chooser.questions_for(relation)
        return self.questions if relation is None else self.by_relation[relation]


class Answering:
    """Asks about pairs and records the answers. This is `ReviewSession.teach`."""

    def __init__(self, workspace: Workspace, draft: Draft) -> None:
        self._workspace, self._store, self._draft = workspace, workspace.store, draft
        self._shown: dict[str, PairId] = {}
        self._guesses: dict[PairId, str | None] = {}
        self._showing, self._without_turn = threading.Lock(), set[str]()
        logger.info("Choosing the first questions")
        self.latest, self._patient_until = self._refit(), time.monotonic() + PATIENCE
        self._job = Job("Retraining", self._refit_if_changed)
        workspace.listeners.append(self._job.wake)
        self._job.start()

    @property
    def is_retraining(self) -> bool:
        """Return whether the store has changed since the questions were chosen."""
        return self._is_stale(self.latest) and (self._job.is_busy or not self._job.error)

    def wait(self, timeout: float | None = None) -> None:
        """Wait until the questions take every answer into account, or for `timeout` seconds."""
        self._job.wait_until(lambda: not (self._job.is_open and self.is_retraining), timeout)

    def question(
        self, tab: str = "", about: str | None = None, wait: bool = True
    ) -> dict[str, Any] | None:
        """Return the best question that no other tab is showing, or None if there is none.

        This does not wait for a fit that is under way, unless the last fit's questions are used up
        or a relation has been added since.

        tab: any name that tells this client from others.
        about: a relation that the question must be about.
        wait: if false, return `{"is_searching": True}` while there is none yet, but more is read.
        """
        while True:
            if about is not None and about not in self._workspace.relations:
                raise InputError(f"There is no relation {about!r}.")
            last, is_patient = self.latest, time.monotonic() < self._patient_until
            is_stale = self._is_stale(last)
            is_outdated = is_stale and self._has_other_relations(last)
            waiting = [] if is_outdated else list(self._still_open(last, last.about(about)))
            awaited = last.awaited if is_patient and about is None else []
            is_searching = any(map(last.chooser.is_searching, awaited if waiting else [about]))
            if not is_searching and (waiting or not is_stale):
                return self._as_card(self._reserve(tab, waiting)) if waiting else None
            self._draft.raise_failure()
            if not (wait or is_stale):
                return {"is_searching": True}
            self._job.wait_until(lambda last=last: self.latest is not last, 1)  # type: ignore[misc]

    def about(self, pair: str) -> dict[str, Any]:
        """Return a question about the pair with this id."""
        pair_id = self._workspace.pair(pair)[0]
        catalog, progress = self._workspace.catalog, self._draft.progress
        is_behind = self._has_other_relations(last := self.latest) or last.progress != progress
        if is_behind or last.chooser.catalog is not catalog:
            self._job.wait_until(
                lambda: self.latest.progress >= progress and not self.is_retraining
            )
        chooser = self.latest.chooser
        if (row := chooser.catalog.row(pair_id)) is None:
            raise ConflictError(NO_LONGER_A_PAIR)
        (question,) = chooser.questions_about({row: "chosen"}, {})
        return self._as_card(question)

    def answer(
        self, pair: str, label: str | None, forward: bool = True, version: int = 0
    ) -> dict[str, Any]:
        """Record which relation a pair states.

        label: a relation, which may be new, or None for unrelated.
        forward: whether the first mention is the head.
        version: the version of the answer that this one replaces, or 0 if there is none.
        """
        with self._store.lock:
            return self.record(candidate_pair(self._workspace, pair, forward), label, version)

    def record(self, selection: SelectedPair, label: str | None, version: int) -> dict[str, Any]:
        """Write the answer for any two runs of words. The caller must hold the store's lock."""
        workspace, key = self._workspace, (ANSWER, str(selection.pair_id))
        if str(selection.pair_id) in self._store[VERDICT]:
            raise ConflictError("This pair was audited, so it cannot be used for training.")
        if label is not None:
            label, (head, tail) = workspace.relation_named(label), selection.directed_types
            if not workspace.schema.allows(label, head, tail):
                raise InputError(
                    f"The schema does not allow {label} from {type_in_words(head)} to "
                    f"{type_in_words(tail)}."
                )
            is_early = (
                len(self._store[ANSWER]) < EARLY and selection.pair_id in self._shown.values()
            )
            if is_early and label not in workspace.relations:
                self._without_turn.add(label)
        value, guess = selection.decision(label), self._guesses.get(selection.pair_id)
        if label and guess and guess != label and self._draft.is_in_use:
            value["instead_of"] = guess
        return workspace.write({key: value}, {key: version})

    def skip(self, pair: str) -> dict[str, Any]:
        """Put a pair off until no other is left. It stays unlabeled."""
        return self._workspace.write({(SKIP, str(self._workspace.pair(pair)[0])): True})

    def close(self) -> None:
        """Stop the background thread."""
        self._job.close()

    def _is_stale(self, last: QuestionQueue) -> bool:
        return last.revision != self._store.revision(*QUESTION_KINDS)

    def _has_other_relations(self, last: QuestionQueue) -> bool:
        return any(self._store[kind] != last.entries.get(kind, {}) for kind in (KEY, RELATION))

    def _still_open(
        self, last: QuestionQueue, questions: Iterable[ReviewQuestion]
    ) -> Iterator[ReviewQuestion]:
        """Yield those questions of a fit that have not been dealt with since."""
        if not self._is_stale(last):
            yield from questions
            return
        catalog = self._workspace.catalog
        for question in questions:
            subject = str(question.pair_id)
            is_settled = any(
                self._store[kind].get(subject) != last.entries.get(kind, {}).get(subject)
                for kind in (ANSWER, VERDICT, SKIP)
            )
            if not is_settled and question.pair_id in catalog:
                yield question

    def _reserve(self, tab: str, waiting: list[ReviewQuestion]) -> ReviewQuestion:
        """Reserve for a tab the first question that no other tab is showing."""
        with self._showing:
            self._shown.pop(tab, None)
            free = (each for each in waiting if each.pair_id not in self._shown.values())
            chosen = next(free, waiting[0])
            self._shown[tab] = chosen.pair_id
            self._shown = dict(list(self._shown.items())[-MAX_TABS:])
        return chosen

    def _as_card(self, question: ReviewQuestion) -> dict[str, Any]:
        """Return a question as the page gets it."""
        workspace = self._workspace
        _, first, second = workspace.pair(str(question.pair_id))
        head, tail = (first, second) if question.forward else (second, first)
        guess = question.guess if question.guess in workspace.relations else None
        self._guesses[question.pair_id] = guess
        return {
            **card(workspace, question.pair_id, question.forward, is_long=True, guess=guess),
            "why": question.why,
            "passages": [card(workspace, *each, guess=guess) for each in question.passages],
            "also_drafted": question.also_drafted,
            "score": question.score,
            "directions": question.directions,
            "modality": question.modality or modality(Visible(first.doc), head, tail, guess),
            "like": [
                {**card(workspace, claim.pair_id, claim.forward), "label": claim.label, **more}
                for claim, more in question.like
            ],
        }

    def _refit_if_changed(self) -> bool:
        last = self.latest
        if self._is_stale(last) or last.progress != self._draft.progress:
            if self._has_other_relations(last):
                self._patient_until = time.monotonic() + PATIENCE
            self.latest = self._refit()
        return False  # the next change wakes the job again

    def _refit(self) -> QuestionQueue:
        """Choose new questions: first about the relations whose turn it is, and then about any."""
        revision, entries = self._store.revision(*QUESTION_KINDS), self._store.entries
        progress, start = self._draft.progress, time.thread_time()
        chooser = self._draft.chooser() if self._draft.is_in_use else self._learners_chooser()
        names, n_left = self._turn()
        own = list(filter(None, chain(*zip_longest(*map(chooser.questions_for, names)))))[:n_left]
        questions: dict[PairId, ReviewQuestion] = {}
        for question in (*own, *chooser.next_questions()):
            questions.setdefault(question.pair_id, question)
        seconds, awaited = time.thread_time() - start, [] if own else names
        return QuestionQueue(
            revision, progress, chooser, [*questions.values()], entries, seconds, awaited
        )

    def _learners_chooser(self) -> QuestionChooser:
        """Return the active learner's chooser, fitting it again if the labels have changed."""
        workspace = self._workspace
        learner = workspace.active_learner
        fit = workspace.cached(
            "fit",
            (learner, self._store.revision(*TRAINING_KINDS)),
            lambda: learner.fit(workspace.labels(learner.catalog), workspace.schema),
        )
        return QuestionChooser(workspace, learner, fit)

    def _turn(self) -> tuple[list[str], int]:
        """Return the relations whose turn it is, and how many questions are left of it.

        They are the newest, and any that were added with no answer between. They take turns too.
        A whole schema has no turn: its rarest relations would get questions that fit them badly.
        """
        workspace = self._workspace
        versions = [e.version for kind in (ANSWER, SKIP) for e in self._store[kind].values()]
        since = {name: each.since for name, each in workspace.identities.items()}
        n_asked = {
            name: sum(version > since.get(name, 0) for version in versions)
            for name in reversed(workspace.relations)
            if name not in self._without_turn
        }
        least = min(n_asked.values(), default=TURN)
        names = [name for name, number in n_asked.items() if number == least < TURN]
        names = names if len(names) <= TURN // 2 else []
        first = least % max(len(names), 1)
        return names[first:] + names[:first], TURN - least
