"""Payloads of any size, and a schedule for them."""

from __future__ import annotations

SCHEDULE = """
!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %windows = transform.structured.match
      ops{["linalg.conv_2d_nchw_fchw", "linalg.conv_2d_nhwc_hwcf"]} in %root : (!op) -> !op
    %window, %outer:3 = transform.structured.tile_using_for %windows tile_sizes [0, 16, 7, 8]
      : (!op) -> (!op, !op, !op, !op)
    %products = transform.structured.match
      ops{["linalg.matmul", "linalg.batch_matmul"]} in %root : (!op) -> !op
    %product, %blocks:2 = transform.structured.tile_using_for %products tile_sizes [0, 64, 48]
      : (!op) -> (!op, !op, !op)
    transform.yield
  }
}
"""
_DEPTH = 10


def _activated(name: str, type: str, rank: int, contraction: str) -> str:
    """Six ops, where `contraction` lacks only its `outs`."""
    loops = ", ".join(f"d{n}" for n in range(rank))
    same, kinds = f"affine_map<({loops}) -> ({loops})>", ", ".join(['"parallel"'] * rank)
    return f"""
  {name}_room = tensor.empty() : {type}
  {name}_zeros = linalg.fill ins(%zero : f32) outs({name}_room : {type}) -> {type}
  {name}_sums = {contraction} outs({name}_zeros : {type}) -> {type}
  {name} = linalg.generic {{indexing_maps = [{same}, {same}], iterator_types = [{kinds}]}}
      ins({name}_sums : {type}) outs({name}_room : {type}) {{
  ^bb0(%sum: f32, %old: f32):
    %positive = arith.maximumf %sum, %zero : f32
    linalg.yield %positive : f32
  }} -> {type}"""


def _function(name: str, arguments: list[str], body: list[str], result: str, type: str) -> str:
    return (
        f"func.func @{name}({', '.join(arguments)}) -> {type} {{\n"
        f"  %zero = arith.constant 0.0 : f32{''.join(body)}\n  return {result} : {type}\n}}\n"
    )


def convolutions(layers: int = 50) -> str:
    """One function, in which no two layers have the same shapes."""
    sides = range(2 * layers + 14, 13, -2)
    images = [f"tensor<1x{24 + 8 * n}x{side}x{side}xf32>" for n, side in enumerate(sides)]
    arguments, body = [f"%y0: {images[0]}"], []
    for n in range(layers):
        weights = f"tensor<{32 + 8 * n}x{24 + 8 * n}x3x3xf32>"
        arguments.append(f"%k{n}: {weights}")
        window = f"linalg.conv_2d_nchw_fchw ins(%y{n}, %k{n} : {images[n]}, {weights})"
        body.append(_activated(f"%y{n + 1}", images[n + 1], 4, window))
    return _function("network", arguments, body, f"%y{layers}", images[-1])


def perceptrons(layers: int) -> str:
    """Many small functions, of 40 widths."""
    functions = []
    for number in range(layers // _DEPTH):
        side = 97 + number % 40
        type = f"tensor<{side}x{side}xf32>"
        body = [
            _activated(f"%y{n + 1}", type, 2, f"linalg.matmul ins(%y{n}, %k : {type}, {type})")
            for n in range(_DEPTH)
        ]
        arguments = [f"%y0: {type}", f"%k: {type}"]
        functions.append(_function(f"head{number}", arguments, body, f"%y{_DEPTH}", type))
    return "".join(functions)


def chain(length: int) -> str:
    """One function, in which each matmul feeds the next."""
    type = "tensor<97x97xf32>"
    body = [
        f"\n  %y{n + 1} = linalg.matmul ins(%y{n}, %k : {type}, {type}) outs(%k : {type}) -> {type}"
        for n in range(length)
    ]
    return _function("chain", [f"%y0: {type}", f"%k: {type}"], body, f"%y{length}", type)
