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
    whole = os.path.realpath(path)
    if any(each.path == whole for each in loaded):
        return
    name = os.path.splitext(os.path.basename(path))[0]
    if not (whole.endswith(".py") and os.path.isfile(whole)):
        fault = "it is not a Python file" if os.path.exists(whole) else "there is no such file"
        raise PluginError(f"cannot load the plugin {os.fspath(path)}: {fault}")
    # Under its own name, a later plugin can import it.
    is_free = name.isidentifier() and _origin(name) in (None, whole)
    plugin = Plugin(name, name if is_free else f"_transformd_plugin_{len(loaded)}", whole)
    try:
        _load(plugin, lambda: _execute(plugin.module, whole))
    except PluginError:
        sys.modules.pop(plugin.module, None)  # so that it can be mended and loaded again
        raise


def _origin(module: str) -> str | None:
    """The file that importing `module` would read. None if there is no such module."""
    from importlib.util import find_spec

    if module in sys.modules:
        return os.path.realpath(getattr(sys.modules[module], "__file__", None) or module)
    spec = find_spec(module)
    return os.path.realpath(spec.origin or module) if spec else None


def _execute(name: str, path: str) -> None:
    from importlib.util import module_from_spec, spec_from_file_location

    if name not in sys.modules:
        spec = spec_from_file_location(name, path)
        assert spec and spec.loader
        sys.modules[name] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])


def load_lazy_parts() -> None:
    """Loads what the plugins put off until first use, so that a fault in it shows now."""
    if not loaded:
        return
    from transformd.ir.define import registry

    try:
        registry.load_all()
    except Exception as error:
        suspects = (each for each in loaded if _frames(error, each) or each.module in str(error))
        if plugin := next(suspects, None):
            raise _cannot_load(plugin, error) from error
        raise
    for plugin in loaded:
        _check_syntaxes(plugin)


def _load(plugin: Plugin, run: Callable[[], object]) -> None:
    import transformd.interpreter.ops  # noqa: F401 (so that its names are taken)
    from transformd.ir.core.uniquer import forget_recent
    from transformd.ir.define import registry

    forget_recent()  # it may add a check that an op found valid has not had
    try:
        with registry.all_or_nothing():
            run()
            _check_syntaxes(plugin)
    except PluginError:
        raise
    except (Exception, SystemExit) as error:
        raise _cannot_load(plugin, error) from error
    loaded.append(plugin)


def _cannot_load(plugin: Plugin, error: BaseException) -> PluginError:
    return PluginError(f"cannot load the plugin '{plugin.name}': {_describe(error, plugin)}")


def _check_syntaxes(plugin: Plugin) -> None:
    """A `syntax` is compiled on first use, which would be in some user's request."""
    from transformd.ir.define import registry
    from transformd.ir.text.syntax_parser import parser_for
    from transformd.ir.text.syntax_printer import printer_for

    for kind in [each for each in registry.ops.values() if _is_within(each.__module__, plugin)]:
        try:
            parser_for[kind], printer_for[kind]
        except Exception as error:
            raise PluginError(
                f"cannot load the plugin '{plugin.name}': the syntax of '{kind.name}' is wrong at "
                f"{error}; its fields are: {', '.join(kind.schema.fields) or 'none'}"
            ) from error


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

    if isinstance(error, SyntaxError) and error.filename:  # a NUL byte gives it none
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
