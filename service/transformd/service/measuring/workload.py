"""One function of a payload, with seeded arguments and the outputs that a schedule must match."""

from __future__ import annotations

import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Sequence
from functools import cached_property
from tempfile import TemporaryFile

import numpy as np

from transformd.interpreter.executor.faults import Stop, WrongSize
from transformd.interpreter.executor.inputs import Signs, Trial, arguments, as_argument
from transformd.interpreter.executor.machine import Machine
from transformd.interpreter.executor.meter import Meter
from transformd.interpreter.executor.outputs import run_on
from transformd.interpreter.executor.sizes import Template
from transformd.interpreter.executor.values import data_of, mask_of
from transformd.interpreter.executor.verdicts import Shapes
from transformd.interpreter.tuning.flops import flops
from transformd.ir.interfaces.loop_like import LoopLike
from transformd.service.measuring.numpy_calls import numpy_calls
from transformd.service.measuring.runner import Lap, NumPyStep, Race
from transformd.service.native import CompileError
from transformd.service.native.compiler import Compiler
from transformd.service.native.function import Array
from transformd.service.native.signatures import entry_point, signature_of
from transformd.service.native.toolchain import Overdue, end_with_parent

_EXECUTOR_WORK = 20_000_000_000
_PATIENCE_WITH_THE_ORIGINAL = 600
_SECONDS_TO_START = 20
_SLOWDOWN_UNDER_LOAD = 10
_BLAS_THREADS = ("OPENBLAS", "OMP", "MKL")
_CHILD = "from transformd.service.measuring.runner import main; main()"
_MOST_SAID = 300


class Crashed(CompileError):
    """Compiled code ended its process."""


class Hung(Overdue):
    """One call took longer than was allowed."""


class Workload:
    def __init__(self, ir: str, name: str | None, shapes: Shapes, compiler: Compiler) -> None:
        self.ir = ir
        self.compiler = compiler
        self.function = entry_point(compiler.read(ir), name)
        self.signature = signature_of(self.function)
        self.numpy = numpy_calls(self.function)
        try:
            template = Template(self.function.function_type.inputs, shapes.get(self.signature.name))
            if template.holes:
                raise CompileError(f"@{self.signature.name} has dynamic sizes: give its `shapes`")
            self._shapes = template.fill(())
            self._choose_arguments()
        except Stop as stop:
            raise CompileError(f"@{self.signature.name} {stop.describe()}") from stop
        self.flops = flops(self.function, self._shapes)

    @cached_property
    def unscheduled(self) -> bytes:
        return self.compiler.emit(self.ir, "so", self.signature.name)

    def _choose_arguments(self) -> None:
        """Where mixed signs give NaN, as under a square root, any schedule would match."""
        choices: Sequence[Signs] = "mixed", "positive"
        for signs in choices:
            types, machine = self.function.function_type.inputs, Machine(Meter(_EXECUTOR_WORK))
            made = arguments(machine, types, Trial(self._shapes, signs))
            self.arguments = [
                np.array(each[...]) if wanted.is_memref else each
                for each, wanted in zip(made, self.signature.arguments, strict=True)
            ]
            self.expected: dict[str, Array] | None = None
            try:
                self.expected = self._executed() or self._compiled()
            except Crashed as crash:
                if signs == "positive":
                    raise CompileError(f"without the script, {crash}") from crash
                continue
            except WrongSize:
                if signs == "positive":
                    raise
                continue
            if all(np.isfinite(np.ma.compressed(each)).all() for each in self.expected.values()):
                return

    def _executed(self) -> dict[str, Array] | None:
        """NumPy runs a large linalg op far sooner than compiled loops do, but runs loops slowly."""
        if any(LoopLike.of(op) for op in self.function.walk()):
            return None
        machine, types = Machine(Meter(_EXECUTOR_WORK)), self.function.function_type.inputs
        try:
            pairs = zip(types, self.arguments, strict=True)
            given = [as_argument(machine, type, np.array(each)) for type, each in pairs]
            outputs = run_on(machine, self.function, given).outputs
        except WrongSize:  # compiled code would reach past its arguments, and be timed all the same
            raise
        except Stop:
            return None
        return {
            name: np.ma.masked_array(
                np.array(data_of(each.value)), mask_of(each.value)
            ).shrink_mask()
            for name, each in outputs.items()
            if name.startswith(("result", "argument"))
        }

    def _compiled(self) -> dict[str, Array]:
        (lap,) = self.race([self.unscheduled], 0, _PATIENCE_WITH_THE_ORIGINAL)
        return lap.outputs or {}

    def race(
        self,
        sides: list[bytes | list[NumPyStep]],
        seconds: float,
        patience: float,
        give_up_after: float | None = None,
    ) -> list[Lap]:
        """Runs the sides in one new process. Raises `Crashed`, `Hung` or `Overdue`."""
        threads, left = self.compiler.threads, self.compiler.tools.seconds_left()
        given = self.signature, self.arguments, self.expected, sides
        race = Race(*given, threads, seconds, patience, give_up_after)
        backstop = _SECONDS_TO_START + seconds + _SLOWDOWN_UNDER_LOAD * patience * len(sides)
        blas = {f"{name}_NUM_THREADS": str(threads) for name in _BLAS_THREADS}
        kept = {key: value for key, value in os.environ.items() if key != "TRANSFORMD_TOKEN"}
        with TemporaryFile() as job, TemporaryFile() as said:
            pickle.dump(race, job, pickle.HIGHEST_PROTOCOL)
            job.seek(0)
            try:
                done = subprocess.run(
                    [sys.executable, "-P", "-c", _CHILD],
                    stdin=job,
                    stdout=subprocess.PIPE,
                    stderr=said,
                    env=kept | blas,
                    timeout=backstop if left is None else min(backstop, left),
                    preexec_fn=end_with_parent,
                    check=False,
                )
            except subprocess.TimeoutExpired:
                raise Overdue("the compiled code did not finish in time") from None
            said.seek(max(said.seek(0, os.SEEK_END) - _MOST_SAID, 0))
            last = said.read().decode(errors="replace").strip().rpartition("\n")[2]
        if done.returncode == -signal.SIGPROF:
            raise Hung(f"the compiled code was stopped after {patience:g} s")
        if done.returncode or not done.stdout:
            how = signal.strsignal(-done.returncode) if done.returncode < 0 else None
            cause = ": ".join(filter(None, [how, last]))
            raise Crashed(f"the compiled code {'crashed' if how else 'did not run'} ({cause})")
        laps: list[Lap] = pickle.loads(done.stdout)
        return laps
