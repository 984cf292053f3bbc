"""What the ops mean: a module for each dialect, named after it."""
