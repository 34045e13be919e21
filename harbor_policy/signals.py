"""The signals that ask a program to stop."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

_STOPPING = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


def exit_on_signals() -> None:
    """Makes SIGTERM and SIGHUP unwind as Ctrl-C does, so that workers and temporary files are cleared away.

    A signal that is already ignored, as under `nohup`, stays so.
    """
    for number in _STOPPING:
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _exit)


def _exit(number: int, _frame: object) -> NoReturn:
    raise SystemExit(128 + number)


@contextmanager
def signals_held() -> Iterator[None]:
    """Puts them off until the block ends. A process that is started within it inherits the mask."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, _STOPPING)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
