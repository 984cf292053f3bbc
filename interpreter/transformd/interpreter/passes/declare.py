"""Declaring a pass once: its name, its options, and the op that it runs on.

    class LoopUnroll(Pass, name="my-unroll", anchor="func.func"):
        '''Unrolls each innermost loop.'''

        unroll_factor: int = 4  # the option `unroll-factor`

        def run(self, step: Step, op: Operation) -> None: ...

An option is a `bool`, `int`, `float`, `str`, `Literal` of strings or `tuple[X, ...]`, and may be
`| None`. Each has a default. A `ValueError` from `__post_init__` refuses a set of options.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, dataclass_transform, get_type_hints

from transformd.interpreter.passes import options
from transformd.ir.core import Operation
from transformd.ir.define import registry

if TYPE_CHECKING:
    from transformd.interpreter.engine import Step


@dataclass_transform(kw_only_default=True)
class Registered:
    """What a pipeline's text may name: a pass, or a pipeline of passes."""

    name: ClassVar[str]
    __dataclass_fields__: ClassVar[dict[str, Any]]

    def __init_subclass__(cls, name: str | None = None) -> None:
        dataclass(kw_only=True, eq=False, repr=False, match_args=False)(cls)
        if name:
            cls.name = name
            registry.register("pass", registry.passes, name, cls)

    @classmethod
    def option_types(cls) -> Mapping[str, Any]:
        """By each option's name, as a command line spells it."""
        hints = get_type_hints(cls)
        return {field.name.replace("_", "-"): hints[field.name] for field in fields(cls)}

    def __str__(self) -> str:
        values = {key: getattr(self, key.replace("-", "_")) for key in sorted(self.option_types())}
        given = [f"{k}={options.spell(v)}" for k, v in values.items() if v not in (None, ())]
        return f"{self.name}{{{' '.join(given)}}}" if given else self.name


class Pass(Registered):
    """With no `anchor` it runs on any op that is isolated from above.

    An op's name, such as "func.func", restricts it to that op, and nests it there by itself where
    MLIR would. A base class, such as `FunctionLike`, makes it what MLIR calls an `InterfacePass`.
    Give the class MLIR's name for it, which some errors quote.
    """

    anchor: ClassVar[str | type[Operation] | None] = None
    is_cleanup: ClassVar[bool] = False
    """It tidies ops of any dialect, so it crosses to the other tool where some are opaque here."""
    keeps_valid: ClassVar[bool] = False
    """No valid input makes its output invalid, so that is verified with the next pass's."""

    def __init_subclass__(
        cls, name: str | None = None, anchor: str | type[Operation] | None = None
    ) -> None:
        super().__init_subclass__(name)
        cls.anchor = anchor or cls.anchor

    def run(self, step: Step, op: Any) -> None:
        """Rewrites what is inside `op`, through `step.rewriter`.

        `step` takes remarks, hints and legality conditions as it does for a transform op. To
        fail, raise `some_op.error(...)`.
        """
        raise NotImplementedError

    def can_run_on(self, op: Operation) -> bool:
        if isinstance(self.anchor, str):
            return op.name == self.anchor
        return isinstance(op, self.anchor or Operation)


class Pipeline(Registered):
    """A list of passes under one name, such as `buffer-deallocation-pipeline`."""

    def passes(self) -> Sequence[Pass | Pipeline | Nest | str]:
        """A string is the text of a pipeline. A pass that is anchored on an op nests by itself."""
        raise NotImplementedError


class Nest(NamedTuple):
    """`func.func(...)`: runs `inner` on each op of that name directly inside the current one."""

    anchor: str
    inner: Sequence[Pass | Nest]

    def __str__(self) -> str:
        return f"{self.anchor}({','.join(map(str, self.inner))})"
