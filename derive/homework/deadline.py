"""The last resort, should counted work fail to stop a step."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from mpmath import mp
from sympy.core.cache import clear_cache

from derive import settings


class Overdue(BaseException):
    """No handler of ordinary errors may swallow it."""


@contextmanager
def deadline() -> Iterator[None]:
    if not hasattr(signal, "setitimer") or threading.current_thread() is not threading.main_thread():
        yield
        return

    def interrupt(*_: object) -> None:
        raise Overdue

    precision, handler = mp.prec, signal.signal(signal.SIGALRM, interrupt)
    signal.setitimer(signal.ITIMER_REAL, settings.STEP_SECONDS)
    try:
        yield
    except Overdue:
        # An interruption can leave half-made results behind.
        clear_cache()
        mp.prec = precision
        raise
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, handler)
