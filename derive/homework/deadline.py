"""The last resort, should counted work fail to stop a step.

An alarm interrupts the block. In a worker, each guarded block is also counted where the parent can see it. The parent
kills a worker that no alarm could stop, and has another do the task again without that block.
"""

import ctypes
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import TypeVar

from derive import settings
from derive.errors import InputError

HAS_ALARM = hasattr(signal, "setitimer")
_Result = TypeVar("_Result")


class Overdue(BaseException):
    """No handler of ordinary errors may swallow it."""


class Pulse(ctypes.Structure):
    """How many blocks of its task a worker has entered, and whether it is still in the last."""

    _fields_ = [("block", ctypes.c_long), ("inside", ctypes.c_bool)]


_watched: tuple[Pulse, frozenset[int]] | None = None


def watch_through(pulse: Pulse, skipped: frozenset[int]) -> None:
    """Starts a task in a worker. The `skipped` blocks are those that it stuck in before."""
    global _watched
    _watched = (pulse, skipped)


def deadline() -> AbstractContextManager[None]:
    return _counted(*_watched) if _watched else _alarmed()


def guarded(action: Callable[[], _Result], otherwise: Callable[[str], _Result]) -> _Result:
    """Whatever goes wrong with one formula costs only that formula."""
    try:
        with deadline():
            return action()
    except Overdue:
        return otherwise("it takes longer than the limit for one step")
    except InputError as error:
        return otherwise(error.message)
    except Exception as error:
        return otherwise(f"it could not be computed ({type(error).__name__})")


@contextmanager
def _counted(pulse: Pulse, skipped: frozenset[int]) -> Iterator[None]:
    pulse.block += 1
    if pulse.block in skipped:
        raise Overdue
    pulse.inside = True
    try:
        with _alarmed():
            yield
    finally:
        pulse.inside = False


def can_interrupt() -> bool:
    return HAS_ALARM and threading.current_thread() is threading.main_thread()


@contextmanager
def alarm(seconds: float) -> Iterator[None]:
    """Raises `Overdue` in a block that outlasts its time. Any alarm of the caller's is put off meanwhile."""

    def interrupt(*_: object) -> None:
        raise Overdue

    handler = signal.signal(signal.SIGALRM, interrupt)
    pending = signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, handler or signal.SIG_DFL)
        if any(pending):
            signal.setitimer(signal.ITIMER_REAL, *pending)


@contextmanager
def _alarmed() -> Iterator[None]:
    from mpmath import mp

    precision = mp.prec
    try:
        with alarm(settings.STEP_SECONDS) if can_interrupt() else nullcontext():
            yield
    except Overdue:
        from sympy.core.cache import clear_cache

        # An interruption can leave half-made results behind.
        clear_cache()
        mp.prec = precision
        raise
