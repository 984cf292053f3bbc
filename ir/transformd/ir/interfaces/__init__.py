"""What analyses and transforms ask of an op, whatever its dialect. `ir/models` has the answers."""
