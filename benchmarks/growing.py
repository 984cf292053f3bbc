"""Ways to grow any payload by repeating it, such that its script still applies."""

from __future__ import annotations

from transformd.ir.core import (
    DictionaryAttr,
    FunctionType,
    Operation,
    StringAttr,
    TypeAttr,
    Value,
)
from transformd.ir.core.cloning import IRMapping, clone

_TAG = "copy"
_LOOPS = "affine.for", "scf.for", "scf.forall", "scf.parallel"


def functions(root: Operation) -> list[Operation]:
    return [op for op in root.walk() if op.name == "func.func" and op.regions[0].blocks]


def many_functions(root: Operation, copies: int) -> None:
    for function in functions(root):
        name = function.attributes["sym_name"].value
        for number in range(1, copies):
            copy = function.block.insert(clone(function), function)
            copy.attributes["sym_name"] = StringAttr(f"{name}_{number}")


def long_functions(root: Operation, copies: int, *, is_tagged: bool = False) -> None:
    """Each copy of a body takes the results of the one before it, where the types allow."""
    called = {op.attributes["callee"].root for op in root.walk() if op.name == "func.call"}
    for function in functions(root):
        block, *others = function.regions[0].blocks
        is_called = function.attributes["sym_name"].value in called
        if others or is_called or block.terminator.name != "func.return":
            continue
        body, end = block.without_terminator(), block.terminator
        inputs, returned, originals = list(block.arguments), [], list(end.operands)
        for number in range(copies):
            mapping = IRMapping(zip(block.arguments, inputs, strict=True))
            for op in body:
                copy = block.insert(mapping.clone(op), end)
                for each in copy.walk() if is_tagged else ():
                    each.attributes[_TAG] = StringAttr(str(number))
            results = [mapping[value] for value in originals]
            returned += results if number == copies - 1 else _feed(results, inputs)
        end.set_operands(returned)
        for op in reversed(body):
            op.erase()
        signature = FunctionType(tuple(block.argument_types), tuple(end.operand_types))
        function.attributes["function_type"] = TypeAttr(signature)
        function.attributes.pop("res_attrs", None)


def _feed(results: list[Value], inputs: list[Value]) -> list[Value]:
    """Puts each result in place of an input of its type, and returns those that fit none."""
    free, unused = list(range(len(inputs))), []
    for value in results:
        if fitting := [at for at in free if inputs[at].type is value.type]:
            inputs[fitting[-1]] = value
            free.remove(fitting[-1])
        else:
            unused.append(value)
    return unused


def long_loops(root: Operation, copies: int) -> None:
    """Repeats the body of each innermost loop, as unrolling does, but at the same indices."""
    for loop in [op for op in root.walk() if op.name in _LOOPS]:
        if any(op.name in _LOOPS for op in loop.walk()[:-1]):
            continue
        block = loop.regions[0].entry
        body, end = block.without_terminator(), block.terminator
        carried = block.arguments[1:] if loop.name.endswith(".for") else []
        users = dict.fromkeys(user for value in carried for user in value.users)
        inputs = carried
        for _ in range(copies - 1):
            mapping = IRMapping(zip(carried, inputs, strict=True))
            for op in body:
                block.insert(mapping.clone(op), body[0])
            inputs = [mapping[value] for value in end.operands[: len(carried)]]
        mapping = IRMapping(zip(carried, inputs, strict=True))
        for user in users:
            user.set_operands([mapping[value] for value in user.operands])


def one_at_a_time(root: Operation, copies: int) -> None:
    """For steps that take one target: the script is repeated too, and matches one copy a turn."""
    long_functions(root, copies, is_tagged=True)
    for sequence in root.walk():
        if sequence.attributes.get("sym_name") is not StringAttr("__transform_main"):
            continue
        block = sequence.regions[0].entry
        body = block.without_terminator()
        for number in range(copies):
            mapping = IRMapping()
            for op in body:
                copy = block.insert(mapping.clone(op), block.terminator)
                if copy.name == "transform.structured.match":
                    wanted = dict(getattr(copy.attributes.get("op_attrs"), "entries", ()))
                    wanted[_TAG] = StringAttr(str(number))
                    copy.attributes["op_attrs"] = DictionaryAttr.of(wanted)
        for op in reversed(body):
            op.erase()
