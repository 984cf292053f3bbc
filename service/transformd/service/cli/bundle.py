"""Imports transformd's own modules from one file that a compiled wheel holds.

A command loads a few hundred. Searching the folders for each, and checking and opening its cached
bytecode, takes a fifth of a small job's time. hatch_build.py writes the file: the length of an
index, the index, and each module's code.
"""

from __future__ import annotations

import marshal
import os
import sys
from importlib.machinery import ExtensionFileLoader, ModuleSpec, SourceFileLoader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType

_ROOT = __file__.rpartition(os.path.join("transformd", "service"))[0]
_PATH = os.path.join(_ROOT, "transformd", f"modules.{sys.implementation.cache_tag}.bin")


def install() -> None:
    """Does nothing in a checkout, or in a wheel of plain Python."""
    if os.path.exists(_PATH) and not any(isinstance(each, _Finder) for each in sys.meta_path):
        sys.meta_path.insert(0, _Finder())


class _Finder:
    def __init__(self) -> None:
        from mmap import ACCESS_READ, mmap

        with open(_PATH, "rb") as file:
            whole = memoryview(mmap(file.fileno(), 0, access=ACCESS_READ))
        end = 4 + int.from_bytes(whole[:4], "little")
        self._index: dict[str, tuple[str, int, int]] = marshal.loads(whole[4:end])
        """Each module's file, and where its code starts and ends. A compiled one has none."""
        self._code = whole[end:]

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name not in self._index:
            return None
        file, start, end = self._index[name]
        origin = _ROOT + file
        loader = _Loader(name, origin, self._code[start:end]) if end else None
        spec = ModuleSpec(name, loader or ExtensionFileLoader(name, origin), origin=origin)
        spec.has_location, spec.cached = True, _PATH
        if file.endswith("__init__.py"):
            spec.submodule_search_locations = [os.path.dirname(origin)]
        return spec


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, code: memoryview) -> None:
        super().__init__(name, path)
        self._code = code

    def get_code(self, fullname: str) -> CodeType:
        code: CodeType = marshal.loads(self._code)
        return code
