"""The cf dialect."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from itertools import accumulate, pairwise

from transformd.ir.core import (
    I32,
    Block,
    DenseArrayAttr,
    DenseElementsAttr,
    IntegerType,
    Type,
    Value,
    VectorType,
)
from transformd.ir.core.traits import WRITES, Pure, Terminator
from transformd.ir.define import (
    Op,
    attribute,
    operand,
    operands_of,
    optional_attribute,
    successor,
    successors_of,
)
from transformd.ir.define.constraints import AnyType, Bool, Integer
from transformd.ir.define.kinds import I32Array, String, attribute_of
from transformd.ir.text import Draft, Parser, Printer
from transformd.ir.text.draft import Use

_CaseValues = attribute_of(DenseElementsAttr, "").where(
    "integer elements attribute", lambda values: isinstance(values.type.element, IntegerType)
)


class Assert(Op, name="cf.assert", effects=WRITES):
    """Stops the program with a message unless a condition holds."""

    arg = operand(Bool)
    msg = attribute(String)
    syntax = "arg ',' msg attributes"


class Jump(Op, traits=(Pure, Terminator)):
    """Passes control, and values, to one of its successors."""

    def successor_operands(self) -> Sequence[range]:
        """By default each variadic operand field serves one successor."""
        return [self.positions(each.name) for each in self.schema.operands if each.arity == "many"]

    def drop_operands(self, positions: Collection[int]) -> None:
        for key, spans in self.stored_groups().items():
            sizes = [sum(at not in positions for at in span) for span in spans]
            self.attributes[key] = DenseArrayAttr(I32, tuple(sizes))
        super().drop_operands(positions)

    def pass_also(self, successor: int, values: Sequence[Value]) -> None:
        """Adds to the values that one successor is given."""
        end = self.successor_operands()[successor].stop
        for key, spans in self.stored_groups().items():
            sizes = [len(span) for span in spans]
            if (group := self.group_of(key, successor)) >= 0:
                sizes[group] += len(values)
            self.attributes[key] = DenseArrayAttr(I32, tuple(sizes))
        self.set_operands([*self.operands[:end], *values, *self.operands[end:]])

    def group_of(self, key: str, successor: int) -> int:
        """Which of the groups that `key` measures holds a successor's values; -1 for none."""
        return successor + 1  # after the condition

    def stored_groups(self) -> dict[str, Sequence[range]]:
        """The attributes that hold sizes, each with the groups of operands that it measures."""
        groups = [self.positions(each.name) for each in self.schema.operands]
        return dict.fromkeys(self.schema.segments.values(), groups)

    def verify(self) -> None:
        for index, span in enumerate(self.successor_operands()):
            block, passed = self.successors[index], self.operands[span.start : span.stop]
            if len(passed) != len(block.arguments):
                raise self.bare_error(
                    f"branch has {len(passed)} operands for successor #{index}, "
                    f"but target block has {len(block.arguments)}"
                )
            for argument in block.arguments:
                if argument.type is not passed[argument.index].type:
                    raise self.bare_error(
                        f"type mismatch for bb argument #{argument.index} of successor #{index}"
                    )


def _edge(block: str, values: str) -> str:
    return f"{block} ['(' ^{values} ':' type({values}) ')']"


class Branch(Jump, name="cf.br"):
    """Goes to a block."""

    dest_operands = operands_of(AnyType)
    dest = successor()
    syntax = f"{_edge('dest', 'dest_operands')} attributes"

    def successor_operands(self) -> Sequence[range]:
        return (range(len(self.operands)),)


class CondBranch(Jump, name="cf.cond_br"):
    """Goes to one of two blocks."""

    condition = operand(Bool)
    true_dest_operands = operands_of(AnyType)
    false_dest_operands = operands_of(AnyType)
    branch_weights = optional_attribute(I32Array)
    true_dest = successor()
    false_dest = successor()
    syntax = f"""condition ['weights' '(' ^branch_weights ')']
        ',' {_edge("true_dest", "true_dest_operands")}
        ',' {_edge("false_dest", "false_dest_operands")} attributes"""

    def successor_operands(self) -> Sequence[range]:
        middle = 1 + len(self.true_dest_operands)
        return range(1, middle), range(middle, len(self.operands))

    def verify(self) -> None:
        super().verify()
        weights = self.branch_weights
        if weights and len(weights) != 2:
            raise self.bare_error(
                "expects number of branch weights to match number of successors: "
                f"{len(weights)} vs 2"
            )
        if weights and not any(weights):
            raise self.bare_error("branch weights cannot all be zero")


