"""Conversions between tensors and buffers."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from transformd.interpreter.executor.buffers import Buffer
from transformd.interpreter.executor.homes import Home
from transformd.interpreter.executor.rules import Run, rule
from transformd.interpreter.executor.semantics import memref
from transformd.interpreter.executor.semantics.func import as_results
from transformd.interpreter.executor.semantics.tensor import conform
from transformd.interpreter.executor.values import Datum, require_shape
from transformd.ir.core import Operation
from transformd.ir.dialects import bufferization

if TYPE_CHECKING:
    from transformd.interpreter.executor.machine import Machine


@rule(bufferization.AllocTensor)
def alloc_tensor(op: bufferization.AllocTensor, machine: Machine) -> Run:
    type, dtype = op.result.type, machine.dtype(op.result.type)
    if op.copy is not None:
        return lambda copied, *hint: copied
    return lambda *sizes: machine.unset(machine.shape(type, sizes), dtype)


@rule(bufferization.DeallocTensor)
def dealloc_tensor(op: bufferization.DeallocTensor, machine: Machine) -> Run:
    return lambda tensor: None


@rule(bufferization.ToTensor)
def to_tensor(op: bufferization.ToTensor, machine: Machine) -> Run:
    def run(buffer: Buffer) -> Datum:
        tensor, homes = machine.copy(op, buffer[...]), machine.homes
        return homes.settle(tensor, Home(buffer.storage, buffer.strides)) if homes else tensor

    return run


@rule(bufferization.ToBuffer)
def to_buffer(op: Operation, machine: Machine) -> Run:
    type = op.results[0].type

    def run(source: Datum) -> Buffer:
        buffer = machine.buffer_of(op, type, conform(source, type)[...])
        if machine.homes:
            machine.homes.lend(op, source, buffer)
        return buffer

    return run


@rule(bufferization.Clone)
def clone(op: bufferization.Clone, machine: Machine) -> Run:
    copy = to_buffer(op, machine)
    return lambda source: machine.on_heap(op, copy(source))


@rule(bufferization.MaterializeInDestination)
def materialize(op: bufferization.MaterializeInDestination, machine: Machine) -> Run:
    def on_tensors(source: Datum, dest: Datum) -> Datum:
        require_shape(source.shape, dest.shape)
        return source

    return on_tensors if op.results else memref.copy(op, machine)


@rule(bufferization.Dealloc)
def dealloc(op: bufferization.Dealloc, machine: Machine) -> Run:
    count = len(op.memrefs)

    def run(*operands: Datum) -> Datum:
        pairs = zip(operands[:count], operands[count : 2 * count], strict=True)
        owned: dict[object, Buffer] = {each.storage: each for each, flag in pairs if flag}
        retained = [each.storage for each in operands[2 * count :]]
        for storage, buffer in owned.items():
            if storage not in retained:
                memref.free(buffer)
        return as_results([np.bool_(storage in owned) for storage in retained])

    return run
