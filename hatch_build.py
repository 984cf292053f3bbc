"""Compiles the hot modules of a wheel with mypyc. The same source runs as plain Python.

TRANSFORMD_COMPILE=0 leaves them as they are, and so does a machine with no C compiler.
"""

from __future__ import annotations

import marshal
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

SOURCE_FOLDERS = ("ir", "interpreter", "service")
_LIBRARY = sysconfig.get_config_var("EXT_SUFFIX")

_SETUP = """
import os
import sys
from concurrent.futures import ThreadPoolExecutor

from mypyc.build import mypycify
from setuptools import setup
from setuptools.command.build_ext import build_ext


class InParallel(build_ext):
    def build_extensions(self):
        if not getattr(self.compiler, "initialized", True):
            self.compiler.initialize()  # MSVC's would on first use, in several threads at once
        compile = self.compiler.compile

        def compile_each(sources, **options):
            jobs = [pool.submit(compile, [source], **options) for source in sources]
            return [name for job in jobs for name in job.result()]

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            self.compiler.compile, self.parallel = compile_each, True
            super().build_extensions()


flags = ["--explicit-package-bases", "--no-site-packages", "--ignore-missing-imports"]
extensions = mypycify(
    [*flags, "--follow-imports=silent", *{files!r}],
    opt_level="1",
    debug_level="0",
    multi_file=True,
    group_name="transformd.ir.hot",
)
for each in extensions:
    each.include_dirs.append("build/transformd/ir")  # where mypyc puts the group's headers
    if sys.platform == "linux":  # direct calls, and fewer symbols to look up at each start
        each.extra_compile_args = [*each.extra_compile_args, "-fvisibility=hidden", "-fno-plt"]
setup(name="transformd", packages=[], ext_modules=extensions, cmdclass={{"build_ext": InParallel}})
"""


class CompileHotModules(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.scratch = tempfile.TemporaryDirectory()
        if version == "editable" or os.environ.get("TRANSFORMD_COMPILE") == "0":
            return
        if not _has_compiler():
            self.app.display_warning("no C compiler or no Python.h: transformd stays plain Python")
            return
        built = _compile(Path(self.root), self.config["modules"], Path(self.scratch.name))
        bundle(built.parent, built)
        for file in (*built.rglob(f"*{_LIBRARY}"), *built.rglob("*.bin")):
            build_data["force_include"][str(file)] = str(file.relative_to(built))
        build_data.update(pure_python=False, infer_tag=True)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()


def _has_compiler() -> bool:
    if sys.platform == "win32":  # MSVC is not on PATH: setuptools finds it through vswhere too
        programs = os.environ.get("PROGRAMFILES(X86)", "")
        vswhere = Path(programs, "Microsoft Visual Studio", "Installer", "vswhere.exe")
        tools = "ARM64" if sysconfig.get_platform() == "win-arm64" else "x86.x64"
        component = f"Microsoft.VisualStudio.Component.VC.Tools.{tools}"
        question = [str(vswhere), "-nologo", "-products", "*", "-requires", component]
    else:  # macOS has a `cc` even with no compiler behind it
        compiler = os.environ.get("CC") or sysconfig.get_config_var("CC") or "cc"
        question = [*shlex.split(compiler), "--version"]
    if not (shutil.which(question[0]) and Path(sysconfig.get_path("include"), "Python.h").exists()):
        return False
    answer = subprocess.run(question, capture_output=True)
    return answer.returncode == 0 and bool(answer.stdout.strip())


def _compile(root: Path, modules: list[str], scratch: Path) -> Path:
    """Works on a copy, so that no library is left in the checkout to hide a later edit."""
    for folder in SOURCE_FOLDERS:
        shutil.copytree(root / folder, scratch, dirs_exist_ok=True)
    files = [f"transformd/{module.replace('.', '/')}.py" for module in modules]
    (scratch / "setup.py").write_text(_SETUP.format(files=files))
    command = [sys.executable, "setup.py", "--quiet", "build_ext", "--build-lib", "built"]
    subprocess.run(command, cwd=scratch, check=True)
    return scratch / "built"


def bundle(sources: Path, built: Path) -> None:
    """Writes the file that `transformd.service.cli.bundle` reads."""
    index: dict[str, tuple[str, int, int]] = {}
    code = bytearray()
    for source in sorted((sources / "transformd").rglob("*.py")):
        file = source.relative_to(sources)
        name = ".".join(file.with_suffix("").parts).removesuffix(".__init__")
        library = file.with_suffix(_LIBRARY)
        if (built / library).exists():
            index[name] = str(library), 0, 0
            continue
        start = len(code)
        code += marshal.dumps(compile(source.read_bytes(), file, "exec", dont_inherit=True))
        index[name] = str(file), start, len(code)
    head = marshal.dumps(index)
    target = built / "transformd" / f"modules.{sys.implementation.cache_tag}.bin"
    target.write_bytes(len(head).to_bytes(4, "little") + head + code)
