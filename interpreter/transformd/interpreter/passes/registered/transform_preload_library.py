"""The transform-preload-library pass. It opens no file: its paths name the request's libraries."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from transformd.interpreter.engine import Step
from transformd.interpreter.passes import options
from transformd.interpreter.passes.declare import Pass
from transformd.interpreter.passes.pipeline import Stage
from transformd.ir.core import Operation, Unsupported


class PreloadLibraryPass(Pass, name="transform-preload-library"):
    """Makes the named sequences of libraries known to the passes after it."""

    transform_library_paths: tuple[str, ...] = ()

    def run(self, step: Step, op: Operation) -> None:
        libraries = step.interpreter.libraries
        for path in self.transform_library_paths:
            names = libraries_at(path, libraries.waiting)
            if not names:
                advice = "the pass opens no file: send it in `libraries`, under that name"
                raise Unsupported(f"there is no library '{path}'", op.location, advice)
            for name in names:
                libraries.load(name)


def libraries_at(path: str, names: Collection[str]) -> list[str]:
    """A folder stands for the .mlir files directly in it."""
    if path in names:
        return [path]
    from pathlib import PurePath

    folder = PurePath(path)
    return sorted(n for n in names if n.endswith(".mlir") and PurePath(n).parent == folder)


def preloaded_paths(stages: Sequence[Stage]) -> Iterator[str]:
    for stage in stages:
        if stage.inner is not None:
            yield from preloaded_paths(stage.inner)
        elif stage.name == PreloadLibraryPass.name:
            paths = stage.options.get("transform-library-paths", "")
            yield from options.read(tuple[str, ...], paths)


def without_preloading(stages: Sequence[Stage], names: Collection[str]) -> list[Stage]:
    """For an engine that has loaded the libraries called `names` already."""
    return [
        stage._replace(inner=stage.inner and without_preloading(stage.inner, names))
        for stage in stages
        if stage.name != PreloadLibraryPass.name
        or not all(libraries_at(path, names) for path in preloaded_paths([stage]))
    ]
