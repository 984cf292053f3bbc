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


def run(script, **fields):
    return api.run(api.Request(PAYLOAD, ALIASES + script, check="off", **fields))
