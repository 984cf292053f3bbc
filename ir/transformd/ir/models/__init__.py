"""Each built-in dialect's models of the interfaces in `ir/interfaces`."""
