"""Lets a command tidy up when it is told to end."""

from __future__ import annotations

import signal
from contextlib import contextmanager, suppress

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


class Ended(KeyboardInterrupt):
    def __init__(self, number: int) -> None:
        self.number = number


def _raise(number: int, _: object) -> None:
    raise Ended(number)


@contextmanager
def ending_as_ctrl_c() -> Iterator[None]:
    """For work that has files to remove or to save. Elsewhere a handler would only delay the end.

    A signal that is ignored, as under `nohup`, stays so.
    """
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    taken = []
    try:
        with suppress(ValueError):  # only the main thread has handlers
            for number in (each for each in numbers if signal.getsignal(each) == signal.SIG_DFL):
                signal.signal(number, _raise)
                taken.append(number)
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)
