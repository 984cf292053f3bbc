"""Declarations and syntax, a module or folder a dialect. Behaviour lives in the interpreter."""
