"""Times compiled code, and searches a script's knobs for the fastest."""
