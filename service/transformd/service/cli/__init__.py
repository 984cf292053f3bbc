"""The `transformd` command. Each subcommand is a module, imported only when it is the one run."""

from __future__ import annotations

import gc
import os
import sys
from contextlib import suppress

from transformd.service.cli import files
from transformd.service.cli.exit_codes import BAD_USAGE, INTERRUPTED, NO_VERDICT

# `opt --server` passes through here, and has no time for `typing` or the engine.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_OBJECTS_BEFORE_COLLECTING = 4_000_000
_COMMANDS = {
    "run": "run a script on a payload",
    "opt": "a drop-in for mlir-opt",
    "test": "run lit-style test files",
    "compare": "run files through both engines, and show where they differ",
    "check": "compare what two payloads compute",
    "exec": "run a function with NumPy",
    "sweep": "run a script over knob values and targets",
    "compile": "compile to a shared library, an object file or assembly",
    "bench": "time a schedule, beside the unscheduled payload and NumPy",
    "tune": "search for the fastest schedule",
    "schedules": "print the library of schedules",
    "target": "describe this machine as a target",
    "ops": "list the supported ops",
    "serve": "start the HTTP service",
}


def script() -> int:
    """The `transformd` program."""
    # Modules and IR live until the end, so collecting before then, or at exit, is waste.
    if sys.argv[1:2] != ["serve"]:
        gc.set_threshold(_OBJECTS_BEFORE_COLLECTING, 1, 1)
    if sys.stderr is None:  # `print` would send the diagnostics to standard output
        sys.stderr = open(os.devnull, "w", errors="replace")  # noqa: SIM115 (it lasts to the end)
    command = "".join(sys.argv[1:2])
    try:
        try:
            status = main()
        except SystemExit as end:
            if not isinstance(end.code, int):
                raise
            status = end.code
        except OSError as error:
            status = _fail(command, error)
        return _flushed(command, status)
    except KeyboardInterrupt as interrupt:
        return _end_as_interrupted(interrupt)
    finally:
        gc.freeze()


def _flushed(command: str, status: int) -> int:
    """Left to Python, a closed pipe or a full disk gives "Exception ignored", and code 120."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError as error:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
            if status != _code_for(command, error):  # or it has been told
                status = _fail(command, error)
    return status


def _end_as_interrupted(interrupt: KeyboardInterrupt) -> int:
    """By the signal itself, or a shell's loop would go on to its next file."""
    import signal

    from transformd.service.cli.signals import Ended

    number = interrupt.number if isinstance(interrupt, Ended) else signal.SIGINT
    if os.name == "posix":
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)
    return INTERRUPTED


def _run(command: str, arguments: Sequence[str]) -> int:
    files.forget_inputs()
    try:
        if command == "opt" and _may_have_a_server(arguments):
            from transformd.service.cli import remote_opt

            if (status := remote_opt.attempt(arguments)) is not None:
                return status
        return _run_here(command, arguments)
    except (OSError, files.Clash) as error:
        return _fail(command, error)


def _may_have_a_server(arguments: Sequence[str]) -> bool:
    return "TRANSFORMD_SERVER" in os.environ or any("-server" in each for each in arguments)


def _fail(command: str, error: Exception) -> int:
    with suppress(OSError):
        print(f"transformd {command}: {error}", file=sys.stderr)
    return _code_for(command, error)


def _code_for(command: str, error: Exception) -> int:
    if command == "opt":
        return 1  # mlir-opt has one code for every fault
    return NO_VERDICT if isinstance(error, OSError) else BAD_USAGE


def _run_here(command: str, arguments: Sequence[str]) -> int:
    from importlib import import_module

    from transformd.service.cli import bundle

    bundle.install()

    from transformd.interpreter.plugins import PluginError, load_lazy_parts
    from transformd.service.cli import loading

    try:
        arguments = loading.load_plugins(arguments)
        if command in ("ops", "serve"):
            load_lazy_parts()
        status: int = import_module(f"{__name__}.{command}").main(arguments)
        if command == "opt" and {"-h", "-help", "--help"} & {*arguments}:
            print(f"\n{loading.HELP}")
    except PluginError as error:
        return _fail(command, error)
    except ValueError as error:
        from pydantic import ValidationError

        from transformd.service.decoding import describe

        if not isinstance(error, ValidationError):
            raise
        return _fail(command, ValueError(describe(error.errors())))  # past a bound of the API
    except SystemExit as end:
        if not end.code and {"-h", "--help"} & {*arguments}:
            print(f"\n{loading.HELP}")
        raise
    return status


def main(arguments: Sequence[str] | None = None) -> int:
    # The check multiplies small matrices, where more threads only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    command, *rest = (sys.argv[1:] if arguments is None else arguments) or [""]
    if command in _COMMANDS:
        return _run(command, rest)
    if command == "--version":
        from importlib.metadata import version

        from transformd.ir.core import operation

        build = "plain Python" if operation.__file__.endswith(".py") else "compiled"
        print(f"transformd {version('transformd')} ({build})")
        return 0
    from transformd.service.cli import loading

    is_asked_for = command in ("-h", "--help")
    lines = [f"  {name:10} {summary}" for name, summary in _COMMANDS.items()]
    usage = ["usage: transformd COMMAND [--help]", "", "commands:", *lines]
    usage += ["", loading.HELP]
    print(*usage, sep="\n", file=sys.stdout if is_asked_for else sys.stderr)
    return 0 if is_asked_for else 2
