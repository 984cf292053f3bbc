"""Builds small scripts, and runs them on one payload."""

from transformd.interpreter import api

PAYLOAD = """\
func.func @product(%a: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %0 = linalg.matmul ins(%a, %a : tensor<8x8xf32>, tensor<8x8xf32>)
                     outs(%a : tensor<8x8xf32>) -> tensor<8x8xf32>
  return %0 : tensor<8x8xf32>
}
func.func @nothing() attributes {transform.target_tag = "idle"} {
  return
}
"""
ALIASES = "!op = !transform.any_op\n!int = !transform.param<i64>\n"
LINALG_OPS = "%op = transform.structured.match interface{LinalgOp} in %root : (!op) -> !op\n"
READS = "%root: !op {transform.readonly}"


def match(result, name, scope="%root"):
    return f'{result} = transform.structured.match ops{{["{name}"]}} in {scope} : (!op) -> !op\n'


def include(name, handle="%root"):
    return f"transform.include @{name} failures(propagate) ({handle}) : (!op) -> ()\n"


def sequence(name, body="", *, arguments=READS, visibility="", yields=""):
    results, end = (" -> !op", f"{yields} : !op") if yields else ("", "")
    head = f"transform.named_sequence {visibility} @{name}({arguments}){results}"
    return f"{head} {{\n{body}\ntransform.yield {end}\n}}\n"


def main(body, **how):
    return sequence("__transform_main", body, **how)


def step(op, results=1, target="%op", name="%x"):
    """A transform op whose `{}` is its target. Its results are %x#0, %x#1, ..."""
    types = "!op" if results == 1 else f"({', '.join(['!op'] * results)})"
    return f"{name}:{results} = transform.{op.replace('{}', target)} : (!op) -> {types}\n"


def patterns(name):
    sets = f"{{ transform.apply_patterns.{name} }}"
    return match("%f", "func.func") + f"transform.apply_patterns to %f {sets} : !op\n"


def schedule(body):
    """A whole script of one sequence."""
    return ALIASES + main(body)


def run(script, **fields):
    return api.run(api.Request(PAYLOAD, ALIASES + script, check="off", **fields))


def answer(payload, steps, **fields):
    """The status, or for `ok`, the weakest outcome."""
    report = api.run(api.Request(payload, schedule(steps), **fields))
    assert report.status in ("ok", "mismatch", "unverified"), report.diagnostics
    if report.status != "ok":
        return report.status
    return min((each.outcome for each in report.legality), default="nothing to prove")
