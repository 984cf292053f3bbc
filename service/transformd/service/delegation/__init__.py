"""Hands a request that the builtin engine cannot run to the operator's mlir-opt."""
