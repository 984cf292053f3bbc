"""The ops named `transform.bufferization.*`, and the others that take tensors to buffers."""
