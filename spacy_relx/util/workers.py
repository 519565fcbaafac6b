"""Runs tasks in this process, in several processes, or on a Dask cluster."""

import multiprocessing
import os
import signal
import sys
import threading
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, NamedTuple, TypeVar

from ..errors import ConfigError, WorkerError, warn
from .extras import require

Shared = TypeVar("Shared")
Task = TypeVar("Task")
Result = TypeVar("Result")

# The tasks in flight for each worker: enough to keep it busy, and few enough to bound memory.
TASKS_AHEAD = 3
# How long a cluster that has lost its last worker is given to restart one, in seconds.
RESTART_SECONDS = 20
_PREFIX = "relx-"

#: In a worker: what the tasks of each job share.
_shared: dict[str, Any] = {}
# A Dask worker may have threads, and a spaCy pipeline must not be run by two.
_one_at_a_time = threading.Lock()


class _Pool(NamedTuple):
    """A running set of workers.

    submit: starts a call, and returns its future.
    result: waits for a future, and returns its value.
    """

    submit: Callable[..., Any]
    result: Callable[[Any], Any]
    n_workers: Callable[[], int]


@dataclass(frozen=True)
class Workers:
    """Says where tasks run, and runs them there.

    n_process: the number of local processes. With 1, tasks run in this one.
    scheduler: the address of a Dask scheduler, whose workers then run the tasks.
    """

    n_process: int = 1
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.scheduler is not None:
            require("distributed")
            if self.n_process > 1:
                raise ConfigError(
                    "Leave out --n-process: with --scheduler, the cluster decides it."
                )

    @property
    def are_elsewhere(self) -> bool:
        return self.n_process > 1 or self.scheduler is not None

    def map(
        self, function: Callable[[Shared, Task], Result], shared: Shared, tasks: Iterable[Task]
    ) -> Iterator[Result]:
        """Yield `function(shared, task)` for each task, in order.

        shared: is sent to each worker once. No worker is started if there is no task.
        """
        tasks = iter(tasks)
        if not self.are_elsewhere:
            yield from (function(shared, task) for task in tasks)
        elif first := list(islice(tasks, 1)):
            job, under_way = f"{_PREFIX}{uuid.uuid4().hex}", deque[Any]()
            start = self._processes if self.scheduler is None else self._cluster
            with start(job, shared) as pool:
                for task in chain(first, tasks):
                    under_way.append(pool.submit(_run, job, function, task))
                    while len(under_way) > TASKS_AHEAD * pool.n_workers():
                        yield pool.result(under_way.popleft())
                while under_way:
                    yield pool.result(under_way.popleft())

    @contextmanager
    def _processes(self, job: str, shared: object) -> Iterator[_Pool]:
        pool = ProcessPoolExecutor(self.n_process, initializer=_start, initargs=(job, shared))
        try:
            yield _Pool(pool.submit, Future.result, lambda: self.n_process)
        except BrokenProcessPool:
            cause = "A process was killed, perhaps for lack of memory. Try a lower --n-process."
            raise WorkerError(cause) from None
        finally:
            pool.shutdown(cancel_futures=True)

    @contextmanager
    def _cluster(self, job: str, shared: object) -> Iterator[_Pool]:
        """Connect to the cluster for one job.

        `shared` is sent in a plugin, which also reaches workers that join later or are restarted.
        """
        dask = require("distributed")

        class Job(dask.WorkerPlugin):  # type: ignore[name-defined]
            def setup(self, worker: object) -> None:
                _share(job, shared)

            def teardown(self, worker: object) -> None:
                _forget(job)

        try:
            client = dask.Client(self.scheduler, set_as_default=False)
        except (OSError, ValueError) as error:
            raise WorkerError(f"No Dask scheduler answers. {error}", self.scheduler) from None

        def submit(*call: Any) -> Any:
            return client.submit(_call, _Opaque(call), key=f"{job}-{uuid.uuid4().hex}")

        plugin = f"{_PREFIX}{client.id}"
        with client:
            try:
                for abandoned in client.run_on_scheduler(_abandoned_jobs):
                    client.unregister_worker_plugin(abandoned)
                client.register_plugin(Job(), name=plugin)
                watch = _ClusterWatch(client, self.scheduler)
                yield _Pool(submit, watch.result, lambda: max(watch.n_workers(), 1))
            except (dask.KilledWorker, dask.CancelledError, OSError) as error:
                raise WorkerError(f"The cluster gave up: {error}.", self.scheduler) from None
            finally:
                with suppress(OSError):  # the scheduler has just gone, and the job with it
                    if client.status == "running":
                        client.unregister_worker_plugin(plugin)


@dataclass
class _ClusterWatch:
    """Waits for results, and notices when no worker is left to give them, which Dask does not."""

    client: Any
    address: str | None
    _last_seen: float | None = None

    def n_workers(self) -> int:
        if number := len(self.client.nthreads()):
            self._last_seen = time.monotonic()
        return number

    def result(self, future: Any) -> Any:
        timeout, is_announced = 1.0, False
        while True:
            try:
                return future.result(timeout=timeout)
            except TimeoutError:
                if future.status == "error":  # the task itself raised the TimeoutError
                    return future.result()
            if self.n_workers():
                timeout *= 2 if future.done() else 1  # a large result takes long to arrive
            elif self._last_seen and time.monotonic() - self._last_seen > RESTART_SECONDS:
                cause = f"The cluster lost its last worker, and none came in {RESTART_SECONDS} s."
                raise WorkerError(f"{cause} Start one again.", self.address)
            elif not is_announced:
                # The first worker may be in a batch system's queue, so that wait has no end.
                warn(f"The cluster at {self.address} has no worker. Waiting for one.")
                is_announced = True


@dataclass(frozen=True)
class _Opaque:
    """Wraps a call, since Dask would otherwise search its lists and dicts for further tasks."""

    call: tuple[Any, ...]


def _abandoned_jobs(dask_scheduler: Any) -> list[str]:
    """Return the plugins of clients that were killed. Each keeps a pipeline on every worker."""
    ours = (name for name in dask_scheduler.worker_plugins if name.startswith(_PREFIX))
    return [name for name in ours if name.removeprefix(_PREFIX) not in dask_scheduler.clients]


def _call(task: _Opaque) -> Any:
    return task.call[0](*task.call[1:])


def _start(job: str, shared: object) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to deal with
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _share(job, shared)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _share(job: str, shared: object) -> None:
    """Keep a job's shared object in this worker, and limit the worker to one thread."""
    from threadpoolctl import threadpool_limits

    os.environ["OMP_NUM_THREADS"] = "1"  # each core has a worker of its own
    threadpool_limits(1)
    if torch := sys.modules.get("torch"):  # its own pool of threads would hang after a fork
        torch.set_num_threads(1)
    _shared[job] = shared


def _forget(job: str) -> None:
    _shared.pop(job, None)


def _run(job: str, function: Callable[[Any, Any], Any], task: object) -> Any:
    with _one_at_a_time:
        return function(_shared[job], task)
