"""A stream of small requests, each with names, types and attributes of its own."""

from servers import PAYLOAD, SCRIPT


def _tiled(n):
    payload = PAYLOAD.replace("128", str(n + 64)).replace("32 : i64", f"{n % 31 + 1} : i64")
    return {"payload": payload, "script": SCRIPT, "passes": ["canonicalize"] * (n % 3 == 0)}


def _checked(n):
    payload = (
        PAYLOAD.replace("128", str(n % 7 + 1)).replace("64x", "3x").replace("matmul(", f"m{n}(")
    )
    return {"payload": payload, "script": SCRIPT, "check": "on"}


def _function(n, body, result="index", **fields):
    text = f"func.func @f{n}(%a: index) -> {result} {{\n{body}\nreturn %r : {result}\n}}"
    return {"payload": text, "entry_point": None, "passes": ["canonicalize", "cse"], **fields}


def _folded(n):
    body = f"%c = arith.constant {n}.5 : f64\n%r = arith.mulf %c, %c : f64"
    return _function(n, body, "f64", printing={"debug_info": True}, payload_name=f"{n}.mlir")


def _affine(n):
    return _function(n, f"%r = affine.apply affine_map<(d) -> (d * {n} + d mod {n + 2})>(%a)")


def _constant(n):
    kind = f"tensor<3xi{n % 40 + 24}>"
    return _function(n, f"%r = arith.constant dense<[{n}, 1, 2]> : {kind}", kind)


def _foreign(n):
    return _function(n, f'%r = "d{n}.op{n}"() {{k{n} = #d{n}.a<{n}>}} : () -> !d{n}.t', f"!d{n}.t")


def _located(n):
    return _function(n, f'%r = arith.addi %a, %a : index loc("model{n}.py":{n}:1)')


def _invalid(n):
    return _function(n, f"%r = arith.addi %a, %missing{n} : index")


def _failed(n):
    return _function(n, "%r = arith.muli %a, %a : index", entry_point=f"absent{n}")


def _malformed(n):
    return {"payload": "", f"field{n}": n}


_KINDS = (_folded, _affine, _constant, _foreign, _located, _invalid, _failed, _malformed, _tiled)
_CHECKED_EVERY = 100


def varied_request(n):
    return (_checked if n % _CHECKED_EVERY == 0 else _KINDS[n % len(_KINDS)])(n)