class Switch(Jump, name="cf.switch"):
    """Goes to the block of the case that equals an integer, or else to the default."""

    flag = operand(Integer)
    default_operands = operands_of(AnyType)
    case_operands = operands_of(AnyType)
    case_values = optional_attribute(_CaseValues)
    case_operand_segments = attribute(I32Array)
    default_destination = successor()
    case_destinations = successors_of()
    syntax = "flag ':' type(flag) ',' <cases case_values case_operand_segments> attributes"

    @property
    def cases(self) -> Sequence[int]:
        """The value that leads to each of `case_destinations`."""
        values = self.case_values
        return values.scalars() * (values.type.count if values.is_splat else 1) if values else ()

    def successor_operands(self) -> Sequence[range]:
        sizes = (len(self.default_operands), *self.case_operand_segments)
        return [range(*ends) for ends in pairwise(accumulate(sizes, initial=1))]

    def stored_groups(self) -> dict[str, Sequence[range]]:
        return super().stored_groups() | {"case_operand_segments": self.successor_operands()[1:]}

    def group_of(self, key: str, successor: int) -> int:
        return successor - 1 if key == "case_operand_segments" else min(successor, 1) + 1

    def verify(self) -> None:
        sizes, values, count = (
            self.case_operand_segments,
            self.case_values,
            len(self.successors) - 1,
        )
        if (
            len(sizes) != count
            or min(sizes, default=0) < 0
            or sum(sizes) != len(self.case_operands)
        ):
            raise self.error(
                "'case_operand_segments' must divide the case operands among the cases"
            )
        super().verify()
        if values and values.type.element is not self.flag.type:
            raise self.error(
                f"'flag' type ('{self.flag.type}') should match case value type "
                f"('{values.type.element}')"
            )
        if (given := values.type.count if values else 0) != count:
            raise self.error(
                f"number of case values ({given}) should match "
                f"number of case destinations ({count})"
            )

    @classmethod
    def parse_cases(cls, p: Parser, draft: Draft) -> None:
        def edge() -> tuple[Block, list[Use], list[Type]]:
            p.expect(":")
            block = p.successor()
            if not p.accept("("):
                return block, [], []
            uses = p.uses()
            p.expect(":")
            types = p.separated(p.type)
            p.expect(")")
            return block, uses, types

        flag = draft.types["flag"][0]
        if not isinstance(flag, IntegerType):
            raise p.error("custom op 'cf.switch' invalid kind of type specified", p.at - 2)
        p.expect("[")
        if not p.accept("default"):
            raise p.error("custom op 'cf.switch' expected 'default'")
        default, draft.operands["default_operands"], draft.types["default_operands"] = edge()
        values, edges = [], []
        while p.accept(","):
            if not p.at_integer():
                raise p.error("custom op 'cf.switch' expected integer value")
            values.append(p.integer())
            edges.append(edge())
        p.expect("]")
        draft.successors["default_destination"] = [default]
        draft.successors["case_destinations"] = [block for block, _, _ in edges]
        draft.operands["case_operands"] = [use for _, uses, _ in edges for use in uses]
        draft.types["case_operands"] = [type for _, _, types in edges for type in types]
        sizes = tuple(len(uses) for _, uses, _ in edges)
        draft.attributes["case_operand_segments"] = DenseArrayAttr(I32, sizes)
        if values:
            draft.attributes["case_values"] = case_values(values, flag)

    def print_cases(self, p: Printer) -> str:
        mask = (1 << self.flag.type.width) - 1
        labels = ["default", *(str(value & mask) for value in self.cases)]
        lines, newline = [], "\n" + p.indent
        for label, block, span in zip(
            labels, self.successors, self.successor_operands(), strict=True
        ):
            values = self.operands[span.start : span.stop]
            passed = f"({p.values(values)} : {p.types_of(values)})" if values else ""
            lines.append(f"{newline}  {label}: {p.label(block)}{passed}")
        return f" [{','.join(lines)}{newline if self.case_values else ''}]"


def case_values(values: Sequence[int], type: Type) -> DenseElementsAttr:
    return DenseElementsAttr.from_scalars(VectorType((len(values),), type), values)
