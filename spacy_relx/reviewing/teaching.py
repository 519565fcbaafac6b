"""Teaching: questions out, answers in, and a thread that fits the guide again after each."""

import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ..errors import ConflictError, InputError, RelxError
from ..progress import logger
from ..rules.modality import modality_of
from .cards import card
from .guide import Fit, Guide
from .places import Place
from .questions import Question, ask, next_questions
from .store import ANSWER, SKIP, VERDICT
from .workspace import TEACHING, Workspace

FOLLOWED = (*TEACHING, SKIP, VERDICT)


@dataclass(frozen=True)
class Round:
    """What was made of the store at one revision. seconds: of the processor."""

    revision: int
    guide: Guide
    fit: Fit | None = None
    queue: list[Question] = field(default_factory=list)
    seconds: float = 0.0
    error: str | None = None


class Teaching:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._store = workspace, workspace.store
        self._shown: dict[str, Place] = {}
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
            self._finished.wait_for(lambda: not self.is_retraining, timeout)

    def question(self, tab: str = "") -> dict[str, Any] | None:
        """The best one that no other tab is showing, or None if all are answered.

        It does not wait for a fit that is under way, unless the last one's questions are used up.
        """
        while not (open_ := list(self._open())) and self.is_retraining and self._is_open:
            self.wait(1)
        if self.round.error:
            raise RelxError(self.round.error)
        elsewhere = {place for other, place in list(self._shown.items()) if other != tab}
        if not (
            chosen := next((q for q in open_ if q.place not in elsewhere), None)
            or next(iter(open_), None)
        ):
            return None
        self._shown[tab] = chosen.place
        return self._shown_as(chosen)

    def about(self, pair: str) -> dict[str, Any]:
        """A question about this pair."""
        place, last = self._workspace.pair(pair)[0], self.round
        if (
            row := last.guide.catalog.row(place)
        ) is None or last.guide.catalog is not self._workspace.catalog:
            self.wait()
            row = (last := self.round).guide.catalog.row(place)
        if row is None:
            raise ConflictError("This is no longer a pair: one of its names was changed.")
        return self._shown_as(ask(last.guide, last.fit, {row: "chosen"})[0])

    def answer(
        self, pair: str, label: str | None, forward: bool = True, version: int = 0
    ) -> dict[str, Any]:
        """label: a relation, which may be new; or None for unrelated.

        forward: whether the first mention is the head.
        version: that of the answer which this replaces.
        """
        place, first, second = self._workspace.pair(pair)
        label = label if label is None else self._workspace.relation_named(label)
        head, tail = (first, second) if forward else (second, first)
        if label and not self._workspace.schema.allows(label, head.label_, tail.label_):
            raise InputError(
                f"The schema does not allow {label} from {head.label_} to {tail.label_}."
            )
        key = ANSWER, str(place)
        value = {
            "label": label,
            "forward": forward or not label,
            "types": [first.label_, second.label_],
        }
        with self._store.lock:
            if str(place) in self._store[VERDICT]:
                raise ConflictError("This pair was audited, and so is kept apart from training.")
            return self._workspace.write({key: value}, {key: version}, place.digest)

    def skip(self, pair: str) -> dict[str, Any]:
        """It stays unknown."""
        return self._workspace.write({(SKIP, str(self._workspace.pair(pair)[0])): True})

    def close(self) -> None:
        self._is_open = False
        self._workspace.changed.set()
        self._thread.join()

    def _open(self) -> Iterator[Question]:
        """Those of the last fit that have not been dealt with since."""
        last, store, catalog = self.round, self._store, self._workspace.catalog
        closing = (ANSWER, VERDICT, SKIP) if self.is_retraining else ()
        for question in last.queue:
            if not any(str(question.place) in store[kind] for kind in closing) and (
                catalog is last.guide.catalog or catalog.row(question.place) is not None
            ):
                yield question

    def _shown_as(self, question: Question) -> dict[str, Any]:
        workspace = self._workspace
        _, first, second = workspace.pair(str(question.place))
        guess = question.guess if question.guess in workspace.relations else None
        return {
            **card(workspace, question.place, question.forward, is_long=True),
            "why": question.why,
            "guess": guess,
            "score": question.score,
            "directions": question.directions,
            "modality": modality_of(first, second, guess or ""),
            "like": [
                {**card(workspace, claim.place, claim.forward), "label": claim.label, **more}
                for claim, more in question.like
            ],
        }

    def _follow(self) -> None:
        while self._workspace.changed.wait() and self._is_open:
            self._workspace.changed.clear()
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
        revision, guide = self._store.revision(*FOLLOWED), workspace.guide

        def fit(_: object) -> Fit | None:
            return guide.fit(workspace.labels(guide.catalog), workspace.schema)

        fitted = workspace.kept("fit", (guide, self._store.revision(*TEACHING)), fit)
        queue = next_questions(workspace, guide, fitted)
        return Round(revision, guide, fitted, queue, time.thread_time() - start)
