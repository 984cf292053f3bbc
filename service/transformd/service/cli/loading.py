"""`--load FILE.py`, which every command takes."""

from __future__ import annotations

import os
from collections.abc import Sequence

from transformd.interpreter import plugins
from transformd.service.cli import files

HELP = f"Every command takes --load FILE.py, which loads a plugin ({plugins.VARIABLE})."


def load_plugins(arguments: Sequence[str]) -> list[str]:
    """Loads the installed plugins and the named ones. Returns the other arguments."""
    plugins.load_all()
    others, rest = list[str](), iter(arguments)
    for argument in rest:
        flag, equals, path = argument.partition("=")
        if argument == "--":
            others += [argument, *rest]
        elif flag not in ("--load", "-load"):
            others.append(argument)
        elif path := path if equals else next(rest, ""):
            plugins.load_file(path)
        else:
            raise plugins.PluginError("the option '--load' needs a file")
    if paths := plugins.files():
        files.protect(paths)
        os.environ[plugins.VARIABLE] = os.pathsep.join(paths)
    return others
