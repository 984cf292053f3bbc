"""`--load FILE.py`, which every command takes."""

from __future__ import annotations

import os
from collections.abc import Sequence

from transformd.interpreter import plugins
from transformd.service.cli import files

HELP = f"Every command takes --load FILE.py, which loads a plugin ({plugins.VARIABLE})."


def split_loads(arguments: Sequence[str]) -> tuple[list[str], list[str]]:
    """The files that `--load` names, and the other arguments."""
    paths, others, rest = list[str](), list[str](), iter(arguments)
    for argument in rest:
        flag, equals, path = argument.partition("=")
        if argument == "--":
            others += [argument, *rest]
        elif flag in ("--load", "-load"):
            paths.append(path if equals else next(rest, ""))
        else:
            others.append(argument)
    return paths, others


def load_plugins(arguments: Sequence[str]) -> list[str]:
    """Loads the installed plugins and the named ones. Returns the other arguments."""
    named, others = split_loads(arguments)
    if "" in named:
        raise plugins.PluginError("the option '--load' needs a file")
    plugins.load_all()
    for path in named:
        plugins.load_file(path)
    if paths := plugins.files():
        files.protect(paths)
        os.environ[plugins.VARIABLE] = os.pathsep.join(paths)
    return others
