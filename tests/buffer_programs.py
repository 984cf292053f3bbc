"""Random functions on buffers that never free one: branches, loops, views, calls and selects."""

import random
from itertools import count

M = "memref<4xf32>"
_CALLEES = f"""\
func.func private @fresh(%a: {M}) -> {M} {{
  %0 = memref.alloc() : {M}
  memref.copy %a, %0 : {M} to {M}
  return %0 : {M}
}}
func.func private @twice(%a: {M}) -> ({M}, {M}) {{
  %0 = func.call @fresh(%a) : ({M}) -> {M}
  return %0, %0 : {M}, {M}
}}
"""
_HEAD = f"func.func @main(%a: {M}, %b: {M}, %bits: index) -> ({M}, {M})"


def program(seed, *, has_cycles=True):
    """`%bits` decides each branch. Every buffer is filled before it is read."""
    return _Writer(random.Random(seed)).function(has_cycles)


class _Writer:
    def __init__(self, rng):
        self.rng, self.lines, self.numbers = rng, [], count()

    def name(self):
        return f"%v{next(self.numbers)}"

    def let(self, text, results=1):
        names = [self.name() for _ in range(results)]
        self.lines.append(f"{', '.join(names)} = {text}" if names else text)
        return names

    def pick(self, buffers, number):
        chosen = [self.rng.choice(buffers[-5:]) for _ in range(number)]
        return f"{', '.join(chosen)} : {', '.join([M] * number)}" if number else ""

    def condition(self, shift):
        (mask,) = self.let(f"arith.constant {1 << self.rng.randrange(4)} : index")
        (moved,) = self.let(f"arith.addi %bits, {shift} : index")
        (bit,) = self.let(f"arith.andi {moved}, {mask} : index")
        return self.let(f"arith.cmpi ne, {bit}, %c0 : index")[0]

    def body(self, buffers, depth, shift):
        buffers = list(buffers)
        kinds = [self.alloc] * 3 + [self.update] * 3 + [self.select, self.view, self.call]
        kinds += [self.branch, self.loop, self.while_loop] * (depth < 2)
        for _ in range(self.rng.randint(1, 4)):
            buffers += self.rng.choice(kinds)(buffers, depth, shift)
        return buffers

    def alloc(self, buffers, depth, shift):
        kind = "alloca" if depth == 0 and self.rng.random() < 0.1 else "alloc"
        (new,) = self.let(f"memref.{kind}() : {M}")
        self.lines.append(f"memref.copy {self.rng.choice(buffers)}, {new} : {M} to {M}")
        return [new, *self.update([new], depth, shift)]

    def update(self, buffers, depth, shift):
        source, target = self.rng.choice(buffers), self.rng.choice(buffers[-3:])
        (old,) = self.let(f"memref.load {source}[%c{self.rng.randrange(3)}] : {M}")
        (step,) = self.let(f"arith.constant {self.rng.randrange(1, 50)}.0 : f32")
        (new,) = self.let(f"arith.addf {old}, {step} : f32")
        self.lines.append(f"memref.store {new}, {target}[%c{self.rng.randrange(3)}] : {M}")
        return []

    def select(self, buffers, depth, shift):
        first, second = self.rng.choice(buffers), self.rng.choice(buffers)
        return self.let(f"arith.select {self.condition(shift)}, {first}, {second} : {M}")

    def view(self, buffers, depth, shift):
        wide = "memref<2x2xf32>"
        source = self.rng.choice(buffers)
        (rows,) = self.let(
            f"memref.expand_shape {source} [[0, 1]] output_shape [2, 2] : {M} into {wide}"
        )
        return self.let(f"memref.collapse_shape {rows} [[0, 1]] : {wide} into {M}")

    def call(self, buffers, depth, shift):
        given = self.rng.choice(buffers)
        if self.rng.random() < 0.3:
            return self.let(f"func.call @twice({given}) : ({M}) -> ({M}, {M})", 2)
        return self.let(f"func.call @fresh({given}) : ({M}) -> {M}")

    def branch(self, buffers, depth, shift):
        number = self.rng.randint(0, 2)
        types = ", ".join([M] * number)
        results = self.let(f"scf.if {self.condition(shift)} -> ({types}) {{", number)
        for end in ("} else {", "}"):
            inner = self.body(buffers, depth + 1, shift)
            self.lines += [f"scf.yield {self.pick(inner, number)}", end]
        return results

    def loop(self, buffers, depth, shift):
        index, carried = self.name(), [self.name() for _ in range(self.rng.randint(0, 2))]
        inits = ", ".join(f"{each} = {self.rng.choice(buffers)}" for each in carried)
        carries = f"iter_args({inits}) -> ({', '.join([M] * len(carried))})" if carried else ""
        (trips,) = self.let("arith.andi %bits, %c3 : index")
        results = self.let(f"scf.for {index} = %c0 to {trips} step %c1 {carries} {{", len(carried))
        inner = self.body(buffers + carried, depth + 1, index)
        self.lines += [f"scf.yield {self.pick(inner, len(carried))}", "}"]
        return results

    def while_loop(self, buffers, depth, shift):
        index, before, again, after = (self.name() for _ in range(4))
        pair = f"index, {M}"
        inits = f"{index} = %c0, {before} = {self.rng.choice(buffers)}"
        _, result = self.let(f"scf.while ({inits}) : ({pair}) -> ({pair}) {{", 2)
        passed = self.rng.choice(self.body([*buffers, before], depth + 2, index)[-3:])
        (more,) = self.let(f"arith.cmpi ult, {index}, %c2 : index")
        self.lines.append(f"scf.condition({more}) {index}, {passed} : {pair}")
        self.lines.append(f"}} do {{ ^bb0({again}: index, {after}: {M}):")
        passed = self.rng.choice(self.body([*buffers, after], depth + 2, again)[-3:])
        (following,) = self.let(f"arith.addi {again}, %c1 : index")
        self.lines += [f"scf.yield {following}, {passed} : {pair}", "}"]
        return [result]

    def jump(self, label, buffers, number):
        return f"{label}({self.pick(buffers, number)})" if number else label

    def start(self, label, number):
        arguments = [self.name() for _ in range(number)]
        self.lines.append(f"{label}({', '.join(f'{each}: {M}' for each in arguments)}):")
        return arguments

    def diamond(self, buffers, arm):
        left, right, join = (f"^b{next(self.numbers)}" for _ in range(3))
        taken, joined = self.rng.randint(0, 2), self.rng.randint(0, 2)
        test, is_full = self.condition("%c0"), self.rng.random() < 0.6
        other = self.jump(right, buffers, taken) if is_full else self.jump(join, buffers, joined)
        self.lines.append(f"cf.cond_br {test}, {self.jump(left, buffers, taken)}, {other}")
        for label in [left, right][: 1 + is_full]:
            inner = arm(buffers + self.start(label, taken))
            self.lines.append(f"cf.br {self.jump(join, inner, joined)}")
        return buffers + self.start(join, joined)

    def cycle(self, buffers):
        head, body, done = (f"^b{next(self.numbers)}" for _ in range(3))
        index, carried = self.name(), self.name()
        self.lines.append(f"cf.br {head}(%c0, {self.rng.choice(buffers)} : index, {M})")
        self.lines.append(f"{head}({index}: index, {carried}: {M}):")
        buffers = self.body([*buffers, carried], 1, index)
        (more,) = self.let(f"arith.cmpi ult, {index}, %c2 : index")
        self.lines += [f"cf.cond_br {more}, {body}, {done}", f"{body}:"]
        passed = self.rng.choice(self.body(buffers, 1, index)[-3:])
        (following,) = self.let(f"arith.addi {index}, %c1 : index")
        self.lines += [f"cf.br {head}({following}, {passed} : index, {M})", f"{done}:"]
        return buffers

    def blocks(self, buffers, has_cycles):
        choice = self.rng.randrange(3) if has_cycles else 2
        if choice == 0:
            return self.cycle(buffers)
        return self.diamond(
            buffers, self.cycle if choice == 1 else lambda b: self.body(b, 1, "%c0")
        )

    def function(self, has_cycles):
        self.lines += [f"%c{n} = arith.constant {n} : index" for n in range(4)]
        buffers = self.body(["%a", "%b"], 0, "%c0")
        for _ in range(self.rng.randint(0, 2)):
            buffers = self.body(self.blocks(buffers, has_cycles), 1, "%c0")
        lines = "\n".join([*self.lines, f"return {self.pick(buffers, 2)}"])
        return f"{_CALLEES}{_HEAD} {{\n{lines}\n}}\n"
