"""Teaching: questions out, answers in, and a thread that fits the guide again after each."""

import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ..doc.hidden import Visible
from ..errors import ConflictError, InputError, RelxError
from ..util.progress import logger
from .active_learner import ActiveLearner, Fit
from .cards import card, modality
from .places import Place
from .questions import Question, ask, next_questions
from .store import ANSWER, SKIP, VERDICT, Entries
from .workspace import NO_LONGER_A_PAIR, TEACHING, Workspace

FOLLOWED = (*TEACHING, SKIP, VERDICT)
# A tab does not say when it is closed, so only the latest few hold on to their question.
N_TABS = 8


@dataclass(frozen=True)
class Round:
    """What was made of the store at one revision, with these entries. seconds: of the processor."""

    revision: int
    guide: ActiveLearner
    fit: Fit | None = None
    queue: list[Question] = field(default_factory=list)
    entries: Entries = field(default_factory=dict)
    seconds: float = 0.0
    error: str | None = None


class Teaching:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._store = workspace, workspace.store
        self._shown: dict[str, Place] = {}
        self._showing = threading.Lock()
        self._finished, self._is_open = threading.Condition(), True
        logger.info("Choosing the first questions")
        self.round = self._refit()
        self._thread = threading.Thread(target=self._follow, name="relx-guide", daemon=True)
        self._thread.start()

    @property
    def is_retraining(self) -> bool:
        return self.round.revision != self._store.revision(*FOLLOWED)

    def wait(self, timeout: float | None = None) -> None:
        """Until the questions follow from all that was answered."""
        with self._finished:
            self._finished.wait_for(lambda: not (self._is_open and self.is_retraining), timeout)

    def question(self, tab: str = "") -> dict[str, Any] | None:
        """The best one that no other tab is showing, or None if all are answered.

        It does not wait for a fit that is under way, unless the last one's questions are used up.
        """
        while True:
            last = self.round
            is_stale = last.revision != self._store.revision(*FOLLOWED)
            waiting = list(self._unsettled(last)) if is_stale else last.queue
            if waiting or not (is_stale and self._is_open):
                break
            self.wait(1)
        if last.error:
            raise RelxError(last.error)
        return self._shown_as(self._taken_by(tab, waiting)) if waiting else None

    def about(self, pair: str) -> dict[str, Any]:
        """A question about this pair."""
        place = self._workspace.pair(pair)[0]
        if self.round.guide.catalog is not self._workspace.catalog:
            self.wait()
        last = self.round
        if (row := last.guide.catalog.row(place)) is None:
            raise ConflictError(NO_LONGER_A_PAIR)
        return self._shown_as(ask(last.guide, last.fit, {row: "chosen"})[0])

    def answer(
        self, pair: str, label: str | None, forward: bool = True, version: int = 0
    ) -> dict[str, Any]:
        """label: a relation, which may be new; or None for unrelated.

        forward: whether the first mention is the head.
        version: that of the answer which this replaces.
        """
        workspace = self._workspace
        with self._store.lock:
            place, first, second = workspace.pair(pair)
            if str(place) in self._store[VERDICT]:
                raise ConflictError("This pair was audited, and so is kept apart from training.")
            if label is not None:
                label = workspace.relation_named(label)
                head, tail = (first, second) if forward else (second, first)
                if not workspace.schema.allows(label, head.label_, tail.label_):
                    raise InputError(
                        f"The schema does not allow {label} from {head.label_} to {tail.label_}."
                    )
            key, types = (ANSWER, str(place)), [first.label_, second.label_]
            value = {"label": label, "forward": bool(forward or not label), "types": types}
            return workspace.write({key: value}, {key: version})

    def skip(self, pair: str) -> dict[str, Any]:
        """It stays unknown."""
        return self._workspace.write({(SKIP, str(self._workspace.pair(pair)[0])): True})

    def close(self) -> None:
        self._is_open = False
        self._workspace.changed.set()
        self._thread.join()
        with self._finished:
            self._finished.notify_all()

    def _unsettled(self, last: Round) -> Iterator[Question]:
        """Those of an earlier fit that have not been dealt with since."""
        catalog = self._workspace.catalog
        for question in last.queue:
            subject = str(question.place)
            is_settled = any(
                self._store[kind].get(subject) != last.entries.get(kind, {}).get(subject)
                for kind in (ANSWER, VERDICT, SKIP)
            )
            if not is_settled and catalog.row(question.place) is not None:
                yield question

    def _taken_by(self, tab: str, waiting: list[Question]) -> Question:
        with self._showing:
            self._shown.pop(tab, None)
            free = (each for each in waiting if each.place not in self._shown.values())
            chosen = next(free, waiting[0])
            self._shown[tab] = chosen.place
            self._shown = dict(list(self._shown.items())[-N_TABS:])
        return chosen

    def _shown_as(self, question: Question) -> dict[str, Any]:
        workspace = self._workspace
        _, first, second = workspace.pair(str(question.place))
        head, tail = (first, second) if question.forward else (second, first)
        guess = question.guess if question.guess in workspace.relations else None
        return {
            **card(workspace, question.place, question.forward, is_long=True),
            "why": question.why,
            "guess": guess,
            "score": question.score,
            "directions": question.directions,
            "modality": modality(Visible(first.doc), head, tail, guess),
            "like": [
                {**card(workspace, claim.place, claim.forward), "label": claim.label, **more}
                for claim, more in question.like
            ],
        }

    def _follow(self) -> None:
        while self._workspace.changed.wait():
            self._workspace.changed.clear()
            if not self._is_open:
                return
            if not self.is_retraining:
                continue
            revision = self._store.revision(*FOLLOWED)
            try:
                made = self._refit()
            except Exception as error:  # the page must hear of it, and the next change may mend it
                logger.exception("Retraining failed")
                made = Round(revision, self.round.guide, error=f"Retraining failed: {error}")
            with self._finished:
                self.round = made
                self._finished.notify_all()

    def _refit(self) -> Round:
        workspace, start = self._workspace, time.thread_time()
        revision, entries = self._store.revision(*FOLLOWED), self._store.entries
        guide = workspace.guide

        def fit(_: object) -> Fit | None:
            return guide.fit(workspace.labels(guide.catalog), workspace.schema)

        fitted = workspace.kept("fit", (guide, self._store.revision(*TEACHING)), fit)
        queue = next_questions(workspace, guide, fitted)
        return Round(revision, guide, fitted, queue, entries, time.thread_time() - start)
