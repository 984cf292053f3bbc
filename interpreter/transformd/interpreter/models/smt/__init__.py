"""What each dialect's scalar ops compute, for the solver."""
