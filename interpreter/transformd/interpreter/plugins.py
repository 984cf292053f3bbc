"""Loads plugins: installed packages, and files that the operator names. A request never does.

A plugin is a module. Importing it is all there is to loading it, since each declaration registers
itself. Every command pays for this module, so it imports the engine only if there is a plugin.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from types import FrameType

    from transformd.ir.core import DiagnosticError, Location

GROUP = "transformd.plugins"
VARIABLE = "TRANSFORMD_LOAD"
"""More files to load, listed as in PATH. It is also how worker processes learn of `--load`."""


class PluginError(Exception):
    """A plugin cannot be loaded."""


class Plugin(NamedTuple):
    name: str
    """Its entry point's name, or its file's stem."""
    module: str
    """What it declares lies in this module, or in this package."""
    path: str | None = None


loaded: list[Plugin] = []


@cache
def load_all() -> None:
    """Loads the installed plugins, and then the files in `TRANSFORMD_LOAD`."""
    if any(map(_names_group, _entry_point_files())):
        from importlib.metadata import entry_points

        for entry in sorted(entry_points(group=GROUP), key=lambda each: each.name):
            _load(Plugin(entry.name, entry.module.partition(".")[0]), entry.load)
    for path in filter(None, os.environ.get(VARIABLE, "").split(os.pathsep)):
        load_file(path)


def _entry_point_files() -> Iterator[str]:
    """A quick look, since importlib.metadata takes longer to load than a small job to run."""
    for folder in sys.path:
        if os.path.isdir(folder or ".") and os.access(folder or ".", os.R_OK):
            for name in os.listdir(folder or "."):
                if name.endswith((".dist-info", ".egg-info")):
                    yield os.path.join(folder, name, "entry_points.txt")


def _names_group(path: str) -> bool:
    if not os.access(path, os.R_OK):
        return False
    with open(path, "rb") as file:
        return f"[{GROUP}]".encode() in file.read()


def load_file(path: str | os.PathLike[str]) -> None:
    """Loads one Python file, unless it is loaded already."""
    from importlib.util import module_from_spec, spec_from_file_location

    whole = os.path.realpath(path)
    if any(each.path == whole for each in loaded):
        return
    name = os.path.splitext(os.path.basename(path))[0]
    plugin = Plugin(name, f"_transformd_plugin_{len(loaded)}", whole)
    spec = spec_from_file_location(plugin.module, whole) if whole.endswith(".py") else None
    if not (spec and spec.loader and os.path.isfile(whole)):
        fault = "it is not a Python file" if os.path.exists(whole) else "there is no such file"
        raise PluginError(f"cannot load the plugin {os.fspath(path)}: {fault}")
    module, loader = module_from_spec(spec), spec.loader
    sys.modules[plugin.module] = module
    _load(plugin, lambda: loader.exec_module(module))


def _load(plugin: Plugin, run: Callable[[], object]) -> None:
    import transformd.interpreter.ops  # noqa: F401 (so that its names are taken)
    from transformd.ir.define import registry

    try:
        with registry.all_or_nothing():
            run()
            for kind in [*registry.ops.values()]:
                if _is_within(kind.__module__, plugin):
                    _check_syntax(kind)
    except (Exception, SystemExit) as error:
        message = f"cannot load the plugin '{plugin.name}': {_describe(error, plugin)}"
        raise PluginError(message) from error
    loaded.append(plugin)


def _check_syntax(kind: type) -> None:
    """A `syntax` is compiled on first use, which would be in some user's request."""
    from transformd.ir.define import Op
    from transformd.ir.text.syntax_parser import parser_for
    from transformd.ir.text.syntax_printer import printer_for

    assert issubclass(kind, Op)
    try:
        parser_for[kind], printer_for[kind]
    except Exception as error:
        fields = ", ".join(kind.schema.fields)
        message = f"the syntax of '{kind.name}' is wrong at {error}; its fields are: {fields}"
        raise ValueError(message) from error


def files() -> list[str]:
    return [each.path for each in loaded if each.path]


def provider_of(declared: type) -> str | None:
    """The name of the plugin that declares an op or a pass."""
    return next((each.name for each in loaded if _is_within(declared.__module__, each)), None)


def blame(error: Exception, fallback: Location) -> DiagnosticError | None:
    """The diagnostic for an exception that came through a plugin's code, or else None."""
    from transformd.ir.core import DiagnosticError, Operation

    for plugin in loaded:
        if frames := _frames(error, plugin):
            given = [value for frame, _ in frames for value in frame.f_locals.values()]
            return DiagnosticError(
                f"the plugin '{plugin.name}' failed: {_describe(error, plugin)}",
                next((op.location for op in given if isinstance(op, Operation)), fallback),
                "this is a fault in the plugin; one that declines raises `step.fail(...)`",
            )
    return None


def _describe(error: BaseException, plugin: Plugin) -> str:
    from transformd.ir.define.registry import NameTaken

    if isinstance(error, SyntaxError):
        return f"{error.filename}:{error.lineno}: {type(error).__name__}: {error.msg}"
    places = [f"{frame.f_code.co_filename}:{line}: " for frame, line in _frames(error, plugin)]
    text = str(error)
    for each in (*loaded, plugin):
        text = text.replace(f"by {each.module}", f"by {each.path or each.module}")
    kind = "" if isinstance(error, NameTaken) else type(error).__name__
    return "".join(places[-1:]) + ": ".join(filter(None, (kind, text)))


def _frames(error: BaseException, plugin: Plugin) -> list[tuple[FrameType, int]]:
    from traceback import walk_tb

    every = walk_tb(error.__traceback__)
    return [each for each in every if _is_within(each[0].f_globals.get("__name__", ""), plugin)]


def _is_within(module: str, plugin: Plugin) -> bool:
    return module.partition(".")[0] == plugin.module
