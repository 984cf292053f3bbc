"""What the property tests share: small payloads, and the check that a script keeps the numbers."""

from transformd.interpreter import api


def shaped(shape, element="f32", kind="tensor"):
    return f"{kind}<{'x'.join([*map(str, shape), element])}>"


def blurred(rng, shape, chance):
    """The shape, with each size made dynamic by that chance."""
    return ["?" if rng.random() < chance else size for size in shape]


def around(types, body, result=None):
    """@f, whose arguments are %a0, %a1, ... and which returns %r if it has a `result` type."""
    arguments = ", ".join(f"%a{n}: {type}" for n, type in enumerate(types))
    arrow, value = (f"-> {result}", f"%r : {result}") if result else ("", "")
    return f"func.func @f({arguments}) {arrow} {{\n{body}\nreturn {value}\n}}"


def structured(op, types, body="", extra=(), before=""):
    """@f, which applies a linalg op to its arguments, apart from the `extra` ones."""
    last = len(types) - 1
    inputs = f"ins({', '.join(f'%a{n}' for n in range(last))} : {', '.join(types[:-1])})"
    call = f"linalg.{op} {inputs * bool(last)} outs(%a{last} : {types[-1]}) {body}"
    if types[-1].startswith("memref"):
        return around([*types, *extra], f"{before} {call}")
    return around([*types, *extra], f"{before} %r = {call} -> {types[-1]}", types[-1])


def function(op, shapes, element="f32", kind="tensor", body=""):
    """As `structured`, from shapes. `element` is one type, or one for each."""
    elements = element.split() if " " in element else [element] * len(shapes)
    types = [shaped(*each, kind) for each in zip(shapes, elements, strict=True)]
    return structured(op, types, body)


def affine_map(rank, axes):
    """An axis is a loop's number, or None for the index 0."""
    results = ", ".join("0" if axis is None else f"d{axis}" for axis in axes)
    return f"affine_map<({', '.join(f'd{n}' for n in range(rank))}) -> ({results})>"


def generic_op(rank, maps):
    """The loops that the last map lacks are reductions."""
    spelled = ", ".join(affine_map(rank, axes) for axes in maps)
    kinds = ", ".join('"parallel"' if n in maps[-1] else '"reduction"' for n in range(rank))
    return f"generic {{indexing_maps = [{spelled}], iterator_types = [{kinds}]}}"


def windowed(name, strides, dilations):
    """A convolution or a pooling, with its attributes."""
    type = f"tensor<{len(strides)}xi64>"
    steps = f"strides = dense<{strides}> : {type}, dilations = dense<{dilations}> : {type}"
    return f"{name} {{{steps}}}"


def assert_same(payload, script=None, shapes=None, *, or_refused=False, or_idle=False, **fields):
    """Runs the script under the check, and gives the report."""
    shapes = {"f": shapes} if shapes else {}
    report = api.run(api.Request(payload, script, check="on", shapes=shapes, **fields))
    never_ran = or_idle and "no input made it run" in (report.check.reason or "")
    if not (or_refused and report.status == "failed") and not (never_ran and report.ir):
        story = f"{payload}\n{script}\n{shapes} {fields}\n{report.diagnostics}\n{report.check}"
        assert (report.status, report.check.verdict) == ("ok", "same"), story
    return report
