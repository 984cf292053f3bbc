"""Frees buffers: who owns each one, and the code that frees it when its owner is done."""
