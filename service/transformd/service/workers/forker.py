"""The fork helper: a process that has loaded the engine once, and forks a worker when asked.

multiprocessing has one too, but it needs a socket in TMPDIR, cannot be replaced while it hangs, and
loses track of its children when it dies.
"""

from __future__ import annotations

import asyncio
import ctypes
import os
import signal
import socket
import struct
import subprocess
import sys
import traceback
from contextlib import suppress
from importlib import import_module

_PID = struct.Struct("<i")
_SECONDS_TO_LOAD = 120
_SECONDS_TO_FORK = 5
_PR_SET_CHILD_SUBREAPER = 36


class Forker:
    """The server's end. A helper that has died or hangs is replaced, and its workers live on."""

    def __init__(self, memory_mib: int) -> None:
        self._memory_mib = memory_mib
        self._helper: subprocess.Popen[bytes] | None = None
        self._turn = asyncio.Lock()

    async def fork(self, link: socket.socket, lifeline: int) -> int:
        """Starts a worker on these two descriptors, and gives its process id."""
        async with self._turn:
            try:
                if self._helper is None:
                    await self._start()
                socket.send_fds(self._control, [b"f"], [link.fileno(), lifeline])
                return await self._receive(_SECONDS_TO_FORK)
            except Exception:
                self.stop(patience=0)
                raise

    def stop(self, patience: float = 2) -> None:
        if self._helper:
            self._control.close()
            with suppress(subprocess.TimeoutExpired):
                self._helper.wait(patience)
            self._helper.kill()
            self._helper.wait()
            self._helper = None

    async def _start(self) -> None:
        self._control, theirs = socket.socketpair()
        self._control.setblocking(False)
        # Each worker has one core; a BLAS thread pool would not survive the fork either.
        variables = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
        variables["PYTHONPATH"] = os.pathsep.join(sys.path)
        with theirs:
            self._helper = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(theirs.fileno()), str(self._memory_mib)],
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                env=variables,
                start_new_session=True,  # a signal to the server's group lets it drain
            )
        await self._receive(_SECONDS_TO_LOAD)

    async def _receive(self, seconds: float) -> int:
        async with asyncio.timeout(seconds):
            data = await asyncio.get_running_loop().sock_recv(self._control, _PID.size)
        if not data:
            raise ConnectionError("the fork helper has ended")
        pid: int = _PID.unpack(data)[0]
        return pid


def _help(control: socket.socket, memory_mib: int) -> None:
    """Runs until the server closes `control`."""
    for each in (signal.SIGINT, signal.SIGTERM):  # the server drains, and then ends its workers
        signal.signal(each, signal.SIG_IGN)
    from transformd.service.workers import process

    import_module(f"{__package__}.warm")
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # the kernel reaps them
    if sys.platform == "linux":  # and a killed worker's tools: as process 1, the server would not
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    control.sendall(_PID.pack(os.getpid()))
    while descriptors := socket.recv_fds(control, 1, 2)[1]:
        link, lifeline = descriptors
        if not (pid := os.fork()):
            try:
                control.close()
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                process.serve(socket.socket(fileno=link), lifeline, memory_mib)
            except Exception as error:
                traceback.print_tb(error.__traceback__)  # its message could quote a job
            finally:
                os._exit(0)
        os.close(link)
        os.close(lifeline)
        control.sendall(_PID.pack(pid))
    with suppress(ChildProcessError):
        os.wait()  # for all of them, so that none is left to an init that does not reap


if __name__ == "__main__":
    with suppress(ConnectionError):
        _help(socket.socket(fileno=int(sys.argv[1])), int(sys.argv[2]))
    os._exit(0)
