"""Control flow, handles, params and clean-ups: the ops named `transform.*`."""
