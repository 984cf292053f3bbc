"""What the property tests share: small payloads, and the check that a script keeps the numbers."""

from transformd.interpreter import api


def shaped(shape, element="f32", kind="tensor"):
    return f"{kind}<{'x'.join([*map(str, shape), element])}>"


def function(op, shapes, element="f32", kind="tensor", body=""):
    """@f, which applies a linalg op to its arguments. `element` is one type, or one for each."""
    elements = element.split() if " " in element else [element] * len(shapes)
    types = [shaped(*each, kind) for each in zip(shapes, elements, strict=True)]
    names = [f"%a{n}" for n in range(len(types))]
    arguments = ", ".join(map("{}: {}".format, names, types))
    call = (
        f"linalg.{op} ins({', '.join(names[:-1])} : {', '.join(types[:-1])}) "
        f"outs({names[-1]} : {types[-1]}) {body}"
    )
    if kind == "memref":
        return f"func.func @f({arguments}) {{\n{call}\nreturn\n}}"
    out = types[-1]
    return f"func.func @f({arguments}) -> {out} {{\n%r = {call} -> {out}\nreturn %r : {out}\n}}"


def assert_same(payload, script=None, shapes=None, *, or_refused=False, **fields):
    """Runs the script under the check, and gives the report."""
    shapes = {"f": shapes} if shapes else {}
    report = api.run(api.Request(payload, script, check="on", shapes=shapes, **fields))
    if not (or_refused and report.status == "failed"):
        story = f"{payload}\n{script}\n{shapes} {fields}\n{report.diagnostics}\n{report.check}"
        assert (report.status, report.check.verdict) == ("ok", "same"), story
    return report
