"""Random programs on tensors, in which many ops want the same buffer.

Old values stay in play, as destinations too. What a program reads on the way goes into its last
argument, so a clobbered element shows even where no result depends on it.
"""

import random

import numpy as np

from transformd.interpreter.executor.execution import execute, find_function
from transformd.ir.text import parse

BIG, SMALL = "tensor<8xi32>", "tensor<4xi32>"
SIZES = {BIG: 8, SMALL: 4}
LOG = "memref<i32>"
SAME = "affine_map<(d0) -> (d0)>"
PARAMETERS = f"%p: i1, %q: i1, %n: index, %log: {LOG}"
PASSED = "%p, %q, %n, %log", f"i1, i1, index, {LOG}"


class Scope:
    """The values that one block may use."""

    def __init__(self, outer=None):
        self.tensors = {type: list(outer.tensors[type]) if outer else [] for type in SIZES}
        self.empties = {type: list(outer.empties[type]) if outer else [] for type in SIZES}
        self.indices = list(outer.indices) if outer else ["%c0", "%c1", "%c2", "%c4"]
        self.scalars = list(outer.scalars) if outer else []
        self.depth = outer.depth + 1 if outer else 0
        self.is_parallel = bool(outer and outer.is_parallel)

    def add(self, names, types):
        for name, type in zip(names, types, strict=True):
            self.tensors[type].append(name)


