"""Works through files in order, with a progress bar on a terminal."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from typing import TypeVar

T = TypeVar("T")


def each_outcome(
    work: Callable[[str], T], paths: Sequence[str], at_once: int = 1
) -> Iterator[T | OSError]:
    """A file that cannot be read stops no other. Once the server is lost, it is not asked again."""
    lost: list[OSError] = []

    def attempt(path: str) -> T | OSError:
        try:
            return lost[0] if lost else work(path)
        except OSError as error:
            if error.filename is None:
                lost.append(error)
            return error

    return each_file(attempt, paths, at_once)


def each_file(work: Callable[[str], T], paths: Sequence[str], at_once: int = 1) -> Iterator[T]:
    """More than one at once is for work that waits on a server: the engine needs one thread."""
    with ExitStack() as stack:
        results: Iterator[T] = map(work, paths)
        if at_once > 1 and len(paths) > 1:
            from concurrent.futures import ThreadPoolExecutor

            threads = ThreadPoolExecutor(at_once)
            stack.callback(threads.shutdown, wait=False, cancel_futures=True)
            results = threads.map(work, paths)
        if len(paths) == 1 or not sys.stderr.isatty():
            yield from results
            return
        from rich.console import Console
        from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

        columns = BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
        console = Console(stderr=True, soft_wrap=True)
        bar = Progress(*columns, console=console, transient=True, redirect_stdout=False)
        yield from stack.enter_context(bar).track(results, total=len(paths))
