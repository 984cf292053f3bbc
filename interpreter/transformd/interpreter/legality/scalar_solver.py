"""Asks the solver whether two values of a scratch block can differ."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from transformd.interpreter.legality.solver import Solver, Unsolved
from transformd.ir.core import (
    Block,
    FloatAttr,
    FloatType,
    IndexType,
    IntegerAttr,
    IntegerType,
    Type,
    Value,
    constant_of,
)
from transformd.ir.define.interface import Interface


class SmtTerm(Interface):
    """A scalar op's result in SMT-LIB. That of an op with no model may be anything."""

    home = "transformd.interpreter.models.smt.{dialect}"

    def term(self, operands: Sequence[str]) -> str | None:
        raise NotImplementedError


def sort_of(type: Type) -> str | None:
    if isinstance(type, FloatType):
        is_plain = (
            type.specials == "ieee" and type.width == 1 + type.exponent_bits + type.mantissa_bits
        )
        return f"(_ FloatingPoint {format_of(type)})" if is_plain else None
    return (
        f"(_ BitVec {type.width})"
        if isinstance(type, IntegerType | IndexType) and type.width
        else None
    )


def format_of(type: Type) -> str:
    assert isinstance(type, FloatType)
    return f"{type.exponent_bits} {type.mantissa_bits + 1}"


def difference(
    solver: Solver, block: Block, first: Value, second: Value
) -> list[IntegerAttr | FloatAttr] | Unsolved:
    """Values of the block's numeric arguments on which the two may differ."""
    if sort_of(first.type) is None:
        return "unknown"
    names: dict[Value, str] = {}
    lines: list[str] = []

    def define(value: Value, term: str | None) -> None:
        if (sort := sort_of(value.type)) is None:
            return
        name = names[value] = f"v{len(names)}"
        if term is None:
            assert isinstance(value.type, IntegerType | IndexType | FloatType)
            lines.append(f"(declare-const bits_{name} (_ BitVec {value.type.width}))")
            term = _from_bits(f"bits_{name}", value.type)
        lines.append(f"(define-fun {name} () {sort} {term})")

    for argument in block.arguments:
        define(argument, None)
    for op in block:
        for result in op.results:
            known, model = constant_of(result), SmtTerm.of(op)
            if isinstance(known, IntegerAttr | FloatAttr) and sort_of(result.type):
                bits = known.bits if isinstance(known, FloatAttr) else known.unsigned
                define(result, _from_bits(f"(_ bv{bits} {known.type.width})", result.type))
            elif model and all(each in names for each in op.operands) and sort_of(result.type):
                define(result, model.term([names[each] for each in op.operands]))
            else:
                define(result, None)
    pair = f"{names[first]} {names[second]}"
    zeros = f"(fp.eq {pair})" if isinstance(first.type, FloatType) else "false"
    found = solver.model_of("\n".join([*lines, f"(assert (not (or (= {pair}) {zeros})))"]))
    if isinstance(found, str):
        return "impossible" if found == "impossible" else "unknown"
    return _values(found, block, names)


def _from_bits(bits: str, type: Type) -> str:
    return f"((_ to_fp {format_of(type)}) {bits})" if isinstance(type, FloatType) else bits


def _values(model: Any, block: Block, names: dict[Value, str]) -> list[IntegerAttr | FloatAttr]:
    bits = {
        each.name(): model[each].as_long() for each in model.decls() if each.name()[:4] == "bits"
    }
    found: list[IntegerAttr | FloatAttr] = []
    for argument in block.arguments:
        number, type = bits.get(f"bits_{names.get(argument)}", 0), argument.type
        if isinstance(type, FloatType):
            found.append(FloatAttr(number, type))
        elif isinstance(type, IntegerType | IndexType):
            found.append(IntegerAttr(number, type))
    return found
