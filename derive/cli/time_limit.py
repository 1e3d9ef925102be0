"""The last resort, should counted work ever fail to stop a derivation. Nothing has been written by then."""

import _thread
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from derive import settings
from derive.errors import NoDerivation
from derive.homework.deadline import Overdue, alarm, can_interrupt


@contextmanager
def time_limit() -> Iterator[None]:
    try:
        with (alarm if can_interrupt() else _timer)(settings.COMMAND_SECONDS):
            yield
    except Overdue:
        raise NoDerivation(f"it takes longer than the limit of {settings.COMMAND_SECONDS} seconds") from None


@contextmanager
def _timer(seconds: float) -> Iterator[None]:
    """For Windows, which has no alarm. It cannot break into one vast product, as an alarm can."""
    rung = threading.Event()

    def ring() -> None:
        rung.set()
        _thread.interrupt_main()

    timer = threading.Timer(seconds, ring)
    timer.start()
    try:
        yield
    except KeyboardInterrupt:
        if rung.is_set():
            raise Overdue from None
        raise
    finally:
        timer.cancel()
