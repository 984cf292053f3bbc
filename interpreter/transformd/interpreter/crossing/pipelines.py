"""Runs a request's passes: each where it belongs, and neighbours in the other tool together."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import fields
from typing import NamedTuple

from transformd.interpreter.crossing import testing
from transformd.interpreter.crossing.engines import Engines
from transformd.interpreter.crossing.merging import Merge
from transformd.interpreter.crossing.parcels import without_script
from transformd.interpreter.crossing.routing import Survey, is_conversion
from transformd.interpreter.crossing.tool import Generic, Tool
from transformd.interpreter.engine import Definite, Step
from transformd.interpreter.passes import options
from transformd.interpreter.passes.declare import Nest, Pass
from transformd.interpreter.passes.manager import PassManager
from transformd.interpreter.passes.pipeline import Stage
from transformd.interpreter.passes.scheduling import MODULE, schedule
from transformd.ir.core import Location, Operation, Unsupported


class Leaf(NamedTuple):
    """One pass of a pipeline, inside the ops that `path` names. `built` is None if it is not."""

    path: tuple[str, ...]
    stage: Stage
    built: Pass | None = None
    nests_itself: bool = False
    """It was given as a flag, and only the tool knows which op it runs on."""

    @property
    def nested(self) -> Stage:
        stage = self.stage
        for anchor in reversed(self.path):
            stage = Stage(anchor, stage.location, inner=[stage])
        return stage


def plan(stages: Iterable[Stage], tool: Tool) -> list[Leaf]:
    """Refuses what neither engine may run, before any work is done."""
    leaves: list[Leaf] = []
    for outermost in stages:
        for path, stage in _flatten(outermost, ()):
            try:
                built = schedule([Leaf(path, stage).nested])
            except Unsupported:
                tool.screen_pass(stage)
                is_of_module = stage.name.endswith("-to-llvm")
                inside = path[1:] if path[:1] == (MODULE,) else path
                leaves.append(Leaf(inside, stage, nests_itself=not (path or is_of_module)))
            else:
                leaves += _leaves(built, (), stage.location)
    return leaves


def _flatten(stage: Stage, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Stage]]:
    if stage.inner is None:
        yield path, stage
    for each in stage.inner or ():
        yield from _flatten(each, (*path, stage.name))


def _leaves(built: Sequence[Pass | Nest], path: tuple[str, ...], at: Location) -> Iterator[Leaf]:
    for each in built:
        if isinstance(each, Nest):
            yield from _leaves(each.inner, (*path, each.anchor), at)
        else:
            given = {
                field.name.replace("_", "-"): options.spell(value)
                for field in fields(each)
                if (value := getattr(each, field.name)) != field.default
            }
            yield Leaf(path, Stage(each.name, at, given), each)


def _renested(leaves: Sequence[Leaf]) -> list[Pass | Nest]:
    found: list[Pass | Nest] = []
    for leaf in leaves:
        level = found
        for anchor in leaf.path:
            if not (
                level and isinstance(last := level[-1], Nest) and last.anchor == anchor != "any"
            ):
                level.append(last := Nest(anchor, []))
            assert isinstance(last.inner, list)
            level = last.inner
        assert leaf.built
        level.append(leaf.built)
    return found


def outline(leaves: Sequence[Leaf]) -> list[Pass | Nest]:
    """The whole pipeline, to print and not to run."""
    return _renested(
        [each._replace(built=each.built or _Spelled(stage=each.stage)) for each in leaves]
    )


class _Spelled(Pass):
    stage: Stage

    def __str__(self) -> str:
        given = " ".join(f"{key}={value}" for key, value in self.stage.options.items())
        return f"{self.stage.name}{{{given}}}" if given else self.stage.name


class Passes:
    def __init__(self, engines: Engines, manager: PassManager, leaves: Sequence[Leaf]) -> None:
        self.engines, self.link, self.root = engines, engines.link, engines.root
        self.manager, self.leaves = manager, leaves

    def run(self) -> None:
        done = 0
        while done < len(self.leaves):
            rest, link = self.leaves[done:], self.link
            is_plain = rest[0].built and not link.has_opaque_ops(self.root)
            survey = Survey() if is_plain else link.survey(self.root, [self.root])
            if self._crosses(rest[0], survey):
                done += self._run_there(rest, survey)
            else:
                done += self._run_here(rest, survey)

    def _crosses(self, leaf: Leaf, survey: Survey) -> bool:
        name = leaf.stage.name
        if leaf.built is None or (name, None) in self.engines.rerouted:
            return True
        is_cleanup = leaf.built.is_cleanup or is_conversion(name)
        return survey.hides_from(is_cleanup=is_cleanup) and self.link.tool.allows_pass(name)

    def _run_here(self, rest: Sequence[Leaf], survey: Survey) -> int:
        """Nested neighbours go together. A pass on the module may run a script that crosses."""
        count = 1
        while rest[0].path and count < len(rest) and rest[count].path:
            if self._crosses(rest[count], survey):
                break
            count += 1
        is_watched = bool(self.manager.instrumentations)
        self.engines.is_ending = count == len(rest) and not (rest[0].path or is_watched)
        self.manager.run(_renested(rest[:count]), self.root)
        return count

    def _run_there(self, rest: Sequence[Leaf], survey: Survey) -> int:
        first = rest[0]
        if _tidies_first(first, survey):
            with self.engines.staying_here():
                self.manager.run(_renested([first]), self.root)
        converts = _converts(first, survey)
        is_watched = self.link.request.trace or self.manager.instrumentations
        group = [first] if is_watched else self._neighbours(rest, survey)
        crossing = _Crossing(self, group, converts=converts, is_last=len(group) == len(rest))
        done = 0
        while done < len(crossing.group):
            self.manager.run([_Foreign.of(group[done].stage.name, crossing, done)], self.root)
            done += 1
        return done

    def _neighbours(self, rest: Sequence[Leaf], survey: Survey) -> list[Leaf]:
        """A conversion ends what can be tested, so it never goes with the passes before it."""
        group, converts = [rest[0]], _converts(rest[0], survey)
        for leaf in rest[1:]:
            if is_conversion(group[-1].stage.name):
                survey = survey.after(group[-1].stage.name)
            members = [*group, leaf]
            is_one_command = not (
                any(each.nests_itself for each in members) and any(each.path for each in members)
            )
            if not (self._crosses(leaf, survey) and is_one_command) or _tidies_first(leaf, survey):
                break
            if _converts(leaf, survey) != converts:
                break
            group.append(leaf)
        return group


def _tidies_first(leaf: Leaf, survey: Survey) -> bool:
    """Where both engines can clean up, the builtin one goes first, unless options may limit it."""
    is_cleanup = leaf.built is not None and leaf.built.is_cleanup
    return is_cleanup and survey.has_structure and not leaf.stage.options


def _converts(leaf: Leaf, survey: Survey) -> bool:
    name = leaf.stage.name
    if is_conversion(name) or leaf.built is None:
        return is_conversion(name)
    return survey.continues_conversion(name, is_cleanup=leaf.built.is_cleanup)


class _Crossing:
    """The first of its steps does the work of all, unless they must cross apart to be tested."""

    def __init__(self, passes: Passes, group: list[Leaf], *, converts: bool, is_last: bool) -> None:
        self.link, self.root, self.group = passes.link, passes.root, group
        self.converts, self.is_last = converts, is_last and not passes.manager.instrumentations
        self.results: Sequence[testing.Result] = ()

    def take_step(self, step: Step, number: int) -> None:
        step.engine = "mlir-opt"
        if number == 0:
            if self.converts:
                self.link.before_conversion()
            self.results = self._cross(step)
            if not self.results:
                self.group = self.group[:1]
                self.results = self._cross(step)
        converts = is_conversion(self.group[number].stage.name)
        testing.record(step, self.root, self.results[number], is_conversion=converts)

    def _cross(self, step: Step) -> Sequence[testing.Result]:
        link, root, count = self.link, self.root, len(self.group)
        is_whole = link.may_see_script(root)
        with nullcontext() if is_whole else without_script(root, link.libraries):
            sent = link.printed(root)
            link.require_intact(root, sent)
            may_end = self.is_last and is_whole and link.may_end_with(is_conversion=self.converts)
            if may_end and link.end_with(link.run(sent, self._stages(count), is_final=True)):
                return [link.result_of_ending] * count
            outcome = link.run(sent, self._stages(count))
            if outcome.ir is None:
                raise link.failure(Definite, outcome.diagnostics)
            merge = Merge(root, link.read(outcome.ir, step.op.location))
            whole = link.test(merge, converts=self.converts)
            if whole.ends_testing and not self.converts and count > 1:
                return ()
            results = testing.results_of_steps(count, whole, lambda n: self._test_first(sent, n))
            merge.apply(step.rewriter)
        link.relay(outcome)
        return results

    def _test_first(self, sent: Generic, count: int) -> testing.Result:
        text = self.link.run(sent, self._stages(count)).ir or sent.text
        merge = Merge(self.root, self.link.read(text, self.link.whole))
        return self.link.test(merge, converts=self.converts)

    def _stages(self, count: int) -> list[Stage]:
        stages = [leaf.nested for leaf in self.group[:count]]
        if any(leaf.nests_itself for leaf in self.group):
            return stages
        return [Stage(MODULE, stages[0].location, inner=stages)]


class _Foreign(Pass):
    """Stands for a pass that runs in the other tool."""

    crossing: _Crossing
    number: int

    @classmethod
    def of(cls, name: str, crossing: _Crossing, number: int) -> _Foreign:
        each = cls(crossing=crossing, number=number)
        each.name = name  # type: ignore[misc]
        return each

    def __str__(self) -> str:
        return self.name

    def run(self, step: Step, op: Operation) -> None:
        self.crossing.take_step(step, self.number)
