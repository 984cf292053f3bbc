"""Runs payloads with NumPy, and compares what two of them compute.

Nothing here shares code with the folds, so that each checks the other. `verdicts`, `faults` and
`meter` can be imported without loading NumPy.
"""