class Program:
    def __init__(self, seed, length=8):
        self.rng = random.Random(seed)
        self.lines, self.count, self.callees = [], 0, []
        names = [f"g{n}" for n in range(self.rng.choice([0, 0, 1, 2]))]
        for name in names:
            self.function(name, length // 3)
        self.function("f", length)
        self.text = "\n".join(self.lines)

    def names(self, count):
        self.count += count
        return [f"%v{self.count - n}" for n in range(count)]

    def emit(self, text):
        (name,) = self.names(1)
        self.lines.append(f"{name} = {text}")
        return name

    def define(self, s, type, text):
        s.add([name := self.emit(text)], [type])
        return name

    def type(self):
        return self.rng.choice([BIG, SMALL])

    def types(self):
        return [self.type() for _ in range(self.rng.choice([1, 1, 2]))]

    def tensor(self, s, type):
        known = s.tensors[type]
        return known[-1] if self.rng.random() < 0.45 else self.rng.choice(known)

    def tensors(self, s, types):
        return ", ".join(self.tensor(s, type) for type in types)

    def destination(self, s, type):
        """For an op that overwrites all of it."""
        if self.rng.random() < 0.5:
            return self.tensor(s, type)
        if not s.empties[type] or self.rng.random() < 0.3:
            s.empties[type].append(self.emit(f"tensor.empty() : {type}"))
        return self.rng.choice(s.empties[type])

    def scalar(self, s):
        if s.scalars and self.rng.random() < 0.5:
            return self.rng.choice(s.scalars)
        return self.emit(f"arith.constant {self.rng.randint(10, 999)} : i32")

    def function(self, name, length):
        rng, s, results = self.rng, Scope(), self.types()
        inputs = [BIG, SMALL, self.type()]
        s.add(names := self.names(3), inputs)
        marks = ["", "", "", " {bufferization.writable = false}"]
        listed = "".join(
            f"{n}: {t}{rng.choice(marks)}, " for n, t in zip(names, inputs, strict=True)
        )
        self.lines.append(f"func.func @{name}({listed}{PARAMETERS}) -> ({', '.join(results)}) {{")
        self.lines += [f"%c{n} = arith.constant {n} : index" for n in range(5)]
        self.block(s, length)
        if rng.random() < 0.15:
            self.jumps(s)
        self.lines += [f"return {self.tensors(s, results)} : {', '.join(results)}", "}"]
        self.callees.append((name, inputs, results))

    def block(self, s, length=3):
        plain = [self.fill, self.add, self.accumulate, self.insert, self.observe, self.observe]
        plain += [self.take, self.put, self.update_part, self.transfer]
        plain += [self.rng.choice([self.view, self.create, self.select, self.copy, self.call])] * 3
        nested = [self.choose, self.repeat, self.repeat, self.spread]
        nested += [self.rng.choice([self.iterate, self.switch, self.region])]
        for _ in range(self.rng.randint(1, max(length, 1))):
            self.rng.choice(plain + nested * (s.depth < 2))(s)

    # Plain ops.

    def fill(self, s):
        t, value = self.type(), self.scalar(s)
        self.define(
            s, t, f"linalg.fill ins({value} : i32) outs({self.destination(s, t)} : {t}) -> {t}"
        )

    def add(self, s):
        t = self.type()
        inputs = f"{self.tensors(s, [t, t])} : {t}, {t}"
        self.define(s, t, f"linalg.add ins({inputs}) outs({self.destination(s, t)} : {t}) -> {t}")

    def copy(self, s):
        t = self.type()
        operands = f"ins({self.tensor(s, t)} : {t}) outs({self.destination(s, t)} : {t})"
        self.define(s, t, f"linalg.copy {operands} -> {t}")

    def accumulate(self, s, t=None, init=None):
        t = t or self.type()
        operands = f"ins({self.tensor(s, t)} : {t}) outs({init or self.tensor(s, t)} : {t})"
        x, y, z = self.names(3)
        body = f"{z} = arith.subi {x}, {y} : i32\nlinalg.yield {z} : i32"
        if self.rng.random() < 0.1:
            return self.define(s, t, f"linalg.map {operands} ({x}: i32, {y}: i32) {{\n{body}\n}}")
        reversal = f"affine_map<(d0) -> ({SIZES[t] - 1} - d0)>"
        maps = f"[{self.rng.choice([SAME, SAME, reversal])}, {SAME}]"
        head = f'linalg.generic {{indexing_maps = {maps}, iterator_types = ["parallel"]}}'
        return self.define(
            s, t, f"{head} {operands} {{\n^bb0({x}: i32, {y}: i32):\n{body}\n}} -> {t}"
        )

    def insert(self, s):
        t, value = self.type(), self.scalar(s)
        self.define(s, t, f"tensor.insert {value} into {self.tensor(s, t)}[%c1] : {t}")

    def observe(self, s):
        t = self.type()
        value = self.emit(f"tensor.extract {self.tensor(s, t)}[%c1] : {t}")
        s.scalars.append(value)
        if not s.is_parallel:
            old = self.emit(f"memref.load %log[] : {LOG}")
            new = self.emit(
                f"arith.subi {value}, {self.emit(f'arith.addi {old}, {old} : i32')} : i32"
            )
            self.lines.append(f"memref.store {new}, %log[] : {LOG}")

    def box(self, s):
        return self.rng.choice([f"[{self.rng.choice(s.indices)}] [4] [1]"] * 4 + ["[0] [4] [2]"])

    def take(self, s, whole=None, box=None):
        text = f"{whole or self.tensor(s, BIG)}{box or self.box(s)} : {BIG} to {SMALL}"
        return self.define(s, SMALL, f"tensor.extract_slice {text}")

    def put(self, s, whole=None, box=None):
        place = f"{whole or self.tensor(s, BIG)}{box or self.box(s)}"
        self.define(
            s, BIG, f"tensor.insert_slice {self.tensor(s, SMALL)} into {place} : {SMALL} into {BIG}"
        )

    def update_part(self, s):
        whole, box = self.tensor(s, BIG), self.box(s)
        part = self.take(s, whole, box)
        if self.rng.random() < 0.5:
            self.accumulate(s, SMALL, part)
        else:
            self.define(
                s,
                SMALL,
                f"linalg.fill ins({self.scalar(s)} : i32) outs({part} : {SMALL}) -> {SMALL}",
            )
        if self.rng.random() < 0.3:
            self.observe(s)
        self.put(s, whole, box)

    def transfer(self, s):
        source, t, lanes = self.type(), self.type(), "vector<4xi32>"
        read = f"{self.tensor(s, source)}[%c0], {self.scalar(s)} : {source}, {lanes}"
        value, mask = self.emit(f"vector.transfer_read {read}"), ""
        if self.rng.random() < 0.2:
            mask = ", " + self.emit("vector.create_mask %c2 : vector<4xi1>")
        self.define(
            s, t, f"vector.transfer_write {value}, {self.tensor(s, t)}[%c0]{mask} : {lanes}, {t}"
        )

    def view(self, s):
        t = self.type()
        value, wide = self.tensor(s, t), f"tensor<2x{SIZES[t] // 2}xi32>"
        if self.rng.random() < 0.5:
            vague = self.emit(f"tensor.cast {value} : {t} to tensor<?xi32>")
            self.define(s, t, f"tensor.cast {vague} : tensor<?xi32> to {t}")
        else:
            shape = f"output_shape [2, {SIZES[t] // 2}]"
            split = self.emit(f"tensor.expand_shape {value} [[0, 1]] {shape} : {t} into {wide}")
            self.define(s, t, f"tensor.collapse_shape {split} [[0, 1]] : {wide} into {t}")

    def create(self, s):
        value, (index,) = self.scalar(s), self.names(1)
        halves = self.tensors(s, [SMALL] * 2)
        padding = f"low[1] high[3] {{\n^bb0({index}: index):\ntensor.yield {value} : i32\n}}"
        t, text = self.rng.choice(
            [
                (SMALL, f"arith.constant dense<[5, 6, 7, {self.rng.randint(8, 9)}]> : {SMALL}"),
                (BIG, f"arith.constant dense<3> : {BIG}"),
                (BIG, f"tensor.splat {value} : {BIG}"),
                (SMALL, f"tensor.from_elements {', '.join([value] * 4)} : {SMALL}"),
                (BIG, f"tensor.pad {self.tensor(s, SMALL)} {padding} : {SMALL} to {BIG}"),
                (BIG, f"tensor.concat dim(0) {halves} : ({SMALL}, {SMALL}) -> {BIG}"),
            ]
        )
        self.define(s, t, text)

    def flag(self):
        return self.rng.choice(["%p", "%q"])

    def select(self, s):
        t = self.type()
        self.define(s, t, f"arith.select {self.flag()}, {self.tensors(s, [t, t])} : {t}")

    def call(self, s):
        if self.callees and not s.is_parallel:
            name, inputs, types = self.rng.choice(self.callees)
            signature = f"({', '.join(inputs)}, {PASSED[1]}) -> ({', '.join(types)})"
            call = f"func.call @{name}({self.tensors(s, inputs)}, {PASSED[0]}) : {signature}"
            s.add(self.open(types, call), types)

    # Ops with regions.

    def open(self, types, text):
        results = self.names(len(types))
        self.lines.append(f"{', '.join(results)} = {text}")
        return results

    def arm(self, inner, types, end="}"):
        self.block(inner)
        self.lines += [f"scf.yield {self.tensors(inner, types)} : {', '.join(types)}", end]

    def carried(self, s, types):
        """A scope for a loop's body, and the text that binds its arguments."""
        inner, arguments = Scope(s), self.names(len(types))
        inner.add(arguments, types)
        return (
            inner,
            arguments,
            ", ".join(f"{a} = {self.tensor(s, t)}" for a, t in zip(arguments, types, strict=True)),
        )

    def choose(self, s):
        types = self.types()
        results = self.open(types, f"scf.if {self.flag()} -> ({', '.join(types)}) {{")
        self.arm(Scope(s), types, "} else {")
        self.arm(Scope(s), types)
        s.add(results, types)

    def switch(self, s):
        types = self.types()
        results = self.open(types, f"scf.index_switch %n -> {', '.join(types)} case 2 {{")
        self.arm(Scope(s), types, "} default {")
        self.arm(Scope(s), types)
        s.add(results, types)

    def repeat(self, s):
        types, (index,) = self.types(), self.names(1)
        inner, _, bound = self.carried(s, types)
        inner.indices += [index] * 4
        bounds = f"{index} = %c0 to {self.rng.choice(['%c3', '%n'])} step %c1"
        results = self.open(
            types, f"scf.for {bounds} iter_args({bound}) -> ({', '.join(types)}) {{"
        )
        self.arm(inner, types)
        s.add(results, types)

    def iterate(self, s):
        types, (count, index) = self.types(), self.names(2)
        before, _, bound = self.carried(s, types)
        listed = f"{', '.join(types)}, index"
        results = self.open(
            [*types, "index"], f"scf.while ({bound}, {count} = %c0) : ({listed}) -> ({listed}) {{"
        )
        self.block(before, 2)
        more = self.emit(f"arith.cmpi slt, {count}, %n : index")
        self.lines.append(
            f"scf.condition({more}) {self.tensors(before, types)}, {count} : {listed}"
        )
        self.lines.append("} do {")
        after = self.label(Scope(s), "^bb0", types, index)
        self.block(after)
        following = self.emit(f"arith.addi {index}, %c1 : index")
        self.lines += [f"scf.yield {self.tensors(after, types)}, {following} : {listed}", "}"]
        s.add(results[:-1], types)

    def spread(self, s):
        """Each of two threads reads and writes its own half of the shared output, and no other."""
        (thread, out), inner = self.names(2), Scope(s)
        inner.is_parallel = True
        shared = f"shared_outs({out} = {self.tensor(s, BIG)})"
        results = self.open([BIG], f"scf.forall ({thread}) in (2) {shared} -> {BIG} {{")
        box = f"[{self.emit(f'arith.muli {thread}, %c4 : index')}] [4] [1]"
        self.take(inner, out, box)
        self.block(inner)
        part = f"{self.tensor(inner, SMALL)} into {out}{box} : {SMALL} into {BIG}"
        self.lines += ["scf.forall.in_parallel {", f"tensor.parallel_insert_slice {part}", "}", "}"]
        s.add(results, [BIG])

    def region(self, s):
        types, inner = self.types(), Scope(s)
        results = self.open(types, f"scf.execute_region -> ({', '.join(types)}) {{")
        self.jumps(inner)
        self.arm(inner, types)
        s.add(results, types)

    def label(self, s, name, types, index):
        s.add(arguments := self.names(len(types)), types)
        listed = "".join(f"{a}: {t}, " for a, t in zip(arguments, types, strict=True))
        self.lines.append(f"{name}({listed}{index}: index):")
        return s

    def jumps(self, s):
        """A diamond or a loop of blocks. `s` goes on in the last block."""
        types, (index,) = self.types(), self.names(1)
        join, first, second = (f"^{name[1:]}" for name in self.names(3))

        def jump(scope, count):
            passed = f"{self.tensors(scope, types)}, {count} : {', '.join(types)}, index"
            self.lines.append(f"cf.br {join}({passed})")

        if self.rng.random() < 0.5:
            self.lines.append(f"cf.cond_br {self.flag()}, {first}, {second}")
            for name in (first, second):
                self.lines.append(f"{name}:")
                self.block(arm := Scope(s))
                jump(arm, "%c0")
            self.label(s, join, types, index)
        else:
            jump(s, "%c0")
            self.label(s, join, types, index)
            more = self.emit(f"arith.cmpi slt, {index}, %n : index")
            self.lines += [f"cf.cond_br {more}, {first}, {second}", f"{first}:"]
            self.block(body := Scope(s))
            jump(body, self.emit(f"arith.addi {index}, %c1 : index"))
            self.lines.append(f"{second}:")
        self.block(s, 2)


def outputs(text):
    """What @f returns and logs, for several choices of its flags and its trip count."""
    function = find_function(parse(text), "f")
    shapes = [type.shape for type in function.function_type.inputs[:3]]
    found = []
    for p, q, n in ((True, False, 2), (False, True, 3), (True, True, 0), (False, False, 1)):
        tensors = [
            np.arange(*shape, dtype=np.int32) + 1000 * at for at, shape in enumerate(shapes, 1)
        ]
        given = execute(function, [*tensors, *map(np.array, (p, q, n, np.int32(0)))])
        found.append(
            [array.tolist() for name, array in given.items() if "result" in name or "6" in name]
        )
    return found
