"""Runs a review's long jobs in threads of their own, and hands their failures to the page."""

import math
import threading
import time
from collections.abc import Callable

from ..errors import RelxError, WorkerError
from ..util.progress import logger


class Job:
    """Repeats a step of work in a thread, and sleeps while there is none to do.

    step: does a little of the work, and returns False if there was none.
    error: the message for the page, if the last step failed. The job then sleeps until woken.
    """

    def __init__(self, name: str, step: Callable[[], bool]) -> None:
        self.name, self._step = name, step
        self.error: str | None = None
        self.is_open, self._is_stepping, self._n_steps = True, False, 0
        self._woken, self._stepped = threading.Event(), threading.Condition()
        self._thread = threading.Thread(target=self._run, name=f"relx: {name}", daemon=True)

    def start(self) -> None:
        self._woken.set()
        self._thread.start()

    @property
    def is_busy(self) -> bool:
        return self._woken.is_set() or self._is_stepping

    def wake(self) -> None:
        """Have the job look for new work."""
        self._woken.set()

    def raise_failure(self) -> None:
        """Raise if the job is closed, or has failed and is not trying again."""
        if not self.is_open:
            raise WorkerError("The review has stopped.")
        if not self.is_busy and self.error:
            raise WorkerError(self.error)

    def wait_until(self, is_done: Callable[[], bool], timeout: float | None = None) -> None:
        """Wait until a condition holds or the time is up. Raise if the job fails or is closed."""
        deadline = time.monotonic() + (math.inf if timeout is None else timeout)
        while True:
            n_steps = self._n_steps
            if is_done():
                return
            self.raise_failure()
            if (left := deadline - time.monotonic()) <= 0:
                return
            with self._stepped:
                if self._n_steps == n_steps:
                    self._stepped.wait(min(left, 0.2))

    def close(self) -> None:
        """Stop the thread, once it has finished its step."""
        self.is_open = False
        self._woken.set()
        if self._thread.is_alive():
            self._thread.join()

    def _run(self) -> None:
        while self._woken.wait() and self.is_open:
            self._is_stepping = True
            self._woken.clear()
            try:
                if self._step():
                    self._woken.set()
                self.error = None
            except Exception as error:  # the page must hear of it, and the next change may mend it
                if not isinstance(error, RelxError):
                    logger.exception("%s failed", self.name)
                self.error = f"{self.name} failed: {getattr(error, 'cause', error)}"
            with self._stepped:
                self._is_stepping, self._n_steps = False, self._n_steps + 1
                self._stepped.notify_all()
