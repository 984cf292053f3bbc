"""One-shot bufferization: gives each tensor a buffer, and copies only where it has to.

`dataflow` asks each op's model how it treats its tensors. `analysis` decides which operands may
share their buffer with the op, `copies` spells out the others' copies on tensors, and `lowering`
has the models rewrite their ops. `one_shot` runs them in that order.
"""
