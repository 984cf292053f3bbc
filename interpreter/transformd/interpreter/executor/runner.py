"""Runs one side of a comparison: whole where that is cheap, and sampled where it is not."""

from __future__ import annotations

from typing import NamedTuple

from transformd.interpreter.executor.disturbance import holds_numbers
from transformd.interpreter.executor.faults import Fault, OverBudget, TooSparse
from transformd.interpreter.executor.homes import Plan
from transformd.interpreter.executor.inputs import Trial, arguments
from transformd.interpreter.executor.machine import Machine
from transformd.interpreter.executor.meter import Meter
from transformd.interpreter.executor.outputs import Outcome, run_on
from transformd.interpreter.executor.sampling import Sampling
from transformd.interpreter.executor.stand_ins import StandIns
from transformd.ir.core import Block, Operation, Region
from transformd.ir.core.traits import ANY_EFFECTS, Elementwise
from transformd.ir.dialects import func
from transformd.ir.interfaces.effects import own_effects
from transformd.ir.interfaces.subset import SubsetOp


class _Way(NamedTuple):
    sampling: Sampling | None
    most_work: int | None = None


def _any_loop(loop: Operation) -> bool:
    return True


def _is_no_copy(loop: Operation) -> bool:
    """A loop that only moves data, as packing does, tends to feed every tile of a later one."""
    ops = loop.walk(expand=True)
    computes = any(
        holds_numbers(op.results[0])
        for op in ops
        if op.results and (Elementwise in op.traits or "kind" in op.attributes)
    )
    reads = any(
        ((access := SubsetOp.of(op)) and not access.is_insertion)
        or any(effect.kind == "read" and op.effects() != ANY_EFFECTS for effect in own_effects(op))
        for op in ops
    )
    return computes or not reads


_CHOICES = (_any_loop, _is_no_copy)


class Runner:
    """It keeps to the first way of running that fits. `allowance` is the work of a cheap run."""

    def __init__(
        self,
        function: func.Func,
        stand_ins: StandIns,
        plan: Plan,
        allowance: int,
        *,
        is_original: bool,
    ) -> None:
        self.function, self._stand_ins, self._is_original = function, stand_ins, is_original
        self._plan = plan
        self._ways = [
            _Way(None, allowance),
            _Way(Sampling(2, _any_loop), allowance),
            *(_Way(Sampling(1, choice)) for choice in _CHOICES),
            _Way(None),
        ]
        self.compiled: dict[Block | Region, None] = {}
        self.ran: set[Block | Region] = set()
        self.has_run_whole = False

    def thin_out(self) -> None:
        """Keeps only the last tiles, for further runs that try other values."""
        left = {way.sampling.applies_to for way in self._ways if way.sampling}
        self._ways[:0] = [_Way(Sampling(0, choice)) for choice in _CHOICES if choice in left]

    def fill_in(self) -> bool:
        """Gives up the present way of sampling, if there is one."""
        has_other = len(self._ways) > 1
        del self._ways[:has_other]
        return has_other

    def stop_sampling(self) -> None:
        self._ways = self._ways[-1:]

    def run(
        self,
        trial: Trial,
        meter: Meter,
        *,
        is_wide: bool = False,
        disturbed: Operation | None = None,
    ) -> Outcome:
        while True:
            sampling, most_work = self._ways[0]
            machine = Machine(
                meter,
                is_wide=is_wide,
                is_lenient=is_wide and trial.special is not None,
                sampling=sampling,
                has_garbage=sampling is not None and not self._is_original,
                stand_ins=self._stand_ins,
                disturbed=disturbed,
                plan=self._plan,
            )
            meter.release_memory()
            try:
                given = arguments(machine, self.function.function_type.inputs, trial)
                with meter.capped(None if is_wide or disturbed else most_work):
                    outcome = run_on(machine, self.function, given)
            except (OverBudget, TooSparse):
                if not self.fill_in():
                    raise
            except Fault as fault:  # an index may have come from a tile that was left out
                if not (machine.has_skipped and type(fault) is Fault and self.fill_in()):
                    raise
            else:
                self.has_run_whole |= not machine.has_skipped
                self.compiled |= machine.compiled
                self.ran |= set() if disturbed else machine.ran
                return outcome
