class BadInput(ValueError):
    """Input that cannot be used. The message says what is wrong, where, and how to mend it."""
