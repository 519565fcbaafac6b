"""Hands out questions, takes in answers, and refits the active learner in a background thread."""

import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ..doc.hidden import Visible
from ..errors import ConflictError, InputError, RelxError
from ..util.progress import logger
from .cards import card, modality
from .pair_ids import PairId
from .questions import QuestionChooser, ReviewQuestion
from .store import ANSWER, SKIP, VERDICT, Entries
from .workspace import NO_LONGER_A_PAIR, TRAINING_KINDS, Workspace

#: The kinds of entry that change which questions are asked.
QUESTION_KINDS = (*TRAINING_KINDS, SKIP, VERDICT)
# A tab does not say when it is closed, so only the latest few keep their question reserved.
MAX_TABS = 8


@dataclass(frozen=True)
class QuestionQueue:
    """Holds the questions that were chosen at one revision of the store.

    entries: those that the store had then.
    seconds: the processor time that fitting and choosing took.
    error: the message for the page, if fitting failed.
    """

    revision: int
    chooser: QuestionChooser
    questions: list[ReviewQuestion] = field(default_factory=list)
    entries: Entries = field(default_factory=dict)
    seconds: float = 0.0
    error: str | None = None


class Answering:
    """Asks about pairs and records the answers. This is `ReviewSession.teach`."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._store = workspace, workspace.store
        self._shown: dict[str, PairId] = {}
        self._showing = threading.Lock()
        self._finished, self._is_open = threading.Condition(), True
        logger.info("Choosing the first questions")
        self.latest = self._refit()
        self._thread = threading.Thread(
            target=self._refit_on_changes, name="relx-active-learner", daemon=True
        )
        self._thread.start()

    @property
    def is_retraining(self) -> bool:
        """Return whether the store has changed since the questions were chosen."""
        return self.latest.revision != self._store.revision(*QUESTION_KINDS)

    def wait(self, timeout: float | None = None) -> None:
        """Wait until the questions take every answer into account, or for `timeout` seconds."""
        with self._finished:
            self._finished.wait_for(lambda: not (self._is_open and self.is_retraining), timeout)

    def question(self, tab: str = "") -> dict[str, Any] | None:
        """Return the best question that no other tab is showing, or None if all are answered.

        This does not wait for a fit that is under way, unless the last fit's questions are used up.

        tab: any name that tells this client from others.
        """
        while True:
            last = self.latest
            is_stale = last.revision != self._store.revision(*QUESTION_KINDS)
            waiting = list(self._still_open(last)) if is_stale else last.questions
            if waiting or not (is_stale and self._is_open):
                break
            self.wait(1)
        if last.error:
            raise RelxError(last.error)
        return self._as_card(self._reserve(tab, waiting)) if waiting else None

    def about(self, pair: str) -> dict[str, Any]:
        """Return a question about the pair with this id."""
        pair_id = self._workspace.pair(pair)[0]
        if self.latest.chooser.catalog is not self._workspace.catalog:
            self.wait()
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
        workspace = self._workspace
        with self._store.lock:
            pair_id, first, second = workspace.pair(pair)
            if str(pair_id) in self._store[VERDICT]:
                raise ConflictError("This pair was audited, so it cannot be used for training.")
            if label is not None:
                label = workspace.relation_named(label)
                head, tail = (first, second) if forward else (second, first)
                if not workspace.schema.allows(label, head.label_, tail.label_):
                    raise InputError(
                        f"The schema does not allow {label} from {head.label_} to {tail.label_}."
                    )
            key, types = (ANSWER, str(pair_id)), [first.label_, second.label_]
            value = {"label": label, "forward": bool(forward or not label), "types": types}
            return workspace.write({key: value}, {key: version})

    def skip(self, pair: str) -> dict[str, Any]:
        """Put a pair off until no other is left. It stays unlabeled."""
        return self._workspace.write({(SKIP, str(self._workspace.pair(pair)[0])): True})

    def close(self) -> None:
        """Stop the background thread."""
        self._is_open = False
        self._workspace.changed.set()
        self._thread.join()
        with self._finished:
            self._finished.notify_all()

    def _still_open(self, last: QuestionQueue) -> Iterator[ReviewQuestion]:
        """Yield the questions of an earlier fit that have not been dealt with since."""
        catalog = self._workspace.catalog
        for question in last.questions:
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
        return {
            **card(workspace, question.pair_id, question.forward, is_long=True),
            "why": question.why,
            "guess": guess,
            "score": question.score,
            "directions": question.directions,
            "modality": modality(Visible(first.doc), head, tail, guess),
            "like": [
                {**card(workspace, claim.pair_id, claim.forward), "label": claim.label, **more}
                for claim, more in question.like
            ],
        }

    def _refit_on_changes(self) -> None:
        """Refit after each change, until the review is closed. This runs in its own thread."""
        while self._workspace.changed.wait():
            self._workspace.changed.clear()
            if not self._is_open:
                return
            if not self.is_retraining:
                continue
            revision = self._store.revision(*QUESTION_KINDS)
            try:
                queue = self._refit()
            except Exception as error:  # the page must hear of it, and the next change may mend it
                logger.exception("Retraining failed")
                queue = QuestionQueue(
                    revision, self.latest.chooser, error=f"Retraining failed: {error}"
                )
            with self._finished:
                self.latest = queue
                self._finished.notify_all()

    def _refit(self) -> QuestionQueue:
        """Choose new questions, fitting the active learner again if the labels have changed."""
        workspace, start = self._workspace, time.thread_time()
        revision, entries = self._store.revision(*QUESTION_KINDS), self._store.entries
        learner = workspace.active_learner
        fit = workspace.cached(
            "fit",
            (learner, self._store.revision(*TRAINING_KINDS)),
            lambda: learner.fit(workspace.labels(learner.catalog), workspace.schema),
        )
        chooser = QuestionChooser(workspace, learner, fit)
        questions = chooser.next_questions()
        return QuestionQueue(revision, chooser, questions, entries, time.thread_time() - start)
