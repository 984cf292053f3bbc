"""A record of what each step of a script did."""
