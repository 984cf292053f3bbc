"""From IR to LLVM IR, assembly, an object file or a shared library."""

from __future__ import annotations

import re
from collections import Counter
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Literal

from transformd.interpreter import api
from transformd.ir.core import (
    FALSE,
    I1,
    UNIT,
    ArrayAttr,
    DiagnosticError,
    DictionaryAttr,
    Operation,
    StringAttr,
)
from transformd.ir.core.symbols import symbol_name
from transformd.ir.dialects import builtin, func, gpu, linalg
from transformd.ir.dialects.linalg.structured import TENSORS
from transformd.ir.text import print_ir
from transformd.service.delegation import engines
from transformd.service.delegation.engines import Program
from transformd.service.native import CompileError, narrow_vectors, nests, splats, stack, threads
from transformd.service.native.toolchain import Toolchain, describe

if TYPE_CHECKING:
    from transformd.service.native.function import Function

Kind = Literal["so", "o", "s", "ll"]

FORALL_PASS = "scf-forall-to-for"
# The builtin engine runs these two parts, since mlir-opt's own passes can change results.
_TO_BUFFERS = """\
symbol-dce,
convert-elementwise-to-linalg,
func.func(lower-vector-mask),
eliminate-empty-tensors,
one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops \
function-boundary-type-conversion=identity-layout-map},
canonicalize, cse, canonicalize,
func.func(buffer-loop-hoisting, promote-buffers-to-stack),
buffer-deallocation-pipeline,
convert-bufferization-to-memref"""
_TO_BRANCHES = f"""\
{FORALL_PASS},
convert-linalg-to-loops,
func.func(lower-vector-mask, lower-vector-multi-reduction),
convert-vector-to-scf{{full-unroll}},
expand-strided-metadata,
lower-affine,
convert-scf-to-cf"""
PIPELINE = f"""\
{_TO_BUFFERS},
{_TO_BRANCHES},
convert-complex-to-standard,
math-expand-ops{{ops=clampf}}, convert-math-to-funcs{{min-width-of-fpowi-exponent=33}},
convert-scf-to-cf,
convert-vector-to-llvm{{vector-contract-lowering=outerproduct}},
convert-math-to-llvm, convert-math-to-libm,
convert-vector-to-llvm,
convert-to-llvm,
reconcile-unrealized-casts
"""
WRITABLE = "bufferization.writable"

_DECOMPOSING = """\
!op = !transform.any_op
!pack = !transform.op<"linalg.pack">
!unpack = !transform.op<"linalg.unpack">
transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
  %softmaxes = transform.structured.match ops{["linalg.softmax"]} in %root : (!op) -> !op
  %parts = transform.structured.decompose_interface %softmaxes : (!op) -> !op
  %packs = transform.structured.match ops{["linalg.pack"]} in %root : (!op) -> !pack
  %p:3 = transform.structured.lower_pack %packs : (!pack)
    -> (!transform.op<"tensor.pad">, !transform.op<"tensor.expand_shape">,
        !transform.op<"linalg.transpose">)
  %unpacks = transform.structured.match ops{["linalg.unpack"]} in %root : (!op) -> !unpack
  %u:4 = transform.structured.lower_unpack %unpacks : (!unpack)
    -> (!transform.op<"tensor.empty">, !transform.op<"linalg.transpose">,
        !transform.op<"tensor.collapse_shape">, !transform.op<"tensor.extract_slice">)
  transform.yield
}
"""
_NO_PLACEMENT = "define internal void @transformd.place(ptr %attributes) { ret void }\n"
_COPY_DECLARATION = re.compile(r"^declare void @memrefCopy\(.*$", re.MULTILINE)
_OUTLINED = re.compile(rf"^define (void @{re.escape(threads.TASK)}.*) \{{$", re.MULTILINE)
_CPU = re.compile(r"(?:([\w.]+(?:-[\w.]+)+):)?(\w[\w.-]*)", re.ASCII)
_BFLOAT = re.compile(r"(?<![@%.\w])bfloat\b")
_LEFT_OVER = re.compile(r"not found for custom op '([\w.]+)'.*\n(.*)")
_INLINE_ASSEMBLY = re.compile(r'\basm (?:[a-z]+ )*"')


