"""How a transform declines."""


class CannotApply(Exception):
    """A precondition does not hold. Raise it before changing any IR.

    The text says which, and what would meet it: it becomes the diagnostic's `help`.
    """
