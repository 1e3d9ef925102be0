"""Processes that run tasks, and that can be killed.

The standard pools cannot kill one worker and go on. Here a task that sticks in a step, or dies in one, is run again
without that step (see `derive.homework.deadline`). No worker outlives its parent.
"""

from __future__ import annotations

import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

from derive import settings
from derive.errors import InputError, NoDerivation
from derive.homework import deadline

_Result = TypeVar("_Result")
_TICK_SECONDS = 0.1


class GaveUp(Exception):
    """A task that could not be finished, and why."""


# The worker's own alarm comes first, since a kill means checking the whole file again.
_GRACE = 1.5


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def is_cheap() -> bool:
    """Whether a worker starts as a copy of this process, with nothing to import."""
    return (multiprocessing.get_start_method(allow_none=True) or multiprocessing.get_all_start_methods()[0]) == "fork"


def _end(pid: int) -> None:
    """Kills a worker, with any process that it has started."""
    with suppress(OSError):
        if sys.platform == "win32":
            os.kill(pid, signal.SIGTERM)
        else:
            os.killpg(pid, signal.SIGKILL)


def _die_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent

    def end_if_orphaned(patience: float | None) -> None:
        if wait([parent.sentinel], patience):
            _end(os.getpid())

    threading.Thread(target=end_if_orphaned, args=(None,), daemon=True).start()
    if deadline.HAS_ALARM:
        # A long match or a huge product starves that thread, but still heeds signals.
        signal.signal(signal.SIGPROF, lambda *_: end_if_orphaned(0))
        signal.setitimer(signal.ITIMER_PROF, _TICK_SECONDS, _TICK_SECONDS)


def _serve(connection: Connection, pulse: deadline.Pulse, collecting: tuple[int, ...]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # A spawned worker would otherwise lose the command's tuning.
    gc.set_threshold(*collecting)
    if sys.platform != "win32":
        os.setpgid(0, 0)
    _die_with_parent()
    with suppress(EOFError, OSError):
        while True:
            task, skipped = connection.recv()
            deadline.watch_through(pulse, skipped)
            connection.send(_outcome(task))


def _outcome(task: Callable[[], Any]) -> Any:
    try:
        return task()
    except (InputError, NoDerivation) as error:
        return GaveUp(str(error))
    except Exception as error:
        return GaveUp(f"it could not be computed ({type(error).__name__})")


@contextmanager
def _interrupts_held(context: Any) -> Iterator[None]:
    """A Ctrl-C must not reach a worker before it ignores them, nor the parent before it knows the worker."""
    if sys.platform == "win32":
        yield
        return
    if context.get_start_method() != "fork":
        # Starting this helper, as the first worker otherwise would, lets interrupts through again.
        resource_tracker.ensure_running()
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@dataclass
class _Attempt:
    number: int
    task: Callable[[], Any]
    task_seconds: float
    skipped: frozenset[int] = frozenset()
    # A first death may be no fault of the task's.
    has_died: bool = False
    seen: tuple[int, bool] = (0, False)
    waited: float = 0

    @property
    def patience(self) -> float:
        if not self.seen[1]:
            return self.task_seconds
        return settings.STEP_SECONDS * (_GRACE if len(self.skipped) < 2 else 0.1)


class _Worker:
    def __init__(self, context: Any) -> None:
        self.pulse = context.RawValue(deadline.Pulse)
        self.connection, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs, self.pulse, gc.get_threshold()), daemon=True)
        self.process.start()
        theirs.close()
        self.attempt: _Attempt | None = None

    def start(self, attempt: _Attempt) -> None:
        self.attempt, attempt.waited = attempt, 0
        self.pulse.block, self.pulse.inside = 0, False
        # A worker that has died shows as such when its answer is read.
        with suppress(OSError):
            self.connection.send((attempt.task, attempt.skipped))

    def is_stuck(self, seconds: float) -> bool:
        assert self.attempt
        now = (self.pulse.block, self.pulse.inside)
        self.attempt.waited = self.attempt.waited + seconds if now == self.attempt.seen else 0
        self.attempt.seen = now
        return self.attempt.waited > self.attempt.patience

    def kill(self) -> None:
        _end(self.process.pid)
        self.process.kill()
        self.process.join()
        self.connection.close()


class Workers:
    """Up to `count` processes, started as tasks need them and kept until the block ends.

    A task is given up after `task_seconds` outside any guarded step.
    """

    def __init__(
        self, count: int = 1, start_method: str | None = None, task_seconds: float = settings.COMMAND_SECONDS
    ) -> None:
        self.count, self.context, self.task_seconds = count, multiprocessing.get_context(start_method), task_seconds
        self.workers: list[_Worker] = []
        # Set from another thread, it ends a run with its tasks undone.
        self.is_stopped = False

    def __enter__(self) -> Workers:
        return self

    def __exit__(self, *_: object) -> None:
        while self.workers:
            self.workers.pop().kill()

    def run(self, tasks: Iterable[Callable[[], _Result]]) -> Iterator[tuple[int, _Result | GaveUp]]:
        """Each task's number and result, as it ends. A task is taken only when a worker is free for it."""
        waiting = (_Attempt(number, task, self.task_seconds) for number, task in enumerate(tasks))
        while not self.is_stopped:
            while len(self._busy) < self.count and (attempt := next(waiting, None)):
                self._start(attempt)
            if not self._busy:
                return
            started = time.monotonic()
            ready = wait([worker.connection for worker in self._busy], _TICK_SECONDS)
            # Time spent asleep or suspended is not held against a step.
            seconds = min(time.monotonic() - started, _TICK_SECONDS)
            for worker in self._busy:
                if worker.connection in ready:
                    yield from self._collect(worker)
                elif worker.is_stuck(seconds):
                    yield from self._retry(worker, died=False)

    @property
    def _busy(self) -> list[_Worker]:
        return [worker for worker in self.workers if worker.attempt]

    def _start(self, attempt: _Attempt) -> None:
        if len(self._busy) == len(self.workers):
            with _interrupts_held(self.context):
                self.workers.append(_Worker(self.context))
        next(worker for worker in self.workers if not worker.attempt).start(attempt)

    def _collect(self, worker: _Worker) -> Iterator[tuple[int, Any]]:
        assert worker.attempt
        try:
            result = worker.connection.recv()
        except (EOFError, OSError):
            yield from self._retry(worker, died=True)
        else:
            number, worker.attempt = worker.attempt.number, None
            yield number, result

    def _retry(self, worker: _Worker, died: bool) -> Iterator[tuple[int, GaveUp]]:
        attempt = worker.attempt
        assert attempt
        worker.kill()
        self.workers.remove(worker)
        block, inside = worker.pulse.block, worker.pulse.inside
        if died and not attempt.has_died:
            attempt.has_died = True
        elif not inside:
            reason = "its worker process died twice" if died else f"it takes more than {attempt.patience:g} seconds"
            yield attempt.number, GaveUp(reason)
            return
        elif len(attempt.skipped) >= settings.MAX_STUCK_STEPS:
            yield attempt.number, GaveUp(f"more than {settings.MAX_STUCK_STEPS} of its steps outlast the time limit")
            return
        else:
            attempt.skipped |= {block}
        self._start(attempt)