class Compiler:
    """`cpu` is LLVM's name for one, after `TRIPLE:` if it is of another architecture."""

    def __init__(
        self,
        mlir_opt: Program | str | None = None,
        *,
        threads: int = 1,
        cpu: str = "native",
        pipeline: str | None = None,
        is_for_strangers: bool = False,
    ) -> None:
        named = _CPU.fullmatch(cpu)
        if not named or threads < 1:
            raise CompileError(f"'{cpu}' is not the name of a CPU" if threads > 0 else "no threads")
        given = mlir_opt if isinstance(mlir_opt, Program) else None
        self.tools = Toolchain(mlir_opt.path if isinstance(mlir_opt, Program) else mlir_opt)
        self.other_engine = given or Program(self.tools.mlir_opt, None)
        self.threads = threads
        self._is_for_strangers = is_for_strangers
        self.triple, self._cpu = named.groups()
        self.pipeline = _without_anchor(PIPELINE if pipeline is None else pipeline)
        if stray := re.search(r"[^ -~]", self.pipeline):
            raise CompileError(f"the pipeline holds the character {stray[0]!a}, which no pass has")
        if threads > 1 and FORALL_PASS not in self.pipeline:
            raise CompileError(f"for threads, the pipeline needs {FORALL_PASS} after bufferizing")

    @property
    def cpu(self) -> str:
        if self._cpu != "native":
            return self._cpu
        found = re.search(r"Host CPU: (\w\S*)", describe(self.tools.require("llc")))
        return found[1] if found else "generic"

    @property
    def _target(self) -> str:
        if self.triple:
            return str(self.triple)
        host = re.search(r"Default target: (\S+)", describe(self.tools.require("llc")))
        return host[1] if host else ""

    def read(self, ir: str) -> Operation:
        """mlir-opt respells the ops of dialects that are not built in."""
        try:
            return api.read(ir, "payload")
        except DiagnosticError:
            generic = self._opt(ir, "--mlir-print-op-generic")
        try:
            return api.read(generic, "payload")
        except DiagnosticError as error:
            raise CompileError(str(error)) from error

    def emit(self, ir: str, kind: Kind, only: str | None = None) -> bytes:
        """With `only`, that function and what it calls: the others may need missing symbols."""
        # Without a triple, opt knows of no vector registers.
        machine = [f"-mcpu={self._cpu}", *([f"-mtriple={self._target}"] if self._target else [])]
        opt, llc = self.tools.require("opt"), self.tools.require("llc")
        as_text = ["-S"] if kind == "ll" else []
        code = self.tools.run(opt, "-O3", *machine, *as_text, given=self._lower(ir, only))
        if kind == "ll":
            return code
        form = f"-filetype={'asm' if kind == 's' else 'obj'}"
        code = self.tools.run(llc, "-O3", "-relocation-model=pic", form, *machine, given=code)
        return self._link(code) if kind == "so" else code

    def load(self, ir: str, function: str | None = None) -> Function:
        from transformd.service.native.function import Function
        from transformd.service.native.signatures import entry_point, signature_of

        signature = signature_of(entry_point(self.read(ir), function))
        with TemporaryDirectory(prefix="transformd-") as folder:
            library = Path(folder, "kernel.so")
            library.write_bytes(self.emit(ir, "so", signature.name))
            return Function(str(library), signature)

    def _link(self, code: bytes) -> bytes:
        if self.triple:
            raise CompileError(f"linking is for this machine: ask for a .o for {self.triple}")
        with TemporaryDirectory(prefix="transformd-") as folder:
            source, library = Path(folder, "kernel.o"), Path(folder, "kernel.so")
            source.write_bytes(code)
            # Without -Bsymbolic, a call to the payload's own @exp would reach the C library's.
            own_first = [] if "apple" in describe(self.tools.require("llc")) else ["-Wl,-Bsymbolic"]
            flags = ["-shared", *own_first, "-o", str(library), str(source), "-lm", "-pthread"]
            self.tools.run(self.tools.linker(), *flags)
            return library.read_bytes()

    def _lower(self, ir: str, only: str | None) -> bytes:
        root, passes = self._prepared(ir, only), self.pipeline
        is_default = passes == _without_anchor(PIPELINE)
        if is_default and any(isinstance(op, gpu.Launch) for op in root.walk()):
            raise CompileError("the default pipeline is for CPUs, and does not lower 'gpu.launch'")
        text = print_ir(root)
        if passes.startswith(ours := f"{_without_anchor(_TO_BUFFERS)}, "):
            text, passes = self._run_here(text, _TO_BUFFERS), passes.removeprefix(ours)
            root = self.read(text)
            if narrow_vectors.unpack_transfers(root):
                text = print_ir(root)
        needs_work = nests.crowded(root) or stack.repeated(root, is_sequential=is_default)
        if FORALL_PASS in passes and (self.threads > 1 or needs_work):
            first, _, rest = passes.partition(FORALL_PASS)
            first, passes = first.rstrip(", \n"), FORALL_PASS + rest
            if first:
                root = self.read(self._run_passes(text, first, "--mlir-print-op-generic"))
            nests.outline(root)
            if self.threads > 1:
                threads.outline_loops(root)
            stack.hoist(root, is_sequential=is_default)
            text = print_ir(root)
        if passes.startswith(ours := f"{_without_anchor(_TO_BRANCHES)}, "):
            text, passes = self._run_here(text, _TO_BRANCHES), passes.removeprefix(ours)
        lowered = self._run_passes(text, passes).encode(errors="surrogateescape")
        code = self._translated(lowered)
        if self._is_for_strangers and _INLINE_ASSEMBLY.search(code):
            raise CompileError("inline assembly is not allowed here, since it can include files")
        code = _OUTLINED.sub(r"define internal \1 noinline {", code)
        code = _COPY_DECLARATION.sub(lambda _: _runtime("copy.ll"), code)
        if "@transformd.launch." in code:
            code = threads.define_launchers(code, self.threads) + _runtime("threads.ll")
            code += _runtime("placement.ll") if "linux" in self._target else _NO_PLACEMENT
        if _BFLOAT.search(code):
            code += _runtime("bfloat.ll")
        return splats.fill_on_load(code).encode()

    def _translated(self, lowered: bytes) -> str:
        translate = self.tools.require("mlir-translate")
        try:
            return self.tools.run(translate, "--mlir-to-llvmir", given=lowered).decode()
        except CompileError as error:
            if left := _LEFT_OVER.search(str(error)):
                raise CompileError(
                    f"no pass of the pipeline lowers this '{left[1]}': lower it in the script, "
                    f"or give another pipeline\n{left[2].strip()}"
                ) from error
            raise

    def _prepared(self, ir: str, only: str | None) -> Operation:
        """Public functions get the C interface, and leave their tensor arguments as they were."""
        root = self.read(ir)
        _flatten(root)
        if any(isinstance(op, linalg.Softmax | linalg.Pack | linalg.UnPack) for op in root.walk()):
            request = api.Request(print_ir(root), _DECOMPOSING, check="off")
            report = api.run(request)
            if report.ir is None:
                raise CompileError(report.diagnostics[-1].message)
            root = self.read(report.ir)
        for op in root.walk():
            if isinstance(op, func.Func) and only not in (None, op.sym_name):
                op.attributes["sym_visibility"] = StringAttr("private")
            elif isinstance(op, func.Func) and is_public(op):
                op.attributes["llvm.emit_c_interface"] = UNIT
                if op.function_type.results == (I1,):  # or the other bits of C's bool are undefined
                    zero_extended = DictionaryAttr.of({"llvm.zeroext": UNIT})
                    op.attributes["res_attrs"] = ArrayAttr((zero_extended,))
                marks = [
                    {WRITABLE: FALSE} | own if isinstance(type, TENSORS) else own
                    for n, type in enumerate(op.function_type.inputs)
                    for own in [dict(op.argument_attributes(n))]
                ]
                if any(marks):
                    op.attributes["arg_attrs"] = ArrayAttr(tuple(map(DictionaryAttr.of, marks)))
        splats.defer(root)
        return root

    def _run_here(self, text: str, part: str) -> str:
        passes = [f"builtin.module({_without_anchor(part)})"]
        request = api.Request(text, entry_point=None, passes=passes, check="off")
        report = engines.run(request, "auto", self.other_engine)
        if report.ir is None:
            error = next(each for each in report.diagnostics if each.severity == "error")
            at = error.location.position  # in a text that no user has seen, so it is quoted
            quoted = text.split("\n")[at.line - 1].strip() if at and at.line else ""
            raise CompileError(f"{error.message}\n{quoted}".strip())
        return report.ir

    def _run_passes(self, text: str, passes: str, *flags: str) -> str:
        return self._opt(text, f"--pass-pipeline=builtin.module({passes})", *flags)

    def _opt(self, text: str, *flags: str) -> str:
        quiet = "--mlir-disable-threading", "--mlir-print-op-on-diagnostic=false"
        given = text.encode(errors="surrogateescape")
        said = self.tools.run(self.tools.mlir_opt, *quiet, *flags, given=given)
        return said.decode(errors="surrogateescape")


def is_public(function: func.Func) -> bool:
    return not function.is_declaration and function.sym_visibility in (None, "public")


def _flatten(root: Operation) -> None:
    """mlir-opt bufferizes, and LLVM compiles, only what the outermost module holds."""
    top = root.regions[0].entry
    for module in [op for op in root.walk() if isinstance(op, builtin.Module) and op is not root]:
        for op in module.regions[0].entry:
            op.detach()
            top.insert(op)
        module.erase()
    names = Counter(filter(None, map(symbol_name, top)))
    if repeated := [name for name, count in names.items() if count > 1]:
        raise CompileError(f"two modules define @{repeated[0]}, and they are compiled as one")


def _without_anchor(pipeline: str) -> str:
    passes = " ".join(pipeline.split())
    is_anchored = passes.startswith("builtin.module(") and passes.endswith(")")
    return passes.removeprefix("builtin.module(")[:-1] if is_anchored else passes


def _runtime(name: str) -> str:
    return files(__package__).joinpath(name).read_text()
