"""What a request supplies to a script from outside: a target, and values for its knobs."""
