"""Spreads a command's work over the cores."""

from __future__ import annotations

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager


@contextmanager
def process_pool(count: int) -> Iterator[ProcessPoolExecutor]:
    """Forks, where there are any. They end in silence when the command does, however it ends."""
    method = "fork" if "fork" in multiprocessing.get_all_start_methods() else None
    pool = ProcessPoolExecutor(count, multiprocessing.get_context(method), _follow_the_command)
    try:
        if method:  # Python drops a Ctrl-C that comes during a fork, so it is held back
            before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
            try:
                pool.submit(int)  # the first job starts all of them
            finally:
                signal.pthread_sigmask(signal.SIG_SETMASK, before)
        yield pool
    except BaseException as error:
        pool.shutdown(wait=False, cancel_futures=True)
        if isinstance(error, BrokenProcessPool):
            raise OSError("one of its processes was killed, perhaps for lack of memory") from None
        raise
    pool.shutdown()


def _follow_the_command() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_after_parent, daemon=True).start()


def _exit_after_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)
