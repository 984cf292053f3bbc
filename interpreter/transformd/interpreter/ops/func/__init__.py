"""The transform ops that work on functions and calls."""
